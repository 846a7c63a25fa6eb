"""What an output is given, and a base for those that send datagrams."""

import contextlib
import socket
import struct
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.link.spec import Address, TelemetrySettings
from rig.world.channels import Row

WHEELS = ("rear_left", "rear_right", "front_left", "front_right")  # as every packet orders them


class CarInfo(NamedTuple):
    """What outputs need beyond the rows."""

    name: str = ""
    redline_rpm: float = 1.0
    abs: bool = False
    traction_control: bool = False
    start_m: tuple[float, float] = (0.0, 0.0)
    idle_rpm: float = 0.0
    full_torque: tuple[tuple[float, ...], tuple[float, ...]] = ((0.0,), (0.0,))  # rpm, and N·m
    gears: int = 1
    lock_rad: float = 1.0
    wheel_radius_m: float = 1.0
    wheelbase_m: float = 1.0
    track_width_m: float = 1.0
    resting_n: tuple[float, ...] = (0.0,) * len(WHEELS)
    sag_m: tuple[float, ...] = (0.0,) * len(WHEELS)  # of each spring, under that load
    lap_m: float = 1.0
    laps: int = 0  # 0 if there is no end to them
    tank_kg: float = 0.0  # 0 if the run has no fuel in it


class Update(NamedTuple):
    row: Row  # the newest
    car: CarInfo
    moving: bool
    now_s: float
    strength: float = 1.0  # 0 once the rig has paused or ended: it scales what moves hardware

    @property
    def time_ms(self) -> int:
        return int(self.row.tick) & 0xFFFFFFFF

    @property
    def clutch(self) -> float:
        """Returns how far the clutch is open, whether by its pedal or for an automatic shift."""
        return max(float(self.row.clutch), float(self.row.shifting))

    def at_wheels(self, channel: str) -> Floats:
        """Returns a channel, such as `load_{}_n`, at each of the `WHEELS`."""
        return np.array([getattr(self.row, channel.format(wheel)) for wheel in WHEELS], float)


class Sink(ABC):
    """One output. It must never block."""

    @abstractmethod
    def __init__(self, address: Address, settings: TelemetrySettings) -> None: ...

    @abstractmethod
    def send(self, update: Update) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class DatagramSink(Sink):
    def __init__(self, address: Address, settings: TelemetrySettings) -> None:
        self._place, self._socket = address.place, socket.socket(address.family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self.id = b"" if settings.id is None else struct.pack("<i", settings.id)

    @abstractmethod
    def encode(self, update: Update) -> bytes: ...

    def send(self, update: Update) -> None:
        with contextlib.suppress(OSError):  # nobody listening, or a full buffer
            self._socket.sendto(self.encode(update), self._place)

    def close(self) -> None:
        self._socket.close()
