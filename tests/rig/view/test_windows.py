"""Menus, keys and the wizard, in a real window."""

import os
import subprocess
import time

import numpy as np
import pytest

from calibration.bases import remember_base
from calibration.library import load_profile
from calibration.profile import Base, Identity
from rig.runs.recording import Recording
from rig.settings import load_settings
from rig.study.folder import Study
from tests.calibration.fake_wheel import G29, WHEEL_BASE
from tests.calibration.simulated_driver import on_logitech
from tests.rig.study.test_procedure import ROUNDABOUT
from tests.rig.view.screen import VirtualScreen
from tests.support import write

FIRST_ROW, ROW = 125, 38


@pytest.fixture
def screen(display):
    screen = VirtualScreen(display)
    screen.do("mousemove", 900, 700)
    return screen


def test_a_visit_by_keyboard_mouse_and_wheel_needs_no_terminal(start, screen, fake_input, home):
    write(home / "tracks" / "roundabout.toml", ROUNDABOUT)
    wheel = fake_input.plug(G29)
    menu = start(env=fake_input.environment() | screen.env)
    driver = on_logitech(wheel)
    menu.wait_to_say("G29 preset")
    menu.wait_for(screen.selected_row)

    def at_row(row):
        menu.wait_for(lambda: abs((screen.selected_row() or 0) - FIRST_ROW - ROW * row) < 9)

    wheel.tap(4)
    at_row(1)
    driver.throttle.glide(0, 1)  # chooses "Track, car and rivals"
    at_row(0)
    driver.throttle.at(0)
    wheel.tap(4)
    at_row(1)
    driver.turn(60)
    menu.wait_for(lambda: load_settings().driving.track == "roundabout")
    driver.turn(0)
    screen.click(400, FIRST_ROW + 5 * ROW)
    menu.wait_for(lambda: not load_settings().driving.abs)
    screen.keys("Escape")  # the first page's Drive takes those choices too
    screen.click(100, FIRST_ROW)
    (first,) = menu.wait_for(lambda: list(home.glob("runs/*")))

    screen.do("keydown", "Up", "keydown", "Left")
    time.sleep(0.7)
    screen.do("keyup", "Up", "keyup", "Left")
    screen.keys("m c r")
    time.sleep(0.3)
    screen.keys("BackSpace")
    menu.wait_for(lambda: len(list(home.glob("runs/*/driver.arrows"))) == 2)
    screen.keys("Escape")
    menu.wait_for(screen.selected_row)
    screen.keys("Down Down Down Return")  # Controls
    time.sleep(0.4)
    screen.keys("Down Down Down Down Return Down Down Left Left Escape Escape")  # the force's gain
    menu.wait_for(
        lambda: (
            list(home.glob("profiles/*.toml"))
            and load_profile("logitech-g29").profile.preferences.force.gain == 0.9
        )
    )

    screen.keys("Up Up Up Up Up Return")  # the quick study, which is then stopped
    (study,) = menu.wait_for(lambda: list(home.glob("studies/*/drivers/you")))
    time.sleep(0.3)
    screen.keys("Up Return")
    time.sleep(0.5)
    screen.keys("Up Return")
    menu.finish()

    run, settings = Recording(first), load_settings()
    assert (run.manifest["track"]["name"], run.manifest["car"]["aids"]["abs"]) == (
        "Roundabout",
        False,
    )
    assert (
        run.channel("throttle").max(),
        run.channel("reset").sum(),
        run.channel("audio_on")[-1],
    ) == (1, 1, 0)
    assert run.channel("steer_rad").max() > 0.2
    assert (settings.audio.on, settings.display.camera, settings.hud.grip) == (False, "chase", True)
    assert len(Study(study.parents[1]).drivers()[0].sequence) == 14


def test_an_unknown_wheel_is_offered_the_wizard_before_the_start(start, screen, fake_input):
    fake_input.plug(WHEEL_BASE)
    drive = start(
        "drive",
        "--track",
        "oval",
        "--seconds",
        0.3,
        "--json",
        env=fake_input.environment() | screen.env,
    )
    drive.wait_to_say("not calibrated")
    drive.wait_for(screen.selected_row)
    screen.keys("Down Return Return")
    assert drive.finish()["steps"] == 300


def test_the_wizard_redoes_a_pedal_in_the_window(start, screen, fake_input, home):
    driver = on_logitech(fake_input.plug(G29), throttle="Y")
    wizard = start(
        "calibrate", "--only", "throttle", "--json", env=fake_input.environment() | screen.env
    )
    wizard.wait_for(screen.selected_row)
    driver.throttle.glide(0, 1)
    time.sleep(1.3)
    driver.throttle.glide(1, 0)
    wizard.wait_for(lambda: list(home.glob("profiles/*.toml")))
    screen.keys("Return")
    assert load_profile(wizard.finish()["profile"]).profile.measured.throttle.axis == 1


def test_a_replay_pauses_and_seeks_and_a_labs_slider_moves(rig, start, screen):
    rig("lap", "--track", "oval", "--out", "run")
    replay = start("replay", "run", env=screen.env)

    def bar_end():
        row = np.array(screen.grab())[670, 330:950]
        return (row == (237, 51, 43)).all(axis=1).sum()

    replay.wait_for(bar_end)
    screen.keys("space")
    time.sleep(0.3)
    paused = bar_end()
    time.sleep(0.4)
    assert bar_end() == paused
    screen.click(640, 670)
    replay.wait_for(lambda: abs(bar_end() - 310) < 3)
    screen.keys("Escape")
    replay.finish()

    lab = start("lab", "projectile", "--json", env=screen.env)
    lab.wait_for(screen.selected_row)
    screen.click(494, FIRST_ROW)
    screen.keys("Escape")
    assert lab.finish()["range_m"] == pytest.approx(100**2 / 9.8, rel=0.025)


def test_the_force_page_plays_a_test_force_and_raises_the_cap_only_when_confirmed(
    start, screen, fake_input, home
):
    remember_base(Identity(usb_id="046d:c24f"), Base(peak_torque_nm=20))
    wheel = fake_input.plug(G29)
    menu, driver = start(env=fake_input.environment() | screen.env), on_logitech(wheel)
    menu.wait_to_say("G29 preset")
    menu.wait_for(screen.selected_row)

    def saved():
        return load_profile("logitech-g29").profile.preferences.force

    screen.keys("Down Down Return")
    time.sleep(0.4)
    screen.keys("Down Down Down Down Return Down Return Down")  # the test force; then the gain
    driver.turn(120)
    menu.wait_for(lambda: 20 * wheel.force_at(time.monotonic()) < -2.9)
    driver.turn(0)
    screen.keys("Up Up Up Up Right Return")  # it asks about the cap, and is refused
    assert not list(home.glob("profiles/*.toml"))
    assert wheel.force_at(time.monotonic()) == 0
    screen.keys("Right Down Right Down Return")
    menu.wait_for(lambda: list(home.glob("profiles/*.toml")))
    assert (saved().cap_nm, saved().gain) == (4, 1)

    screen.keys("Up Up Up")  # with the wheel alone: choose Impacts, and lower it with a paddle
    driver.throttle.glide(0, 1)
    time.sleep(0.3)
    wheel.tap(5)
    menu.wait_for(lambda: saved().impacts == 0.6)
    menu.finish(interrupt=True)


def test_on_azerty_the_keys_keep_their_places(start, screen):
    def layout(name):
        subprocess.run(["setxkbmap", name], env=os.environ | screen.env, check=True)

    screen.keys("shift")  # the first key from xdotool would put the usual layout back
    layout("fr")
    try:
        flags = "--track", "oval", "--size", "1280x720", "--quality", "low", "--out", "run"
        drive = start("drive", *flags, env=screen.env)
        drive.wait_for_ticks("run")
        screen.do("keydown", "q")  # where a US keyboard has A
        drive.wait_for(lambda: Recording("run").channel("steer_rad").max() > 0.1)
        screen.do("keyup", "q")
        assert not Recording("run").channel("paddle").any()
        screen.keys("a")
        drive.wait_for(lambda: Recording("run").channel("paddle").min() == -1)
        drive.finish(interrupt=True)
    finally:
        layout("us")


def test_the_garage_keeps_a_set_up_and_the_keys_move_the_bias(start, screen, home):
    write(home / "settings.toml", '[driving]\ntrack = "oval"')
    menu = start(env=screen.env)
    menu.wait_for(screen.selected_row)
    screen.keys("Down Return Up Up Return")  # the garage
    time.sleep(3)
    screen.keys("Down Left Left")
    menu.wait_for(
        lambda: "= 0.9\n" in "".join(f.read_text() for f in home.glob("setups/*/*/*.toml"))
    )
    screen.keys("Escape Down Down Return")  # Start
    (folder,) = menu.wait_for(lambda: list(home.glob("runs/*")))
    menu.wait_for_ticks(folder)
    screen.keys("2 2 3")
    time.sleep(0.3)
    menu.finish(interrupt=True)
    run = Recording(folder)
    assert run.manifest["car"]["aero"]["wing_scale"] == 0.9
    shifts = [run.channel(f"{name}_shift")[-1] for name in ("brake_bias", "traction_control")]
    assert shifts == pytest.approx([0.02, -0.1])
