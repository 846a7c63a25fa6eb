"""The page that says where the session's best lap lost most time, and why."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from rig.base import folders
from rig.base.errors import InputError, RigError
from rig.base.records import Floats
from rig.live.clock import now_s
from rig.runs.laps import lap_clock
from rig.runs.recording import Recording
from rig.view.canvas import AMBER, FAINT, GREEN, GREY, RED, WHITE, Canvas
from rig.view.context import Context
from rig.view.menu import ASIDE, Item, Page

if TYPE_CHECKING:  # they are slow to import, and the window must open without them
    from rig.logs.coaching import Advice
    from rig.logs.comparison import Comparison

_RECORDED_WITHIN_S, _LEAD_IN_S = 3.0, 2.0
_CARD, _MAP, _PART_ROW = 196, 120, 21


def present_run(app: Context) -> Recording:
    """Returns the run under way, once the recorder has caught up."""
    race, until_s = app.session.resumed, now_s() + _RECORDED_WITHIN_S
    folder = race.folder if race else app.session.folders.current
    assert folder
    while len(run := Recording(folder)) < app.session.ticks_in_all and now_s() < until_s:
        app.session.poll(0.05)
    return run


def coaching_item(app: Context) -> list[Item]:
    """Returns the row that opens the page; none until a lap has been driven."""

    def open_page() -> None:
        app.show_waiting("Looking at your laps…")
        app.menus.open(_Coach(app).page())

    hint = "The three corners that cost you most, and why."
    return [Item("Coaching", open_page, hint=hint)] if app.board.laps else []


class _Coach:
    def __init__(self, app: Context) -> None:
        from rig.optimise.references import AUTOPILOT, OPTIMISED, OWN_BEST, References

        assert app.session.scenario
        self._app, self._run = app, present_run(app)
        self._references = References(app.session.scenario)
        recorded, self._unmade = self._references.recorded, OPTIMISED
        is_past_best = OWN_BEST in recorded and recorded[OWN_BEST].folder != self._run.folder
        self._compare(
            OWN_BEST if is_past_best else OPTIMISED if OPTIMISED in recorded else AUTOPILOT
        )

    def page(self) -> Page:
        return Page("Coaching", self._items, aside=self._aside)

    def _compare(self, name: str) -> None:
        from rig.logs.coaching import advise
        from rig.logs.comparison import compare_laps

        self._name, self._problem = name, ""
        self._comparison: Comparison | None = None
        self._advice: list[Advice] = []
        if self._needs_optimising:
            self._problem = "There is no optimised lap yet for this car here."
            return
        try:
            self._comparison = compare_laps(self._references.open(name), self._run, None, None)
        except (InputError, RigError) as error:
            self._problem = str(error)
            return
        self._advice = advise(self._comparison, lap=1)

    @property
    def _needs_optimising(self) -> bool:
        return self._name == self._unmade and self._name not in self._references.recorded

    def _items(self) -> list[Item]:
        names = self._references.names

        def change(way: int) -> None:
            self._compare(names[(names.index(self._name) + way) % len(names)])

        hint = f"A logger's file can be chosen too, once it is in {folders.home() / 'logs'}."
        work_out = Item("Work it out", self._optimise, hint="It takes about half a minute.")
        return [
            Item("Against", None, self._name, change, hint),
            *([work_out] if self._needs_optimising else []),
            *(
                Item(f"Watch corner {one.corner}", functools.partial(self._watch, one))
                for one in self._advice
            ),
            Item("Back", self._app.menus.back),
        ]

    def _optimise(self) -> None:
        def progress(done: int, total: int) -> None:
            self._app.session.poll()
            self._app.show_waiting(f"Learning the circuit: {done / total:.0%}")

        progress(0, 1)
        try:
            self._references.optimise(progress)
        except (InputError, RigError) as error:
            self._problem = str(error)
        else:
            self._compare(self._name)

    def _watch(self, advice: "Advice") -> None:
        assert self._comparison
        own = self._comparison.laps[1]
        from_m = advice.from_m if advice.from_m < advice.to_m or advice.corner > 1 else 0
        into_s = np.interp(from_m, self._comparison.distance_m, own.traces["lap_time_s"])
        rows = self._run.rows_of(own.lap)  # whose clock jumps at each cone
        start_s = float(np.interp(into_s, rows["lap_time_s"], rows["time_s"])) - _LEAD_IN_S
        self._app.watch(self._run, max(start_s, 0.0), on_television=False)

    def _aside(self, canvas: Canvas) -> None:
        width = canvas.width - ASIDE - 40
        if not self._comparison:
            canvas.text(ASIDE, 120, self._problem, 22, AMBER, wrap=width)
            return
        good, own = (lap.lap for lap in self._comparison.laps)
        canvas.text(ASIDE, 30, f"Your lap {own.lap}: {lap_clock(own.time_s)}", 26, AMBER)
        theirs = f"{self._name[:1].upper()}{self._name[1:28]}: {lap_clock(good.time_s)}"
        canvas.text(ASIDE + width, 30, theirs, 26, GREEN, 1)
        if self._comparison.weather:
            words = (
                "These laps were driven in different weather, so not all of this is yours to gain."
            )
            canvas.text(ASIDE, 62, words, 16, AMBER)
        if not self._advice:
            words = "No corner cost you time."
            if own.time_s > good.time_s + 0.1:
                words += " The time went at the start, or a little everywhere."
            canvas.text(ASIDE, 120, words, 22, wrap=width)
        for number, advice in enumerate(self._advice):
            self._card(canvas, advice, 84 + _CARD * number, width)

    def _card(self, canvas: Canvas, advice: "Advice", y: float, width: float) -> None:
        assert self._comparison
        display, along_m = self._app.settings.display, self._comparison.distance_m
        canvas.box(ASIDE, y, width, 1, FAINT)
        canvas.text(ASIDE, y + 8, advice.title, 26, heavy=True)
        canvas.text(ASIDE + width, y + 10, f"{advice.lost_s:.2f} s lost", 24, RED, 1)
        sentence = advice.sentence(display.per_mps, display.units)
        canvas.text(ASIDE, y + 42, sentence, 19, WHITE, wrap=width)

        start, stop = np.searchsorted(along_m, (advice.from_m, advice.to_m)).tolist()
        zone = self._comparison.steps(start, start + max((stop - start) % (len(along_m) - 1), 1))
        top, parts_x = y + 82, ASIDE + _MAP + 24
        self._map(canvas, zone, ASIDE, top)
        _parts(canvas, advice, parts_x, top, 0.3 * width)
        self._speeds(canvas, zone, parts_x + 0.3 * width + 50, top, ASIDE + width)

    def _map(self, canvas: Canvas, zone: Floats, x: float, y: float) -> None:
        """Draws the lap, with the corner and the straight before it picked out."""
        assert self._comparison
        traces = self._comparison.laps[1].traces
        points = np.column_stack([traces["x_m"], -traces["y_m"]])
        points -= points.min(axis=0)
        room = np.array([_MAP, 5 * _PART_ROW])
        points *= (room / points.max(axis=0).clip(1)).min()
        points += (x, y) + (room - points.max(axis=0)) / 2
        canvas.line(points[:: len(points) // 200 + 1], GREY, 1.5)
        canvas.line(points[zone[:: len(zone) // 60 + 1]], RED, 4)
        canvas.dot(points[0, 0], points[0, 1], 3, WHITE)

    def _speeds(self, canvas: Canvas, zone: Floats, x: float, y: float, right: float) -> None:
        assert self._comparison
        display = self._app.settings.display
        speeds = np.array([lap.traces["speed_mps"][zone] for lap in self._comparison.laps])
        low, high = speeds.min(), speeds.max()
        for speed, down in ((high, 0), (low, 84)):
            canvas.text(x - 8, y + down, f"{speed * display.per_mps:.0f}", 16, GREY, 1)
        canvas.text(x - 8, y + 42, display.units, 16, GREY, 1)
        across = np.linspace(x, right, len(zone))
        for trace, ink in zip(speeds, (GREEN, AMBER)):
            down = y + 96 - 88 * (trace - low) / max(high - low, 1)
            canvas.line(np.column_stack([across, down]), ink, 2.5)


def _parts(canvas: Canvas, advice: "Advice", x: float, y: float, width: float) -> None:
    """Draws each part of the loss as a figure and a bar, the largest in red."""
    most_s = max(map(abs, advice.parts_s))
    for row, (name, part_s) in enumerate(advice.parts_s._asdict().items()):
        top, is_largest = y + _PART_ROW * row, name == advice.part
        canvas.text(x, top, name.capitalize(), 16, WHITE if is_largest else GREY)
        canvas.text(x + 112, top, f"{part_s:z.2f}", 16, WHITE if is_largest else GREY, 1)
        fill = RED if is_largest else GREY if part_s > 0 else GREEN
        canvas.box(x + 120, top + 5, (width - 120) * abs(part_s) / most_s, 10, fill)
