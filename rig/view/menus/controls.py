"""The pages that check the controllers at a glance, and shape their response and force."""

from collections.abc import Callable
from typing import Any

from calibration.binding import Binding, NamedProfile
from calibration.library import save_profile, unused_profile_path
from calibration.presets import preset_profile, presets_for
from calibration.profile import PEDALS, Profile
from calibration.shaping import pedal_shape, steering_shape
from calibration.wizard import CONTROLS
from rig.base.dotted import with_value
from rig.base.errors import InputError
from rig.view.canvas import AMBER, GREY, Canvas
from rig.view.context import Context
from rig.view.menu import ASIDE, Item, Page
from rig.view.menu_items import Editor
from rig.view.menus.gauges import draw_controls, draw_curves
from rig.view.menus.wizard import wizard_page

_CHECK = Item("Check", hint="Turn the wheel and press each pedal. Does the picture follow?")


def controls_page(app: Context) -> Page:
    session, open_page = app.session, app.menus.open

    def items() -> list[Item]:
        calibrate = Item(
            "Calibrate", lambda: open_page(wizard_page(app)), hint="It takes about a minute."
        )
        if not (binding := _binding(app)):
            return [_CHECK, calibrate, Item("Back", app.menus.back)]
        others = [
            Item("Try the other layout", lambda other=other: _keep(app, other), hint=other.name)  # type: ignore[misc]
            for other in _other_layouts(binding)
        ]
        return [
            _CHECK,
            calibrate,
            Item("Redo one control", lambda: open_page(_redo_page(app))),
            *others,
            Item("Response", lambda: open_page(_edit_page(app, "Response", _response_items))),
            Item("Force feedback", lambda: open_page(_edit_page(app, "Force", _force_items))),
            Item("Back", app.menus.back),
        ]

    def aside(canvas: Canvas) -> None:
        session.request_devices()
        if status := session.status:
            words = f"{status.controls} {status.force}"
            wrap = canvas.width - ASIDE - 40
            canvas.text(ASIDE, 40, words, 22, GREY if status.named else AMBER, wrap=wrap)
        if binding := _binding(app):
            draw_controls(canvas, binding.named.profile.measured.axes(), binding.raw, 130)

    return Page("Controls", items, aside=aside, tests_controls=True)


def _binding(app: Context) -> Binding | None:
    return app.session.device_snapshot.binding if app.session.device_snapshot else None


def _other_layouts(binding: Binding) -> list[NamedProfile]:
    if not (wheel := binding.wheel):
        return []
    axes = [control.axis for control in binding.named.profile.measured.axes().values()]
    presets = presets_for(wheel)
    others = (preset_profile(preset, wheel) for preset in presets if list(preset.axes) != axes)
    return [named for named in others if named and len(presets) > 1]


def _keep(app: Context, named: NamedProfile) -> None:
    """A preset that is changed becomes the driver's own profile."""
    try:
        named = save_profile(named.path or unused_profile_path(named.name), named.profile)
    except InputError as error:
        app.session.notices.add(str(error))
    app.session.use_profile(named)


def _redo_page(app: Context) -> Page:
    def item(control: str) -> Item:
        label = control.replace("_", " ").capitalize()
        return Item(label, lambda: app.menus.open(wizard_page(app, (control,))))

    return Page("Redo", lambda: [*map(item, CONTROLS), Item("Back", app.menus.back)])


def _edit_page(
    app: Context, title: str, make_items: Callable[[Context, Editor, Profile], list[Item]]
) -> Page:
    binding = _binding(app)
    assert binding
    named = binding.named._replace(
        path=binding.named.path or unused_profile_path(binding.named.name)
    )

    def change(key: str, value: Any) -> None:
        nonlocal named
        named = named._replace(profile=with_value(named.profile, f"preferences.{key}", value))
        _keep(app, named)

    def items() -> list[Item]:
        edit = Editor(named.profile.preferences, change)
        return [_CHECK, *make_items(app, edit, named.profile), Item("Back", app.menus.back)]

    def aside(canvas: Canvas) -> None:
        app.session.request_devices()
        if now := _binding(app):
            draw_controls(canvas, now.named.profile.measured.axes(), now.raw, 30)
            draw_curves(canvas, now.named.profile, now.raw, 400)

    return Page(title, items, aside=aside, tests_controls=True)


def _response_items(app: Context, edit: Editor, profile: Profile) -> list[Item]:
    measured, liked, scenario = profile.measured, profile.preferences, app.session.scenario
    own_ratio = scenario.car.chassis.steering_ratio if scenario else 10
    dead_zone, _, curve = steering_shape(measured.steering, liked.steering)
    items = [
        edit.number(
            "Steering ratio",
            "steering.ratio",
            (2, 40, 0.5),
            "{:g}:1",
            "Hand angle to road wheel's.",
            own_ratio,
        ),
        edit.number(
            "Steering dead zone", "steering.dead_zone", (0, 0.25, 0.005), "{:.1%}", "", dead_zone
        ),
        edit.number(
            "Steering curve", "steering.curve", (0.3, 3, 0.1), "{:.1f}", "1 is straight.", curve
        ),
    ]
    for name in PEDALS:
        dead_zone, saturation, _ = pedal_shape(getattr(measured, name), getattr(liked, name))
        label = name.capitalize()
        noise_hint = "Left alone, it follows the measured noise."
        load_hint = "Lower it to need less travel, or less force on a load cell."
        items += [
            edit.number(
                f"{label} dead zone",
                f"{name}.dead_zone",
                (0, 0.25, 0.005),
                "{:.1%}",
                noise_hint,
                dead_zone,
            ),
            edit.number(
                f"{label} full at",
                f"{name}.saturation",
                (0.3, 1, 0.02),
                "{:.0%}",
                load_hint,
                saturation,
            ),
            edit.number(
                f"{label} curve",
                f"{name}.curve",
                (0.3, 3, 0.1),
                "{:.1f}",
                "Above 1 is gentler at first.",
            ),
        ]
    return items


def _force_items(app: Context, edit: Editor, profile: Profile) -> list[Item]:
    peak_nm = profile.measured.base.peak_torque_nm
    base = f"The base's peak is {peak_nm:g} N·m." if peak_nm else "The base's peak is unknown."
    clipping = f"Lower it if the force often clips: {app.session.shared.clipping:.0%} of late."
    return [
        edit.number("Gain", "force.gain", (0, 2, 0.05), hint=clipping),
        edit.number(
            "Most torque",
            "force.cap_nm",
            (0, 50, 0.5),
            "{:g} N·m",
            f"{base} A strong wheel can break a wrist.",
        ),
        edit.number(
            "Minimum force",
            "force.minimum",
            (0, 0.3, 0.02),
            hint="Overcomes a gear drive's friction.",
        ),
        edit.number("Smoothing", "force.smoothing_ms", (0, 50, 2), "{:g} ms"),
        edit.number("Damping", "force.damping", (0, 1, 0.1)),
        edit.number("Kerbs", "force.kerbs", (0, 1, 0.1)),
        edit.number("Impacts", "force.impacts", (0, 1, 0.1)),
        edit.switch("Invert", "force.invert", "If the wheel pulls away from the centre."),
        edit.number(
            "Updates",
            "force.rate_hz",
            (50, 1000, 50),
            "{:g} Hz",
            "Some drivers choke on more than 200.",
        ),
    ]
