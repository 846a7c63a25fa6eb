"""A table of cars or laps, beside a page's items."""

from collections.abc import Sequence
from typing import NamedTuple

from rig.view.canvas import AMBER, GREY, WHITE, Canvas
from rig.view.menu import ASIDE
from rig.view.race_hud import CAR_COLOURS

TOP = 30  # of the headings


class CarRow(NamedTuple):
    number: int
    car: int
    name: str
    cells: Sequence[str]


def ordinal(place: int) -> str:
    """Returns a place among twenty cars as 1st, 2nd and so on."""
    return str(place) + {1: "st", 2: "nd", 3: "rd"}.get(place, "th")


def row_y(line: int) -> float:
    return TOP + 28 * (line + 1)


def draw_table(canvas: Canvas, headings: Sequence[str], rows: Sequence[CarRow]) -> None:
    """Draws the last twenty rows, under their headings."""
    each = min((canvas.width - ASIDE - 200) / max(len(headings), 1), 125)
    columns = [ASIDE + 165 + each * (number + 1) for number in range(len(headings))]
    for x, heading in zip(columns, headings):
        canvas.text(x, TOP, heading.upper(), 18, GREY, 1)
    for line, row in enumerate(rows[-20:]):
        y, ink = row_y(line), WHITE if row.car else AMBER
        canvas.text(ASIDE + 30, y, str(row.number), 22, ink, 1)
        canvas.box(ASIDE + 44, y + 3, 6, 18, CAR_COLOURS[row.car])
        canvas.text(ASIDE + 62, y, row.name, 22, ink)
        for x, cell in zip(columns, row.cells):
            canvas.text(x, y, cell, 22, ink, 1)
