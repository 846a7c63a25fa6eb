"""The one query for what lies under a point: its height, slope, surface and grip."""

from typing import NamedTuple

from rig.base.jit import clamp, inline, ramp, subroutine
from rig.base.records import Records, packed, zeros
from track.path import station_ahead
from track.pit_lane import is_on_pit_asphalt
from track.spec import TrackSpec
from track.stations import LEFT, RIGHT, RoadStation, banked_width, is_flat, side_of
from track.surfaces import ASPHALT, KERB, NUMBERS, SURFACES

KERB_RISE_M = 0.35  # how far from each of its sides a kerb reaches its height


class SurfaceGrip(NamedTuple):
    grip: float
    drag: float
    drag_per_mps: float


class Patch:
    from_m: float
    to_m: float  # it crosses the start line if this is the lesser
    right_m: float  # both to the left of the centre line
    left_m: float
    surface: int
    grip: float


class Terrain(NamedTuple):
    road: Records[RoadStation]
    surfaces: Records[SurfaceGrip]
    patches: Records[Patch]
    is_flat: bool
    is_smooth: bool  # it has no bumps and no raised kerbs


class GroundPoint(NamedTuple):
    height_m: float  # of the road's smooth shape
    slope_ahead: float  # along the road, and to its left; the normal is (−ahead, −left, 1)
    slope_left: float
    bump_m: float  # above that shape
    surface: int
    grip: float
    drag: float
    drag_per_mps: float


def build_terrain(spec: TrackSpec, road: Records[RoadStation]) -> Terrain:
    surfaces = [
        SurfaceGrip(
            own.grip, own.drag, usual.drag_per_mps if own.drag_per_mps is None else own.drag_per_mps
        )
        for usual, (_, own) in zip(SURFACES, spec.surfaces)
    ]
    patches = zeros(Patch, len(spec.patches))
    for index, patch in enumerate(spec.patches):
        surface = NUMBERS[patch.surface]
        grip = patch.grip or surfaces[surface].grip
        patches[index] = patch.from_m, patch.to_m, *sorted(patch.across_m), surface, grip
    is_smooth = not (road["bump_m"].any() or road["kerb_height_m"].any())
    return Terrain(road, packed(*surfaces), patches, is_flat(road), is_smooth)


@inline
def ground_at(terrain: Terrain, station: int, past_m: float, left_m: float) -> GroundPoint:
    """Returns the ground at a point, on the branch of a crossing that its station is on.

    Compiled code pays only for the parts of the answer that it uses.
    """
    here, after = terrain.road[station], terrain.road[station_ahead(terrain.road, station, 1)]
    side, out_m = side_of(left_m), abs(left_m)
    height_m, slope_ahead, slope_left = shape_at(here, after, past_m / here.step_m, left_m)
    on_road_m = clamp(left_m, -here.edge_m[RIGHT], here.edge_m[LEFT])
    bump_m = bump_across(here, after, past_m, on_road_m)[0]
    if out_m <= here.edge_m[side]:
        surface = ASPHALT
    elif out_m <= here.kerb_m[side]:
        surface, inside_m = KERB, min(out_m - here.edge_m[side], here.kerb_m[side] - out_m)
        bump_m += here.kerb_height_m * ramp(inside_m, 0.0, KERB_RISE_M)
    elif is_on_pit_asphalt(here, left_m):
        surface = ASPHALT
    elif here.gravel_from_m[side] < out_m < here.gravel_to_m[side]:
        surface = here.trap_surface[side]
    else:
        surface = here.verge_surface
    grip = terrain.surfaces[surface].grip
    if here.has_patch and out_m <= here.edge_m[side]:
        surface, grip = _patch_at(terrain.patches, here.distance_m + past_m, left_m, grip)
    drags = terrain.surfaces[surface].drag, terrain.surfaces[surface].drag_per_mps
    return GroundPoint(height_m, slope_ahead, slope_left, bump_m, surface, grip, *drags)


@inline
def bump_across(
    here: RoadStation, after: RoadStation, past_m: float, left_m: float
) -> tuple[float, float]:
    """Returns a bump's height at a point on the asphalt, and its slope to the left."""
    at_left_m = _between(here.bump_m[LEFT], after.bump_m[LEFT], past_m)
    at_right_m = _between(here.bump_m[RIGHT], after.bump_m[RIGHT], past_m)
    slope = (at_left_m - at_right_m) / (here.edge_m[LEFT] + here.edge_m[RIGHT])
    return at_right_m + slope * (left_m + here.edge_m[RIGHT]), slope


@inline
def shape_at(
    here: RoadStation, after: RoadStation, share: float, left_m: float
) -> tuple[float, float, float]:
    """Returns the height and its two slopes, at a share of the way to the next station."""
    width_m, banked = banked_width(left_m, here.edge_m[side_of(left_m)])
    bank_tan = _between(here.bank_tan, after.bank_tan, share)
    grade = _between(here.grade, after.grade, share)
    grade += (after.bank_tan - here.bank_tan) / here.step_m * width_m
    # On the inside of a bend, the same rise takes less ground.
    stretch = max(1 - _between(here.curvature_per_m, after.curvature_per_m, share) * left_m, 0.3)
    height_m = _between(here.height_m, after.height_m, share) + bank_tan * width_m
    return height_m, grade / stretch, bank_tan * banked


@inline
def _between(one: float, other: float, share: float) -> float:
    return one + (other - one) * share


@subroutine
def _patch_at(
    patches: Records[Patch], at_m: float, left_m: float, grip: float
) -> tuple[int, float]:
    """Returns the surface and grip at a point. A later patch covers an earlier one."""
    surface = ASPHALT
    for index in range(len(patches)):
        patch = patches[index]
        begun, unfinished = patch.from_m <= at_m, at_m < patch.to_m
        along = begun and unfinished if patch.from_m < patch.to_m else begun or unfinished
        if along and patch.right_m <= left_m <= patch.left_m:
            surface, grip = patch.surface, patch.grip
    return surface, grip
