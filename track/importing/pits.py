"""Where a map's pit lane leaves the lap and joins it again."""

from typing import Any

import numpy as np

from rig.base.records import Floats
from track.centre_line import evenly
from track.ends import LOOP
from track.path import Station, search_tree, stations_along

_BESIDE_M, _LEAST_M, _BRIDGED_M, _STEP_M = 70.0, 200, 25, 3.0
_GRID_M, _RUN_M, _RAD_PER_M_OFF_THE_MIDDLE = 200, 150, 0.001


def pit_lane_keys(lap: Floats, lines: list[Floats]) -> dict[str, Any] | None:
    """Returns a track's `pit_lane` for the longest stretch of a lap with these lines beside it."""
    centre = stations_along(evenly(lap, LOOP), Station, LOOP)
    points = np.vstack([_filled_in(line) for line in lines])
    apart_m, station = search_tree(np.column_stack([centre["x_m"], centre["y_m"]])).query(points)
    points, station = points[apart_m < _BESIDE_M], station[apart_m < _BESIDE_M]
    is_beside = LOOP.widen(np.isin(np.arange(len(centre)), station), _BRIDGED_M, _BRIDGED_M)
    runs = LOOP.runs_of(~LOOP.widen(~is_beside, _BRIDGED_M, _BRIDGED_M))
    first, count = max(runs, key=lambda run: run[1], default=(0, 0))
    if count < _LEAST_M:
        return None
    near, is_on_it = centre[station], LOOP.onward(first, station, len(centre)) < count
    left_m = (points[:, 1] - near["y_m"]) * near["cos_heading"]
    left_m -= (points[:, 0] - near["x_m"]) * near["sin_heading"]
    ends_m = centre["distance_m"][LOOP.index(np.array([first, first + count - 1]), len(centre))]
    side = "left" if np.median(left_m[is_on_it]) > 0 else "right"
    return {"side": side, "entry_m": int(ends_m[0]), "exit_m": int(ends_m[1])}


def start_by_the_pits_m(lap: Floats, lines: list[Floats]) -> int:
    """Returns how far to move a start line that is not beside the pit lane, so that it is.

    It goes where the grid and the run from it are straightest, and then nearest the lane's middle.
    """
    keys = pit_lane_keys(lap, lines)
    if keys is None or not 0 < keys["entry_m"] < keys["exit_m"]:
        return 0
    centre = stations_along(evenly(lap, LOOP), Station, LOOP)
    along_m = centre["distance_m"]
    beside = np.flatnonzero((along_m >= keys["entry_m"]) & (along_m <= keys["exit_m"]))
    straight = LOOP.index(beside[:, None] + np.arange(-_GRID_M, _RUN_M), len(centre))
    cost_rad = np.abs(centre["curvature_per_m"])[straight].sum(axis=1)
    cost_rad += _RAD_PER_M_OFF_THE_MIDDLE * np.abs(beside - beside.mean())
    return int(along_m[beside[cost_rad.argmin()]])


def _filled_in(line: Floats) -> Floats:
    along_m = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    at_m = np.linspace(0, along_m[-1], int(min(along_m[-1] / _STEP_M, 2000)) + 2)
    return np.column_stack([np.interp(at_m, along_m, column) for column in line.T])
