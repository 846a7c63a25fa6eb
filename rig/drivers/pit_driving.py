"""Driving the pit lane: the autopilot's way to its box and out, and a person's limiter."""

import math

from rig.base.jit import clamp, inline, ramp, subroutine
from rig.base.packing import store
from rig.base.records import Records
from rig.drivers.autopilot import (
    CARE_PER_M,
    SPEED_GAIN_PER_S,
    attitude_rad,
    bend_ahead,
    outside_m,
    speed_stations,
    turn_to_course_radps,
)
from rig.drivers.car_control import driving_controls, pedals, steering_rad
from rig.drivers.lane_keeping import DECISION_S
from rig.drivers.speed_plan import adapted_share
from rig.drivers.traffic import braking_mps2
from rig.world.on_track import line_station_at
from rig.world.pit_state import PitLayout
from rig.world.pit_stops import BOX_REACH_M, is_in_line_with_box, to_box_m
from rig.world.state import Entrant, World
from track.path import locate, relative_m
from track.racing_line import LineStation
from track.stations import RoadStation, beyond_kerb_m
from vehicle.model import Model

# Shares of the braking that a car has
_FOR_THE_LIMIT, _FOR_THE_BOX, _FOR_A_PERSONS_BOX, _FOR_A_QUEUE = 0.8, 0.5, 0.8, 0.6
_SHORT_OF_THE_LINE_M, _PAST_THE_LINE_M, _UNDER_THE_LIMIT = 7.0, 2.0, 0.993
_SWING_M = 28.0  # over which it moves between the fast lane and its box
_ASIDE_MPS, _GIVES_UP_FROM_M, _ASTRAY_M = 2.5, 30.0, 12.0
_QUEUE_GAP_M, _RELEASE_GAP_S, _PATIENCE_S = 2.5, 1.2, 6.0
_GIVING_WAY_PER_S, _GIVES_WAY_TO_MPS = 0.1, 20.0
_CLUTCH_IN_BELOW_MPS = 6.0


@inline
def choose_route(car: Entrant, layout: PitLayout, route: Records[LineStation]) -> None:
    """Takes up the route when a car is called in, and leaves it once that is over or hopeless."""
    pit, body = car.pit, car.state.body
    is_wanted = pit.is_called and layout.approach_m <= pit.along_m < layout.approach_m / 2
    if not pit.is_on_route and (is_wanted or pit.is_in_lane):
        place = locate(route, line_station_at(route, car.station), body.x_m, body.y_m)
        pit.is_on_route, pit.route_station, pit.aside_m = True, place.station, place.left_m
    elif pit.is_on_route and not pit.is_in_lane:
        has_missed = layout.wall_m[0] + 5 < pit.along_m < layout.wall_m[1] - 5
        is_off = (pit.along_m < 0 and not pit.is_called) or pit.along_m < layout.approach_m - 10
        is_blocked = -_GIVES_UP_FROM_M < pit.along_m < 0 and abs(pit.aside_m) > _ASTRAY_M
        is_in_trouble = car.seen.is_hazard or car.pilot.waiting_s > 3
        if has_missed or is_off or is_blocked or is_in_trouble or pit.along_m > layout.merged_m:
            pit.is_on_route = False


@inline
def is_out_of_traffic(car: Entrant, layout: PitLayout) -> bool:
    """Says whether a car on the route is leaving the track, in the lane, or not yet back."""
    return -_GIVES_UP_FROM_M < car.pit.along_m < layout.exit_m


@subroutine
def drive_route(world: World, index: int, most_mps2: float) -> None:
    """Sets the autopilot's controls, in place of those for the racing line."""
    car, route, layout = world.cars[index], world.pits.route, world.pits.layout[0]
    model, pit, pilot, body = world.models[car.model], car.pit, car.pilot, car.state.body
    pit.route_station, _, left_m = locate(route, pit.route_station, body.x_m, body.y_m)
    here, speed_mps = route[pit.route_station], max(math.hypot(body.vx_mps, body.vy_mps), 1.0)
    past_m, is_in_traffic = relative_m(here, body.x_m, body.y_m)[0], len(world.cars) > 1
    is_in_traffic &= not is_out_of_traffic(car, layout)
    _move_aside(car, left_m, is_in_traffic)

    swing_m, swing_slope, swing_bend = _swing(car, left_m)
    bend = bend_ahead(model, route, pit.route_station, past_m, speed_mps)[1] + swing_bend
    askew_rad, side_slip_rad = attitude_rad(body, here)
    askew_rad -= here.curvature_per_m * past_m + swing_slope
    error_m = left_m - pit.aside_m - swing_m
    turn_radps = turn_to_course_radps(speed_mps, bend, error_m, askew_rad, side_slip_rad)

    pull_mps2 = min(_planned_mps2(world, car, speed_mps), _limit_mps2(car, model, layout))
    if is_out_of_traffic(car, layout) or pit.is_in_lane:
        pull_mps2 = min(pull_mps2, _lane_traffic_mps2(world, index))
    elif is_in_traffic and pit.along_m < 0 and pilot.traffic.pace_share < 1:  # it gives way
        pull_mps2 = min(pull_mps2, _GIVING_WAY_PER_S * (_GIVES_WAY_TO_MPS - speed_mps))
    if pit.is_in_lane:
        if not (pit.is_served or car.timing.finish_s) and to_box_m(car) > -BOX_REACH_M:
            pull_mps2 = min(pull_mps2, _slowing_mps2(car, model, to_box_m(car), 0.0, _FOR_THE_BOX))
        if pit.service_s or pit.held_s:
            pilot.waiting_s, pilot.wants_reset = 0.0, False
    elif pit.along_m < layout.wall_m[0] or is_in_traffic:
        pull_mps2 = min(pull_mps2, most_mps2)
    wide_m = outside_m(error_m, bend)
    throttle, brake = pedals(model, car, pull_mps2, 0.0 if swing_m else wide_m)
    steer_rad = steering_rad(model, car, turn_radps)
    store(pilot.controls, driving_controls(model, car, steer_rad, throttle, brake))


@inline
def _move_aside(car: Entrant, left_m: float, is_in_traffic: bool) -> None:
    """Eases towards the route as far as cars alongside allow, and shows the others its course."""
    pit, pilot, wish_m = car.pit, car.pilot, 0.0
    route_left_m = pilot.left_of_line_m - left_m  # from the racing line
    low_m, high_m = pilot.traffic.low_m, pilot.traffic.high_m
    if is_in_traffic:
        wish_m = clamp(route_left_m, low_m, high_m) if low_m < high_m else (low_m + high_m) / 2
        wish_m -= route_left_m
    most_m = _ASIDE_MPS * DECISION_S * (2.0 if wish_m else 1.0)
    pit.aside_m += clamp(wish_m - pit.aside_m, -most_m, most_m)
    pilot.side, pilot.tactics.wanted_side, pilot.tactics.passing_side = 0.0, 0, 0
    pilot.lane_m = pilot.tactics.wanted_lane_m = route_left_m + pit.aside_m


@inline
def _swing(car: Entrant, left_of_route_m: float) -> tuple[float, float, float]:
    """Returns the offset from the route that leads through the box, its slope and its curvature."""
    past_m = -to_box_m(car)
    if abs(past_m) >= _SWING_M or car.timing.finish_s:
        return 0.0, 0.0, 0.0
    half_m = (car.pit.crew.box_left_m - car.left_m + left_of_route_m) / 2
    per_m = math.pi / _SWING_M
    cosine, sine = math.cos(per_m * past_m), math.sin(per_m * past_m)
    return half_m * (1 + cosine), -half_m * per_m * sine, -half_m * per_m * per_m * cosine


@inline
def _planned_mps2(world: World, car: Entrant, speed_mps: float) -> float:
    pits = world.pits
    ahead, after = speed_stations(pits.route, car.pit.route_station, speed_mps)
    plan_mps, squares = pits.planned_mps[car.model], pits.squared_shares[car.model]
    care = 1 / (1 + CARE_PER_M * abs(car.pit.aside_m))
    wanted_mps = care * plan_mps[ahead] * adapted_share(car, squares[ahead])
    next_mps = care * plan_mps[after] * adapted_share(car, squares[after])
    slowing_mps2 = min(next_mps**2 - wanted_mps**2, 0.0) / (2 * pits.route[ahead].step_m)
    return slowing_mps2 + SPEED_GAIN_PER_S * (wanted_mps - car.state.body.vx_mps)


@inline
def _limit_mps2(car: Entrant, model: Model, layout: PitLayout) -> float:
    """Returns the most acceleration that keeps to the speed limit, from its line to its end."""
    if car.pit.along_m > layout.limit_m[1] + _PAST_THE_LINE_M:
        return math.inf
    to_go_m = layout.limit_m[0] - _SHORT_OF_THE_LINE_M - car.pit.along_m
    return _slowing_mps2(car, model, to_go_m, _UNDER_THE_LIMIT * layout.limit_mps, _FOR_THE_LIMIT)


@subroutine
def _slowing_mps2(
    car: Entrant, model: Model, to_go_m: float, end_mps: float, share: float
) -> float:
    """Returns the most acceleration with which a car can be down to a speed in that distance."""
    speed_mps = car.state.body.vx_mps
    if to_go_m <= 0.2:
        return SPEED_GAIN_PER_S * (end_mps - speed_mps) - (0.0 if end_mps else 2.0)
    typical_mps = end_mps + max(speed_mps - end_mps, 0.0) / 4
    steady_mps2 = share * braking_mps2(model, typical_mps, car.pilot.feel.grip)
    wanted_mps = math.sqrt(end_mps**2 + 2 * steady_mps2 * to_go_m)
    return SPEED_GAIN_PER_S * (wanted_mps - speed_mps) - steady_mps2 * speed_mps / wanted_mps


@inline
def _lane_traffic_mps2(world: World, index: int) -> float:
    """Queues behind cars in the lane, and waits in the box for a gap, but never for long."""
    car, most_mps2 = world.cars[index], math.inf
    model, pit = world.models[car.model], car.pit
    is_in_box = pit.is_served and to_box_m(car) > -1.5
    for other_index in range(len(world.cars)):
        other = world.cars[other_index]
        if other_index == index or not other.pit.is_in_lane or other.pit.service_s:
            continue
        chassis, its_mps = world.models[other.model].chassis, max(other.state.body.vx_mps, 0.0)
        gap_m = other.pit.along_m - pit.along_m
        long_m = (model.chassis.length_m + chassis.length_m) / 2
        is_pulling_out = other.pit.is_served and -_SWING_M < to_box_m(other) < -1.5
        is_in_line = abs(other.left_m - car.left_m) < (model.chassis.width_m + chassis.width_m) / 2
        if is_in_box:
            is_coming = -long_m - _RELEASE_GAP_S * its_mps < gap_m < long_m
            if is_coming and its_mps > 3:
                most_mps2 = -5.0
        elif gap_m > 0 and (is_in_line or is_pulling_out):
            free_m = gap_m - long_m - _QUEUE_GAP_M - 0.1 * car.state.body.vx_mps
            behind_mps = its_mps * ramp(free_m, -long_m - 2 * _QUEUE_GAP_M, 0.0)
            most_mps2 = min(most_mps2, _slowing_mps2(car, model, free_m, behind_mps, _FOR_A_QUEUE))
    is_held = most_mps2 < 0.5 and (car.state.body.vx_mps < 1 or pit.held_s > _PATIENCE_S)
    pit.held_s = pit.held_s + DECISION_S if is_held and not pit.service_s else 0.0
    return math.inf if pit.held_s > _PATIENCE_S else most_mps2


@subroutine
def work_limiter(car: Entrant, model: Model, layout: PitLayout, here: RoadStation) -> None:
    """Holds a person's car to the limit, and stops it on its marks once it is steered at them."""
    pit = car.pit
    has_turned_in = (
        pit.is_on_asphalt and beyond_kerb_m(here, car.left_m) > model.chassis.width_m / 2
    )
    pit.is_limited = has_turned_in and pit.along_m <= layout.limit_m[1] + _PAST_THE_LINE_M
    if not pit.is_limited:
        return
    pull_mps2, is_stopping = _limit_mps2(car, model, layout), False
    if is_in_line_with_box(car) and not pit.is_served and to_box_m(car) > -BOX_REACH_M:
        stopping_mps2 = _slowing_mps2(car, model, to_box_m(car), 0.0, _FOR_A_PERSONS_BOX)
        pull_mps2, is_stopping = min(pull_mps2, stopping_mps2), stopping_mps2 < 0
    throttle, pit.least_brake = pedals(model, car, pull_mps2, 0.0)
    pit.most_throttle = throttle if car.state.gear else 1.0
    is_near_stalling = car.state.lever.is_known > 0 and car.state.body.vx_mps < _CLUTCH_IN_BELOW_MPS
    pit.least_clutch = 1.0 if is_stopping and is_near_stalling else 0.0
