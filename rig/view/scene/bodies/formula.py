"""Two grand prix cars: a narrow one of 2000 with a high nose, and a long one of 2023."""

import numpy as np

from rig.view.scene.bodies import cockpit, driver
from rig.view.scene.bodies.body import BodyStyle
from rig.view.scene.bodies.panel import (
    Panel,
    from_above,
    from_ahead,
    from_behind,
    from_the_side,
    oblong,
)
from rig.view.scene.bodies.shapes import (
    Level,
    Rows,
    aerofoil,
    blob,
    curve,
    fin,
    hull,
    pipe,
    plate,
    pod,
    skin,
    tube,
)
from rig.view.scene.bodies.wheels import WheelStyle
from rig.view.scene.car_parts import (
    BLACK,
    CARBON,
    JOINT,
    NORMAL,
    PAINT,
    PLASTIC,
    RAIN_LAMP,
    TRIM,
    Finish,
    Part,
    Point,
    Role,
    box,
    jointed,
    mirrored,
    shaded,
)

_EXHAUST: Finish = (0.35, 0.3, 0.27, 1.4)


def wishbones(
    axle_m: float,
    inner_m: tuple[float, float, float],
    outer_m: tuple[float, float, float],
    level: Level,
) -> Part:
    """Builds an axle's links. Each end is a y, and the heights of the lower and the upper link."""
    (in_m, in_low_m, in_high_m), (out_m, out_low_m, out_high_m) = inner_m, outer_m
    back = -np.sign(axle_m) * out_m  # towards the middle of the car
    links = [(0.65 * back, in_high_m, out_high_m), (-0.18 * back, in_high_m, out_high_m)]
    if level:
        links += [(0.65 * back, in_low_m, out_low_m), (-0.18 * back, in_low_m, out_low_m)]
    if level == Level.CLOSE:
        links += [
            (0.05 * back, in_high_m + 0.04, out_low_m),
            (-0.3 * back, in_high_m - 0.04, out_high_m - 0.05),
        ]
    arms = np.concatenate(
        [
            tube(
                [(axle_m + aside_m, in_m, from_m), (axle_m, out_m, to_m)],
                0.021,
                CARBON,
                (2, 4, 8)[level],
                0.35,
            )
            for aside_m, from_m, to_m in links
        ]
    )
    jointed(arms, Role.LINK)
    arms[:, JOINT.start] = arms[:, 1] > (in_m + out_m) / 2
    return mirrored(arms)


def lettered_wing(stations: Rows, finish: Finish, level: Level, word: int) -> Part:
    """Builds both halves of a steep wing, with a word on each face."""
    wing = Panel(mirrored(aerofoil(stations, finish, level)), level)
    wing.uncut[:, NORMAL] *= (1, 1, 0.3)  # or a chase camera would see its back in deep shade
    if level:
        _, _, low_m, _, high_m = stations[0]
        half_m = min(0.85 * stations[-1][0], 2.4 * (high_m - low_m))
        wing.letter(from_behind(9, oblong((half_m, -half_m), (low_m, high_m))), word)
    return wing.joined()


def end_plate(y_m: float, outline: Rows, level: Level, number_at: Rows = ()) -> Part:
    sheet = Panel(fin(y_m, outline, PAINT), level)
    if level and number_at:
        sheet.letter(from_the_side(0, number_at))
    return mirrored(sheet.joined())


def _opened_tub(rows: Rows, eye_m: Point, level: Level) -> Panel:
    """Builds half of a survival cell, with its cockpit and the number on its nose."""
    x_m = eye_m[0]
    tub = Panel(hull(rows, PAINT, (1, 2, 4)[level]), level)
    opening = [
        (-0.2, -0.1),
        (-0.2, 0.15),
        (-0.05, 0.2),
        (0.42, 0.215),
        (0.56, 0.17),
        (0.62, 0.06),
        (0.62, -0.1),
    ]
    if level:
        floor, border = tub.cut(from_above(0.5, np.add(opening, (x_m, 0)).tolist(), 0.1))
        tub.sink(floor, border, (0, 0, -0.42), PLASTIC, 0.55)
        tub.edge(border, 0.022, PLASTIC)
    return tub


def _whole_tub(half: Panel, number_m: float, level: Level) -> Part:
    tub = Panel(mirrored(half.joined()), level)
    if level == Level.CLOSE:
        at = [(number_m, -0.11), (number_m, 0.11), (number_m - 0.2, 0.11), (number_m - 0.2, -0.11)]
        tub.letter(from_above(0.36, at))
    return tub.joined()


def _seated(body: BodyStyle, level: Level) -> list[Part]:
    """Builds a driver who lies in a tub, with a wheel and a head rest."""
    x_m, _, z_m = eye_m = body.eye_m
    parts = [driver.helmet(eye_m, level)]
    if level:
        parts += (
            cockpit.racing_wheel(level),
            driver.arms(0.13, eye_m, body.hub_m, body.column_rad, level),
        )
    if level == Level.CLOSE:
        rest = [(0.14, 0.225, -0.15), (0.0, 0.2, -0.115), (-0.22, 0.19, -0.1), (-0.23, 0, -0.1)]
        pad = tube(
            curve(np.add(rest, eye_m), 4),
            np.minimum(np.linspace(0.004, 0.15, 9), 0.045),
            PLASTIC,
            10,
        )
        parts += mirrored(pad), driver.torso((x_m, 0, z_m - 0.04), 0.8, level)
        leg = (x_m + 0.2, 0.08, 0.27), (x_m + 0.62, 0.08, 0.42), (x_m + 1.0, 0.05, 0.4)
        parts.append(driver.legs(leg, level))
    return parts


def _airbox(rows: Rows, intake: Rows, word_at: Rows, level: Level) -> Part:
    cover = Panel(hull(rows, PAINT, (1, 1, 4)[level]), level)
    if level:
        cover.intake(from_ahead(rows[0][0] - 0.07, intake, 0.025), 0.1)
        cover.letter(from_the_side(0, word_at), 1)
    return mirrored(cover.joined())


def _sidepods(rows: Rows, intake: Rows, word_at: Rows, level: Level) -> Part:
    side = Panel(pod(rows, PAINT, (1, 1, 4)[level]), level)
    if level:
        side.intake(from_ahead(rows[0][0] - 0.12, intake, 0.04), 0.16)
        side.letter(from_the_side(0.45, word_at), 0)
    return mirrored(side.joined())


def _floor(edge: Rows, z_m: float) -> Part:
    """Builds a flat floor within points of x and y."""
    ends = [(edge[-1][0], 0), (edge[0][0], 0)]
    return shaded(0.45, mirrored(plate([(x_m, y_m, z_m) for x_m, y_m in (*edge, *ends)], CARBON)))


def _diffuser(x_m: tuple[float, float], half_m: float, high_m: float, level: Level) -> Part:
    (start_m, end_m), middle_m = x_m, sum(x_m) / 2
    roof = [
        [(x, 0, z), (x, half_m, z), (x, half_m + 0.02, 0.05)]
        for x, z in ((start_m, 0.07), (middle_m, 0.09), (end_m, high_m))
    ]
    strakes = [(start_m, 0.06), (end_m, 0.06), (end_m, high_m - 0.02), (middle_m, 0.1)]
    fences = [fin(share * half_m, strakes, CARBON) for share in (0.3, 0.65)[:level]]
    return shaded(0.5, mirrored(skin(roof, CARBON, 2 * level or 1), *fences))


def _rain_lamp(x_m: float, z_m: float) -> Part:
    return box((x_m, x_m + 0.03), (-0.04, 0.04), (z_m - 0.045, z_m + 0.045), RAIN_LAMP)


def _aerials(x_m: float, z_m: float, airbox_m: Point) -> list[Part]:
    """Builds the mast on the nose, and the camera on the airbox."""
    return [
        tube([(x_m, 0, z_m), (x_m - 0.01, 0, z_m + 0.13)], (0.003, 0.0015), BLACK),
        blob(airbox_m, (0.05, 0.075, 0.014), (0.9, 0.85, 0.1, 0.6), Level.CLOSE, 0.7),
        tube(np.add(airbox_m, [(0, 0, -0.06), (0, 0, 0)]), 0.03, BLACK, 6, 0.3),
    ]


def _of_2000(level: Level) -> list[Part]:
    eye_m = OF_2000.eye_m
    tub = _opened_tub(
        [
            (2.415, 0.025, 0.325, 0.04, 0.35, 0.025, 0.38),
            (2.3, 0.07, 0.3, 0.095, 0.36, 0.07, 0.445),
            (2.0, 0.11, 0.3, 0.135, 0.41, 0.115, 0.535),
            (1.6, 0.14, 0.28, 0.175, 0.44, 0.155, 0.595),
            (1.15, 0.15, 0.22, 0.22, 0.45, 0.195, 0.63),
            (0.72, 0.2, 0.07, 0.28, 0.42, 0.25, 0.66),
            (0.4, 0.25, 0.06, 0.32, 0.42, 0.3, 0.64),
            (0.15, 0.26, 0.06, 0.34, 0.44, 0.33, 0.635),
            (-0.1, 0.26, 0.06, 0.35, 0.46, 0.33, 0.71),
            (-0.45, 0.26, 0.06, 0.34, 0.44, 0.29, 0.7),
            (-0.85, 0.22, 0.06, 0.27, 0.34, 0.2, 0.56),
            (-1.35, 0.1, 0.08, 0.16, 0.3, 0.12, 0.46),
            (-1.8, 0.05, 0.24, 0.065, 0.31, 0.05, 0.38),
            (-1.93, 0.04, 0.26, 0.05, 0.31, 0.04, 0.36),
        ],
        eye_m,
        level,
    )
    airbox = [
        (-0.25, 0.13, 0.6, 0.115, 0.86, 0.06, 0.985),
        (-0.3, 0.15, 0.6, 0.135, 0.86, 0.07, 1.0),
        (-0.6, 0.24, 0.52, 0.15, 0.76, 0.05, 0.95),
        (-1.0, 0.2, 0.42, 0.11, 0.58, 0.03, 0.73),
        (-1.45, 0.08, 0.36, 0.05, 0.44, 0.02, 0.5),
    ]
    pods = [
        (0.56, 0.24, 0.14, 0.6, 0.14, 0.66, 0.3, 0.63, 0.5, 0.24, 0.52),
        (0.48, 0.22, 0.08, 0.65, 0.08, 0.7, 0.3, 0.67, 0.53, 0.22, 0.55),
        (-0.05, 0.22, 0.06, 0.69, 0.06, 0.72, 0.3, 0.69, 0.55, 0.22, 0.58),
        (-0.55, 0.2, 0.06, 0.6, 0.06, 0.66, 0.26, 0.63, 0.48, 0.2, 0.53),
        (-0.95, 0.1, 0.06, 0.33, 0.06, 0.38, 0.2, 0.36, 0.36, 0.1, 0.44),
        (-1.4, 0.05, 0.08, 0.16, 0.08, 0.2, 0.18, 0.18, 0.28, 0.05, 0.32),
    ]
    parts = [
        _whole_tub(tub, 2.08, level),
        _airbox(
            airbox,
            [(-0.1, 0.865), (0.085, 0.865), (0.035, 0.96), (-0.1, 0.96)],
            oblong((-0.4, -0.88), (0.665, 0.785)),
            level,
        ),
        _sidepods(
            pods, oblong((0.35, 0.6), (0.22, 0.46)), oblong((0.36, -0.5), (0.22, 0.44)), level
        ),
        _floor([(1.1, 0.1), (0.6, 0.66), (-0.85, 0.7), (-0.95, 0.46), (-1.3, 0.46)], 0.055),
        mirrored(
            aerofoil(
                [
                    (0, 2.41, 0.075, 2.17, 0.1),
                    (0.3, 2.41, 0.075, 2.17, 0.1),
                    (0.42, 2.39, 0.11, 2.17, 0.13),
                    (0.7, 2.37, 0.11, 2.17, 0.13),
                ],
                TRIM,
                level,
            )
        ),
        end_plate(
            0.7, [(2.41, 0.08), (2.41, 0.17), (2.22, 0.29), (2.06, 0.29), (2.06, 0.08)], level
        ),
        end_plate(
            0.5,
            [
                (-1.42, 0.42),
                (-1.42, 0.84),
                (-1.48, 0.88),
                (-1.97, 0.88),
                (-1.97, 0.4),
                (-1.85, 0.28),
                (-1.55, 0.28),
            ],
            level,
            oblong((-1.5, -1.9), (0.56, 0.82)),
        ),
        mirrored(
            aerofoil([(0, -1.46, 0.74, -1.76, 0.76), (0.5, -1.46, 0.74, -1.76, 0.76)], TRIM, level)
        ),
        jointed(
            lettered_wing(
                [(0, -1.75, 0.74, -1.93, 0.875), (0.495, -1.75, 0.74, -1.93, 0.875)], TRIM, level, 0
            ),
            Role.FLAP,
            (-1.93, 0, 0.875),
        ),
        wishbones(1.75, (0.12, 0.31, 0.5), (0.62, 0.24, 0.44), level),
        wishbones(-1.32, (0.1, 0.17, 0.4), (0.56, 0.2, 0.45), level),
        _rain_lamp(-1.96, 0.31),
        *_seated(OF_2000, level),
    ]
    if level:
        parts += [
            mirrored(
                aerofoil(
                    [
                        (0.1, 2.19, 0.12, 2.09, 0.17),
                        (0.4, 2.19, 0.14, 2.07, 0.24),
                        (0.7, 2.19, 0.15, 2.07, 0.26),
                    ],
                    PAINT,
                    level,
                )
            ),
            mirrored(fin(0.07, [(2.33, 0.08), (2.29, 0.33), (2.14, 0.33), (2.18, 0.09)], PAINT)),
            mirrored(
                aerofoil(
                    [(0, -1.62, 0.4, -1.88, 0.47), (0.5, -1.62, 0.4, -1.88, 0.47)], CARBON, level
                )
            ),
            mirrored(
                skin(
                    [
                        [(1.25, 0.27, 0.1), (1.22, 0.27, 0.33)],
                        [(0.9, 0.32, 0.08), (0.9, 0.32, 0.42)],
                        [(0.62, 0.55, 0.08), (0.66, 0.52, 0.44)],
                    ],
                    TRIM,
                    2 * level,
                )
            ),
            _diffuser((-1.2, -1.75), 0.44, 0.24, level),
            cockpit.door_mirrors((0.62, 0.41, 0.705), (0.065, 0.028), level),
            mirrored(tube([(0.66, 0.22, 0.6), (0.65, 0.37, 0.685)], 0.012, CARBON, 4, 0.5)),
        ]
    if level == Level.CLOSE:
        parts += [
            *_aerials(1.3, 0.6, (-0.36, 0, 1.02)),
            mirrored(
                aerofoil(
                    [(0.4, -0.62, 0.4, -0.95, 0.5), (0.66, -0.55, 0.36, -0.95, 0.52)], PAINT, level
                )
            ),
            mirrored(tube([(-0.7, 0.3, 0.42), (-0.9, 0.3, 0.5)], 0.04, _EXHAUST, 10)),
        ]
    return parts


def _halo(eye_m: Point, level: Level) -> Part:
    hoop = [
        (0.56, 0.13, 0.13),
        (0.33, 0.27, 0.12),
        (-0.02, 0.3, 0.085),
        (-0.2, 0.29, 0.0),
        (-0.27, 0.28, -0.13),
    ]
    hoop = [(x_m, -y_m, z_m) for x_m, y_m, z_m in reversed(hoop)] + hoop
    strut = curve(
        np.add([(0.8, 0, -0.18), (0.72, 0, 0.03), (0.62, 0, 0.11), (0.55, 0, 0.12)], eye_m),
        level.steps,
    )
    return np.concatenate(
        [
            pipe(np.add(hoop, eye_m), 0.02, CARBON, level),
            tube(strut, 0.009, CARBON, (3, 4, 10)[level], flat=3),
        ]
    )


def _rear_wing_of_2023(level: Level) -> list[Part]:
    """Builds a spoon of a wing whose tips roll down into its pillars, and the flap behind it."""
    main = [
        (0, -1.95, 0.74, -2.28, 0.77),
        (0.3, -1.95, 0.75, -2.28, 0.78),
        (0.55, -1.97, 0.84, -2.28, 0.82),
        (0.6, -2.0, 0.84, -2.3, 0.82),
    ]
    side = [
        [(-2.0, 0.36, 0.36), (-2.33, 0.36, 0.36)],
        [(-1.98, 0.38, 0.52), (-2.38, 0.38, 0.52)],
        [(-1.95, 0.61, 0.62), (-2.46, 0.61, 0.66)],
        [(-1.98, 0.61, 0.86), (-2.48, 0.61, 0.93)],
        [(-2.25, 0.5, 0.85), (-2.47, 0.5, 0.935)],
    ]
    flap = lettered_wing(
        [(0, -2.27, 0.775, -2.46, 0.935), (0.52, -2.27, 0.8, -2.46, 0.935)], TRIM, level, 0
    )
    parts = [
        mirrored(aerofoil(main, CARBON, level), skin(side, PAINT, (1, 2, 4)[level])),
        jointed(flap, Role.FLAP, (-2.46, 0, 0.935)),
    ]
    if level:
        beam = aerofoil(
            [(0, -2.05, 0.4, -2.3, 0.5), (0.38, -2.05, 0.37, -2.3, 0.45)], CARBON, level
        )
        lamp = box((-2.475, -2.455), (0.595, 0.615), (0.7, 0.86), RAIN_LAMP)
        pillar = fin(
            0, [(-1.9, 0.42), (-1.85, 0.78), (-1.93, 0.84), (-2.1, 0.76), (-2.08, 0.42)], CARBON
        )
        parts += mirrored(beam, lamp), pillar
    return parts


def _of_2023(level: Level) -> list[Part]:
    eye_m = OF_2023.eye_m
    tub = _opened_tub(
        [
            (2.86, 0.06, 0.16, 0.085, 0.185, 0.06, 0.215),
            (2.72, 0.1, 0.16, 0.125, 0.22, 0.1, 0.3),
            (2.35, 0.12, 0.23, 0.15, 0.34, 0.13, 0.47),
            (1.9, 0.14, 0.27, 0.185, 0.42, 0.165, 0.585),
            (1.4, 0.15, 0.22, 0.23, 0.45, 0.205, 0.64),
            (0.95, 0.2, 0.07, 0.29, 0.42, 0.26, 0.665),
            (0.65, 0.25, 0.06, 0.33, 0.42, 0.31, 0.645),
            (0.4, 0.26, 0.06, 0.35, 0.44, 0.34, 0.64),
            (0.15, 0.26, 0.06, 0.36, 0.46, 0.35, 0.72),
            (-0.25, 0.26, 0.06, 0.38, 0.48, 0.35, 0.71),
            (-0.9, 0.2, 0.06, 0.34, 0.46, 0.3, 0.64),
            (-1.6, 0.1, 0.08, 0.19, 0.36, 0.17, 0.52),
            (-2.2, 0.05, 0.24, 0.075, 0.31, 0.06, 0.39),
            (-2.54, 0.04, 0.26, 0.05, 0.31, 0.04, 0.36),
        ],
        eye_m,
        level,
    )
    airbox = [
        (-0.02, 0.12, 0.6, 0.16, 0.87, 0.09, 0.965),
        (-0.08, 0.15, 0.6, 0.18, 0.87, 0.1, 0.98),
        (-0.45, 0.27, 0.55, 0.19, 0.78, 0.07, 0.95),
        (-1.0, 0.24, 0.5, 0.13, 0.66, 0.03, 0.8),
        (-1.75, 0.1, 0.42, 0.07, 0.5, 0.02, 0.57),
    ]
    pods = [
        (0.92, 0.24, 0.4, 0.55, 0.42, 0.68, 0.47, 0.66, 0.6, 0.24, 0.61),
        (0.82, 0.22, 0.25, 0.48, 0.34, 0.74, 0.44, 0.72, 0.63, 0.22, 0.64),
        (0.25, 0.22, 0.08, 0.52, 0.16, 0.81, 0.36, 0.77, 0.62, 0.22, 0.64),
        (-0.4, 0.2, 0.06, 0.54, 0.1, 0.76, 0.26, 0.7, 0.5, 0.2, 0.56),
        (-1.0, 0.1, 0.06, 0.42, 0.06, 0.54, 0.15, 0.5, 0.28, 0.1, 0.38),
        (-1.55, 0.05, 0.06, 0.24, 0.06, 0.28, 0.1, 0.26, 0.15, 0.05, 0.2),
    ]
    parts = [
        _whole_tub(tub, 2.3, level),
        _airbox(
            airbox,
            [(-0.1, 0.85), (0.115, 0.85), (0.075, 0.94), (-0.1, 0.94)],
            oblong((-0.25, -0.85), (0.68, 0.81)),
            level,
        ),
        _sidepods(
            pods, oblong((0.35, 0.64), (0.475, 0.575)), oblong((0.62, -0.3), (0.36, 0.56)), level
        ),
        _floor(
            [(1.35, 0.1), (1.2, 0.8), (-0.6, 0.82), (-1.2, 0.72), (-1.25, 0.5), (-1.6, 0.5)], 0.06
        ),
        mirrored(
            aerofoil(
                [
                    (0, 2.91, 0.12, 2.68, 0.14),
                    (0.25, 2.89, 0.11, 2.66, 0.13),
                    (0.7, 2.74, 0.08, 2.56, 0.11),
                    (0.96, 2.66, 0.1, 2.5, 0.13),
                ],
                CARBON,
                level,
            )
        ),
        mirrored(
            aerofoil(
                [
                    (0.1, 2.68, 0.15, 2.54, 0.21),
                    (0.4, 2.63, 0.14, 2.47, 0.22),
                    (0.75, 2.55, 0.12, 2.42, 0.19),
                    (0.96, 2.51, 0.13, 2.4, 0.17),
                ],
                TRIM,
                level,
            )
        ),
        mirrored(
            skin(
                [
                    [(2.67, 0.93, 0.09), (2.36, 0.93, 0.09)],
                    [(2.67, 0.97, 0.1), (2.36, 0.98, 0.1)],
                    [(2.56, 0.97, 0.27), (2.34, 0.995, 0.34)],
                ],
                PAINT,
                level.steps,
            )
        ),
        *_rear_wing_of_2023(level),
        _halo(eye_m, level),
        wishbones(1.96, (0.13, 0.32, 0.52), (0.68, 0.27, 0.48), level),
        wishbones(-1.64, (0.1, 0.2, 0.43), (0.6, 0.22, 0.5), level),
        _rain_lamp(-2.57, 0.31),
        *_seated(OF_2023, level),
    ]
    if level:
        parts += [
            mirrored(
                aerofoil(
                    [
                        (0.11, 2.54, 0.22, 2.42, 0.31),
                        (0.4, 2.48, 0.225, 2.36, 0.33),
                        (0.75, 2.43, 0.195, 2.35, 0.27),
                        (0.96, 2.41, 0.175, 2.35, 0.21),
                    ],
                    PAINT,
                    level,
                )
            ),
            fin(0, [(-0.6, 0.86), (-1.3, 0.8), (-1.7, 0.56), (-1.2, 0.6)], TRIM),
            shaded(
                0.3,
                mirrored(
                    skin(
                        [
                            [(x, 0.2, z + 0.04), (x, 0.7, z), (x, 0.8, z - 0.03), (x, 0.8, 0.06)]
                            for x, z in ((1.25, 0.28), (0.9, 0.24), (0.3, 0.09))
                        ],
                        CARBON,
                        level.steps,
                    )
                ),
            ),
            _diffuser((-1.3, -2.15), 0.38, 0.3, level),
            cockpit.door_mirrors((0.95, 0.46, 0.715), (0.08, 0.029), level),
            mirrored(tube([(0.98, 0.22, 0.6), (0.98, 0.4, 0.7)], 0.014, CARBON, 4, 0.4)),
        ]
    if level == Level.CLOSE:
        brow = [
            [(2.0 + dx, y, z) for y in (0.645, 0.8)]
            for dx, z in ((0.16, 0.7), (0.02, 0.76), (-0.14, 0.735))
        ]
        parts += [
            *_aerials(1.55, 0.6, (-0.14, 0, 1.0)),
            mirrored(
                jointed(
                    np.concatenate(
                        [
                            skin(brow, CARBON, 3),
                            fin(
                                0.645,
                                [
                                    (2.16, 0.7),
                                    (2.02, 0.74),
                                    (1.86, 0.735),
                                    (1.94, 0.5),
                                    (2.08, 0.5),
                                ],
                                CARBON,
                            ),
                        ]
                    ),
                    Role.LINK,
                    (1, 0, 0),
                )
            ),
            mirrored(tube([(0.86, 0.5, 0.59), (0.98, 0.5, 0.69)], 0.014, CARBON, 4, 0.4)),
            mirrored(
                *(
                    fin(y_m, [(1.3, 0.07), (1.25, 0.28), (0.9, 0.22), (0.8, 0.07)], CARBON)
                    for y_m in (0.35, 0.52, 0.67)
                )
            ),
            tube([(-1.7, 0, 0.48), (-2.2, 0, 0.52)], 0.055, _EXHAUST, 12),
        ]
    return parts


OF_2000 = BodyStyle(
    "2000",
    _of_2000,
    axles_m=(1.75, -1.32),
    width_m=1.8,
    wheels=WheelStyle(0.33, (0.32, 0.38), 0.54, 10, 4, (0.6, 0.58, 0.54, 1.5), dish=0.22),
    eye_m=(-0.02, 0.0, 0.8),
    airbox_m=(-0.55, 0.0, 1.2),
    hub_m=(0.45, 0.0, 0.605),
    column_rad=0.2,
    waist_m=0.55,
)
OF_2023 = BodyStyle(
    "2023",
    _of_2023,
    axles_m=(1.96, -1.64),
    width_m=2.0,
    wheels=WheelStyle(0.355, (0.34, 0.43), 0.68, 0, finish=CARBON, dish=0.04),
    eye_m=(0.22, 0.0, 0.8),
    airbox_m=(-0.3, 0.0, 1.2),
    hub_m=(0.69, 0.0, 0.605),
    column_rad=0.2,
    waist_m=0.6,
)
