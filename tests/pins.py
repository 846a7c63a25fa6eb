"""What a release computed, so that later code can be held to it.

It uses only the promised interface, so it runs against any release:
`PYTHONPATH=RELEASE python -P tests/pins.py FILE` records that release's results in FILE.
"""

import inspect
import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import numpy as np

import rig

EVERY_TICKS = 250
CHANNELS = (
    "x_m", "y_m", "yaw_rad", "vx_mps", "vy_mps", "yaw_rate_radps", "ax_mps2", "ay_mps2", "gear",
    "engine_rpm", "slip_ratio_rear", "slip_angle_front_rad", "load_front_n", "brake_temp_front_c",
    "aligning_torque_nm",
)  # fmt: skip
OVERRIDES = {
    "as shipped": {},
    "changed": {
        "chassis.mass_kg": 900,
        "chassis.cg_height_m": 0.3,
        "tyres.front.cornering_stiffness_n_per_rad": 95_000,
        "brakes.front_bias": 0.65,
    },
    "without aids": {
        "aids.abs": False,
        "aids.traction_control": False,
        "aids.overrun_control": False,
    },
}
# The speed at the start, and rows of time, steering, throttle and brake that are joined by lines
MANOEUVRES = {
    "launch and stop": (
        0,
        [(0, 0, 0, 0), (1, 0, 1, 0), (6, 0, 1, 0), (6.2, 0, 0, 1), (10, 0, 0, 1)],
    ),
    "slalom": (
        30,
        [(0, 0, 0.2, 0), (1, 0.03, 0.2, 0), (3, -0.03, 0.3, 0), (5, 0.04, 0, 0.1), (7, 0, 0.5, 0)],
    ),
    "backwards": (
        -8,
        [(0, 0, 0, 0), (1, 0.2, 0, 0), (3, 0.2, 0, 0.5), (4, 0, 0.3, 0), (5, 0, 0.3, 0)],
    ),
}
CARS, TRACKS = ("f2000", "saloon"), ("highmoor", "oval")
TRAJECTORIES = [(car, o, m) for car in CARS for o in OVERRIDES for m in MANOEUVRES]
# Release 2's optional keys, on cars with no track width
OVERRIDES |= {
    "with load-sensitive tyres": {
        "tyres.front.friction_slope": -0.1,
        "tyres.front.peak_slip_angle_slope": 0.2,
        "tyres.rear.reference_load_n": 5000,
        "tyres.rear.longitudinal_friction": 1.3,
        "tyres.rear.peak_slip_ratio_slope": 0.1,
    },
    "with limited power to all wheels": {"engine.power_limit_kw": 90, "gearbox.drive": "all"},
    "electric": {
        "engine.kind": "electric",
        "engine.regeneration_kw": 30,
        "engine.torque_table_nm": [[0, 200], [5000, 200], [18000, 60]],
        "gearbox.ratios": [2.0],
        "gearbox.drive": "front",
    },
}
# Coming to rest from backwards magnifies the last bit to 1e-5, which only a plain car keeps.
LATER_TRAJECTORIES = [
    (car, o, m) for car in CARS for o in [*OVERRIDES][3:] for m in [*MANOEUVRES][:2]
]
# Release 3's cars on four wheels, as it stored them
FOUR_WHEEL_TRAJECTORIES = [
    (f"4/cars/my-{car}.toml", "as shipped", "slalom") for car in ("f2023", "hatch", "fs-electric")
]
SAMPLES = Path(__file__).parent / "samples"


def trajectory(car, overrides, manoeuvre):
    speed_mps, rows = MANOEUVRES[manoeuvre]
    times_s, *controls = np.transpose(rows)
    ticks_s = np.arange(round(times_s[-1] * 1000)) / 1000
    inputs = (np.interp(ticks_s, times_s, control) for control in controls)
    loaded = rig.load_car(car if car in CARS else SAMPLES / car, OVERRIDES[overrides])
    run = rig.simulate(loaded, *inputs, speed_mps=speed_mps)
    return {name: [float(f"{x:.9g}") for x in run[name][::EVERY_TICKS]] for name in CHANNELS}


def signatures():
    """Each parameter's name, kind and default, for every function and public method."""
    found = {}
    for name in rig.__all__:
        offered = getattr(rig, name)
        members = {f"{name}.{n}": m for n, m in vars(offered).items() if not n.startswith("_")}
        for title, member in ({name: offered} | members).items():
            if callable(member):
                found[title] = [
                    [one.name, one.kind.name] + [repr(one.default)] * (one.default is not one.empty)
                    for one in inspect.signature(member).parameters.values()
                ]
    return found


def stored(name):
    """Returns the values in a stored sample: each of a car's keys, or the sum of each channel."""
    path = SAMPLES / name
    if path.is_dir():
        return {
            key: float(np.sum(values, dtype=float)) for key, values in rig.read_run(path).items()
        }
    if "track" in name:
        return {"length_m": rig.load_track(path).length_m}
    car = rig.load_car(path)
    return {key: car[key] for key in _numeric_keys(tomllib.loads(path.read_text("utf-8")))}


def _numeric_keys(table):
    for name, value in table.items() if isinstance(table, dict) else enumerate(table, 1):
        if isinstance(value, dict | list) and name != "sound":
            yield from (f"{name}.{key}" for key in _numeric_keys(value))
        elif isinstance(value, float):
            yield str(name)


def _report(*words):
    command = [sys.executable, "-P", "-m", "rig", *words, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def _laps(car, track):
    with tempfile.TemporaryDirectory() as folder:
        where = "--car", car, "--track", track
        laps = _report("lap", *where, "--laps", "2", "--out", folder)["laps"]
    info = _report("track", "info", *where)
    return {"laps": laps} | {key: info[key] for key in ("length_m", "ideal_lap_s", "corners")}


if __name__ == "__main__":
    pins = {"signatures": signatures()}
    pins |= {", ".join(case): trajectory(*case) for case in FOUR_WHEEL_TRAJECTORIES}
    patterns = "4/runs/*", "4/cars/*", "4/tracks/*", "4/studies/*/car.toml"
    names = [path.relative_to(SAMPLES).as_posix() for one in patterns for path in SAMPLES.glob(one)]
    pins["stored"] = {name: stored(name) for name in sorted(names)}
    pins |= {f"{car}, {track}": _laps(car, track) for car in CARS for track in TRACKS}
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in pins.items())
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n")
