"""What `shaders/car.glsl` draws: its vertices, and the plainest shapes.

A part is an array of vertices, three to a triangle. Axes are ahead, to the left, and up.
"""

import functools
from enum import IntEnum, IntFlag

import numpy as np
from numpy.typing import ArrayLike, NDArray

Part = NDArray[np.float32]
Finish = tuple[float, float, float, float]  # a colour and its gloss, which above 1 is a metal's
Point = tuple[float, float, float]

WIDTHS = (3, 3, 4, 4, 4, 1)
POSITION, NORMAL, FINISH, JOINT, UV = (
    np.s_[a:b] for a, b in ((0, 3), (3, 6), (6, 10), (10, 13), (14, 16))
)
ROLE, PATTERN, AMOUNT, SHADE = 13, 16, 17, 18
COLUMNS = sum(WIDTHS)

# A negative red asks the shader for a colour that each car has of its own.
PAINT: Finish = (-1, 0, 0, 1)  # with any less gloss, it has no livery
TRIM: Finish = (-2, 0, 0, 1)
BRAKE_LAMP: Finish = (-3, 0, 0, 1)
REVERSE_LAMP: Finish = (-4, 0, 0, 1)
HEAD_LAMP: Finish = (-5, 0, 0, 1)
RAIN_LAMP: Finish = (-6, 0, 0, 1)
ROOF: Finish = (-7, 0, 0, 1)  # paint with no livery, which the driver sees as its lining
CARBON: Finish = (0.12, 0.12, 0.13, 0.55)
PLASTIC: Finish = (0.13, 0.13, 0.14, 0.25)
BLACK: Finish = (0.03, 0.03, 0.035, 0.0)
RUBBER: Finish = (0.14, 0.14, 0.145, 0.15)
ALLOY: Finish = (0.78, 0.78, 0.8, 1.6)
GLASS: Finish = (0.04, 0.06, 0.08, 1)


class Role(IntEnum):
    """How a vertex moves, and so what its joint holds."""

    BODY = 0  # how far a crash moves it
    FRONT_WHEEL = 1  # its hub
    REAR_WHEEL = 2
    LINK = 3  # its share of its wheel's travel
    HEAD = 4  # hidden from the driver's own eyes
    FRONT_PART = 5  # which a crash tears off
    REAR_PART = 6
    FLAP = 7  # its hinge
    STEERING_WHEEL = 8  # from here on, places are measured from the steering wheel's hub
    HAND = 9
    ARM = 10  # its share of the wrist's movement, and the wrist's y and z


class Pattern(IntEnum):
    """What is drawn over a finish, by its u and v, and so what its amount holds."""

    NONE = 0
    WORD = 1  # which of the car's words
    NUMBER = 2
    RIM = 3  # how many spokes, or 0 for a cover
    TYRE_WALL = 4  # where the rim ends, as a share of the radius
    TREAD = 5  # how many grooves
    GRILLE = 6
    LENS = 7  # 1 for a head lamp
    TEXTURE = 8  # the layer
    WINDOW = 9  # how opaque it is
    MIRROR = 10
    DISPLAY = 11
    DIAL = 12  # 0 for speed, and 1 for revs


class Shown(IntFlag):
    """How a car is drawn. The three bits from `LOST_PARTS` up are the car's `broken`."""

    ABOARD = 1
    NO_STEERING_WHEEL = 2
    LIVE = 4  # its mirrors and its instruments
    LOST_PARTS = 8
    BRAKING = 64
    REVERSING = 128
    HEAD_LAMPS = 256
    RAIN_LAMP = 512
    NO_HANDS = 1024
    NO_DIALS = 2048


def cross(a: NDArray[np.floating], b: NDArray[np.floating]) -> NDArray[np.floating]:
    """Returns unit normals. On small arrays it takes a third of the time that NumPy's own does."""
    after, before = [1, 2, 0], [2, 0, 1]
    product = a[..., after] * b[..., before] - a[..., before] * b[..., after]
    return product / (np.sqrt((product * product).sum(axis=-1, keepdims=True)) + 1e-20)


@functools.cache
def _corners(rows: int, columns: int) -> NDArray[np.intp]:
    firsts = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return (firsts + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def surface(grid: ArrayLike, finish: ArrayLike, normals: ArrayLike | None = None) -> Part:
    """Builds triangles from `[row, column, xyz]`, with one `finish`, or one for each quad."""
    points = np.asarray(grid, np.float32)
    if normals is None:
        normals = cross(*np.gradient(points, axis=(0, 1)))
        for end, neighbour in ((0, 1), (-1, -2)):
            if not normals[end].any():  # the row closes to a point
                normals[end] = normals[neighbour]
    rows = np.zeros((*points.shape[:2], COLUMNS), np.float32)
    rows[..., POSITION], rows[..., NORMAL] = points, normals
    made = rows.reshape(-1, COLUMNS)[_corners(*points.shape[:2])]
    made.reshape(-1, 6, COLUMNS)[..., FINISH] = np.reshape(finish, (-1, 1, 4))
    edges = made[:, :, POSITION] - made[:, [1, 2, 0], POSITION]
    return made[np.abs(edges).sum(axis=2).min(axis=1) > 1e-6].reshape(-1, COLUMNS)


def faceted(part: Part) -> Part:
    """Gives each triangle its own normal."""
    a, b, c = (part[corner::3, POSITION] for corner in range(3))
    part[:, NORMAL] = cross(c - a, b - a).repeat(3, axis=0)
    return part


def box(
    x_m: tuple[float, float], y_m: tuple[float, float], z_m: tuple[float, float], finish: Finish
) -> Part:
    made = _unit_box().copy()
    low_m, high_m = np.array([x_m, y_m, z_m]).T
    made[:, POSITION], made[:, FINISH] = np.where(made[:, POSITION], high_m, low_m), finish
    return made


@functools.cache
def _unit_box() -> Part:
    side = np.array([[(0, 0, 0), (0, 1, 0)], [(0, 0, 1), (0, 1, 1)]])
    sides = (np.roll(side + (far, 0, 0), axis, axis=2) for axis in range(3) for far in (0, 1))
    return np.concatenate([surface(one, BLACK) for one in sides])


def jointed(part: Part, role: Role, joint: ArrayLike = (0, 0, 0)) -> Part:
    part[:, JOINT], part[:, ROLE] = joint, role
    return part


def patterned(part: Part, pattern: Pattern, uv: ArrayLike = 0, amount: float = 0) -> Part:
    part[:, UV], part[:, PATTERN], part[:, AMOUNT] = uv, pattern, amount
    return part


def shaded(share: float, *parts: Part) -> Part:
    """Joins parts from which that share of the sky is hidden."""
    joined = np.concatenate(parts)
    joined[:, SHADE] = share
    return joined


def mirrored(*parts: Part) -> Part:
    """Joins parts and their twins on the other side."""
    both = np.concatenate([*parts, *parts])
    twin = both[len(both) // 2 :]
    for vector in (POSITION, NORMAL, JOINT):
        twin[:, vector.start + 1] *= -1
    return both
