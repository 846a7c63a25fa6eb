"""A few laps through the real tick, which show how each compound wears and what fuel costs.

A stint is not driven whole. After each lap, the tyres are worn on by many laps at that lap's rate.
"""

import math
from typing import NamedTuple

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats
from rig.simulation.scenario import Scenario
from rig.simulation.stints import StintDriver, StintLap
from rig.strategy.race_model import MOST_LAPS
from rig.world.state import World
from vehicle.parts.tread import CLIFF_FROM_WEAR
from vehicle.per_wheel import PerWheel

# The worst tyre's, in the middle of each lap that is driven
_WEARS = (0.6 * CLIFF_FROM_WEAR, *np.linspace(CLIFF_FROM_WEAR, 1, 4))


class StintProbe(NamedTuple):
    """Some laps of one set of tyres, all with the same fuel."""

    ages: Floats
    laps_s: Floats
    first_wear: Floats  # of each tyre, in its first lap
    life_laps: float  # until its worst tyre begins to fall away


class FuelProbe(NamedTuple):
    lap_kg: float
    time_share_per_kg: float
    wear_share_per_kg: float


class Prober:
    """It drives a race's first lap. Each probe carries on from there, in a world of its own."""

    def __init__(self, scenario: Scenario, compound: str) -> None:
        self._driver = StintDriver(scenario)
        self._world = self._driver.world(compound)
        if not (lap := next(self._driver.drive(self._world), None)):
            problem = f"cannot finish a lap of {scenario.circuit.spec.name} on {compound} tyres"
            raise InputError(f"The {scenario.car.name}", problem, "See how with `rig lap`.")
        self.first_lap, self.start_fuel_kg = lap, self._driver.start_fuel_kg
        self.first_lap_kg = self.start_fuel_kg - lap.fuel_kg

    def stint(self, compound: str, fuel_kg: float, laps: int, hopeless_s: float) -> StintProbe:
        """Drives a new set to an age of `laps`, or until it loses `hopeless_s` in a lap."""
        world, age, wear, first_wear = self._refitted(compound), 1, np.zeros(4), np.zeros(4)
        ages, laps_s, wears = list[int](), list[float](), [0.0]
        while lap := self._lap(world, fuel_kg, wear):
            rate, wear = np.subtract(lap.wear, wear), np.array(lap.wear)
            ages, laps_s, wears = [*ages, age], [*laps_s, lap.time_s], [*wears, wear.max()]
            first_wear = wear if age == 1 else first_wear
            is_hopeless = (wear - rate).max() > _WEARS[-2] and lap.time_s > min(laps_s) + hopeless_s
            if age >= laps or is_hopeless or (wear - rate).min() >= 1:
                break
            step = min(_laps_to_skip(age, wear, rate, wears.count(1)) + 1, laps - age)
            age, wear = age + step, np.minimum(wear + (step - 1) * rate, 1)
        else:  # the car cannot lap on what is left of them
            ages, laps_s, wears = [*ages, age], [*laps_s, 4 * self.first_lap.time_s], [*wears, 1.0]
        life = np.interp(CLIFF_FROM_WEAR, wears, [0, *ages], right=math.inf)
        return StintProbe(np.array(ages), np.array(laps_s), first_wear, float(life))

    def fuel(self, compound: str, least_kg: float, most_kg: float) -> FuelProbe:
        """Drives a lap of new tyres with each load."""
        loads_kg = (least_kg, most_kg) if most_kg - least_kg > 1 else ()
        laps = [self._lap(self._refitted(compound), one_kg, np.zeros(4)) for one_kg in loads_kg]
        light, heavy = laps or (None, None)
        if not (light and heavy):
            return FuelProbe(self.first_lap_kg, 0.0, 0.0)
        lap_kg = (least_kg + most_kg + self.first_lap_kg - light.fuel_kg - heavy.fuel_kg) / 2
        of_time = math.log(heavy.time_s / light.time_s)
        of_wear = math.log(max(heavy.wear) / max(light.wear)) if max(light.wear) else 0.0
        return FuelProbe(lap_kg, of_time / (most_kg - least_kg), of_wear / (most_kg - least_kg))

    def _refitted(self, compound: str) -> World:
        """Returns a copy of the world at the end of the first lap, with new tyres."""
        old = self._world
        pits = old.pits._replace(layout=old.pits.layout.copy())
        world = old._replace(cars=old.cars.copy(), rules=old.rules.copy(), pits=pits)
        self._driver.refit(world, compound)
        return world

    def _lap(self, world: World, fuel_kg: float, wear: Floats) -> StintLap | None:
        """Drives a lap that has `fuel_kg` at its middle."""
        self._driver.set_state(world, fuel_kg + self.first_lap_kg / 2, PerWheel(*wear))
        return next(self._driver.drive(world), None)


def _laps_to_skip(age: int, wear: Floats, rate: Floats, spent_laps: int) -> int:
    """Returns the laps between one that has just been driven and the next that is worth driving."""
    worn, lap_wear = wear.max(), rate[wear.argmax()]
    if age < 3:  # the tyres are still warming
        return 0
    if spent_laps:  # one tyre is worn out, and the others follow in their own time
        return age * (spent_laps - 1) ** 2 // 5
    if not lap_wear:
        return MOST_LAPS
    target = next((one for one in _WEARS if one > worn + lap_wear / 2), 1.0)
    return max(round(float((target - worn) / lap_wear) - 0.5), 0)
