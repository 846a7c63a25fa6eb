"""The cars on the card: their bodies at each level of detail, their glass, and their shadows."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from OpenGL import GL

from rig.base.records import Floats, Records
from rig.settings import DisplaySettings, TimeOfDay
from rig.view.frame_state import FrameState
from rig.view.scene import car_instances as column
from rig.view.scene import gl
from rig.view.scene.bodies.shapes import Level
from rig.view.scene.bodies.signs import signs
from rig.view.scene.cameras import View
from rig.view.scene.car_bodies import car_vertices, fitted_body, own_model
from rig.view.scene.car_parts import PATTERN, WIDTHS, Part, Pattern, Shown
from rig.view.scene.effects import SPRITE_WIDTHS, sprite_vertices
from rig.view.scene.liveries import DESIGNS, LIVERIES
from rig.view.scene.outdoors import Outdoors
from rig.view.scene.road_marks import MARK_HEIGHT_M
from rig.view.scene.textures import LAYERS
from rig.world.attitude import ground_slope, lying_on
from rig.world.car import CarSpec
from rig.world.channels import CarSample, Row
from track.path import beside, search_tree
from track.stations import RoadStation

_GHOST_LOOK = (0.6, 0.85, 1.0, 0.35, 1, 1, 1, 0)
_MOST_WHEEL_TURN_RAD = 0.27  # in a frame; any faster and the spokes seem to go backwards
_SHUTTER_S = 1 / 70
_MOST_TRAVEL_M = 0.09
_LEANS_FROM_SAG_M = 0.02  # a stiffer rival's lean is too slight to be worth finding
_FLAP_OPEN_RAD, _FLAP_RADPS = 0.62, 4.0
_SEEN_WITHIN_M = 700.0
_LAMPS_FROM_BRAKE, _LAMPS_FROM_WATER, _FLASH_HZ = 0.01, 0.05, 4
_PLAIN = Pattern.NONE, Pattern.TREAD, Pattern.LENS
_SHOWN_FROM = {"cockpit": Shown.ABOARD | Shown.LIVE, "airbox": Shown.LIVE}


def shown_from(display: DisplaySettings, shot: str) -> Shown:
    """Returns how the car that carries the camera is drawn."""
    shown = _SHOWN_FROM.get(shot, Shown(0))
    if Shown.ABOARD in shown and not display.steering_wheel:
        shown |= Shown.NO_STEERING_WHEEL
    if Shown.ABOARD in shown and not display.hands:
        shown |= Shown.NO_HANDS
    return shown if display.dials else shown | Shown.NO_DIALS


class _Shell(NamedTuple):
    """A body at one level of detail.

    Software pays for every pattern at every pixel that might have one, so at low quality most of
    the body is `plain`, and has a shader without them.
    """

    plain: gl.InstancedMesh
    patterned: gl.InstancedMesh
    glass: gl.InstancedMesh
    skins: gl.Sampler


def _shell(vertices: Part, skins: gl.Sampler, fine: bool) -> _Shell:
    is_glass = vertices[:, PATTERN] == Pattern.WINDOW.value
    is_plain = np.isin(vertices[:, PATTERN], () if fine else _PLAIN)
    plain, patterned, glass = (
        gl.InstancedMesh(vertices[picked], WIDTHS, column.CAR_WIDTHS)
        for picked in (is_plain, ~is_plain & ~is_glass, is_glass)
    )
    return _Shell(plain, patterned, glass, skins)


def _shells(car: CarSpec, levels: list[Level], fine: bool) -> list[_Shell]:
    """Returns one for each level. The last is the car's own cockpit, after any model's."""
    lettering = _skins(signs(car.engine.redline_rpm))
    if model := own_model(car, levels):
        skins = _skins(model[1])
        cockpit = _shell(car_vertices(car, levels[-1]), lettering, fine)
        return [*(_shell(vertices, skins, fine) for vertices in model[0]), cockpit]
    return [_shell(car_vertices(car, level), lettering, fine) for level in levels]


def _skins(layers: NDArray[np.uint8]) -> gl.Sampler:
    texture = gl.Sampler("skins", GL.GL_TEXTURE_2D_ARRAY, repeats=True, mipmaps=True)
    texture.fill(GL.GL_RGBA8, layers)
    return texture


def _sag_m(car: CarSpec) -> float:
    springs = car.suspension
    return car.chassis.static_loads_n[0] / 2 / springs.front_spring_n_per_m if springs else 0.0


def _standing_still(car: CarSpec) -> Part:
    """Returns an instance for each livery, with all that never changes."""
    fitted = fitted_body(car)
    waist_m = fitted.body.waist_m * fitted.stretch[2]
    looks = np.zeros((len(LIVERIES), sum(column.CAR_WIDTHS)), np.float32)
    looks[:, column.PAINT], looks[:, column.TRIM] = np.swapaxes(LIVERIES, 0, 1)
    looks[:, column.OPACITY], looks[:, column.NUMBER] = 1, np.arange(len(looks)) + 1
    looks[:, column.STEERING_COLUMN] = *fitted.place(fitted.body.hub_m), fitted.body.column_rad
    looks[:, column.LIVERY] = np.resize(DESIGNS, (len(looks), 4))
    looks[:, column.LIVERY] *= 1, 1, waist_m, waist_m / car.chassis.wheelbase_m * 2
    return looks


class Cars:
    """All the cars of one kind. `numbers` says which of the field they are."""

    def __init__(
        self,
        car: CarSpec,
        numbers: list[int],
        road: Records[RoadStation],
        origin: Floats,
        outdoors: Outdoors,
        fine: bool,
    ) -> None:
        self._car, self._road, self._numbers = car, road, np.array(numbers)
        self._stations = search_tree(np.column_stack([beside(road), road["height_m"]]))
        self._origin, self._outdoors, self._fine = origin, outdoors, fine
        self._shadow_colour = 0, 0, 0.02, 0.55 if fine else 0.62  # a fine one has real shadows too
        # Each level is drawn within its distance, and the last within the view's sight.
        self._within_m = np.array([110.0, 28.0] if fine else [12.0])
        self._shells = _shells(car, list(Level)[: len(self._within_m) + 1], fine)
        self._shadows = gl.Mesh(np.zeros(0), SPRITE_WIDTHS)
        self._looks = _standing_still(car)[numbers]
        self._instances, self._ghost = self._looks[:0], self._looks[:0]
        self._is_own = self._is_aboard = np.zeros(0, bool)
        self._drawn: list[tuple[_Shell, Part]] = []
        chassis = car.chassis
        ahead_m = np.repeat([chassis.cg_to_front_m, -chassis.cg_to_rear_m], 2)
        self._travel_m_per_rad = np.array([ahead_m, np.tile([-1, 1], 2) * chassis.half_track_m])
        self._leans = fine and _sag_m(car) > _LEANS_FROM_SAG_M
        self._time_s = 0.0

    def place(self, frame: FrameState, shown: Shown, time_of_day: TimeOfDay) -> None:
        """Moves the cars and their shadows, and sets their lamps. `shown` is for the camera's."""
        row, cars = frame.row, frame.cars[self._numbers[self._numbers < len(frame.cars)]]
        elapsed_s, self._time_s = row.time_s - self._time_s, row.time_s
        instances = self._instances = self._looks[: len(cars)]
        instances[:, 0] = cars["x_m"] - self._origin[0]
        instances[:, 1] = cars["y_m"] - self._origin[1]
        instances[:, 2], instances[:, column.YAW] = cars["height_m"], cars["yaw_rad"]
        instances[:, column.ROLLOVER] = cars["roll_rad"]
        instances[:, column.STEER] = cars["steer_rad"]
        instances[:, column.RIM] = cars["steer_rad"] * self._car.chassis.steering_ratio
        instances[:, column.PITCH] = cars["pitch_rad"]
        instances[:, column.ROLL] = cars["body_roll_rad"]
        instances[:, column.COMPOUND] = cars["tyre_compound"]
        self._light_lamps(cars, row, time_of_day in ("evening", "dusk"))
        self._is_own = self._numbers[: len(cars)] == frame.followed
        instances[self._is_own, column.SHOWN] += int(shown)
        self._is_aboard = self._is_own & (Shown.ABOARD in shown)
        has_row = self._numbers[0] == frame.followed == 0
        self._turn_wheels(cars, row if has_row else None, elapsed_s)
        self._move_suspension(cars, row if has_row else None)
        if self._car.aero.drs:
            step_rad = _FLAP_RADPS * elapsed_s if 0 <= elapsed_s < 0.5 else np.inf
            to_go_rad = _FLAP_OPEN_RAD * cars["drs"] - instances[:, column.FLAP]
            instances[:, column.FLAP] += to_go_rad.clip(-step_rad, step_rad)
        self._place_ghost(frame.ghost)
        self._place_shadows(cars)

    def draw(self, view: View, in_mirror: bool) -> None:
        """Draws the cars in view, from near to far."""
        instances = self._instances
        places_m = instances[:, column.PLACE].T
        left_m, right_m, ahead_m = view.planes[:, :3] @ places_m + view.planes[:, 3:]
        seen = np.minimum(np.minimum(left_m, right_m), ahead_m) > -self._car.chassis.length_m
        seen &= ahead_m < _SEEN_WITHIN_M * view.sight
        if in_mirror:  # which has few pixels, and no glass
            self._drawn = [(self._shells[Level.FAR], instances[seen & ~self._is_own])]
        else:
            zoom = math.hypot(*view.matrix[1, :3]) / 2
            self._drawn = self._by_shell(seen, (ahead_m < zoom * self._within_m[:, None]).sum(0))
        if not self._fine:
            self._outdoors.use("plain_car")
            for shell, picked in self._drawn:
                shell.plain.draw_instances(picked)
        self._outdoors.use("car")
        for shell, picked in self._drawn:
            gl.bind([shell.skins])
            shell.patterned.draw_instances(picked)

    def draw_glass(self) -> None:
        """Draws the windows of the cars that were last drawn, from far to near."""
        for shell, instances in reversed(self._drawn):
            if not self._fine:  # where clear glass would cost its pixels, and show nothing
                shown = instances[:, column.SHOWN].astype(int)
                instances = instances[shown & int(Shown.ABOARD) == 0]
            if shell.glass.count:
                shell.glass.draw_instances(instances)

    def cast_shadows(self, view: View) -> None:
        """Draws the cars that are on a shadow map, as finely as a map of its size can show."""
        across, per_m = view.matrix[:2], math.hypot(*view.matrix[0, :3])
        places_m = self._instances[:, column.PLACE].T
        apart = np.abs(across[:, :3] @ places_m + across[:, 3:]).max(axis=0)
        seen = apart < 1 + self._car.chassis.length_m * per_m
        if per_m * self._within_m[-1] > 1:
            for shell, picked in self._by_shell(seen, Level.CLOSE.value):
                shell.patterned.draw_instances(picked)
        else:
            self._shells[Level.NEAR].patterned.draw_instances(self._instances[seen])

    def draw_ghost(self, view: View) -> None:
        """Draws the ghost, unless the camera is inside it."""
        if len(self._ghost) and np.linalg.norm(self._ghost[0, column.PLACE] - view.eye) > 3.5:
            shell = self._shells[len(self._within_m)]
            gl.bind([shell.skins])
            shell.plain.draw_instances(self._ghost)
            shell.patterned.draw_instances(self._ghost)

    def draw_shadows(self) -> None:
        self._shadows.draw(6 * len(self._instances))

    def delete(self) -> None:
        owners = {owner for shell in self._shells for owner in shell}
        for owner in (*owners, self._shadows):
            owner.delete()

    def _by_shell(self, seen: NDArray[np.bool_], levels: ArrayLike) -> list[tuple[_Shell, Part]]:
        """Sorts the cars that are seen by the shell that each is drawn with, finest first."""
        shells = np.where(self._is_aboard, len(self._shells) - 1, levels)
        return [
            (self._shells[shell], self._instances[seen & (shells == shell)])
            for shell in sorted(set(shells[seen].tolist()), reverse=True)
        ]

    def _light_lamps(self, cars: Records[CarSample], row: Row, is_dark: bool) -> None:
        is_wet = max(row.rain, row.wetness_line) > _LAMPS_FROM_WATER
        shown = Shown.HEAD_LAMPS * (is_wet or is_dark)
        shown += Shown.RAIN_LAMP * (is_wet and row.time_s * _FLASH_HZ % 1 < 0.6)
        self._instances[:, column.SHOWN] = (
            int(shown)
            + int(Shown.LOST_PARTS) * cars["broken"].astype(int)
            + int(Shown.BRAKING) * (cars["brake"] > _LAMPS_FROM_BRAKE)
            + int(Shown.REVERSING) * (cars["gear"] < 0)
        )

    def _turn_wheels(self, cars: Records[CarSample], own: Row | None, elapsed_s: float) -> None:
        """Turns and blurs each axle. The driver's own are seen to lock and to spin."""
        speeds_mps = cars["vx_mps"][:, None].repeat(2, axis=1)
        if own is not None:
            speeds_mps[0] = own.wheel_speed_front_mps, own.wheel_speed_rear_mps
        spins_radps, instances = speeds_mps / self._car.tyres.rolling_radius_m, self._instances
        instances[:, column.SPINS] += (spins_radps * elapsed_s).clip(
            -_MOST_WHEEL_TURN_RAD, _MOST_WHEEL_TURN_RAD
        )
        instances[:, column.SPINS] %= 2 * np.pi
        instances[:, column.BLURS] = np.abs(spins_radps) * _SHUTTER_S

    def _move_suspension(self, cars: Records[CarSample], own: Row | None) -> None:
        """Keeps the wheels on the road while the body leans. Only the driver's know each bump."""
        if not self._car.suspension:
            return
        tilts_rad, travels_m = self._instances[:, column.TILT], self._instances[:, column.TRAVEL]
        if self._leans and len(cars) > (own is not None):
            places_m = np.column_stack([cars["x_m"], cars["y_m"], cars["height_m"]])
            road_rad = lying_on(self._road[self._stations.query(places_m)[1]], cars["yaw_rad"])
            travels_m[:] = (tilts_rad - np.transpose(road_rad)) @ self._travel_m_per_rad
        if own is not None:
            rise_m = (
                own.compression_front_left_m, own.compression_front_right_m,
                own.compression_rear_left_m, own.compression_rear_right_m,
            )  # fmt: skip
            travels_m[0] = np.subtract(rise_m, sum(rise_m) / 4)  # the body is not heaved
        travels_m[:] = travels_m.clip(-_MOST_TRAVEL_M, _MOST_TRAVEL_M)

    def _place_ghost(self, ghost: tuple[float, ...] | None) -> None:
        """Poses it at an x, y, height and yaw."""
        self._ghost = self._looks[:0]
        if ghost and self._numbers[0] == 0:
            self._ghost = self._looks[:1].copy()
            station = self._road[self._stations.query(ghost[:3])[1]]
            self._ghost[0, :4] = *(ghost[:2] - self._origin), *ghost[2:]
            self._ghost[0, [column.ROLLOVER, column.STEER, column.RIM, column.FLAP]] = 0
            self._ghost[0, column.TRAVEL] = 0
            self._ghost[0, column.PAINT.start : column.SHOWN + 1] = _GHOST_LOOK
            self._ghost[0, column.TILT] = lying_on(station, np.array(ghost[3]))

    def _place_shadows(self, cars: Records[CarSample]) -> None:
        shadows, chassis = np.zeros((len(cars), sum(SPRITE_WIDTHS)), np.float32), self._car.chassis
        shadows[:, :3] = self._instances[:, column.PLACE] + (0, 0, 2 * MARK_HEIGHT_M)
        half_size_m = chassis.length_m * 0.6, chassis.width_m * 0.66
        shadows[:, 3:11] = *half_size_m, 0, LAYERS["slab"], *self._shadow_colour
        shadows[:, 5] = self._instances[:, column.YAW]
        slope = ground_slope(cars["yaw_rad"], cars["pitch_rad"], cars["body_roll_rad"])
        shadows[:, 11], shadows[:, 13] = slope.real, slope.imag
        self._shadows.vertices.replace(sprite_vertices(shadows))
