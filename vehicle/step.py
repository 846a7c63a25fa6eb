"""One step of the car: a pure function, with no call to libm, for one car or for vector lanes."""

from typing import NamedTuple

from rig.base.jit import clamp, inline, settle
from vehicle.aero import drag_n
from vehicle.aids import abs_margin_mps, overrun_limit_n, spare_share, traction_ceiling_mps
from vehicle.brakes import disc_friction, heat_disc, slow_wheel
from vehicle.engine import EngineOutput, Shaft, drive
from vehicle.gearbox import choose_direction, choose_gear, overall_ratio
from vehicle.model import Model, axle_loads_n
from vehicle.road_contact import Ground, RoadContact, Tilt, heading_rate_radps, in_plan
from vehicle.state import Axle, AxleReadings, Body, Controls, Readings, State
from vehicle.tyres import Slip, Tyre, TyreForce, aligning_torque_nm, relax, tyre_force
from vehicle.units import GRAVITY_MPS2

_AT_REST_MPS = 0.05
_TRANSFER_LAG_S = 0.02  # breaks the loop from load to force to acceleration to load


class _Contact(NamedTuple):
    """An axle on the road, in the frame of its wheels."""

    road_mps: float
    load_n: float
    rolling_n: float
    kept_slip: Slip
    slip: Slip
    force: TyreForce


class _Wheel(NamedTuple):
    """An axle's spin after the road has acted, and what friction may then take from it."""

    free_radps: float
    radps_per_nm: float
    friction_radps: float
    brake_nm: float
    abs_active: bool


@inline
def step(
    car: Model, state: State, controls: Controls, road: RoadContact, dt_s: float
) -> tuple[State, Readings]:
    chassis, brakes, body = car.chassis, car.brakes, state.body
    cos_steer, sin_steer = _cos_sin(clamp(controls.steer_rad, -chassis.lock_rad, chassis.lock_rad))

    # The tyres
    shares = road.front.weight_share, road.rear.weight_share
    front_load_n, rear_load_n = axle_loads_n(car, body.vx_mps, state.transfer_ax_mps2, shares)
    nose_mps = body.vy_mps + chassis.cg_to_front_m * body.yaw_rate_radps
    front_mps = _rotate(body.vx_mps, nose_mps, cos_steer, -sin_steer)
    rear_mps = body.vx_mps, body.vy_mps - chassis.cg_to_rear_m * body.yaw_rate_radps
    front = _tyre_contact(car, car.front, state.front, front_mps, front_load_n, road.front, dt_s)
    rear = _tyre_contact(car, car.rear, state.rear, rear_mps, rear_load_n, road.rear, dt_s)

    # The brakes
    spare = spare_share(car.rear, state.rear.slip)
    front_nm = controls.brake * brakes.front_torque_nm
    rear_nm = controls.brake * brakes.rear_torque_nm
    front_wheel = _brake(car, car.front, state.front, front, front_nm, 1.0, dt_s)
    rear_wheel = _brake(car, car.rear, state.rear, rear, rear_nm, spare, dt_s)

    # The gearbox, clutch and engine
    gear, shift_left_s = _shift(car, state, controls, dt_s)
    ratio = overall_ratio(car.gearbox, gear)
    shaft = _shaft(car, ratio, rear, rear_wheel, spare)
    power = drive(car.engine, state.engine_radps, controls.throttle, shift_left_s == 0, shaft, dt_s)

    # The body
    nose_x_n, nose_y_n = _rotate(front.force.forward_n, front.force.left_n, cos_steer, sin_steer)
    drag_x_n, drag_y_n, _ = drag_n(car.aero.drag_kg_per_m, body.vx_mps, body.vy_mps, 0.0)
    x_n = nose_x_n + rear.force.forward_n + drag_x_n
    y_n = nose_y_n + rear.force.left_n + drag_y_n
    yaw_nm = chassis.cg_to_front_m * nose_y_n - chassis.cg_to_rear_m * rear.force.left_n
    pushed = _add_ground(car, body, (x_n, y_n, yaw_nm), road.front, front, chassis.cg_to_front_m)
    x_n, y_n, yaw_nm = _add_ground(car, body, pushed, road.rear, rear, -chassis.cg_to_rear_m)
    if road.tilt.up_z < 1:
        held_n = _holding_n(car, front, front_wheel), _holding_n(car, rear, rear_wheel)
        x_n, y_n = _add_static_friction(car, body, road.tilt, x_n, y_n, held_n)
    ax_mps2, ay_mps2 = x_n * chassis.per_kg, y_n * chassis.per_kg

    lag = dt_s / _TRANSFER_LAG_S

    next_state = State(
        body=_integrate_body(body, road.tilt, ax_mps2, ay_mps2, yaw_nm * chassis.per_kgm2, dt_s),
        front=_integrate_wheel(car, state.front, front, front_wheel, 0.0, dt_s),
        rear=_integrate_wheel(
            car, state.rear, rear, rear_wheel, power.shaft_gain_radps * (1 / ratio), dt_s
        ),
        engine_radps=power.engine_radps,
        gear=gear,
        shift_left_s=shift_left_s,
        transfer_ax_mps2=state.transfer_ax_mps2 + lag * (ax_mps2 - state.transfer_ax_mps2),
    )
    abs_active = front_wheel.abs_active or rear_wheel.abs_active
    return next_state, _readings(car, ax_mps2, ay_mps2, front, rear, power, abs_active)


@inline
def _tyre_contact(
    car: Model,
    tyre: Tyre,
    axle: Axle,
    velocity_mps: tuple[float, float],
    load_n: float,
    ground: Ground,
    dt_s: float,
) -> _Contact:
    forward_mps, left_mps = velocity_mps
    tread_mps = axle.spin_radps * car.chassis.wheel_radius_m
    kept, slip = relax(tyre, axle.slip, tread_mps, forward_mps, left_mps, dt_s)
    rolling_drag = (ground.left.rolling_drag + ground.right.rolling_drag) / 2
    rolling_n = load_n * (car.chassis.rolling_resistance + rolling_drag)
    force = tyre_force(tyre, slip, load_n, (ground.left.grip + ground.right.grip) / 2)
    return _Contact(forward_mps, load_n, rolling_n, kept, slip, force)


@inline
def _add_ground(
    car: Model,
    body: Body,
    pushed: tuple[float, float, float],
    ground: Ground,
    axle: _Contact,
    ahead_m: float,
) -> tuple[float, float, float]:
    """Adds to the force and moment: the drag of loose ground, and the pull of unlike sides."""
    (x_n, y_n, yaw_nm), (left, right, _), arm_m = pushed, ground, car.chassis.half_track_m
    if left.drag_per_mps + right.drag_per_mps > 0:
        n_per_mps = axle.load_n * (left.drag_per_mps + right.drag_per_mps) / 2
        side_n = -n_per_mps * (body.vy_mps + ahead_m * body.yaw_rate_radps)
        x_n, y_n = x_n - n_per_mps * body.vx_mps, y_n + side_n
        more_left_n = axle.load_n * (left.drag_per_mps - right.drag_per_mps) / 2 * body.vx_mps
        yaw_nm += ahead_m * side_n + arm_m * more_left_n
    if left.grip != right.grip or left.rolling_drag != right.rolling_drag:
        # The two tyres have one slip, so they share the driving or braking as they do the grip.
        rolling = clamp(axle.road_mps, -1.0, 1.0)
        driving_n = axle.force.forward_n + rolling * axle.rolling_n
        more_left_n = rolling * axle.load_n * (left.rolling_drag - right.rolling_drag) / 2
        more_left_n -= driving_n * (left.grip - right.grip) / (left.grip + right.grip)
        yaw_nm += arm_m * more_left_n
    return x_n, y_n, yaw_nm


@inline
def _holding_n(car: Model, axle: _Contact, wheel: _Wheel) -> tuple[float, float]:
    """The most that an axle at rest can resist: along it, and across it."""
    braked_n = wheel.brake_nm * car.chassis.per_radius_m + axle.rolling_n
    return min(braked_n, axle.force.grip_n), axle.force.grip_n


@inline
def _add_static_friction(
    car: Model,
    body: Body,
    tilt: Tilt,
    x_n: float,
    y_n: float,
    held_n: tuple[tuple[float, float], tuple[float, float]],
) -> tuple[float, float]:
    """A slow tyre is only a damper, so without this a parked car would creep down a slope."""
    (front_x_n, front_y_n), (rear_x_n, rear_y_n) = held_n
    weight_n = car.chassis.mass_kg * GRAVITY_MPS2
    at_rest = abs(body.vx_mps) < _AT_REST_MPS and abs(body.vy_mps) < _AT_REST_MPS
    holds_x = at_rest and abs(weight_n * tilt.up_x) < front_x_n + rear_x_n
    holds_y = at_rest and abs(weight_n * tilt.up_y) < front_y_n + rear_y_n
    return x_n + weight_n * tilt.up_x * holds_x, y_n + weight_n * tilt.up_y * holds_y


@inline
def _brake(
    car: Model, tyre: Tyre, axle: Axle, road: _Contact, pedal_nm: float, spare: float, dt_s: float
) -> _Wheel:
    radius_m = car.chassis.wheel_radius_m
    radps_per_nm = dt_s * tyre.per_kgm2
    free_radps = axle.spin_radps - road.force.forward_n * (radius_m * radps_per_nm)
    wanted_nm = pedal_nm * disc_friction(car.brakes, axle.disc_temp_c)
    slip_ratio = tyre.capabilities.peak_slip_ratio * spare
    margin_mps = abs_margin_mps(car.aids, slip_ratio, free_radps * radius_m, road.road_mps)
    nm_per_mps = tyre.wheel_inertia_kgm2 * car.chassis.per_radius_m * (1 / dt_s)
    brake_nm = min(wanted_nm, margin_mps * nm_per_mps)
    friction_radps = (brake_nm + road.rolling_n * radius_m) * radps_per_nm
    return _Wheel(free_radps, radps_per_nm, friction_radps, brake_nm, brake_nm < wanted_nm)


@inline
def _shift(car: Model, state: State, controls: Controls, dt_s: float) -> tuple[float, float]:
    road_mps, tread_mps = state.body.vx_mps, state.rear.spin_radps * car.chassis.wheel_radius_m
    box = car.gearbox
    wanted = choose_gear(box, state.gear, road_mps, tread_mps, controls.throttle, controls.paddle)
    # The automatic finishes one shift before the next. A paddle's pull is too brief to wait.
    wanted = wanted if state.shift_left_s == 0 or box.paddles > 0 else state.gear
    gear = choose_direction(wanted, road_mps, controls.reverse > 0)
    left_s = box.shift_time_s if gear != state.gear else state.shift_left_s - dt_s
    return gear, left_s if left_s > dt_s / 2 else 0.0


@inline
def _shaft(car: Model, ratio: float, road: _Contact, wheel: _Wheel, spare: float) -> Shaft:
    m_per_rad = car.chassis.wheel_radius_m * abs(1 / ratio)
    geared_way_mps = road.road_mps if ratio > 0 else -road.road_mps
    ceiling_mps = traction_ceiling_mps(
        car.aids, car.rear.capabilities.peak_slip_ratio * spare, geared_way_mps
    )
    # Friction is counted in full against the gear, so the engine must overcome a held brake.
    return Shaft(
        free_radps=wheel.free_radps * ratio - wheel.friction_radps * abs(ratio),
        radps_per_nm=wheel.radps_per_nm * ratio * ratio,
        efficiency=car.gearbox.efficiency,
        ceiling_radps=ceiling_mps * (abs(ratio) * car.chassis.per_radius_m),
        overrun_nm=overrun_limit_n(car.aids, road.force.grip_n * (0.75 + 0.25 * spare)) * m_per_rad,
    )


@inline
def _integrate_wheel(
    car: Model, axle: Axle, road: _Contact, wheel: _Wheel, driven_radps: float, dt_s: float
) -> Axle:
    spin_radps = slow_wheel(wheel.free_radps + driven_radps, wheel.friction_radps)
    power_w = wheel.brake_nm * abs(axle.spin_radps)
    temp_c = heat_disc(car.brakes, axle.disc_temp_c, power_w, abs(road.road_mps), dt_s)
    return Axle(spin_radps, road.kept_slip, temp_c)


@inline
def _integrate_body(
    body: Body, tilt: Tilt, ax_mps2: float, ay_mps2: float, yaw_radps2: float, dt_s: float
) -> Body:
    """Turning the velocity against the body's own turn, rather than adding ω×v, adds no energy."""
    vx_mps = settle(body.vx_mps + (ax_mps2 - GRAVITY_MPS2 * tilt.up_x) * dt_s)
    vy_mps = settle(body.vy_mps + (ay_mps2 - GRAVITY_MPS2 * tilt.up_y) * dt_s)
    turn_rad = body.yaw_rate_radps * dt_s
    cos_turn, sin_turn = cos_plan, sin_plan = _cos_sin(turn_rad)
    ahead_mps, left_mps = vx_mps, vy_mps
    if tilt.up_z < 1:
        ahead_mps, left_mps = in_plan(tilt, vx_mps, vy_mps)
        turn_rad = heading_rate_radps(tilt, body.yaw_rate_radps) * dt_s
        cos_plan, sin_plan = _cos_sin(turn_rad)
    east_mps, north_mps = _rotate(ahead_mps, left_mps, body.cos_yaw, body.sin_yaw)
    cos_yaw, sin_yaw = _rotate(body.cos_yaw, body.sin_yaw, cos_plan, sin_plan)
    to_unit = 1.5 - 0.5 * (cos_yaw * cos_yaw + sin_yaw * sin_yaw)
    vx_mps, vy_mps = _rotate(vx_mps, vy_mps, cos_turn, -sin_turn)
    return Body(
        x_m=body.x_m + east_mps * dt_s,
        y_m=body.y_m + north_mps * dt_s,
        yaw_rad=body.yaw_rad + turn_rad,
        cos_yaw=cos_yaw * to_unit,
        sin_yaw=sin_yaw * to_unit,
        vx_mps=vx_mps,
        vy_mps=vy_mps,
        yaw_rate_radps=settle(body.yaw_rate_radps + yaw_radps2 * dt_s),
    )


@inline
def _readings(
    car: Model,
    ax_mps2: float,
    ay_mps2: float,
    front: _Contact,
    rear: _Contact,
    power: EngineOutput,
    abs_active: bool,
) -> Readings:
    trails_m = car.chassis.pneumatic_trail_m, car.chassis.mechanical_trail_m
    return Readings(
        ax_mps2=ax_mps2,
        ay_mps2=ay_mps2,
        front=_axle_readings(front),
        rear=_axle_readings(rear),
        aligning_torque_nm=aligning_torque_nm(front.force, trails_m[0], trails_m[1]),
        engine_torque_nm=power.engine_torque_nm,
        abs_active=1.0 if abs_active else 0.0,
        power_held_back=1.0 if power.held_back else 0.0,
    )


@inline
def _axle_readings(road: _Contact) -> AxleReadings:
    forward_n, left_n, _, squared = road.force
    return AxleReadings(road.load_n, forward_n, left_n, road.slip, squared)


@inline
def _rotate(x: float, y: float, cosine: float, sine: float) -> tuple[float, float]:
    return x * cosine - y * sine, x * sine + y * cosine


@inline
def _cos_sin(angle_rad: float) -> tuple[float, float]:
    """Taylor's series, good to 4e-6 at the greatest steering lock of 45°."""
    square = angle_rad * angle_rad
    fourth = square * square
    cosine = (1 - square * 0.5) + fourth * (1 / 24 - square * (1 / 720))
    return cosine, angle_rad * ((1 - square * (1 / 6)) + fourth * (1 / 120 - square * (1 / 5040)))
