"""The places where the design is meant to be extended."""

import ast
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import rig as api
from audio.mixer import Mixer
from audio.spec import CUES, SoundSpec
from rig.base.documents import Document, read_document
from rig.base.errors import InputError
from rig.base.fingerprints import Hashed, fingerprint
from rig.base.records import layout
from rig.link.controller import ControlLoop
from rig.link.outputs import OUTPUTS
from rig.link.sink import Sink
from rig.link.spec import Controller
from rig.link.transport import Command
from rig.live.run_state import RunEvent, RunState, state_after
from rig.runs.headless import run_laps
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.runs.streams import StreamWriter
from rig.runs.verification import first_difference
from rig.settings import Settings
from rig.simulation.tick import advance
from rig.world.car import CarSpec, load_car
from rig.world.channels import CarSample, Row, meanings
from rig.world.ring_buffer import ring_buffer_in
from tests.rig.simulation.driving import held, record, scenario, to_the_end
from tests.support import KART_TRACK, ROOT, SMALL_VIEW, write
from track.circuit import load_circuit
from track.surfaces import NUMBERS
from track.terrain import build_terrain
from vehicle.spec.chassis import ChassisSpec
from vehicle.spec.controls import AidsSpec

PACKAGES = ("audio", "calibration", "config", "rig", "track", "vehicle")


def test_every_channel_is_written():
    ring = ring_buffer_in()
    for records in (ring.rows, ring.samples):
        records.view(np.uint8)[:] = 0xA5
    blanks = ring.rows[:1].copy(), ring.samples[:1].copy()
    advance(scenario("oval", opponents=1).world(), held(0.001), 1, ring, True)
    for kind, records, blank in zip((Row, CarSample), (ring.rows, ring.samples), blanks):
        assert not [name for name in layout(kind).names if records[name][0] == blank[name][0]]


@pytest.mark.parametrize("name", NUMBERS)
def test_each_declared_surface_can_be_changed_by_a_track_and_is_described(name):
    circuit = load_circuit(write("changed.toml", KART_TRACK + f"surfaces.{name}.grip = 0.21"))
    assert build_terrain(circuit.spec, circuit.road).surfaces[NUMBERS[name]].grip == 0.21
    assert f"{NUMBERS[name]} {name}" in meanings(Row)["surface_front"]


@pytest.mark.parametrize("cue", CUES)
def test_each_declared_cue_has_a_level_that_reaches_the_mixer(cue):
    levels = [Settings(audio={"cues": {cue: {"level": level}}}).audio for level in (1, 0.5)]
    usual, halved = (Mixer(SoundSpec(), 1, audio)._memory.levels[0][cue] for audio in levels)
    assert halved == usual / 2 > 0


@pytest.mark.parametrize("command", ["drive", "replay"])
def test_each_declared_output_has_a_flag_and_a_setting(rig, command):
    usage = rig(command, "--help").out
    for name in OUTPUTS:
        assert f"--{name} HOST:PORT" in usage
        assert getattr(Settings().telemetry, name) == ""


class TickLog(Sink):
    def __init__(self, address, settings):
        self._file = Path("ticks.txt").open("w")  # noqa: SIM115

    def send(self, update):
        print(update.row.tick, file=self._file, flush=True)

    def close(self):
        self._file.close()


@pytest.mark.parametrize("command", ["drive", "replay"])
def test_a_new_sink_is_fed_by_its_declaration(rig, start, command):
    # Every process of the rig imports this module as it starts.
    write(
        "site/sitecustomize.py",
        "from rig.link.outputs import OUTPUTS, OutputProtocol\n"
        f"OUTPUTS['every'] = OutputProtocol('{__name__}:TickLog', '')",
    )
    rig("lap", "--track", "oval", "--seconds", 1, "--out", "run")
    own = ("--track", "oval", "--seconds", 1) if command == "drive" else ("run",)
    env = {"PYTHONPATH": f"{Path('site').absolute()}{os.pathsep}{ROOT}"}
    start(command, *own, *SMALL_VIEW, "--every", "127.0.0.1:9", env=env).finish()
    ticks = [int(word) for word in Path("ticks.txt").read_text().split()]
    assert ticks == sorted(ticks)
    assert ticks[0] < ticks[-1]


class SpeedLimiter:
    """A transport with no socket, whose controller answers at once."""

    peer = "a test"

    def __init__(self):
        self.answers = []

    def send(self, tick, signals, lock_step):
        self.answers.append(Command(tick, 0b001, (0.0, 1.0 * (signals.vx_mps < 5), 0.0)))

    def receive(self):
        return [self.answers.pop()] if self.answers else []

    def wait(self, most_s):
        pass


def test_a_controller_can_be_reached_by_another_transport():
    loop = ControlLoop(Controller(None, None), lock_step=True, transport=SpeedLimiter())
    outcome = run_laps(scenario("oval", seconds=3, autopilot=True, controlled=True), None, loop)
    assert Recording(outcome.folder).channel("vx_mps")[-1] == pytest.approx(5, abs=0.5)


def test_each_car_has_its_own_model_and_such_a_run_verifies():
    rivals = load_car("saloon"), load_car("f2000")
    plan = scenario("oval", opponents=2, laps=2, mode="race", autopilot=True, rival_cars=rivals)
    own_s, saloon_s, other_s = to_the_end(plan).cars["timing"]["best_lap_s"]
    alone = to_the_end(scenario("oval", "saloon", laps=2, autopilot=True)).cars[0].timing.best_lap_s
    assert saloon_s == pytest.approx(alone, rel=0.08)
    assert saloon_s > 1.4 * max(own_s, other_s)
    assert first_difference(record(plan, held(9))) is None


@pytest.mark.slow
def test_mypy_refuses_a_message_sent_to_the_wrong_process():
    wrong = write(
        "wrong.py",
        "from rig.live import messages\n"
        "from rig.live.supervisor import Supervisor\n"
        "recorder = Supervisor(print).start(messages.StartRecorder())\n"
        "recorder.send(messages.Resume())\n",
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports", "silent", wrong]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert 'wrong.py:4: error: Argument 1 to "send"' in said


def test_a_run_that_is_over_or_not_loaded_cannot_be_resumed():
    running = {s for s in RunState if state_after(s, RunEvent.RESUME) == RunState.RUNNING}
    assert set(RunState) - running == {RunState.LOADING, RunState.OVER}
    assert state_after(RunState.STALLED, RunEvent.PAUSE) == RunState.STALLED


def test_no_class_name_has_two_meanings():
    trees = (
        ast.parse(path.read_bytes()) for name in PACKAGES for path in (ROOT / name).rglob("*.py")
    )
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


class Thrice(Document):
    UPGRADES: ClassVar = (
        lambda data: {"length_cm": data["length_mm"] / 10},
        lambda data: {"length_m": data["length_cm"] / 100},
    )
    length_m: float


@pytest.mark.parametrize(
    "text", ["length_mm = 500", "format = 2\nlength_cm = 50", "format = 3\nlength_m = 0.5"]
)
def test_a_document_is_upgraded_from_any_format(text):
    assert dict(read_document(write("a.toml", text), Thrice)) == {"format": 3, "length_m": 0.5}
    with pytest.raises(InputError, match="reads up to 3"):
        read_document(write("a.toml", "format = 4"), Thrice)


class LaterChassis(ChassisSpec):
    ballast_kg: float = 0.0
    cg_height_m: float = 0.0


class LaterAids(AidsSpec):
    abs: bool = False


class LaterCar(CarSpec):
    chassis: LaterChassis
    aids: LaterAids


def test_a_fingerprint_outlives_new_keys_and_defaults_and_tells_their_values_apart():
    today = load_car("f2000")
    later = LaterCar.model_validate(today.model_dump())
    ballasted = later.model_copy(
        update={"chassis": later.chassis.model_copy(update={"ballast_kg": 5})}
    )
    before, after, changed = (
        fingerprint([Hashed("car", car, ())], 10) for car in (today, later, ballasted)
    )
    assert before == after
    assert changed.startswith("2-")


def test_a_run_replays_on_its_own_road_and_with_its_own_car_whatever_the_rules_are_now(monkeypatch):
    plan = scenario("highmoor", autopilot=True)
    run = record(plan, held(1))
    monkeypatch.setattr("rig.runs.rebuild.build_circuit", None)
    monkeypatch.setattr("vehicle.stability._tipping", lambda car: 2)
    with pytest.raises(InputError, match="tip over"):
        load_car("f2000")
    again = scenario_of(run)
    assert np.array_equal(again.circuit.road, plan.circuit.road)
    assert np.allclose(
        [one[1:4] for one in again.circuit.scenery], [one[1:4] for one in plan.circuit.scenery]
    )
    assert again.car == plan.car
    (run.folder / "circuit.npz").write_text("cut short")
    with pytest.raises(InputError, match=r"circuit\.npz: is missing or damaged"):
        scenario_of(run)


def test_a_channel_that_a_run_lacks_is_absent_and_never_zero(rig):
    run = record(scenario("oval"), held(0.1))
    kept = {name: hint for name, hint in Row.__annotations__.items() if name != "engine_rpm"}
    rows, writer = (
        run.rows(),
        StreamWriter(run.folder / "driver.arrows", type("Older", (), {"__annotations__": kept})),
    )
    writer.write(rows)
    writer.close()
    (run.folder / "checksums.txt").unlink()  # as an older run has none
    assert "engine_rpm" not in api.read_run(run.folder)
    assert "no channel 'engine_rpm'" in rig("replay", run.folder, "--wav", "a.wav", status=2).err
