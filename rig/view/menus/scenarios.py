"""The scenario that the menu's settings describe."""

import contextlib
import functools
import random
from dataclasses import replace
from typing import Any

from rig.base.errors import InputError
from rig.runs.bests import best_path, read_best
from rig.settings import DrivingSettings
from rig.simulation.scenario import Scenario
from rig.world.car import CarSpec, load_car
from rig.world.modes import EASIEST, GRAND_PRIX_M, HARDEST, MOST_WEAR
from rig.world.set_ups import read_set_up, set_ups_of
from track.circuit import load_circuit

_NEWCOMERS_SHARE = 0.75

circuit_named = functools.lru_cache(maxsize=4)(load_circuit)


def car_from(driving: DrivingSettings, changes: dict[str, Any]) -> CarSpec:
    chosen = driving.aids | {"gearbox.manual": False} | changes
    car = load_car(driving.car, chosen)
    if not driving.manual or car.engine.is_electric:
        return car
    aids = {f"aids.{name}": getattr(driving, name) for name in ("auto_clutch", "auto_blip")}
    return load_car(driving.car, chosen | aids | {"gearbox.manual": True})


def scenario_from(driving: DrivingSettings) -> Scenario:
    car, circuit = car_from(driving, {}), circuit_named(driving.track)
    rivals = (load_car(driving.rival_car),) if driving.rival_car and driving.opponents else ()
    if driving.set_up in set_ups_of(car.name, circuit.spec.name):
        rivals = rivals or (car,)
        car = car_from(driving, read_set_up(driving.set_up, car.name, circuit.spec.name))
    is_race = driving.mode == "race"
    scenario = Scenario(
        car=car,
        circuit=circuit,
        rival_cars=rivals,
        mode=driving.mode,
        opponents=0 if driving.mode == "time-trial" else driving.opponents,
        laps=driving.race_laps if is_race else None,
        grand_prix=is_race,
        wear=_wear(driving, circuit.length_m) if is_race else 0.0,
        tyres=driving.tyres if is_race and driving.tyres in car.tyres.listed_compounds else None,
        rain=driving.rain,
        shower=driving.shower.strip() or None,
        wind_mps=driving.wind_mps,
        wind_from_deg=driving.wind_from_deg,
        seed=random.randrange(1_000_000),
    )
    scenario.check()
    if not scenario.opponents:
        return scenario
    difficulty = driving.difficulty or suggested_difficulty(scenario)
    grid = min(driving.grid, scenario.opponents + 1) if is_race else 0
    return replace(scenario, difficulty=difficulty, grid=grid or None)


def _wear(driving: DrivingSettings, lap_m: float) -> float:
    if driving.wear != "scaled":
        return driving.wear
    return float(min(max(round(GRAND_PRIX_M / (driving.race_laps * lap_m)), 1), MOST_WEAR))


@functools.lru_cache(maxsize=2)
def suggested_difficulty(scenario: Scenario) -> int:
    """Returns the one at which the driver's best lap would be in the middle of the field."""
    dry, bests_s = replace(scenario.in_fine_weather(), tyres=None), []
    for wear in {0.0, scenario.wear}:  # qualifying and time trials have none
        with contextlib.suppress(InputError):
            if best := read_best(best_path(replace(dry, wear=wear))):
                bests_s.append(best.time_s)
    share = scenario.field.good_lap_s / min(bests_s) if bests_s else _NEWCOMERS_SHARE
    return min(max(round(100 * share), EASIEST), HARDEST)
