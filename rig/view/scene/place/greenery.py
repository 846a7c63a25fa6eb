"""Trees, woods, undergrowth and long grass."""

from collections.abc import Sequence

import numpy as np

from rig.base.records import Floats
from rig.view.scene.place import cards
from rig.view.scene.place.site import ALWAYS_M, CLOSE_M, FAR_M, MIDDLE_M, SLACK, Site
from rig.view.scene.textures import LAYERS
from track.path import beside
from track.scenery.kinds import KINDS
from track.scenery.objects import Placed
from track.stations import SIGNS, heights_beside

# The species that each kind may be, and the width and height of each as shares of the kind's
SPECIES = {
    "tree": (("oak", 1.6, 1.1), ("oak", 1.4, 1.25), ("lime", 1.3, 1.2), ("birch", 1.1, 1.15)),
    "pine": (("spruce", 1.55, 1.05), ("spruce", 1.4, 1.2), ("scots_pine", 1.5, 1.1)),
    "palm": (("palm", 1.2, 1.0),),
}
_MOST_TREES = 16_000
_UNFENCED_M = 70.0  # where no barrier stops a car, what it could drive through keeps this far off


def plant_trees(site: Site, trees: Sequence[Placed]) -> None:
    """Adds the trees that cars can hit."""
    for kind in SPECIES:
        if own := [one for one in trees if one.kind == kind]:
            grow(site, kind, site.feet(own), np.array([one.size_m[1:] for one in own]))


def grow(site: Site, kind: str, feet: Floats, size_m: Floats, planes: int = 3) -> None:
    names, *shares = zip(*SPECIES[kind])
    which = site.rng.integers(len(names), size=len(feet))
    layers = np.array([LAYERS[name] for name in names])[which]
    size_m = size_m * np.transpose(shares)[which]
    triangles = cards.plants(feet, size_m, layers, planes if site.fine else 2, site.rng)
    site.add(triangles, FAR_M if site.fine else 750)


def plant_woods(site: Site) -> None:
    """Fills the woods near the road with trees, and stands rows of them out to the horizon."""
    theme, rng = site.theme, site.rng
    if not theme.woods:
        return
    from_m = max(theme.paved_m, 9.0 if "barriers" in theme.scenery else _UNFENCED_M)
    if site.fine and site.is_dressed:
        spacing_m = max(9.5, np.sqrt(260 * len(site.road) * theme.woods / _MOST_TREES))
        points = site.scattered(spacing_m, from_m, from_m + 130)
        points = points[rng.random(len(points)) < site.woodedness(points) + 0.015]
        feet = site.on_ground(points[site.is_free(points, None, 5)]) - (0, 0, 0.3)
        is_pine = rng.random(len(feet)) < theme.first_plant_share * (theme.plants[0] == "pine")
        for kind, own in (("pine", feet[is_pine]), ("tree", feet[~is_pine])):
            grow(site, kind, own, rng.uniform(0.9, 1.55, (len(own), 1)) * KINDS[kind].size_m[1:], 2)
    start_m = from_m + 130 if site.is_dressed else 400
    rings_m = ((60, 0, 350), (130, 350, 1400)) if site.fine else ((150, 0, 300),)
    for spacing_m, near_m, far_m in rings_m:
        points = site.scattered(spacing_m, start_m + near_m, start_m + far_m)
        points = points[(site.woodedness(points) > 0.4) | (rng.random(len(points)) < 0.12)]
        towards = (points - beside(site.land.beside_road(points, SLACK)[0])) @ [1, 1j]
        for turn_rad in (0.9, 2.2) if site.fine else (np.pi / 2,):
            half = 0.6 * spacing_m * np.exp(1j * (np.angle(towards) + turn_rad))
            ends = [
                site.on_ground(points + way * np.column_stack([half.real, half.imag]))
                for way in (-1, 1)
            ]
            texture = "firs" if theme.first_plant_share > 0.6 else "woods"
            rows = cards.wood_edges(
                ends[0], ends[1], rng.uniform(17, 25, len(points)), texture, rng
            )
            site.add(rows, ALWAYS_M if site.fine else 2000)


def plant_undergrowth(site: Site) -> None:
    """Adds bushes behind the barriers, and long grass at their feet where no mower reaches."""
    road, rng, is_green = site.road, site.rng, site.theme.verge == "grass"
    if site.theme.paved_m or "barriers" not in site.theme.scenery:
        return
    at = road[rng.integers(len(road), size=len(road) // 3)]
    points = site.behind(at, rng.choice(SIGNS, len(at)), 4 + rng.exponential(12, len(at)))
    points = points[
        site.is_free(points, 4, 2) & (rng.random(len(at)) < site.woodedness(points) + 0.2)
    ]
    size_m = rng.uniform(0.5, 1.3, (len(points), 1)) * ((5.5, 3.0) if is_green else (2.2, 1.0))
    feet = site.on_ground(points) - (0, 0, 0.15)
    site.add(cards.plants(feet, size_m, LAYERS["bush"], 2, rng), MIDDLE_M)
    if not is_green:
        return
    at = road[(road["overpass_m"] == 0) & ~road["pit_m"].any(axis=1)]
    at = at[rng.integers(len(at), size=min(3 * len(at), 14_000))]
    signs = rng.choice(SIGNS, len(at))
    points = site.behind(at, signs, rng.normal(-0.35, 0.1, len(at)))
    points += rng.uniform(-0.5, 0.5, (len(at), 1)) * np.column_stack(
        [at["cos_heading"], at["sin_heading"]]
    )
    heights_m = heights_beside(at, signs * np.where(signs > 0, *at["run_off_m"].T)) - 0.03
    feet = np.column_stack([points - site.origin, heights_m])[site.out_m(points) > -0.8]
    size_m = rng.uniform(0.4, 1.2, (len(feet), 1)) * (0.9, 0.36)
    site.add(cards.plants(feet, size_m, LAYERS["tufts"], 1, rng), CLOSE_M)
