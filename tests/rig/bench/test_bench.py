import json
import math
from pathlib import Path

import numpy as np
import pytest

import rig as api
from rig.base.records import packed
from rig.bench.catalogue import MANOEUVRES
from rig.bench.fleet import Fleet
from rig.bench.lane_change import lanes
from rig.cli.bench import _TESTS
from rig.world.car import load_car
from tests.support import ROOT, inputs_file, write
from vehicle.model import build_model


def test_the_whole_bench_gives_plausible_figures_traces_and_a_page(rig):
    tests = rig("bench", "--out", "out", "--json").json["tests"]
    assert list(tests) == list(MANOEUVRES) == [name for name in MANOEUVRES if name in _TESTS]
    assert json.loads(Path("out/bench.json").read_text())["tests"] == tests
    assert len(list(Path("out/traces").glob("*.csv"))) == len(MANOEUVRES)
    understeer_deg = math.degrees(600 * 9.81 / 3.07 * (1.32 / 111e3 - 1.75 / 172e3))
    assert tests["constant-radius"]["understeer_deg_per_g"] == pytest.approx(
        understeer_deg, rel=0.15
    )
    assert tests["swept-sine"]["slow_gain_per_s"] == pytest.approx(
        tests["step-steer"]["yaw_gain_per_s"], rel=0.01
    )
    assert tests["g-g"]["lateral_at_100_kph_g"] == pytest.approx(
        tests["constant-speed"]["most_lateral_g"], rel=0.03
    )
    assert tests["tyres"]["friction_at_triple_load"] == pytest.approx(1.9 * 3**-0.1, rel=0.01)
    stops = tests["braking"]
    assert (
        stops["from_300_kph_hot_m"]
        < stops["from_300_kph_cold_m"]
        < stops["from_300_kph_cold_no_abs_m"]
    )
    assert 105 < tests["lane-change"]["entry_speed_kph"] < 135


def test_a_neutral_cars_step_response_is_the_closed_forms_first_order_lag():
    car = api.load_car(
        "saloon", {f"tyres.{axle}.lateral_relaxation_m": 0.001 for axle in ("front", "rear")}
    )
    lag_s = 1791.6 * (100 / 3.6) / (129_697 * 1.156196**2 + 105_400 * 1.422717**2)
    assert api.run_manoeuvre("swept-sine", car)["bandwidth_hz"] == pytest.approx(
        1 / (math.tau * lag_s), rel=0.04
    )
    assert api.run_manoeuvre("step-steer", car)["yaw_response_s"] == pytest.approx(
        lag_s * math.log(10), rel=0.08
    )


def test_the_lane_change_has_the_standards_dimensions():
    entry, side, last = lanes(2.0)
    assert [(lane.start_m, lane.end_m) for lane in (entry, side, last)] == [
        (0, 12),
        (25.5, 36.5),
        (49, 61),
    ]
    assert [lane.left_m - lane.right_m for lane in (entry, side, last)] == pytest.approx(
        [2.45, 3, 3]
    )
    assert side.right_m - entry.left_m == pytest.approx(1)


def test_every_validation_passes_with_commonroad_among_them(rig):
    checks = rig("bench", "validate", "--json").json["checks"]
    assert {check["kind"] for check in checks} == {"fit", "independent"}
    for words, count in (
        ("CommonRoad", 6),
        ("Linear model", 13),
        ("Projectile", 9),
        ("Free fall", 2),
    ):
        assert sum(check["ok"] for check in checks if words in check["name"]) == count


def test_limits_set_the_exit_status(rig):
    flags = "bench", "step-steer", "--limits", ROOT / "examples" / "limits.toml"
    rig(*flags)
    assert "BROKEN" in rig(*flags, "--set", "aero.drag_area_m2=1", status=1).out
    typo = write("limits.toml", '[[limits]]\ntest = "top-speed"\nfigure = "top_sped_kph"\nmost = 1')
    assert "'top_speed_kph'" in rig("bench", "aero", "--limits", typo, status=2).err


def test_a_car_in_the_fleet_gives_the_same_bits_as_alone():
    changes = [{"chassis.mass_kg": 550 + n, "aids.abs": n % 2 == 0} for n in range(70)]
    fleet = Fleet(packed(*(build_model(load_car("f2000", one)) for one in changes)), 40)
    for fleet["steer_rad"], fleet["throttle"], fleet["brake"] in (
        (0.03, 1, 0),
        (-0.1, 0, 1),
        (0.2, 0.5, 0),
    ):
        fleet.advance(1)
    for n in (0, 33, 69):
        controls = (
            np.repeat(values, (1000, 1000, 1001))
            for values in ((0.03, -0.1, 0.2), (1, 0, 0.5), (0, 1, 0))
        )
        alone = api.simulate(api.load_car("f2000", changes[n]), *controls, speed_mps=40)
        assert (fleet["x_m"][n], fleet["y_m"][n]) == (alone["x_m"][-1], alone["y_m"][-1])


def test_a_users_own_manoeuvre_overlays_two_set_ups(rig):
    path = inputs_file((0, 0, 1, 0), (1.2345, 0.02, 0.2, 0), (3, 0, 0, 0))
    result = rig(
        "bench", path, "--speed-mps", 20, "--against-set", "chassis.mass_kg=800", "--json"
    ).json
    own, heavier = (one["tests"]["inputs.csv"] for one in (result, result["against"]))
    alone = api.read_run(rig("simulate", path, "--speed-mps", 20, "--json").json["run"], "y_m")
    assert own["end_y_m"] == pytest.approx(alone["y_m"][-1], abs=0.05)
    assert heavier["peak_speed_kph"] < own["peak_speed_kph"]


def test_a_long_tables_peaks_are_a_short_ones(rig):
    stops = [inputs_file((0, 0, 0, 1), (end_s, 0, 0, 1), name=f"{end_s}.csv") for end_s in (5, 90)]
    short, long = (api.run_manoeuvre(path, api.load_car(), speed_mps=90) for path in stops)
    assert long == pytest.approx(short)
    twin = inputs_file((0, 0, 1, 0), (1, 0, 0, 0), name="other/5.csv")
    assert "same name" in rig("bench", stops[0], twin, status=2).err


@pytest.mark.parametrize("test", ["step-steer", "swept-sine"])
@pytest.mark.parametrize(("stiffness", "stable"), [(40_000, False), (80_000, True)])
def test_a_car_past_its_critical_speed_counts_as_spun(rig, test, stiffness, stable):
    flags = "--set", f"tyres.rear.cornering_stiffness_n_per_rad={stiffness}", "--json"
    assert rig("bench", test, *flags).json["spun"] == ([] if stable else [test])


def test_a_slow_car_is_waited_for_and_a_speed_that_it_cannot_hold_gives_no_figure(rig):
    slippery = api.load_car("saloon", {"tyres.front.friction": 0.3, "tyres.rear.friction": 0.3})
    assert 35 < api.run_manoeuvre("acceleration", api.load_car("saloon"))["to_200_kph_s"] < 45
    assert api.run_manoeuvre("braking", slippery)["from_200_kph_hot_m"] > 400
    too_fast = rig("bench", "step-steer", "constant-speed", "--speed-mps", 120).out
    assert too_fast.count("beyond the car") == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda car: api.simulate(car, np.zeros(10), np.zeros(11)),
        lambda car: api.simulate("f2000"),
        lambda car: api.Simulation(car).step(ticks=10.0),
        lambda car: api.Simulation(car, "oval"),
        lambda car: api.run_manoeuvre("coast-down", car, speed_mps=0),
        lambda car: api.run_sweep("aero", car, {"chassis.mass_kg": [500, 550, 600]}),
    ],
)
def test_the_python_interface_refuses_bad_input_by_its_own_error(call):
    with pytest.raises(api.InputError):
        call(api.load_car())
