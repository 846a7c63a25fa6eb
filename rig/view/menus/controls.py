"""The pages that check the controllers at a glance, and shape their response and force."""

from collections.abc import Iterator
from functools import partial

from calibration.actions import ACTIONS
from calibration.presets import other_layouts
from calibration.profile import Profile
from calibration.shaping import pedal_shape, steering_shape
from calibration.wizard import CONTROLS
from rig.base.shell import with_own_command
from rig.view.canvas import AMBER, GREY, Canvas
from rig.view.context import Context
from rig.view.menu import ASIDE, Item, Page
from rig.view.menu_items import Editor
from rig.view.menus.force import force_page
from rig.view.menus.gauges import draw_bound_controls, draw_curves
from rig.view.menus.profiles import CHECK, ProfileEditor, binding_of, keep_profile
from rig.view.menus.wizard import wizard_page
from rig.view.peak_page import peak_page

# Each is a span, and the pattern that shows a value
_DEAD_ZONE = (0, 0.25, 0.005), "{:.1%}"
_SATURATION = (0.3, 1, 0.02), "{:.0%}"
_CURVE = (0.3, 3, 0.1), "{:.1f}"


def controls_page(app: Context) -> Page:
    session, open_page = app.session, app.menus.open

    def items() -> list[Item]:
        calibrate = Item(
            "Calibrate", lambda: open_page(wizard_page(app)), hint="It takes about a minute."
        )
        if not (binding := binding_of(app)):
            return [CHECK, calibrate, Item("Back", app.menus.back)]
        others = [
            Item("Try the other layout", partial(keep_profile, app, other), hint=other.name)
            for other in other_layouts(binding)
        ]
        return [
            CHECK,
            calibrate,
            Item("Redo one control", lambda: open_page(_redo_page(app))),
            *others,
            Item("Response", lambda: open_page(_response_page(app))),
            Item("Force feedback", lambda: open_page(force_page(app))),
            *_peak_items(app),
            Item("Back", app.menus.back),
        ]

    def aside(canvas: Canvas) -> None:
        session.request_devices()
        if status := session.status:
            words = with_own_command(f"{status.controls} {status.force}")
            wrap = canvas.width - ASIDE - 40
            canvas.text(ASIDE, 40, words, 22, GREY if status.named else AMBER, wrap=wrap)
        if binding := binding_of(app):
            draw_bound_controls(canvas, binding, 130)

    return Page("Controls", items, aside=aside, tests_controls=True)


def _peak_items(app: Context) -> list[Item]:
    """Returns the row that shows the base's peak and changes it; none for a wheel with no motor."""
    if not (known := app.session.status and app.session.status.known_base):
        return []
    peak_nm = known.peak_nm
    value = f"{peak_nm:g} N·m" if peak_nm else "not confirmed"
    return [Item("Peak torque", lambda: app.menus.open(peak_page(app, known)), value)]


def _redo_page(app: Context) -> Page:
    def item(control: str) -> Item:
        label = "DRS" if control == "drs" else control.replace("_", " ").capitalize()
        hint = f"The button for {ACTIONS[control].purpose}." if control in ACTIONS else ""
        return Item(label, lambda: app.menus.open(wizard_page(app, (control,))), hint=hint)

    return Page("Redo one control", lambda: [*map(item, CONTROLS), Item("Back", app.menus.back)])


def _response_page(app: Context) -> Page:
    editor = ProfileEditor(app)

    def items() -> list[Item]:
        shaping = _response_items(app, editor.preferences(), editor.profile)
        return [CHECK, *shaping, Item("Back", app.menus.back)]

    def aside(canvas: Canvas) -> None:
        app.session.request_devices()
        if now := binding_of(app):
            draw_bound_controls(canvas, now, 30)
            draw_curves(canvas, now.named.profile, now.raw, 400)

    return Page("Response", items, aside=aside, tests_controls=True)


def _response_items(app: Context, edit: Editor, profile: Profile) -> Iterator[Item]:
    measured, liked, scenario = profile.measured, profile.preferences, app.session.scenario
    own_ratio = scenario.car.chassis.steering_ratio if scenario else 10
    dead_zone, _, curve = steering_shape(measured.steering, liked.steering)
    hint = "Hand angle to road wheel's."
    yield edit.number("Steering ratio", "steering.ratio", (2, 40, 0.5), "{:g}:1", hint, own_ratio)
    yield edit.number("Steering dead zone", "steering.dead_zone", *_DEAD_ZONE, "", dead_zone)
    yield edit.number("Steering curve", "steering.curve", *_CURVE, "1 is straight.", curve)
    for name, pedal in measured.pedals().items():
        dead_zone, saturation, _ = pedal_shape(pedal, getattr(liked, name))
        label = name.capitalize()
        hint = "Left alone, it follows the measured noise."
        yield edit.number(f"{label} dead zone", f"{name}.dead_zone", *_DEAD_ZONE, hint, dead_zone)
        hint = "Lower it to need less travel, or less force on a load cell."
        yield edit.number(f"{label} full at", f"{name}.saturation", *_SATURATION, hint, saturation)
        hint = "Above 1 is gentler at first."
        yield edit.number(f"{label} curve", f"{name}.curve", *_CURVE, hint)
