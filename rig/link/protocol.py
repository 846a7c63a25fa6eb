"""The external controller's two packets, version 1. `docs/links.md` describes them."""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

VERSION = 1
LOCK_STEP, LAST = 1, 2  # a state's flags

# A state's floats, in order, and the standard deviation of each at a noise of 1
SIGNALS = {
    "driver_steer_rad": 0.0, "driver_throttle": 0.0, "driver_brake": 0.0,
    "vx_mps": 0.1, "vy_mps": 0.05, "yaw_rate_radps": 0.005, "ax_mps2": 0.1, "ay_mps2": 0.1,
    "wheel_speed_front_mps": 0.1, "wheel_speed_rear_mps": 0.1, "engine_rpm": 10.0, "gear": 0.0,
    "x_m": 0.05, "y_m": 0.05, "yaw_rad": 0.002, "distance_m": 0.05, "left_m": 0.03,
    "askew_rad": 0.002, "curvature_per_m": 0.0, "sharpest_ahead_per_m": 0.0,
}  # fmt: skip
_STATE, _COMMAND = struct.Struct(f"<4sHHI{len(SIGNALS)}f"), struct.Struct("<4sHHI3f")


class Command(NamedTuple):
    tick: int  # of the state that it answers
    adds: int  # bits 0 to 2: add that control to the driver's, rather than replace it
    controls: tuple[float, float, float]


def pack_state(tick: int, flags: int, signals: Sequence[float]) -> bytes:
    return _STATE.pack(b"APXS", VERSION, flags, tick, *signals)


def parse_command(packet: bytes) -> Command | str:
    """Or else the name of what is wrong with it."""
    if len(packet) < _COMMAND.size:
        return "short"
    magic, version, adds, tick, steer_rad, throttle, brake = _COMMAND.unpack_from(packet)
    if (magic, version, len(packet)) != (b"APXC", VERSION, _COMMAND.size):
        return "foreign"
    if not math.isfinite(steer_rad + throttle + brake):
        return "non_finite"
    return Command(tick, adds, (steer_rad, throttle, brake))
