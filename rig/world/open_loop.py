"""One car on endless asphalt, driven by a table of inputs."""

import hashlib
import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from rig.base.errors import InputError, notice
from rig.base.jit import jit
from rig.base.packing import load, store
from rig.base.records import Records, packed, zeros
from rig.base.tables import Table, read_table
from rig.world.car import CarSpec
from rig.world.publish import publish
from rig.world.ring_buffer import RingBuffer
from rig.world.state import Entrant, Inputs
from rig.world.tick import step_car
from vehicle.model import Model, build_model, needs_detail
from vehicle.road_contact import RoadContact
from vehicle.state import Controls, State, rolling_state
from vehicle.units import STEP_S

_CLOCK_FROM_S = 30.0  # a later first row is a clock's time, and no wish to coast until then
_LONGEST_S = 24 * 3600
COLUMNS, OPTIONAL_COLUMNS = ("time_s", "steer_rad", "throttle", "brake"), ("paddle", "reverse")


class OpenLoop:
    def __init__(self, car: CarSpec, speed_mps: float) -> None:
        model = build_model(car)
        self._models, self._cars = packed(model), zeros(Entrant, 1)
        self._cars[0].next_state = rolling_state(model, 0.0, 0.0, 0.0, speed_mps)
        self._cars[0].road, self._cars[0].ride.weight_share = RoadContact(), 1.0
        self._no_notes = zeros(Inputs, 1)
        self.tick = 0

    def drive(self, controls: Records[Controls], ring: RingBuffer) -> int:
        """A tick for each of `controls`."""
        _drive(
            self._models,
            self._cars,
            controls,
            self.tick,
            self._no_notes,
            ring,
            needs_detail(self._models),
        )
        self.tick += len(controls)
        return len(controls)


class Script:
    """Controls against time. Each row is held until the next, and the last ends the run."""

    def __init__(self, table: Table, car: CarSpec) -> None:
        self.name = table.path.stem
        self.lock_rad = math.radians(car.chassis.steering_lock_deg)
        time_s = table.numbers("time_s", 0, _LONGEST_S)
        for row in np.flatnonzero(np.diff(time_s) < 0)[:1] + 1:
            problem = f"{time_s[row]:g} comes after {time_s[row - 1]:g}"
            raise InputError(table.place(row, "time_s"), problem, "Sort the rows by time.")
        if time_s[0] >= _CLOCK_FROM_S:
            notice(f"{table.path}: its times begin at {time_s[0]:g} s, so the run begins there.")
            time_s = time_s - time_s[0]
        if time_s[-1] < STEP_S:
            hint = "Add a row at the time when it should end."
            raise InputError(table.place(-1, "time_s"), "the last row ends the run at once", hint)
        controls = self._held = zeros(Controls, len(time_s) + 1)  # at first, nothing is touched
        for name in (name for name in table.cells if name != "time_s"):
            low, high = {"steer_rad": (-1.6, 1.6), "paddle": (-1, 1)}.get(name, (0, 1))
            controls[name][1:] = table.numbers(name, low, high)
        for name in OPTIONAL_COLUMNS:
            controls[name] = np.sign(controls[name])
        if np.abs(controls["steer_rad"]).max() > self.lock_rad:
            notice(f"{table.path}: steering is held to the car's lock of {self.lock_rad:.3f} rad.")
            controls["steer_rad"] = controls["steer_rad"].clip(-self.lock_rad, self.lock_rad)
        self._starts = np.append(0, np.ceil(time_s / STEP_S - 1e-6)).astype(np.int64)
        self.ticks = int(self._starts[-1])

    @classmethod
    def read(cls, path: Path, car: CarSpec) -> "Script":
        return cls(read_table(path, COLUMNS, OPTIONAL_COLUMNS), car)

    @property
    def shifts(self) -> bool:
        return any(self._held[name].any() for name in OPTIONAL_COLUMNS)

    def digest(self) -> str:
        return hashlib.sha256(self._starts.tobytes() + np.asarray(self._held).tobytes()).hexdigest()

    def stretches(self, longest_ticks: int) -> Iterator[tuple[int, int]]:
        """The first tick and the end of each, within which the controls stay the same."""
        return pairwise(np.union1d(self._starts, np.arange(0, self.ticks, longest_ticks)).tolist())

    def controls(self, start_tick: int, stop_tick: int) -> Records[Controls]:
        ticks = np.arange(start_tick, min(stop_tick, self.ticks))
        current = np.searchsorted(self._starts, ticks, side="right") - 1
        controls = self._held[current]
        controls["paddle"] *= self._starts[current] == ticks
        return controls


@jit
def _drive(
    models: Records[Model],
    cars: Records[Entrant],
    controls: Records[Controls],
    first_tick: int,
    no_notes: Records[Inputs],
    ring: RingBuffer,
    detailed: bool | None,
) -> None:
    car = cars[0]
    for index in range(len(controls)):
        store(car.state, load(State, car.next_state))
        store(car.controls, load(Controls, controls[index]))
        step_car(models[0], car, False, False, detailed)
        publish(ring, cars, models, no_notes[0], first_tick + index)
