"""One step of the car: a pure function, with no call to libm, for one car or for vector lanes.

A part that only some cars need is behind `detail is None`, in a function that takes `detail`.
"""

from typing import NamedTuple

from rig.base.jit import clamp, inline
from vehicle.aero import Aero, drag_n
from vehicle.aids import spare_share
from vehicle.axle import AxleContact, Wheel, axle_readings, brake, shaft_of, spin_on, touch_road
from vehicle.body_loads import Attitude, AxleLoad, move_body, sprung_load, steady_loads
from vehicle.drivetrain import drive_motor, through_differential
from vehicle.engine import EngineOutput, drive
from vehicle.gearbox import choose_direction, choose_gear, overall_ratio
from vehicle.ground_forces import add_ground, add_static_friction, holding_n
from vehicle.model import Chassis, Detail, Model, full_torque_nm, loads_under_n
from vehicle.motion import cos_sin, integrate_body, rotate
from vehicle.road_contact import RoadContact
from vehicle.stability_control import correction
from vehicle.state import Controls, Readings, State
from vehicle.tyres import aligning_torque_nm

_MOST_OVERSPEED = 1.2  # of one axle that spins while the other grips
_TRANSFER_LAG_S = 0.02  # breaks the loop from load to force to acceleration to load


class _Loads(NamedTuple):
    aero: Aero
    front: AxleLoad
    rear: AxleLoad
    attitude: Attitude  # after this step
    heave_mps2: float


class _Drive(NamedTuple):
    gear: float
    shift_left_s: float
    output: EngineOutput
    front_radps: float  # what each axle's spin gains
    rear_radps: float
    front_regenerated_w: float  # of its braking, which the motor does in place of the discs
    rear_regenerated_w: float
    power_w: float


@inline
def step(
    car: Model, state: State, controls: Controls, road: RoadContact, dt_s: float
) -> tuple[State, Readings]:
    chassis, brakes, body, detail = car.chassis, car.brakes, state.body, car.detail
    cos_steer, sin_steer = cos_sin(clamp(controls.steer_rad, -chassis.lock_rad, chassis.lock_rad))

    # The tyres
    loads = _loads(car, detail, state, controls.drs, road, dt_s)
    nose_mps = body.vy_mps + chassis.cg_to_front_m * body.yaw_rate_radps
    front_mps = rotate(body.vx_mps, nose_mps, cos_steer, -sin_steer)
    rear_mps = body.vx_mps, body.vy_mps - chassis.cg_to_rear_m * body.yaw_rate_radps
    front = touch_road(
        chassis, car.front, detail, True, state.front, front_mps, loads.front, road.front, dt_s
    )
    rear = touch_road(
        chassis, car.rear, detail, False, state.rear, rear_mps, loads.rear, road.rear, dt_s
    )

    # The brakes
    turning = _stability_demand(chassis, detail, state, sin_steer, front, rear)
    front_nm, rear_nm, throttle = _pedals(car, detail, controls, front, turning)
    front_wheel = brake(car, car.front, state.front, front, front_nm, 1.0, dt_s)
    rear_wheel = brake(car, car.rear, state.rear, rear, rear_nm, spare_share(rear.cornering), dt_s)

    # The gearbox, clutch and engine
    axles = front, front_wheel, rear, rear_wheel
    driven = _drive(car, detail, state, controls, throttle, axles, dt_s)

    # The body
    nose_x_n, nose_y_n = rotate(front.force.forward_n, front.force.left_n, cos_steer, sin_steer)
    drag_x_n, drag_y_n, _ = drag_n(loads.aero.drag_kg_per_m, body.vx_mps, body.vy_mps, 0.0)
    x_n = nose_x_n + rear.force.forward_n + drag_x_n
    y_n = nose_y_n + rear.force.left_n + drag_y_n
    yaw_nm = chassis.cg_to_front_m * nose_y_n - chassis.cg_to_rear_m * rear.force.left_n
    if turning:  # the front's braking is all at one wheel, as far as that wheel's grip goes
        yaw_nm += (
            turning
            * chassis.half_track_m
            * clamp(-front.force.forward_n, 0.0, front.force.grip_n / 2)
        )
    pushed = add_ground(chassis, body, (x_n, y_n, yaw_nm), road.front, front, chassis.cg_to_front_m)
    x_n, y_n, yaw_nm = add_ground(chassis, body, pushed, road.rear, rear, -chassis.cg_to_rear_m)
    if road.tilt.up_z < 1:
        held_n = holding_n(chassis, front, front_wheel), holding_n(chassis, rear, rear_wheel)
        x_n, y_n = add_static_friction(chassis, body, road.tilt, x_n, y_n, held_n)
    ax_mps2, ay_mps2, lag = x_n * chassis.per_kg, y_n * chassis.per_kg, dt_s / _TRANSFER_LAG_S

    next_state = State(
        body=integrate_body(body, road.tilt, ax_mps2, ay_mps2, yaw_nm * chassis.per_kgm2, dt_s),
        front=spin_on(
            brakes,
            state.front,
            front,
            front_wheel,
            driven.front_radps,
            driven.front_regenerated_w,
            dt_s,
        ),
        rear=spin_on(
            brakes, state.rear, rear, rear_wheel, driven.rear_radps, driven.rear_regenerated_w, dt_s
        ),
        engine_radps=driven.output.engine_radps,
        gear=driven.gear,
        shift_left_s=driven.shift_left_s,
        transfer_ax_mps2=state.transfer_ax_mps2 + lag * (ax_mps2 - state.transfer_ax_mps2),
        transfer_ay_mps2=_lagged_ay_mps2(detail, state.transfer_ay_mps2, ay_mps2, lag),
        attitude=loads.attitude,
    )
    inner_n = front.load_n + rear.load_n - 2 * abs(front.to_right_n + rear.to_right_n)
    return next_state, Readings(
        ax_mps2=ax_mps2,
        ay_mps2=ay_mps2,
        front=axle_readings(front),
        rear=axle_readings(rear),
        aligning_torque_nm=aligning_torque_nm(
            front.force, chassis.pneumatic_trail_m, chassis.mechanical_trail_m
        ),
        engine_torque_nm=driven.output.engine_torque_nm,
        abs_active=1.0 if front_wheel.abs_active or rear_wheel.abs_active else 0.0,
        power_held_back=1.0 if driven.output.held_back else 0.0,
        power_w=driven.power_w,
        tipping=1.0 if inner_n < 1e-6 * abs(front.to_right_n + rear.to_right_n) else 0.0,
        heave_mps2=loads.heave_mps2,
        stability_active=1.0 if turning else 0.0,
    )


@inline
def _lagged_ay_mps2(detail: Detail | None, before: float, now: float, lag: float) -> float:
    if detail is None:
        return before
    return before + lag * (now - before)


@inline
def _loads(
    car: Model, detail: Detail | None, state: State, drs: float, road: RoadContact, dt_s: float
) -> _Loads:
    shares, vx_mps = (road.front.weight_share, road.rear.weight_share), state.body.vx_mps
    if detail is None:
        front_n, rear_n = loads_under_n(car, car.aero, vx_mps, state.transfer_ax_mps2, shares)
        return _Loads(car.aero, AxleLoad(front_n, 0.0), AxleLoad(rear_n, 0.0), state.attitude, 0.0)
    aero, suspension, chassis = (
        detail.open_wing if drs > 0 else car.aero,
        detail.suspension,
        car.chassis,
    )
    front_n, rear_n = loads_under_n(car, aero, vx_mps, state.transfer_ax_mps2, shares)
    front, rear = steady_loads(suspension, front_n, rear_n, state.transfer_ay_mps2)
    if suspension.is_sprung > 0:
        ahead_m, behind_m, arm_m = chassis.cg_to_front_m, chassis.cg_to_rear_m, chassis.half_track_m
        resting_n = car.front.capabilities.static_load_n, car.rear.capabilities.static_load_n
        front = sprung_load(
            suspension.front, resting_n[0], state.attitude, ahead_m, arm_m, road.front.bumps
        )
        rear = sprung_load(
            suspension.rear, resting_n[1], state.attitude, -behind_m, arm_m, road.rear.bumps
        )
    # What the wheels carry beyond their steady loads moves the body. Without springs it is nothing.
    front_n, rear_n = front.total_n - front_n, rear.total_n - rear_n
    rolling_n = suspension.sideways_kg * state.transfer_ay_mps2 - (
        front.to_right_n + rear.to_right_n
    )
    heave_mps2 = (front_n + rear_n) * chassis.per_kg
    attitude = move_body(
        state.attitude,
        heave_mps2,
        (chassis.cg_to_rear_m * rear_n - chassis.cg_to_front_m * front_n)
        * suspension.per_pitch_kgm2,
        2 * chassis.half_track_m * rolling_n * suspension.per_roll_kgm2,
        dt_s,
    )
    return _Loads(aero, front, rear, attitude, heave_mps2)


@inline
def _stability_demand(
    chassis: Chassis,
    detail: Detail | None,
    state: State,
    steer: float,
    front: AxleContact,
    rear: AxleContact,
) -> float:
    if detail is None:
        return 0.0
    body, wheelbase_m = state.body, chassis.cg_to_front_m + chassis.cg_to_rear_m
    grip_mps2 = (front.force.grip_n + rear.force.grip_n) * chassis.per_kg
    demand = correction(
        body.vx_mps, body.yaw_rate_radps, steer / wheelbase_m, grip_mps2, rear.cornering
    )
    return detail.stability_control * demand


@inline
def _pedals(
    car: Model, detail: Detail | None, controls: Controls, front: AxleContact, turning: float
) -> tuple[float, float, float]:
    """The torques that the brakes are asked for, and the throttle."""
    front_nm, rear_nm = car.brakes.front_torque_nm, car.brakes.rear_torque_nm
    moved_nm = clamp(controls.brake_bias_shift * (front_nm + rear_nm), -front_nm, rear_nm)
    front_nm, rear_nm = (
        controls.brake * (front_nm + moved_nm),
        controls.brake * (rear_nm - moved_nm),
    )
    if detail is None:
        return front_nm, rear_nm, controls.throttle
    one_wheel_nm = front.force.grip_n / 2 * car.chassis.wheel_radius_m
    front_nm += abs(turning) * (min(one_wheel_nm, car.brakes.front_torque_nm) - front_nm)
    return front_nm, rear_nm * (1 - abs(turning)), controls.throttle * (1 - abs(turning))


@inline
def _drive(
    car: Model,
    detail: Detail | None,
    state: State,
    controls: Controls,
    throttle: float,
    axles: tuple[AxleContact, Wheel, AxleContact, Wheel],
    dt_s: float,
) -> _Drive:
    (front, front_wheel, rear, rear_wheel), engine = axles, car.engine
    spin_radps = state.rear.spin_radps
    if detail is not None:
        spin_radps += detail.drivetrain.front_share * (state.front.spin_radps - spin_radps)
    gear, shift_left_s = _shift(car, state, controls, spin_radps, dt_s)
    ratio, in_gear = overall_ratio(car.gearbox, gear), shift_left_s == 0 and controls.clutch == 0
    level = clamp(car.aids.traction_control + controls.traction_control_shift, 0.0, 1.0)
    level *= 1 - controls.clutch
    shaft = shaft_of(car, ratio, rear, rear_wheel, spare_share(rear.cornering), level)
    throttle, radps = throttle if shift_left_s == 0 else 0.0, state.engine_radps
    if detail is None:
        made = drive(
            engine, full_torque_nm(engine, None, radps), radps, throttle, in_gear, shaft, dt_s
        )
        gain_radps, power_w = (
            made.shaft_gain_radps * (1 / ratio),
            max(made.engine_torque_nm, 0.0) * radps,
        )
        return _Drive(gear, shift_left_s, made, 0.0, gain_radps, 0.0, 0.0, power_w)

    train, share = detail.drivetrain, detail.drivetrain.front_share
    # A driven front that slips pushes wide but spins nobody, so it may use more than the rear.
    ahead = shaft_of(car, ratio, front, front_wheel, spare_share(front.cornering / 2), level)
    both, is_electric = (
        through_differential(ahead, shaft, share, _MOST_OVERSPEED * engine.redline_radps),
        train.is_electric > 0,
    )
    radps = max(spin_radps * ratio, 0.0) if is_electric else radps
    full_nm = full_torque_nm(engine, detail, radps)
    made = drive(engine, full_nm, radps, throttle, in_gear, both, dt_s)
    if is_electric:
        made = drive_motor(engine, full_nm * in_gear, radps * in_gear, throttle, both)
    per_gain = made.shaft_gain_radps / (both.radps_per_nm * ratio)

    shaft_w = made.engine_torque_nm * radps
    overrun_w = min(max(-shaft_w, 0.0), train.regeneration_w)
    most_w = min(train.regeneration_w, full_nm * radps) - overrun_w
    front_w = clamp(most_w * share, 0.0, front_wheel.brake_nm * abs(state.front.spin_radps))
    rear_w = clamp(most_w * (1 - share), 0.0, rear_wheel.brake_nm * abs(state.rear.spin_radps))
    returned_w = (overrun_w + (front_w + rear_w) * car.gearbox.efficiency) * train.efficiency
    return _Drive(
        gear=gear,
        shift_left_s=shift_left_s,
        output=made,
        front_radps=per_gain * share * ahead.radps_per_nm,
        rear_radps=per_gain * (1 - share) * shaft.radps_per_nm,
        front_regenerated_w=front_w,
        rear_regenerated_w=rear_w,
        power_w=max(shaft_w, 0.0) / train.efficiency - returned_w,
    )


@inline
def _shift(
    car: Model, state: State, controls: Controls, spin_radps: float, dt_s: float
) -> tuple[float, float]:
    road_mps, tread_mps = state.body.vx_mps, spin_radps * car.chassis.wheel_radius_m
    box = car.gearbox
    wanted = choose_gear(box, state.gear, road_mps, tread_mps, controls.throttle, controls.paddle)
    # The automatic finishes one shift before the next. A paddle's pull is too brief to wait.
    wanted = wanted if state.shift_left_s == 0 or box.paddles > 0 else state.gear
    gear = choose_direction(wanted, road_mps, controls.reverse > 0)
    left_s = box.shift_time_s if gear != state.gear else state.shift_left_s - dt_s
    return gear, left_s if left_s > dt_s / 2 else 0.0
