"""Who should leave first: how near divers of different fall rates come, for each order and wind."""

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.lab.jump import STEP_S, Jump
from rig.lab.jump_spec import Diver, JumpSpec

WIND_SHARES = (-1.0, -0.5, 0.0, 0.5, 1.0, 1.5)  # of the file's wind


class Separation(NamedTuple):
    """Across the ground, since a diver who is above another is not safely apart."""

    order: tuple[str, ...]
    wind_share: float
    least_m: float  # between any two in free fall
    at_opening_m: float  # between the places where they pull


def separations(spec: JumpSpec) -> list[Separation]:
    found = []
    for share in WIND_SHARES:
        winds = tuple(
            (altitude_m, share * east, share * north)
            for altitude_m, east, north in spec.drop_zone.wind_mps
        )
        zone = spec.drop_zone.model_copy(update={"wind_mps": winds})
        windy = spec.model_copy(update={"drop_zone": zone})
        falls = [_free_fall(windy, diver) for diver in spec.divers]
        apart_m = Jump(windy, spec.divers[0]).velocity_mps * spec.aircraft.exit_interval_s
        later = round(spec.aircraft.exit_interval_s / STEP_S)
        for order in permutations(range(len(falls))):
            least_m = opening_m = np.inf
            for (first, one), (second, other) in combinations(enumerate(order), 2):
                ahead, behind = falls[one], falls[other] + (second - first) * apart_m
                both = ahead[(second - first) * later :][: len(behind)]
                least_m = np.hypot(*(both - behind[: len(both)]).T[:2]).min(initial=least_m)
                opening_m = min(opening_m, float(np.hypot(*(ahead[-1] - behind[-1])[:2])))
            names = tuple(spec.divers[n].name for n in order)
            found.append(Separation(names, share, float(least_m), opening_m))
    return found


def _free_fall(spec: JumpSpec, diver: Diver) -> Floats:
    jump = Jump(spec, diver, opener=False)
    jump.pull()
    path = [jump.place_m]
    while jump.altitude_m > diver.pull_m:
        jump.step()
        path.append(jump.place_m)
    return np.array(path)
