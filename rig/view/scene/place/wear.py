"""What years of racing leave on a road: rubber, skid marks, cracks and repairs."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.place.site import Site
from rig.view.scene.road_marks import MARK_HEIGHT_M
from rig.view.scene.road_mesh import Ribbon
from rig.view.scene.triangles import UP, grid_quads, quads
from track.corners import straights_before_m
from track.path import beside
from track.stations import LEFT, RIGHT, SIGNS, heights_beside
from track.surfaces import GRASS, RUN_OFF

_LIFT_M = MARK_HEIGHT_M / 3  # under any paint
_RUBBER_M, _SKID_M = 2.1, 1.0  # half the width of each
_BANDS = (0.0, 0.9, (0.16, 0.42, 0.27)), (0.9, 2.4, (0.17, 0.3, 0.55))  # behind a kerb


def wear_road(site: Site, ribbon: Ribbon) -> None:
    road, rng = site.road, site.rng
    for station in rng.integers(len(road), size=len(road) // 170):
        half_m, tone = rng.uniform(0.6, 1.9), rng.choice([0.7, 0.8, 1.15])
        _lay(site, station, rng.integers(3, 16), rng.uniform(-4, 4), half_m, "repair", (tone,) * 3)
    for station in rng.integers(len(road), size=len(road) // 60):
        _lay(site, station, rng.integers(7, 14), rng.uniform(-4, 4), 2.6, "cracks", (1, 1, 1, 0.6))
    for side in (LEFT, RIGHT):
        _edge(site, ribbon, side)
    if site.theme.lane_m:
        return
    bend = site.circuit.ends.widen(np.abs(road["curvature_per_m"]), 70, 40)[ribbon.picked]
    darkness = np.interp(site.circuit.ends.smooth(bend, 4), [0, 1 / 90], [0.25, 0.62])
    right_m, left_m = (
        ribbon.within(ribbon.line_m + aside_m) for aside_m in (-_RUBBER_M, _RUBBER_M)
    )
    across = [0.5 + (at_m - ribbon.line_m) / (2 * _RUBBER_M) for at_m in (right_m, left_m)]
    site.marks.append(ribbon.overlay(right_m, left_m, "rubber", 45, darkness, across, on_line=1))
    for corner, straight_m in zip(site.corners, straights_before_m(road, site.corners)):
        for _ in range(7 if corner.radius_m < 90 and straight_m > 90 else 0):
            count = rng.integers(12, 45)
            first = corner.start - count - int(rng.normal(8, 18))
            line_m = np.interp(first % len(road), ribbon.picked[:-1], ribbon.line_m[:-1])
            aside_m = line_m + rng.normal(0, 0.6) + np.linspace(0, rng.normal(0, 0.5), count + 1)
            _lay(site, first, count, aside_m, _SKID_M, "skid", (1, 1, 1, rng.uniform(0.2, 0.6)))


def _edge(site: Site, ribbon: Ribbon, side: int) -> None:
    """Adds bare earth where the grass begins, or bands of paint where the run-off is paved."""
    stations, sign = ribbon.stations, SIGNS[side]
    kerb_m, has_kerb = stations["kerb_m"][:, side], stations["kerb_m"] > stations["edge_m"]
    is_escape = (stations["gravel_to_m"] > 0) & (stations["trap_surface"] == RUN_OFF)
    is_plain = ~is_escape[:, side] & (stations["overpass_m"] < 2) & ~stations["pit_m"].any(axis=1)
    is_grass = is_plain & (stations["verge_surface"] == GRASS)
    site.marks.append(
        ribbon.overlay(sign * kerb_m, sign * (kerb_m + 0.9), "fringe", 9, 1.0, where=is_grass)
    )
    is_painted = (is_escape & has_kerb)[:, side] & (
        stations["gravel_from_m"][:, side] < kerb_m + 0.1
    )
    for from_m, to_m, colour in _BANDS:
        rails_m = sign * (kerb_m + from_m), sign * (kerb_m + to_m)
        site.marks.append(
            ribbon.overlay(*rails_m, "plain", 1, 0.8, where=is_painted, colour=colour)
        )


def _lay(
    site: Site,
    first: int,
    count: int,
    left_m: Floats | float,
    half_m: float,
    texture: str,
    colour: tuple[float, ...],
) -> None:
    """Stretches a picture over so many stations, moved in if it would leave the asphalt."""
    at = site.road[site.circuit.ends.index(first + np.arange(count + 1), len(site.road))]
    half_m = min(half_m, at["edge_m"].sum(axis=1).min() / 2 - 0.4)
    left_m = np.clip(
        left_m,
        half_m + 0.3 - at["edge_m"][:, RIGHT].min(),
        at["edge_m"][:, LEFT].min() - half_m - 0.3,
    )
    rails = [
        np.column_stack([beside(at, at_m) - site.origin, heights_beside(at, at_m) + _LIFT_M])
        for at_m in (left_m - half_m, left_m + half_m)
    ]
    uv = np.dstack(np.meshgrid([0.0, 1.0], np.linspace(0, 1, count + 1), indexing="ij"))
    site.marks.append(quads(grid_quads(np.array(rails)), grid_quads(uv), texture, colour, UP))
