"""Plans from a table of laps."""

import numpy as np
import pytest

from benchmarks.strategy import foresight
from rig.log_formats.moments import seconds_in
from rig.strategy.from_timing import stints_driven
from rig.strategy.timing import races_in, read_timing
from tests.rig.strategy.made_up_race import (
    COLUMNS,
    LAPS,
    PIT_LOSS_S,
    WEAR_S,
    one_stop,
    race_rows,
    saved,
    true_lap_s,
)
from tests.support import CIRCUITS

RACES = CIRCUITS.parent / "measured" / "races-2023"


@pytest.fixture
def plan(rig):
    def run(rows, *flags, **form):
        table = saved(rows, **form)
        return rig("strategy", "--timing", table, "--laps", LAPS, *flags, "--json").json

    return run


def test_wear_pit_loss_and_the_best_plan_are_recovered(plan):
    result = plan(race_rows())
    assert result["pit_loss_s"] == pytest.approx(PIT_LOSS_S, abs=0.4)
    for name in ("MEDIUM", "HARD"):
        assert result["compounds"][name]["wear_s_per_lap"] == pytest.approx(WEAR_S[name], abs=0.012)
    assert ["SOFT" in text for text in result["warnings"]] == [True]
    times_s = [one["race_s"] for one in result["plans"]]
    assert times_s == sorted(times_s)
    assert result["plans"][0]["stops"] == 1
    for one in result["plans"]:
        assert len({stint["compound"] for stint in one["stints"]}) > 1
        assert (len(one["laps_s"]), sum(one["laps_s"])) == (LAPS, pytest.approx(one["race_s"]))


@pytest.mark.parametrize("status", [{}, {12: "14", 13: "4", 14: "45", 15: "41", 22: "671"}])
def test_a_drivers_later_laps_are_foreseen_whatever_flags_flew(plan, status):
    rows = race_rows(until=32, status=status)
    rows[40]["LapTime"], rows[200]["LapTime"] = "", "0 days 00:01:58"  # no time, and a spin
    (asked,) = plan(rows, "--driver", "d07", "--plan", "MEDIUM:21,HARD:29")["plans"]
    true_s = [true_lap_s(7, lap, "HARD", lap - 21) for lap in range(33, LAPS + 1)]
    assert np.abs(np.array(asked["laps_s"][32:]) - true_s).mean() < 0.25


def test_a_drivers_plans_keep_the_race_so_far(plan):
    for one in plan(race_rows(until=30), "--driver", "D07")["plans"]:
        first, second, *_ = one["stints"]
        assert (first, second["compound"]) == ({"compound": "MEDIUM", "laps": 21}, "HARD")
        assert second["laps"] >= 10


def test_three_laps_give_a_plan_and_say_what_was_assumed(plan):
    result = plan(race_rows(until=3))
    assert result["plans"][0]["race_s"] == pytest.approx(
        plan(race_rows())["plans"][0]["race_s"], 0.01
    )
    assert "pit loss is a guess" in " ".join(result["warnings"])


def test_a_field_that_stops_often_shows_that_tyres_do_not_last(plan):
    def three_stops(driver):
        return [("MEDIUM", 10 + driver % 3), ("HARD", 13), ("HARD", 13), ("HARD", 14 - driver % 3)]

    assert plan(race_rows(three_stops))["plans"][0]["stops"] >= 2
    result = plan(race_rows(three_stops), "--plan", "HARD:50")
    assert "rule of two compounds" in result["warnings"][-2]
    assert "HARD lasts about 1" in result["warnings"][-1]


def test_rain_is_named_and_planned_for(plan):
    def to_inters(driver):
        return [("MEDIUM", 29 + driver % 4), ("INTERMEDIATE", 21 - driver % 4)]

    result = plan(race_rows(to_inters, until=40, wet_from=30))
    assert "wet on laps 30 to 40" in result["warnings"][0]
    assert result["plans"][0]["stints"][-1]["compound"] == "INTERMEDIATE"
    assert result["plans"][0]["stints"][-1]["laps"] == pytest.approx(21, abs=1)
    dry = plan(race_rows())["compounds"]["MEDIUM"]
    assert result["compounds"]["MEDIUM"]["wear_s_per_lap"] == pytest.approx(
        dry["wear_s_per_lap"], abs=0.02
    )


def test_seconds_decimal_commas_and_any_order_give_the_same_plans(plan):
    rows = race_rows()
    usual = plan(rows)["plans"][0]
    for row in rows:
        row["LapTime"] = f"{seconds_in(row['LapTime']):.3f}"
        row |= {
            name: str(row[name]).replace(".", ",")
            for name in ("LapTime", "LapNumber", "TyreLife", "Stint")
        }
    other = plan(rows[::-1] + rows[:1], delimiter=";")["plans"][0]
    assert other["laps_s"] == pytest.approx(usual["laps_s"])
    bare = plan(race_rows(), columns=("Driver", "LapNumber", "LapTime", "Compound"))["plans"][0]
    assert bare["race_s"] == pytest.approx(usual["race_s"], abs=5)


def test_blanks_that_were_filled_with_zeros_are_no_stops():
    rows = race_rows()
    usual = read_timing(saved(rows))
    for row in rows:
        row |= {name: row[name] or 0 for name in ("PitInTime", "PitOutTime")}
    assert (read_timing(saved(rows)).is_clean == usual.is_clean).all()


def test_more_sets_of_tyres_than_can_be_fitted_are_refused(rig):
    rows = race_rows(lambda _: [("SOFT", 1)] * 130, until=130)
    assert "1,560 sets of tyres" in rig("strategy", "--timing", saved(rows), status=2).err


def test_titles_may_have_spaces():
    path = saved(race_rows(until=3))
    usual = read_timing(path)
    path.write_text(path.read_text().replace("LapTime", "Lap time").replace("LapN", "lap_n"))
    assert read_timing(path).lap_s == pytest.approx(usual.lap_s)


def test_a_drive_through_the_lane_is_no_stop_and_a_used_set_keeps_its_age():
    rows = race_rows(lambda _: [("MEDIUM", 2), ("MEDIUM", 18), ("HARD", 30)])
    for row in rows:
        row["TyreLife"] += {1: 0, 2: 2, 3: 4}[row["Stint"]]
    timing = read_timing(saved(rows))
    assert stints_driven(timing, 0) == (("MEDIUM", 20), ("HARD", 30))
    assert timing.age[20] == 5


def test_the_lap_after_the_chequered_flag_is_no_part_of_the_race():
    rows = race_rows()
    rows.append(rows[-1] | {"LapNumber": LAPS + 1, "LapTime": "", "TrackStatus": ""})
    timing = read_timing(saved(rows))
    assert (timing.last_lap, timing.order[0]) == (LAPS, read_timing(saved(rows[:-1])).order[0])
    rows[-1]["TrackStatus"] = "4"  # but a lap behind a safety car may have no time
    assert read_timing(saved(rows)).last_lap == LAPS + 1


@pytest.mark.parametrize("late_laps", [12, -3])
def test_a_change_of_tyres_that_is_listed_on_the_wrong_lap_is_moved_to_its_stop(late_laps):
    def listed(driver):
        (first, before), (second, after) = one_stop(driver)
        return [(first, before + late_laps), (second, after - late_laps)]

    rows = race_rows()
    true = read_timing(saved(rows))
    for row, wrong in zip(rows, race_rows(listed)):
        row |= {name: wrong[name] for name in ("Stint", "Compound", "TyreLife")}
    timing = read_timing(saved(rows))
    assert (timing.age == true.age).all()
    assert (timing.compound == true.compound).all()
    assert "12 changes of tyres" in timing.warnings[0]


def test_with_no_flags_in_the_table_stops_under_a_safety_car_are_not_the_pit_loss(plan):
    rows = race_rows(status=dict.fromkeys((21, 22, 23, 24), "4"))
    result = plan(rows, columns=[name for name in COLUMNS if name != "TrackStatus"])
    assert result["pit_loss_s"] == pytest.approx(PIT_LOSS_S, abs=1)


@pytest.mark.parametrize(("codes", "share"), [("124", 0.5), ("6.0", 0.65), ("41", 1)])
def test_a_stop_is_cheap_under_the_flag_that_is_out_now(plan, codes, share):
    def race_s(status):
        rows = race_rows(until=15, status={15: status})
        result = plan(rows, "--driver", "D01", "--plan", "MEDIUM:16,HARD:34")
        return result["plans"][0]["race_s"], result["pit_loss_s"]

    (flagged_s, pit_loss_s), (clear_s, _) = race_s(codes), race_s("671")
    assert clear_s - flagged_s == pytest.approx((1 - share) * pit_loss_s)


def test_a_safety_car_that_is_out_now_brings_the_stop_forward(plan):
    best, *_ = plan(race_rows(until=17, status={17: "14"}), "--driver", "D03")["plans"]
    assert best["stints"][0] == {"compound": "MEDIUM", "laps": 18}


def test_one_race_of_a_season_is_chosen(rig, plan):
    rows = race_rows(name="Alpha Grand Prix") + race_rows(until=9, name="Beta Grand Prix")
    assert plan(rows, "--race", "alpha")["plans"] == plan(race_rows())["plans"]
    assert "holds 2 races" in rig("strategy", "--timing", saved(rows), status=2).err
    unnamed = saved(rows[:LAPS] + race_rows(lambda _: one_stop(1)), columns=COLUMNS[:-1])
    assert "is also on line" in rig("strategy", "--timing", unnamed, status=2).err


@pytest.mark.parametrize(
    ("cell", "flags", "words"),
    [
        ({"LapTime": "fast"}, (), "line 5, laptime: 'fast' is not a time"),
        ({"LapTime": "1e308"}, (), "'1e308' is not a time"),
        ({"Compound": "MEDUIM"}, (), "Did you mean 'medium'?"),
        ({"LapNumber": "3.5"}, (), "3.5 is no lap"),
        ({}, ("--driver", "VER"), "Choose from: D00"),
        ({}, ("--plan", "MEDIUM:20,HARD:20", "--laps", 50), "covers 40 laps"),
        ({}, ("--plan", "MEDIUM:20,WET:30"), "WET tyres"),
        ({}, ("--rain", 0.5), "cannot change real timing"),
        ({}, ("--laps", 5000), "too long"),
    ],
)
def test_bad_input_is_named(rig, cell, flags, words):
    rows = race_rows(until=5)
    rows[3] |= cell
    assert words in rig("strategy", "--timing", saved(rows), *flags, status=2).err


@pytest.mark.skipif(not RACES.is_dir(), reason="real timing is not ours to ship")
@pytest.mark.parametrize("name", ["Jeddah", "Suzuka"])
def test_a_real_race_is_foreseen(name):
    found = foresight(*races_in(RACES / f"{name}.csv").values())
    assert found.error_s < 0.5
    assert found.stops == found.field_stops
