"""One car on endless asphalt, driven by a table of inputs."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rig.base.errors import InputError, notice
from rig.base.jit import jit
from rig.base.packing import load, store
from rig.base.records import Records, packed, zeros
from rig.base.tables import read_table
from rig.world.car import CarSpec
from rig.world.publish import publish
from rig.world.state import Entrant, Inputs
from rig.world.tape import Tape
from rig.world.tick import step_car
from vehicle.model import Model, build_model
from vehicle.state import Controls, Ground, State, rolling_state
from vehicle.units import STEP_S

_LONGEST_S = 24 * 3600


class OpenLoop:
    def __init__(self, car: CarSpec, inputs: Path, speed_mps: float) -> None:
        model = build_model(car)
        self._starts, self._controls = _read_inputs(inputs, model.chassis.lock_rad)
        self._models, self._cars = packed(model), zeros(Entrant, 1)
        self._cars[0].following = rolling_state(model, 0.0, 0.0, 0.0, speed_mps)
        self._tick = 0

    def advance(self, ticks: int, tape: Tape) -> int:
        first, self._tick = self._tick, min(self._tick + ticks, int(self._starts[-1]))
        current = np.searchsorted(self._starts, np.arange(first, self._tick), side="right") - 1
        controls = self._controls[current]
        controls["paddle"] *= self._starts[current] == np.arange(first, self._tick)
        _drive(self._models, self._cars, controls, first, packed(Ground()), zeros(Inputs, 1), tape)
        return self._tick - first


def _read_inputs(path: Path, lock_rad: float) -> tuple[NDArray[np.int64], Records[Controls]]:
    """Each row's first tick, and its controls. Before the first row, nothing is touched."""
    table = read_table(path, ("time_s", "steer_rad", "throttle", "brake"), ("paddle", "reverse"))
    time_s = table.numbers("time_s", 0, _LONGEST_S)
    for row in np.flatnonzero(np.diff(time_s) < 0)[:1] + 1:
        problem = f"{time_s[row]:g} comes after {time_s[row - 1]:g}"
        raise InputError(table.place(row, "time_s"), problem, "Sort the rows by time.")
    if time_s[-1] < STEP_S:
        mend = "Add a row at the time when it should end."
        raise InputError(table.place(-1, "time_s"), "the last row ends the run at once", mend)
    controls = zeros(Controls, len(time_s) + 1)
    for name in table.cells.keys() - {"time_s"}:
        low, high = {"steer_rad": (-1.6, 1.6), "paddle": (-1, 1)}.get(name, (0, 1))
        controls[name][1:] = table.numbers(name, low, high)
    for name in ("paddle", "reverse"):
        controls[name] = np.sign(controls[name])
    if np.abs(controls["steer_rad"]).max() > lock_rad:
        notice(f"{path}: steering is held to the car's lock of {lock_rad:.3f} rad.")
        controls["steer_rad"] = controls["steer_rad"].clip(-lock_rad, lock_rad)
    return np.append(0, np.ceil(time_s / STEP_S - 1e-6)).astype(np.int64), controls


@jit
def _drive(
    models: Records[Model],
    cars: Records[Entrant],
    controls: Records[Controls],
    first_tick: int,
    grounds: Records[Ground],
    no_notes: Records[Inputs],
    tape: Tape,
) -> None:
    car = cars[0]
    for index in range(len(controls)):
        store(car.state, load(State, car.following))
        store(car.controls, load(Controls, controls[index]))
        step_car(models[0], car, grounds, False)
        publish(tape, cars, no_notes[0], first_tick + index, models[0].chassis.wheel_radius_m)
