"""The ordinary ways to use the window: a drive set up by flags, a visit, and calibration."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rig.base.errors import InputError
from rig.live.settings import DrivingSettings
from rig.live.shared_status import RunState
from rig.world.scenario import Scenario

if TYPE_CHECKING:  # they need OpenGL, and so a window
    from rig.view.app import App
    from rig.view.menus.menu import Page


class DriveMode:
    """Starts at once, and ends with the scenario."""

    locked = False

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._offered = scenario, False

    def begin(self, app: App) -> None:
        app.load(self._scenario)
        app.go()

    def update(self, app: App) -> None:
        if app.session.run_state == RunState.OVER:
            app.session.ask_to_end()
        elif not (app.window.offscreen or self._scenario.autopilot):
            self._offer_wizard(app)

    def pause_page(self, app: App, reason: str) -> Page:
        from rig.view.menus.home import home_page

        return home_page(app, reason)

    def _offer_wizard(self, app: App) -> None:
        from rig.view.menus.wizard import offer_page

        status = app.session.status
        if status and status.unknown and not self._offered and not app.session.ticks:
            self._offered = True
            app.hold(self.pause_page(app, ""))
            app.menus.open(offer_page(app, status.unknown))


class MenuMode(DriveMode):
    """Begins at the menu, with what was driven last time."""

    def __init__(self, driving: DrivingSettings) -> None:
        from rig.view.menus.scenarios import scenario_from

        self._complaint = ""
        try:
            scenario = scenario_from(driving)
        except InputError as error:
            scenario = scenario_from(DrivingSettings())
            self._complaint = str(error)
        super().__init__(scenario)

    def begin(self, app: App) -> None:
        app.load(self._scenario)
        app.hold(self.pause_page(app, ""))
        if self._complaint:
            app.session.notice(self._complaint)

    def update(self, app: App) -> None:
        from rig.view.menus.home import results_page

        if app.session.run_state == RunState.OVER and not app.menus.page:
            app.hold(self.pause_page(app, ""))
            app.menus.open(results_page(app))
        self._offer_wizard(app)


class PageMode:
    """Shows a page, with no car, until it is closed."""

    locked = False

    def __init__(self, make_page: Callable[[App], Page]) -> None:
        self._make_page, self._opened = make_page, False

    def begin(self, app: App) -> None:
        pass

    def update(self, app: App) -> None:
        if self._opened and not app.menus.page:
            app.session.ask_to_end()
        elif not self._opened:
            app.session.request_devices()
            if app.session.device_snapshot:
                self._opened = True
                app.hold(self._make_page(app))

    def pause_page(self, app: App, reason: str) -> Page:
        return self._make_page(app)
