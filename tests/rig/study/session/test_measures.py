"""Timed events, and what is measured from a recording."""

import csv
import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rig.base.records import zeros
from rig.planning.corner_table import corner_table
from rig.runs.recording import Recording
from rig.study.design.events import Event
from rig.study.folder import Study
from rig.study.session import measures
from rig.study.session.blocks import drive_block, plan_block
from rig.study.session.measures import measure_laps, slide_corrections_s
from rig.study.session.reversals import count_reversals, reversal_ticks
from rig.study.session.trials import Frames, find_trials
from rig.world.car import load_car
from rig.world.channels import Row
from rig.world.state import RivalOrder
from tests.rig.simulation.driving import held, record, scenario
from tests.rig.study.sittings import DRY, new_study
from tests.support import KART_TRACK, write

TWO = "[conditions]\non = ['engine']\noff = []\n"


def events_of(run):
    with (run.folder / "events.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def first_run(folder):
    return Recording(min(folder.glob("drivers/*/01-*")))


def test_trials_are_seeded_jittered_and_hold_their_share_of_catches():
    event = Event(kind="grip-loss", at_m=(5, 500), jitter_m=20, catch_share=0.25)
    trials = list(event.trials("a", last_lap=11, lap_m=1000))
    assert trials == list(event.trials("a", 11, 1000)) != list(event.trials("b", 11, 1000))
    off_m = [
        one.lap * 1000 + one.at - planned
        for one, planned in zip(trials, np.add.outer(np.arange(2, 12) * 1000, [5, 500]).flat)
    ]
    assert (len(trials), sum(one.catch for one in trials), trials[0].lap) == (20, 5, 2)
    assert 15 < np.abs(off_m).max() <= 20
    endless = Event(kind="rival-alongside", every_s=20, jitter_s=5, duration_s=5).trials(
        "a", 3, 1000
    )
    times_s, lefts = np.transpose([(one.at, one.left) for one in itertools.islice(endless, 200)])
    assert np.abs(times_s - 20 * np.arange(1, 201)).max() <= 5
    assert 0.4 < lefts.mean() < 0.6


def test_losses_of_grip_and_stimuli_are_recorded_inputs_that_replay(rig):
    events = """
[[events]]
kind = "grip-loss"
at_m = [50, 165]
catch_share = 0.5
grip_lost = 0.2
[[events]]
kind = "detection"
"""
    folder = new_study(
        rig,
        question=TWO + events,
        most_practice_blocks=0,
        laps_in_block=2,
        outcome='"detection.reaction_time"',
    )
    for _ in range(2):
        rig("study", "run", folder, *DRY)
    run = first_run(folder)
    rig("replay", run.folder, "--verify")
    rows = events_of(run)
    assert list(rows[0])[:4] == ["onset", "duration", "trial_type", "response_time"]
    assert set(rows[0]) == set(json.loads((run.folder / "events.json").read_text()))
    slides = [row for row in rows if row["trial_type"] == "grip-loss"]
    assert [(row["lap"], round(float(row["distance_m"]))) for row in slides] == [
        ("2", 50),
        ("2", 165),
        ("3", 50),
        ("3", 165),
    ]
    lost = [run.channel("grip_loss_rear")[int(row["sample"]) :][:1001] for row in slides]
    assert sorted(row["catch"] for row in slides) == ["0", "0", "1", "1"]
    assert [one.sum() for one in lost] == pytest.approx(
        [200 * (row["catch"] == "0") for row in slides]
    )

    dots = [row for row in rows if row["trial_type"] == "detection" and row["outcome"] == "hit"]
    gaps_s = np.diff([float(row["onset"]) for row in dots])
    assert 3 <= gaps_s.min() < gaps_s.max() - 0.3 < gaps_s.max() <= 5
    assert all(row["duration"] == row["response_time"] for row in dots)  # an answer puts it out
    report = rig("study", "report", folder, "--json").json
    assert report["outcome"] == "detection.reaction_time"
    assert not any("detection" in warning["text"] for warning in report["warnings"])
    assert 0.3 < report["conditions"]["on"]["mean"] < 0.6


@pytest.mark.parametrize(
    ("kind", "orders"),
    [
        ("rival-brakes", {RivalOrder.LEAD, RivalOrder.BRAKE}),
        ("rival-alongside", {RivalOrder.FOLLOW, RivalOrder.ALONGSIDE_LEFT}),
    ],
)
def test_a_rival_is_given_its_orders_in_the_conditions_that_have_the_event(rig, kind, orders):
    side = "side = 'left'\nduration_s = 0.2" * (kind == "rival-alongside")
    question = f"{TWO}[[events]]\nkind = '{kind}'\nat_s = [1]\nconditions = ['on']\n{side}"
    folder = new_study(rig, "--opponents", 1, question=question, most_practice_blocks=0)
    code = rig("study", "run", folder, *DRY).json["driver"]
    for block in Study(folder).find(code).blocks[:2]:
        run = Recording(folder / "drivers" / code / block.run)
        assert set(run.channel("rival_order")) == (orders if block.condition == "on" else {0})
        assert [one.catch for one in block.laps[1].trials] == [False] * (block.condition == "on")
        rig("replay", run.folder, "--verify")
    if kind == "rival-alongside":  # its trials are too short for it to arrive
        warnings = rig("study", "report", folder, "--json").json["warnings"]
        assert [warning["kind"] for warning in warnings] == ["lost-trials"]


@pytest.mark.parametrize("car", ["f2000", "saloon"])
def test_a_rival_gets_alongside_even_a_quick_driver(rig, car):
    rig("study", "new", "rivals", "--template", "rival", "--car", car, "--track", "highmoor")
    scenario, plan = plan_block(Study("rivals"), "on", 1, 4, "", None)
    run = Recording(drive_block(replace(scenario, autopilot=True), plan, Path("run")))
    trials = [one.measured for one in find_trials(run, plan.events, Frames())]
    arrivals = [one.arrival_s is not None for one in trials if not one.catch]
    assert len(arrivals) >= 5
    assert np.mean(arrivals) > 0.7


def test_a_rival_alongside_is_timed_from_the_start_of_its_approach():
    def alongside(t):
        return (t >= 25) & (t < 37)

    quicker = (load_car("f2000"),)
    plan = scenario(
        "oval", changes={"aero.drag_area_m2": 3}, opponents=1, autopilot=True, rival_cars=quicker
    )

    def driven(response):
        orders = {
            "rival_order": lambda t: np.where(
                alongside(t), RivalOrder.ALONGSIDE_LEFT, RivalOrder.FOLLOW
            )
        }
        run = record(
            plan,
            held(41, event=alongside, response=response, **orders),
        )
        (trial,) = find_trials(run, {1: Event(kind="rival-alongside", at_s=[1])}, Frames())
        return run, trial

    run, missed = driven(0)
    arrival_s = missed.measured.arrival_s
    tick = round((25 + arrival_s) * 1000)
    own, rival = run.field(tick, tick + 1)
    assert np.hypot(rival.x_m - own.x_m, rival.y_m - own.y_m) == pytest.approx(8, abs=0.15)
    assert (missed.measured.outcome, tick > 25_500) == ("miss", True)
    for after_s, outcome in ((0.456, "hit"), (arrival_s + 2.4, "hit"), (arrival_s + 2.6, "miss")):
        trial = driven(lambda t, at_s=25 + after_s: np.isclose(t, at_s))[1].measured
        assert trial.outcome == outcome
        assert trial.reaction_s == (pytest.approx(after_s) if outcome == "hit" else None)


def test_a_report_warns_of_rivals_that_an_earlier_version_timed_from_their_arrival(rig):
    question = f"{TWO}[[events]]\nkind = 'rival-alongside'\nat_s = [1]\nduration_s = 0.2"
    folder = new_study(rig, "--opponents", 1, question=question, most_practice_blocks=0)
    code = rig("study", "run", folder, *DRY).json["driver"]
    path = folder / "drivers" / code / "driver.json"
    path.write_text(path.read_text().replace('"outcome": "interrupted"', '"outcome": "miss"'))
    assert "timed 4 of the trials from the rival's arrival" in rig("study", "report", folder).out


def test_each_kind_of_answer_is_timed_to_the_millisecond_and_judged():
    def during(*spans_s):
        return lambda t: sum((t > start - 1e-4) & (t < end - 1e-4) for start, end in spans_s)

    def at(*times_s):
        return during(*((time_s, time_s + 0.001) for time_s in times_s))

    inputs = held(
        24,
        stimulus=during(*((n, n + 1) for n in (1, 5, 9, 13, 17))),
        response=at(1.1, 5.099, 11.5, 15.501, 17.4),
        resumed=at(17.2),
        event=during((2, 3), (6, 7), (10, 11), (14, 15)),
        grip_loss_rear=lambda t: 0.3 * during((2, 3), (6, 7))(t),
        steer_rad=lambda t: 0.1 * during((2.347, 4), (10.5, 13))(t),
        brake=lambda t: 0.5 * during((6.712, 8))(t),
        clock_s=lambda t: 1000 + t + 60 * (t >= 17.2),
    )
    run = record(scenario("oval"), inputs)

    def judged(frames=None, **event):
        found = find_trials(run, {1: Event(**event)}, frames or Frames())
        return [(one.measured.outcome, one.measured.reaction_s) for one in found]

    assert judged(kind="detection") == [
        ("hit", 0.1),
        ("early", 0.099),
        ("hit", 2.5),
        ("miss", None),
        ("interrupted", None),
    ]
    assert judged(Frames({13_000: 1013.0162}), kind="detection")[3] == ("hit", 2.4848)
    slide = {"kind": "grip-loss", "at_s": [1]}
    assert judged(**slide) == [
        ("hit", 0.347),
        ("miss", None),
        ("false alarm", 0.5),
        ("correct rejection", None),
    ]
    assert judged(**slide, response="brake")[:2] == [("miss", None), ("hit", 0.712)]


def test_ordinary_cornering_is_seldom_taken_for_catching_a_slide():
    plan = scenario("kestrel", autopilot=True, laps=1)
    all_round_the_lap = held(70, event=lambda t: (t > 8) & (t % 0.5 < 0.25))
    found = find_trials(
        record(plan, all_round_the_lap), {1: Event(kind="grip-loss", at_s=[1])}, Frames()
    )
    outcomes = [one.measured.outcome for one in found]
    assert outcomes.count("correct rejection") > 3 * outcomes.count("false alarm")


def test_reversals_are_counted_as_in_closed_form():
    time_s = np.linspace(0, 5, 500)
    assert count_reversals(0.02 * np.sin(np.pi * time_s) + 0.001 * np.sin(90 * time_s)) == 5
    time_s = np.arange(60_000) / 1000
    slow, tremor = np.sin(2 * np.pi * 0.2 * time_s), np.radians(4) * np.sin(2 * np.pi * 5 * time_s)
    assert len(reversal_ticks(np.radians(1.6) * slow + tremor)) == 23  # between 24 turning points
    assert len(reversal_ticks(np.radians(1.4) * slow + tremor)) == 0  # under the gap of 3°


def test_a_slides_correction_is_timed_from_its_start_and_only_into_it():
    rows, tick = zeros(Row, 9000), np.arange(9000)
    rows["vx_mps"] = 30
    for start, ticks in ((1000, 800), (4000, 50), (6000, 800)):
        rows["combined_slip_rear"][start : start + ticks] = 1.5
        rows["slip_angle_rear_rad"][start : start + ticks] = -0.2  # the tail is out in a left turn
    hand_rad = -0.2 * ((tick >= 1234) & (tick < 3000)) + 0.2 * (tick >= 6100)
    assert slide_corrections_s(rows, hand_rad) == {1000: pytest.approx(0.234)}


def test_a_laps_corners_add_up_to_it():
    plan = scenario(write("k.toml", KART_TRACK), autopilot=True, laps=2)
    run, apexes_m = record(plan, held(30)), [corner.apex_m for corner in corner_table(plan.planner)]
    assert measures.apexes_m(plan) == apexes_m
    _, lap = measure_laps(run, needs_sound=True, apexes_m=apexes_m)
    rows = run.rows_of(run.laps[1])
    assert (lap.off_tracks, lap.resets, lap.fault, len(lap.corners)) == (0, 0, "sound", 2)
    assert lap.lateral_sd_m == pytest.approx(np.std(rows["left_m"]), abs=1e-4)
    for name in ("time_s", "beyond_grip_s"):
        assert sum(getattr(c, name) for c in lap.corners) == pytest.approx(
            getattr(lap, name), abs=0.003
        )
    braked_m = rows["distance_m"][rows["brake"] > 0.05]
    expected_m = [apex_m - braked_m[braked_m > apex_m - 75].min() for apex_m in apexes_m]
    assert [corner.braking_m for corner in lap.corners] == pytest.approx(expected_m, abs=0.01)
