"""The speeds that a simulated driver plans: the ideal lap's ceiling, with grip in reserve.

They are planned once for a fresh car, and again for a table of other grips and efforts of braking.
A driver looks up the share of the fresh car's speed that suits it now.
"""

import math

import numpy as np

from rig.base.jit import clamp, inline, ramp, subroutine
from rig.base.records import Floats
from rig.planning.ideal_lap import ceilings_mps
from rig.planning.line_ground import LineGround
from rig.world.state import Entrant, Lanes
from vehicle.model import Model

TRUSTED_LEVEL = 0.85  # it drives as if a lower level of an aid were none
RACING_LINE = -1  # among the courses, of which the others are lanes

_GRIPS = (1.2, 1.0, 0.87, 0.74, 0.6, 0.47, 0.35, 0.24, 0.14, 0.06)  # as shares of a fresh car's
_BRAKINGS = (0.7, 1.0, 1.4, 2.2)  # as shares of the braking that goes with that grip
CASES = [(grip, braking) for grip in _GRIPS for braking in _BRAKINGS]
_FRESH = (1.0, 1.0)


def planned_mps(car: Model, ground: LineGround) -> Floats:
    """Returns the most speed that the driver of a fresh car allows itself at each station."""
    return plans_mps(car, ground, [_FRESH])[0]


def split_plans(every_mps: Floats) -> tuple[Floats, Floats]:
    """Returns a fresh car's plan, and each case's share of it, squared: [station, case]."""
    fresh_mps = every_mps[CASES.index(_FRESH)]
    return fresh_mps, np.ascontiguousarray(((every_mps / fresh_mps) ** 2).T, np.float32)


def plans_mps(car: Model, ground: LineGround, cases: list[tuple[float, float]]) -> Floats:
    """Returns the planned speeds for each case of grip and braking."""
    cornering, braking = 0.965, 0.96
    if min(car.aids.abs, car.aids.traction_control, car.aids.overrun_control) < TRUSTED_LEVEL:
        cornering, braking = 0.93, 0.78
    # The more load a car moves, the sooner its tail steps out.
    pitching = min(car.chassis.transfer_kg / car.chassis.mass_kg, 0.3)
    shares = cornering * (1 - 0.35 * pitching), braking * (1 - 0.9 * pitching)
    return ceilings_mps(car, ground, shares, cases)


@inline
def choose_plan(car: Entrant) -> None:
    """Finds the place in the table for the grip that a driver feels and the share that it uses."""
    style, plan = car.pilot.style, car.pilot.plan
    # Even a slow driver takes a kink flat out.
    cornering = 1 - style.cornering_lost * (1 - 0.3 * ramp(car.state.body.vx_mps, 35.0, 80.0))
    grip = clamp(car.pilot.feel.grip * cornering, _GRIPS[-1], _GRIPS[0])
    braking = clamp((1 - style.braking_lost) / cornering, _BRAKINGS[0], _BRAKINGS[-1])
    row = column = 0
    while grip < _GRIPS[row + 1]:
        row += 1
    while braking > _BRAKINGS[column + 1]:
        column += 1
    plan.is_adapted, plan.case = grip != 1 or braking != 1, row * len(_BRAKINGS) + column
    plan.to_less_grip = (1 / grip - 1 / _GRIPS[row]) / (1 / _GRIPS[row + 1] - 1 / _GRIPS[row])
    plan.to_more_braking = (braking - _BRAKINGS[column]) / (
        _BRAKINGS[column + 1] - _BRAKINGS[column]
    )


@inline
def speed_share(car: Entrant, lanes: Lanes, course: int, station: int) -> float:
    """Returns the share of a fresh car's planned speed that this driver plans."""
    if not (car.pilot.plan.is_adapted and len(lanes.squared_shares)):
        return 1.0
    return adapted_share(car, lanes.squared_shares[car.model, course, station])


@subroutine
def adapted_share(car: Entrant, squares: Floats) -> float:
    """Returns a driver's share of the planned speed, from one station's row of the table.

    It uses that v² is linear in the braking, and 1/v² in 1/grip, even with downforce.
    """
    plan = car.pilot.plan
    more, less, harder = plan.case, plan.case + len(_BRAKINGS), plan.to_more_braking
    with_more = squares[more] + harder * (squares[more + 1] - squares[more])
    with_less = squares[less] + harder * (squares[less + 1] - squares[less])
    return math.sqrt(
        with_more * with_less / (with_less + plan.to_less_grip * (with_more - with_less))
    )
