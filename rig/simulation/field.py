"""The rivals of a scenario: how quick they are, and where they start."""

import functools
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rig.base.errors import InputError
from rig.base.records import zeros
from rig.drivers.lanes import lanes_alone
from rig.drivers.rivals import GOOD_LAP_SHARE, Rival, draw_rivals, give_pace, grid_places
from rig.simulation.tick import advance
from rig.world.ring_buffer import ring_buffer_in
from rig.world.state import Inputs, Lanes, World
from vehicle.units import STEP_S

if TYPE_CHECKING:
    from rig.simulation.scenario import Scenario


class Field:
    """A scenario's rivals, whose laps it times by driving one of them alone."""

    def __init__(self, scenario: "Scenario") -> None:
        self._scenario, self._laps_s = scenario, dict[float, float]()

    @functools.cached_property
    def rivals(self) -> list[Rival]:
        scenario = self._scenario
        return draw_rivals(scenario.opponents, scenario.seed, scenario.difficulty, self._slowing_at)

    @functools.cached_property
    def grid_places(self) -> list[int]:
        scenario, own_place = self._scenario, self._scenario.grid
        if not (own_place or scenario.circuit.ends.is_loop or scenario.mode == "race"):
            own_place = 1  # on an open road, only pole's laps compare with laps driven alone
        return grid_places(self.rivals, own_place, by_pace=scenario.has_stewards)

    @property
    def good_lap_s(self) -> float:
        """Returns the very good lap of which a difficulty is a percentage."""
        return GOOD_LAP_SHARE * self._fresh_lap_s

    def rival_lap_s(self, pace: float) -> float:
        """Returns a flying lap at that pace, alone in the first rival's car."""
        if pace not in self._laps_s:
            self._laps_s[pace] = self._lap_s(self.world_alone(pace), pace)
        return self._laps_s[pace]

    def world_alone(self, pace: float) -> World:
        """Returns a dry world for a rival at that pace. In a race with wear, its tyres heat."""
        world = self._in_race_trim.world()._replace(lanes=self._lanes)
        give_pace(world.cars[0].pilot, pace)
        if self._alone.car.fuel.start_kg is not None:  # which may not last for these laps
            world.cars["condition"]["ageing"]["burn_scale"] = 0.0
        return world

    def qualifying_laps_s(self) -> list[float]:
        """Returns each rival's lap, in the order of their places on the grid."""
        ends = [min(one.pace for one in self.rivals), max(one.pace for one in self.rivals)]
        laps_s = [self.rival_lap_s(pace) for pace in ends]
        return sorted(float(np.interp(one.pace, ends, laps_s)) * one.luck for one in self.rivals)

    def _slowing_at(self, pace: float) -> float:
        return self.rival_lap_s(pace) / self._fresh_lap_s

    def _lap_s(self, world: World, pace: float) -> float:
        world.rules[0].last_tick = round(30 * self._alone.planned_s / pace / STEP_S)
        advance(world, zeros(Inputs, 1), world.rules[0].last_tick + 1, ring_buffer_in(), False)
        if not world.cars[0].timing.finish_s:
            hint = "Leave out --difficulty, or try the car alone with `rig lap`."
            raise InputError(self._alone.circuit.source, "cannot be lapped by these rivals", hint)
        return float(world.cars[0].timing.last_lap_s)

    @functools.cached_property
    def _fresh_lap_s(self) -> float:
        return self._lap_s(self._alone.world(), 1.0)

    @functools.cached_property
    def _lanes(self) -> Lanes:
        return lanes_alone(self._alone.planner.models, self._alone.planner.ground)

    @functools.cached_property
    def _in_race_trim(self) -> "Scenario":
        wear = min(self._scenario.wear, 1.0)
        return replace(self._alone, wear=wear) if wear else self._alone

    @functools.cached_property
    def _alone(self) -> "Scenario":
        scenario = self._scenario
        car = scenario.rival_cars[0] if scenario.rival_cars else scenario.car
        laps = scenario.circuit.first_full_lap
        return type(scenario)(
            car, scenario.circuit, laps=laps, autopilot=True, own_line=scenario.line
        )
