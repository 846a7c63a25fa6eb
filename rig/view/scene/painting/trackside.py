"""Barriers, fences and signs. Every name on a board is invented."""

from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.view.scene.painting.brushes import (
    BLACK,
    RED,
    WHITE,
    Sketch,
    U,
    V,
    mix,
    noise,
    ramp,
    shade,
    with_alpha,
)
from track.scenery.kinds import Colour

BOARD_M = 6.0, 1.15
NUMBERS, NUMBERS_ACROSS = [*map(str, range(24)), "BOX"], 5


class Brand(NamedTuple):
    name: str
    ground: Colour
    ink: Colour
    accent: Colour
    font: str
    emblem: int  # how many corners it has


BRANDS = (
    Brand("APEX RIG", RED, WHITE, WHITE, "RobotoBlackItalic", 3),
    Brand("VELTRANO", (0.93, 0.76, 0.1), BLACK, RED, "RobotoBlack", 4),
    Brand("Ostravel", (0.06, 0.14, 0.34), WHITE, (0.3, 0.7, 0.9), "RobotoBoldItalic", 24),
    Brand("HALDRICK", (0.04, 0.3, 0.19), (0.9, 0.8, 0.5), (0.9, 0.8, 0.5), "RobotoMedium", 5),
    Brand("kilohertz", WHITE, (0.08, 0.2, 0.5), RED, "RobotoBlack", 6),
    Brand("TORVIQ OIL", BLACK, WHITE, (0.95, 0.45, 0.08), "RobotoBlackItalic", 24),
    Brand("Brumelle", (0.1, 0.45, 0.7), WHITE, WHITE, "RobotoBold", 4),
    Brand("QUENDA AIR", WHITE, RED, BLACK, "RobotoBoldItalic", 3),
)


def advert(brand: Brand) -> Floats:
    sketch, middle = Sketch(*BOARD_M, brand.ground), BOARD_M[1] / 2
    corners = np.exp(2j * np.pi * np.arange(brand.emblem) / brand.emblem)
    for radius, colour in ((0.38, brand.accent), (0.17, brand.ground)):
        sketch.shape([(0.85 + at.real, middle + at.imag) for at in radius * corners], colour)
    sketch.words(brand.name, (3.5, middle), (4.1, 0.66), brand.ink, brand.font)
    sketch.box(0, 0, 0.015, BOARD_M[1], (0.25, 0.25, 0.25))
    return mix(sketch.picture()[..., :3], (0.3, 0.28, 0.25), _splashes())


def armco() -> Floats:
    wave = np.cos(2 * np.pi * 6 * V + 1)
    light = 0.84 + 0.17 * wave + 0.03 * noise(60, 90, 2, 0.7) - 0.2 * (np.abs(U - 0.06) < 0.003)
    is_bolt = np.hypot(4 * (U * 2 % 1 - 0.06) / 2, (V * 3 % 1 - 0.55) / 3) < 0.022
    rails = mix(shade((0.66, 0.68, 0.7), light), (0.16, 0.17, 0.16), (V * 3 % 1 < 0.09) | is_bolt)
    return mix(rails, (0.33, 0.3, 0.23), _splashes())


def tyres() -> Floats:
    """Paints four stacks of five tyres, of which two stacks are painted."""
    round_, tread = np.sin(np.pi * (U * 4 % 1)) ** 0.6, np.sin(np.pi * (V * 5 % 1)) ** 0.45
    colour = mix(mix((0.17, 0.17, 0.18), RED, U > 0.25), WHITE, U > 0.75)
    colour = mix(colour, (0.17, 0.17, 0.18), (np.abs(U - 0.625) < 0.125) | (noise(61, 90, 6) > 1.7))
    return shade(colour, (0.25 + 0.75 * round_ * tread) * (1 - 0.15 * (V * 25 % 1 < 0.2)))


def fence() -> Floats:
    """Paints a metre of wire mesh, which is seen through."""
    wire = np.minimum((U + V) * 10 % 1, (U - V) * 10 % 1) < 0.1
    return with_alpha((0.36, 0.38, 0.39), (wire | (V * 2 % 1 < 0.05)).astype(np.float32))


def chequer() -> Floats:
    return mix(WHITE, BLACK, (U * 4 // 1 + V * 4 // 1) % 2)


def braking_board(metres: int) -> Floats:
    sketch = Sketch(2.2, 1.5, WHITE)
    sketch.words(str(metres), (1.1, 0.75), (1.85, 0.95), BLACK, "RobotoBlack")
    return sketch.picture()[..., :3]


def numbers() -> Floats:
    sketch = Sketch(NUMBERS_ACROSS, NUMBERS_ACROSS)
    for index, text in enumerate(NUMBERS):
        row, column = divmod(index, NUMBERS_ACROSS)
        sketch.words(text, (column + 0.5, row + 0.5), (0.86, 0.7), WHITE, "RobotoBlack")
    return with_alpha((1, 1, 1), sketch.picture()[..., 3])


def _splashes() -> Floats:
    return 0.4 * ramp(V + 0.06 * noise(62, 80, 2, 0.7, tall=3), 0.25, 0)
