"""The functions of the Python interface that run the bench, and read logs, runs and tyre files."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rig.api.checks import number, ranges_of
from rig.api.loading import Car, Track, circuit_of, spec_of
from rig.api.simulation import Channels
from rig.base.errors import InputError
from rig.bench import sweep, variants
from rig.bench.catalogue import find_manoeuvre
from rig.bench.results import Tested
from rig.bench.trial import TrialConditions
from rig.runs.recording import Recording
from rig.simulation.filling import check_wear
from rig.world.car import CarSpec
from rig.world.modes import MOST_WEAR
from vehicle.curves.magic_formula import magic_formula
from vehicle.curves.tyre_file import read_tyre_file


def run_manoeuvre(
    name: str | Path,
    car: Car,
    *,
    speed_mps: float | None = None,
    track: Track | None = None,
    wear: float = 0.0,
) -> dict[str, float]:
    """Returns the figures that `rig bench` would print. They are all NaN if the car spun."""
    spec = spec_of(car)
    manoeuvre = find_manoeuvre(name, spec)
    tested = Tested(manoeuvre, [manoeuvre.run_one(spec, _conditions(spec, speed_mps, track, wear))])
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
    wear: float = 0.0,
) -> Channels:
    """Returns the columns of `rig sweep`'s table.

    `vary` gives each key's low, high and, for a grid, count.
    """
    spec = spec_of(car)
    values = variants.sample_variants(spec, ranges_of(vary), samples, seed)
    conditions = _conditions(spec, speed_mps, track, wear)
    plan = sweep.Sweep(find_manoeuvre(name, spec), spec, values, conditions)
    return sweep.run_sweep(plan, workers).table


def tyre_forces(
    tir_path: str | Path,
    load_n: ArrayLike,
    slip_ratio: ArrayLike,
    slip_angle_rad: ArrayLike,
    camber_rad: ArrayLike = 0,
    speed_mps: ArrayLike = 16,
) -> Channels:
    """Returns a Magic Formula file's `fx_n`, `fy_n` and `mz_nm`, in its axes. Arrays broadcast."""
    coefficients = read_tyre_file(Path(tir_path))
    try:
        given = load_n, slip_ratio, slip_angle_rad, camber_rad, speed_mps
        arrays = np.broadcast_arrays(*(np.asarray(one, float) for one in given))
    except (TypeError, ValueError):
        hint = "Give numbers, or arrays of one length."
        raise InputError("the loads and slips", "do not go together", hint) from None
    return magic_formula(coefficients, *arrays)._asdict()


def read_log(path: str | Path, channels: Mapping[str, str] | None = None) -> Channels:
    """Returns a measured log in our channels and units, with NaN where a sensor dropped out.

    `channels` does what `--channel` does.
    """
    from rig.logs.log import open_log

    return open_log(path, channels).measured()


def replay_log(
    car: Car,
    log: Mapping[str, ArrayLike],
    *,
    yaw_rate_radps: float = 0.0,
    side_slip_rad: float = 0.0,
) -> Channels:
    """Returns what the car does from this state, under a log's `steer_rad` and `vx_mps`."""
    from rig.fit.replay import replay_whole

    spec = spec_of(car)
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
    """Returns a recording's channels: those named, or all."""
    run = Recording(name_or_path)
    run.refuse_empty()
    return {name: run.channel(name) for name in channels or run.table.column_names}


def _conditions(
    car: CarSpec, speed_mps: float | None, track: Track | None, wear: float
) -> TrialConditions:
    if speed_mps is not None and not 1 <= speed_mps <= 150:
        raise InputError("speed_mps", f"{speed_mps} will not do", "Use 1 to 150, or leave it out.")
    check_wear(wear := number("wear", wear, 0, MOST_WEAR), [car])
    return TrialConditions(speed_mps, None if track is None else circuit_of(track), wear=wear)
