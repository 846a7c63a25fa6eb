"""The built wheel as a Windows program, under Wine. `./run test-windows` runs these."""

import contextlib
import dataclasses
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np
import pytest
import sdl2dll
from PIL import Image

from rig.base import folders
from rig.runs.recording import Recording
from rig.world.car import load_car
from tests.calibration.fake_rim import Rim
from tests.calibration.fake_wheel import G29, FakeInput
from tests.calibration.recorded import wait_to_record
from tests.calibration.simulated_driver import Control, on_logitech, skip_what_a_rig_may_lack
from tests.calibration.test_motor import APRON
from tests.rig.fmu.hosts import Host, random_inputs, rigs_rows, unlike_the_rig, unpacked
from tests.rig.view.screen import VirtualScreen
from tests.support import ROOT, SMALL_VIEW, Process, wait_for, write

FOLDER = folders.cache() / "wine"
WINE, PYTHON = FOLDER / "wine", FOLDER / "py" / "python.exe"
SMALL = "--size", "160x90", "--quality", "low"
MANUAL = "--car", "hatch", "--set", "gearbox.manual=true", "--set", "aids.auto_clutch=false"


def windows_path(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


def end_wine():
    for flag in ("-k", "-w"):
        subprocess.run(
            ["wineserver", flag], env=os.environ | {"WINEPREFIX": str(FOLDER / "prefix")}
        )


@pytest.fixture(scope="module", autouse=True)
def installed():
    subprocess.run(
        ["sh", Path(__file__).with_name("install.sh"), sys.executable, FOLDER], check=True
    )


@pytest.fixture
def wine(display, home, tmp_path, monkeypatch):
    """Starts a Windows program. Wine reads devices through SDL, in a server of this test's own."""
    (tmp_path / "libSDL2-2.0.so.0").symlink_to(next(Path(sdl2dll.get_dllpath()).glob("libSDL2-2*")))
    monkeypatch.delenv("PYSDL2_DLL_PATH", raising=False)  # it names the Linux library
    with FakeInput() as fake_input:
        env = fake_input.environment() | {"DISPLAY": display, "RIG_HOME": windows_path(home)}
        env |= {"LD_LIBRARY_PATH": str(tmp_path), "PYTHONPATH": ""}
        started = []

        def begin(*words, program=(PYTHON, "-P", "-m", "rig"), more=None):
            started.append(Process(*words, command=(WINE, *program), env=env | (more or {})))
            return started[-1]

        begin.plug = fake_input.plug
        end_wine()
        yield begin
        end_wine()
        for process in started:
            process.abandon()


def ended(process, status=0, patience_s=300):
    """Wine's own services stay in the session, so it cannot be asked to be empty."""
    assert process.popen.wait(patience_s) == status, process.out[-6000:] + process.err
    assert "Traceback" not in process.err, process.err
    return process.out


def pythons():
    """The window's first, and then its helpers."""
    found = []
    for path in sorted(Path("/proc").glob("[0-9]*"), key=lambda path: int(path.name)):
        with contextlib.suppress(OSError):
            if (path / "comm").read_text() == "python.exe\n" and (
                path / "cwd"
            ).resolve() == Path.cwd():
                found.append(int(path.name))
    return found


def test_the_headless_tests_pass_on_the_installed_wheel(wine):
    for name in ("tests", "benchmarks", "examples", "config", "docs"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", ".")
    # These read or copy the checkout's sources, which are not here.
    left_out = [f"--ignore=tests/test_{name}.py" for name in ("docs", "installation", "seams")]
    # Dask waits for the clock to tick coarsely, as it does on Windows and never does under Wine.
    left_out += "-k", "not cluster", "-m", "not slow"
    tests = wine("-m", "pytest", "-n", 2, "--tb=short", *left_out, program=[PYTHON])
    tests.popen.wait(3000)
    print(tests.out)
    ended(tests)


@pytest.mark.parametrize("fmi", [2, 3])
def test_an_fmu_that_was_written_here_gives_the_rigs_bits_on_windows(wine, fmi):
    script = f"""
import sys, numpy as np
sys.path.append(r"{windows_path(ROOT)}")
from tests.rig.fmu.hosts import Host
host = Host(r"{windows_path(unpacked("hatch", fmi))}", speed_mps=25)
assert host.fmu.dll._name.endswith(".dll")
np.savez("outputs.npz", **host.play(dict(np.load("inputs.npz"))))
"""
    inputs = random_inputs(Host(unpacked("hatch", fmi)), 20_000)
    np.savez("inputs.npz", **inputs)
    ended(wine(write("host.py", script).name, program=[PYTHON]))
    assert (
        unlike_the_rig(dict(np.load("outputs.npz")), rigs_rows(load_car("hatch"), inputs, 25)) == []
    )


def test_run_cmd_sets_up_a_checkout_and_runs_the_rig_and_its_tests(wine):
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in (name for name in listed.splitlines() if (ROOT / name).is_file()):
        Path("a checkout", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, Path("a checkout", name))
    more = {"WINEPATH": windows_path(PYTHON.parent), "PIP_NO_COMPILE": "0"}
    run = "cmd", "/c", "a checkout\\run.cmd"
    assert "highmoor" in ended(wine("track", "list", program=run, more=more), patience_s=900)
    ended(wine("track", "info", "nowhere", program=run, more=more), status=2)
    tests = wine("test", "tests/test_other_systems.py", program=run, more=more)
    assert " passed" in ended(tests, patience_s=1500)


def test_a_real_window_is_driven_by_the_keyboard_with_sound(wine, display):
    screen = VirtualScreen(display)
    screen.do("mousemove", 640, 360)
    flags = "--track", "oval", "--size", "640x360", "--seconds", 5, "--screenshot", "last.png"
    drive = wine("drive", *flags, "--out", "run")
    drive.wait_for_ticks("run")
    screen.do("click", 1, "keydown", "Up")
    ended(drive)
    screen.do("keyup", "Up")
    run, picture = Recording("run"), np.array(Image.open("last.png"))
    assert run.manifest["system"].startswith("Windows")
    assert (run.channel("vx_mps").max() > 10, run.channel("audio_on")[-1]) == (True, 1)
    assert picture.shape == (360, 640, 3)
    assert picture.std() > 30


def test_the_wizard_then_a_drive_with_force_that_is_killed_at_its_peak(wine, home):
    wheel = wine.plug(G29)
    driver = on_logitech(wheel)
    wizard = wine("calibrate", "--terminal", "--json")
    for words, move in driver.moves():
        wizard.wait_to_say(words)
        move()
    driver.steering.at(0.5)
    skip_what_a_rig_may_lack(wizard)
    for number in range(7):
        wizard.wait_to_say("Press the button", number + 1)
        wizard.type()
    wizard.wait_to_say("peak torque")
    wizard.type("3")
    # Wine's rounding makes no force a step below zero, so wait for the nudge to grow.
    level = wizard.wait_for(lambda: round(wheel.force_at(time.monotonic()), 2))
    driver.turn(10 if level > 0 else -10)  # as on Linux, a positive level turns this wheel left
    ended(wizard)
    assert 'system = "win32"' in next(home.glob("profiles/*.toml")).read_text()

    driver.steering.at(0.5)
    drive = wine("drive", *SMALL, "--track", write("apron.toml", APRON).name, "--out", "run")
    drive.wait_for_ticks("run")
    driver.brake.glide(0, 1)
    driver.turn(260)
    drive.wait_for(lambda: wheel.force_at(time.monotonic()) < -0.95)
    for pid in pythons():
        os.kill(pid, signal.SIGKILL)
    killed_s = time.monotonic()
    time.sleep(0.5)
    assert abs(wheel.force_at(killed_s + 0.15)) < 1e-3
    assert Recording("run").channel("brake").max() == 1


def test_the_motor_is_measured_and_reported(wine):
    rim = Rim(2.5, 0.025, 0.2, 0.12, 1.2, 0.015, 0.05, report_hz=250)
    axes = {name: axis._replace(fuzz=0) for name, axis in G29.axes.items()}  # Windows has none
    wheel = wine.plug(dataclasses.replace(G29, axes=axes, rim=rim))
    measuring = wine("calibrate", "--motor", "--peak-nm", 2.5, "--out", "page", "--json")
    found = json.loads(ended(measuring))
    print(found)
    for name in ("dead_band", "exponent", "friction_nm"):
        assert found[name] == pytest.approx(getattr(rim, name), rel=0.1), name
    assert found["delay_ms"] > 13.5  # Wine adds its own
    assert abs(wheel.force_at(time.monotonic())) < 1e-3
    assert "Dead band" in Path("page/report.html").read_text("utf-8")


def test_a_manual_car_follows_the_clutch_and_the_lever_and_sends_its_motion(wine):
    wheel = wine.plug(G29)
    clutch = Control(wheel, "RZ", 255, 0)  # by Windows' preset
    with socket.socket(type=socket.SOCK_DGRAM) as platform:
        platform.bind(("127.0.0.1", 0))
        platform.settimeout(60)
        motion = "--codemasters", f"127.0.0.1:{platform.getsockname()[1]}"
        drive = wine("drive", *SMALL_VIEW, "--track", "oval", *MANUAL, *motion, "--out", "run")
        wait_for(lambda: Path("run").exists() or drive.popen.poll() is not None, 600)  # it compiles
        drive.wait_for_ticks("run")

        def until(holds):
            wait_to_record(drive, "run", lambda rows: holds(rows[-1]))

        clutch.glide(0, 1)
        until(lambda now: now["clutch"] == 1)
        wheel.button(12, True)
        until(lambda now: now["gear"] == 1)
        clutch.at(0)
        until(lambda now: now["engine_rpm"] == 0)
        clutch.glide(0, 1)
        until(lambda now: now["cranking"])
        assert len(struct.unpack("<66f", platform.recv(999))) == 66


def test_a_manual_cars_launch_verifies_and_shakes_all_four_corners(wine):
    rows = "0,0,1,0,1,1", "1,0,1,0,1,1", "1.5,0,1,0,0,1", "4,0,1,0,0,1"
    write("launch.csv", "\n".join(["time_s,steer_rad,throttle,brake,clutch,gear_lever", *rows]))
    ended(wine("simulate", "launch.csv", *MANUAL, "--out", "run"))
    speeds_mps = Recording("run").channel("vx_mps")
    assert (abs(speeds_mps[999]) < 0.01, speeds_mps[-1] > 8) == (True, True)
    assert json.loads(ended(wine("replay", "run", "--verify", "--json")))["verified"]
    ended(wine("replay", "run", "--shaker-wav", "felt.wav"))
    with wave.open("felt.wav") as wav:
        assert wav.getparams()[:2] == (4, 2)
        corners = np.frombuffer(wav.readframes(-1), "<i2").reshape(-1, 4)
    assert (corners.std(axis=0) > 100).all()


@pytest.mark.parametrize("after_s", [0.3, 1, None])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_no_helper_prints_a_traceback_when_the_window_is_killed_or_interrupted(
    wine, number, after_s
):
    drive = wine("drive", *SMALL, "--track", "oval", "--autopilot", "--out", "run")
    wait_for(lambda: len(pythons()) >= 4)
    time.sleep(after_s) if after_s else drive.wait_for_ticks("run")
    for pid in pythons()[: 1 if number == signal.SIGKILL else None]:
        os.kill(pid, number)  # Wine turns SIGINT into Ctrl-C
    drive.popen.wait(120)
    wait_for(lambda: not pythons())
    assert "Traceback" not in drive.err, drive.err
