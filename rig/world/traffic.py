"""What one car is to another: where it is going, how near it may be followed, and its wake."""

import math

from rig.base.jit import clamp, inline
from rig.base.records import Records
from rig.world.lanes import lane_left_m
from rig.world.state import Damage, Driver, Entrant, Lanes
from track.path import wrap
from track.racing_line import LineStation
from track.stations import LEFT, RIGHT
from vehicle.model import Model
from vehicle.units import GRAVITY_MPS2, STEP_S

SOON_S = 0.5
_STOPPED_MPS, _RUN_OFF_M = 6.0, 4.0
_BRAKING_SHARE = 0.8  # of its grip, that a driver counts on to keep off another car
_MOST_SLIPSTREAM, _HALVED_AT_M, SLIPSTREAM_M = 0.4, 20.0, 100.0


@inline
def show_to_others(
    car: Entrant,
    model: Model,
    line: Records[LineStation],
    lanes: Lanes,
    planned_mps: float,
    is_racing: bool,
) -> None:
    pilot, seen, body, chassis = car.pilot, car.seen, car.state.body, model.chassis
    here = line[pilot.line_station]
    along = body.cos_yaw * here.cos_heading + body.sin_yaw * here.sin_heading
    across = body.sin_yaw * here.cos_heading - body.cos_yaw * here.sin_heading
    seen.speed_mps = body.vx_mps * along - body.vy_mps * across
    seen.half_length_m = (abs(along) * chassis.length_m + abs(across) * chassis.width_m) / 2
    swung = max(abs(across) - 0.1, 0.0)  # a change of lane is not a wider car
    seen.half_width_m = (abs(along) * chassis.width_m + swung * chassis.length_m) / 2

    is_spinning = along < 0.7 or abs(body.vy_mps) > 0.5 * abs(body.vx_mps) + 2
    is_slow = seen.speed_mps < min(_STOPPED_MPS, 0.3 * planned_mps)
    is_stopped = is_slow and pilot.tactics.queueing_s <= 0
    left_m = pilot.left_of_line_m
    is_near = -here.room_m[RIGHT] - _RUN_OFF_M < left_m < here.room_m[LEFT] + _RUN_OFF_M
    is_wrecked = car.crash.damage != Damage.NONE.value
    seen.is_hazard = is_racing and is_near and (is_spinning or is_stopped or is_wrecked)

    seen.soon_left_m = left_m + SOON_S * (body.vx_mps * across + body.vy_mps * along)
    if car.driver == Driver.AUTOPILOT.value and not seen.is_hazard:
        off_course_m = left_m - lane_left_m(lanes, pilot.line_station, pilot.side) - pilot.lane_m
        seen.soon_left_m = intended_left_m(car, lanes, station_soon(car, line)) + off_course_m / 2


@inline
def station_soon(car: Entrant, line: Records[LineStation]) -> int:
    return wrap(car.pilot.line_station + int(SOON_S * max(car.seen.speed_mps, 0.0)), len(line))


@inline
def intended_left_m(car: Entrant, lanes: Lanes, station: int) -> float:
    """Where its present moves will have taken it in half a second, were it at that station."""
    pilot = car.pilot
    side = pilot.side + clamp(pilot.tactics.wanted_side - pilot.side, -0.4, 0.4)
    lane_m = pilot.lane_m + clamp(pilot.tactics.wanted_lane_m - pilot.lane_m, -1.0, 1.0)
    return lane_left_m(lanes, station, side) + lane_m


@inline
def following_mps2(
    model: Model, speed_mps: float, share: float, free_m: float, ahead_mps: float, ahead_mps2: float
) -> float:
    """The most acceleration that leaves it able to stop behind another, however that one brakes.

    Its braking is a + k·v², so each stop has a closed form. `share` scales it.
    """
    tyre, brakes, chassis, aero = model.front.capabilities, model.brakes, model.chassis, model.aero
    friction = min(tyre.friction, model.rear.capabilities.friction) * _BRAKING_SHARE * share
    brakes_mps2 = (brakes.front_torque_nm + brakes.rear_torque_nm) * chassis.per_radius_m
    brakes_mps2 *= chassis.per_kg * _BRAKING_SHARE * share
    slow_mps2 = max(min(friction * GRAVITY_MPS2, brakes_mps2), 0.1)
    downforce = max(aero.front_downforce_kg_per_m + aero.rear_downforce_kg_per_m, 0.0)
    per_m = min(0.7 * friction * downforce * chassis.per_kg, (brakes_mps2 - slow_mps2) / 70.0**2)
    per_m = max(per_m, 0.0) + 0.6 * aero.drag_kg_per_m * chassis.per_kg + 1e-6

    its_mps2 = slow_mps2 + per_m * ahead_mps**2
    mine_mps2 = its_mps2 * math.exp(2 * per_m * free_m)
    safe_mps = math.sqrt(max(mine_mps2 - slow_mps2, 0.0) / per_m)
    # How fast that safe speed is falling, as the gap closes and the other car slows
    opening_mps = ahead_mps - speed_mps + ahead_mps * min(ahead_mps2, 0.0) / its_mps2
    falling_mps2 = max(mine_mps2 * min(opening_mps, 0.0) / max(safe_mps, 3.0), -1.5 * mine_mps2)
    return falling_mps2 + 4.0 * (safe_mps - speed_mps)


@inline
def slipstream_of(other: Entrant, clear_m: float, aside_m: float, speed_mps: float) -> float:
    """The share of a follower's drag that this car spares it. The wake widens as it weakens."""
    reach_m = 2 * other.seen.half_width_m + 0.015 * clear_m
    within = max(1 - (aside_m / reach_m) ** 2, 0.0)
    fading = (1 - clear_m / SLIPSTREAM_M) / (1 + clear_m / _HALVED_AT_M)
    moving = clamp(other.seen.speed_mps / max(speed_mps, 1.0), 0.0, 1.0)
    return _MOST_SLIPSTREAM * within * fading * moving


@inline
def ride_slipstream(car: Entrant, model: Model) -> None:
    """Gives back the drag that the step has just taken and that the wake spares."""
    aero = model.detail.open_wing if car.controls.drs > 0 else model.aero
    spared_n = car.slipstream * aero.drag_kg_per_m * max(car.state.body.vx_mps, 0.0) ** 2
    car.readings.ax_mps2 += spared_n * model.chassis.per_kg  # type: ignore[misc]
    car.next_state.body.vx_mps += spared_n * model.chassis.per_kg * STEP_S  # type: ignore[misc]
