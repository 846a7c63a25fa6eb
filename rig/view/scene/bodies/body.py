"""What there is to know of each kind of body, at its own size."""

from collections.abc import Callable
from typing import NamedTuple

from rig.view.scene.bodies.shapes import Level
from rig.view.scene.bodies.wheels import WheelStyle
from rig.view.scene.car_parts import Part, Point


class BodyStyle(NamedTuple):
    name: str
    parts: Callable[[Level], list[Part]]
    axles_m: tuple[float, float]
    width_m: float
    wheels: WheelStyle
    eye_m: Point
    airbox_m: Point  # a camera's place above it, or else above the roof
    hub_m: Point  # of the steering wheel
    column_rad: float  # how far the top of the steering wheel leans forwards
    waist_m: float  # the height that its livery's sweep is scaled to
