"""Cones, standing or felled. Each fall is a closed form, so a replay shows the same."""

import math
from collections.abc import Mapping

import numpy as np

from rig.base.records import Floats
from rig.view.cone_falls import Fall
from rig.view.scene import car_instances as column
from rig.view.scene import car_parts as parts
from rig.view.scene.effects import SPRITE_WIDTHS, sprite_vertices
from rig.view.scene.gl import InstancedMesh, Mesh
from rig.view.scene.road_marks import MARK_HEIGHT_M
from rig.view.scene.textures import LAYERS
from rig.world.channels import Row
from track.circuit import Circuit
from track.path import beside
from track.scenery.cones import cones_among
from track.scenery.objects import parts_of

_SEEN_WITHIN_M, _SHADOWED_WITHIN_M = 350.0, 60.0
_TOPPLE_S, _SLIDE_S, _SHARE_OF_SPEED, _MOST_MPS = 0.35, 0.4, 0.5, 12.0
_BY_THE_DRIVER_M, _RIVALS_MPS = 5.0, 12.0


class Cones:
    """A circuit's cones. One mesh serves each size of them."""

    def __init__(self, circuit: Circuit, origin: Floats, fine: bool) -> None:
        cones = parts_of(cones_among(circuit.scenery))
        self._road = circuit.road
        self._origin = origin
        self._land = circuit.landscape
        self._sizes_m, self._kinds = np.unique(cones.size_m, axis=0, return_inverse=True)
        self._meshes = [
            InstancedMesh(
                _cone(size_m[1], size_m[2], 12 if fine else 6), parts.WIDTHS, column.RIGID_WIDTHS
            )
            for size_m in self._sizes_m
        ]
        self._standing = np.zeros((len(cones.owner), sum(column.RIGID_WIDTHS)), np.float32)
        self._standing[:, :2], self._standing[:, 2] = cones.centre_m - origin, cones.base_m
        self._standing[:, column.PAINT], self._standing[:, column.OPACITY] = cones.colour, 1
        stripes = np.where(cones.colour[:, 1:2] > 0.7, 0.05, 0.95)
        self._standing[:, column.TRIM] = stripes
        self._throws: dict[tuple[int, Fall], tuple[complex, float]] = {}
        self._shown: list[parts.Part] = []
        self._shadows = Mesh(np.zeros(0), SPRITE_WIDTHS)
        self._shadowed: Floats = np.zeros((0, 3))

    def update(self, falls: Mapping[int, Fall], row: Row) -> None:
        """Poses the cones near the car. `falls` are by the cones' numbers."""
        if not self._meshes:
            return
        instances = self._standing.copy()
        for number, fall in falls.items():
            if fall.time_s <= row.time_s and number <= len(instances):
                self._topple(instances[number - 1], number, fall, row.time_s - fall.time_s)
        apart_m = np.abs(instances[:, :2] - ((row.x_m, row.y_m) - self._origin)).max(axis=1)
        self._shadowed = instances[apart_m < _SHADOWED_WITHIN_M, :3]
        self._shadowed[:, 2] = self._standing[apart_m < _SHADOWED_WITHIN_M, 2]
        is_near = apart_m < _SEEN_WITHIN_M
        self._shown = [instances[is_near & (self._kinds == n)] for n in range(len(self._meshes))]

    def draw(self) -> None:
        for mesh, instances in zip(self._meshes, self._shown):
            mesh.draw_instances(instances)

    def draw_shadows(self, sun: Floats) -> None:
        """Draws a soft patch on the far side of each cone, where there is no map of shadows."""
        if not len(self._shadowed):
            return
        away = -complex(*sun[:2]) / max(sun[2], 0.4) * self._sizes_m[:, 2].mean() / 3
        sprites = np.zeros((len(self._shadowed), sum(SPRITE_WIDTHS)))
        sprites[:, :3] = self._shadowed + (away.real, away.imag, 2 * MARK_HEIGHT_M)
        sprites[:, 3:11] = abs(away) + 0.18, 0.17, np.angle(away), LAYERS["disc"], 0, 0, 0.02, 0.5
        self._shadows.vertices.replace(sprite_vertices(sprites))
        self._shadows.draw(6 * len(sprites))

    def delete(self) -> None:
        for mesh in (*self._meshes, self._shadows):
            mesh.delete()

    def _topple(self, instance: Floats, number: int, fall: Fall, age_s: float) -> None:
        if (number, fall) not in self._throws:
            self._throws[number, fall] = self._throw(instance, fall)
        thrown_m, rise_m = self._throws[number, fall]
        _, width_m, height_m = self._sizes_m[self._kinds[number - 1]]
        slid, toppled = 1 - math.exp(-age_s / _SLIDE_S), min(age_s / _TOPPLE_S, 1.0)
        tilt_rad = toppled * (math.pi / 2 + math.atan(0.4 * width_m / height_m))  # on to its tip
        hop_m = 0.15 * abs(thrown_m) * toppled * (1 - toppled)
        up_m = rise_m * slid + hop_m + width_m / 2 * math.sin(tilt_rad)
        instance[column.PLACE] += thrown_m.real * slid, thrown_m.imag * slid, up_m
        spun_rad = (-1) ** number * (1.4 + math.sin(number) / 2)  # so that each lies its own way
        instance[column.YAW] = np.angle(thrown_m) + slid * spun_rad
        instance[column.PITCH] = tilt_rad

    def _throw(self, instance: Floats, fall: Fall) -> tuple[complex, float]:
        """Returns how far a cone slides, ahead of the car and away from it, and how far up."""
        place_m = complex(*(instance[:2] + self._origin))
        road = self._road[np.abs(beside(self._road) @ [1, 1j] - place_m).argmin()]
        heading = complex(road.cos_heading, road.sin_heading)
        from_m, velocity_mps = fall.place_m, fall.velocity_mps
        if abs(place_m - from_m) > _BY_THE_DRIVER_M:  # so a rival hit it
            from_m, velocity_mps = complex(road.x_m, road.y_m), _RIVALS_MPS * heading
        way = np.angle(velocity_mps)
        way += math.copysign(0.45, ((place_m - from_m) * np.exp(-1j * way)).imag)
        thrown_m = min(_SHARE_OF_SPEED * abs(velocity_mps), _MOST_MPS) * _SLIDE_S * np.exp(1j * way)
        places_m = np.array([place_m, place_m + thrown_m])
        heights_m = self._land.heights_m(np.column_stack([places_m.real, places_m.imag]))
        return complex(thrown_m), float(heights_m[1] - heights_m[0])


def _cone(width_m: float, height_m: float, sides: int) -> Floats:
    """Builds a cone with a stripe, on a square foot."""
    radii_m = width_m * np.array([0.36, 0.245, 0.17, 0.06, 0])[:, None]
    heights_m = height_m * np.array([0.05, 0.42, 0.65, 1, 1])[:, None]
    angles = np.linspace(0, -2 * np.pi, sides + 1)
    grid = np.dstack(
        np.broadcast_arrays(radii_m * np.cos(angles), radii_m * np.sin(angles), heights_m)
    )
    finishes = np.repeat([parts.PAINT, parts.TRIM, parts.PAINT, parts.PAINT], sides, axis=0)
    half_m = -0.45 * width_m, 0.45 * width_m
    foot = parts.box(half_m, half_m, (0, 0.06 * height_m), parts.PAINT)
    return np.concatenate([parts.surface(grid, finishes), foot])
