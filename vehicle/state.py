"""What goes into a step and what comes out. All are floats, so that they fill vector lanes."""

import math
from typing import NamedTuple

from rig.base.jit import clamp, inline
from vehicle.body_loads import Attitude
from vehicle.gearbox import gear_for_speed, overall_ratio
from vehicle.model import Model
from vehicle.tyres import Slip


class Body(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float
    cos_yaw: float  # carried along, so that the step calls no trigonometry
    sin_yaw: float
    vx_mps: float
    vy_mps: float
    yaw_rate_radps: float


class Axle(NamedTuple):
    spin_radps: float
    slip: Slip
    disc_temp_c: float


class State(NamedTuple):
    body: Body
    front: Axle
    rear: Axle
    engine_radps: float
    gear: float
    shift_left_s: float
    transfer_ax_mps2: float  # the acceleration that load transfer has caught up with
    transfer_ay_mps2: float
    attitude: Attitude


class Controls(NamedTuple):
    steer_rad: float
    throttle: float
    brake: float
    paddle: float = 0.0  # +1 or −1, for one step
    reverse: float = 0.0  # 1 for as long as reverse is wanted
    clutch: float = 0.0  # 1 holds it open, and leaves the engine free to rev
    drs: float = 0.0  # 1 while the rear wing is open
    brake_bias_shift: float = 0.0  # added to the front's share
    traction_control_shift: float = 0.0  # added to its level


@inline
def pedals_only(steer_rad: float, throttle: float, brake: float) -> Controls:
    return Controls(steer_rad, throttle, brake, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class AxleReadings(NamedTuple):
    load_n: float
    forward_n: float
    left_n: float
    slip: Slip
    combined_slip_squared: float
    to_right_n: float  # of the load: how much more than half the right wheel has


class Readings(NamedTuple):
    """What acted on the car during a step."""

    ax_mps2: float
    ay_mps2: float
    front: AxleReadings
    rear: AxleReadings
    aligning_torque_nm: float
    engine_torque_nm: float
    abs_active: float
    power_held_back: float
    power_w: float  # at the crankshaft or, if it is electric, from the battery
    tipping: float  # 1 if both inner wheels are off the road
    heave_mps2: float
    stability_active: float


@inline
def rolling_state(car: Model, x_m: float, y_m: float, yaw_rad: float, speed_mps: float) -> State:
    """Straight ahead without slip, in the gear for that speed. Backwards, it rolls in first."""
    gear = gear_for_speed(car.gearbox, speed_mps)
    axle = Axle(speed_mps / car.chassis.wheel_radius_m, Slip(0.0, 0.0), car.brakes.start_temp_c)
    geared_radps = axle.spin_radps * overall_ratio(car.gearbox, gear)
    return State(
        body=Body(x_m, y_m, yaw_rad, math.cos(yaw_rad), math.sin(yaw_rad), speed_mps, 0.0, 0.0),
        front=axle,
        rear=axle,
        engine_radps=clamp(geared_radps, car.engine.idle_radps, car.engine.redline_radps),
        gear=gear,
        shift_left_s=0.0,
        transfer_ax_mps2=0.0,
        transfer_ay_mps2=0.0,
        attitude=Attitude(0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
    )
