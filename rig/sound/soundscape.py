"""Tells the mixer what the cars are doing, and what scenery they are passing."""

import math
from collections.abc import Sequence

from audio.file_voices import FileVoices
from audio.heard import HeardAxle, HeardCar, Listener
from audio.mixer import Mixer
from audio.rolling import PAVINGS
from audio.spec import AudioSettings, SoundSpec
from rig.base.jit import clamp, inline, jit, ramp
from rig.base.records import Records
from rig.world.channels import CarSample, Row
from track.scenery.solids import Solid
from track.surfaces import IS_LOOSE, SURFACES
from vehicle.units import STEP_S

Post = tuple[float, float, float]  # a trackside listener's x, y and heading

_EARSHOT_M = 22.0
_SPRAY_FADES_IN_M, _FULL_SPRAY_MPS = 25.0, 60.0
_SURFACE_SOUNDS = tuple(tuple(map(float, surface.sound)) for surface in SURFACES)
_PAVINGS = tuple(list(PAVINGS).index(surface.paving) for surface in SURFACES)


class Soundscape:
    def __init__(
        self,
        sound: SoundSpec,
        redline_rpm: float,
        solids: Records[Solid],
        settings: AudioSettings,
        rivals: Sequence[tuple[SoundSpec, float]] = (),
    ) -> None:
        self.mixer = Mixer(sound, redline_rpm, settings, rivals)
        self.files = FileVoices(self.mixer, [sound.files, *(spec.files for spec, _ in rivals)])
        self._solids = solids

    def render(
        self,
        row: Records[Row],
        field: Records[CarSample],
        post: Post | None = None,
        audible: bool = True,
        head_yaw_rad: float | None = None,
    ) -> Mixer:
        """Renders one block. Without a `post`, it is heard from the cockpit.

        The head is turned as the row has it, unless `head_yaw_rad` is given.
        """
        mixer, place, no_scenery = self.mixer, post or (0, 0, 0), (0, 0, 0)
        mixer.listener[0] = *place, post is None, max(len(field), 1), audible, *no_scenery
        _listen(row, field, self._solids, mixer.cars, mixer.listener)
        if self.files:
            self.files.render(row[0], field)
        if head_yaw_rad is None:
            head_yaw_rad = row["head_yaw_rad"][0]
        mixer.render(0.0 if post else head_yaw_rad)
        return mixer


@jit
def _listen(
    rows: Records[Row],
    field: Records[CarSample],
    solids: Records[Solid],
    cars: Records[HeardCar],
    listeners: Records[Listener],
) -> None:
    row, own, listener = rows[0], cars[0], listeners[0]
    _hear(own, row, 0.0)
    own.shifting, own.held_back = row.shifting > 0, row.power_held_back > 0
    is_off_load = own.shifting or (row.clutch > 0.5 and row.throttle < 0.05)
    own.blipping = is_off_load and row.engine_torque_nm > 1
    own.stalled, own.cranking = row.engine_stalled > 0, row.cranking > 0
    own.grinding, own.handbrake = row.grinding > 0, row.handbrake
    own.front.slip_ratio, own.rear.slip_ratio = row.slip_ratio_front, row.slip_ratio_rear
    own.impact_bearing_rad, own.scrape_mps = row.impact_bearing_rad, row.scrape_mps
    own.rain, own.spray = row.rain, 0.0
    own.wind_east_mps, own.wind_north_mps = row.wind_east_mps, row.wind_north_mps
    for index in range(1, len(field)):
        _hear(cars[index], field[index], (row.tick - field[index].tick) * STEP_S)
        cars[index].shifting = field[index].throttle > 0.5 and field[index].engine_torque_nm <= 0
        own.spray = max(own.spray, _spray_from(cars[index], own))
    if listener.aboard:
        listener.x_m, listener.y_m, listener.yaw_rad = row.x_m, row.y_m, row.yaw_rad
        _sense_scenery(listener, row.height_m, solids)


@inline
def _hear(car: HeardCar, seen: Row | CarSample, age_s: float) -> None:
    cosine, sine = math.cos(seen.yaw_rad), math.sin(seen.yaw_rad)
    car.east_mps = seen.vx_mps * cosine - seen.vy_mps * sine
    car.north_mps = seen.vx_mps * sine + seen.vy_mps * cosine
    car.x_m, car.y_m = seen.x_m + car.east_mps * age_s, seen.y_m + car.north_mps * age_s
    car.rpm, car.throttle, car.gear = seen.engine_rpm, seen.throttle, seen.gear
    _hear_axle(
        car.front, seen.combined_slip_front, seen.surface_front_left, seen.surface_front_right
    )
    _hear_axle(car.rear, seen.combined_slip_rear, seen.surface_rear_left, seen.surface_rear_right)
    car.impacts, car.impact_mps = seen.impacts, seen.impact_mps
    car.impact_material, car.cones_hit = seen.impact_material, seen.cones_hit
    car.front.wetness = car.rear.wetness = seen.wetness


@inline
def _spray_from(other: HeardCar, own: HeardCar) -> float:
    """Returns how thick the plume that another car leaves behind it is, at the own car."""
    speed_mps = math.hypot(other.east_mps, other.north_mps)
    if not (other.rear.wetness and speed_mps):
        return 0.0
    dx, dy = other.x_m - own.x_m, other.y_m - own.y_m
    behind_m = (dx * other.east_mps + dy * other.north_mps) / speed_mps
    aside = (dy * other.east_mps - dx * other.north_mps) / speed_mps / (2 + 0.08 * abs(behind_m))
    within = ramp(behind_m, 0.0, 5.0) * math.exp(-abs(behind_m) / _SPRAY_FADES_IN_M - aside * aside)
    return other.rear.wetness * min(speed_mps / _FULL_SPRAY_MPS, 1.0) * within


@inline
def _hear_axle(axle: HeardAxle, combined_slip: float, left: int, right: int) -> None:
    """Fills in an axle. Two wheels on a surface make twice the power of one."""
    axle.combined_slip, axle.loose = combined_slip, IS_LOOSE[left] and IS_LOOSE[right]
    axle.paving_left, axle.paving_right = _PAVINGS[left], _PAVINGS[right]
    one, other = _SURFACE_SOUNDS[left], _SURFACE_SOUNDS[right]
    axle.ridges = math.sqrt((one[0] ** 2 + other[0] ** 2) / 2)
    axle.swish = math.sqrt((one[1] ** 2 + other[1] ** 2) / 2)
    axle.stones = math.sqrt((one[2] ** 2 + other[2] ** 2) / 2)


@inline
def _sense_scenery(listener: Listener, height_m: float, solids: Records[Solid]) -> None:
    cosine = math.cos(listener.yaw_rad)
    sine = math.sin(listener.yaw_rad)
    for index in range(len(solids)):
        solid = solids[index]
        dx, dy = solid.x_m - listener.x_m, solid.y_m - listener.y_m
        if dx * dx + dy * dy > (solid.reach_m + _EARSHOT_M) ** 2:
            continue
        along_m = max(abs(dx * solid.cos_yaw + dy * solid.sin_yaw) - solid.half_length_m, 0.0)
        across_m = max(abs(dy * solid.cos_yaw - dx * solid.sin_yaw) - solid.half_width_m, 0.0)
        gap_m = math.hypot(along_m, across_m)
        if solid.bottom_m > height_m + 4 and solid.rounding_m == 0:
            listener.overhead = max(listener.overhead, 1 - gap_m / 10)
        else:  # a tall thing is heard from further off than a low one
            range_m = clamp(3 * (solid.top_m - solid.bottom_m), 4.0, _EARSHOT_M)
            nearness = max(1 - gap_m / range_m, 0.0)
            if dy * cosine - dx * sine > 0:
                listener.passing_left = max(listener.passing_left, nearness)
            else:
                listener.passing_right = max(listener.passing_right, nearness)
