"""One car, stepped from Python."""

import hashlib
import math
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rig.api.checks import START_LIMITS, number, whole_number
from rig.api.loading import Car, Track, circuit_of, spec_of
from rig.base.errors import InputError, suggest
from rig.base.records import layout, overlay, zeros
from rig.link.signals import LANE_SIGNALS, Sensors
from rig.simulation.filling import check_wear
from rig.simulation.open_loop import endless_asphalt
from rig.simulation.scenario import Scenario
from rig.simulation.tick import unchecked_advance
from rig.world.channels import CarSample, Row, meanings
from rig.world.checkpoint import changing_arrays, changing_memory, copy_of
from rig.world.manual_inputs import MANUAL_INPUTS, check_lever, note_neutral
from rig.world.modes import MOST_WEAR, MOST_WIND_MPS
from rig.world.ring_buffer import RingBuffer
from rig.world.start import CarStart, check_distance, roll_car, start_at, start_rolling
from rig.world.state import Inputs
from rig.world.wheel_inputs import WHEEL_INPUTS, missing_motors, refuse_missing_motors

Channels = dict[str, NDArray[Any]]
_CHANNELS = tuple(meanings(Row))
_NAMES = _CHANNELS + LANE_SIGNALS
_BLANK = dict.fromkeys(_NAMES, 0.0)
_BY_NAME = WHEEL_INPUTS | MANUAL_INPUTS  # the least and the most of each other input
_BATCH_TICKS = 100_000  # Ctrl-C is heard between batches


def _row_format() -> struct.Struct:
    """Returns a row's layout for `struct`, which unpacks one in half the time that NumPy does."""
    codes, end, row = "=", 0, layout(Row)
    for name in _CHANNELS:
        kind, offset = row.fields[name][:2]  # type: ignore[index]
        code = {1: "b", 2: "h", 4: "i", 8: "q"}[kind.itemsize]
        code = {"i": code, "u": code.upper()}.get(kind.kind, kind.char)
        codes, end = f"{codes}{offset - end}x{code}", offset + kind.itemsize
    return struct.Struct(codes)


_UNPACK_ROW = _row_format().unpack_from
_YAW, _DISTANCE = _CHANNELS.index("yaw_rad"), _CHANNELS.index("distance_m")


@dataclass(frozen=True)
class Snapshot:
    """A simulation's state at one moment, from `Simulation.snapshot`."""

    _of: str = field(repr=False)
    _memory: tuple[bytes, ...] = field(repr=False)


class Simulation:
    """One car on a track, or else on endless asphalt, where the centre line is the x axis.

    On a track it starts from the grid, unless it is given a `distance_m`. Weather is steady.
    """

    def __init__(
        self,
        car: Car,
        track: Track | None = None,
        *,
        speed_mps: float = 0.0,
        distance_m: float | None = None,
        left_m: float = 0.0,
        heading_error_rad: float = 0.0,
        wear: float = 0.0,
        rain: float = 0.0,
        wind_mps: float = 0.0,
        wind_from_deg: float = 270.0,
    ) -> None:
        spec, circuit = spec_of(car), None if track is None else circuit_of(track)
        self._car, self._track, self._road = car, track, circuit.road if circuit else None
        wear = number("wear", wear, 0, MOST_WEAR)
        self._conditions = _steady_weather(track, rain, wind_mps, wind_from_deg)
        self._conditions["wear"] = wear
        check_wear(wear, [spec])
        self._world = (
            Scenario(spec, circuit, gusts=0.0, **self._conditions).world()
            if circuit
            else endless_asphalt(spec, 0, wear)
        )
        self._sensors = Sensors(self._road)
        self._missing_motors = missing_motors(self._world.models[0])
        self._gearbox, self._awaits_lever = spec.gearbox, spec.gearbox.manual
        self._lock_rad = math.radians(spec.chassis.steering_lock_deg)
        specs = spec.model_dump_json() + (circuit.spec.model_dump_json() if circuit else "")
        layouts = [array.dtype for array in changing_arrays(self._world).values()]
        self._identity = hashlib.sha256(f"{specs}{layouts}{self._conditions}".encode()).hexdigest()
        self._attach()
        self._on_grid = self.snapshot()
        self._start = dict(
            zip(CarStart._fields, (distance_m, left_m, heading_error_rad, speed_mps))
        )
        self.reset()

    def reset(
        self,
        *,
        speed_mps: float | None = None,
        distance_m: float | None = None,
        left_m: float | None = None,
        heading_error_rad: float | None = None,
    ) -> None:
        """Starts again at time 0. What is left out is as it was when the simulation was made."""
        given, start = (distance_m, left_m, heading_error_rad, speed_mps), dict(self._start)
        start |= {name: value for name, value in zip(CarStart._fields, given) if value is not None}
        is_on_grid = start["distance_m"] is None
        start["distance_m"] = 0.0 if is_on_grid else start["distance_m"]
        at = CarStart(
            *(number(name, start[name], -most, most) for name, most in START_LIMITS.items())
        )
        if self._road is not None and is_on_grid and (at.left_m or at.heading_error_rad):
            hint = "Give it with left_m and heading_error_rad; without it the car is on the grid."
            raise InputError("distance_m", "is missing", hint)
        if self._road is not None:
            check_distance(self._road, at.distance_m, "distance_m")
        self.restore(self._on_grid)
        if self._road is None:
            roll_car(self._world.cars, self._world.models, (*at,))
        elif is_on_grid:
            start_rolling(self._world, at.speed_mps)
        else:
            start_at(self._world, at)

    def step(
        self,
        steer_rad: float = 0.0,
        throttle: float = 0.0,
        brake: float = 0.0,
        *,
        ticks: int = 1,
        **inputs: float,
    ) -> dict[str, float]:
        """Holds the controls for some ticks of 1 ms, and returns the channels of the last."""
        held, lock_rad = self._held, self._lock_rad
        try:
            is_usual = 0 <= throttle <= 1 and 0 <= brake <= 1 and abs(steer_rad) <= lock_rad
            held.steer_rad, held.throttle, held.brake = steer_rad, throttle, brake
        except (TypeError, ValueError):
            is_usual = False
        if not is_usual:
            self._controls[:] = self._checked(steer_rad, throttle, brake, most_ticks=1)
        if inputs or self._holds_others or self._awaits_lever:
            self._hold_others(inputs)
        if type(ticks) is not int or ticks != 1:
            for left in range(whole_number("ticks", ticks, 1, 10**12) - 1, 0, -_BATCH_TICKS):
                self._advance(
                    self._world, self._controls, min(left, _BATCH_TICKS), self._ring, False
                )
        self._advance(self._world, self._controls, 1, self._ring, True)
        row, channels = _UNPACK_ROW(self._row), _BLANK.copy()
        channels.update(zip(_NAMES, row + self._sensors.lane(row[_DISTANCE], row[_YAW])))
        return channels

    def snapshot(self) -> Snapshot:
        """Returns all that a step changes. It can be pickled, and restored any number of times."""
        return Snapshot(self._identity, tuple(map(bytes, self._memory)))

    def restore(self, snapshot: Snapshot) -> None:
        if not isinstance(snapshot, Snapshot) or snapshot._of != self._identity:
            hint = (
                "Take one from a simulation of the same car, track and wear, in the same release."
            )
            raise InputError("snapshot", "is not of this simulation", hint)
        for memory, kept in zip(self._memory, snapshot._memory):
            memory[:] = kept

    def __copy__(self) -> "Simulation":
        """An independent one, which shares only what no step changes."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._world = copy_of(self._world)
        twin._attach()
        return twin

    def __deepcopy__(self, _: object) -> "Simulation":
        return self.__copy__()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._car, self._track, self._start | self._conditions, self.snapshot()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        car, track, start, snapshot = state
        Simulation.__init__(self, car, track, **start)
        self.restore(snapshot)

    def _attach(self) -> None:
        """Makes the buffers that belong to this simulation alone."""
        self._memory = changing_memory(self._world)
        self._controls, self._ring = zeros(Inputs, 1), _ring_of(1)
        self._held: Any = overlay(Inputs, self._controls)[0]
        self._holds_others = False
        self._row = np.asarray(self._ring.rows).view(np.uint8).data
        self._advance = unchecked_advance(self._world, self._controls, self._ring)

    def _hold_others(self, given: dict[str, float]) -> None:
        _refuse_unknown(given)
        values = {name: number(name, given[name], *_BY_NAME[name]) for name in given}
        refuse_missing_motors("the step", filter(values.get, values), self._missing_motors)
        if (lever := values.pop("gear_lever", 0)) != self._held.gear_lever:
            check_lever("the step", lever, self._gearbox)
        if self._awaits_lever and "gear_lever" not in given:
            note_neutral("the step")
        self._holds_others, self._awaits_lever = bool(given), False
        for name in _BY_NAME:
            setattr(self._held, name, int(lever) if name == "gear_lever" else values.get(name, 0.0))

    def _checked(
        self,
        steer_rad: ArrayLike,
        throttle: ArrayLike,
        brake: ArrayLike,
        most_ticks: float,
        **inputs: ArrayLike,
    ) -> Any:
        try:
            controls = steer_rad, throttle, brake, *inputs.values()
            steer, *rest = np.broadcast_arrays(*(np.array(one, float, ndmin=1) for one in controls))
        except (TypeError, ValueError):
            hint = "Give numbers, or arrays of one length."
            raise InputError("the controls", "do not go together", hint) from None
        pedals, others = rest[:2], dict(zip(inputs, rest[2:]))
        in_range = np.isfinite(steer).all() and all(((p >= 0) & (p <= 1)).all() for p in pedals)
        if steer.ndim > 1 or not (0 < len(steer) <= most_ticks and in_range):
            hint = "Give finite steering, and pedals from 0 to 1, for each tick."
            raise InputError("the controls", "are out of range", hint)
        given = zeros(Inputs, len(steer))
        given["steer_rad"] = steer.clip(-self._lock_rad, self._lock_rad)
        given["throttle"], given["brake"] = pedals
        for name, values in others.items():
            for extreme in (values.min(), values.max()):
                number(name, extreme, *_BY_NAME[name])
            given[name] = values
        check_lever("the call", others.get("gear_lever", 0), self._gearbox)
        used = [name for name, values in others.items() if values.any()]
        refuse_missing_motors("the call", used, self._missing_motors)
        return given


def simulate(
    car: Car,
    steer_rad: ArrayLike = 0.0,
    throttle: ArrayLike = 0.0,
    brake: ArrayLike = 0.0,
    *,
    speed_mps: float = 0.0,
    track: Track | None = None,
    wear: float = 0.0,
    **inputs: ArrayLike,
) -> Channels:
    """Drives a car, and returns its channels for every tick.

    Each control is an array with a value for each tick of 1 ms, or a number to hold.
    """
    _refuse_unknown(inputs)
    simulation = Simulation(car, track, speed_mps=speed_mps, wear=wear)
    controls = simulation._checked(steer_rad, throttle, brake, math.inf, **inputs)
    if simulation._awaits_lever and "gear_lever" not in inputs:
        note_neutral("the call")
    ring = _ring_of(len(controls))
    simulation._advance(simulation._world, controls, len(controls), ring, True)
    return {name: ring.rows[name].copy() for name in _CHANNELS}


def _steady_weather(
    track: Track | None, rain: float, wind_mps: float, wind_from_deg: float
) -> dict[str, Any]:
    weather = {
        "rain": number("rain", rain, 0, 1),
        "wind_mps": number("wind_mps", wind_mps, 0, MOST_WIND_MPS),
        "wind_from_deg": number("wind_from_deg", wind_from_deg, 0, 360),
    }
    if track is None and (rain or wind_mps):
        raise InputError("track", "is missing", "Give one: endless asphalt has no weather.")
    return weather


def _refuse_unknown(names: Iterable[str]) -> None:
    if name := next((name for name in names if name not in _BY_NAME), None):
        raise InputError(name, "is no argument, and no input", suggest(name, _BY_NAME))


def _ring_of(ticks: int) -> RingBuffer:
    return RingBuffer(zeros(Row, ticks), zeros(CarSample, 1), np.zeros(2, np.int64))
