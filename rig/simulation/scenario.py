"""What to drive, where and against whom."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from audio.spec import SoundSpec
from rig.base.errors import InputError
from rig.base.records import Records
from rig.drivers.pit_plan import PlannedStint, check_compounds, check_plan, parse_plan
from rig.planning.planner import Planner
from rig.simulation.field import Field
from rig.simulation.world_builder import LIGHTS, WorldBuilder
from rig.world.car import CarSpec
from rig.world.modes import Mode
from rig.world.showers import Shower, draw_showers, is_changeable, read_showers
from rig.world.start import check_distance
from rig.world.state import World
from rig.world.weather import USUAL_GUSTS, Wind
from track.circuit import Circuit
from track.grid import grid_size
from track.racing_line import LineStation
from track.scenery.solids import Solids
from vehicle.model import Model

PLAIN_METADATA = (
    "mode", "opponents", "laps", "seconds", "seed", "autopilot", "controlled", "difficulty", "grid",
    "stewarded", "distance_m", "speed_mps", "lead_gap_m", "grand_prix", "wear", "rain", "plan",
    "shower", "wind_mps", "wind_from_deg", "gusts", "tyres", "pace",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Scenario:
    """The settings of a run. Its planner, its field and its world are worked out from them."""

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
    difficulty: float | None = None  # the field's pace, as a percentage of `good_lap_s`
    grid: int | None = None  # the driver's place on it; by default, the last
    stewarded: bool = True  # races that were recorded before there were penalties are not
    distance_m: float | None = None  # where the driver starts, in place of the grid
    speed_mps: float = 0.0  # and how fast
    lead_gap_m: float | None = None  # the first rival starts that far ahead, and as fast
    grand_prix: bool = False  # with damage, dirty air, a pit lane and a virtual safety car
    wear: float = 0.0  # scales the use of fuel and tyres; at 0, tyres do not heat either
    rain: float = 0.0  # from 0 to 1
    shower: str | None = None  # such as 120:420:0.8, or changeable
    wind_mps: float = 0.0
    wind_from_deg: float = 270.0  # clockwise from north
    gusts: float = USUAL_GUSTS
    plan: str | None = None  # the driver's stints, such as MEDIUM:20,HARD:37
    tyres: str | None = None  # the compound that the driver starts on, where there is no plan
    pace: float = 1.0  # the autopilot's; under 1, it loses time as a slower rival does

    def __post_init__(self) -> None:
        if self.mode == "race" and self.laps and not self.circuit.ends.is_loop:
            object.__setattr__(self, "laps", 1)  # a race on an open road ends at its finish
        if self.autopilot and self.controlled:  # its controls become inputs, which work no clutch
            object.__setattr__(self, "car", self.car.as_automatic())
        if self.grand_prix or self.plan or self.wear:
            object.__setattr__(self, "circuit", self.circuit.with_pit_lane())

    @property
    def stints(self) -> tuple[PlannedStint, ...]:
        return () if self.plan is None else parse_plan(self.plan)

    @property
    def specs(self) -> tuple[CarSpec, ...]:
        return self.car, *self.rival_cars

    @property
    def spec_numbers(self) -> list[int]:
        """Returns which of `specs` each car is, from the driver's on."""
        kinds = len(self.rival_cars)
        return [0, *(1 + rival % kinds if kinds else 0 for rival in range(self.opponents))]

    @property
    def longest_car_m(self) -> float:
        return max(spec.chassis.length_m for spec in self.specs)

    @property
    def rival_engines(self) -> list[tuple[SoundSpec, float]]:
        """Returns each rival's sound and redline."""
        return [
            (self.specs[n].sound, self.specs[n].engine.redline_rpm) for n in self.spec_numbers[1:]
        ]

    @functools.cached_property
    def planner(self) -> Planner:
        return Planner(self.specs, self.circuit, self.own_line)

    @functools.cached_property
    def field(self) -> Field:
        return Field(self)

    @property
    def model(self) -> Model:
        """Returns the model of the driver's car."""
        return self.planner.models[0]

    @property
    def line(self) -> Records[LineStation]:
        """Returns the racing line that all the cars follow."""
        return self.planner.line

    @functools.cached_property
    def green_s(self) -> float:
        """Returns when the lights go out."""
        held_s = LIGHTS + np.random.default_rng([self.seed, 1]).uniform(0.3, 1.3)
        return round(held_s, 2) if self.mode == "race" else 0.0

    @functools.cached_property
    def showers(self) -> list[Shower]:
        if self.shower is None:
            return []
        if not is_changeable(self.shower):
            return read_showers(self.shower)
        ends_s = filter(None, (self.seconds, self.laps and self.laps * self.planned_s))
        return draw_showers(self.seed, min(ends_s, default=None))

    @property
    def wind(self) -> Wind:
        return Wind(self.wind_mps, self.wind_from_deg % 360, self.gusts)

    @property
    def grip_may_differ(self) -> bool:
        """Says whether the driver's car may have other grip than a fresh one on its own tyres."""
        has_other_tyres = self.tyres or self.plan or self.circuit.pit_lane
        is_fine = self.in_fine_weather() is self
        return bool(self.wear or self.grand_prix or has_other_tyres or not is_fine)

    def in_fine_weather(self) -> "Scenario":
        """Returns the same scenario, dry and still."""
        is_fine = not (self.rain or self.shower or self.wind_mps)
        return self if is_fine else replace(self, rain=0.0, shower=None, wind_mps=0.0)

    def lights_lit(self, time_s: float) -> int:
        return min(int(time_s), LIGHTS) if time_s < self.green_s else 0

    def metadata(self) -> dict[str, Any]:
        """Returns the settings, with the car and the track in full, for a run's manifest."""
        return {name: getattr(self, name) for name in PLAIN_METADATA} | {
            "car": self.car.model_dump(mode="json"),
            "rival_cars": [spec.model_dump(mode="json") for spec in self.rival_cars],
            "track": self.circuit.spec.model_dump(mode="json", exclude_none=True),
        }

    def check(self) -> None:
        """Refuses a bad plan or weather, and a circuit too small for the car or the grid."""
        self.line, self.showers  # noqa: B018
        if self.tyres and self.plan:
            raise InputError("--tyres", "does not go with --plan", "Its first stint names them.")
        if self.tyres:
            check_compounds([self.tyres.upper()], self.car, "--tyres")
        if self.plan is not None:
            check_plan(self.stints, self.car, self.circuit, self.laps)
        if self.distance_m is not None:
            check_distance(self.circuit.road, self.distance_m, "--distance-m")
        if self.opponents >= (most := grid_size(self.circuit.road, self.longest_car_m)):
            problem = f"is too short for a grid of {self.opponents + 1}"
            raise InputError(
                self.circuit.source, problem, f"Use fewer --opponents: it holds {most} cars."
            )

    def on_quickest_line(self, kerbs: bool = False) -> "Scenario":
        return replace(self, own_line=self.planner.on_quickest_line(kerbs=kerbs).line)

    @property
    def planned_s(self) -> float:
        """Returns the lap at the autopilot's planned speeds, which it cannot quite reach."""
        return float((self.planner.ground.timed_m / self._builder.plans_mps[0]).sum())

    @property
    def has_stewards(self) -> bool:
        return self.mode == "race" and self.stewarded

    @property
    def can_be_resumed(self) -> bool:
        """Says whether a recording holds all of its state, which a controller's would not."""
        return self.mode == "race" and not self.controlled

    @property
    def solids(self) -> Solids:
        return self._builder.solids

    def world(self) -> World:
        """Returns a new world, with every car ready for its first tick."""
        return self._builder.world()

    @functools.cached_property
    def _builder(self) -> WorldBuilder:
        return WorldBuilder(self)
