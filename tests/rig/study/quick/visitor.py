"""A simulated person who takes the quick test from the menu, while the autopilot drives.

python -m tests.rig.study.quick.visitor
"""

import dataclasses
import json

from rig.base.dotted import with_value
from rig.settings import load_settings
from rig.study.quick import forecast
from rig.view import launch
from rig.view.menus import quick_test
from rig.view.modes import MenuMode
from tests.rig.study.session.participant import press


def choose(app, label):
    while not (app.menus.page and label in [item.label for item in app.menus.page.items()]):
        yield
    page = app.menus.page
    while page.items()[page.selected].label != label:
        press("Down")
        yield
    press("Return")
    yield


def visit(app, log):
    def note():
        result = app._mode.result
        log["laps"].append(len(app.board.laps))
        log["pairs"].append(len(result.pairs) + result.lost_pairs)

    yield from choose(app, "Does sound help you?")
    yield from choose(app, "Start")
    while not (app.menus.page and app.menus.page.aside and app.board.laps):
        yield
    note()
    yield from choose(app, "Another sitting")
    while not app.board.laps:
        yield
    press("Escape")
    yield from choose(app, "End, and see the result")
    note()
    yield from choose(app, "Menu")
    log["sound_afterwards"] = app.settings.audio.on
    yield from choose(app, "Quit")


class Visit(MenuMode):
    def begin(self, app):
        super().begin(app)
        steps, follow = visit(app, LOG), app._follow_physics
        app.renderer.draw_scene = lambda _, settings: app.renderer.draw_blank(settings.display)
        app._follow_physics = lambda: (follow(), next(steps, None))  # under whichever mode


if __name__ == "__main__":
    LOG = {"laps": [], "pairs": []}
    forecast.SITTING_S, own_scenario = 1.0, quick_test.scenario_from
    quick_test.scenario_from = lambda d: dataclasses.replace(own_scenario(d), autopilot=True)
    settings = with_value(load_settings(), "display.quality", "low")
    launch.run_rig(lambda: Visit(settings.driving), settings, launch.Screen((160, 90), True))
    print(json.dumps(LOG))
