"""Simulated drivers in cars that are not fresh."""

from dataclasses import replace

import numpy as np
import pytest

from rig.drivers.lanes import lanes_alone
from rig.drivers.speed_plan import RACING_LINE, choose_plan, plans_mps, speed_share
from tests.rig.drivers.racing import GRAND_PRIX, looks, story
from tests.rig.simulation.driving import scenario, to_the_end


@pytest.fixture(scope="module")
def alone():
    plan = scenario("highmoor", "f2023", laps=2, autopilot=True)
    return plan, lanes_alone(plan.planner.models, plan.planner.ground)


def flying_lap_s(alone, **condition):
    plan, lanes = alone
    world = plan.world()._replace(lanes=lanes)
    car = world.cars[0]
    for name, value in condition.items():
        car.condition[name] = value
    astray_m = [car.pilot.left_of_line_m for _ in looks(world, 600) if car.timing.lap == 2]
    assert np.abs(astray_m).max() < 1.5
    assert car.timing.last_lap_s == car.timing.best_lap_s  # so it was valid
    return car.timing.last_lap_s


@pytest.mark.parametrize("grip", [1.08, 0.93, 0.66, 0.4])
@pytest.mark.parametrize("braking", [0.85, 1.0, 1.6])
def test_the_table_is_near_a_plan_made_for_that_grip_and_never_over_it(alone, grip, braking):
    plan, lanes = alone
    world = plan.world()
    car, fresh_mps = world.cars[0], world.planned_mps[0]
    car.pilot.feel.grip, car.pilot.style.braking_lost = grip, 1 - braking
    choose_plan(car)
    shares = [speed_share(car, lanes, RACING_LINE, at) for at in range(0, len(fresh_mps), 5)]
    exact_mps = plans_mps(plan.model, plan.planner.ground, [(grip, braking)])[0]
    errors = (fresh_mps / exact_mps)[::5] * shares - 1
    assert errors.max() < 0.01
    assert errors.mean() > -0.02


def test_a_fresh_car_is_driven_the_same_whether_or_not_it_could_adapt(alone):
    assert flying_lap_s(alone) == to_the_end(alone[0]).cars[0].timing.last_lap_s


def test_the_autopilot_allows_for_the_tyres_that_it_starts_on(alone):
    on_wets = to_the_end(replace(alone[0], tyres="wet")).cars[0]
    assert (on_wets.crash.impacts, on_wets.timing.best_lap_s) == (0, on_wets.timing.last_lap_s)


def test_each_kilogram_of_fuel_costs_the_same_few_hundredths(alone):
    fresh_s, mass_kg = flying_lap_s(alone), alone[0].model.chassis.mass_kg
    per_kg_s = [
        (flying_lap_s(alone, mass_gained=fuel_kg / mass_kg) - fresh_s) / fuel_kg
        for fuel_kg in (5, 100)
    ]
    assert per_kg_s[0] == pytest.approx(per_kg_s[1], rel=0.2)
    assert 0.02 < per_kg_s[1] * 85 / fresh_s < 0.04  # on a lap as long as a Grand Prix's


@pytest.mark.parametrize(
    ("condition", "least", "most"),
    [
        ({"wetness": 1.0}, 1.3, 2.2),  # on slicks
        ({"front_downforce_lost": 0.6, "pull_rad": 0.02}, 1.02, 1.2),
        ({"rear_downforce_lost": 0.6}, 1.02, 1.25),
        ({"wind_east_mps": 12.0}, 0.99, 1.08),
    ],
)
def test_the_autopilot_slows_to_hold_its_line(alone, condition, least, most):
    assert least < flying_lap_s(alone, **condition) / flying_lap_s(alone) < most


@pytest.mark.parametrize("rain", [0.4, 1.0])
def test_rain_costs_a_tenth_to_a_quarter_of_a_lap(alone, rain):
    wet_s = to_the_end(replace(alone[0], rain=rain)).cars[0].timing.best_lap_s
    assert 1.08 < wet_s / flying_lap_s(alone) < 1.25


def test_the_autopilot_keeps_to_the_road_on_tyres_past_their_cliff(alone):
    car = to_the_end(replace(alone[0], mode="race", laps=3, wear=25.0, plan="SOFT:3")).cars[0]
    assert (car.timing.laps_done, car.standing.excursions, car.crash.impacts) == (3, 0, 0)
    assert max(tyre[2] for tyre in car.condition.tyres.tolist()) > 0.95
    assert car.timing.last_lap_s > 1.05 * flying_lap_s(alone)


def test_a_field_keeps_to_the_road_in_a_storm():
    rules = GRAND_PRIX | {"opponents": 7, "rain": 1.0, "wind_mps": 10.0}
    raced = story(scenario("highmoor", **rules, laps=2, autopilot=True))
    assert (raced.finishers, raced.excursions) == (8, 0)
    assert raced.impacts <= 2
