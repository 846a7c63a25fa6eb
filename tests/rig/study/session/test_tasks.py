"""Blocks of time, distance and trials: planted effects come back, and the runs verify."""

import numpy as np
import pytest

from audio.spec import AudioSettings
from rig.base.records import zeros
from rig.simulation.scenario import Scenario
from rig.sound.soundscape import Soundscape
from rig.study.design.channel_outcomes import ChannelOutcome
from rig.study.folder import Study
from rig.study.session.channel_measures import measure_outcomes
from rig.study.session.loudness import settings_for
from rig.world.channels import CarSample, Row
from rig.world.start import start_rolling
from tests.rig.simulation.driving import drive
from tests.rig.study.sittings import DRY
from tests.rig.study.tasks import TWO, first_block, new_task, rows_of, sit_by_hand
from track.scenery.solids import Solid

EXACT = "[simulated]", "[simulated]\nvariation = 0"


def rehearsed(rig, folder):
    report = rig("study", "rehearse", folder, "--drivers", 2, "--json").json
    assert all(row["meaning"] for row in rows_of(folder / "rehearsal" / "codebook.csv"))
    assert not Study(folder).drivers()
    return report


def test_the_speed_keeping_template_finds_that_five_db_less_is_the_planted_speed_more(rig):
    swaps = EXACT, ("seconds = 120", "seconds = 4"), ("= 26", "= 9"), ("speed = 60", "speed = 98")
    report = rehearsed(rig, new_task(rig, swaps=swaps, road_m=900))
    assert report["contrasts"][0]["effect"] == pytest.approx(100 / (1 - 5 * 0.006) - 100, abs=0.02)
    assert report["conditions"]["usual"]["mean"] == pytest.approx(0, abs=0.02)


def test_the_speed_production_template_finds_the_planted_error_at_each_target(rig):
    shorter = ("50, 70, 90, 110", "40, 50"), ("repeats = 2", "repeats = 1"), ("= 12", "= 3")
    folder = new_task(rig, "speed-production", swaps=(EXACT, *shorter), road_m=1500)
    report = rehearsed(rig, folder)
    assert report["contrasts"][0]["effect"] == pytest.approx(100 - 100 / (1 - 15 * 0.006), abs=0.2)
    trials = [row for row in rows_of(folder / "rehearsal" / "laps.csv") if not row["left_out"]]
    heard = [row for row in trials if row["audio"] == "on"]
    produced = [float(row["outcome.produced_speed"]) for row in heard]
    assert produced == pytest.approx([float(row["target"]) for row in heard], abs=0.3)
    assert len({(row["period"], row["target"]) for row in trials}) == 8  # alike for each driver
    assert "By trial: " in (folder / "rehearsal" / "report.html").read_text("utf-8")


def test_the_following_template_finds_the_planted_headways(rig):
    shorter = ("seconds = 180", "seconds = 15"), ("parts = 3", "parts = 1"), ("= 30 }", "= 15 }")
    swaps = EXACT, *shorter, ("amplitude = 10", "amplitude = 3")
    report = rehearsed(rig, new_task(rig, "following", swaps=swaps, road_m=1500))
    means_s = [report["conditions"][name]["mean"] for name in ("on", "off")]
    assert means_s == pytest.approx([1.8, 1.5], abs=0.02)  # it drops back in each shift
    assert report["contrasts"][0]["effect"] == pytest.approx(0.3, abs=0.005)


SHORT_TAKE_OVERS = (
    *(("repeats = 4", "repeats = 2"), ("seconds = 25", "seconds = 2"), ("= 12  #", "= 1  #")),
    *(("seconds = 10\n", "seconds = 1\n"), ("seconds = 10  #", "seconds = 3  #")),
)


@pytest.mark.slow
def test_the_take_over_template_finds_the_planted_times_and_its_runs_verify(rig):
    swaps = EXACT, *SHORT_TAKE_OVERS, ("beeps = 1.4", "beeps = 1.234")
    folder = new_task(rig, "take-over", swaps=swaps, road_m=800)
    report = rehearsed(rig, folder)
    means_s = [report["conditions"][name]["mean"] for name in ("beeps", "text-only")]
    assert means_s == pytest.approx([1.234, 1.9], abs=0.001)
    rig("study", "run", folder, *DRY)
    block, run = first_block(folder)
    rig("replay", run.folder, "--verify")
    events = [row["trial_type"] for row in rows_of(run.folder / "events.tsv", "\t")]
    assert events == ["step", *["step", "take-over", "driving", "urgency"] * 2]
    warned = np.flatnonzero(np.diff(run.channel("sound")) > 0) + 1
    assert warned.tolist() == [round(1000 * lap.trials[0].onset_s) for lap in block.laps[1:]]


def test_a_person_takes_over_with_any_control_on_the_tick_and_a_resting_foot_does_not(rig):
    swaps = *SHORT_TAKE_OVERS, ("repeats = 2", "repeats = 6")
    folder = new_task(rig, "take-over", swaps=swaps)
    moves = (
        ("brake", 0.3, 731),
        ("steer_rad", np.radians(2.1) / 14, 1502),
        ("throttle", 0.2, 999),
        ("response", 1, 50),
        ("steer_rad", np.radians(1.9) / 14, 400),
        ("brake", 0.14, 400),
    )

    def hands_for(stint):
        warnings = [n for n, one in enumerate(stint.events.task.steps, 1) if one.step.until]
        onsets = {}

        def hands(tick, row, inputs):
            inputs.brake, inputs.throttle, inputs.steer_rad, inputs.response = 0.1, 0.0, 0.0, False
            if row.step not in warnings:
                return 10
            name, value, after_ticks = moves[warnings.index(row.step)]
            if tick >= onsets.setdefault(row.step, row.tick) + after_ticks:
                setattr(inputs, name, value)
            return 1

        return hands

    sit_by_hand(folder, "P1", hands_for, blocks=1)
    block, run = first_block(folder)
    assert [(lap.trials[0].outcome, lap.trials[0].reaction_s) for lap in block.laps[1:]] == [
        *(("hit", 0.731), ("hit", 1.502), ("hit", 0.999), ("early", 0.05)),
        *(("miss", None), ("miss", None)),
    ]
    tick = round(1000 * block.laps[1].trials[0].onset_s) + 731
    before, taken = run.rows(tick - 1, tick + 1)
    assert (before.autopilot, before.brake, taken.autopilot, taken.brake) == (1, 0, 0, 0.3)
    rig("replay", run.folder, "--verify")


class Listener:
    """Judges speed three parts by eye, and one by how loud the synthesiser is."""

    def __init__(self, study, condition):
        own, car = study.protocol.named_conditions[condition], study.cars[condition]
        settings = settings_for(own, AudioSettings(), has_rivals=False)
        self._soundscape = Soundscape(car.sound, car.engine.redline_rpm, zeros(Solid, 0), settings)
        self._gain, self._rows = 10 ** (own.gain_db / 10), zeros(Row, 1)

    def power(self, row, blocks):
        self._rows[:] = np.frombuffer(bytes(row), self._rows.dtype)
        heard = (self._soundscape.render(self._rows, zeros(CarSample, 0)) for _ in range(blocks))
        return self._gain * np.mean([np.square(mixer.samples).sum() for mixer in heard])


def test_a_driver_who_listens_and_works_the_pedal_is_found_to_go_faster_by_the_planted_size(rig):
    cues = '["engine", "tyres", "road", "wind", "rivals", "scenery", "crashes"]'
    swaps = ("seconds = 120", "seconds = 12"), ("= 26", "= 30"), ("speed = 60", "speed = 100")
    folder = new_task(rig, swaps=(*swaps, (cues, '["road", "wind", "tyres"]')), road_m=1700)
    study, speeds_mps = Study(folder), np.linspace(12, 36, 13)
    usual, learnt_db = Listener(study, "usual"), []
    rolling = Scenario(study.car, study.circuit, distance_m=0.0)
    for speed_mps in speeds_mps:
        world = rolling.world()
        start_rolling(world, speed_mps)
        row = drive(world, 1, autopilot=1, cruise_mps=speed_mps)[-1]
        usual.power(row, 100)
        learnt_db.append(10 * np.log10(usual.power(row, 1000)))

    def judged_mps(speed_mps, level_db):
        return 0.75 * speed_mps + 0.25 * np.interp(level_db, learnt_db, speeds_mps)

    def hands_for(stint):
        ears, state = Listener(study, stint.condition), {"power": 0.0, "throttle": 0.15}

        def hands(tick, row, inputs):
            if tick % 100 == 0 and tick:
                state["power"] += 0.1 * (ears.power(row, 8) - state["power"])
                slow_mps = 100 / 3.6 - judged_mps(row.vx_mps, 10 * np.log10(state["power"] + 1e-30))
                state["throttle"] += 0.003 * slow_mps * (tick > 4000)
                inputs.throttle = np.clip(state["throttle"] + 0.1 * slow_mps, 0, 0.4)
            return 10

        return hands

    for code in ("P1", "P2"):
        sit_by_hand(folder, code, hands_for)
    felt_mps = judged_mps(speeds_mps, np.array(learnt_db) - 5)
    planted_kmh = 3.6 * np.interp(100 / 3.6, felt_mps, speeds_mps) - 100
    report = rig("study", "report", folder, "--json").json
    found_kmh = report["contrasts"][0]["effect"]
    print(f"Planted {planted_kmh:.2f} km/h, and found {found_kmh:.2f}")
    assert planted_kmh > 3
    assert found_kmh == pytest.approx(planted_kmh, rel=0.1)  # what it learnt was of noise


def test_a_block_ends_by_distance_on_a_loop_and_its_events_count_from_the_warm_up(rig):
    question = f"""{TWO}[block]
metres = 300
parts = 2
speed = 72
warm_up = [{{ seconds = 2 }}]
[[sounds]]
name = "ping"
beeps = {{}}
[[events]]
kind = "sound"
sound = "ping"
at_m = [40, 200]"""
    folder = new_task(rig, question=question, outcome='"lap_time"')
    ring = (
        'name = "Ring"\nscenery.automatic = false\nsegments = [{ radius_m = 50, left_deg = 360 }]'
    )
    (folder / "track.toml").write_text(ring)
    rig("study", "run", folder, *DRY)
    block, run = first_block(folder)
    along_m = np.unwrap(run.channel("distance_m"), period=2 * np.pi * 50)
    assert along_m[-1] - along_m[2000] == pytest.approx(300, abs=0.7)
    assert [[trial.outcome for trial in lap.trials] for lap in block.laps] == [[], ["hit"], ["hit"]]
    heard = np.flatnonzero(np.diff(run.channel("sound")) > 0)
    assert along_m[heard] - along_m[2000] == pytest.approx([40, 200], abs=0.1)
    assert "a warm-up and 300 m, measured in 2 equal parts" in methods_of(rig, folder)


def methods_of(rig, folder):
    rig("study", "report", folder)
    return (folder / "report" / "methods.txt").read_text("utf-8")


def test_a_lead_car_keeps_to_its_profile_and_brakes_when_a_step_says(rig):
    question = f"""{TWO}[block]
units = "mph"
warm_up = [{{ seconds = 7 }}]
[lead]
gap_m = 50
profile = [[0, 45], [4, 40], [10, 45]]
[[trials]]
steps = [
    {{ seconds = 14 }},
    {{ name = "stop", lead_speed = 0, lead_mps2 = 5, until = "brake", seconds = 4 }},
    {{ lead_speed = 0, lead_mps2 = 5, seconds = 6 }},
]"""
    edits = {"opponents": 1, "outcome": '"stop.reaction_time"'}
    folder = new_task(rig, question=question, road_m=900, **edits)
    rig("study", "run", folder, *DRY)
    run = first_block(folder)[1]
    rig("replay", run.folder, "--verify")
    lead_mps, times_s = run.channel("lead_speed_mps"), np.arange(14_000) / 1000
    profile_mps = 0.44704 * np.interp(times_s % 10, [0, 4, 10], [45, 40, 45])
    assert lead_mps[7000:21_000] == pytest.approx(profile_mps, abs=0.4)  # just after a corner
    assert np.median(np.abs(lead_mps[7000:21_000] - profile_mps)) < 0.03
    assert lead_mps[21_000] - lead_mps[23_000] == pytest.approx(10, abs=0.4)
    assert (abs(lead_mps[-1]) < 0.01, run.channel("impacts")[-1]) == (True, 0)


def test_parts_that_the_road_has_no_room_for_are_left_out_and_keep_their_periods(rig):
    question = f"{TWO}[block]\nseconds = 30\nparts = 3\nwarm_up = [{{ seconds = 1 }}]"
    folder = new_task(rig, question=question, road_m=300, outcome='"lateral_sd"')
    rig("study", "run", folder, *DRY)
    assert rig("study", "report", folder, "--json").json["left_out"] == {
        "the road ended": {"a": 4, "b": 4}
    }


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, 20),
        ({"unit": "km/h", "target": 70, "from_s": -5}, 2),
        ({"statistic": "sd"}, 2**0.5),
        ({"statistic": "rms", "target": 19}, 3**0.5),
        ({"statistic": "mean_abs", "target": 20, "percent": True}, 20 / np.pi),
        ({"statistic": "max", "from_s": 2.5, "to_s": 5}, 20),
        ({"statistic": "share_above", "target": 21}, 1 / 3),
        ({"statistic": "time_to_reach", "target": 21}, 5 / 12),
        ({"statistic": "lag", "target": "lead_speed_mps"}, 1.23),
        ({"statistic": "correlation", "target": "lead_speed_mps"}, 1),
        ({"channel": "time_s", "statistic": "change", "from_m": 100, "to_m": -100}, 5),
        ({"channel": "time_s", "statistic": "last", "target": "trial"}, 3),
        ({"channel": "headway_s"}, 2),  # the ceiling is no headway
        ({"channel": "time_to_collision_s", "statistic": "min"}, 99),
        ({"channel": "time_to_collision_s"}, None),
        ({"from_s": 11}, None),
        ({"statistic": "time_to_reach", "target": 30}, None),
    ],
)
def test_each_statistic_agrees_with_its_closed_form(keys, expected):
    rows, time_s = zeros(Row, 10_000), np.arange(10_000) / 1000
    rows["time_s"], rows["distance_m"] = time_s, (40 * time_s + 50) % 300
    rows["vx_mps"] = 20 + 2 * np.sin(2 * np.pi * time_s / 5)
    rows["lead_speed_mps"] = 10 + np.sin(2 * np.pi * (time_s + 1.23) / 5)
    rows["headway_s"], rows["time_to_collision_s"] = np.where(time_s < 4, 2, 99), 99
    outcome = ChannelOutcome(**{"name": "x", "channel": "vx_mps"} | keys)
    found = measure_outcomes([outcome], rows, trial_target=7).get("x")
    assert found == (expected and pytest.approx(expected, abs=0.005))


def test_a_rehearsal_of_an_edited_design_does_not_speak_of_its_scratch_files(rig):
    folder = new_task(rig, "take-over", swaps=SHORT_TAKE_OVERS, road_m=800, order='"williams"')
    assert "allocation" not in rig("study", "rehearse", folder, "--drivers", 1).err


def test_a_result_that_rests_only_on_the_answers_that_came_in_time_says_so(rig):
    late = ("text-only = 1.9", "text-only = 3.1"), EXACT
    answered = 'statistic = "min"\nstep = "driving"', 'step = "take-over"\nneeds_answer = true'
    folder = new_task(rig, "take-over", swaps=(*SHORT_TAKE_OVERS, *late, answered), road_m=800)
    rig("study", "run", folder, *DRY)

    def missing(outcome):
        warnings = rig("study", "report", folder, "--outcome", outcome, "--json").json["warnings"]
        return " ".join(one["text"] for one in warnings if one["kind"] == "missing")

    for outcome in ("take-over.reaction_time", "braking"):
        assert "4 of 4 in text-only" in missing(outcome)
        assert "0 of 4 in beeps" in missing(outcome)
    assert missing("lane_sd") == missing("take-over.hit_rate") == ""
