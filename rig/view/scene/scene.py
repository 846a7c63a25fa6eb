"""Draws one moment of a scenario."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from OpenGL import GL

from rig.base.records import Records
from rig.settings import DisplaySettings
from rig.simulation.scenario import Scenario
from rig.view.frame_state import FrameState
from rig.view.scene import gl
from rig.view.scene.cameras import Camera, Cameras, View, view_from
from rig.view.scene.car_bodies import camera_mounts
from rig.view.scene.car_parts import Shown
from rig.view.scene.cars import Cars, shown_from
from rig.view.scene.chunks import Chunks
from rig.view.scene.cones import Cones
from rig.view.scene.debris import Debris
from rig.view.scene.effects import SPRITE_WIDTHS, Effects
from rig.view.scene.film import Film
from rig.view.scene.guide_line import guide_triangles
from rig.view.scene.liveries import LIVERIES
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.place.venue import Venue
from rig.view.scene.rainfall import Rainfall, wet_at
from rig.view.scene.shadows import Shadows
from rig.view.scene.start_lamps import start_lamps
from rig.view.scene.triangles import NONE
from rig.world.channels import Row

_FOG_PER_M = 1 / 1700
_TELEVISED_VEIL = 0.2  # television grades away the grey that rain lays over a long shot
_MOST_FILMS = 2  # a headset's eyes and the window differ in size
_MIRROR_KEPT_S = 0.025  # at low quality, so it is drawn for every other frame
_MIRROR_HEIGHT_M, _MIRROR_DOWN_RAD = 1.0, 0.06  # so that most of it is road


class Scene:
    """A circuit and its cars. For each frame, call `update`, `render_maps` and then `render`."""

    def __init__(self, scenario: Scenario, fine: bool, software: bool) -> None:
        self.scenario, self.fine = scenario, fine
        self.sight = 1.0 if fine else 0.36  # for a view: scales how far things are drawn
        road = scenario.circuit.road
        # Coordinates may be millions of metres, and the card has only single precision.
        self.origin = origin = np.array([road[0].x_m, road[0].y_m])
        self._cameras = Cameras(road, origin)
        self._mounts = [camera_mounts(spec) for spec in scenario.specs]
        # Anisotropic filtering takes seconds a frame in software.
        self._outdoors = Outdoors(fine, fine and not software, _FOG_PER_M)
        self._shadows = Shadows(self._outdoors) if fine else None
        self.mirror = gl.Target((960, 200) if fine else (288, 60), is_opaque=True)
        self._mirrored = -1, 0.0  # which car's picture it holds, and from when
        self._guide: Chunks | None = None
        self._films: dict[tuple[int, int], Film] = {}

        self._venue = Venue(scenario, origin, self._outdoors, fine)
        self._lamps = gl.Mesh(start_lamps(scenario.circuit.scenery, origin), SPRITE_WIDTHS)
        kinds = np.array(scenario.spec_numbers)
        # Where all are alike, one scene serves any number of rivals.
        fields = [np.flatnonzero(kinds == kind).tolist() for kind in range(len(scenario.specs))]
        fields = fields if scenario.rival_cars else [list(range(len(LIVERIES)))]
        self._cars = [
            Cars(spec, numbers, road, origin, self._outdoors, fine)
            for spec, numbers in zip(scenario.specs, fields)
            if numbers
        ]
        self._effects = Effects(scenario.car.chassis, origin, fine)
        self._rainfall = Rainfall(self._outdoors, origin, fine)
        self.cones = Cones(scenario.circuit, origin, fine)
        self._debris, self._ends = Debris(origin), scenario.circuit.ends

    def show_guide(self, lap: Records[Row] | None, whole: bool) -> None:
        """Paints the line of a lap on the road, whole or only where it brakes; or removes it."""
        if self._guide:
            self._guide.delete()
        triangles = NONE if lap is None else guide_triangles(lap, self._ends, self.origin, whole)
        self._guide = Chunks(triangles, 900) if len(triangles) else None

    def update(
        self, frame: FrameState, display: DisplaySettings, delta_s: float | None = None
    ) -> Camera:
        """Moves everything to the frame's moment, and returns the camera. It draws nothing."""
        row, kind = frame.row, self.scenario.spec_numbers[frame.followed]
        self._venue.update(frame.cars)
        self._effects.update(frame.cars, row.time_s)
        self._debris.update(frame.cars, row.time_s)
        speed = math.hypot(row.vx_mps, row.vy_mps) * display.per_mps
        revs = row.engine_rpm / self.scenario.specs[kind].engine.redline_rpm
        self._outdoors.set_display(row.gear, round(speed), revs, delta_s)
        self._camera = self._cameras.aim(display, frame, self._mounts[kind])
        self._shown = shown_from(display, self._camera.shot)
        for cars in self._cars:
            cars.place(frame, self._shown, display.time_of_day)
        veil = _TELEVISED_VEIL if self._camera.is_far_off else 1.0
        self._outdoors.set_day(display.time_of_day, wet_at(row, self.scenario.showers), veil)
        self._rainfall.update(row, frame.cars)
        self._frame = frame
        return self._camera

    def render_maps(self, needs_mirror: bool) -> None:
        """Draws what every view of the moment shares: the shadow maps and the mirror's picture."""
        row, yaw_rad = self._frame.row, self._camera.yaw_rad
        self._outdoors.begin(row.time_s)
        car_m = np.array([row.x_m - self.origin[0], row.y_m - self.origin[1], row.height_m])
        if self._shadows:
            heading = np.array([math.cos(yaw_rad), math.sin(yaw_rad), 0])
            self._shadows.cast(car_m, heading, self._cast_scenery_shadows, self._cast_cars_shadows)
        followed, mirrored_s = self._mirrored
        is_fresh = followed == self._frame.followed and 0 < row.time_s - mirrored_s < _MIRROR_KEPT_S
        if (Shown.LIVE in self._shown or needs_mirror) and (self.fine or not is_fresh):
            self._mirrored = self._frame.followed, float(row.time_s)
            GL.glBindTexture(GL.GL_TEXTURE_2D, 0)
            _clear(self.mirror.name)
            eye = tuple((car_m + (0, 0, _MIRROR_HEIGHT_M)).tolist())
            pitch_rad = row.pitch_rad - _MIRROR_DOWN_RAD
            behind = Camera(eye, row.yaw_rad + math.pi, pitch_rad, roll_rad=-row.body_roll_rad)
            sight = 0.4 if self.fine else 0.13
            view = view_from(behind, (0, 0, *self.mirror.size), (-0.72, 0.72), 0.15, sight)
            self._draw_view(view, None)

    def render(self, views: Sequence[View], target: gl.Framebuffer) -> None:
        """Clears the target, and draws the views into it. A moment may be rendered many times."""
        self._outdoors.begin(self._frame.row.time_s)
        film = self._film(target.size) if self.fine else None
        _clear(film.name if film else target.name)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.mirror.texture)
        for view in views:
            self._draw_view(view, self._shown, film.samples if film else 0)
            if not film:
                self._draw_air(view)
        if film:
            film.resolve(views)
            _clear(target.name)
            for view in views:
                film.develop(view)
                self._draw_air(view)

    def delete(self) -> None:
        owners: list[Any] = [self._venue, self._lamps, self._guide]
        owners += [*self._cars, self._effects, self._rainfall, self._debris, self.cones]
        owners += [self._shadows, self._outdoors, self.mirror, *self._films.values()]
        for owner in filter(None, owners):
            owner.delete()

    def _cast_scenery_shadows(self, view: View) -> None:
        self._outdoors.use("ground_depth")
        self._venue.draw_solids(view)
        self._outdoors.use("cut_out_depth")
        self._venue.cut_outs.draw(view)

    def _cast_cars_shadows(self, view: View) -> None:
        self._outdoors.use("car_depth")
        for cars in self._cars:
            cars.cast_shadows(view)
        self._debris.draw()
        self.cones.draw()
        self._outdoors.use("ground_depth")
        self._venue.draw_crews()

    def _draw_view(self, view: View, shown: Shown | None, film_samples: int = 0) -> None:
        """Draws from near to far, so that little is drawn over. `shown` is None in the mirror."""
        self._outdoors.look(view, film_samples)
        for cars in self._cars:
            cars.draw(view, in_mirror=shown is None)
        self._outdoors.use("car" if self.fine else "plain_car")
        self._debris.draw()
        self.cones.draw()
        GL.glEnable(GL.GL_CULL_FACE)
        self._outdoors.use("ground")
        self._venue.draw_crews()
        self._venue.draw_solids(view)
        self._venue.draw_lawn(view)
        GL.glDisable(GL.GL_CULL_FACE)
        self._outdoors.use("cut_out")
        GL.glEnable(GL.GL_SAMPLE_ALPHA_TO_COVERAGE)
        self._venue.cut_outs.draw(view)
        GL.glDisable(GL.GL_SAMPLE_ALPHA_TO_COVERAGE)
        self._outdoors.draw_sky()
        if shown is not None:
            self._draw_see_through(view)

    def _draw_see_through(self, view: View) -> None:
        GL.glEnable(GL.GL_BLEND)
        GL.glDepthMask(False)
        GL.glColorMaski(1, False, False, False, False)  # each takes the sheen of what is behind it
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)  # marks are flat, and the ground under them is not
        GL.glPolygonOffset(-2, -2)
        self._outdoors.use("ground")
        self._venue.marks.draw(view)
        self._outdoors.use("sprite")
        self._effects.marks.draw()
        GL.glColorMaski(1, True, True, True, True)
        for cars in self._cars:
            cars.draw_shadows()
        if not self.fine:
            self.cones.draw_shadows(self._outdoors.light.sun)
        if self._guide:
            self._outdoors.use("guide")
            self._guide.draw(view)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glDepthMask(True)
        GL.glColorMaski(1, False, False, False, False)
        self._outdoors.use("car")
        self._cars[0].draw_ghost(view)
        GL.glDepthMask(False)
        for cars in self._cars:
            cars.draw_glass()
        GL.glDepthMask(True)
        GL.glColorMaski(1, True, True, True, True)
        GL.glDisable(GL.GL_BLEND)

    def _draw_air(self, view: View) -> None:
        GL.glEnable(GL.GL_BLEND)
        GL.glDepthMask(False)
        self._rainfall.draw(view)
        self._outdoors.use("smoke")
        self._effects.smoke.draw()
        lit = self.scenario.lights_lit(self._outdoors.time_s)
        self._lamps.draw(min(6 * lit, self._lamps.count))
        GL.glDepthMask(True)
        GL.glDisable(GL.GL_BLEND)

    def _film(self, size: tuple[int, int]) -> Film:
        film = self._films.pop(size, None) or Film(size, self._outdoors)
        if len(self._films) == _MOST_FILMS:
            self._films.pop(next(iter(self._films))).delete()  # the one that was longest unused
        self._films[size] = film
        return film


def _clear(framebuffer: int) -> None:
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
