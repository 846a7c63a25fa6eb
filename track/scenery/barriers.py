"""The walls and guard rails along both sides of the road."""

import math
from itertools import pairwise

import numpy as np

from rig.base.records import Floats, Records
from track.cross_sections import CrossSections
from track.path import beside, ends_of, is_loop, length_m
from track.scenery.kinds import KINDS
from track.scenery.objects import Placed
from track.stations import LEFT, RIGHT, SIGNS, RoadStation, heights_beside
from track.themes import Theme

_STATIONS = 8
_WALLED_BY_THE_LINE_M = 220


def barriers(road: Records[RoadStation], theme: Theme) -> list[Placed]:
    placed = []
    for side in (LEFT, RIGHT):
        picked, posts = _close_posts(road, side) if theme.walls else _even_posts(road, side)
        at_m = road["distance_m"][picked]
        walled = np.minimum(at_m, length_m(road) - at_m) < _WALLED_BY_THE_LINE_M
        walled |= (road["gravel_to_m"][picked, side] > 0) | theme.walls
        placed += between_posts(
            ends_of(road).drawn(posts), road["overpass_m"][picked].tolist(), walled.tolist()
        )
    return placed


def end_walls(road: Records[RoadStation]) -> list[Placed]:
    """Returns a wall across each end of an open road."""
    placed = []
    for end in (0, len(road) - 1):
        left_m = np.linspace(road[end].run_off_m[LEFT], -road[end].run_off_m[RIGHT], 3)
        stations = road[np.full(len(left_m), end)]
        posts = np.column_stack([beside(stations, left_m), heights_beside(stations, left_m)])
        placed += between_posts(posts, [0.0, 0.0], [True, True])
    return placed


def between_posts(posts: Floats, overpasses_m: list[float], walled: list[bool]) -> list[Placed]:
    """Returns a wall or a guard rail from each post to the next."""
    placed = []
    for (start, end), overpass_m, is_wall in zip(pairwise(posts.tolist()), overpasses_m, walled):
        east_m, north_m, rise_m = (b - a for a, b in zip(start, end))
        if long_m := math.hypot(east_m, north_m):
            kind = "wall" if is_wall else "barrier"
            x_m, y_m, base_m = ((a + b) / 2 for a, b in zip(start, end))
            size_m = (long_m + 0.1, *KINDS[kind].size_m[1:])
            pose = x_m, y_m, math.atan2(north_m, east_m)
            placed.append(Placed(kind, *pose, size_m, base_m, overpass_m, rise_m / long_m))
    return placed


def _even_posts(road: Records[RoadStation], side: int) -> tuple[Floats, Floats]:
    picked = np.arange(0, len(road) - 2, _STATIONS)
    if not is_loop(road):
        picked = np.append(picked, len(road) - 1)
    posts, left_m = road[picked], SIGNS[side] * road["run_off_m"][picked, side]
    return picked, np.column_stack([beside(posts, left_m), heights_beside(posts, left_m)])


def _close_posts(road: Records[RoadStation], side: int) -> tuple[Floats, Floats]:
    """Returns posts that follow each bend, or a wall by the road's edge would cut across it."""
    sections = CrossSections(road)
    rail = sections.rail(SIGNS[side] * sections.stations["run_off_m"][:, side])
    is_post = sections.picked[: sections.count] % 4 == 0
    is_post[-1] |= not is_loop(road)
    kept = np.flatnonzero(is_post)
    return sections.picked[kept], rail[kept]
