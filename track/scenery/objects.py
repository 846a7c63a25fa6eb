"""Scenery that has been put somewhere, and its parts in the track's coordinates."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.records import Floats
from track.road import Clearance
from track.scenery.kinds import KINDS, Part, Size

HEADROOM_M = 4.5  # a part this high may hang over the road
_ROAD_GAP_M = 0.4


class Placed(NamedTuple):
    kind: str
    x_m: float
    y_m: float
    yaw_rad: float
    size_m: Size
    base_m: float = 0.0
    overpass_m: float = -1.0  # of the branch of the road that it follows, if it follows one
    slope: float = 0.0  # its rise for each metre along it
    footing_m: float = 0.0  # how far its lowest parts reach down, to meet ground that falls away


class Parts(NamedTuple):
    """The parts of some objects, as columns with a row for each part."""

    owner: NDArray[np.intp]
    shape: NDArray[np.str_]
    texture: NDArray[np.str_]
    colour: Floats
    size_m: Floats
    centre_m: Floats
    yaw_rad: Floats
    base_m: Floats
    above_base_m: Floats
    slope: Floats
    material: NDArray[np.intp]  # 0 for what cars pass through


def parts_of(
    objects: Sequence[Placed], look: Callable[[Placed], list[Part]] | None = None
) -> Parts:
    """Returns the parts that cars hit, or those that `look` gives each object."""
    rows = []
    for owner, placed in enumerate(objects):
        name, x_m, y_m, yaw_rad, size_m, base_m, _, slope, footing_m = placed
        kind = KINDS[name]
        cosine, sine = math.cos(yaw_rad), math.sin(yaw_rad)
        parts = look(placed) if look else kind.parts(*size_m)
        if footing_m:
            parts += [_footing(part, footing_m) for part in parts if not part.bottom_m]
        for part in parts:
            east_m = part.x_m * cosine - part.y_m * sine
            north_m = part.x_m * sine + part.y_m * cosine
            looks = part.shape, part.texture, part.colour, part.size_m
            pose = (x_m + east_m, y_m + north_m), yaw_rad, base_m, part.bottom_m, slope
            rows.append((owner, *looks, *pose, int(kind.material) if kind.solid else 0))
    if not rows:
        return Parts._make(column[:0] for column in parts_of([Placed("tree", 0, 0, 0, (1, 1, 1))]))
    return Parts(*map(np.array, zip(*rows)))


def _footing(part: Part, depth_m: float) -> Part:
    size_m = *part.size_m[:2], depth_m
    return part._replace(size_m=size_m, colour=(1, 1, 1), bottom_m=-depth_m, texture="masonry")


def on_the_road(objects: Sequence[Placed], clearance: Clearance) -> NDArray[np.bool_]:
    """Returns which objects stand on any part of the road, or hang low over it."""
    parts = parts_of(objects)
    blocking = np.zeros(len(objects), bool)
    overpass_m = np.array([placed.overpass_m for placed in objects])[parts.owner]
    levelled = overpass_m >= 0
    for by_level in (False, True):
        low = np.flatnonzero(
            (levelled == by_level) & (by_level | (parts.above_base_m < HEADROOM_M))
        )
        low = low[parts.material[low] > 0]
        reach_m = np.hypot(*parts.size_m[low, :2].T) / 2
        near = low[clearance.gap_m(parts.centre_m[low]) < reach_m + 3]
        part, points = _outlines(parts, near)
        gap_m = clearance.gap_m(points, overpass_m[part] if by_level else None)
        blocking[parts.owner[part[gap_m < _ROAD_GAP_M]]] = True
    return blocking


def _outlines(parts: Parts, chosen: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
    """Returns points at most about 2 m apart round each chosen footprint, and whose they are."""
    per_side = np.ceil(parts.size_m[chosen, :2].max(axis=1) / 2).astype(int)
    part, count = np.repeat(chosen, 4 * per_side), np.repeat(per_side, 4 * per_side)
    number = np.arange(len(part)) - np.repeat(np.cumsum(4 * per_side) - 4 * per_side, 4 * per_side)
    square = (0.5 + 1j * (number % count / count - 0.5)) * 1j ** (number // count)
    local = square.real * parts.size_m[part, 0] + 1j * square.imag * parts.size_m[part, 1]
    turned = local * np.exp(1j * parts.yaw_rad[part])
    return part, parts.centre_m[part] + np.column_stack([turned.real, turned.imag])
