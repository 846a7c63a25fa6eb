"""Sittings from their recordings to a result, and the test at the rig."""

import json
import shutil
import sys

import numpy as np
import pytest

from audio.spec import AudioSettings
from rig.base.errors import InputError
from rig.runs.in_use import recording_in
from rig.runs.recording import Recording
from rig.study.quick.forecast import forecast
from rig.study.quick.result import QuickResult
from rig.study.quick.sittings import Series, has_sound
from tests.rig.simulation.driving import scenario
from tests.rig.study.quick.driver import drive_a_sitting
from tests.rig.study.session.test_procedure import ROUNDABOUT, STICKY
from tests.support import ROOT, SMALL_VIEW, write


def series_of(plan, **audio):
    return Series(plan, AudioSettings(**audio))


@pytest.fixture
def series():
    return series_of(scenario("paddock", autopilot=True))


def test_sittings_add_up_and_show_the_corner_where_time_was_lost(series):
    runs = [drive_a_sitting(series, seed, laps=14) for seed in (1, 2)]
    result = QuickResult(series.sittings())
    assert (len(result.pairs), result.sittings, result.headline) == (
        12,
        2,
        "Sound makes you quicker",
    )
    laps = [
        (has_sound(n, x.lap), x.time_s)
        for n, run in enumerate(runs, 1)
        for x in Recording(run).laps[1:]
    ]
    heard, times_s = np.array(laps).T
    planted_s = times_s[heard == 1].mean() - times_s[heard == 0].mean()
    assert result.as_json()["effect_s"] == pytest.approx(planted_s, rel=0.2)
    first, *others = result.corners
    assert (first.effect_s, first.is_clear) == (pytest.approx(planted_s, rel=0.2), True)
    assert [one.effect_s for one in others] == pytest.approx([0, 0], abs=0.01)
    assert {habit.topic for habit in result.habits} == {"Braking", "Slides", "Shifts"}
    coming = forecast(series.scenario, result.pairs)
    assert (coming.pairs, coming.earlier_pairs) == (18, 12)

    for run in runs:
        shutil.rmtree(run)
    assert QuickResult(series.sittings()).as_json() == result.as_json()
    assert (
        series_of(scenario("paddock", changes={"aids.abs": False}, autopilot=True)).sittings() == []
    )
    assert series_of(scenario("paddock")).sittings() == []
    assert series_of(series.scenario, cues={"tyres": {"on": False}}).sittings() == []
    series.start_afresh()
    assert series.sittings() == []


def test_a_pause_or_a_lack_of_sound_loses_its_pair_and_a_spin_does_not(series):
    def upset(lap, inputs):
        inputs["resumed"][0] = lap == 2
        inputs["audio_on"] &= lap not in (4, 5)
        inputs["grip_loss_rear"] = 0.4 * (lap == 6)

    run = drive_a_sitting(series, 3, 9, upset)
    with recording_in(run):
        assert series.sittings() == []
    result = QuickResult(series.sittings())
    assert (len(result.pairs), result.lost_pairs) == (2, 2)
    assert [one.on.has_mishap or one.off.has_mishap for one in result.pairs] == [True, False]


def test_a_sitting_whose_run_has_gone_counts_for_nothing(series):
    shutil.rmtree(drive_a_sitting(series, 4, 1))
    assert QuickResult(series.sittings()).as_json()["pairs"] == 0


def test_what_the_test_cannot_be_driven_with_is_refused(rig):
    for flags in (("--opponents", 2), ("--mode", "race"), ("--ghost", "run")):
        assert flags[0] in rig("drive", "--audio", "alternate", *flags, status=2).err
    with pytest.raises(InputError, match="silence with silence"):
        series_of(scenario("paddock"), volume=0)
    for flag, value in (("wear", 5.0), ("plan", "SOFT:9"), ("shower", "1:9")):
        with pytest.raises(InputError, match=f"--{flag}: would change the grip"):
            series_of(scenario("paddock", **{flag: value}))
    road = "open = true\nname = 'Road'\nsegments = [{ straight_m = 500 }]"
    with pytest.raises(InputError, match="two ends"):
        series_of(scenario(write("road.toml", road)))


@pytest.mark.slow
def test_the_sound_changes_at_the_line_with_the_drivers_own_aids(start, home):
    write(home / "settings.toml", "[driving]\nabs = false")
    flags = "--track", write("r.toml", ROUNDABOUT), *STICKY, "--laps", 3, "--autopilot", "--json"
    found = start("drive", "--audio", "alternate", *flags, *SMALL_VIEW).finish()
    run = Recording(found["run"])
    heard = [run.rows_of(lap)["audio_on"].mean() > 0.5 for lap in run.laps]
    assert heard == [has_sound(run.manifest["quick_test_seed"], lap) for lap in (1, 2, 3)]
    assert found["quick_test"]["pairs"] + found["quick_test"]["lost_pairs"] == 1
    aids = run.manifest["car"]["aids"]
    assert (aids["abs"], aids["traction_control"]) == (False, True)


@pytest.mark.slow
def test_from_the_menu_a_sitting_ends_by_itself_and_another_can_be_ended_early(start, home):
    write(home / "tracks" / "paddock.toml", ROUNDABOUT)
    for_a_race = "track = 'paddock'\nrain = 0.5\nwind_mps = 9"
    write(home / "settings.toml", f"[driving]\n{for_a_race}\n[audio]\non = false")
    options = {"command": (sys.executable, "-m"), "env": {"PYTHONPATH": str(ROOT)}}
    did = start("tests.rig.study.quick.visitor", **options).finish(patience_s=300)
    assert did == {"laps": [3, 1], "pairs": [1, 1], "sound_afterwards": False}
    (sitting, _) = (json.loads(path.read_text()) for path in home.glob("quick-tests/*/*/*.json"))
    weather = Recording(sitting["run"]).manifest
    assert (weather["rain"], weather["wind_mps"]) == (0, 0)
