"""Every way for a low peak to reach a strong motor, judged by what the motor is sent."""

import dataclasses
import json
import shutil
import socket
import sys
import time

import numpy as np
import pytest

from calibration.bases import known_bases
from calibration.guard import SLEW_NM_PER_S
from calibration.peak_question import parse_peak_nm
from calibration.profile import STRONGEST_PEAK_NM
from calibration.profile_store import load_profile
from tests.calibration.confirming import confirm_peak, plug_confirmed
from tests.calibration.fake_wheel import G29, G920, GAMEPAD, WHEEL_BASE, Motor
from tests.calibration.simulated_driver import on_logitech
from tests.support import ROOT, SAMPLES, write

FAINT = 3 / STRONGEST_PEAK_NM
PROFILE = (ROOT / "tests" / "calibration" / "g29.toml").read_text()
# The rig's own controllers, asked for all their force one way and then the other
SHAKER = """
import sys, time
from calibration.controllers import Controllers
from calibration.force import ForceInput
controllers, said = Controllers(None, lambda text: print(text, file=sys.stderr)), None
while True:
    controllers.poll()
    share = 900 if time.time() % 0.8 < 0.4 else -900
    controllers.feedback.push(ForceInput(share, slide=1), 0.005)
    if said != (said := controllers.status()):
        print(said.controls, said.force, file=sys.stderr, flush=True)
    time.sleep(0.005)
"""


@pytest.fixture
def shake(start, fake_input):
    return lambda: start("-c", SHAKER, command=[sys.executable], env=fake_input.environment())


def uploads(wheel, since_s=0.0):
    """Returns the time and the level of each command."""
    calls = [c for c in wheel.force_calls() if c.call == "upload" and c.time_s > since_s]
    return np.array([(call.time_s, call.level / 32767) for call in calls]).reshape(-1, 2).T


def assert_reaches(process, wheel, level, since_s=0.0):
    """Waits for the ramp to reach that level, and checks that the force goes no further."""
    process.wait_for(lambda: (np.abs(uploads(wheel, since_s)[1]) > 0.99 * level).any())
    time.sleep(0.4)
    assert np.abs(uploads(wheel, since_s)[1]).max() <= level + 1e-4


def test_a_preset_gives_no_peak_for_the_scale_or_the_slew(shake, fake_input):
    wheel = fake_input.plug(G29)
    process = shake()
    assert_reaches(process, wheel, FAINT)
    most_step_nm = SLEW_NM_PER_S * 1.5 / 250  # the guard saves up no more than a period and a half
    assert STRONGEST_PEAK_NM * np.abs(np.diff(uploads(wheel)[1])).max() < most_step_nm + 0.01
    assert "--peak-nm" in process.err


@pytest.mark.parametrize("release", ["1", "3"])
def test_what_earlier_releases_stored_opens_but_confirms_nothing(shake, fake_input, home, release):
    shutil.copytree(SAMPLES / release, home)
    before = known_bases()
    wheel = fake_input.plug(G29)
    process = shake()
    assert_reaches(process, wheel, FAINT)
    assert "profile 'g29'" in process.err
    confirm_peak(fake_input, 20)
    assert known_bases()[1:] == before
    assert load_profile("g29").profile.measured.base.peak_torque_nm == 3


@pytest.mark.parametrize(("peak_nm", "level"), [(2.5, FAINT), (50, 20 / 50)])
def test_an_imported_profile_can_only_make_a_base_seem_stronger(
    shake, fake_input, rig, peak_nm, level
):
    text = PROFILE.replace("torque_nm = 3", f"torque_nm = {peak_nm}")
    rig("profile", "import", write("friend.toml", f"{text}[preferences.force]\ncap_nm = 20"))
    wheel = fake_input.plug(G29)
    assert_reaches(shake(), wheel, level)


@pytest.mark.parametrize("text", [f'machine = "{socket.gethostname()}"', "[[bases]]"])
def test_a_file_from_another_machine_or_a_damaged_one_confirms_nothing(
    shake, fake_input, home, text
):
    wheel, path = plug_confirmed(fake_input, G29, 2.5), home / "bases.toml"
    write(path, path.read_text().replace(text, 'machine = "elsewhere"'))
    assert_reaches(shake(), wheel, FAINT)


@pytest.mark.slow
def test_a_confirmation_holds_for_that_base_alone_as_others_are_plugged_in(shake, fake_input):
    wheel = plug_confirmed(fake_input, G29, 2.5)
    process = shake()
    assert_reaches(process, wheel, 1)
    differences = {"name": "Logitech G29"}, {"buttons": 26}, {"serial": "DD-2"}, {}
    for count, difference in enumerate(differences, 1):
        wheel.unplug()
        process.wait_to_say("Waiting for", count)
        wheel = fake_input.plug(dataclasses.replace(G29, **difference))
        assert_reaches(process, wheel, FAINT if difference else 1)


@pytest.mark.slow
def test_a_base_that_turns_out_to_have_a_double_loses_its_confirmation(shake, fake_input):
    real = plug_confirmed(fake_input, G29, 2.5)
    process = shake()
    assert_reaches(process, real, 1)
    double = fake_input.plug(G29)
    process.wait_to_say("--peak-nm")
    assert "Unplug all but one" in confirm_peak(fake_input, 2.5, status=2).err
    real.unplug()
    assert_reaches(process, double, FAINT)
    process.abandon()
    restarted_s = time.monotonic()
    assert_reaches(shake(), double, FAINT, restarted_s)
    assert "2 such bases" in confirm_peak(fake_input, 20).out


def test_of_two_alike_bases_the_one_that_steers_gets_its_own_peak(shake, fake_input, home):
    write(home / "profiles" / "mine.toml", PROFILE)
    weak = plug_confirmed(fake_input, dataclasses.replace(G29, serial="1"), 6)
    other = fake_input.plug(dataclasses.replace(G29, serial="2"))
    process = shake()
    process.wait_to_say("Two devices are alike")
    on_logitech(weak).steering.glide(0.5, 0.8)
    assert_reaches(process, weak, 0.5)
    assert not other.force_calls()


def test_a_wheels_motor_that_poses_as_a_pads_is_not_rumbled(shake, fake_input):
    pad = fake_input.plug(dataclasses.replace(GAMEPAD, motor=Motor.FORCE_AND_RUMBLE))
    shake().wait_to_say("poses as a gamepad")
    time.sleep(0.2)
    assert not pad.force_calls()


@pytest.mark.slow
@pytest.mark.parametrize("confirmed_nm", [None, 2.5])
def test_enter_alone_in_the_wizard_accepts_no_figure(start, shake, fake_input, confirmed_nm):
    wheel = plug_confirmed(fake_input, G29, confirmed_nm) if confirmed_nm else fake_input.plug(G29)
    wizard = start("calibrate", "--terminal", "--only", "force", env=fake_input.environment())
    wizard.wait_to_say("peak torque")
    wizard.type("nan")
    wizard.wait_to_say("must be a number")
    wizard.type()
    wizard.finish()
    assert "compatibility mode" in wizard.err
    assert 0 < np.abs(uploads(wheel)[1]).max() <= 1.5 / STRONGEST_PEAK_NM
    assert_reaches(shake(), wheel, FAINT)


@pytest.mark.slow
def test_a_script_confirms_the_one_base_and_sends_it_nothing(start, fake_input, home):
    assert "no base" in confirm_peak(fake_input, 8, status=2).err
    fake_input.plug(GAMEPAD)
    base = fake_input.plug(WHEEL_BASE)
    said = json.loads(confirm_peak(fake_input, 8, "--json").out)
    assert (said["device"], said["peak_nm"]) == (WHEEL_BASE.name, 8)
    assert not base.force_calls()

    fake_input.plug(G920)
    assert WHEEL_BASE.name in confirm_peak(fake_input, 2.5, status=2).err
    profile = write(home / "profiles" / "mine.toml", PROFILE.replace("c24f", "c262"))
    confirm_peak(fake_input, 2.5, "--profile", profile)
    assert [known.peak_nm for known in known_bases()] == [2.5, 8]
    assert start("devices", "--json", env=fake_input.environment()).finish()["peak_nm"] == 2.5


@pytest.mark.parametrize(
    "words", ["0", "-3", "51", "nan", "inf", "true", "8 --check", "nan --motor"]
)
def test_a_bad_peak_is_refused(rig, home, words):
    assert "--peak-nm" in rig("calibrate", "--peak-nm", *words.split(), status=2).err
    assert not (home / "bases.toml").exists()


def test_a_peak_may_be_typed_with_a_comma_or_its_unit():
    typed = "2,5", " 8 Nm", "8N·m\r", ""
    assert [parse_peak_nm(text) for text in typed] == [2.5, 8, 8, None]
