"""`rig calibrate --motor` on a fake wheel with a rim, through SDL's real evdev and haptic code."""

import dataclasses
import time

import numpy as np
import pytest

from calibration.bases import bases_path, known_bases, remember_base
from calibration.guard import MotorLimits, capped_level
from calibration.history import MEASUREMENTS, Measurement, read_log
from tests.calibration.confirming import confirm_peak
from tests.calibration.fake_rim import Rim
from tests.calibration.fake_wheel import G29, GAMEPAD
from tests.calibration.test_bases import FAINT, PROFILE, assert_reaches, shake, uploads  # noqa: F401
from tests.calibration.test_motor_measurement import GEARED, measured
from tests.support import write

SLOW = dataclasses.replace(GEARED, delay_s=0.03, inertia_kgm2=0.025, report_hz=250, reversed=True)


@pytest.fixture
def measure(start, fake_input):
    def begin(rim, *flags):
        wheel = fake_input.plug(dataclasses.replace(G29, rim=rim))
        flags = "--motor", "--peak-nm", 2.5, "--json", *flags
        return wheel, start("calibrate", *flags, env=fake_input.environment())

    return begin


@pytest.mark.slow
def test_a_wheel_is_measured_and_the_result_stays_with_its_base(measure, home):
    wheel, process = measure(SLOW, "--out", "page")
    found = process.finish(patience_s=300)
    for name in ("dead_band", "exponent", "friction_nm"):
        assert found[name] == pytest.approx(getattr(SLOW, name), rel=0.1), name
    assert found["delay_ms"] > 27  # a busy computer adds its own
    assert wheel.force_at(time.monotonic()) == 0
    (known,) = known_bases()
    assert (known.motor.dead_band, known.base.reversed) == (found["dead_band"], True)
    assert not list(home.glob("profiles/*.toml"))
    (logged,) = read_log(MEASUREMENTS, Measurement, print)
    assert logged.axes["steering"].steps > 1000
    assert "Dead band" in (home.parent / found["report"]).read_text("utf-8")


@pytest.mark.parametrize("correction", [True, False])
def test_the_force_is_corrected_unless_the_profile_says_not(shake, fake_input, home, correction):  # noqa: F811
    wheel, motor = fake_input.plug(G29), measured(dataclasses.replace(GEARED, exponent=0.6))[1]
    confirm_peak(fake_input, 2.5)
    remember_base(known_bases()[0].model_copy(update={"motor": motor}))
    liked = f"[preferences.force]\ncap_nm = 1.25\ncorrection = {str(correction).lower()}"
    write(home / "profiles" / "mine.toml", PROFILE + liked)
    level = capped_level(9, MotorLimits(1.25, 2.5, False, 200, motor.curve if correction else None))
    assert level == pytest.approx(0.12 + 0.88 * 0.5 ** (1 / 0.6) if correction else 0.5, abs=0.01)
    assert_reaches(shake(), wheel, level)


@pytest.mark.slow
def test_a_base_that_is_too_strong_is_named_and_its_force_lowered(measure, shake, fake_input):  # noqa: F811
    wheel, process = measure(Rim(20, 0.05, 0.1, 0.005, 1, 0.005, report_hz=250))
    found = process.finish(status=1)
    assert (found["too_strong"], found["peak_nm"]) == (True, None)
    assert "far more strongly" in process.err
    assert 20 * np.abs(uploads(wheel)[1]).max() < 3
    assert "too low" in confirm_peak(fake_input, 2.5, status=2).err
    wheel.unplug()
    wheel = fake_input.plug(G29)
    assert_reaches(shake(), wheel, FAINT)
    confirm_peak(fake_input, 20)
    assert known_bases()[0].peak_nm == 20


@pytest.mark.parametrize("deed", ["button", "unplugged", "interrupt"])
def test_it_can_be_stopped_and_then_keeps_nothing(measure, deed):
    wheel, process = measure(GEARED)
    process.wait_for(lambda: wheel.force_at(time.monotonic()))
    {"button": lambda: wheel.tap(3), "unplugged": wheel.unplug, "interrupt": lambda: None}[deed]()
    process.finish(130 if deed == "interrupt" else 1, interrupt=deed == "interrupt")
    assert deed == "interrupt" or deed in process.err
    assert deed == "unplugged" or wheel.force_calls()[-1].call == "stop"
    assert (known_bases()[0].peak_nm, known_bases()[0].motor) == (2.5, None)


def test_it_needs_a_base_with_a_confirmed_peak(start, fake_input):
    def refusal():
        process = start("calibrate", "--motor", env=fake_input.environment())
        process.finish(status=2)
        return process.err

    fake_input.plug(GAMEPAD)
    assert "no base with a motor" in refusal()
    wheel = fake_input.plug(G29)
    assert "--peak-nm" in refusal()
    assert not any(call.level for call in wheel.force_calls() if call.call == "upload")


def test_a_stored_curve_that_does_not_rise_is_refused(rig, fake_input):
    fake_input.plug(G29)
    confirm_peak(fake_input, 2.5)
    remember_base(known_bases()[0].model_copy(update={"motor": measured(GEARED)[1]}))
    write(bases_path(), bases_path().read_text("utf-8").replace("shares = [", "shares = [0.5,"))
    assert "should rise" in rig("calibrate", "--motor", status=2).err
