"""Opens the live rig, and puts everything away however it ends."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rig.base.errors import InputError
from rig.live.session import Session
from rig.settings import Settings

if TYPE_CHECKING:
    from calibration.binding import NamedProfile
    from rig.link.spec import Controller
    from rig.view.context import WindowMode
    from rig.view.window import Window


class Screen(NamedTuple):
    size: tuple[int, int] = (1280, 720)
    offscreen: bool = False
    screenshot: Path | None = None  # of the last frame
    headset: bool = False


def _can_open(screen: Screen) -> bool:
    from rig.view.window import has_display

    return screen.offscreen or has_display()


def need_display(screen: Screen, otherwise: str) -> None:
    if not _can_open(screen):
        raise InputError("the window", "there is no display to open it on", otherwise)


@contextlib.contextmanager
def open_window(screen: Screen, otherwise: str = "Add --offscreen.") -> Iterator[Window]:
    from rig.view.window import Window

    need_display(screen, otherwise)
    with contextlib.closing(Window(screen.size, screen.offscreen)) as window:
        if screen.headset:
            from rig.view.headset import Headset  # OpenGL needs a window

            window.use_headset(Headset())
        yield window


@contextlib.contextmanager
def on_interrupt(action: Callable[[], None]) -> Iterator[None]:
    """Calls `action`, and carries on, at Ctrl-C, a closed terminal or a polite kill."""
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, lambda *_: action()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def run_rig(
    make_mode: Callable[[], WindowMode],
    settings: Settings,
    screen: Screen,
    profile: NamedProfile | None = None,
    out: Path | None = None,
    controller: Controller | None = None,
) -> tuple[dict[str, Any], str]:
    """Runs the rig in a window. Returns the summary, and what broke the recording, if anything."""
    session, app = Session(profile, settings, controller), None
    with on_interrupt(session.ask_to_end), contextlib.closing(session):
        if not _can_open(screen):
            make_mode()  # a mistake in the command is told first
        with open_window(screen) as window:
            from rig.view.waiting import AbandonedError, WaitingScreen  # OpenGL needs a window

            waiting = WaitingScreen(window, session, settings.display)
            waiting.begin("Starting…")
            waiting.show()
            with contextlib.suppress(AbandonedError):
                mode = waiting.run(make_mode)
                from rig.view.app import App

                app = App(window, session, waiting, settings, out)
                app.run(mode, screen.screenshot)
    return session.summary() | {"frames": app.frames if app else 0}, session.broken
