"""SDL, imported without its greeting, and set up to leave signals and windowless input to us."""

import os
import warnings
from collections.abc import Iterator
from typing import Any

os.environ.setdefault("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it announces that it uses pysdl2-dll
    import sdl2

__all__ = ["last_error", "sdl2", "take_events"]

_JOYSTICKS = ((0x600, 0x6FF),)
_OTHERS = ((0, 0x5FF), (0x700, 0xFFFF))


def take_events(event: Any, of_joysticks: bool) -> Iterator[None]:
    """Fills `event` with each in turn. A window and the controllers may share a process's queue."""
    sdl2.SDL_PumpEvents()
    for first, last in _JOYSTICKS if of_joysticks else _OTHERS:
        while sdl2.SDL_PeepEvents(event, 1, sdl2.SDL_GETEVENT, first, last) > 0:
            yield


def last_error() -> str:
    return sdl2.SDL_GetError().decode(errors="replace")
