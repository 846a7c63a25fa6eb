"""What television draws over a replay: the order of the race, and a caption for the car in view."""

import numpy as np

from rig.drivers.rivals import NAMES
from rig.runs.laps import lap_clock
from rig.settings import DisplaySettings
from rig.simulation.scenario import Scenario
from rig.view.canvas import GREY, PANEL, PURPLE, RED, SHEET, WHITE, Canvas, colour
from rig.view.frame_state import FrameState
from rig.view.race_hud import CAR_COLOURS

_LEFT, _TOP, _WIDTH, _ROW = 36, 30, 186, 23
_CAPTION_WIDTH, _CAPTION_HEIGHT = 270, 70
_BLACK = colour(0.04, 0.05, 0.08)
_SETTLED_S = 3.0  # after the lights, when gaps begin to mean something


class TimingStrip:
    def __init__(self, canvas: Canvas, scenario: Scenario) -> None:
        self._canvas, self._scenario = canvas, scenario

    def draw(self, frame: FrameState, display: DisplaySettings) -> None:
        self._heading(frame)
        if len(frame.cars) > 1:
            self._order(frame)
        self._caption(frame, display)

    def _heading(self, frame: FrameState) -> None:
        """Draws the leader's lap, as television does."""
        canvas, laps = self._canvas, self._scenario.laps
        lap = int(frame.cars["laps_done"].max()) + 1
        words = f"LAP {min(lap, laps)} / {laps}" if laps else f"LAP {lap}"
        canvas.box(_LEFT, _TOP, _WIDTH, 36, SHEET)
        canvas.box(_LEFT, _TOP + 33, _WIDTH, 3, RED)
        canvas.text(_LEFT + _WIDTH / 2, _TOP + 5, words, 23, align=0.5, heavy=True)

    def _order(self, frame: FrameState) -> None:
        """Draws every car, with its gap to the one ahead or, outside a race, its best lap."""
        canvas, cars = self._canvas, frame.cars
        is_race = self._scenario.mode == "race"
        best_s = np.where(cars["best_lap_s"] > 0, cars["best_lap_s"], np.inf)
        order = np.lexsort((cars["position"],) if is_race else (cars["position"], best_s))
        gaps_s = np.diff(cars["behind_s"][order], prepend=0.0)
        has_gaps = is_race and frame.row.time_s > self._scenario.green_s + _SETTLED_S
        for place, car in enumerate(order.tolist()):
            y, is_shown = _TOP + 36 + _ROW * place, car == frame.followed
            ink = _BLACK if is_shown else WHITE
            canvas.box(_LEFT, y, _WIDTH, _ROW, WHITE if is_shown else PANEL)
            canvas.text(_LEFT + 27, y + 3, str(place + 1), 17, ink, align=1)
            canvas.box(_LEFT + 34, y + 4, 4, _ROW - 8, CAR_COLOURS[car])
            canvas.text(_LEFT + 45, y + 3, NAMES[car][:3].upper(), 17, ink, heavy=True)
            words = lap_clock(best_s[car]) if not is_race and best_s[car] < np.inf else ""
            if has_gaps:
                words = f"+{gaps_s[place]:.1f}" if place else "Leader"
            canvas.text(_LEFT + _WIDTH - 9, y + 3, words, 17, ink, align=1)

    def _caption(self, frame: FrameState, display: DisplaySettings) -> None:
        canvas, row, car = self._canvas, frame.row, frame.followed
        x, y = canvas.width - _LEFT - _CAPTION_WIDTH, canvas.height - 24 - _CAPTION_HEIGHT
        right = x + _CAPTION_WIDTH - 12
        canvas.box(x, y, _CAPTION_WIDTH, _CAPTION_HEIGHT, SHEET)
        canvas.box(x, y, 6, _CAPTION_HEIGHT, CAR_COLOURS[car])
        canvas.text(x + 18, y + 7, NAMES[car].upper(), 28, heavy=True)
        speed = np.hypot(row.vx_mps, row.vy_mps) * display.per_mps
        canvas.text(x + 18, y + 42, f"{speed:.0f} {display.units}", 18, GREY)
        if car == 0 and row.lap:  # rivals record no clock
            clock = lap_clock(row.lap_time_s)[:-2]
            canvas.text(right, y + 7, clock, 28, WHITE if row.lap_valid else GREY, 1, heavy=True)
        if best_s := float(frame.cars[car].best_lap_s):
            is_fastest = not ((bests_s := frame.cars["best_lap_s"])[bests_s > 0] < best_s).any()
            words = f"Best {lap_clock(best_s)}"
            canvas.text(right, y + 42, words, 18, PURPLE if is_fastest else GREY, align=1)
