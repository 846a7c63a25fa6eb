"""What to drive, where and against whom, and the world that this makes."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from audio.spec import SoundSpec
from rig.base.dotted import value_at, with_value
from rig.base.errors import InputError, notice
from rig.base.records import Floats, Records, packed, zeros
from rig.world.autopilot import planned_shares
from rig.world.car import CarSpec
from rig.world.collisions import reach_m
from rig.world.ideal_lap import IdealLap, ideal_lap
from rig.world.line_ground import LineGround, line_ground
from rig.world.modes import Mode
from rig.world.quick_line import quickest_line
from rig.world.speed_profile import SpeedProfile
from rig.world.state import Driver, Entrant, Rules, World
from rig.world.timing import wait_for_the_line
from track.circuit import Circuit
from track.grid import grid_slot
from track.path import locate
from track.racing_line import LineStation, given_line, racing_line
from track.scenery.solids import build_solids
from track.terrain import Terrain, build_terrain, ground_at
from vehicle.model import Model, build_model, needs_detail
from vehicle.road_contact import RoadContact, tilt_on
from vehicle.state import rolling_state
from vehicle.units import STEP_S

LIGHTS = 5  # one more comes on each second, and all go out a seeded moment later
PLAIN_METADATA = ("mode", "opponents", "laps", "seconds", "seed", "autopilot", "controlled")
_EDGE_GAP_M = 0.1
_QUICK_ROUNDS, _FULL_ROUNDS = 9, 50
_RIVAL_PACE = (0.93, 0.99)


@dataclass(frozen=True, eq=False)
class Scenario:
    car: CarSpec
    circuit: Circuit
    mode: Mode = "practice"
    opponents: int = 0
    laps: int | None = None
    seconds: float | None = None
    seed: int = 0
    autopilot: bool = False
    controlled: bool = False  # an external controller stands between the driver and the car
    rival_cars: tuple[CarSpec, ...] = ()  # shared out in turn; with none, all drive `car`
    own_line: Records[LineStation] | None = None  # in place of the one that the road gives

    @property
    def specs(self) -> tuple[CarSpec, ...]:
        return self.car, *self.rival_cars

    @property
    def spec_numbers(self) -> list[int]:
        """Which of `specs` each car is, from the driver's on."""
        kinds = len(self.rival_cars)
        return [0, *(1 + rival % kinds if kinds else 0 for rival in range(self.opponents))]

    @property
    def rival_engines(self) -> list[tuple[SoundSpec, float]]:
        """Each one's sound and redline."""
        return [
            (self.specs[n].sound, self.specs[n].engine.redline_rpm) for n in self.spec_numbers[1:]
        ]

    @functools.cached_property
    def models(self) -> list[Model]:
        return [self._model_of(spec) for spec in self.specs]

    def _model_of(self, spec: CarSpec) -> Model:
        """A car's file gives the air's density at sea level."""
        share, key = self.circuit.spec.air_density_share, "aero.air_density_kgpm3"
        return build_model(with_value(spec, key, share * value_at(spec, key)))

    @property
    def model(self) -> Model:
        """The driver's."""
        return self.models[0]

    @functools.cached_property
    def line(self) -> Records[LineStation]:
        """The racing line that suits every car. Refuses a circuit that is too small for one."""
        if self.own_line is not None:
            return self.own_line
        every_chassis, road = [spec.chassis for spec in self.specs], self.circuit.road
        width_m = max(chassis.width_m for chassis in every_chassis)
        hint = "If it is a scale model, enlarge it with `rig track import --scale` or `--width`."
        widths_m = road["edge_m"].sum(axis=1)
        if widths_m.min() < width_m + min(1.0, width_m):
            where = f"{widths_m.min():.1f} m wide, {road['distance_m'][widths_m.argmin()]:.0f} m in"
            problem = f"is only {where}: too narrow for a car of {width_m:g} m"
            raise InputError(self.circuit.source, problem, hint)
        margin_m = width_m / 2 + min(_EDGE_GAP_M, width_m / 2)
        least_m = max(
            chassis.wheelbase_m / math.tan(math.radians(chassis.steering_lock_deg))
            for chassis in every_chassis
        )
        if driven := self.circuit.spec.driven_line_m:
            line = given_line(road, np.array(driven), margin_m)
            if np.abs(line["curvature_per_m"]).max() < 1 / least_m:
                return line
            notice(f"{self.circuit.source}: the driven line is too tight for this car to keep to.")
        line = racing_line(road, margin_m)
        bends = np.abs(line["curvature_per_m"])
        if 1 / bends.max() < least_m:
            where = f"{1 / bends.max():.1f} m radius, {line['distance_m'][bends.argmax()]:.0f} m in"
            problem = f"has a corner of {where}: the car turns no tighter than {least_m:.1f} m"
            raise InputError(self.circuit.source, problem, hint)
        return line

    @functools.cached_property
    def terrain(self) -> Terrain:
        return build_terrain(self.circuit.spec, self.circuit.road)

    @functools.cached_property
    def ground(self) -> LineGround:
        return line_ground(self.terrain, self.line, self.model.chassis.half_track_m)

    @functools.cached_property
    def green_s(self) -> float:
        held_s = LIGHTS + np.random.default_rng([self.seed, 1]).uniform(0.3, 1.3)
        return round(held_s, 2) if self.mode == "race" else 0.0

    def lights_lit(self, time_s: float) -> int:
        return min(int(time_s), LIGHTS) if time_s < self.green_s else 0

    def metadata(self) -> dict[str, Any]:
        """All of it, with the car and the track in full, for a run's manifest."""
        return {name: getattr(self, name) for name in PLAIN_METADATA} | {
            "car": self.car.model_dump(mode="json"),
            "rival_cars": [spec.model_dump(mode="json") for spec in self.rival_cars],
            "track": self.circuit.spec.model_dump(mode="json", exclude_none=True),
        }

    def check(self) -> None:
        """Refuses a circuit that is too small for the car, or for the grid."""
        self._grid()

    @functools.cached_property
    def ideal(self) -> IdealLap:
        """Along `line`."""
        return ideal_lap(self.model, self.ground)

    def on_quickest_line(self, rounds: int = _FULL_ROUNDS, kerbs: bool = False) -> "Scenario":
        self.check()
        return replace(self, own_line=quickest_line(self.model, self.terrain, kerbs, rounds))

    @functools.cached_property
    def _for_ideal_laps(self) -> "Scenario":
        """A line that has been given is kept to. Any other is moved to suit the car."""
        is_given = self.own_line is not None or self.circuit.spec.driven_line_m
        return self if is_given else self.on_quickest_line(_QUICK_ROUNDS)

    def ideal_lap_s(self) -> float:
        return self._for_ideal_laps.ideal.time_s

    def ideal_lap_of(self, changed: CarSpec) -> IdealLap:
        """On this car's line, which makes it quick, and smooth in the changes."""
        return ideal_lap(self._model_of(changed), self._for_ideal_laps.ground)

    def planned_mps(self, model: Model) -> Floats:
        """The autopilot's ceiling, at each station of the line."""
        if model.detail.is_needed:
            return ideal_lap(model, self.ground, shares=planned_shares(model)).ceiling_mps
        return SpeedProfile(model, self.ground, *planned_shares(model)).ceiling_mps()

    def world(self) -> World:
        models = packed(*self.models)
        most_reach_m = max(reach_m(model.chassis) for model in self.models)
        return World(
            rules=self._rules(),
            models=models,
            cars=self._grid(),
            terrain=self.terrain,
            line=self.line,
            planned_mps=np.array([self.planned_mps(model) for model in self.models]),
            solids=build_solids(self.circuit.scenery, most_reach_m),
            detailed=needs_detail(models),
        )

    def _rules(self) -> Records[Rules]:
        table = zeros(Rules, 1)
        rules, lap_m = table[0], self.circuit.length_m
        rules.last_tick = max(round(self.seconds / STEP_S), 1) - 1 if self.seconds else -1
        rules.green_tick = round(self.green_s / STEP_S)
        rules.laps, rules.stop_progress_m = self.laps or 0, math.inf
        rules.wait_for_field = self.mode == "race"
        first, second = self.circuit.spec.sector_ends
        rules.sector_ends_m = first * lap_m, second * lap_m
        return table

    def _grid(self) -> Records[Entrant]:
        """The driver starts last."""
        road = self.circuit.road
        cars = zeros(Entrant, self.opponents + 1)
        cars["driver"] = Driver.AUTOPILOT
        if self.controlled or not self.autopilot:
            cars[0].driver = Driver.INPUTS
        cars["model"] = self.spec_numbers
        longest_m = max(spec.chassis.length_m for spec in self.specs)
        paces = np.random.default_rng(self.seed).uniform(*_RIVAL_PACE, self.opponents)
        for car, slot, pace in zip(cars, np.roll(range(len(cars)), 1), [1.0, *paces]):
            station, x_m, y_m, yaw_rad = grid_slot(road, slot, longest_m)
            if station < len(road) / 2:
                problem = f"is too short for a grid of {len(cars)}"
                raise InputError(self.circuit.source, problem, "Use fewer --opponents.")
            car.next_state = rolling_state(self.models[car.model], x_m, y_m, yaw_rad, 0.0)
            car.station, car.distance_m, car.left_m = locate(road, station, x_m, y_m)
            under = ground_at(self.terrain, car.station, 0.0, car.left_m)
            car.height_m, car.overpass_m = under.height_m, road[station].overpass_m
            car.road = RoadContact(tilt=tilt_on(under.slope_ahead, under.slope_left))
            car.ride.weight_share = 1.0
            wait_for_the_line(car.timing, self.circuit.length_m - car.distance_m)
            hint = int(np.abs(self.line["road_station"] - station).argmin())
            pilot = car.pilot
            pilot.line_station, _, pilot.left_of_line_m = locate(self.line, hint, x_m, y_m)
            pilot.pace, pilot.lane_m = pace, pilot.left_of_line_m
            pilot.best_progress_m = car.timing.progress_m
        return cars
