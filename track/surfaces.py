"""What lies under a point beside the centre line."""

from enum import IntEnum

from rig.base.jit import inline
from track.path import Station

LEFT, RIGHT = 0, 1
SIGNS = (1, -1)


class Surface(IntEnum):
    ASPHALT = 0
    KERB = 1
    GRASS = 2
    GRAVEL = 3


class RoadStation(Station):
    """Each pair is a distance from the centre line: to the left, then to the right."""

    edge_m: tuple[float, float]
    kerb_m: tuple[float, float]  # the same as the edge, where there is no kerb
    gravel_from_m: tuple[float, float]
    gravel_to_m: tuple[float, float]
    run_off_m: tuple[float, float]
    height_m: float


@inline
def side_of(left_m: float) -> int:
    return LEFT if left_m > 0 else RIGHT


@inline
def beyond_kerb_m(station: RoadStation, left_m: float) -> float:
    """Negative on the track, which takes in its kerbs."""
    return abs(left_m) - station.kerb_m[side_of(left_m)]


@inline
def surface_at(station: RoadStation, left_m: float) -> int:
    side, out_m = side_of(left_m), abs(left_m)
    if out_m <= station.edge_m[side]:
        return Surface.ASPHALT.value
    if out_m <= station.kerb_m[side]:
        return Surface.KERB.value
    if station.gravel_from_m[side] < out_m < station.gravel_to_m[side]:
        return Surface.GRAVEL.value
    return Surface.GRASS.value
