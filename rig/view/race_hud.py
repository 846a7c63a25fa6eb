"""The HUD's parts that tell of other cars and of the race's rules."""

import math

import numpy as np

from rig.drivers.rivals import NAMES
from rig.simulation.scenario import Scenario
from rig.simulation.world_builder import LIGHTS
from rig.view.canvas import AMBER, BLUE, FAINT, GREY, PANEL, RED, WHITE, Canvas, colour
from rig.view.frame_state import FrameState
from rig.view.scene.liveries import LIVERIES
from rig.view.tyre_marks import draw_tyre_mark
from rig.world.channels import Row
from rig.world.state import Flag
from rig.world.stewards import WARNINGS
from track.path import station_at

MARGIN, ROUND = 18, 8
CAR_COLOURS = [colour(*paint) for paint, _ in LIVERIES]
_BLACK, _BESIDE = colour(0, 0, 0), colour(1, 0.45, 0.1, 0.75)
_RADAR, _RADAR_M = 116, 13.0
_CORNERS = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) / 2
_WRONG_WAY_MPS, _NEWS_S = 3.0, 5.0
_FLAGS = {
    Flag.YELLOW: ("YELLOW: A CAR HAS STOPPED AHEAD", AMBER),
    Flag.BLUE: ("BLUE: LET THE LEADERS BY", BLUE),
    Flag.CHEQUERED: ("FINISHED", WHITE),
}


class RaceHud:
    """The HUD of a race.

    Parts that stack take the height at which to draw, and return where the next would go.
    """

    def __init__(self, canvas: Canvas, scenario: Scenario) -> None:
        self._canvas, self._scenario = canvas, scenario
        chassis = [scenario.specs[number].chassis for number in scenario.spec_numbers]
        self._outlines_m = np.array(
            [
                (_CORNERS.real * one.length_m + (one.cg_to_front_m - one.cg_to_rear_m) / 2)
                + 1j * _CORNERS.imag * one.width_m
                for one in chassis
            ]
        )
        self._offences, self._news, self._news_s = (0, 0), "", 0.0
        self._penalty_s, self._was_cautioned = math.inf, False

    def positions(self, frame: FrameState, y: float, with_gaps: bool) -> None:
        canvas, behind_s = self._canvas, frame.cars["behind_s"]
        order = np.argsort(frame.cars["position"]).tolist()
        mine = order.index(frame.followed)
        first = max(min(mine - 2, len(order) - 5), 0)
        near, right = order[first : first + 5], MARGIN + 214
        canvas.box(MARGIN, y, 228, 52 + 23 * len(near), PANEL, ROUND)
        canvas.text(MARGIN + 14, y + 4, f"P{mine + 1}", 38, heavy=True)
        canvas.text(right, y + 16, f"of {len(order)}", 19, GREY, align=1)
        has_gaps = with_gaps and behind_s.any() and frame.row.time_s > self._scenario.green_s + 3
        for number, car in enumerate(near):
            down, ink = y + 45 + 23 * number, WHITE if car == frame.followed else GREY
            canvas.text(MARGIN + 34, down, str(first + number + 1), 18, ink, align=1)
            canvas.box(MARGIN + 42, down + 2, 5, 15, CAR_COLOURS[car])
            canvas.text(MARGIN + 56, down, NAMES[car], 18, ink)
            is_penalised = car == frame.followed and frame.row.penalty_s
            if self._scenario.circuit.pit_lane and not is_penalised:
                draw_tyre_mark(canvas, right - 62, down + 10, frame.cars[car].tyre_compound, 9)
            if is_penalised:
                canvas.text(right, down, f"penalty {frame.row.penalty_s:g} s", 18, RED, align=1)
            elif frame.cars[car].in_pit_lane:
                canvas.text(right, down, "PIT", 18, AMBER, align=1)
            elif has_gaps and car != frame.followed:
                gap_s = abs(behind_s[car] - behind_s[frame.followed])
                sign = "−" if first + number < mine else "+"
                canvas.text(right, down, f"{sign}{gap_s:.1f}", 18, ink, align=1)

    def mirror(self, texture: int, y: float) -> float:
        x = self._canvas.width / 2 - 192
        self._canvas.box(x - 4, y - 4, 392, 88, PANEL, 6)
        self._canvas.reflection(x, y, 384, 80, texture)
        return y + 90

    def radar(self, frame: FrameState, x: float) -> None:
        """Draws the cars close by, from above, and a bar at the screen's edge for one alongside."""
        canvas, cars, row = self._canvas, frame.cars, frame.row
        turn = np.exp(-1j * row.yaw_rad)
        places_m = (cars["x_m"] - row.x_m + 1j * (cars["y_m"] - row.y_m)) * turn
        is_near = (np.abs(places_m) < _RADAR_M + 2) & (np.abs(cars["height_m"] - row.height_m) < 3)
        if is_near.sum() < 2:
            return
        y = canvas.height - MARGIN - _RADAR
        canvas.box(x, y, _RADAR, _RADAR, PANEL, ROUND)
        half_m = self._outlines_m[frame.followed].real.max()
        for car in np.flatnonzero(is_near).tolist():
            corners_m = (
                places_m[car] + self._outlines_m[car] * np.exp(1j * cars[car].yaw_rad) * turn
            )
            is_beside = corners_m.real.min() < half_m and corners_m.real.max() > -half_m
            ink = WHITE if car == frame.followed else _BESIDE if is_beside else GREY
            shares = np.column_stack([-corners_m.imag, -corners_m.real]) / _RADAR_M
            canvas.polygon((shares.clip(-0.96, 0.96) + 1) * _RADAR / 2 + (x, y), ink)
            if ink == _BESIDE and abs(places_m[car].imag) < 6:
                edge = 0 if places_m[car].imag > 0 else canvas.width - 9
                canvas.box(edge, canvas.height / 2 + 20, 9, 170, _BESIDE)

    def start_lights(self, row: Row, y: float) -> None:
        canvas, x = self._canvas, self._canvas.width / 2 - 32 * LIGHTS
        canvas.box(x - 8, y, 64 * LIGHTS + 16, 76, PANEL, 12)
        for number in range(LIGHTS):
            lit = number < self._scenario.lights_lit(row.time_s)
            canvas.dot(x + 32 + 64 * number, y + 38, 25, RED if lit else FAINT)

    def flags(self, row: Row, y: float) -> float:
        offences = row.jumped_start, row.excursions
        if offences > self._offences:
            self._news_s = row.time_s
            self._news = "TRACK LIMITS: TIME PENALTY"
            if not row.excursions:
                self._news = "JUMP START: TIME PENALTY"
            elif row.excursions <= WARNINGS:
                self._news = f"TRACK LIMITS: WARNING {row.excursions} OF {WARNINGS}"
        elif row.penalty_s > self._penalty_s and (row.in_pit_lane or self._was_cautioned):
            offence = "PIT LANE SPEEDING" if row.in_pit_lane else "VIRTUAL SAFETY CAR"
            self._news, self._news_s = f"{offence}: TIME PENALTY", row.time_s
        self._offences, self._penalty_s, self._was_cautioned = offences, row.penalty_s, row.vsc > 0
        if self._is_wrong_way(row):
            y = draw_sign(self._canvas, y, "WRONG WAY", RED, 40)
        if row.flag:
            y = draw_sign(self._canvas, y, *_FLAGS[Flag(row.flag)])
        if self._news and 0 <= row.time_s - self._news_s < _NEWS_S:
            y = draw_sign(self._canvas, y, self._news, WHITE)
        return y

    def _is_wrong_way(self, row: Row) -> bool:
        road = self._scenario.circuit.road
        here = road[station_at(road, row.distance_m)]
        along = math.cos(row.yaw_rad) * here.cos_heading + math.sin(row.yaw_rad) * here.sin_heading
        return bool(along < -0.3 and row.vx_mps > _WRONG_WAY_MPS)


def draw_sign(canvas: Canvas, y: float, words: str, fill: int, size: float = 22) -> float:
    """Draws words on a coloured board in the middle, and returns where the next would go."""
    width, height = canvas.measure(words, size, heavy=True)
    canvas.box((canvas.width - width) / 2 - 16, y, width + 32, height + 10, fill, 6)
    canvas.text(canvas.width / 2, y + 5, words, size, _BLACK, 0.5, heavy=True)
    return y + height + 16
