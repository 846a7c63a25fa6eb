import math
from dataclasses import replace

import numpy as np
import pytest

from rig.drivers.rivals import NAMES
from rig.runs.results import standings
from rig.world.car import load_car
from rig.world.state import Flag, RivalOrder
from rig.world.stewards import PENALTY_S
from tests.rig.drivers.racing import looks, pass_a_parked_car, race
from tests.rig.simulation.driving import drive, held, place, record, scenario, to_the_end
from tests.support import KART_TRACK, write


def grand_prix(track, **rules):
    return scenario(track, **{"mode": "race", "opponents": 19, "laps": 3} | rules)


@pytest.mark.parametrize("name", ["tum/Norisring.csv", "geojson/mc-1929.geojson"])
def test_twenty_cars_race_cleanly_and_near_their_own_pace(circuits, name):
    raced = race(grand_prix(circuits / name, autopilot=True, seed=7))
    assert (raced.finishers, raced.needless_brakes) == (20, 0)
    assert raced.impacts < 8
    assert raced.median_loss < 0.02


@pytest.mark.slow
def test_the_quickest_car_climbs_from_last_through_most_of_the_field_at_monza(circuits):
    world = to_the_end(grand_prix(circuits / "tum" / "Monza.csv", autopilot=True, laps=10))
    assert world.cars[0].standing.position <= 8  # the first few are within 1 % of it, and defend


@pytest.mark.parametrize("seed", range(5))
def test_the_field_goes_round_a_parked_car(seed):
    hardest_mps, gone_by, _ = pass_a_parked_car(grand_prix("highmoor", opponents=9), seed)
    assert (hardest_mps < 4, gone_by) == (True, 9)


def test_lap_times_follow_the_difficulty():
    for difficulty in (70, 88, 100):
        plan = grand_prix("highmoor", opponents=5, laps=2, autopilot=True, grid=1)
        plan = replace(plan, difficulty=difficulty, stewarded=False)
        laps_s = to_the_end(plan).cars["timing"]["best_lap_s"][1:]
        assert np.median(laps_s) == pytest.approx(
            plan.field.good_lap_s * 100 / difficulty, rel=0.02
        )
        assert plan.field.qualifying_laps_s()[2] == pytest.approx(np.median(laps_s), rel=0.02)


def test_a_seed_repeats_and_another_launches_and_races_differently():
    def progress_m(seed):
        world = grand_prix("oval", opponents=5, autopilot=True, seed=seed).world()
        drive(world, 12)
        return world.cars["timing"]["progress_m"].tolist()

    assert progress_m(1) == progress_m(1) != progress_m(2)
    reactions_s = [rival.reaction_s for rival in grand_prix("oval").field.rivals]
    assert 0.18 < min(reactions_s) < max(reactions_s) - 0.05 < 0.6
    assert len(set(NAMES)) == 20


@pytest.mark.parametrize(("aside_m", "is_towed"), [(0, True), (4, False)])
def test_a_slipstream_spares_the_drivers_car_its_share_of_drag(aside_m, is_towed):
    def slowing_mps2(opponents):
        plan = scenario("oval", opponents=opponents)
        world = plan.world()
        for index, at in enumerate([(0, aside_m - 2), (20, -2)][: 1 + opponents]):
            place(plan, world, index, *at, 0, 70)
        last = drive(world, 0.03)[-1]
        return -last.ax_mps2, last.slipstream, plan.model

    (alone, _, model), (behind, share, _) = slowing_mps2(0), slowing_mps2(1)
    assert (share > 0.15) == is_towed
    spared_mps2 = share * model.aero.drag_kg_per_m * 70**2 / model.chassis.mass_kg
    assert alone - behind == pytest.approx(spared_mps2, abs=0.1)


@pytest.mark.parametrize(
    ("controls", "jumps"),
    [
        ({"throttle": 1}, True),
        ({"throttle": 1, "brake": lambda t: t < 6.4}, False),
        ({"throttle": lambda t: t > 6.4}, False),
    ],
)
def test_moving_before_the_lights_go_out_is_penalised_at_once(controls, jumps):
    plan = grand_prix("oval", opponents=3, grid=1)
    rows = record(plan, held(8, **controls)).rows()
    assert abs(rows[4999].vx_mps) < 0.01
    assert rows[-1].vx_mps > 8
    assert (rows[-1].jumped_start, rows[-1].penalty_s) == (jumps, PENALTY_S * jumps)
    assert rows[-1].position == 4 or not jumps


def test_the_fourth_breach_of_track_limits_costs_time_but_only_in_a_race():
    for mode, penalties_s in (("race", [0, 0, 0, 5, 10]), ("practice", [0] * 5)):
        plan = scenario("oval", mode=mode, laps=3)
        world, seen = plan.world(), []
        drive(world, 7)
        for _ in range(5):
            for left_m, seconds in ((11, 0.3), (0, 2.1)):
                place(plan, world, 0, 20, left_m, 0, 15)
                last = drive(world, seconds)[-1]
            seen.append(last.penalty_s)
        assert seen == penalties_s


def test_slow_cars_yield_to_blue_flags_and_finish_at_the_flag_in_the_order_shown(rig):
    flags = "--mode", "race", "--opponents", 4, "--laps", 5, "--track", "oval", "--grid", 2
    summary = rig("lap", *flags, "--rival-car", "saloon", "--rival-car", "f2000", "--json").json
    results = summary["results"]
    assert [one["laps"] == 5 for one in results] == [True, True, True, False, False]
    assert all(one["finish_s"] >= results[0]["finish_s"] for one in results)
    assert max(one["finish_s"] for one in results) < results[0]["finish_s"] + 90
    assert sum(one["contacts"] for one in results) == 0
    assert [one["grid"] for one in results if one["car"] == 0] == [2]
    assert rig("replay", summary["run"], "--verify", "--json").json["verified"]

    plan = scenario("oval", "saloon", mode="race", opponents=1, laps=9, autopilot=True)
    world = replace(plan, rival_cars=(load_car("f2000"),)).world()
    seen = [(world.cars[0].standing.flag, abs(world.cars[0].pilot.side)) for _ in looks(world)]
    assert any(flag == Flag.BLUE and side > 0.5 for flag, side in seen)


def test_a_penalty_is_in_the_position_before_the_flag_as_in_the_result():
    plan = grand_prix(write("k.toml", KART_TRACK), opponents=2, laps=2, grid=1, autopilot=True)
    world = plan.world()
    world.cars[0].standing.penalty_s = 30
    rows = drive(world, 29)
    racing = rows[(rows["time_s"] > 0.1) & (rows["laps_done"] < 2)]
    assert (racing["position"] == 3).all()
    to_finish = world.cars["timing"]["finish_s"]
    while not world.rules[0].over:
        drive(world, 1)
    assert (to_finish.argmin(), world.cars[0].standing.position) == (0, 3)


def test_gaps_are_within_a_fifth_of_those_at_the_line():
    run = record(grand_prix("oval", opponents=7, autopilot=True), held(150))
    table = run.final_standings()
    tick = round(1000 * table[0].finish_s) - 20
    field = run.field(tick, tick + 1)
    for one in table[3:]:
        gap_s = one.finish_s - table[0].finish_s
        assert field[one.car].behind_s == pytest.approx(gap_s, rel=0.2)
    assert standings(field, [1] * 8)[0].car == table[0].car
    assert table[1].cells(table[0])[0].startswith("+")


def test_a_rival_leads_brakes_and_draws_alongside_on_a_studys_orders():
    world = scenario("oval", opponents=1, autopilot=True).world()
    own, rival = world.cars
    own.pilot.pace = 0.7

    def after(order, seconds):
        drive(world, seconds, rival_order=order)
        gap_m = rival.timing.progress_m - own.timing.progress_m
        return gap_m / own.seen.speed_mps, rival.left_m - own.left_m

    assert after(RivalOrder.LEAD, 15)[0] == pytest.approx(1.2, abs=0.4)
    before_mps = rival.seen.speed_mps
    after(RivalOrder.BRAKE, 0.7)
    assert rival.seen.speed_mps < before_mps - 4
    for order, side in ((RivalOrder.ALONGSIDE_LEFT, 1), (RivalOrder.ALONGSIDE_RIGHT, -1)):
        gap_s, left_m = after(order, 14)
        assert (abs(gap_s) < 0.15, 2 < side * left_m < 6) == (True, True), (gap_s, left_m)
        assert after(RivalOrder.FOLLOW, 10)[0] == pytest.approx(-1.2, abs=0.4)
    assert not world.cars["crash"]["impacts"].any()


@pytest.mark.parametrize("askew_rad", [0, 0.6, math.pi / 2])
def test_cars_touch_before_their_corners_overlap(askew_rad):
    plan = scenario("oval", opponents=1)
    world = plan.world()
    world.cars["driver"] = 0
    place(plan, world, 0, 10, 0, 0, 9)
    place(plan, world, 1, 18, 1.65, askew_rad, 0)
    rows = drive(world, 1.2)
    assert rows[-1].impacts > 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--opponents 2 --grid 4", "grid of 3"),
        ("--difficulty 90", "Add --opponents"),
        ("--opponents 2 --difficulty nan", "difficulty"),
    ],
)
def test_flags_that_contradict_each_other_are_refused(rig, flags, words):
    assert words in rig("lap", *flags.split(), status=2).err


def test_a_car_that_cuts_a_hairpin_is_shown_a_lap_down_at_once_as_it_will_finish():
    segments = (
        "{straight_m=200},{radius_m=20,left_deg=180},{straight_m=400},{radius_m=20,left_deg=180}"
    )
    text = (
        f'name="Cut"\nwidth_m=14\nscenery.automatic=false\nsegments=[{segments},{{straight_m=200}}]'
    )
    plan = grand_prix(write("cut.toml", text), opponents=2, laps=2, grid=1, autopilot=True)
    world = plan.world()
    assert drive(world, 9)[-1].position == 1
    place(plan, world, 0, world.cars[0].state.body.x_m, 40, math.pi, 20)
    world.cars[0].pilot.line_station = world.cars[0].station
    drive(world, 0.1)
    assert {world.cars[0].standing.position for _ in looks(world)} == {3}
