"""Random valid cars under random controls."""

import contextlib

import numpy as np

from rig.base.documents import check_document
from rig.base.dotted import with_value
from rig.base.errors import InputError
from rig.base.records import packed
from rig.bench.fleet import Fleet
from rig.bench.trial import top_speed_mps, wheelbase_m
from rig.bench.variants import numeric_keys
from rig.world.car import CarSpec, load_car
from vehicle.model import build_model


def random_car(rng, base):
    """A fifth of its keys are scaled, by up to four times either way."""
    keys, car = numeric_keys(base), base
    aids = {
        f"aids.{aid}": bool(rng.integers(2))
        for aid in ("abs", "traction_control", "overrun_control")
    }
    scaled = {
        key: (keys[key] or 0.2) * 4 ** rng.uniform(-1, 1)
        for key in rng.choice(list(keys), len(keys) // 5)
    }
    for key, value in (aids | scaled).items():
        data = car.model_dump(mode="json")
        data = with_value(data, key, value)
        with contextlib.suppress(InputError):  # a change that the loader refuses is left out
            car = check_document(data, CarSpec, "")
    return car


def shake(rng, cars, seconds):
    """Returns the steps made, and the cars that broke down or ran away."""
    bases = [load_car(name) for name in ("f2000", "saloon", "f2023", "hatch", "fs-electric")]
    specs = [random_car(rng, bases[n % len(bases)]) for n in range(cars)]
    models = packed(*map(build_model, specs))
    top_mps, bad = top_speed_mps(models), np.zeros(cars, bool)
    fleet = Fleet(models, rng.uniform(-0.2, 0.9, cars) * top_mps)
    arm_m = np.minimum(wheelbase_m(models), 2)  # a short car can spin more quickly
    restless = rng.choice([0.01, 0.1, 0.8], cars)
    for _ in range(seconds * 20):
        for name, low, high in (("steer_rad", -0.8, 0.8), ("throttle", 0, 1), ("brake", -2, 1)):
            fresh = rng.uniform(1.5 * low - 0.5 * high, 1.5 * high - 0.5 * low, cars).clip(
                min(low, 0) * (name == "steer_rad"), high
            )
            fleet[name] = np.where(rng.random(cars) < restless, fresh, fleet[name])
        fleet.advance(0.05)
        treads_mps = (
            fleet[f"{axle}.spin_radps"] * models["chassis"]["wheel_radius_m"]
            for axle in ("front", "rear")
        )
        for speed_mps in (
            np.hypot(fleet["vx_mps"], fleet["vy_mps"]),
            arm_m * fleet["yaw_rate_radps"],
            *treads_mps,
        ):
            bad |= ~(np.abs(speed_mps) < 1.5 * top_mps)
        bad |= ~np.isfinite(fleet["front.disc_temp_c"] + fleet["engine_radps"] + fleet["x_m"])
    return cars * fleet.ticks, [specs[n] for n in np.flatnonzero(bad)]
