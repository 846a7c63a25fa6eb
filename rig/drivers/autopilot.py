"""A simulated driver. It works the same three controls as a person, a hundred times a second."""

import math

from rig.base.jit import clamp, inline, subroutine
from rig.base.packing import load, store
from rig.base.records import Floats, Records
from rig.drivers.car_control import driving_controls, locking_brake, pedals, steering_rad
from rig.drivers.feel import feel_car
from rig.drivers.lane_keeping import DECISION_S, clear_road, keep_lane, note_hold_up
from rig.drivers.lanes import lane_left_m, lane_of
from rig.drivers.lead_car import cruising_mps2, most_cruising_throttle
from rig.drivers.speed_plan import RACING_LINE, choose_plan, speed_share
from rig.drivers.style import loose_line_m, most_throttle, no_mistake
from rig.world.state import Damage, Entrant, Lanes, Mistake, Rules, Traffic
from track.path import relative_m, station_ahead
from track.racing_line import LineStation
from track.surfaces import IS_LOOSE
from vehicle.model import Model
from vehicle.motion import Body
from vehicle.state import controls_of
from vehicle.units import STEP_S

DECIDE_EVERY_TICKS = round(DECISION_S / STEP_S)

PREVIEW_S, _STEERING_PREVIEW_S = 0.09, 0.06  # for the speed, and for the tyres and yaw to answer
_LANE_GAIN_PER_S, _COURSE_GAIN_PER_S, SPEED_GAIN_PER_S = 2.0, 7.0, 5.0
CARE_PER_M = 0.018  # the share of its speed that it gives up, for each metre off its line
_RECOVERY_MPS = 7.0
_EASING_S = 2.0  # into its lane, at a set speed
_PARKED_EVERY_M, _PARKING_MPS2 = 9.0, 3.0
_LAUNCH_TICKS = 1000  # it keeps to its lane off the grid
_BACKS_OUT_AFTER_S, _BACKS_OUT_FOR_S, _GIVES_UP_AFTER_S = 4.0, 2.0, 12.0


@inline
def is_deciding(rules: Rules, index: int) -> bool:
    """Says whether it is a car's turn to decide. Taking turns spreads the work over the ticks."""
    return (rules.tick + index) % DECIDE_EVERY_TICKS == 0


@subroutine
def decide(
    cars: Records[Entrant],
    index: int,
    models: Records[Model],
    line: Records[LineStation],
    lanes: Lanes,
    plan_mps: Floats,
    rules: Rules,
) -> None:
    """Sets one car's controls, to follow its line and its planned speeds among the others."""
    car = cars[index]
    model = models[car.model]
    pilot, body = car.pilot, car.state.body
    here = line[pilot.line_station]
    feel_car(car, model, line)
    choose_plan(car)
    speed_mps = max(math.hypot(body.vx_mps, body.vy_mps), 1.0)
    askew_rad, side_slip_rad = attitude_rad(body, here)
    past_m = relative_m(here, body.x_m, body.y_m)[0]
    askew_rad -= here.curvature_per_m * past_m
    traffic, slip = clear_road(), no_mistake()
    if len(cars) > 1:
        traffic, slip = load(Traffic, pilot.traffic), load(Mistake, pilot.mistake)
    is_launched = rules.tick > rules.green_tick + _LAUNCH_TICKS
    wide_m = 0.0 if pilot.side else slip.wide_m
    if pilot.style.looseness and not (pilot.side or traffic.wish_m):
        wide_m += loose_line_m(car, line)
    wish_m = traffic.wish_m + wide_m if is_launched else pilot.lane_m
    if pilot.cruise_mps:
        wish_m = pilot.lane_m + (wish_m - pilot.lane_m) * DECISION_S / _EASING_S
    keep_lane(car, line, lanes, Traffic(*traffic[:4], wish_m, traffic.verge_share))

    ahead, after = speed_stations(line, pilot.line_station, speed_mps)
    planned_mps = plan_mps[ahead] * speed_share(car, lanes, RACING_LINE, ahead)
    next_mps = plan_mps[after] * speed_share(car, lanes, RACING_LINE, after)
    steered, bend = bend_ahead(model, line, pilot.line_station, past_m, speed_mps)
    error_m = pilot.left_of_line_m - pilot.lane_m - here.aim_m
    if pilot.side:
        lane, share = lane_of(pilot.side), abs(pilot.side)
        lane_mps = lanes.planned_mps[car.model, lane]
        bend += share * (lanes.stations[steered].curvature_per_m[lane] - bend)
        in_lane_mps = lane_mps[ahead] * speed_share(car, lanes, lane, ahead)
        next_in_lane_mps = lane_mps[after] * speed_share(car, lanes, lane, after)
        planned_mps += min(1.5 * share, 1.0) * min(in_lane_mps - planned_mps, 0.0)
        next_mps += min(1.5 * share, 1.0) * min(next_in_lane_mps - next_mps, 0.0)
        error_m -= lane_left_m(lanes, pilot.line_station, pilot.side)
        askew_rad -= share * lanes.stations[pilot.line_station].slope[lane]
    bend /= max(1 - bend * pilot.lane_m, 0.5)
    turn_radps = turn_to_course_radps(speed_mps, bend, error_m, askew_rad, side_slip_rad)
    steer_rad = steering_rad(model, car, turn_radps)

    wide_m = outside_m(error_m, bend)
    care = 1 / (1 + CARE_PER_M * abs(pilot.lane_m) + 0.03 * max(wide_m - 0.4, 0.0))
    if len(cars) > 1 or pilot.style.looseness:  # the line is no matter where it is flat out
        is_flat_out = planned_mps == next_mps and abs(bend) * speed_mps**2 < 3
        care = (1.0 if is_flat_out else care) * traffic.pace_share
    wanted_mps = planned_mps * care
    slowing_mps2 = min(next_mps**2 - planned_mps**2, 0.0) / (2 * here.step_m) * care**2
    if abs(askew_rad) > 0.7 or IS_LOOSE[car.surface_rear]:
        wanted_mps = min(wanted_mps, _RECOVERY_MPS * (1.0 if abs(askew_rad) > 0.7 else 2.5))
    if car.timing.is_past_finish:
        wanted_mps = min(wanted_mps, _running_out_mps(car, line))
    pull_mps2 = slowing_mps2 + SPEED_GAIN_PER_S * (wanted_mps - body.vx_mps)
    if pilot.cruise_mps:
        pull_mps2 = min(pull_mps2, cruising_mps2(car))
    throttle, brake = pedals(model, car, min(pull_mps2, traffic.most_mps2), wide_m)
    throttle = min(throttle, traffic.pace_share**3, most_throttle(car), slip.throttle_share)
    if slip.over_braking:
        throttle, brake = 0.0, max(brake, locking_brake(model, car, slip.over_braking))
    if pilot.cruise_mps:
        throttle = min(throttle, most_cruising_throttle(car))

    note_hold_up(car, traffic, pull_mps2)
    is_queueing = pilot.tactics.is_held_up and not traffic.verge_share
    _track_progress(car, rules.tick < rules.green_tick or is_queueing)
    if pilot.cruise_mps and abs(pilot.cruise_mps - body.vx_mps) < 1:  # however slow that is
        pilot.waiting_s, pilot.wants_reset = 0.0, False
    is_stuck = 0 < pilot.waiting_s - _BACKS_OUT_AFTER_S < _BACKS_OUT_FOR_S
    if is_stuck and pilot.tactics.queueing_s <= 0:
        backing = car.state.gear < 0 and body.vx_mps > -4
        throttle, brake = (0.15, 0.0) if backing else (0.0, 0.3)
        controls = controls_of(steer_rad=-steer_rad, throttle=throttle, brake=brake, reverse=1.0)
    elif body.vx_mps < -1 or abs(side_slip_rad) > 0.6:  # spinning: stop first
        controls = controls_of(brake=1.0)
    else:
        controls = driving_controls(model, car, steer_rad, throttle, brake)
    store(pilot.controls, controls)


@inline
def attitude_rad(body: Body, here: LineStation) -> tuple[float, float]:
    """Returns a car's heading from a station's, and its side slip."""
    askew_rad = math.atan2(
        body.sin_yaw * here.cos_heading - body.cos_yaw * here.sin_heading,
        body.cos_yaw * here.cos_heading + body.sin_yaw * here.sin_heading,
    )
    return askew_rad, math.atan2(body.vy_mps, max(body.vx_mps, 2.0))


@inline
def speed_stations(line: Records[LineStation], station: int, speed_mps: float) -> tuple[int, int]:
    """Returns the station whose planned speed to aim for, and the one after it."""
    ahead = station_ahead(line, station, int(speed_mps * PREVIEW_S + 1))
    return ahead, station_ahead(line, ahead, 1)


@inline
def outside_m(error_m: float, bend: float) -> float:
    """Returns how far a car is outside its line, from how far it is to the left of it."""
    return max(-error_m if bend > 0 else error_m, 0.0)


@inline
def turn_to_course_radps(
    speed_mps: float, bend: float, error_m: float, askew_rad: float, side_slip_rad: float
) -> float:
    """Aims across the track at a rate set by the error, and turns the car towards that aim."""
    most_aim_rad = min(5 / speed_mps, 0.6)
    aim_rad = clamp(-error_m * _LANE_GAIN_PER_S / max(speed_mps, 8.0), -most_aim_rad, most_aim_rad)
    course_gain = min(_COURSE_GAIN_PER_S, speed_mps / 2)
    return speed_mps * bend + course_gain * (aim_rad - askew_rad - side_slip_rad)


@inline
def bend_ahead(
    model: Model, line: Records[LineStation], station: int, past_m: float, speed_mps: float
) -> tuple[int, float]:
    """Returns the station to steer for, and the line's curvature there.

    The car takes time to answer, but its centre swings round ahead of its rear axle.
    """
    late_s = _STEERING_PREVIEW_S + model.detail.actuators.steering.time_s
    ahead_m = past_m + speed_mps * late_s - 0.8 * model.chassis.cg_to_rear_m
    whole = math.floor(ahead_m)  # stations are a metre apart
    first = station_ahead(line, station, whole)
    bend = line[first].curvature_per_m
    next_bend = line[station_ahead(line, first, 1)].curvature_per_m
    return first, bend + (ahead_m - whole) * (next_bend - bend)


@inline
def _running_out_mps(car: Entrant, line: Records[LineStation]) -> float:
    """Returns the speed past an open road's finish. After a race, the winner parks furthest on."""
    if not car.timing.finish_s:
        return 0.0
    park_m = line[len(line) - 1].distance_m - _PARKED_EVERY_M * (car.standing.position + 1)
    return math.sqrt(2 * _PARKING_MPS2 * max(park_m - car.pilot.line_m, 0.0))


@inline
def _track_progress(car: Entrant, queueing: bool) -> None:
    """Notes how long a car has got nowhere, and asks for a reset once that is too long."""
    pilot = car.pilot
    if car.timing.progress_m > pilot.best_progress_m + 2 or car.timing.is_past_finish:
        pilot.best_progress_m, pilot.waiting_s = car.timing.progress_m, 0.0
    pilot.waiting_s += DECISION_S * (0.25 if queueing else 1.0)
    rolled = car.crash.damage == Damage.ROLLED.value
    pilot.wants_reset = pilot.waiting_s > (_BACKS_OUT_AFTER_S if rolled else _GIVES_UP_AFTER_S)
