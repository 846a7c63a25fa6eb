"""Drives the model by a log's steering and speed: many windows, of many cars, in one fleet."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats, Records, packed
from rig.bench.fleet import Fleet
from rig.logs.log import Log
from rig.logs.signs import rate_of
from rig.world.car import CarSpec
from vehicle.model import Model, build_model

EVERY_S, WINDOW_S = 0.02, 10.0
OUTPUTS = ("yaw_rate_radps", "side_slip_rad", "ay_mps2")
_LEAST_MPS, _LONGEST_GAP_S = 5.0, 0.5


class Windows(NamedTuple):
    """Each is `[window, sample]`."""

    time_s: Floats
    steer_rad: Floats
    vx_mps: Floats
    ax_mps2: Floats
    measured: dict[str, Floats]

    def some(self, chosen: Any) -> "Windows":
        measured = {name: values[chosen] for name, values in self.measured.items()}
        return Windows(
            self.time_s[chosen],
            self.steer_rad[chosen],
            self.vx_mps[chosen],
            self.ax_mps2[chosen],
            measured,
        )


def joined(parts: list[Windows]) -> Windows:
    names = [name for name in OUTPUTS if all(name in part.measured for part in parts)]
    time_s, steer_rad, vx_mps, ax_mps2 = np.concatenate([part[:4] for part in parts], axis=1)
    return Windows(
        time_s,
        steer_rad,
        vx_mps,
        ax_mps2,
        {n: np.vstack([part.measured[n] for part in parts]) for n in names},
    )


def steering_rad(log: Log, steering_ratio: float) -> Floats | None:
    if "steer_rad" in log.channels or "steering_wheel_rad" not in log.channels:
        return log.channels.get("steer_rad")
    return log.channels["steering_wheel_rad"] / steering_ratio


def without_spikes(values: Floats) -> Floats:
    """Hampel's filter: a sample far from the median of its neighbours becomes that median."""
    from scipy.ndimage import median_filter

    middle = median_filter(values, 7, mode="nearest")
    away = np.abs(values - middle)
    return np.where(away > max(6 * np.percentile(away, 75), 0.05 * middle.std()), middle, values)


def windows_of(log: Log, steering_ratio: float) -> Windows:
    """Those of 10 s in which the car keeps moving, and the log has no gap."""
    time_s, steer_rad = log.channels["time_s"], steering_rad(log, steering_ratio)
    names = [name for name in OUTPUTS if name in log.channels]
    if steer_rad is None or "vx_mps" not in log.channels or not names:
        raise InputError(
            log.path,
            "lacks steering, speed, or a yaw rate or lateral acceleration",
            "`rig log info` shows what it holds.",
        )
    even_s, count = np.arange(0, time_s[-1], EVERY_S), round(WINDOW_S / EVERY_S)
    steer_rad, vx_mps, *outputs = (
        np.interp(even_s, time_s, without_spikes(values))
        for values in (steer_rad, log.channels["vx_mps"], *(log.channels[name] for name in names))
    )
    gaps_s = np.diff(time_s)[np.searchsorted(time_s, even_s, "right") - 1]
    bad_before = np.append(0, np.cumsum((vx_mps < _LEAST_MPS) | (gaps_s > _LONGEST_GAP_S)))
    starts, at = [], 0
    while at + count <= len(even_s):
        is_whole = bad_before[at + count] == bad_before[at]
        starts += [at] * int(is_whole)
        at += count if is_whole else 5
    if not starts:
        raise InputError(
            log.path, "never drives for 10 s without a stop or a gap", "Give a longer log."
        )
    index = np.add.outer(starts, np.arange(count))
    measured = {name: values[index] for name, values in zip(names, outputs)}
    return Windows(
        even_s[index], steer_rad[index], vx_mps[index], rate_of(vx_mps, even_s)[index], measured
    )


def replay(
    cars: Records[Model],
    steer_rad: Floats,
    vx_mps: Floats,
    ax_mps2: Floats,
    initial: Mapping[str, Floats],
    every_s: float = EVERY_S,
) -> dict[str, Floats]:
    """A row for each car. The speed is imposed, and the wheels roll freely."""
    cars = cars.copy()
    cars["detail"]["stability_control"] = 0
    fleet, chassis = Fleet(cars, vx_mps[:, 0]), cars["chassis"]
    fleet.open_clutch()
    rate_radps, slip_tan = (
        initial.get("yaw_rate_radps", 0 * vx_mps[:, 0]),
        np.tan(initial.get("side_slip_rad", 0.0)),
    )
    turn_per_m = rate_radps / np.maximum(vx_mps[:, 0], 1)
    fleet["yaw_rate_radps"], fleet["vy_mps"], fleet["steer_rad"] = (
        rate_radps,
        slip_tan * vx_mps[:, 0],
        steer_rad[:, 0],
    )
    fleet["front.slip.tan"] = slip_tan + chassis["cg_to_front_m"] * turn_per_m - steer_rad[:, 0]
    fleet["rear.slip.tan"] = slip_tan - chassis["cg_to_rear_m"] * turn_per_m
    fleet["transfer_ay_mps2"] = rate_radps * vx_mps[:, 0]
    made = np.zeros((3, *steer_rad.shape))
    for sample in range(steer_rad.shape[1]):
        made[:, :, sample] = [fleet[name] for name in ("yaw_rate_radps", "vy_mps", "ay_mps2")]
        gained_radps = (vx_mps[:, sample] - fleet["vx_mps"]) * chassis["per_radius_m"]
        for axle in ("front", "rear"):
            fleet[f"{axle}.spin_radps"] += gained_radps
        fleet["vx_mps"], fleet["transfer_ax_mps2"] = vx_mps[:, sample], ax_mps2[:, sample]
        fleet.steer_to(steer_rad[:, min(sample + 1, steer_rad.shape[1] - 1)], every_s)
        fleet.advance(every_s)
    made[1], made[2, :, 0] = np.arctan2(made[1], np.maximum(vx_mps, 1)), rate_radps * vx_mps[:, 0]
    return dict(zip(OUTPUTS, made))


def replay_whole(car: CarSpec, inputs: Floats, initial: Mapping[str, float]) -> dict[str, Floats]:
    """`inputs` are the times, the steering and the speed."""
    time_s, every_s = inputs[0], EVERY_S / 2
    even_s = np.arange(time_s[0], time_s[-1] + every_s, every_s)
    steer_rad, vx_mps = (np.interp(even_s, time_s, values) for values in inputs[1:])
    first = {name: np.array([value]) for name, value in initial.items()}
    made = replay(
        packed(build_model(car)),
        steer_rad[None],
        vx_mps[None],
        rate_of(vx_mps, even_s)[None],
        first,
        every_s,
    )
    return {"time_s": time_s} | {
        name: np.interp(time_s, even_s, values[0]) for name, values in made.items()
    }
