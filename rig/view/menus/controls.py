"""The pages that check the controllers at a glance, and shape their response and force."""

from collections.abc import Callable
from typing import Any

from calibration.binding import Binding, Choice
from calibration.library import save_profile, unused_profile_path
from calibration.presets import as_choice, presets_for
from calibration.profile import PEDALS, Profile
from calibration.shaping import pedal_shape, steering_shape
from calibration.wizard import CONTROLS
from rig.base.errors import InputError
from rig.live.settings import changed
from rig.view.app import App
from rig.view.canvas import AMBER, GREY, Canvas
from rig.view.menus.gauges import draw_controls, draw_curves
from rig.view.menus.items import Editor
from rig.view.menus.menu import ASIDE, Item, Page
from rig.view.menus.wizard import wizard_page

_CHECK = Item("Check", hint="Turn the wheel and press each pedal. Does the picture follow?")


def controls_page(app: App) -> Page:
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
        session.ask_for_survey()
        if status := session.status:
            words = f"{status.controls} {status.force}"
            wrap = canvas.width - ASIDE - 40
            canvas.text(ASIDE, 40, words, 22, GREY if status.choice else AMBER, wrap=wrap)
        if binding := _binding(app):
            draw_controls(canvas, binding.choice.profile.measured.axes(), binding.raw, 130)

    return Page("Controls", items, aside=aside, tests_controls=True)


def _binding(app: App) -> Binding | None:
    return app.session.survey[1] if app.session.survey else None


def _other_layouts(binding: Binding) -> list[Choice]:
    if not (wheel := binding.wheel):
        return []
    axes = [control.axis for control in binding.choice.profile.measured.axes().values()]
    presets = presets_for(wheel)
    others = (as_choice(preset, wheel) for preset in presets if list(preset.axes) != axes)
    return [choice for choice in others if choice and len(presets) > 1]


def _keep(app: App, choice: Choice) -> None:
    """A preset that is changed becomes the driver's own profile."""
    try:
        choice = save_profile(choice.path or unused_profile_path(choice.name), choice.profile)
    except InputError as error:
        app.session.notice(str(error))
    app.session.use_profile(choice)


def _redo_page(app: App) -> Page:
    def item(control: str) -> Item:
        label = control.replace("_", " ").capitalize()
        return Item(label, lambda: app.menus.open(wizard_page(app, (control,))))

    return Page("Redo", lambda: [*map(item, CONTROLS), Item("Back", app.menus.back)])


def _edit_page(
    app: App, title: str, make_items: Callable[[App, Editor, Profile], list[Item]]
) -> Page:
    binding = _binding(app)
    assert binding
    choice = binding.choice._replace(
        path=binding.choice.path or unused_profile_path(binding.choice.name)
    )

    def change(key: str, value: Any) -> None:
        nonlocal choice
        choice = choice._replace(profile=changed(choice.profile, f"preferences.{key}", value))
        _keep(app, choice)

    def items() -> list[Item]:
        edit = Editor(choice.profile.preferences, change)
        return [_CHECK, *make_items(app, edit, choice.profile), Item("Back", app.menus.back)]

    def aside(canvas: Canvas) -> None:
        app.session.ask_for_survey()
        if now := _binding(app):
            draw_controls(canvas, now.choice.profile.measured.axes(), now.raw, 30)
            draw_curves(canvas, now.choice.profile, now.raw, 400)

    return Page(title, items, aside=aside, tests_controls=True)


def _response_items(app: App, edit: Editor, profile: Profile) -> list[Item]:
    measured, liked, outing = profile.measured, profile.preferences, app.session.outing
    own_ratio = outing.car.chassis.steering_ratio if outing else 10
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


def _force_items(app: App, edit: Editor, profile: Profile) -> list[Item]:
    peak_nm = profile.measured.base.peak_torque_nm
    base = f"The base's peak is {peak_nm:g} N·m." if peak_nm else "The base's peak is unknown."
    clipping = f"Lower it if the force often clips: {app.session.panel.clipping:.0%} of late."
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
