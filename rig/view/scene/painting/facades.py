"""Walls and roofs. A block of flats is four bays of 3.2 m across, and four floors of 3.2 m up."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.painting.brushes import (
    BLACK,
    RED,
    WHITE,
    Sketch,
    U,
    V,
    cells,
    mix,
    noise,
    ramp,
    shade,
    with_alpha,
)

BAY_M = 3.2
_GLASS, _IRON = np.array([0.13, 0.17, 0.21]), (0.12, 0.12, 0.13)
_SHOPS = (
    ("CAFÉ ORVAL", (0.42, 0.1, 0.1)),
    ("LIBRERIA", (0.1, 0.24, 0.2)),
    ("HOTEL SAVRINE", (0.1, 0.14, 0.27)),
)


def concrete() -> Floats:
    panel, across, up = cells(8, 2, 3)
    stains = 0.03 * noise(9, 200, 2, 0.7) + 0.03 * noise(40, 70, 3, 0.6, tall=12)
    light = 0.95 + 0.08 * panel + stains - 0.3 * ((across < 0.008) | (up < 0.012))
    return shade((0.68, 0.67, 0.64), light)


def masonry() -> Floats:
    block, across, up = cells(41, 7, 14, bond=0.5)
    stone = mix((0.60, 0.55, 0.46), (0.76, 0.70, 0.59), block)
    light = 0.9 + 0.14 * up + 0.05 * noise(42, 200, 8, 0.5) + 0.04 * noise(43, 30, 1, 0.8, tall=7)
    joints = np.minimum(2 * across, up) + 0.015 * noise(44, 90, 20) < 0.08
    return mix(shade(stone, light), (0.4, 0.37, 0.32), joints)


def cladding() -> Floats:
    ribs = 0.07 * np.sin(2 * np.pi * 20 * U) - 0.15 * (U * 4 % 1 < 0.015)
    return shade(WHITE, 0.93 + ribs + 0.015 * noise(45, 60, 1, 0.8, tall=8))


def tiles() -> Floats:
    tile, across, up = cells(46, 20, 12)
    light = 0.62 + 0.3 * np.sin(np.pi * across) + 0.15 * (1 - up) + 0.04 * noise(47, 30, 2)
    return shade(mix((0.6, 0.31, 0.21), (0.72, 0.46, 0.32), tile), light)


def girder() -> Floats:
    is_rib = (U * 2 % 1 < 0.07) | (np.abs(V - 0.5) > 0.38)
    return shade(mix((0.16, 0.25, 0.38), (0.27, 0.39, 0.56), is_rib), 1 + 0.03 * noise(48, 60, 2))


def shuttered() -> Floats:
    sketch, rng = Sketch(4 * BAY_M, 4 * BAY_M, WHITE), np.random.default_rng(1)
    for column in _bays(sketch):
        sketch.box(0, 0, BAY_M, 0.1, (0.7, 0.69, 0.66))
        sketch.box(0, 0.1, BAY_M, 0.1, (1, 1, 1))
        sill = 0.25 if column % 2 else 0.95
        sketch.box(0.9, 2.72, 1.4, 0.14, (1, 1, 1))
        _window(sketch, rng, (1.05, sill, 1.1, 2.65 - sill), 2)
        for x in (1.05, 1.62) if rng.random() < 0.2 else (0.5, 2.17):
            sketch.box(x, sill, 0.53, 2.65 - sill, (0.25, 0.37, 0.35))
            for y in np.arange(sill + 0.1, 2.6, 0.16):
                sketch.box(x + 0.07, y, 0.39, 0.04, (0.17, 0.26, 0.25))
        if column % 2:
            _railing(sketch, 0.7, 1.8)
    return _weathered(sketch)


def balconied() -> Floats:
    sketch, rng = Sketch(4 * BAY_M, 4 * BAY_M, WHITE), np.random.default_rng(2)
    for _ in _bays(sketch):
        sketch.box(0.15, 0.2, 2.9, 2.75, (0.66, 0.65, 0.63))
        _window(sketch, rng, (0.4, 0.25, 2.4, 2.35), 3)
        if rng.random() < 0.4:
            drop = rng.uniform(0.4, 0.9)
            sketch.box(0.2, 2.9 - drop, 2.8, drop, rng.choice([(0.8, 0.5, 0.2), (0.2, 0.32, 0.5)]))
        for x in rng.uniform(0.4, 2.8, rng.integers(3)):
            sketch.oval(x, 1.0, 0.3, 0.4, (0.2, 0.33, 0.15))
        _railing(sketch, 0, BAY_M)
    return _weathered(sketch)


def bricked() -> Floats:
    sketch, rng = Sketch(4 * BAY_M, 4 * BAY_M), np.random.default_rng(3)
    for _ in _bays(sketch):
        sketch.box(0.75, 2.6, 1.7, 0.26, (0.8, 0.77, 0.7))
        sketch.box(0.78, 0.76, 1.64, 0.14, (0.8, 0.77, 0.7))
        _window(sketch, rng, (0.9, 0.9, 1.4, 1.7), 2)
    brick, _, up = cells(49, 48, 128, bond=0.5)
    wall = mix(mix((0.5, 0.29, 0.22), (0.66, 0.43, 0.32), brick), (0.62, 0.57, 0.5), up < 0.25)
    drawn = sketch.picture()
    return mix(shade(wall, 1 + 0.04 * noise(50, 30, 2)), drawn[..., :3], drawn[..., 3])


def shops() -> Floats:
    sketch, rng = Sketch(15, 4, (0.8, 0.77, 0.7)), np.random.default_rng(4)
    for number, (name, paint) in enumerate(_SHOPS):
        sketch.origin = 5 * number, 0
        sketch.box(0.35, 0, 4.3, 3.6, paint)
        sketch.box(0.55, 0.5, 2.7, 2.3, _GLASS)
        sketch.box(3.45, 0.1, 1.0, 2.7, 0.8 * _GLASS)
        for x in rng.uniform(0.65, 2.9, 9):
            sketch.box(
                x, 0.6, 0.25, rng.uniform(0.2, 1.1), rng.uniform(0.6, 1) * rng.uniform(0.4, 0.6, 3)
            )
        sketch.words(name, (2.5, 3.22), (3.6, 0.42), (0.9, 0.83, 0.6), "RobotoMedium")
    return _weathered(sketch)


def curtain_wall() -> Floats:
    pane, across, up = cells(6, 16, 8)
    sky = 0.85 + 0.2 * pane + 0.1 * noise(51, 4, 1) - 0.3 * (up < 0.28)
    return mix(shade((0.34, 0.46, 0.56), sky), (0.5, 0.54, 0.57), (across < 0.08) | (up < 0.04))


def offices() -> Floats:
    pane, across, up = cells(7, 12, 8)
    glass = mix(shade((0.2, 0.27, 0.34), 0.7 + 0.7 * pane), (0.66, 0.65, 0.6), up > 0.7 + pane)
    stone = shade((0.78, 0.76, 0.72), 1 + 0.025 * noise(52, 60, 1, tall=5))
    return mix(glass, stone, (across < 0.22) | (up < 0.36))


def garage() -> Floats:
    """Paints an open garage, 8 m by 4.5 m, as it is seen from the lane."""
    sketch = Sketch(8, 4.5, WHITE)
    sketch.box(0.6, 0, 6.8, 3.6, (0.17, 0.17, 0.19))
    sketch.box(1.7, 0.7, 4.6, 2.2, (0.42, 0.42, 0.45))
    sketch.shape([(0.6, 0), (7.4, 0), (6.3, 0.7), (1.7, 0.7)], (0.47, 0.47, 0.49))
    for x in (1.9, 2.9, 5.1):
        sketch.box(x, 0.65, 0.9, 0.9, RED)
        sketch.box(x + 0.1, 1.9, 0.7, 0.42, (0.12, 0.22, 0.36))
        sketch.box(x, 3.0, 0.9, 0.07, (1, 1, 1))
    for x, y in np.ndindex(2, 4):
        sketch.box(0.85 + 5.65 * x, 0.25 + 0.36 * y, 0.66, 0.32, BLACK)
    sketch.box(4.0, 0.7, 0.8, 1.7, (0.1, 0.1, 0.11))
    for y in np.arange(3.2, 3.6, 0.1):
        sketch.box(0.6, y, 6.8, 0.08, (0.66, 0.67, 0.7))
    return _weathered(sketch)


def glazed(picture: Floats) -> Floats:
    """Marks whatever has the hue of glass, by an alpha of 0, so that it reflects the sky."""
    hue = picture[..., :2] / np.maximum(picture[..., 2:3], 0.01)
    return with_alpha(picture, ramp(np.abs(hue - _GLASS[:2] / _GLASS[2]).sum(axis=2), 0.08, 0.16))


def _bays(sketch: Sketch) -> Iterator[int]:
    for floor, column in np.ndindex(4, 4):
        sketch.origin = column * BAY_M, floor * BAY_M
        yield column


def _window(sketch: Sketch, rng: np.random.Generator, place: ArrayLike, panes: int) -> None:
    x, y, width, height = np.ravel(place).tolist()
    sketch.box(x, y, width, height, (0.82, 0.82, 0.8))
    glass, drawn, pane = _GLASS * rng.uniform(0.7, 1.9), rng.random() < 0.45, (width - 0.06) / panes
    for left in x + 0.06 + pane * np.arange(panes):
        sketch.box(left, y + 0.06, pane - 0.06, height - 0.12, glass)
        sketch.box(left, y + 0.55 * height, pane - 0.06, 0.4 * height, 1.35 * glass)
        if drawn:
            sketch.box(
                left, y + 0.06, pane * rng.uniform(0.2, 0.6), height - 0.12, (0.6, 0.58, 0.53)
            )
    sketch.box(x, y + height - 0.13, width, 0.13, (0.1, 0.1, 0.11))  # the lintel's shadow


def _railing(sketch: Sketch, x: float, width: float) -> None:
    sketch.box(x, 1.15, width, 0.05, _IRON)
    for left in np.arange(x, x + width, 0.15):
        sketch.box(left, 0.2, 0.02, 0.95, _IRON)


def _weathered(sketch: Sketch) -> Floats:
    grime = 0.018 * noise(53, 120, 2, 0.7) + 0.02 * noise(54, 60, 2, 0.6, tall=10)
    return shade(sketch.picture()[..., :3], 0.98 + grime)
