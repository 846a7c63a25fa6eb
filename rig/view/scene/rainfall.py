"""Falling rain, and spray behind cars. Each path is a closed form, so a replay shows the same."""

import math
from collections.abc import Sequence

import numpy as np

from rig.base.records import Floats, Records
from rig.view.scene.cameras import View
from rig.view.scene.gl import InstancedMesh
from rig.view.scene.outdoors import Outdoors, Wet
from rig.world.attitude import ground_slope
from rig.world.channels import CarSample, Row
from rig.world.showers import Shower

_FALL_MPS, _GATHERING_S = 7.5, 90.0
_RIDES_WITHIN_M = 20.0  # a camera that is nearer to the car moves with it
_SPRAYS_FROM_MPS, _SPRAYS_FULLY_MPS = 6.0, 55.0
_PLUME_WIDTHS = (4, 4, 2)


def wet_at(row: Row, showers: Sequence[Shower]) -> Wet:
    """Returns the weather that is seen. Clouds gather before a shower, so a driver is warned."""
    time_s = float(row.time_s)
    apart_s = min(
        (max(start_s - time_s, time_s - end_s) for start_s, end_s, _ in showers), default=math.inf
    )
    threat = min(max(1 - apart_s / _GATHERING_S, 0), 1)
    return Wet(float(row.rain), float(row.wetness_line), float(row.wetness_off_line), threat)


class Rainfall:
    def __init__(self, outdoors: Outdoors, origin: Floats, fine: bool) -> None:
        self._outdoors, self._origin = outdoors, origin
        self._drops = InstancedMesh(_squares(7000 if fine else 500), (4,), (3,))
        self._puffs = InstancedMesh(_squares(40 if fine else 8), (4,), _PLUME_WIDTHS)
        self._most_plumes, self._sight_m = (20, 450.0) if fine else (3, 150.0)
        self._plumes = np.zeros((0, sum(_PLUME_WIDTHS)), np.float32)

    def update(self, row: Row, cars: Records[CarSample]) -> None:
        self._row = row
        wetness = cars["wetness"]
        self._plumes = self._plumes[:0]
        if not wetness.any():
            return
        velocity_mps = (cars["vx_mps"] + 1j * cars["vy_mps"]) * np.exp(1j * cars["yaw_rad"])
        speed_mps = np.abs(velocity_mps)
        thrown = ((speed_mps - _SPRAYS_FROM_MPS) / _SPRAYS_FULLY_MPS).clip(0, 1)
        # A road that is only damp has no water to spare.
        strength = np.sqrt(thrown) * (1.25 * wetness - 0.15).clip(0, 1) * (cars["roll_rad"] == 0)
        slope = ground_slope(cars["yaw_rad"], cars["pitch_rad"], cars["body_roll_rad"])
        plumes = np.array([
            cars["x_m"] - self._origin[0], cars["y_m"] - self._origin[1], cars["height_m"],
            strength, np.angle(velocity_mps), speed_mps, cars["yaw_rate_radps"], cars["car"],
            slope.real, slope.imag,
        ], np.float32).T  # fmt: skip
        self._plumes = plumes[strength > 0]

    def draw(self, view: View) -> None:
        """Draws over the scene, with blending."""
        if len(self._plumes):
            inside_m = view.planes[:, :3] @ self._plumes[:, :3].T + view.planes[:, 3:]
            seen = np.flatnonzero((inside_m.min(axis=0) > -30) & (inside_m[2] < self._sight_m))
            ahead_m = inside_m[2, seen]  # a car that is behind the eye matters least
            nearest = seen[np.argsort(np.where(ahead_m < -1, np.inf, ahead_m))[: self._most_plumes]]
            self._outdoors.use("spray")
            self._puffs.draw_instances(self._plumes[nearest[::-1]])
        if self._outdoors.wet.rain:
            row, origin = self._row, self._origin
            at_m = row.x_m - origin[0], row.y_m - origin[1], row.height_m
            met_mps = complex(row.wind_east_mps, row.wind_north_mps)
            if math.dist(at_m, view.eye) < _RIDES_WITHIN_M:
                met_mps -= complex(row.vx_mps, row.vy_mps) * np.exp(1j * row.yaw_rad)
            shower = met_mps.real, met_mps.imag, -_FALL_MPS
            self._outdoors.use("drops")
            self._drops.draw_instances(np.array([shower], np.float32))

    def delete(self) -> None:
        self._drops.delete()
        self._puffs.delete()


def _squares(count: int) -> Floats:
    """Returns the corners of that many squares, each with a share from 0 to 1, and −1 or 1."""
    corners = np.tile([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)], (count, 1))
    numbers = np.arange(count).repeat(6)
    return np.column_stack([corners, (numbers + 0.5) / count, (-1) ** numbers])
