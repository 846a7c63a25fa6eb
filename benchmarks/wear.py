"""The `f2023`'s fuel and tyres on real circuits, which `RIG_CIRCUITS` must hold."""

import itertools

import numpy as np

from benchmarks.figures import Figure
from rig.simulation.stints import StintDriver
from tests.rig.simulation.driving import scenario
from tests.support import CIRCUITS
from vehicle.parts.tread import CLIFF_FROM_WEAR

RACE_LAPS = {
    "tum/Monza": 53,
    "surveys/Budapest": 70,
    "surveys/Sakhir": 57,
    "tum/Spa": 44,
    "tum/Suzuka": 53,
}
HALF_TANK_KG = 55


def flying_lap(driver, compound, fuel_kg, burns=False):
    return list(itertools.islice(driver.laps(compound, fuel_kg, burns=burns), 2))


def stints():
    for path, laps in RACE_LAPS.items():
        driver = StintDriver(scenario(CIRCUITS / f"{path}.csv", "f2023", wear=1, laps=laps))
        name, stint = path.partition("/")[2], driver.laps("MEDIUM", HALF_TANK_KG, burns=False)
        flying = [*itertools.takewhile(lambda lap: max(lap.wear) < CLIFF_FROM_WEAR, stint)][1:]
        times_s = [lap.time_s for lap in flying]
        first, second = flying_lap(driver, "MEDIUM", HALF_TANK_KG, burns=True)
        race_kg = laps * (first.fuel_kg - second.fuel_kg)
        yield Figure(f"{name}: fuel for a Grand Prix", race_kg, "kg", 90, 110)
        per_kg = (times_s[0] - flying_lap(driver, "MEDIUM", 5)[1].time_s) / (HALF_TANK_KG - 5)
        yield Figure(f"{name}: a kilogram's cost", per_kg, "s", 0.02, 0.04)
        per_lap = np.polyfit(range(len(times_s)), times_s, 1)[0]
        yield Figure(f"{name}: lost for each lap of a medium's age", per_lap, "s", 0.03, 0.15)
        yield Figure(f"{name}: a medium's laps before the cliff", len(flying) + 1, "", 12, 35)
        hard_s = flying_lap(driver, "HARD", HALF_TANK_KG)[1].time_s - times_s[0]
        yield Figure(f"{name}: a new hard's gap to a new medium", hard_s, "s", 0.2, 0.9)


ALL = (stints,)
