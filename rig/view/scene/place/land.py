"""The land beyond the barriers: hills or a level lawn, any paving, and the horizon."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.place.site import ALWAYS_M, FAR_M, SLACK, Site
from rig.view.scene.scenery_mesh import unit
from rig.view.scene.textures import LAYERS, TEXTURES
from rig.view.scene.triangles import UP, Triangles, grid_quads, quads, rings, vertices
from track.path import beside
from track.stations import heights_beside
from track.surfaces import NUMBERS, SURFACES

_SHADE = 0.95  # a little darker than the mown verges
_WOODS, _EARTH = np.array([0.55, 0.62, 0.6]), np.array([1.25, 0.9, 1.3])  # as tints of grass
_CROPS = np.array(
    [(1, 1, 1), (1.1, 1.08, 1), (1.75, 1.3, 1.6), (0.85, 0.92, 0.9), (1.35, 1.15, 1.2)]
)
_FIELDS_FROM_M, _APRON_CELL_M, _RANGE_FROM_M = 450.0, 50.0, 1800.0
_WALLED_BELOW = 0.8  # the cosine of a slope that a town would not leave bare


def _open_ground(site: Site) -> str:
    return "grass" if site.theme.paved_m else SURFACES[NUMBERS[site.theme.verge]].texture


def _paving(site: Site) -> tuple[str, Floats]:
    """Returns the texture and tint of the ground within the theme's `paved_m`."""
    verge = SURFACES[NUMBERS[site.theme.verge]]
    return (
        ("paving", np.ones(3))
        if site.theme.walls
        else (verge.texture, _SHADE * np.array(verge.tint))
    )


def lawn_triangles(site: Site) -> tuple[Triangles, float]:
    """Returns a disc of level ground, and the steps in which it may move unnoticed."""
    texture, level_m = _open_ground(site), site.road["height_m"].min()
    level_m -= 0.5 if site.theme.paved_m else 0.04
    lawn = rings([0, 30, 120, 500, 2000, 8500], [level_m] * 6, 12)
    repeat_m = TEXTURES[texture].width_m
    return quads(lawn, lawn[..., :2] / repeat_m, texture, (_SHADE,) * 3, UP), repeat_m


def lay_land(site: Site) -> None:
    if len(site.land.triangles):
        site.add(_hills(site), ALWAYS_M)
    elif site.theme.paved_m:
        site.add(_apron(site), 2 * FAR_M)
    if not (site.theme.hills_m and site.is_dressed):
        site.add(_far_range(site), ALWAYS_M)


def _hills(site: Site) -> Triangles:
    land, texture, faces = site.land, _open_ground(site), site.land.triangles
    points = land.points - (*site.origin, 0)
    near, left_m, out_m = land.beside_road(land.points[:, :2], SLACK)
    # Where two levels of road are side by side, the verge of one must not bury the other.
    buries = (out_m < 0) & (points[:, 2] > heights_beside(near, left_m) + 0.3)
    points[buries, 2] = heights_beside(near, left_m)[buries] - 0.5
    corners = points[faces]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = np.zeros_like(points) + (0, 0, 1e-6)
    np.add.at(normals, faces, areas[:, None])
    normals = unit(normals)
    tint = np.full((len(points), 3), _SHADE)
    if texture == "grass":  # far-off woods are only a colour, and steep banks are bare
        wooded = site.woodedness(land.points[:, :2]) * np.clip(out_m / 25, 0, 1)
        crops = site.rng.choice(_CROPS, len(points))
        tint += np.clip(out_m / _FIELDS_FROM_M - 0.4, 0, 1)[:, None] * (crops - 1)
        tint += wooded[:, None] * (_WOODS - tint)
        tint += np.clip(4 * (0.8 - normals[:, 2:]), 0, 1) * (_EARTH - tint)
    uv = points[:, :2] / TEXTURES[texture].width_m
    made = vertices(points, uv, LAYERS[texture], tint, normals)[faces]
    if site.theme.paved_m:
        flat, (paving, colour) = unit(areas), _paving(site)
        is_paved = out_m[faces].max(axis=1) < site.theme.paved_m
        uv = corners[..., :2] / TEXTURES[paving].width_m
        made[is_paved] = vertices(corners, uv, LAYERS[paving], colour, normals[faces])[is_paved]
        is_walled = is_paved & (flat[:, 2] < _WALLED_BELOW)
        along_m = (corners * unit(np.cross(UP, flat))[:, None]).sum(axis=2)
        uv = np.dstack([along_m, corners[..., 2]]) / TEXTURES["masonry"].width_m
        made[is_walled] = vertices(corners, uv, LAYERS["masonry"], (1, 1, 1), flat[:, None])[
            is_walled
        ]
    return made


def _apron(site: Site) -> Triangles:
    texture, colour = _paving(site)
    middles = site.scattered(_APRON_CELL_M, -np.inf, site.theme.paved_m, jitter=0) - site.origin
    flat = middles[:, None] + _APRON_CELL_M / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners = np.insert(flat, 2, site.road["height_m"].min() - 0.04, axis=2)
    return quads(corners, flat / TEXTURES[texture].width_m, texture, colour, UP)


def _far_range(site: Site) -> Triangles:
    """Builds a ring of hills round a circuit that has none of its own."""
    places = beside(site.road[::20]) @ [1, 1j] - complex(*site.origin)
    ways = np.exp(1j * np.linspace(0, 2 * np.pi, 161 if site.fine else 41))
    reach_m = ((places[:, None] - places.mean()) / ways).real.max(axis=0) + _RANGE_FROM_M
    ridges = [(0, 0), (500, 0.35), (900, 0.25), (1800, 1)] if site.fine else [(0, 0), (900, 0.7)]
    cycles, rows = np.arange(1, 30 if site.fine else 12), []
    for beyond_m, share in ridges:
        swell = (
            ways[:, None] ** cycles @ (np.exp(7j * site.rng.random(len(cycles))) / (2 + cycles))
        ).real
        flat = places.mean() + ways * (reach_m + beyond_m)
        rows.append(np.column_stack([flat.real, flat.imag, share * 150 * np.exp(0.8 * swell) - 2]))
    grid = np.array(rows) + (0, 0, site.road["height_m"].min())
    normals = unit(np.cross(*np.gradient(grid, axis=(0, 1))))
    texture, corners = _open_ground(site), grid_quads(grid)
    tint = (
        site.rng.choice([*_CROPS, *[_WOODS] * 7], grid.shape[:2])
        if texture == "grass"
        else np.ones_like(grid)
    )
    return quads(corners, corners[..., :2] / 90, texture, grid_quads(tint), UP, grid_quads(normals))
