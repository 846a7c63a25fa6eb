"""How a simulated driver treats other cars: it follows, passes, defends, yields and leaves room."""

import math
from typing import NamedTuple

from rig.base.jit import clamp, inline, subroutine
from rig.base.records import Floats, Records
from rig.world.collisions import CAR_HEIGHT_M
from rig.world.lanes import SIDE_GAP_M, lane_left_m
from rig.world.state import Driver, Entrant, Flag, Lanes, RivalOrder, Rules
from rig.world.traffic import (
    SLIPSTREAM_M,
    Course,
    following_mps2,
    intended_left_m,
    slipstream_of,
    station_soon,
)
from track.path import length_m, wrap
from track.racing_line import LineStation
from track.stations import LEFT, RIGHT
from track.surfaces import IS_LOOSE
from vehicle.model import Model

DECISION_S = 0.01
_NOSE_GAP_M, _HEADWAY_S = 1.2, 0.22
_LANE_CHANGE_MPS, _SIDE_CHANGE_PER_S = 2.5, 1.0
_SIGHT_M, _MIRRORS_M = 450.0, 150.0
_YELLOW_M, _PAST_HAZARD_MPS, _STAND_OFF_M, _CREEP_MPS = 300.0, 20.0, 8.0, 3.0
_TRIES_FOR_S, _RESTS_S, _QUEUES_FOR_S = 7.0, 2.0, 3.0
_IN_COLUMNS_TICKS = 4000  # after the lights go out
_ORDERED_SLIPSTREAM = 0.7  # so that it can catch a driver who is flat out in the same car
_CONCEDING, _YIELDING = 0.93, 0.88  # shares of its pace


class Traffic(NamedTuple):
    """What the other cars leave a driver."""

    most_mps2: float
    pace_share: float
    low_m: float  # the bounds of its `lane_m`
    high_m: float
    wish_m: float
    verge_share: float  # of the verges, that it may use


class _Pair(NamedTuple):
    """Another car, as a driver sees it."""

    gap_m: float  # between their centres, ahead
    closing_mps: float
    long_m: float  # the gaps at which they would touch
    wide_m: float
    aside_m: float  # to the left of the driver's own course
    soon_aside_m: float


@inline
def keep_lane(car: Entrant, line: Records[LineStation], lanes: Lanes, traffic: Traffic) -> None:
    """Moves the driver's course towards its wish, as far as other cars and the road allow."""
    pilot, tactics = car.pilot, car.pilot.tactics
    speed_mps, left_m, right_m = max(car.state.body.vx_mps, 0.0), math.inf, math.inf
    for look in range(5):
        ahead = wrap(pilot.line_station + int(look * 0.22 * speed_mps), len(line))
        room_m = _room_m(line, lanes, ahead, pilot.side, traffic.verge_share)
        left_m, right_m = min(left_m, room_m[LEFT]), min(right_m, room_m[RIGHT])
    low_m, high_m = max(traffic.low_m, -right_m), min(traffic.high_m, left_m)
    wish_m = clamp(traffic.wish_m, low_m, high_m) if low_m < high_m else (low_m + high_m) / 2
    tactics.wanted_lane_m = clamp(wish_m, -right_m, left_m)

    most_m = _LANE_CHANGE_MPS * DECISION_S
    pilot.lane_m += clamp(tactics.wanted_lane_m - pilot.lane_m, -most_m, most_m)
    most = _SIDE_CHANGE_PER_S * DECISION_S * (1 - 0.6 * _cornering(car))
    pilot.side += clamp(tactics.wanted_side - pilot.side, -most, most)
    is_on_verge = len(lanes.stations) > 0 and speed_mps < 1.5 * _PAST_HAZARD_MPS
    room_m = _room_m(line, lanes, pilot.line_station, pilot.side, 1.0 * is_on_verge)
    pilot.lane_m = clamp(pilot.lane_m, -room_m[RIGHT], room_m[LEFT])


@inline
def _room_m(
    line: Records[LineStation], lanes: Lanes, station: int, side: float, verge_share: float
) -> tuple[float, float]:
    """To the left and to the right of a driver's course."""
    course_m, room_m = lane_left_m(lanes, station, side), line[station].room_m
    left_m, right_m = room_m[LEFT] - course_m, room_m[RIGHT] + course_m
    if not verge_share:
        return left_m, right_m
    verge_m = lanes.stations[station].verge_m
    return left_m + verge_share * verge_m[LEFT], right_m + verge_share * verge_m[RIGHT]


@inline
def note_hold_up(car: Entrant, traffic: Traffic, wanted_mps2: float) -> None:
    """Those behind then expect less of it, and do not take it for a car that has stopped."""
    tactics = car.pilot.tactics
    is_slowed = (
        traffic.most_mps2 < min(wanted_mps2 - 1, 1.0) and car.driver == Driver.AUTOPILOT.value
    )
    tactics.queueing_s = _QUEUES_FOR_S if is_slowed else tactics.queueing_s - DECISION_S
    tactics.is_held_up = tactics.queueing_s > _QUEUES_FOR_S - 0.5


@inline
def clear_road() -> Traffic:
    return Traffic(math.inf, 1.0, -math.inf, math.inf, 0.0, 0.0)


@subroutine
def race(
    cars: Records[Entrant],
    index: int,
    models: Records[Model],
    line: Records[LineStation],
    lanes: Lanes,
    plan_mps: Floats,
    rules: Rules,
    order: int,
) -> Traffic:
    """Looks at every other car once, and chooses a side. It also finds the flag and the wake."""
    car = cars[index]
    pilot, tactics, model = car.pilot, car.pilot.tactics, models[car.model]
    speed_mps, lap_m = max(car.seen.speed_mps, 0.0), length_m(line)
    most_mps2, pace_share, low_m, high_m = math.inf, 1.0, -math.inf, math.inf
    beside, slipstream, flag = 0, 0.0, Flag.NONE.value
    ahead, ahead_m, hazard, hazard_m, behind, behind_m = -1, math.inf, -1, math.inf, -1, -math.inf
    is_yellow = car.standing.flag == Flag.YELLOW.value  # nobody passes, so they get by in file
    for other_index in range(len(cars)):
        other = cars[other_index]
        gap_m = _gap_m(car, other, lap_m)
        is_level = abs(other.overpass_m - car.overpass_m) < CAR_HEIGHT_M + 0.1 * abs(gap_m)
        if other_index == index or not (is_level and -_MIRRORS_M < gap_m < _SIGHT_M):
            continue
        is_hazard = other.seen.is_hazard
        # A car that is well ahead, and running as this one would there, will never be reached.
        usual_mps = plan_mps[other.pilot.line_station] * pilot.pace
        is_running = other.seen.speed_mps > min(0.75 * usual_mps, speed_mps) and not is_hazard
        if is_running and gap_m > max(SLIPSTREAM_M, 1.2 * speed_mps):
            continue
        pair = _pair(car, other, gap_m, line, lanes)
        if pair.long_m < gap_m < SLIPSTREAM_M:
            aside_m = other.pilot.left_of_line_m - pilot.left_of_line_m
            wake = slipstream_of(other, gap_m - pair.long_m, aside_m, speed_mps)
            slipstream = max(slipstream, wake)
        is_moving = other.seen.speed_mps > 2 or other.pilot.tactics.is_held_up
        goes_first = is_yellow and is_moving and not is_hazard and abs(pair.aside_m) < 8
        can_touch = not (is_hazard and car.crash.ghost_ticks)
        if gap_m > 0 and can_touch and (goes_first or _is_in_the_way(car, other, pair)):
            behind_it_mps2 = _keeping_behind_mps2(car, other, model, pair)
            most_mps2 = min(most_mps2, behind_it_mps2)

        if is_hazard and -pair.long_m - 2 < gap_m < _YELLOW_M:
            flag = Flag.YELLOW.value
            if gap_m < hazard_m:
                hazard, hazard_m = other_index, gap_m
            past_mps = _PAST_HAZARD_MPS + max(other.seen.speed_mps, 0.0)
            free_m = max(gap_m - 1.5 * _PAST_HAZARD_MPS, 0.0)
            most_mps2 = min(
                most_mps2,
                following_mps2(model, speed_mps, 0.6, free_m, Course(past_mps, 0.0, past_mps)),
            )
        elif is_hazard or (is_yellow and gap_m < -pair.long_m - 1):
            continue
        elif _is_alongside(car, other, pair):
            beside |= 1 if pair.aside_m > 0 else 2
            if _concedes(car, other, pair):
                pace_share = _CONCEDING
            limit_m = _beside_limit_m(car, other, pair, line, lanes)
            if pair.aside_m > 0:
                high_m = min(high_m, limit_m)
            else:
                low_m = max(low_m, limit_m)
        if not is_hazard and 0 < gap_m < ahead_m:
            ahead, ahead_m = other_index, gap_m
        elif not is_hazard and behind_m < gap_m <= 0:
            behind, behind_m = other_index, gap_m
        if gap_m <= 0 and flag == Flag.NONE.value and _is_lapping(other, car, pair, lap_m, rules):
            flag = Flag.BLUE.value
        if gap_m < 0 and _must_wait_to_rejoin(car, pair):
            most_mps2 = min(most_mps2, -8.0)

    is_chequered = car.timing.finish_s > 0 and rules.has_stewards
    car.slipstream, car.standing.flag = slipstream, Flag.CHEQUERED.value if is_chequered else flag
    if order != RivalOrder.NONE.value and hazard < 0:
        return _keep_station(car, cars[0], line, lanes, order, most_mps2, low_m, high_m)

    wish_m, verge_share, inside = 0.0, 0.0, lanes.stations[pilot.line_station].inside
    if hazard >= 0:
        wish_m, needs_verge = _round_hazard_m(car, model.chassis.width_m, cars[hazard], line, lanes)
        tactics.passing_side, verge_share = (
            0,
            1.0 * (hazard_m < 30 and (needs_verge or speed_mps < 12)),
        )
    elif ahead >= 0 and flag == Flag.NONE.value:
        other = cars[ahead]
        wish_m = _try_to_pass_m(car, other, _pair(car, other, ahead_m, line, lanes), line, lanes)
    else:
        tactics.passing_side = 0
    if behind >= 0 and flag == Flag.NONE.value and rules.has_stewards:
        _defend(car, _pair(car, cars[behind], behind_m, line, lanes), lanes, plan_mps)
    if tactics.defended_corner != lanes.stations[pilot.line_station].corner or beside:
        tactics.defending_side = 0

    if hazard >= 0 and (speed_mps < 1.5 * _PAST_HAZARD_MPS or not beside):
        tactics.wanted_side = 0
    elif beside:
        tactics.wanted_side = -1 if beside == 1 else 1 if beside == 2 else tactics.wanted_side
    elif rules.tick < rules.green_tick + _IN_COLUMNS_TICKS:
        tactics.wanted_side, wish_m = 0, pilot.lane_m
    elif flag == Flag.BLUE.value:
        tactics.wanted_side = tactics.wanted_side if tactics.wanted_side else inside
    else:
        tactics.wanted_side = tactics.passing_side or tactics.defending_side
    if flag == Flag.BLUE.value and abs(pilot.side) > 0.8:
        pace_share = _YIELDING
    return Traffic(most_mps2, pace_share, low_m, high_m, wish_m, verge_share)


@inline
def _gap_m(car: Entrant, other: Entrant, lap_m: float) -> float:
    gap_m = other.pilot.line_m - car.pilot.line_m
    return gap_m - lap_m if gap_m > lap_m / 2 else gap_m + lap_m if gap_m < -lap_m / 2 else gap_m


@inline
def _cornering(car: Entrant) -> float:
    """About 0 on a straight, and 1 near the limit."""
    return min(abs(car.readings.front.left_n) / max(car.readings.front.load_n, 1.0), 1.0)


@subroutine
def _pair(
    car: Entrant, other: Entrant, gap_m: float, line: Records[LineStation], lanes: Lanes
) -> _Pair:
    pilot, there = car.pilot, other.pilot.line_station
    drift_m = lane_left_m(lanes, there, pilot.side)
    drift_m -= lane_left_m(lanes, pilot.line_station, pilot.side)
    return _Pair(
        gap_m,
        car.seen.speed_mps - other.seen.speed_mps,
        car.seen.half_length_m + other.seen.half_length_m,
        car.seen.half_width_m + other.seen.half_width_m,
        other.pilot.left_of_line_m - pilot.left_of_line_m - drift_m,
        other.seen.soon_left_m - intended_left_m(car, lanes, station_soon(other, line)),
    )


@inline
def _is_in_the_way(car: Entrant, other: Entrant, pair: _Pair) -> bool:
    wide_m = pair.wide_m + (0.5 if other.seen.is_hazard else 0.25)
    is_crossing = pair.aside_m * pair.soon_aside_m < 0
    return is_crossing or min(abs(pair.aside_m), abs(pair.soon_aside_m)) < wide_m


@inline
def _keeping_behind_mps2(car: Entrant, other: Entrant, model: Model, pair: _Pair) -> float:
    speed_mps, its_mps = max(car.seen.speed_mps, 0.0), max(other.seen.speed_mps, 0.0)
    free_m = pair.gap_m - pair.long_m - _NOSE_GAP_M - _HEADWAY_S * speed_mps
    if other.seen.is_hazard:
        free_m -= _STAND_OFF_M - 2 * min(other.seen.speed_mps, 0.0)
        pull_mps2 = following_mps2(model, speed_mps, 0.55, free_m, Course(0.5 * its_mps, 0.0, 0.0))
        # It creeps, since a car that stands still cannot steer round anything.
        can_creep = pair.gap_m > pair.long_m + 0.7 or abs(pair.aside_m) > pair.wide_m - 0.2
        return max(pull_mps2, 4 * (_CREEP_MPS - speed_mps)) if can_creep else pull_mps2
    share = (0.85 if other.pilot.tactics.is_held_up else 0.95) * (1 - 0.3 * _cornering(car))
    course = Course(its_mps, other.readings.ax_mps2, min(other.seen.least_mps, its_mps))
    return following_mps2(model, speed_mps, share, free_m, course)


@inline
def _is_alongside(car: Entrant, other: Entrant, pair: _Pair) -> bool:
    """Overlapping, or out of line and so near that it soon may be."""
    if abs(pair.gap_m) < pair.long_m:
        return True
    is_out_of_line = abs(pair.aside_m) > 0.6 * pair.wide_m
    closing_mps = pair.closing_mps if pair.gap_m > 0 else -pair.closing_mps
    near_m = pair.long_m + _NOSE_GAP_M + max(0.8 * closing_mps, -1.0)
    # Two cars that have chosen lanes keep to them until they are well apart.
    if car.pilot.side * other.pilot.side < 0 or other.pilot.tactics.passing_side:
        near_m += _HEADWAY_S * car.seen.speed_mps * (closing_mps > -1)
    return is_out_of_line and abs(pair.gap_m) < near_m


@inline
def _concedes(car: Entrant, other: Entrant, pair: _Pair) -> bool:
    """Of two cars side by side, one takes the corners slower, or they would never part."""
    is_simulated = other.driver == Driver.AUTOPILOT.value
    quicker = other.pilot.pace - car.pilot.pace if is_simulated else 0.0
    return abs(pair.gap_m) < 2 * pair.long_m and quicker + 0.001 * pair.gap_m > 0


@inline
def _beside_limit_m(
    car: Entrant, other: Entrant, pair: _Pair, line: Records[LineStation], lanes: Lanes
) -> float:
    """The `lane_m` that leaves that car its room, now and soon."""
    side, abreast_m = car.pilot.side, pair.wide_m + SIDE_GAP_M - 0.1
    now_m = other.pilot.left_of_line_m - lane_left_m(lanes, other.pilot.line_station, side)
    soon_m = other.seen.soon_left_m - lane_left_m(lanes, station_soon(other, line), side)
    return min(now_m, soon_m) - abreast_m if pair.aside_m > 0 else max(now_m, soon_m) + abreast_m


@inline
def _is_lapping(other: Entrant, car: Entrant, pair: _Pair, lap_m: float, rules: Rules) -> bool:
    is_close = -pair.gap_m < pair.long_m + max(1.2 * other.seen.speed_mps, 10.0)
    is_lap_ahead = other.timing.progress_m - car.timing.progress_m > lap_m / 2
    return rules.has_stewards and is_close and is_lap_ahead and other.timing.finish_s == 0


@inline
def _must_wait_to_rejoin(car: Entrant, pair: _Pair) -> bool:
    is_astray = IS_LOOSE[car.surface_rear] or car.seen.half_width_m > 0.75 * car.seen.half_length_m
    is_coming = pair.closing_mps < -4 and -pair.gap_m < pair.long_m - 3.5 * pair.closing_mps
    return is_astray and is_coming and car.seen.speed_mps < 12


@subroutine
def _round_hazard_m(
    car: Entrant, width_m: float, hazard: Entrant, line: Records[LineStation], lanes: Lanes
) -> tuple[float, bool]:
    """Every driver picks the same side, the one with more road. It says if that is too little."""
    there, at_m = hazard.pilot.line_station, hazard.pilot.left_of_line_m
    course_m = lane_left_m(lanes, there, car.pilot.side)
    clear_m = width_m / 2 + hazard.seen.half_width_m + 1.3
    if abs(at_m) > clear_m:
        return -course_m, False  # the racing line misses it
    left_m, right_m = _room_m(line, lanes, there, 0.0, 1.0)
    side = 1 if left_m - at_m > right_m + at_m else -1
    road_m = line[there].room_m[LEFT] - at_m if side > 0 else line[there].room_m[RIGHT] + at_m
    return at_m + side * clear_m - course_m, road_m < clear_m - 0.4


@subroutine
def _try_to_pass_m(
    car: Entrant, other: Entrant, pair: _Pair, line: Records[LineStation], lanes: Lanes
) -> float:
    """Pulls out of the slipstream as late as it can. Returns how far beyond its lane it must go."""
    pilot, tactics, there = car.pilot, car.pilot.tactics, other.pilot.line_station
    free_m = pair.gap_m - pair.long_m - _NOSE_GAP_M - _HEADWAY_S * car.seen.speed_mps
    if tactics.passing_side:
        tactics.passing_s += DECISION_S * (pair.closing_mps < 1)
        has_lost_touch = free_m > 6 + 3 * max(pair.closing_mps, 0.0)
        if has_lost_touch or tactics.passing_s > _TRIES_FOR_S:
            tactics.passing_side, tactics.passing_s = 0, 0.0 if has_lost_touch else -_RESTS_S
    elif tactics.passing_s < 0:
        tactics.passing_s += DECISION_S
    else:
        is_simulated = other.driver == Driver.AUTOPILOT.value and other.model == car.model
        is_lapped = other.standing.flag == Flag.BLUE.value
        is_quicker = pilot.pace > other.pilot.pace + 0.004 or not is_simulated or is_lapped
        is_slowing = other.readings.ax_mps2 < -3
        has_a_run = pair.closing_mps > 4 and not (is_slowing or other.pilot.tactics.is_held_up)
        is_near = free_m < 3 + (0.0 if is_slowing else 2.0) * max(pair.closing_mps, 0.0)
        if (is_quicker or has_a_run) and is_near and _cornering(car) < 0.7 and not is_slowing:
            tactics.passing_side, tactics.passing_s = _side_to_pass(other, line, lanes), 0.0
    if not tactics.passing_side or abs(pilot.side) < 0.5:
        return 0.0
    beyond_m = other.pilot.left_of_line_m + tactics.passing_side * (pair.wide_m + SIDE_GAP_M - 0.1)
    beyond_m -= lane_left_m(lanes, there, float(tactics.passing_side))
    return max(beyond_m, 0.0) if tactics.passing_side > 0 else min(beyond_m, 0.0)


@inline
def _side_to_pass(other: Entrant, line: Records[LineStation], lanes: Lanes) -> int:
    """The inside of the next corner, unless that car has taken it."""
    if other.pilot.tactics.wanted_side and other.driver == Driver.AUTOPILOT.value:
        return -other.pilot.tactics.wanted_side
    there, at_m = other.pilot.line_station, other.pilot.left_of_line_m
    inside, room_m = lanes.stations[there].inside, line[there].room_m
    spare_m = room_m[LEFT] - at_m if inside > 0 else room_m[RIGHT] + at_m
    return inside if spare_m > 2 * other.seen.half_width_m + SIDE_GAP_M else -inside


@inline
def _defend(car: Entrant, pair: _Pair, lanes: Lanes, plan_mps: Floats) -> None:
    """One move to the inside before a corner, and never across a car that has pulled out."""
    tactics, here = car.pilot.tactics, lanes.stations[car.pilot.line_station]
    speed_mps = max(car.seen.speed_mps, 1.0)
    is_threat = pair.closing_mps < -1.5 and 0.15 < (-pair.gap_m - pair.long_m) / speed_mps < 0.35
    is_in_line = abs(pair.aside_m) < 0.5 * pair.wide_m and not tactics.wanted_side
    is_in_time = 2.5 < here.to_apex_m / speed_mps < 5 and _cornering(car) < 0.3
    is_first = car.pilot.habits.defends and tactics.defended_corner != here.corner
    if is_first and is_threat and is_in_line and is_in_time and car.readings.ax_mps2 > -1:
        apex = wrap(car.pilot.line_station + int(here.to_apex_m), len(plan_mps))
        if plan_mps[apex] < 0.75 * speed_mps:  # nobody passes into a corner that is nearly flat
            tactics.defending_side, tactics.defended_corner = here.inside, here.corner


@subroutine
def _keep_station(
    car: Entrant,
    driver: Entrant,
    line: Records[LineStation],
    lanes: Lanes,
    order: int,
    most_mps2: float,
    low_m: float,
    high_m: float,
) -> Traffic:
    """For a study: it holds a place by the driver, and steps aside to get there."""
    tactics, speed_mps = car.pilot.tactics, max(driver.seen.speed_mps, 0.0)
    pair = _pair(car, driver, _gap_m(car, driver, length_m(line)), line, lanes)
    apart_m, side = pair.long_m + 4 + speed_mps, 0
    if order == RivalOrder.ALONGSIDE_LEFT.value or order == RivalOrder.ALONGSIDE_RIGHT.value:
        wanted_m, side = 0.0, 1 if order == RivalOrder.ALONGSIDE_LEFT.value else -1
    else:
        wanted_m = apart_m if order == RivalOrder.FOLLOW.value else -apart_m
        if pair.gap_m * math.copysign(1.0, wanted_m) < pair.long_m + 2:
            side = tactics.wanted_side or _side_to_pass(driver, line, lanes)
    tactics.wanted_side, tactics.passing_side = side, 0
    car.slipstream = _ORDERED_SLIPSTREAM
    wish_m = 0.0
    if side:
        wish_m = driver.pilot.left_of_line_m + side * (pair.wide_m + SIDE_GAP_M + 0.3)
        wish_m -= lane_left_m(lanes, driver.pilot.line_station, car.pilot.side)
    wanted_mps = speed_mps + clamp(0.8 * (pair.gap_m - wanted_m), -0.3 * speed_mps, 12.0)
    pull_mps2 = 3 * (wanted_mps - car.seen.speed_mps) + driver.readings.ax_mps2
    if order == RivalOrder.BRAKE.value:
        pull_mps2 = -7.0 - 0.002 * car.seen.speed_mps**2
    return Traffic(min(most_mps2, pull_mps2), 1 / car.pilot.pace, low_m, high_m, wish_m, 0.0)
