"""One lap, from a survey or from a whole session with its pit lane and its faults."""

import numpy as np

from rig.base.errors import InputError, notice
from rig.base.records import Floats
from rig.base.words import plural
from rig.geometry.laps import LEAST_LENGTH_M, SAME_ROAD_M, along_m, repeated_laps
from track.centre_line import MOST_GAP_SHARE, check_size, without_repeats
from track.ends import LOOP, OPEN, Ends
from track.importing.strays import without_strays
from track.importing.survey import HEIGHT_M, OPEN_HINT
from track.path import follow_along, search_tree

_SURE_LAPS, _APART_M = 3, 0.5
_HEADING_M, _LEAST_STEP_ASIDE_M, _JOINED_OVER_M = 5.0, 0.3, 200.0


def one_lap(points: Floats, ends: Ends, source: object) -> Floats:
    """Returns an open road from end to end, or a loop that does not repeat its first point."""
    points = without_strays(without_repeats(points, OPEN), source)
    if not ends.is_loop:
        return points
    at_m = along_m(points)
    laps = repeated_laps(points, at_m) if len(points) > 4 else []
    used_m = sum(at_m[last] - at_m[first] for first, last in laps)
    if not laps or (len(laps) == 1 and at_m[-1] - used_m <= MOST_GAP_SHARE * at_m[-1]):
        return _closed(points, source)

    lap = _combined([_levelled(_joined_up(points[first : last + 1]))[:-1] for first, last in laps])
    away_m = search_tree(_every(lap, 5.0)[:, :2]).query(points[:, :2])[0]
    elsewhere_m = np.diff(at_m)[away_m[1:] > 3 * SAME_ROAD_M].sum()
    lap_m = LOOP.steps_m(lap).sum()
    if elsewhere_m > at_m[-1] / 2 and len(laps) < _SURE_LAPS:
        problem = f"holds a loop of only {lap_m:,.0f} m, in a path of {at_m[-1]:,.0f} m"
        raise InputError(source, problem, "Cut the file down to whole laps of the circuit.")
    took = "took its first lap" if len(laps) == 1 else f"combined {plural(len(laps), 'lap')}"
    text = f"{source}: {took} of {lap_m:,.0f} m, from {at_m[laps[0][0]]:,.0f} m into the file."
    if left_m := round(at_m[-1] - used_m):
        text += f" It left out the other {left_m:,} m, which are no whole lap of that length."
    notice(text)
    return starting_at(without_repeats(lap, LOOP), points[0, :2])


def starting_at(loop: Floats, place: Floats) -> Floats:
    moves = LOOP.ahead(loop) - loop
    offsets = place - loop[:, :2]
    shares = np.clip((offsets * moves[:, :2]).sum(axis=1) / LOOP.steps_m(loop) ** 2, 0, 1)
    step = int(np.hypot(*(offsets - shares[:, None] * moves[:, :2]).T).argmin())
    if min(shares[step], 1 - shares[step]) * LOOP.steps_m(loop)[step] < 3:
        return LOOP.ahead(loop, step + round(shares[step]))
    return np.vstack([loop[step] + shares[step] * moves[step], LOOP.ahead(loop, step + 1)])


def starting_from(lap: Floats, ends: Ends, start_m: float) -> Floats:
    """Moves the start so far along a lap. An open road loses what lay before it."""
    drawn = ends.drawn(lap)
    at_m = along_m(drawn)
    low_m, high_m = (-at_m[-1], at_m[-1]) if ends.is_loop else (0, at_m[-1] - LEAST_LENGTH_M)
    if not low_m <= start_m <= high_m:
        hint = f"Give {low_m:,.0f} to {high_m:,.0f}."
        raise InputError(f"--start-m {start_m:g}", f"is not on this lap of {at_m[-1]:,.0f} m", hint)
    start_m %= at_m[-1]
    start = [np.interp(start_m, at_m, column) for column in drawn.T]
    onward_m = ends.onward(start_m, at_m[: len(lap)], at_m[-1])
    # A point right beside the new one would bend the spline.
    is_apart = np.abs(ends.gap(start_m, at_m[: len(lap)], at_m[-1])) > _APART_M
    kept = np.flatnonzero(is_apart & (onward_m > 0))
    return np.vstack([start, lap[kept[np.argsort(onward_m[kept])]]])


def ending_at(road: Floats, ends: Ends, finish_m: float) -> Floats:
    """Cuts an open road short, at a distance along it."""
    at_m, flag = along_m(road), f"--finish-m {finish_m:g}"
    if ends.is_loop:
        raise InputError(flag, "is for a road with two ends", "Add --open.")
    if not LEAST_LENGTH_M <= finish_m <= at_m[-1]:
        hint = f"Give {LEAST_LENGTH_M:.0f} to {int(at_m[-1]):,}."
        raise InputError(flag, f"is not on this road of {at_m[-1]:,.0f} m", hint)
    finish = [np.interp(finish_m, at_m, column) for column in road.T]
    return np.vstack([road[at_m < finish_m - _APART_M], finish])


def has_two_ends(points: Floats) -> bool:
    """Returns whether a path ends too far from where it began to be a loop."""
    return bool(LOOP.steps_m(points)[-1] > max(_gap_limits_m(points)))


def _gap_limits_m(points: Floats) -> tuple[float, float]:
    """Returns the gaps between a path's ends that are wide for its length, and for its steps."""
    steps_m = np.diff(along_m(points))
    return MOST_GAP_SHARE * steps_m.sum(), 1.5 * float(np.median(steps_m))


def _closed(points: Floats, source: object) -> Floats:
    gap_m, length_m = LOOP.steps_m(points)[-1], OPEN.length_m(points)
    if len(points) < 4 or length_m < LEAST_LENGTH_M:
        check_size(points, source, LOOP)
    if has_two_ends(points):
        problem = f"is an open road: its ends are {gap_m:.0f} m apart, after {length_m:.0f} m"
        hint = "Give the whole circuit; if a straight joins them, end with the first point again."
        raise InputError(source, problem, f"{hint} {OPEN_HINT}")
    if gap_m >= max(min(_gap_limits_m(points)), 0.5):
        notice(f"{source}: closed a gap of {gap_m:.0f} m between its ends.")
    # A recording often runs on past its start, and the loop must not double back there.
    points = _levelled(_joined_up(points))
    ahead = points[1, :2] - points[0, :2]
    while len(points) > 4 and _just_past_start(points[-1, :2] - points[0, :2], ahead, length_m):
        points = points[:-1]
    return without_repeats(points, LOOP)


def _just_past_start(offset: Floats, ahead: Floats, length_m: float) -> bool:
    distance_m = np.hypot(*offset)
    in_line = offset @ ahead >= 0.7 * distance_m * np.hypot(*ahead)
    return bool(in_line and distance_m < MOST_GAP_SHARE * length_m)


def _levelled(lap: Floats) -> Floats:
    """Spreads the difference of height between a lap's ends, a receiver's drift, over all of it."""
    lap, at_m = lap.copy(), along_m(lap)
    drift_m = lap[-1, HEIGHT_M] - lap[0, HEIGHT_M]
    if abs(drift_m) > 0.15 * LOOP.steps_m(lap)[-1]:
        lap[:, HEIGHT_M] -= drift_m * (at_m / at_m[-1] - 0.5)
    return lap


def _joined_up(lap: Floats) -> Floats:
    """Brings each end of a lap half way to the other, gradually.

    A car ends its lap a little to one side of where it began, which would pass for a chicane.
    """
    places, at_m = lap[:, :2] @ [1, 1j], along_m(lap)
    second, last_but_one = np.searchsorted(at_m, [_HEADING_M, at_m[-1] - _HEADING_M]) - [0, 1]
    leaving, arriving = places[second] - places[0], places[-1] - places[last_but_one]
    way = np.exp(1j * np.angle(leaving / abs(leaving) + arriving / abs(arriving)))
    gap = (places[-1] - places[0]) / way
    is_in_line = abs(np.angle(leaving / arriving)) < 0.3 and abs(gap.real) < 2 * np.diff(at_m)[-1]
    least_m = max(_LEAST_STEP_ASIDE_M, 0.15 * abs(gap.real))  # a drawn line may bend that much
    if not (is_in_line and least_m < abs(gap.imag) < SAME_ROAD_M):
        return lap
    over_m = min(_JOINED_OVER_M, at_m[-1] / 4)
    near_start, near_end = (
        np.cos(np.minimum(m / over_m, 1) * np.pi / 2) ** 2 for m in (at_m, at_m[-1] - at_m)
    )
    moved = places + 1j * way * gap.imag / 2 * (near_start - near_end)
    return np.column_stack([moved.real, moved.imag, lap[:, 2:]])


def _every(loop: Floats, step_m: float) -> Floats:
    closed = LOOP.drawn(loop)
    at_m = along_m(closed)
    even_m = np.linspace(0, at_m[-1], max(round(at_m[-1] / step_m), 16), endpoint=False)
    return np.column_stack([np.interp(even_m, at_m, column) for column in closed.T])


def _combined(laps: list[Floats]) -> Floats:
    """Returns the laps' median at each place, which outvotes a visit to the pits or a spin."""
    if len(laps) == 1:
        return laps[0]
    fine = [_every(lap, 0.5) for lap in laps[:60]]

    def matched(guide: Floats) -> Floats:
        return np.array([lap[follow_along(lap, guide, LOOP)] for lap in fine])

    def disagreement_m(lap: Floats) -> float:
        guide = _every(lap, 10.0)
        return float(np.linalg.norm(matched(guide)[..., :2] - guide[:, :2], axis=2).mean())

    guide = min(laps[:12], key=disagreement_m)
    step_m = float(np.clip(np.median(LOOP.steps_m(guide)), 2.0, 10.0))
    matches = matched(LOOP.smooth(_every(guide, step_m)[:, :2], 1.0, order=4))
    levels_m = matches[..., HEIGHT_M].mean(axis=1, keepdims=True)
    matches[..., HEIGHT_M] += np.median(levels_m) - levels_m
    return np.median(matches, axis=0)
