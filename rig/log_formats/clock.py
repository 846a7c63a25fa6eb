"""A log's column of times, as one clock that only goes forwards."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.errors import InputError
from rig.base.records import Floats
from rig.base.shell import for_shell
from rig.log_formats.columns import RawLog
from rig.log_formats.dialects import Match

_DAY_S = 86_400
_SLOWEST_SAMPLE_S = 3.0  # a column with no unit and longer steps is not likely to be in seconds
_QUICKEST_SAMPLE_S = 9e-5  # nor is one with shorter steps: a spreadsheet counts in days
_RESTARTS_WITHIN_S, _LEAST_LAP_S = 1.5, 5.0
_LONGEST_REWIND_S = 60.0  # a clock that goes further back is that of another session
_GAP_S, _BREAK_S = 2.0, 10.0


class Clock(NamedTuple):
    rows: Any  # those that have a place in time, in its order, as an index or a slice
    time_s: Floats
    restarts_s: Floats = np.zeros(0)  # the first row after each time that it began again


def usual_step_s(time_s: Floats) -> float:
    steps_s = np.diff(time_s)
    return float(np.median(steps_s[steps_s > 0])) if (steps_s > 0).any() else 0.0


def spans_over(time_s: Floats, least_s: float) -> Floats:
    """Returns the two ends of each step that is longer than this, and than five usual steps."""
    at = np.flatnonzero(np.diff(time_s) > least_s)
    if len(at):
        at = at[time_s[at + 1] - time_s[at] > 5 * usual_step_s(time_s)]
    return np.column_stack([time_s[at], time_s[at + 1]])


def gaps_s(time_s: Floats) -> Floats:
    """Returns the spans in which a log has no rows."""
    return spans_over(time_s, _GAP_S)


def breaks_s(time_s: Floats) -> Floats:
    """Returns the gaps that are too long for a lap to go on across them."""
    return spans_over(time_s, _BREAK_S)


def is_within(time_s: Floats, spans_s: Floats) -> NDArray[np.bool_]:
    """Returns which times lie strictly inside any of the spans, which may overlap."""
    begun = np.searchsorted(np.sort(spans_s[:, 0]), time_s, "left")
    return begun > np.searchsorted(np.sort(spans_s[:, 1]), time_s, "right")


def read_clock(times: Match, log: RawLog, source: object) -> Clock:
    """Returns the clock in a column of times, and notes in `log` whatever had to be mended."""
    clock_s = times.column.values * (times.factor or 1)
    rows = np.flatnonzero(np.abs(clock_s) < 1e15)
    clock_s = clock_s[rows]
    if (np.diff(clock_s) < 0).sum() > 9 * (np.diff(clock_s) > 0).sum():  # the newest comes first
        rows, clock_s = rows[::-1], clock_s[::-1]
    if not (step_s := usual_step_s(clock_s)):
        return Clock(rows[:1], clock_s[:1])
    if not times.unit and not times.is_given:
        _check_seconds(times.column.title, step_s, source, log.assumed)

    timed, is_sound = len(rows), ~_is_stray(clock_s, step_s)
    rows, clock_s = rows[is_sound], clock_s[is_sound]
    if log.dates_s is not None and clock_s.max() <= _DAY_S:
        clock_s = _dated(clock_s, log.dates_s[rows], step_s)
    restarts = _carry_on(clock_s, step_s, log)
    restarts_s, is_kept = clock_s[restarts], _outlives_rewinds(clock_s, step_s, log.warnings)
    timed -= (~is_kept).sum()
    repeats = (np.diff(clock_s) == 0).sum()
    clock_s[~is_kept] = -np.inf
    is_kept[1:] &= clock_s[1:] > np.maximum.accumulate(clock_s[:-1])
    if (lost := timed - is_kept.sum()) > (repeats if repeats < timed / 20 else 0):
        log.warnings.append(f"Rows whose time does not go forwards were left out: {lost:,} in all.")
    rows, clock_s = rows[is_kept], clock_s[is_kept]
    if len(gaps := gaps_s(clock_s)):
        log.warnings.append(
            f"It has no samples for {np.diff(gaps).sum():,.1f} s in all, "
            f"first at {gaps[0, 0] - clock_s[0]:,.1f} s."
        )
    is_every_row = len(rows) == len(times.column.values) and rows[0] == 0
    return Clock(slice(None) if is_every_row else rows, clock_s, restarts_s)


def clock_by_distance(distance_m: Floats, speed_mps: Floats) -> Clock:
    """Returns the times that the steps of distance take, in a log that has none of its own."""
    rows = np.flatnonzero(np.isfinite(distance_m) & np.isfinite(speed_mps))
    rows = rows[np.diff(distance_m[rows], prepend=np.nan) != 0]
    steps_m, speed_mps = np.diff(distance_m[rows]), np.abs(speed_mps[rows])
    steps_m[steps_m < 0] = usual_step_s(distance_m[rows])  # it begins again with each lap
    steps_s = 2 * steps_m / np.maximum(speed_mps[1:] + speed_mps[:-1], 0.2)
    return Clock(rows, np.append(0, np.cumsum(steps_s))[: len(rows)])


def _check_seconds(title: str, step_s: float, source: object, assumed: list[str]) -> None:
    if not _QUICKEST_SAMPLE_S < step_s <= _SLOWEST_SAMPLE_S:
        likely, others = ("ms", ":us, or :s") if step_s > 1 else ("days", ":s")
        problem = f"has times that are {step_s:g} apart, in no stated unit"
        hint = f"Add --channel {for_shell(f'time_s={title}:{likely}')}, or {others}."
        raise InputError(source, problem, hint)
    if step_s >= 1:
        assumed.append(f"'{title}' is taken to be in seconds.")


def _is_stray(clock_s: Floats, step_s: float) -> NDArray[np.bool_]:
    """Returns which times lie far from both neighbours. One would hide every row after it."""
    stray, leap_s = np.zeros(len(clock_s), bool), max(_GAP_S, 5 * step_s)
    steps_s = np.diff(clock_s)
    goes_on = (clock_s[2:] - clock_s[:-2] >= 0) & (clock_s[2:] - clock_s[:-2] < leap_s)
    stray[1:-1] = goes_on & (np.abs(steps_s[:-1]) > leap_s)
    stray[0] = len(steps_s) > 2 and abs(steps_s[0]) > 1000 * leap_s
    stray[-1] = len(steps_s) > 2 and abs(steps_s[-1]) > 1000 * leap_s
    return stray


def _dated(clock_s: Floats, dates_s: Floats, step_s: float) -> Floats:
    """Adds the days that pass. A date that turns while the clock runs on is another zone's."""
    steps_s = np.diff(clock_s)
    runs_on = (steps_s >= 0) & (steps_s < max(_GAP_S, 5 * step_s))
    return clock_s + np.append(0, np.cumsum(np.nan_to_num(np.diff(dates_s)) * ~runs_on))


def _carry_on(clock_s: Floats, step_s: float, log: RawLog) -> NDArray[np.intp]:
    """Carries the times on past midnight, laps and sessions. Returns the laps' first rows."""
    falls = np.flatnonzero(np.diff(clock_s) < 0) + 1
    before_s, after_s = clock_s[falls - 1], clock_s[falls]
    midnight = (before_s - after_s > _DAY_S / 2) & (before_s <= _DAY_S)
    restarts = ~midnight & (np.abs(after_s) < _RESTARTS_WITHIN_S) & (before_s > _LEAST_LAP_S)
    sessions = ~midnight & ~restarts & (before_s - after_s > max(_LONGEST_REWIND_S, 20 * step_s))
    if restarts.any():
        log.assumed.append("Its times begin again from 0, and were joined end to end.")
    if sessions.any():
        log.warnings.append(
            f"Its clock goes back by {(before_s - after_s)[sessions][0]:,.0f} s. "
            "What follows is taken for another session, after a break."
        )
    more_s = np.zeros(len(clock_s))
    more_s[falls] = np.select(
        [midnight, restarts, sessions],
        [
            np.full(len(falls), _DAY_S),
            before_s + np.maximum(step_s - after_s, 0),
            before_s - after_s + 6 * max(_BREAK_S, step_s),
        ],
    )
    clock_s += np.cumsum(more_s)
    return falls[restarts]


def _outlives_rewinds(clock_s: Floats, step_s: float, warnings: list[str]) -> NDArray[np.bool_]:
    """Returns which rows stand once a game's flashbacks have undone the attempts before them."""
    rewinds = np.flatnonzero(np.diff(clock_s) < -max(0.5, 3 * step_s)) + 1
    if not len(rewinds):
        return np.ones(len(clock_s), bool)
    undone_from_s = np.full(len(clock_s), np.inf)
    undone_from_s[rewinds - 1] = clock_s[rewinds]
    stands = clock_s < np.minimum.accumulate(undone_from_s[::-1])[::-1]
    warnings.append(
        f"Its clock goes back, as in a game's flashback, first to "
        f"{clock_s[rewinds[0]] - clock_s[0]:,.1f} s. The later rows count, and the "
        f"{(~stands).sum():,} that they replace were left out."
    )
    return stands
