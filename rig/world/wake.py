"""The downforce that a car loses in the wake of another.

Formula 1's own simulations gave a loss of 47 % at 10 m and 35 % at 20 m, from nose to nose, for the
cars of 2021, and of 18 % at 10 m for those of 2022. This wake lies between the two.
"""

import math

from rig.base.jit import clamp, inline
from rig.base.records import Records
from rig.world.state import Entrant
from track.path import gap_along_m
from track.stations import RoadStation
from vehicle.model import Model

AXLE_SHARES = 1.25, 0.8  # of the whole car's loss: the front wing meets the wake first
WAKE_M = 120.0
_AT_THE_TAIL, _FADES_IN_M = 0.3, 20.0
_SPREAD = 0.015  # how far it widens to each side, for each metre


@inline
def dirty_air(
    cars: Records[Entrant], index: int, models: Records[Model], road: Records[RoadStation]
) -> float:
    """Returns the share of a car's downforce that the strongest wake takes away."""
    car, most = cars[index], 0.0
    for number in range(len(cars)):
        other = cars[number]
        ahead_m = gap_along_m(road, car.distance_m, other.distance_m)
        if 0 < ahead_m < WAKE_M:
            chassis = models[other.model].chassis
            clear_m = max(ahead_m - chassis.length_m, 0.0)
            aside = (other.left_m - car.left_m) / (chassis.width_m + _SPREAD * clear_m)
            moving = clamp(other.state.body.vx_mps / max(car.state.body.vx_mps, 1.0), 0.0, 1.0)
            behind = min(ahead_m / chassis.length_m, 1.0)  # a car alongside has clean air
            share = max(1 - aside * aside, 0.0) * moving * behind
            most = max(most, _AT_THE_TAIL * math.exp(-clear_m / _FADES_IN_M) * share)
    return most
