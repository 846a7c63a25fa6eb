"""Laps of a circuit."""

import functools
from collections.abc import Iterator

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats, Records, zeros
from rig.bench.solo import Harness
from rig.bench.trial import KPH, Plot, Trial
from rig.planning.planner import Planner
from rig.runs.laps import LapCounter
from rig.simulation.scenario import Scenario
from rig.world.car import CarSpec
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.state import Inputs
from track.circuit import DEFAULT_TRACK, Circuit, load_circuit
from vehicle.units import STEP_S

_TRACED = ["distance_m", "vx_mps", "lap_time_s", "x_m", "y_m"]


def autopilots(trial: Trial, car: CarSpec, circuit: Circuit, laps: int) -> Scenario:
    """Returns the autopilot's laps, which it drives through any controller."""
    wear, controlled = trial.conditions.wear, bool(trial.harness.loop)
    return Scenario(car, circuit, laps=laps, autopilot=True, controlled=controlled, wear=wear)


def flying_lap(
    scenario: Scenario, inputs: Records[Inputs] | None = None, harness: Harness | None = None
) -> tuple[float, Floats, int]:
    """Returns the first full lap's time, or NaN if it is invalid; its trace; and the ticks."""
    world, ring, counter = scenario.world(), ring_buffer_in(), LapCounter()
    world.rules[0].last_tick = round(10 * scenario.planned_s / STEP_S)
    number = scenario.circuit.first_full_lap
    reader, trace, ticks = readers(ring)[0], [], 0
    inputs = zeros(Inputs, 1) if inputs is None else inputs
    advance = (harness or Harness()).ticks_of(world, ring, autopilot=True)
    while made := advance(inputs[min(ticks, len(inputs) - 1) :], 10_000):
        counter.add(rows := reader.read())
        sampled = np.asarray(rows)[::50]
        trace.append(sampled[sampled["lap"] == number][_TRACED])
        ticks += made
    flying = [one.time_s for one in counter.laps[number - 1 :] if one.valid]
    return flying[0] if flying else np.nan, np.concatenate(trace), ticks


@functools.lru_cache(maxsize=2)
def _planner_of(car_json: str, circuit: Circuit) -> Planner:
    return Planner((CarSpec.model_validate_json(car_json, context={"recorded": True}),), circuit)


def _ideal_laps_s(trial: Trial, circuit: Circuit) -> Iterator[float]:
    """Yields each car's ideal lap. A sweep's variants share a line, to differ smoothly."""
    for car in trial.specs():
        yield (_planner_of((trial.base or car).model_dump_json(), circuit).ideal_lap_of(car).time_s)


def ideal_lap(trial: Trial) -> None:
    """Works out a perfect driver's lap, from the car's steady limits."""
    circuit = trial.conditions.circuit or load_circuit(DEFAULT_TRACK)
    trial.figures["ideal_lap_s"] = np.array(list(_ideal_laps_s(trial, circuit)))


def lap(trial: Trial) -> None:
    """Drives the autopilot's flying lap, and works out the ideal one."""
    circuit = trial.conditions.circuit or load_circuit(DEFAULT_TRACK)
    times_s, laps = [], circuit.first_full_lap
    for car in trial.specs():
        try:
            time_s, trace, ticks = flying_lap(
                autopilots(trial, car, circuit, laps), None, trial.harness
            )
        except InputError:
            if not trial.base:
                raise
            times_s.append(np.nan)  # this variant does not fit the circuit
            continue
        times_s.append(time_s)
        trial.car_steps += ticks
        if not trial.curves:
            plot = Plot(f"A lap of {circuit.spec.name}", "Distance (m)", "Speed (km/h)")
            trial.plot(plot, "", trace["distance_m"], trace["vx_mps"] / KPH)
    trial.figures["flying_lap_s"], trial.failed = np.array(times_s), np.isnan(times_s)
    ideal_lap(trial)
