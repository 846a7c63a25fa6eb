"""The step, alone and in a fleet, beside CommonRoad's drift and multi-body models."""

import json
import re
import sys
import time
from functools import partial

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from vehiclemodels.init_mb import init_mb
from vehiclemodels.init_std import init_std
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_mb import vehicle_dynamics_mb
from vehiclemodels.vehicle_dynamics_std import vehicle_dynamics_std

from benchmarks.figures import Figure, in_pairs, timed
from rig.base.jit import two_vectors_at_a_time
from rig.base.packing import load, store
from rig.base.records import packed
from rig.bench import fleet as fleets
from rig.world.car import load_car
from tests.support import ROOT, Process
from vehicle.condition import FRESH
from vehicle.model import build_model, load_model, shared_kind
from vehicle.road_contact import level_road
from vehicle.state import Controls, State, rolling_state
from vehicle.step import step

THEIR_CAR = parameters_vehicle2()


def commonroad_ns(steps=3000, start=init_std, dynamics=vehicle_dynamics_std):
    def drive():
        state = start([0, 0, 0.02, 20, 0, 0, 0], THEIR_CAR)
        for _ in range(steps):
            slopes = dynamics(state, [0, 0.5], THEIR_CAR)
            state = [value + 0.001 * slope for value, slope in zip(state, slopes)]

    return timed(drive, time.process_time) / steps * 1e9


PEERS = {
    "f2000": ("STD", commonroad_ns),
    "four wheels": ("multi-body", partial(commonroad_ns, 1000, init_mb, vehicle_dynamics_mb)),
}


@numba.njit(error_model="numpy")
def _drive_one(cars, states, controls, steps, kind):
    car = load_model(cars[0], kind)
    state = load(State, states[0])
    asphalt = level_road(1.0)
    for _ in range(steps):
        state, _ = step(car, state, load(Controls, controls[0]), asphalt, FRESH, 0.001)
    store(states[0], state)


def fullest_car():
    """Returns a car with springs, a torque table, DRS, differentials and stability control."""
    return build_model(load_car("f2023", {"aids.stability_control": True, "gearbox.drive": "all"}))


def step_ns(car, steps=300_000):
    """Returns a function that times a car's step, in a compiled loop."""
    state, controls = rolling_state(car, 0.0, 0.0, 0.0, 20.0), Controls(0.02, 0.3, 0.0)
    records = packed(car), packed(state), packed(controls)
    drive = partial(_drive_one, *records, steps, shared_kind(packed(car)))
    return lambda: timed(drive, time.process_time) / steps * 1e9


def single():
    for name, car, least in (
        ("f2000", build_model(load_car("f2000")), 115),
        ("four wheels", fullest_car(), 90),
    ):
        ours, theirs, ratio = in_pairs(step_ns(car), PEERS[name][1])
        yield Figure(f"A step of one car: {name}", ours, "ns")
        yield Figure(f"A step of CommonRoad's {PEERS[name][0]}, by Euler", theirs, "ns")
        yield Figure("Ratio", ratio, "×", least=least)


def fleet():
    """With AVX-512 it measures AVX2 too, in a process that is told to compile for that."""
    yield from _fleet("f2000", build_model(load_car("f2000")), {512: 700, 256: 500})
    yield from _fleet("four wheels", fullest_car(), {512: 250, 256: 250})
    if "+avx512f" in get_host_cpu_features() and not numba.config.CPU_FEATURES:
        script = "import json, benchmarks.stepping as s; print(json.dumps({'all': [*s.fleet()]}))"
        env = _without_avx512() | {"PYTHONPATH": str(ROOT)}
        narrower = Process(command=[sys.executable, "-c", script], env=env).finish(patience_s=600)
        yield from (Figure(*figure) for figure in narrower["all"])


def _without_avx512():
    return {"NUMBA_CPU_FEATURES": get_host_cpu_features().replace("+avx512", "-avx512")}


def _fleet(name, car, least_by_bits):
    cars = np.repeat(packed(car), 2048)
    cars["chassis"]["mass_kg"] = np.linspace(550, 700, len(cars))
    many = fleets.Fleet(cars, 28)
    many["held_mps"], many["steer_rad"] = 28, 0.02
    # Afresh, since a cached function has no listing.
    compiled = numba.njit(error_model="numpy", _nrt=False)(fleets._advance.py_func)
    with two_vectors_at_a_time():
        compiled(many._models, *many._parts, many._selected, 1, 0.001, shared_kind(cars))
    assembly = compiled.inspect_asm(compiled.signatures[0])
    bits = (
        512
        if re.search(r"vsqrtpd.*zmm", assembly)
        else 256
        if re.search(r"vsqrtpd.*ymm", assembly)
        else 128
    )
    yield Figure("Width of the step's vector instructions", bits, "bits")
    ours, _, ratio = in_pairs(
        lambda: (
            timed(lambda: [many.advance(0.04) for _ in range(25)], time.process_time)
            / len(cars)
            * 1e6
        ),
        PEERS[name][1],
    )
    yield Figure(f"A car's step in the fleet, on one core: {name}", ours, "ns")
    yield Figure(
        f"Ratio to CommonRoad's {PEERS[name][0]}",
        ratio,
        "×",
        least=least_by_bits.get(bits, least_by_bits[256] / 2),
    )


def sweep():
    watcher = (
        "import resource, subprocess, sys;"
        "subprocess.run([sys.executable, '-m', 'rig', *sys.argv[1:]]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )

    def run(count, workers, env=None):
        ranges = (
            "--vary",
            "chassis.mass_kg=550:700:100",
            "--vary",
            f"chassis.cg_to_front_m=1.5:2:{count}",
        )
        process = Process(
            "sweep",
            "step-steer",
            *ranges,
            "--workers",
            workers,
            "--json",
            command=[sys.executable, "-c", watcher],
            env=env,
        )
        process.finish()
        return json.loads(process.out), int(process.err.split()[-1]) / 1e3

    (small, _), (large, megabytes), (both, _) = run(100, 1), run(1000, 1), run(1000, 2)
    yield Figure("100,000 step steers on one core", large["wall_s"], "s")
    yield Figure("The same on two", both["wall_s"], "s")
    yield Figure("Against 10,000 on one core", large["wall_s"] / small["wall_s"], "×", most=12)
    yield Figure("Its peak memory", megabytes, "MB", most=1000)

    def step_ns(env):
        swept = run(200, 1, env)[0]
        return swept["wall_s"] / swept["car_steps"] * 1e9

    for words, env in (("", None), (", with AVX2 at most", _without_avx512())):
        ours, _, ratio = in_pairs(partial(step_ns, env), partial(commonroad_ns, 30_000), pairs=3)
        yield Figure(f"A car's step in a sweep, all told{words}", ours, "ns")
        yield Figure("Ratio to CommonRoad's STD", ratio, "×", least=600)


ALL = single, fleet, sweep
