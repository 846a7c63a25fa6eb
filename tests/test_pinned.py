"""Results that each release computed or stored, which later code must reproduce."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import rig as api
from rig.runs.bests import best_path, read_best
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.study.folder import Study
from tests import pins
from tests.rig.simulation.driving import scenario
from tests.support import SAMPLES

PINNED, PINNED_2, PINNED_3 = (
    json.loads((SAMPLES / f"pins-{n}.json").read_text()) for n in (1, 2, 3)
)
STORED = PINNED_2["stored"] | PINNED_3["stored"]
LAPS_3 = json.loads((SAMPLES / "laps-3.json").read_text())  # since there has been one planner


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    "case",
    pins.TRAJECTORIES + pins.LATER_TRAJECTORIES + pins.FOUR_WHEEL_TRAJECTORIES,
    ids=", ".join,
)
def test_open_loop_trajectories_are_reproduced(case):
    for name, values in pins.trajectory(*case).items():
        assert values == close((PINNED | PINNED_2 | PINNED_3)[", ".join(case)][name]), name


@pytest.mark.parametrize("name", STORED)
def test_stored_runs_cars_and_tracks_open_with_the_values_that_their_release_read(name):
    now = pins.stored(name)
    for key, value in STORED[name].items():
        assert now[key] == close(value), key


def test_a_stored_car_with_a_turbo_in_its_sound_has_one_and_keeps_its_best_laps():
    car = SAMPLES / "3" / "cars" / "my-hatch.toml"
    assert scenario("oval", car).car.engine.turbo
    assert best_path(scenario("oval", car)).stem == "oval-hatch-2-c7fa29d845"


@pytest.mark.parametrize("track", pins.TRACKS)
@pytest.mark.parametrize("car", pins.CARS)
def test_autopilot_laps_are_reproduced(rig, car, track):
    pinned, where = PINNED[f"{car}, {track}"], ("--car", car, "--track", track, "--json")
    laps = rig("lap", "--laps", 2, *where).json["laps"]
    for lap, before, first in zip(laps, LAPS_3[f"{car}, {track}"], pinned["laps"], strict=True):
        assert lap["valid"]
        assert lap["time_s"] == pytest.approx(first["time_s"], rel=0.005)
        # A closed loop magnifies the last bits, in which systems' mathematical libraries differ.
        assert lap["sectors_s"] == pytest.approx(before["sectors_s"], abs=0.002)
    info = rig("track", "info", *where).json
    assert info["length_m"] == close(pinned["length_m"])
    # Release 1's ideal lap knew nothing of shifts, of the drag of slipping tyres or of bias.
    assert info["ideal_lap_s"] == pytest.approx(pinned["ideal_lap_s"], rel=0.04)
    for corner, before in zip(info["corners"], pinned["corners"], strict=True):
        assert corner == before | {"speed_mps": pytest.approx(before["speed_mps"], rel=0.08)}


@pytest.mark.parametrize("pinned", [PINNED_2, PINNED_3], ids=["2", "3"])
def test_python_signatures_only_gain_optional_parameters_at_the_end(pinned):
    offered = pins.signatures()
    for name, promised in pinned["signatures"].items():
        if name != "InputError":  # the manual shows how to catch one, and not how to make one
            assert offered[name][: len(promised)] == promised, name
        for _, kind, *default in offered[name][len(promised) :]:
            assert default or kind == "VAR_KEYWORD", name
    error = api.InputError("here", "is wrong", "Fix it.")
    assert (error.place, error.problem, error.hint) == ("here", "is wrong", "Fix it.")


@pytest.mark.parametrize(
    ("car", "changes", "track", "name"),
    [
        ("f2000", {}, "highmoor", "highmoor-f2000-7c10ef1123"),
        ("saloon", {"aids.abs": False, "gearbox.paddles": True}, "oval", "oval-saloon-b204f90257"),
        ("mine", {}, "ring", "ring-f2000-a1d354ed28"),
        ("f2000", {}, "eight", "eight-f2000-c847a40d1c"),
    ],
)
def test_best_laps_keep_their_file_names(stored, car, changes, track, name):
    assert best_path(scenario(track, car, changes)).stem == name


def test_a_stored_best_lap_is_found_for_its_own_car_and_track_alone(stored):
    assert read_best(best_path(scenario("kart"))).time_s == 10.38242
    assert read_best(best_path(scenario("kart", changes={"chassis.mass_kg": 601}))) is None


def test_a_half_finished_study_is_reported_resumed_and_reported_again(rig, stored):
    report = rig("study", "report", "half", "--json").json
    laps = pd.read_csv(Path(report["report"]).with_name("laps.csv")).query("left_out.isna()")
    fit = ols("time_s ~ driver + C(period) + audio", laps).fit()
    assert report["effect_s"] == close(fit.params["audio[T.on]"])
    assert report["effect_s"] == close(-0.399329)
    before = Study("half").find("P3").blocks
    resumed = rig("study", "run", "half", "--autopilot", "--headless", "--driver", "P3", "--json")
    assert (resumed.json["sequence"], resumed.json["finished"]) == ("ABBA", True)
    blocks = Study("half").find("P3").blocks
    assert blocks[:4] == before
    assert [(b.number, b.interrupted) for b in blocks[4:]] == [(3, True), (3, False), (4, False)]
    assert rig("study", "report", "half", "--json").json["drivers"] == 3


def test_a_stored_run_with_rivals_exports_equal_values(rig, stored):
    rig("export", "rivals", "rivals.csv", "--rate-hz", 20)
    assert Path("rivals.csv").read_text() == (SAMPLES / "rivals-1.csv").read_text()


def test_a_stored_run_with_rivals_replays_among_them_on_its_own_road(start, stored):
    run, pinned = Recording("rivals"), json.loads((SAMPLES / "rivals-1.json").read_text())
    circuit, samples = scenario_of(run).circuit, run.field(1990, 2000)
    for name, values in pinned["last_samples"].items():
        assert samples[name].tolist() == values
    for name, values in pinned["road"].items():
        assert circuit.road[name][::40] == close(np.array(values)), name
    for placed, (kind, *place_m) in zip(circuit.scenery[::12], pinned["scenery"], strict=True):
        assert (placed.kind, [placed.x_m, placed.y_m]) == (kind, close(place_m))
    files = "--wav", "run.wav", "--screenshot", "run.png"
    start("replay", "rivals", *files, "--at", 1.9, "--size", "160x90").finish()
    assert Path("run.wav").stat().st_size == 44 + 4 * 48 * 2000
    assert Path("run.png").stat().st_size > 5000
