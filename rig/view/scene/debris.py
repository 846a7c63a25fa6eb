"""The parts that a crash throws off. Each flight is a closed form, so a replay shows the same."""

import math

import numpy as np

from rig.base.records import Floats, Records
from rig.view.scene import car_instances as column
from rig.view.scene import car_parts as parts
from rig.view.scene.bodies.shapes import Level, aerofoil
from rig.view.scene.bodies.wheels import WheelStyle, wheel
from rig.view.scene.gl import InstancedMesh
from rig.view.scene.liveries import LIVERIES
from rig.world.attitude import ground_slope
from rig.world.channels import CarSample
from rig.world.state import Broken
from vehicle.units import GRAVITY_MPS2

SHEDS_FROM_MPS = 7.0
_MOST_PIECES, _SLIDE_S, _BOUNCE = 240, 0.9, 0.35
_SHARD, _SCRAP, _WING, _WHEEL = range(4)
_LOST_WHEEL = WheelStyle(0.32, (0.3, 0.3), 0.6, 10, is_banded=False)


class Debris:
    def __init__(self, origin: Floats) -> None:
        shard = np.array(
            [[(0.16, 0, 0), (0.02, 0.1, 0.04)], [(-0.05, -0.09, 0.03), (-0.14, 0.04, 0)]]
        )
        shapes = (
            parts.surface(shard, parts.PAINT),
            parts.surface(0.8 * shard, parts.CARBON),
            aerofoil(
                [(y_m, 0.2, 0.04, -0.22, 0.12) for y_m in (-0.55, 0.55)], parts.TRIM, Level.NEAR
            ),
            wheel(_LOST_WHEEL, 0.32, 0.3, Level.NEAR),
        )
        self._meshes = [InstancedMesh(one, parts.WIDTHS, column.RIGID_WIDTHS) for one in shapes]
        self._origin, self._time_s = origin, 0.0
        self._seen: Floats = np.zeros((0, 2), int)
        # A row for each: shape, car, birth, place, velocity, the ground's slope, and three spins
        self._pieces = np.zeros((0, 14))
        self._instances = np.zeros((0, sum(column.RIGID_WIDTHS)), np.float32)

    def update(self, cars: Records[CarSample], time_s: float) -> None:
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        before, self._seen = self._seen, np.column_stack([cars["impacts"], cars["broken"]])
        if elapsed_s < 0:
            self._pieces = self._pieces[self._pieces[:, 2] <= time_s]
        elif elapsed_s < 0.5 and before.shape == self._seen.shape:
            for index in np.flatnonzero((self._seen > before).any(axis=1)).tolist():
                self._shed(cars[index], index, int(self._seen[index, 1] & ~before[index, 1]))
        self._instances = self._flown() if len(self._pieces) else self._instances[:0]

    def draw(self) -> None:
        for shape, mesh in enumerate(self._meshes if len(self._instances) else ()):
            mesh.draw_instances(self._instances[self._pieces[:, 0] == shape])

    def delete(self) -> None:
        for mesh in self._meshes:
            mesh.delete()

    def _shed(self, car: CarSample, index: int, broken: int) -> None:
        count = min(int(car.impact_mps), 30) if car.impact_mps > SHEDS_FROM_MPS else 0
        shapes = [_SHARD, _SCRAP] * count
        if broken & Broken.WHEELS:
            shapes += [_WHEEL, _WHEEL]
        shapes += [_WING for part in (Broken.FRONT, Broken.REAR) if broken & part]
        rng, count = np.random.default_rng([index, int(car.impacts)]), len(shapes)
        moving = complex(car.vx_mps, car.vy_mps) * np.exp(1j * float(car.yaw_rad))
        slope = complex(ground_slope(car.yaw_rad, car.pitch_rad, car.body_roll_rad))
        burst_mps = math.sqrt(car.impact_mps)
        place = car.x_m - self._origin[0], car.y_m - self._origin[1], car.height_m
        velocity = rng.normal((moving.real, moving.imag, 0), burst_mps, (count, 3))
        velocity[:, 2] = rng.uniform(0.4, 1.6, count) * burst_mps
        fresh = np.zeros((count, 14))
        fresh[:, 0], fresh[:, 1:3] = shapes, (index, self._time_s)
        fresh[:, 3:6] = place + rng.normal(0, (0.8, 0.8, 0), (count, 3))
        fresh[:, 6:9], fresh[:, 9:11] = velocity, (slope.real, slope.imag)
        fresh[:, 11:] = rng.normal(0, 9, (count, 3))
        self._pieces = np.concatenate([self._pieces, fresh])[-_MOST_PIECES:]

    def _flown(self) -> Floats:
        """Returns each piece's pose now. It flies, bounces once and slides to rest."""
        pieces = self._pieces
        age_s, up_mps = self._time_s - pieces[:, 2], pieces[:, 8]
        flight_s = 2 * up_mps / GRAVITY_MPS2
        later_s = age_s - flight_s
        rise_m = np.maximum(
            age_s * (up_mps - GRAVITY_MPS2 * age_s / 2),
            later_s * (_BOUNCE * up_mps - GRAVITY_MPS2 * later_s / 2),
        )
        slid = 1 - np.exp(-age_s / _SLIDE_S)
        moved_m = pieces[:, 6:8] * (_SLIDE_S * slid)[:, None]
        airborne = np.clip(1 - age_s / ((1 + _BOUNCE) * flight_s), 0, 1)
        is_wheel = pieces[:, 0] == _WHEEL
        instances = np.zeros((len(pieces), sum(column.RIGID_WIDTHS)), np.float32)
        instances[:, :2] = pieces[:, 3:5] + moved_m
        instances[:, 2] = pieces[:, 5] + (moved_m * pieces[:, 9:11]).sum(axis=1) + rise_m.clip(0)
        instances[:, 2] += 0.02 + 0.14 * is_wheel
        instances[:, column.YAW] = pieces[:, 11] * slid
        looks = np.array([(*paint, 1, *trim, 0) for paint, trim in LIVERIES])
        instances[:, column.PAINT.start : column.SHOWN + 1] = looks[pieces[:, 1].astype(int)]
        instances[:, column.TILT] = pieces[:, 12:] * airborne[:, None]
        instances[:, column.ROLL] += math.pi / 2 * is_wheel  # it ends on its side
        return instances
