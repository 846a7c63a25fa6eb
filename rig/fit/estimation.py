"""Robust least squares over a car's keys, with intervals that allow for correlated errors."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rig.base.errors import InputError, suggest
from rig.base.records import Floats
from rig.bench.variants import numeric_keys
from rig.world.car import CarSpec

_NUDGE = 0.004
_PRIOR_SPREAD = 1.5  # in the logarithm: it only keeps an undetermined key from running away
_MOST_DOUBT = 0.5  # of an interval's half-width, in the logarithm

# Given `[trial, unknown]`, returns `[trial, group, error]`. Errors of one group may be correlated.
Errors = Callable[[Floats], Floats]


class Estimate(NamedTuple):
    key: str
    start: float
    value: float
    low: float  # of its 95 % interval
    high: float
    is_determined: bool


def starting_values(car: CarSpec, keys: Sequence[str]) -> Floats:
    """Each key is fitted as a multiple of this, so that it keeps its sign."""
    known = numeric_keys(car)
    for key in keys:
        if key not in known:
            raise InputError(
                f"--free {key}", "is not a numeric key of the car", suggest(key, known)
            )
        if not known[key]:
            raise InputError(
                f"--free {key}", "is 0, which cannot be scaled", "Give a first guess with --set."
            )
    return np.array([known[key] for key in keys])


def solve(errors: Errors, start: Floats, rounds: int) -> tuple[Floats, Floats]:
    """Levenberg-Marquardt with Huber's weights. Returns the unknowns and half their intervals.

    Errors should be scaled to about 1. Each round's trials are asked for together, as one fleet.
    """
    from scipy.stats import t

    def cost(found: Floats, at: Floats) -> Floats:
        huber = np.where(np.abs(found) < 2, found**2, 4 * np.abs(found) - 4)
        return np.nan_to_num(
            huber.mean(axis=-1).sum(axis=-1) + (at**2).sum(axis=-1) * prior, nan=np.inf
        )

    best, unit, prior = start, np.eye(len(start)), 0.01 / _PRIOR_SPREAD**2
    for number in range(rounds + 1):
        here, *nudged = errors(best + _NUDGE * np.vstack([0 * best, unit]))
        slopes = np.nan_to_num((np.array(nudged) - here) / _NUDGE)
        weighted = slopes * np.minimum(2 / np.maximum(np.abs(here), 1e-9), 1) / here.shape[1]
        curvature = np.einsum("ige,jge->ij", weighted, slopes) + prior * unit
        pulls = np.einsum("ige,ge->gi", weighted, here)
        if number == rounds:
            break
        dampings = (np.diag(np.diag(curvature)) * share for share in (0, 0.01, 0.3, 5))
        steps = np.array(
            [
                np.linalg.solve(curvature + more, -pulls.sum(axis=0) - prior * best)
                for more in dampings
            ]
        )
        trials = best + steps / np.maximum(np.abs(steps).max(axis=1, keepdims=True) / 0.5, 1)
        costs = cost(errors(trials), trials)
        if costs.min() > cost(here, best) * (1 - 1e-4):
            break
        best = trials[costs.argmin()]
    # The sandwich takes each group as one observation. The prior covers what data cannot see.
    inverse, groups = np.linalg.inv(curvature), len(pulls)
    filling = (
        pulls.T @ pulls * groups / max(groups - len(best), 1) + (prior * _PRIOR_SPREAD) ** 2 * unit
    )
    return best, t.ppf(0.975, max(groups - 1, 1)) * np.sqrt(np.diag(inverse @ filling @ inverse))


def estimates(keys: Sequence[str], start: Floats, logs: Floats, doubts: Floats) -> list[Estimate]:
    made = []
    for key, first, log, doubt in zip(keys, start.tolist(), logs, np.minimum(doubts, 20)):
        value, *ends = (float(first * np.exp(log + way * doubt)) for way in (0, -1, 1))
        made.append(Estimate(key, first, value, min(ends), max(ends), bool(doubt < _MOST_DOUBT)))
    return made
