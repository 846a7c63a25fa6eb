"""A body's attitude, in the angles of ISO 8855: pitch is nose down, and roll is left side up."""

import math
from typing import Any

import numpy as np

from rig.base.records import Floats, Records
from track.stations import RoadStation


def to_world(yaw_rad: float, pitch_rad: float, roll_rad: float) -> Floats:
    """Returns a matrix whose columns are the body's axes: ahead, to the left, and up."""
    cy, sy = math.cos(yaw_rad), math.sin(yaw_rad)
    cp, sp = math.cos(pitch_rad), math.sin(pitch_rad)
    cr, sr = math.cos(roll_rad), math.sin(roll_rad)
    return np.array([
        (cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
        (sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
        (-sp, cp * sr, cp * cr),
    ])  # fmt: skip


def angles_of(axes: Floats) -> tuple[float, float, float]:
    """Returns the yaw, pitch and roll from which `to_world` would make these axes."""
    pitch_rad = math.atan2(-axes[2, 0], math.hypot(axes[0, 0], axes[1, 0]))
    return math.atan2(axes[1, 0], axes[0, 0]), pitch_rad, math.atan2(axes[2, 1], axes[2, 2])


def ground_slope(yaw_rad: Any, pitch_rad: Any, roll_rad: Any) -> Any:
    """Returns the rise under a body for each metre east, plus i times that for each north."""
    return (1j * np.tan(roll_rad) / np.cos(pitch_rad) - np.tan(pitch_rad)) * np.exp(1j * yaw_rad)


def lying_on(stations: Records[RoadStation], yaw_rad: Floats) -> tuple[Floats, Floats]:
    """Returns the pitch and roll of a body that stands on the road."""
    heading = stations["cos_heading"] + 1j * stations["sin_heading"]
    slope = (stations["grade"] + 1j * stations["bank_tan"]) * heading * np.exp(-1j * yaw_rad)
    return -np.arctan(slope.real), np.arctan(slope.imag / np.hypot(1, slope.real))
