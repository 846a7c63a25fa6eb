"""Builds the world that a scenario describes, ready for its first tick."""

import functools
import math
from typing import TYPE_CHECKING

import numpy as np

from rig.base.records import Floats, Records, packed, zeros
from rig.drivers.lanes import build_lanes, lanes_alone
from rig.drivers.pit_route import build_pits
from rig.drivers.rivals import give_habits, give_pace
from rig.drivers.speed_plan import planned_mps
from rig.simulation.crews import give_crews, starting_compounds
from rig.simulation.filling import ageing_on, fuel_for, lap_fuel_kg, ready_car
from rig.world.collisions import reach_m
from rig.world.damage import expose_to_damage
from rig.world.pit_state import Pits, no_pits
from rig.world.ride import LEVEL
from rig.world.start import CarStart, start_at, start_lead, start_rolling
from rig.world.state import Driver, Entrant, Lanes, Rules, World, no_lanes
from rig.world.timing import wait_for_the_line
from rig.world.weather import set_rain, set_wind
from track.grid import BEHIND_THE_LINE_M, grid_slot
from track.path import gap_along_m, locate
from track.scenery.solids import Solids, build_solids
from track.terrain import ground_at
from vehicle.model import kind_numbers
from vehicle.road_contact import RoadContact, tilt_on
from vehicle.state import rolling_state
from vehicle.units import STEP_S
from vehicle.wear import compound_for

if TYPE_CHECKING:
    from rig.simulation.scenario import Scenario

LIGHTS = 5  # one more comes on each second, and all go out a seeded moment later
_USUAL_LAP_SCALE = 1.08  # the field's lap over the ideal one, at the usual paces


class WorldBuilder:
    """A maker of one scenario's worlds, which keeps the parts that are slow to work out."""

    def __init__(self, scenario: "Scenario") -> None:
        self._scenario, self._planner = scenario, scenario.planner

    @functools.cached_property
    def plans_mps(self) -> Floats:
        """Returns the speeds that simulated drivers plan, for each model along the line."""
        return np.array([planned_mps(one, self._planner.ground) for one in self._planner.models])

    @functools.cached_property
    def solids(self) -> Solids:
        furthest_m = max(reach_m(model.chassis) for model in self._planner.models)
        return build_solids(self._scenario.circuit.scenery, furthest_m)

    @functools.cached_property
    def _lanes(self) -> Lanes:
        planner, scenario = self._planner, self._scenario
        if not scenario.opponents:
            if scenario.grip_may_differ or scenario.pace < 1:
                return lanes_alone(planner.models, planner.ground)
            return no_lanes()
        line, ideal_mps, has_cones = planner.line, planner.ideal.speeds_mps, len(planner.cones) > 0
        return build_lanes(
            planner.terrain, line, planner.ground, ideal_mps, planner.models, has_cones
        )

    @functools.cached_property
    def _pits(self) -> Pits:
        planner, lane = self._planner, self._scenario.circuit.pit_lane
        if not lane:
            return no_pits()
        ideal_mps = planner.ideal.speeds_mps
        return build_pits(planner.terrain, lane, planner.line, ideal_mps, planner.models)

    def world(self) -> World:
        scenario, models = self._scenario, packed(*self._planner.models)
        scenario.check()
        models[0 if scenario.autopilot else 1 :]["manual"] = 0  # simulated drivers have automatics
        world = World(
            rules=self._rules(),
            models=models,
            kinds=kind_numbers(models),
            cars=self._grid(),
            terrain=self._planner.terrain,
            line=self._planner.line,
            planned_mps=self.plans_mps.copy(),
            lanes=self._lanes,
            solids=self.solids,
            cones=self._planner.cones.copy(),
            pits=self._pits._replace(layout=self._pits.layout.copy()),
        )
        self._fill_and_fit(world)
        give_crews(world, scenario)
        if scenario.distance_m is not None:
            start_at(world, CarStart(scenario.distance_m, 0.0, 0.0, scenario.speed_mps))
        elif scenario.speed_mps:
            start_rolling(world, scenario.speed_mps)
        if scenario.lead_gap_m is not None:
            start_lead(world, scenario.lead_gap_m, scenario.speed_mps)
        return world

    @functools.cached_property
    def laps_fuel_kg(self) -> list[float]:
        """Returns an estimate of the fuel that each model burns in a lap, if wear is on."""
        models, ground = self._planner.models, self._planner.ground
        return [lap_fuel_kg(one, ground) if self._scenario.wear else 0.0 for one in models]

    def _fill_and_fit(self, world: World) -> None:
        scenario = self._scenario
        timed_laps = scenario.seconds and scenario.seconds / scenario.planned_s
        laps = min(filter(None, (scenario.laps, timed_laps)), default=None)
        wetness = float(world.rules[0].weather.line_wetness)
        world.cars["wetness"] = world.cars["condition"]["wetness"] = wetness
        chosen = starting_compounds(scenario)
        for index, number in enumerate(scenario.spec_numbers):
            car = scenario.specs[number]
            fuel_kg, burn_scale = fuel_for(car, scenario.wear, laps, self.laps_fuel_kg[number])
            ageing = ageing_on(scenario.circuit.spec, car, scenario.wear, burn_scale)
            compound = chosen[index] or compound_for(world.models[number], wetness)
            ready_car(world, index, ageing, fuel_kg, compound)

    def _rules(self) -> Records[Rules]:
        scenario, table = self._scenario, zeros(Rules, 1)
        rules, seconds, difficulty = table[0], scenario.seconds, scenario.difficulty
        rules.last_tick = max(round(seconds / STEP_S), 1) - 1 if seconds else -1
        rules.green_tick = round(scenario.green_s / STEP_S)
        rules.laps, rules.stop_progress_m = scenario.laps or 0, math.inf
        rules.wait_for_field, rules.has_stewards = scenario.mode == "race", scenario.has_stewards
        rules.lap_scale = 104 / difficulty if difficulty else _USUAL_LAP_SCALE
        (first, second), lap_m = scenario.circuit.spec.sector_ends, scenario.circuit.length_m
        rules.sector_ends_m = first * lap_m, second * lap_m
        rules.has_dirty_air = rules.safety_car.is_on_call = scenario.grand_prix
        set_rain(rules.weather, scenario.rain, scenario.showers, lap_m)
        set_wind(rules.weather, scenario.wind, scenario.seed, scenario.wear)
        return table

    def _grid(self) -> Records[Entrant]:
        scenario = self._scenario
        cars = zeros(Entrant, scenario.opponents + 1)
        cars["driver"], cars["model"] = Driver.AUTOPILOT, scenario.spec_numbers
        if scenario.controlled or not scenario.autopilot:
            cars[0].driver = Driver.INPUTS
        self._give_habits(cars)
        for car, place in zip(cars, scenario.field.grid_places):
            self._put_on_grid(car, place)
            if scenario.grand_prix:
                expose_to_damage(car.damage, scenario.specs[car.model])
        return cars

    def _put_on_grid(self, car: Entrant, place: int) -> None:
        circuit, planner, pilot = self._scenario.circuit, self._planner, car.pilot
        road, standing = circuit.road, car.standing
        station, x_m, y_m, yaw_rad = grid_slot(road, place - 1, self._scenario.longest_car_m)
        car.next_state = rolling_state(planner.models[car.model], x_m, y_m, yaw_rad, 0.0)
        car.station, car.distance_m, car.left_m = locate(road, station, x_m, y_m)
        standing.position, standing.is_staged = place, not circuit.ends.is_loop
        standing.grid_m = car.distance_m, car.left_m
        if standing.is_staged and place > 1:  # a run at the line would give it a false best lap
            car.timing.start_m = car.distance_m + BEHIND_THE_LINE_M
        under = ground_at(planner.terrain, car.station, 0.0, car.left_m)
        car.height_m, car.overpass_m = under.height_m, road[station].overpass_m
        car.road = RoadContact(tilt=tilt_on(under.slope_ahead, under.slope_left))
        car.ride.shape = LEVEL
        wait_for_the_line(car.timing, gap_along_m(road, car.distance_m, 0.0))
        near = int(np.abs(planner.line["road_station"] - station).argmin())
        pilot.line_station, pilot.line_m, pilot.left_of_line_m = locate(
            planner.line, near, x_m, y_m
        )
        pilot.lane_m = car.seen.soon_left_m = pilot.left_of_line_m
        pilot.best_progress_m = car.timing.progress_m

    def _give_habits(self, cars: Records[Entrant]) -> None:
        scenario = self._scenario
        green_tick, own = round(scenario.green_s / STEP_S), cars[0]
        may_jump = scenario.has_stewards and not (scenario.autopilot or scenario.controlled)
        give_pace(own.pilot, scenario.pace)
        own.standing.release_tick = round(LIGHTS / STEP_S) if may_jump else green_tick
        for car, rival in zip(cars[1:], scenario.field.rivals):
            car.standing.release_tick = green_tick + round(rival.reaction_s / STEP_S)
            give_habits(car.pilot, rival)
