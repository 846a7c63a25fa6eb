"""A Formula Student car and a kart."""

from rig.view.scene.bodies import cockpit, driver
from rig.view.scene.bodies.body import BodyStyle
from rig.view.scene.bodies.formula import end_plate, lettered_wing, wishbones
from rig.view.scene.bodies.panel import Panel, from_above, from_ahead, from_the_side, oblong
from rig.view.scene.bodies.shapes import (
    Level,
    aerofoil,
    blob,
    curve,
    hull,
    moved,
    pipe,
    plate,
    pod,
    tube,
)
from rig.view.scene.bodies.wheels import WheelStyle
from rig.view.scene.car_parts import (
    ALLOY,
    BLACK,
    BRAKE_LAMP,
    CARBON,
    PAINT,
    PLASTIC,
    TRIM,
    Finish,
    Part,
    box,
    mirrored,
    shaded,
)

_GOLD: Finish = (0.8, 0.62, 0.3, 1.5)
_STEEL: Finish = (0.42, 0.42, 0.44, 1.4)
_FRAME: Finish = (*TRIM[:3], 0.8)


def _student(level: Level) -> list[Part]:
    eye_m = STUDENT.eye_m
    tub = Panel(
        hull(
            [
                (1.4, 0.04, 0.17, 0.06, 0.21, 0.04, 0.25),
                (1.28, 0.1, 0.13, 0.14, 0.24, 0.1, 0.37),
                (0.95, 0.16, 0.09, 0.2, 0.3, 0.17, 0.51),
                (0.55, 0.18, 0.05, 0.24, 0.33, 0.2, 0.6),
                (0.3, 0.2, 0.04, 0.28, 0.32, 0.25, 0.58),
                (0.05, 0.22, 0.04, 0.31, 0.3, 0.29, 0.5),
                (-0.3, 0.24, 0.04, 0.32, 0.3, 0.29, 0.54),
                (-0.5, 0.22, 0.04, 0.3, 0.3, 0.24, 0.62),
                (-0.8, 0.18, 0.06, 0.23, 0.25, 0.18, 0.46),
                (-1.0, 0.14, 0.1, 0.18, 0.24, 0.14, 0.38),
            ],
            PAINT,
            (1, 2, 4)[level],
        ),
        level,
    )
    side = Panel(
        pod(
            [
                (0.3, 0.28, 0.07, 0.52, 0.07, 0.54, 0.26, 0.28, 0.3),
                (0.22, 0.26, 0.05, 0.58, 0.05, 0.58, 0.33, 0.26, 0.38),
                (-0.2, 0.26, 0.05, 0.6, 0.05, 0.58, 0.32, 0.26, 0.38),
                (-0.5, 0.24, 0.05, 0.44, 0.05, 0.42, 0.2, 0.24, 0.26),
            ],
            PAINT,
            level.steps,
        ),
        level,
    )
    if level:
        opening = [
            (-0.4, -0.1),
            (-0.4, 0.17),
            (-0.25, 0.23),
            (0.2, 0.21),
            (0.36, 0.14),
            (0.36, -0.1),
        ]
        floor, border = tub.cut(from_above(0.4, opening, 0.08))
        tub.sink(floor, border, (0, 0, -0.36), PLASTIC, 0.55)
        tub.edge(border, 0.025, PLASTIC)
        tub.letter(from_the_side(0.1, oblong((0.68, 0.36), (0.3, 0.5))))
        side.intake(from_ahead(0.2, oblong((0.33, 0.52), (0.1, 0.27)), 0.04), 0.1)
        side.letter(from_the_side(0.45, oblong((0.17, -0.35), (0.12, 0.26))), 0)
    parts = [
        mirrored(tub.joined(), side.joined()),
        mirrored(
            aerofoil([(0, 1.47, 0.06, 1.15, 0.08), (0.66, 1.47, 0.06, 1.15, 0.08)], CARBON, level)
        ),
        mirrored(
            aerofoil([(0.24, 1.2, 0.09, 1.05, 0.22), (0.66, 1.2, 0.09, 1.05, 0.22)], TRIM, level)
        ),
        end_plate(
            0.665, [(1.47, 0.04), (1.47, 0.14), (1.25, 0.26), (1.03, 0.26), (1.03, 0.04)], level
        ),
        mirrored(
            aerofoil([(0, -0.7, 0.88, -1.15, 0.88), (0.46, -0.7, 0.88, -1.15, 0.88)], CARBON, level)
        ),
        lettered_wing(
            [(0, -1.24, 0.98, -1.37, 1.17), (0.46, -1.24, 0.98, -1.37, 1.17)], TRIM, level, 0
        ),
        end_plate(
            0.465,
            [
                (-0.66, 0.78),
                (-0.66, 1.0),
                (-0.9, 1.19),
                (-1.42, 1.19),
                (-1.42, 0.85),
                (-1.2, 0.66),
                (-0.8, 0.66),
            ],
            level,
            oblong((-0.85, -1.33), (0.8, 1.1)),
        ),
        mirrored(
            pipe(
                [(-0.36, 0.27, 0.45), (-0.4, 0.17, 0.9), (-0.42, 0.12, 1.06), (-0.42, 0, 1.06)],
                0.015,
                _STEEL,
                level,
            )
        ),
        wishbones(0.79, (0.16, 0.14, 0.32), (0.53, 0.12, 0.3), level),
        wishbones(-0.75, (0.16, 0.14, 0.32), (0.53, 0.12, 0.3), level),
        box((-1.02, -0.99), (-0.07, 0.07), (0.29, 0.33), BRAKE_LAMP),
        driver.helmet(eye_m, level),
        driver.torso(eye_m, 0.45, level),
    ]
    if level:
        parts += [
            mirrored(
                aerofoil(
                    [(0, -1.1, 0.9, -1.28, 0.98), (0.46, -1.1, 0.9, -1.28, 0.98)], CARBON, level
                )
            ),
            mirrored(
                *(
                    tube(ends, 0.011, _STEEL, 4 * level)
                    for ends in (
                        [(-0.41, 0.13, 0.98), (-0.8, 0.16, 0.42)],
                        [(-0.9, 0.13, 0.38), (-1.05, 0.2, 0.86)],
                        [(-0.75, 0.15, 0.45), (-0.85, 0.2, 0.86)],
                    )
                )
            ),
            blob((-0.39, 0, 0.76), (0.035, 0.11, 0.13), PLASTIC, level),
            shaded(
                0.45,
                mirrored(
                    plate(
                        [
                            (0.45, 0, 0.035),
                            (0.4, 0.62, 0.035),
                            (-0.5, 0.62, 0.035),
                            (-0.55, 0.45, 0.035),
                            (-1.1, 0.4, 0.035),
                            (-1.1, 0, 0.035),
                        ],
                        CARBON,
                    )
                ),
            ),
            cockpit.racing_wheel(level),
            driver.arms(0.13, eye_m, STUDENT.hub_m, STUDENT.column_rad, level),
        ]
    if level == Level.CLOSE:
        parts.append(
            driver.legs([(-0.05, 0.09, 0.2), (0.38, 0.08, 0.38), (0.8, 0.06, 0.25)], level)
        )
    return parts


def _kart(level: Level) -> list[Part]:
    eye_m, small = KART.eye_m, Level(max(level - 1, 0))
    nose = hull(
        [
            (1.0, 0.26, 0.06, 0.3, 0.08, 0.26, 0.11),
            (0.96, 0.44, 0.04, 0.5, 0.09, 0.42, 0.15),
            (0.82, 0.52, 0.04, 0.56, 0.12, 0.48, 0.23),
            (0.77, 0.5, 0.05, 0.54, 0.12, 0.47, 0.22),
        ],
        PAINT,
        level.steps,
    )
    side = Panel(
        pod(
            [
                (0.42, 0.44, 0.06, 0.56, 0.06, 0.56, 0.13, 0.44, 0.15),
                (0.34, 0.4, 0.04, 0.65, 0.04, 0.64, 0.17, 0.4, 0.2),
                (-0.2, 0.42, 0.04, 0.68, 0.04, 0.67, 0.2, 0.42, 0.23),
                (-0.28, 0.44, 0.05, 0.66, 0.05, 0.65, 0.19, 0.44, 0.22),
            ],
            PAINT,
            level.steps,
        ),
        level,
    )
    panel = Panel(
        mirrored(
            hull(
                [
                    (0.84, 0.05, 0.19, 0.07, 0.2, 0.05, 0.22),
                    (0.7, 0.09, 0.27, 0.12, 0.29, 0.08, 0.35),
                    (0.52, 0.1, 0.43, 0.13, 0.44, 0.09, 0.49),
                    (0.44, 0.07, 0.51, 0.09, 0.52, 0.06, 0.54),
                ],
                TRIM,
                level.steps,
            )
        ),
        level,
    )
    if level:
        side.letter(from_the_side(0.55, oblong((0.26, -0.2), (0.07, 0.18))), 0)
        panel.letter(from_ahead(0, oblong((-0.1, 0.1), (0.33, 0.47))))
    parts = [
        mirrored(nose, side.joined()),
        panel.joined(),
        blob((-0.76, 0, 0.14), (0.08, 0.67, 0.07), PLASTIC, level, 0.3),
        shaded(
            0.4,
            plate(
                [(x, y, 0.04) for x, y in ((0.75, 0.2), (0.75, -0.2), (-0.1, -0.28), (-0.1, 0.28))],
                _STEEL,
            ),
        ),
        driver.legs([(-0.12, 0.1, 0.15), (0.3, 0.2, 0.37), (0.68, 0.13, 0.13)], level),
        blob((-0.36, 0, 0.24), (0.07, 0.21, 0.22), CARBON, level, 0.6, -0.45),
        tube([(-0.45, -0.55, 0.137), (-0.45, 0.55, 0.137)], 0.022, _STEEL, 3 + 3 * level),
        blob((-0.25, -0.34, 0.2), (0.11, 0.07, 0.12), _STEEL, level, 0.4),
        driver.helmet(eye_m, level),
        driver.torso(eye_m, 0.25, level),
    ]
    if level:
        parts += [
            mirrored(
                pipe(
                    [
                        (0.8, 0, 0.06),
                        (0.8, 0.22, 0.06),
                        (0.55, 0.3, 0.06),
                        (0.3, 0.2, 0.05),
                        (-0.1, 0.32, 0.05),
                        (-0.72, 0.32, 0.07),
                    ],
                    0.016,
                    _FRAME,
                    level,
                )
            ),
            mirrored(
                tube(
                    [(0.58, 0.2, 0.06), (0.6, 0.42, 0.1), (0.6, 0.52, 0.137)],
                    0.016,
                    _FRAME,
                    4 * level,
                ),
                tube([(0.1, 0.28, 0.06), (0.1, 0.45, 0.1)], 0.012, _STEEL),
            ),
            tube([(0.62, 0, 0.06), KART.hub_m], 0.011, _STEEL, 4 * level),
            mirrored(blob((0.72, 0.13, 0.16), (0.04, 0.045, 0.1), BLACK, small, 0.7, 0.3)),
            cockpit.round_wheel(0.15, level, 0.04),
            cockpit.on_the_wheel(cockpit.display((-0.012, 0, 0.075), 0.05)),
            driver.arms(0.15, eye_m, KART.hub_m, KART.column_rad, level),
        ]
    if level == Level.CLOSE:
        exhaust = curve(
            [
                (-0.33, -0.34, 0.26, 0.02),
                (-0.56, -0.36, 0.28, 0.03),
                (-0.6, -0.1, 0.28, 0.06),
                (-0.6, 0.15, 0.28, 0.045),
                (-0.6, 0.36, 0.28, 0.015),
            ],
            4,
        )
        parts += [
            tube(exhaust[:, :3], exhaust[:, 3], _STEEL, 12),
            *(
                blob((-0.25, -0.34, z_m), (0.075, 0.075, 0.004), ALLOY, small, 0.4)
                for z_m in (0.33, 0.345, 0.36)
            ),
            moved(box((-0.015, 0.015), (-0.1, 0.1), (0, 0.34), _STEEL), (-0.1, 0.36, 0.1), -0.5),
            blob((0.36, 0, 0.14), (0.12, 0.08, 0.09), (0.85, 0.85, 0.78, 0.5), level),
        ]
    return parts


STUDENT = BodyStyle(
    "student",
    _student,
    axles_m=(0.79, -0.75),
    width_m=1.42,
    wheels=WheelStyle(0.205, (0.2, 0.2), 0.66, 6, finish=_GOLD, dish=0.25),
    eye_m=(-0.15, 0.0, 0.76),
    airbox_m=(-0.5, 0.0, 1.2),
    hub_m=(0.29, 0.0, 0.56),
    column_rad=0.25,
    waist_m=0.2,
)
KART = BodyStyle(
    "kart",
    _kart,
    axles_m=(0.6, -0.45),
    width_m=1.38,
    wheels=WheelStyle(0.137, (0.13, 0.21), 0.52, 3, finish=_GOLD, dish=0.4),
    eye_m=(-0.22, 0.0, 0.78),
    airbox_m=(-0.7, 0.0, 1.15),
    hub_m=(0.26, 0.0, 0.52),
    column_rad=0.7,
    waist_m=0.14,
)
