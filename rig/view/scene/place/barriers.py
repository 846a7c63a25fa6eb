"""How barriers look: guard rails, boards, tyre walls and catch fences."""

import math
from collections.abc import Sequence

import numpy as np

from rig.base.records import Floats
from rig.view.scene.place.buildings import PALE, STEEL, WHITE
from rig.view.scene.place.figures import rods
from rig.view.scene.place.site import FAR_M, MIDDLE_M, NEAR_M, Site
from rig.view.scene.scenery_mesh import copies, unit
from rig.view.scene.textures import ADVERTS, LAYERS
from rig.view.scene.triangles import Triangles, grid_quads, halved, quads, vertices
from track.scenery.kinds import Part
from track.scenery.objects import Placed

_RUN_M = 45.0  # one sponsor's stretch
_STACK_M, _POST_EVERY_M = 0.65, 4.0
_FENCE = np.array([(0, 0.2, 0.8), (0, 0.2, 3.3), (0, -0.35, 4.0)])  # it leans in at the top


def build_barriers(site: Site, barriers: Sequence[Placed]) -> None:
    if not barriers:
        return
    near, left_m, out_m = site.land.beside_road(np.array([(one.x_m, one.y_m) for one in barriers]))
    runs = (near["distance_m"] // _RUN_M).astype(int) + 53 * (left_m > 0)
    choices = np.random.default_rng(0).choice(
        [*ADVERTS, *ADVERTS[:4], "concrete", "concrete", "armco"], 211
    )
    is_trap = np.where(left_m > 0, *near["gravel_to_m"].T) > 0
    is_trap |= site.theme.walls & (left_m * near["curvature_per_m"] < -0.2)
    is_trap &= (runs % 3 > 0) & (out_m > -1)
    # Each is turned so that its y points away from the road.
    yaw_rad = np.array([one.yaw_rad for one in barriers])
    is_backwards = (
        left_m * (np.cos(yaw_rad) * near["cos_heading"] + np.sin(yaw_rad) * near["sin_heading"]) < 0
    )
    faces, tyre_walls, fenced = {}, [], []
    for one, flips, run, has_tyres in zip(barriers, is_backwards, runs, is_trap):
        one = one._replace(yaw_rad=one.yaw_rad + math.pi, slope=-one.slope) if flips else one
        faces[one] = "armco" if one.kind == "barrier" else str(choices[run % len(choices)])
        if one.kind == "wall" and one.overpass_m >= 0:
            fenced.append(one)
            if has_tyres and site.fine:
                tyre_walls.append(one)
                del faces[one]
            elif has_tyres or one.size_m[0] < 2.5:
                faces[one] = "tyres" if has_tyres else "concrete"
    site.build(list(faces), lambda one: _barrier(one, faces[one], site.fine))
    if site.fine:
        _stack_tyres(site, tyre_walls)
        _raise_fences(site, fenced)


def _barrier(one: Placed, texture: str, fine: bool) -> list[Part]:
    length, width, height = one.size_m
    shape = "wall" if one.overpass_m >= 0 else "block"  # one that stands alone shows its ends
    if not fine or texture != "armco":
        return [Part(shape, one.size_m, WHITE, texture=texture)]
    posts = [
        Part("pole", (0.14, 0.14, height + 0.06), STEEL, at * length, 0.2 - width / 2)
        for at in (-0.25, 0.25)
    ]
    return [Part(shape, (length, 0.1, height), WHITE, 0, 0.05 - width / 2, 0, texture), *posts]


def _spaced(site: Site, walls: Sequence[Placed], every_m: float) -> tuple[Floats, ...]:
    """Cuts walls into pieces of about that length: their feet, yaws, lengths and slopes."""
    columns = [(one.yaw_rad, one.size_m[0] - 0.1, one.slope) for one in walls]
    yaw_rad, long_m, slope = np.reshape(columns, (-1, 3)).T
    counts = np.maximum(np.round(long_m / every_m), 1).astype(int)
    of = np.repeat(np.arange(len(walls)), counts)
    along_m = (
        (np.arange(len(of)) - (counts.cumsum() - counts)[of] + 0.5) / counts[of] - 0.5
    ) * long_m[of]
    way = np.column_stack([np.cos(yaw_rad), np.sin(yaw_rad), slope])[of]
    feet = site.feet(walls)[of] + along_m[:, None] * way
    return feet, yaw_rad[of], (long_m / counts)[of], slope[of]


def _stack_tyres(site: Site, walls: Sequence[Placed]) -> None:
    """Stands stacks of tyres where the wall's face is, and the wall behind them."""
    site.build(
        walls,
        lambda one: [Part("wall", (one.size_m[0] + 0.2, 0.5, 1.05), PALE, 0, 0.3, 0, "tyres")],
    )
    feet, yaw_rad, long_m, _ = _spaced(site, walls, _STACK_M)
    around = np.linspace(np.pi, 2 * np.pi, 4)
    out = np.column_stack([np.cos(around), np.sin(around), 0 * around])
    ring = out * (0.5, 0.4, 0) + (0, 0.06, 0)
    uv = np.dstack(np.meshgrid(np.linspace(0, 0.25, 4), [0, 1]))
    sides = grid_quads(
        vertices(np.array([ring, ring + (0, 0, 1.12)]), uv, LAYERS["tyres"], WHITE, unit(out))
    )
    lid = quads(ring[None] + (0, 0, 1.12), 0, "plain", (0.1, 0.1, 0.1), (0, 0, 1))
    stack = np.concatenate([halved(sides), lid])
    stacks = copies(stack, feet, yaw_rad, _stretched(long_m))
    stacks[..., 3] += np.repeat(np.arange(len(feet)) // 3 % 4 / 4, len(stack))[:, None]
    site.add(stacks, MIDDLE_M)


def _raise_fences(site: Site, walls: Sequence[Placed]) -> None:
    feet, yaw_rad, _, _ = _spaced(site, walls, _POST_EVERY_M)
    site.add(copies(rods(_FENCE[:-1], _FENCE[1:], 0.055, STEEL, 3), feet, yaw_rad), NEAR_M)
    feet, yaw_rad, long_m, slope = _spaced(site, walls, FAR_M)
    corners = grid_quads(np.array([_FENCE - (0.5, 0, 0), _FENCE + (0.5, 0, 0)]))
    panel: Triangles = quads(corners, corners[..., ::2], "fence", WHITE, (0, -1, 0))
    mesh = copies(panel, feet, yaw_rad, _stretched(long_m), slope)
    mesh[..., 3] *= np.repeat(long_m, len(panel))[:, None]
    site.marks.append(mesh)


def _stretched(long_m: Floats) -> Floats:
    return np.column_stack([long_m, np.ones((len(long_m), 2))])
