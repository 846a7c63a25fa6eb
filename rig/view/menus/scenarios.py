"""The scenario that the menu's settings describe."""

import functools
import random

from rig.settings import DrivingSettings
from rig.world.car import load_car
from rig.world.scenario import Scenario
from track.circuit import load_circuit

circuit_named = functools.lru_cache(maxsize=4)(load_circuit)


def scenario_from(driving: DrivingSettings) -> Scenario:
    aids = ("abs", "traction_control", "overrun_control")
    overrides = {f"aids.{name}": getattr(driving, name) for name in aids}
    scenario = Scenario(
        car=load_car(driving.car, overrides | {"gearbox.paddles": driving.paddles}),
        circuit=circuit_named(driving.track),
        mode=driving.mode,
        opponents=0 if driving.mode == "time-trial" else driving.opponents,
        laps=driving.race_laps if driving.mode == "race" else None,
        seed=random.randrange(1_000_000),
    )
    scenario.check()
    return scenario
