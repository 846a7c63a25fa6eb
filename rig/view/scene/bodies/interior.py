"""What is inside a road car. All is placed from the driver's eyes."""

import numpy as np

from rig.view.scene.bodies import cockpit, driver
from rig.view.scene.bodies.panel import Panel, from_behind, oblong
from rig.view.scene.bodies.shapes import Level, blob, curve, moved, skin, tube
from rig.view.scene.car_parts import (
    ALLOY,
    GLASS,
    PLASTIC,
    Finish,
    Part,
    Pattern,
    Point,
    box,
    mirrored,
    patterned,
    shaded,
)

LINING: Finish = (0.68, 0.67, 0.7, 0.0)
CLOTH: Finish = (0.33, 0.33, 0.35, 0.0)
DASH: Finish = (0.25, 0.245, 0.25, 0.25)
HUB_M, COLUMN_RAD = (0.53, 0.0, -0.262), 0.33
_DASH_M, _DASH_TOP_M = 0.74, -0.24


def interior(eye_m: Point, half_m: float, level: Level) -> list[Part]:
    """Builds the furniture of a cabin of that half-width, and its driver."""
    x_m, y_m, z_m = eye_m
    mirror = cockpit.mirror((0.6, 0, 0.105), (0.1, 0.025), (0.95, 0.05), level, PLASTIC, -0.3)
    parts = [
        moved(_instruments(level), (_DASH_M - 0.06, y_m, -0.197)),
        tube([(0.57, y_m, -0.29), (0.79, y_m, -0.37)], 0.045, PLASTIC, 4 * level),
        _dashboard(half_m, level),
        mirrored(moved(_seat(level), (0, y_m, 0))),
        mirror,
        tube([(0.63, 0, 0.115), (0.56, 0, 0.18)], 0.01, PLASTIC),
    ]
    if level == Level.CLOSE:
        parts += _furniture(y_m, half_m)
    return [
        moved(shaded(0.45, *parts), (x_m, 0, z_m)),
        cockpit.round_wheel(0.172, level, 0.062),
        driver.arms(0.172, (0, 0, 0), HUB_M, COLUMN_RAD, level),
        driver.helmet(eye_m, level),
        driver.torso(eye_m, 0.3, level if level == Level.CLOSE else Level.FAR),
    ]


def _dashboard(half_m: float, level: Level) -> Part:
    profile = [(0.3, -0.03), (0.1, 0.015), (-0.03, 0), (-0.045, -0.1), (0.0, -0.27), (0.25, -0.42)]
    net = [[(x_m, y_m, z_m) for x_m, z_m in profile] for y_m in (-half_m, half_m)]
    dash = Panel(skin(net, DASH, 3 * level - 2), level)
    if level == Level.CLOSE:
        for y_m in (0.07, -0.07, half_m - 0.1, 0.1 - half_m):
            slot = oblong((y_m - 0.06, y_m + 0.06), (-0.095, -0.045))
            vent = dash.recess(from_behind(0, slot, 0.012), 0.012, DASH, 0)
            patterned(vent, Pattern.GRILLE, vent[:, 1:3] * (0, 90))
        dash.paint(from_behind(0, oblong((-1, 1), (-0.125, -0.112))), ALLOY)
    return moved(dash.joined(), (_DASH_M, 0, _DASH_TOP_M))


def _instruments(level: Level) -> Part:
    """Builds two dials and a display, under a hood."""
    arch = [(-0.185, -0.09), (-0.18, 0.06), (-0.1, 0.08), (0.1, 0.08), (0.18, 0.06), (0.185, -0.09)]
    rings = [
        (0.004, 0.93, 0),
        (-0.05, 0.93, 0),
        (-0.06, 1.03, 0),
        (0.1, 1.03, -0.01),
        (0.3, 0.7, -0.1),
    ]
    hood = [[(x_m, y * size, z * size + up_m) for y, z in arch] for x_m, size, up_m in rings]
    parts = [
        skin(hood, DASH, level.steps),
        box((0.002, 0.1), (-0.165, 0.165), (-0.09, 0.03), PLASTIC),
        box((0.002, 0.01), (-0.135, 0.135), (0.03, 0.064), PLASTIC),
        cockpit.dial((-0.004, 0.088, -0.002), 0.05, False, level),
        cockpit.dial((-0.004, -0.088, -0.002), 0.05, True, level),
        cockpit.display((-0.004, 0, 0.02), 0.035),
    ]
    return np.concatenate(parts)


def _seat(level: Level) -> Part:
    fine = level if level == Level.CLOSE else Level.FAR
    parts = [
        blob((-0.17, 0, -0.45), (0.07, 0.24, 0.33), CLOTH, fine, 0.5, -0.3),
        blob((-0.28, 0, -0.02), (0.05, 0.11, 0.08), CLOTH, fine, 0.6, -0.15),
    ]
    if level == Level.CLOSE:
        bolster = blob((-0.08, 0.21, -0.52), (0.08, 0.045, 0.24), DASH, fine, 0.8, -0.3)
        post = tube([(-0.25, 0.05, -0.16), (-0.27, 0.05, -0.06)], 0.006, ALLOY)
        parts += mirrored(bolster, post), blob((0.2, 0, -0.74), (0.27, 0.24, 0.08), CLOTH, fine)
    return np.concatenate(parts)


def _furniture(driver_m: float, half_m: float) -> list[Part]:
    """Builds what is seen only from inside: the console, the back seat, arm rests and legs."""
    close = Level.CLOSE
    leg = [(0.05, 0.09, -0.68), (0.55, 0.14, -0.55), (0.95, 0.11, -0.82)]
    arm_rest = [(0.74, half_m, -0.45), (0.3, half_m - 0.04, -0.53), (-0.15, half_m - 0.02, -0.53)]
    lever = [(0.48, 0, -0.67), (0.46, 0, -0.59), (0.45, 0, -0.51)]
    visor = blob((0.33, driver_m, 0.172), (0.07, 0.15, 0.009), LINING, close, 0.3, 0.2)
    return [
        blob((0.73, 0, -0.57), (0.05, 0.13, 0.2), PLASTIC, close, 0.3, 0.15),
        blob((0.697, 0, -0.43), (0.004, 0.1, 0.04), GLASS, close, 0.2, 0.15),
        blob((0.3, 0, -0.75), (0.5, 0.1, 0.12), DASH, close, 0.3),
        tube(lever, (0.05, 0.014, 0.009), PLASTIC, 8),
        blob((0.45, 0, -0.49), (0.026, 0.024, 0.028), ALLOY, close, 1),
        blob((-1.0, 0, -0.5), (0.08, half_m - 0.03, 0.3), CLOTH, close, 0.3, -0.35),
        blob((-0.72, 0, -0.75), (0.24, half_m - 0.03, 0.08), CLOTH, close, 0.3),
        mirrored(tube(curve(arm_rest, 3), 0.035, DASH, 8), visor),
        moved(driver.legs(leg, close), (0, driver_m, 0)),
    ]
