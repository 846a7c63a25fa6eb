"""Joining a profile to the attached devices."""

from types import SimpleNamespace

import pytest

from calibration.binding import Binding, DriverInput
from calibration.profile import Button, Identity
from calibration.profile_store import bind_best
from rig.base.dotted import with_value
from rig.base.errors import InputError
from rig.base.folders import home
from tests.calibration.in_memory import calibrate, device, g29, usual

pytestmark = pytest.mark.usefixtures("on_linux")


def test_axes_that_read_zero_at_first_are_neither_pressed_nor_stored_as_rest():
    wheel = device("a", 0, 0, 0, 0)

    def asleep(now_s):
        if 2 <= now_s < 2.01:
            for axis in (0, 2, 3):
                wheel.set_axis(axis, 0.992)
        return now_s < 2.1

    named = usual(wheel, before=asleep)
    assert named.profile.measured.throttle.rest == pytest.approx(0.992)
    for unread in (0, None, -1):
        assert Binding(named, [device("b", *[unread] * 4)]).read() == (
            pytest.approx(0, abs=1e-9),
            0,
            DriverInput().pedals,
            set(),
        )


def test_devices_keep_their_roles_in_any_order_and_twins_are_told_apart_by_a_movement():
    for usb_id in ("1209:0002", "1209:0001"):
        wheel, pedals = device("a", 0, 1, 1), device("b", 0, 1, 1, usb_id=usb_id)
        named = calibrate(
            [wheel, pedals], (wheel, 0, -1, 1), (pedals, 1, 1, -1), (pedals, 2, 1, -1)
        )
        binding = Binding(named, [pedals, wheel])
        assert bool(binding.question) == (usb_id == wheel.usb_id)
        wheel.set_axis(0, -0.5)
        binding.read()
        pedals.set_axis(1, -1)
        assert (binding.wheel, binding.read().pedals["throttle"]) == (wheel, 1)


def test_a_profile_that_names_a_missing_axis_says_so_and_the_preset_takes_over():
    named = usual(device("a", 1, 0, 0.992, 0.992, usb_id="046d:c262"))
    complaints = []
    smaller = device("b", 0, 1, 1, usb_id="046d:c262")
    with pytest.raises(InputError, match=r"brake.axis: is 3, but Thing has 3 axes.*rig calibrate"):
        Binding(named, [smaller])
    assert bind_best([named], [smaller], complaints.append).named.name == "Logitech G920"
    assert len(complaints) == 1


def test_a_profile_from_another_system_asks_for_calibration(monkeypatch):
    wheel = g29()
    made = bind_best([], [wheel], print).named._replace(path=home() / "mine.toml")
    unmarked = made._replace(profile=with_value(made.profile, "measured.system", None))
    for module in ("presets", "binding"):
        monkeypatch.setattr(f"calibration.{module}.sys", SimpleNamespace(platform="win32"))
    wheel.name += " USB"
    for named in (made, unmarked):
        complaints = []
        assert (
            bind_best([named], [wheel], complaints.append).named.profile.measured.throttle.axis == 1
        )
        assert "calibrated on Linux" in complaints[0]
    pad = device("pad", *[0] * 6, usb_id="2dc8:3106", path="XInput#0")
    assert bind_best([], [pad], print).named.profile.measured.brake.axis == 2


@pytest.mark.parametrize(
    ("action", "role", "pressed"),
    [
        ("pit_box", "wheel", ["pit_box", "up"]),
        ("camera", "wheel", ["camera"]),
        ("centre", "wheel", ["centre"]),
        ("camera", "box", ["up"]),
    ],
)
def test_a_hat_works_the_menus_unless_its_action_has_a_use_there(action, role, pressed):
    wheel = device("g29", 0, 1, 1, 1, usb_id="046d:c24f", hats=1, presses=[0] * 29)
    box, named = device("box", presses=[0] * 32), bind_best([], [wheel], print).named
    devices = named.profile.measured.devices | {"box": Identity.of(box)}
    profile = with_value(named.profile, "measured.devices", devices)
    profile = with_value(profile, "measured.buttons", {action: Button(device=role, button=25)})
    binding = Binding(named._replace(profile=profile), [wheel, box])
    binding.pressed()
    wheel.set_button(25, True, 0)
    assert binding.pressed() == pressed
