"""Smooth shapes. Each is a net of points whose corners are rounded off, as finely as is asked."""

import functools
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.car_parts import (
    COLUMNS,
    FINISH,
    NORMAL,
    POSITION,
    Finish,
    Part,
    Point,
    cross,
    surface,
)
from rig.world.attitude import to_world

Rows = Sequence[Sequence[float]]


class Level(IntEnum):
    """A level of detail. Low quality has only the first two."""

    FAR = 0
    NEAR = 1
    CLOSE = 2

    @property
    def steps(self) -> int:
        """How many pieces each of a net's corners is drawn in."""
        return 3 if self == Level.CLOSE else 1


class _Spline(NamedTuple):
    """Matrices that turn control points into a curve's points and its tangents."""

    points: Floats
    tangents: Floats


@functools.cache
def _spline(count: int, steps: int, closed: bool = False) -> _Spline:
    """Returns a quadratic B-spline, which touches the middle of each side of its polygon."""
    corners = np.eye(count)
    if count == 2:
        return _Spline(corners, np.array([[-1.0, 1.0]] * 2))
    if closed:
        corners = corners[[-1, *range(count), 0]]
    joins = (corners[:-1] + corners[1:]) / 2
    if not closed:
        joins[[0, -1]] = corners[[0, -1]]
    along = np.arange((len(joins) - 1) * steps + 1) / steps
    span = np.minimum(along.astype(int), len(joins) - 2)
    start, corner, end, t = joins[span], corners[span + 1], joins[span + 1], (along - span)[:, None]
    points = (1 - t) ** 2 * start + 2 * t * (1 - t) * corner + t**2 * end
    return _Spline(points, (1 - t) * (corner - start) + t * (end - corner))


def curve(points: ArrayLike, steps: int, closed: bool = False) -> Floats:
    corners = np.asarray(points, float)
    return _spline(len(corners), steps, closed).points @ corners


def skin(net: ArrayLike, finish: Finish, steps: int, closed: bool = False) -> Part:
    """Builds a surface over `[row, column, xyz]`. Each row is a loop if it is `closed`."""
    xyz = np.asarray(net, float).transpose(2, 0, 1)
    down, across = _spline(xyz.shape[1], steps), _spline(xyz.shape[2], steps, closed)
    inside = down.points + 1e-3 * down.tangents  # a row that closes to a point has no tangent
    inside[-1] -= 2e-3 * down.tangents[-1]
    points, downwards, sideways = (
        (left @ xyz @ right.T).transpose(1, 2, 0)
        for left, right in (
            (down.points, across.points),
            (down.tangents, across.points),
            (inside, across.tangents),
        )
    )
    return surface(points, finish, cross(downwards, sideways))


def _sections(rows: Rows) -> Floats:
    """Returns a net from rows of an x, and then a y and a z for each point."""
    table = np.array(rows, float)
    return np.dstack(np.broadcast_arrays(table[:, :1], table[:, 1::2], table[:, 2::2]))


def _capped(net: Floats, across: float) -> Floats:
    ends = net[[0, -1]].mean(axis=1, keepdims=True).repeat(net.shape[1], axis=1) * (1, across, 1)
    return np.concatenate([ends[:1], net, ends[1:]])


def hull(rows: Rows, finish: Finish, steps: int) -> Part:
    """Builds the left half of a body. Each row is an x, and then y and z from bottom to top."""
    net = _sections(rows)
    net = np.concatenate([net[:, :1] * (1, 0, 1), net, net[:, -1:] * (1, 0, 1)], axis=1)
    return skin(_capped(net, 0), finish, steps)


def pod(rows: Rows, finish: Finish, steps: int) -> Part:
    """Builds a closed body. Each row is an x, and then the y and z of points all round."""
    return skin(_capped(_sections(rows), 1), finish, steps, closed=True)


def aerofoil(stations: Rows, finish: Finish, level: Level) -> Part:
    """Builds a wing. Each station is a y, the leading edge's x and z, and the trailing edge's."""
    y_m, *edges = np.array(stations, float).T[..., None]
    lead, trail = edges[0] + 1j * edges[1], edges[2] + 1j * edges[3]
    section = [1, 0.45 + 0.05j, -0.02j, 0.07j, 0.35 + 0.17j, 1]  # cambered downwards
    points = lead + (trail - lead) * np.array(section if level else [0, 0.25 + 0.1j, 0.6 + 0.1j, 1])
    net = np.dstack(np.broadcast_arrays(points.real, y_m, points.imag))
    return skin(net, finish, level.steps)


def plate(outline: ArrayLike, finish: Finish, steps: int = 0) -> Part:
    """Builds a sheet within a loop of points, whose corners are rounded if there are `steps`."""
    ring = np.asarray(outline, float)
    ring = curve(ring, steps, closed=True) if steps else np.vstack([ring, ring[:1]])
    middle = ring[1:].mean(axis=0)
    normal = cross(ring[:-1] - middle, ring[1:] - middle).sum(axis=0)
    return surface([ring, 0 * ring + middle], finish, normal / np.linalg.norm(normal))


def fin(y_m: float, outline: Rows, finish: Finish) -> Part:
    """Builds an upright sheet within points of x and z."""
    return plate([(x_m, y_m, z_m) for x_m, z_m in outline], finish)


def tube(
    points: ArrayLike, radius_m: ArrayLike, finish: ArrayLike, sides: int = 4, flat: float = 1.0
) -> Part:
    """Builds a tube, with one radius or one for each point. `flat` thins it like a wing."""
    path = np.asarray(points, float)
    along = np.concatenate([path[1:], path[-1:]]) - np.concatenate([path[:1], path[:-1]])
    spread = np.abs(along / np.sqrt((along * along).sum(axis=1, keepdims=True))).max(axis=0)
    aside = np.eye(3)[0 if spread[0] < 0.8 else spread.argmin()]  # an axis that it never follows
    thin = cross(along, aside)[:, None]
    wide = cross(along[:, None], thin)
    cosine, sine = _circle(sides)
    round_m = np.reshape(radius_m, (-1, 1, 1)) * (wide * cosine + flat * thin * sine)
    return surface(path[:, None] + round_m, finish, flat * wide * cosine + thin * sine)


def pipe(points: ArrayLike, radius_m: float, finish: Finish, level: Level) -> Part:
    """Builds a tube that bends smoothly past its points."""
    return tube(curve(points, (1, 2, 4)[level]), radius_m, finish, (3, 4, 10)[level])


@functools.cache
def _circle(sides: int) -> tuple[Floats, Floats]:
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    return np.cos(angles), np.sin(angles)


def lathe(profile: ArrayLike, finish: ArrayLike, sides: int) -> Part:
    """Builds a surface about the y axis, from radii and ys. `finish` may be one for each band."""
    radius_m, y_m = np.asarray(profile, float).T[..., None]
    (cosine, sine), slopes = np.reshape(_circle(sides), (2, -1)), np.gradient(profile, axis=0)
    outwards, inwards = (slopes / np.hypot(*slopes.T)[:, None]).T[..., None]
    points = np.dstack(np.broadcast_arrays(radius_m * cosine, y_m, radius_m * sine))
    normals = np.dstack(np.broadcast_arrays(-inwards * cosine, outwards, -inwards * sine))
    finishes = np.broadcast_to(finish, (len(points) - 1, 4)).repeat(sides, axis=0)
    return surface(points, finishes, normals)


def blob(
    centre: Point,
    half_m: Point,
    finish: Finish,
    level: Level,
    round_share: float = 0.5,
    pitch_rad: float = 0.0,
    yaw_rad: float = 0.0,
) -> Part:
    """Builds anything from a box with soft edges to, with a `round_share` of 1, an ellipsoid."""
    made = _unit_blob((4, 6, 12)[level], round_share).copy()
    axes = to_world(yaw_rad, pitch_rad, 0.0)
    made[:, POSITION] = made[:, POSITION] @ (axes * half_m).T + centre
    made[:, NORMAL] = made[:, NORMAL] @ (axes * min(half_m) / half_m).T
    made[:, FINISH] = finish
    return made


@functools.cache
def _unit_blob(sides: int, round_share: float) -> Part:
    rise = np.linspace(-np.pi / 2, np.pi / 2, max(sides * 2 // 3, 3) + 1)[:, None]
    to_corners_rad = np.pi / sides if sides % 4 == 0 else 0
    turn = np.linspace(0, 2 * np.pi, sides + 1) + to_corners_rad
    ball = np.dstack(
        np.broadcast_arrays(np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise))
    ).round(9)
    points, normals = (np.sign(ball) * np.abs(ball) ** n for n in (round_share, 2 - round_share))
    return surface(points / np.abs(points).max(axis=(0, 1)), (0, 0, 0, 0), normals)


def moved(part: Part, by_m: ArrayLike, pitch_rad: float = 0.0, yaw_rad: float = 0.0) -> Part:
    """Turns a part about the origin, and then shifts it."""
    vectors = part.reshape(-1, COLUMNS)
    axes = to_world(yaw_rad, pitch_rad, 0.0).T
    vectors[:, POSITION] = vectors[:, POSITION] @ axes + np.asarray(by_m)
    vectors[:, NORMAL] = vectors[:, NORMAL] @ axes
    return part
