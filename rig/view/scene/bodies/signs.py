"""One picture of all the lettering on a car, laid out as `shaders/car.glsl` reads it."""

import functools
import math

import font_roboto
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from rig.view.scene.liveries import LIVERIES

_WORDS = "APEX RIG", "CAMBER", "TORQUE", "CHICANE", "PADDOCK", "HAIRPIN", "DOWNSHIFT", "POLE"
_SIZE = 1024, 512
_DIAL_SWEEP_RAD, _TOP_SPEED, _REDLINE_SHARE = 1.5 * math.pi, 240, 0.85


@functools.cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_roboto.font_files[name], size)


@functools.cache
def _lettering() -> Image.Image:
    image = Image.new("L", _SIZE)
    draw = ImageDraw.Draw(image)
    for index, word in enumerate(_WORDS):
        font = _font("RobotoBlackItalic", 52 if len(word) < 8 else 40 if len(word) > 8 else 50)
        draw.text((256 * (index % 4) + 128, 64 * (index // 4) + 33), word, 255, font, "mm")
    for index in range(len(LIVERIES)):
        place = 102.4 * (index % 10 + 0.5), 64 * (index // 10) + 161
        draw.text(place, str(index + 1), 255, _font("RobotoBlackItalic", 66), "mm")
    return image


def signs(redline_rpm: float) -> NDArray[np.uint8]:
    """Returns the words, the numbers, and the faces of a speedometer and a rev counter."""
    image = _lettering().copy()
    draw = ImageDraw.Draw(image)
    top = redline_rpm / 1000 / _REDLINE_SHARE
    for left, most, step in ((0, _TOP_SPEED, 40), (256, top, math.ceil(top / 10))):
        for quarter in range(int(4 * most / step) + 1):
            angle_rad = (quarter * step / 4 / most - 0.5) * _DIAL_SWEEP_RAD
            centre = np.array([left + 128, 384])
            out = np.array([math.sin(angle_rad), -math.cos(angle_rad)])
            inner, width = (110, 3) if quarter % 4 else (102, 6)
            draw.line([*(centre + inner * out), *(centre + 120 * out)], 255, width)
            if not quarter % 4:
                label = str(quarter * step // 4)
                draw.text(tuple(centre + 74 * out), label, 255, _font("RobotoMedium", 30), "mm")
    return np.asarray(image.convert("RGBA"))[None]
