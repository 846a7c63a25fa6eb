"""From a track's file to an even, smooth, closed centre line: x, y, right and left width."""

import math

import numpy as np

from rig.base.errors import InputError, notice
from rig.base.records import Floats
from track.path import resample, smooth, steps_m, turns_rad, widen
from track.spec import MAX_LENGTH_M, TrackSpec

_MOST_GAP_SHARE = 0.02
_MOST_KINK_DEG = 5.0
_LEAST_LENGTH_M = 100.0
_LEAST_RADIUS_M = 5.0
_SAME_ROAD_M = 8.0
_ROUGHNESS_M = 2.0  # wiggles shorter than this are taken for errors of survey


def centre_line(spec: TrackSpec, source: object) -> Floats:
    if spec.segments:
        return resample(_trace_segments(spec, source))
    points = _without_repeats(np.array(spec.centre_line_m))
    _check_size(points, source)
    even = smooth(resample(_split_long_steps(points)), _ROUGHNESS_M, order=4)
    return resample(_round_kinks(even))


def close_loop(points: Floats, source: object) -> Floats:
    """Surveyed points as a loop that does not repeat its first point. Refuses an open road."""
    points = _without_repeats(points, loop=False)
    _check_size(points, source)
    *steps, gap_m = steps_m(points)
    lap = _first_lap(points)
    if (more_m := sum(steps[lap:])) > _MOST_GAP_SHARE * sum(steps):
        notice(f"{source}: took its first lap, and left out the {more_m:.0f} m after it.")
        return _without_repeats(points[:lap])
    is_wide, is_unusual = gap_m >= _MOST_GAP_SHARE * sum(steps), gap_m > 1.5 * np.median(steps)
    if is_wide and is_unusual:
        problem = f"is an open road: its ends are {gap_m:.0f} m apart, after {sum(steps):.0f} m"
        hint = "Give the whole circuit; if a straight joins them, end with the first point again."
        raise InputError(source, problem, hint)
    if is_wide or is_unusual:
        notice(f"{source}: closed a gap of {gap_m:.0f} m between its ends.")
    # A recording often runs on past its start, and the loop must not double back there.
    ahead = points[1, :2] - points[0, :2]
    while len(points) > 4 and _just_past_start(points[-1, :2] - points[0, :2], ahead, sum(steps)):
        points = points[:-1]
    return _without_repeats(points)


def _first_lap(points: Floats) -> int:
    """How many points come before a log crosses its own start again, going the same way."""
    places = (points[:, :2] - points[0, :2]) @ [1, 1j]
    places = places * np.exp(-1j * np.angle(places[np.argmax(np.abs(places) > _SAME_ROAD_M)]))
    before, moves = places[:-1], np.diff(places)
    crosses = (before.real < 0) & (places[1:].real >= 0) & (moves.real > 0.9 * np.abs(moves))
    driven_m = np.cumsum(np.abs(moves))
    for index in np.flatnonzero(crosses & (driven_m > _LEAST_LENGTH_M)).tolist():
        aside_m = before[index].imag - before[index].real * moves[index].imag / moves[index].real
        if abs(aside_m) < min(_SAME_ROAD_M, driven_m[index] / 200):
            return index + 1
    return len(points)


def _just_past_start(offset: Floats, ahead: Floats, length_m: float) -> bool:
    distance_m = np.hypot(*offset)
    in_line = offset @ ahead >= 0.7 * distance_m * np.hypot(*ahead)
    return bool(in_line and distance_m < _MOST_GAP_SHARE * length_m)


def _without_repeats(points: Floats, loop: bool = True) -> Floats:
    moves = steps_m(points) > 1e-3
    moves[-1] |= not loop
    return points[moves]


def _check_size(points: Floats, source: object) -> None:
    if len(points) < 4:
        raise InputError(
            source, f"has only {len(points)} distinct points", "Give four or more, in metres."
        )
    _check_length(float(steps_m(points).sum()), source)


def _check_length(length_m: float, source: object) -> None:
    if not _LEAST_LENGTH_M <= length_m <= MAX_LENGTH_M:
        problem = f"is {length_m:.6g} m long, outside {_LEAST_LENGTH_M:.0f} m to 100 km"
        hint = "Give it in metres, or convert it with `rig track import --scale`."
        raise InputError(source, problem, hint)


def _split_long_steps(points: Floats) -> Floats:
    """A spline would bulge along a long step that lies beside a short one."""
    while True:
        steps = steps_m(points)
        neighbours = np.minimum(np.roll(steps, 1), np.roll(steps, -1))
        long = np.flatnonzero((steps > 2.5 * neighbours) & (steps > 4))
        if not len(long):
            return points
        middles = (points + np.roll(points, -1, axis=0))[long] / 2
        points = np.insert(points, long + 1, middles, axis=0)


def _round_kinks(points: Floats) -> Floats:
    """Eases the corners that a map draws as a point."""
    for _ in range(60):
        tight = np.abs(turns_rad(points)) > steps_m(points) / _LEAST_RADIUS_M
        if not tight.any():
            break
        near = smooth(widen(tight.astype(float), 8, 8), 3)[:, None]
        points = resample(points + near * (smooth(points, 2.5) - points))
    return points


def _trace_segments(spec: TrackSpec, source: object) -> Floats:
    turns = [math.radians((part.left_deg or 0) - (part.right_deg or 0)) for part in spec.segments]
    lengths = [
        part.straight_m or (part.radius_m or 0) * abs(turn)
        for part, turn in zip(spec.segments, turns)
    ]
    ends_m, headings = np.cumsum([0, *lengths]), np.cumsum([0, *turns])
    _check_length(ends_m[-1], source)
    kink_rad = math.remainder(headings[-1], math.tau)
    if abs(math.degrees(kink_rad)) > _MOST_KINK_DEG:
        problem = f"turn {math.degrees(headings[-1]):.0f}° to the left in all, which is no loop"
        hint = f"Turn {abs(math.degrees(kink_rad)):.0f}° more to the {_side(-kink_rad)}."
        raise InputError(f"{source}, segments", problem, hint)

    count = round(ends_m[-1] * 2)
    shares = (np.arange(count) + 0.5) / count
    heading = np.interp(shares * ends_m[-1], ends_m, headings) - kink_rad * shares
    chords = np.exp(1j * heading) * ends_m[-1] / count
    gap = chords.sum()
    if abs(gap) >= _MOST_GAP_SHARE * ends_m[-1]:
        problem = f"end {abs(gap):.0f} m from the start, at x = {gap.real:.0f}, y = {gap.imag:.0f}"
        hint = "Change the straights until they end at 0, 0; the lap starts along +x."
        raise InputError(f"{source}, segments", problem, hint)
    if abs(gap) > 1:
        notice(f"{source}: closed a gap of {abs(gap):.0f} m between its ends.")
    chords -= gap / count
    position = np.cumsum(chords) - chords
    widths = np.array([part.width_m or spec.width_m for part in spec.segments])
    half_m = smooth(widths[np.searchsorted(ends_m, shares * ends_m[-1]) - 1], 30) / 2
    return np.column_stack([position.real, position.imag, half_m, half_m])


def _side(left: float) -> str:
    return "left" if left > 0 else "right"
