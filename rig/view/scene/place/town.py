"""The town round a street circuit: the blocks behind its houses, its trees and its people."""

import numpy as np

from rig.view.scene.painting.facades import BAY_M
from rig.view.scene.place import cards
from rig.view.scene.place.buildings import house
from rig.view.scene.place.greenery import grow
from rig.view.scene.place.site import MIDDLE_M, Site, facing_rad
from track.scenery.footings import stand_on_ground
from track.scenery.objects import Placed
from track.stations import SIGNS

_BLOCK_M, _MOST_BLOCKS = 42.0, 2500


def build_blocks(site: Site) -> None:
    points = site.scattered(_BLOCK_M, 32, site.theme.paved_m, jitter=0.08)
    points = points[site.is_free(points, 32, 14)]
    points = points[np.argsort(site.out_m(points))[:_MOST_BLOCKS]]
    near, left_m, _ = site.land.beside_road(points)
    sizes_m = site.rng.uniform((20, 16, 0), (30, 24, 0), (len(points), 3))
    sizes_m[:, 2] = 4 + BAY_M * (3 + site.rng.geometric(0.25, len(points)).clip(0, 16))
    blocks = [
        Placed("house", point[0], point[1], yaw_rad, tuple(size_m))
        for point, yaw_rad, size_m in zip(
            points.tolist(), facing_rad(near, left_m), sizes_m.tolist()
        )
    ]
    site.reserve(blocks)
    site.build(
        stand_on_ground(blocks, site.land), lambda block: house(block, True, is_by_road=False)
    )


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
