"""The window's loop at the live rig. A mode says what is driven, and what comes next."""

import time
from pathlib import Path
from typing import Any, Protocol, get_args

from rig.base.errors import InputError, notice
from rig.live.clock import now_s, settle_memory
from rig.live.session import Session
from rig.live.settings import CameraName, Settings, changed, load_settings, save_settings, value_at
from rig.live.shared_status import REASONS, RunState, late_p99_us
from rig.view.canvas import AMBER
from rig.view.frame_state import between, on_the_grid
from rig.view.lap_board import LapBoard
from rig.view.menus.menu import Menus, Page
from rig.view.menus.wheel import WheelCommands
from rig.view.renderer import Renderer
from rig.view.scene.scene import FrameState
from rig.view.watchdog import Watchdog
from rig.view.window import Events, Window
from rig.world.ring_buffer import copy_range, newest_field, readers
from rig.world.scenario import Scenario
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


class WindowMode(Protocol):
    locked: bool  # the driver may change no setting

    def begin(self, app: "App") -> None: ...
    def update(self, app: "App") -> None: ...
    def pause_page(self, app: "App", reason: str) -> Page: ...


class App:
    def __init__(
        self, window: Window, session: Session, settings: Settings, mode: WindowMode
    ) -> None:
        self.window, self.session, self.settings = window, session, settings
        self.mode = mode
        self.renderer = Renderer(window)
        self.menus = Menus()
        self.frame: FrameState | None = None
        self.frames, self.banner = 0, ""
        self._wheel = WheelCommands(session.shared)
        self._watchdog = Watchdog(session)
        self._rows = readers(session.ring)[0]
        self._going, self._drawn, self._hud_shown = False, False, True
        self._frame_s = 1 / 60
        self._submit_s = 0.0
        self._shown_s = now_s()

    def run(self, screenshot: Path | None) -> None:
        self.show_waiting("Starting…")
        self.mode.begin(self)
        settle_memory()
        while not self.session.ending:
            self.session.poll()
            self._watchdog.check()
            self._handle(self.window.events())
            self.mode.update(self)
            self._follow_physics()
            self._draw()
            self.window.show_frame()
            self.frames += self.session.run_state == RunState.RUNNING
            if self._watchdog.waiting:  # leave the processor to the compiler
                time.sleep(0.1)
        if screenshot:
            self._follow_physics()
            self._draw()
            self.window.save_screenshot(screenshot)

    def show_waiting(self, words: str) -> None:
        """One frame, before work that holds the loop up."""
        self.renderer.draw_blank(words)
        self.renderer.canvas.end()
        self.window.show_frame()

    def load(self, scenario: Scenario, **metadata: Any) -> None:
        """Puts the cars on the grid. `metadata` go into the run's manifest."""
        self.frame = on_the_grid(self.session.load(scenario, metadata))
        personal = not (scenario.autopilot or self.mode.locked or scenario.controlled)
        self.board = LapBoard(scenario, self.session.notice if personal else None)
        self.renderer.set_scenario(scenario, self.board)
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
        assert self.session.scenario
        self.load(self.session.scenario)
        self.go()

    def change(self, key: str, value: Any, remember: bool = True) -> None:
        """Only that key is saved, since flags may have set others for this session alone."""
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
        shared = self.session.shared
        from_wheel = self._wheel.pressed()
        if events.closed:
            session.ask_to_end()
        in_menu = bool(self.menus.page)
        commands = self._wheel.from_buttons(from_wheel), self._wheel.from_axes(in_menu)
        shared.keys[:] = self.window.driving_keys()
        shared.keys_at_s = now_s()
        actions = [KEYS[key] for key in events.keys if key in KEYS]
        if in_menu:
            self.menus.handle(events, *commands, self.renderer.canvas)
            actions = [action for action in actions if action == "full_screen"]
        else:  # the physics has already acted on the wheel's other buttons
            actions += [action for action in from_wheel if action in ("camera", "audio")]
        for action in actions:
            if action in _FOR_THE_CAR:
                session.act(action)
            elif not self.mode.locked:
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
            self.frame = self._present_frame(session.first_row)
        if self._going and session.ready and self._drawn:
            session.resume()
            self._going = False
        elif session.run_state in REASONS and not (self._going or self.menus.page):
            if session.run_state == RunState.STALLED:
                notice(REASONS[RunState.STALLED])
            self.menus.open(self.mode.pause_page(self, REASONS[session.run_state]))
        elif self.menus.page and self._watchdog.should_resume(unattended=self._unattended):
            self.go()

    @property
    def _unattended(self) -> bool:
        return self.window.offscreen or bool(
            self.session.scenario and self.session.scenario.autopilot
        )

    def _present_frame(self, first_row: int) -> FrameState:
        session, scenario = self.session, self.session.scenario
        assert scenario
        newest = session.ticks - 1
        due = (now_s() - session.shared.epoch_s) / STEP_S - _BEHIND_TICKS
        tick, share = divmod(min(max(due, 0), newest), 1)
        start = first_row + int(tick)
        pair = copy_range(session.ring.rows, start, start + 1 + (tick < newest))
        frame = between(pair, share, newest_field(session.ring, scenario.opponents + 1))
        if scenario.mode == "time-trial":
            return frame._replace(ghost=self.board.ghost(frame.row))
        return frame

    def _draw(self) -> None:
        renderer = self.renderer
        shared = self.session.shared
        started_s = time.thread_time()
        if self.frame:
            renderer.draw_scene(self.frame, self.settings)
            shared.post[:], shared.trackside = renderer.post or (0, 0, 0), renderer.post is not None
            if self._hud_shown and not self.menus.page:
                renderer.hud.draw(self.frame, self.settings, shared.clipping)
            self._drawn = True
        else:
            renderer.draw_blank()
        self.menus.draw(renderer.canvas)
        self._draw_notices()
        if self.frame and self.settings.hud.timing_overlay:
            renderer.hud.overlay(self._timings())
        renderer.canvas.end()
        self._submit_s += 0.05 * (time.thread_time() - started_s - self._submit_s)
        self._frame_s += 0.05 * (now_s() - self._shown_s - self._frame_s)
        self._shown_s = now_s()

    def _draw_notices(self) -> None:
        canvas = self.renderer.canvas
        fresh = [words for told_s, words in self.session.notices if now_s() - told_s < _NOTICE_S]
        lines = len(fresh) + bool(self._watchdog.waiting)
        y = canvas.height - 90 - 44 * lines if self.menus.page else 110.0  # above a menu's help
        rolled = (
            self.frame and self.frame.row.roll_rad and self.session.run_state == RunState.RUNNING
        )
        stuck = "Press R, or the reset button, to put the car back." if rolled else ""
        for words in filter(None, (self._watchdog.waiting, stuck, self.banner)):
            y = canvas.banner(y, words, ink=AMBER)
        for words in fresh:
            y = canvas.banner(y, words)

    def _timings(self) -> list[tuple[str, str]]:
        shared = self.session.shared
        return [
            ("Frames", f"{1 / self._frame_s:.0f} Hz"),
            ("Submitting one", f"{self._submit_s * 1e3:.1f} ms"),
            ("Ticks late, 99 %", f"{late_p99_us(shared):.0f} µs"),
            ("Latest tick", f"{shared.late_max_us:.0f} µs"),
            ("Real-time priority", "yes" if shared.realtime_priority else "no"),
            ("Audio underruns", str(shared.audio_underruns)),
        ]
