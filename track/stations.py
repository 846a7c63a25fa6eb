"""The road's cross-section at each metre of its centre line."""

from typing import Any

import numpy as np

from rig.base.jit import inline
from rig.base.records import Floats, Records
from track.path import Station

LEFT, RIGHT = 0, 1
SIGNS = (1, -1)
_BANKED_VERGE_M, _EASING_M = 1.5, 6.0


class RoadStation(Station):
    """One cross-section.

    Each pair is a distance from the centre line: to the left, then the right.
    """

    edge_m: tuple[float, float]
    kerb_m: tuple[float, float]  # the same as the edge, where there is no kerb
    gravel_from_m: tuple[float, float]  # a trap, of whatever surface
    gravel_to_m: tuple[float, float]
    run_off_m: tuple[float, float]
    trap_surface: tuple[int, int]
    verge_surface: int
    has_patch: bool
    allows_drs: bool
    height_m: float
    grade: float  # the rise for each metre ahead, as the car feels it
    bank_tan: float  # and for each metre to the left
    overpass_m: float  # how far this branch of a crossing is above the ground of the other
    kerb_height_m: float
    bump_m: tuple[float, float]  # at each edge
    pit_m: tuple[float, float]  # the pit lane's two sides, both to the left; 0 where there is none
    pit_limit_mps: float  # 0 outside the speed limit
    pit_box: int  # the number, from 1, of the car that stops here
    has_pit_wall: bool


@inline
def banked_width(left_m: Any, edge_m: Any) -> tuple[Any, Any]:
    """Returns the width by which banking is multiplied to give a height, and that width's slope.

    Beyond the kerb the ground eases back to level. It takes numbers or arrays.
    """
    out_m, banked_m = np.abs(left_m), edge_m + _BANKED_VERGE_M
    eased_m = np.minimum(np.maximum(out_m - banked_m, 0.0), _EASING_M)
    width_m = np.minimum(out_m, banked_m + _EASING_M) - eased_m * eased_m * (0.5 / _EASING_M)
    return np.copysign(width_m, left_m), 1 - eased_m * (1 / _EASING_M)


def heights_beside(stations: Records[RoadStation], left_m: Floats | float) -> Floats:
    edge_m = np.where(np.greater(left_m, 0), *stations["edge_m"].T)
    return stations["height_m"] + stations["bank_tan"] * banked_width(left_m, edge_m)[0]


def is_flat(road: Records[RoadStation]) -> bool:
    return not (road["grade"].any() or road["bank_tan"].any())


def climb_m(road: Records[RoadStation]) -> float:
    """Returns the highest point less the lowest, without the lift that parts a flat crossing."""
    return float(np.ptp(np.cumsum(road["grade"] * road["step_m"])))


@inline
def side_of(left_m: float) -> int:
    return LEFT if left_m > 0 else RIGHT


@inline
def beyond_kerb_m(station: RoadStation, left_m: float) -> float:
    """Returns how far a point is beyond the kerb, which is negative on the track."""
    return abs(left_m) - station.kerb_m[side_of(left_m)]
