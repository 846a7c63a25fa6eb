"""Where the eye is, and what each screen shows from there."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats, Records
from rig.settings import DisplaySettings
from rig.view.frame_state import FrameState
from rig.view.head import HeadPose
from rig.view.scene.television import POST_HEIGHTS_M, Coverage, Post
from rig.world.attitude import angles_of, to_world
from rig.world.channels import Row
from track.stations import RoadStation

_NEAR_M, _FAR_M = 0.12, 9000.0
_NOD_RAD, _WIDE_TO_TALL = 0.075, 16 / 9
_BATTLE_M = 25.0  # a rival that is nearer than this is kept in the picture


class Camera(NamedTuple):
    eye: tuple[float, float, float]
    yaw_rad: float
    pitch_rad: float  # upwards
    zoom: float = 1.0
    roll_rad: float = 0.0  # its left side up
    shot: str = ""  # a camera's name, or one of television's shots

    @property
    def is_on_post(self) -> bool:
        return self.shot in POST_HEIGHTS_M

    @property
    def is_far_off(self) -> bool:
        return self.is_on_post or self.shot == "helicopter"


class Mounts(NamedTuple):
    """Where a car carries its cameras, from its centre on the ground."""

    eye_m: tuple[float, ...]
    airbox_m: tuple[float, ...]


class View(NamedTuple):
    viewport: tuple[int, int, int, int]
    eye: tuple[float, float, float]
    matrix: Floats
    planes: Floats  # that give a point's distance inside the left edge and the right, and ahead
    sight: float  # scales how far things are drawn


class Cameras:
    """A circuit's cameras, in coordinates from the scene's origin."""

    def __init__(self, road: Records[RoadStation], origin: Floats) -> None:
        self._origin, self._coverage = origin, Coverage(road, origin)
        self._chase_rad = np.zeros(3)  # its yaw, pitch and roll, which lag the car's
        self._time_s, self._jumps = 0.0, -1

    def aim(self, display: DisplaySettings, frame: FrameState, mounts: Mounts) -> Camera:
        """Returns the chosen camera or, in a headset, the head that moves about its place."""
        car = frame.row
        at_m = np.array([car.x_m - self._origin[0], car.y_m - self._origin[1], car.height_m])
        self._swing_chase(car)
        shot, post = str(display.camera), self._coverage.post_at(car.distance_m)
        if shot == "tv":
            shot, post = self._coverage.shot_at(car.laps_done, car.distance_m)
            shot = "grid" if _is_starting(frame) else shot
        if shot in ("cockpit", "airbox") and car.roll_rad:  # nobody wants to roll over inside
            shot = "chase"
        if shot in ("cockpit", "airbox"):
            return _aboard(shot, display, frame, at_m, mounts)
        if shot == "chase":
            camera = self._chase(frame, at_m, mounts)
        else:
            camera = _filming(shot, post, frame, at_m)
        if frame.head:
            camera = moved(Camera(camera.eye, camera.yaw_rad, 0.0), frame.head)
        return camera._replace(shot=shot)

    def _chase(self, frame: FrameState, at_m: Floats, mounts: Mounts) -> Camera:
        yaw_rad, pitch_rad, roll_rad = self._chase_rad.tolist()
        yaw_rad += frame.look_rad
        behind_m = 6.4 + abs(frame.row.vx_mps) / 90
        up_m = 1.1 + 1.2 * mounts.eye_m[2] + behind_m * math.tan(pitch_rad)
        eye_m = at_m + (-behind_m * math.cos(yaw_rad), -behind_m * math.sin(yaw_rad), up_m)
        return Camera(tuple(eye_m.tolist()), yaw_rad, -0.1 - pitch_rad, roll_rad=roll_rad / 2)

    def _swing_chase(self, car: Row) -> None:
        elapsed_s, self._time_s = car.time_s - self._time_s, car.time_s
        follows = car.jumps == self._jumps and 0 <= elapsed_s < 0.5
        share = 1 - math.exp(-elapsed_s / 0.14) if follows else 1.0
        self._chase_rad += share * (
            (car.yaw_rad, car.pitch_rad, car.body_roll_rad) - self._chase_rad
        )
        self._jumps = car.jumps


def _is_starting(frame: FrameState) -> bool:
    """Says whether the run has only just begun, and the car has hardly moved."""
    return frame.row.time_s < 8 and abs(frame.row.vx_mps) < 12


def moved(camera: Camera, pose: HeadPose) -> Camera:
    """Returns a camera that has moved and turned in its own axes."""
    axes = to_world(camera.yaw_rad, -camera.pitch_rad, camera.roll_rad)
    yaw_rad, pitch_rad, roll_rad = angles_of(axes @ to_world(*pose[3:]))
    eye_m = tuple((axes @ pose[:3] + camera.eye).tolist())
    return camera._replace(eye=eye_m, yaw_rad=yaw_rad, pitch_rad=-pitch_rad, roll_rad=roll_rad)


def _aboard(
    shot: str, display: DisplaySettings, frame: FrameState, at_m: Floats, mounts: Mounts
) -> Camera:
    car = frame.row
    seat_m = np.add(mounts.eye_m, (display.seat_forward_cm / 100, 0, display.seat_up_cm / 100))
    body = to_world(car.yaw_rad, car.pitch_rad, car.body_roll_rad)
    eye_m = tuple((body @ (seat_m if shot == "cockpit" else mounts.airbox_m) + at_m).tolist())
    seat = Camera(eye_m, car.yaw_rad, -car.pitch_rad, 1.0, car.body_roll_rad, shot)
    if display.level_horizon:
        seat = seat._replace(pitch_rad=0.0, roll_rad=0.0)
    if frame.head:
        return moved(seat, frame.head)
    recorded = HeadPose(*(float(getattr(car, f"head_{name}")) for name in HeadPose._fields))
    if shot == "cockpit" and any(recorded):
        return moved(seat, recorded)
    nod_rad = _NOD_RAD if shot == "cockpit" else 2 * _NOD_RAD
    return moved(seat, HeadPose(yaw_rad=frame.look_rad, pitch_rad=nod_rad))


def _filming(shot: str, post: Post, frame: FrameState, at_m: Floats) -> Camera:
    """Returns a camera outside the car, which pans and zooms to hold it and any rival close by."""
    car, cars = frame.row, frame.cars
    if shot == "helicopter":
        from_car_m = (-9, 0, 64) if post.is_in_street else (-34, 9, 36)
        eye_m = at_m + to_world(post.heading_rad, 0.0, 0.0) @ from_car_m
    elif shot == "grid":
        eye_m = at_m + to_world(car.yaw_rad, car.pitch_rad, 0.0) @ (7.5, 3.2, 1.1)
    else:
        eye_m = np.add(post.foot_m, (0, 0, POST_HEIGHTS_M[shot]))
    others_m = cars["x_m"] - car.x_m + 1j * (cars["y_m"] - car.y_m)
    weights = np.clip(2 * (1 - np.abs(others_m) / _BATTLE_M), 0, 1) * (shot != "grid")
    weights[frame.followed] = 2
    pull_m = np.average(others_m, weights=weights)
    east_m, north_m, up_m = at_m + (pull_m.real / 2, pull_m.imag / 2, 0.5) - eye_m
    flat_m = math.hypot(east_m, north_m)
    away_m = math.hypot(flat_m, up_m)
    yaw_rad = math.atan2(north_m, east_m)
    # Cars that are in line with the camera take up little of its picture.
    seen_m = others_m * cmath.exp(-1j * yaw_rad)
    apart_m = np.hypot(seen_m.imag, _WIDE_TO_TALL * seen_m.real * up_m / away_m)
    spread_m = math.sqrt(np.average(apart_m**2, weights=weights))
    # The zoom does not quite keep up, so a car grows as it comes.
    zoom = max((away_m / (5 + 1.1 * spread_m)) ** 0.85, 1.0)
    zoom = {"helicopter": away_m / 21, "grid": 1.7}.get(shot, zoom)
    return Camera(tuple(eye_m.tolist()), yaw_rad, math.atan2(up_m, flat_m), zoom)


def screens(
    camera: Camera, display: DisplaySettings, size: tuple[int, int], sight: float
) -> list[View]:
    """Returns one view, or three for screens that are hinged at their edges."""
    count = 3 if display.three_screens else 1
    width, height = max(size[0] // count, 1), size[1]
    half_width = (
        math.tan(math.radians(display.vertical_view_deg(size)) / 2) * width / height / camera.zoom
    )
    angle_rad = math.radians(display.side_screen_angle_deg) / camera.zoom
    views = []
    for index, side in enumerate((1, 0, -1) if count == 3 else (0,)):
        # In a side screen's own frame: how far off its plane is, and how far out its hinge.
        cosine = math.cos(side * angle_rad)
        sine = math.sin(abs(side) * angle_rad)
        distance, hinge = cosine + half_width * sine, half_width * cosine - sine
        centre = -side * (hinge + half_width)
        edges = (centre - half_width) / distance, (centre + half_width) / distance
        top = half_width * height / width / distance
        viewport = (
            index * width,
            0,
            size[0] - index * width if index == count - 1 else width,
            height,
        )
        views.append(view_from(camera, viewport, edges, top, sight, side * angle_rad))
    return views


def view_from(
    camera: Camera,
    viewport: tuple[int, int, int, int],
    edges: tuple[float, float],
    top: float,
    sight: float,
    turn_rad: float = 0.0,
    bottom: float | None = None,
) -> View:
    """Returns a camera's view.

    `edges`, `top` and `bottom` are tangents of angles from the axis, which is by default half way
    up. `turn_rad` turns the head left.
    """
    bottom = -top if bottom is None else bottom
    ahead, aside, up = to_world(camera.yaw_rad, -camera.pitch_rad, camera.roll_rad).T.tolist()
    axes = [-value for value in aside], up, ahead
    x_m, y_m, z_m = camera.eye
    placed = np.array(
        [(x, y, z, -x * x_m - y * y_m - z * z_m) for x, y, z in axes] + [(0, 0, 0, 1)]
    )
    cosine, sine = math.cos(turn_rad), math.sin(turn_rad)
    turned = (
        np.array([(cosine, 0, sine, 0), (0, 1, 0, 0), (-sine, 0, cosine, 0), (0, 0, 0, 1)]) @ placed
    )
    (left, right), depth_m = edges, _FAR_M - _NEAR_M
    left_norm, right_norm = math.hypot(1, left), math.hypot(1, right)
    rows = np.array([
        (2 / (right - left), 0, -(right + left) / (right - left), 0),
        (0, 2 / (top - bottom), -(top + bottom) / (top - bottom), 0),
        (0, 0, (_FAR_M + _NEAR_M) / depth_m, -2 * _FAR_M * _NEAR_M / depth_m),
        (0, 0, 1, 0),
        (1 / left_norm, 0, -left / left_norm, 0),
        (-1 / right_norm, 0, right / right_norm, 0),
        (0, 0, 1, 0),
    ]) @ turned  # fmt: skip
    return View(viewport, camera.eye, rows[:4], rows[4:], sight)
