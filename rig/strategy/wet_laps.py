"""The laps of a real race on which the road was wet, and what each kind of tyre lost on them."""

import numpy as np

from rig.base.records import Floats
from rig.strategy.timing import COMPOUNDS, SLICKS, RaceTiming
from rig.strategy.tyre_sets import Flags

_WET_SHARE = 0.2  # of the field on wet tyres: fewer are only gambling
_SLOW_SHARE = 0.025  # of a lap
_LEAST_CARS = 4  # that must be slow together
_GAIN_SHARE = 0.0007  # of a lap, on each lap, as fuel burns
_UNTRIED_S = 3.0  # lost by a tyre for each lap between now and when anyone ran it


def wet_laps(timing: RaceTiming) -> Flags:
    """Returns whether much of the field was on wet tyres, by each lap's number."""
    on_wets = np.bincount(timing.lap, timing.compound >= len(SLICKS))
    return np.asarray(on_wets > _WET_SHARE * np.bincount(timing.lap))


def slow_laps(timing: RaceTiming, is_counted: Flags) -> Flags:
    """Returns whether the field was far off its usual pace, by each lap's number."""
    levelled_s = timing.lap_s * (1 + _GAIN_SHARE * timing.lap)
    if not is_counted.any():
        return np.zeros(timing.last_lap + 1, bool)
    field_s = _by_lap(timing, levelled_s, is_counted)
    is_a_field = np.bincount(timing.lap, is_counted) >= _LEAST_CARS
    return np.asarray(is_a_field & (field_s > np.nanmedian(field_s) * (1 + _SLOW_SHARE)))


def rain_losses_s(
    timing: RaceTiming, errors_s: Floats, laps: int, drivers: list[int]
) -> dict[str, Floats]:
    """Returns what these drivers lose on each lap to a dry one, on each compound that was run.

    `errors_s` is how much slower each row was than a dry lap. The last lap's weather lasts.
    """
    is_wet, is_slick = wet_laps(timing), timing.compound < len(SLICKS)
    is_wet |= slow_laps(timing, timing.is_clean & is_slick)
    kinds = {name: timing.compound == COMPOUNDS.index(name) for name in COMPOUNDS[len(SLICKS) :]}
    kinds = {name: rows for name, rows in kinds.items() if rows.any()} | {"slicks": is_slick}
    field_s = np.array(
        [_by_lap(timing, errors_s, timing.is_clean & rows) for rows in kinds.values()]
    )
    field_s[-1, ~is_wet] = 0
    numbers, best_s = np.arange(len(is_wet)), np.fmin.reduce(field_s)
    best_s = np.interp(numbers, numbers[np.isfinite(best_s)], best_s[np.isfinite(best_s)])
    own = timing.is_clean & is_wet[timing.lap] & np.isin(timing.driver, drivers)
    edge_s = np.median((errors_s - best_s[timing.lap])[own]) if own.any() else 0.0
    losses_s, planned = {}, np.minimum(np.arange(1, laps + 1), timing.last_lap)
    for (name, rows), own_s in zip(kinds.items(), field_s):
        was_run = np.bincount(timing.lap, rows) > 0
        known = np.flatnonzero(np.isfinite(own_s))
        behind_s = np.interp(numbers, known, (own_s - best_s)[known]) if len(known) else 0.0
        run = np.flatnonzero(was_run | np.isfinite(own_s) & (numbers > 0))
        away = np.abs(numbers[:, None] - run).min(axis=1, initial=len(numbers))
        losses_s[name] = (best_s + behind_s + _UNTRIED_S * away + edge_s * is_wet)[planned]
    return dict.fromkeys(SLICKS, losses_s.pop("slicks")) | losses_s


def _by_lap(timing: RaceTiming, values: Floats, is_counted: Flags) -> Floats:
    """Returns the median of the counted rows of each lap, by its number, or else NaN."""
    medians = np.full(timing.last_lap + 1, np.nan)
    for lap in np.unique(timing.lap[is_counted]):
        medians[lap] = np.median(values[is_counted & (timing.lap == lap)])
    return medians
