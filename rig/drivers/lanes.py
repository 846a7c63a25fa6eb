"""Two lanes in which cars can go round a whole circuit side by side.

They lie either side of the racing line of a car twice as wide, so each is smooth and has planned
speeds of its own. A driver moves by degrees between the racing line and a lane.
"""

from collections.abc import Sequence

import numpy as np

from rig.base.jit import inline
from rig.base.records import Floats, Records, zeros
from rig.drivers.speed_plan import CASES, plans_mps, split_plans
from rig.planning.line_ground import LineGround, line_ground
from rig.world.state import Lanes, LaneStation, no_lanes
from track.corners import find_corners
from track.path import beside, ends_of, is_in_lap, start_station
from track.racing_line import Corridor, LineStation, at_road_stations
from track.stations import LEFT, RIGHT, RoadStation
from track.terrain import Terrain
from vehicle.model import Model

SIDE_GAP_M = 0.9
_EDGE_GAP_M, _CONE_GAP_M = 0.2, 0.7
_MOST_VERGE_M = 1.5
_INSIDE_SHARE_OF_RADIUS = 0.6  # of a hairpin, to which the inner lane may go


def lanes_alone(models: Sequence[Model], ground: LineGround) -> Lanes:
    """Returns what a driver with no rivals needs, to adapt its speeds on the racing line."""
    squares = [[split_plans(plans_mps(model, ground, CASES))[1]] for model in models]
    return no_lanes()._replace(squared_shares=np.array(squares))


def build_lanes(
    terrain: Terrain,
    line: Records[LineStation],
    on_line: LineGround,
    ideal_mps: Floats,
    models: Sequence[Model],
    has_cones: bool,
) -> Lanes:
    """Returns the two lanes, each car's speeds in them, and the ideal time to each station."""
    road, stations = terrain.road, zeros(LaneStation, len(line))
    ends = ends_of(road)
    lanes_mps = np.zeros((len(models), 2, len(line)))
    squares = np.zeros((*lanes_mps.shape, len(CASES)), np.float32)
    normals = np.column_stack([-line["sin_heading"], line["cos_heading"]])
    width_m = max(model.chassis.width_m for model in models)
    for lane, path in enumerate(
        _lane_paths(road, width_m, _CONE_GAP_M if has_cones else _EDGE_GAP_M)
    ):

        def at_line(values: Floats, path: Records[LineStation] = path) -> Floats:
            return at_road_stations(values, path, road, line["road_station"])

        places = np.column_stack([at_line(path["x_m"]), at_line(path["y_m"])])
        left_m = ((places - beside(line)) * normals).sum(axis=1)
        stations["left_m"][:, lane] = left_m
        stations["slope"][:, lane] = ends.smooth(ends.slope(left_m) / line["step_m"], 2)
        stations["curvature_per_m"][:, lane] = at_line(path["curvature_per_m"])
        for index, model in enumerate(models):
            ground = line_ground(terrain, path, model.chassis.half_track_m)
            every_mps = np.array([at_line(one) for one in plans_mps(model, ground, CASES)])
            lanes_mps[index, lane], squares[index, lane] = split_plans(every_mps)
    _mark_corners(stations, line)
    under = road[line["road_station"].astype(int)]
    stations["verge_m"] = np.clip(under["run_off_m"] - under["edge_m"] - 0.6, 0, _MOST_VERGE_M)
    per_mps = at_road_stations(1 / ideal_mps, line, road, range(len(road)))
    # The lead-in has no ideal speed, but the order of a grid on it must show.
    per_mps = np.where(is_in_lap(road), per_mps, np.median(per_mps))
    ideal_s = np.append(0, np.cumsum(per_mps))
    ideal_s -= ideal_s[start_station(road)]
    ideal_s *= (line["step_m"] / ideal_mps)[is_in_lap(line)].sum() / per_mps[is_in_lap(road)].sum()
    squares = np.concatenate([squares, lanes_alone(models, on_line).squared_shares], axis=1)
    return Lanes(stations, lanes_mps, ideal_s, squares)


def _lane_paths(
    road: Records[RoadStation], width_m: float, gap_m: float
) -> list[Records[LineStation]]:
    """Returns the left lane and the right, which meet where there is no room for two cars."""
    margin_m, narrow, ends = width_m / 2 + gap_m, road.copy(), ends_of(road)
    for side, sign in ((LEFT, 1), (RIGHT, -1)):
        bend = ends.widen(np.maximum(sign * road["curvature_per_m"], 1e-6), 3, 3)
        edge_m = np.minimum(road["edge_m"][:, side], _INSIDE_SHARE_OF_RADIUS / bend + margin_m)
        narrow["edge_m"][:, side] = edge_m
    spare_m = narrow["edge_m"].sum(axis=1) / 2 - margin_m - 0.1
    half_m = np.clip(spare_m, 0, (width_m + SIDE_GAP_M) / 2 + 0.05)
    half_m = np.minimum(ends.smooth(-ends.widen(-half_m, 20, 20), 8), half_m)
    narrow["edge_m"] -= half_m[:, None]
    corridor = Corridor(narrow, margin_m)
    middle_m = corridor.least_curvature()
    return [corridor.line(middle_m + sign * half_m[corridor.picked]) for sign in (1, -1)]


def _mark_corners(stations: Records[LaneStation], line: Records[LineStation]) -> None:
    corners = find_corners(line, smoothing_m=4, least_turn_rad=0.35)
    if not corners:
        stations["inside"], stations["to_apex_m"] = 1, np.inf
        return
    apexes = np.array([corner.apex for corner in corners])
    ends, index = ends_of(line), np.arange(len(line))
    ahead = ends.index(np.searchsorted(apexes, index), len(corners))
    stations["corner"] = ahead + 1
    stations["inside"] = np.sign([corner.left_rad for corner in corners])[ahead]
    to_apex_m = ends.onward(index, apexes[ahead], len(line)) * line["step_m"]
    stations["to_apex_m"] = np.where(to_apex_m < 0, np.inf, to_apex_m)  # past an open road's last


@inline
def lane_of(side: float) -> int:
    """Returns the index of the lane on a side, which is positive to the left."""
    return 0 if side > 0 else 1


@inline
def lane_left_m(lanes: Lanes, station: int, side: float) -> float:
    """Returns how far to the left of the racing line a driver on that side is."""
    return abs(side) * lanes.stations[station].left_m[lane_of(side)] if side else 0.0
