"""What a manoeuvre is given and what it hands back. It drives any number of cars at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.base.errors import InputError
from rig.base.records import Floats, Records, packed
from rig.bench.fleet import Fleet
from rig.bench.limit import Limit
from rig.bench.solo import Harness, SoloFleet
from rig.world.car import CarSpec
from track.circuit import Circuit
from vehicle.model import Model, build_model
from vehicle.units import GRAVITY_MPS2, STEP_S

KPH = 1 / 3.6
SPIN_RAD = np.radians(25)
_LONGEST_S = 119.5
_LEAST_HANDLING_MPS = 10


class Plot(NamedTuple):
    title: str
    x_title: str
    y_title: str
    is_tall: bool = False


class PlotCurve(NamedTuple):
    plot: Plot
    name: str
    x: Floats
    y: Floats


class TrialConditions(NamedTuple):
    speed_mps: float | None = None  # in place of a manoeuvre's own
    circuit: Circuit | None = None
    step_s: float = STEP_S
    radius_m: float = 100.0  # of the constant-radius test
    is_judged: bool = False  # as in a scenario, or a test of a controller
    wear: float = 0.0  # in the tests that drive laps


class Judged(NamedTuple):
    """What a test that drives one car at a time makes of a car."""

    figures: dict[str, float]
    criteria: tuple[Limit, ...] = ()
    spun: Any = False


@dataclass
class Trial:
    """The cars that go through one manoeuvre together, and their figures and curves."""

    cars: Records[Model]
    specs: Callable[[], Iterable[CarSpec]]
    conditions: TrialConditions = field(default_factory=TrialConditions)
    figures: dict[str, Floats] = field(default_factory=dict)  # a value for each car; NaN for none
    curves: list[PlotCurve] = field(default_factory=list)  # of the first car
    base: CarSpec | None = None  # of which a sweep's cars are variants
    spun: Any = False
    failed: Any = False  # it could not do what was asked, so a figure is NaN
    car_steps: int = 0
    criteria: tuple[Limit, ...] = ()  # that the first car must meet, to pass
    harness: Harness = field(default_factory=Harness)
    counts: dict[str, float] = field(default_factory=dict)  # of its controller's loop
    error: str = ""  # how its controller failed

    @classmethod
    def of(cls, car: CarSpec, conditions: TrialConditions) -> "Trial":
        return cls(packed(build_model(car)), [car].copy, conditions)

    def __post_init__(self) -> None:
        self.cars["gearbox"]["paddles"] = 0  # nobody is there to pull them

    def copies(self, runs: int = 1) -> Any:
        """Returns each car that many times in a row, free to be altered."""
        return np.repeat(np.asarray(self.cars), runs)

    def each_run(self, values: ArrayLike) -> Floats:
        return np.tile(values, len(self.cars))

    def by_car(self, values: Floats) -> Floats:
        return values.reshape(len(self.cars), -1, *values.shape[1:])

    def fleet(self, speed_mps: ArrayLike, cars: Any = None) -> Fleet:
        """Returns cars to drive. With a controller there may be only one; see `in_turns`."""
        cars = self.cars if cars is None else cars
        if self.harness.loop:
            return SoloFleet(next(iter(self.specs())), cars, speed_mps, self.harness)
        return Fleet(cars, speed_mps, self.conditions.step_s)

    def in_turns(self, drive: Callable[..., list[Floats]], *arrays: Any) -> list[Floats]:
        """Calls `drive` with arrays that have an item for each run: a run at a time, if need be."""
        if not self.harness.loop:
            return drive(*arrays)
        logs = [drive(*(one[n : n + 1] for one in arrays)) for n in range(len(arrays[0]))]
        return [np.concatenate(parts) for parts in zip(*logs)]

    def measure_each(self, measure: Callable[[CarSpec], Judged]) -> None:
        """Measures one car at a time. Where there are criteria, `passes` says if it met them."""
        results: list[Judged] = []
        for car in self.specs():
            curves = len(self.curves)
            figures, criteria, spun = measure(car)
            if criteria:
                passes = not spun and all(one.allows(figures[one.figure]) for one in criteria)
                figures = {"passes": float(passes)} | figures
            if results:
                del self.curves[curves:]
            results.append(Judged(figures, criteria, spun))
        self.figures = {
            name: np.array([one.figures.get(name, np.nan) for one in results], float)
            for name in dict.fromkeys(name for one in results for name in one.figures)
        }
        self.criteria, self.spun = results[0].criteria, np.array([one.spun for one in results])

    def drive(
        self,
        fleet: Fleet,
        seconds: float,
        every_s: float,
        *names: str,
        each: Callable[[], object] | None = None,
    ) -> list[Floats]:
        """Returns the times, and each field as `[run, sample]`. `each` acts before a sample."""
        samples, first_tick = round(seconds / every_s), fleet.ticks
        times_s = fleet.time_s + every_s * np.arange(1, samples + 1)
        log = np.empty((len(names), samples, fleet.count))
        for sample in range(samples):
            if each:
                each()
            fleet.advance(every_s)
            for row, name in enumerate(names):
                log[row, sample] = fleet[name]
        self.car_steps += fleet.count * (fleet.ticks - first_tick)
        return [times_s, *log.transpose(0, 2, 1)]

    def drive_while(
        self,
        unfinished: Callable[[], Any],
        fleet: Fleet,
        seconds: float,
        every_s: float,
        *names: str,
    ) -> list[Floats]:
        """Repeats `drive` for as long as any car is unfinished, up to two minutes."""
        logs = [self.drive(fleet, seconds, every_s, *names)]
        while fleet.time_s < _LONGEST_S and unfinished().any():
            logs.append(self.drive(fleet, seconds, every_s, *names))
        return joined(logs)

    def can_reach(self, speeds_mps: ArrayLike) -> Floats:
        """Returns, as `[car, speed]`, whether full throttle on a straight still gains speed."""
        cars, speed_mps = self.copies(np.size(speeds_mps)), self.each_run(speeds_mps)
        cars["gearbox"]["shift_time_s"] = 0
        fleet = Fleet(cars, np.minimum(speed_mps, top_speed_mps(cars)), self.conditions.step_s)
        fleet["throttle"] = 1
        fleet.advance(0.5)
        gains = (fleet["ax_mps2"] > 0) & (fleet["vx_mps"] > speed_mps - 0.1)
        return self.by_car(gains & (speed_mps < top_speed_mps(cars)))

    def handling_speed_mps(self, usual_mps: float) -> float:
        speed_mps = self.conditions.speed_mps or usual_mps
        if speed_mps < _LEAST_HANDLING_MPS:
            hint = f"Use {_LEAST_HANDLING_MPS} or more, or the steering runs out before the grip."
            raise InputError(f"--speed-mps {speed_mps:g}", "is too slow for a handling test", hint)
        return speed_mps

    def plot(self, plot: Plot, name: str, x: ArrayLike, y: ArrayLike) -> None:
        self.curves.append(PlotCurve(plot, name, np.array(x, float), np.array(y, float)))

    def note_spins(self, vx_mps: Floats, vy_mps: Floats) -> None:
        in_line = np.abs(vy_mps) < np.tan(SPIN_RAD) * np.maximum(np.abs(vx_mps), 5)
        self.spun |= ~in_line.all(axis=-1)


def joined(logs: Iterable[list[Floats]]) -> list[Floats]:
    return [np.concatenate(parts, axis=-1) for parts in zip(*logs)]


def crossing(x: Floats, y: Floats, level: ArrayLike) -> Floats:
    """Returns the x at which each row of y first reaches a level, or NaN if it never does."""
    level, rows = np.broadcast_to(level, len(y)), np.arange(len(y))
    after = np.maximum((y >= level[:, None]).argmax(axis=1), 1)
    x = np.broadcast_to(x, y.shape)
    low = y[rows, after - 1]
    high = y[rows, after]
    share = np.clip((level - low) / (high - low), 0, 1)
    return np.where(
        high >= level, x[rows, after - 1] + share * (x[rows, after] - x[rows, after - 1]), np.nan
    )


def fit_line(x: Floats, y: Floats, used: Any = True) -> tuple[Floats, Floats]:
    """Returns each row's intercept and slope, through the points that are used."""
    x_mean, y_mean = (
        v.sum(axis=1, where=used) / np.ones_like(v).sum(axis=1, where=used) for v in (x, y)
    )
    dx, dy = x - x_mean[:, None], y - y_mean[:, None]
    slope = (dx * dy).sum(axis=1, where=used) / (dx * dx).sum(axis=1, where=used)
    return y_mean - slope * x_mean, slope


def at_peak(values: Floats, of: Floats) -> Floats:
    return np.take_along_axis(values, of.argmax(axis=-1)[..., None], -1)[..., 0]


def wheelbase_m(cars: Any) -> Floats:
    return cars["chassis"]["cg_to_front_m"] + cars["chassis"]["cg_to_rear_m"]


def top_speed_mps(cars: Any) -> Floats:
    """Returns each car's speed at the redline in top gear."""
    redline_radps, top_ratio = cars["engine"]["redline_radps"], cars["gearbox"]["ratios"][:, -1]
    return redline_radps * cars["chassis"]["wheel_radius_m"] / top_ratio


def rough_grip_mps2(cars: Any, speed_mps: ArrayLike) -> Floats:
    """Returns an estimate of each car's grip, which is only good for choosing a test's range."""
    downforce = cars["aero"]["front_downforce_kg_per_m"] + cars["aero"]["rear_downforce_kg_per_m"]
    pressed_mps2 = np.maximum(
        GRAVITY_MPS2 + downforce * np.square(speed_mps) / cars["chassis"]["mass_kg"], 0.1
    )
    front, rear = (cars[axle]["capabilities"]["friction"] for axle in ("front", "rear"))
    return np.minimum(front, rear) * pressed_mps2
