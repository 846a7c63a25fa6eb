"""Draws the drop zone, and a diver over it."""

import math
from typing import NamedTuple

import numpy as np
from OpenGL import GL

from rig.base.records import Floats
from rig.lab import drop_zone, sky_bodies
from rig.lab.sky_bodies import Posture
from rig.view.scene.cameras import Camera, View, view_from
from rig.view.scene.gl import Mesh
from rig.view.scene.outdoors import Outdoors, Wet
from rig.view.scene.textures import TEXTURES
from rig.view.scene.triangles import COLOUR, NONE, WIDTHS, Triangles
from rig.world.attitude import to_world

_HALF_HEIGHT = 0.55  # the tangent of half the view
_EASING = 0.2  # of the way to a new posture, in each frame
# The camera's pitch, how far off it is, and how far raised
_UPRIGHT_VIEW, _FALLING_VIEW = np.array([-0.45, 13, 1.6]), np.array([-0.95, 3.6, 1])
_SHADOW_BELOW_M, _TUFTS_BELOW_M, _TREES_BELOW_M = 250.0, 40.0, 1200.0


class Sight(NamedTuple):
    """What there is to see. A diver who is aboard has no posture."""

    place_m: Floats
    heading_rad: float
    posture: Posture | None
    bank_rad: float = 0.0
    canopy: tuple[Triangles, Triangles] = NONE, NONE


class SkyScene:
    def __init__(self, ground_wind_mps: complex) -> None:
        self._outdoors = Outdoors(fine=False, anisotropic=False, fog_per_m=1 / 22_000)
        self._outdoors.set_day("noon", Wet())  # a lower sun can throw the shadow out of view
        # Grass at two scales gives the fields a grain from any height.
        layers = drop_zone.land(260, 1.0), drop_zone.land(TEXTURES["grass"].width_m, 0.6)
        self._ground = Mesh(np.concatenate([drop_zone.beneath(), *layers]), WIDTHS)
        self._markings = Mesh(drop_zone.markings(), WIDTHS)
        self._buildings = Mesh(drop_zone.buildings(ground_wind_mps), WIDTHS)
        self._trees, self._tufts = Mesh(drop_zone.trees(), WIDTHS), Mesh(drop_zone.tufts(), WIDTHS)
        self._aircraft, self._moving = sky_bodies.aircraft(), Mesh(NONE, WIDTHS)
        self._posture: Posture | None = None

    def draw(self, size: tuple[int, int], sight: Sight) -> View:
        """Draws from above and behind, and returns the view."""
        outdoors, altitude_m, (top, rest) = self._outdoors, sight.place_m[2], sight.canopy
        eases = self._posture and sight.posture and self._posture.towards(sight.posture, _EASING)
        self._posture = eases or sight.posture
        body = sky_bodies.diver(self._posture) if self._posture else self._aircraft
        turn = to_world(sight.heading_rad, 0.0, sight.bank_rad)
        body, top, rest = (
            sky_bodies.moved(part, turn, sight.place_m) for part in (body, top, rest)
        )
        view = self._view(size, sight)
        outdoors.begin(0.0)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        outdoors.look(view)
        GL.glDisable(GL.GL_DEPTH_TEST)  # the ground is flat, and too far off for depth to sort it
        outdoors.draw_sky()
        outdoors.use("ground")
        for switch in (GL.GL_DEPTH_CLAMP, GL.GL_BLEND):
            GL.glEnable(switch)
        self._ground.draw()
        if altitude_m < _TUFTS_BELOW_M:
            self._draw_tufts(sight.place_m)
        self._markings.draw()
        if altitude_m < _SHADOW_BELOW_M:
            self._draw_once(np.concatenate([self._shadow(body, 0.2), self._shadow(top, 0.45)]))
        for switch in (GL.GL_DEPTH_CLAMP, GL.GL_BLEND):
            GL.glDisable(switch)
        GL.glEnable(GL.GL_DEPTH_TEST)
        self._buildings.draw()
        self._draw_once(np.concatenate([body, top, rest]))
        outdoors.use("cut_out")
        if altitude_m < _TREES_BELOW_M:
            self._trees.draw()
        return view

    def _draw_tufts(self, place_m: Floats) -> None:
        outdoors, tile_m = self._outdoors, drop_zone.TUFTS_TILE_M
        outdoors.use("cut_out")
        outdoors.set("shift", *(np.round(place_m[:2] / tile_m) * tile_m))
        self._tufts.draw()
        outdoors.set("shift", 0, 0)
        outdoors.use("ground")

    def _view(self, size: tuple[int, int], sight: Sight) -> View:
        """Returns a view from just above a falling diver, which draws back as they come upright."""
        flat = min(self._posture.pitch_rad / (math.pi / 2), 1) if self._posture else 0.0
        flat *= sight.place_m[2] > 0
        pitch_rad, away_m, raised_m = (1 - flat) * _UPRIGHT_VIEW + flat * _FALLING_VIEW
        ahead = to_world(sight.heading_rad, -pitch_rad, 0.0)[:, 0]
        eye = sight.place_m - away_m * (1 if self._posture else 1.6) * ahead + (0, 0, raised_m)
        half_width = _HALF_HEIGHT * size[0] / size[1]
        camera = Camera(tuple(eye), sight.heading_rad, pitch_rad)
        return view_from(camera, (0, 0, *size), (-half_width, half_width), _HALF_HEIGHT, 1)

    def _shadow(self, body: Triangles, darkness: float) -> Triangles:
        sun, flat = self._outdoors.light.sun, body.copy()
        flat[..., :3] -= flat[..., 2:3] * sun / sun[2]
        flat[..., COLOUR], flat[..., COLOUR.stop] = 0, darkness
        return flat

    def _draw_once(self, triangles: Triangles) -> None:
        self._moving.vertices.replace(triangles)
        self._moving.draw(3 * len(triangles))
