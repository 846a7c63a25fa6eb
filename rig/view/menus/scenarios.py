"""The scenario that the menu's settings describe."""

import functools
import random
from typing import Any

from rig.settings import DrivingSettings
from rig.world.car import CarSpec, load_car
from rig.world.scenario import Scenario
from rig.world.set_ups import read_set_up, set_ups_of
from track.circuit import load_circuit

circuit_named = functools.lru_cache(maxsize=4)(load_circuit)


def car_from(driving: DrivingSettings, changes: dict[str, Any]) -> CarSpec:
    aids = ("abs", "traction_control", "overrun_control")
    overrides = {f"aids.{name}": getattr(driving, name) for name in aids}
    return load_car(driving.car, overrides | {"gearbox.paddles": driving.paddles} | changes)


def scenario_from(driving: DrivingSettings) -> Scenario:
    car, circuit = car_from(driving, {}), circuit_named(driving.track)
    rivals = (load_car(driving.rival_car),) if driving.rival_car and driving.opponents else ()
    if driving.set_up in set_ups_of(car.name, circuit.spec.name):
        rivals = rivals or (car,)
        car = car_from(driving, read_set_up(driving.set_up, car.name, circuit.spec.name))
    scenario = Scenario(
        car=car,
        circuit=circuit,
        rival_cars=rivals,
        mode=driving.mode,
        opponents=0 if driving.mode == "time-trial" else driving.opponents,
        laps=driving.race_laps if driving.mode == "race" else None,
        seed=random.randrange(1_000_000),
    )
    scenario.check()
    return scenario
