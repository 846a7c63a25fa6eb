"""What reaches a wheel's motor from the real `rig drive`."""

import dataclasses
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from calibration.bases import known_bases, remember_base
from calibration.guard import RAMP_S
from calibration.profile import STRONGEST_PEAK_NM
from rig.base.dotted import with_value
from rig.runs.recording import Recording
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import BUTTON_BOX, G29, G920, GAMEPAD, Motor
from tests.calibration.recorded import wait_to_record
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
    wait_for(lambda: force(wheel) < -0.95)


def calls_since(wheel, name, since_s):
    return [call for call in wheel.force_calls() if call.call == name and call.time_s > since_s]


def torques(wheel, since_s):
    """The time of each call to the motor, and the level after it."""
    calls = wheel.force_calls()
    times_s = np.array([call.time_s for call in calls if call.time_s > since_s])
    return times_s, np.array([wheel.force_at(time_s, calls) for time_s in times_s])


def assert_ramped(wheel, since_s):
    """By the motor's own log, so it holds however late anybody was."""
    times_s, levels = torques(wheel, since_s)
    assert (np.abs(levels) <= (times_s - since_s) / RAMP_S + 0.02).all()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL])
def test_peak_force_expires_within_150_ms_of_a_hang_or_a_kill(drive, fake_input, number):
    wheel = plug_confirmed(fake_input, G29)
    process = drive()
    lean_on_the_stop(wheel)
    process.signal_all(number)
    stopped_s = time.monotonic()
    time.sleep(0.3)
    assert wheel.force_at(stopped_s - 0.01) < -0.9
    assert wheel.force_at(stopped_s + 0.15) == 0
    if number == signal.SIGSTOP:
        resumed_s = time.monotonic()
        process.signal_all(signal.SIGCONT)
        wait_for(lambda: force(wheel) < -0.2)
        assert_ramped(wheel, resumed_s)
        process.finish(interrupt=True)
        assert Recording("run").channel("stalled").sum() == 1


@pytest.mark.slow
def test_reset_pause_and_quit_cut_the_force_at_once(drive, fake_input):
    wheel = plug_confirmed(fake_input, G29)
    process = drive()

    def cut_by(action):
        """Returns how often the effect was renewed between the action and its stop."""
        lean_on_the_stop(wheel)
        before_s = time.monotonic()
        action()
        acted_s = time.monotonic()
        stop = wait_for(lambda: calls_since(wheel, "stop", before_s))[0]
        time.sleep(0.1)
        assert abs(wheel.force_at(stop.time_s + 0.09)) < 0.15
        return sum(call.time_s < stop.time_s for call in calls_since(wheel, "play", acted_s))

    assert cut_by(lambda: wheel.tap(1)) <= 1  # which may have been under way
    assert cut_by(lambda: wheel.tap(0)) <= 1
    assert force(wheel) == 0
    paused_s = time.monotonic()

    def has_resumed():
        """The button resumes only once the window has opened its menu, which cannot be seen."""
        wheel.tap(0)
        time.sleep(1)
        return calls_since(wheel, "play", paused_s)

    process.wait_for(has_resumed)
    cut_by(lambda: os.kill(process.pid, signal.SIGTERM))
    process.finish()
    assert Recording("run").channel("reset").sum() == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("left_deg", "invert", "sign"), [(60, "false", -1), (-60, "false", 1), (60, "true", 1)]
)
def test_force_holds_through_a_long_corner_without_flooding_the_motor(
    drive, fake_input, left_deg, invert, sign
):
    wheel = plug_confirmed(fake_input, G29)
    process = drive(profile=f"{PROFILE}[preferences.force]\ninvert = {invert}")
    driver = on_logitech(wheel)
    driver.turn(left_deg)
    driver.throttle.at(0.5)
    wait_to_record(process, "run", lambda rows: rows["vx_mps"] > 3)
    wait_for(lambda: sign * force(wheel) > 0.1)
    began_s = time.monotonic() + 0.1
    time.sleep(1.7)
    process.finish(interrupt=True)
    calls = wheel.force_calls()
    held = np.array([wheel.force_at(began_s + ms / 1000, calls) for ms in range(0, 1500, 10)])
    assert (sign * held > 0.04).all()
    names = [call.call for call in calls if began_s < call.time_s < began_s + 1.5]
    assert 100 < names.count("upload") <= 303
    assert names.count("play") <= 39


@pytest.mark.slow
def test_unplugging_releases_the_pedals_and_plugging_in_restores_control_and_force(
    drive, fake_input
):
    wheel = plug_confirmed(fake_input, G29)
    process = drive()
    on_logitech(wheel).throttle.at(1)
    wait_to_record(process, "run", lambda rows: rows["throttle"] == 1)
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
    process = drive(profile=None)
    on_logitech(wheel).turn(260)
    on_logitech(wheel).throttle.at(0.6)  # a first move that SDL sends no event for
    wait_to_record(process, "run", lambda rows: np.count_nonzero(rows["throttle"]) > 1000)
    process.finish(interrupt=True)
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


@pytest.mark.slow
def test_after_a_stall_too_short_to_pause_the_force_ramps_again(drive, fake_input):
    wheel = plug_confirmed(fake_input, G29)
    process = drive()
    lean_on_the_stop(wheel)
    os.kill(process.helper("physics"), signal.SIGSTOP)
    wait_for(lambda: not force(wheel))
    resumed_s = time.monotonic()
    os.kill(process.helper("physics"), signal.SIGCONT)
    lean_on_the_stop(wheel)
    assert_ramped(wheel, resumed_s)
    process.finish(interrupt=True)


@pytest.mark.slow
def test_a_g920_is_never_flooded_whatever_the_preference_says(drive, fake_input):
    wheel = plug_confirmed(fake_input, G920)
    fast = PROFILE.replace("c24f", "c262") + "[preferences.force]\nrate_hz = 1000"
    process, driver = drive(profile=fast), on_logitech(wheel)
    began_s = time.monotonic()
    while (elapsed_s := time.monotonic() - began_s) < 2:
        driver.turn(205 + 3 * np.sin(20 * elapsed_s))
        time.sleep(0.001)
    wheel.tap(0)
    paused_s = time.monotonic()
    stop = wait_for(lambda: calls_since(wheel, "stop", began_s + elapsed_s))[0]
    assert len(calls_since(wheel, "upload", paused_s)) <= 3  # no backlog stood before the stop
    uploads = calls_since(wheel, "upload", began_s)
    assert 100 < len(uploads) < 125 * (stop.time_s - began_s) + 3
    process.finish(interrupt=True)


def test_a_strong_base_keeps_its_own_peak_and_direction_under_any_profile(drive, fake_input):
    wheel = plug_confirmed(fake_input, G29, 20)
    remember_base(with_value(known_bases()[0], "base.reversed", True))
    process = drive()  # whose profile claims 3 N·m
    on_logitech(wheel).turn(260)
    wait_for(lambda: force(wheel) > 0.149)
    process.finish(interrupt=True)
    assert 20 * np.abs(torques(wheel, 0)[1]).max() <= 3


def test_an_unconfirmed_base_steers_at_once_with_a_force_that_suits_the_strongest(
    drive, fake_input
):
    wheel = fake_input.plug(G29)
    process = drive(profile=None)
    on_logitech(wheel).turn(260)
    on_logitech(wheel).brake.at(1)
    wait_to_record(process, "run", lambda rows: rows["force_nm"] < -2.99)
    process.finish(interrupt=True)
    assert STRONGEST_PEAK_NM * np.abs(torques(wheel, 0)[1]).max() == pytest.approx(3, abs=0.01)
    run = Recording("run")
    assert (run.channel("brake")[-1], run.channel("steer_rad")[-1] > 0.3) == (1, True)
    assert "peak_torque_nm" not in run.manifest["profiles"][0]["profile"]["measured"]["base"]


@pytest.mark.slow
def test_autocentre_and_fuzz_are_off_while_driving_and_fuzz_is_restored(drive, fake_input):
    wheel = plug_confirmed(fake_input, G29)
    process = drive()
    assert wheel.axis("X").fuzz == 0
    for counts in (2000, 2040):  # the second step is well within the fuzz
        wheel.move("X", 32768 - counts)
        wanted = pytest.approx(90 * counts / 65535, abs=0.003)
        wait_to_record(
            process, "run", lambda rows, to=wanted: np.degrees(rows["steer_rad"][-1]) == to
        )
    process.finish(interrupt=True)
    assert wheel.axis("X").fuzz == 255
    assert [call.level for call in wheel.force_calls() if call.call == "autocentre"] == [0]


def test_a_wheel_is_closed_only_after_its_motor_and_nothing_waits_for_that(start, fake_input):
    wheel = plug_confirmed(fake_input, G29)
    probe = """
import json, sys, threading, time
from calibration.controllers import Controllers
from calibration.force import ForceInput
from rig.base.sdl import sdl2
controllers, close, closed = Controllers(None, print), sdl2.SDL_JoystickClose, []
controllers.poll()
motor, stuck, freed = controllers.feedback._motor, threading.Event(), threading.Event()
sdl2.SDL_JoystickClose = lambda joystick: closed.append(motor._thread.is_alive()) or close(joystick)
sdl2.SDL_HapticUpdateEffect = lambda *_: stuck.set() or freed.wait()
while not stuck.wait(0.005):
    controllers.feedback.push(ForceInput(1.0), 0.005)
print("stuck", file=sys.stderr, flush=True)
polls_while_stuck = 0
while not closed:  # a poll that waited for the motor would never end
    controllers.poll()
    polls_while_stuck += not controllers.binding
    if polls_while_stuck == 10:
        freed.set()
    time.sleep(0.001)
print(json.dumps({"closed_while_in_use": closed[0]}))
"""
    process = start("-c", probe, command=[sys.executable], env=fake_input.environment())
    process.wait_to_say("stuck")
    wheel.unplug()
    assert not process.finish()["closed_while_in_use"]


def test_losing_a_button_box_does_not_stop_the_drive(drive, fake_input):
    wheel, box = plug_confirmed(fake_input, G29), fake_input.plug(BUTTON_BOX)
    with_box = PROFILE.replace('reset = { device = "wheel"', 'reset = { device = "box"')
    process = drive(profile=with_box + 'devices.box.usb_id = "1209:0004"')
    lean_on_the_stop(wheel)
    box.unplug()
    process.wait_to_say("its controls are off")
    assert force(wheel) < -0.9
    box = fake_input.plug(BUTTON_BOX)
    process.wait_to_say("Using", 3)
    box.tap(1)
    wait_to_record(process, "run", lambda rows: rows["reset"])
    process.finish(interrupt=True)
    run = Recording("run")
    assert (run.channel("stalled").sum(), run.channel("reset").sum()) == (0, 1)
