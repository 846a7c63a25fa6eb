"""Stops through the real tick: by plan, by a crew's own sums, and by a person."""

import math

import numpy as np
import pytest

from rig.base.records import zeros
from rig.runs.recording import Recording
from rig.runs.verification import verify
from rig.simulation.pit_loss import pit_loss
from rig.simulation.tick import advance
from rig.world.pit_state import KEEP_TYRES, PitButton
from rig.world.pit_stops import FUELLING_KG_PER_S, UNEXPECTED_S
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.state import Inputs
from tests.rig.drivers.racing import looks
from tests.rig.simulation.driving import drive, held, place, record, scenario, to_the_end
from track.pit_lane import fast_lane_m
from track.surfaces import ASPHALT
from vehicle.parts.consumables import HARD, INTERMEDIATE, MEDIUM, SOFT


def race(track="oval", changes=None, **rules):
    usual = {"mode": "race", "grand_prix": True, "wear": 1.0, "autopilot": True}
    return scenario(track, "f2023", changes, **usual | rules)


def stops_of(world):
    """Races to the end, and returns each car's stops: the lap, and the tyres that it leaves on."""
    cars, stops = world.cars, [[] for _ in world.cars]
    for _ in looks(world, 3000, every_ticks=1000):
        for car, made in zip(cars, stops):
            if car.pit.stops > len(made):
                made.append((int(car.pit.tyres_fitted_lap), int(car.condition.compound)))
    assert cars["timing"]["finish_s"].all()
    return stops


def test_the_autopilot_drives_a_plan_within_the_limit_and_it_verifies(rig):
    flags = "--track", "oval", "--car", "f2023", "--plan", "medium:1, Hard:2", "--json"
    printed = rig("lap", *flags).json
    assert [lap["valid"] for lap in printed["laps"]] == [True] * 3
    assert [one["pit_stops"] for one in printed["results"]] == [1]
    run = Recording(printed["run"])
    rows, lane = run.rows(), race().circuit.pit_lane
    assert rows["tyre_compound"][[0, -1]].tolist() == [MEDIUM, HARD]
    limited = np.isin(rows["distance_m"].astype(int), lane.limited) & (rows["in_pit_lane"] > 0)
    assert 0.98 * lane.limit_mps < rows["vx_mps"][limited].max() <= lane.limit_mps
    served, box = rows[rows["pit_service_s"] > 0], lane.boxes[0]
    assert len(served) == pytest.approx(2500, abs=20)
    assert np.hypot(served["x_m"] - box.x_m, served["y_m"] - box.y_m).max() < 0.5
    assert (set(rows["surface_rear_left"]), rows["impacts"].max()) == ({ASPHALT}, 0)
    assert verify(run).verified


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--plan", "SOFT:2,HARD:2", "--laps", 3), "covers 4 laps, and the run has 3"),
        (("--plan", "SOFT:2,HARD:2", "--theme", "airfield"), "has no pit lane"),
        (("--plan", "WET:2", "--car", "hatch"), "has no WET tyres"),
        (("--plan", ""), "has no stints"),
    ],
)
def test_a_plan_that_cannot_be_driven_is_refused(rig, flags, words):
    assert words in rig("lap", "--track", "oval", "--car", "f2023", *flags, status=2).err


def test_a_stop_costs_the_slow_lane_and_the_standing_still():
    plan = race("highmoor")
    lane, loss = plan.circuit.pit_lane, pit_loss(plan)
    least_s = len(lane.limited) * (1 / lane.limit_mps - 1 / 70) + 2.5
    assert least_s + 2 < loss.total_s < least_s + 10
    assert 20 < loss.total_s < 28


def test_a_time_trial_has_no_lane_and_the_lane_moves_no_lap():
    alone = scenario("oval", laps=2, autopilot=True)
    beside_lane = type(alone)(alone.car, alone.circuit.with_pit_lane(), laps=2, autopilot=True)
    assert alone.circuit.pit_lane is None
    assert len({to_the_end(one).cars[0].timing.finish_s for one in (alone, beside_lane)}) == 1


def test_twenty_cars_in_the_lane_at_once_neither_crash_nor_jam():
    world = race(laps=2, opponents=19).world()
    cars, crews = world.cars, world.cars["pit"]["crew"]
    crews["stints"], crews["last_laps"][:, 0], crews["compounds"] = 2, 1, HARD
    in_lane, struck = [], 0
    for _ in looks(world, 200, every_ticks=100):
        in_lane.append(cars["pit"]["is_in_lane"].copy())
        struck += (cars["crash"]["since_impact_ticks"][in_lane[-1]] < 100).sum()
    assert (np.sum(in_lane, axis=1).max(), struck, cars["jumps"].sum()) == (20, 0, 0)
    assert set(cars["pit"]["stops"]) == {1}
    assert np.sum(in_lane, axis=0).max() / 10 < 40


def test_nobody_stops_in_a_short_race():
    assert stops_of(race(laps=4, opponents=3).world()) == [[]] * 4


def test_crews_differ_and_change_tyres_that_are_well_worn():
    world = race(laps=14, opponents=4, wear=10.0).world()
    cars, stops = world.cars, {}
    for _ in looks(world, 900, every_ticks=1000):
        for index in np.flatnonzero(cars["pit"]["service_s"]):
            pit, tyres = cars[index].pit, cars[index].condition.tyres
            stops[index, pit.next_lap] = pit.ready.compound, max(tyre[2] for tyre in tyres)
    assert {index for index, _ in stops} == set(range(5))
    assert len({(lap, compound) for (_, lap), (compound, _) in stops.items()}) > 1
    assert all(0.5 < wear <= 1 for _, wear in stops.values())


def test_a_crew_answers_rain_and_then_a_drying_road():
    [stops] = stops_of(race(laps=30, shower="40:330:0.7", wear=5.0).world())
    assert stops[0][0] <= 3
    assert stops[0][1] >= INTERMEDIATE > stops[-1][1]


def test_a_crew_does_not_take_gentle_wet_laps_for_dry_ones():
    def judged(**weather):
        car = to_the_end(race("highmoor", laps=2, **weather)).cars[0]
        return car.pit.lap_work_j_per_m2

    assert 0.9 < judged(rain=0.8) / judged() < 1.4


def test_rivals_are_timed_even_if_their_fuel_would_not_last():
    plan = race(changes={"fuel.start_kg": 0.2}, laps=3, opponents=1, difficulty=90)
    assert plan.field.qualifying_laps_s() == pytest.approx([plan.field.good_lap_s / 0.9], rel=0.03)


@pytest.mark.parametrize(("laps", "stops"), [(2, 0), (16, 1)])
def test_a_lost_wing_is_replaced_if_enough_laps_are_left(laps, stops):
    world = race(laps=laps, wear=0.0).world()
    car = world.cars[0]
    car.damage.wings[0] = 1.0
    assert (len(stops_of(world)[0]), car.damage.wings[0]) == (stops, 1 - stops)


def test_a_car_that_is_short_of_fuel_stops_for_it():
    world = race(changes={"fuel.start_kg": 2.0}, laps=6).world()
    assert len(stops_of(world)[0]) == 1
    assert 0 < world.cars[0].condition.fuel_kg < 1


def test_the_buttons_step_through_the_choices():
    world = race(laps=5, autopilot=False).world()
    world.cars[0].damage.wings[1] = 0.1

    def press(button):
        drive(world, 0.001, pit_buttons=button)
        return drive(world, 0.02)[-1]

    first = press(0)
    assert [press(PitButton.BOX).pit_called for _ in range(2)] == [1, 0]
    seen = [press(PitButton.TYRES).pit_compound for _ in range(6)]
    assert (set(seen), seen[-1]) == ({KEEP_TYRES, *range(SOFT, 6)}, first.pit_compound)
    fuels_kg = [press(PitButton.FUEL).pit_fuel_kg for _ in range(2)]
    assert fuels_kg == [pytest.approx(110 - first.fuel_kg, abs=0.01), 0]
    assert press(PitButton.REPAIR).pit_repair != first.pit_repair


def flat_out_into_the_pits(plan, to_box, presses):
    """Returns the inputs of a simulated person who steers down the lane, and never lifts."""
    world, ring, inputs = plan.world(), ring_buffer_in(), []
    car, road, box = world.cars[0], plan.circuit.road, plan.circuit.pit_lane.boxes[0]
    for step in range(2800):
        body, ahead_m = car.next_state.body, 6 + 0.3 * car.next_state.body.vx_mps
        there = road[(car.station + int(ahead_m)) % len(road)]
        left_m = max(fast_lane_m(there), 6.5) if there.pit_m[0] else 6.5
        if to_box and not car.pit.stops and car.pit.crew.box_m - car.pit.along_m < 45:
            left_m = box.left_m
        aim_rad = math.atan2(left_m - car.left_m, ahead_m) - body.yaw_rad
        steer_rad = 7 * math.sin(aim_rad) / ahead_m
        inputs.append(held(0.01, throttle=1.0, steer_rad=steer_rad))
        inputs[-1]["pit_buttons"][0] = presses[step] if step < len(presses) else 0
        advance(world, inputs[-1], 10, ring, False)
        if car.pit.along_m > world.pits.layout[0].limit_m[1]:
            break
    return np.concatenate(inputs, dtype=zeros(Inputs, 1).dtype)


def by_hand(to_box, *presses):
    plan = scenario("oval", "f2023", wear=1.0, laps=9, distance_m=1782.0, speed_mps=30.0)
    run = record(plan, flat_out_into_the_pits(plan, to_box, (0, *presses)))
    rows, lane = run.rows(), plan.circuit.pit_lane
    limited = np.isin(rows["distance_m"].astype(int), lane.limited[:-2])
    assert rows["in_pit_lane"][limited].all()
    assert rows["vx_mps"][limited].max() < 1.03 * lane.limit_mps
    assert (rows["impacts"].max(), rows["lap_valid"].all()) == (0, True)
    assert verify(run).verified
    return rows


def test_a_person_is_limited_stopped_in_the_box_and_given_what_they_chose():
    rows = by_hand(True, PitButton.BOX, PitButton.TYRES, PitButton.FUEL)
    assert (rows[-1].pit_stops, rows[-1].tyre_compound) == (1, rows[100].pit_compound)
    assert rows[-1].tyre_compound != rows[0].tyre_compound
    assert rows[-1].fuel_kg == pytest.approx(110, abs=0.2)
    assert rows["pit_service_s"].max() == pytest.approx(
        rows[100].pit_fuel_kg / FUELLING_KG_PER_S, 0.01
    )


def test_a_wheel_needs_no_button_for_a_stop_and_the_lane_can_be_driven_through():
    assert by_hand(True)["pit_service_s"].max() == pytest.approx(2.5 + UNEXPECTED_S)
    assert by_hand(False)[-1].pit_stops == 0


@pytest.mark.parametrize(("speed_mps", "penalty_s"), [(22.0, 0), (60.0, 5)])
def test_coming_in_too_fast_for_the_limiter_costs_one_penalty(speed_mps, penalty_s):
    plan = race("highmoor", laps=3, autopilot=False)
    world, lane = plan.world(), plan.circuit.pit_lane
    here, car = plan.circuit.road[lane.limited[0] - 15], world.cars[0]
    world.rules[0].green_tick = car.standing.release_tick = car.standing.is_staged = 0
    left_m, yaw_rad = fast_lane_m(here), math.atan2(here.sin_heading, here.cos_heading)
    x_m, y_m = here.x_m - left_m * here.sin_heading, here.y_m + left_m * here.cos_heading
    place(plan, world, 0, x_m, y_m, yaw_rad, speed_mps)
    last = drive(world, 4, throttle=1.0)[-1]
    assert (last.in_pit_lane, last.penalty_s) == (1, penalty_s)
    assert last.vx_mps == pytest.approx(lane.limit_mps, rel=0.03)


def test_a_reset_in_the_lane_stays_in_it():
    plan = race(laps=2, plan="SOFT:1,SOFT:1", autopilot=False)
    world, ring = plan.world(), ring_buffer_in()
    for _ in looks(world, 60, autopilot=True):
        if world.cars[0].pit.is_in_lane:
            break
    advance(world, held(0.001, reset=True), 1, ring, True)
    assert [(row.jumps, row.in_pit_lane) for row in readers(ring)[0].read()] == [(1, 1)]
