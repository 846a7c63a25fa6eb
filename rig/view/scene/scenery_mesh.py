"""Scenery's parts as textured triangles, and copies of models that are made of them."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.painting.trackside import BOARD_M
from rig.view.scene.textures import ADVERTS, LAYERS, TEXTURES
from rig.view.scene.triangles import COLOUR, NONE, NORMAL, Triangles, halved, rings, vertices
from track.scenery.kinds import Part
from track.scenery.objects import Parts, Placed, parts_of

_NARROWEST_PICTURE_M = 0.62
_ROUND = ("post", "pole", "cone", "ball")
_WIDTHS_M, _HEIGHTS_M, _BAYS = np.array([one[1:4] for one in TEXTURES.values()]).T
_IS_ADVERT = np.isin(list(TEXTURES), ADVERTS)


@cache
def _unit_shape(name: str) -> Floats:
    """Builds a shape, wound to be seen from outside. It fills x and y from −½ to ½, and z to 1.

    A block is a box with no floor, a wall has no ends either, and a face is only the side at −y.
    """
    eighth = np.array([[0.5, 0.5, 0], [-0.5, 0.5, 0], [0, 0, 1]])
    back, left, face, right = sides = rings([1, 1], [0, 1], 4) @ eighth
    top = sides[:, 3]
    box = np.array([face, back, top, left, right, top[::-1] * (1, 1, 0)])
    wedge, hip = box.copy(), sides.copy()
    wedge[..., 2] *= wedge[..., 1] + 0.5
    hip[:, 2:, :2] *= 0.45, 0
    boulder = rings([0.45, 0.52, 0.45, 0.27, 0], [0, 0.4, 0.7, 0.92, 1], 7)
    boulder *= 1 + 0.13 * np.sin(boulder @ [[17, 7, 11], [5, 19, 13], [9, 3, 7]])
    faces = {
        "box": box,
        "block": box[:5],
        "wall": box[:3],
        "face": box[:1],
        "wedge": wedge,
        "hip": hip,
        "post": rings([0.5, 0.5], [0, 1], 5),
        "pole": rings([0.6, 0.6], [0, 1], 3),
        "cone": rings([0.5, 0], [0, 1], 8),
        "ball": boulder,
    }[name]
    triangles = halved(faces)
    return triangles[np.linalg.norm(_normals(triangles), axis=-1) > 1e-9].astype(np.float32)


def _normals(triangles: Floats) -> Floats:
    first = triangles[..., 0, :]
    return np.cross(triangles[..., 1, :] - first, triangles[..., 2, :] - first)


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-18)[..., None]


def turned(points: Floats, yaw_rad: ArrayLike) -> Floats:
    x, y, z = np.moveaxis(points, -1, 0)
    cosine, sine = (wave(yaw_rad, dtype=points.dtype) for wave in (np.cos, np.sin))
    return np.stack(np.broadcast_arrays(x * cosine - y * sine, x * sine + y * cosine, z), axis=-1)


def scenery_triangles(parts: Parts, origin: Floats) -> tuple[Triangles, Floats]:
    """Returns the triangles, and the number of each one's part."""
    made, numbers = [NONE], [np.zeros(0, int)]
    layers = np.array([LAYERS[texture] for texture in parts.texture.tolist()], int)
    feet = np.column_stack([parts.centre_m - origin, parts.base_m + parts.above_base_m])
    for shape in np.unique(parts.shape).tolist():
        chosen, outline = np.flatnonzero(parts.shape == shape), _unit_shape(shape)
        size_m, yaw_rad, slope, foot, colour = (
            column[chosen, None, None].astype(np.float32)
            for column in (parts.size_m, parts.yaw_rad, parts.slope, feet, parts.colour)
        )
        local, layer = outline * size_m, layers[chosen, None, None]
        faces = unit(_normals(outline)[:, None] / size_m)
        normals = faces
        if shape in _ROUND:
            normals = unit(faces + 2 * unit(outline * (1, 1, 0) / size_m))
        uv, face_m = _wrap_texture(layer, local, faces, size_m, parts.owner[chosen, None, None])
        if shape not in (*_ROUND, "hip"):
            rise = np.abs(faces[..., 2])
            is_bare = (
                (rise < 0.001) | (rise > 0.999)
                if shape == "wedge"
                else face_m < _NARROWEST_PICTURE_M
            )
            colour = colour * np.where(is_bare & (layer > 0), 0.62, 1)[..., None]
            layer = np.where(is_bare, LAYERS["plain"], layer)
        local[..., 2] += local[..., 0] * slope
        placed = vertices(
            turned(local, yaw_rad) + foot, uv, layer, colour, turned(normals, yaw_rad)
        )
        made.append(placed.reshape(-1, *NONE.shape[1:]))
        numbers.append(np.repeat(chosen, len(outline)))
    return np.concatenate(made), np.concatenate(numbers)


def _wrap_texture(
    layer: Floats, local: Floats, faces: Floats, size_m: Floats, owner: Floats
) -> tuple[Floats, Floats]:
    """Returns texture coordinates, upright and unmirrored in whole bays, and each face's width."""
    right = unit(faces[..., [1, 0, 2]] * (-1, 1, 0))
    face_m = np.maximum((np.abs(right) * size_m).sum(axis=-1), 1e-6)
    tall_m, bays = size_m[..., 2], _BAYS[layer]
    width_m = np.where(_IS_ADVERT[layer], tall_m * BOARD_M[0] / BOARD_M[1], _WIDTHS_M[layer])
    shown = np.maximum(np.round(bays * face_m / np.where(width_m > 0, width_m, np.inf)), 1)
    across = (((local * right).sum(axis=-1) / face_m + 0.5) * shown + owner % bays) / bays
    up = local[..., 2] / np.where(_HEIGHTS_M[layer] > 0, _HEIGHTS_M[layer], tall_m)
    return np.stack([across, up], axis=-1), face_m


def model(parts: list[Part]) -> Triangles:
    """Builds some parts round the origin."""
    at_origin = Placed("wall", 0, 0, 0, (1, 1, 1))
    return scenery_triangles(parts_of([at_origin], lambda _: parts), np.zeros(2))[0]


def copies(
    triangles: Triangles,
    places: ArrayLike,
    yaw_rad: ArrayLike = 0.0,
    scale: ArrayLike = (1, 1, 1),
    slope: ArrayLike = 0.0,
    tint: ArrayLike = (1, 1, 1),
) -> Triangles:
    """Returns a model at each place. The rest may be given once, or for each copy."""
    feet, scales, tints = (np.reshape(v, (-1, 1, 1, 3)).astype("f4") for v in (places, scale, tint))
    yaws, slopes = (np.reshape(v, (-1, 1, 1)).astype("f4") for v in (yaw_rad, slope))
    made = np.repeat(triangles[None], len(feet), axis=0)
    made[..., :3] *= scales
    made[..., 2] += made[..., 0] * slopes
    made[..., :3] = turned(made[..., :3], yaws) + feet
    made[..., NORMAL] = turned(made[..., NORMAL], yaws)
    made[..., COLOUR] *= tints
    return made.reshape(-1, *NONE.shape[1:])
