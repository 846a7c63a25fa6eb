"""The window's loop at the live rig. It is the `Context` of a stack of modes."""

import contextlib
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from calibration.actions import ACTIONS, KEY_ACTIONS
from rig.base.dotted import value_at, with_value
from rig.base.errors import InputError, RigError, notice
from rig.link.spec import TelemetrySettings
from rig.link.telemetry import Telemetry
from rig.live.clock import freeze_startup_objects, now_s
from rig.live.priority import make_way
from rig.live.run_state import PAUSE_REASONS, RunState
from rig.live.session import Session
from rig.live.shared_status import late_p99_us
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.runs.resuming import open_race, take_up
from rig.settings import DrivingCamera, Settings, load_settings, save_settings
from rig.simulation.scenario import Scenario
from rig.view.canvas import AMBER, BANNER_PADDING, WHITE
from rig.view.context import WindowMode
from rig.view.frame_state import FrameState, frame_between, on_the_grid
from rig.view.head import Head
from rig.view.headset_wearer import HeadsetWearer
from rig.view.lap_board import LapBoard
from rig.view.menu import ASIDE, Menus, Page
from rig.view.playback import Playback
from rig.view.renderer import Renderer
from rig.view.replay import Replay
from rig.view.waiting import WaitingScreen
from rig.view.watchdog import Watchdog
from rig.view.wheel_commands import WheelCommands
from rig.view.window import Events, Window
from rig.world.channels import TICKS_PER_SAMPLE
from rig.world.ring_buffer import copy_range, newest_field, readers
from vehicle.units import STEP_S

_SWITCHES = {
    "audio": "audio.on",
    "timing": "hud.timing_overlay",
    "full_screen": "display.full_screen",
}
_REPLAY_KEYS = {
    "left": "left", "right": "right", "up": "q", "down": "e", "choose": "c", "back": "escape"
}  # fmt: skip
_BEHIND_TICKS = 2  # so that there is a tick on each side of the frame's time


@dataclass
class _Layer:
    mode: WindowMode
    beneath: Scenario | None  # what was loaded when it began
    overrides: dict[str, Any] = field(default_factory=dict)


class App:
    def __init__(
        self,
        window: Window,
        session: Session,
        waiting: WaitingScreen,
        settings: Settings,
        out: Path | None,
    ) -> None:
        self.window, self.session, self._out = window, session, out
        self.settings = self._own_settings = settings
        self._stack: list[_Layer] = []
        self._waiting, self.renderer = waiting, Renderer(window, waiting.canvas)
        self.menus = Menus()
        self.frame: FrameState | None = None
        self.frames, self.is_over = 0, False
        self._wheel = WheelCommands(session.shared)
        self._head = Head()
        self._wearer = HeadsetWearer(window, session)
        self._watchdog = Watchdog(session)
        self._rows = readers(session.ring)[0]
        self._going, self._drawn, self._hud_shown = False, False, True
        self._has_started = False
        self._frame_s = 1 / 60
        self._submit_s = 0.0
        self._shown_s = now_s()

    def run(self, mode: WindowMode, screenshot: Path | None) -> None:
        self.push(mode)
        if self.frame:  # now, while the physics is compiled on another core
            self.renderer.scene(self.settings.display.quality)
        self._waiting.wait_for_helpers()
        self._has_started = True
        freeze_startup_objects()
        if self.window.is_software and not self.session.shared.realtime_priority:
            make_way()  # since the rasteriser's threads keep every core busy
        while not self.session.ending:
            self.session.poll()
            self._watchdog.check()
            self._handle(self.window.events())
            self._follow_headset()
            self._mode.update(self)
            self._follow_physics()
            self._draw()
            self.window.show_frame()
            self.frames += self.session.run_state == RunState.RUNNING
        if screenshot:
            self._follow_physics()
            self._draw()
            self.window.save_screenshot(screenshot)

    def show_waiting(self, words: str) -> None:
        self._waiting.begin(words)
        self._waiting.show()

    def load(self, scenario: Scenario, out: Path | None = None, **metadata: Any) -> None:
        if self._has_started:
            self.session.act("pause")  # or the old run would go on unseen, with its force
            self._waiting.begin("Getting ready…")
        world = self._waiting.run(lambda: self.session.prepare(scenario))
        self.session.load(scenario, world, out or self._out, metadata)
        self._show(scenario, on_the_grid(world))

    def resume_race(self, name: str) -> None:
        self._waiting.begin("Finding your place in the race…")
        race = self._waiting.run(lambda: take_up(open_race(name)))
        self.session.load(race.scenario, race.world, None, {}, race)
        self._show(race.scenario, frame_between(race.history[-1:].copy(), 0.0, race.field.copy()))
        self.board.recall(race.history)
        if self._unattended:
            self.go()
        else:
            self.hold(self._mode.pause_page(self, f"You are on {race.place}."))

    def _show(self, scenario: Scenario, frame: FrameState) -> None:
        self.frame = frame
        personal = not (scenario.autopilot or self._mode.locked or scenario.controlled)
        self.board = LapBoard(scenario, self.session.notices.add if personal else None)
        self.renderer.set_scenario(scenario, self.board)
        self._going = self._drawn = self.is_over = False

    def go(self) -> None:
        self.menus.close()
        self._going = True

    def hold(self, page: Page) -> None:
        self.menus.close()
        self.menus.open(page)
        self._going = False

    def restart(self) -> None:
        assert self.session.scenario
        if not self.board.laps:  # a bad start, whereas later it may be a slip of the finger
            self.session.give_up()
        self.load(self.session.scenario)
        self.go()

    def watch(self, run: Recording, start_s: float = 0.0, on_television: bool = True) -> None:
        settings = self.settings
        if on_television and not self.window.headset:  # in which cuts would make anyone ill
            settings = with_value(settings, "display.camera", "tv")
        live, is_this_run = self.session.scenario, run.folder == self.session.folders.current
        self.show_waiting("Loading the replay…")
        try:
            run.refuse_empty()
            replay = Replay(
                run,
                live if live and is_this_run else scenario_of(run),
                self.renderer,
                settings,
            )
            with contextlib.closing(Telemetry(TelemetrySettings())) as silent:
                end_s = float(run.channel("time_s")[-1]) + STEP_S
                Playback(replay, start_s, end_s, 1.0, silent).run(self._replay_events)
        except (InputError, RigError) as error:
            self.session.notices.add(str(error))
        if live:
            self.renderer.set_scenario(live, self.board)

    def _replay_events(self) -> Events:
        self.session.poll()
        events = self.window.events()
        pressed = self._wheel.pressed()
        commands = self._wheel.from_buttons(pressed) + self._wheel.from_axes(True)
        events.keys += [_REPLAY_KEYS[command] for command in commands]
        events.keys += ACTIONS["centre"].keys if "centre" in pressed else ()
        if events.closed:
            self.session.ask_to_end()
        events.closed = self.session.ending
        return events

    def change(self, key: str, value: Any) -> None:
        """Changes a setting and saves only that, since flags may have set others for now."""
        self._own_settings = with_value(self._own_settings, key, value)
        self._apply_settings()
        try:
            save_settings(with_value(load_settings(), key, value))
        except InputError as error:
            self.session.notices.add(str(error))

    def override(self, key: str, value: Any) -> None:
        self._stack[-1].overrides[key] = value
        self._apply_settings()

    def push(self, mode: WindowMode) -> None:
        self._stack.append(_Layer(mode, self.session.scenario))
        mode.begin(self)

    def pop(self, outcome: str = "") -> None:
        if len(self._stack) == 1:
            self.session.ask_to_end()
            return
        scenario = self._stack.pop().beneath
        self._apply_settings()
        if scenario:
            self.load(scenario)
        self.hold(self._mode.pause_page(self, outcome))

    @property
    def _mode(self) -> WindowMode:
        return self._stack[-1].mode

    def _apply_settings(self) -> None:
        self.settings = self._own_settings
        for layer in self._stack:
            for key, value in layer.overrides.items():
                self.settings = with_value(self.settings, key, value)
        self._waiting.display = self.settings.display
        self.session.configure_audio(self.settings.audio)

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
        actions = [KEY_ACTIONS[key] for key in events.keys if key in KEY_ACTIONS]
        if in_menu:
            try:
                self.menus.handle(events, *commands, self.renderer.canvas)
            except InputError as error:  # a choice that is refused must not end the session
                session.notices.add(str(error))
            actions = [action for action in actions if action.name in ("full_screen", "centre")]
            actions += [ACTIONS[name] for name in from_wheel if name == "centre"]
        else:  # the physics has already acted on its own buttons
            pressed = (ACTIONS[name] for name in from_wheel if name in ACTIONS)
            actions += [action for action in pressed if action.handled_by == "window"]
        held = ((), ()) if in_menu else (self.window.held_keys, self._wheel.held())
        self._head.turn([action.name for action in actions], *held)
        for action in actions:
            if action.handled_by == "physics":
                session.act(action.name)
            elif action.name == "centre":
                self._wearer.centre()
            elif not self._mode.locked:
                self._adjust(action.name)
        self.window.set_full_screen(self.settings.display.full_screen)
        self.window.show_pointer(in_menu)

    def _adjust(self, action: str) -> None:
        if key := _SWITCHES.get(action):
            self.change(key, not value_at(self.settings, key))
            if action == "audio":
                self.session.notices.add(f"Sound {'on' if self.settings.audio.on else 'off'}.")
        elif action == "camera":
            self.change(
                "display.camera", self.settings.display.camera_after(get_args(DrivingCamera))
            )
        elif action == "hud":
            self._hud_shown = not self._hud_shown
        elif action == "restart" and self.session.ticks:
            self.restart()

    def _follow_headset(self) -> None:
        """Holds a start that was waiting for a headset which is now lost, as nobody would see."""
        is_lost = self._wearer.follow()
        if is_lost and self._going:
            self.hold(self._mode.pause_page(self, ""))

    def _follow_physics(self) -> None:
        session = self.session
        self.is_over = session.run_state == RunState.OVER  # first, so that no last row is missed
        # A resumed race has no sample of its rivals until a few ticks have been made.
        if session.ticks > (TICKS_PER_SAMPLE if session.resumed and not self.is_over else 0):
            self._rows.position = max(self._rows.position, session.first_row)
            self.board.add(self._rows.read())
            self.frame = self._present_frame(session.first_row)
        if self._going and session.ready and self._drawn and not self._wearer.warning:
            session.resume()
            self._going = False
        elif session.run_state in PAUSE_REASONS and not (self._going or self.menus.page):
            if session.run_state == RunState.STALLED:
                notice(PAUSE_REASONS[RunState.STALLED])
            self.menus.open(self._mode.pause_page(self, PAUSE_REASONS[session.run_state]))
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
        tick, share = divmod(newest if self.is_over else min(max(due, 0), newest), 1)
        start = first_row + int(tick)
        pair = copy_range(session.ring.rows, start, start + 1 + (tick < newest))
        frame = frame_between(pair, share, newest_field(session.ring, scenario.opponents + 1))
        if scenario.mode == "time-trial" or self.board.chased is not None:
            return frame._replace(ghost=self.board.ghost(frame.row))
        return frame

    def _draw(self) -> None:
        renderer = self.renderer
        shared = self.session.shared
        started_s, free_y = time.thread_time(), 110.0
        if self.frame:
            renderer.draw_scene(self.frame._replace(look_rad=self._head.look_rad), self.settings)
            shared.post[:], shared.trackside = renderer.post or (0, 0, 0), renderer.post is not None
            if self._hud_shown and not self.menus.page:
                knows_peak = not (self.session.status and self.session.status.unconfirmed)
                hud_y = renderer.hud.draw(self.frame, self.settings, knows_peak, shared.clipping)
                free_y = max(hud_y, free_y)
            self._drawn = True
        else:
            renderer.draw_blank(self.settings.display)
        self.menus.draw(renderer.canvas)
        self._draw_notices(free_y)
        if self.frame and self.settings.hud.timing_overlay:
            renderer.hud.overlay(self._timings())
        self._mode.draw(self, renderer.canvas)
        renderer.canvas.end()
        self._submit_s += 0.05 * (time.thread_time() - started_s - self._submit_s)
        self._frame_s += 0.05 * (now_s() - self._shown_s - self._frame_s)
        self._shown_s = now_s()

    def _draw_notices(self, free_y: float) -> None:
        canvas = self.renderer.canvas
        fresh = self.session.notices.fresh()
        scenario = self.session.scenario
        is_starting = scenario and self.frame and self.frame.row.time_s < scenario.green_s
        rolled = (
            self.frame and self.frame.row.roll_rad and self.session.run_state == RunState.RUNNING
        )
        stuck = "Press R, or the reset button, to put the car back." if rolled else ""
        warnings = self._watchdog.warning, self._wearer.warning, stuck
        lines = [(words, AMBER) for words in warnings if words]
        lines += [(words, WHITE) for words in fresh]
        left, right = span = (ASIDE, canvas.width - 40) if self.menus.page else canvas.middle_span
        y = free_y
        if self.menus.page or is_starting:  # low down, they cover neither a page nor the lights
            heights = (canvas.measure(words, 20, wrap=right - left)[1] for words, _ in lines)
            y = canvas.height - 12 - sum(height + BANNER_PADDING for height in heights)
        for words, ink in lines:
            y = canvas.banner(y, words, 20, ink, span)

    def _timings(self) -> list[tuple[str, str]]:
        shared = self.session.shared
        return [
            ("Frames", f"{1 / self._frame_s:.0f} Hz"),
            ("Submitting one", f"{self._submit_s * 1e3:.1f} ms"),
            ("Ticks late, 99 %", f"{late_p99_us(shared):.0f} µs"),
            ("Ticks late, at most", f"{shared.late_max_us:.0f} µs"),
            ("Real-time priority", "yes" if shared.realtime_priority else "no"),
            ("Audio underruns", str(shared.audio_underruns)),
        ]
