"""The screen that keeps the window alive, and shows progress, while the rig gets ready."""

from collections.abc import Callable
from concurrent import futures
from typing import TypeVar

from rig.live.clock import now_s
from rig.live.session import Session
from rig.settings import DisplaySettings
from rig.view.background import in_background
from rig.view.canvas import GREEN, GREY, RED, WHITE
from rig.view.gl_canvas import GlCanvas
from rig.view.window import Window

T = TypeVar("T")

_FRAME_S = 0.125  # few frames, which leave the processor to the compiler
_SLOW_S = 3.0
_BAR_WIDTH, _BAR_GAP = 200, 24


class AbandonedError(Exception):
    """The rig was asked to end while it waited for a job."""


class WaitingScreen:
    """A title screen which, once a wait is slow, shows which parts of the rig are ready."""

    def __init__(self, window: Window, session: Session, display: DisplaySettings) -> None:
        self._window, self._session, self.canvas = window, session, GlCanvas()
        self.display = display
        self._words, self._began_s = "", now_s()

    def begin(self, words: str) -> None:
        """Starts a wait. Nothing is drawn yet, so a short one leaves the picture alone."""
        self._words, self._began_s = words, now_s()

    def run(self, job: Callable[[], T]) -> T:
        """Returns the result of a job, which runs on a thread and may not use OpenGL."""
        future = in_background(job)
        while not futures.wait([future], _FRAME_S).done:
            self._session.poll()
            self.show(is_working=True)
            if self._session.ending:
                raise AbandonedError
        return future.result()

    def wait_for_helpers(self) -> None:
        """Returns once the other processes have their code, or the rig is asked to end."""
        while self._session.compiling and not self._session.ending:
            self.show()
            self._session.poll(_FRAME_S)

    def show(self, is_working: bool = False) -> None:
        """Draws one frame. `is_working` says that this process has a job under way."""
        canvas, waited_s = self.canvas, now_s() - self._began_s
        self._window.keep_responsive()
        canvas.clear()
        canvas.open(self._window, self.display)
        x, y = canvas.width / 2, canvas.height / 2
        canvas.text(x, y - 110, "APEX RIG", 72, align=0.5, heavy=True)
        canvas.text(x, y - 20, self._words, 22, align=0.5)
        if waited_s > _SLOW_S:
            self._draw_progress(is_working, waited_s)
            if self._window.events().closed:  # keys are dropped, lest they answer a later page
                self._session.ask_to_end()
        canvas.end()
        self._window.show_frame()

    def _draw_progress(self, is_working: bool, waited_s: float) -> None:
        canvas = self.canvas
        parts = {"Car and circuit": not is_working, **self._session.helpers_ready}
        x = (canvas.width + _BAR_GAP - len(parts) * (_BAR_WIDTH + _BAR_GAP)) / 2
        y = canvas.height / 2 + 50
        for name, is_ready in parts.items():
            canvas.bar(x, y, _BAR_WIDTH, 6, is_ready, GREEN)
            if not is_ready:
                swing = abs(waited_s / 2 % 2 - 1)
                canvas.box(x + swing * 0.7 * _BAR_WIDTH, y, 0.3 * _BAR_WIDTH, 6, RED)
            canvas.text(x + _BAR_WIDTH / 2, y + 14, name, 18, WHITE if is_ready else GREY, 0.5)
            x += _BAR_WIDTH + _BAR_GAP
        words = f"{waited_s:.0f} s · Code is compiled when it is first needed, and then kept."
        canvas.text(canvas.width / 2, y + 76, words, 18, GREY, 0.5)
