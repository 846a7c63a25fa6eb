"""Flat drawing over the scene, through Dear ImGui, on a page that is always 720 units high."""

from collections.abc import Callable, Sequence
from pathlib import Path

import font_roboto
import numpy as np
from slimgui import imgui

from rig.base.records import Floats

HEIGHT = 720.0
BANNER_PADDING = 18
_LEAST_WIDTH = 1100.0
Point = tuple[float, float]


def colour(red: float, green: float, blue: float, alpha: float = 1.0) -> int:
    return sum(round(255 * share) << 8 * n for n, share in enumerate((red, green, blue, alpha)))


WHITE, GREY, FAINT = colour(1, 1, 1), colour(0.68, 0.71, 0.76), colour(1, 1, 1, 0.16)
PANEL, SHEET = colour(0.04, 0.05, 0.08, 0.66), colour(0.04, 0.05, 0.08, 0.9)
RED, GREEN, AMBER = colour(0.93, 0.2, 0.17), colour(0.25, 0.85, 0.42), colour(1, 0.78, 0.16)
SHADE = colour(0.06, 0.07, 0.1, 0.95)
BLUE, PURPLE = colour(0.3, 0.6, 1), colour(0.78, 0.42, 1)


class Canvas:
    def __init__(self) -> None:
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        io = self._io = imgui.get_io()
        io.ini_filename = None
        io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
        io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
        files = (font_roboto.font_files[name] for name in ("RobotoMedium", "RobotoBlackItalic"))
        self._fonts = [io.fonts.add_font_from_memory_ttf(Path(file).read_bytes()) for file in files]
        self.width, self.height, self._scale, self._left = 0.0, HEIGHT, 1.0, 0.0
        self.reword: Callable[[str], str] = str  # which a study may replace, to translate the HUD

    def begin(self, size: tuple[int, int], screens: int = 1) -> None:
        """Opens a frame's page. With three screens, it is the middle one."""
        width = size[0] / screens
        self._scale = min(size[1] / HEIGHT, width / _LEAST_WIDTH)
        self._left = (size[0] - width) / 2
        self.width, self.height = width / self._scale, size[1] / self._scale
        self._new_list(size)

    def from_pixels(self, pixels: Point) -> Point:
        return (pixels[0] - self._left) / self._scale, pixels[1] / self._scale

    def box(
        self, x: float, y: float, width: float, height: float, fill: int, rounding: float = 0
    ) -> None:
        corner, opposite = self._at(x, y), self._at(x + width, y + height)
        self._list.add_rect_filled(corner, opposite, fill, rounding * self._scale)

    def bar(self, x: float, y: float, width: float, height: float, share: float, fill: int) -> None:
        """Draws a bar, which fills upwards if it is tall, and to the right if it is wide."""
        share = min(max(share, 0.0), 1.0)
        self.box(x, y, width, height, FAINT)
        if height > width:
            self.box(x, y + height * (1 - share), width, height * share, fill)
        else:
            self.box(x, y, width * share, height, fill)

    def dot(self, x: float, y: float, radius: float, fill: int) -> None:
        self._list.add_circle_filled(self._at(x, y), radius * self._scale, fill)

    def ring(self, x: float, y: float, radius: float, ink: int, thickness: float = 1.5) -> None:
        self._list.add_circle(self._at(x, y), radius * self._scale, ink, 0, thickness * self._scale)

    def line(self, points: Sequence[Point] | Floats, ink: int, thickness: float = 2) -> None:
        placed = np.asarray(points) * self._scale + (self._left, 0)
        self._list.add_polyline(
            placed.astype(np.float32), ink, imgui.DrawFlags.NONE, thickness * self._scale
        )

    def polygon(self, points: Floats, fill: int) -> None:
        """Draws a convex polygon."""
        placed = points * self._scale + (self._left, 0)
        self._list.add_convex_poly_filled(placed.astype(np.float32), fill)

    def reflection(self, x: float, y: float, width: float, height: float, texture: int) -> None:
        """Draws an OpenGL texture as a mirror shows it."""
        self._list.add_image(
            texture, self._at(x, y), self._at(x + width, y + height), (1, 1), (0, 0)
        )

    def text(
        self,
        x: float,
        y: float,
        words: str,
        size: float = 20,
        ink: int = WHITE,
        align: float = 0.0,
        heavy: bool = False,
        wrap: float = 0.0,
    ) -> None:
        """Draws words. `align` puts x at their left end (0), middle (½) or right end (1)."""
        x -= align * self.measure(words, size, heavy, wrap)[0] if align else 0
        pixels = round(size * self._scale) or 1
        self._list.add_text(
            self._fonts[heavy], pixels, self._at(x, y), ink, self.reword(words), wrap * self._scale
        )

    def measure(self, words: str, size: float, heavy: bool = False, wrap: float = 0.0) -> Point:
        imgui.push_font(self._fonts[heavy], round(size * self._scale) or 1)
        width, height = imgui.calc_text_size(self.reword(words), False, wrap * self._scale or -1)
        imgui.pop_font()
        return width / self._scale, height / self._scale

    def banner(
        self, y: float, words: str, size: float = 20, ink: int = WHITE, span: Point | None = None
    ) -> float:
        """Draws words on a panel, centred in `span`. Returns where the next would go."""
        left, right = span or self.middle_span
        width, height = self.measure(words, size, wrap=right - left)
        x = (left + right - width) / 2
        self.box(x - 14, y, width + 28, height + 12, SHEET, 6)
        self.text(x, y + 6, words, size, ink, wrap=right - left)
        return y + height + BANNER_PADDING

    @property
    def middle_span(self) -> Point:
        """Returns the left and right of the space between the HUD's corners."""
        return 310, self.width - 310

    def _new_list(self, size: tuple[int, int]) -> None:
        self._io.display_size = size
        imgui.new_frame()
        self._list = imgui.get_background_draw_list()

    def _at(self, x: float, y: float) -> Point:
        return self._left + x * self._scale, y * self._scale
