"""What a simulated driver makes of all the other cars: a side, a pace and a limit on its pull."""

import math

from rig.base.jit import clamp, subroutine
from rig.base.records import Floats, Records
from rig.drivers.lane_keeping import PAST_HAZARD_MPS
from rig.drivers.lanes import SIDE_GAP_M, lane_left_m
from rig.drivers.overtaking import (
    defend,
    feel_pressure,
    round_hazard_m,
    side_to_pass,
    try_to_pass_m,
)
from rig.drivers.relative_position import (
    HEADWAY_S,
    beside_limit_m,
    concedes,
    giving_way_mps2,
    is_alongside,
    is_in_the_way,
    is_lapping,
    keeping_behind_mps2,
    must_wait_to_rejoin,
    pair_of,
)
from rig.drivers.traffic import (
    SLIPSTREAM_M,
    Course,
    following_mps2,
    own_plan_mps,
    slipstream_of,
)
from rig.world.collisions import CAR_HEIGHT_M
from rig.world.state import Entrant, Flag, Lanes, RivalOrder, Rules, Traffic
from track.path import gap_along_m, length_m
from track.racing_line import LineStation
from vehicle.model import Model

_SIGHT_M, _MIRRORS_M, _YELLOW_M = 450.0, 150.0, 300.0
_IN_COLUMNS_TICKS = 4000  # after the lights go out
_ORDERED_SLIPSTREAM = 0.7  # so that it can catch a driver who is flat out in the same car
_CONCEDING, _YIELDING = 0.93, 0.88  # shares of its pace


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
    if rules.safety_car.caution:
        flag = Flag.YELLOW.value
    ahead, ahead_m, hazard, hazard_m, behind, behind_m = -1, math.inf, -1, math.inf, -1, -math.inf
    is_yellow = car.standing.flag == Flag.YELLOW.value  # nobody passes, so they get by in file
    for other_index in range(len(cars)):
        other = cars[other_index]
        gap_m = gap_along_m(line, pilot.line_m, other.pilot.line_m)
        is_level = abs(other.overpass_m - car.overpass_m) < CAR_HEIGHT_M + 0.1 * abs(gap_m)
        if other_index == index or not (is_level and -_MIRRORS_M < gap_m < _SIGHT_M):
            continue
        is_apart = other.pit.is_in_lane or car.pit.is_in_lane or other.caution.is_cleared
        if is_apart or other.timing.is_past_finish:  # it can be driven through
            continue
        is_hazard = other.seen.is_hazard
        # A car that is well ahead, and running as this one would there, will never be reached.
        its_mps, there = other.seen.speed_mps, other.pilot.line_station
        is_far = gap_m > max(SLIPSTREAM_M, 1.2 * speed_mps) and not is_hazard
        if is_far and (
            its_mps > speed_mps or its_mps > 0.75 * own_plan_mps(car, lanes, plan_mps, there)
        ):
            continue
        pair = pair_of(car, other, gap_m, line, lanes)
        if pair.long_m < gap_m < SLIPSTREAM_M:
            aside_m = other.pilot.left_of_line_m - pilot.left_of_line_m
            wake = slipstream_of(other, gap_m - pair.long_m, aside_m, speed_mps)
            slipstream = max(slipstream, wake)
        is_moving = other.seen.speed_mps > 2 or other.pilot.tactics.is_held_up
        goes_first = is_yellow and is_moving and not is_hazard and abs(pair.aside_m) < 8
        can_touch = not (is_hazard and car.crash.ghost_ticks)
        if gap_m > 0 and can_touch and (goes_first or is_in_the_way(car, other, pair)):
            behind_it_mps2 = keeping_behind_mps2(car, other, model, pair)
            most_mps2 = min(most_mps2, behind_it_mps2)

        if is_hazard and -pair.long_m - 2 < gap_m < _YELLOW_M:
            flag = Flag.YELLOW.value
            if gap_m < hazard_m:
                hazard, hazard_m = other_index, gap_m
            past_mps = PAST_HAZARD_MPS + max(other.seen.speed_mps, 0.0)
            free_m = max(gap_m - 1.5 * PAST_HAZARD_MPS, 0.0)
            course = Course(past_mps, 0.0, past_mps, 1.0)
            most_mps2 = min(most_mps2, following_mps2(car, model, 0.6, free_m, course))
        elif is_hazard or (is_yellow and gap_m < -pair.long_m - 1):
            continue
        elif is_alongside(car, other, pair):
            beside |= 1 if pair.aside_m > 0 else 2
            if concedes(car, other, pair, lanes):
                pace_share = _CONCEDING
                usual_mps = own_plan_mps(car, lanes, plan_mps, there)
                most_mps2 = min(most_mps2, giving_way_mps2(car, other, usual_mps))
            limit_m = beside_limit_m(car, other, pair, line, lanes)
            if pair.aside_m > 0:
                high_m = min(high_m, limit_m)
            else:
                low_m = max(low_m, limit_m)
        if not is_hazard and 0 < gap_m < ahead_m:
            ahead, ahead_m = other_index, gap_m
        elif not is_hazard and behind_m < gap_m <= 0:
            behind, behind_m = other_index, gap_m
        if gap_m <= 0 and flag == Flag.NONE.value and is_lapping(other, car, pair, lap_m, rules):
            flag = Flag.BLUE.value
        if gap_m < 0 and must_wait_to_rejoin(car, pair):
            most_mps2 = min(most_mps2, -8.0)

    is_chequered = car.timing.finish_s > 0 and rules.has_stewards
    car.condition.drag_spared = slipstream
    car.standing.flag = Flag.CHEQUERED.value if is_chequered else flag
    tactics.headway_s = HEADWAY_S
    feel_pressure(car, -behind_m)
    if order != RivalOrder.NONE.value and hazard < 0:
        return _keep_station(car, cars[0], line, lanes, order, most_mps2, low_m, high_m)

    wish_m, verge_share, inside = 0.0, 0.0, lanes.stations[pilot.line_station].inside
    if hazard >= 0:
        wish_m, needs_verge = round_hazard_m(car, model.chassis.width_m, cars[hazard], line, lanes)
        tactics.passing_side = 0
        if hazard_m < 30 and (needs_verge or speed_mps < 12):
            verge_share = 1.0
    elif ahead >= 0 and flag == Flag.NONE.value:
        pair = pair_of(car, cars[ahead], ahead_m, line, lanes)
        wish_m = try_to_pass_m(car, cars[ahead], pair, line, lanes, plan_mps)
    else:
        tactics.passing_side = 0
    if behind >= 0 and flag == Flag.NONE.value and rules.has_stewards:
        defend(car, pair_of(car, cars[behind], behind_m, line, lanes), line, lanes, plan_mps)
    if tactics.defended_corner != lanes.stations[pilot.line_station].corner or beside:
        tactics.defending_side = 0

    if hazard >= 0 and (speed_mps < 1.5 * PAST_HAZARD_MPS or not beside):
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
    """Holds the place by the driver that a study orders, and steps aside to get there."""
    tactics, speed_mps = car.pilot.tactics, max(driver.seen.speed_mps, 0.0)
    pair = pair_of(
        car, driver, gap_along_m(line, car.pilot.line_m, driver.pilot.line_m), line, lanes
    )
    apart_m, side = pair.long_m + 4 + speed_mps, 0
    if order == RivalOrder.ALONGSIDE_LEFT.value or order == RivalOrder.ALONGSIDE_RIGHT.value:
        wanted_m, side = 0.0, 1 if order == RivalOrder.ALONGSIDE_LEFT.value else -1
    else:
        wanted_m = apart_m if order == RivalOrder.FOLLOW.value else -apart_m
        if pair.gap_m * math.copysign(1.0, wanted_m) < pair.long_m + 2:
            side = tactics.wanted_side or side_to_pass(driver, line, lanes)
    tactics.wanted_side, tactics.passing_side = side, 0
    car.condition.drag_spared = _ORDERED_SLIPSTREAM
    wish_m = 0.0
    if side:
        wish_m = driver.pilot.left_of_line_m + side * (pair.wide_m + SIDE_GAP_M + 0.3)
        wish_m -= lane_left_m(lanes, driver.pilot.line_station, car.pilot.side)
    wanted_mps = speed_mps + clamp(0.8 * (pair.gap_m - wanted_m), -0.3 * speed_mps, 12.0)
    pull_mps2 = 3 * (wanted_mps - car.seen.speed_mps) + driver.readings.ax_mps2
    if order == RivalOrder.BRAKE.value:
        pull_mps2 = -7.0 - 0.002 * car.seen.speed_mps**2
    return Traffic(min(most_mps2, pull_mps2), 1.0, low_m, high_m, wish_m, 0.0)
