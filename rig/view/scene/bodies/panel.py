"""Cuts windows, lamps, intakes and lettering into a surface, by outlines seen along an axis."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.bodies.shapes import Level, Rows
from rig.view.scene.car_parts import (
    BLACK,
    COLUMNS,
    FINISH,
    NORMAL,
    POSITION,
    SHADE,
    Finish,
    Part,
    Pattern,
    cross,
    faceted,
    patterned,
)


class Outline(NamedTuple):
    """A convex outline, which takes in all that is nearer to its viewer than `from_m`."""

    axis: int
    sign: int  # the viewer's side
    points: Rows  # along the other two axes
    from_m: float
    radius_m: float  # of its corners

    def planes(self, is_rounded: bool) -> Floats:
        """Returns planes whose distances are positive outside."""
        points = np.array(self.points) @ np.array([1, 1j])
        sides = np.concatenate([points[1:], points[:1]]) - points
        normals = 1j * sides / np.abs(sides)
        normals *= np.sign(((points - points.mean()) * normals.conj()).real.sum())
        offsets_m = (points * normals.conj()).real
        if is_rounded and self.radius_m:
            corners = normals + np.concatenate([normals[-1:], normals[:-1]])
            cut_m = self.radius_m * (2 / np.abs(corners) - 1)
            corners /= np.abs(corners)
            offsets_m = np.concatenate([offsets_m, (points * corners.conj()).real - cut_m])
            normals = np.concatenate([normals, corners])
        planes = np.zeros((len(normals) + 1, 4), np.float32)
        first, second = (axis for axis in range(3) if axis != self.axis)
        planes[1:, first] = normals.real
        planes[1:, second] = normals.imag
        planes[1:, 3] = -offsets_m
        planes[0, self.axis], planes[0, 3] = -self.sign, self.sign * self.from_m
        return planes


def from_ahead(x_m: float, points: Rows, radius_m: float = 0.0) -> Outline:
    return Outline(0, 1, points, x_m, radius_m)


def from_behind(x_m: float, points: Rows, radius_m: float = 0.0) -> Outline:
    return Outline(0, -1, points, x_m, radius_m)


def from_the_side(y_m: float, points: Rows, radius_m: float = 0.0) -> Outline:
    return Outline(1, 1, points, y_m, radius_m)


def from_above(z_m: float, points: Rows, radius_m: float = 0.0) -> Outline:
    return Outline(2, 1, points, z_m, radius_m)


def oblong(first_m: tuple[float, float], second_m: tuple[float, float]) -> Rows:
    (a, b), (c, d) = first_m, second_m
    return (a, c), (b, c), (b, d), (a, d)


class Panel:
    """A surface that is being cut. What is cut from it is not cut again."""

    def __init__(self, part: Part, level: Level) -> None:
        self.uncut, self.pieces, self._level = part, list[Part](), level

    def joined(self) -> Part:
        return np.concatenate([self.uncut, *self.pieces])

    def cut(self, outline: Outline) -> tuple[Part, Part]:
        """Removes what is within the outline. Returns it, and its border as `[edge, end]`."""
        self.uncut, inside, border = self._divide(outline)
        return inside, border

    def paint(self, outline: Outline, finish: Finish) -> Part:
        inside, _ = self.cut(outline)
        inside[:, FINISH] = finish
        self.pieces.append(inside)
        return inside

    def recess(
        self, outline: Outline, depth_m: float, finish: Finish = BLACK, shade: float = 0.7
    ) -> Part:
        """Sinks what is within the outline, and returns the floor of the hole."""
        floor, border = self.cut(outline)
        self.sink(floor, border, -outline.sign * depth_m * np.eye(3)[outline.axis], finish, shade)
        return floor

    def intake(self, outline: Outline, depth_m: float) -> None:
        if self._level == Level.CLOSE:
            self.recess(outline, depth_m)
        else:
            self.paint(outline, BLACK)

    def sink(
        self, floor: Part, border: Part, by_m: ArrayLike, finish: Finish, shade: float
    ) -> None:
        """Puts back a piece that was cut, at the bottom of a hole."""
        floor[:, POSITION] += np.asarray(by_m)
        for piece in (floor, faceted(ribbon(border, 0, by_m))):
            piece[:, FINISH], piece[:, SHADE] = finish, shade
            self.pieces.append(piece)

    def seam(self, outline: Outline) -> None:
        """Draws the gap round a door or a lid."""
        self.edge(self._divide(outline)[2], 0.007, BLACK)

    def edge(self, border: Part, width_m: float, finish: Finish) -> None:
        """Lays a strip along a border, just proud of the surface."""
        normals = border[..., NORMAL]
        aside_m = cross(border[:, 1:, POSITION] - border[:, :1, POSITION], normals) * width_m / 2
        strip = ribbon(border, 0.002 * normals - aside_m, 0.002 * normals + aside_m)
        strip[:, FINISH] = finish
        self.pieces.append(strip)

    def letter(self, outline: Outline, word: int | None = None) -> None:
        """Writes one of the car's words, or else its number.

        The outline's first point is at the bottom left as it is read, and its second at the right.
        """
        inside, _ = self.cut(outline)
        origin, right, _, top = np.array(outline.points)
        flat_m = np.delete(inside[:, POSITION], outline.axis, axis=1) - origin
        uv = flat_m @ np.linalg.inv([right - origin, top - origin])
        pattern = Pattern.NUMBER if word is None else Pattern.WORD
        self.pieces.append(patterned(inside, pattern, uv, word or 0))

    def _divide(self, outline: Outline) -> tuple[Part, Part, Part]:
        planes = outline.planes(self._level == Level.CLOSE)
        triangles = self.uncut.reshape(-1, 3, COLUMNS)
        is_beyond = planes[:, :3] @ self.uncut[:, POSITION].T >= -planes[:, 3:]
        is_apart = (is_beyond[:, ::3] & is_beyond[:, 1::3] & is_beyond[:, 2::3]).any(axis=0)
        inside, outside = triangles[~is_apart], [triangles[is_apart]]
        for plane in planes:
            inside = _clip(inside, plane, outside)
        is_on = np.abs(inside[..., POSITION] @ planes[1:, :3].T + planes[1:, 3]) < 1e-5
        triangle, corner = np.nonzero((is_on & is_on[:, [1, 2, 0]]).any(axis=2))
        border = inside[triangle[:, None], (corner[:, None] + np.arange(2)) % 3]
        border = border[np.abs(border[:, 0] - border[:, 1])[:, POSITION].max(axis=1) > 1e-5]
        return np.concatenate(outside).reshape(-1, COLUMNS), inside.reshape(-1, COLUMNS), border


def ribbon(border: Part, one_side_m: ArrayLike, other_side_m: ArrayLike) -> Part:
    """Builds quads between a border's edges when moved one way, and when moved another."""
    quads = np.concatenate([border, border], axis=1)
    quads[:, :2, POSITION] += np.asarray(one_side_m)
    quads[:, 2:, POSITION] += np.asarray(other_side_m)
    return quads[:, [0, 1, 3, 0, 3, 2]].reshape(-1, COLUMNS)


def _clip(triangles: Part, plane: Floats, outside: list[Part]) -> Part:
    """Returns what is within a plane, and adds the rest to `outside`."""
    distances_m = triangles[..., POSITION] @ plane[:3] + plane[3]
    is_out = distances_m > 0
    if not is_out.any():
        return triangles
    count = is_out.sum(axis=1)
    (crossed,) = (count % 3).nonzero()
    is_tip_out = count[crossed] == 1
    # Each is turned so that its first corner, the tip, is the one alone on its side.
    tip = (is_out[crossed] == is_tip_out[:, None]).argmax(axis=1)
    turned = crossed[:, None], (tip[:, None] + [0, 1, 2]) % 3
    corners, distances_m = triangles[turned], distances_m[turned][..., None]
    share = distances_m[:, :1] / (distances_m[:, :1] - distances_m[:, 1:])
    cuts = corners[:, :1] + share * (corners[:, 1:] - corners[:, :1])
    pieces = np.concatenate([corners, cuts], axis=1)[:, [[0, 3, 4], [3, 1, 2], [3, 2, 4]]]
    is_piece_out = is_tip_out[:, None] == [True, False, False]
    outside += triangles[count == 3], pieces[is_piece_out]
    return np.concatenate([triangles[count == 0], pieces[~is_piece_out]])
