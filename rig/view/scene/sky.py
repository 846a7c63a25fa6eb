"""The sky's dome, and at high quality the pictures of it that light the scene."""

from collections.abc import Callable

import numpy as np
from OpenGL import GL

from rig.base.records import Floats
from rig.view.scene import gl
from rig.view.scene.cameras import View
from rig.view.scene.triangles import WIDTHS, quads, rings

_FACE_TEXELS, _NOISE_TEXELS = 128, 256
# The directions of a cube map's right, up and ahead on each of its faces
_FACES = np.array([
    [(0, 0, -1), (0, -1, 0), (1, 0, 0)], [(0, 0, 1), (0, -1, 0), (-1, 0, 0)],
    [(1, 0, 0), (0, 0, 1), (0, 1, 0)], [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
    [(1, 0, 0), (0, -1, 0), (0, 0, 1)], [(-1, 0, 0), (0, -1, 0), (0, 0, -1)],
])  # fmt: skip


class Sky:
    def __init__(self, fine: bool) -> None:
        dome = rings([0, 1, 1, 0], [-1, -0.05, 0.5, 1], 8)[0 if fine else 8 :]
        self._dome = gl.Mesh(quads(dome, 0, "plain", (1, 1, 1), -dome.mean(axis=1)), WIDTHS)
        self._noise = gl.Sampler("noise", repeats=True, mipmaps=True)
        self._noise.fill(GL.GL_RGBA16F if fine else GL.GL_RGBA8, _noise())
        self._clear = gl.Sampler("clear_sky")
        self._around = gl.Sampler("surroundings", GL.GL_TEXTURE_CUBE_MAP, mipmaps=True)
        self._framebuffer = GL.glGenFramebuffers(1)
        self.textures = [self._noise, self._clear, self._around] if fine else [self._noise]
        GL.glEnable(GL.GL_TEXTURE_CUBE_MAP_SEAMLESS)

    def draw(self) -> None:
        GL.glEnable(GL.GL_DEPTH_CLAMP)
        self._dome.draw()
        GL.glDisable(GL.GL_DEPTH_CLAMP)

    def capture(self, clear_sky: Floats, look: Callable[[View], None]) -> None:
        """Draws all round with the program in use, into the map that surfaces reflect."""
        self._clear.fill(GL.GL_RGB16F, clear_sky)
        self._around.reserve(GL.GL_RGBA16F, (_FACE_TEXELS, _FACE_TEXELS))
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        for face, axes in zip(gl.CUBE_FACES, _FACES):
            GL.glFramebufferTexture2D(
                GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, face, self._around.name, 0
            )
            matrix = np.column_stack([axes[[0, 1, 2, 2]], np.zeros(4)])
            look(View((0, 0, _FACE_TEXELS, _FACE_TEXELS), (0, 0, 0), matrix, matrix[:3], 1))
            self.draw()
        self._around.shrink()

    def delete(self) -> None:
        GL.glDeleteFramebuffers(1, [self._framebuffer])
        for owner in (self._dome, self._noise, self._clear, self._around):
            owner.delete()


def _noise() -> Floats:
    """Returns four fields that tile, about ½ ± ⅛: clouds, their billows, puddles and patches."""
    side = _NOISE_TEXELS
    cycles = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)) * side
    coarsest, slope = np.array([(5, 2.3), (8, 1.7), (5, 1.7), (2, 1.2)]).T[..., None, None]
    gain = np.hypot(cycles, coarsest) ** -slope * (cycles > coarsest / 3) * (cycles < side / 3)
    phases = np.random.default_rng(3).random(gain.shape, np.float32)
    fields = np.fft.irfft2(gain * np.exp(2j * np.pi * phases))
    return np.dstack(0.5 + fields / fields.std(axis=(1, 2), keepdims=True) / 8)
