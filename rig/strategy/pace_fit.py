"""Fits pace, compounds and wear to a race's clean laps, by a robust Bayesian regression.

Each term has a prior, so a table of three laps, or a compound that nobody has run, still gives a
sound answer. Times and laps are scaled to a lap of 90 s, so one set of priors suits every circuit.
They were estimated from the dry races of 2020, 2021, 2022 and 2024.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from rig.base.records import Floats
from rig.strategy.timing import SLICKS, RaceTiming
from rig.strategy.tyre_sets import Flags, Whole

NOBODY = -1  # in place of a driver, a stint or a lap that has no terms of its own
_WEAR_RATES = np.array([1.35, 1.0, 0.75])  # of the slicks, over the medium's
_USUAL_LAP_S = 90.0
_NOISE_S, _NOISE_DEGREES = 0.3, 3  # of Student's t, which lets a spin or a fight count for little
_REWEIGHTINGS = 4
_MOST_KNOTS = 16
_TRAFFIC_GAP_S, _USUAL_TRAFFIC = 1.5, 0.12


class LapConditions(NamedTuple):
    """What decides the times of some laps on slicks."""

    driver: Whole
    lap: Whole
    compound: Whole
    stint: Whole
    age: Floats
    laps_run: Floats  # since the set was fitted
    traffic: Floats  # 1 is on another car's tail
    seen_lap: Whole  # the lap again, where whatever held up the whole field is to count


class _Term(NamedTuple):
    """Coefficients with one prior, in seconds: one for each group and each column of `values`."""

    mean: float
    deviation: float
    values: Floats
    group: Whole | None = None
    groups: int = 1


@dataclass(frozen=True)
class PaceFit:
    timing: RaceTiming
    usual_s: float
    coefficients: Floats
    is_fitted: Flags  # the rows that it was fitted to

    def laps_s(self, laps: LapConditions) -> Floats:
        design = _design(_terms(self.timing, self.usual_s, laps))
        return self.usual_s * (1 + design @ self.coefficients / _USUAL_LAP_S)


def fit_pace(timing: RaceTiming, is_fitted: Flags) -> PaceFit:
    timed_s = timing.lap_s[is_fitted if is_fitted.any() else np.isfinite(timing.lap_s)]
    usual_s = float(np.median(timed_s))
    terms = _terms(timing, usual_s, driven_conditions(timing))
    sizes = [term.groups * _columns(term) for term in terms]
    means = np.repeat([term.mean for term in terms], sizes)
    deviations = np.repeat([term.deviation for term in terms], sizes)
    design = _design(terms)[np.flatnonzero(is_fitted)]
    excess_s = (timing.lap_s[is_fitted] / usual_s - 1) * _USUAL_LAP_S
    surprise_s, scaled = excess_s - design @ means, design @ sparse.diags_array(deviations)
    errors_s = excess_s / 10  # so that the first pass distrusts only the wildest laps
    for _ in range(_REWEIGHTINGS):
        weights = (_NOISE_DEGREES + 1) / (_NOISE_DEGREES * _NOISE_S**2 + errors_s**2)
        weighted = scaled.T @ sparse.diags_array(weights)
        precision = (weighted @ scaled).toarray() + np.eye(len(means))
        shifts = linalg.cho_solve(linalg.cho_factor(precision), weighted @ surprise_s)
        errors_s = surprise_s - scaled @ shifts
    return PaceFit(timing, usual_s, means + shifts * deviations, is_fitted)


def driven_conditions(timing: RaceTiming) -> LapConditions:
    """Returns the conditions of the table's own laps, with a medium in place of a wet tyre."""
    is_slick = (timing.compound >= 0) & (timing.compound < len(SLICKS))
    return LapConditions(
        driver=timing.driver,
        lap=timing.lap,
        compound=np.where(is_slick, timing.compound, SLICKS.index("MEDIUM")),
        stint=timing.stint,
        age=timing.age,
        laps_run=timing.lap - timing.lap[timing.first_rows][timing.stint],
        traffic=_traffic(timing),
        seen_lap=timing.lap,
    )


def expected_traffic(timing: RaceTiming, driver: int) -> float:
    """Returns the traffic that a driver can expect: partly that of late, and partly the usual."""
    is_recent = (timing.driver == driver) & timing.is_clean & (timing.lap > timing.last_lap - 12)
    recent = np.r_[_traffic(timing)[is_recent], _USUAL_TRAFFIC].mean()
    return float(0.6 * recent + 0.4 * _USUAL_TRAFFIC)


def _traffic(timing: RaceTiming) -> Floats:
    """Returns how closely each lap began behind any other car, from 0 to 1."""
    order = np.argsort(timing.clock_s)
    gap_s = np.full(len(order), np.nan)
    gap_s[order[1:]] = np.diff(timing.clock_s[order])
    gap_s = np.where(timing.follows, np.roll(gap_s, 1), np.nan)
    return np.nan_to_num(np.exp(-gap_s / _TRAFFIC_GAP_S), nan=_USUAL_TRAFFIC)


def _terms(timing: RaceTiming, usual_s: float, laps: LapConditions) -> list[_Term]:
    scale = usual_s / _USUAL_LAP_S
    lap, age, laps_run = laps.lap * scale, laps.age * scale, laps.laps_run * scale
    worn, ones = age * _WEAR_RATES[laps.compound], np.ones(len(lap))
    drivers, stints = len(timing.drivers), len(timing.first_rows)
    own_compound = np.where(
        laps.driver == NOBODY, NOBODY, laps.driver * len(SLICKS) + laps.compound
    )

    def drift(knot_laps: float) -> Floats:
        """Returns ramps whose sum is a random walk, which stays where the table leaves it."""
        knot_laps = max(knot_laps, timing.last_lap * scale / _MOST_KNOTS)
        knots = np.arange(timing.last_lap * scale / knot_laps)
        return np.clip(lap[:, None] / knot_laps - knots, 0, 1)

    return [
        _Term(0, 10, ones),
        # The race: fuel and rubber, the crowded first laps, the weather, and each lap's own luck
        _Term(-0.059, 0.008, lap - timing.last_lap * scale / 2),
        _Term(0, 0.7, np.exp(-lap / 5)),
        _Term(0, 0.25, drift(5)),
        _Term(0, 0.1, ones, laps.seen_lap, timing.last_lap + 1),
        _Term(0.65, 0.35, laps.traffic),
        # The tyres: each compound's pace and wear, wear that quickens, and a new set's first laps
        _Term(-0.35, 0.26, laps.compound == SLICKS.index("SOFT")),
        _Term(0.25, 0.26, laps.compound == SLICKS.index("HARD")),
        _Term(0.047, 0.035, worn),
        _Term(0, 0.013, age, laps.compound, len(SLICKS)),
        _Term(0.15, 0.15, (worn / 20) ** 2),
        _Term(-0.18, 0.3, np.exp(-laps_run / 3)),
        # Each driver: pace, its drift, care of the tyres, and a liking for a compound
        _Term(0, 0.75, ones, laps.driver, drivers),
        _Term(0, 0.2, drift(10), laps.driver, drivers),
        _Term(0, 0.007, age - 10, laps.driver, drivers),
        _Term(0, 0.1, ones, own_compound, drivers * len(SLICKS)),
        # Each stint: its pace and its wear
        _Term(0, 0.15, ones, laps.stint, stints),
        _Term(0, 0.01, laps_run - 8, laps.stint, stints),
    ]


def _columns(term: _Term) -> int:
    return 1 if term.values.ndim == 1 else term.values.shape[1]


def _design(terms: list[_Term]) -> sparse.csr_array:
    blocks = []
    for term in terms:
        rows, columns = len(term.values), _columns(term)
        group = (np.zeros(rows, np.intp) if term.group is None else term.group)[:, None]
        values = np.where(group == NOBODY, 0.0, term.values.reshape(rows, columns))
        places = np.maximum(group, 0) * columns + np.arange(columns)
        arrays = values.ravel(), places.ravel(), np.arange(rows + 1) * columns
        blocks.append(sparse.csr_array(arrays, (rows, term.groups * columns)))
    return sparse.hstack(blocks, format="csr")
