"""Formula Student's endurance event: the time and the energy that about 22 km take."""

from typing import NamedTuple

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats, zeros
from rig.bench.laps import autopilots
from rig.bench.solo import Harness
from rig.bench.trial import Plot, Trial, crossing
from rig.runs.laps import LapCounter
from rig.simulation.scenario import Scenario
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.state import Inputs
from track.circuit import DEFAULT_TRACK, load_circuit
from vehicle.per_wheel import WHEELS
from vehicle.units import STEP_S

_DISTANCE_M, _J_PER_KWH = 22_000.0, 3.6e6
_BATCH_TICKS, _MOST_PLANNED_TIMES = 1000, 5
_FIGURES = "time_s", "energy_kwh", "mean_power_kw", "distance_km", "battery_left_kwh", "flat_at_km"
_WEAR_FIGURES = "fuel_used_kg", "tyre_wear_front", "tyre_wear_rear", "hottest_tyre_core_c"


class _Stint(NamedTuple):
    laps_s: float  # NaN unless every lap was finished and valid
    ticks: int
    energy_kwh: float
    distance_km: Floats  # at each second
    deepest_kwh: Floats  # the most that had been used by then, before any of it was regained
    used_up: tuple[float, ...]  # the `_WEAR_FIGURES`


def endurance(trial: Trial) -> None:
    """Lets the autopilot drive about 22 km from rest. A car whose battery goes flat has failed."""
    circuit = trial.conditions.circuit or load_circuit(DEFAULT_TRACK)
    laps = max(round(_DISTANCE_M / circuit.length_m), 1) if circuit.ends.is_loop else 1
    names = _FIGURES + _WEAR_FIGURES if trial.conditions.wear else _FIGURES
    figures = np.full((len(trial.cars), len(names)), np.nan)
    for index, car in enumerate(trial.specs()):
        try:
            run = _drive(autopilots(trial, car, circuit, laps), laps, trial.harness)
        except InputError:
            if not trial.base:
                raise
            continue  # this variant does not fit the circuit
        battery_kwh = (car.engine.is_electric and car.engine.battery_kwh) or np.nan
        left_kwh = battery_kwh - run.deepest_kwh[-1]
        figures[index] = (
            np.nan if left_kwh <= 0 else run.laps_s,
            run.energy_kwh,
            3600 * run.energy_kwh / (run.ticks * STEP_S),
            round(run.distance_km[-1], 3),  # the last tick ends a little past the line
            left_kwh,
            crossing(run.distance_km, run.deepest_kwh[None], battery_kwh)[0],
            *run.used_up,
        )[: len(names)]
        trial.car_steps += run.ticks
        if not trial.curves:
            plot = Plot(f"Energy needed at {circuit.spec.name}", "Distance (km)", "kWh")
            trial.plot(plot, "needed", run.distance_km, run.deepest_kwh)
            if np.isfinite(battery_kwh):
                trial.plot(plot, "battery", run.distance_km[[0, -1]], [battery_kwh] * 2)
    trial.figures, trial.failed = dict(zip(names, figures.T)), np.isnan(figures[:, 0])


def _drive(scenario: Scenario, laps: int, harness: Harness) -> _Stint:
    """Drives on a battery that never runs out, so that a car which fails shows what it needed."""
    world, ring, counter = scenario.world(), ring_buffer_in(), LapCounter()
    world.models["detail"]["drivetrain"]["battery_j"] = np.inf
    world.rules[0].last_tick = round(_MOST_PLANNED_TIMES * laps * scenario.planned_s / STEP_S)
    reader, inputs, car = readers(ring)[0], zeros(Inputs, 1), world.cars[0]
    distances_m, most_j, start_kg, hottest_c = [0.0], [0.0], car.condition.fuel_kg, -np.inf
    advance = harness.ticks_of(world, ring, autopilot=True)
    while advance(inputs, _BATCH_TICKS):
        counter.add(rows := reader.read())
        distances_m.append(max(car.timing.progress_m, 0.0))
        most_j.append(max(most_j[-1], rows["energy_j"].max()))
        hottest_c = max(hottest_c, *(rows[f"tyre_core_temp_{one}_c"].max() for one in WHEELS))
    wear = [getattr(car.condition.tyres, wheel).wear for wheel in WHEELS]
    is_finished = sum(lap.valid for lap in counter.laps) == laps
    return _Stint(
        laps_s=sum(lap.time_s for lap in counter.laps) if is_finished else np.nan,
        ticks=int(world.rules[0].tick),
        energy_kwh=car.condition.energy_j / _J_PER_KWH,
        distance_km=np.divide(distances_m, 1000),
        deepest_kwh=np.divide(most_j, _J_PER_KWH),
        used_up=(start_kg - car.condition.fuel_kg, max(wear[:2]), max(wear[2:]), hottest_c),
    )
