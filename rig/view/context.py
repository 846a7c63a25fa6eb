"""What modes and menu pages may ask of the window, and what the window asks of a mode."""

from pathlib import Path
from typing import Any, Protocol

from rig.live.session import Session
from rig.runs.recording import Recording
from rig.settings import Settings
from rig.simulation.scenario import Scenario
from rig.view.canvas import Canvas
from rig.view.frame_state import FrameState
from rig.view.lap_board import LapBoard
from rig.view.menu import Menus, Page
from rig.view.window import Window


class Context(Protocol):
    """The window, as a mode or a page sees it. Only its methods change anything."""

    @property
    def session(self) -> Session: ...
    @property
    def window(self) -> Window: ...
    @property
    def menus(self) -> Menus: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def board(self) -> LapBoard: ...
    @property
    def frame(self) -> FrameState | None: ...
    @property
    def is_over(self) -> bool:
        """Says whether the run has ended, and the board and the frame have all of it."""

    def load(self, scenario: Scenario, out: Path | None = None, **metadata: Any) -> None:
        """Puts the cars on the grid. `metadata` goes into the run's manifest."""

    def resume_race(self, name: str) -> None:
        """Loads an unfinished race, and holds it paused where it stopped."""

    def go(self) -> None:
        """Leaves the menus, and starts or resumes as soon as the other processes are ready."""

    def hold(self, page: Page) -> None:
        """Shows this page alone, and starts nothing until `go`."""

    def restart(self) -> None: ...

    def watch(self, run: Recording, start_s: float = 0.0, on_television: bool = True) -> None:
        """Plays a replay, and returns when the driver ends it."""

    def show_waiting(self, words: str) -> None:
        """Draws one frame of these words, before work that holds the loop up."""

    def change(self, key: str, value: Any) -> None:
        """Changes a setting, and saves it."""

    def override(self, key: str, value: Any) -> None:
        """Changes a setting for as long as the present mode lasts."""

    def push(self, mode: "WindowMode") -> None: ...

    def pop(self, outcome: str = "") -> None:
        """Ends the present mode. The one beneath goes on, or else the rig ends."""


class WindowMode(Protocol):
    """A way to use the window, which says what is driven and what comes next.

    Only the top of the window's stack is asked.
    """

    locked: bool  # the driver may change no setting

    def begin(self, app: Context) -> None: ...

    def update(self, app: Context) -> None:
        """Acts once a frame."""

    def draw(self, app: Context, canvas: Canvas) -> None:
        """Draws once a frame, on top of everything else."""

    def pause_page(self, app: Context, reason: str) -> Page: ...
