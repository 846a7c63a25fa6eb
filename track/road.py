"""The road across its width, metre by metre: asphalt, kerbs, gravel, run-off and height."""

import numpy as np

from rig.base.records import Floats, Records
from track.path import beside, runs_of, search_tree, smooth, stations_along, widen
from track.spec import ScenerySpec
from track.stations import LEFT, RIGHT, SIGNS, RoadStation

KERB_WIDTH_M = 1.3
OVERPASS_HEIGHT_M = 6.5
_KERB_BELOW_RADIUS_M = 260
_GRAVEL_BELOW_RADIUS_M = 140
_VERGE_M = 3.0
_LEVELS_APART = 12  # stretches height, so that an overpass is far from the road under it


class Clearance:
    """How far points are from the nearest edge of any part of the road, kerbs included."""

    def __init__(self, road: Records[RoadStation]) -> None:
        self._road = road
        self._flat = search_tree(beside(road))
        self._levelled = search_tree(
            np.column_stack([beside(road), road["height_m"] * _LEVELS_APART])
        )

    def nearest(self, points: Floats, height_m: Floats | None = None) -> tuple[Floats, Floats]:
        """Distance to the centre line, and the station there. A height ignores other levels."""
        if height_m is None:
            return self._flat.query(points)
        return self._levelled.query(np.column_stack([points, height_m * _LEVELS_APART]))

    def gap_m(self, points: Floats, height_m: Floats | None = None) -> Floats:
        distance_m, index = self.nearest(points, height_m)
        near = self._road[index]
        offset = points - beside(near)
        on_left = offset[:, 1] * near["cos_heading"] > offset[:, 0] * near["sin_heading"]
        return distance_m - np.where(on_left, near["kerb_m"][:, LEFT], near["kerb_m"][:, RIGHT])


def build_road(centre: Floats, scenery: ScenerySpec) -> Records[RoadStation]:
    road = stations_along(centre, RoadStation)
    road["edge_m"][:, RIGHT], road["edge_m"][:, LEFT] = centre[:, 2], centre[:, 3]
    near_crossing = _raise_overpasses(road)
    bend = smooth(road["curvature_per_m"], 5)
    clearance = Clearance(road)
    for side, sign in enumerate(SIGNS):
        edge_m = road["edge_m"][:, side]
        inside, outside = np.maximum(sign * bend, 0), np.maximum(-sign * bend, 0)
        # Cars touch the inside at the apex, and the outside on the way in and the way out.
        kerbed = np.maximum(widen(inside, 6, 6), widen(outside, 15, 45)) > 1 / _KERB_BELOW_RADIUS_M
        road["kerb_m"][:, side] = edge_m + KERB_WIDTH_M * kerbed

        danger = widen(np.clip(outside * _GRAVEL_BELOW_RADIUS_M, 0, 1) ** 2, 30, 60)
        wanted_m = edge_m + np.where(near_crossing, _VERGE_M, 8 + 18 * danger)
        room_m = _room_m(road, clearance, sign, wanted_m)
        run_off_m = smooth(-widen(-room_m, 16, 16), 8)
        road["run_off_m"][:, side] = np.maximum(run_off_m, edge_m + KERB_WIDTH_M + 1)
        if scenery.automatic:
            roomy = (danger > 0.9) & (run_off_m > edge_m + 12)
            for start, count in (run for run in runs_of(roomy) if run[1] > 30):
                _lay_gravel(road, side, np.arange(start, start + count), run_off_m - 1.5)
    for trap in scenery.gravel:
        first, last = np.searchsorted(road["distance_m"], [trap.from_m, trap.to_m])
        stations = np.arange(first, last if last >= first else last + len(road))
        far_m = np.full(len(road), abs(trap.left_m))
        _lay_gravel(road, LEFT if trap.left_m > 0 else RIGHT, stations, far_m)
    return road


def _lay_gravel(road: Records[RoadStation], side: int, stations: Floats, far_m: Floats) -> None:
    to_an_end = np.minimum(np.arange(len(stations)), np.arange(len(stations))[::-1])
    fullness = np.sqrt(np.minimum(to_an_end / 14, 1))
    stations = stations % len(road)
    near_m = road["edge_m"][stations, side] + _VERGE_M
    middle_m, half_m = (far_m[stations] + near_m) / 2, np.maximum(far_m[stations] - near_m, 0) / 2
    road["gravel_from_m"][stations, side] = middle_m - half_m * fullness
    road["gravel_to_m"][stations, side] = middle_m + half_m * fullness


def _room_m(road: Records[RoadStation], clearance: Clearance, sign: int, most_m: Floats) -> Floats:
    """How far one can go to a side before some other part of the road is the nearer."""
    every = 4
    coarse = road[::every]
    low_m = np.zeros(len(most_m[::every]))
    high_m = most_m[::every]
    for _ in range(5):
        middle_m = (low_m + high_m) / 2
        distance_m, _ = clearance.nearest(beside(coarse, sign * middle_m), coarse["height_m"])
        own = distance_m > middle_m - 0.3
        low_m, high_m = np.where(own, middle_m, low_m), np.where(own, high_m, middle_m)
    return np.repeat(low_m, every)[: len(road)]


def _raise_overpasses(road: Records[RoadStation]) -> Floats:
    """Where the road crosses itself, the later branch goes over. Marks the stations near one.

    The height parts the two branches for the eye and for collisions. The car feels no slope.
    """
    count = len(road)
    pairs = search_tree(beside(road)).query_pairs(1.5, output_type="ndarray")
    apart = pairs[:, 1] - pairs[:, 0]
    pairs = pairs[np.minimum(apart, count - apart) > 60]
    near = np.zeros(count)
    for lower, upper in pairs:
        if near[lower] and near[upper]:
            continue
        ramp = min(150, min(upper - lower, count - upper + lower) // 3)
        level = min(35, ramp)
        offsets = np.arange(-ramp - level, ramp + level + 1)
        rise = np.clip((ramp + level - np.abs(offsets)) / ramp, 0, 1)
        stations, height_m = (upper + offsets) % count, OVERPASS_HEIGHT_M * rise**2 * (3 - 2 * rise)
        road["overpass_m"][stations] = np.maximum(road["overpass_m"][stations], height_m)
        near[stations] = near[(lower + np.arange(-40, 41)) % count] = 1
    road["height_m"] += road["overpass_m"]
    return near
