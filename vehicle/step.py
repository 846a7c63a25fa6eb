"""One step of the car: a pure function, with no call to libm, for one car or for vector lanes.

A part that only some cars need is behind `detail is None`, `sides is None` or `manual is None`, in
a function that takes that as an argument.
"""

from rig.base.jit import clamp, inline, is_given, select_at_compile_time
from vehicle.condition import StepCondition
from vehicle.model import Chassis, Detail, Model
from vehicle.motion import Body, integrate_body, rotate
from vehicle.parts.actuators import Actuated, follow
from vehicle.parts.aero import Aero, drag_n
from vehicle.parts.gearbox import Gear
from vehicle.road_contact import RoadContact, with_grip_lost
from vehicle.stages.contact import Push, find_contact
from vehicle.stages.demands import find_demands
from vehicle.stages.drive import DriveInputs
from vehicle.stages.ground_forces import add_ground, add_static_friction, hold_on_handbrake
from vehicle.stages.lever import next_lever
from vehicle.stages.loads import find_loads
from vehicle.stages.manual_drive import engine_holding_n
from vehicle.stages.readings import take_readings
from vehicle.stages.shifting import select_gear
from vehicle.stages.wheels import turn_wheels
from vehicle.state import Controls, Readings, State

_TRANSFER_LAG_S = 0.02  # breaks the loop from load to force to acceleration to load


@inline
def step(
    car: Model, state: State, controls: Controls, road: RoadContact, now: StepCondition, dt_s: float
) -> tuple[State, Readings]:
    gear = select_gear(car, car.gearbox, state, controls, now.calm_s, dt_s)
    return step_in_gear(car, state, controls, gear, road, now, dt_s)


@inline
def step_in_gear(
    car: Model,
    state: State,
    controls: Controls,
    gear: Gear,
    road: RoadContact,
    now: StepCondition,
    dt_s: float,
) -> tuple[State, Readings]:
    """Makes a step for a caller that knows the gear already."""
    body, detail, has_sides = state.body, car.detail, is_given(car.sides)
    heavier, (air_x_mps, air_y_mps) = 1 + now.mass_gained, _through_the_air_mps(body, now)
    chassis, road = _with_mass(car.chassis, heavier), with_grip_lost(road, now.grip_lost)
    aero = _disturbed(_aero(car.aero, detail, controls.drs), now)
    steer_rad = clamp(controls.steer_rad, -chassis.lock_rad, chassis.lock_rad)
    steer_rad = _steered_rad(detail, state.actuated.steer_rad, steer_rad, dt_s)

    loads = find_loads(car, car.sides, aero, air_x_mps, heavier, state, road, dt_s)
    wheels_rad = steer_rad + now.pull_rad if now.pull_rad != 0 else steer_rad
    contact = find_contact(car, car.sides, state, wheels_rad, loads, road, dt_s)
    demands = find_demands(car, detail, state, controls, contact, dt_s)
    given = DriveInputs(controls, demands, gear, now.energy_j, now.out_of_fuel)
    wheels = turn_wheels(car, state, given, contact, dt_s)

    drag_x_n, drag_y_n, _ = drag_n(aero.drag_kg_per_m, air_x_mps, air_y_mps, 0.0)
    push = Push(contact.push.x_n + drag_x_n, contact.push.y_n + drag_y_n, contact.push.yaw_nm)
    push = add_ground(push, chassis, has_sides, body, road, contact, demands.brakes_nm)
    if road.tilt.up_z < 1:
        engine_n = engine_holding_n(car, car.manual, state, controls)
        push = add_static_friction(push, chassis, body, road, contact, wheels.braked, engine_n)
    if controls.handbrake != 0:
        push = hold_on_handbrake(
            push, chassis, body, road, contact.rear, wheels.rear, wheels.braked
        )
    ax_mps2, ay_mps2 = push.x_n * chassis.per_kg, push.y_n * chassis.per_kg

    yaw_radps2, drive = push.yaw_nm * chassis.per_kgm2, wheels.drive
    actuated = Actuated(steer_rad, demands.brakes_nm, drive.asked_nm, drive.motors_asked_nm)
    lagged_mps2 = _transferred(state.transfer_ay_mps2, ay_mps2, dt_s)
    next_state = State(
        body=integrate_body(body, road.tilt, ax_mps2, ay_mps2, yaw_radps2, dt_s),
        front=wheels.front,
        rear=wheels.rear,
        engine_radps=drive.engine_radps,
        gear=gear.number,
        shift_left_s=gear.shift_left_s,
        transfer_ax_mps2=_transferred(state.transfer_ax_mps2, ax_mps2, dt_s),
        transfer_ay_mps2=select_at_compile_time(has_sides, state.transfer_ay_mps2, lagged_mps2),
        lever=next_lever(car.manual, state.lever, controls, gear, dt_s),
        attitude=loads.attitude,
        actuated=select_at_compile_time(is_given(detail), state.actuated, actuated),
    )
    felt_mps2 = ax_mps2, ay_mps2
    acted = take_readings(chassis, has_sides, felt_mps2, steer_rad, loads, contact, demands, wheels)
    return next_state, acted


@inline
def _with_mass(chassis: Chassis, heavier: float) -> Chassis:
    return Chassis(
        chassis.mass_kg * heavier, *chassis[1:-3], chassis.per_kg / heavier, *chassis[-2:]
    )


@inline
def _through_the_air_mps(body: Body, now: StepCondition) -> tuple[float, float]:
    """Returns the car's velocity less the wind's. Asking about 0 lets a fleet drop the work."""
    if now.wind_east_mps == 0 and now.wind_north_mps == 0:
        return body.vx_mps, body.vy_mps
    x_mps, y_mps = rotate(now.wind_east_mps, now.wind_north_mps, body.cos_yaw, -body.sin_yaw)
    return body.vx_mps - x_mps, body.vy_mps - y_mps


@inline
def _disturbed(aero: Aero, now: StepCondition) -> Aero:
    return Aero(
        aero.drag_kg_per_m * (1 - now.drag_spared),
        aero.front_downforce_kg_per_m * (1 - now.front_downforce_lost),
        aero.rear_downforce_kg_per_m * (1 - now.rear_downforce_lost),
    )


@inline
def _aero(closed: Aero, detail: Detail | None, drs: float) -> Aero:
    if detail is None:
        return closed
    lost = detail.lost_to_drs
    return Aero(closed[0] - drs * lost[0], closed[1] - drs * lost[1], closed[2] - drs * lost[2])


@inline
def _steered_rad(detail: Detail | None, before_rad: float, wanted_rad: float, dt_s: float) -> float:
    if detail is None:
        return wanted_rad
    return follow(detail.actuators.steering, before_rad, wanted_rad, 1.0, dt_s)


@inline
def _transferred(before_mps2: float, now_mps2: float, dt_s: float) -> float:
    return before_mps2 + dt_s / _TRANSFER_LAG_S * (now_mps2 - before_mps2)
