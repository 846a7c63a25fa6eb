"""The one query for what lies under a point: its height, normal, surface and grip."""

import math
from typing import NamedTuple

from rig.base.jit import inline
from rig.base.records import Records, packed
from track.path import wrap
from track.spec import TrackSpec
from track.stations import RoadStation, side_of
from track.surfaces import ASPHALT, GRASS, GRAVEL, KERB


class SurfaceGrip(NamedTuple):
    grip: float
    drag: float


class Terrain(NamedTuple):
    road: Records[RoadStation]
    surfaces: Records[SurfaceGrip]


class GroundPoint(NamedTuple):
    height_m: float
    normal: tuple[float, float, float]  # along the road, to its left, and up
    surface: int
    grip: float
    drag: float


def build_terrain(spec: TrackSpec, road: Records[RoadStation]) -> Terrain:
    return Terrain(road, packed(*(SurfaceGrip(one.grip, one.drag) for _, one in spec.surfaces)))


@inline
def ground_at(terrain: Terrain, station: int, past_m: float, left_m: float) -> GroundPoint:
    """A point is given by its station, so that the answer is for that branch of a crossing."""
    here, after = terrain.road[station], terrain.road[wrap(station + 1, len(terrain.road))]
    height_m = here.height_m + (after.height_m - here.height_m) * past_m  # they are a metre apart
    up = 1 / math.sqrt(1 + here.grade * here.grade + here.bank_tan * here.bank_tan)
    surface = _surface_at(here, left_m)
    return GroundPoint(
        height_m + here.bank_tan * left_m,
        (-here.grade * up, -here.bank_tan * up, up),
        surface,
        terrain.surfaces[surface].grip,
        terrain.surfaces[surface].drag,
    )


@inline
def _surface_at(station: RoadStation, left_m: float) -> int:
    side, out_m = side_of(left_m), abs(left_m)
    if out_m <= station.edge_m[side]:
        return ASPHALT
    if out_m <= station.kerb_m[side]:
        return KERB
    return GRAVEL if station.gravel_from_m[side] < out_m < station.gravel_to_m[side] else GRASS
