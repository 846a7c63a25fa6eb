"""What is published and recorded. The ring, recordings, exports and docs all derive from this.

A row holds the state at its time, the controls applied from then, and the forces that they cause.
To add a channel, declare it at the end of `Row`, and write it in `rig.world.publish`.
"""

import functools
import typing
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from track.surfaces import SURFACES

TICKS_PER_SAMPLE = 10

EVERY_CAR = object()  # rivals record it too
BLENDED = object()  # a frame between two ticks interpolates it


class Formerly(NamedTuple):
    """What stands in for a channel when an older run is replayed: another channel, or a value."""

    source: str | float


_SURFACES = ", ".join(f"{number} {surface.name}" for number, surface in enumerate(SURFACES))


class Row:
    """The driver's car, on every tick."""

    time_s: Annotated[float, "f8", "Time since the run began; pauses take no time", BLENDED]
    x_m: Annotated[
        float,
        "f8",
        "East position of the centre of gravity, in the track file's coordinates",
        EVERY_CAR,
        BLENDED,
    ]
    y_m: Annotated[
        float,
        "f8",
        "North position of the centre of gravity, in the track file's coordinates",
        EVERY_CAR,
        BLENDED,
    ]
    yaw_rad: Annotated[
        float, "f4", "Heading, to the left from +x; it counts whole turns", EVERY_CAR, BLENDED
    ]
    vx_mps: Annotated[float, "f4", "Forward velocity", EVERY_CAR]
    vy_mps: Annotated[float, "f4", "Velocity to the car's left", EVERY_CAR]
    yaw_rate_radps: Annotated[float, "f4", "Rate of turning to the left", EVERY_CAR]
    ax_mps2: Annotated[float, "f4", "Forward acceleration from tyres and air, without crashes"]
    ay_mps2: Annotated[float, "f4", "Leftward acceleration from tyres and air, without crashes"]
    steer_rad: Annotated[
        float, "f8", "Input: the road wheel's angle, to the left", EVERY_CAR, BLENDED
    ]
    throttle: Annotated[float, "f8", "Input: the throttle, 0 to 1, before any aid", EVERY_CAR]
    brake: Annotated[float, "f8", "Input: the brake, 0 to 1, before any aid", EVERY_CAR]
    gear: Annotated[int, "i1", "The gear; −1 in reverse", EVERY_CAR]
    engine_rpm: Annotated[float, "f4", "Crankshaft speed", EVERY_CAR]
    slip_ratio_front: Annotated[float, "f4", "Front slip ratio: −1 locked, +1 at twice road speed"]
    slip_ratio_rear: Annotated[float, "f4", "Rear slip ratio: −1 locked, +1 at twice road speed"]
    slip_angle_front_rad: Annotated[float, "f4", "Front slip angle; negative in a left turn"]
    slip_angle_rear_rad: Annotated[float, "f4", "Rear slip angle; negative in a left turn"]
    load_front_n: Annotated[float, "f4", "Load on the front axle"]
    load_rear_n: Annotated[float, "f4", "Load on the rear axle"]
    brake_temp_front_c: Annotated[float, "f4", "Temperature of the front discs"]
    brake_temp_rear_c: Annotated[float, "f4", "Temperature of the rear discs"]
    lap: Annotated[int, "i4", "The lap being driven; 0 until the line is first crossed"]
    distance_m: Annotated[float, "f4", "Distance along the centre line from the start line"]
    tick: Annotated[int, "i8", "The row's number, from 0", EVERY_CAR]
    paddle: Annotated[int, "i1", "Input: +1 or −1 on the tick of a paddle's pull"]
    reverse: Annotated[int, "i1", "Input: 1 while reverse is asked for"]
    reset: Annotated[int, "i1", "Input: 1 on the tick that puts the car back on the track"]
    stalled: Annotated[int, "i1", "Input: 1 on the first tick after a stall or a lost controller"]
    left_m: Annotated[float, "f4", "Distance to the left of the centre line"]
    height_m: Annotated[float, "f4", "Height of the road under the car", EVERY_CAR, BLENDED]
    roll_rad: Annotated[
        float, "f4", "Angle of a rollover; 0 until the car rolls over", EVERY_CAR, BLENDED
    ]
    wheel_speed_front_mps: Annotated[float, "f4", "Speed of the front tread"]
    wheel_speed_rear_mps: Annotated[float, "f4", "Speed of the rear tread"]
    combined_slip_front: Annotated[
        float, "f4", "Front slip in any direction; 1 at peak grip", EVERY_CAR
    ]
    combined_slip_rear: Annotated[
        float, "f4", "Rear slip in any direction; 1 at peak grip", EVERY_CAR
    ]
    surface_front: Annotated[
        int, "i1", f"Surface under the front axle's middle: {_SURFACES}", EVERY_CAR
    ]
    surface_rear: Annotated[int, "i1", "Surface under the rear axle's middle", EVERY_CAR]
    aligning_torque_nm: Annotated[float, "f4", "Tyres' torque about the steering axis, to the left"]
    engine_torque_nm: Annotated[
        float, "f4", "Crankshaft torque; negative on the overrun", EVERY_CAR
    ]
    shifting: Annotated[int, "i1", "1 while the clutch is open for a shift"]
    abs_active: Annotated[int, "i1", "1 while ABS holds a brake back"]
    power_held_back: Annotated[int, "i1", "1 while traction control or the limiter acts"]
    lap_time_s: Annotated[float, "f4", "This lap's time so far"]
    lap_valid: Annotated[int, "i1", "0 once the whole car has left the track, or been reset"]
    sector_1_s: Annotated[float, "f4", "This lap's first sector; 0 until it is done"]
    sector_2_s: Annotated[float, "f4", "This lap's second sector; 0 until it is done"]
    laps_done: Annotated[int, "i4", "The number of laps that have counted", EVERY_CAR]
    last_lap_s: Annotated[float, "f4", "The time of the newest lap that counted"]
    position: Annotated[int, "i1", "Place in the field; 1 is the lead", EVERY_CAR]
    impacts: Annotated[int, "i4", "The number of impacts so far", EVERY_CAR]
    impact_mps: Annotated[float, "f4", "Closing speed of the newest impact", EVERY_CAR]
    impact_bearing_rad: Annotated[
        float, "f4", "Where that impact came from: 0 ahead, + to the left"
    ]
    impact_material: Annotated[
        int, "i1", "What it hit: 1 metal, 2 concrete, 3 wood, 4 a car", EVERY_CAR
    ]
    scrape_mps: Annotated[float, "f4", "Speed of sliding along a wall or a car"]
    jumps: Annotated[int, "i4", "Discontinuities so far; never interpolate across one", EVERY_CAR]
    audio_on: Annotated[int, "i1", "1 while sound is switched on and has a device"]
    audio_faults: Annotated[int, "i4", "Dry sound queues and lost sound devices so far"]
    force_nm: Annotated[float, "f4", "Torque asked of the wheel's motor, to the left"]
    late_us: Annotated[float, "f4", "How long after its time the tick began"]
    state_hash: Annotated[int, "u4", "A hash of every car's state"]
    pitch_rad: Annotated[
        float,
        "f4",
        "The body's pitch to the horizontal; positive nose down",
        EVERY_CAR,
        BLENDED,
        Formerly(0),
    ]
    body_roll_rad: Annotated[
        float,
        "f4",
        "The body's roll to the horizontal; positive left side up",
        EVERY_CAR,
        BLENDED,
        Formerly(0),
    ]
    pitch_rate_radps: Annotated[float, "f4", "Rate of pitching nose down", Formerly(0)]
    roll_rate_radps: Annotated[float, "f4", "Rate of rolling left side up", Formerly(0)]
    climb_mps: Annotated[float, "f4", "Vertical velocity, upwards", Formerly(0)]
    az_mps2: Annotated[
        float,
        "f4",
        "Upward acceleration from road and air; 9.81 at rest on the level",
        Formerly(9.81),
    ]
    surface_front_left: Annotated[
        int, "i1", "Surface under the front left wheel", EVERY_CAR, Formerly("surface_front")
    ]
    surface_front_right: Annotated[
        int, "i1", "Surface under the front right wheel", EVERY_CAR, Formerly("surface_front")
    ]
    surface_rear_left: Annotated[
        int, "i1", "Surface under the rear left wheel", EVERY_CAR, Formerly("surface_rear")
    ]
    surface_rear_right: Annotated[
        int, "i1", "Surface under the rear right wheel", EVERY_CAR, Formerly("surface_rear")
    ]
    load_front_left_n: Annotated[float, "f4", "Load on the front left wheel", Formerly(0)]
    load_front_right_n: Annotated[float, "f4", "Load on the front right wheel", Formerly(0)]
    load_rear_left_n: Annotated[float, "f4", "Load on the rear left wheel", Formerly(0)]
    load_rear_right_n: Annotated[float, "f4", "Load on the rear right wheel", Formerly(0)]
    fx_front_n: Annotated[float, "f4", "Front tyres' force, along their wheels", Formerly(0)]
    fy_front_n: Annotated[
        float, "f4", "Front tyres' force, to the left of their wheels", Formerly(0)
    ]
    fx_rear_n: Annotated[float, "f4", "Rear tyres' force, along their wheels", Formerly(0)]
    fy_rear_n: Annotated[float, "f4", "Rear tyres' force, to the left of their wheels", Formerly(0)]
    tipping: Annotated[int, "i1", "1 while both inner wheels are off the road", Formerly(0)]
    stability_active: Annotated[int, "i1", "1 while stability control acts", Formerly(0)]
    drs: Annotated[int, "i1", "1 while the rear wing is open", Formerly(0)]
    energy_j: Annotated[
        float,
        "f8",
        "Used so far: at the crankshaft, or from a battery less what came back",
        Formerly(0),
    ]
    drs_button: Annotated[int, "i1", "Input: 1 while the rear wing is asked to open", Formerly(0)]
    brake_bias_shift: Annotated[
        float, "f8", "Input: added to the front's share of braking", Formerly(0)
    ]
    traction_control_shift: Annotated[
        float, "f8", "Input: added to traction control's level", Formerly(0)
    ]
    grip_loss_front: Annotated[
        float, "f8", "Input: the share of the front tyres' grip that a study takes", Formerly(0)
    ]
    grip_loss_rear: Annotated[
        float, "f8", "Input: the share of the rear tyres' grip that a study takes", Formerly(0)
    ]
    rival_order: Annotated[
        int,
        "i1",
        "Input: the first rival is to 0 race, 1 lead, 2 brake, 3 or 4 draw alongside on the left or"
        " right, 5 follow",
        Formerly(0),
    ]
    clock_s: Annotated[
        float, "f8", "The computer's monotonic clock at the tick; 0 in a headless run", Formerly(0)
    ]
    resumed: Annotated[int, "i1", "1 on the first tick after any pause", Formerly(0)]
    stimulus: Annotated[int, "i1", "1 while the detection task's stimulus is on", Formerly(0)]
    response: Annotated[int, "i1", "1 on the tick of a press of the response button", Formerly(0)]
    event: Annotated[int, "i4", "The number of a study's timed event, while it lasts", Formerly(0)]
    behind_s: Annotated[
        float, "f4", "Estimated time behind the leader, with penalties", EVERY_CAR, Formerly(0)
    ]
    penalty_s: Annotated[float, "f4", "Time penalties so far", EVERY_CAR, Formerly(0)]
    jumped_start: Annotated[int, "i1", "1 if the car moved before the lights went out", Formerly(0)]
    excursions: Annotated[int, "i4", "Breaches of track limits in a race so far", Formerly(0)]
    flag: Annotated[int, "i1", "The flag shown: 0 none, 1 yellow, 2 blue, 3 chequered", Formerly(0)]
    slipstream: Annotated[float, "f4", "The share of drag that cars ahead spare it", Formerly(0)]
    broken: Annotated[
        int, "i1", "Parts lost, added up: 1 the front, 2 the rear, 4 wheels", EVERY_CAR, Formerly(0)
    ]


def _hints(declaration: type) -> dict[str, Any]:
    return typing.get_type_hints(declaration, include_extras=True)


def marked(mark: object) -> tuple[str, ...]:
    return tuple(name for name, hint in _hints(Row).items() if mark in hint.__metadata__)


if TYPE_CHECKING:
    _OfEveryCar = Row
else:
    _shared = {name: hint for name, hint in _hints(Row).items() if EVERY_CAR in hint.__metadata__}
    _OfEveryCar = type("_OfEveryCar", (), {"__annotations__": _shared})


class CarSample(_OfEveryCar):
    """Any car, on every tenth tick: the channels that are marked `EVERY_CAR`, and these."""

    car: Annotated[int, "i1", "The car's number; 0 is the driver's"]
    best_lap_s: Annotated[float, "f4", "Its best valid lap; 0 until there is one"]
    finish_s: Annotated[float, "f8", "When it finished its last lap; 0 until then"]


_UNITS = {
    "s": "s", "us": "µs", "m": "m", "mps": "m/s", "mps2": "m/s²", "rad": "rad", "radps": "rad/s",
    "rpm": "rpm", "n": "N", "nm": "N·m", "c": "°C", "j": "J",
}  # fmt: skip


def unit_of(channel: str) -> str:
    return _UNITS.get(channel.rpartition("_")[2], "")


def meanings(declaration: type) -> dict[str, str]:
    return {name: hint.__metadata__[1] for name, hint in _hints(declaration).items()}


@functools.cache
def stand_ins() -> dict[str, str | float]:
    marks = ((name, mark) for name, hint in _hints(Row).items() for mark in hint.__metadata__)
    return {name: mark.source for name, mark in marks if isinstance(mark, Formerly)}
