"""OutSim, the packet of Live for Speed that motion platforms read."""

import cmath
import math
import struct

import numpy as np

from rig.base.records import Floats
from rig.link.sink import DatagramSink, Update
from rig.link.spec import Address, TelemetrySettings

_OUTSIM = struct.Struct("<I12f3i")
_FIXED_POINT = 65536
_LEAST_EASE_S, _EASE_MPS2 = 0.6, 15.0
_MOST_PUSH = 60.0  # in m/s² or rad/s²: more than tyres can do
_STRUCK = [1, 4, 5]
_HEADING, _MOTION, _VELOCITY = 0, slice(1, 6), slice(4, 6)  # within what `_Easing` eases


class OutSim(DatagramSink):
    def __init__(self, address: Address, settings: TelemetrySettings) -> None:
        super().__init__(address, settings)
        self._easing = _Easing()

    def encode(self, update: Update) -> bytes:
        """The model has no pitch or roll, and a rollover is not for a platform to copy."""
        row, moving = update.row, update.moving
        turn = cmath.exp(1j * float(row.yaw_rad))
        start_x_m, start_y_m = update.car.start_m
        push = complex(row.ax_mps2, row.ay_mps2) * turn
        speed = complex(row.vx_mps, row.vy_mps) * turn
        motion = row.yaw_rate_radps, push.real, push.imag, speed.real, speed.imag
        place = row.x_m - start_x_m, row.y_m - start_y_m, row.height_m
        true = np.array([row.yaw_rad - math.pi / 2, *motion, *place], float)
        true[_MOTION] *= moving
        epoch = int(row.jumps), int(row.impacts), moving
        heading, yaw_rate, ax, ay, vx, vy, *at_m = self._easing.follow(
            true, epoch, int(row.tick), update.now_s
        )
        fixed = (min(max(round(m * _FIXED_POINT), -(2**31)), 2**31 - 1) for m in at_m)
        angles = math.remainder(heading, math.tau), 0, 0
        return _OUTSIM.pack(update.time_ms, 0, 0, yaw_rate, *angles, ax, ay, 0, vx, vy, 0, *fixed)


class _Easing:
    """Passes values through exactly, but fades out the leap of a crash, reset, pause or restart."""

    def __init__(self) -> None:
        self._sent: Floats | None = None
        self._true, self._epoch = np.zeros(9), object()
        self._leap = np.zeros(9)
        self._tick = 0
        self._since_s = 0.0
        self._ease_s = 1.0

    def follow(self, true: Floats, epoch: object, tick: int, now_s: float) -> list[float]:
        # One crash may strike many blows, so they are told by their size too.
        most = _MOST_PUSH * max(tick - self._tick, 0) / 1000 + 0.1
        struck = np.abs(true - self._true)[_STRUCK].max() > most
        if self._sent is None:  # the platform is at rest, though a replay may begin at speed
            self._sent = true.copy()
            self._sent[_MOTION] = 0
        if epoch != self._epoch or tick < self._tick or struck:
            self._leap, self._since_s = self._sent - true, now_s
            self._leap[_HEADING] = math.remainder(self._leap[_HEADING], math.tau)
            self._ease_s = max(math.hypot(*self._leap[_VELOCITY]) / _EASE_MPS2, _LEAST_EASE_S)
        done = min((now_s - self._since_s) / self._ease_s, 1.0)
        self._sent = true + self._leap * (1 - done * done * (3 - 2 * done))
        self._true, self._epoch, self._tick = true, epoch, tick
        return self._sent.tolist()
