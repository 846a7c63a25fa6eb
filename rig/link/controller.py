"""An external controller in the loop, in real time or in lock-step."""

import contextlib
import math
import random
import select
import socket
import time
from collections import deque

import numpy as np

from rig.base.errors import InputError, RigError
from rig.base.records import Records
from rig.link.protocol import LAST, LOCK_STEP, SIGNALS, Command, pack_state, parse_command
from rig.link.spec import Controller
from rig.world.channels import Row
from track.path import widen
from track.surfaces import RoadStation

DriverControls = tuple[float, float, float]  # steering, throttle and brake

SILENT_AFTER_TICKS = 100
_STOPPING_BRAKE = 0.4  # firm, but short of locking a wheel
_MOST_PACKETS_A_TICK = 16  # so that a flood cannot hold a tick up
_RESEND_S, _PATIENCE_S = 0.05, 10.0
_AHEAD_STATIONS = 150
_DROPPED = ("short", "stale", "foreign", "non_finite")
_COUNTS = ("sent", "answered", "on_time", "lost", *_DROPPED, "silent_ticks")


class ControlLoop:
    """Call `controls` before each tick, and `report` after it."""

    def __init__(self, spec: Controller, lock_step: bool) -> None:
        self._spec, self._lock_step = spec, lock_step
        self.metadata = spec.metadata()
        self._socket = socket.socket(spec.listen.family, socket.SOCK_DGRAM)
        try:
            self._socket.bind(spec.listen.place)
        except OSError as error:
            self._socket.close()
            hint = "Give a free port on one of this machine's addresses."
            raise InputError(
                "--controller-listen", f"cannot be opened ({error.strerror})", hint
            ) from None
        self._socket.setblocking(False)
        self.counts = dict.fromkeys(_COUNTS, 0)
        self.begin(None, 0.0)

    def begin(self, road: Records[RoadStation] | None, lock_rad: float) -> None:
        """Without a road, the lane is the x axis."""
        self._lane = [(0.0, 0.0, 0.0)]
        self._start_m, self._step_m, self._lock_rad = (0.0, 0.0), math.inf, lock_rad
        if road is not None:
            headings = np.arctan2(road["sin_heading"], road["cos_heading"])
            bends = road["curvature_per_m"]
            self._lane = np.column_stack(
                [headings, bends, widen(abs(bends), _AHEAD_STATIONS, 0)]
            ).tolist()
            self._start_m = float(road[0].x_m), float(road[0].y_m)
            self._step_m = float(road["step_m"].mean())
        self._random = random.Random(self._spec.seed)
        self._pending = deque[tuple[int, Command]]()
        self._sent_tick = self._heard_tick = -1
        self._command = Command(0, 0b111, (0.0, 0.0, 0.0))
        self._fresh_tick = self._spec.delay_ticks

    def controls(self, tick: int, driver: DriverControls) -> DriverControls:
        self._receive(tick)
        while self._pending and self._pending[0][0] <= tick:
            self._fresh_tick = tick
            self._command = self._pending.popleft()[1]
        if tick - self._fresh_tick > SILENT_AFTER_TICKS + self._spec.every_ticks:
            self.counts["silent_ticks"] += 1
            return driver[0], 0.0, max(driver[2], _STOPPING_BRAKE)
        _, adds, (steer_rad, throttle, brake) = self._command
        return (
            min(max(steer_rad + driver[0] * (adds & 1), -self._lock_rad), self._lock_rad),
            min(max(throttle + driver[1] * (adds >> 1 & 1), 0.0), 1.0),
            min(max(brake + driver[2] * (adds >> 2 & 1), 0.0), 1.0),
        )

    def report(self, row: Row, driver: DriverControls) -> None:
        if row.tick % self._spec.every_ticks:
            return
        packet = pack_state(row.tick, LOCK_STEP * self._lock_step, self._sense(row, driver))
        if self._random.random() < self._spec.loss:
            self.counts["lost"] += 1
            return
        self._sent_tick = row.tick
        self.counts["sent"] += 1
        self._send(packet)
        if self._lock_step:
            self._await_answer(packet)

    def close(self) -> None:
        if self.counts["sent"]:
            self._send(pack_state(self._sent_tick + 1, LAST, [0.0] * len(SIGNALS)))
        self._socket.close()

    def _sense(self, row: Row, driver: DriverControls) -> list[float]:
        heading_rad, bend, sharpest = self._lane[
            int(row.distance_m / self._step_m) % len(self._lane)
        ]
        x_m, y_m = row.x_m - self._start_m[0], row.y_m - self._start_m[1]
        place = (row.distance_m, row.left_m) if len(self._lane) > 1 else (x_m, y_m)
        signals = [
            *driver, row.vx_mps, row.vy_mps, row.yaw_rate_radps, row.ax_mps2, row.ay_mps2,
            row.wheel_speed_front_mps, row.wheel_speed_rear_mps, row.engine_rpm, row.gear,
            x_m, y_m, row.yaw_rad, *place, math.remainder(row.yaw_rad - heading_rad, math.tau),
            bend, sharpest,
        ]  # fmt: skip
        if noise := self._spec.noise:
            return [self._random.gauss(x, noise * sd) for x, sd in zip(signals, SIGNALS.values())]
        return signals

    def _send(self, packet: bytes) -> None:
        with contextlib.suppress(OSError):
            self._socket.sendto(packet, self._spec.peer.place)

    def _await_answer(self, packet: bytes) -> None:
        started_s = resent_s = time.monotonic()
        while self._heard_tick < self._sent_tick:
            select.select([self._socket], [], [], _RESEND_S)
            self._receive(self._sent_tick + 1)
            if (now_s := time.monotonic()) > started_s + _PATIENCE_S:
                raise RigError(self._why_unanswered())
            if now_s > resent_s + _RESEND_S and self._heard_tick < self._sent_tick:
                resent_s = now_s
                self._send(packet)

    def _why_unanswered(self) -> str:
        host, port = self._spec.peer.place[:2]
        problem = f"gave no answer to tick {self._sent_tick} in {_PATIENCE_S:.0f} s"
        dropped = ", ".join(f"{self.counts[kind]} {kind}" for kind in _DROPPED if self.counts[kind])
        hint = f"Packets were dropped ({dropped}): check their layout, version and tick."
        return f"The controller at {host}:{port} {problem}. {hint if dropped else 'Is it running?'}"

    def _receive(self, tick: int) -> None:
        for _ in range(_MOST_PACKETS_A_TICK):
            try:
                packet, sender = self._socket.recvfrom(2048)
            except OSError:  # nothing waiting; or on Windows, word that the peer is not there
                return
            is_peer = sender[:2] == self._spec.peer.place[:2]
            command = parse_command(packet) if is_peer else "foreign"
            too_old = max(self._heard_tick, tick - SILENT_AFTER_TICKS)
            if isinstance(command, str):
                self.counts[command] += 1
            elif not too_old < command.tick <= self._sent_tick:
                self.counts["stale"] += 1
            else:
                self._heard_tick = command.tick
                self.counts["answered"] += 1
                self.counts["on_time"] += command.tick == tick - 1
                self._pending.append((tick + self._spec.delay_ticks, command))
