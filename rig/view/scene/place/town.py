"""The town round a street circuit: the blocks behind its houses, its trees, and retaining walls."""

from itertools import pairwise

import numpy as np

from rig.base.records import Floats
from rig.view.scene.painting.facades import BAY_M
from rig.view.scene.place import cards
from rig.view.scene.place.buildings import PALE, WHITE, look
from rig.view.scene.place.greenery import grow
from rig.view.scene.place.site import FAR_M, MIDDLE_M, Site, facing_rad
from rig.view.scene.textures import LAYERS, TEXTURES
from rig.view.scene.triangles import UP, grid_quads, quads
from track.scenery.footings import stand_on_ground
from track.scenery.objects import Placed
from track.stations import SIGNS

_BLOCK_M, _MOST_BLOCKS = 42.0, 2500
_TERRACES_M = (0.7, 5.7, 12.7, 21.7)  # behind the barrier, where each wall stands
_LEAST_RISE, _PARAPET_M = 0.3, 0.5


def build_blocks(site: Site) -> None:
    points = site.scattered(_BLOCK_M, 32, site.theme.paved_m, jitter=0.08)
    points = points[site.is_free(points, 32, 14)]
    points = points[np.argsort(site.out_m(points))[:_MOST_BLOCKS]]
    near, left_m, _ = site.land.beside_road(points)
    sizes_m = site.rng.uniform((20, 16, 0), (30, 24, 0), (len(points), 3))
    sizes_m[:, 2] = 4 + BAY_M * (3 + site.rng.geometric(0.25, len(points)).clip(0, 16))
    blocks = [
        Placed("house", *point, yaw_rad, tuple(size_m), overpass_m=-2)
        for point, yaw_rad, size_m in zip(
            points.tolist(), facing_rad(near, left_m), sizes_m.tolist()
        )
    ]
    site.reserve(blocks)
    site.build(stand_on_ground(blocks, site.land), lambda block: look(block, True))


def plant_streets(site: Site) -> None:
    """Adds trees on the pavements and in the squares, and people by the fences."""
    rng, road = site.rng, site.road
    points = site.scattered(11, 3, 45)
    points = points[site.is_free(points, 3, 1.5) & (rng.random(len(points)) < 0.55)]
    feet, is_palm = site.on_ground(points) - (0, 0, 0.2), rng.random(len(points)) < 0.4
    for kind, own, size_m in (("palm", feet[is_palm], (5, 9)), ("tree", feet[~is_palm], (5, 8))):
        grow(site, kind, own, rng.uniform(0.8, 1.25, (len(own), 1)) * size_m)
    knots = rng.integers(len(road), size=min(len(road) // 25, 300))
    at = road[
        site.circuit.ends.index(
            rng.normal(knots, 4, (12, len(knots))).astype(int).ravel(), len(road)
        )
    ]
    signs = np.tile(rng.choice(SIGNS, len(knots)), 12)
    points = site.behind(at, signs, rng.uniform(1.2, 2.8, len(at)))
    kept = site.out_m(points) > 1
    site.add(
        cards.spectators(site.on_ground(points[kept]), facing_rad(at, signs)[kept], rng), MIDDLE_M
    )


def build_retaining_walls(site: Site) -> None:
    """Cuts any slope that rises steeply behind a barrier into walled terraces."""
    at = site.road[site.circuit.ends.drawn(np.arange(0, len(site.road), 4))]
    depths_m = np.arange(_TERRACES_M[0], _TERRACES_M[-1] + 0.1)
    for sign in SIGNS:
        points = np.array([site.behind(at, sign, depth_m) for depth_m in depths_m])
        is_clear = site.out_m(points.reshape(-1, 2)).reshape(points.shape[:2]) > 0.3
        last = np.maximum(
            np.cumprod(is_clear, axis=0).sum(axis=0) - 1, 0
        )  # short of any other road
        lines = [
            site.on_ground(points[np.minimum(step, last), np.arange(len(at))])
            for step in np.searchsorted(depths_m, np.subtract(_TERRACES_M, 0.1))
        ]
        towards = sign * np.column_stack([at["sin_heading"], -at["cos_heading"], 0 * at["grade"]])
        for front, back in pairwise(lines):
            rise_m, deep_m = back[:, 2] - front[:, 2], np.hypot(*(back - front)[:, :2].T)
            is_steep = (rise_m > np.maximum(_LEAST_RISE * deep_m, 1)) & is_clear[0]
            _terrace(site, front, back, is_steep, towards)


def _terrace(site: Site, front: Floats, back: Floats, is_steep: Floats, towards: Floats) -> None:
    """Builds a wall along the front, as high as the ground at the back, and plants its top."""
    kept, top, rim = is_steep[:-1] | is_steep[1:], front.copy(), front.copy()
    top[is_steep, 2] = back[is_steep, 2]
    rim[:, 2] = top[:, 2] + _PARAPET_M * is_steep
    along_m = np.cumsum(np.hypot(*np.diff(front[:, :2], axis=0, prepend=front[:1, :2]).T))

    def between(one: Floats, other: Floats) -> Floats:
        return grid_quads(np.array([one, other]))[kept]

    wall, facing = between(front - (0, 0, 1), rim), towards[:-1][kept]
    uv = np.dstack([between(along_m[:, None], along_m[:, None]), wall[..., 2]])
    site.add(quads(wall, uv / TEXTURES["masonry"].width_m, "masonry", WHITE, facing), FAR_M)
    if site.fine:
        lip = rim + 0.15 * towards
        site.add(quads(between(lip - (0, 0, 0.35), lip), 0, "plain", PALE, facing), FAR_M)
        lawn = between(top, back)
        site.add(quads(lawn, lawn[..., :2] / TEXTURES["grass"].width_m, "grass", WHITE, UP), FAR_M)
        feet = (top - 0.9 * towards)[is_steep & (site.rng.random(len(top)) < 0.7)]
        feet = feet[site.out_m(feet[:, :2] + site.origin) > 1.4]
        size_m = site.rng.uniform(0.6, 1.2, (len(feet), 1)) * (3.6, 2.4)
        site.add(cards.plants(feet, size_m, LAYERS["bush"], 2, site.rng), MIDDLE_M)
