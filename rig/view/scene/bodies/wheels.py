"""Wheels. The shader draws their spokes, grooves and lettering, so that it can blur them."""

from typing import NamedTuple

import numpy as np

from rig.view.scene.bodies.shapes import Level, lathe
from rig.view.scene.car_parts import (
    ALLOY,
    BLACK,
    POSITION,
    RUBBER,
    Finish,
    Part,
    Pattern,
    patterned,
)


class WheelStyle(NamedTuple):
    radius_m: float
    widths_m: tuple[float, float]  # at the front and the rear
    rim_share: float  # of the radius
    spokes: int  # or 0 for a cover
    grooves: int = 0
    finish: Finish = ALLOY
    dish: float = 0.1  # how deep the hub lies, as a share of the width
    is_banded: bool = True  # in its compound's colour


def wheel(style: WheelStyle, radius_m: float, width_m: float, level: Level) -> Part:
    """Builds a left wheel about the origin."""
    rim, sides, size_m = style.rim_share, (8, 16, 40)[level], np.array([radius_m, width_m])
    wall = (
        [(rim, 0.5), (1, 0.48)],
        [(rim, 0.47), (0.92, 0.5), (1, 0.4)],
        [
            (rim, 0.46),
            (rim + 0.05, 0.485),
            (0.5 + rim / 2, 0.5),
            (0.93, 0.485),
            (0.975, 0.45),
            (0.995, 0.4),
            (1, 0.34),
        ],
    )[level]
    hub = 0.46 - style.dish
    face = (
        [(0, 0.5), (rim, 0.5)],
        [(0, hub), (rim, 0.47)],
        [
            (0, hub + 0.04),
            (0.16 * rim, hub + 0.04),
            (0.24 * rim, hub),
            (0.86 * rim, hub + 0.05),
            (0.93 * rim, 0.47),
            (rim, 0.475),
            (rim, 0.45),
        ],
    )[level]
    back = [(r, -y) for r, y in (wall[::-1] if level == Level.CLOSE else wall[-1:])]
    outer = lathe(size_m * face, style.finish, sides)
    walls = lathe(size_m * wall, RUBBER, sides)
    tread = lathe(size_m * [wall[-1], back[0]], RUBBER, sides)
    inner = lathe(size_m * [*back, (0, -0.3)], [RUBBER] * (len(back) - 1) + [BLACK], sides)
    across = tread[:, POSITION][:, 1:2] / (width_m * wall[-1][1])
    return np.concatenate(
        [
            patterned(outer, Pattern.RIM, outer[:, 0:3:2] / (rim * radius_m), style.spokes),
            patterned(
                walls,
                Pattern.TYRE_WALL,
                walls[:, 0:3:2] / radius_m,
                rim if style.is_banded else -rim,
            ),
            patterned(tread, Pattern.TREAD, across, style.grooves),
            inner,
        ]
    )
