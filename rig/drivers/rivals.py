"""The simulated rivals: their names, pace, habits and places on the grid."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.drivers.style import style_at
from rig.world.state import AutopilotState

NAMES = (
    "You", "Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel", "Ivy", "Juniper",
    "Kapok", "Larch", "Maple", "Nettle", "Oak", "Poplar", "Quince", "Rowan", "Spruce",
)  # fmt: skip

_USUAL_SPEEDS = (0.93, 0.99)  # over a lap, as shares of the autopilot's; studies rely on them
_SPREAD, _LEAST_SPREAD = 0.03, 0.01  # of lap times, from the quickest rival's to the slowest's
GOOD_LAP_SHARE = 1.012  # of the autopilot's, so that the quickest rivals can beat a very good lap
_LOST_IN_TRAFFIC = 0.004  # the least share of a lap that racing costs
_QUALIFYING_NOISE = 0.007


class Rival(NamedTuple):
    """One simulated rival's pace and habits."""

    pace: float
    luck: float  # multiplies its qualifying lap
    reaction_s: float
    seed: int
    error_share: float
    launch_s: float
    defends: bool
    weaknesses: tuple[float, float, float]  # in corners, on the brakes and on the throttle
    aggression: float
    nerves: float


def draw_rivals(
    count: int, seed: int, difficulty: float | None, slowing_at: Callable[[float], float]
) -> list[Rival]:
    """Returns the rivals of a seed.

    With a difficulty, it tries paces on `slowing_at`, which gives a lap in the race's conditions
    over the autopilot's in a fresh car.
    """
    # A lap's mean speed goes about as the root of the pace.
    paces = np.random.default_rng(seed).uniform(*_USUAL_SPEEDS, count) ** 2
    if difficulty is not None and count:
        ranks = (np.argsort(np.argsort(-paces)) + 0.5) / count
        slower = np.maximum(
            GOOD_LAP_SHARE * 100 / difficulty * (1 + _SPREAD * (ranks - 0.5) - _LOST_IN_TRAFFIC),
            slowing_at(1.0) * (1 + _LEAST_SPREAD * ranks),
        )
        paces = _paces_for(slower / slowing_at(1.0), slowing_at)
    rng, temper = np.random.default_rng([seed, 2]), np.random.default_rng([seed, 3])
    return [
        Rival(
            pace=pace,
            luck=1 + abs(rng.normal(0, _QUALIFYING_NOISE)),
            reaction_s=0.18 + rng.gamma(2, 0.04),
            seed=int(rng.integers(1 << 62)),
            error_share=rng.uniform(0.008, 0.03),
            launch_s=max(rng.normal(0.5, 0.7), 0.0),
            defends=bool(rng.random() < 0.6),
            weaknesses=_weaknesses(temper.uniform(0, 2 * math.pi)),
            aggression=temper.uniform(0.3, 0.9),
            nerves=temper.uniform(1.5, 5.0),
        )
        for pace in paces.tolist()
    ]


def _weaknesses(angle_rad: float) -> tuple[float, float, float]:
    """Returns three that add up to 0, so that a strength always has its price."""
    first, second, third = (math.cos(angle_rad + turn * math.tau / 3) for turn in range(3))
    return first, second, third


def give_habits(pilot: AutopilotState, rival: Rival) -> None:
    """Makes a simulated driver this rival."""
    habits = pilot.habits
    habits.seed, habits.error_share = rival.seed, rival.error_share
    habits.launch_s, habits.defends = rival.launch_s, rival.defends
    habits.in_corners, habits.on_brakes, habits.on_throttle = rival.weaknesses
    habits.aggression, habits.nerves = rival.aggression, rival.nerves
    give_pace(pilot, rival.pace)


def give_pace(pilot: AutopilotState, pace: float) -> None:
    """Sets a driver's pace, and the style in which it drives at that pace."""
    pilot.pace, pilot.style = pace, style_at(pilot.habits, pace)


def _paces_for(slower: Floats, slowing_at: Callable[[float], float]) -> Floats:
    """Returns the paces whose laps take these multiples of its lap at full pace.

    A lap's time goes nearly as a power of the pace, so a few trial laps find them all.
    """
    paces, ratios = [1.0], [1.0]
    while ratios[-1] < slower.max() and len(paces) < 6:
        power = np.log(ratios[-1]) / -np.log(paces[-1]) if len(paces) > 1 else 1.0
        aim = 1.005 * (slower.max() if len(paces) > 1 else max(slower.min(), 1.02))
        paces.append(min(float(aim ** (-1 / max(power, 0.3))), paces[-1] - 0.005))
        ratios.append(slowing_at(paces[-1]) / slowing_at(1.0))
    return np.exp(np.interp(np.log(slower), np.log(ratios), np.log(paces)))


def grid_places(rivals: list[Rival], own_place: int | None, by_pace: bool) -> list[int]:
    """Returns each car's place, from the driver's on. Pole is 1, and the default is last."""
    order = list(range(1, len(rivals) + 1))
    if by_pace:
        order.sort(key=lambda car: rivals[car - 1].luck / math.sqrt(rivals[car - 1].pace))
    order.insert(len(order) if own_place is None else own_place - 1, 0)
    return [order.index(car) + 1 for car in range(len(order))]
