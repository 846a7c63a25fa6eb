"""A simulated person at a real window, who stops once at every kind of screen and comes back.

    python -m tests.rig.study.session.participant STUDY [--one-block] [--pictures FOLDER]

They answer with key presses, and the autopilot drives their laps. It prints what they did.
"""

import argparse
import dataclasses
import functools
import json
import random
import re
from pathlib import Path

from audio.spec import AudioSettings
from rig.base.dotted import with_value
from rig.base.sdl import sdl2
from rig.live.run_state import RunState
from rig.settings import Settings
from rig.study.folder import Study
from rig.study.session import loudness
from rig.study.session.procedure import Procedure
from rig.study.session.requests import Rate
from rig.view import launch, study_screens, study_session
from rig.view.menu import Page
from rig.view.study_session import StudySession


def press(name, repeat=False):
    event = sdl2.SDL_Event(type=sdl2.SDL_KEYDOWN)
    event.key.keysym.scancode = sdl2.SDL_GetScancodeFromName(name.encode())
    event.key.keysym.sym = sdl2.SDL_GetKeyFromName(name.encode())
    event.key.repeat = repeat
    sdl2.SDL_PushEvent(event)


class Participant:
    """The mode beneath each sitting, which begins another whenever one ends."""

    locked = True

    def __init__(self, folder, pictures, one_block):
        self.folder, self.pictures, self.dice = folder, pictures, random.Random(0)
        self.log = {"stopped_at": [], "answers": [], "preselected": [], "gains_db": []}
        self.one_block = self.has_failed_a_check = self.has_paused_and_gone_on = one_block

    def begin(self, app):
        self.draw_scene = app.renderer.draw_scene

    def update(self, app):
        study = Study(self.folder)
        procedure = Procedure(study, study.enrol("P1", simulated=False))
        if procedure.progress.finished or (self.one_block and procedure.progress.blocks):
            app.pop()
        else:
            app.push(Sitting(procedure, self))

    def draw(self, app, canvas):
        pass

    def pause_page(self, app, reason):
        return Page("", tuple)


class Sitting(StudySession):
    def __init__(self, procedure, person):
        super().__init__(procedure)
        self.person, self.acts = person, self.act()

    def _drive(self, stint):
        driven = dataclasses.replace(stint.scenario, autopilot=not stint.events.task)
        return super()._drive(stint._replace(scenario=driven))

    def update(self, app):
        # Drawing the scene in software would take most of the time, so only a timed block has it.
        is_seen = self.person.one_block and not self.screen
        app.renderer.draw_scene = (
            self.person.draw_scene
            if is_seen
            else lambda _, settings: app.renderer.draw_blank(settings.display)
        )
        next(self.acts)
        super().update(app)

    def act(self):
        person, session = self.person, self._app.session
        while True:
            yield
            screen = self.screen
            is_driving = session.run_state == RunState.RUNNING and session.ticks > 300
            if is_driving and not person.has_paused_and_gone_on:
                press("Escape")
                while not self.screen:
                    yield
            elif screen and screen.stop and screen.is_listening:
                yield from self.answer(screen)

    def answer(self, screen):
        person, log, request = self.person, self.person.log, self.request
        kind = re.sub(r" \d+ of \d+", "", screen.title) + " question" * (screen.stop > 1)
        if isinstance(request, Rate):
            kind = "first scale" if request.item.name in ("rating", "mental") else "later scale"
            kind += " after a block" * bool(self._procedure.progress.blocks)
        press("Up", repeat=True)  # a throttle key that has been held since the last lap
        if screen.selected is None:
            press("Return")  # which must choose nothing
        yield
        if (
            screen.stop > 1
            and screen.selected is not None
            and getattr(request, "selected", None) != screen.selected
        ):
            log["preselected"].append(kind)
        if person.one_block:
            wanted = screen.stop * bool(self._procedure.progress.blocks)
        elif kind not in log["stopped_at"]:
            log["stopped_at"].append(kind)
            self.picture = person.pictures and person.pictures / f"{kind}.png"
            wanted = screen.stop
        else:
            wanted = self.decide(screen, kind)
        while screen.selected != wanted:
            is_past = screen.selected is not None and screen.selected > wanted
            press("Escape" if wanted == screen.stop else "Left" if is_past else "Right")
            yield
        press("Return")
        yield

    def decide(self, screen, kind):
        person, request = self.person, self.request
        if kind == "Paused":
            person.has_paused_and_gone_on = True
        elif isinstance(request, Rate):
            index = person.dice.randrange(8, 12)  # sick enough to rest, but not to stop
            person.log["answers"].append(request.item.values[index])
            return index
        elif kind == "Loudness question":
            person.log["gains_db"].append(request.plays.treatment.gain_db)
            return 0 if len(person.log["gains_db"]) < 4 else 2
        elif kind == "Sound check question":
            heard = ("left", "right", None).index(request.plays and request.plays.side)
            if kind in person.log["stopped_at"][:-1] or person.has_failed_a_check:
                return heard
            person.has_failed_a_check = True
            return (heard + 1) % 3
        return 0

    def draw(self, app, canvas):
        super().draw(app, canvas)
        if picture := getattr(self, "picture", None):
            self.picture = None
            canvas.end()
            app.window.save_screenshot(picture)
            canvas.begin(app.window.size)


if __name__ == "__main__":
    study_screens.DEAF_S = 0.0  # it is there for human hands
    plan = functools.cache(lambda: loudness.plan_sound(Study(person.folder), AudioSettings()))
    study_session.plan_sound = lambda *_: plan()  # it is the same at each of many sittings
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--one-block", action="store_true", help="Drive that, with no stops.")
    person = Participant(**vars(parser.parse_args()))
    screen = launch.Screen((1280, 720) if person.pictures else (160, 90))
    launch.run_rig(lambda: person, with_value(Settings(), "display.quality", "low"), screen)
    print(json.dumps(person.log))
