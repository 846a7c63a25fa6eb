"""Spectators: a sheet of them to cut out one by one, and a stand full of them."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.painting.brushes import Sketch, cut_out

ACROSS, UP = 12, 4  # people on the sheet
CELL_M = 0.8, 2.2
_SKINS = np.array([(0.87, 0.68, 0.56), (0.8, 0.58, 0.45), (0.62, 0.43, 0.3), (0.38, 0.25, 0.18)])
_HAIR = np.array([(0.1, 0.08, 0.07), (0.28, 0.18, 0.1), (0.6, 0.47, 0.26), (0.62, 0.6, 0.58)])
_TROUSERS = np.array([(0.17, 0.23, 0.35), (0.11, 0.11, 0.13), (0.56, 0.5, 0.39), (0.3, 0.38, 0.5)])
_SHIRTS = np.array([
    (0.9, 0.9, 0.88), (0.86, 0.85, 0.8), (0.13, 0.13, 0.15), (0.13, 0.18, 0.33), (0.72, 0.13, 0.12),
    (0.68, 0.12, 0.12), (0.88, 0.45, 0.12), (0.45, 0.47, 0.5), (0.45, 0.6, 0.76), (0.2, 0.36, 0.27),
    (0.86, 0.74, 0.25), (0.17, 0.33, 0.6), (0.2, 0.2, 0.22),
])  # fmt: skip
_ARMS = (  # an elbow and a hand: hanging, folded, holding something up, and waving
    ((0.25, 1.14), (0.23, 0.88)),
    ((0.25, 1.14), (0.02, 1.16)),
    ((0.26, 1.2), (0.07, 1.44)),
    ((0.32, 1.66), (0.27, 1.96)),
)


def sheet() -> Floats:
    rng, sketch = np.random.default_rng(1), Sketch(ACROSS * CELL_M[0], UP * CELL_M[1])
    for row, column in np.ndindex(UP, ACROSS):
        sketch.origin = (column + 0.5) * CELL_M[0], row * CELL_M[1] + 0.02
        _person(sketch, rng)
    return cut_out(sketch.picture())


def crowd() -> Floats:
    """Paints eight rows of seats, most of them taken."""
    rng, sketch = np.random.default_rng(2), Sketch(9, 7.2, (0.2, 0.22, 0.27))
    for row in range(8, -2, -1):
        for seat in range(14):
            sketch.origin = (seat + 0.5) * 9 / 14 + rng.normal(0, 0.05), 0.9 * row - 0.85
            if rng.random() < 0.88:
                _person(sketch, rng)
    return sketch.picture()


def _person(sketch: Sketch, rng: np.random.Generator) -> None:
    skin, hair = rng.choice(_SKINS, p=(0.4, 0.3, 0.18, 0.12)), rng.choice(_HAIR)
    shirt, trousers = rng.choice(_SHIRTS), rng.choice(_TROUSERS)
    half, turn = rng.uniform(0.17, 0.215), rng.uniform(-0.025, 0.025)
    if rng.random() < 0.3:
        sketch.oval(turn, 1.57, 0.115, 0.17, hair)
    for side in (-1, 1):
        hip, knee, ankle = (0.085 * side, 0.95), (0.1 * side, 0.5), (0.11 * side, 0.06)
        sketch.stroke([hip, knee, ankle], 0.15, trousers * (1 + 0.12 * side))
        sketch.oval(0.12 * side, 0.04, 0.07, 0.045, (0.15, 0.14, 0.14))
    sketch.box(-0.04, 1.44, 0.08, 0.12, 0.75 * skin)
    waist = 0.85 * half
    outline = [(0, 0.88), (waist, 0.88), (waist, 1.15), (half, 1.42), (0.06, 1.49), (0, 1.44)]
    sketch.shape(outline, shirt)
    sketch.shape([(-x, y) for x, y in outline], 0.86 * shirt)
    if rng.random() < 0.4:
        sketch.box(-0.11, 1.24, 0.22, 0.07, rng.choice(_SHIRTS))
    pose, sleeve = rng.choice(4, p=(0.42, 0.3, 0.16, 0.12)), shirt if rng.random() < 0.3 else skin
    for side in (-1, 1):
        elbow, hand = ((side * x, y) for x, y in _ARMS[pose if side > 0 or turn > 0 else 0])
        sketch.stroke([(side * (half - 0.02), 1.41), elbow], 0.1, shirt * (0.85 + 0.08 * side))
        sketch.stroke([elbow, hand], 0.07, 0.92 * sleeve)
        sketch.oval(*hand, 0.04, 0.05, skin)
    sketch.oval(turn, 1.66, 0.094, 0.105, hair)
    sketch.oval(1.5 * turn, 1.615, 0.076, 0.098, skin)
    sketch.box(2 * turn - 0.055, 1.625, 0.11, 0.022, skin * rng.choice([0.15, 0.65, 0.65]))
    if rng.random() < 0.35:
        cap = rng.choice(_SHIRTS)
        sketch.oval(turn, 1.725, 0.092, 0.055, cap)
        sketch.oval(3 * turn, 1.69, 0.11, 0.02, 0.8 * cap)
