"""The ordinary ways to use the window: a drive set up by flags, the menu, and a single page."""

from collections.abc import Callable

from rig.base.errors import InputError
from rig.live.run_state import RunState
from rig.runs.rebuild import scenario_of
from rig.runs.resuming import open_race
from rig.settings import DrivingSettings
from rig.simulation.scenario import Scenario
from rig.view.canvas import Canvas
from rig.view.context import Context
from rig.view.lap_board import ghost_from
from rig.view.menu import Page
from rig.view.menus.home import home_page
from rig.view.menus.offers import Offers
from rig.view.menus.results import results_page
from rig.view.menus.scenarios import scenario_from


class DriveMode:
    """A drive that starts at once, and ends with its scenario."""

    locked = False

    def __init__(self, scenario: Scenario, ghost: str | None = None) -> None:
        self._scenario, self._offers = scenario, Offers()
        self._chased = ghost_from(ghost, scenario.circuit) if ghost else None

    def begin(self, app: Context) -> None:
        app.load(self._scenario)
        app.go()

    def update(self, app: Context) -> None:
        if app.session.scenario and app.session.scenario.circuit is self._scenario.circuit:
            app.board.chased = self._chased
        if app.session.run_state == RunState.OVER:
            app.pop()
        elif not (app.window.offscreen or self._scenario.autopilot):
            self._offers.make(app, self.pause_page)

    def draw(self, app: Context, canvas: Canvas) -> None:
        pass

    def pause_page(self, app: Context, reason: str) -> Page:
        return home_page(app, reason, from_menu=False)


class ResumeMode(DriveMode):
    """A drive that carries on an unfinished race."""

    def __init__(self, name: str) -> None:
        run = open_race(name)
        self._folder = run.folder
        super().__init__(scenario_of(run))

    def begin(self, app: Context) -> None:
        app.resume_race(str(self._folder))


class MenuMode(DriveMode):
    """A visit that begins at the menu, with what was driven last time."""

    def __init__(self, driving: DrivingSettings) -> None:
        self._complaint = ""
        try:
            scenario = scenario_from(driving)
        except InputError as error:
            scenario = scenario_from(DrivingSettings())
            self._complaint = str(error)
        super().__init__(scenario)

    def begin(self, app: Context) -> None:
        app.load(self._scenario)
        app.hold(self.pause_page(app, ""))
        if self._complaint:
            app.session.notices.add(self._complaint)

    def update(self, app: Context) -> None:
        if app.is_over and not app.menus.page:
            app.hold(self.pause_page(app, ""))
            app.menus.open(results_page(app))
        self._offers.make(app, self.pause_page)

    def pause_page(self, app: Context, reason: str) -> Page:
        return home_page(app, reason, from_menu=True)


class PageMode:
    """One page, shown with no car until it is closed."""

    locked = False

    def __init__(self, make_page: Callable[[Context], Page]) -> None:
        self._make_page, self._opened = make_page, False

    def begin(self, app: Context) -> None:
        pass

    def update(self, app: Context) -> None:
        if self._opened and not app.menus.page:
            app.pop()
        elif not self._opened:
            app.session.request_devices()
            if app.session.device_snapshot:
                self._opened = True
                app.hold(self._make_page(app))

    def draw(self, app: Context, canvas: Canvas) -> None:
        pass

    def pause_page(self, app: Context, reason: str) -> Page:
        return self._make_page(app)
