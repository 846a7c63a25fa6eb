"""The first page, and choosing what to drive."""

import functools
from collections.abc import Iterator
from typing import get_args

from rig.base import folders
from rig.base.errors import InputError
from rig.live.run_state import RunState
from rig.runs.bests import best_path, read_best
from rig.runs.laps import lap_clock
from rig.settings import FIRST_TRACK, DrivingSettings
from rig.simulation.scenario import Scenario
from rig.view.canvas import GREY, PURPLE, RED, Canvas
from rig.view.context import Context
from rig.view.menu import ASIDE, Item, Page
from rig.view.menu_items import Editor
from rig.view.menus.coaching import coaching_item
from rig.view.menus.garage import garage_page
from rig.view.menus.options import settings_items
from rig.view.menus.qualifying import Qualifying
from rig.view.menus.quick_test import begin_quick_test
from rig.view.menus.race_rows import tyre_items
from rig.view.menus.results import replays_page
from rig.view.menus.saved_races import saved_races_item
from rig.view.menus.scenarios import scenario_from, suggested_difficulty
from rig.view.menus.weather import weather_items
from rig.view.track_map import TrackMap
from rig.world.modes import EASIEST, HARDEST, MOST_OPPONENTS, Mode

_KEYS = """Arrows or WASD drive; E and Q shift; B reverses; R puts the car back; \
C camera; Z and X look aside; M sound; H hides the HUD; Backspace restarts; Esc pauses."""
_SAVE_HINT = "A race is saved however you leave it. Saved races, on this page, carries it on."
_QUICK_HINT = "Ten minutes on a short circuit, with sound and without, and then your result."


def home_page(app: Context, reason: str, from_menu: bool) -> Page:
    """Returns the first page. What flags have set up starts as it is, with no qualifying."""
    session, open_page = app.session, app.menus.open

    def drive() -> None:
        scenario = session.scenario
        if from_menu and scenario and _needs_qualifying(scenario) and not session.ticks_in_all:
            app.push(Qualifying(scenario))
        elif session.run_state == RunState.OVER:
            app.restart()
        else:
            app.go()

    saved_races = functools.cache(lambda _: saved_races_item(app))  # once for each run

    def items() -> list[Item]:
        under_way, scenario = _under_way(app), session.scenario
        saves = under_way and scenario and scenario.can_be_resumed
        return [
            Item("Resume" if under_way else "Drive", drive, hint=_KEYS),
            *([Item("Restart", app.restart)] if under_way else []),
            *saved_races(scenario),
            Item("Track, car and rivals", lambda: open_page(scenario_page(app))),
            *settings_items(app),
            *coaching_item(app),
            Item("Replays", lambda: open_page(replays_page(app))),
            Item("Does sound help you?", lambda: begin_quick_test(app), hint=_QUICK_HINT),
            Item("Save and quit", session.ask_to_end, hint=_SAVE_HINT)
            if saves
            else Item("Quit", session.ask_to_end),
        ]

    return Page("Apex Rig", items, reason, back=lambda: drive() if session.ticks_in_all else None)


def _needs_qualifying(scenario: Scenario) -> bool:
    return scenario.mode == "race" and scenario.opponents > 0 and scenario.grid is None


def _under_way(app: Context) -> bool:
    return app.session.ticks_in_all > 0 and app.session.run_state != RunState.OVER


def scenario_page(app: Context) -> Page:
    at_first: DrivingSettings | None = app.settings.driving

    @functools.lru_cache(maxsize=1)
    def preview(driving: DrivingSettings) -> tuple[Scenario, TrackMap, str] | str:
        try:
            scenario = scenario_from(driving)
            best = read_best(best_path(scenario))
        except InputError as error:
            return str(error)
        best_clock = lap_clock(best.time_s) if best else "none yet"
        return scenario, TrackMap(scenario.circuit.road), best_clock

    def start() -> None:
        if not isinstance(ready := preview(app.settings.driving), str):
            app.show_waiting("Building the circuit…")
            if _needs_qualifying(ready[0]):
                app.push(Qualifying(ready[0]))
            else:
                app.load(ready[0])
                app.go()

    def open_garage() -> None:
        nonlocal at_first
        if not isinstance(preview(app.settings.driving), str):
            app.show_waiting("Working out the ideal lap…")
            app.menus.open(garage_page(app, preview.cache_clear))
            at_first = None  # a set-up may change under the same name

    def leave() -> None:
        """Loads the new choices, unless a run is under way that could be resumed."""
        ready = preview(app.settings.driving)
        if app.settings.driving != at_first and not (isinstance(ready, str) or _under_way(app)):
            app.load(ready[0])
        app.menus.back()

    def race_items(edit: Editor) -> Iterator[Item]:
        driving, ready = app.settings.driving, preview(app.settings.driving)
        suggested = EASIEST if isinstance(ready, str) else suggested_difficulty(ready[0])
        hint = f"Their pace, as a percentage of a very good lap's. We suggest {suggested} for you."
        span = EASIEST, HARDEST, 1
        yield edit.number("Difficulty", "driving.difficulty", span, "{}", hint, suggested)
        if driving.mode == "race":
            places = {0: "by qualifying"} | {n: str(n) for n in range(1, driving.opponents + 2)}
            yield edit.choice("Grid", "driving.grid", places)

    def gear_items(edit: Editor) -> Iterator[Item]:
        driving, ways = app.settings.driving, ("automatic", "paddles", "manual")
        now = 2 if driving.manual else int(driving.paddles)

        def adjust(step: int) -> None:
            for way in ways[1:]:
                app.change(f"driving.{way}", way == ways[(now + step) % len(ways)])

        hint = "Manual has a clutch, neutral and a lever, and can stall. An electric car has none."
        yield Item("Gears", None, ways[now], adjust, hint)
        if driving.manual:
            hint = "Works the clutch for you, so that the engine never stalls."
            yield edit.switch("Clutch aid", "driving.auto_clutch", hint)
            yield edit.switch("Blip aid", "driving.auto_blip", "Matches the revs on a downshift.")

    def items() -> Iterator[Item]:
        edit, mode = Editor(app.settings, app.change), app.settings.driving.mode
        has_rivals = app.settings.driving.opponents > 0 and mode != "time-trial"
        yield Item("Start", start, hint="A new run, with these choices.")
        hint = "`rig track import` and `get` add more."
        yield edit.choice("Track", "driving.track", tracks, hint)
        yield edit.choice("Car", "driving.car", cars)
        hint = "A time trial has a ghost of your best lap."
        yield edit.choice("Mode", "driving.mode", get_args(Mode), hint)
        if mode != "time-trial":
            yield edit.number("Rivals", "driving.opponents", (0, MOST_OPPONENTS, 1), "{}")
        if mode == "race":
            hint = "A race on an open road is always one lap."
            yield edit.number("Laps", "driving.race_laps", (1, 200, 1), "{}", hint)
        if has_rivals:
            yield from race_items(edit)
        if mode == "race" and not isinstance(ready := preview(app.settings.driving), str):
            yield from tyre_items(edit, ready[0])
        yield from weather_items(app, edit)
        yield edit.switch("ABS", "driving.abs")
        yield edit.switch("Traction control", "driving.traction_control")
        hint = "Keeps engine braking from spinning the car."
        yield edit.switch("Overrun control", "driving.overrun_control", hint)
        yield from gear_items(edit)
        if has_rivals:
            yield edit.choice("Rivals drive", "driving.rival_car", rival_cars)
        yield Item("Garage", open_garage, hint="Wings, suspension, differentials, brakes and aids.")
        yield Item("Back", leave)

    def aside(canvas: Canvas) -> None:
        ready = preview(app.settings.driving)
        width = canvas.width - ASIDE - 40
        if isinstance(ready, str):
            canvas.text(ASIDE, 120, ready, 22, RED, wrap=width)
            return
        scenario, outline, best = ready
        canvas.text(ASIDE, 34, scenario.circuit.spec.name, 38, heavy=True)
        canvas.text(
            ASIDE, 80, f"{scenario.circuit.length_m / 1000:.3f} km · {scenario.car.name}", 22, GREY
        )
        canvas.text(ASIDE, 108, f"Personal best: {best}", 22, PURPLE)
        outline.draw(canvas, ASIDE + width / 2 - 230, 160, 460)
        canvas.text(ASIDE, canvas.height - 60, scenario.circuit.spec.credit, 16, GREY, wrap=width)

    tracks, cars = (sorted(folders.catalogue(kind)) for kind in ("tracks", "cars"))
    tracks.sort(key=lambda name: name != FIRST_TRACK)
    rival_cars = {"": "the same"} | {name: name for name in cars}
    return Page("Track, car and rivals", lambda: list(items()), aside=aside, back=leave)
