"""The Python interface, which `rig` exports. `docs/python.md` has examples."""

import math
from collections.abc import Mapping
from itertools import starmap
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rig.base.errors import InputError, suggest
from rig.base.records import zeros
from rig.bench import sweep, variants
from rig.bench.catalogue import find_manoeuvre
from rig.bench.results import Tested
from rig.bench.trial import TrialConditions
from rig.runs.recording import Recording
from rig.world import car as car_files
from rig.world.channels import Row, meanings
from rig.world.open_loop import OpenLoop
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.scenario import Scenario
from rig.world.state import Inputs
from rig.world.tick import advance
from track.circuit import DEFAULT_TRACK, Circuit, load_circuit
from vehicle.magic_formula import magic_formula
from vehicle.state import Controls
from vehicle.tyre_file import read_tyre_file

Channels = dict[str, NDArray[Any]]
_CHANNELS, _BATCH_TICKS = tuple(meanings(Row)), 10_000


class Car:
    """From `load_car`. `car["chassis.mass_kg"]` reads a numeric key."""

    def __init__(self, spec: car_files.CarSpec) -> None:
        self._spec, self.name = spec, spec.name

    def __getitem__(self, key: str) -> float:
        known = variants.numeric_keys(self._spec)
        if key not in known:
            raise InputError(key, "is not a numeric key of the car", suggest(key, known))
        return known[key]


class Track:
    """From `load_track`."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit, self.name, self.length_m = circuit, circuit.spec.name, circuit.length_m


def load_car(
    name_or_path: str | Path = car_files.DEFAULT_CAR, changes: Mapping[str, Any] | None = None
) -> Car:
    """`changes` does what `--set` does."""
    return Car(car_files.load_car(name_or_path, changes))


def load_track(name_or_path: str | Path = DEFAULT_TRACK) -> Track:
    return Track(load_circuit(name_or_path))


class Simulation:
    """One car: at rest on a track's grid, or else rolling along +x on endless asphalt."""

    def __init__(self, car: Car, track: Track | None = None, *, speed_mps: float = 0.0) -> None:
        if not abs(speed_mps) <= (0 if track else 150):
            raise InputError(
                "speed_mps", f"{speed_mps} will not do", "Use 0 on a track, and else up to 150."
            )
        spec, circuit = _spec_of(car), _circuit_of(track)
        self._world = Scenario(spec, circuit).world() if circuit else None
        self._loop = OpenLoop(spec, float(speed_mps))
        self._ring = ring_buffer_in()
        self._reader = readers(self._ring)[0]
        self._lock_rad = math.radians(spec.chassis.steering_lock_deg)

    def step(
        self, steer_rad: float = 0.0, throttle: float = 0.0, brake: float = 0.0, *, ticks: int = 1
    ) -> dict[str, float]:
        """Holds the controls for some ticks of 1 ms, and returns the channels of the last."""
        if not isinstance(ticks, Integral) or ticks < 1:
            raise InputError("ticks", f"{ticks} will not do", "Use a whole number, from 1.")
        rows = self._drive(np.full(ticks, steer_rad), throttle, brake)
        return dict(zip(_CHANNELS, rows[-1].item()))

    def _drive(self, steer_rad: ArrayLike, throttle: ArrayLike, brake: ArrayLike) -> Any:
        try:
            controls = (np.array(one, float, ndmin=1) for one in (steer_rad, throttle, brake))
            steer, *pedals = np.broadcast_arrays(*controls)
        except (TypeError, ValueError):
            hint = "Give numbers, or arrays of one length."
            raise InputError("the controls", "do not go together", hint) from None
        in_range = np.isfinite(steer).all() and all(((p >= 0) & (p <= 1)).all() for p in pedals)
        if steer.ndim > 1 or not (len(steer) and in_range):
            hint = "Give finite steering, and pedals from 0 to 1, for each tick."
            raise InputError("the controls", "are out of range", hint)
        given: Any = zeros(Inputs, len(steer)) if self._world else zeros(Controls, len(steer))
        given["steer_rad"] = steer.clip(-self._lock_rad, self._lock_rad)
        given["throttle"], given["brake"] = pedals
        made: list[Any] = []
        for start in range(0, len(given), _BATCH_TICKS):
            batch = given[start : start + _BATCH_TICKS]
            if self._world:
                advance(self._world, batch, len(batch), self._ring, True)
            else:
                self._loop.drive(batch, self._ring)
            made.append(self._reader.read())
        return made[0] if len(made) == 1 else np.concatenate(made)


def simulate(
    car: Car,
    steer_rad: ArrayLike = 0.0,
    throttle: ArrayLike = 0.0,
    brake: ArrayLike = 0.0,
    *,
    speed_mps: float = 0.0,
    track: Track | None = None,
) -> Channels:
    """Each control is an array with a value for each tick of 1 ms, or a number to hold."""
    rows = Simulation(car, track, speed_mps=speed_mps)._drive(steer_rad, throttle, brake)
    return {name: rows[name].copy() for name in _CHANNELS}


def run_manoeuvre(
    name: str | Path, car: Car, *, speed_mps: float | None = None, track: Track | None = None
) -> dict[str, float]:
    """The figures that `rig bench` would print; all NaN, if the car spun."""
    spec = _spec_of(car)
    manoeuvre = find_manoeuvre(name, spec)
    tested = Tested(manoeuvre, [manoeuvre.run_one(spec, _conditions(speed_mps, track))])
    return {
        figure: math.nan if tested.spun() else value for figure, value in tested.figures().items()
    }


def run_sweep(
    name: str | Path,
    car: Car,
    vary: Mapping[str, tuple[float, float, int] | tuple[float, float]],
    *,
    samples: int | None = None,
    seed: int = 0,
    speed_mps: float | None = None,
    track: Track | None = None,
    workers: int | None = None,
) -> Channels:
    """The columns of `rig sweep`'s table.

    `vary` gives each key's low, high and, for a grid, count.
    """
    spec = _spec_of(car)
    values = variants.lay_out(spec, list(starmap(_range, vary.items())), samples, seed)
    plan = sweep.Sweep(find_manoeuvre(name, spec), spec, values, _conditions(speed_mps, track))
    return sweep.run_sweep(plan, workers).table


def tyre_forces(
    tir_path: str | Path,
    load_n: ArrayLike,
    slip_ratio: ArrayLike,
    slip_angle_rad: ArrayLike,
    camber_rad: ArrayLike = 0,
    speed_mps: ArrayLike = 16,
) -> Channels:
    """`fx_n`, `fy_n` and `mz_nm` of a Magic Formula file, in its own axes. Arrays broadcast."""
    coefficients = read_tyre_file(Path(tir_path))
    try:
        given = load_n, slip_ratio, slip_angle_rad, camber_rad, speed_mps
        arrays = np.broadcast_arrays(*(np.asarray(one, float) for one in given))
    except (TypeError, ValueError):
        hint = "Give numbers, or arrays of one length."
        raise InputError("the loads and slips", "do not go together", hint) from None
    return magic_formula(coefficients, *arrays)._asdict()


def read_log(path: str | Path, channels: Mapping[str, str] | None = None) -> Channels:
    """A measured log, in our channels and units. `channels` does what `--channel` does."""
    from rig.logs.log import open_log

    return open_log(path, channels).channels


def replay_log(
    car: Car,
    log: Mapping[str, ArrayLike],
    *,
    yaw_rate_radps: float = 0.0,
    side_slip_rad: float = 0.0,
) -> Channels:
    """What the car does from this state, under a log's `steer_rad` and `vx_mps`."""
    from rig.fit.replay import replay_whole

    spec = _spec_of(car)
    try:
        wheel_rad = log.get(
            "steer_rad",
            np.divide(log.get("steering_wheel_rad", np.nan), spec.chassis.steering_ratio),
        )
        given = np.array(np.broadcast_arrays(log["time_s"], wheel_rad, log["vx_mps"]), float)
    except (KeyError, TypeError, ValueError):
        given = np.zeros(0)
    if not (
        given.ndim == 2
        and given.shape[1] > 1
        and np.isfinite(given).all()
        and (np.diff(given[0]) > 0).all()
    ):
        hint = "Give rising time_s, with steer_rad and vx_mps of the same length."
        raise InputError("log", "cannot be replayed", hint)
    return replay_whole(
        spec, given, {"yaw_rate_radps": yaw_rate_radps, "side_slip_rad": side_slip_rad}
    )


def read_run(name_or_path: str | Path, *channels: str) -> Channels:
    """A recording's channels: those named, or all."""
    run = Recording(name_or_path)
    return {name: run.channel(name) for name in channels or run.table.column_names}


def _spec_of(car: Car) -> car_files.CarSpec:
    if not isinstance(car, Car):
        raise InputError("car", f"{car!r:.40} is not a Car", "Get one from rig.load_car.")
    return car._spec


def _circuit_of(track: Track | None) -> Circuit | None:
    if not isinstance(track, Track | None):
        raise InputError("track", f"{track!r:.40} is not a Track", "Get one from rig.load_track.")
    return track._circuit if track else None


def _conditions(speed_mps: float | None, track: Track | None) -> TrialConditions:
    if speed_mps is not None and not 1 <= speed_mps <= 150:
        raise InputError("speed_mps", f"{speed_mps} will not do", "Use 1 to 150, or leave it out.")
    return TrialConditions(speed_mps, _circuit_of(track))


def _range(key: str, span: Any) -> variants.Range:
    """Only a tuple, since a list of three values would pass for a range."""
    match span:
        case tuple([Real(), Real()]) | tuple([Real(), Real(), Integral()]):
            return variants.Range(key, span[0], span[1], span[2] if len(span) > 2 else None)
    raise InputError(f"vary, {key}", "is not a range", "Give a tuple of low, high and count.")
