"""The clutch, the handbrake and the lever, which a rig may lack, on devices in memory."""

import pytest

from calibration import diagnosis
from calibration.binding import Binding, NamedProfile
from calibration.input_blender import InputBlender, Rack
from calibration.profile import Button
from calibration.profile_store import bind_best
from calibration.wizard import Wizard
from rig.base.records import overlay, zeros
from rig.live.gear_controls import GearControls
from rig.world.state import Inputs
from tests.calibration.in_memory import calibrate, device

pytestmark = pytest.mark.usefixtures("on_linux")


def g29():
    return device("g29", 0, 1, 1, 1, usb_id="046d:c24f", presses=[0] * 25)


def calibrated(controls, devices, act, before=None):
    """Calls `act(wizard, now_s)` before each reading, and returns the profile and its time."""
    wizard, ticks = Wizard(controls, before or bind_best([], devices, print)), 0
    while not wizard.result:
        ticks += 1
        assert ticks < 6000, wizard.prompt
        act(wizard, ticks / 100)
        wizard.update(ticks / 100, devices)
    return NamedProfile("test", wizard.result), ticks / 100


def hold_only(box, *buttons, now_s=0.0):
    for button in box.held ^ set(buttons):
        box.set_button(button, button in buttons, now_s)


@pytest.mark.parametrize(("held", "gear"), [((), 0), ((14,), 3), ((17, 18), -1), ((12, 13), 0)])
def test_the_presets_lever_is_in_the_gate_that_is_held_and_presses_nothing(held, gear):
    binding = bind_best([], [wheel := g29()], print)
    binding.pressed()
    hold_only(wheel, *held)
    assert (binding.read().gear_lever, binding.pressed()) == (gear, [])


def test_a_preset_does_not_wait_for_a_clutch_that_is_not_there():
    wheel = device("a", 0, 0, 1, 1, usb_id="0eb7:0004", axis_names=("X", "Y", "Z", "RZ"))
    wheel.set_axis(0, 0.1)
    assert bind_best([], [wheel], print).named.profile.measured.clutch is None


def tap_the_brake(wheel):
    return lambda _, now_s: wheel.set_axis(3, 1 - min(now_s % 0.6, 0.3) * 4 * (now_s % 0.6 < 0.4))


@pytest.mark.parametrize(("how", "most_s"), [("enter", 0.1), ("brake", 3), ("wait", 46)])
def test_a_skipped_step_keeps_what_it_had(how, most_s):
    wheel = g29()
    acts = {"enter": lambda one, _: one.answer(), "brake": tap_the_brake(wheel)}
    controls = "clutch", "handbrake", "gear_lever"
    named, taken_s = calibrated(controls, [wheel], acts.get(how, lambda *_: None))
    before = bind_best([], [wheel], print).named.profile.measured
    assert (named.profile.measured, taken_s < most_s) == (before, True)


def test_a_throttle_that_is_moved_to_the_clutchs_axis_unsets_the_clutch():
    wheel = g29()
    wizard = Wizard(["throttle"], bind_best([], [wheel], print))
    measured = calibrate([wheel], None, (wheel, 1, 1, -1), None, wizard=wizard).profile.measured
    assert (measured.throttle.axis, measured.clutch) == (1, None)
    assert "clutch, which is now unset" in wizard.remarks[0]


def test_a_handbrake_may_be_a_button_which_then_pulls_it_as_a_key_would():
    wheel = g29()
    named, _ = calibrated(["handbrake"], [wheel], lambda _, t: hold_only(wheel, *[7] * (t > 0.1)))
    assert named.profile.measured.buttons["handbrake"] == Button(device="wheel", button=7)
    blender, driver_input = (
        InputBlender(Rack(1, 10, (1, 1), 1), None),
        Binding(named, [wheel]).read(),
    )
    pulls = [blender.mix(driver_input, (), 0, 0, 0.04)[1]["handbrake"] for _ in range(3)]
    assert pulls == [0.5, 1, 1]


def test_a_lever_may_brush_other_gates_and_a_switch_that_stays_on_is_no_gear():
    wheel, box = g29(), device("box", usb_id="1209:0012", presses=[0] * 10)
    hold_only(box, 9)
    gates, asked_s = {"gear 1": 4, "gear 2": 5, "reverse": 0}, {}

    def act(wizard, now_s):
        gate = wizard.prompt.text.partition(" in ")[2]
        waited_s = now_s - asked_s.setdefault(gate, now_s)
        if gate in gates:
            hold_only(box, 9, 8 if waited_s < 0.2 else gates[gate], now_s=now_s)
        elif gate:
            wizard.answer()

    buttons = calibrated(["gear_lever"], [wheel, box], act)[0].profile.measured.buttons
    found = {name: at.button for name, at in buttons.items() if name.startswith("gear")}
    assert found == {"gear_1": 4, "gear_2": 5, "gear_reverse": 0}


def test_redoing_another_control_keeps_a_shifter_that_is_unplugged():
    wheel, shifter = g29(), device("th8a", usb_id="044f:b660", presses=[0] * 10)
    named = bind_best([], [wheel, shifter], print).named
    after, _ = calibrated(["drs"], [wheel], lambda one, _: one.answer(), Binding(named, [wheel]))
    assert after.profile.measured == named.profile.measured
    assert after.profile.measured.buttons["gear_1"] == Button(device="shifter", button=0)


def test_racing_gear_that_cannot_be_read_is_named_with_the_reason(monkeypatch):
    names = {"event1": "Acme Shifter", "event2": "Acme Handbrake", "event3": "Acme Wheel Mouse"}
    monkeypatch.setattr(diagnosis.evdev, "nodes", lambda: list(names))
    monkeypatch.setattr(diagnosis.evdev, "name_of", names.get)
    monkeypatch.setattr(diagnosis, "_can_open", lambda node: node != "event2")
    shifter, handbrake, _ = diagnosis.advice([g29()])
    assert shifter.startswith("Acme Shifter is left out: it poses as a keyboard")
    assert handbrake == "Acme Handbrake is left out: event2 is closed to you."


def applied(controls, tick=0, lever=0, speed_mps=0.0, **pedals):
    inputs = overlay(Inputs, zeros(Inputs, 1))[0]
    for name, share in pedals.items():
        setattr(inputs, name, share)
    controls.apply(inputs, lever, speed_mps, tick)
    return inputs


def test_a_contact_that_bounces_does_not_drop_the_gear():
    controls = GearControls(is_manual=True, has_auto_clutch=False)
    moments = (0, 3), (5, 0), (6, 3), (30, 0)
    assert [applied(controls, *moment).gear_lever for moment in moments] == [3, 3, 3, 0]


@pytest.mark.parametrize("brake", ["brake", "handbrake"])
def test_with_no_clutch_pedal_a_brake_lets_the_driver_rev_for_a_launch(brake):
    automatic, manual, held = GearControls(False, False), GearControls(True, False), {brake: 1}
    assert applied(automatic, throttle=1, **held).clutch == 1
    assert applied(automatic, speed_mps=5, throttle=1, **held).clutch == 0
    assert applied(manual, throttle=1, **held).clutch == 0


def test_a_clutch_that_has_always_read_as_pressed_does_not_strand_an_automatic():
    controls = GearControls(is_manual=False, has_auto_clutch=False)
    assert [applied(controls, clutch=pedal).clutch for pedal in (1, 0, 1)] == [0, 0, 1]


def test_a_skipped_button_stays_unless_it_is_on_a_wheel_that_was_replaced():
    old, new = g29(), device("new", 0, presses=[0])
    named, _ = calibrated(["shift_up"], [old], lambda wizard, _: wizard.answer())
    assert named.profile.measured.buttons["shift_up"].button == 4

    wizard = Wizard(["steering", "shift_up"], bind_best([], [old], print))

    def skip_the_button(_):
        if wizard.prompt.control == "shift_up":
            wizard.answer()

    replaced = calibrate(
        [old, new], (new, 0, -1, 1), None, None, before=skip_the_button, wizard=wizard
    )
    assert "shift_up" not in replaced.profile.measured.buttons


@pytest.mark.parametrize(("second", "shift_up"), [(4, None), (9, 4)])
def test_a_button_that_is_in_use_is_named_and_moves_only_if_pressed_again(second, shift_up):
    wheel, said = g29(), set()

    def press(wizard, now_s):
        said.add(wizard.prompt.text)
        hold_only(wheel, *{1: [4], 2: [second]}.get(now_s, ()), now_s=now_s)

    buttons = calibrated(["pit_box"], [wheel], press)[0].profile.measured.buttons
    assert "That button is for shifting up" in said
    assert buttons["pit_box"].button == second
    assert getattr(buttons.get("shift_up"), "button", None) == shift_up
