import threading
from pathlib import Path

import numpy as np
import pytest

import rig as api
from rig.base.errors import InputError
from rig.base.records import packed
from rig.bench import sweep
from rig.bench.catalogue import MANOEUVRES
from rig.bench.sensitivity import rank_keys
from rig.bench.variants import build_variants, numeric_keys, variant
from rig.world.car import load_car
from tests.rig.bench.random_cars import DIFFERENTIALS, random_cars, shake
from tests.support import KART_TRACK, wait_for, write
from vehicle.model import build_model

SWEEP = (
    "sweep",
    "step-steer",
    "--vary",
    "chassis.mass_kg=550:700:100",
    "--vary",
    "chassis.cg_to_front_m=1.2:2:100",
    "--json",
)


def test_cars_built_in_bulk_are_those_built_one_by_one_for_every_key():
    car = load_car("saloon")
    for key, value in numeric_keys(car).items():
        values = {
            "chassis.yaw_inertia_kgm2": np.linspace(1700, 1800, 5),
            key: np.array([-1e7, 0, value * 0.99, value, value * 50]),
        }
        models, problems = build_variants(car, values)
        for index, problem in enumerate(problems):
            if problem:
                with pytest.raises(InputError):
                    variant(car, values, index)
            else:
                assert (
                    models[index].tobytes()
                    == packed(build_model(variant(car, values, index))).tobytes()
                ), key
        assert not problems[3], key


@pytest.mark.parametrize(
    "name", sorted(set(MANOEUVRES) - {"lane-change", "split-braking", "split-launch"})
)
def test_a_variants_figures_are_those_of_that_car_on_the_bench(name):
    oval, heavy = api.load_track("oval"), api.load_car("f2000", {"chassis.mass_kg": 700})
    masses_kg = (-600, 700, 14) if MANOEUVRES[name].uses_fleet else (600, 700, 2)
    has_line = name.endswith("lap")  # which the variants take from the base car
    base = heavy if has_line else api.load_car()
    table = api.run_sweep(name, base, {"chassis.mass_kg": masses_kg}, track=oval)
    alone = api.run_manoeuvre(name, heavy, track=oval)
    assert not has_line or table["ideal_lap_s"][0] < alone["ideal_lap_s"]
    assert {figure: table[figure][-1] for figure in alone} == pytest.approx(
        alone, rel=1e-9, abs=1e-9
    )


def test_spins_and_invalid_variants_are_marked_and_sensitivities_ranked(rig):
    ranges = "tyres.rear.cornering_stiffness_n_per_rad=-20000:200000", "brakes.front_bias=0.3:0.7"
    result = rig(
        "sweep", "step-steer", "--vary", ranges[0], "--vary", ranges[1], "--samples", 300, "--json"
    ).json
    assert min(result["ok"], result["spun"], result["invalid"]) > 20
    first, second = result["sensitivities"]["side_slip_deg"]
    assert (first["key"], first["change"] > 0) == ("tyres.rear.cornering_stiffness_n_per_rad", True)
    assert first["variance_percent"] > 10 * second["variance_percent"]
    assert "invalid: tyres.rear.cornering_stiffness_n_per_rad" in Path(result["table"]).read_text()


@pytest.mark.parametrize(
    ("test", "car", "span", "reason"),
    [
        ("ideal-lap", "saloon", "aero.wing_scale=0.5:3", "has no wings"),
        ("ideal-lap", "f2000", "brakes.start_temp_c=300:900", "temperature"),
        ("sprint", "hatch", "gearbox.front_torque_share=0.2:0.8", "gearbox.drive"),
        ("sprint", "f2000", "brakes.front_bias=0.3:0.7", "in that range"),
        ("coast-down", "f2000", "engine.power_scale=0.5:2", "in that range"),
    ],
)
def test_a_key_that_has_no_effect_is_given_no_best_value(rig, test, car, span, reason):
    command = "sweep", test, "--car", car, "--track", "oval", "--vary", span, "--samples", 6
    key = span.partition("=")[0]
    alone = rig(*command, "--json").json
    assert (alone["best"], alone["no_effect"]) == (None, [key])
    assert reason in alone["warnings"][0]
    assert "The best" not in Path(alone["report"]).read_text("utf-8")
    beside_mass = rig(*command, "--vary", "chassis.mass_kg=900:1200", "--json").json
    assert beside_mass["no_effect"] == [key]
    assert test == "coast-down" or list(beside_mass["best"]["keys"]) == ["chassis.mass_kg"]


def test_a_key_that_acts_only_with_another_has_an_effect(rig):
    spans = "aero.rear_wing.area_m2=0:1:2", "aero.rear_wing.lift_coefficient=0:-1:2"
    flags = [word for span in spans for word in ("--vary", span)]
    assert not rig("sweep", "aero", "--car", "saloon", *flags, "--json").json["no_effect"]


@pytest.mark.slow
def test_one_core_two_a_resumption_and_a_cluster_that_loses_a_worker_agree(rig, monkeypatch):
    from distributed import LocalCluster

    def table(*flags):
        result = rig(*SWEEP, *flags).json
        return Path(result["table"]).read_text(), result

    expected, result = table("--workers", 1)
    assert (result["cars"], result["car_steps"]) == (10_000, 40_000_000)
    assert table("--workers", 2)[0] == expected

    with monkeypatch.context() as patch:
        real = sweep.run_batch
        calls = iter([True, True, False, False, False])
        patch.setattr(
            sweep, "run_batch", lambda batch: real(batch) if next(calls) else signal_interrupt()
        )
        rig(*SWEEP, "--workers", 1, status=130)
    resumed, result = table()
    assert (resumed, result["resumed_cars"]) == (expected, 4096)

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as cluster:
        victim = cluster.workers[0]

        def kill_when_busy():
            wait_for(lambda: cluster.scheduler.workers[victim.worker_address].processing)
            victim.process.process._process.kill()

        doomed_pid = victim.pid
        (killer := threading.Thread(target=kill_when_busy)).start()
        assert table("--cluster", cluster.scheduler_address)[0] == expected
        killer.join()
        assert victim.pid != doomed_pid


def signal_interrupt():
    raise KeyboardInterrupt


@pytest.mark.slow
def test_random_valid_cars_under_random_controls_never_run_away():
    rng = np.random.default_rng(0)
    cars = random_cars(rng, 128)
    for place in ("front", "rear", "centre"):
        assert {car.differential_kind(place) for car in cars} == set(DIFFERENTIALS)
    assert {car.engine.has_wheel_motors for car in cars if car.engine.is_electric} == {True, False}
    assert sum(car.geometry.rear.toe_in_deg and car.actuators.brake_lag_s > 0 for car in cars) > 10
    assert shake(rng, cars, seconds=20) == (3_200_000, [])


def test_a_sweep_marks_a_failed_lap_and_names_its_best(rig):
    track = write("kart.toml", KART_TRACK)
    swept = rig(
        "sweep",
        "lap",
        "--track",
        track,
        "--vary",
        "brakes.max_force_n=0:23500:2",
        "--vary",
        "chassis.steering_lock_deg=2:20:2",
        "--json",
    ).json
    assert swept["failed"] >= 2
    assert swept["best"]["keys"]["brakes.max_force_n"] == 23_500
    assert "failed" in Path(swept["table"]).read_text()


def test_a_key_that_only_decides_which_variants_fail_explains_nothing():
    varied = {"power": np.repeat([20.0, 26, 32], 2), "battery": np.tile([6.0, 7], 3)}
    ranked = rank_keys(varied, np.array([857, 857, np.nan, 785, np.nan, np.nan]))
    assert {one.key: round(one.variance_percent) for one in ranked} == {"power": 100, "battery": 0}
