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
POST_HEIGHTS_M = {"trackside": 5.5, "low": 1.3}
_STREET_M = 4.0  # where the barriers are nearer to the road than this, buildings may be too
_RUNNING_ORDER: tuple[Shot, ...] = (
    *("trackside", "trackside", "helicopter", "trackside", "low"),
    *("airbox", "trackside", "low", "trackside", "chase", "trackside"),
)


class Post(NamedTuple):
    """A camera's place beside a stretch of road, all of which it can see."""

    foot_m: tuple[float, float, float]  # from the scene's origin
    from_m: float
    to_m: float
    heading_rad: float  # from the stretch's start to its end
    sees_from_low: bool
    is_in_street: bool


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
        cuts.append(("trackside" if shot == "low" and not post.sees_from_low else shot, post))
        turn += 1
    return cuts


def _place_posts(road: Records[RoadStation], origin: Floats) -> list[Post]:
    """Returns a post by the middle of each stretch: on its outside, or opposite the pits."""
    stops = _stretches_in_sight(road)
    starts = [0, *stops[:-1]]
    picked = (np.array(starts) + stops) // 2
    middles = road[picked]
    turning_left = ends_of(road).smooth(road["curvature_per_m"], 30)[picked] > 0
    pits_left_m = np.add.reduceat(road["pit_m"].sum(axis=1), starts)
    outside_m = np.where(
        np.where(pits_left_m != 0, pits_left_m > 0, turning_left),
        1 - middles["run_off_m"][:, RIGHT],
        middles["run_off_m"][:, LEFT] - 1,
    )
    feet_m = [beside(middles, outside_m) - origin, heights_beside(middles, outside_m)]
    posts = []
    for foot_m, start, stop in zip(np.column_stack(feet_m).tolist(), starts, stops):
        stretch, first, last = road[start:stop], road[start], road[stop - 1]
        heading_rad = cmath.phase(complex(last.x_m - first.x_m, last.y_m - first.y_m))
        sees = _sees_all(np.add(foot_m, (*origin, POST_HEIGHTS_M["low"])), stretch)
        is_in_street = bool(np.median(stretch["run_off_m"] - stretch["edge_m"]) < _STREET_M)
        span_m = first.distance_m, last.distance_m
        posts.append(Post(tuple(foot_m), *span_m, heading_rad, sees, is_in_street))
    return posts


def _sees_all(eye_m: Floats, stretch: Records[RoadStation]) -> bool:
    """Says whether every line from the eye to the road passes over crests and within barriers."""
    stations = stretch[::5]
    cars_m = np.column_stack([beside(stations), stations["height_m"] + 0.6])
    points_m = (eye_m + np.linspace(0.05, 1, 12)[:, None, None] * (cars_m - eye_m)).reshape(-1, 3)
    offsets_m = (points_m[:, :2] @ [1, 1j])[:, None] - cars_m[:, :2] @ [1, 1j]
    nearest = np.abs(offsets_m).argmin(axis=1)
    near = stations[nearest]
    heading = near["cos_heading"] + 1j * near["sin_heading"]
    left_m = (offsets_m[np.arange(len(near)), nearest] / heading).imag
    is_within = np.abs(left_m) < np.where(left_m > 0, *near["run_off_m"].T)
    return bool((is_within & (points_m[:, 2] > heights_beside(near, left_m))).all())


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
