"""What a stop for tyres costs, measured by driving one."""

from dataclasses import replace
from typing import NamedTuple

from rig.base.errors import RigError
from rig.base.records import zeros
from rig.simulation.scenario import Scenario
from rig.simulation.tick import advance
from rig.world.ring_buffer import ring_buffer_in
from rig.world.state import Inputs
from vehicle.units import STEP_S

_IN_LAP = 3  # after one from rest, and one to compare with


class PitLoss(NamedTuple):
    """What a stop adds to the lap that it ends, and to the next."""

    in_lap_s: float
    out_lap_s: float

    @property
    def total_s(self) -> float:
        return self.in_lap_s + self.out_lap_s


def pit_loss(scenario: Scenario) -> PitLoss | None:
    """Returns the autopilot's loss, alone on tyres that do not age, or None without a pit lane."""
    circuit = scenario.circuit.with_pit_lane()
    if not circuit.pit_lane:
        return None
    alone = Scenario(scenario.car, circuit, laps=_IN_LAP + 1, autopilot=True, grand_prix=True)
    world, ring = replace(alone, own_line=scenario.line).world(), ring_buffer_in()
    car, laps_s = world.cars[0], []
    crew = car.pit.crew
    crew.stints, crew.last_laps[0], crew.compounds[:] = 2, _IN_LAP, car.condition.compound
    patience_ticks = round((10 * scenario.planned_s + 100) / STEP_S)
    for lap in range(1, _IN_LAP + 2):
        world.rules[0].stop_progress_m = lap * circuit.length_m + 1
        advance(world, zeros(Inputs, 1), patience_ticks, ring, False)
        laps_s.append(float(car.timing.last_lap_s))
    if not (car.timing.finish_s and car.pit.stops == 1):
        raise RigError(f"The {scenario.car.name} cannot make a pit stop at {circuit.spec.name}.")
    usual_s, in_lap_s, out_lap_s = laps_s[-3:]
    return PitLoss(in_lap_s - usual_s, out_lap_s - usual_s)
