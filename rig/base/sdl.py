"""SDL, imported without its greeting, and set up to leave signals and windowless input to us."""

import os
import warnings

os.environ.setdefault("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it announces that it uses pysdl2-dll
    import sdl2

__all__ = ["last_error", "sdl2"]


def last_error() -> str:
    return sdl2.SDL_GetError().decode(errors="replace")
