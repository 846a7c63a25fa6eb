"""Getting past a stopped car or a slower one, and defending against a quicker one."""

from rig.base.jit import inline, ramp, subroutine
from rig.base.records import Floats, Records
from rig.drivers.lane_keeping import DECISION_S, cornering_of, room_beside_m
from rig.drivers.lanes import SIDE_GAP_M, lane_left_m
from rig.drivers.mistakes import is_erring
from rig.drivers.relative_position import HEADWAY_S, NOSE_GAP_M, Pair
from rig.drivers.traffic import own_plan_mps
from rig.world.state import Driver, Entrant, Flag, Lanes
from track.path import station_ahead
from track.racing_line import LineStation
from track.stations import LEFT, RIGHT

_TRIES_FOR_S, _RESTS_S = 7.0, 2.0
_QUICKER = 0.004  # in pace
_KEEN_HEADWAY_S, _DIVES_FROM_S, _POUNCES_FROM_S = 0.08, 0.55, 1.0
_HAIRPIN_MPS, _PACKED_FOR_M = 9.0, 1500.0
_PRESSES_WITHIN_S, _PRESSURE_S = 1.0, 15.0


@subroutine
def round_hazard_m(
    car: Entrant, width_m: float, hazard: Entrant, line: Records[LineStation], lanes: Lanes
) -> tuple[float, bool]:
    """Returns how far aside to go round a hazard, and whether that needs the verge.

    Every driver picks the same side, the one with more road.
    """
    there, at_m = hazard.pilot.line_station, hazard.pilot.left_of_line_m
    course_m = lane_left_m(lanes, there, car.pilot.side)
    clear_m = width_m / 2 + hazard.seen.half_width_m + 1.3
    if abs(at_m) > clear_m:
        return -course_m, False  # the racing line misses it
    left_m, right_m = room_beside_m(line, lanes, there, 0.0, 1.0)
    side = 1 if left_m - at_m > right_m + at_m else -1
    road_m = line[there].room_m[LEFT] - at_m if side > 0 else line[there].room_m[RIGHT] + at_m
    return at_m + side * clear_m - course_m, road_m < clear_m - 0.4


@subroutine
def try_to_pass_m(
    car: Entrant,
    other: Entrant,
    pair: Pair,
    line: Records[LineStation],
    lanes: Lanes,
    plan_mps: Floats,
) -> float:
    """Pulls out of the slipstream as late as it can, or dives in on the brakes.

    Returns how far beyond its lane it must go.
    """
    pilot, tactics, there = car.pilot, car.pilot.tactics, other.pilot.line_station
    free_m = pair.gap_m - pair.long_m - NOSE_GAP_M - HEADWAY_S * car.seen.speed_mps
    corner, is_keen = lanes.stations[pilot.line_station].corner, _is_keen(car, other)
    is_predictable = other.driver == Driver.AUTOPILOT.value and not is_erring(other)
    if is_keen and is_predictable:
        # In a hairpin, the cars' corners swing across the gap.
        closer = ramp(car.seen.speed_mps, _HAIRPIN_MPS, 2 * _HAIRPIN_MPS)
        tactics.headway_s = HEADWAY_S + closer * (_KEEN_HEADWAY_S - HEADWAY_S)
    if tactics.passing_side:
        if pair.closing_mps < 1:
            tactics.passing_s += DECISION_S
        has_lost_touch = free_m > 6 + 3 * max(pair.closing_mps, 0.0)
        has_lost_touch &= tactics.attacked_corner != corner or free_m > car.seen.speed_mps / 2
        if has_lost_touch or tactics.passing_s > _TRIES_FOR_S:
            tactics.passing_side, tactics.passing_s = 0, 0.0 if has_lost_touch else -_RESTS_S
    elif tactics.passing_s < 0:
        tactics.passing_s += DECISION_S
    elif _can_draw_alongside(car, other, pair, free_m):
        tactics.passing_side, tactics.passing_s = side_to_pass(other, line, lanes), 0.0
    elif is_erring(other) and _is_clear_of_the_pack(car, other):
        if pair.gap_m < pair.long_m + _POUNCES_FROM_S * car.seen.speed_mps:
            tactics.passing_side, tactics.passing_s = side_to_pass(other, line, lanes), 0.0
            tactics.attacked_corner = corner
    elif is_keen and tactics.is_bold:
        reach_s = _DIVES_FROM_S if is_predictable else _DIVES_FROM_S / 2
        is_in_reach = pair.gap_m < pair.long_m + reach_s * car.seen.speed_mps
        if is_in_reach and _is_before_braking(car, line, lanes, plan_mps, 0.3, 1.5):
            tactics.passing_side, tactics.passing_s = side_to_pass(other, line, lanes), 0.0
            tactics.attacked_corner = corner
    if tactics.passing_side * pilot.side < 0.5:
        return 0.0
    beyond_m = other.pilot.left_of_line_m + tactics.passing_side * (pair.wide_m + SIDE_GAP_M - 0.1)
    beyond_m -= lane_left_m(lanes, there, float(tactics.passing_side))
    return max(beyond_m, 0.0) if tactics.passing_side > 0 else min(beyond_m, 0.0)


@inline
def _is_quicker(car: Entrant, other: Entrant) -> bool:
    """Returns whether a driver thinks itself quicker, as it does of any person or other car."""
    is_alike = other.driver == Driver.AUTOPILOT.value and other.model == car.model
    is_lapped = other.standing.flag == Flag.BLUE.value
    return car.seen.pace > other.seen.pace + _QUICKER or is_lapped or not is_alike


@inline
def _is_keen(car: Entrant, other: Entrant) -> bool:
    """Returns whether a driver will take risks to pass."""
    is_a_match = car.pilot.tactics.is_bold and car.seen.pace > other.seen.pace - _QUICKER
    return (is_a_match or _is_quicker(car, other)) and _is_clear_of_the_pack(car, other)


@inline
def _is_clear_of_the_pack(car: Entrant, other: Entrant) -> bool:
    """Returns whether the start is behind them, and the car ahead is fighting nobody else."""
    is_free = car.pilot.tactics.passing_side != 0 or not _is_busy(other)
    return is_free and car.timing.progress_m > _PACKED_FOR_M


@inline
def _is_busy(car: Entrant) -> bool:
    """Returns whether a simulated driver has taken a lane, to pass or to leave room."""
    tactics = car.pilot.tactics
    return tactics.wanted_side != tactics.defending_side and car.driver == Driver.AUTOPILOT.value


@inline
def _can_draw_alongside(car: Entrant, other: Entrant, pair: Pair, free_m: float) -> bool:
    """Returns whether a driver has the run to pull out. Closing up for a corner is no run."""
    is_braking = car.readings.ax_mps2 < -3 and not car.pilot.tactics.is_held_up
    if other.readings.ax_mps2 < -3 or is_braking or cornering_of(car) > 0.7:
        return False
    if _is_busy(other) and car.timing.progress_m < _PACKED_FOR_M:  # it would make three abreast
        return False
    has_a_run = pair.closing_mps > 4 and not other.pilot.tactics.is_held_up
    is_near = free_m < 3 + 2 * max(pair.closing_mps, 0.0)
    return is_near and (has_a_run or _is_quicker(car, other))


@inline
def side_to_pass(other: Entrant, line: Records[LineStation], lanes: Lanes) -> int:
    """Returns the inside of the next corner, unless that car has taken it."""
    if other.pilot.tactics.wanted_side and other.driver == Driver.AUTOPILOT.value:
        return -other.pilot.tactics.wanted_side
    there, at_m = other.pilot.line_station, other.pilot.left_of_line_m
    inside, room_m = lanes.stations[there].inside, line[there].room_m
    spare_m = room_m[LEFT] - at_m if inside > 0 else room_m[RIGHT] + at_m
    return inside if spare_m > 2 * other.seen.half_width_m + SIDE_GAP_M else -inside


@inline
def defend(
    car: Entrant, pair: Pair, line: Records[LineStation], lanes: Lanes, plan_mps: Floats
) -> None:
    """Moves once to the inside before a corner, but never across a car that has pulled out."""
    tactics, here = car.pilot.tactics, lanes.stations[car.pilot.line_station]
    speed_mps = max(car.seen.speed_mps, 1.0)
    is_threat = pair.closing_mps < -1 and 0.15 < (-pair.gap_m - pair.long_m) / speed_mps < 0.35
    is_in_line = abs(pair.aside_m) < 0.5 * pair.wide_m and not tactics.wanted_side
    is_first = car.pilot.habits.defends and tactics.defended_corner != here.corner
    if (
        is_first
        and is_threat
        and is_in_line
        and _is_before_braking(car, line, lanes, plan_mps, 1.2, 3.2)
    ):
        tactics.defending_side, tactics.defended_corner = here.inside, here.corner


@subroutine
def _is_before_braking(
    car: Entrant,
    line: Records[LineStation],
    lanes: Lanes,
    plan_mps: Floats,
    least_s: float,
    most_s: float,
) -> bool:
    """Returns whether a car is running straight, so long before it brakes for a slow corner."""
    station, speed_mps = car.pilot.line_station, max(car.seen.speed_mps, 1.0)
    to_apex_m = lanes.stations[station].to_apex_m
    if to_apex_m > 10 * speed_mps or cornering_of(car) > 0.3 or car.readings.ax_mps2 < -1:
        return False
    soon = station_ahead(line, station, int(min(least_s * speed_mps, to_apex_m)))
    later = station_ahead(line, station, int(min(most_s * speed_mps, to_apex_m)))
    apex = station_ahead(line, station, int(to_apex_m))
    return (
        own_plan_mps(car, lanes, plan_mps, apex) < 0.7 * speed_mps
        and own_plan_mps(car, lanes, plan_mps, later) < speed_mps
        and own_plan_mps(car, lanes, plan_mps, soon) > speed_mps
    )


@inline
def feel_pressure(car: Entrant, behind_m: float) -> None:
    """Builds up the pressure on a driver while a car stays close behind, and lets it ebb."""
    tactics, is_pressed = car.pilot.tactics, behind_m < 5 + _PRESSES_WITHIN_S * car.seen.speed_mps
    tactics.pressure += ((1.0 if is_pressed else 0.0) - tactics.pressure) * DECISION_S / _PRESSURE_S
