"""What reaches a wheel's motor from the real `rig drive`."""

import dataclasses
import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from rig.runs.recording import Recording
from tests.calibration.fake_wheel import G29, GAMEPAD, Motor
from tests.calibration.simulated_driver import on_logitech
from tests.support import SMALL_VIEW, wait_for, write

PROFILE = Path(__file__).with_name("g29.toml").read_text()
# Wide enough to corner on for as long as a test needs
APRON = """name = "Apron"
width_m = 100
scenery.automatic = false
segments = [{ radius_m = 200, left_deg = 360 }]
"""


@pytest.fixture
def drive(start, fake_input):
    def begin(*flags, profile=PROFILE):
        own = ("--profile", write("profile.toml", profile)) if profile else ()
        where = "--track", write("apron.toml", APRON), "--out", "run"
        process = start(
            "drive", *SMALL_VIEW, *where, *own, *flags, "--json", env=fake_input.environment()
        )
        process.wait_for_ticks("run")
        return process

    return begin


def force(wheel):
    return wheel.force_at(time.monotonic())


def lean_on_the_stop(wheel):
    on_logitech(wheel).turn(260)
    wait_for(lambda: force(wheel) < -0.95, 5)


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL])
def test_peak_force_expires_within_150_ms_of_a_hang_or_a_kill(drive, fake_input, number):
    wheel = fake_input.plug(G29)
    process = drive()
    lean_on_the_stop(wheel)
    process.signal_all(number)
    stopped_s = time.monotonic()
    time.sleep(0.3)
    assert wheel.force_at(stopped_s - 0.01) < -0.9
    assert wheel.force_at(stopped_s + 0.15) == 0
    if number == signal.SIGSTOP:
        process.signal_all(signal.SIGCONT)
        assert abs(wait_for(lambda: force(wheel), 5)) < 0.3  # it ramps back
        process.finish(interrupt=True)
        assert Recording("run").channel("stalled").sum() == 1


def test_reset_pause_and_quit_cut_the_force_at_once(drive, fake_input):
    wheel = fake_input.plug(G29)
    process = drive()

    def cut_by(action):
        lean_on_the_stop(wheel)
        acted_s = time.monotonic()
        action()
        stop = wait_for(
            lambda: [c for c in wheel.force_calls() if c.call == "stop" and c.time_s > acted_s], 5
        )[0]
        time.sleep(0.1)
        assert abs(wheel.force_at(stop.time_s + 0.09)) < 0.15
        return stop.time_s - acted_s

    assert cut_by(lambda: wheel.tap(1)) < 0.08  # sooner than it could have expired
    assert cut_by(lambda: wheel.tap(0)) < 0.08
    assert force(wheel) == 0
    wheel.tap(0)
    assert cut_by(lambda: os.kill(process.pid, signal.SIGTERM)) < 0.5
    process.finish()
    assert Recording("run").channel("reset").sum() == 1


@pytest.mark.parametrize(
    ("left_deg", "invert", "sign"), [(60, "false", -1), (-60, "false", 1), (60, "true", 1)]
)
def test_force_holds_through_a_long_corner_without_flooding_the_motor(
    drive, fake_input, left_deg, invert, sign
):
    wheel = fake_input.plug(G29)
    process = drive(profile=f"{PROFILE}[preferences.force]\ninvert = {invert}")
    driver = on_logitech(wheel)
    driver.turn(left_deg)
    driver.throttle.at(0.5)
    time.sleep(0.3)
    wait_for(lambda: abs(force(wheel)) > 0.1, 10)
    began_s = time.monotonic() + 0.1
    time.sleep(1.7)
    process.finish(interrupt=True)
    calls = wheel.force_calls()
    held = np.array([wheel.force_at(began_s + ms / 1000, calls) for ms in range(0, 1500, 10)])
    assert (sign * held > 0.04).all()
    names = [call.call for call in calls if began_s < call.time_s < began_s + 1.5]
    assert 100 < names.count("upload") <= 303
    assert names.count("play") <= 39


def test_unplugging_releases_the_pedals_and_plugging_in_restores_control_and_force(
    drive, fake_input
):
    wheel = fake_input.plug(G29)
    process = drive()
    on_logitech(wheel).throttle.at(1)
    time.sleep(0.2)
    wheel.unplug()
    process.wait_to_say("Waiting for")
    wheel = fake_input.plug(G29)
    process.wait_to_say("Using", 2)
    on_logitech(wheel).brake.at(1)
    lean_on_the_stop(wheel)
    process.finish(interrupt=True)
    rows = Recording("run").rows()
    released = np.flatnonzero(rows["throttle"] == 1)[-1] + 1
    assert not rows["throttle"][released:].any()
    assert rows["brake"][released + 2] == 1  # no tick was made while it was away


@pytest.mark.parametrize(
    ("motor", "words"),
    [
        (Motor.NONE, "no motor"),
        (Motor.SPRING_ONLY, "no constant force"),
        (Motor.REFUSING, "refused"),
        (Motor.BLOCKING, ""),
    ],
)
def test_driving_goes_on_whatever_the_motor_lacks(drive, fake_input, motor, words):
    wheel = fake_input.plug(dataclasses.replace(G29, motor=motor))
    process = drive("--seconds", 1.6, profile=None)
    on_logitech(wheel).turn(260)
    on_logitech(wheel).throttle.at(0.6)  # a first move that SDL sends no event for
    assert process.finish()["steps"] == 1600
    assert words in process.err
    assert "G29 preset" in process.err
    run = Recording("run")
    assert run.channel("throttle")[-1] == pytest.approx(0.6, abs=0.005)
    assert not run.channel("stalled").any()  # one blocked call on the tick's path would stall it


def test_a_gamepad_rumbles_in_a_slide(drive, fake_input):
    pad = fake_input.plug(GAMEPAD)
    process = drive("--set", "aids.traction_control=false", profile=None)
    pad.move("RZ", 255)
    process.wait_for(
        lambda: any(call.call == "upload" and call.level > 1000 for call in pad.force_calls())
    )
    process.finish(interrupt=True)
    assert all(0 < call.length_ms <= 150 for call in pad.force_calls() if call.call == "upload")
