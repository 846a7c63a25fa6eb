"""The wizard, `rig devices` and `rig drive`, through SDL's real evdev and haptic code."""

import dataclasses
import json
import math
import sys
import time

import pytest

from calibration.actions import ACTIONS, BUTTON_ACTIONS
from calibration.bases import known_bases
from calibration.profile import Identity
from calibration.profile_store import load_profile, save_profile
from rig.base.dotted import with_value
from rig.runs.recording import Recording
from tests.calibration.fake_wheel import (
    BUTTON_BOX,
    G29,
    G920,
    GAMEPAD,
    LIGHTS,
    LOAD_CELL_PEDALS,
    PEDAL_BOX,
    WHEEL_BASE,
)
from tests.calibration.recorded import wait_to_record
from tests.calibration.simulated_driver import (
    Control,
    SimulatedDriver,
    on_logitech,
    skip_what_a_rig_may_lack,
)
from tests.support import ROOT, SMALL_VIEW, write


def base_with_pedal_box(fake_input):
    pedals, base = fake_input.plug(PEDAL_BOX), fake_input.plug(WHEEL_BASE)
    return SimulatedDriver(
        Control(base, "X", 65535, 0),
        Control(pedals, "Z", 210, 3900),
        Control(pedals, "X", 210, 3700),
        1080,
    )


def base_with_load_cells(fake_input):
    base, cells = fake_input.plug(WHEEL_BASE), fake_input.plug(LOAD_CELL_PEDALS)
    return SimulatedDriver(
        Control(base, "X", 0, 65535),
        Control(cells, "RX", 900, 64000),
        Control(cells, "RY", 900, 30000),
        540,
    )


def gamepad(fake_input):
    pad = fake_input.plug(GAMEPAD)
    return SimulatedDriver(
        Control(pad, "X", -32768, 32767),
        Control(pad, "RZ", 0, 255),
        Control(pad, "Z", 0, 255),
        None,
    )


def answer(wizard, moves):
    for words, move in moves:
        wizard.wait_to_say(words)
        move()


def calibrate(start, fake_input, driver):
    wizard = start("calibrate", "--terminal", "--json", env=fake_input.environment())
    wheel = driver.steering.device
    answer(wizard, driver.moves())
    driver.steering.at(0.5)
    skip_what_a_rig_may_lack(wizard)
    for number, _ in enumerate(name for name in BUTTON_ACTIONS if not ACTIONS[name].is_extra):
        wizard.wait_to_say("Press the button", number + 1)
        wheel.tap(number) if number < 5 else wizard.type()
    if driver.rotation_deg:
        answer(wizard, [("peak torque", lambda: wizard.type("8"))])
        wizard.wait_for(lambda: wheel.force_at(time.monotonic()))
        driver.turn(-10)  # as if the motor had turned it to the right
    return load_profile(wizard.finish()["file"]).profile


@pytest.mark.slow
@pytest.mark.parametrize(
    "plug",
    [
        lambda fake_input: on_logitech(fake_input.plug(G29)),
        base_with_pedal_box,
        base_with_load_cells,
        gamepad,
    ],
)
def test_the_wizard_calibrates_and_the_car_then_follows(start, fake_input, plug):
    driver = plug(fake_input)
    measured, wheel = calibrate(start, fake_input, driver).measured, driver.steering.device
    assert [name for name in measured.buttons if name in ACTIONS] == list(BUTTON_ACTIONS[:5])
    if driver.rotation_deg:
        assert measured.steering.rotation_deg == pytest.approx(driver.rotation_deg, rel=0.002)
        assert (measured.base.peak_torque_nm, measured.base.reversed) == (8, True)
        assert known_bases()[0].base == measured.base
        assert (
            max(abs(call.level) for call in wheel.force_calls() if call.call == "upload")
            / 32767
            * 8
            <= 1.5
        )

    driver.steering.at(0.5)
    drive = start("drive", *SMALL_VIEW, "--out", "run", env=fake_input.environment())
    drive.wait_for_ticks("run")
    for throttle, brake in ((0.25, 1), (0.6, 1), (1, 1), (0, 0.5), (0, 0)):
        driver.turn(100 * throttle) if driver.rotation_deg else driver.steering.at(0)
        driver.brake.at(brake)
        driver.throttle.at(throttle)
        wanted = pytest.approx((throttle, brake), abs=0.005)
        wait_to_record(
            drive, "run", lambda rows, to=wanted: (rows["throttle"][-1], rows["brake"][-1]) == to
        )
    drive.finish(interrupt=True)
    run = Recording("run")
    assert "ALSOFT" in run.manifest["openal_version"]
    assert run.manifest["profiles"][0]["profile"]["measured"]["steering"]["axis"] == 0
    for values in map(run.channel, ("throttle", "brake")):
        assert (values[0], values.max(), values[-1]) == (0, 1, 0)
    most_rad = math.radians(10 if driver.rotation_deg else 20)
    assert run.channel("steer_rad").max() == pytest.approx(most_rad, rel=0.005)


@pytest.mark.slow
def test_a_check_finds_drift_and_one_control_is_redone_alone(start, fake_input, home):
    driver, env = on_logitech(fake_input.plug(G29)), fake_input.environment()
    worn = driver._replace(brake=driver.brake._replace(start=240))
    redo = start("calibrate", "--terminal", "--only", "throttle", "--profile", "mine", env=env)
    redo.finish(status=2)  # there is no such profile yet
    redo = start("calibrate", "--terminal", "--only", "throttle", "--json", env=env)
    answer(redo, list(driver.moves())[4:6])
    name = redo.finish()["profile"]
    assert load_profile(name).profile.measured.brake.axis == 3  # kept from the preset

    check = start("calibrate", "--terminal", "--check", "--profile", name, env=env)
    answer(check, [*worn.moves(quarter_turn=False), ("CLUTCH", check.type)])
    check.finish(status=1)
    assert f"`rig calibrate --only brake --profile {name}`" in check.out
    logged = json.loads((home / "profiles" / "checks.jsonl").read_text())
    drifted = [(f["control"], f["quantity"]) for f in logged["findings"] if f["drifted"]]
    assert (logged["profile"], drifted) == (name, [("brake", "rest")])


def test_an_extra_action_is_put_on_a_button_when_asked_for(start, fake_input):
    wheel = fake_input.plug(G29)
    on_logitech(wheel)
    wizard = start(
        "calibrate", "--terminal", "--only", "bias_forwards", "--json", env=fake_input.environment()
    )
    answer(wizard, [("more braking at the front", lambda: wheel.tap(9))])
    buttons = load_profile(wizard.finish()["file"]).profile.measured.buttons
    assert buttons["bias_forwards"].button == 9


def test_devices_shows_abilities_values_rate_and_resolution(start, fake_input):
    driver = on_logitech(fake_input.plug(G920), "Y", "Z")
    fake_input.plug(LOAD_CELL_PEDALS)
    watch = start("devices", "--watch", "--seconds", 1, "--json", env=fake_input.environment())
    step = 0
    while watch.popen.poll() is None:
        step += 1
        driver.throttle.device.move("Y", 60 + abs(step % 20 - 10))
        time.sleep(0.01)
    shown = watch.finish()
    wheel, cells = shown["devices"]
    assert (shown["profile"], shown["preset"], wheel["motor"]) == ("Logitech G920", True, "force")
    assert (cells["name"], len(cells["axes"])) == (LOAD_CELL_PEDALS.name, 3)
    assert wheel["axes"][1]["calibrated"]["throttle"] == pytest.approx(0.75, abs=0.03)
    assert wheel["axes"][1]["steps"] == pytest.approx(256, abs=2)
    assert 20 < wheel["report_hz"] < 130
    assert not driver.steering.device.force_calls()  # looking must not disturb the motor


def test_with_nothing_attached_the_usual_reasons_are_given(start, fake_input):
    listing, wizard = (
        start(*words, env=fake_input.environment())
        for words in (["devices"], ["calibrate", "--terminal"])
    )
    listing.finish()
    wizard.finish(status=1)
    assert "power supply" in listing.out
    assert "no controller" in wizard.err


def test_pedals_that_are_missing_are_named(start, fake_input, home):
    profile = load_profile(ROOT / "tests" / "calibration" / "g29.toml").profile
    box = Identity(usb_id="1209:0002", name="Pedal box")
    profile = with_value(profile, "measured.devices", profile.measured.devices | {"pedals": box})
    save_profile(
        home / "profiles" / "mine.toml", with_value(profile, "measured.brake.device", "pedals")
    )
    fake_input.plug(G29)
    status = start("devices", "--json", env=fake_input.environment()).finish()["status"]
    assert "Pedal box is not attached, and profile 'mine' needs it" in status


def test_lighting_is_not_taken_for_the_wheel(start, fake_input):
    fake_input.plug(LIGHTS)
    assert "No wheel" in start("devices", "--json", env=fake_input.environment()).finish()["status"]
    fake_input.plug(BUTTON_BOX)
    fake_input.plug(WHEEL_BASE)
    status = start("devices", "--json", env=fake_input.environment()).finish()["status"]
    assert status.startswith(WHEEL_BASE.name)


@pytest.mark.slow
def test_the_drivers_rotation_is_used_and_a_check_sees_it_change(start, fake_input, home):
    stored = (ROOT / "tests" / "calibration" / "g29.toml").read_text()
    write(home / "profiles" / "mine.toml", stored)
    driver = on_logitech(fake_input.plug(dataclasses.replace(G29, rotation_deg=540)))
    driver._replace(rotation_deg=540).turn(100)
    shown = start("devices", "--json", env=fake_input.environment()).finish()
    steering_rad = shown["devices"][0]["axes"][0]["calibrated"]["steering"]
    assert math.degrees(steering_rad) == pytest.approx(100, abs=0.1)
    check = start("calibrate", "--terminal", "--check", "--json", env=fake_input.environment())
    answer(check, driver.moves(quarter_turn=False))
    (drifted,) = (one for one in check.finish(status=1)["findings"] if one["drifted"])
    assert (drifted["quantity"], drifted["profile"], drifted["today"]) == ("rotation_deg", 900, 540)


HEAD = """
import sys
from rig.live.session import Session
from rig.settings import Settings
from rig.view.head import Head
from rig.view.wheel_commands import WheelCommands
session, head, said = Session(None, Settings(), None), Head(), None
wheel = WheelCommands(session.shared)
while True:
    session.poll(0.01)
    head.turn(wheel.pressed(), (), wheel.held())
    if session.status and said != (said := "left" if head.look_rad > 1 else "ahead"):
        print("Looking", said, file=sys.stderr, flush=True)
"""


@pytest.mark.slow
def test_the_head_stays_turned_while_a_wheels_button_is_held(start, fake_input, home):
    stored = (ROOT / "tests" / "calibration" / "g29.toml").read_text()
    write(home / "profiles" / "mine.toml", stored.replace("buttons.reset", "buttons.look_left"))
    wheel = fake_input.plug(G29)
    window = start("-c", HEAD, command=[sys.executable], env=fake_input.environment())
    window.wait_to_say("Looking ahead")
    wheel.button(1, True)
    window.wait_to_say("Looking left")
    time.sleep(1.2)  # longer than a tap's glance
    assert window.err.count("Looking ahead") == 1
    wheel.button(1, False)
    window.wait_to_say("Looking ahead", 2)
