"""What years of racing leave on a road: rubber, skid marks, cracks and repairs."""

import numpy as np
from numpy.typing import ArrayLike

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
_SKIDS, _ALONG = 7, np.linspace(0, 1, 11)  # at each corner; and where each mark bends
_SLAB_M, _SQUARE = 9.0, np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_BANDS = (0.0, 0.9, (0.16, 0.42, 0.27)), (0.9, 2.4, (0.17, 0.3, 0.55))  # behind a kerb


def wear_road(site: Site, ribbon: Ribbon) -> None:
    road, rng = site.road, site.rng
    for texture, every, longest, halves_m, shades in (
        ("repair", 170, 16, (0.6, 1.9), [(shade,) * 3 for shade in (0.76, 0.84, 1.12)]),
        ("cracks", 60, 14, (2.2, 3.0), [(1, 1, 1, 0.35), (1, 1, 1, 0.6)]),
    ):
        count = len(road) // every
        firsts, lengths = rng.integers(len(road), size=count), rng.integers(6, longest, count)
        left_m, half_m = rng.uniform(-4, 4, (count, 1)), rng.uniform(*halves_m, count)
        _lay(site, firsts, lengths, left_m, half_m, texture, rng.choice(shades, count))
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
    _skid_into_corners(site, ribbon)


def wear_apron(site: Site) -> None:
    """Lays level tarmac in slabs of slightly different shades, which show speed and distance."""
    reach_m = site.theme.paved_m - 40 if site.fine else 12
    middles = site.scattered(_SLAB_M, -np.inf, reach_m, jitter=0) - site.origin
    level_m = site.road["height_m"].min() + _LIFT_M

    def lay(
        outline_m: Floats, texture: str, uv: ArrayLike, colours: ArrayLike, share: float
    ) -> None:
        chosen = middles[site.rng.random(len(middles)) < share]
        corners = np.insert(chosen[:, None] + outline_m, 2, level_m, axis=2)
        site.marks.append(
            quads(corners, uv, texture, site.rng.choice(colours, (len(chosen), 1)), UP)
        )

    for joint_m in ((_SLAB_M, 0.16), (0.16, _SLAB_M)):
        lay(_SQUARE * joint_m, "plain", 0, [(0.1, 0.1, 0.1, 0.2)], 1)
    if site.fine:
        lay(_SQUARE * _SLAB_M, "plain", 0, [(0.1, 0.1, 0.1, 0.07), (0.1, 0.1, 0.1, 0.14)], 0.4)
        lay(_SQUARE * _SLAB_M, "cracks", _SQUARE, [(1, 1, 1, 0.5)], 0.1)


def _skid_into_corners(site: Site, ribbon: Ribbon) -> None:
    rng, straights_m = site.rng, straights_before_m(site.road, site.corners)
    braked = [
        one.start for one, run_m in zip(site.corners, straights_m) if one.radius_m < 90 < run_m
    ]
    count = _SKIDS * len(braked)
    lengths = rng.integers(12, 45, count)
    firsts = (np.repeat(braked, _SKIDS) - lengths - rng.normal(8, 18, count)).astype(int)
    line_m = np.interp(firsts % len(site.road), ribbon.picked[:-1], ribbon.line_m[:-1])
    left_m = rng.normal(line_m, 0.6)[:, None] + np.outer(rng.normal(0, 0.5, count), _ALONG)
    colours = np.insert(np.ones((count, 3)), 3, rng.uniform(0.2, 0.6, count), axis=1)
    _lay(site, firsts, lengths, left_m, np.full(count, _SKID_M), "skid", colours)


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
    firsts: Floats,
    lengths: Floats,
    left_m: Floats,
    half_m: Floats,
    texture: str,
    colours: Floats,
) -> None:
    """Stretches a picture over each run of stations, moved in if it would leave the asphalt."""
    steps = np.round(np.outer(lengths, _ALONG)).astype(int)
    at = site.road[site.circuit.ends.index((firsts[:, None] + steps).ravel(), len(site.road))]
    room_m = at["edge_m"].reshape(*steps.shape, 2).min(axis=1) - 0.3
    half_m = np.minimum(half_m, room_m.mean(axis=1))[:, None]
    left_m = np.clip(left_m + 0 * steps, half_m - room_m[:, [RIGHT]], room_m[:, [LEFT]] - half_m)
    rails = []
    for u, at_m in enumerate([(left_m - half_m).ravel(), (left_m + half_m).ravel()]):
        uv = np.full(len(at), u), (steps / lengths[:, None]).ravel()
        rails.append(
            np.column_stack(
                [beside(at, at_m) - site.origin, heights_beside(at, at_m) + _LIFT_M, *uv]
            )
        )
    is_within = np.arange(1, len(at)) % len(_ALONG) > 0  # and not from one run to the next
    corners = grid_quads(np.array(rails))[is_within]
    colours = colours.repeat(len(_ALONG) - 1, axis=0)
    site.marks.append(quads(corners[..., :3], corners[..., 3:], texture, colours[:, None], UP))
