"""Every manoeuvre, by name, and running one."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rig.base.errors import InputError, suggest
from rig.base.records import packed, zeros
from rig.bench import components, cornering, lane_change, straight, transient
from rig.bench.scripted import follow_script
from rig.bench.trial import KPH, Plot, Trial, TrialConditions
from rig.runs.laps import LapCounter
from rig.world.car import CarSpec
from rig.world.open_loop import Script
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.scenario import Scenario
from rig.world.state import Inputs
from rig.world.tick import advance
from track.circuit import DEFAULT_TRACK, load_circuit
from vehicle.model import build_model
from vehicle.units import STEP_S


class Manoeuvre(NamedTuple):
    name: str
    drive: Callable[[Trial], None]
    batch: int  # how many cars a sweep gives it at once
    contents: str = ""  # of its file

    @property
    def about(self) -> str:
        return "Your own table of inputs." if self.contents else self.drive.__doc__ or ""

    def run(self, trial: Trial) -> Trial:
        with np.errstate(all="ignore"):  # a figure that a car cannot give is NaN
            self.drive(trial)
        return trial

    def run_one(self, car: CarSpec, conditions: TrialConditions | None = None) -> Trial:
        return self.run(
            Trial(packed(build_model(car)), lambda: [car], conditions or TrialConditions())
        )


def lap(trial: Trial) -> None:
    """The autopilot's flying lap, and the ideal one."""
    circuit = trial.conditions.circuit or load_circuit(DEFAULT_TRACK)
    ring = ring_buffer_in()
    times_s = []
    reader = readers(ring)[0]
    for car in trial.specs():
        scenario = Scenario(car, circuit, laps=2, autopilot=True)
        world, counter, trace = scenario.world(), LapCounter(), []
        world.rules[0].last_tick = round(8 * scenario.ideal_lap_s() / STEP_S)
        while made := advance(world, zeros(Inputs, 1), 10_000, ring, True):
            counter.add(rows := reader.read())
            trace.append(rows[::100][rows["lap"][::100] == 2][["distance_m", "vx_mps"]].tolist())
            trial.car_steps += made
        flying = [one.time_s for one in counter.laps[1:] if one.valid]
        times_s.append((flying[0] if flying else np.nan, scenario.ideal_lap_s()))
        if not trial.curves:
            distance_m, speed_mps = np.reshape(
                [point for part in trace for point in part], (-1, 2)
            ).T
            trial.plot(
                Plot(f"A lap of {circuit.spec.name}", "Distance (m)", "Speed (km/h)"),
                "",
                distance_m,
                speed_mps / KPH,
            )
    trial.figures["flying_lap_s"], trial.figures["ideal_lap_s"] = np.transpose(times_s)


_BATCHES = {
    components.engine: 32, components.gears: 64, components.aero: 128, components.tyres: 256,
    components.brakes: 64, straight.acceleration: 1024, straight.top_speed: 256,
    straight.coast_down: 1024, straight.braking: 128, cornering.constant_radius: 32,
    cornering.constant_speed: 512, transient.step_steer: 2048, transient.swept_sine: 512,
    lane_change.lane_change: 1, cornering.lift_in_corner: 1024, cornering.brake_in_corner: 1024,
    cornering.g_g: 32, lap: 4,
}  # fmt: skip
MANOEUVRES = {
    name: Manoeuvre(name, drive, batch)
    for drive, batch in _BATCHES.items()
    for name in [drive.__name__.replace("_", "-")]
}


def find_manoeuvre(name_or_path: str | Path, car: CarSpec) -> Manoeuvre:
    """A file is a table of inputs, as for `rig simulate`."""
    if known := MANOEUVRES.get(str(name_or_path).lower()):
        return known
    if not (path := Path(name_or_path)).suffix:
        raise InputError(name_or_path, "is not a test", suggest(str(name_or_path), MANOEUVRES))
    script = Script.read(path, car)
    if script.shifts:
        raise InputError(
            path, "uses paddle or reverse, which the bench cannot", "Use `rig simulate`."
        )
    return Manoeuvre(path.name, functools.partial(follow_script, script), 128, script.digest())
