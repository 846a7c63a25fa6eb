"""The quick test in the window: what it will be, the drive, and its result."""

from pathlib import Path

from rig.live.clock import now_s
from rig.live.run_state import RunState
from rig.settings import QUICK_TRACK
from rig.study.quick.forecast import SITTING_S, forecast, is_time_up
from rig.study.quick.result import QuickResult, pairs_of
from rig.study.quick.sittings import WARM_UP_LAPS, Series, has_sound
from rig.view.canvas import AMBER, GREY, WHITE, Canvas
from rig.view.context import Context
from rig.view.menu import Item, Page
from rig.view.menus.coaching import present_run
from rig.view.menus.offers import Offers
from rig.view.menus.quick_test_pictures import HOW_IT_GOES, draw_forecast, draw_result
from rig.view.menus.scenarios import scenario_from

_TITLE = "Sound test"
_SOUND_WITHIN_S = 2.0
_AFRESH_HINT = "For another driver. The sittings so far are kept, but no longer added to."


class QuickTest:
    """The mode in which the sound changes at the line. Unless `at_once`, it begins with a page."""

    locked = True

    def __init__(self, series: Series, seed: int | None = None, at_once: bool = False) -> None:
        self.series, self._chosen_seed, self._at_once = series, seed, at_once
        self._offers = Offers()
        self._seed: int | None = None  # while a sitting is under way
        self._run: Path | None = None
        self._heard_s = 0.0
        self._take_stock()

    def begin(self, app: Context) -> None:
        if self._at_once:
            self._drive(app)
        else:
            app.hold(self._first_page(app))

    def update(self, app: Context) -> None:
        if self._seed is None:
            return
        scenario, session = self.series.scenario, app.session
        if not (app.window.offscreen or scenario.autopilot):
            self._offers.make(app, self.pause_page)
        if not self._run and (run := session.folders.current):
            self._run = run
            self.series.begin(run, self._seed)
        laps_s = [lap.driven_s for lap in app.board.laps]
        if (is_heard := has_sound(self._seed, len(laps_s) + 1)) != app.settings.audio.on:
            app.override("audio.on", is_heard)
        if session.shared.audio_on or not (is_heard and session.ticks):
            self._heard_s = now_s()
        has_own_end = scenario.laps or scenario.seconds
        if app.is_over or (not has_own_end and is_time_up(laps_s, self._driven_s(app))):
            self._conclude(app)

    def draw(self, app: Context, canvas: Canvas) -> None:
        if self._seed is None or app.menus.page:
            return
        lines = [(self._progress(app), WHITE if app.settings.audio.on else GREY)]
        if self._at_once and app.frame and not app.frame.row.lap:
            lines.insert(0, (f"{HOW_IT_GOES} {self.forecast.length} {self.forecast.reach}", WHITE))
        if now_s() > self._heard_s + _SOUND_WITHIN_S:
            lines.append(("There is no sound. Check the sound device.", AMBER))
        y = 150.0
        for words, ink in lines:
            y = canvas.banner(y, words, 18, ink)

    def pause_page(self, app: Context, reason: str) -> Page:
        items = [
            Item("Resume", app.go, hint="A pair of laps with a pause in it is left out."),
            Item(
                "End, and see the result",
                lambda: self._conclude(app),
                hint="Every whole pair counts.",
            ),
        ]
        return Page(_TITLE, lambda: items, reason, back=app.go)

    def _take_stock(self) -> None:
        sittings = self.series.sittings(ended=self._run)
        self.result = QuickResult(sittings, self.series.is_simulated)
        self.forecast = forecast(self.series.scenario, pairs_of(sittings))

    def _drive(self, app: Context) -> None:
        self._seed, self._run = self.series.next_seed(self._chosen_seed), None
        app.override("audio.on", True)
        app.load(self.series.scenario, quick_test_seed=self._seed)
        self._heard_s = now_s()
        app.go()

    def _conclude(self, app: Context) -> None:
        self._seed = None
        if app.session.run_state == RunState.RUNNING:
            app.session.act("pause")
        app.show_waiting("Comparing your laps…")
        if self._run:
            present_run(app)
        self._take_stock()
        app.hold(self._result_page(app))
        if self._at_once and (app.window.offscreen or self.series.scenario.autopilot):
            app.pop()

    def _driven_s(self, app: Context) -> float:
        """Returns the time since the car first crossed the line, as it may wait on the grid."""
        under_way_s = app.frame.row.lap_time_s if app.frame else 0.0
        laps = app.board.laps
        is_behind = laps and app.frame and app.frame.row.laps_done < len(laps)
        return sum(lap.driven_s for lap in laps) + (0.0 if is_behind else under_way_s)

    def _progress(self, app: Context) -> str:
        scenario, counted = self.series.scenario, len(app.board.laps) - WARM_UP_LAPS
        parts = [f"Sound {'on' if app.settings.audio.on else 'off'}"]
        parts.append("warm-up lap" if counted < 0 else f"pair {counted // 2 + 1}")
        if not (scenario.laps or scenario.seconds):
            parts.append(f"{max(round((SITTING_S - self._driven_s(app)) / 60), 1)} min left")
        return " · ".join(parts)

    def _first_page(self, app: Context) -> Page:
        def items() -> list[Item]:
            so_far = [
                Item("Your result so far", lambda: app.hold(self._result_page(app))),
                Item("Start afresh", lambda: self._start_afresh(app), hint=_AFRESH_HINT),
            ]
            hint = "The car and its aids are those under Track, car and rivals."
            start = Item("Start", lambda: self._drive(app), hint=hint)
            return [start, *(so_far if self.result.pairs else []), self._way_out(app)]

        def aside(canvas: Canvas) -> None:
            draw_forecast(canvas, self.series.scenario, self.forecast)

        return Page(_TITLE, items, aside=aside, back=app.pop)

    def _result_page(self, app: Context) -> Page:
        def items() -> list[Item]:
            return [
                Item("Another sitting", lambda: self._drive(app), hint=self.forecast.reach),
                Item("Start afresh", lambda: self._start_afresh(app), hint=_AFRESH_HINT),
                self._way_out(app),
            ]

        def aside(canvas: Canvas) -> None:
            draw_result(canvas, self.series.scenario, self.result)

        return Page(_TITLE, items, aside=aside, back=lambda: None)

    def _way_out(self, app: Context) -> Item:
        return Item("Quit" if self._at_once else "Menu", app.pop)

    def _start_afresh(self, app: Context) -> None:
        def confirmed() -> None:
            self.series.start_afresh()
            self._take_stock()
            app.hold(self._first_page(app))

        items = [Item("Keep adding to it", app.menus.back), Item("Start afresh", confirmed)]
        app.menus.open(Page(_TITLE, lambda: items, "Your result so far will be set aside."))


def begin_quick_test(app: Context) -> None:
    """Opens the test from the menu, with the driver's own car and aids on a dry, short circuit."""
    app.show_waiting("Building the circuit…")
    alone = {"track": QUICK_TRACK, "mode": "practice", "opponents": 0, "shower": ""}
    scenario = scenario_from(app.settings.driving.model_copy(update=alone)).in_fine_weather()
    app.push(QuickTest(Series(scenario, app.settings.audio)))
