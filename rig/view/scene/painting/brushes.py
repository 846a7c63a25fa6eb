"""What every texture is painted with: noise, blends, and shapes drawn in metres."""

from collections.abc import Sequence

import font_roboto
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from rig.base.records import Floats

SIZE = 512
V, U = (np.mgrid[:SIZE, :SIZE].astype(np.float32) + 0.5) / SIZE
RED, WHITE, BLACK = (0.76, 0.11, 0.10), (0.92, 0.92, 0.90), (0.06, 0.06, 0.07)
_DRAWN = 2 * SIZE  # shapes are drawn larger, and shrunk to smooth their edges


def noise(seed: int, finest: float, coarsest: float, slope: float = 1, tall: float = 1) -> Floats:
    """Returns noise that tiles, with a deviation of 1.

    Sizes are in cycles across it, and `tall` draws its features out upwards.
    """
    cycles = np.hypot(tall * np.fft.fftfreq(SIZE)[:, None], np.fft.rfftfreq(SIZE)) * SIZE
    gain = np.maximum(cycles, 1) ** -slope * ((cycles >= coarsest) & (cycles <= finest))
    phases = np.random.default_rng(seed).random(cycles.shape, np.float32)
    field = np.fft.irfft2(gain * np.exp(2j * np.pi * phases))
    return (field / field.std()).astype(np.float32)


def ramp(values: Floats, low: float, high: float) -> Floats:
    return np.clip((values - low) / (high - low), 0, 1)


def shade(colour: ArrayLike, light: Floats) -> Floats:
    return light[..., None] * np.asarray(colour, np.float32)


def mix(under: ArrayLike, over: ArrayLike, cover: Floats) -> Floats:
    under, over = np.asarray(under, np.float32), np.asarray(over, np.float32)
    return under + cover[..., None].astype(np.float32) * (over - under)


def with_alpha(colour: ArrayLike, alpha: Floats) -> Floats:
    return np.dstack([np.broadcast_to(colour, (SIZE, SIZE, 3)), alpha])


def cells(seed: int, across: int, up: int, bond: float = 0.0) -> tuple[Floats, Floats, Floats]:
    """Cuts the picture into blocks, each row shifted by `bond` of one.

    Returns a random number for each block, and how far across it and up it each pixel is.
    """
    row = (V * up).astype(int)
    along = (U * across + bond * row) % across
    draws = np.random.default_rng(seed).random((up, across), np.float32)
    return draws[row, along.astype(int)], along % 1, V * up % 1


def cut_out(picture: Floats) -> Floats:
    """Fills what is clear with the colours near it, or filtering would darken every edge."""
    colour, alpha = picture[..., :3], picture[..., 3:]
    blocks = np.dstack([colour * alpha, alpha]).reshape(16, SIZE // 16, 16, SIZE // 16, 4)
    near = blocks.mean(axis=(1, 3))
    near += 0.02 * near.mean(axis=(0, 1))
    fill = (near[..., :3] / near[..., 3:]).repeat(SIZE // 16, 0).repeat(SIZE // 16, 1)
    return np.dstack([np.where(alpha > 0.1, colour, fill), alpha])


class Sketch:
    """A face of some width and height to draw shapes on, from its bottom left corner."""

    def __init__(self, width: float, height: float, ground: ArrayLike = (0, 0, 0, 0)) -> None:
        self._scale = _DRAWN / width, _DRAWN / height
        self._image = Image.new("RGBA", (_DRAWN, _DRAWN), _ink(ground))
        self._pen = ImageDraw.Draw(self._image)
        self.origin = 0.0, 0.0

    def box(self, x: float, y: float, width: float, height: float, colour: ArrayLike) -> None:
        self._pen.rectangle(self._at([(x, y), (x + width, y + height)]), _ink(colour))

    def oval(self, x: float, y: float, across: float, up: float, colour: ArrayLike) -> None:
        self._pen.ellipse(self._at([(x - across, y - up), (x + across, y + up)]), _ink(colour))

    def shape(self, corners: Sequence[tuple[float, float]], colour: ArrayLike) -> None:
        self._pen.polygon(self._at(corners), _ink(colour))

    def stroke(self, path: Sequence[tuple[float, float]], width: float, colour: ArrayLike) -> None:
        self._pen.line(self._at(path), _ink(colour), max(round(width * self._scale[0]), 1), "curve")

    def words(
        self,
        text: str,
        middle: tuple[float, float],
        most: tuple[float, float],
        colour: ArrayLike,
        font: str = "RobotoBlackItalic",
    ) -> None:
        """Writes text as large as fits in that width and height."""
        face = ImageFont.truetype(font_roboto.font_files[font], 160)
        left, top, right, bottom = map(int, face.getbbox(text))
        mask = Image.new("L", (right - left, bottom - top))
        ImageDraw.Draw(mask).text((-left, -top), text, 255, face)
        fit = min(most[0] / mask.width, most[1] / mask.height)
        size = [round(fit * pixels * scale) for pixels, scale in zip(mask.size, self._scale)]
        ((x, y),) = self._at([middle])
        mask = mask.resize((size[0], size[1])).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        self._image.paste(_ink(colour), (round(x - size[0] / 2), round(y - size[1] / 2)), mask)

    def picture(self) -> Floats:
        return np.asarray(self._image.reduce(_DRAWN // SIZE), np.float32) / 255

    def _at(self, points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
        (left, bottom), (across, up) = self.origin, self._scale
        return [((x + left) * across, (y + bottom) * up) for x, y in points]


def _ink(colour: ArrayLike) -> tuple[int, ...]:
    return (*(min(int(255 * part), 255) for part in np.ravel(colour).tolist()), 255)[:4]
