"""The sky's dome, and at high quality the pictures of it that light the scene."""

import functools
from collections.abc import Callable

import numpy as np
from OpenGL import GL

from rig.base.records import Floats
from rig.view.scene import gl
from rig.view.scene.cameras import View
from rig.view.scene.triangles import WIDTHS, quads, rings

_FACE_TEXELS = 128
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
        self.textures = [gl.Sampler("noise", repeats=True, mipmaps=fine)]
        # For clouds, mist, puddles and patches
        fields = [_noise((256, 256), *one) for one in ((5, 2.3), (8, 1.7), (5, 1.7), (2, 1.2))]
        self.textures[0].fill(GL.GL_RGBA16F if fine else GL.GL_RGBA8, 0.5 + np.dstack(fields) / 8)
        self._framebuffer = GL.glGenFramebuffers(1)
        if not fine:
            return
        billows = gl.Sampler("billows", GL.GL_TEXTURE_3D, repeats=True, mipmaps=True)
        # Folding noise makes round heaps with creases between them.
        folded = np.abs(_noise((64,) * 3, 3, 3.2)) + 0.45 * np.abs(_noise((64,) * 3, 10, 2.5))
        billows.fill(GL.GL_R16F, 0.2 + folded[..., None] / 4)
        self._clear = gl.Sampler("clear_sky")
        self._around = gl.Sampler("surroundings", GL.GL_TEXTURE_CUBE_MAP, mipmaps=True)
        self.textures += [billows, self._clear, self._around]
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
        self._dome.delete()
        for texture in self.textures:
            texture.delete()


@functools.cache
def _noise(shape: tuple[int, ...], coarsest: int, slope: float) -> Floats:
    """Returns a field that tiles, with a deviation of 1. It fades from that many cycles across."""
    side = shape[0]
    axes = [np.fft.fftfreq(side)] * (len(shape) - 1) + [np.fft.rfftfreq(side)]
    cycles = side * np.sqrt(sum(axis**2 for axis in np.meshgrid(*axes, indexing="ij", sparse=True)))
    gain = np.hypot(cycles, coarsest) ** -slope * (cycles > coarsest / 3) * (cycles < side / 3)
    phases = np.random.default_rng([coarsest, round(10 * slope)]).random(gain.shape, np.float32)
    field = np.fft.irfftn(gain * np.exp(2j * np.pi * phases))
    return field / field.std()
