"""A diver, a canopy and an aircraft. Each faces along x, and a diver's feet are at the origin."""

from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.view.scene.place.buildings import PALE, SLATE
from rig.view.scene.place.figures import CROUCHING, DARK, STANDING, figure, pose, rods
from rig.view.scene.scenery_mesh import model
from rig.view.scene.triangles import NORMAL, UP, Triangles, grid_quads, quads
from rig.world.attitude import to_world
from track.scenery.kinds import Part

_SUIT, _CLOTH, _YELLOW = (0.1, 0.33, 0.8), (0.95, 0.36, 0.08), (0.98, 0.8, 0.12)
_CELLS = np.array([_CLOTH, _CLOTH, PALE, _SUIT, _SUIT, _SUIT, PALE, _CLOTH, _CLOTH])
_WAIST = np.array([0, 0, 1.0])
# fmt: off
_ARCHED = pose(
    (-0.06, 0, 1.68), (0.05, 0.09, 0.95), (-0.04, 0.28, 0.56), (-0.38, 0.32, 0.3),
    (-0.44, 0.34, 0.16), (0, 0.18, 1.43), (-0.04, 0.47, 1.47), (-0.08, 0.48, 1.75),
)
_SPREAD = pose(
    (0.02, 0, 1.68), (-0.03, 0.09, 0.95), (0.02, 0.32, 0.58), (0, 0.52, 0.18), (0.02, 0.58, 0.04),
    (0, 0.18, 1.43), (0.04, 0.44, 1.58), (0.06, 0.68, 1.74),
)
_DIVING = pose(
    (0, 0, 1.68), (0, 0.09, 0.95), (0, 0.11, 0.52), (-0.02, 0.12, 0.08), (0.03, 0.12, -0.06),
    (0, 0.18, 1.43), (-0.02, 0.26, 1.16), (-0.02, 0.33, 0.9),
)
_HANGING = pose(
    (0.02, 0, 1.68), (0, 0.09, 0.95), (0.2, 0.13, 0.57), (0.08, 0.12, 0.14), (0.2, 0.13, 0.06),
    (0, 0.18, 1.43), (0.04, 0.36, 1.63), (0, 0.32, 1.91),
)
_FLARING = pose(
    (0.02, 0, 1.68), (0, 0.09, 0.95), (0.2, 0.1, 0.56), (0.26, 0.1, 0.12), (0.4, 0.1, 0.12),
    (0, 0.18, 1.43), (-0.06, 0.3, 1.18), (0.06, 0.34, 0.92),
)
# fmt: on


class Posture(NamedTuple):
    joints: Floats
    pitch_rad: float  # forwards from upright

    def towards(self, other: "Posture", share: float) -> "Posture":
        pitch_rad = self.pitch_rad + share * (other.pitch_rad - self.pitch_rad)
        return Posture(self.joints + share * (other.joints - self.joints), pitch_rad)


LANDED = {
    "soft": Posture(STANDING, 0.0),
    "hard": Posture(CROUCHING, 0.0),
    "fatal": Posture(_SPREAD - (-0.88, 0, 0), np.pi / 2),
}


def toggles(lean: float, turn: float) -> Floats:
    """Returns how far the left and the right steering line are pulled down."""
    return np.clip(max(-lean, 0) + np.array([turn, -turn]), 0, 1)


def falling(lean: float) -> Posture:
    other = Posture(_DIVING, 2.35) if lean > 0 else Posture(_SPREAD, np.pi / 2)
    return Posture(_ARCHED, np.pi / 2).towards(other, abs(lean))


def hanging(pulled: Floats) -> Posture:
    return Posture(_HANGING + pulled[:, None, None] * (_FLARING - _HANGING), 0.0)


def diver(posture: Posture) -> Triangles:
    head, hips = posture.joints[0, 0], posture.joints[:, 1].mean(axis=0)
    back = np.array([hips + share * (head - hips) - (0.13, 0, 0) for share in (0.2, 0.5)])
    pack = [
        rods(back[0] + (0, y_m, 0), back[1] + (0, y_m, 0), 0.1, DARK, 8, 2) for y_m in (-0.06, 0.06)
    ]
    body = np.concatenate([figure(posture.joints, _SUIT, PALE, _YELLOW, 9), *pack])
    return moved(body, to_world(0.0, posture.pitch_rad, 0.0), 0 * _WAIST)


def moved(body: Triangles, turn: Floats, place_m: Floats) -> Triangles:
    """Returns a body turned about a diver's waist, and put in its place."""
    body = body.copy()
    body[..., :3] = (body[..., :3] - _WAIST) @ turn.T + _WAIST + place_m
    body[..., NORMAL] = body[..., NORMAL] @ turn.T
    return body


def canopy(opened: float, pulled: Floats, is_fouled: bool) -> tuple[Triangles, Triangles]:
    """Builds a ram-air canopy as it fills: its top skin, and the rest with its lines."""
    spread = 0.3 if is_fouled else 0.12 + 0.88 * opened**2
    angles = np.linspace(0.72, -0.72, 2 * len(_CELLS) + 1)
    chord_m = np.array([1.3, 1.15, 0.6, -0.5, -1.4])[:, None] * (0.4 + 0.6 * spread)
    under_m = np.zeros((len(chord_m), len(angles)))
    under_m[-1] = -0.75 * np.interp(
        angles, [-0.6, 0, 0.6], [pulled[1], pulled.min() / 2, pulled[0]]
    )
    under_m += 0.6 * (1 - spread) * np.sin(9 * angles + 5 * chord_m + 20 * opened)
    thick_m = np.outer((0.1, 0.3, 0.38, 0.22, 0.01), 1 + 0.22 * (np.arange(len(angles)) % 2))

    def skin(up_m: Floats) -> Floats:
        reach_m = 2.5 + 2.3 * min(4 * opened, 1) + up_m
        across_m = spread * reach_m * np.sin(angles)
        return np.dstack(np.broadcast_arrays(chord_m, across_m, 1.3 + reach_m * np.cos(angles)))

    under = skin(under_m)
    colours = np.tile(_CELLS.repeat(2, axis=0), (len(chord_m) - 1, 1))[:, None]
    ends = under[1::2, ::3].reshape(-1, 3)
    risers = np.column_stack([0 * ends[:, 0], 0.2 * np.sign(ends[:, 1]), 1.5 + 0 * ends[:, 0]])
    rest = (
        quads(grid_quads(under), 0, "plain", 0.8 * colours, UP),
        rods(risers, ends, 0.012, PALE, 3),
    )
    return quads(grid_quads(skin(under_m + thick_m)), 0, "plain", colours, UP), np.concatenate(rest)


def aircraft() -> Triangles:
    nose_to_tail = [(4.6, 0, -0.05), (2.8, 0, 0), (-1.5, 0, 0), (-6.5, 0, 0.5)]
    radii_m = (0.42, 0.85), (0.85, 0.85), (0.85, 0.2)
    rounded = [
        rods(nose_to_tail[:-1], nose_to_tail[1:], radii_m, PALE, 14, 3),
        rods((2.9, -0.3, 0.42), (2.9, 0.3, 0.42), 0.48, SLATE, 10, 3),
        rods(
            [(1.4, y_m, -0.5) for y_m in (-0.7, 0.7)],
            [(1.6, y_m, 0.9) for y_m in (-3.6, 3.6)],
            0.06,
            PALE,
            5,
        ),
        rods(
            [(x_m, 0, 0.98) for x_m in (2.3, 2.3)],
            [(2.1, y_m, 1.05) for y_m in (-7.5, 7.5)],
            0.13,
            PALE,
            8,
            2,
        ),
        rods((-5.0, 0, 0.7), (-6.1, 0, 2.7), 0.07, _CLOTH, 6),
    ]
    flat = [
        Part("box", (1.8, 12.4, 0.18), PALE, 1.35, 0, 0.92),
        *(Part("box", (1.6, 1.4, 0.16), _CLOTH, 1.35, y_m, 0.95) for y_m in (-6.9, 6.9)),
        Part("box", (1.1, 5, 0.1), _CLOTH, -6, 0, 0.6),
        Part("box", (1.0, 0.1, 2.1), _CLOTH, -6.3, 0, 0.6),
    ]
    return np.concatenate([*rounded, model(flat)])
