"""Runs the engine or the motors for a step, and finds the spin that each wheel gains by them."""

from typing import NamedTuple

from rig.base.jit import inline
from vehicle.model import Detail, Sides
from vehicle.parts.actuators import follow, follow_each
from vehicle.parts.aids import NO_LIMIT
from vehicle.parts.drivetrain import curve_torque_nm, within_power_nm
from vehicle.parts.engine import (
    Engine,
    Shafts,
    clutch_grip,
    polynomial_torque_nm,
    run_engine,
    torque_nm,
)
from vehicle.parts.gearbox import Gear
from vehicle.parts.motors import (
    WheelMotors,
    asked_of_motors_nm,
    delivered_nm,
    each_limited_nm,
    positive_parts,
    powers_w,
    run_motor,
    sharing_power_nm,
)
from vehicle.per_wheel import PerWheel, per_axle, total
from vehicle.stages.demands import Demands
from vehicle.stages.shifting import driven_spin_radps
from vehicle.stages.torque_split import axle_shafts, gearbox_shaft, wheel_torques_nm
from vehicle.stages.wheel import BrakedWheels
from vehicle.state import Controls, State


class Drive(NamedTuple):
    gains_radps: PerWheel
    engine_radps: float  # after this step
    engine_torque_nm: float
    held_back: bool  # by the limiter or by traction control
    shaft_w: float
    most_w: float  # that full throttle would give at this speed
    asked_nm: float  # of the engine, as far as its lag has let it come
    motors_asked_nm: PerWheel


class DriveInputs(NamedTuple):
    controls: Controls
    demands: Demands
    gear: Gear
    energy_j: float  # used so far
    out_of_fuel: float


@inline
def drive_wheels(
    engine: Engine,
    detail: Detail | None,
    sides: Sides | None,
    state: State,
    given: DriveInputs,
    wheels: BrakedWheels,
    shafts: Shafts,
    dt_s: float,
) -> Drive:
    gear, radps, (_, _, asked_nm, motors_nm) = given.gear, state.engine_radps, state.actuated
    grip = clutch_grip(engine, given.controls.clutch)
    in_gear = gear.shift_left_s == 0 and grip > 0
    throttle = given.demands.throttle * (1 - given.out_of_fuel) if gear.shift_left_s == 0 else 0.0
    front, rear = axle_shafts(sides, shafts)
    if detail is None:
        wanted_nm = torque_nm(engine, polynomial_torque_nm(engine, radps), radps, throttle)
        made = run_engine(engine, wanted_nm, radps, in_gear, grip, rear, dt_s)
        gains = per_axle(0.0, made.shaft_gain_radps * (1 / gear.ratio))
        held_back, shaft_w = made.held_back and throttle > 0, made.torque_nm * radps
        return Drive(
            gains, made.radps, made.torque_nm, held_back, shaft_w, 0.0, asked_nm, motors_nm
        )

    train, is_electric = detail.drivetrain, detail.drivetrain.is_electric > 0
    if is_electric:
        radps = max(driven_spin_radps(detail, state) * gear.ratio, 0.0) if in_gear else 0.0
    is_flat = train.battery_j > 0 and given.energy_j >= train.battery_j
    curve_nm = curve_torque_nm(engine, train, radps)
    curve_nm = 0.0 if is_electric and (is_flat or not in_gear) else curve_nm
    full_nm = within_power_nm(train, curve_nm, radps)
    wanted_nm = torque_nm(engine, full_nm, radps, throttle)
    asked_nm = follow(detail.actuators.torque, asked_nm, wanted_nm, 1.0, dt_s)
    # A shift cuts the torque at once, however slowly the throttle acts.
    wanted_nm = asked_nm if gear.shift_left_s == 0 else wanted_nm
    shaft = gearbox_shaft(train, front, rear, engine.redline_radps)
    if is_electric:
        made = run_motor(engine, wanted_nm, radps, shaft)
    else:
        made = run_engine(engine, wanted_nm, radps, in_gear, grip, shaft, dt_s)
    geared = Drive(
        gains_radps=gains_radps(
            wheels, wheel_torques_nm(train, sides, made.shaft_nm, gear.ratio, wheels)
        ),
        engine_radps=made.radps,
        engine_torque_nm=made.torque_nm,
        held_back=made.held_back and throttle > 0,
        shaft_w=made.torque_nm * radps,
        most_w=full_nm * radps,
        asked_nm=asked_nm,
        motors_asked_nm=motors_nm,
    )
    if sides is None:
        return geared
    return _with_motors(engine, detail, sides.motors, geared, given, curve_nm, wheels, shafts, dt_s)


@inline
def _with_motors(
    engine: Engine,
    detail: Detail,
    motors: WheelMotors | None,
    geared: Drive,
    given: DriveInputs,
    curve_nm: float,
    wheels: BrakedWheels,
    shafts: Shafts,
    dt_s: float,
) -> Drive:
    """Drives each wheel by any motor of its own, in place of the one that `geared` shares out."""
    if motors is None:
        return geared
    if not motors.are_fitted:
        return geared
    (controls, demands, gear, _, _), radps = given, geared.engine_radps
    inputs = PerWheel(
        controls.motor_front_left,
        controls.motor_front_right,
        controls.motor_rear_left,
        controls.motor_rear_right,
    )
    throttle, missing_radps = demands.throttle, demands.missing_yaw_radps if gear.ratio > 0 else 0.0
    wanted = asked_of_motors_nm(engine, motors, curve_nm, radps, throttle, inputs, missing_radps)
    asked = each_limited_nm(engine, shafts, wanted)
    held_back = total(positive_parts(asked)) < total(positive_parts(wanted))
    train, pressed = detail.drivetrain, min(throttle + total(positive_parts(inputs)), 1.0)
    least_w = -train.regeneration_w - engine.braking_nm_per_radps * radps * radps
    asked = sharing_power_nm(
        shafts, asked, least_w, pressed * train.most_w if train.most_w else NO_LIMIT
    )
    shares = per_axle(motors.front_share, motors.rear_share)
    asked = follow_each(detail.actuators.torque, geared.motors_asked_nm, asked, shares, dt_s)
    made = each_limited_nm(engine, shafts, asked)
    wheels_nm = PerWheel(
        delivered_nm(shafts[0], made[0]) * gear.ratio,
        delivered_nm(shafts[1], made[1]) * gear.ratio,
        delivered_nm(shafts[2], made[2]) * gear.ratio,
        delivered_nm(shafts[3], made[3]) * gear.ratio,
    )
    gains, shaft_w = gains_radps(wheels, wheels_nm), total(powers_w(shafts, made))
    return Drive(
        gains, radps, total(made), held_back, shaft_w, geared.most_w, geared.asked_nm, asked
    )


@inline
def gains_radps(wheels: BrakedWheels, torques_nm: PerWheel) -> PerWheel:
    return PerWheel(
        torques_nm[0] * wheels[0].radps_per_nm,
        torques_nm[1] * wheels[1].radps_per_nm,
        torques_nm[2] * wheels[2].radps_per_nm,
        torques_nm[3] * wheels[3].radps_per_nm,
    )
