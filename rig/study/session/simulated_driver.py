"""A dry run's driver, in whom effects are planted so that a study can be tried on them.

It chooses speeds and answers. The autopilot works the controls for it.
"""

import math
import random
from typing import NamedTuple

from rig.drivers.lane_keeping import DECISION_S
from rig.study.design.tasks import Answer, Simulated
from rig.world.state import Inputs
from vehicle.units import STEP_S

_USUAL_HEADWAY_S, _USUAL_RESPONSE_S = 2.0, 1.0
_MOST_HEARD_DB = 15.0  # beyond it, as in silence, loudness is no longer believed
# As shares, at a `variation` of 1: how drivers differ, and how one driver's answers and speed do
_DRIVERS_SD, _ANSWERS_SD, _DRIFT_SD, _DRIFT_S = 0.05, 0.08, 0.012, 8.0
_DRIVERS_PACE_SD, _BLOCKS_PACE_SD = 0.025, 0.01
_PEDAL, _TURN_RAD = 0.3, math.pi


class Traits(NamedTuple):
    """One simulated driver, in one condition."""

    felt_share: float  # of the true speed
    headway_s: float
    response_s: float
    variation: float
    pace: float  # about the share of the autopilot's speed at which it takes a slow corner

    def pace_in_block(self, seed: str) -> float:
        """Returns its pace in one block of laps. The autopilot's own never varies."""
        spread = _BLOCKS_PACE_SD * self.variation if self.pace < 1 else 0.0
        return min(self.pace * random.Random(f"{seed} pace").gauss(1, spread), 1.0)


def traits_of(plan: Simulated, condition: str, heard_db: float, seed: str) -> Traits:
    """Returns the traits of a seed's driver, who hears a sound so much louder than the usual."""
    dice = random.Random(seed)
    speed, headway, response = (dice.gauss(0, _DRIVERS_SD * plan.variation) for _ in range(3))
    heard_db = min(max(heard_db, -_MOST_HEARD_DB), _MOST_HEARD_DB)
    pace = plan.pace * dice.gauss(1, _DRIVERS_PACE_SD * plan.variation) if plan.pace < 1 else 1.0
    return Traits(
        (1 + plan.percent_per_db * heard_db / 100) * math.exp(speed / 2),
        plan.headway_s.get(condition, _USUAL_HEADWAY_S) + headway * _USUAL_HEADWAY_S,
        plan.response_s.get(condition, _USUAL_RESPONSE_S) + response * _USUAL_RESPONSE_S,
        plan.variation,
        min(pace, 1.0) * (1 - plan.slower_percent.get(condition, 0.0) / 100),
    )


class SimulatedDriver:
    def __init__(self, traits: Traits, seed: str) -> None:
        self._traits, self._dice, self._drift = traits, random.Random(f"{seed} driver"), 0.0
        self._answer: Answer | None = None
        self.answer_tick = -1

    def decide(self) -> None:
        """Lets its judgement wander, for one decision."""
        kick = _DRIFT_SD * self._traits.variation * math.sqrt(2 * DECISION_S / _DRIFT_S)
        self._drift += self._dice.gauss(0, kick) - self._drift * DECISION_S / _DRIFT_S

    def speed_for_mps(self, asked_mps: float) -> float:
        """Returns the true speed that feels like the one asked for."""
        return asked_mps / self._traits.felt_share * (1 + self._drift)

    @property
    def headway_s(self) -> float:
        return self._traits.headway_s * (1 + 3 * self._drift)

    def expect(self, answer: Answer | None, tick: int) -> None:
        """Plans its answer to what began on this tick, or forgets the last."""
        spread = self._dice.gauss(1, _ANSWERS_SD * self._traits.variation)
        self._answer = answer
        delay_ticks = max(round(self._traits.response_s * spread / STEP_S), 1)
        self.answer_tick = tick + delay_ticks if answer else -1

    def act(self, tick: int, inputs: Inputs, steering_ratio: float) -> None:
        """Moves the control that gives its answer, when that is due."""
        now = self._answer if tick == self.answer_tick else None
        inputs.response |= now == "button"
        inputs.brake = _PEDAL if now in ("brake", "take-over") else 0.0
        inputs.throttle = 0.0 if now == "lift" else _PEDAL
        inputs.steer_rad = _TURN_RAD / steering_ratio if now == "steering" else 0.0
