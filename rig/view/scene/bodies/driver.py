"""The driver: a helmet, a body, and gloved hands that hold the wheel."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.bodies.panel import Panel, from_ahead, from_the_side, oblong
from rig.view.scene.bodies.shapes import Level, Rows, blob, curve, moved, skin, tube
from rig.view.scene.car_parts import (
    BLACK,
    JOINT,
    PAINT,
    POSITION,
    SHADE,
    TRIM,
    Finish,
    Part,
    Point,
    Role,
    jointed,
    mirrored,
    shaded,
)
from rig.world.attitude import to_world

SUIT: Finish = (PAINT[0], 0, 0, 0.02)
_GLOVE: Finish = (0.62, 0.62, 0.64, 0.02)
_COLLAR: Finish = (0.3, 0.3, 0.32, 0.1)
_PATCH: Finish = (TRIM[0], 0, 0, 0.02)
_VISOR: Finish = (0.12, 0.14, 0.25, 1.9)


def arms(grip_m: float, eye_m: Point, hub_m: Point, column_rad: float, level: Level) -> Part:
    """Builds arms, with hands at a quarter to three on a wheel of that radius."""
    wrist_m = np.array([-0.075, grip_m + 0.024, -0.022])
    shoulder_m = np.add(eye_m, (-0.11, 0.175, -0.27)) - hub_m
    shoulder_m = shoulder_m @ to_world(0.0, column_rad, 0.0)
    elbow_m = (wrist_m + shoulder_m) / 2 + (0, 0.04, -0.12)
    # Each row is a place, a radius, and how much it follows the wrist.
    bones = [
        (*(wrist_m + (0.025, 0, 0.008)), 0.02, 1),
        (*wrist_m, 0.028, 1),
        (*(0.8 * wrist_m + 0.2 * elbow_m), 0.034, 0.9),
        (*elbow_m, 0.05, 0.35),
        (*(shoulder_m + (0.02, 0, 0)), 0.058, 0),
        (*(shoulder_m - (0.06, 0.02, 0)), 0.055, 0),
        (*(shoulder_m - (0.07, 0.025, 0)), 0.0, 0),
    ]
    limb, cuff, sides = curve(bones, level.steps), level.steps, 6 * level
    suit = np.tile(SUIT, (len(limb) - cuff - 1, sides, 1))
    if level == Level.CLOSE:
        suit[:, [1, 7]] = _PATCH
    sleeves = []
    for rows, finish in ((limb[: cuff + 1], np.array(_GLOVE)), (limb[cuff:], suit)):
        sleeve = jointed(tube(rows[:, :3], rows[:, 3], finish, sides), Role.ARM, wrist_m)
        nearest = np.square(sleeve[:, None, POSITION] - rows[:, :3]).sum(axis=2).argmin(axis=1)
        sleeve[:, JOINT.start] = rows[nearest, 4]
        sleeve[:, SHADE] = 0.4 + 0.15 * np.sin(150 * sleeve[:, 0] + 90 * sleeve[:, 2])  # creases
        sleeves.append(sleeve)
    return mirrored(jointed(moved(_hand(level), (0, grip_m, 0)), Role.HAND), *sleeves)


def _hand(level: Level) -> Part:
    """Builds a left glove, round an upright grip."""
    thumb = [
        (-0.055, 0.018, 0),
        (-0.036, 0.002, 0.022),
        (-0.02, -0.014, 0.032),
        (-0.008, -0.024, 0.026),
    ]
    finger = [(0, 0.026, 0), (0.032, 0.026, 0), (0.032, -0.018, -0.002), (0.004, -0.024, -0.004)]
    parts = [
        blob((-0.026, 0.022, -0.004), (0.056, 0.019, 0.04), _GLOVE, level, 0.8, -0.25),
        _finger(np.array(thumb), 0.0125, level),
    ]
    if level == Level.CLOSE:
        parts += [
            _finger(np.add(finger, (0, 0, 0.03 - 0.019 * n)), 0.0105, level) for n in range(4)
        ]
    else:
        parts.append(blob((0.02, 0.004, 0), (0.016, 0.03, 0.038), _GLOVE, Level.FAR, 0.8))
    return shaded(0.25, *parts)


def legs(joints_m: Rows, level: Level) -> Part:
    """Builds both, from the left one's hip, knee and ankle."""
    hip_m, knee_m, ankle_m = np.array(joints_m)
    bend_m = np.array([0.03, 0, 0])
    path = curve([hip_m, knee_m - bend_m, knee_m + bend_m, ankle_m], level.steps)
    return mirrored(
        shaded(0.4, tube(path, np.linspace(0.085, 0.045, len(path)), SUIT, (3, 6, 12)[level]))
    )


def _finger(joints_m: Floats, radius_m: float, level: Level) -> Part:
    path = curve(joints_m, level.steps)
    tip = path[-1] + 0.5 * radius_m * (path[-1] - path[-2]) / np.linalg.norm(path[-1] - path[-2])
    radii_m = np.append(np.linspace(radius_m, 0.8 * radius_m, len(path)), 0.001)
    return tube(np.vstack([path, tip]), radii_m, _GLOVE, 4 * level)


def helmet(eye_m: Point, level: Level) -> Part:
    """Builds a helmet round the driver's eyes."""
    if not level:
        return jointed(
            blob((eye_m[0] - 0.05, eye_m[1], eye_m[2]), (0.11, 0.1, 0.125), TRIM, level),
            Role.HEAD,
        )
    # Each ring is a height, a front, a back and a half-width.
    rings = [
        (-0.135, 0.085, -0.13, 0.09),
        (-0.1, 0.125, -0.17, 0.125),
        (0.03, 0.095, -0.195, 0.135),
        (0.12, 0.04, -0.15, 0.095),
        (0.12, -0.055, -0.055, 0),
    ]
    net = [
        [
            (front, 0, z),
            (front, 0.55 * half, z),
            ((front + back) / 2, 1.12 * half, z),
            (back, 0.6 * half, z),
            (back, 0, z),
        ]
        for z, front, back, half in rings
    ]
    shell = Panel(skin(net, TRIM, 2 * level - 1), level)
    shell.paint(
        from_the_side(-1, [(0.2, -0.04), (0.2, 0.03), (-0.04, 0.025), (-0.04, -0.015)], 0.015),
        _VISOR,
    )
    if level == Level.CLOSE:
        shell.paint(
            from_the_side(-1, [(0.2, 0.05), (0.2, 0.085), (-0.3, 0.06), (-0.3, -0.01)]),
            (*PAINT[:3], 0.99),
        )
        shell.paint(from_ahead(0, oblong((-1, 0.03), (-0.095, -0.08))), BLACK)
    return jointed(moved(mirrored(shell.joined()), eye_m), Role.HEAD)


def torso(eye_m: Point, recline_rad: float, level: Level) -> Part:
    """Builds a chest and a neck, below the driver's eyes."""
    small = Level(max(level - 1, 0))
    chest = blob((0, 0, -0.27), (0.11, 0.2, 0.29), SUIT, level, 0.7)
    parts = [chest]
    if level == Level.CLOSE:
        belt = [(0.0, 0.08, 0.025), (0.1, 0.08, 0.01), (0.125, 0.07, -0.2), (0.11, 0.02, -0.45)]
        parts.append(mirrored(tube(curve(belt, 3), 0.012, BLACK, 4)))
    trunk = moved(shaded(0.3, *parts), np.add(eye_m, (-0.09, 0, -0.19)), -recline_rad)
    neck = blob((eye_m[0] - 0.07, eye_m[1], eye_m[2] - 0.15), (0.06, 0.06, 0.06), _COLLAR, small, 1)
    return np.concatenate([trunk, jointed(neck, Role.HEAD)])
