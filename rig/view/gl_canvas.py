"""The canvas, drawn by OpenGL. Import it only once there is a window."""

from collections.abc import Callable

from OpenGL import GL
from slimgui import imgui
from slimgui.integrations.opengl import OpenGLRenderer

from rig.settings import DisplaySettings
from rig.view.canvas import Canvas, Point
from rig.view.scene import gl
from rig.view.window import PANEL_SIZE, Window

Place = tuple[float, float, float, float]  # left, top, width and height, in the window's pixels


class GlCanvas(Canvas):
    """A canvas that goes straight onto the window or, for two eyes, by way of a panel."""

    def __init__(self) -> None:
        super().__init__()
        self._renderer = OpenGLRenderer()
        self._panel: gl.Target | None = None
        self._places: list[Place] = []

    def open(self, window: Window, display: DisplaySettings) -> None:
        """Opens a frame's page, laid out for whatever the driver is looking at."""
        width, height = window.size
        self._window, self._places = window, []
        if window.headset and window.headset.is_connected:
            size, scale = PANEL_SIZE, min(width / PANEL_SIZE[0], height / PANEL_SIZE[1])
            wide, high = scale * size[0], scale * size[1]
            self._places = [((width - wide) / 2, (height - high) / 2, wide, high)]
        elif display.stereo != "off":
            size = width if display.stereo == "screen" else max(width // 2, 1), height
            self._places = [(left, 0, width // 2, height) for left in (0, width // 2)]
        else:
            self.begin(window.size, 3 if display.three_screens else 1)
            return
        self._panel = gl.resized(self._panel, size)
        self.begin(size)
        # The panel must keep each part's opacity, and its colours then come out multiplied by it.
        self._blend(GL.GL_SRC_ALPHA)

    def from_pixels(self, pixels: Point) -> Point:
        if self._places and self._panel:
            x, y = pixels
            left, top, width, height = self._places[-1 if x >= self._places[-1][0] else 0]
            size = self._panel.size
            pixels = (x - left) * size[0] / width, (y - top) * size[1] / height
        return super().from_pixels(pixels)

    def end(self) -> None:
        if self._places and self._panel:
            self._draw_panel(self._panel)
        self._render()

    def clear(self) -> None:
        GL.glClearColor(0.06, 0.07, 0.1, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)

    def _draw_panel(self, panel: gl.Target) -> None:
        """Draws the page on the panel, and opens another that shows the panel in its places."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, panel.name)
        GL.glClearBufferfv(GL.GL_COLOR, 0, (0, 0, 0, 0))
        self._render()
        if self._window.headset:
            self._window.headset.show_panel(panel)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, gl.WINDOW)
        self._new_list(self._window.size)
        self._blend(GL.GL_ONE)
        for left, top, width, height in self._places:
            opposite = left + width, top + height
            self._list.add_image(int(panel.texture), (left, top), opposite, (0, 1), (1, 0))

    def _blend(self, colour_factor: int) -> None:
        beneath = GL.GL_ONE_MINUS_SRC_ALPHA
        self._callback: Callable[..., None] = lambda *_: GL.glBlendFuncSeparate(
            colour_factor, beneath, GL.GL_ONE, beneath
        )
        self._list.add_callback(self._callback, 0)

    def _render(self) -> None:
        imgui.render()
        self._renderer.render(imgui.get_draw_data())
