"""A lab in the rig's window, with its clock, controls and sound."""

import contextlib
import math
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from audio.dsp import BLOCK, RATE_HZ
from audio.mixer import FRONT, Mixer
from audio.player import playing
from audio.spec import AudioSettings, Cues, CueSettings, SoundSpec
from calibration.controllers import Controllers
from rig.base.errors import notice
from rig.live.clock import now_s
from rig.view.canvas import Canvas
from rig.view.gl_canvas import GlCanvas
from rig.view.launch import on_interrupt
from rig.view.window import Events, Window

_BEEP_HZ = 2400
_LONGEST_FRAME_S = 0.25


class Held(NamedTuple):
    """From the wheel and pedals, or the keys. Each runs from −1 to 1."""

    turn: float
    lean: float
    pressed: list[str]


class Lab(Protocol):
    airspeed_mps: float
    beeping: bool
    ending: bool

    def update(self, events: Events, held: Held, elapsed_s: float, canvas: Canvas) -> None: ...
    def draw(self, canvas: Canvas, size: tuple[int, int]) -> None: ...


def run_lab(
    lab: Lab, window: Window, audio: AudioSettings, seconds: float | None, screenshot: Path | None
) -> None:
    canvas = GlCanvas()
    mixer = Mixer(
        SoundSpec(), 1.0, audio.model_copy(update={"cues": Cues(engine=CueSettings(on=False))})
    )
    mixer.listener[0].aboard, mixer.listener[0].cars, mixer.listener[0].audible = True, 1, True
    beep_blocks = 0

    def next_block() -> Mixer:
        nonlocal beep_blocks
        mixer.cars[0].east_mps = 1.5 * lab.airspeed_mps  # no windscreen shields these ears
        mixer.render()
        beep_blocks = beep_blocks + 1 if lab.beeping else 0
        if beep_blocks:
            time_s = ((beep_blocks - 1) * BLOCK + np.arange(BLOCK)) / RATE_HZ
            mixer.samples[FRONT] += (
                0.2
                * audio.volume
                * np.sin(math.tau * _BEEP_HZ * time_s)
                * np.sin(math.tau * 6 * time_s).clip(0)
            )
        return mixer

    next_block()  # compiles
    with (
        contextlib.closing(Controllers(None, notice, force=False)) as controllers,
        playing(lambda: audio, next_block),
        on_interrupt(lambda: setattr(lab, "ending", True)),
    ):
        began_s = shown_s = now_s()
        while not lab.ending:
            driver_input = controllers.poll()
            left, right, up, down = window.driving_keys()
            turn = min(
                max(left - right + driver_input.stick + driver_input.hand_rad / (math.pi / 2), -1),
                1,
            )
            held = Held(
                turn,
                max(up, driver_input.throttle) - max(down, driver_input.brake),
                controllers.binding.pressed() if controllers.binding else [],
            )
            events = window.events()
            elapsed_s = now_s() - shown_s
            shown_s = now_s()
            lab.update(events, held, min(elapsed_s, _LONGEST_FRAME_S), canvas)
            lab.ending |= (
                events.closed
                or "escape" in events.keys
                or shown_s - began_s > (seconds or math.inf)
            )
            canvas.clear()
            lab.draw(canvas, window.size)
            canvas.end()
            if screenshot and lab.ending:
                window.save_screenshot(screenshot)
            window.show_frame()
