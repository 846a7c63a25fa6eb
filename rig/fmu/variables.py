"""An FMU's variables, which take their names, units and meanings from the channels."""

from typing import NamedTuple

from rig.api.checks import START_LIMITS
from rig.base.records import layout
from rig.simulation.open_loop import INPUT_RANGES
from rig.world.channels import Row, meanings, unit_of
from rig.world.modes import MOST_WEAR
from rig.world.wheel_inputs import missing_motors
from vehicle.model import Model
from vehicle.per_wheel import WHEELS

# The grip under each wheel does the job of a study's loss of grip.
CONTROLS = tuple(name for name in INPUT_RANGES if not name.startswith("grip_loss"))

# Each of our units, as FMI spells it and as powers of the SI's
UNITS: dict[str, tuple[str, dict[str, float]]] = {
    "s": ("s", {"s": 1}),
    "m": ("m", {"m": 1}),
    "m/s": ("m/s", {"m": 1, "s": -1}),
    "m/s²": ("m/s2", {"m": 1, "s": -2}),
    "rad": ("rad", {"rad": 1}),
    "rad/s": ("rad/s", {"rad": 1, "s": -1}),
    "rpm": ("rpm", {"rad": 1, "s": -1, "factor": 0.10471975511965977}),
    "N": ("N", {"kg": 1, "m": 1, "s": -2}),
    "N·m": ("N.m", {"kg": 1, "m": 2, "s": -2}),
    "kg": ("kg", {"kg": 1}),
    "J": ("J", {"kg": 1, "m": 2, "s": -2}),
    "W": ("W", {"kg": 1, "m": 2, "s": -3}),
    "°C": ("degC", {"K": 1, "offset": 273.15}),
    "": ("1", {}),
}

_MEANINGS_HERE = {
    "time_s": "Time since the start",
    "x_m": "Position of the centre of gravity along the map's x axis",
    "y_m": "Position of the centre of gravity along the map's y axis",
    "yaw_rad": "Heading, anticlockwise from the map's x axis. It keeps counting past a whole turn",
    "height_m": "Height of the road under the centre of gravity",
    "paddle": "A change to +1 asks for one upshift, and a change to −1 for one downshift",
}
_FARTHEST_M, _HIGHEST_M = 1e8, 1e4


class Variable(NamedTuple):
    name: str
    causality: str
    description: str
    start: float = 0.0  # these three are of inputs and parameters
    least: float = 0.0
    most: float = 0.0

    @property
    def unit(self) -> str:
        return UNITS[unit_of(self.name)][0]

    @property
    def is_whole(self) -> bool:
        return self.name in meanings(Row) and layout(Row)[self.name].kind != "f"

    @property
    def variability(self) -> str:
        if self.causality == "parameter":
            return "fixed"
        return "discrete" if self.is_whole else "continuous"


def name_at_wheel(field: str) -> str:
    """Returns a channel's name for a field such as height_m_front_left: its unit goes last."""
    quantity, has_unit, wheel = field.partition("_m_")
    return f"{quantity}_{wheel}_m" if has_unit else field


def parameters() -> list[Variable]:
    wear = "Scales the use of tyres and fuel. At 0, nothing heats, wears or burns"
    start = [
        Variable(name, "parameter", meaning, 0.0, -float(most), float(most))
        for name, most, meaning in (
            (
                "speed_mps",
                START_LIMITS["speed_mps"],
                "Speed at the start; negative rolls backwards",
            ),
            ("start_x_m", _FARTHEST_M, "x_m at the start"),
            ("start_y_m", _FARTHEST_M, "y_m at the start"),
            ("start_yaw_rad", 1000, "yaw_rad at the start"),
        )
    ]
    return [*start, Variable("wear", "parameter", wear, 0.0, 0.0, float(MOST_WEAR))]


def inputs(model: Model) -> list[Variable]:
    lock_rad = model.chassis.lock_rad
    ranges = INPUT_RANGES | {"steer_rad": (-lock_rad, lock_rad)}
    ranges["gear_lever"] = (-1, model.manual.top_gear) if model.manual.top_gear else (0, 0)
    ranges |= dict.fromkeys(missing_motors(model), (0, 0))
    controls = [
        Variable(name, "input", _meaning(name), 0.0, *map(float, ranges[name])) for name in CONTROLS
    ]
    road = (
        ("grip_{}", "Grip under the {} wheel, as a share of dry asphalt's", 1.0, 0.0, 3.0),
        ("height_{}_m", "Height of the road under the {} wheel", 0.0, -_HIGHEST_M, _HIGHEST_M),
        ("slope_x_{}", "The road's rise for each metre of x, at the {} wheel", 0.0, -1.0, 1.0),
        ("slope_y_{}", "The road's rise for each metre of y, at the {} wheel", 0.0, -1.0, 1.0),
    )
    return controls + [
        Variable(name.format(wheel), "input", meaning.format(wheel.replace("_", " ")), *numbers)
        for name, meaning, *numbers in road
        for wheel in WHEELS
    ]


def outputs(channels: list[str]) -> list[Variable]:
    """Returns these channels, and where the wheels are, so that a host can look its road up."""
    place = "Where the {} wheel meets the road, along the map's {} axis"
    return [Variable(name, "output", _meaning(name)) for name in channels] + [
        Variable(f"{axis}_{wheel}_m", "output", place.format(wheel.replace("_", " "), axis))
        for axis in "xy"
        for wheel in WHEELS
    ]


def _meaning(channel: str) -> str:
    text = _MEANINGS_HERE.get(channel) or meanings(Row)[channel].removeprefix("Input: ")
    return text[0].upper() + text[1:]
