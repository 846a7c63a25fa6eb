"""Recognising that a control was moved and held, from readings taken over time."""

import statistics
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from calibration.device import Device

AxisKey = tuple[str, int]  # a device's key, and the axis's number

LEAST_MOVEMENT = 0.2
_WAKING_JUMP = 0.25
_KEPT_S = 3.0


class Hold(NamedTuple):
    value: float
    noise: float  # from the lowest reading to the highest


class Axes:
    """The recent past of every axis, and where each stood at the last `mark`."""

    def __init__(self) -> None:
        self.now_s = 0.0
        self._past: dict[AxisKey, deque[tuple[float, float]]] = {}
        self._marks: dict[AxisKey, float] = {}
        self._awake: set[AxisKey] = set()

    def add(self, now_s: float, devices: Sequence[Device]) -> None:
        self.now_s = now_s
        readings = {
            (d.key, n): raw for d in devices for n, raw in enumerate(d.axes) if raw is not None
        }
        for gone in self._past.keys() - readings.keys():
            del self._past[gone], self._marks[gone]
        for key, raw in readings.items():
            past = self._past.setdefault(key, deque())
            self._marks.setdefault(key, raw)
            if past and raw != past[-1][1] and key not in self._awake:
                self._awake.add(key)
                # A first change that is a leap is the device's first true report, and no movement.
                if abs(raw - past[-1][1]) > _WAKING_JUMP:
                    self._marks[key] = raw
            past.append((now_s, raw))
            while past[0][0] < now_s - _KEPT_S:
                past.popleft()

    def mark(self) -> None:
        self._marks = {key: past[-1][1] for key, past in self._past.items()}

    def keys(self) -> list[AxisKey]:
        return list(self._past)

    def value(self, key: AxisKey) -> float:
        return self._past[key][-1][1]

    def movement(self, key: AxisKey) -> float:
        return self.value(key) - self._marks[key]

    def stillness(self, key: AxisKey, tolerance: float, hold_s: float) -> float:
        """How much of `hold_s` the axis has spent within `tolerance`: 1 when it is done."""
        low = high = self.value(key)
        since_s = self.now_s
        for time_s, raw in reversed(self._past[key]):
            low, high = min(low, raw), max(high, raw)
            if high - low > tolerance:
                break
            since_s = time_s
        return min((self.now_s - since_s) / hold_s, 1.0)

    def hold(self, key: AxisKey, last_s: float) -> Hold:
        values = [raw for time_s, raw in self._past[key] if time_s >= self.now_s - last_s]
        return Hold(round(statistics.median(values), 5), round(max(values) - min(values), 5))
