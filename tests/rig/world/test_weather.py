"""Rain, the drying road and the wind, against closed forms and through the real tick."""

import math
import pickle

import numpy as np
import pytest
from scipy.optimize import brentq

import rig as api
from rig.base.errors import InputError
from rig.base.jit import jit
from rig.runs.bests import best_path
from rig.runs.recording import Recording
from rig.world import weather as model
from rig.world.showers import Shower, draw_showers, read_showers
from tests.rig.simulation.driving import drive, scenario, to_the_end
from vehicle.parts.consumables import COMPOUNDS


@jit
def wait(rules, from_s, to_s):
    for step in range(round(from_s * 100), round(to_s * 100)):
        model.advance_weather(rules[0].weather, step / 100)


def rules_of(**weather):
    return scenario("oval", **weather).world().rules


def test_the_road_wets_and_dries_as_its_equations_say_and_the_line_first():
    rules = rules_of(shower="0:0.001:0.8,4000:9000:0.6")
    weather = rules[0].weather
    wait(rules, 0, 600)
    for wetness, time_s in ((weather.on_line, 800), (weather.off_line, 1200)):
        assert wetness == pytest.approx(0.95 * math.exp(-600 / time_s) - 0.15, abs=1e-4)
    wait(rules, 600, 4000)
    assert not weather.off_line.any()
    wait(rules, 4000, 4100)  # the rain sets in over 20 s, which the road follows with a lag of 45 s
    lagging = 45 / 20 * (math.exp(-80 / 45) - math.exp(-100 / 45))
    assert weather.line_wetness == pytest.approx(0.6 * (1 - lagging), abs=1e-3)


def test_each_car_that_passes_clears_the_line_and_steady_rain_keeps_it_wet():
    def after(opponents, **weather):
        plan = scenario("paddock", opponents=opponents, seconds=60, autopilot=True, **weather)
        world = to_the_end(plan)
        laps = world.cars["timing"]["progress_m"].sum() / plan.circuit.length_m
        return world.rules[0].weather, laps

    (alone, lap), (field, laps) = (after(n, shower="0:0.001:0.5") for n in (0, 7))
    cleared = math.log((alone.line_wetness + 0.15) / (field.line_wetness + 0.15))
    assert cleared == pytest.approx(model.CLEARED_BY_A_CAR * (laps - lap), rel=0.35)
    assert field.line_wetness < alone.line_wetness < field.off_line.mean()
    assert (after(3, rain=0.5)[0].on_line == 0.5).all()


def test_cars_do_not_help_the_rain_to_wet_the_road():
    plan = scenario("paddock", shower="1:100:0.8", seconds=21, wear=9.0, autopilot=True)
    wetted = 0.8 * (1 - 45 / 20 * (1 - math.exp(-20 / 45)))
    assert to_the_end(plan).rules[0].weather.on_line == pytest.approx(wetted, abs=3e-4)


def test_gusts_have_the_mean_and_the_spread_that_were_asked_for():
    rules, winds = rules_of(wind_mps=10.0, wind_from_deg=90.0, gusts=0.25), []
    for time_s in np.arange(0, 2000, 0.97):
        wait(rules, time_s, time_s + 0.01)
        winds.append(rules[0].weather.wind_mps.copy())
    assert np.mean(winds, axis=0) == pytest.approx([-10, 0], abs=0.1)
    assert np.std(winds, axis=0) == pytest.approx([2.5, 0.75 * 2.5], rel=0.05)


def test_drag_and_downforce_follow_the_square_of_airspeed():
    def coasting(speed_mps, head_mps):
        wind = {"wind_mps": abs(head_mps), "wind_from_deg": 90 if head_mps > 0 else 270}
        plan = scenario("motorway", speed_mps=speed_mps, gusts=0.0, **wind)
        return drive(plan.world(), 0.1, clutch=1)[-1], plan.model

    still, car = coasting(60, 0)
    aero = car.aero
    for head_mps in (15, -15):
        row, _ = coasting(60, head_mps)
        more = (row.vx_mps + head_mps) ** 2 - still.vx_mps**2
        down_n = more * (aero.front_downforce_kg_per_m + aero.rear_downforce_kg_per_m)
        loads_n = [one.load_front_n + one.load_rear_n for one in (row, still)]
        assert loads_n[0] - loads_n[1] == pytest.approx(down_n, rel=0.01)
        drag_n = more * aero.drag_kg_per_m + car.chassis.rolling_resistance * down_n
        slowed_n = (still.ax_mps2 - row.ax_mps2) * car.chassis.mass_kg
        assert slowed_n == pytest.approx(drag_n, rel=0.1)  # its wheels and engine slow too


def test_top_speed_into_a_head_wind_is_where_the_same_power_meets_the_drag():
    def top(wind_mps):
        plan = scenario(
            "motorway", "saloon", speed_mps=55, wind_mps=wind_mps, wind_from_deg=90.0, gusts=0.0
        )
        world = plan.world()
        return [drive(world, 25, throttle=1) for _ in range(5)][-1][-1], plan.model

    (still, car), (windy, _) = top(0.0), top(12.0)

    def needed_w(speed_mps, wind_mps, row):
        rolling_n = car.chassis.rolling_resistance * (row.load_front_n + row.load_rear_n)
        return speed_mps * (car.aero.drag_kg_per_m * (speed_mps + wind_mps) ** 2 + rolling_n)

    engine_share = (
        windy.engine_torque_nm * windy.engine_rpm / (still.engine_torque_nm * still.engine_rpm)
    )
    power_w = engine_share * needed_w(still.vx_mps, 0, still)
    expected_mps = brentq(lambda speed_mps: needed_w(speed_mps, 12, windy) - power_w, 1, 150)
    assert windy.vx_mps == pytest.approx(expected_mps, rel=0.005)
    assert windy.vx_mps < still.vx_mps - 5


@pytest.mark.parametrize(("rain", "compound"), [(0.02, None), (0.4, "INTERMEDIATE"), (1, "WET")])
def test_every_car_starts_on_the_tyres_that_suit_the_road(rain, compound):
    cars = scenario("oval", "f2023", opponents=2, rain=rain).world().cars
    own = scenario("oval", "f2023").world().cars[0].condition.compound
    assert (cars["condition"]["compound"] == (COMPOUNDS[compound] if compound else own)).all()


def test_a_wet_run_is_slower_verifies_and_is_not_taken_for_a_dry_one(rig):
    weather = "--rain", 0.7, "--wind-mps", 8
    dry = rig("lap", "--track", "paddock", "--out", "dry", "--json").json["laps"][0]
    wet = rig("lap", "--track", "paddock", *weather, "--out", "wet", "--json").json["laps"][0]
    assert wet["valid"]
    assert 1.05 < wet["time_s"] / dry["time_s"] < 1.5
    assert Recording("wet").channel("wetness") == pytest.approx(0.7)
    assert not Recording("dry").channel("wetness").any()
    assert rig("replay", "wet", "--verify", "--json").json["verified"]
    road, wind = rig("compare", "dry", "wet", "--json").json["differences"]
    assert road.startswith("The road is dry in A, and 70% wet in B")
    assert wind.startswith("The wind is still in A")


def test_each_weather_has_its_own_best_lap():
    weathers = [
        {},
        {"rain": 0.3},
        {"rain": 0.31},
        {"shower": "changeable"},
        {"wind_mps": 5.0},
        {"wind_mps": 5.0, "wind_from_deg": 90.0},
    ]
    names = [best_path(scenario("oval", **weather)).stem for weather in weathers]
    assert len(set(names)) == len(weathers)
    assert best_path(scenario("oval", wind_from_deg=10.0, gusts=0.4)).stem == names[0]


def test_changeable_weather_is_seeded_and_always_rains_within_the_race():
    assert draw_showers(1, 600) == draw_showers(1, 600) != draw_showers(2, 600)
    for seed in range(50):
        for run_s in (60, 5400, 1e6):
            showers = draw_showers(seed, run_s)
            assert showers
            assert all(0 <= one.start_s < one.end_s < run_s for one in showers)


def test_showers_are_read_as_they_are_typed():
    assert read_showers(" 300 : 400 : 1, 10:20.5,") == [Shower(10, 20.5, 0.7), Shower(300, 400, 1)]
    for text in ("", "soon", "10", "20:10", "-5:10", "1:2:0", "1:2:70", "1:inf", "1:2," * 9):
        with pytest.raises(InputError, match="--shower"):
            read_showers(text)


def test_python_can_ask_for_steady_weather():
    car, track = api.load_car(), api.load_track("oval")
    simulation = api.Simulation(car, track, rain=0.5, wind_mps=4, wind_from_deg=0)
    now = pickle.loads(pickle.dumps(simulation)).step(ticks=20)
    assert (now["wetness"], now["wind_north_mps"]) == (0.5, -4)
    with pytest.raises(InputError, match="endless asphalt"):
        api.Simulation(car, rain=0.5)
