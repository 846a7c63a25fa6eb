"""Upright pictures with their edges cut out: plants and people."""

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.painting import people as sheet
from rig.view.scene.scenery_mesh import unit
from rig.view.scene.textures import LAYERS
from rig.view.scene.triangles import NONE, Triangles, vertices

_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)
_SPIRE = _CORNERS + (0.5 - _CORNERS) * _CORNERS[:, 1:] * (0.9, 0)  # which spares clear pixels
_MARGIN = 0.004  # or filtering would bring in the opposite edge
SEATED_M = 0.75  # how much lower a person's head is for sitting


def _cards(
    feet: Floats, yaw_rad: Floats, size_m: Floats, outline: Floats = _CORNERS
) -> tuple[Floats, Floats]:
    """Returns each card's corners, and its direction."""
    along = np.column_stack([np.cos(yaw_rad), np.sin(yaw_rad), 0 * yaw_rad])[:, None]
    corners = feet[:, None] + along * (outline[..., :1] - 0.5) * size_m[:, None, :1]
    corners[..., 2] += outline[..., 1] * size_m[:, 1:]
    return corners, along


def plants(
    feet: Floats, size_m: Floats, species: ArrayLike, planes: int, rng: np.random.Generator
) -> Triangles:
    """Builds plants of crossed cards, each of a width and height, and a shade of its own."""
    yaw_rad, made = rng.uniform(0, 2 * np.pi, len(feet)), []
    shade, warmth = rng.uniform(0.82, 1.1, len(feet)), rng.normal(0, 0.06, len(feet))
    tint = (shade[:, None] + np.outer(warmth, (1.3, 0.3, 0)))[:, None]
    layers = np.reshape(species, (-1, 1))
    outline = np.where((layers == LAYERS["spruce"])[..., None], _SPIRE, _CORNERS)
    uv = _MARGIN + (1 - 2 * _MARGIN) * outline
    for plane in range(planes):
        corners, along = _cards(feet, yaw_rad + plane * (np.pi + np.pi / planes), size_m, outline)
        normals = along * (_CORNERS[:, :1] - 0.5) * 1.6  # out of the crown, as if it were round
        normals[..., 2] = 0.35 + 0.65 * _CORNERS[:, 1]
        made.append(vertices(corners, uv, layers, tint, unit(normals)))
    return np.concatenate(made).reshape(-1, *NONE.shape[1:])


def wood_edges(
    starts: Floats, ends: Floats, tall_m: Floats, texture: str, rng: np.random.Generator
) -> Triangles:
    """Builds a row of distant trees between each pair of points on the ground."""
    corners = starts[:, None] + (ends - starts)[:, None] * _CORNERS[:, :1]
    corners[..., 2] += _CORNERS[:, 1] * tall_m[:, None] - 1.5
    uv = np.tile(_MARGIN + 0.985 * _CORNERS, (len(starts), 1, 1))
    uv[..., 0] *= (np.linalg.norm(ends - starts, axis=1) / tall_m / 4)[:, None]
    uv[..., 0] += rng.random((len(starts), 1))
    tint = rng.uniform(0.8, 1.05, (len(starts), 1, 1)) * np.ones(3)
    return vertices(corners, uv, LAYERS[texture], tint).reshape(-1, *NONE.shape[1:])


def files_of_people(starts: Floats, ends: Floats, rng: np.random.Generator) -> Triangles:
    """Builds people seated in a line between each pair of points, on one card."""
    corners = starts[:, None] + (ends - starts)[:, None] * _CORNERS[:, :1]
    corners[..., 2] += _CORNERS[:, 1] * (sheet.CELL_M[1] - SEATED_M)
    across = np.round(np.linalg.norm(ends - starts, axis=1) / sheet.CELL_M[0])[:, None]
    up = np.interp(_CORNERS[:, 1], [0, 1], [SEATED_M / sheet.CELL_M[1], 0.97])
    grid = sheet.ACROSS, sheet.UP
    within = np.dstack(np.broadcast_arrays(across * _CORNERS[:, 0], up))
    uv = (rng.integers(grid, size=(len(starts), 1, 2)) + within) / grid
    return vertices(corners, uv, LAYERS["people"], (0.85,) * 3).reshape(-1, *NONE.shape[1:])


def spectators(
    feet: Floats, yaw_rad: ArrayLike, rng: np.random.Generator, sunk_m: ArrayLike = 0.0
) -> Triangles:
    """Builds people, less the lowest `sunk_m`. Each looks their own way, so none is a streak."""
    count, sunk_m = len(feet), np.broadcast_to(sunk_m, len(feet))
    size_m = rng.uniform(0.9, 1.04, (count, 1)) * (sheet.CELL_M - np.outer(sunk_m, (0, 1)))
    yaw_rad = yaw_rad + rng.choice([-1, 1], count, p=(0.3, 0.7)) * rng.uniform(0.3, 1.2, count)
    corners, along = _cards(feet, yaw_rad, size_m)
    within = np.tile(_CORNERS, (count, 1, 1))
    within[..., 1] = np.maximum(0.97 * within[..., 1], sunk_m[:, None] / sheet.CELL_M[1])
    grid = sheet.ACROSS, sheet.UP
    uv = (rng.integers(grid, size=(count, 1, 2)) + within) / grid
    normals = unit(np.cross(along, (0, 0, 1)) + (0, 0, 0.8))
    return vertices(corners, uv, LAYERS["people"], (1, 1, 1), normals).reshape(-1, *NONE.shape[1:])
