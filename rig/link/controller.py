"""An external controller in the loop, in real time or in lock-step, over any transport."""

import time

from rig.base.errors import RigError
from rig.base.records import Records
from rig.link.failsafe import SILENT_AFTER_TICKS, Failsafe
from rig.link.faults import FaultInjector
from rig.link.signals import Sensors, Signals
from rig.link.spec import Controller
from rig.link.transport import DROPPED, DriverControls, Transport
from rig.link.udp import UdpTransport
from rig.world.channels import Row
from track.stations import RoadStation

_RESEND_S, _PATIENCE_S = 0.05, 10.0
_COUNTS = ("sent", "answered", "on_time", "lost", *DROPPED, "silent_ticks")


class ControlLoop:
    """Call `controls` before each tick, and `report` after it."""

    def __init__(
        self, spec: Controller, lock_step: bool, transport: Transport | None = None
    ) -> None:
        self._spec, self._lock_step = spec, lock_step
        self._transport = transport or UdpTransport(spec.peer, spec.listen)
        self.metadata = spec.metadata()
        self.counts = dict.fromkeys(_COUNTS, 0)
        self.begin(None, 0.0)

    def begin(self, road: Records[RoadStation] | None, lock_rad: float) -> None:
        self._sensors, self._faults = Sensors(road), FaultInjector(self._spec)
        self._failsafe = Failsafe(self._spec, lock_rad)
        self._sent_tick = self._heard_tick = -1

    def controls(self, tick: int, driver: DriverControls) -> DriverControls:
        self._receive(tick)
        if command := self._faults.due(tick):
            self._failsafe.accept(tick, command)
        self.counts["silent_ticks"] += self._failsafe.is_tripped(tick)
        return self._failsafe.controls(tick, driver)

    def report(self, row: Row, driver: DriverControls) -> None:
        if row.tick % self._spec.every_ticks:
            return
        if not (signals := self._faults.outgoing(self._sensors.read(row, driver))):
            self.counts["lost"] += 1
            return
        self._sent_tick = row.tick
        self.counts["sent"] += 1
        self._transport.send(row.tick, signals, self._lock_step)
        if self._lock_step:
            self._await_answer(signals)

    def close(self) -> None:
        self._transport.close(self._sent_tick if self.counts["sent"] else None)

    def _await_answer(self, signals: Signals) -> None:
        started_s = resent_s = time.monotonic()
        while self._heard_tick < self._sent_tick:
            self._transport.wait(_RESEND_S)
            self._receive(self._sent_tick + 1)
            if (now_s := time.monotonic()) > started_s + _PATIENCE_S:
                raise RigError(self._why_unanswered())
            if now_s > resent_s + _RESEND_S and self._heard_tick < self._sent_tick:
                resent_s = now_s
                self._transport.send(self._sent_tick, signals, True)

    def _why_unanswered(self) -> str:
        problem = f"gave no answer to tick {self._sent_tick} in {_PATIENCE_S:.0f} s"
        dropped = ", ".join(f"{self.counts[kind]} {kind}" for kind in DROPPED if self.counts[kind])
        check = f"Packets were dropped ({dropped}): check their layout, version and tick."
        hint = check if dropped else "Is it running?"
        return f"The controller at {self._transport.peer} {problem}. {hint}"

    def _receive(self, tick: int) -> None:
        for command in self._transport.receive():
            too_old = max(self._heard_tick, tick - SILENT_AFTER_TICKS)
            if isinstance(command, str):
                self.counts[command] += 1
            elif not too_old < command.tick <= self._sent_tick:
                self.counts["stale"] += 1
            else:
                self._heard_tick = command.tick
                self.counts["answered"] += 1
                self.counts["on_time"] += command.tick == tick - 1
                self._faults.delay(tick, command)
