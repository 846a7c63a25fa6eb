"""The pages for sound, display and HUD."""

from typing import get_args

from audio.spec import CUES
from rig.live.clock import now_s
from rig.settings import DrivingCamera, HudSettings, Quality, TimeOfDay
from rig.sound.schedule import LENGTH_S, check_step
from rig.view.context import Context
from rig.view.menu import Item, Page
from rig.view.menu_items import Editor
from rig.view.menus.controls import controls_page
from rig.view.menus.shakers import shakers_page


def settings_items(app: Context) -> list[Item]:
    pages = {
        "Controls": controls_page,
        "Sound": _audio_page,
        "Display": _display_page,
        "HUD": _hud_page,
    }

    def item(label: str) -> Item:
        return Item(label, lambda: app.menus.open(pages[label](app)))

    return [*map(item, pages)]


def _audio_page(app: Context) -> Page:
    shared = app.session.shared
    app.session.list_audio_devices()

    def checking() -> str:
        elapsed_s = now_s() - shared.sound_check_at_s
        return (
            ", ".join(check_step(elapsed_s))
            if shared.sound_check_at_s and elapsed_s < LENGTH_S
            else ""
        )

    def check() -> None:
        if not app.settings.audio.on:
            app.change("audio.on", True)
        shared.sound_check_at_s = 0.0 if checking() else now_s()

    def leave() -> None:
        shared.sound_check_at_s = 0.0
        app.menus.back()

    def cue_item(edit: Editor, cue: str) -> Item:
        key = f"audio.cues.{cue}"
        hint = "Choose it to switch this cue off or on."
        on = getattr(app.settings.audio.cues, cue).on
        item = edit.number(
            cue.capitalize(), f"{key}.level", (0, 2, 0.1), "{:.0%}" if on else "off", hint
        )
        return item._replace(choose=lambda: app.change(f"{key}.on", not on))

    def items() -> list[Item]:
        edit = Editor(app.settings, app.change)
        devices = {"": "the system's"} | {name: name[:32] for name in app.session.audio_devices}
        return [
            edit.switch("Sound", "audio.on"),
            Item("Sound check", check, checking(), hint="Plays each cue from each side."),
            edit.number("Volume", "audio.volume", (0, 1, 0.05)),
            edit.switch("Boost", "audio.boost", "Louder, but the loudest moments may be limited."),
            edit.choice("Device", "audio.device", devices, app.settings.audio.device),
            edit.choice(
                "Heard through", "audio.headphones", {False: "speakers", True: "headphones"}
            ),
            *(cue_item(edit, cue) for cue in CUES),
            Item("Shakers", lambda: app.menus.open(shakers_page(app)), hint="Bass that you feel."),
            Item("Back", leave),
        ]

    return Page("Sound", items, back=leave)


def _display_page(app: Context) -> Page:
    def items() -> list[Item]:
        edit = Editor(app.settings, app.change)
        display = app.settings.display
        measured = [
            edit.number(
                "Screen's width",
                "display.screen_width_cm",
                (20, 400, 2),
                "{:.0f} cm",
                "Of one screen.",
            ),
            edit.number("Eye to screen", "display.eye_distance_cm", (20, 400, 2), "{:.0f} cm"),
        ]
        chosen = [edit.number("Top to bottom", "display.field_of_view_deg", (15, 90, 1), "{:.0f}°")]
        angle = edit.number("Side screens", "display.side_screen_angle_deg", (0, 90, 5), "{:.0f}°")
        return [
            edit.choice("Camera", "display.camera", get_args(DrivingCamera)),
            edit.choice(
                "Racing line",
                "display.racing_line",
                {"off": "off", "braking": "into corners", "whole": "all round"},
                "From the best lap that is known for this car. A bar marks where it brakes.",
            ),
            edit.number("Seat forwards", "display.seat_forward_cm", (-15, 15, 1), "{:+z.0f} cm"),
            edit.number("Seat up", "display.seat_up_cm", (-10, 10, 1), "{:+z.0f} cm"),
            edit.switch("Steering wheel", "display.steering_wheel", "Hide it if you see your own."),
            edit.switch("Hands", "display.hands", "They are hidden with the steering wheel."),
            edit.switch("Dials", "display.dials", "The instruments in the car itself."),
            edit.switch("Full screen", "display.full_screen"),
            edit.choice("Quality", "display.quality", get_args(Quality)),
            edit.choice("Time of day", "display.time_of_day", get_args(TimeOfDay)),
            edit.choice("Speed in", "display.units", ("km/h", "mph")),
            edit.choice(
                "Field of view", "display.true_to_life", {False: "chosen", True: "true to life"}
            ),
            *(measured if display.true_to_life else chosen),
            edit.switch(
                "Three screens", "display.three_screens", "Stretch the window over all three."
            ),
            *([angle] if display.three_screens else []),
            Item("Headset and stereo", lambda: app.menus.open(_stereo_page(app))),
            Item("Back", app.menus.back),
        ]

    return Page("Display", items)


def _stereo_page(app: Context) -> Page:
    def items() -> list[Item]:
        edit, headset = Editor(app.settings, app.change), app.window.headset
        level = edit.switch("Level horizon", "display.level_horizon", "The car tilts round you.")
        if headset:
            hint = "Look straight ahead, and choose this. F2 does the same."
            own = [Item("Centre the view", headset.centre, hint=hint)]
        else:
            kinds = {"off": "off", "viewer": "for a viewer", "screen": "for a 3-D screen"}
            own = [
                edit.choice("Stereo", "display.stereo", kinds, "For a headset, start with --vr."),
                edit.number("Eyes apart", "display.eyes_apart_mm", (0, 80, 1), "{:.0f} mm"),
            ]
            if app.settings.display.stereo == "screen":
                width_cm = "display.screen_width_cm", (20, 400, 2), "{:.0f} cm"
                own.append(edit.number("Screen's width", *width_cm))
        return [*own, level, Item("Back", app.menus.back)]

    return Page("Headset and stereo", items)


def _hud_page(app: Context) -> Page:
    def items() -> list[Item]:
        edit = Editor(app.settings, app.change)
        parts = HudSettings.model_fields
        switches = [
            edit.switch(part.replace("_", " ").capitalize(), f"hud.{part}") for part in parts
        ]
        return [*switches, Item("Back", app.menus.back)]

    return Page("HUD", items)
