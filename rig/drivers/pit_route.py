"""The line that a simulated driver takes through the pit lane, and the speeds on it."""

from collections.abc import Sequence

import numpy as np

from rig.base.records import Floats, Records, zeros
from rig.drivers.speed_plan import CASES, plans_mps, split_plans
from rig.planning.line_ground import line_ground
from rig.world.pit_state import PitLayout, Pits
from track.ends import LOOP
from track.path import length_m
from track.pit_lane import FAST_LANE_M, PitLane
from track.racing_line import Corridor, LineStation, at_road_stations
from track.stations import RoadStation, side_of
from track.terrain import Terrain
from vehicle.model import Model

_JOINING_STATIONS, _MOST_JOINING_SHARE = 180, 0.15  # between the racing line and each end
_EDGE_GAP_M, _SIDE_GAP_M, _KEEPS_TO_SIDE_M = 0.2, 0.6, 3.0
_HELD_WITHIN_M = 0.03
_STOPPING_AND_GOING_S = 4.5


def build_pits(
    terrain: Terrain,
    lane: PitLane,
    line: Records[LineStation],
    ideal_mps: Floats,
    models: Sequence[Model],
) -> Pits:
    """Returns what a tick needs of a pit lane, for cars that otherwise follow this line."""
    road = terrain.road
    joining = min(_JOINING_STATIONS, int(_MOST_JOINING_SHARE * len(road)))
    route = _route(road, lane, line, joining, max(model.chassis.width_m for model in models) / 2)
    tables = [
        split_plans(
            plans_mps(model, line_ground(terrain, route, model.chassis.half_track_m), CASES)
        )
        for model in models
    ]
    table = zeros(PitLayout, 1)
    layout = table[0]
    layout.entry_m, layout.limit_mps = road[lane.stations[0]].distance_m, lane.limit_mps
    layout.exit_m = float(from_entry_m(road, lane, lane.stations[-1]))
    layout.approach_m, layout.merged_m = -joining, layout.exit_m + joining
    layout.wall_m = tuple(from_entry_m(road, lane, lane.walled[[0, -1]]))
    layout.limit_m = tuple(from_entry_m(road, lane, lane.limited[[0, -1]]))
    passing_mps = at_road_stations(ideal_mps, line, road, lane.limited)
    layout.passing_loss_s = np.maximum(1 / lane.limit_mps - 1 / passing_mps, 0).sum()
    layout.passing_loss_s += _STOPPING_AND_GOING_S
    layout.lap_s = (line["step_m"] / ideal_mps).sum()
    return Pits(table, route, *map(np.array, zip(*tables)))


def from_entry_m(road: Records[RoadStation], lane: PitLane, stations: Floats | int) -> Floats:
    distances_m = road["distance_m"]
    return LOOP.onward(distances_m[lane.stations[0]], distances_m[stations], length_m(road))


def _route(
    road: Records[RoadStation],
    lane: PitLane,
    line: Records[LineStation],
    joining: int,
    half_width_m: float,
) -> Records[LineStation]:
    """Returns the least curved line that takes the fast lane, and else is the racing line.

    Its bounds are measured from the centre line towards the pits.
    """
    side, other, count = side_of(lane.sign), side_of(-lane.sign), len(road)
    x_m, y_m = (
        at_road_stations(line[name], line, road, range(count)) - road[name]
        for name in ("x_m", "y_m")
    )
    line_m = lane.sign * (y_m * road["cos_heading"] - x_m * road["sin_heading"])
    low_m, high_m = line_m - _HELD_WITHIN_M, line_m + _HELD_WITHIN_M

    free = LOOP.index(lane.stations[0] + np.arange(-joining, len(lane.stations) + joining), count)
    room_m = road["edge_m"][free] - half_width_m - _EDGE_GAP_M
    low_m[free] = np.minimum(low_m[free], -room_m[:, other])
    high_m[free] = np.maximum(high_m[free], room_m[:, side])

    stations, gap_m = road[lane.stations], half_width_m + _SIDE_GAP_M
    edge_m, near_m = stations["edge_m"][:, side], np.abs(lane.near_m(stations))
    high_m[lane.stations] = np.minimum(np.abs(lane.far_m(stations)), near_m + FAST_LANE_M) - gap_m
    is_apart = near_m > edge_m + 0.01
    low_m[lane.stations] = np.where(is_apart, near_m + gap_m, edge_m - gap_m - _KEEPS_TO_SIDE_M)
    low_m[lane.limited] = high_m[lane.limited] - 0.4  # beside the boxes

    corridor_road = road.copy()
    corridor_road["edge_m"][:, side], corridor_road["edge_m"][:, other] = high_m, -low_m
    corridor = Corridor(corridor_road, 0.0)
    return corridor.line(corridor.least_curvature())
