"""High quality's picture before it is shown: smoothed, and with what it takes to finish it.

Surfaces are drawn here. From their depths, `develop` then shades the corners that the sky cannot
reach, mirrors the scene in a wet road, and lets lamps and glints glow.
"""

from collections.abc import Sequence

import numpy as np
from OpenGL import GL

from rig.view.scene import gl
from rig.view.scene.cameras import View
from rig.view.scene.outdoors import Outdoors

_MOST_SMOOTHED_PIXELS = 3840 * 2160 * 3 // 2  # beyond that, four samples outgrow a card
_COLOUR, _SHEEN, _DEPTH = GL.GL_COLOR_ATTACHMENT0, GL.GL_COLOR_ATTACHMENT1, GL.GL_DEPTH_ATTACHMENT
_LAYERS = {
    "film_colour": (_COLOUR, GL.GL_RGBA8),
    "film_sheen": (_SHEEN, GL.GL_RGBA8),
    "film_depth": (_DEPTH, GL.GL_DEPTH_COMPONENT24),
}


class Film:
    def __init__(self, size: tuple[int, int], outdoors: Outdoors) -> None:
        self.size, self._outdoors = size, outdoors
        self.samples = 4 if size[0] * size[1] <= _MOST_SMOOTHED_PIXELS else 1
        self._framebuffers = GL.glGenFramebuffers(4).tolist()
        self.name, self._resolved, self._resolved_sheen, self._nearby = self._framebuffers
        self._buffers, self._textures = GL.glGenRenderbuffers(len(_LAYERS)), list[gl.Sampler]()
        self._screen = gl.Mesh(np.array([(-1, -1), (3, -1), (-1, 3)]), (2,))
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.name)
        for buffer, (point, kind) in zip(self._buffers, _LAYERS.values()):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
            samples = self.samples if self.samples > 1 else 0
            GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, kind, *size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, point, GL.GL_RENDERBUFFER, buffer)
        GL.glDrawBuffers(2, [_COLOUR, _SHEEN])
        for sampler, (point, kind) in _LAYERS.items():
            if point == _SHEEN:
                self._attach(self._resolved_sheen, sampler, _COLOUR, kind, size)
            else:
                self._attach(self._resolved, sampler, point, kind, size)
        half = (size[0] + 1) // 2, (size[1] + 1) // 2
        self._attach(self._nearby, "film_nearby", _COLOUR, GL.GL_RGBA16F, half)
        self._glow = self._attach(self._nearby, "film_glow", _SHEEN, GL.GL_RGBA16F, half)
        GL.glDrawBuffers(2, [_COLOUR, _SHEEN])

    def resolve(self, views: Sequence[View]) -> None:
        """Turns what has been drawn into textures, and finds what each surface sees nearby."""
        whole = 0, 0, *self.size
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        for point, framebuffer, bits in (
            (_SHEEN, self._resolved_sheen, GL.GL_COLOR_BUFFER_BIT),
            (_COLOUR, self._resolved, GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT),
        ):
            GL.glReadBuffer(point)
            GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
            GL.glBlitFramebuffer(*whole, *whole, bits, GL.GL_NEAREST)
        gl.bind(self._textures)
        GL.glDisable(GL.GL_DEPTH_TEST)  # whatever is drawn from now on reads the film's depths
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._nearby)
        self._outdoors.use("nearby")
        for view in views:
            self._outdoors.look(view)
            x, y, width, height = view.viewport
            GL.glViewport(x // 2, y // 2, (x % 2 + width + 1) // 2, (y % 2 + height + 1) // 2)
            self._screen.draw()
        self._glow.shrink()

    def develop(self, view: View) -> None:
        """Draws a view of the resolved picture into the framebuffer that is bound."""
        self._outdoors.look(view)
        self._outdoors.use("develop")
        self._screen.draw()

    def delete(self) -> None:
        GL.glDeleteFramebuffers(len(self._framebuffers), self._framebuffers)
        GL.glDeleteRenderbuffers(len(self._buffers), self._buffers)
        self._screen.delete()
        for texture in self._textures:
            texture.delete()

    def _attach(
        self, framebuffer: int, sampler: str, point: int, kind: int, size: tuple[int, int]
    ) -> gl.Sampler:
        texture = gl.Sampler(sampler, mipmaps=sampler == "film_glow")
        texture.reserve(kind, size)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, point, texture.name, 0)
        self._textures.append(texture)
        return texture
