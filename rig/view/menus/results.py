"""What a session came to, and the recordings that can be watched."""

import functools
from collections import deque
from collections.abc import Callable
from datetime import datetime

from rig.base.words import plural
from rig.drivers.rivals import NAMES
from rig.runs.laps import lap_clock
from rig.runs.listing import RunSummary, list_runs
from rig.runs.race_story import race_story
from rig.runs.recording import Recording
from rig.runs.results import HEADINGS, standings
from rig.view.canvas import Canvas
from rig.view.context import Context
from rig.view.menu import Item, Page
from rig.view.menus.coaching import coaching_item, present_run
from rig.view.menus.race_charts import draw_lap_chart, draw_stints
from rig.view.menus.tables import CarRow, draw_table, ordinal

_REPLAY_HINT = (
    "Paddles change the car, steering seeks, the throttle changes camera, the brake ends."
)
_VIEW_HINT = "The lap chart has each car's place on the road, with a ring at each stop."
_MOST_REPLAYS = 100


def results_page(app: Context) -> Page:
    scenario, frame = app.session.scenario, app.frame
    assert scenario
    assert frame
    table = standings(frame.cars, scenario.field.grid_places) if scenario.opponents else []

    cars = [CarRow(one.position, one.car, one.name, one.cells(table[0])) for one in table]
    story = functools.cache(lambda: race_story(present_run(app)))

    def draw_laps(canvas: Canvas) -> None:
        rows = [
            CarRow(lap.lap, 0, "Lap", (lap_clock(lap.time_s), "" if lap.valid else "invalid"))
            for lap in app.board.laps
        ]
        draw_table(canvas, ("Time", ""), rows)

    views: dict[str, Callable[[Canvas], None]] = (
        {"standings": lambda canvas: draw_table(canvas, HEADINGS, cars)}
        if table
        else {"laps": draw_laps}
    )
    if frame.cars["pit_stops"].any():
        stinted = cars or [CarRow(1, 0, NAMES[0], ())]
        views["stints"] = lambda canvas: draw_stints(canvas, stinted, story())
    if table and frame.cars["laps_done"].max() > 1:
        views["lap chart"] = lambda canvas: draw_lap_chart(canvas, table, story())
    shown = deque(views)

    def items() -> list[Item]:
        view = Item("Show", None, shown[0], lambda way: shown.rotate(-way), _VIEW_HINT)
        return [
            Item("Again", app.restart),
            *([view] if len(views) > 1 else []),
            *coaching_item(app),
            Item("Replay", lambda: app.watch(present_run(app)), hint=_REPLAY_HINT),
            Item("Menu", app.menus.back),
        ]

    note = ""
    if own := next((one for one in table if one.car == 0), None):
        note = f"You finished {ordinal(own.position)} of {len(table)}, "
        note += f"from {ordinal(own.grid)} on the grid."
    return Page("Results", items, note, lambda canvas: views[shown[0]](canvas))


def replays_page(app: Context) -> Page:
    def item(run: RunSummary) -> Item:
        best = f", the best in {lap_clock(run.best_lap_s)}" if run.best_lap_s else ""
        hint = f"{run.car}, {plural(run.laps, 'lap')}{best}. {_REPLAY_HINT}"
        when = f"{datetime.fromisoformat(run.started):%d %b %H:%M}"
        return Item(run.track[:20], lambda: app.watch(Recording(run.run)), when, hint=hint)

    runs = [run for run in list_runs() if run.has_track][: -_MOST_REPLAYS - 1 : -1]
    items = [*map(item, runs), Item("Back", app.menus.back)]
    return Page("Replays", lambda: items, "" if runs else "Every drive is recorded, and kept here.")
