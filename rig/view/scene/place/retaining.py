"""Walls that hold up a slope, or another part of the road."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.place import cards
from rig.view.scene.place.buildings import PALE, WHITE
from rig.view.scene.place.site import FAR_M, MIDDLE_M, Site
from rig.view.scene.textures import ADVERTS, LAYERS, TEXTURES
from rig.view.scene.triangles import UP, grid_quads, quads
from track.stations import SIGNS, heights_beside

_TERRACES_M = (0.7, 5.7, 12.7, 21.7)  # behind the barrier, where each wall stands
_LEAST_RISE, _PARAPET_M = 0.3, 0.5
_BANNER_M = 12.0, 2.3
_LEAST_STEP_M, _SLAB_M = 0.6, 0.7


def wall_between_levels(site: Site) -> None:
    """Builds a wall, with the upper verge as a ledge, where two levels of road are side by side."""
    at = site.road[site.circuit.ends.drawn(np.arange(0, len(site.road), 2))]
    for side, sign in enumerate(SIGNS):
        points = site.behind(at, sign, 0.3)
        other, left_m, out_m = site.land.beside_road(points)
        own_m = heights_beside(at, sign * at["run_off_m"][:, side])
        rise_m = (heights_beside(other, left_m) - own_m) * (out_m < 0)
        rise_m *= (at["overpass_m"] == 0) & (other["overpass_m"] == 0)
        line = np.column_stack([points - site.origin, own_m])
        towards = sign * np.column_stack([at["sin_heading"], -at["cos_heading"], 0 * own_m])
        is_lower, is_upper = rise_m > _LEAST_STEP_M, rise_m < -_LEAST_STEP_M
        _wall(
            site,
            line,
            line + np.outer(is_lower * rise_m - 0.1, UP),
            is_lower[:-1] & is_lower[1:],
            towards,
        )
        edge, kept = line + 0.3 * towards, is_upper[:-1] | is_upper[1:]
        under = edge - (0, 0, _SLAB_M)
        _band(site, under, edge, kept, "plain", PALE, -towards[:-1][kept])
        _band(site, under, under + 6 * towards, kept, "plain", PALE, (0, 0, -1))


def cut_terraces(site: Site) -> None:
    """Cuts any slope that rises steeply behind a barrier into walled terraces."""
    at = site.road[site.circuit.ends.drawn(np.arange(0, len(site.road), 4))]
    depths_m = np.arange(_TERRACES_M[0], _TERRACES_M[-1] + 0.1)
    for sign in SIGNS:
        points = np.array([site.behind(at, sign, depth_m) for depth_m in depths_m])
        is_clear = site.out_m(points.reshape(-1, 2)).reshape(points.shape[:2]) > 0.3
        clear_steps = np.cumprod(is_clear, axis=0).sum(axis=0)  # short of any other road
        last = np.maximum(clear_steps - 1, 0)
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
    kept, top = is_steep[:-1] | is_steep[1:], front.copy()
    top[is_steep, 2] = back[is_steep, 2]
    rim = top + np.outer(_PARAPET_M * is_steep, UP)
    _wall(site, front, rim, kept, towards)
    _band(site, top, back, kept, "grass", WHITE, UP)
    if site.fine:
        lip = rim + 0.15 * towards
        _band(site, lip - (0, 0, 0.35), lip, kept, "plain", PALE, towards[:-1][kept])
        feet = (top - 0.9 * towards)[is_steep & (site.rng.random(len(top)) < 0.7)]
        feet = feet[site.out_m(feet[:, :2] + site.origin) > 1.4]
        size_m = site.rng.uniform(0.6, 1.2, (len(feet), 1)) * (3.6, 2.4)
        site.add(cards.plants(feet, size_m, LAYERS["bush"], 2, site.rng), MIDDLE_M)


def _wall(site: Site, foot: Floats, top: Floats, kept: Floats, towards: Floats) -> None:
    along_m = np.cumsum(np.hypot(*np.diff(foot[:, :2], axis=0, prepend=foot[:1, :2]).T))
    lines = [np.column_stack([line, along_m]) for line in (foot - (0, 0, 1), top)]
    corners = grid_quads(np.array(lines))[kept]
    uv = corners[..., [3, 2]] / TEXTURES["masonry"].width_m
    site.add(quads(corners[..., :3], uv, "masonry", WHITE, towards[:-1][kept]), FAR_M)
    if site.fine:
        _hang_banners(site, foot + 0.15 * towards, kept & (top - foot > 5)[:-1, 2], towards)


def _hang_banners(site: Site, foot: Floats, has_room: Floats, towards: Floats) -> None:
    steps = round(_BANNER_M[0] * len(foot) / len(site.road))
    for first in range(0, len(has_room) - steps, 2 * steps):
        if has_room[first : first + steps].all():
            line = foot[first : first + steps + 1] + (0, 0, 2.2)
            line = line[:: 1 if np.cross(towards[first], line[-1] - line[0])[2] > 0 else -1]
            uv = grid_quads(np.dstack(np.meshgrid(np.linspace(0, 1, steps + 1), [0, 1])))
            corners = grid_quads(np.array([line, line + (0, 0, _BANNER_M[1])]))
            site.add(quads(corners, uv, site.rng.choice(ADVERTS), WHITE, towards[first]), MIDDLE_M)


def _band(
    site: Site,
    one: Floats,
    other: Floats,
    kept: Floats,
    texture: str,
    colour: ArrayLike,
    facing: ArrayLike,
) -> None:
    corners = grid_quads(np.array([one, other]))[kept]
    uv = corners[..., :2] / (TEXTURES[texture].width_m or 1)
    site.add(quads(corners, uv, texture, colour, facing), FAR_M)
