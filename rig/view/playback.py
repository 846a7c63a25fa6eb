"""Watching a replay in real time, with its sound and telemetry."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import get_args

import numpy as np

from audio.mixer import Mixer
from audio.player import Sound, playing
from calibration.actions import ACTIONS
from rig.base.dotted import with_value
from rig.link.telemetry import Telemetry
from rig.live.clock import now_s
from rig.runs.laps import lap_clock
from rig.runs.playhead import Playhead
from rig.settings import CameraName
from rig.sound.offline import RecordedTriggers, soundscape_of
from rig.sound.shakers import Shakers
from rig.sound.soundscape import Soundscape
from rig.view.canvas import GREY, PANEL, RED
from rig.view.frame_state import row_of
from rig.view.replay import Replay
from rig.view.window import Events

_SEEKS_S = {"left": -5, "right": 5, "pageup": -60, "pagedown": 60, ",": -1 / 60, ".": 1 / 60}
_FOLLOWS = {"e": 1, "q": -1}
_HELP = "Space pauses · arrows seek and set the speed · Q, E car · C camera · H HUD · M sound · Esc"
_BAR_INSET = 330


class Playback:
    def __init__(
        self, replay: Replay, start_s: float, end_s: float, speed: float, telemetry: Telemetry
    ) -> None:
        self._replay, self._end_s, self._telemetry = replay, end_s, telemetry
        self._speed, self._paused, self.ending, self._seeks = speed, False, False, 0
        self._anchor = start_s, now_s()  # a time in the run, and when it was shown
        # With the car that is followed, as one value, since another thread reads it
        self._sound = soundscape_of(replay.run, replay.settings.audio), 0
        self._playhead = Playhead(replay.run)
        self._own = self._sound[0]
        self._triggers = RecordedTriggers(replay.run, self._own.files)
        self._noted = -1, start_s  # the seeks and the time, as of the last block

    @property
    def time_s(self) -> float:
        run_s, wall_s = self._anchor
        return min(run_s + (0 if self._paused else self._speed * (now_s() - wall_s)), self._end_s)

    def run(self, events: Callable[[], Events]) -> int:
        """Returns the number of frames. Nobody can end an offscreen one, so it ends itself."""
        renderer, frames, start_s = self._replay.renderer, 0, self._anchor[0]
        self._paused = True  # until its devices are open, or their first moments would be lost
        self._next_block()  # compiles
        renderer.scene(self._replay.settings.display.quality)
        with (
            self._shaking(),
            playing(lambda: self._replay.settings.audio, self._next_block),
            contextlib.ExitStack() as stack,
        ):
            self._seek(start_s)
            self._paused = False
            stack.enter_context(self._broadcasting())
            while not (self.ending or (renderer.window.offscreen and self.time_s >= self._end_s)):
                self._handle(events())
                self._replay.draw(self.time_s)
                if self._replay.shows_hud:
                    self._draw_bar()
                renderer.canvas.end()
                renderer.window.show_frame()
                frames += 1
        return frames

    def end(self) -> None:
        self.ending = True

    @contextlib.contextmanager
    def _shaking(self) -> Iterator[None]:
        """Plays the driver's own car on the shakers meanwhile, if there are any."""
        replay = self._replay
        if not replay.settings.audio.shakers.on:
            yield
            return
        shakers, playhead, car = Shakers(), Playhead(replay.run), replay.scenario.car
        shakers.load(car.sound, car.engine.redline_rpm, car.tyres.rolling_radius_m)

        def next_block() -> Sound:
            is_felt = self._moving and not (replay.followed or self.ending)
            return shakers.render(playhead.at(self.time_s)[0][0], is_felt)

        next_block()  # compiles
        with playing(lambda: replay.settings.audio, next_block, shakers=shakers.mixer):
            yield

    def _seek(self, time_s: float) -> None:
        self._anchor = min(max(time_s, 0.0), self._end_s), now_s()
        self._seeks += 1

    def _handle(self, events: Events) -> None:
        replay, canvas = self._replay, self._replay.renderer.canvas
        self.ending |= events.closed or "escape" in events.keys
        for key in events.keys + [key for key in events.repeats if key in _SEEKS_S]:
            if key in (*_SEEKS_S, "home", "space", "up", "down"):
                self._seek(0 if key == "home" else self.time_s + _SEEKS_S.get(key, 0))
                self._paused ^= key == "space"
                self._speed = min(max(self._speed * {"up": 2, "down": 0.5}.get(key, 1), 1 / 16), 16)
            elif key == "c":
                camera = replay.settings.display.camera_after(get_args(CameraName))
                replay.settings = with_value(replay.settings, "display.camera", camera)
            elif key in _FOLLOWS:
                self._follow_next(_FOLLOWS[key])
            elif key in ACTIONS["centre"].keys and (headset := replay.renderer.window.headset):
                headset.centre()
            elif key == "h":
                replay.shows_hud = not replay.shows_hud
            elif key == "m":
                replay.settings = with_value(
                    replay.settings, "audio.on", not replay.settings.audio.on
                )
        if events.clicked and events.pointer:
            x, y = canvas.from_pixels(events.pointer)
            if y > canvas.height - 90:
                self._seek(self._end_s * (x - _BAR_INSET) / (canvas.width - 2 * _BAR_INSET))

    def _follow_next(self, way: int) -> None:
        """Follows the next car up or down the order of the race."""
        replay = self._replay
        order = np.argsort(replay.frame(self.time_s).cars["position"]).tolist()
        replay.followed = order[(order.index(replay.followed) - way) % len(order)]
        specs = [replay.scenario.specs[number] for number in replay.scenario.spec_numbers]
        own, *others = (
            (specs[car].sound, specs[car].engine.redline_rpm)
            for car in self._heard(replay.followed)
        )
        solids = replay.scenario.solids.all
        soundscape = self._own
        if replay.followed:  # a rival records too few channels for any but its engine's files
            engine = with_value(
                own[0], "files", tuple(one for one in own[0].files if one.is_engine)
            )
            soundscape = Soundscape(engine, own[1], solids, replay.settings.audio, others)
            soundscape.files.note(None, np.zeros(1))
        self._sound = soundscape, replay.followed
        self._seek(self.time_s)

    def _heard(self, followed: int) -> list[int]:
        """Returns the cars, in the order in which the soundscape takes them."""
        cars = list(range(self._replay.scenario.opponents + 1))
        cars[0], cars[followed] = followed, 0
        return cars

    def _draw_bar(self) -> None:
        canvas = self._replay.renderer.canvas
        width, y = canvas.width - 2 * _BAR_INSET, canvas.height - 84
        canvas.box(_BAR_INSET - 12, y, width + 24, 66, PANEL, 8)
        canvas.text(_BAR_INSET, y + 6, f"{lap_clock(self.time_s)} / {lap_clock(self._end_s)}", 19)
        canvas.text(
            _BAR_INSET + width,
            y + 6,
            "paused" if self._paused else f"{self._speed:g}×",
            19,
            align=1,
        )
        canvas.bar(_BAR_INSET, y + 31, width, 7, self.time_s / self._end_s, RED)
        canvas.text(canvas.width / 2, y + 44, _HELP, 15, GREY, 0.5)

    @property
    def _moving(self) -> bool:
        return not self._paused and self.time_s < self._end_s

    def _next_block(self) -> Mixer:
        pair, field = self._playhead.at(self.time_s)
        audible = self._moving and self._replay.settings.audio.on
        soundscape, followed = self._sound
        if followed:
            pair = row_of(field[followed], pair[0].time_s)
            field = field[np.array(self._heard(followed))]
        elif soundscape.files:
            self._note_ticks()
        post, head_yaw_rad = self._replay.renderer.post, None
        if headset := self._replay.renderer.window.headset:
            head_yaw_rad = headset.head.yaw_rad if self._replay.settings.audio.headphones else 0.0
        return soundscape.render(pair[:1], field, post, audible, head_yaw_rad)

    def _note_ticks(self) -> None:
        (seeks, last_s), self._noted = self._noted, (self._seeks, self.time_s)
        time_s = self._noted[1]
        if seeks != self._noted[0]:
            self._triggers.rewind()
            last_s = time_s
        self._triggers.note(last_s, time_s)

    @contextlib.contextmanager
    def _broadcasting(self) -> Iterator[None]:
        """Sends telemetry meanwhile, from a thread that neither sound nor frames can hold up."""
        ending, playhead, telemetry = threading.Event(), Playhead(self._replay.run), self._telemetry

        def broadcast() -> None:
            while not ending.wait(0.002):
                if telemetry.is_due(now_s()):
                    row = playhead.at(self.time_s)[0][0]
                    row.jumps += self._seeks
                    telemetry.send(row, self._moving)

        sender = threading.Thread(target=broadcast)
        sender.start()
        try:
            yield
        finally:
            ending.set()
            sender.join()
