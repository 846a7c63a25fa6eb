"""The road's cross-section at each metre of its centre line."""

from rig.base.jit import inline
from track.path import Station

LEFT, RIGHT = 0, 1
SIGNS = (1, -1)


class RoadStation(Station):
    """Each pair is a distance from the centre line: to the left, then to the right."""

    edge_m: tuple[float, float]
    kerb_m: tuple[float, float]  # the same as the edge, where there is no kerb
    gravel_from_m: tuple[float, float]
    gravel_to_m: tuple[float, float]
    run_off_m: tuple[float, float]
    height_m: float
    grade: float  # the rise for each metre ahead, as the car feels it
    bank_tan: float  # and for each metre to the left
    overpass_m: float  # how far this branch of a crossing is lifted over the other


@inline
def side_of(left_m: float) -> int:
    return LEFT if left_m > 0 else RIGHT


@inline
def beyond_kerb_m(station: RoadStation, left_m: float) -> float:
    """Negative on the track, which takes in its kerbs."""
    return abs(left_m) - station.kerb_m[side_of(left_m)]
