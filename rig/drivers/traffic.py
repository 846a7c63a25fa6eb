"""What one car is to another: where it is going, how near it may be followed, and its wake."""

import math
from typing import NamedTuple

from rig.base.jit import clamp, inline
from rig.base.records import Floats, Records
from rig.drivers.lanes import lane_left_m
from rig.drivers.mistakes import form_of
from rig.drivers.speed_plan import RACING_LINE, TRUSTED_LEVEL, speed_share
from rig.world.state import Damage, Driver, Entrant, Lanes
from track.path import station_ahead
from track.racing_line import LineStation
from track.stations import LEFT, RIGHT
from vehicle.model import Model, axle_loads_n

SOON_S = 0.5
_STOPPED_MPS, _RUN_OFF_M = 6.0, 4.0
_BRAKING_SHARE = 0.85  # of its grip, that a driver counts on to keep off another car
_CLOSING_S, _ANSWER_S = 0.2, 0.2
_UNSURE_SHARE = 0.5  # a person may take a corner much slower than the plan
_MOST_SLIPSTREAM, _HALVED_AT_M, SLIPSTREAM_M = 0.4, 20.0, 100.0


class Course(NamedTuple):
    """The motion of something ahead."""

    speed_mps: float
    gain_mps2: float
    least_mps: float  # to which it can be expected to slow
    grip: float  # as a share of a fresh car's


@inline
def show_to_others(
    car: Entrant,
    model: Model,
    line: Records[LineStation],
    lanes: Lanes,
    plan_mps: Floats,
    is_racing: bool,
) -> None:
    """Updates what other drivers see of a car."""
    pilot, seen, body, chassis = car.pilot, car.seen, car.state.body, model.chassis
    here = line[pilot.line_station]
    along = body.cos_yaw * here.cos_heading + body.sin_yaw * here.sin_heading
    across = body.sin_yaw * here.cos_heading - body.cos_yaw * here.sin_heading
    seen.speed_mps = body.vx_mps * along - body.vy_mps * across
    seen.half_length_m = (abs(along) * chassis.length_m + abs(across) * chassis.width_m) / 2
    swung = max(abs(across) - 0.1, 0.0)  # a change of lane is not a wider car
    seen.half_width_m = (abs(along) * chassis.width_m + swung * chassis.length_m) / 2

    is_spinning = along < 0.7 or abs(body.vy_mps) > 0.5 * abs(body.vx_mps) + 2
    friction = min(pilot.feel.front_friction, pilot.feel.rear_friction)
    seen.pace = form_of(car) * math.sqrt(friction)
    usual_mps = own_plan_mps(car, lanes, plan_mps, pilot.line_station)
    is_slow = seen.speed_mps < min(_STOPPED_MPS, 0.3 * usual_mps)
    is_stopped = is_slow and pilot.tactics.queueing_s <= 0
    left_m = pilot.left_of_line_m
    is_near = -here.room_m[RIGHT] - _RUN_OFF_M < left_m < here.room_m[LEFT] + _RUN_OFF_M
    is_wrecked = car.crash.damage != Damage.NONE.value
    seen.is_hazard = is_racing and is_near and (is_spinning or is_stopped or is_wrecked)

    speed_mps = max(seen.speed_mps, 0.0)
    least_mps = speed_mps + 0.5 * min(car.readings.ax_mps2, 0.0)
    for look in range(1, 7):
        ahead = station_ahead(line, pilot.line_station, int(look * 0.25 * speed_mps))
        least_mps = min(least_mps, 0.95 * own_plan_mps(car, lanes, plan_mps, ahead))
    is_simulated = car.driver == Driver.AUTOPILOT.value
    sure_share = 0.0 if pilot.tactics.is_held_up else 1.0 if is_simulated else _UNSURE_SHARE
    seen.least_mps = max(least_mps * sure_share, 0.0)

    seen.soon_left_m = left_m + SOON_S * (body.vx_mps * across + body.vy_mps * along)
    if is_simulated and not seen.is_hazard:
        off_course_m = left_m - lane_left_m(lanes, pilot.line_station, pilot.side) - pilot.lane_m
        seen.soon_left_m = intended_left_m(car, lanes, station_soon(car, line)) + off_course_m / 2


@inline
def own_plan_mps(car: Entrant, lanes: Lanes, plan_mps: Floats, station: int) -> float:
    """Returns the speed that a driver plans on the racing line, in its car as it is now."""
    return float(plan_mps[station]) * speed_share(car, lanes, RACING_LINE, station)


@inline
def station_soon(car: Entrant, line: Records[LineStation]) -> int:
    """Returns the station of the line that a car will reach in half a second."""
    return station_ahead(line, car.pilot.line_station, int(SOON_S * max(car.seen.speed_mps, 0.0)))


@inline
def intended_left_m(car: Entrant, lanes: Lanes, station: int) -> float:
    """Returns where a car's present moves will soon have taken it, were it at that station."""
    pilot = car.pilot
    side = pilot.side + clamp(pilot.tactics.wanted_side - pilot.side, -0.4, 0.4)
    lane_m = pilot.lane_m + clamp(pilot.tactics.wanted_lane_m - pilot.lane_m, -1.0, 1.0)
    return lane_left_m(lanes, station, side) + lane_m


@inline
def following_mps2(car: Entrant, model: Model, share: float, free_m: float, ahead: Course) -> float:
    """Returns the most acceleration at which a car will never reach what is ahead.

    That may brake, as hard as its grip allows, down to its least speed. `share` scales the braking
    that this car counts on. The room that it has to spare may shrink only at a limited rate.
    """
    speed_mps = max(car.seen.speed_mps, 0.0)
    mine_mps, its_mps = max(speed_mps - ahead.least_mps, 0.0), ahead.speed_mps - ahead.least_mps
    mine_mps2 = share * braking_mps2(model, speed_mps - mine_mps / 3, car.pilot.feel.grip)
    its_mps2 = braking_mps2(model, ahead.speed_mps - its_mps / 3, ahead.grip)
    spare_m = free_m + its_mps**2 / (2 * its_mps2) - mine_mps**2 / (2 * mine_mps2)
    closing_mps = speed_mps - ahead.speed_mps
    per_mps2_s = mine_mps / mine_mps2 + _ANSWER_S
    # Once it is too near, it stops closing, and drops back no faster than those behind can follow.
    allowed_mps = max(spare_m / _CLOSING_S, -2.0 - 1.2 * per_mps2_s * max(closing_mps, 0.0))
    slowing_mps = (its_mps / its_mps2 + _ANSWER_S) * min(ahead.gain_mps2, 0.0)
    return (allowed_mps - closing_mps + slowing_mps) / per_mps2_s


@inline
def braking_mps2(model: Model, speed_mps: float, grip: float) -> float:
    """Returns how hard the autopilot can brake in a straight line, with that share of grip."""
    brakes, chassis, aero = model.brakes, model.chassis, model.aero
    front_n, rear_n = axle_loads_n(model, speed_mps, 0.0)
    tyres_n = (
        model.front.capabilities.friction * front_n + model.rear.capabilities.friction * rear_n
    )
    brakes_n = (brakes.front_torque_nm + brakes.rear_torque_nm) * chassis.per_radius_m
    share = _BRAKING_SHARE if model.aids.abs >= TRUSTED_LEVEL else 0.75 * _BRAKING_SHARE
    total_n = share * min(tyres_n * grip, brakes_n) + aero.drag_kg_per_m * speed_mps**2
    return max(total_n * chassis.per_kg, 0.1)


@inline
def slipstream_of(other: Entrant, clear_m: float, aside_m: float, speed_mps: float) -> float:
    """Returns the share of a follower's drag that this car's wake spares it."""
    reach_m = 2 * other.seen.half_width_m + 0.015 * clear_m
    within = max(1 - (aside_m / reach_m) ** 2, 0.0)
    fading = (1 - clear_m / SLIPSTREAM_M) / (1 + clear_m / _HALVED_AT_M)
    moving = clamp(other.seen.speed_mps / max(speed_mps, 1.0), 0.0, 1.0)
    return _MOST_SLIPSTREAM * within * fading * moving
