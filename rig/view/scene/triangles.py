"""Fixed geometry as `[triangle, corner, value]`.

The values are x y z, u v layer, r g b a, the normal, and how much it is on the racing line. A
colour is the surface's own, as the screen would show it in the sun: the shaders light it.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rig.base.records import Floats
from rig.view.scene.textures import LAYERS

Triangles = NDArray[np.float32]
WIDTHS = (3, 3, 4, 4)
COLOUR, NORMAL = slice(6, 9), slice(10, 13)
UP = (0.0, 0.0, 1.0)
NONE: Triangles = np.zeros((0, 3, sum(WIDTHS)), np.float32)


def vertices(
    points: Floats,
    uv: ArrayLike,
    layer: ArrayLike,
    colour: ArrayLike,
    normal: ArrayLike = UP,
    on_line: ArrayLike = 0.0,
) -> Triangles:
    """Packs vertices. Each argument broadcasts against the points, and alpha may be left out."""
    colour = np.asarray(colour)
    made = np.ones((*points.shape[:-1], sum(WIDTHS)), np.float32)
    made[..., :3], made[..., 3:5], made[..., 5] = points, uv, layer
    made[..., 6 : 6 + colour.shape[-1]] = colour
    made[..., 10:13], made[..., 13] = normal, on_line
    return made


def quads(
    corners: Floats,
    uv: ArrayLike,
    texture: str,
    colour: ArrayLike,
    facing: ArrayLike,
    normal: ArrayLike | None = None,
    on_line: ArrayLike = 0.0,
) -> Triangles:
    """Builds triangles from `[quad, corner, xyz]`, to be seen from the side of `facing`.

    Without a `normal`, each quad is lit as the flat face that it is.
    """
    face = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    towards = (face * facing).sum(axis=1)
    if normal is None:
        scale = np.sign(towards) / np.maximum(np.linalg.norm(face, axis=1), 1e-12)
        normal = (face * scale[:, None])[:, None]
    made = vertices(corners, uv, LAYERS[texture], colour, normal, on_line)
    made[towards < 0] = made[towards < 0, ::-1]
    return halved(made[np.abs(towards) > 1e-6])


def halved(corners: Floats) -> Floats:
    """Returns two triangles for each quad of `[..., corner, value]`."""
    return corners[..., [[0, 1, 2], [0, 2, 3]], :].reshape(-1, 3, corners.shape[-1])


def rings(radii: ArrayLike, heights: ArrayLike, sides: int) -> Floats:
    """Returns the quads of a surface turned about z."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    radius, height = np.asarray(radii)[:, None], np.asarray(heights)[:, None]
    return grid_quads(
        np.dstack(np.broadcast_arrays(radius * np.cos(angles), radius * np.sin(angles), height))
    )


def grid_quads(grid: Floats) -> Floats:
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    return corners.reshape(-1, 4, grid.shape[2])
