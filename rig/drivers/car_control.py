"""How a simulated driver works the wheel and the pedals, for the turn and the pull it wants."""

import math

from rig.base.jit import clamp, inline, ramp
from rig.drivers.speed_plan import TRUSTED_LEVEL
from rig.planning.steady_grip import axle_grip, combined_slip_tan
from rig.world.state import Entrant
from vehicle.curves.tyre_capabilities import slip_tan_for
from vehicle.model import BICYCLE, Model, axle_loads_n, full_torque_nm, load_model
from vehicle.parts.aids import overrun_limit_n
from vehicle.parts.gearbox import overall_ratio
from vehicle.state import Controls, controls_of
from vehicle.units import GRAVITY_MPS2


@inline
def steering_rad(model: Model, car: Entrant, turn_radps: float) -> float:
    """Points the front wheels along their travel, plus the slip angle that the turn needs."""
    chassis, tyre, body = model.chassis, model.front, car.state.body
    speed_mps, feel = max(body.vx_mps, 2.0), car.pilot.feel
    wheelbase_m = chassis.cg_to_front_m + chassis.cg_to_rear_m
    shares, tilt = (car.ride.shape.weight_share, car.ride.shape.weight_share), car.road.tilt
    front_load_n = axle_loads_n(model, speed_mps, car.state.transfer_ax_mps2, shares)[0]
    grip = axle_grip(model.front.law, front_load_n * feel.front_load, car.readings.front.to_right_n)
    front_n, mass_kg = grip.across_n * feel.front_friction, chassis.mass_kg * feel.mass
    peak_share = 1 / (tyre.capabilities.peak_slip_tan * grip.per_peak_tan)
    banked_radps = -GRAVITY_MPS2 * tilt.up_y / speed_mps  # the turn that gravity makes by itself
    most_radps = (front_n + 1) * wheelbase_m / (chassis.cg_to_rear_m * mass_kg * speed_mps)
    share = clamp((turn_radps * tilt.up_z - banked_radps) / most_radps, -0.995, 0.995)
    turn_radps = share * most_radps + banked_radps
    if not model.sides.motors.are_fitted:  # whose vectoring itself follows the steering
        front, rear = car.readings.front, car.readings.rear
        resisting_n = front.left.forward_n - front.right.forward_n
        resisting_n += rear.left.forward_n - rear.right.forward_n
        share += resisting_n * chassis.half_track_m / (wheelbase_m * (front_n + 1))
        share = clamp(share, -0.995, 0.995)
    travel_tan = (body.vy_mps + chassis.cg_to_front_m * turn_radps) / speed_mps
    damping_rad = (turn_radps - body.yaw_rate_radps) * (0.1 + 0.3 * wheelbase_m / speed_mps)
    slip_tan = peak_share * slip_tan_for(tyre.capabilities, share)
    if model.sides.half_track_m:
        slip_tan = combined_slip_tan(tyre.law, car.readings.front, slip_tan)
    steer_rad = math.atan(travel_tan) + slip_tan + damping_rad - car.condition.pull_rad
    return clamp(steer_rad, -chassis.lock_rad, chassis.lock_rad)


@inline
def pedals(model: Model, car: Entrant, pull_mps2: float, wide_m: float) -> tuple[float, float]:
    """Returns the throttle and the brake that give this acceleration, as far as grip allows.

    It lifts off if the car is `wide_m` outside its line with no more steering to come.
    """
    chassis, engine, state, acting = model.chassis, model.engine, car.state, car.readings
    radius_m, feel = chassis.wheel_radius_m, car.pilot.feel
    pull_mps2 += GRAVITY_MPS2 * car.road.tilt.up_x
    force_n = (
        chassis.mass_kg * feel.mass * pull_mps2 + model.aero.drag_kg_per_m * state.body.vx_mps**2
    )
    force_n += chassis.rolling_resistance * (acting.front.load_n + acting.rear.load_n)
    n_per_nm = abs(overall_ratio(model.gearbox, state.gear)) / radius_m
    loaded = load_model(model, BICYCLE)
    full_nm = full_torque_nm(loaded.engine, loaded.detail, state.engine_radps)
    full_n = max(full_nm, 1e-9) * n_per_nm * model.gearbox.efficiency
    closed_n = engine.braking_nm_per_radps * state.engine_radps * n_per_nm

    # Without the aids, and beyond what they do, it asks no more than the tyres have to spare.
    front_n = axle_grip(model.front.law, acting.front.load_n, acting.front.to_right_n).across_n
    rear_n = axle_grip(model.rear.law, acting.rear.load_n, acting.rear.to_right_n).across_n
    front_n, rear_n = front_n * feel.front_friction, rear_n * feel.rear_friction
    calm = clamp(
        4.0 - 4.0 * abs(acting.rear.slip.tan) / model.rear.capabilities.peak_slip_tan, 0.1, 1.0
    )
    spare_n = math.sqrt(max(rear_n**2 - acting.rear.left_n**2, 0.02 * rear_n**2)) * calm
    spare_front_n = math.sqrt(max(front_n**2 - acting.front.left_n**2, 0.0))
    ahead = model.detail.drivetrain.front_share
    driven_n = min(
        max(spare_front_n, 0.14 * front_n) / max(ahead, 1e-9), spare_n / max(1 - ahead, 1e-9)
    )
    front_slip = abs(acting.front.slip.tan) / model.front.capabilities.peak_slip_tan
    driven_n *= 1 - 0.95 * ramp(wide_m, 0.02, 0.15) * ramp(front_slip, 0.5, 0.75)
    most_n = driven_n * (1.6 if model.aids.traction_control >= TRUSTED_LEVEL else 0.9)
    most_overrun_n = min(closed_n, overrun_limit_n(model.aids, rear_n))
    hard = force_n < -most_overrun_n and most_overrun_n < 0.6 * spare_n
    drive_n = -most_overrun_n if hard else clamp(force_n, -min(0.3 * spare_n, closed_n), most_n)

    coasting = (drive_n + closed_n) / (full_n + closed_n * engine.braking_fade_per_throttle)
    throttle = 0.0 if hard else clamp(max(coasting, drive_n / full_n), 0.0, 1.0)
    front_nm, rear_nm = model.brakes.front_torque_nm + 1, model.brakes.rear_torque_nm + 1
    brake = clamp((drive_n - force_n) * radius_m / (front_nm + rear_nm), 0.0, 1.0) * calm
    if model.aids.abs < TRUSTED_LEVEL:
        spare_rear_n = max(spare_n + min(drive_n, 0.0), 0.0)
        brake = min(brake, 0.97 * radius_m * min(spare_front_n / front_nm, spare_rear_n / rear_nm))
    return throttle, brake


@inline
def locking_brake(model: Model, car: Entrant, excess: float) -> float:
    """Returns the pedal that asks this share more of the front tyres than they can give."""
    front = car.readings.front
    most_n = axle_grip(model.front.law, front.load_n, front.to_right_n).along_n
    most_nm = most_n * car.pilot.feel.front_friction * model.chassis.wheel_radius_m
    return min((1 + excess) * most_nm / (model.brakes.front_torque_nm + 1), 1.0)


@inline
def driving_controls(
    model: Model, car: Entrant, steer_rad: float, throttle: float, brake: float
) -> Controls:
    """Returns those controls, with any change of gear and the driver's traction control."""
    return controls_of(
        steer_rad=steer_rad,
        throttle=throttle,
        brake=brake,
        paddle=_paddle(model, car),
        traction_control_shift=car.pilot.traction_control_shift,
    )


@inline
def _paddle(model: Model, car: Entrant) -> float:
    """Returns 1 for a gear up, −1 for one down, and else 0."""
    gear, speed_mps = int(car.state.gear), car.state.body.vx_mps
    if not model.gearbox.paddles or gear < 1:
        return 0.0
    if speed_mps > 0.96 * model.gearbox.shift_up_mps[gear - 1]:
        return 1.0
    return -1.0 if gear > 1 and speed_mps < 0.88 * model.gearbox.shift_up_mps[gear - 2] else 0.0
