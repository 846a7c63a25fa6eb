"""Gives each car of a scenario its box, its crew and any plan."""

from typing import TYPE_CHECKING

import numpy as np

from rig.drivers.pit_route import from_entry_m
from rig.world.state import World
from vehicle.parts.consumables import COMPOUNDS, HARD, MEDIUM, SOFT

if TYPE_CHECKING:
    from rig.simulation.scenario import Scenario

_FORMULA_TYRE_CHANGE_S, _TYRE_CHANGE_S = 2.5, 10.0
_SLOWER_CREW_S = 0.3  # on average, than the driver's
_WEAR_ERROR, _WETNESS_ERROR, _LIKING_FOR_LIFE = 0.12, 0.2, 0.004
_VARIED_STARTS_FROM_M = 150e3  # of a race, times its wear
_STARTS, _START_SHARES = (SOFT, MEDIUM, HARD), (0.25, 0.55, 0.2)


def give_crews(world: World, scenario: "Scenario") -> None:
    """Readies each car for its stops, once it has its fuel."""
    lane, random = scenario.circuit.pit_lane, np.random.default_rng([scenario.seed, 4])
    for index, car in enumerate(world.cars):
        crew, spec = car.pit.crew, scenario.specs[car.model]
        crew.tank_kg = max(spec.fuel.tank_kg, car.condition.fuel_kg) if spec.burns_fuel else 0.0
        crew.tyre_change_s = _FORMULA_TYRE_CHANGE_S if spec.body == "formula" else _TYRE_CHANGE_S
        crew.chooses = scenario.grand_prix or index > 0 or not scenario.autopilot
        car.pit.filled_kg = car.condition.fuel_kg
        if index:
            crew.tyre_change_s += random.exponential(_SLOWER_CREW_S)
            errors = random.uniform(-1, 1, 3) * [_WEAR_ERROR, _WETNESS_ERROR, _LIKING_FOR_LIFE]
            crew.wear_error, crew.wetness_error, crew.liking_for_life = errors
        if lane:
            box = lane.boxes[index]
            crew.box_m = float(from_entry_m(scenario.circuit.road, lane, box.station))
            crew.box_left_m = box.left_m
    own, stints = world.cars[0].pit.crew, scenario.stints
    own.stints = len(stints)
    own.chooses &= not (stints and scenario.autopilot)
    own.compounds[: len(stints)] = [COMPOUNDS[stint.compound] for stint in stints]
    own.last_laps[: len(stints)] = np.cumsum([stint.laps for stint in stints])


def starting_compounds(scenario: "Scenario") -> list[int]:
    """Returns the tyres that each car has chosen to start on, or 0 where it leaves that open."""
    own = scenario.stints[0].compound if scenario.stints else scenario.tyres
    first = [COMPOUNDS[own.upper()] if own else 0]
    race_m = scenario.wear * (scenario.laps or 0) * scenario.circuit.length_m
    is_wet = scenario.rain or any(shower.start_s == 0 for shower in scenario.showers)
    if is_wet or race_m < _VARIED_STARTS_FROM_M or not scenario.circuit.pit_lane:
        return first + [0] * scenario.opponents
    random = np.random.default_rng([scenario.seed, 5])
    return first + random.choice(_STARTS, scenario.opponents, p=_START_SHARES).tolist()
