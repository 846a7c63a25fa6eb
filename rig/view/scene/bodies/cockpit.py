"""Steering wheels, instruments and mirrors."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.bodies.shapes import Level, blob, curve, lathe, moved, plate, skin, tube
from rig.view.scene.car_parts import (
    ALLOY,
    CARBON,
    COLUMNS,
    FINISH,
    GLASS,
    PAINT,
    PLASTIC,
    UV,
    Finish,
    Part,
    Pattern,
    Point,
    Role,
    faceted,
    jointed,
    mirrored,
    patterned,
    shaded,
    surface,
)

_SUEDE: Finish = (0.16, 0.16, 0.17, 0.05)
_BUTTONS = (  # of a racing wheel: each one's y and z, and its colour
    (0.088, 0.056, (0.1, 0.7, 0.3)),
    (-0.088, 0.056, (0.9, 0.1, 0.1)),
    (0.08, 0.03, (0.9, 0.8, 0.1)),
    (-0.08, 0.03, (0.1, 0.4, 0.9)),
    (0.076, 0.006, (0.9, 0.9, 0.9)),
    (-0.076, 0.006, (0.95, 0.45, 0.1)),
)
_SWITCHES = (  # each one's y, its colour, and how far it is turned
    (-0.042, (0.75, 0.2, 0.15), 0.6),
    (0.0, (0.8, 0.8, 0.8), -0.3),
    (0.042, (0.2, 0.4, 0.8), -1.0),
)


def _ring(half_width_m: float, half_height_m: float, round_share: float, sides: int) -> Floats:
    """Returns a loop of points that faces the driver."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    across, up = (np.sign(v) * np.abs(v) ** round_share for v in (np.cos(angles), np.sin(angles)))
    return np.column_stack(
        [0 * up, half_width_m * across / across.max(), half_height_m * up / up.max()]
    )


def _face(
    half_width_m: float,
    half_height_m: float,
    round_share: float,
    sides: int,
    pattern: Pattern,
    amount: int = 0,
) -> Part:
    made = plate(_ring(half_width_m, half_height_m, round_share, sides), GLASS)
    return patterned(
        made, pattern, 0.5 + made[:, 1:3] / (-2 * half_width_m, 2 * half_height_m), amount
    )


def display(centre: Point, half_width_m: float) -> Part:
    return moved(_face(half_width_m, half_width_m / 2.3, 1, 4, Pattern.DISPLAY), centre)


def dial(centre: Point, radius_m: float, shows_revs: bool, level: Level) -> Part:
    """Builds a dial in a bright bezel."""
    sides = 32 if level == Level.CLOSE else 12
    parts = [_face(radius_m, radius_m, 1, sides, Pattern.DIAL, shows_revs)]
    if level == Level.CLOSE:
        bezel = [(radius_m - 0.001, 0), (radius_m + 0.001, 0.006), (radius_m + 0.005, 0)]
        parts.append(moved(lathe(bezel, ALLOY, sides), 0, yaw_rad=np.pi / 2))
    return moved(np.concatenate(parts), centre)


def mirror(
    centre: Point,
    half_m: tuple[float, float],
    u: tuple[float, float],
    level: Level,
    finish: Finish = PAINT,
    yaw_rad: float = 0.0,
) -> Part:
    """Builds a mirror. `u` is the part of the rear view that it shows, from left to right."""
    sides = 20 if level == Level.CLOSE else 4
    pane = _face(*half_m, 0.4, sides, Pattern.MIRROR)
    pane[:, UV.start] = u[0] + (u[1] - u[0]) * pane[:, UV.start]
    inner, outer = (
        _ring(half_m[0] + rim_m, half_m[1] + rim_m, 0.4, sides) for rim_m in (-0.003, 0.009)
    )
    depth_m = np.array([1.9 * half_m[1], 0, 0])
    rings = [
        inner + 0.02 * depth_m,
        outer - 0.2 * depth_m,
        outer + 0.3 * depth_m,
        0.8 * outer + depth_m,
        0 * outer + depth_m,
    ]
    if level == Level.CLOSE:
        shell = skin(rings, finish, 2, closed=True)
    else:
        shell = surface(np.array(rings)[[0, 1, 3, 4]][:, [*range(sides), 0]], finish)
    corners = shell.reshape(-1, 3, COLUMNS)
    corners[corners[..., 0].min(axis=1) < -0.001, :, FINISH] = PLASTIC  # round the glass
    return moved(np.concatenate([pane, shell]), centre, yaw_rad=yaw_rad)


def door_mirrors(
    centre: Point,
    half_m: tuple[float, float],
    level: Level,
    yaws_rad: tuple[float, float] = (0.2, -0.2),
) -> Part:
    x_m, y_m, z_m = centre
    left = mirror(centre, half_m, (1.0, 0.55), level, yaw_rad=yaws_rad[0])
    right = mirror((x_m, -y_m, z_m), half_m, (0.45, 0.0), level, yaw_rad=yaws_rad[1])
    return np.concatenate([left, right])


def racing_wheel(level: Level) -> Part:
    """Builds a yoke with a display, about its hub."""
    small, is_close = Level(level - 1), level == Level.CLOSE
    side = [
        (0.08, 0.082),
        (0.135, 0.078),
        (0.12, 0.035),
        (0.092, 0.01),
        (0.09, -0.065),
        (0.04, -0.07),
    ]
    outline = np.array([(0, y, z) for y, z in side] + [(0, -y, z) for y, z in side[::-1]])
    steps = (0, -0.008), (0.9, -0.008), (1, -0.008), (1, 0.02), (0, 0.02)
    rings = [size * outline + (x_m, 0, 0) for size, x_m in steps]
    parts = [
        skin(rings, CARBON, level, closed=True),
        display((-0.0095, 0, 0.04), 0.062),
        mirrored(
            tube(
                curve(
                    [(0, 0.108, 0.069), (0, 0.13, 0.07), (0, 0.135, -0.06), (0, 0.06, -0.055)],
                    2 * level,
                ),
                0.015,
                _SUEDE,
                4 * level,
            )
        ),
    ]
    for y_m, z_m, colour in _BUTTONS[: 2 + 2 * level]:
        if is_close:
            parts.append(_knob((-0.007, y_m, z_m), 0.0075, 0.006, (*colour, 0.5)))
        else:
            parts.append(plate(_ring(0.007, 0.007, 1, 4) + (-0.01, y_m, z_m), (*colour, 0.5)))
    if is_close:
        parts += [_rotary_switch(*switch) for switch in _SWITCHES]
        parts.append(mirrored(blob((0.04, 0.095, 0), (0.003, 0.028, 0.045), CARBON, small)))
    return on_the_wheel(*parts)


def _knob(centre: Point, radius_m: float, height_m: float, finish: Finish) -> Part:
    profile = [(0, height_m), (0.9 * radius_m, height_m), (radius_m, 0.9 * height_m), (radius_m, 0)]
    return moved(faceted(lathe(profile, finish, 20)), centre, yaw_rad=np.pi / 2)


def _rotary_switch(y_m: float, colour: Point, turn_rad: float) -> Part:
    """Builds a black knob with a pointer, in a ring of coloured marks."""
    ways = np.exp(1j * np.linspace(-2.4, 2.4, 9))
    marks = [
        plate(_ring(0.0013, 0.0013, 1, 6) + (-0.0025, way.imag, way.real), (*colour, 0.2))
        for way in 0.0155 * ways
    ]
    line = np.array([-0.1j, 0.1j, 1 + 0.1j, 1 - 0.1j]) * 0.009 * np.exp(1j * turn_rad)
    pointer = plate(np.column_stack([np.full(4, -0.0115), line.imag, line.real]), (*colour, 0.2))
    knob = _knob((0, 0, 0), 0.011, 0.011, PLASTIC)
    return moved(np.concatenate([knob, pointer, *marks]), (-0.007, y_m, -0.022))


def round_wheel(radius_m: float, level: Level, boss_m: float) -> Part:
    """Builds a wheel of three spokes, about its hub."""
    small, around = Level(level - 1), np.linspace(0, 2 * np.pi, 4 * level + 1)
    section = np.column_stack([radius_m + 0.015 * np.cos(around), 0.017 * np.sin(around)])
    spoke = [(0.02, 0.5 * boss_m, 0), (0.002, radius_m, 0)]
    parts = [
        moved(lathe(section, _SUEDE, 24 * level - 4), 0, yaw_rad=np.pi / 2),
        blob((0.02, 0, -0.005), (0.035, boss_m, 0.85 * boss_m), PLASTIC, level, 0.7),
        mirrored(tube(spoke, (0.45 * boss_m, 0.014), PLASTIC, 4 * level)),
        tube(
            [(0.02, 0, -0.5 * boss_m), (0.002, 0, -radius_m)],
            (0.4 * boss_m, 0.014),
            PLASTIC,
            4 * level,
        ),
        blob((0, 0, radius_m), (0.019, 0.007, 0.017), (0.9, 0.75, 0.1, 0.1), small, 0.7),
    ]
    if level == Level.CLOSE:
        parts.append(_knob((-0.013, 0, -0.003), 0.016, 0.004, ALLOY))
    return on_the_wheel(*parts)


def on_the_wheel(*parts: Part) -> Part:
    return jointed(shaded(0.2, *parts), Role.STEERING_WHEEL)
