"""The canvas, drawn by OpenGL. Import it only once there is a window."""

from OpenGL import GL
from slimgui import imgui
from slimgui.integrations.opengl import OpenGLRenderer

from rig.view.canvas import Canvas


class GlCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self._renderer = OpenGLRenderer()

    def end(self) -> None:
        imgui.render()
        self._renderer.render(imgui.get_draw_data())

    def clear(self) -> None:
        GL.glClearColor(0.06, 0.07, 0.1, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
