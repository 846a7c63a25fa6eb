"""Writes the channels that tell of a car alone, whatever its track. An FMU gives just these."""

import math

from rig.base.jit import inline
from rig.world.channels import CarSample, Row
from rig.world.ride import BodyCorner
from rig.world.state import Entrant, Ride
from vehicle.condition import CarCondition, grip_share
from vehicle.model import Chassis
from vehicle.state import State, axle_spin_radps
from vehicle.units import GRAVITY_MPS2, RADPS_PER_RPM


@inline
def write_motion(into: Row | CarSample, car: Entrant, chassis: Chassis) -> None:
    """Writes what rivals record too."""
    body, acting = car.state.body, car.readings
    into.x_m, into.y_m, into.height_m = body.x_m, body.y_m, car.height_m
    into.yaw_rad = body.yaw_rad
    into.vx_mps, into.vy_mps, into.yaw_rate_radps = body.vx_mps, body.vy_mps, body.yaw_rate_radps
    into.steer_rad, into.throttle = car.controls.steer_rad, car.controls.throttle
    into.brake, into.gear = car.controls.brake, int(car.state.gear)
    into.drs = int(car.controls.drs)
    into.engine_rpm = car.state.engine_radps / RADPS_PER_RPM
    into.engine_torque_nm, into.tyre_compound = acting.engine_torque_nm, int(car.condition.compound)
    into.combined_slip_front = math.sqrt(acting.front.combined_slip_squared)
    into.combined_slip_rear = math.sqrt(acting.rear.combined_slip_squared)
    a, b, c, d = _corners(car.ride)
    heights_m = a.height_m, b.height_m, c.height_m, d.height_m
    tilt, (_, pitch_rad, roll_rad) = car.road.tilt, _heave_pitch_roll(heights_m, chassis)
    pitch_rad, roll_rad = (
        pitch_rad + car.state.attitude.pitch_rad,
        roll_rad + car.state.attitude.roll_rad,
    )
    into.pitch_rad = pitch_rad - math.atan(tilt.up_x / tilt.cos_pitch + car.ride.lift_tan)
    into.body_roll_rad = roll_rad + math.atan(tilt.up_y / tilt.up_z)


@inline
def write_workings(row: Row, car: Entrant, after: State, chassis: Chassis) -> None:
    """Writes what only the driver's car records. `after` is the state that its step made."""
    state, acting = car.state, car.readings
    row.ax_mps2, row.ay_mps2 = acting.ax_mps2, acting.ay_mps2
    road, ride = car.road, car.ride
    a, b, c, d = _corners(ride)
    speeds_mps = a.up_mps, b.up_mps, c.up_mps, d.up_mps
    heave_mps, pitch_radps, roll_radps = _heave_pitch_roll(speeds_mps, chassis)
    row.pitch_rate_radps = ride.shape.pitch_rate_radps + pitch_radps + state.attitude.pitch_radps
    row.roll_rate_radps = ride.shape.roll_rate_radps + roll_radps + state.attitude.roll_radps
    heave_mps += state.attitude.heave_mps
    row.climb_mps = (
        state.body.vx_mps * road.tilt.up_x + state.body.vy_mps * road.tilt.up_y + heave_mps
    )
    row.az_mps2 = acting.heave_mps2 + GRAVITY_MPS2 * _at_centre(
        road.front.weight_share, road.rear.weight_share, chassis
    )
    _write_wheels(row, car, chassis.wheel_radius_m)
    _write_compressions(row, car, chassis)
    row.tipping, row.stability_active = int(acting.tipping), int(acting.stability_active)
    row.energy_j = car.condition.energy_j
    row.brake_bias_shift = car.controls.brake_bias_shift
    row.traction_control_shift = car.controls.traction_control_shift
    row.road_wheel_rad = acting.steer_rad
    row.aligning_torque_nm, row.shifting = acting.aligning_torque_nm, state.shift_left_s > 0
    row.abs_active, row.power_held_back = int(acting.abs_active), int(acting.power_held_back)
    row.paddle, row.reverse = int(car.controls.paddle), int(car.controls.reverse)
    _write_clutch_and_lever(row, car, after)
    _write_condition(row, car.condition)


@inline
def _write_condition(row: Row, condition: CarCondition) -> None:
    row.fuel_kg, row.tyre_grip = condition.fuel_kg, grip_share(condition)

    tyre = condition.tyres.front_left
    row.tyre_temp_front_left_c, row.tyre_core_temp_front_left_c = tyre.surface_c, tyre.core_c
    row.tyre_wear_front_left, row.flat_spot_front_left = tyre.wear, tyre.flat_spot

    tyre = condition.tyres.front_right
    row.tyre_temp_front_right_c, row.tyre_core_temp_front_right_c = tyre.surface_c, tyre.core_c
    row.tyre_wear_front_right, row.flat_spot_front_right = tyre.wear, tyre.flat_spot

    tyre = condition.tyres.rear_left
    row.tyre_temp_rear_left_c, row.tyre_core_temp_rear_left_c = tyre.surface_c, tyre.core_c
    row.tyre_wear_rear_left, row.flat_spot_rear_left = tyre.wear, tyre.flat_spot

    tyre = condition.tyres.rear_right
    row.tyre_temp_rear_right_c, row.tyre_core_temp_rear_right_c = tyre.surface_c, tyre.core_c
    row.tyre_wear_rear_right, row.flat_spot_rear_right = tyre.wear, tyre.flat_spot


@inline
def _write_compressions(row: Row, car: Entrant, chassis: Chassis) -> None:
    """Writes each wheel's bump, less the height of the body above it."""
    body, front, rear = car.state.attitude, car.road.front.bumps, car.road.rear.bumps
    front_m = body.heave_m - chassis.cg_to_front_m * body.pitch_rad
    rear_m = body.heave_m + chassis.cg_to_rear_m * body.pitch_rad
    left_m, (a, b, c, d) = chassis.half_track_m * body.roll_rad, _corners(car.ride)
    row.compression_front_left_m = front.left_m - (a.height_m + front_m + left_m)
    row.compression_front_right_m = front.right_m - (b.height_m + front_m - left_m)
    row.compression_rear_left_m = rear.left_m - (c.height_m + rear_m + left_m)
    row.compression_rear_right_m = rear.right_m - (d.height_m + rear_m - left_m)


@inline
def _write_clutch_and_lever(row: Row, car: Entrant, after: State) -> None:
    controls, clutch = car.controls, car.readings.clutch
    row.clutch, row.handbrake = controls.clutch, controls.handbrake
    row.gear_lever, row.starter = int(controls.gear_lever), int(controls.starter)
    row.engine_stalled, row.cranking = int(clutch.is_stalled), int(clutch.is_cranking)
    row.clutch_torque_nm, row.clutch_heat_w = clutch.torque_nm, clutch.heat_w
    row.grinding = after.lever.grinding_s > 0
    if after.lever.is_known > car.state.lever.is_known:  # its first step finds the lever's gear
        row.gear, row.engine_rpm = int(after.gear), after.engine_radps / RADPS_PER_RPM


@inline
def _write_wheels(row: Row, car: Entrant, radius_m: float) -> None:
    state, front, rear, controls = car.state, car.readings.front, car.readings.rear, car.controls
    way = -1.0 if state.body.vx_mps < 0 else 1.0
    row.slip_ratio_front, row.slip_ratio_rear = front.slip.ratio * way, rear.slip.ratio * way
    row.slip_angle_front_rad = _angle_rad(front.slip.tan)
    row.slip_angle_rear_rad = _angle_rad(rear.slip.tan)
    row.load_front_n, row.fx_front_n, row.fy_front_n = front.load_n, front.forward_n, front.left_n
    row.load_rear_n, row.fx_rear_n, row.fy_rear_n = rear.load_n, rear.forward_n, rear.left_n
    row.wheel_speed_front_mps = axle_spin_radps(state.front) * radius_m
    row.wheel_speed_rear_mps = axle_spin_radps(state.rear) * radius_m
    row.brake_temp_front_c = (state.front.left.disc_temp_c + state.front.right.disc_temp_c) / 2
    row.brake_temp_rear_c = (state.rear.left.disc_temp_c + state.rear.right.disc_temp_c) / 2

    wheel, tyre = state.front.left, front.left
    row.wheel_speed_front_left_mps = wheel.spin_radps * radius_m
    row.brake_temp_front_left_c, row.load_front_left_n = wheel.disc_temp_c, tyre.load_n
    row.fx_front_left_n, row.fy_front_left_n = tyre.forward_n, tyre.left_n
    row.slip_ratio_front_left = tyre.slip.ratio * way
    row.slip_angle_front_left_rad = _angle_rad(tyre.slip.tan)
    row.brake_front_left = controls.brake_front_left
    row.motor_front_left = controls.motor_front_left

    wheel, tyre = state.front.right, front.right
    row.wheel_speed_front_right_mps = wheel.spin_radps * radius_m
    row.brake_temp_front_right_c, row.load_front_right_n = wheel.disc_temp_c, tyre.load_n
    row.fx_front_right_n, row.fy_front_right_n = tyre.forward_n, tyre.left_n
    row.slip_ratio_front_right = tyre.slip.ratio * way
    row.slip_angle_front_right_rad = _angle_rad(tyre.slip.tan)
    row.brake_front_right = controls.brake_front_right
    row.motor_front_right = controls.motor_front_right

    wheel, tyre = state.rear.left, rear.left
    row.wheel_speed_rear_left_mps = wheel.spin_radps * radius_m
    row.brake_temp_rear_left_c, row.load_rear_left_n = wheel.disc_temp_c, tyre.load_n
    row.fx_rear_left_n, row.fy_rear_left_n = tyre.forward_n, tyre.left_n
    row.slip_ratio_rear_left = tyre.slip.ratio * way
    row.slip_angle_rear_left_rad = _angle_rad(tyre.slip.tan)
    row.brake_rear_left = controls.brake_rear_left
    row.motor_rear_left = controls.motor_rear_left

    wheel, tyre = state.rear.right, rear.right
    row.wheel_speed_rear_right_mps = wheel.spin_radps * radius_m
    row.brake_temp_rear_right_c, row.load_rear_right_n = wheel.disc_temp_c, tyre.load_n
    row.fx_rear_right_n, row.fy_rear_right_n = tyre.forward_n, tyre.left_n
    row.slip_ratio_rear_right = tyre.slip.ratio * way
    row.slip_angle_rear_right_rad = _angle_rad(tyre.slip.tan)
    row.brake_rear_right = controls.brake_rear_right
    row.motor_rear_right = controls.motor_rear_right


@inline
def _angle_rad(tan: float) -> float:
    """Returns the arctangent. Short of a slide, its series is exact enough, and quicker."""
    square = tan * tan
    series = tan * (1 - square * (1 / 3 - square * (1 / 5 - square * (1 / 7 - square * (1 / 9)))))
    return series if abs(tan) < 0.2 else math.atan(tan)


@inline
def _corners(ride: Ride) -> tuple[BodyCorner, BodyCorner, BodyCorner, BodyCorner]:
    return ride.front.left, ride.front.right, ride.rear.left, ride.rear.right


@inline
def _heave_pitch_roll(
    corners: tuple[float, float, float, float], chassis: Chassis
) -> tuple[float, float, float]:
    """Returns them from the heights of the body's corners, or their rates from those speeds."""
    front, rear = (corners[0] + corners[1]) / 2, (corners[2] + corners[3]) / 2
    pitch = (rear - front) / (chassis.cg_to_front_m + chassis.cg_to_rear_m)
    roll = (corners[0] - corners[1] + corners[2] - corners[3]) / (4 * chassis.half_track_m)
    return _at_centre(front, rear, chassis), pitch, roll


@inline
def _at_centre(front: float, rear: float, chassis: Chassis) -> float:
    return front + (rear - front) * chassis.cg_to_front_m / (
        chassis.cg_to_front_m + chassis.cg_to_rear_m
    )
