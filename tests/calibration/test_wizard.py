"""The wizard's steps, on devices in memory."""

import numpy as np
import pytest

from calibration.bases import KnownBase, remember_base
from calibration.binding import Binding
from calibration.profile import Base
from calibration.profile_store import bind_best
from calibration.wizard import Wizard
from rig.base.dotted import with_value
from tests.calibration.in_memory import calibrate, device, g29, usual

pytestmark = pytest.mark.usefixtures("on_linux")


def test_the_wheel_is_found_among_pedals_at_their_maximum_and_short_pedals_reach_0_and_1():
    wheel = device("a", 1, 0, 0.992, 0.992)
    binding = Binding(usual(wheel), [wheel])
    assert binding.named.profile.measured.steering.axis == 1
    assert binding.read().pedals["throttle"] == 0
    wheel.set_axis(2, -0.998)
    assert binding.read().pedals["throttle"] == 1


def test_a_turn_that_falls_between_two_slow_frames_is_not_taken_for_a_first_report():
    wheel, wizard = device("a", 0, 1, 1), Wizard()
    wizard.update(0, [wheel])
    for raw in np.linspace(0, -1, 20).tolist():
        wheel.set_axis(0, raw)
    for frame in range(1, 6):
        wizard.update(frame / 4, [wheel])
    assert "RIGHT" in wizard.prompt.text


def test_noise_sets_a_dead_zone_that_keeps_a_resting_pedal_at_zero():
    wheel = device("a", 0, 0.8, 0.8)
    named = calibrate(
        [wheel], (wheel, 0, -1, 1), (wheel, 1, 0.8, -0.9), (wheel, 2, 0.8, -0.9), noise=0.005
    )
    wheel.set_axis(1, 0.795)
    assert Binding(named, [wheel]).read().pedals["throttle"] == 0
    assert 0.004 < named.profile.measured.throttle.suggested_dead_zone < 0.015


def test_a_load_cell_that_the_kernels_filter_leaves_short_of_its_ends_reaches_0_and_1():
    wheel, fuzz = device("a", 0, -1, -1), 2 * 15 / 4095  # as Linux sets it for 12 bits
    named = calibrate([wheel], (wheel, 0, -1, 1), (wheel, 1, -1, 1), (wheel, 2, -1, -0.3))
    for raw, brake in ((-1 + fuzz, 0), (-0.3 - fuzz, 1)):
        wheel.set_axis(2, raw)
        assert Binding(named, [wheel]).read().pedals["brake"] == brake


def test_combined_pedals_share_an_axis():
    wheel = device("a", 0, 0)
    binding = Binding(
        calibrate([wheel], (wheel, 0, -1, 1), (wheel, 1, 0, -1), (wheel, 1, 0, 1)), [wheel]
    )
    for raw, pedals in ((-1, (1, 0)), (0, (0, 0)), (1, (0, 1))):
        wheel.set_axis(1, raw)
        assert tuple(binding.read().pedals.values())[:2] == pedals


def test_redoing_one_of_two_swapped_pedals_redoes_both():
    wheel = g29()
    wizard = Wizard(("throttle",), bind_best([], [wheel], print))
    swapped = calibrate([wheel], None, (wheel, 3, 1, -1), (wheel, 2, 1, -1), wizard=wizard)
    assert (swapped.profile.measured.throttle.axis, swapped.profile.measured.brake.axis) == (3, 2)


def test_a_pedal_with_2_percent_of_noise_calibrates_and_rests_at_zero():
    wheel = device("a", 0, 0.9, 0.9)
    pedals = (wheel, 1, 0.9, -0.9), (wheel, 2, 0.9, -0.9)
    binding = Binding(
        calibrate([wheel], (wheel, 0, -1, 1), *pedals, noise={1: 0.04, 2: 0.04}), [wheel]
    )
    for raw, throttle in ((0.94, 0), (0.86, 0), (-0.86, 1)):
        wheel.set_axis(1, raw)
        assert binding.read().pedals["throttle"] == throttle


@pytest.mark.parametrize("unread", [-1, 0])
@pytest.mark.parametrize("patience_s", [1.2, 3])
def test_triggers_that_are_switches_are_not_calibrated_backwards(unread, patience_s):
    """The driver obeys each prompt, and lets go of a trigger that seems to do nothing."""
    pad = device("pad", 0, unread, unread, usb_id="045e:028e", is_gamepad=True)
    wizard, asked, asked_s = Wizard(("steering", "throttle", "brake")), None, 0.0
    for step in range(6000):
        now_s = step / 100
        if wizard.prompt is not asked:
            asked, asked_s = wizard.prompt, now_s
        for words, goal in (("LEFT", -1), ("RIGHT", 1), ("straight", 0)):
            if words in asked.text:
                pad.set_axis(0, pad.axes[0] + float(np.clip(goal - pad.axes[0], -0.1, 0.1)))
        for axis, words in ((1, "THROTTLE"), (2, "BRAKE")):
            pressed = (
                words in asked.text and 0.1 < (now_s - asked_s) % (2 * patience_s) < patience_s
            )
            if pressed or pad.moved[axis]:
                pad.set_axis(axis, 1 if pressed else -1)
        wizard.update(now_s, [pad])
    measured = wizard.result.measured
    assert [(one.rest, one.full) for one in (measured.throttle, measured.brake)] == [(-1, 1)] * 2


def test_a_nudge_that_moves_nothing_keeps_the_known_direction():
    wheel = g29()
    remember_base(with_value(KnownBase.of(wheel), "base", Base(reversed=True)))
    wizard = Wizard(("force",), bind_best([], [wheel], print))
    for step in range(1000):
        wizard.update(step / 100, [wheel])
        wizard.answer("20")
    assert wizard.result.measured.base == Base(peak_torque_nm=20, reversed=True)
    assert "did not move" in wizard.remarks[0]
