"""How rivals lose their time, and how they fight."""

from dataclasses import replace

import numpy as np
import pytest

from rig.base.records import zeros
from rig.drivers.mistakes import Blunder, draw_luck
from rig.drivers.rivals import give_habits
from rig.simulation.tick import unchecked_advance
from rig.world.ring_buffer import ring_buffer_in
from rig.world.state import Inputs
from tests.rig.drivers.racing import GRAND_PRIX, Passes, looks, story, top_speed_mps
from tests.rig.simulation.driving import scenario


@pytest.fixture(scope="module")
def plan():
    return scenario("highmoor", mode="race", opponents=19, laps=3, autopilot=True)


def trace(world, each_look=lambda car: None):
    """Returns the flying lap's time, and its speeds and pedals at every fifth metre."""
    car, rows = world.cars[0], []
    for _ in looks(world, every_ticks=20):
        each_look(car)
        if car.timing.lap == 2:
            pedals = car.controls.throttle, car.controls.brake
            rows.append((car.distance_m, car.state.body.vx_mps, *pedals))
    at_m, *columns = np.transpose(rows)
    every_m = np.arange(0, at_m.max(), 5)
    return car.timing.last_lap_s, *(np.interp(every_m, at_m, column) for column in columns)


def test_a_slow_rival_is_flat_out_on_the_straight_and_loses_its_time_at_the_corners(plan):
    best_s, best_mps, best_throttle, best_brake = trace(plan.field.world_alone(1.0))
    lap_s, speeds_mps, throttle, brake = trace(plan.field.world_alone(0.75))
    assert lap_s > 1.15 * best_s
    assert speeds_mps.max() > 0.95 * best_mps.max()
    assert speeds_mps.min() < 0.85 * best_mps.min()
    assert throttle[speeds_mps.argmax() + np.arange(-60, -5)].min() == 1
    assert (brake > 0.05).argmax() < (best_brake > 0.05).argmax()
    assert brake.max() < best_brake.max()
    assert (throttle == 1).mean() < (best_throttle == 1).mean()


def test_rivals_of_one_pace_are_quick_in_different_places(plan):
    traces = []
    for skill in (0, 1):  # the best in corners, and the best on the brakes
        world = plan.field.world_alone(1.0)
        rival = min(plan.field.rivals, key=lambda one: one.weaknesses[skill])
        give_habits(world.cars[0].pilot, rival._replace(pace=0.92))
        traces.append(trace(world))
    (one_s, one_mps, *_), (other_s, other_mps, *_) = traces
    assert one_s == pytest.approx(other_s, rel=0.01)
    ahead_mps = one_mps[:500] - other_mps[:500]
    assert (ahead_mps.max() > 0.3, ahead_mps.min() < -1) == (True, True)


def test_pressure_brings_mistakes(plan):
    def blunders(pressure):
        world = plan.world()
        firsts = np.unique(world.lanes.stations["corner"], return_index=True)[1]
        for car in world.cars[1:]:
            car.pilot.tactics.pressure = pressure
            for car.timing.lap in range(4):
                for car.pilot.line_station in firsts:
                    with np.errstate(over="ignore"):
                        draw_luck(car, world.lanes)
        return world.cars["pilot"]["tactics"]["blunders"].sum()

    assert 0 < 2 * blunders(0.0) < blunders(1.0)


@pytest.mark.parametrize("blunder", [Blunder.MISSED_APEX, Blunder.LOCK_UP])
def test_a_mistake_can_be_seen_and_costs_time_but_the_rival_recovers(blunder):
    def drive(blunder):
        plan = scenario("highmoor", "f2023", mode="race", opponents=1, laps=1, wear=1.0, grid=2)
        world, slips, wide_m = plan.world(), [], []
        rival, stations = world.cars[1], world.lanes.stations
        rival.pilot.habits.error_share = 0
        slowest = stations[int(world.planned_mps[0].argmin()) - 20]
        for _ in looks(world, 100, every_ticks=20, brake=1.0):
            if rival.pilot.tactics.corner == slowest.corner:
                rival.pilot.tactics.blunder = blunder
                slips.append(min(rival.readings.front[at].slip.ratio for at in ("left", "right")))
                wide_m.append(-slowest.inside * rival.pilot.left_of_line_m)
            elif slips and rival.timing.progress_m > rival.pilot.tactics.apex_m + 60:
                break
        assert (rival.standing.excursions, rival.crash.impacts) == (0, 0)
        return world.rules[0].tick / 1000, min(slips), max(wide_m[-50:])

    clean_s, clean_slip, clean_m = drive(Blunder.NONE)
    taken_s, slip, wide_m = drive(blunder)
    assert 0.2 < taken_s - clean_s < 2.5
    assert wide_m > clean_m + 1
    # The tyres grip best at a slip of a tenth.
    assert (slip < -0.3 < clean_slip) == (blunder == Blunder.LOCK_UP)


def test_twenty_rivals_pass_each_other_cleanly_at_their_difficulty_with_wear_on(circuits):
    alone = scenario(circuits / "tum" / "Norisring.csv", laps=2, autopilot=True)
    plan = replace(alone, **GRAND_PRIX, laps=4, difficulty=82, seed=1)
    raced = story(plan)
    assert (raced.finishers, raced.excursions) == (20, 0)
    assert raced.passes_a_lap >= 1
    assert raced.impacts < 12
    assert raced.top_mps.min() > 0.95 * top_speed_mps(alone.world())
    assert np.median(raced.laps_s) == pytest.approx(plan.field.good_lap_s / 0.82, rel=0.02)


def test_only_a_pass_that_lasts_is_counted(plan):
    cars = plan.world().cars[:3]
    cars["timing"]["lap"], cars["timing"]["progress_m"] = 2, (0, 100, 90)
    passes = Passes(cars)
    for time_s, (progress_m, count) in enumerate([(103, 0)] * 9 + [(110, 0)] * 5 + [(110, 1)], 1):
        cars[2].timing.progress_m = progress_m
        passes.look(time_s)
        assert passes.count == count


def hits_on_a_blind_driver(plan, pace):
    """Returns the impacts and the place of a person who keeps to the line and never looks."""
    world, alone = plan.world(), plan.field.world_alone(pace)
    car, shadow, ring, inputs = world.cars[0], alone.cars[0], ring_buffer_in(), zeros(Inputs, 1)
    step, plan_alone = (
        unchecked_advance(world, inputs, ring),
        unchecked_advance(alone, inputs, ring),
    )
    while not car.timing.finish_s:
        for name in ("next_state", "condition", "station"):
            shadow[name] = car[name]
        shadow.timing.laps_done = shadow.timing.lap = 0
        plan_alone(alone, inputs, 10, ring, False)
        is_green = world.rules[0].tick > world.rules[0].green_tick
        for name in ("steer_rad", "throttle", "brake"):
            inputs[name] = shadow.pilot.controls[name] * is_green
        step(world, inputs, 10, ring, False)
    return car.crash.impacts, car.standing.position


def test_rivals_get_past_a_slow_person_who_never_looks_in_the_mirrors(plan):
    plan = replace(plan, opponents=4, laps=1, autopilot=False, grid=1, grand_prix=True)
    impacts, place = hits_on_a_blind_driver(plan, 0.6)
    assert (impacts, place) == (0, 5)
