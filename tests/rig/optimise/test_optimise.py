"""The lap that is learnt, and the set-up that is saved with it."""

import json
from pathlib import Path

import numpy as np
import pytest

from rig.base.errors import InputError, RigError
from rig.cli.optimise import optimise
from rig.optimise import driving, set_up
from rig.optimise.evolution import evolve
from rig.optimise.references import OPTIMISED, References
from rig.runs.recording import Recording
from rig.view.lap_board import LapBoard, trace_of_best_lap
from tests.rig.simulation.driving import scenario
from tests.support import KART_TRACK, write
from tests.vehicle.test_tyre_files import TYRE
from track.circuit import load_circuit
from track.ends import LOOP
from track.path import beside, search_tree


@pytest.mark.slow
def test_an_optimised_lap_is_an_ordinary_run_within_the_edges_that_resumes_and_repeats(rig, home):
    where = "--track", write("kart.toml", KART_TRACK), "--car", "fs-electric", "--json"
    found = rig(
        "optimise", *where, "--vary", "geometry.front.camber_deg=-9:3", "--out", "first"
    ).json
    assert -6 < found["set_up"]["geometry.front.camber_deg"] < 0
    assert found["lap_s"] < 0.99 * rig("lap", *where, "--laps", 2).json["laps"][1]["time_s"]
    assert found["ideal_lap_s"] == pytest.approx(
        rig("track", "info", *where, "--setup", "optimised-1").json["ideal_lap_s"]
    )
    run = Recording("first")
    assert (run.laps[1].time_s, run.laps[1].valid) == (pytest.approx(found["lap_s"]), True)
    assert np.abs(run.channel("left_m")[run.channel("lap") == 2]).max() <= 7 - 1.42 / 2 + 1e-3
    rig("replay", "first", "--verify")
    assert "What a change is worth" in Path(found["report"]).read_text("utf-8")
    mass, power, grip, *_ = (one["lap_s"] for one in found["sensitivities"])
    assert mass > 0 >= power > grip

    plan, row = scenario(Path("kart.toml").absolute()), run.rows()[-3000]
    board = LapBoard(plan)
    board.chased = trace_of_best_lap(run, plan.circuit)
    assert board.ghost(row)[:2] == pytest.approx((row.x_m, row.y_m), abs=0.05)

    kept = next(home.glob("learnt/*.json"))
    learnt = json.loads(kept.read_text())
    kept.write_text(json.dumps(learnt | {"knots": learnt["knots"][:1]}))  # as if interrupted
    again = rig("optimise", *where, "--setup", "optimised-1").json
    assert (again["lap_s"], again["resumed_stretches"]) == (found["lap_s"], 1)


KART_LAP = "optimise", "--track", "kart.toml", "--car", "saloon", "--json"


@pytest.fixture
def hasty(monkeypatch):
    """A kart track, and a search that is too short to be good."""
    monkeypatch.setattr(driving, "TRIES", 4)
    monkeypatch.setattr(set_up, "ROUNDS", 1)
    write("kart.toml", KART_TRACK)


@pytest.mark.slow
def test_a_learnt_lap_outlives_a_slower_search_and_an_interrupted_one(
    rig, home, hasty, monkeypatch
):
    laps_s = []
    for seed in range(4):
        found = rig(*KART_LAP, "--seed", seed).json
        laps_s.append(found["lap_s"])
        kept = next(home.glob("learnt/*.json"))
        assert json.loads(kept.read_text())["lap_s"] == found["best_lap_s"] == min(laps_s)
    assert laps_s != sorted(laps_s, reverse=True), "no search was slower, so this shows nothing"

    def interrupt_after_a_stretch(*arguments):
        monkeypatch.setattr(driving, "evolve", signal_interrupt)
        return evolve(*arguments)

    before = kept.read_bytes()
    monkeypatch.setattr(driving, "evolve", interrupt_after_a_stretch)
    rig(*KART_LAP, "--seed", 9, status=130)
    assert kept.read_bytes() == before
    monkeypatch.setattr(driving, "evolve", evolve)
    assert rig(*KART_LAP, "--seed", 9).json["resumed_stretches"] == 1


def test_what_was_learnt_for_another_line_is_learnt_again(rig, home, hasty):
    first = rig(*KART_LAP).json
    kept = next(home.glob("learnt/*.json"))
    learnt = json.loads(kept.read_text())
    write(kept, json.dumps(learnt | {"line": np.add(learnt["line"], 0.5).tolist()}))
    again = rig(*KART_LAP).json
    assert (again["resumed_stretches"], again["lap_s"]) == (0, first["lap_s"])


def signal_interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.linux
@pytest.mark.parametrize("most_bytes", [100, 300_000])
def test_it_resumes_after_a_full_disk(rig, hasty, most_bytes):
    import resource

    expected_s = rig(*KART_LAP, "--set", "name=Other").json["lap_s"]  # also compiles
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, limits[1]))
    try:
        with pytest.raises((InputError, RigError), match="too large"):
            optimise(track="kart.toml", car="saloon", out=Path("best"), as_json=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert rig(*KART_LAP, "--out", "best").json["lap_s"] == expected_s
    rig("replay", "best", "--verify")
    assert "already holds a run" in rig(*KART_LAP, "--out", "best", status=2).err


@pytest.mark.slow
def test_a_saved_set_up_makes_the_car_that_was_optimised(rig, hasty, monkeypatch):
    write("a.tir", TYRE)
    changes = (
        "name=Mine gearbox.drive=front gearbox.ratios=[3.5,2,1.2] aids.abs=false "
        "tyres.front.file=a.tir aero.drs={drag_share=0.1,lift_share=0.5}"
    )
    sets = [word for change in changes.split() for word in ("--set", change)]
    found = rig(*KART_LAP, *sets, "--vary", "gearbox.ratios.2=1.5:2.5").json
    track = Path("kart.toml").absolute()
    monkeypatch.chdir(found["run"])
    flags = "--car", "saloon", "--setup", "optimised-1", "--seconds", 0.01, "--json"
    again = rig("lap", "--track", track, *flags).json
    assert Recording(again["run"]).manifest["car"] == Recording(found["run"]).manifest["car"]


def test_no_value_is_saved_for_a_key_that_has_no_effect(rig, home, hasty):
    wing = "--vary", "aero.wing_scale=0.5:3"
    result = rig(*KART_LAP, *wing, "--vary", "chassis.yaw_inertia_kgm2=1500:2000")
    assert (result.json["set_up"], result.json["set_up_file"]) == ({}, None)
    assert "has no wings" in result.err
    assert "transients" in result.err
    assert not (home / "setups").exists()
    found = rig(*KART_LAP, *wing, "--vary", "brakes.front_bias=0.3:0.9").json
    assert list(found["set_up"]) == ["brakes.front_bias"]


def test_where_the_edges_are_guessed_the_lap_keeps_to_the_driven_line(rig, hasty, monkeypatch):
    monkeypatch.setattr(driving, "TRIES", 100)
    centre = beside(load_circuit("kart.toml").road)
    write("driven.csv", "\n".join(["x,y", *(f"{x},{y}" for x, y in centre)]))
    rig("track", "import", "driven.csv", "--driven-line")
    found = rig("optimise", "--track", "driven", "--car", "saloon", "--kerbs", "--json").json
    rows = Recording(found["run"]).rows()
    places = np.column_stack([rows["x_m"], rows["y_m"]])[rows["lap"] == 2]
    assert search_tree(LOOP.resample(centre, 0.1)).query(places)[0].max() < 1

    plan = scenario("driven", "saloon")
    assert OPTIMISED in References(plan).recorded
    manifest = json.loads((path := Path(found["run"], "run.json")).read_text())
    del manifest["track"]["widths_are_guessed"]  # as release 2 wrote it, having used the whole road
    write(path, json.dumps(manifest))
    assert OPTIMISED not in References(plan).recorded


@pytest.mark.parametrize("paces", [(0.7,), (1.6,)], ids=["slow", "off the road"])
def test_a_search_that_does_not_beat_the_autopilot_gives_the_autopilots_lap(
    rig, hasty, monkeypatch, paces
):
    monkeypatch.setattr(driving, "_PACES", paces)
    found = rig(*KART_LAP).json
    usual_s = rig("lap", *KART_LAP[1:], "--laps", 2).json["laps"][1]["time_s"]
    assert found["lap_s"] == pytest.approx(usual_s, abs=1e-4)
    rig("replay", found["run"], "--verify")
