"""A plan's predicted laps beside those that the real tick drives."""

import itertools

import numpy as np

from rig.cli.flag_groups import ScenarioFlags
from rig.cli.loading import driven_scenario
from rig.simulation.stints import StintDriver
from rig.strategy.from_car import model_from_car


def race(plan, mode="race", **flags):
    return driven_scenario(ScenarioFlags(plan=plan, mode=mode, **flags), None, True, False)


def predicted_s(scenario):
    return model_from_car(scenario).laps_of(scenario.stints)


def driven_s(scenario):
    laps = StintDriver(scenario).drive(scenario.world())
    return np.array([lap.time_s for lap in itertools.islice(laps, scenario.laps)])
