"""Where a circuit's television cameras stand, and which one a director would cut to."""

import bisect
import cmath
from typing import Literal, NamedTuple

import numpy as np

from rig.base.records import Floats, Records
from track.path import beside, ends_of
from track.stations import LEFT, RIGHT, RoadStation, heights_beside

Shot = Literal["trackside", "low", "helicopter", "airbox", "chase", "grid"]

_POST_EVERY_STATIONS = 290
_SHORTEST_SHOT_M, _MOVING_SHOT_M = 150.0, 400.0
_FLAT_M = 0.6  # a low camera cannot see over more of a crest
_RUNNING_ORDER: tuple[Shot, ...] = (
    *("trackside", "trackside", "helicopter", "trackside", "low"),
    *("airbox", "trackside", "low", "trackside", "chase", "trackside"),
)


class Post(NamedTuple):
    """A camera's place beside a stretch of road, all of which it can see."""

    foot_m: tuple[float, float, float]  # from the scene's origin
    from_m: float
    to_m: float
    crest_m: float  # how far the road rises over a straight line between the stretch's ends
    heading_rad: float  # of that line


class Coverage:
    """A circuit's posts, and its cuts. These go by the car's place, so a seek finds them."""

    def __init__(self, road: Records[RoadStation], origin: Floats) -> None:
        self._posts = _place_posts(road, origin)
        self._ends_m = [post.to_m for post in self._posts[:-1]]
        self._laps = [_plan_cuts(self._posts, first) for first in (0, 4, 8)]

    def post_at(self, distance_m: float) -> Post:
        return self._posts[bisect.bisect(self._ends_m, distance_m)]

    def shot_at(self, laps_done: int, distance_m: float) -> tuple[Shot, Post]:
        """Returns the shot, and the post at which it began. No two laps in a row are cut alike."""
        return self._laps[laps_done % len(self._laps)][bisect.bisect(self._ends_m, distance_m)]


def _plan_cuts(posts: list[Post], turn: int) -> list[tuple[Shot, Post]]:
    """Returns a lap's shot for each stretch. A camera that moves covers several of them."""
    cuts: list[tuple[Shot, Post]] = []
    for post in posts:
        is_brief = post.to_m - post.from_m < _SHORTEST_SHOT_M
        if cuts and cuts[-1][0] not in ("trackside", "low"):
            shown_m = post.from_m - cuts[-1][1].from_m
            if shown_m < _MOVING_SHOT_M * (2 if is_brief else 1):
                cuts.append(cuts[-1])
                continue
        while is_brief and _RUNNING_ORDER[turn % len(_RUNNING_ORDER)] in ("trackside", "low"):
            turn += 1
        shot = _RUNNING_ORDER[turn % len(_RUNNING_ORDER)]
        cuts.append(("trackside" if shot == "low" and post.crest_m > _FLAT_M else shot, post))
        turn += 1
    return cuts


def _place_posts(road: Records[RoadStation], origin: Floats) -> list[Post]:
    """Returns a post on the outside of the middle of each stretch."""
    stops = _stretches_in_sight(road)
    starts = [0, *stops[:-1]]
    picked = (np.array(starts) + stops) // 2
    middles = road[picked]
    turning_left = ends_of(road).smooth(road["curvature_per_m"], 30)[picked] > 0
    outside_m = np.where(
        turning_left, 1 - middles["run_off_m"][:, RIGHT], middles["run_off_m"][:, LEFT] - 1
    )
    feet_m = [beside(middles, outside_m) - origin, heights_beside(middles, outside_m)]
    posts = []
    for foot_m, start, stop in zip(np.column_stack(feet_m).tolist(), starts, stops):
        heights_m, first, last = road["height_m"][start:stop], road[start], road[stop - 1]
        crest_m = (heights_m - np.linspace(heights_m[0], heights_m[-1], len(heights_m))).max()
        heading_rad = cmath.phase(complex(last.x_m - first.x_m, last.y_m - first.y_m))
        posts.append(Post(tuple(foot_m), first.distance_m, last.distance_m, crest_m, heading_rad))
    return posts


def _stretches_in_sight(road: Records[RoadStation]) -> list[int]:
    """Returns the station where each post's stretch ends. Between close walls they are short."""
    places, ends = beside(road) @ [1, 1j], [0]
    while (start := ends[-1]) < len(road):
        for end in range(start + _POST_EVERY_STATIONS, start + 20, -15):
            offsets = places[start:end] - places[start]
            bow_m = np.abs((offsets * np.exp(-1j * np.angle(offsets[-1]))).imag).max()
            if bow_m < 1.5 * road["run_off_m"][start:end].min():
                break
        ends.append(end if end < len(road) - 20 else len(road))
    return ends[1:]
