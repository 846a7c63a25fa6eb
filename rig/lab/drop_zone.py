"""The country under a jump: fields, woods and an airstrip, with the target at the origin."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.place import cards
from rig.view.scene.place.buildings import PALE, STEEL, WHITE
from rig.view.scene.place.figures import rods
from rig.view.scene.scenery_mesh import copies, model, unit
from rig.view.scene.textures import LAYERS
from rig.view.scene.triangles import UP, Triangles, grid_quads, quads, rings
from track.scenery.kinds import Part

TUFTS_TILE_M = 24.0
_FIELD_M, _FIELDS, _HEDGE_M, _LAWN_M, _TREES_WITHIN_M = 300.0, 34, 5.0, 330.0, 2200.0
_GRASS, _WOOD = np.array([0.32, 0.42, 0.17]), (0.55, 0.62, 0.62)
_CROPS = np.array([  # as tints of grass
    (1, 1, 1), (1.15, 1.15, 1.1), (1.3, 1.22, 1.3), (0.9, 0.98, 1), (2.0, 1.45, 2.1),
    (1.7, 1.35, 1.7), (1.45, 0.95, 1.7), (1.1, 1.05, 1.3), _WOOD,
])  # fmt: skip
_ORANGE, _SOCK_M = (0.92, 0.36, 0.08), (16.0, 19.0, 0.0)


def _fields() -> tuple[Floats, Floats]:
    """Returns each field's corners, inside its hedges, and its tint."""
    rng, steps = np.random.default_rng(2), np.arange(-_FIELDS, _FIELDS + 1) * _FIELD_M
    flat = steps + 1j * steps[:, None]
    flat += 260 * np.sin(flat.imag / 1100) + 220j * np.sin(flat.real / 900 + 1)
    flat = (flat + rng.uniform(-0.2, 0.2, (*flat.shape, 2)) @ [1, 1j] * _FIELD_M) * np.exp(0.4j)
    whole = grid_quads(np.dstack([flat.real, flat.imag, 0 * flat.real]))
    is_turned = rng.random(len(whole)) < 0.5
    whole[is_turned] = np.roll(whole[is_turned], 1, axis=1)
    starts, ends = whole[:, [0, 3]], whole[:, [1, 2]]
    cut = starts + (ends - starts) * rng.uniform(0.3, 0.7, (len(whole), 1, 1))
    halves = np.concatenate([np.hstack([starts, cut[:, ::-1]]), np.hstack([cut, ends[:, ::-1]])])
    halves += _HEDGE_M * unit(halves.mean(axis=1, keepdims=True) - halves)
    return halves, rng.choice(_CROPS, len(halves)) * rng.uniform(0.9, 1.1, (len(halves), 1))


def land(repeat_m: float, opacity: float) -> Triangles:
    """Returns the fields and the airfield's lawn, to be painted in order."""
    (fields, crops), lawn = _fields(), rings([0, _LAWN_M], [0, 0], 7)
    corners = np.concatenate([fields, lawn])
    tints = np.vstack([crops, np.full((len(lawn), 3), 1.1)])
    tints = np.insert(tints, 3, opacity, axis=1)[:, None]
    return quads(corners, corners[..., :2] / repeat_m, "grass", tints, UP)


def beneath() -> Triangles:
    """Returns what shows between the fields as hedges, and beyond them as more of the same."""
    hedges = rings([0, 0.95 * _FIELDS * _FIELD_M], [0, 0], 16)
    beyond = rings([0.95 * _FIELDS * _FIELD_M, 40_000, 300_000], [0] * 3, 16)
    fields, crops = _fields()
    is_far = np.abs(fields[:, 0]).max(axis=1) > 0.17 * _FIELDS * _FIELD_M
    tints = _GRASS / 2 * (crops + crops.mean(axis=0))
    far = quads(4 * fields[is_far], 0, "plain", tints[is_far, None], UP)
    plain = quads(beyond, 0, "plain", (0.41, 0.47, 0.23), UP)
    return np.concatenate([plain, far, quads(hedges, 0, "plain", (0.17, 0.25, 0.12), UP)])


def markings() -> Triangles:
    """Returns a river, roads, the runway and the target, to be painted in order."""
    along_m = np.linspace(-10_000, 10_000, 300)
    river = along_m + 1j * (1900 + 500 * np.sin(along_m / 800) + 170 * np.sin(along_m / 260))
    road = 1j * along_m - 620 + 300 * np.sin(along_m / 1500)
    strips = [
        (river, 75, (0.17, 0.26, 0.13)),
        (river, 44, (0.25, 0.36, 0.44)),
        (road, 10, (0.55, 0.54, 0.52)),
        (1j * road - 400j, 10, (0.55, 0.54, 0.52)),
        (np.array([-560, 560]) + 170j, 110, (0.36, 0.47, 0.2)),
        (np.array([-500, 500]) + 170j, 28, (0.3, 0.3, 0.31)),
        (np.array([60, 220]) + 120j, 74, (0.5, 0.5, 0.49)),
        *((np.array([at_m, at_m + 25]) + 170j, 1.2, PALE) for at_m in range(-480, 480, 50)),
    ]
    made = [_strip(*strip) for strip in strips]
    for radii_m, colour in (((96, 100), PALE), ((47, 50), PALE), ((12, 13.5), _ORANGE)):
        made.append(quads(rings(radii_m, [0, 0], 64), 0, "plain", colour, UP))
    pit = rings([0, 12], [0, 0], 64)
    made.append(quads(pit, pit[..., :2] / 5, "gravel", (1.15,) * 3, UP))
    made += [_strip(np.array([15, 44]) * 1j**turn, 6, _ORANGE) for turn in range(4)]
    return np.concatenate([*made, quads(rings([0, 1], [0, 0], 24), 0, "plain", _ORANGE, UP)])


def _strip(path: Floats, width_m: float, colour: tuple[float, ...]) -> Triangles:
    aside = 0.5j * width_m * np.exp(1j * np.angle(np.gradient(path)))
    flat = np.array([path - aside, path + aside])
    return quads(
        grid_quads(np.dstack([flat.real, flat.imag, 0 * flat.real])), 0, "plain", colour, UP
    )


def buildings(wind_mps: complex) -> Triangles:
    """Returns the hangars, and a windsock that shows the wind on the ground."""
    hangar = model([
        Part("block", (30, 22, 7), PALE, texture="cladding"),
        Part("hip", (31, 23, 3), (0.55, 0.25, 0.2), bottom_m=7),
    ])  # fmt: skip
    droop_rad = np.interp(abs(wind_mps), [0, 7.7], [1.45, 0.05])  # a sock is full at 15 knots
    way = np.exp(1j * np.angle(wind_mps)) * np.cos(droop_rad)
    spine = np.add(_SOCK_M, (0, 0, 7)) + np.outer(
        np.arange(6), (way.real, way.imag, -np.sin(droop_rad))
    )
    radii_m = np.linspace(0.7, 0.3, 6)
    sock = rods(
        spine[:-1],
        spine[1:],
        np.column_stack([radii_m[:-1], radii_m[1:]]),
        [_ORANGE, WHITE] * 2 + [_ORANGE],
        10,
    )
    mast = rods(_SOCK_M, spine[0], 0.09, STEEL, 6)
    return np.concatenate([copies(hangar, [(x_m, 70, 0) for x_m in (95, 140, 185)]), sock, mast])


def trees() -> Triangles:
    """Returns the trees in the hedges that a diver could land by."""
    rng, (fields, _) = np.random.default_rng(3), _fields()
    share = rng.random((len(fields), 4, 2, 1))
    feet = (
        fields[:, :, None] * share + np.roll(fields, 1, axis=1)[:, :, None] * (1 - share)
    ).reshape(-1, 3)
    away_m = np.hypot(*feet[:, :2].T)
    is_on_runway = (np.abs(feet[:, 0]) < 600) & (np.abs(feet[:, 1] - 170) < 70)
    feet = feet[(away_m > _LAWN_M) & (away_m < _TREES_WITHIN_M) & ~is_on_runway]
    species = rng.choice([LAYERS["oak"], LAYERS["lime"]], len(feet))
    return cards.plants(feet, rng.uniform(0.7, 1.3, (len(feet), 1)) * (15, 16), species, 2, rng)


def tufts() -> Triangles:
    """Returns long grass round the origin, which repeats, so that it can follow a diver."""
    rng, tiles = np.random.default_rng(4), np.mgrid[-2:3, -2:3, :1].reshape(3, -1).T
    feet = rng.uniform(-0.5, 0.5, (45, 3)) * (TUFTS_TILE_M, TUFTS_TILE_M, 0)
    tile = cards.plants(feet, rng.uniform(0.6, 1.2, (45, 1)) * (0.9, 0.45), LAYERS["tufts"], 2, rng)
    return copies(tile, tiles * TUFTS_TILE_M)
