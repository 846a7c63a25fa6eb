"""The solid things of a pit lane, and keeping all others off it."""

import math

import numpy as np

from rig.base.records import Records
from track.ends import LOOP
from track.path import beside, relative_m
from track.pit_lane import GARAGE_DEPTH_M, WALL_GAP_M, PitLane, pit_lane_of
from track.road import Clearance
from track.scenery.barriers import between_posts
from track.scenery.footings import footprints
from track.scenery.kinds import KINDS
from track.scenery.objects import Placed, on_the_road
from track.stations import RoadStation, heights_beside, side_of

_WALL_STATIONS = 6
_DOOR_GAP_M = 0.5  # which puts the barrier just inside the garages


def with_pit_buildings(objects: list[Placed], road: Records[RoadStation]) -> list[Placed]:
    """Returns the scenery with the pit wall and the garages, and without what was in their way."""
    if (lane := pit_lane_of(road)) is None:
        return objects
    garages, taken = _garages(road, lane), road.copy()
    taken["kerb_m"][lane.stations, side_of(lane.sign)] = np.abs(lane.far_m(road[lane.stations]))
    is_in_the_way = on_the_road(objects, Clearance(taken))
    if garages:
        taken["kerb_m"][lane.limited, side_of(lane.sign)] += GARAGE_DEPTH_M + 2
        may_stay = [one.overpass_m >= 0 or KINDS[one.kind].spans_road for one in objects]
        is_in_the_way |= on_the_road(objects, Clearance(taken)) & ~np.array(may_stay, bool)
    kept = [one for one, goes in zip(objects, is_in_the_way) if not goes and one.kind != "pits"]
    return kept + _wall(road, lane) + garages


def _wall(road: Records[RoadStation], lane: PitLane) -> list[Placed]:
    count = math.ceil(len(lane.walled) / _WALL_STATIONS)
    posts = road[lane.walled[np.linspace(0, len(lane.walled) - 1, count + 1).astype(int)]]
    left_m = lane.near_m(posts) - lane.sign * WALL_GAP_M
    points = np.column_stack([beside(posts, left_m), heights_beside(posts, left_m)])
    return between_posts(points, [0.0] * count, [True] * count)


def _garages(road: Records[RoadStation], lane: PitLane) -> list[Placed]:
    """Returns one behind each box, unless it would stand within the barriers of some other part."""
    at = road[np.array([box.station for box in lane.boxes])]
    doors_m = np.array([_furthest_m(road, lane, box.station) for box in lane.boxes])
    left_m = lane.sign * (doors_m + _DOOR_GAP_M + GARAGE_DEPTH_M / 2)
    size_m = lane.box_pitch_m, GARAGE_DEPTH_M, KINDS["garage"].size_m[2]
    facing_rad = math.pi * (lane.sign < 0)
    garages = [
        Placed("garage", x_m, y_m, box.yaw_rad + facing_rad, size_m, base_m, footing_m=1.5)
        for box, (x_m, y_m), base_m in zip(
            lane.boxes, beside(at, left_m).tolist(), heights_beside(at, left_m).tolist()
        )
    ]
    corners = footprints(garages).reshape(-1, 2)
    distance_m, nearest = Clearance(road).nearest(corners)
    is_clear = np.isin(nearest, lane.stations) | (distance_m > road["run_off_m"][nearest].max(1))
    return [one for one, fits in zip(garages, is_clear.reshape(len(garages), -1).all(1)) if fits]


def _furthest_m(road: Records[RoadStation], lane: PitLane, station: int) -> float:
    """Returns how far out the lane reaches along one garage, which is straight where it is not."""
    here, half = road[station], math.ceil(lane.box_pitch_m / 2)
    along = road[LOOP.index(station + np.arange(-half, half + 1), len(road))]
    points = beside(along, lane.far_m(along)).tolist()
    return max(lane.sign * relative_m(here, x_m, y_m)[1] for x_m, y_m in points)
