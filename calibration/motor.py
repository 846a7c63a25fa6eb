"""A wheel's motor or a pad's rumble, worked from a thread of its own because calls can block.

The effect lasts 120 ms and is started again only by a fresh command, so the force dies by itself
if the program hangs or is killed. Some drivers do not extend an effect that is merely updated.
"""

import threading
import time
from typing import Any

from calibration.device import Device
from rig.base.sdl import last_error, sdl2

EFFECT_MS = 120
_RESTART_EVERY_S = 0.04
_STALE_AFTER_S = 0.025  # so that the last start and the effect together end within 150 ms
_FULL_LEVEL = 32767


class Motor:
    """`problem` says why there is no force, if there is none. Commands are then ignored."""

    def __init__(self, device: Device, joystick: Any) -> None:
        self.device, self.problem, self.rumbles = device, "", device.motor == "rumble"
        self._joystick, self._haptic, self._effect_id = joystick, None, -1
        self._effect = sdl2.SDL_HapticEffect()
        self._command: tuple[float, float] | None = None
        self._must_stop = self._closing = False
        self._level, self._started_s = 0, 0.0
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="motor", daemon=True)
        self.problem = self._open()
        self._thread.start()

    def push(self, level: float) -> None:
        """From −1 to 1. Never blocks; only the newest level is sent."""
        self._command = level, time.perf_counter()
        self._wake.set()

    def release(self) -> None:
        if self._command is not None:
            self._command, self._must_stop = None, True
            self._wake.set()

    def close(self) -> None:
        self.release()
        self._closing = True
        self._wake.set()
        self._thread.join(0.5)

    def _open(self) -> str:
        if self.device.motor == "none":
            return "it has no motor, or its driver offers none"
        # Without udev, SDL looks for motors only when this subsystem starts.
        sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_HAPTIC)
        self._haptic = sdl2.SDL_HapticOpenFromJoystick(self._joystick) or None
        if self._haptic is None:
            return "" if self.rumbles else f"its motor will not open ({last_error()})"
        kind = sdl2.SDL_HAPTIC_LEFTRIGHT if self.rumbles else sdl2.SDL_HAPTIC_CONSTANT
        if not sdl2.SDL_HapticQuery(self._haptic) & kind:
            return "" if self.rumbles else "its driver offers no constant force"
        self._effect.type = kind
        if self.rumbles:
            self._effect.leftright.length = EFFECT_MS
        else:
            self._effect.constant.length = EFFECT_MS
            self._effect.constant.direction.type = sdl2.SDL_HAPTIC_STEERING_AXIS
        self._effect_id = sdl2.SDL_HapticNewEffect(self._haptic, self._effect)
        return "" if self._effect_id >= 0 else f"it refused the effect ({last_error()})"

    def _serve(self) -> None:
        while not self._closing:
            self._wake.wait()
            self._wake.clear()
            if self._must_stop:
                self._stop()
            if (command := self._command) and not self.problem:
                self._send(*command)
        self._stop()
        if self._haptic:
            sdl2.SDL_HapticClose(self._haptic)
        if self.device.motor != "none":
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_HAPTIC)

    def _send(self, share: float, given_s: float) -> None:
        # A level past 16 bits would wrap, and reverse the force. NaN fails both tests and gives 0.
        level = round(min(max(share, -1), 1) * _FULL_LEVEL) if share < 0 or share > 0 else 0
        due = time.perf_counter() - self._started_s >= _RESTART_EVERY_S
        if self._effect_id < 0:  # a pad that SDL drives itself, which queues the call
            sdl2.SDL_JoystickRumble(self._joystick, 2 * abs(level), abs(level), EFFECT_MS)
            return
        if level != self._level and not self._upload(level):
            self.problem = f"it stopped taking commands ({last_error()})"
            self._stop()
        elif due and not self._must_stop and time.perf_counter() - given_s < _STALE_AFTER_S:
            self._started_s = time.perf_counter()
            sdl2.SDL_HapticRunEffect(self._haptic, self._effect_id, 1)

    def _upload(self, level: int) -> bool:
        self._level = level
        if self.rumbles:
            self._effect.leftright.large_magnitude = abs(level)
            self._effect.leftright.small_magnitude = abs(level) // 2
        else:
            self._effect.constant.level = level
        return sdl2.SDL_HapticUpdateEffect(self._haptic, self._effect_id, self._effect) >= 0

    def _stop(self) -> None:
        self._must_stop, self._started_s = False, 0.0
        if self._effect_id >= 0:
            sdl2.SDL_HapticStopEffect(self._haptic, self._effect_id)
        elif self.rumbles and not self._closing:
            sdl2.SDL_JoystickRumble(self._joystick, 0, 0, 0)
