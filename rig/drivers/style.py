"""How a driver who is slower than the autopilot loses its time, as people do.

It brakes sooner and more gently, takes corners more slowly, is late on the throttle and leaves some
of the road unused. On a straight it is flat out.
"""

import math

from rig.base.jit import inline, ramp
from rig.base.records import Records
from rig.drivers.lane_keeping import DECISION_S
from rig.world.state import Entrant, Habits, Mistake, Style
from track.path import station_ahead
from track.racing_line import LineStation
from track.stations import LEFT, RIGHT

_MOST_QUIRK = 0.04  # of its lost pace, that a driver's strengths move from one skill to another
_FIRST_THROTTLE = 0.08  # which any driver gives at once


@inline
def style_at(habits: Habits, pace: float) -> Style:
    """Returns the style of a driver with these habits, at this pace."""
    lost = 1 - pace
    quirk = min(lost, _MOST_QUIRK)
    return Style(
        cornering_lost=1 - (pace - 0.25 * quirk * habits.in_corners) ** 2,
        braking_lost=1 - math.sqrt(pace) * (1 - quirk * (2.0 + 1.8 * habits.on_brakes)),
        squeeze_s=4 * lost + quirk * (10 + 10 * habits.on_throttle),
        looseness=min(0.6 * lost, 0.2),
    )


@inline
def no_mistake() -> Mistake:
    return Mistake(0.0, 1.0, 0.0)


@inline
def most_throttle(car: Entrant) -> float:
    """Returns how far the pedal may now go. At speed, nobody fears to floor it."""
    squeeze_s = car.pilot.style.squeeze_s * (1 - 0.85 * ramp(car.state.body.vx_mps, 40.0, 65.0))
    if squeeze_s <= 0:
        return 1.0
    return max(car.pilot.controls.throttle, _FIRST_THROTTLE) + DECISION_S / squeeze_s


@inline
def loose_line_m(car: Entrant, line: Records[LineStation]) -> float:
    """Returns how far to the left of the racing line a driver goes, who keeps off its edges."""
    soon = station_ahead(line, car.pilot.line_station, int(0.4 * max(car.state.body.vx_mps, 0.0)))
    return car.pilot.style.looseness * (line[soon].room_m[LEFT] - line[soon].room_m[RIGHT]) / 2
