"""Thin owners of OpenGL objects."""

import contextlib
import ctypes
import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL
from OpenGL.GL import shaders

from rig.view.scene.programs import Variant, source

WINDOW = 0  # the name of its framebuffer
CUBE_FACES = range(GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X, GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X + 6)
_MOST_ANISOTROPY = 0x84FE  # of an extension that every real graphics card has
# Each of these has a texture unit to itself. Any other sampler reads unit 0.
_SAMPLERS = (
    "shadow_maps", "noise", "billows", "clear_sky", "surroundings", "skins",
    "film_colour", "film_sheen", "film_depth", "film_nearby", "film_glow",
)  # fmt: skip
_UNITS = {sampler: unit for unit, sampler in enumerate(_SAMPLERS, 1)}


def program(variant: Variant) -> int:
    """Links a shader. All share the block `Frame`, at binding 0."""
    compiled = [
        shaders.compileShader(source(variant, "VERTEX"), GL.GL_VERTEX_SHADER),
        shaders.compileShader(source(variant, "FRAGMENT"), GL.GL_FRAGMENT_SHADER),
    ]
    linked = int(shaders.compileProgram(*compiled, validate=False))
    GL.glUniformBlockBinding(linked, GL.glGetUniformBlockIndex(linked, "Frame"), 0)
    GL.glUseProgram(linked)
    for sampler, unit in _UNITS.items():
        GL.glUniform1i(GL.glGetUniformLocation(linked, sampler), unit)
    return linked


@functools.cache
def uniform(linked: int, name: str) -> int:
    """Returns its location, or -1, which OpenGL ignores."""
    return int(GL.glGetUniformLocation(linked, name))


def delete_program(linked: int) -> None:
    GL.glDeleteProgram(linked)
    uniform.cache_clear()  # as its name may be given out again


class Buffer:
    def __init__(self, data: NDArray[Any], target: int = GL.GL_ARRAY_BUFFER) -> None:
        self.name, self._target = GL.glGenBuffers(1), target
        self.replace(data, GL.GL_STATIC_DRAW)

    def replace(self, data: NDArray[Any], usage: int = GL.GL_STREAM_DRAW) -> None:
        GL.glBindBuffer(self._target, self.name)
        GL.glBufferData(self._target, data.nbytes, ctypes.c_void_p(data.ctypes.data), usage)

    def write(self, data: NDArray[Any], offset: int) -> None:
        GL.glBindBuffer(self._target, self.name)
        GL.glBufferSubData(self._target, offset, data.nbytes, ctypes.c_void_p(data.ctypes.data))

    def delete(self) -> None:
        GL.glDeleteBuffers(1, [self.name])


class _Vertices:
    """Triangles, from rows of float32. `widths` cuts a row into the shader's attributes."""

    def __init__(self, vertices: NDArray[Any], widths: tuple[int, ...]) -> None:
        vertices = np.ascontiguousarray(vertices, np.float32).reshape(-1, sum(widths))
        self.count, self._array = len(vertices), GL.glGenVertexArrays(1)
        GL.glBindVertexArray(self._array)
        self.vertices = Buffer(vertices)
        _describe(widths, first=0, divisor=0)

    def delete(self) -> None:
        self.vertices.delete()
        GL.glDeleteVertexArrays(1, [self._array])


class Mesh(_Vertices):
    def draw(self, count: int | None = None) -> None:
        GL.glBindVertexArray(self._array)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, self.count if count is None else count)


class IndexedMesh(_Vertices):
    """A mesh in which a vertex that triangles share is stored, and shaded, only once."""

    def __init__(self, vertices: NDArray[Any], widths: tuple[int, ...]) -> None:
        rows = np.ascontiguousarray(vertices, np.float32).reshape(-1, sum(widths))
        # Sorting by a hash of each row takes a tenth of the time of sorting the rows.
        weights = np.random.default_rng(0).integers(2**62, size=rows.shape[1], dtype=np.uint64)
        hashes = np.einsum("ij,j->i", rows.view(np.uint32), weights)
        _, firsts, shared = np.unique(hashes, True, True)
        # They stay in the order of their first use, which suits the card's cache.
        is_first = np.zeros(len(rows), bool)
        is_first[firsts] = True
        super().__init__(rows[is_first], widths)
        self.count = len(shared)
        indices = (is_first.cumsum(dtype=np.uint32) - 1)[firsts][shared]
        self._indices = Buffer(indices, GL.GL_ELEMENT_ARRAY_BUFFER)

    def draw_ranges(self, firsts: NDArray[np.int32], counts: NDArray[np.int32]) -> None:
        if len(firsts):
            GL.glBindVertexArray(self._array)
            offsets = 4 * firsts.astype(np.uintp)
            starts = offsets.ctypes.data_as(ctypes.POINTER(ctypes.c_void_p))
            GL.glMultiDrawElements(GL.GL_TRIANGLES, counts, GL.GL_UNSIGNED_INT, starts, len(counts))

    def delete(self) -> None:
        self._indices.delete()
        super().delete()


class InstancedMesh(IndexedMesh):
    """A mesh that is drawn in many places."""

    def __init__(
        self, vertices: NDArray[Any], widths: tuple[int, ...], instance_widths: tuple[int, ...]
    ) -> None:
        super().__init__(vertices.round(4) + 0.0, widths)
        self._instances = Buffer(np.zeros(sum(instance_widths), np.float32))
        _describe(instance_widths, first=len(widths), divisor=1)

    def draw_instances(self, instances: NDArray[np.float32]) -> None:
        if len(instances):
            GL.glBindVertexArray(self._array)
            self._instances.replace(instances)
            GL.glDrawElementsInstanced(
                GL.GL_TRIANGLES, self.count, GL.GL_UNSIGNED_INT, None, len(instances)
            )

    def delete(self) -> None:
        self._instances.delete()
        super().delete()


def _describe(widths: tuple[int, ...], first: int, divisor: int) -> None:
    for index, width in enumerate(widths):
        offset = ctypes.c_void_p(4 * sum(widths[:index]))
        GL.glEnableVertexAttribArray(first + index)
        GL.glVertexAttribPointer(first + index, width, GL.GL_FLOAT, False, 4 * sum(widths), offset)
        GL.glVertexAttribDivisor(first + index, divisor)


class Sampler:
    """The texture that the shaders' sampler of that name reads, once it is bound."""

    def __init__(
        self,
        sampler: str,
        target: int = GL.GL_TEXTURE_2D,
        repeats: bool = False,
        mipmaps: bool = False,
        compares: bool = False,
    ) -> None:
        self.name, self.target, self.unit = GL.glGenTextures(1), target, _UNITS[sampler]
        self._mipmaps = mipmaps
        wrap = GL.GL_REPEAT if repeats else GL.GL_CLAMP_TO_EDGE
        with self._in_hand():
            for key, value in {
                GL.GL_TEXTURE_MIN_FILTER: GL.GL_LINEAR_MIPMAP_LINEAR if mipmaps else GL.GL_LINEAR,
                GL.GL_TEXTURE_WRAP_S: wrap,
                GL.GL_TEXTURE_WRAP_T: wrap,
                GL.GL_TEXTURE_WRAP_R: wrap,
                GL.GL_TEXTURE_COMPARE_MODE: compares * GL.GL_COMPARE_REF_TO_TEXTURE,
            }.items():
                GL.glTexParameteri(target, key, value)

    def reserve(self, kind: int, size: tuple[int, ...]) -> None:
        """Makes room for something to draw in."""
        layout = GL.GL_DEPTH_COMPONENT if kind == GL.GL_DEPTH_COMPONENT24 else GL.GL_RGBA
        make = GL.glTexImage3D if len(size) == 3 else GL.glTexImage2D
        with self._in_hand():
            for face in CUBE_FACES if self.target == GL.GL_TEXTURE_CUBE_MAP else [self.target]:
                make(face, 0, kind, *size, 0, layout, GL.GL_FLOAT, None)
        self.shrink()

    def fill(self, kind: int, image: NDArray[Any]) -> None:
        """Takes an image, or a stack of them, whose last axis is of 1, 3 or 4 channels."""
        channels, *size = image.shape[::-1]
        is_bytes = image.dtype == np.uint8
        data = np.ascontiguousarray(image, np.uint8 if is_bytes else np.float32)
        parts = {1: GL.GL_RED, 3: GL.GL_RGB, 4: GL.GL_RGBA}[channels]
        layout = parts, GL.GL_UNSIGNED_BYTE if is_bytes else GL.GL_FLOAT
        make = GL.glTexImage3D if len(size) == 3 else GL.glTexImage2D
        with self._in_hand():
            make(self.target, 0, kind, *size, 0, *layout, data)
        self.shrink()

    def shrink(self) -> None:
        """Makes its mipmaps afresh, if it has any."""
        if self._mipmaps:
            with self._in_hand():
                GL.glGenerateMipmap(self.target)

    def delete(self) -> None:
        GL.glDeleteTextures([self.name])

    @contextlib.contextmanager
    def _in_hand(self) -> Iterator[None]:
        GL.glActiveTexture(GL.GL_TEXTURE0 + self.unit)
        GL.glBindTexture(self.target, self.name)
        yield
        GL.glActiveTexture(GL.GL_TEXTURE0)


def bind(textures: Iterable[Sampler]) -> None:
    for texture in textures:
        GL.glActiveTexture(GL.GL_TEXTURE0 + texture.unit)
        GL.glBindTexture(texture.target, texture.name)
    GL.glActiveTexture(GL.GL_TEXTURE0)


def texture_array(layers: NDArray[np.uint8], fine: bool, anisotropic: bool) -> int:
    name, target = GL.glGenTextures(1), GL.GL_TEXTURE_2D_ARRAY
    count, height, width, _ = layers.shape
    GL.glBindTexture(target, name)
    layout = GL.GL_RGBA, GL.GL_UNSIGNED_BYTE
    GL.glTexImage3D(target, 0, GL.GL_RGBA8, width, height, count, 0, *layout, layers)
    GL.glGenerateMipmap(target)
    shrinking = GL.GL_LINEAR_MIPMAP_LINEAR if fine else GL.GL_LINEAR_MIPMAP_NEAREST
    GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, shrinking)
    extensions = range(GL.glGetIntegerv(GL.GL_NUM_EXTENSIONS) if anisotropic else 0)
    if any(b"filter_anisotropic" in GL.glGetStringi(GL.GL_EXTENSIONS, n) for n in extensions):
        GL.glTexParameterf(target, _MOST_ANISOTROPY, 8.0)
    return name


class Framebuffer(NamedTuple):
    """A place to draw in that something else owns, such as the window."""

    name: int
    size: tuple[int, int]


class Target:
    """A texture to draw in, with depths. If it `is_opaque`, its alpha reads as 1."""

    def __init__(self, size: tuple[int, int], is_opaque: bool = False) -> None:
        self.size, self.name = size, GL.glGenFramebuffers(1)
        self._depths, self.texture = GL.glGenRenderbuffers(1), GL.glGenTextures(1)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.name)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.texture)
        layout = GL.GL_RGBA, GL.GL_UNSIGNED_BYTE
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, *size, 0, *layout, None)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        if is_opaque:
            GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_SWIZZLE_A, GL.GL_ONE)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, self.texture, 0)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self._depths)
        GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_DEPTH_COMPONENT24, *size)
        GL.glFramebufferRenderbuffer(
            GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_RENDERBUFFER, self._depths
        )

    def copy_to(self, framebuffer: int) -> None:
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        whole = 0, 0, *self.size
        GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)

    def fill_with(self, part: tuple[int, int, int, int], other: Framebuffer) -> None:
        """Fills another framebuffer from the middle of a part of this one, without stretching."""
        x, y, width, height = part
        scale = min(width / other.size[0], height / other.size[1])
        spare_x, spare_y = (round((a - scale * b) / 2) for a, b in zip(part[2:], other.size))
        source = x + spare_x, y + spare_y, x + width - spare_x, y + height - spare_y
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, other.name)
        GL.glBlitFramebuffer(*source, 0, 0, *other.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, other.name)

    def delete(self) -> None:
        GL.glDeleteFramebuffers(1, [self.name])
        GL.glDeleteRenderbuffers(1, [self._depths])
        GL.glDeleteTextures([self.texture])


def resized(target: Target | None, size: tuple[int, int]) -> Target:
    """Returns the target if it has that size, and else a new one in its place."""
    if target and target.size == size:
        return target
    if target:
        target.delete()
    return Target(size)
