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
    """What each kilogram adds, as a share."""

    of_time: float
    of_wear: float


class Prober:
    """One car that laps on and on, and is given other tyres and fuel at the line."""

    def __init__(self, scenario: Scenario, compound: str) -> None:
        self._scenario, self._driver = scenario, StintDriver(scenario)
        self.start_fuel_kg = self._driver.start_fuel_kg
        self._start(compound)
        self.lap_kg = self.start_fuel_kg - self.first_lap.fuel_kg

    def stint(self, compound: str, fuel_kg: float, laps: int) -> StintProbe:
        """Drives enough laps of a new set to know its times up to an age of `laps`."""
        self._driver.refit(self._world, compound)
        age, wear, first_wear = 1, np.zeros(4), np.zeros(4)
        ages, laps_s, wears = list[int](), list[float](), [0.0]
        while lap := self._lap(fuel_kg, wear):
            rate, wear = np.subtract(lap.wear, wear), np.array(lap.wear)
            ages, laps_s, wears = [*ages, age], [*laps_s, lap.time_s], [*wears, wear.max()]
            first_wear = wear if age == 1 else first_wear
            if age >= laps or (wear - rate).min() >= 1:
                break
            step = min(_laps_to_skip(age, wear, rate, wears.count(1)) + 1, laps - age)
            age, wear = age + step, np.minimum(wear + (step - 1) * rate, 1)
        else:  # the car cannot lap on what is left of them
            ages, laps_s, wears = [*ages, age], [*laps_s, 4 * self.first_lap.time_s], [*wears, 1.0]
            self._start(compound)
        life = np.interp(CLIFF_FROM_WEAR, wears, [0, *ages], right=math.inf)
        return StintProbe(np.array(ages), np.array(laps_s), first_wear, float(life))

    def fuel(self, compound: str, least_kg: float, most_kg: float) -> FuelProbe:
        """Drives a lap of new tyres with each load."""
        laps = []
        for fuel_kg in (least_kg, most_kg) if most_kg - least_kg > 1 else ():
            self._driver.refit(self._world, compound)
            laps.append(self._lap(fuel_kg, np.zeros(4)))
        light, heavy = laps or (None, None)
        if not (light and heavy):
            return FuelProbe(0.0, 0.0)
        filled_kg = least_kg + most_kg + self.lap_kg
        self.lap_kg = (filled_kg - light.fuel_kg - heavy.fuel_kg) / 2  # a flying lap's is truer
        of_time = math.log(heavy.time_s / light.time_s)
        of_wear = math.log(max(heavy.wear) / max(light.wear)) if max(light.wear) else 0.0
        return FuelProbe(of_time / (most_kg - least_kg), of_wear / (most_kg - least_kg))

    def _start(self, compound: str) -> None:
        self._world = self._driver.world(compound)
        self._laps = self._driver.drive(self._world)
        if not (lap := next(self._laps, None)):
            car, track = self._scenario.car.name, self._scenario.circuit.spec.name
            hint = "See how far it gets with `rig lap`."
            raise InputError(
                f"The {car}", f"cannot finish a lap of {track} on {compound} tyres", hint
            )
        self.first_lap = lap

    def _lap(self, fuel_kg: float, wear: Floats) -> StintLap | None:
        """Drives a lap that has `fuel_kg` at its middle."""
        self._driver.set_state(self._world, fuel_kg + self.lap_kg / 2, PerWheel(*wear))
        return next(self._laps, None)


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
