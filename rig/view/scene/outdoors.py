"""What any scene needs: the shaders, the textures, the light and the sky."""

import math
from typing import NamedTuple

import numpy as np
from OpenGL import GL

from rig.base.records import Floats
from rig.settings import DisplaySettings, TimeOfDay
from rig.view.scene import gl
from rig.view.scene.cameras import View
from rig.view.scene.daylight import as_displayed, daylight
from rig.view.scene.programs import programs_for
from rig.view.scene.sky import Sky
from rig.view.scene.textures import TEXTURES, paint_all

_FOG_IN_RAIN_PER_M = 1 / 330
_FINE_FOG = 0.45  # of the fog that hides low quality's short sight
_CLOUD_STEPS = 50  # the reflected sky is drawn again at each
# The block of `frame.glsl`. Matrices are by columns.
_FRAME = np.dtype(
    [
        (name, np.float32, shape)
        for name, shape in {
            "view_projection": (4, 4), "viewport": 4, "eye": 3, "time_s": (), "sun": 3,
            "fog_per_m": (), "display": 4, "haze": 3, "overcast": (), "zenith": 3,
            "least_cover": (), "sunlight": 4, "water": 4, "lens": 3, "is_filmed": (),
            "skylight": (4, 4), "to_shadow_map": (5, 4, 4),
        }.items()
    ]
)  # fmt: skip


class Wet(NamedTuple):
    """How wet the day is. Each is from 0 to 1."""

    rain: float = 0.0
    on_line: float = 0.0
    off_line: float = 0.0
    threat: float = 0.0  # of a shower that is near

    @property
    def overcast(self) -> float:
        """Returns how much of the sky is closed. It clears as the road dries."""
        return min(max(8 * self.rain, 0.8 * self.off_line, self.threat), 1.0)


class Outdoors:
    def __init__(self, fine: bool, anisotropic: bool, fog_per_m: float) -> None:
        self._fine, self._fog_per_m = fine, fog_per_m * (_FINE_FOG if fine else 1)
        self.programs = {name: gl.program(one) for name, one in programs_for(fine).items()}
        finishes = np.array([one.finish for one in TEXTURES.values()], np.float32)
        for program in self.programs.values():
            GL.glUseProgram(program)
            GL.glUniform4fv(gl.uniform(program, "finishes"), len(finishes), finishes)
        self._textures = gl.texture_array(paint_all(fine), fine, anisotropic)
        self._block = np.zeros(1, _FRAME)
        self._uniforms = {name: self._block[name] for name in _FRAME.names or ()}
        self._frame = gl.Buffer(self._block, GL.GL_UNIFORM_BUFFER)
        self._sky = Sky(fine)
        self._lit_for: tuple[TimeOfDay, float] | None = None
        self.set_day(DisplaySettings().time_of_day, Wet())

    def set_day(self, time_of_day: TimeOfDay, wet: Wet, veil: float = 1.0) -> None:
        """Sets the light and the weather. `veil` scales how much the rain hides."""
        self.wet, uniforms = wet, self._uniforms
        uniforms["water"][0] = wet
        uniforms["fog_per_m"][0] = self._fog_per_m + veil * _FOG_IN_RAIN_PER_M * wet.rain**1.5
        overcast = round(wet.overcast * _CLOUD_STEPS) / _CLOUD_STEPS
        if (time_of_day, overcast) == self._lit_for:
            return
        self._lit_for, self._is_captured = (time_of_day, overcast), False
        light = self.light = daylight(time_of_day).under_cloud(overcast)
        uniforms["sun"][0], uniforms["overcast"][0] = light.sun, overcast
        if self._fine:
            sunlight, skylight, haze, zenith = (
                light.sunlight,
                light.skylight,
                light.cloud,
                light.cloud,
            )
        else:
            sunlight, skylight, haze, zenith = as_displayed(time_of_day, overcast)
        uniforms["sunlight"][0, :3], uniforms["skylight"][0, :, :3] = sunlight, skylight
        uniforms["haze"][0], uniforms["zenith"][0] = haze, zenith

    def begin(self, time_s: float) -> None:
        """Sets the state that all drawing needs. It may bind another framebuffer."""
        self._uniforms["time_s"][0] = self.time_s = time_s
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, self._frame.name)
        GL.glBindTexture(GL.GL_TEXTURE_2D_ARRAY, self._textures)
        gl.bind(self._sky.textures)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        if self._fine and not self._is_captured:
            self.use("surroundings")
            self._sky.capture(self.light.sky, self.look)
            self._is_captured = True

    def look(self, view: View, film_samples: int = 0) -> None:
        """Aims every program. On a film with many samples, a cut-out may cover part of a pixel."""
        GL.glViewport(*view.viewport)
        uniforms = self._uniforms
        uniforms["view_projection"][0], uniforms["eye"][0] = view.matrix.T, view.eye
        uniforms["least_cover"][0] = 0.06 if film_samples > 1 else 0.45
        uniforms["viewport"][0], uniforms["lens"][0] = view.viewport, _lens(view)
        uniforms["is_filmed"][0] = film_samples > 0
        self._frame.replace(self._block)

    def set_display(self, gear: int, speed: float, revs: float, delta_s: float | None) -> None:
        """Sets what the steering wheel's display shows."""
        self._uniforms["display"][0] = gear, speed, revs, 100 if delta_s is None else delta_s

    def set_shadow_map(self, layer: int, matrix: Floats) -> None:
        self._uniforms["to_shadow_map"][0, layer] = matrix.T

    def use(self, program: str) -> None:
        """Takes up one of `programs_for`. The ground's is the wet one when the road is."""
        is_wet = program == "ground" and (self.wet.on_line or self.wet.off_line)
        self._program = self.programs["wet_ground" if is_wet else program]
        GL.glUseProgram(self._program)

    def set(self, uniform: str, *values: float) -> None:
        """Sets a vector of the program in use, if it has one of that name."""
        setter = (GL.glUniform1f, GL.glUniform2f, GL.glUniform3f, GL.glUniform4f)[len(values) - 1]
        setter(gl.uniform(self._program, uniform), *values)

    def draw_sky(self) -> None:
        self.use("sky")
        self._sky.draw()

    def delete(self) -> None:
        self._sky.delete()
        self._frame.delete()
        for program in self.programs.values():
            gl.delete_program(program)
        GL.glDeleteTextures([self._textures])


def _lens(view: View) -> tuple[float, float, float]:
    """Returns how a depth follows from a distance ahead, and the angle that a pixel spans."""
    _, up, depth, ahead = view.matrix.tolist()
    scale = _dot(depth, ahead)
    focal = math.sqrt(_dot(up, up) - _dot(up, ahead) ** 2)
    return scale, depth[3] - scale * ahead[3], 2 / focal / view.viewport[3]


def _dot(one: list[float], other: list[float]) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
