"""One car on endless asphalt, driven by a table of inputs."""

import hashlib
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from rig.base.errors import InputError, notice
from rig.base.records import Floats, Records, packed, zeros
from rig.base.tables import Table, read_table
from rig.simulation.filling import ageing_on, fuel_for, ready_car
from rig.world.car import CarSpec
from rig.world.channels import Row, meanings
from rig.world.manual_inputs import MANUAL_INPUTS, check_lever
from rig.world.state import Inputs, World, empty_world
from rig.world.wheel_inputs import WHEEL_INPUTS, missing_motors, refuse_missing_motors
from vehicle.model import build_model, kind_numbers
from vehicle.road_contact import RoadContact
from vehicle.state import rolling_state
from vehicle.units import STEP_S

_CLOCK_FROM_S = 30.0  # a later first row is a clock's time, and no wish to coast until then
_DOUBTFUL_FROM_S, _UNLIKELY_FROM_S = 1000, 3600  # for a table whose times are all whole numbers
_LONGEST_S = 24 * 3600
COLUMNS = ("time_s", "steer_rad", "throttle", "brake")
INPUT_RANGES = {
    "steer_rad": (-1.6, 1.6),
    "throttle": (0, 1),
    "brake": (0, 1),
    "paddle": (-1, 1),
    "reverse": (0, 1),
    "drs_button": (0, 1),
    "brake_bias_shift": (-1, 1),
    "traction_control_shift": (-1, 1),
    "grip_loss_front": (0, 1),
    "grip_loss_rear": (0, 1),
    **WHEEL_INPUTS,
    **MANUAL_INPUTS,
}
OPTIONAL_COLUMNS = tuple(name for name in INPUT_RANGES if name not in COLUMNS)
_NAMES_A_WHEEL = re.compile(r"(brake|motor)_?([fr][lr]|[lr][fr]|(_?(front|rear|left|right))+)")


def endless_asphalt(car: CarSpec, speed_mps: float, wear: float = 0.0) -> World:
    model = build_model(car)
    world = empty_world()._replace(models=packed(model), kinds=kind_numbers(packed(model)))
    world.cars[0].next_state = rolling_state(model, 0.0, 0.0, 0.0, speed_mps)
    world.cars[0].road = RoadContact()
    fuel_kg, burn_scale = fuel_for(car, wear, None, 0.0)
    ready_car(world, 0, ageing_on(None, car, wear, burn_scale), fuel_kg)
    return world


class Script:
    """Controls against time. Each row is held until the next, and the last ends the run."""

    def __init__(self, table: Table, car: CarSpec) -> None:
        self.name = table.path.stem
        self.lock_rad = math.radians(car.chassis.steering_lock_deg)
        _check_unread_columns(table)
        time_s = _times_s(table)
        controls = self._held = zeros(Inputs, len(time_s) + 1)  # at first, nothing is touched
        for name in (name for name in table.cells if name != "time_s"):
            values = table.numbers(name, *INPUT_RANGES[name])
            if name == "gear_lever":
                check_lever(table.path, values, car.gearbox)
            elif controls[name].dtype != float:
                values = np.sign(values)
            controls[name][1:] = values
        used = [name for name in WHEEL_INPUTS if controls[name].any()]
        refuse_missing_motors(table.path, used, missing_motors(build_model(car)))
        if np.abs(controls["steer_rad"]).max() > self.lock_rad:
            notice(f"{table.path}: steering is held to the car's lock of {self.lock_rad:.3f} rad.")
            controls["steer_rad"] = controls["steer_rad"].clip(-self.lock_rad, self.lock_rad)
        self._starts = np.append(0, np.ceil(time_s / STEP_S - 1e-6)).astype(np.int64)
        self.ticks = int(self._starts[-1])

    @classmethod
    def read(cls, path: Path, car: CarSpec) -> "Script":
        return cls(read_table(path, COLUMNS, OPTIONAL_COLUMNS), car)

    @property
    def optional_columns(self) -> list[str]:
        """Returns those that are not 0 throughout."""
        return [name for name in OPTIONAL_COLUMNS if self._held[name].any()]

    def digest(self) -> str:
        return hashlib.sha256(self._starts.tobytes() + np.asarray(self._held).tobytes()).hexdigest()

    def stretches(self, longest_ticks: int) -> Iterator[tuple[int, int]]:
        """Yields the first tick and the end of each stretch within which the controls hold."""
        return pairwise(np.union1d(self._starts, np.arange(0, self.ticks, longest_ticks)).tolist())

    def controls(self, start_tick: int, stop_tick: int) -> Records[Inputs]:
        ticks = np.arange(start_tick, min(stop_tick, self.ticks))
        current = np.searchsorted(self._starts, ticks, side="right") - 1
        controls = self._held[current]
        controls["paddle"] *= self._starts[current] == ticks
        return controls


def _check_unread_columns(table: Table) -> None:
    """Refuses a wheel's input by another name, and names other columns that are no channels."""
    unknown = [name for name in table.unread if name not in meanings(Row)]
    for name in unknown:
        if _NAMES_A_WHEEL.fullmatch(name):
            hint = f"Remove it, or name it one of: {', '.join(OPTIONAL_COLUMNS)}."
            raise InputError(table.path, f"has a column {name}, which looks misspelt", hint)
    if unknown:
        notice(
            f"{table.path}: these columns are not inputs, and are ignored: {', '.join(unknown)}."
        )


def _times_s(table: Table) -> Floats:
    time_s, end = table.numbers("time_s", 0, 1e13), table.place(-1, "time_s")
    if (goes_back := np.diff(time_s) < 0).any():
        row = int(goes_back.argmax()) + 1
        problem = f"{time_s[row]:g} comes after {time_s[row - 1]:g}"
        raise InputError(table.place(row, "time_s"), problem, "Sort the rows by time.")
    if time_s[0] >= _CLOCK_FROM_S:
        notice(f"{table.path}: its times begin at {time_s[0]:g} s, so the run begins there.")
        time_s = np.round(time_s - time_s[0], 6)
    if time_s[-1] < STEP_S:
        hint = "Add a row at the time when it should end."
        raise InputError(end, "the last row ends the run at once", hint)
    lasts, divide = f"would last {time_s[-1] / 60:,.0f} minutes", "divide them by 1000"
    if time_s[-1] > _LONGEST_S:
        hint = f"Keep it within a day. If the times are in milliseconds, {divide}."
        raise InputError(end, f"the run {lasts}", hint)
    if time_s[-1] >= _DOUBTFUL_FROM_S and not (time_s % 1).any():
        has_decimals = any(mark in cell for cell in table.cells["time_s"] for mark in ".,")
        if time_s[-1] > _UNLIKELY_FROM_S and len(time_s) > 2 and not has_decimals:
            hint = f"If so, {divide}. If they are seconds, write the last with '.0' after it."
            raise InputError(end, f"the run {lasts}, so the times look like milliseconds", hint)
        notice(f"{table.path}: the run {lasts}. If its times are in milliseconds, {divide}.")
    return time_s
