"""A circuit's corners, as its racing line meets them."""

from typing import Literal, NamedTuple

import numpy as np

from rig.world.scenario import Scenario
from track.path import runs_of, smooth

_WIDEST_RADIUS_M = 450.0
_LEAST_TURN_RAD = 0.25


class Corner(NamedTuple):
    """Distances run along the centre line."""

    number: int
    side: Literal["left", "right"]
    apex_m: float
    radius_m: float
    speed_mps: float  # the least on the ideal lap


def find_corners(scenario: Scenario) -> list[Corner]:
    line, speeds_mps = scenario.line, scenario.ideal_speeds_mps
    bends, found = smooth(line["curvature_per_m"], 4), []
    for sign in (1, -1):
        turning = sign * bends > 1 / _WIDEST_RADIUS_M
        for start, count in [(0, len(line))] if turning.all() else runs_of(turning):
            stations = np.arange(start, start + count) % len(line)
            if abs(bends[stations] @ line["step_m"][stations]) > _LEAST_TURN_RAD:
                apex = stations[np.argmax(sign * bends[stations])]
                apex_m = scenario.circuit.road["distance_m"][int(line["road_station"][apex])]
                found.append((float(apex_m), float(bends[apex]), float(speeds_mps[apex])))
    return [
        Corner(
            number,
            "left" if bend > 0 else "right",
            round(apex_m, 1),
            round(1 / abs(bend), 1),
            round(speed_mps, 2),
        )
        for number, (apex_m, bend, speed_mps) in enumerate(sorted(found), 1)
    ]
