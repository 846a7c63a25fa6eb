"""What is published and recorded. The ring, recordings, exports and docs all derive from this.

A row holds the state at its time, the controls applied from then, and the forces that they cause.
"""

import typing
from typing import Annotated

TICKS_PER_SAMPLE = 10


class Row:
    """The driver's car, on every tick."""

    time_s: Annotated[float, "f8", "Since the run began; pauses take no time"]
    x_m: Annotated[float, "f8", "Centre of gravity, in the track file's coordinates"]
    y_m: Annotated[float, "f8", "Likewise"]
    yaw_rad: Annotated[float, "f4", "To the left from +x; it counts whole turns"]
    vx_mps: Annotated[float, "f4", "Forward"]
    vy_mps: Annotated[float, "f4", "To the car's left"]
    yaw_rate_radps: Annotated[float, "f4", "To the left"]
    ax_mps2: Annotated[float, "f4", "Forward, from tyres and air; a crash is not in it"]
    ay_mps2: Annotated[float, "f4", "To the car's left; likewise"]
    steer_rad: Annotated[float, "f8", "Input: the road wheel's angle, to the left"]
    throttle: Annotated[float, "f8", "Input: 0 to 1, before any aid"]
    brake: Annotated[float, "f8", "Input: 0 to 1, before any aid"]
    gear: Annotated[int, "i1", "−1 in reverse"]
    engine_rpm: Annotated[float, "f4", "Crankshaft speed"]
    slip_ratio_front: Annotated[float, "f4", "−1 locked; +1 spinning at twice road speed"]
    slip_ratio_rear: Annotated[float, "f4", "Likewise"]
    slip_angle_front_rad: Annotated[float, "f4", "Negative in a left turn, as in ISO 8855"]
    slip_angle_rear_rad: Annotated[float, "f4", "Likewise"]
    load_front_n: Annotated[float, "f4", "On the axle"]
    load_rear_n: Annotated[float, "f4", "Likewise"]
    brake_temp_front_c: Annotated[float, "f4", "Of the axle's discs"]
    brake_temp_rear_c: Annotated[float, "f4", "Likewise"]
    lap: Annotated[int, "i4", "0 until the line is first crossed"]
    distance_m: Annotated[float, "f4", "Along the centre line from the start line"]
    tick: Annotated[int, "i8", "The row's number, from 0"]
    paddle: Annotated[int, "i1", "Input: +1 or −1 on the tick of a pull"]
    reverse: Annotated[int, "i1", "Input: 1 while reverse is asked for"]
    reset: Annotated[int, "i1", "Input: 1 on the tick that puts the car back on the track"]
    stalled: Annotated[int, "i1", "Input: 1 on the first tick after a stall, or a lost controller"]
    left_m: Annotated[float, "f4", "To the left of the centre line"]
    height_m: Annotated[float, "f4", "Of the road; above 0 on an overpass"]
    roll_rad: Annotated[float, "f4", "0 until the car rolls over"]
    wheel_speed_front_mps: Annotated[float, "f4", "Of the tread"]
    wheel_speed_rear_mps: Annotated[float, "f4", "Likewise"]
    combined_slip_front: Annotated[float, "f4", "Slip in any direction; 1 at the limit of grip"]
    combined_slip_rear: Annotated[float, "f4", "Likewise"]
    surface_front: Annotated[int, "i1", "0 asphalt, 1 kerb, 2 grass, 3 gravel"]
    surface_rear: Annotated[int, "i1", "Likewise"]
    aligning_torque_nm: Annotated[float, "f4", "About the steering axis, to the left"]
    engine_torque_nm: Annotated[float, "f4", "Negative on the overrun"]
    shifting: Annotated[int, "i1", "1 while the clutch is open for a shift"]
    abs_active: Annotated[int, "i1", "1 while ABS holds a brake back"]
    power_held_back: Annotated[int, "i1", "1 while traction control or the limiter acts"]
    lap_time_s: Annotated[float, "f4", "So far"]
    lap_valid: Annotated[int, "i1", "0 once the whole car has left the track, or been reset"]
    sector_1_s: Annotated[float, "f4", "This lap's; 0 until it is done"]
    sector_2_s: Annotated[float, "f4", "Likewise"]
    laps_done: Annotated[int, "i4", "How many have counted"]
    last_lap_s: Annotated[float, "f4", "The newest of those"]
    position: Annotated[int, "i1", "1 is the lead"]
    impacts: Annotated[int, "i4", "How many so far"]
    impact_mps: Annotated[float, "f4", "The closing speed of the newest"]
    impact_bearing_rad: Annotated[float, "f4", "Where it came from: 0 ahead, positive to the left"]
    impact_material: Annotated[int, "i1", "1 metal, 2 concrete, 3 wood, 4 another car"]
    scrape_mps: Annotated[float, "f4", "The speed of sliding along something"]
    jumps: Annotated[int, "i4", "Discontinuities so far; never interpolate across one"]
    audio_on: Annotated[int, "i1", "1 while sound is switched on and has a device"]
    audio_faults: Annotated[int, "i4", "Dry queues and lost devices so far"]
    force_nm: Annotated[float, "f4", "Asked of the wheel's motor, to the left"]
    late_us: Annotated[float, "f4", "How long after its time the tick began"]
    state_hash: Annotated[int, "u4", "Of every car's state"]


class CarSample:
    """Any car, on every tenth tick. Channels that `Row` has too mean the same."""

    tick: Annotated[int, "i8"]
    car: Annotated[int, "i1", "0 is the driver's"]
    x_m: Annotated[float, "f8"]
    y_m: Annotated[float, "f8"]
    height_m: Annotated[float, "f4"]
    yaw_rad: Annotated[float, "f4"]
    roll_rad: Annotated[float, "f4"]
    vx_mps: Annotated[float, "f4"]
    vy_mps: Annotated[float, "f4"]
    yaw_rate_radps: Annotated[float, "f4"]
    steer_rad: Annotated[float, "f4"]
    throttle: Annotated[float, "f4"]
    brake: Annotated[float, "f4"]
    gear: Annotated[int, "i1"]
    engine_rpm: Annotated[float, "f4"]
    engine_torque_nm: Annotated[float, "f4"]
    combined_slip_front: Annotated[float, "f4"]
    combined_slip_rear: Annotated[float, "f4"]
    surface_front: Annotated[int, "i1"]
    surface_rear: Annotated[int, "i1"]
    impacts: Annotated[int, "i4"]
    impact_mps: Annotated[float, "f4"]
    impact_material: Annotated[int, "i1"]
    jumps: Annotated[int, "i4"]
    position: Annotated[int, "i1"]
    laps_done: Annotated[int, "i4"]
    best_lap_s: Annotated[float, "f4", "Of its valid laps; 0 until there is one"]
    finish_s: Annotated[float, "f8", "When it finished its last lap; 0 until then"]


_UNITS = {
    "s": "s", "us": "µs", "m": "m", "mps": "m/s", "mps2": "m/s²", "rad": "rad", "radps": "rad/s",
    "rpm": "rpm", "n": "N", "nm": "N·m", "c": "°C",
}  # fmt: skip


def unit_of(channel: str) -> str:
    return _UNITS.get(channel.rpartition("_")[2], "")


def meanings(declaration: type) -> dict[str, str]:
    hints = typing.get_type_hints(declaration, include_extras=True)
    return {name: "".join(typing.get_args(hint)[2:]) for name, hint in hints.items()}
