"""Pedal boxes that SDL hides on Linux, where it takes axes without buttons for an accelerometer."""

import contextlib
import os
import struct
import sys
from pathlib import Path

from calibration.device import Device

if sys.platform == "linux":
    import fcntl

NODES = Path("/dev/input")

# From linux/input.h
_GET_ID, _GET_NAME, _GET_SERIAL, _GET_PROPERTIES = 0x02, 0x06, 0x08, 0x09
_GET_KEYS, _GET_AXES, _GET_AXIS = 0x21, 0x23, 0x40
_USB, _ACCELEROMETER, _PLAIN_AXES = 3, 6, 11
_AXIS = struct.Struct("6i")


class PedalBox:
    """Asks for each axis's present value, so that no event can be missed."""

    def __init__(self, path: Path, descriptor: int, codes: list[int]) -> None:
        self._descriptor, self._codes = descriptor, codes
        _, vendor, product, _ = struct.unpack("4H", _ask(descriptor, _GET_ID, 8))
        self.device = Device(
            key=str(path),
            name=_text(descriptor, _GET_NAME),
            usb_id=f"{vendor:04x}:{product:04x}",
            serial=_text(descriptor, _GET_SERIAL),
            axes=[None] * len(codes),
            moved=[False] * len(codes),
        )

    def poll(self) -> bool:
        """False once it has been unplugged."""
        try:
            for index, code in enumerate(self._codes):
                value, low, high, *_ = _AXIS.unpack(_ask(self._descriptor, _GET_AXIS + code, 24))
                self.device.set_axis(index, 2 * (value - low) / max(high - low, 1) - 1)
        except OSError:
            return False
        return True

    def close(self) -> None:
        os.close(self._descriptor)


class Finder:
    def __init__(self) -> None:
        self._tried: set[tuple[Path, int]] = set()

    def new_boxes(self, in_use: set[str]) -> list[PedalBox]:
        """Opens each node once, or again if its permissions change: closing one can be slow."""
        boxes: list[PedalBox] = []
        for path in nodes():
            with contextlib.suppress(OSError):
                identity = path, path.stat().st_ctime_ns
                if identity not in self._tried and str(path) not in in_use:
                    self._tried.add(identity)
                    boxes += filter(None, [_open_box(path)])
        return boxes


def nodes() -> list[Path]:
    try:
        return sorted(path for path in NODES.iterdir() if path.name.startswith("event"))
    except OSError:
        return []


def _open_box(path: Path) -> PedalBox | None:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    with contextlib.suppress(OSError):
        on_usb = struct.unpack("4H", _ask(descriptor, _GET_ID, 8))[0] == _USB
        axes, is_sensor = _bits(descriptor, _GET_AXES), _bits(descriptor, _GET_PROPERTIES)
        codes = [code for code in range(_PLAIN_AXES) if axes >> code & 1]
        if (
            on_usb
            and codes
            and not (_bits(descriptor, _GET_KEYS) or is_sensor >> _ACCELEROMETER & 1)
        ):
            return PedalBox(path, descriptor, codes)
    os.close(descriptor)
    return None


def _ask(descriptor: int, request: int, size: int) -> bytes:
    return fcntl.ioctl(descriptor, 2 << 30 | size << 16 | ord("E") << 8 | request, bytes(size))


def _bits(descriptor: int, request: int) -> int:
    return int.from_bytes(_ask(descriptor, request, 96), "little")


def _text(descriptor: int, request: int) -> str:
    try:
        return _ask(descriptor, request, 128).partition(b"\0")[0].decode(errors="replace").strip()
    except OSError:
        return ""
