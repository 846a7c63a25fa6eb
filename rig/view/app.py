"""The window's loop at the live rig. A programme says what is driven, and what comes next."""

import time
from pathlib import Path
from typing import Any, Protocol, get_args

from rig.base.errors import InputError, notice
from rig.live.clock import now_s, settle_memory
from rig.live.panel import REASONS, Halt, late_p99_us
from rig.live.session import Session
from rig.live.settings import CameraName, Settings, changed, load_settings, save_settings, value_at
from rig.view.canvas import AMBER
from rig.view.lap_board import LapBoard
from rig.view.menus.menu import Menus, Page
from rig.view.menus.wheel import WheelCommands
from rig.view.moments import between, on_the_grid
from rig.view.scene.scene import Moment
from rig.view.stage import Stage
from rig.view.watchdog import Watchdog
from rig.view.window import Events, Window
from rig.world.outing import Outing
from rig.world.tape import copy_range, newest_field, readers
from vehicle.units import STEP_S

KEYS = {
    "escape": "pause", "p": "pause", "r": "reset", "backspace": "restart", "b": "reverse",
    "e": "shift_up", "q": "shift_down", "c": "camera", "m": "audio", "h": "hud", "f3": "timing",
    "f11": "full_screen",
}  # fmt: skip
_FOR_THE_CAR = ("pause", "reset", "reverse", "shift_up", "shift_down")
_SWITCHES = {
    "audio": "audio.on",
    "timing": "hud.timing_overlay",
    "full_screen": "display.full_screen",
}
_NOTICE_S = 6.0
_BEHIND_TICKS = 2  # so that there is a tick on each side of the frame's time


class Programme(Protocol):
    locked: bool  # the driver may change no setting

    def begin(self, app: "App") -> None: ...
    def update(self, app: "App") -> None: ...
    def pause_page(self, app: "App", reason: str) -> Page: ...


class App:
    def __init__(
        self, window: Window, session: Session, settings: Settings, programme: Programme
    ) -> None:
        self.window, self.session, self.settings = window, session, settings
        self.programme = programme
        self.stage = Stage(window)
        self.menus = Menus()
        self.moment: Moment | None = None
        self.frames, self.banner = 0, ""
        self._wheel = WheelCommands(session.panel)
        self._watchdog = Watchdog(session)
        self._rows = readers(session.tape)[0]
        self._going, self._drawn, self._hud_shown = False, False, True
        self._frame_s = 1 / 60
        self._submit_s = 0.0
        self._shown_s = now_s()

    def run(self, screenshot: Path | None) -> None:
        self.show_waiting("Starting…")
        self.programme.begin(self)
        settle_memory()
        while not self.session.ending:
            self.session.poll()
            self._watchdog.check()
            self._handle(self.window.events())
            self.programme.update(self)
            self._follow_physics()
            self._draw()
            self.window.show_frame()
            self.frames += self.session.halt == Halt.NONE
            if self._watchdog.waiting:  # leave the processor to the compiler
                time.sleep(0.1)
        if screenshot:
            self._follow_physics()
            self._draw()
            self.window.save_screenshot(screenshot)

    def show_waiting(self, words: str) -> None:
        """One frame, before work that holds the loop up."""
        self.stage.draw_blank(words)
        self.stage.canvas.end()
        self.window.show_frame()

    def load(self, outing: Outing, **facts: Any) -> None:
        """Puts the cars on the grid. `facts` go into the run's manifest."""
        self.moment = on_the_grid(self.session.load(outing, facts))
        personal = not (outing.autopilot or self.programme.locked or outing.controlled)
        self.board = LapBoard(outing, self.session.notice if personal else None)
        self.stage.set_outing(outing, self.board)
        self._going = self._drawn = False

    def go(self) -> None:
        """Leaves the menus, and starts or resumes as soon as the other processes are ready."""
        self.menus.close()
        self._going = True

    def hold(self, page: Page) -> None:
        """Shows this page alone, and starts nothing until `go`."""
        self.menus.close()
        self.menus.open(page)
        self._going = False

    def restart(self) -> None:
        assert self.session.outing
        self.load(self.session.outing)
        self.go()

    def change(self, key: str, value: Any, remember: bool = True) -> None:
        """Only that key is saved, since flags may have set others for this visit alone."""
        self.settings = changed(self.settings, key, value)
        if key.startswith("audio"):
            self.session.configure_audio(self.settings.audio)
        try:
            if remember:
                save_settings(changed(load_settings(), key, value))
        except InputError as error:
            self.session.notice(str(error))

    def _handle(self, events: Events) -> None:
        session = self.session
        panel = self.session.panel
        from_wheel = self._wheel.pressed()
        if events.closed:
            session.ask_to_end()
        in_menu = bool(self.menus.page)
        commands = self._wheel.from_buttons(from_wheel), self._wheel.from_axes(in_menu)
        panel.keys[:] = self.window.driving_keys()
        panel.keys_at_s = now_s()
        actions = [KEYS[key] for key in events.keys if key in KEYS]
        if in_menu:
            self.menus.handle(events, *commands, self.stage.canvas)
            actions = [action for action in actions if action == "full_screen"]
        else:  # the physics has already acted on the wheel's other buttons
            actions += [action for action in from_wheel if action in ("camera", "audio")]
        for action in actions:
            if action in _FOR_THE_CAR:
                session.act(action)
            elif not self.programme.locked:
                self._adjust(action)
        self.window.set_full_screen(self.settings.display.full_screen)
        self.window.show_pointer(in_menu)

    def _adjust(self, action: str) -> None:
        if key := _SWITCHES.get(action):
            self.change(key, not value_at(self.settings, key))
            if action == "audio":
                self.session.notice(f"Sound {'on' if self.settings.audio.on else 'off'}.")
        elif action == "camera":
            names = get_args(CameraName)
            self.change("display.camera", names[names.index(self.settings.display.camera) - 2])
        elif action == "hud":
            self._hud_shown = not self._hud_shown
        elif self.session.ticks:
            self.restart()

    def _follow_physics(self) -> None:
        session = self.session
        if session.ticks and session.first_row is not None:
            self._rows.position = max(self._rows.position, session.first_row)
            self.board.add(self._rows.read())
            self.moment = self._present_moment(session.first_row)
        if self._going and session.ready and self._drawn:
            session.resume()
            self._going = False
        elif session.halt in REASONS and not (self._going or self.menus.page):
            if session.halt == Halt.STALLED:
                notice(REASONS[Halt.STALLED])
            self.menus.open(self.programme.pause_page(self, REASONS[session.halt]))
        elif self.menus.page and self._watchdog.should_resume(unattended=self._unattended):
            self.go()

    @property
    def _unattended(self) -> bool:
        return self.window.offscreen or bool(self.session.outing and self.session.outing.autopilot)

    def _present_moment(self, first_row: int) -> Moment:
        session, outing = self.session, self.session.outing
        assert outing
        newest = session.ticks - 1
        due = (now_s() - session.panel.epoch_s) / STEP_S - _BEHIND_TICKS
        tick, share = divmod(min(max(due, 0), newest), 1)
        start = first_row + int(tick)
        pair = copy_range(session.tape.rows, start, start + 1 + (tick < newest))
        moment = between(pair, share, newest_field(session.tape, outing.opponents + 1))
        if outing.mode == "time-trial":
            return moment._replace(ghost=self.board.ghost(moment.row))
        return moment

    def _draw(self) -> None:
        stage = self.stage
        panel = self.session.panel
        started_s = time.thread_time()
        if self.moment:
            stage.draw_scene(self.moment, self.settings)
            panel.post[:], panel.trackside = stage.post or (0, 0, 0), stage.post is not None
            if self._hud_shown and not self.menus.page:
                stage.hud.draw(self.moment, self.settings, panel.clipping)
            self._drawn = True
        else:
            stage.draw_blank()
        self.menus.draw(stage.canvas)
        self._draw_notices()
        if self.moment and self.settings.hud.timing_overlay:
            stage.hud.overlay(self._timings())
        stage.canvas.end()
        self._submit_s += 0.05 * (time.thread_time() - started_s - self._submit_s)
        self._frame_s += 0.05 * (now_s() - self._shown_s - self._frame_s)
        self._shown_s = now_s()

    def _draw_notices(self) -> None:
        canvas = self.stage.canvas
        fresh = [words for told_s, words in self.session.notices if now_s() - told_s < _NOTICE_S]
        lines = len(fresh) + bool(self._watchdog.waiting)
        y = canvas.height - 90 - 44 * lines if self.menus.page else 110.0  # above a menu's help
        rolled = self.moment and self.moment.row.roll_rad and self.session.halt == Halt.NONE
        stuck = "Press R, or the reset button, to put the car back." if rolled else ""
        for words in filter(None, (self._watchdog.waiting, stuck, self.banner)):
            y = canvas.banner(y, words, ink=AMBER)
        for words in fresh:
            y = canvas.banner(y, words)

    def _timings(self) -> list[tuple[str, str]]:
        panel = self.session.panel
        return [
            ("Frames", f"{1 / self._frame_s:.0f} Hz"),
            ("Submitting one", f"{self._submit_s * 1e3:.1f} ms"),
            ("Ticks late, 99 %", f"{late_p99_us(panel):.0f} µs"),
            ("Latest tick", f"{panel.late_max_us:.0f} µs"),
            ("Real-time priority", "yes" if panel.realtime_priority else "no"),
            ("Audio underruns", str(panel.audio_underruns)),
        ]
