"""A race that is stopped and resumed is the race that would have been."""

import json
import os
import pickle
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from rig.base.records import overlay, zeros
from rig.live.checkpoint_slot import post
from rig.live.messages import BeginRun, EndRun
from rig.live.recorder import Recorder
from rig.live.shared_status import SharedStatus
from rig.runs import headless, resuming
from rig.runs.checkpoint_file import CHECKPOINT, is_unfinished, read_checkpoint
from rig.runs.checksums import CHECKSUMS, read_checksums
from rig.runs.in_use import recording_in
from rig.runs.manifest import create_run, read_manifest, write_manifest
from rig.runs.recording import Recording
from rig.runs.verification import first_difference
from rig.runs.writer import RunWriter
from rig.simulation.tick import advance
from rig.view.lap_board import LapBoard
from rig.world.checkpoint import Checkpoints
from rig.world.ring_buffer import ring_buffer_in
from tests.rig.simulation.driving import held, scenario
from tests.support import contents

RACE = (
    "lap", "--track", "paddock", "--mode", "race", "--laps", 3, "--opponents", 2,
    "--shower", "8:30", "--wind-mps", 6,
)  # fmt: skip


@pytest.fixture
def stopped(rig, monkeypatch):
    """Runs a command, with Ctrl-C after so many batches of 5 s."""
    monkeypatch.setattr(headless, "_CHECKPOINT_TICKS", 10_000)

    def run(batches, *words):
        write, left = RunWriter.write, iter(range(batches - 1, -1, -1))

        def write_then_stop(*given):
            write(*given)
            if not next(left):
                raise KeyboardInterrupt

        with monkeypatch.context() as patched:
            patched.setattr(RunWriter, "write", write_then_stop)
            assert "--resume" in rig(*words, status=130).err

    return run


def test_a_race_that_is_stopped_killed_and_resumed_is_the_same_to_the_byte(
    rig, stopped, home, monkeypatch
):
    whole = rig(*RACE, "--out", "whole", "--json").json
    stopped(4, *RACE)
    (folder,) = home.glob("runs/*")
    assert [run["unfinished"] for run in rig("runs", "--json").json["runs"]] == [True]
    stopped(5, "lap", "--resume", "last")
    # A kill in the middle of the rivals' last batch
    lines = (folder / "checksums.txt").read_text().splitlines(keepends=True)
    (folder / "checksums.txt").write_text("".join(lines[:-2]))
    os.truncate(
        folder / "field.arrows", read_checksums(folder).of("field.arrows")[-1].end_byte + 99
    )

    resumed = rig("lap", "--resume", folder.name, "--json").json
    assert len(whole["laps"]) == 3
    assert all(resumed[key] == whole[key] for key in ("steps", "laps", "results"))
    for name in ("driver.arrows", "field.arrows", "laps.json", "checksums.txt"):
        assert (folder / name).read_bytes() == Path("whole", name).read_bytes(), name
    assert [one["from_tick"] for one in read_manifest(folder)["resumed"]] == [20_000, 40_000]
    assert not is_unfinished(folder)
    assert not is_unfinished(Path("whole"))
    assert rig("replay", folder, "--verify", "--json").json["verified"]
    monkeypatch.delattr(resuming, "first_difference")  # it need not be driven again to know
    assert "has finished" in rig("lap", "--resume", folder, status=2).err


def test_a_checkpoint_only_saves_time(stopped, monkeypatch):
    stopped(9, *RACE, "--out", "run")
    starts = []

    def noting_the_start(run, world, stop):
        starts.append(int(world.rules[0].tick))
        return first_difference(run, world, stop)

    monkeypatch.setattr(resuming, "first_difference", noting_the_start)
    quick = resuming.take_up(resuming.open_race("run"))
    assert starts == [30_000]
    stopped(4, *RACE, "--seed", 1, "--out", "foreign")
    for checkpoint in (Path("foreign", CHECKPOINT).read_bytes(), b"nonsense"):
        Path("run", CHECKPOINT).write_bytes(checkpoint)
        slow = resuming.take_up(resuming.open_race("run"))
        assert (slow.world.cars == quick.world.cars).all()
    assert starts[1:] == [10_000, 0, 0]

    (board := LapBoard(quick.scenario)).recall(quick.history)
    assert board.laps == Recording("run").laps != []
    assert abs(board.delta_s(quick.history[-1])) < 5


def test_a_checkpoint_holds_all_that_a_grand_prix_changes():
    rules = {"laps": 3, "opponents": 3, "grand_prix": True, "wear": 20.0, "shower": "5:30"}
    world = scenario("kestrel", mode="race", autopilot=True, **rules).world()

    at_first, checkpoints = pickle.dumps(world), Checkpoints(world)
    checkpoint = checkpoints.make()
    advance(world, held(0.001), 200_000, ring_buffer_in(), False)
    assert pickle.dumps(world) != at_first
    checkpoints.restore(checkpoint)
    assert pickle.dumps(world) == at_first


def test_a_race_that_cannot_be_resumed_says_why_and_is_left_alone(rig, stopped):
    stopped(2, *RACE, "--out", "run")

    def refusal(folder, *flags):
        before = contents(Path(folder))
        said = rig("lap", "--resume", folder, *flags, status=2).err
        assert contents(Path(folder)) == before
        return said

    for number, (changes, words) in enumerate(
        [
            ({"version": "0.0.1"}, "Finish it with that version"),
            ({"wind_mps": 7.0}, "does not drive again"),
            ({"controlled": True}, "controller"),
            ({"autopilot": False}, "rig drive --resume"),
            ({"mode": "practice"}, "is not a race"),
        ]
    ):
        copy = Path(shutil.copytree("run", f"copy-{number}"))
        write_manifest(copy, read_manifest(copy) | changes)
        assert words in refusal(copy)
    assert "--laps: does not go with --resume" in refusal("run", "--laps", 9)
    with recording_in(Path("run")):
        assert "is being driven now" in refusal("run")
    os.truncate("run/driver.arrows", Path("run/driver.arrows").stat().st_size - 9)
    assert "is damaged" in refusal("run")
    assert "no unfinished race" in rig("lap", "--resume", "last", status=2).err


def test_a_race_whose_checksums_are_cut_short_loses_none_of_its_ticks(rig, stopped):
    stopped(8, *RACE, "--out", "run")
    checksums = Path("run", CHECKSUMS)
    checksums.write_bytes(b"".join(checksums.read_bytes().splitlines(keepends=True)[:2]))
    before = contents("run")
    assert "cut short" in rig("lap", "--resume", "run", status=2).err
    assert contents("run") == before


def test_pruning_names_an_unfinished_race_and_keeps_it_unless_it_is_told(rig, stopped, home):
    stopped(1, *RACE)
    kept = rig("runs", "--prune", 0, "--yes", "--json")
    assert "is an unfinished race" in kept.err
    assert json.loads(kept.out)["pruned"] == []
    rig("runs", "--prune", 0, "--yes", "--unfinished")
    assert not list(home.glob("runs/*"))


def test_the_recorder_keeps_a_live_races_checkpoint_until_it_finishes_or_is_given_up():
    plan, inbox = scenario("paddock", mode="race", autopilot=True), []
    ring, shared = ring_buffer_in(), overlay(SharedStatus, zeros(SharedStatus, 1))[0]
    link = SimpleNamespace(ring=ring, shared=shared, receive=lambda _: [inbox.pop()], notify=print)
    recorder = Recorder(link)

    def tell(message):
        inbox.append(message)
        recorder.serve()

    def begin():
        folder = create_run(None, "race", {"command": "drive", **plan.metadata()}, plan.circuit)
        tell(BeginRun(folder, *ring.written.tolist(), is_saved=True))
        return folder, plan.world()

    def drive_on(world, ticks):
        advance(world, held(0.001), ticks, ring, True)
        recorder.drain(*ring.written.tolist())
        recorder.keep_checkpoint()

    left, world = begin()
    drive_on(world, 500)
    post(shared.checkpoint, int(ring.written[0]), checkpoint := Checkpoints(world).make())
    drive_on(world, 100)
    assert is_unfinished(left)
    assert not read_checkpoint(left)  # a kill might yet lose the ticks that check it
    drive_on(world, 2500)
    tell(EndRun(*ring.written.tolist(), is_given_up=False))
    assert read_checkpoint(left) == checkpoint
    assert resuming.take_up(resuming.open_race(left)).ticks == 3100

    given_up, world = begin()
    drive_on(world, 2500)
    assert not read_checkpoint(given_up)  # the one in the slot is another run's
    tell(EndRun(*ring.written.tolist(), is_given_up=True))
    finished, world = begin()
    drive_on(world, 100)
    shared.checkpoint.finished_row = int(ring.written[0])
    tell(EndRun(*ring.written.tolist(), is_given_up=False))
    assert [is_unfinished(one) for one in (left, given_up, finished)] == [True, False, False]


def test_a_manifest_with_a_value_of_the_wrong_kind_is_refused_by_its_key(rig, stopped):
    stopped(1, *RACE, "--out", "run")
    manifest = read_manifest(Path("run"))
    for key, value in (("rain", "heavy"), ("shower", [8, 30]), ("car", "f2000"), ("opponents", -1)):
        write_manifest(Path("run"), manifest | {key: value})
        assert f"run.json, {key}: " in rig("lap", "--resume", "run", status=2).err
