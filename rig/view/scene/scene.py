"""Draws one moment of a scenario."""

import math
from typing import Any

import numpy as np
from OpenGL import GL

from rig.settings import CameraName, DisplaySettings
from rig.view.frame_state import FrameState
from rig.view.scene import gl
from rig.view.scene.cameras import Camera, Cameras, View, screens, view_from
from rig.view.scene.car_bodies import eye_m
from rig.view.scene.cars import Cars
from rig.view.scene.chunks import Chunks
from rig.view.scene.effects import SPRITE_WIDTHS, Effects, sprite_vertices
from rig.view.scene.land_mesh import Land
from rig.view.scene.liveries import LIVERIES
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.road_marks import painted_marks, patch_triangles
from rig.view.scene.road_mesh import road_triangles
from rig.view.scene.scenery_mesh import scenery_triangles, shadow_triangles
from rig.view.scene.textures import LAYERS
from rig.world.scenario import LIGHTS, Scenario
from track.scenery.objects import parts_of

_FOG_PER_M = 1 / 1700


class Scene:
    def __init__(self, scenario: Scenario, fine: bool, software: bool) -> None:
        self.scenario, self.fine = scenario, fine
        road = scenario.circuit.road
        # Coordinates may be millions of metres, and the card has only single precision.
        self.origin = origin = np.array([road[0].x_m, road[0].y_m])
        self._cameras = Cameras(road, origin, eye_m(scenario.car))
        # Anisotropic filtering takes seconds a frame in software.
        self._outdoors = Outdoors(fine, fine and not software, _FOG_PER_M)
        self._mirror = gl.Target((640, 150) if fine else (200, 48))
        self._smoothed: list[gl.Target] = []

        parts = parts_of(scenario.circuit.scenery)
        scenery, heights_m = scenery_triangles(parts, origin, fine)
        surface = road_triangles(road, scenario.line, origin)
        sight_m = np.select([heights_m > 35, heights_m > 3.5], [8000, 1500 if fine else 950], 700)
        self._solid = Chunks(
            np.concatenate([scenery, surface]), np.append(sight_m, [1500] * len(surface))
        )
        circuit = scenario.circuit
        marks = [patch_triangles(road, circuit.spec.patches, origin)]
        marks += [painted_marks(road, scenario.car.chassis.length_m, origin)]
        marks += [shadow_triangles(parts, circuit.landscape, origin)] if fine else []
        self._marks = Chunks(np.concatenate(marks), 450)
        self._land = Land(circuit, origin, self._outdoors.programs["ground"])
        self._lamps = gl.Mesh(self._start_lamps(), SPRITE_WIDTHS)
        kinds = np.array(scenario.spec_numbers)
        # Where all are alike, one scene serves any number of rivals.
        fields = [np.flatnonzero(kinds == kind).tolist() for kind in range(len(scenario.specs))]
        fields = fields if scenario.rival_cars else [list(range(len(LIVERIES)))]
        self._cars = [
            Cars(spec, numbers, road, origin, fine)
            for spec, numbers in zip(scenario.specs, fields)
            if numbers
        ]
        self._effects = Effects(scenario.car.chassis, origin, fine)

    def follow(self, frame: FrameState, camera: CameraName) -> Camera:
        """Moves everything on, without drawing it."""
        for cars in self._cars:
            cars.place(frame.cars, frame.ghost, frame.row.time_s)
        self._effects.update(frame.cars, frame.row.time_s)
        return self._cameras.aim(camera, frame.row)

    def draw(self, frame: FrameState, display: DisplaySettings, size: tuple[int, int]) -> Camera:
        camera = self.follow(frame, display.camera)
        aboard = display.camera == "cockpit" and not frame.row.roll_rad
        self._outdoors.begin(frame.row.time_s)
        if aboard:
            GL.glBindTexture(GL.GL_TEXTURE_2D, 0)
            _clear(self._mirror.name)
            behind = Camera(
                camera.eye, camera.yaw_rad + math.pi, frame.row.pitch_rad, roll_rad=-camera.roll_rad
            )
            sight = 0.3 if self.fine else 0.08
            self._draw_view(
                view_from(behind, (0, 0, *self._mirror.size), (-0.6, 0.6), 0.14, sight), None
            )
        targets = self._targets(size)
        _clear(targets[0].name if targets else 0)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._mirror.texture)
        for view in screens(camera, display, size, 1.0 if self.fine else 0.36):
            self._draw_view(view, aboard)
        if targets:  # by way of a plain buffer, since the window's format may not match
            targets[0].copy_to(targets[1].name)
            targets[1].copy_to(0)
        return camera

    def delete(self) -> None:
        meshes = self._solid, self._marks, self._land, self._lamps
        owners = *self._cars, self._effects, self._outdoors, self._mirror
        everything: list[Any] = [*meshes, *owners, *self._smoothed]
        for owner in everything:
            owner.delete()

    def _draw_view(self, view: View, aboard: bool | None) -> None:
        """`aboard` is None in the mirror. Each pass fills only what the ones before have left."""
        self._outdoors.look(view)
        self._outdoors.use("car")
        for cars in self._cars:
            cars.draw(view, bool(aboard), own=aboard is not None)
        GL.glEnable(GL.GL_CULL_FACE)
        self._outdoors.use("ground")
        self._solid.draw(view)
        self._land.draw(view)
        GL.glDisable(GL.GL_CULL_FACE)
        self._outdoors.draw_sky()
        if aboard is not None:
            self._draw_see_through(view)

    def _draw_see_through(self, view: View) -> None:
        GL.glEnable(GL.GL_BLEND)
        GL.glDepthMask(False)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)  # marks are flat, and the ground under them is not
        GL.glPolygonOffset(-2, -2)
        self._outdoors.use("ground")
        self._marks.draw(view)
        self._outdoors.use("sprite")
        self._effects.marks.draw()
        for cars in self._cars:
            cars.draw_shadows()
        self._effects.smoke.draw()
        self._lamps.draw(
            min(6 * self.scenario.lights_lit(self._outdoors.time_s), self._lamps.count)
        )
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glDepthMask(True)
        self._outdoors.use("car")
        self._cars[0].draw_ghost(view)
        GL.glDisable(GL.GL_BLEND)

    def _targets(self, size: tuple[int, int]) -> list[gl.Target]:
        if self.fine and not (self._smoothed and self._smoothed[0].size == size):
            for target in self._smoothed:
                target.delete()
            self._smoothed = [gl.Target(size, samples=4), gl.Target(size)]
        return self._smoothed

    def _start_lamps(self) -> np.ndarray:
        gantry = next((one for one in self.scenario.circuit.scenery if one.kind == "gantry"), None)
        if gantry is None:
            return np.zeros(0)
        heading = complex(math.cos(gantry.yaw_rad), math.sin(gantry.yaw_rad))
        centre = complex(gantry.x_m, gantry.y_m) - complex(*self.origin)
        z_m = gantry.base_m + gantry.size_m[2] - 2.2
        spots = (
            centre + heading * complex(-gantry.size_m[0] / 2 - 0.3, 2.4 - 1.2 * n)
            for n in range(LIGHTS)
        )
        look = 0.55, 0.55, 0, LAYERS["disc"], 1, 0.1, 0.05, 1, 0, 0, 0, 1
        return sprite_vertices([(at.real, at.imag, z_m, *look) for at in spots])


def _clear(framebuffer: int) -> None:
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
