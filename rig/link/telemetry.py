"""OutGauge and OutSim, the packets of Live for Speed that dashboards and motion platforms read."""

import cmath
import contextlib
import math
import socket
import struct
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.link.spec import TelemetrySettings, resolve_peer
from rig.world.channels import Row

if TYPE_CHECKING:
    from rig.world.scenario import Scenario

_OUTGAUGE, _OUTSIM = struct.Struct("<I4sHBB7f2I3f16s16s"), struct.Struct("<I12f3i")
_PREFERS_KM_AND_BAR = 0xC000
_SHIFT, _TRACTION, _ABS = 1 << 0, 1 << 4, 1 << 10
_SHIFT_LIGHT_REVS = 0.96
_FIXED_POINT = 65536
_LEAST_EASE_S, _EASE_MPS2 = 0.6, 15.0
_MOST_PUSH = 60.0  # in m/s² or rad/s²: more than tyres can do
_STRUCK = [1, 4, 5]
_HEADING, _MOTION, _VELOCITY = 0, slice(1, 6), slice(4, 6)  # within what `_Easing` eases


class CarInfo(NamedTuple):
    """What the packets need beyond a row."""

    name: str
    redline_rpm: float
    abs: bool
    traction_control: bool
    start_m: tuple[float, float]


def car_info_of(scenario: "Scenario") -> CarInfo:
    car, start = scenario.car, scenario.circuit.road[0]
    aids = car.aids.abs, car.aids.traction_control
    return CarInfo(car.name, car.engine.redline_rpm, *aids, (float(start.x_m), float(start.y_m)))


class Telemetry:
    def __init__(self, settings: TelemetrySettings) -> None:
        self._period_s, self.due_s, self._now_s = 1 / settings.rate_hz, 0.0, 0.0
        self._tail = b"" if settings.id is None else struct.pack("<i", settings.id)
        self._outlets = []
        for name, encode in (("outgauge", self._gauge), ("outsim", self._motion)):
            if text := getattr(settings, name):
                address = resolve_peer(text, f"--{name}")
                outlet = socket.socket(address.family, socket.SOCK_DGRAM)
                outlet.setblocking(False)
                self._outlets.append((outlet, address.place, encode))
        self._easing = _Easing()
        self.car_info = CarInfo("", 1.0, False, False, (0.0, 0.0))

    def is_due(self, now_s: float) -> bool:
        if not self._outlets or now_s < self.due_s:
            return False
        self._now_s = now_s
        self.due_s = max(self.due_s + self._period_s, now_s + self._period_s / 2)
        return True

    def send(self, row: Row, moving: bool) -> None:
        for outlet, place, encode in self._outlets:
            with contextlib.suppress(OSError):  # nobody listening, or a full buffer
                outlet.sendto(encode(row, moving) + self._tail, place)

    def close(self) -> None:
        for outlet, _, _ in self._outlets:
            outlet.close()

    def _gauge(self, row: Row, moving: bool) -> bytes:
        """Fuel, oil and water are not modelled, so their dials stand at healthy values."""
        car, revs = self.car_info, row.engine_rpm / self.car_info.redline_rpm
        fitted = _SHIFT | _TRACTION * car.traction_control | _ABS * car.abs
        lit = _SHIFT * bool(revs > _SHIFT_LIGHT_REVS) | _ABS * bool(row.abs_active)
        lit |= _TRACTION * bool(row.power_held_back and revs < 0.99)
        who = car.name.encode("ascii", "replace")[:3], _PREFERS_KM_AND_BAR, max(row.gear + 1, 0), 0
        dials = math.hypot(row.vx_mps, row.vy_mps), row.engine_rpm, 0, 90, 1, 4, 100
        pedals = row.throttle, row.brake, row.shifting
        words = f"Lap {row.lap}", f"{row.lap_time_s:.1f} s" if moving else "Paused"
        return _OUTGAUGE.pack(
            _ms(row), *who, *dials, fitted, lit & fitted, *pedals, *(w.encode()[:15] for w in words)
        )

    def _motion(self, row: Row, moving: bool) -> bytes:
        """The model has no pitch or roll, and a rollover is not for a platform to copy."""
        turn = cmath.exp(1j * float(row.yaw_rad))
        start_x_m, start_y_m = self.car_info.start_m
        push = complex(row.ax_mps2, row.ay_mps2) * turn
        speed = complex(row.vx_mps, row.vy_mps) * turn
        motion = row.yaw_rate_radps, push.real, push.imag, speed.real, speed.imag
        place = row.x_m - start_x_m, row.y_m - start_y_m, row.height_m
        true = np.array([row.yaw_rad - math.pi / 2, *motion, *place], float)
        true[_MOTION] *= moving
        epoch = int(row.jumps), int(row.impacts), moving
        heading, yaw_rate, ax, ay, vx, vy, *at_m = self._easing.follow(
            true, epoch, int(row.tick), self._now_s
        )
        fixed = (min(max(round(m * _FIXED_POINT), -(2**31)), 2**31 - 1) for m in at_m)
        angles = math.remainder(heading, math.tau), 0, 0
        return _OUTSIM.pack(_ms(row), 0, 0, yaw_rate, *angles, ax, ay, 0, vx, vy, 0, *fixed)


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


def _ms(row: Row) -> int:
    return int(row.tick) & 0xFFFFFFFF
