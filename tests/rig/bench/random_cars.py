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
from tests.vehicle.proving_ground import KART, drive, random_holds
from vehicle.model import build_model
from vehicle.parts.gearbox import NEUTRAL, overall_ratio

DIFFERENTIALS = "open", "locked", "limited-slip"


def random_parts(rng):
    """Returns changes that draw a car's layout, differentials, motors, geometry and lags."""
    changes = {
        "gearbox.drive": str(rng.choice(["front", "rear", "all"])),
        "engine.motor_at_each_wheel": bool(rng.integers(3)),
        "engine.torque_vectoring": rng.random(),
        "aids.stability_control": rng.random() < 0.3,
        "geometry.ackermann": rng.uniform(-1, 1.5),
    }
    for place in ("front", "rear", "centre"):
        changes[f"differential.{place}"] = {
            "kind": str(rng.choice(DIFFERENTIALS)),
            "preload_nm": 10 ** rng.uniform(0, 3.5),
            "drive_locking": rng.random(),
            "coast_locking": rng.random(),
        }
    for axle in ("front", "rear"):
        changes[f"geometry.{axle}"] = {
            "roll_centre_m": rng.uniform(-0.1, 0.4),
            "toe_in_deg": rng.uniform(-3, 3),
            "toe_per_roll": rng.uniform(-0.5, 0.5),
            "camber_deg": rng.uniform(-8, 4),
            "camber_per_roll": rng.uniform(-1, 2),
        }
    for part, rate, usual in (
        ("steering", "deg_per_s", 100),
        ("brake", "per_s", 10),
        ("torque", "nm_per_s", 1000),
    ):
        if rng.integers(2):
            changes[f"actuators.{part}_lag_s"] = 10 ** rng.uniform(-4, 0)
        if rng.integers(2):
            changes[f"actuators.{part}_rate_{rate}"] = usual * 10 ** rng.uniform(-1, 1)
    return changes


def changed(car, changes):
    """A change that the loader refuses is left out."""
    for key, value in changes.items():
        with contextlib.suppress(InputError):
            car = check_document(with_value(car.model_dump(mode="json"), key, value), CarSpec, "")
    return car


def random_car(rng, base):
    """Draws most cars' parts, and scales a fifth of the keys by up to four times either way."""
    car = changed(base, random_parts(rng)) if rng.random() < 0.8 else base
    keys = numeric_keys(car)
    aids = {
        f"aids.{aid}": bool(rng.integers(2))
        for aid in ("abs", "traction_control", "overrun_control")
    }
    scaled = {
        key: (keys[key] or 0.2) * 4 ** rng.uniform(-1, 1)
        for key in rng.choice(list(keys), len(keys) // 5)
    }
    return changed(car, aids | scaled)


def random_cars(rng, count):
    names = "f2000", "saloon", "f2023", "hatch", "fs-electric", KART
    bases = [load_car(name) for name in names]
    return [random_car(rng, bases[n % len(bases)]) for n in range(count)]


def shake(rng, specs, seconds):
    """Returns the steps made, and the cars that broke down or ran away."""
    bicycles = [one for one in specs if one.chassis.track_width_m is None]
    others = [one for one in specs if one.chassis.track_width_m is not None]
    (steps, bad), (more, worse) = (_shake(rng, fleet, seconds) for fleet in (bicycles, others))
    by_hand = [one for one in specs if not _survives_by_hand(rng, one, seconds / 4)]
    return steps + more + len(specs) * seconds * 250, bad + worse + by_hand


def _survives_by_hand(rng, spec, seconds):
    """Adds the clutch, the handbrake and, in most cars, a lever. A fleet has none of them."""
    odds = {"gearbox.manual": 0.8, "aids.auto_clutch": 0.3, "aids.auto_blip": 0.5}
    car = build_model(changed(spec, {key: rng.random() < share for key, share in odds.items()}))
    top_mps = top_speed_mps(packed(car))[0]
    lever, paddle = random_holds(rng, -1, 8), random_holds(rng, -1, 1)
    controls = {name: random_holds(rng, 0, 1) for name in ("throttle", "clutch", "starter")}
    seldom = random_holds(rng, -2, 1)
    controls["brake"] = controls["handbrake"] = lambda t: seldom(t).clip(0)  # drawn for each
    if rng.integers(2):
        controls["gear_lever"] = lambda t: lever(t).round()
    else:
        controls["paddle"] = lambda t: paddle(t).round() * (rng.random(len(t)) < 0.005)
    steering, speed_mps = random_holds(rng, -0.8, 0.8), rng.uniform(-0.2, 0.9) * top_mps
    trace = drive(car, seconds, speed_mps, steer_rad=steering, **controls)
    engine_radps = trace.states["engine_radps"]
    return (
        np.isfinite(trace.states.view(float)).all()
        and np.hypot(trace("vx_mps"), trace("vy_mps")).max() < 1.5 * top_mps
        and engine_radps.min() >= 0
        and (not car.manual.top_gear or not over_revs_by_itself(car, trace.states))
    )


def over_revs_by_itself(car, states):
    """Too low a gear may drag an engine far past its redline, but only up to the wheels' speed."""
    radps, axles = states["engine_radps"], (states["front"], states["rear"])
    spins = [axle[side]["spin_radps"] for axle in axles for side in ("left", "right")]
    quickest_radps = np.abs(spins).max(axis=0)
    rising = np.flatnonzero((np.diff(radps) > 0) & (radps[1:] > 1.5 * car.engine.redline_radps))
    for at, gear in zip(rising, states["gear"][rising + 1]):
        ratio = 0 if gear == NEUTRAL else abs(overall_ratio(car.gearbox, gear))
        if radps[at] > 1.01 * ratio * quickest_radps[at : at + 2].max():
            return True
    return False


def _shake(rng, specs, seconds):
    models, cars = packed(*map(build_model, specs)), len(specs)
    top_mps, bad = top_speed_mps(models), np.zeros(cars, bool)
    fleet = Fleet(models, rng.uniform(-0.2, 0.9, cars) * top_mps)
    arm_m = np.minimum(wheelbase_m(models), 2)  # a short car can spin more quickly
    # A differential, between sides or axles, lets one wheel turn twice as fast as its shaft.
    has_differential = [one.chassis.track_width_m or one.gearbox.drive == "all" for one in specs]
    spin_up = np.where(has_differential, 2, 1)
    restless = rng.choice([0.01, 0.1, 0.8], cars)
    for _ in range(seconds * 20):
        for name, low, high in (("steer_rad", -0.8, 0.8), ("throttle", 0, 1), ("brake", -2, 1)):
            fresh = rng.uniform(1.5 * low - 0.5 * high, 1.5 * high - 0.5 * low, cars).clip(
                min(low, 0) * (name == "steer_rad"), high
            )
            fleet[name] = np.where(rng.random(cars) < restless, fresh, fleet[name])
        fleet.advance(0.05)
        treads_mps = (
            fleet[f"{axle}.{side}.spin_radps"] * models["chassis"]["wheel_radius_m"] / spin_up
            for axle in ("front", "rear")
            for side in ("left", "right")
        )
        for speed_mps in (
            np.hypot(fleet["vx_mps"], fleet["vy_mps"]),
            arm_m * fleet["yaw_rate_radps"],
            *treads_mps,
        ):
            bad |= ~(np.abs(speed_mps) < 1.5 * top_mps)
        bad |= ~np.isfinite(fleet["front.disc_temp_c"] + fleet["engine_radps"] + fleet["x_m"])
    return cars * fleet.ticks, [specs[n] for n in np.flatnonzero(bad)]
