"""A circuit's pit lane, as its road's stations hold it.

From the track outwards lie the pit wall, the fast lane, the working lane with a box for each car,
and the garages. The speed limit holds between two lines, and a road joins each to the track.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.jit import inline
from rig.base.records import Floats, Records
from track.ends import LOOP
from track.path import beside
from track.stations import LEFT, RIGHT, RoadStation, side_of

BOXES = 20
FAST_LANE_M, WORKING_LANE_M, GARAGE_DEPTH_M = 5.5, 6.0, 16.0
WALL_GAP_M = 0.7  # from the middle of the pit wall to the fast lane


class PitBox(NamedTuple):
    """Where a car's centre stops."""

    station: int
    distance_m: float
    left_m: float
    x_m: float
    y_m: float
    yaw_rad: float


class PitLane(NamedTuple):
    """The parts of a pit lane. Each array gives stations of the road, in the order of driving."""

    sign: int  # +1 on the left of the track, and −1 on the right
    stations: NDArray[np.intp]  # from the entry to the exit
    limited: NDArray[np.intp]  # under the speed limit
    walled: NDArray[np.intp]
    limit_mps: float
    boxes: list[PitBox]  # by the car's number

    @property
    def box_pitch_m(self) -> float:
        return float(np.hypot(*np.subtract(self.boxes[1][3:5], self.boxes[0][3:5])))

    def near_m(self, stations: Records[RoadStation]) -> Floats:
        """Returns how far the lane's side by the track is to the left of the centre line."""
        return stations["pit_m"][:, RIGHT if self.sign > 0 else LEFT]

    def far_m(self, stations: Records[RoadStation]) -> Floats:
        """Returns how far the lane's side by the garages is to the left of the centre line."""
        return stations["pit_m"][:, side_of(self.sign)]


def pit_lane_of(road: Records[RoadStation]) -> PitLane | None:
    """Returns a road's pit lane, if it has one."""
    if not road["pit_limit_mps"].any():
        return None
    stations, limited, walled = (
        _only_run(mask)
        for mask in (road["pit_m"].any(axis=1), road["pit_limit_mps"] > 0, road["has_pit_wall"])
    )
    sign = int(np.sign(road[limited[0]].pit_m[LEFT]))
    at = np.argsort(road["pit_box"])[-BOXES:]
    left_m = road["pit_m"][at, side_of(sign)] - sign * WORKING_LANE_M / 2
    yaw_rad = np.arctan2(road["sin_heading"][at], road["cos_heading"][at])
    columns = at, road["distance_m"][at], left_m, *beside(road[at], left_m).T, yaw_rad
    boxes = [PitBox(*box) for box in zip(*(column.tolist() for column in columns))]
    return PitLane(sign, stations, limited, walled, float(road[limited[0]].pit_limit_mps), boxes)


def _only_run(mask: Any) -> NDArray[np.intp]:
    [(first, count)] = LOOP.runs_of(mask)
    return LOOP.index(np.arange(first, first + count), len(mask))


@inline
def is_on_pit_asphalt(station: RoadStation, left_m: float) -> bool:
    return station.pit_m[RIGHT] < left_m < station.pit_m[LEFT]


@inline
def fast_lane_m(station: RoadStation) -> float:
    """Returns how far the middle of the fast lane is to the left of the centre line."""
    if station.pit_m[RIGHT] > 0:
        return station.pit_m[RIGHT] + FAST_LANE_M / 2
    return station.pit_m[LEFT] - FAST_LANE_M / 2
