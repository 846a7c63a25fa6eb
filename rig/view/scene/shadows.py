"""The sun's shadows: maps of depths round the car, each wider and coarser than the last.

The cars have two, which are drawn for every frame. The scenery has three, which are drawn only
when the car has moved on.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from OpenGL import GL

from rig.base.records import Floats
from rig.view.scene import gl
from rig.view.scene.cameras import View
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.triangles import UP

_TEXELS, _DEPTH_M = 2048, 3000.0


class _Cascade(NamedTuple):
    radius_m: float
    step_texels: int  # it moves by whole texels, or shadows would crawl; with 0 it rides the car
    of_cars: bool


# The first keeps the shadows in the cockpit still.
_CASCADES = (
    _Cascade(7.0, 0, True),
    _Cascade(52.0, 1, True),
    _Cascade(60.0, 160, False),
    _Cascade(260.0, 160, False),
    _Cascade(1200.0, 160, False),
)


class Shadows:
    def __init__(self, outdoors: Outdoors) -> None:
        self._outdoors, self._sun = outdoors, np.zeros(3)
        self._centres_m: list[list[float]] = []
        self._maps = gl.Sampler("shadow_maps", GL.GL_TEXTURE_2D_ARRAY, compares=True)
        self._maps.reserve(GL.GL_DEPTH_COMPONENT24, (_TEXELS, _TEXELS, len(_CASCADES)))
        self._framebuffers = GL.glGenFramebuffers(len(_CASCADES)).tolist()
        for layer, framebuffer in enumerate(self._framebuffers):
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
            GL.glFramebufferTextureLayer(
                GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, self._maps.name, 0, layer
            )
            GL.glDrawBuffer(GL.GL_NONE)
            GL.glReadBuffer(GL.GL_NONE)

    def cast(
        self,
        car_m: Floats,
        heading: Floats,
        scenery: Callable[[View], None],
        cars: Callable[[View], None],
    ) -> None:
        """Draws the maps that are out of date. Each reaches furthest along `heading`."""
        gl.bind([self._maps])
        light = self._outdoors.light
        if not light.sunlight.any():
            return
        if light.sun is not self._sun:
            self._face(light.sun)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(2.0, 3)
        at_m, ahead = (self._axes @ car_m).tolist(), (self._axes @ heading).tolist()
        for layer, (radius_m, step_texels, of_cars) in enumerate(_CASCADES):
            centre_m = at_m
            if step_m := step_texels * 2 * radius_m / _TEXELS:
                centre_m = [
                    round((at + 0.5 * radius_m * way) / step_m) * step_m
                    for at, way in zip(at_m, ahead)
                ]
            if not of_cars and centre_m == self._centres_m[layer]:
                continue
            self._centres_m[layer], view = centre_m, self._from_the_sun(centre_m, radius_m)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffers[layer])
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            self._outdoors.set_shadow_map(layer, view.matrix)
            self._outdoors.look(view)
            (cars if of_cars else scenery)(view)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)

    def forget(self) -> None:
        """Has the scenery's maps drawn again."""
        self._centres_m = [[] for _ in _CASCADES]

    def delete(self) -> None:
        GL.glDeleteFramebuffers(len(self._framebuffers), self._framebuffers)
        self._maps.delete()

    def _face(self, sun: Floats) -> None:
        across = np.cross(UP, sun) / np.linalg.norm(np.cross(UP, sun))
        self._sun, self._axes = sun, np.array([across, np.cross(sun, across), -sun])
        self.forget()

    def _from_the_sun(self, centre_m: list[float], radius_m: float) -> View:
        """Returns the sun's view. Its planes bound only a strip, which is enough to cull by."""
        placed = np.eye(4)
        placed[:3, :3], placed[:3, 3] = self._axes, [-at_m for at_m in centre_m]
        across, depth = 1 / radius_m, 2 / _DEPTH_M
        rows = np.array([
            (across, 0, 0, 0), (0, across, 0, 0), (0, 0, depth, 0), (0, 0, 0, 1),
            (1, 0, 0, radius_m), (-1, 0, 0, radius_m), (0, 1, 0, radius_m),
        ]) @ placed  # fmt: skip
        return View((0, 0, _TEXELS, _TEXELS), (0, 0, 0), rows[:4], rows[4:], radius_m / 150)
