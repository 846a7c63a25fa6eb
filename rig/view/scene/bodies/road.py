"""Road cars: a shell, a glazed cabin on top of it, and their fittings."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.view.scene.bodies import cockpit
from rig.view.scene.bodies.body import BodyStyle
from rig.view.scene.bodies.interior import CLOTH, COLUMN_RAD, DASH, HUB_M, LINING, interior
from rig.view.scene.bodies.panel import (
    Outline,
    Panel,
    from_above,
    from_ahead,
    from_behind,
    from_the_side,
    oblong,
    ribbon,
)
from rig.view.scene.bodies.shapes import Level, Rows, aerofoil, blob, curve, skin, tube
from rig.view.scene.bodies.wheels import WheelStyle
from rig.view.scene.car_parts import (
    ALLOY,
    BLACK,
    BRAKE_LAMP,
    FINISH,
    GLASS,
    HEAD_LAMP,
    NORMAL,
    PAINT,
    PLASTIC,
    POSITION,
    REVERSE_LAMP,
    ROOF,
    Finish,
    Part,
    Pattern,
    Point,
    box,
    faceted,
    mirrored,
    patterned,
    shaded,
    surface,
)

_PLATE: Finish = (0.9, 0.9, 0.86, 0.4)
_SILVER: Finish = (0.78, 0.79, 0.8, 0.8)
_LINING_M, _ARCH_M, _WHEEL_M = 0.02, 0.36, 0.31


class _Styling(NamedTuple):
    axles_m: tuple[float, float]
    half_m: float
    sections: Rows  # x, half-width, bottom, belt line, crown, and how far the sides are swept back
    base: Rows  # the cabin's x and y at the belt line, from the front round to the back
    top: Rows  # and at the roof
    belt_m: float
    roof_m: float
    windscreen: Rows
    side_windows: tuple[Rows, ...]
    rear_window: Rows
    doors: tuple[Rows, ...]
    head_lamp: Rows
    tail_lamp: Rows
    eye_m: Point
    has_boot: bool


def _section(row: Sequence[float], level: Level) -> Floats:
    x_m, half_m, low_m, belt_m, crown_m, sweep_m = row
    # How far in the side is, at each share of its height: a sill, a hollow and a shoulder
    side = [(0.05, 0), (0.015, 0.15), (-0.005, 0.55), (0, 0.84), (0.05, 1)]
    if level == Level.CLOSE:
        side[1:4] = (
            (0.005, 0.06),
            (0.005, 0.16),
            (0.03, 0.24),
            (-0.002, 0.55),
            (0, 0.8),
            (-0.008, 0.83),
            (0.012, 0.88),
        )
    points = [(0, low_m), *((half_m - in_m, low_m + up * (belt_m - low_m)) for in_m, up in side)]
    points += (
        (half_m - 0.2, belt_m + crown_m / 2),
        (0.4 * half_m, belt_m + crown_m),
        (0, belt_m + crown_m),
    )
    return np.array([(x_m - sweep_m * (y_m / half_m) ** 2, y_m, z_m) for y_m, z_m in points])


def _shell(style: _Styling, level: Level) -> Panel:
    def closing(edge: Floats, x_m: float) -> list[Floats]:
        middle = np.array([x_m, 0, 0.5])
        return [0 * edge + middle, middle + (edge - middle) * (0.45, 0.68, 0.62)]

    rings = [_section(row, level) for row in style.sections]
    nose = closing(rings[0], style.sections[0][0] + 0.06)
    tail = closing(rings[-1], style.sections[-1][0] - 0.05)
    net = np.array([*nose, *rings, *tail[::-1]])
    if not level:  # so few points must be joined as they are, or it would shrink to a cigar
        return Panel(surface(net[[0, 2, 4, 5, 8, 10, 13]][:, [0, 1, 4, 5, 8]], PAINT), level)
    return Panel(skin(net, PAINT, level.steps), level)


def _arches(shell: Panel, style: _Styling, level: Level) -> None:
    angles = np.linspace(0, np.pi, 13 if level == Level.CLOSE else 6)
    for x_m in style.axles_m:
        arc = (x_m, _WHEEL_M) + _ARCH_M * np.column_stack([np.cos(angles), np.sin(angles)])
        outline = [(x_m + _ARCH_M, 0), *arc.tolist(), (x_m - _ARCH_M, 0)]
        shell.recess(from_the_side(style.half_m - 0.27, outline), 0.27, shade=0.9)
        if level == Level.CLOSE:
            y_m = style.half_m - np.interp(arc[:, 1], (0.3, 0.4, 0.5), (0.035, 0.012, 0.004))
            shell.pieces.append(tube(np.insert(arc, 1, y_m, axis=1), 0.02, PAINT, 8))


def _grille(shell: Panel, outline: Outline, level: Level) -> None:
    if level == Level.CLOSE:
        mesh = shell.recess(outline, 0.03, PLASTIC, 0.4)
        patterned(mesh, Pattern.GRILLE, 28 * mesh[:, 1:3])
    else:
        shell.paint(outline, BLACK)


def _lamp(shell: Panel, outline: Outline, finish: Finish, level: Level) -> None:
    lens, border = shell.cut(outline)
    lens[:, FINISH] = finish
    uv = lens[:, 1:3] - np.mean(outline.points, axis=0)
    shell.pieces.append(patterned(lens, Pattern.LENS, uv, finish == HEAD_LAMP))
    if level == Level.CLOSE or finish == BRAKE_LAMP:  # which must stand out on a red car
        shell.edge(border, (0.035, 0.02, 0.014)[level], BLACK)


def _ends(shell: Panel, style: _Styling, level: Level) -> None:
    """Cuts the lamps and the grilles."""
    ahead = partial(from_ahead, style.sections[0][0] - 0.45, radius_m=0.03)
    behind = partial(from_behind, style.sections[-1][0] + 0.35, radius_m=0.03)
    if level:
        y_m, z_m = style.tail_lamp[0]
        strip = oblong((y_m + 0.04, y_m + 0.18), (z_m + 0.01, z_m + 0.05))
        shell.paint(behind(strip, radius_m=0), REVERSE_LAMP)
    _lamp(shell, ahead(style.head_lamp), HEAD_LAMP, level)
    _lamp(shell, behind(style.tail_lamp), BRAKE_LAMP, level)
    (y_m, low_m), (_, high_m) = style.head_lamp[0], style.head_lamp[-1]
    between = [(-1, low_m), (y_m - 0.05, low_m), (y_m - 0.06, high_m), (-1, high_m)]
    _grille(shell, ahead(between), level)
    if level == Level.CLOSE:
        _grille(shell, ahead([(-1, 0.27), (0.5, 0.27), (0.42, 0.4), (-1, 0.4)]), level)
        _grille(shell, ahead([(0.56, 0.29), (0.68, 0.29), (0.69, 0.43), (0.5, 0.41)]), level)
        shell.paint(behind([(-1, 0), (0.78, 0), (0.6, 0.41), (-1, 0.41)], radius_m=0.08), PLASTIC)


def _openings(shell: Panel, style: _Styling) -> None:
    """Draws the gaps round the bonnet, the boot, the bumper and the doors, and adds handles."""
    nose_m, half_m, scuttle_m = style.sections[0][0], style.half_m, style.base[2][0]
    bonnet = [(nose_m - 0.12, -1), (nose_m - 0.2, 0.5), (nose_m - 0.75, half_m - 0.14)]
    shell.seam(from_above(0.66, [*bonnet, (scuttle_m, half_m - 0.12), (scuttle_m, -1)], 0.1))
    lid = oblong((-1, style.tail_lamp[0][0] + 0.2), (0.62, 2))
    shell.seam(from_behind(style.base[-1][0] + 0.1, lid, 0.06))
    shell.seam(from_behind(style.axles_m[1] - _ARCH_M, oblong((-1, 1), (-1, 0.58))))
    for door in style.doors:
        shell.seam(from_the_side(half_m - 0.1, door, 0.06))
        handle_m = door[-1][0] + 0.17, half_m - 0.002, style.belt_m - 0.13
        shell.pieces.append(blob(handle_m, (0.075, 0.018, 0.013), ALLOY, Level.NEAR))


def _number_plates(body: Panel, style: _Styling) -> None:
    for view, x_m, z_m in (
        (from_ahead, 1, 0.47),
        (from_behind, -1, 0.76 if style.has_boot else 0.5),
    ):
        body.letter(view(x_m, oblong((-0.22, 0.22), (z_m - 0.05, z_m + 0.05))), 2)
        body.pieces[-1][:, FINISH] = _PLATE


def _cabin(style: _Styling, level: Level) -> Part:
    """Builds half of the roof and pillars, with their lining and glass."""
    base, top, roof_m = np.array(style.base), np.array(style.top), style.roof_m
    middle = np.array([top[:, 0].mean(), 0])
    rings = [
        (base, style.belt_m - 0.04),
        (0.2 * base + 0.8 * top + 0.012 * np.sign(top - middle), roof_m - 0.125),
        (top, roof_m - 0.035),
        (middle + (top - middle) * (0.72, 0.6), roof_m),
        (0 * top + middle, roof_m),
    ]
    net = np.array([np.insert(ring, 2, z_m, axis=1) for ring, z_m in rings])
    coarse = net[[0, 2, 4], ::2] + np.array([0, 0.03, 0])[:, None, None] * (0, 0, 1)
    cabin = Panel(skin(net, ROOF, 2 * level) if level else surface(coarse, ROOF), level)
    cabin.uncut[:, NORMAL] *= np.sign(cabin.uncut[:, NORMAL][:, 2].sum())
    windows = [
        from_ahead(middle[0], style.windscreen, 0.05),
        from_behind(middle[0], style.rear_window, 0.06),
        *(from_the_side(0.3, window, 0.03) for window in style.side_windows),
    ]
    if not level:
        for window in windows:
            cabin.paint(window, GLASS)
        return cabin.joined()
    for window in windows:
        glass, border = cabin.cut(window)
        glass[:, FINISH] = GLASS
        cabin.pieces.append(patterned(glass, Pattern.WINDOW, amount=0.5))
        if level == Level.CLOSE:
            reveal = faceted(ribbon(border, 0, -_LINING_M * border[..., NORMAL]))
            reveal[:, FINISH] = PLASTIC
            cabin.pieces.append(reveal)
            cabin.edge(border, 0.028, (0.03, 0.03, 0.035, 0.8))
    if level == Level.NEAR:
        return cabin.joined()
    lining = shaded(0.1, cabin.uncut)
    lining[:, POSITION] -= _LINING_M * lining[:, NORMAL]
    lining[:, FINISH] = LINING
    return np.concatenate([cabin.joined(), lining])


def _fittings(style: _Styling, level: Level) -> list[Part]:
    """Builds the mirrors, the exhaust and the high brake lamp, with a hatchback's spoiler."""
    x_m, half_m, belt_m = style.eye_m[0] + 0.92, style.half_m, style.belt_m
    stalk = [(x_m + 0.06, half_m - 0.09, belt_m), (x_m + 0.04, half_m + 0.05, belt_m + 0.05)]
    mirror_m, tail_m = (x_m, half_m + 0.085, belt_m + 0.085), style.sections[-1][0]
    parts = [
        cockpit.door_mirrors(mirror_m, (0.08, 0.045), level, (0.25, -0.45)),
        mirrored(tube(stalk, 0.03, PLASTIC, 4 * level, 0.5)),
        tube([(tail_m + 0.3, 0.42, 0.29), (tail_m - 0.01, 0.42, 0.3)], 0.036, ALLOY, 5 * level),
    ]
    if style.has_boot:
        x_m, z_m = style.top[-1][0] - 0.11, style.roof_m - 0.085
    else:
        x_m, z_m = style.top[-1][0], style.roof_m
        spans = (0, 0.2, 0.0), (0.4, 0.19, 0.01), (0.58, 0.08, 0.05)
        spoiler = [
            (y_m, x_m + 0.25, z_m - low_m, x_m - back_m, z_m - low_m - 0.03)
            for y_m, back_m, low_m in spans
        ]
        parts.append(mirrored(aerofoil(spoiler, ROOF, level)))
        x_m, z_m = x_m - 0.19, z_m - 0.06
    return [*parts, box((x_m, x_m + 0.08), (-0.15, 0.15), (z_m, z_m + 0.025), BRAKE_LAMP)]


def _road_car(style: _Styling, level: Level) -> list[Part]:
    shell, x_m, inside_m = _shell(style, level), style.eye_m[0], style.half_m - 0.1
    _ends(shell, style, level)
    if not level:
        return [mirrored(shell.joined(), _cabin(style, level))]
    _arches(shell, style, level)
    shell.recess(from_above(0.7, oblong((x_m - 1.1, x_m + 0.85), (-1, inside_m))), 0.62, CLOTH, 0.5)
    under = curve(style.base, 1)[1:-1] * (1, 0.96)
    if level == Level.NEAR:  # whose tail falls away sooner
        under[under[:, 0] < 0, 0] *= 0.85
    shell.paint(from_above(0.7, [(under[0, 0], -1), *under.tolist(), (under[-1, 0], -1)]), DASH)
    if level == Level.CLOSE:
        _openings(shell, style)
        shell.letter(from_the_side(inside_m, oblong((x_m + 0.15, x_m - 0.65), (0.53, 0.71))), 0)
    shell.letter(from_the_side(inside_m, oblong((x_m + 0.8, x_m + 0.3), (0.44, 0.76))))
    body = Panel(mirrored(shell.uncut), level)
    if level == Level.CLOSE:
        _number_plates(body, style)
    whole = np.concatenate([mirrored(_cabin(style, level), *shell.pieces), body.joined()])
    return [whole, *_fittings(style, level), *interior(style.eye_m, inside_m + 0.01, level)]


def _body(name: str, style: _Styling, wheels: WheelStyle) -> BodyStyle:
    airbox_m = (style.eye_m[0] + 0.1, 0.0, style.roof_m + 0.3)
    return BodyStyle(
        name,
        partial(_road_car, style),
        style.axles_m,
        2 * style.half_m,
        wheels,
        style.eye_m,
        airbox_m,
        tuple(np.add(style.eye_m, HUB_M)),
        COLUMN_RAD,
        waist_m=0.62,
    )


SALOON = _body(
    "saloon",
    _Styling(
        axles_m=(1.16, -1.42),
        half_m=0.805,
        sections=[
            (2.065, 0.74, 0.23, 0.68, 0.03, 0.15),
            (1.95, 0.785, 0.2, 0.73, 0.04, 0.16),
            (1.55, 0.805, 0.19, 0.8, 0.045, 0.08),
            (1.0, 0.805, 0.18, 0.865, 0.045, 0),
            (0.4, 0.805, 0.17, 0.885, 0.04, 0),
            (-0.6, 0.805, 0.17, 0.895, 0.04, 0),
            (-1.5, 0.805, 0.2, 0.925, 0.045, 0),
            (-1.95, 0.79, 0.25, 0.935, 0.045, -0.04),
            (-2.3, 0.765, 0.29, 0.94, 0.045, -0.1),
            (-2.335, 0.735, 0.32, 0.9, 0.04, -0.1),
        ],
        base=[
            (0.98, 0),
            (0.96, 0.4),
            (0.8, 0.72),
            (0.55, 0.752),
            (-0.4, 0.76),
            (-1.3, 0.748),
            (-1.62, 0.71),
            (-1.78, 0.4),
            (-1.8, 0),
        ],
        top=[
            (0.24, 0),
            (0.23, 0.3),
            (0.15, 0.56),
            (0, 0.585),
            (-0.5, 0.6),
            (-0.95, 0.585),
            (-1.1, 0.55),
            (-1.18, 0.3),
            (-1.19, 0),
        ],
        belt_m=0.89,
        roof_m=1.4,
        windscreen=[(-1, 0.93), (0.675, 0.91), (0.525, 1.335), (-1, 1.355)],
        side_windows=(
            [(0.67, 0.915), (0.135, 1.315), (-0.46, 1.33), (-0.42, 0.92)],
            [(-0.5, 0.92), (-0.54, 1.32), (-0.95, 1.305), (-1.27, 1.02), (-1.2, 0.945)],
        ),
        rear_window=[(-1, 1.0), (0.61, 1.0), (0.48, 1.315), (-1, 1.325)],
        doors=(
            [(0.72, 1), (0.72, 0.26), (-0.42, 0.26), (-0.46, 1)],
            [(-0.46, 1), (-0.42, 0.26), (-0.92, 0.26), (-1.3, 0.8), (-1.3, 1)],
        ),
        head_lamp=[(0.38, 0.555), (0.72, 0.57), (0.75, 0.685), (0.36, 0.66)],
        tail_lamp=[(0.3, 0.71), (0.78, 0.69), (0.78, 0.84), (0.33, 0.83)],
        eye_m=(-0.33, 0.33, 1.17),
        has_boot=True,
    ),
    WheelStyle(_WHEEL_M, (0.2, 0.2), 0.68, 10, 4, _SILVER, is_banded=False),
)

HATCH = _body(
    "hatch",
    _Styling(
        axles_m=(1.02, -1.6),
        half_m=0.895,
        sections=[
            (1.775, 0.8, 0.21, 0.68, 0.03, 0.2),
            (1.68, 0.865, 0.18, 0.76, 0.045, 0.22),
            (1.3, 0.895, 0.17, 0.86, 0.05, 0.1),
            (0.9, 0.895, 0.17, 0.925, 0.045, 0),
            (0.3, 0.895, 0.16, 0.935, 0.04, 0),
            (-0.7, 0.895, 0.16, 0.955, 0.04, 0),
            (-1.6, 0.895, 0.19, 0.995, 0.04, 0),
            (-2.0, 0.885, 0.24, 1.01, 0.04, -0.06),
            (-2.3, 0.85, 0.28, 1.0, 0.03, -0.14),
            (-2.365, 0.81, 0.31, 0.9, 0.02, -0.14),
        ],
        base=[
            (1.02, 0),
            (1.0, 0.45),
            (0.8, 0.81),
            (0.5, 0.842),
            (-0.6, 0.85),
            (-1.7, 0.835),
            (-2.17, 0.79),
            (-2.3, 0.45),
            (-2.32, 0),
        ],
        top=[
            (0.14, 0),
            (0.13, 0.33),
            (0.04, 0.6),
            (-0.15, 0.63),
            (-0.7, 0.65),
            (-1.55, 0.63),
            (-1.86, 0.59),
            (-1.95, 0.33),
            (-1.96, 0),
        ],
        belt_m=0.945,
        roof_m=1.46,
        windscreen=[(-1, 0.985), (0.765, 0.965), (0.57, 1.395), (-1, 1.415)],
        side_windows=(
            [(0.67, 0.965), (0.02, 1.375), (-0.6, 1.39), (-0.54, 0.985)],
            [(-0.63, 0.985), (-0.69, 1.38), (-1.38, 1.365), (-1.66, 1.1), (-1.5, 1.02)],
        ),
        rear_window=[(-1, 1.07), (0.67, 1.07), (0.54, 1.355), (-1, 1.36)],
        doors=(
            [(0.6, 1.1), (0.6, 0.25), (-0.54, 0.25), (-0.6, 1.1)],
            [(-0.6, 1.1), (-0.54, 0.25), (-1.1, 0.25), (-1.5, 0.82), (-1.5, 1.1)],
        ),
        head_lamp=[(0.44, 0.6), (0.78, 0.62), (0.85, 0.755), (0.4, 0.685)],
        tail_lamp=[(0.38, 0.79), (0.87, 0.76), (0.87, 0.92), (0.44, 0.9)],
        eye_m=(-0.44, 0.36, 1.225),
        has_boot=False,
    ),
    WheelStyle(_WHEEL_M, (0.225, 0.225), 0.72, 5, 4, _SILVER, is_banded=False),
)
