"""Menus, keys and the wizard, in a real window."""

import dataclasses
import os
import subprocess
import time

import numpy as np
import pytest

from calibration.bases import known_bases
from calibration.profile import STRONGEST_PEAK_NM
from calibration.profile_store import load_profile
from rig.runs.recording import Recording
from rig.settings import load_settings
from tests.calibration.confirming import confirm_peak, plug_confirmed
from tests.calibration.fake_wheel import G29, WHEEL_BASE
from tests.calibration.recorded import wait_to_record
from tests.calibration.simulated_driver import on_logitech
from tests.rig.study.session.test_procedure import ROUNDABOUT
from tests.rig.view.screen import (
    AMBER,
    FIRST_ROW,
    FOOTER,
    PEAK_FIELD,
    ROW,
    TITLE,
    WHITE,
    VirtualScreen,
)
from tests.support import write

RIM, PROMPT, REPLAY_SPEED = np.s_[275, 584], np.s_[30:70, 560:], np.s_[640:662, 890:952]


@pytest.fixture
def screen(display):
    screen = VirtualScreen(display)
    screen.do("mousemove", 900, 700)
    return screen


def wait_for_controls_page(menu, screen):
    """It lists all its rows only once the physics has told it of the wheel, which it then draws."""
    menu.wait_for(lambda: screen.pixels_in(WHITE, RIM))


@pytest.mark.slow
def test_a_visit_by_keyboard_mouse_and_wheel_needs_no_terminal(start, screen, fake_input, home):
    write(home / "tracks" / "roundabout.toml", ROUNDABOUT)
    wheel = plug_confirmed(fake_input, G29)
    menu = start(env=fake_input.environment() | screen.env)
    driver = on_logitech(wheel)
    menu.wait_to_say("G29 preset")
    menu.wait_for(screen.selected_row)

    wheel.tap(4)
    screen.wait_for_row(1)
    driver.throttle.glide(0, 1)  # chooses "Track, car and rivals"
    screen.wait_for_row(0)
    driver.throttle.at(0)
    wheel.tap(4)
    screen.wait_for_row(1)
    first_track = load_settings().driving.track
    driver.turn(60)
    menu.wait_for(lambda: load_settings().driving.track != first_track)
    driver.turn(0)
    wheel.tap(5)  # a turned wheel repeats, so only now is the track sure to stay
    screen.wait_for_row(0)
    screen.keys("Down")
    while (track := load_settings().driving.track) != "roundabout":
        screen.keys("Left")
        menu.wait_for(lambda track=track: load_settings().driving.track != track)
    screen.click(400, FIRST_ROW + 7 * ROW)
    menu.wait_for(lambda: not load_settings().driving.abs)
    screen.wait_for_row(7)
    screen.keys("Escape")  # the first page's Drive takes those choices too
    screen.wait_for_row(1)
    screen.click(100, FIRST_ROW)
    (first,) = menu.wait_for(lambda: list(home.glob("runs/*")))
    menu.wait_for_ticks(first)

    screen.do("keydown", "Up", "keydown", "Left")
    wait_to_record(menu, first, lambda rows: (rows["throttle"] == 1) & (rows["steer_rad"] > 0.2))
    screen.do("keyup", "Up", "keyup", "Left")
    screen.keys("m c r")
    wait_to_record(menu, first, lambda rows: rows["reset"].any() and not rows["audio_on"][-1])
    screen.keys("BackSpace")
    menu.wait_for_ticks(menu.wait_for(lambda: set(home.glob("runs/*")) - {first}).pop())
    screen.keys("Escape")
    menu.wait_for(screen.selected_row)
    screen.keys("Down Down Down Return")
    wait_for_controls_page(menu, screen)
    screen.keys("Down Down Down Down Return Down Down Left Left Escape Escape")  # the force's gain
    menu.wait_for(
        lambda: (
            list(home.glob("profiles/*.toml"))
            and load_profile("logitech-g29").profile.preferences.force.gain == 0.9
        )
    )

    title = np.s_[30:100, 30:600]
    with screen.until_rewritten(title):
        screen.keys("Up Up Up Up Up Return")  # the quick test, which is then left
    menu.wait_for(screen.selected_row)
    with screen.until_rewritten(title):
        screen.keys("Escape")
    screen.wait_for_row(0)
    screen.keys("Up Return")
    menu.finish()

    run, settings = Recording(first), load_settings()
    assert (run.manifest["track"]["name"], run.manifest["car"]["aids"]["abs"]) == (
        "Roundabout",
        False,
    )
    assert run.channel("reset").sum() == 1
    assert (settings.audio.on, settings.display.camera, settings.hud.grip) == (False, "chase", True)
    assert len(list(home.glob("runs/*"))) == 2


@pytest.mark.slow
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


@pytest.mark.slow
def test_each_new_base_is_asked_for_its_peak_and_only_a_typed_figure_confirms_it(
    start, screen, fake_input
):
    def assert_stop_gives(level):
        on_logitech(wheel).turn(260)
        drive.wait_for(lambda: wheel.force_at(time.monotonic()) < -0.99 * level)
        assert max(abs(c.level) for c in wheel.force_calls() if c.call == "upload") <= level * 32767

    def wait_to_be_asked():
        drive.wait_for(lambda: screen.selected_row() and screen.pixels_in(AMBER, PEAK_FIELD).any())

    wheel = fake_input.plug(G29)
    flags = "--track", "oval", "--quality", "low"
    drive = start("drive", *flags, env=fake_input.environment() | screen.env)
    wait_to_be_asked()
    screen.keys("Return")
    assert_stop_gives(3 / STRONGEST_PEAK_NM)
    assert not known_bases()

    wheel.unplug()
    drive.wait_to_say("Waiting for")
    wheel = fake_input.plug(dataclasses.replace(G29, serial="another"))
    wait_to_be_asked()
    screen.keys("1 2 Return")
    drive.wait_to_say("peak as 12 N·m")
    screen.keys("Return")  # Resume
    assert_stop_gives(3 / 12)

    confirm_peak(fake_input, 6)  # from a terminal, meanwhile
    screen.keys("Escape")
    drive.wait_for(screen.selected_row)
    screen.keys("Return")
    assert_stop_gives(3 / 6)
    drive.finish(interrupt=True)


@pytest.mark.slow
def test_the_wizard_redoes_a_pedal_in_the_window(start, screen, fake_input, home):
    driver = on_logitech(plug_confirmed(fake_input, G29), throttle="Y")
    wizard = start(
        "calibrate", "--only", "throttle", "--json", env=fake_input.environment() | screen.env
    )
    wizard.wait_for(lambda: screen.pixels_in(WHITE, PROMPT).any())
    with screen.until_rewritten(PROMPT):
        driver.throttle.glide(0, 1)
    driver.throttle.glide(1, 0)
    wizard.wait_for(lambda: list(home.glob("profiles/*.toml")))
    wizard.wait_for(lambda: screen.pixels_in(WHITE, FOOTER).any())
    with screen.until_rewritten(FOOTER):  # a preset has no button but its paddles to leave by
        driver.steering.device.tap(4)
    driver.throttle.at(1)
    assert load_profile(wizard.finish()["profile"]).profile.measured.throttle.axis == 1


@pytest.mark.slow
def test_the_throttle_that_opens_the_wizard_is_not_taken_for_its_first_answer(
    start, screen, fake_input, home
):
    driver = on_logitech(plug_confirmed(fake_input, G29))
    menu = start(env=fake_input.environment() | screen.env)
    menu.wait_to_say("G29 preset")
    menu.wait_for(screen.selected_row)
    screen.keys("Down Down Return")
    wait_for_controls_page(menu, screen)
    screen.keys("Down Down Return Down")  # redo one control: the throttle
    screen.wait_for_row(1)
    with screen.until_rewritten(TITLE):
        driver.throttle.at(1)
    menu.wait_for(lambda: screen.pixels_in(WHITE, PROMPT).any())
    for start_share in (1, 0):
        with screen.until_rewritten(PROMPT):
            driver.throttle.glide(start_share, 1 - start_share)
    driver.throttle.glide(1, 0)
    (saved,) = menu.wait_for(lambda: list(home.glob("profiles/*.toml")))
    menu.finish(interrupt=True)
    throttle = load_profile(saved).profile.measured.throttle
    assert (throttle.rest, throttle.full) == pytest.approx((1, -1), abs=0.01)


@pytest.mark.slow
def test_a_replay_pauses_and_seeks_and_a_labs_slider_moves(rig, start, screen):
    rig("lap", "--track", "oval", "--out", "run")
    replay = start("replay", "run", env=screen.env)

    replay.wait_for(screen.replay_bar)
    with screen.until_rewritten(REPLAY_SPEED):
        screen.keys("space")
    paused = screen.replay_bar()
    time.sleep(0.4)
    assert screen.replay_bar() == paused
    screen.click(640, 670)
    replay.wait_for(lambda: abs(screen.replay_bar() - 310) < 3)
    screen.keys("Escape")
    replay.finish()

    lab = start("lab", "projectile", "--json", env=screen.env)
    lab.wait_for(screen.selected_row)
    screen.click(494, FIRST_ROW)
    screen.keys("Escape")
    assert lab.finish()["range_m"] == pytest.approx(100**2 / 9.8, rel=0.025)


@pytest.mark.slow
def test_the_force_page_plays_a_test_force_and_raises_the_cap_only_when_confirmed(
    start, screen, fake_input, home
):
    wheel = plug_confirmed(fake_input, G29, 20)
    menu, driver = start(env=fake_input.environment() | screen.env), on_logitech(wheel)
    menu.wait_to_say("G29 preset")
    menu.wait_for(screen.selected_row)

    def saved():
        return load_profile("logitech-g29").profile.preferences.force

    screen.keys("Down Down Return")
    wait_for_controls_page(menu, screen)
    screen.keys("Down Down Down Down Return Down Return Down")  # the test force; then the gain
    driver.turn(120)
    menu.wait_for(lambda: 20 * wheel.force_at(time.monotonic()) < -2.5)
    screen.keys("Up Up Up Up Right")  # it asks about the cap, and ends the test force
    menu.wait_for(lambda: wheel.force_at(time.monotonic()) == 0)
    screen.keys("Return")  # refused, or the cap would end at 4.5
    screen.keys("Right Down Right Down Return")
    menu.wait_for(lambda: list(home.glob("profiles/*.toml")))
    assert (saved().cap_nm, saved().gain) == (4, 1)

    screen.keys("Up Up Up Up")  # with the wheel alone: choose Damping, and lower it with a paddle
    screen.wait_for_row(6)
    with screen.until_rewritten(FOOTER):
        driver.throttle.glide(0, 1)
    wheel.tap(5)
    menu.wait_for(lambda: saved().damping == 0.1)
    menu.finish(interrupt=True)


@pytest.mark.slow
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
        wait_to_record(drive, "run", lambda rows: rows["steer_rad"] > 0.1)
        screen.do("keyup", "q")
        assert not Recording("run").channel("paddle").any()
        screen.keys("a")
        wait_to_record(drive, "run", lambda rows: rows["paddle"] == -1)
        drive.finish(interrupt=True)
    finally:
        layout("us")


@pytest.mark.slow
def test_the_garage_keeps_a_set_up_and_the_keys_move_the_bias(start, screen, home):
    write(home / "settings.toml", '[driving]\ntrack = "oval"')
    damaged = write(home / "setups" / "f2000" / "oval" / "damaged.toml", "changes = [")
    menu = start(env=screen.env)
    menu.wait_for(screen.selected_row)
    screen.keys("Down Return Up Up Return")  # the garage
    screen.keys("Right Down Left")  # a set-up that cannot be read is refused, and is kept
    menu.wait_to_say(damaged.name)
    assert damaged.read_text() == "changes = ["
    screen.keys("Up Left Down Left Left")
    menu.wait_for(
        lambda: "= 0.9\n" in "".join(f.read_text() for f in home.glob("setups/*/*/*.toml"))
    )
    screen.keys("Escape Down Down Return")  # Start
    (folder,) = menu.wait_for(lambda: list(home.glob("runs/*")))
    menu.wait_for_ticks(folder)
    screen.keys("2 2 3")
    wait_to_record(menu, folder, lambda rows: rows["traction_control_shift"])
    menu.finish(interrupt=True)
    run = Recording(folder)
    assert run.manifest["car"]["aero"]["wing_scale"] == 0.9
    shifts = [run.channel(f"{name}_shift")[-1] for name in ("brake_bias", "traction_control")]
    assert shifts == pytest.approx([0.02, -0.1])
