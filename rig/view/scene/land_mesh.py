"""The land beyond the barriers: hills, or a level lawn that follows the camera."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.cameras import View
from rig.view.scene.chunks import Chunks
from rig.view.scene.gl import Mesh
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.textures import LAYERS, TEXTURES
from rig.view.scene.triangles import WIDTHS, Triangles, quads, rings, sunlight, vertices
from track.circuit import Circuit
from track.path import beside, search_tree
from track.surfaces import NUMBERS, SURFACES, Surface

_SHADE = 0.93  # a little darker than the mown verges
_WOODS, _EARTH = np.array([0.42, 0.6, 0.62]), np.array([1.25, 0.85, 1.2])  # as tints of grass
_ALWAYS_M, _CELL_M = 60_000, 280.0


class Land:
    def __init__(self, circuit: Circuit, origin: Floats, outdoors: Outdoors) -> None:
        surface = SURFACES[NUMBERS[circuit.spec.theme.verge]]
        self._outdoors = outdoors
        self._repeat_m = TEXTURES[surface.texture].width_m or 1.0
        self._mesh: Chunks | Mesh
        if len(circuit.landscape.triangles):
            self._mesh = Chunks(_hills(circuit, surface, origin), _ALWAYS_M, _CELL_M)
        else:
            level_m = circuit.road["height_m"].min() - 0.04
            lawn = rings([0, 30, 120, 500, 2000, 8500], [level_m] * 6, 12)
            uv, tint = lawn[..., :2] / self._repeat_m, _SHADE * np.array(surface.tint)
            self._mesh = Mesh(quads(lawn, uv, surface.texture, tint, (0, 0, 1)), WIDTHS)

    def draw(self, view: View) -> None:
        if isinstance(self._mesh, Chunks):
            self._mesh.draw(view)
            return
        self._outdoors.set("shift", *(at - at % self._repeat_m for at in view.eye[:2]))
        self._mesh.draw()
        self._outdoors.set("shift", 0, 0)

    def delete(self) -> None:
        self._mesh.delete()


def _hills(circuit: Circuit, surface: Surface, origin: Floats) -> Triangles:
    land, theme = circuit.landscape, circuit.spec.theme
    points = land.points - (*origin, 0)
    corners = points[land.triangles]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = np.zeros_like(points) + (0, 0, 1e-6)
    np.add.at(normals, land.triangles, faces[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    light = _SHADE * (sunlight(normals) / sunlight(np.array([0, 0, 1.0]))) ** 1.6
    tint = np.ones((len(points), 3)) * surface.tint
    if surface.texture == "grass":  # far-off woods are only a colour, and steep banks are bare
        away_m = search_tree(beside(circuit.road[::10])).query(land.points[:, :2])[0]
        draws = np.random.default_rng(0).random(len(points))
        wooded = np.clip(away_m / 160 - 0.2, 0, 1) * np.clip(
            theme.plants_per_km / 300 - 2 * draws, 0, 1
        )
        tint += wooded[:, None] * (_WOODS - 1)
        tint += np.clip(4 * (0.85 - normals[:, 2:]), 0, 1) * (_EARTH - tint)
    uv = points[:, :2] / (TEXTURES[surface.texture].width_m or 1.0)
    return vertices(points, uv, LAYERS[surface.texture], tint * light[:, None])[land.triangles]
