"""A race's stints and its lap chart, beside the results."""

from collections.abc import Sequence

import numpy as np

from rig.runs.race_story import CarStory
from rig.runs.results import Standing
from rig.view.canvas import AMBER, FAINT, GREY, WHITE, Canvas, colour
from rig.view.menu import ASIDE
from rig.view.menus.tables import TOP, CarRow, draw_table, row_y
from rig.view.race_hud import CAR_COLOURS
from rig.view.tyre_marks import COMPOUND_COLOURS
from vehicle.parts.consumables import COMPOUNDS

_DARK = colour(0.06, 0.07, 0.1)
_EDGE = colour(1, 1, 1, 0.3)  # so that a dark car's line shows
_MOST_LAP_NUMBERS = 10


def draw_stints(canvas: Canvas, rows: Sequence[CarRow], story: Sequence[CarStory]) -> None:
    draw_table(canvas, (), rows)
    lap_x = _lap_axis(canvas, ASIDE + 190, canvas.width - 40, story, row_y(len(rows)))
    for line, row in enumerate(rows):
        done, y = 0, row_y(line)
        for compound, laps in story[row.car].stints:
            left, width = lap_x[done] + 1, max(lap_x[done + laps] - lap_x[done] - 2, 2)
            canvas.box(left, y + 1, width, 22, COMPOUND_COLOURS[COMPOUNDS.get(compound, 0)], 4)
            fitting = (
                words
                for words in (f"{compound.lower()} {laps}", f"{compound[:1]} {laps}", compound[:1])
                if canvas.measure(words, 18)[0] < width - 4
            )
            canvas.text(left + width / 2, y + 3, next(fitting, ""), 18, _DARK, 0.5)
            done += laps


def draw_lap_chart(canvas: Canvas, table: Sequence[Standing], story: Sequence[CarStory]) -> None:
    """Draws each car's place by lap, with a ring at each stop, and the driver's on top."""
    pitch, right = min(560 / len(table), 56), canvas.width - 170
    lap_x = _lap_axis(canvas, ASIDE + 44, right, story, row_y(0) + pitch * len(table))

    def place_y(place: int) -> float:
        return row_y(0) + pitch * (place - 0.5) - 2

    for one in sorted(table, key=lambda one: -one.car):
        own, ink, y = story[one.car], CAR_COLOURS[one.car], place_y(one.position)
        points = [(lap_x[lap], place_y(place)) for lap, place in enumerate(own.places)]
        canvas.text(ASIDE + 30, points[0][1] - 10, str(own.places[0]), 18, GREY, 1)
        canvas.line([points[-1], (right + 14, y), (right + 24, y)], FAINT, 1.5)
        canvas.line(points, _EDGE if one.car else WHITE, 4.5 if one.car else 7)
        canvas.line(points, ink, 2.5 if one.car else 4)
        for lap in np.cumsum([stint.laps for stint in own.stints[:-1]], dtype=int):
            canvas.dot(*points[lap], 6, WHITE)
            canvas.dot(*points[lap], 4, _DARK)
        canvas.box(right + 26, y - 9, 6, 18, ink)
        canvas.text(
            right + 40, y - 11, f"{one.position}  {one.name}", 20, WHITE if one.car else AMBER
        )


def _lap_axis(
    canvas: Canvas, left: float, right: float, story: Sequence[CarStory], bottom: float
) -> list[float]:
    """Draws the laps' numbers and lines, and returns where each lap ends."""
    laps = max(*(len(own.places) - 1 for own in story), 1)
    lap_x: list[float] = np.linspace(left, right, laps + 1).tolist()
    step = next(step for step in (1, 2, 5, 10, 20, 50, laps) if laps <= step * _MOST_LAP_NUMBERS)
    for lap in range(0, laps + 1, step):
        canvas.text(lap_x[lap], TOP, str(lap or "LAP"), 18, GREY, 0.5 if lap else 1)
        canvas.line([(lap_x[lap], TOP + 24), (lap_x[lap], bottom)], FAINT, 1)
    return lap_x
