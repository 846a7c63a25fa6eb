"""People in the round, and anything else that is made of rods."""

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.scenery_mesh import unit
from rig.view.scene.textures import LAYERS
from rig.view.scene.triangles import Triangles, halved, vertices
from track.scenery.kinds import Colour

DARK = 0.09, 0.09, 0.1
_HEAD, _HIP, _KNEE, _ANKLE, _TOE, _SHOULDER, _ELBOW, _HAND = range(8)


def rods(
    starts: ArrayLike,
    ends: ArrayLike,
    radii_m: ArrayLike,
    colours: ArrayLike,
    sides: int,
    cap: int = 0,
) -> Triangles:
    """Builds tapered rods, with a radius for each end, which `cap` rings round off."""
    tips = np.stack(np.broadcast_arrays(np.reshape(starts, (-1, 3)), np.reshape(ends, (-1, 3))), 1)
    along = unit(tips[:, 1] - tips[:, 0] + 1e-6)
    first = unit(np.cross(along, (0.21, 0.97, 0.13)))
    around = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    ring = first[:, None] * np.cos(around) + np.cross(along, first)[:, None] * np.sin(around)
    quarter = np.linspace(0, np.pi / 2, cap + 1)
    rise, tip = np.append(-quarter[::-1], quarter)[:, None, None], np.repeat([0, 1], cap + 1)
    normals = ring[:, None] * np.cos(rise) + along[:, None, None] * np.sin(rise)
    radii = np.broadcast_to(radii_m, (len(tips), 2))[:, tip, None, None]
    colours = np.reshape(colours, (-1, 1, 1, 3))
    grid = vertices(tips[:, tip, None] + radii * normals, 0, LAYERS["plain"], colours, normals)
    quads = np.stack([grid[:, :-1, :-1], grid[:, :-1, 1:], grid[:, 1:, 1:], grid[:, 1:, :-1]], 3)
    return halved(quads)


def pose(*joints: tuple[float, float, float]) -> Floats:
    """Returns `[side, joint, xyz]`, from a head, hip, knee, ankle, toe, shoulder, elbow and hand.

    They are the left ones, and x is ahead. Poses may be blended.
    """
    return np.array([joints, np.multiply(joints, (1, -1, 1))])


STANDING = pose(
    (0.02, 0, 1.68), (0, 0.09, 0.95), (0.02, 0.11, 0.52), (0, 0.13, 0.08), (0.15, 0.15, 0.05),
    (0, 0.18, 1.43), (-0.03, 0.25, 1.16), (0.08, 0.24, 0.92),
)  # fmt: skip
CROUCHING = pose(
    (0.2, 0, 1.13), (-0.2, 0.1, 0.46), (0.14, 0.2, 0.2), (-0.28, 0.16, 0.13), (-0.36, 0.16, 0.04),
    (0.08, 0.18, 0.92), (0.22, 0.23, 0.66), (0.48, 0.08, 0.5),
)  # fmt: skip


def striding(swing: float) -> Floats:
    """Returns a walker's pose, with the left foot ahead at 1 and behind at −1."""
    joints = STANDING.copy()
    joints[..., 0] += swing * np.outer((1, -1), (0, 0, 0.18, 0.28, 0.28, 0, -0.1, -0.2))
    return joints


def figure(joints: Floats, suit: Colour, trim: Colour, helmet: Colour, sides: int = 6) -> Triangles:
    """Builds a person in overalls and a helmet."""
    head, neck, seat = joints[:, [_HEAD, _SHOULDER, _HIP]].mean(axis=0)
    up, left = unit(head - neck), unit(joints[0, _SHOULDER] - joints[1, _SHOULDER])
    visor = head + 0.068 * np.cross(left, up)
    bones = [
        (head - 0.02 * up, head + 0.01 * up, 0.118, 0.122, helmet),
        (visor - 0.035 * left, visor + 0.035 * left, 0.066, 0.066, DARK),
        (neck, head, 0.07, 0.05, DARK),
    ]
    for side, (_, hip, knee, ankle, toe, shoulder, elbow, hand) in zip((1, -1), joints):
        chest = neck + 0.06 * side * left + 0.1 * (seat - neck)
        bones += [
            (seat + 0.05 * side * left, chest, 0.115, 0.125, suit),
            (hip, knee, 0.095, 0.07, suit),
            (knee, ankle, 0.068, 0.05, trim),
            (ankle, toe, 0.055, 0.042, DARK),
            (shoulder, elbow, 0.065, 0.05, trim),
            (elbow, hand, 0.05, 0.038, suit),
            (hand, hand + 0.2 * (hand - elbow), 0.044, 0.04, DARK),
        ]
    starts, ends, *radii_m, colours = zip(*bones)
    return rods(starts, ends, np.transpose(radii_m), colours, sides, cap=sides // 3)
