"""Studies in a real window, on the fake wheel, and through Lab Streaming Layer."""

import csv
import os
import sys
import time
from datetime import UTC, datetime

import numpy as np
import pytest

from rig.runs.recording import Recording
from rig.study.folder import Study
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29
from tests.calibration.simulated_driver import on_logitech
from tests.rig.study.session.photodiode import answer_flashes
from tests.rig.study.session.test_procedure import ROUNDABOUT, STICKY
from tests.rig.study.sittings import new_study
from tests.rig.view.screen import AMBER, PEAK_FIELD, RED, VirtualScreen
from tests.support import ROOT, SMALL_VIEW, write

PYTHON = {"command": (sys.executable, "-m")}
FROM_THE_ROOT = {"PYTHONPATH": str(ROOT)}
# Discovery goes by unicast to the loopback address, and to no other.
LSL_ON_THIS_MACHINE = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {{127.0.0.1}}
AddressesOverride = {{127.0.0.1}}
TTLOverride = 0
[lab]
KnownPeers = {{127.0.0.1}}
SessionID = {}
[log]
level = -2
"""


@pytest.mark.slow
def test_a_participant_stops_and_resumes_at_every_kind_of_screen_and_loses_no_answer(
    rig, start, display
):
    folder = new_study(rig, "--template", "cues", *STICKY, track=ROUNDABOUT, most_practice_blocks=0)
    sitting = start(
        "tests.rig.study.session.participant",
        folder,
        env=FROM_THE_ROOT | {"DISPLAY": display},
        **PYTHON,
    )
    did = sitting.finish(patience_s=300)
    assert did["stopped_at"] == [
        *("Welcome", "Consent", "Consent question", "first scale", "Please rest"),
        *("Loudness question", "Sound check question", "Sound check", "Instructions", "Block"),
        *("Paused", "first scale after a block", "later scale after a block"),
        *("About this study", "Thank you"),
    ]
    driver = Study(folder).find("P1")
    stored = [
        *driver.before.values(),
        *(n for block in driver.blocks for n in block.ratings.values()),
    ]
    assert (stored, len(stored), did["preselected"]) == (did["answers"], 1 + 3 * 7, [])
    assert (driver.finished, bool(driver.consented), driver.headphone_checks[:2]) == (
        True,
        True,
        (False, True),
    )
    assert np.diff(did["gains_db"][:4]).tolist() == [2, 2, 2]
    assert (did["gains_db"][0], driver.gain_db) == (-24, -18)

    cut, *whole = driver.blocks
    assert (cut.interrupted, [block.number for block in whole]) == (True, [1, 2, 3])
    assert [block.exposure.level_db is None for block in whole] == [
        b.condition == "silence" for b in whole
    ]
    paused = Recording(folder / "drivers" / "P1" / whole[0].run)
    assert paused.channel("resumed").sum() >= 1
    assert "\tpause\t" in (paused.folder / "events.tsv").read_text()


@pytest.mark.slow
@pytest.mark.linux
def test_a_planted_reaction_time_is_measured_from_the_frame_to_the_tick_on_the_fake_wheel(
    rig, start, display, fake_input
):
    """A simulated driver watches the photodiode's patch on the screen, and then pulls a paddle."""
    question = "[conditions]\na = []\nb = { cues = [], says = 'b' }\n[[events]]\nkind = 'detection'"
    edits = {"most_practice_blocks": 0, "photodiode": "true", "laps_in_block": 5}
    folder = new_study(rig, *STICKY, track=ROUNDABOUT, question=question, **edits)
    wheel, env = (
        plug_confirmed(fake_input, G29),
        fake_input.environment() | FROM_THE_ROOT | {"DISPLAY": display},
    )
    sitting = start("tests.rig.study.session.participant", folder, "--one-block", env=env, **PYTHON)
    sitting.wait_for(lambda: list(folder.glob("drivers/P1/01-*")))
    trials = answer_flashes(
        display, sitting, lambda: wheel.tap(4), 0.25, 0.037, lambda: time.sleep(1)
    )

    run = Recording(next(folder.glob("drivers/P1/01-*")))
    with (run.folder / "events.tsv").open() as file:
        hits = [row for row in csv.DictReader(file, delimiter="\t") if row["outcome"] == "hit"]
    assert len(hits) >= 4
    anchor, clock_s = run.manifest["clock"], run.channel("clock_s")
    errors_s = []
    for hit in hits:  # in the order of causes, which no load on the machine can upset
        due_s, onset_s = clock_s[int(hit["sample"])], float(hit["clock_s"])
        seen_s, reached_s, pulled_s = next(trial for trial in trials if trial[0] > due_s)
        answered = int(hit["sample"]) + run.channel("response")[int(hit["sample"]) :].argmax()
        assert reached_s < clock_s[answered + 1]
        assert clock_s[answered - 2] < pulled_s
        assert 0 < float(hit["frame_lag"]) == pytest.approx(onset_s - due_s, abs=2e-4)
        assert float(hit["response_time"]) == pytest.approx(clock_s[answered] - onset_s, abs=2e-4)
        errors_s.append(float(hit["response_time"]) - (pulled_s - seen_s))
    print(f"Median error: {1e3 * np.median(np.abs(errors_s)):.1f} ms in {len(hits)} trials")

    ago_s = (datetime.now(UTC) - datetime.fromisoformat(anchor["utc"])).total_seconds()
    assert time.perf_counter() - anchor["clock_s"] == pytest.approx(ago_s, abs=0.1)
    assert anchor["clock_s"] < clock_s[0]
    assert (np.diff(clock_s) > 0).all()


FORCE_AT_THE_END_STOP = """
import json
from rig.live.session import Session
from rig.settings import Settings
from rig.study.session.director import EventPlan
from tests.rig.simulation.driving import scenario

session, torques_nm = Session(None, Settings(), None), []
for share in (1.0, 0.5, 0.0):
    oval = scenario("oval")
    session.load(oval, session.prepare(oval), None, {})
    while not session.ready:
        session.poll(0.01)
    session.direct(EventPlan({}, "", 1, 1.0), share)
    while session.ticks < 1500:
        session.resume()
        session.poll(0.05)
    torques_nm.append(float(session.ring.rows["force_nm"][session.first_row + 1499]))
session.close()
print(json.dumps({"torques_nm": torques_nm}))
"""


@pytest.mark.linux
def test_a_conditions_share_of_the_force_reaches_the_wheel(start, fake_input):
    wheel = fake_input.plug(G29)
    wheel.move("X", 2000)
    env = fake_input.environment() | FROM_THE_ROOT
    trial = start(FORCE_AT_THE_END_STOP, command=(sys.executable, "-c"), env=env)
    trial.wait_to_say("G29 preset")
    wheel.move("X", 500)
    whole_nm, half_nm, none_nm = trial.finish()["torques_nm"]
    assert (whole_nm < -1, half_nm / whole_nm, none_nm) == (True, pytest.approx(0.5, abs=0.02), 0)


def test_a_study_of_force_drives_only_once_the_peak_is_confirmed(rig, start, display, fake_input):
    question = "[conditions]\na = { cues = [] }\nb = { cues = [], force = 0.5, says = 'b' }"
    folder = new_study(rig, question=question, consent='""', before="[]")
    fake_input.plug(G29)
    screen = VirtualScreen(display)
    screen.do("mousemove", 900, 700)
    sitting = start(
        "study", "run", folder, "--driver", "P1", env=fake_input.environment() | screen.env
    )

    def press_until(keys, condition):
        sitting.wait_for(lambda: condition() or screen.keys(keys) or time.sleep(0.3))

    def is_asked():
        return screen.selected_row() and screen.pixels_in(AMBER, PEAK_FIELD).any()

    def blocks():
        return list(folder.glob("drivers/P1/*/run.json"))

    sitting.wait_to_say("--peak-nm")
    for condition in (is_asked, lambda: not is_asked(), is_asked):  # by way of "Try again"
        press_until("Return", condition)
    assert not blocks()
    press_until("BackSpace 6 Return", blocks)
    sitting.finish(interrupt=True)
    used = Recording(blocks()[0].parent).manifest["profiles"][0]["profile"]
    assert used["measured"]["base"]["peak_torque_nm"] == 6


LISTENER = """
import json, time, pylsl
names = "ApexRig-markers", "ApexRig-driving"
markers, driving = (pylsl.StreamInlet(pylsl.resolve_byprop("name", n, 1, 50)[0]) for n in names)
driving.open_stream()
heard, offset_s = [], pylsl.local_clock() - time.perf_counter()
while "response" not in dict(heard):
    (text,), at_s = markers.pull_sample(50)
    heard.append((text, at_s - offset_s))
samples, times_s = [], []
while not times_s or times_s[-1] < at_s:
    more, at = driving.pull_chunk(0.1, 100_000)
    samples, times_s = samples + more, times_s + at
print(json.dumps({
    "markers": heard,
    "labels": driving.info().get_channel_labels(),
    "samples": samples,
    "times_s": [at_s - offset_s for at_s in times_s],
}))
"""


@pytest.mark.slow
@pytest.mark.linux
def test_markers_and_channels_reach_lab_streaming_layer_with_their_ticks_times(rig, start):
    folder = new_study(rig, "--template", "detection", most_practice_blocks=0)
    env = {
        "LSLAPICFG": str(write("lsl_api.cfg", LSL_ON_THIS_MACHINE.format(f"test-{os.getpid()}")))
    }
    listener = start(LISTENER, command=(sys.executable, "-c"), env=env)
    sitting = start("study", "run", folder, "--autopilot", "--lsl", *SMALL_VIEW, env=env)
    got = listener.finish()
    sitting.finish(interrupt=True)

    run, markers = Recording(next(folder.glob("drivers/*/01-*"))), dict(got["markers"])
    clock_s, samples = (
        run.channel("clock_s"),
        dict(zip(got["labels"], np.transpose(got["samples"]))),
    )
    ticks = np.rint(samples["time_s"] * 1000).astype(int)
    assert len(ticks) > 3000
    assert (np.diff(ticks) == 1).all()
    assert samples["vx_mps"] == pytest.approx(run.channel("vx_mps")[ticks])
    assert got["times_s"] == pytest.approx(clock_s[ticks], abs=0.001)
    assert markers[f"block-start {run.folder.name}"] == pytest.approx(clock_s[0], abs=0.001)
    assert markers["response"] == pytest.approx(
        clock_s[run.channel("response").argmax()], abs=0.001
    )
    assert clock_s[run.channel("stimulus").argmax()] < markers["stimulus"]


def test_the_wheel_alone_answers_and_a_held_throttle_does_not(rig, start, display, fake_input):
    question = "[conditions]\na = []\nb = { cues = [], says = 'b' }"
    folder = new_study(rig, question=question, consent='""', before='["sickness"]')
    driver = on_logitech(wheel := fake_input.plug(G29))
    screen = VirtualScreen(display)
    screen.do("mousemove", 900, 700)
    env = fake_input.environment() | screen.env
    sitting = start("study", "run", folder, "--driver", "P1", env=env)
    sitting.wait_to_say("G29 preset")
    screen.wait_for_study_option(0, lines=3)
    screen.wait_to_be_heard()
    for paddle, option in ((4, 1), (5, 0)):  # to Stop and back, so it has seen the throttle up
        wheel.tap(paddle)
        screen.wait_for_study_option(option, lines=3)
    with screen.until_rewritten(np.s_[44:92, 170:]):
        driver.throttle.glide(0, 1)
    screen.wait_to_be_heard()

    def move(paddle, point):
        wheel.tap(paddle)
        column = 170 + round(944 / 21 * (point + 0.5))
        sitting.wait_for(lambda: screen.pixels_in(RED, np.s_[110:500, column]).any())

    for point in (10, 9, 8):  # from the middle of the scale, with the throttle held
        move(5, point)
    assert not Study(folder).find("P1").before
    driver.throttle.at(0)
    move(4, 9)
    move(5, 8)
    driver.throttle.glide(0, 1)
    sitting.wait_for(lambda: Study(folder).find("P1").before)
    sitting.finish(interrupt=True)
    assert Study(folder).find("P1").before == {"sickness.rating": 8}
