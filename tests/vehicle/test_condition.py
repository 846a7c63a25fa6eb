"""What a car's condition does to its step: fuel's mass, wind, lost downforce and a bent corner."""

import numpy as np
import pytest

from rig.simulation.filling import ready_car
from rig.simulation.open_loop import endless_asphalt
from rig.world.car import load_car
from rig.world.start import roll_car
from tests.rig.simulation.driving import drive
from vehicle.condition import Ageing

CARS = pytest.mark.parametrize("car", ["f2000", "f2023", "hatch"])
SLALOM = {"throttle": 0.3, "steer_rad": lambda time_s: 0.02 * np.sin(2 * time_s)}


def world_of(car, speed_mps, changes=None, **condition):
    world = endless_asphalt(load_car(car, changes), speed_mps)
    for name, value in condition.items():
        world.cars["condition"][name] = value
    return world


def load_n(rows):
    return rows["load_front_n"] + rows["load_rear_n"]


@CARS
def test_fuel_weighs_the_same_whether_the_file_gives_it_or_it_is_poured_in(car):
    poured = world_of(car, 25)
    ready_car(poured, 0, Ageing(0.0, 0.0, 30.0, 20.0), 100)
    worlds = world_of(car, 25), world_of(car, 25, {"fuel.start_kg": 100}), poured
    empty, given, poured = (drive(world, 4, **SLALOM) for world in worlds)
    assert given["fuel_kg"][-1] == poured["fuel_kg"][-1] == 100
    assert load_n(given)[0] - load_n(empty)[0] == pytest.approx(981, abs=0.01)
    for name in ("x_m", "y_m", "load_front_left_n", "load_rear_right_n"):
        assert poured[name][-1] == pytest.approx(given[name][-1], rel=3e-3), name
    assert given["x_m"][-1] < empty["x_m"][-1] - 0.2


@pytest.mark.parametrize("yaw_rad", [0.0, 1.0, -2.5])
def test_a_headwind_gives_the_drag_and_downforce_of_that_much_more_speed(yaw_rad):
    east, north = -10 * np.cos(yaw_rad), -10 * np.sin(yaw_rad)
    windy = world_of("f2000", 0, wind_east_mps=east, wind_north_mps=north)
    roll_car(windy.cars, windy.models, (0.0, 0.0, yaw_rad, 40.0))
    rows, faster = drive(windy, 0.001), drive(world_of("f2000", 50), 0.001)
    assert load_n(rows) == pytest.approx(load_n(faster))
    assert rows["ax_mps2"] == pytest.approx(faster["ax_mps2"])


def test_a_crosswind_pushes_the_car_its_own_way():
    world = world_of("f2000", 40, wind_north_mps=10)
    drag_kg_per_m, mass_kg = world.models[0].aero.drag_kg_per_m, world.models[0].chassis.mass_kg
    expected_mps2 = drag_kg_per_m * np.hypot(40, 10) * 10 / mass_kg
    assert drive(world, 0.001)["ay_mps2"] == pytest.approx(expected_mps2)


@pytest.mark.parametrize(("axle", "other"), [("front", "rear"), ("rear", "front")])
def test_downforce_is_lost_at_its_own_axle(axle, other):
    world = world_of("f2000", 50, **{f"{axle}_downforce_lost": 0.4})
    rows, whole = drive(world, 0.001), drive(world_of("f2000", 50), 0.001)
    lost_n = 0.4 * 50**2 * world.models["aero"][f"{axle}_downforce_kg_per_m"]
    assert whole[f"load_{axle}_n"] - rows[f"load_{axle}_n"] == pytest.approx(lost_n, rel=1e-5)
    assert whole[f"load_{other}_n"] == rows[f"load_{other}_n"]


@CARS
def test_a_bent_corner_pulls_until_it_is_steered_against(car):
    pulled = drive(world_of(car, 20, pull_rad=0.01), 2, throttle=0.1)
    held = drive(world_of(car, 20, pull_rad=0.01), 2, throttle=0.1, steer_rad=-0.01)
    assert pulled["y_m"][-1] > 1
    assert abs(held["y_m"][-1]) < 0.05
