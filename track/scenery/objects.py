"""Scenery that has been put somewhere, and its parts in the track's coordinates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.records import Floats
from track.road import Clearance
from track.scenery.kinds import KINDS, Size

HEADROOM_M = 4.5  # a part this high may hang over the road
_ROAD_GAP_M = 0.4


class Placed(NamedTuple):
    kind: str
    x_m: float
    y_m: float
    yaw_rad: float
    size_m: Size
    base_m: float = 0.0
    on_road_level: bool = False  # it follows one branch over or under a crossover


class Parts(NamedTuple):
    """Columns, with a row for each part of each object."""

    owner: NDArray[np.intp]
    shape: NDArray[np.str_]
    texture: NDArray[np.str_]
    colour: Floats
    size_m: Floats
    centre_m: Floats
    yaw_rad: Floats
    base_m: Floats
    above_base_m: Floats
    material: NDArray[np.intp]


def parts_of(objects: Sequence[Placed]) -> Parts:
    rows = []
    for owner, (name, x_m, y_m, yaw_rad, size_m, base_m, _) in enumerate(objects):
        kind = KINDS[name]
        cosine = math.cos(yaw_rad)
        sine = math.sin(yaw_rad)
        for part in kind.parts(*size_m):
            east_m = part.x_m * cosine - part.y_m * sine
            north_m = part.x_m * sine + part.y_m * cosine
            looks = part.shape, part.texture, part.colour, part.size_m
            pose = (x_m + east_m, y_m + north_m), yaw_rad, base_m, part.bottom_m
            rows.append((owner, *looks, *pose, int(kind.material)))
    if not rows:
        return Parts._make(column[:0] for column in parts_of([Placed("tree", 0, 0, 0, (1, 1, 1))]))
    return Parts(*map(np.array, zip(*rows)))


def on_the_road(objects: Sequence[Placed], clearance: Clearance) -> NDArray[np.bool_]:
    """Which objects stand on any part of the road, or hang low over it."""
    parts = parts_of(objects)
    blocking = np.zeros(len(objects), bool)
    levelled = np.array([placed.on_road_level for placed in objects], bool)[parts.owner]
    for by_level in (False, True):
        low = np.flatnonzero(
            (levelled == by_level) & (by_level | (parts.above_base_m < HEADROOM_M))
        )
        reach_m = np.hypot(*parts.size_m[low, :2].T) / 2
        near = low[clearance.gap_m(parts.centre_m[low]) < reach_m + 3]
        part, points = _outlines(parts, near)
        gap_m = clearance.gap_m(points, parts.base_m[part] if by_level else None)
        blocking[parts.owner[part[gap_m < _ROAD_GAP_M]]] = True
    return blocking


def _outlines(parts: Parts, chosen: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
    """Points round each chosen part's footprint, about 2 m apart at most, and whose they are."""
    per_side = np.ceil(parts.size_m[chosen, :2].max(axis=1) / 2).astype(int)
    part, count = np.repeat(chosen, 4 * per_side), np.repeat(per_side, 4 * per_side)
    number = np.arange(len(part)) - np.repeat(np.cumsum(4 * per_side) - 4 * per_side, 4 * per_side)
    square = (0.5 + 1j * (number % count / count - 0.5)) * 1j ** (number // count)
    local = square.real * parts.size_m[part, 0] + 1j * square.imag * parts.size_m[part, 1]
    turned = local * np.exp(1j * parts.yaw_rad[part])
    return part, parts.centre_m[part] + np.column_stack([turned.real, turned.imag])
