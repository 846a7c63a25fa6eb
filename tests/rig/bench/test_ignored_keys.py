"""Each key of a car either changes the step and the ideal lap, or the bench says that it cannot."""

import contextlib
import functools
import itertools
import typing

import numpy as np
import pytest

from rig.base.documents import Section, check_document
from rig.base.dotted import value_at, with_value
from rig.base.errors import InputError
from rig.base.records import packed
from rig.bench.caveats import caveats
from rig.bench.trial import Trial
from rig.simulation.scenario import Scenario
from rig.world.car import CarSpec, load_car
from tests.support import write
from tests.vehicle.test_tyre_files import TYRE
from track.circuit import load_circuit
from vehicle.model import build_model, geared_top_mps

# High and hilly, with an icy hairpin, a fast corner and DRS, so that every limit is met somewhere
TRACK = """name = "Everything"
altitude_m = 1500
scenery.automatic = false
patches = [{ surface = "ice", from_m = 690, to_m = 720 }]
drs_zones = [{ from_m = 100, to_m = 600 }]
segments = [
    { straight_m = 700, climb_m = 10 }, { radius_m = 12, left_deg = 180 },
    { straight_m = 590 }, { radius_m = 110, right_deg = 90 }, { radius_m = 40, left_deg = 180 },
    { straight_m = 54, climb_m = -10 }, { radius_m = 80, left_deg = 90 },
]
"""
POLAR = {"factor": 0.1, "counted_lift_coefficient": -0.5, "counted_area_m2": 1}
CLUTCH = {
    "idle_rpm": 900,
    "clutch_engaged_rpm": 2000,
    "clutch_torque_nm": 99,
    "braking_nm_per_rps": 0.1,
}
# Plain and detailed cars, changed so that between them they have, and lean on, every key
CARS = {
    "f2000": {
        "brakes.front_bias": 0.9,
        "brakes.handbrake_force_n": 5000,
        "chassis.cg_height_m": 0.25,
        "aero.wing_scale": 1.2,
        "fuel.start_kg": 20,
        "tyres.compounds.wet.blanket_c": 30,
    },
    "saloon": {"tyres.front.file": "a.tir", "tyres.rear.file": "a.tir"},
    "f2023": {
        "aero.underbody.polar": POLAR,
        "aero.ride_height_table": [
            [0.01, 0.02, 1.2, 0],
            [0.08, 0.02, 1, -0.05],
            [0.04, 0.1, 1, 0.05],
        ],
        "suspension.front_ride_height_m": 0.05,
        "suspension.rear_ride_height_m": 0.08,
        "actuators": {
            "steering_rate_deg_per_s": 50,
            "brake_rate_per_s": 5,
            "torque_rate_nm_per_s": 2000,
        },
    },
    "hatch": {
        "gearbox.drive": "all",
        "differential": {place: {"kind": "limited-slip"} for place in ("front", "rear", "centre")},
        "geometry": {axle: {"camber_deg": -2} for axle in ("front", "rear")},
        "chassis.front_roll_share": 0.6,
        "sound.rolling_noise": 0.5,
        "sound.slip_noise": 0.5,
    },
    "fs-electric": {f"engine.{key}": value for key, value in CLUTCH.items()}
    | {"suspension.anti_roll_nm_per_rad": 15_000},
}
MEND = "Use the key, or mend the rules of rig/bench/ignored_keys.py."
LABELS = {"format", "name", "looks.model"}


def schema_keys(section=CarSpec, prefix=""):
    """Yields each dotted key, with the words that it may hold if it is a choice."""
    for name, field in section.model_fields.items():
        if prefix + name == "sound.files":  # a list of tables, which no dotted key can reach
            continue
        kinds = field.annotation, *typing.get_args(field.annotation)
        if inner := [one for one in kinds if isinstance(one, type) and issubclass(one, Section)]:
            yield from schema_keys(inner[0], f"{prefix}{name}.")
        elif prefix + name not in LABELS:
            yield prefix + name, list(words_in(field.annotation))


def words_in(annotation):
    for one in typing.get_args(annotation):
        yield from [one] if isinstance(one, str) else words_in(one)


def value_in(car, key):
    try:
        return value_at(car, key)
    except AttributeError:  # the car lacks that table
        return None


def other_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, dict):
        return [value | {"lmuy": 0.9}] if value else []
    if isinstance(value, tuple):
        return [(np.array(value) * 1.05).tolist()] if value else []
    factors = 1.1, 0.9, 0.5, 2, 0.1, 10, 0
    return [type(value)(value * factor) for factor in factors] if value else [0.1, -0.1, 1, 1000]


@pytest.fixture
def cars():
    write("a.tir", TYRE)
    return [load_car(name, changes) for name, changes in CARS.items()]


def changed_cars(car, key, words, cars):
    """Yields valid cars that differ in that key. One that is unset takes the other cars' values."""
    if (value := value_in(car, key)) is not None:
        values = words or other_values(value)
    elif value_in(car, key.rpartition(".")[0]):
        values = words or [value_in(one, key) for one in cars]
    else:
        return
    for other in values:
        with contextlib.suppress(InputError):
            if other not in (None, value):
                yield check_document(with_value(car.model_dump(), key, other), CarSpec, "")


def motion(car, top_mps):
    """Returns where the step takes a car from many states, each with other controls."""
    rng, count = np.random.default_rng(0), 128
    speeds_mps = np.append(rng.uniform(0, 1, count - 16) ** 2 * top_mps, [-4] * 4 + [0] * 12)
    trial = Trial(packed(build_model(car)), lambda: [car])
    fleet = trial.fleet(speeds_mps, trial.copies(count))
    fleet["gear"] = np.where(speeds_mps < 0, -1, fleet["gear"])
    fleet["steer_rad"] = rng.uniform(-1, 1, count) ** 5
    fleet["yaw_rate_radps"] = rng.uniform(-1, 1, count) ** 3
    fleet["throttle"], fleet["brake"] = (
        rng.choice([0, 0, 0.02, 1, 1], count),
        rng.choice([0, 0, 0.1, 1], count),
    )
    fleet["front.disc_temp_c"] += rng.choice([0, 1000], count)
    fleet.advance(0.4)
    return np.array([fleet[name] for name in ("x_m", "y_m", "vx_mps", "power_w")])


def says_no_effect(car, key, test):
    return any("no effect" in text for text in caveats(car, [key], tests=[test]))


def has_effect(measure, before, changed, tries):
    """Returns whether any of the first changed cars gives another result, or None for no cars."""
    found = None
    for car in itertools.islice(changed, tries):
        if found := not np.allclose(measure(car), before, rtol=1e-9, atol=1e-9):
            break
    return found


@pytest.mark.slow
def test_each_key_moves_each_car_unless_the_bench_says_that_it_cannot(cars):
    wrong, tried = [], set()
    for car in cars:
        measure = functools.partial(motion, top_mps=geared_top_mps(build_model(car)))
        before = measure(car)
        for key, words in schema_keys():
            is_said = says_no_effect(car, key, "step-steer")
            changed = changed_cars(car, key, words, cars)
            found = has_effect(measure, before, changed, 1 if is_said else None)
            if found is not None:
                tried.add(key)
            if found == is_said:
                wrong.append(f"{car.name}: {key} {'has an effect' if found else 'is ignored'}")
    assert not wrong, "\n".join([*wrong, MEND])
    assert tried == dict(schema_keys()).keys(), "Give the key a value in one of the CARS."


@pytest.mark.slow
def test_each_key_moves_an_ideal_lap_unless_the_bench_says_that_it_cannot(cars):
    """Some car must show each effect, since a limit that a car never meets changes no lap."""
    circuit, wrong, shown, unsaid = load_circuit(write("t.toml", TRACK)), [], set(), set()
    for car in cars:
        plan = Scenario(car, circuit, own_line=Scenario(car, circuit).line)

        def measure(one, plan=plan):
            return plan.planner.ideal_lap_of(one).time_s

        before = measure(car)
        for key, words in schema_keys():
            changed = changed_cars(car, key, words, cars)
            if says_no_effect(car, key, "ideal-lap"):
                if has_effect(measure, before, changed, 1):
                    wrong.append(f"{car.name}: {key} has an effect")
            elif key not in shown:
                if found := has_effect(measure, before, changed, None):
                    shown.add(key)
                elif found is not None:
                    unsaid.add(key)
    wrong += [f"{key} is ignored" for key in sorted(unsaid - shown)]
    assert not wrong, "\n".join([*wrong, MEND])
