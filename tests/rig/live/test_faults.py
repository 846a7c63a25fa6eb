"""The live rig's processes, killed, frozen and starved."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from rig.runs.recording import Recording
from rig.runs.streams import bytes_per_row
from rig.world.channels import Row
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29
from tests.calibration.test_motor import force, lean_on_the_stop
from tests.support import SMALL_VIEW, pulse_server, wait_for

DRIVE = ("drive", *SMALL_VIEW, "--track", "oval", "--out", "run", "--json")
# A headset that lies on the desk, and is lost while the run is waiting for it to be put on
LOST_BEFORE_THE_START = """
from types import SimpleNamespace
from rig.cli import main
from rig.view import headset_wearer
headset, frames = SimpleNamespace(is_connected=True, is_worn=False, head=(0,) * 6), 0

class Wearer(headset_wearer.HeadsetWearer):
    def __init__(self, window, session):
        super().__init__(SimpleNamespace(headset=headset), session)

    def follow(self):
        global frames
        frames += self._session.ready
        headset.is_connected, self._session.ending = frames < 5, frames > 30
        return super().follow()

headset_wearer.HeadsetWearer = Wearer
main()
"""


def whole(folder):
    run = Recording(folder)
    assert np.array_equal(run.channel("tick"), np.arange(len(run)))
    return run


def shared_memory_of(process):
    """Returns the inodes in /dev/shm that it and its helpers have mapped."""
    maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in process.members())
    return {int(line.split()[4]) for line in maps.splitlines() if " /dev/shm/" in line}


@pytest.mark.slow
def test_freezing_the_window_speaker_and_recorder_loses_no_tick(start, rig):
    drive = start(*DRIVE, "--autopilot", "--opponents", 3, "--seconds", 4)
    drive.wait_for_ticks("run")
    frozen = [drive.helper(name) for name in ("window", "speaker", "recorder")]
    for number, seconds in ((signal.SIGSTOP, 1), (signal.SIGCONT, 0)):
        for pid in frozen:
            os.kill(pid, number)
        time.sleep(seconds)
    summary, run = drive.finish(), whole("run")
    assert summary["steps"] == len(run) == 4000
    assert not run.channel("stalled").any()
    assert summary["audio_underruns"] >= 1
    assert run.channel("audio_faults")[-1] >= 1
    assert rig("replay", "run", "--verify", "--json").json["verified"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["window", "physics", "speaker", "recorder"])
def test_the_death_of_any_process_leaves_a_limp_wheel_a_recording_and_nothing_else(
    start, fake_input, name
):
    wheel = plug_confirmed(fake_input, G29)
    drive = start(*DRIVE, env=fake_input.environment())
    drive.wait_for_ticks("run")
    lean_on_the_stop(wheel)
    driven_s = time.monotonic() - next(c.time_s for c in wheel.force_calls() if c.call == "play")
    mapped = shared_memory_of(drive)
    assert mapped
    os.kill(drive.helper(name), signal.SIGKILL)
    drive.finish(status=-signal.SIGKILL if name == "window" else 1)
    assert wheel.force_at(time.monotonic() + 0.15) == 0
    assert name == "window" or f"The {name} process died" in drive.err
    assert len(whole("run")) > 1000 * (driven_s - 1)
    assert not mapped & {entry.inode() for entry in os.scandir("/dev/shm")}


@pytest.mark.slow
def test_frozen_physics_pauses_the_rig_and_drops_the_force(start, fake_input, rig):
    wheel = plug_confirmed(fake_input, G29)
    drive = start(*DRIVE, "--seconds", 2.5, env=fake_input.environment())
    drive.wait_for_ticks("run")
    lean_on_the_stop(wheel)
    os.kill(drive.helper("physics"), signal.SIGSTOP)
    time.sleep(0.4)
    assert force(wheel) == 0
    os.kill(drive.helper("physics"), signal.SIGCONT)
    assert drive.finish()["steps"] == 2500
    assert "stalled" in drive.err
    assert whole("run").channel("stalled").sum() == 1
    assert rig("replay", "run", "--verify", "--json").json["verified"]


@pytest.mark.slow
def test_a_frozen_window_drops_the_force_until_it_draws_again(start, fake_input):
    wheel = plug_confirmed(fake_input, G29)
    drive = start(*DRIVE, env=fake_input.environment())
    drive.wait_for_ticks("run")
    lean_on_the_stop(wheel)
    os.kill(drive.helper("window"), signal.SIGSTOP)
    wait_for(lambda: force(wheel) == 0)
    os.kill(drive.helper("window"), signal.SIGCONT)
    lean_on_the_stop(wheel)
    drive.finish(interrupt=True)


@pytest.mark.slow
def test_losing_the_headset_that_a_run_is_waiting_for_does_not_start_it(start):
    drive = start(LOST_BEFORE_THE_START, *DRIVE, command=[sys.executable, "-c"])
    assert drive.finish()["run"] is None
    assert "The headset is lost" in drive.err


@pytest.mark.slow
def test_a_short_stall_is_caught_up_and_two_rigs_share_a_folder_name(start, home):
    drives = [
        start("drive", *SMALL_VIEW, "--track", "oval", "--autopilot", "--seconds", 3, "--json")
        for _ in range(2)
    ]
    wait_for(lambda: len(list(home.glob("runs/*/driver.arrows"))) == 2)
    drives[0].signal_all(signal.SIGSTOP)
    time.sleep(0.1)
    drives[0].signal_all(signal.SIGCONT)
    first, second = (whole(drive.finish()["run"]) for drive in drives)
    assert first.folder != second.folder
    assert first.channel("late_us").max() > 90_000
    assert np.array_equal(first.channel("state_hash"), second.channel("state_hash"))


@pytest.mark.slow
def test_a_full_disk_stops_the_recording_but_not_the_driving(start):
    drive = start(*DRIVE, "--autopilot", "--seconds", 3)
    drive.wait_for_ticks("run")
    most_bytes = 1500 * bytes_per_row(Row)
    resource.prlimit(drive.helper("recorder"), resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    assert drive.finish(status=1)["steps"] == 3000
    assert "recording stopped" in drive.err
    assert 400 < len(whole("run")) < 1500


@pytest.mark.slow
def test_sound_on_and_off_drive_the_same_bits_and_no_device_is_one_notice(start):
    common = "drive", *SMALL_VIEW, "--track", "oval", "--autopilot", "--seconds", 1, "--json"
    flags = (("on", "null"), ("off", "null"), ("on", "none-such"))
    drives = [
        start(*common, "--audio", audio, env={"ALSOFT_DRIVERS": driver}) for audio, driver in flags
    ]
    on, off, deaf = (whole(drive.finish()["run"]) for drive in drives)
    assert [run.channel("audio_on")[-1] for run in (on, off, deaf)] == [1, 0, 0]
    assert np.array_equal(on.channel("state_hash"), off.channel("state_hash"))
    assert drives[2].err.count("No sound") == 1


@pytest.mark.slow
def test_sound_returns_with_the_audio_server(start, tmp_path):
    server, env = pulse_server(tmp_path, start)
    drive = start(*DRIVE, "--autopilot", env=env)
    drive.wait_for_ticks("run")
    server.abandon()
    drive.wait_to_say("No sound")
    pulse_server(tmp_path, start)
    drive.wait_to_say("Sound is back")
    listen = ["parec", "-d", "null.monitor", "--format=s16le", "--channels=1", "--latency-msec=50"]
    with subprocess.Popen(listen, env=os.environ | env, stdout=subprocess.PIPE) as recorder:
        drive.wait_for(lambda: np.frombuffer(recorder.stdout.read(4096), np.int16).std() > 90)
        recorder.kill()
    drive.finish(interrupt=True)
    assert drive.err.count("No sound") == 1
    assert np.diff(whole("run").channel("audio_on")).tolist().count(-1) == 1
