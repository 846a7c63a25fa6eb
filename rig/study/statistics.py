"""The effect of sound, with the driver as the unit. `docs/study.md` gives the reasoning."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import special

from rig.base.records import Floats
from rig.study.protocol import LEAST_PAIRS

_LEARNING_EXPONENT = -0.5
_MOST_EXACT_PAIRS = 16
_MIRRORED, _UNRELATED = -0.5, 0.25  # two orders are alike from −1 to 1


class Observation(NamedTuple):
    driver: str
    lap: float  # in the order driven, from 1
    block: int
    on: bool
    value: float


class Effect(NamedTuple):
    """On minus off."""

    estimate: float
    ci95: tuple[float, float]
    p_value: float
    differences: dict[str, float]  # each driver's own, adjusted as the estimate is


class DesignError(Exception):
    """These laps cannot answer the question. The arguments are the problem and the fix."""


def estimate_effect(observations: Iterable[Observation]) -> Effect:
    by_driver: dict[str, list[Observation]] = {}
    for observation in sorted(observations):
        by_driver.setdefault(observation.driver, []).append(observation)
    both = {code: own for code, own in by_driver.items() if len({one.on for one in own}) == 2}
    if not both:
        problem = (
            "no driver has laps both with sound and without, so sound cannot be told from skill"
        )
        raise DesignError(problem, "Have each driver do both, in ABBA or BAAB order.")
    return _one_driver(*both.popitem()) if len(both) == 1 else _crossover(both)


def _crossover(drivers: dict[str, list[Observation]]) -> Effect:
    """Regresses each driver's difference on how much more practised one condition's laps were."""
    rows = []
    for own in drivers.values():
        lap, on, value = np.array([(one.lap, one.on, one.value) for one in own]).T
        contrast = on / on.sum() - (1 - on) / (1 - on).sum()
        rows.append((contrast @ value, contrast @ lap**_LEARNING_EXPONENT))
    differences, imbalances = np.array(rows).T
    _refuse_one_order(list(drivers.values()))
    # Two drivers leave nothing to fit practice with; unadjusted, it widens their interval instead.
    columns = [np.ones(len(rows))] + [imbalances] * (len(rows) > 2 and bool(np.ptp(imbalances)))
    design = np.column_stack(columns)
    weights = np.linalg.pinv(design)
    fit, freedom = weights @ differences, len(rows) - len(columns)
    residuals, estimate = differences - design @ fit, float(fit[0])
    error = math.sqrt(residuals @ residuals / freedom * (weights[0] @ weights[0]))
    margin = float(special.stdtrit(freedom, 0.975)) * error
    p_value = (
        float(2 * special.stdtr(freedom, -abs(estimate) / max(error, 1e-9)))
        if abs(estimate) > 1e-9
        else 1.0
    )
    return Effect(
        estimate,
        (estimate - margin, estimate + margin),
        p_value,
        dict(zip(drivers, (estimate + residuals).tolist())),
    )


def _refuse_one_order(drivers: list[list[Observation]]) -> None:
    """Unless orders are mirrored or unrelated, only the curve's assumed shape would decide."""
    shares = (np.arange(240) + 0.5) / 240
    signs = (np.array([1.0 if one.on else -1.0 for one in own]) for own in drivers)
    orders = np.array([own[(shares * len(own)).astype(int)] for own in signs])
    likeness = (orders @ orders.T / len(shares))[np.triu_indices(len(drivers), 1)]
    if likeness.min() > _MIRRORED and likeness.mean() > _UNRELATED:
        began_on = sum(own[0].on for own in drivers)
        first, count = max(("on", began_on), ("off", len(drivers) - began_on), key=lambda n: n[1])
        problem = (
            f"{count} of {len(drivers)} drivers began with sound {first}, and none drove another's "
            "order the other way round, so sound cannot be told from order and practice"
        )
        raise DesignError(problem, "Add drivers in the mirrored order, such as BAAB for ABBA.")


def _one_driver(code: str, own: list[Observation]) -> Effect:
    """A randomisation test over pairs of blocks, and the interval that inverts it."""
    pairs: dict[int, tuple[list[float], list[float]]] = {}
    for one in own:
        pairs.setdefault((one.block - 1) // 2, ([], []))[one.on].append(one.value)
    whole = {pair: (off, on) for pair, (off, on) in pairs.items() if off and on}
    differences = np.array([np.mean(on) - np.mean(off) for off, on in whole.values()])
    orders = {next(one.on for one in own if (one.block - 1) // 2 == pair) for pair in whole}
    # One pair may have been lost to a fault, and six can still reach 5 %.
    if len(pairs) < LEAST_PAIRS or len(whole) < LEAST_PAIRS - 1:
        problem = (
            f"only one driver has done both, in {len(whole)} pairs of "
            "blocks, so sound cannot be told from order"
        )
        raise DesignError(
            problem, f"Add drivers, or drive {LEAST_PAIRS} or more pairs in random order."
        )
    if len(orders) == 1:
        problem = (
            "every pair of blocks came in the same order, so sound cannot be told from practice"
        )
        raise DesignError(problem, "Drive more pairs, in random order.")
    flips = _flips(len(differences))
    estimate = float(differences.mean())
    flipped = (1 - 2 * flips) @ differences / len(differences)
    p_value = float((np.abs(flipped) >= abs(estimate) - 1e-12).mean())
    means = np.sort(flips[1:] @ differences / flips[1:].sum(axis=1))
    tail = int(0.025 * len(flips)) - 1
    return Effect(
        estimate, (float(means[tail]), float(means[-1 - tail])), p_value, {code: estimate}
    )


def _flips(pairs: int) -> Floats:
    """Each row marks the pairs whose order might have been the other. The first marks none."""
    if pairs <= _MOST_EXACT_PAIRS:
        return (np.arange(1 << pairs)[:, None] >> np.arange(pairs) & 1).astype(float)
    sample = np.random.default_rng(0).integers(0, 2, (20_000, pairs))
    return np.vstack([np.zeros(pairs), sample[sample.any(axis=1)]])


def drivers_needed(effect_s: float, lap_sd_s: float, response_sd_s: float, laps_each: int) -> int:
    """For 80 % power at 5 %, with `laps_each` counted laps in each condition. Always even."""
    spread_s = math.sqrt(response_sd_s**2 + 2 * lap_sd_s**2 / laps_each)

    def power(drivers: int) -> float:
        critical = special.stdtrit(drivers - 2, 0.975)
        return 1 - special.nctdtr(drivers - 2, effect_s / spread_s * drivers**0.5, critical)

    drivers = max(2 * int((2.8 * spread_s / effect_s) ** 2 / 2), 4)  # the normal limit: too few
    while power(drivers) < 0.8:
        drivers += 2
    return drivers
