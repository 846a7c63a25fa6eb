"""The bench's figures, each by a second route."""

import math

import numpy as np
import pytest

import rig as api
from rig.world.car import load_car
from tests.vehicle.proving_ground import CARS, KART


def figures(test, car="f2000", changes=None, **more):
    return api.run_manoeuvre(test, api.load_car(car, changes), **more)


@pytest.mark.parametrize("name", CARS)
def test_each_cars_figures_agree_with_a_second_route(name):
    spec, car = load_car(name), api.load_car(name)
    rpm = np.linspace(spec.engine.idle_rpm, spec.engine.redline_rpm, 2000)
    slippery = {"tyres.rear.friction": 0.5, "tyres.front.friction": 0.5}
    engine = figures("engine", name, slippery)
    assert engine["peak_torque_nm"] == pytest.approx(spec.engine.torque_nm(rpm).max(), rel=0.005)
    assert engine["peak_power_kw"] == pytest.approx(
        (spec.engine.torque_nm(rpm) * rpm).max() / 9549.3, rel=0.01
    )
    top_kph = figures("top-speed", name)["top_speed_kph"]
    assert top_kph < figures("gears", name)["top_gear_redline_kph"]
    for test, key in (("braking", "from_{}_kph_hot_m"), ("g-g", "lateral_at_{}_kph_g")):
        given = figures(test, name)
        assert [key.format(kph) in given for kph in (100, 200, 300)] == [
            kph < top_kph for kph in (100, 200, 300)
        ]
    x_m = api.simulate(car, 0, np.ones(12_000))["x_m"]
    assert figures("sprint", name)["over_75_m_s"] == pytest.approx(
        np.diff(np.searchsorted(x_m, [0.3, 75.3]))[0] / 1000, abs=0.005
    )


@pytest.mark.slow
def test_speeds_that_a_car_cannot_reach_give_no_figures(rig):
    weak = {"aero.drag_area_m2": 8}
    assert "from_300_kph_hot_m" not in figures("braking", changes=weak)
    assert "lateral_at_300_kph_g" not in figures("g-g", changes=weak)
    assert figures("lane-change", KART, {"gearbox.ratios": [16]})["entry_speed_kph"] < 47
    assert "most_lateral_g" not in figures("constant-radius", KART)
    tight = rig("bench", "constant-radius", "--car", KART, "--radius-m", 20, "--json").json[
        "tests"
    ]["constant-radius"]
    assert 1.3 < tight["most_lateral_g"] < 1.65


def test_the_skid_pad_takes_the_time_that_the_cars_grip_says():
    pad = figures("skid-pad", "fs-electric")
    assert pad["lap_s"] == pytest.approx(math.tau * math.sqrt(8.435 / 9.81 / pad["lateral_g"]))
    assert pad["lateral_g"] == pytest.approx(
        figures("constant-speed", "fs-electric", speed_mps=12)["most_lateral_g"], rel=0.08
    )
