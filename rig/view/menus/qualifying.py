"""Two laps alone, the quicker of which sets the driver's place on the grid."""

import bisect
from dataclasses import replace

from rig.drivers.rivals import NAMES
from rig.runs.laps import lap_clock
from rig.simulation.scenario import Scenario
from rig.view.canvas import Canvas
from rig.view.context import Context
from rig.view.menu import Item, Page
from rig.view.menus.options import settings_items
from rig.view.menus.tables import CarRow, draw_table, ordinal

_LAPS = 2  # the first is from a standing start


class Qualifying:
    locked = False

    def __init__(self, race: Scenario) -> None:
        self._race = race

    def begin(self, app: Context) -> None:
        alone = replace(self._race, mode="time-trial", opponents=0, laps=_LAPS, grid=None)
        alone = replace(alone, grand_prix=False, wear=0.0, plan=None, tyres=None)
        app.load(alone.in_fine_weather())  # in which the rivals' laps are timed
        app.session.notices.add("Qualifying: your best valid lap of two sets your place.")
        app.go()

    def update(self, app: Context) -> None:
        if app.is_over and not app.menus.page:
            app.hold(self._grid_page(app))

    def draw(self, app: Context, canvas: Canvas) -> None:
        pass

    def pause_page(self, app: Context, reason: str) -> Page:
        items = [
            Item("Resume", app.go),
            Item("Restart", app.restart),
            Item("End qualifying", lambda: app.hold(self._grid_page(app))),
            *settings_items(app),
            Item("Menu", app.pop),
        ]
        return Page("Qualifying", lambda: items, reason, back=app.go)

    def _grid_page(self, app: Context) -> Page:
        own_s = min((lap.time_s for lap in app.board.laps if lap.valid), default=None)
        times_s: list[float | None] = [*(rivals_s := self._race.field.qualifying_laps_s())]
        place = 1 + (len(rivals_s) if own_s is None else bisect.bisect(rivals_s, own_s))
        times_s.insert(place - 1, own_s)
        race, pole_s = replace(self._race, grid=place), times_s[0] or 0.0
        rows = []
        for number, time_s in enumerate(times_s, 1):
            car = race.field.grid_places.index(number)
            gap = f"+{time_s - pole_s:.3f}" if time_s and number > 1 else ""
            cells = lap_clock(time_s) if time_s else "no time", gap
            rows.append(CarRow(number, car, NAMES[car], cells))

        def start() -> None:
            app.pop()
            app.load(race)
            app.go()

        items = [
            Item("Start the race", start),
            Item("Qualify again", app.restart),
            Item("Menu", app.pop),
        ]
        return Page(
            "The grid",
            lambda: items,
            f"You start {ordinal(place)} of {len(rows)}.",
            lambda canvas: draw_table(canvas, ("Time", "Gap"), rows),
            back=app.pop,
        )
