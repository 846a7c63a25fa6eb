"""The letter and colour by which the HUD and the results show a compound."""

from rig.view.canvas import AMBER, BLUE, GREEN, GREY, RED, WHITE, Canvas
from vehicle.parts.consumables import COMPOUND_NAMES, COMPOUNDS

COMPOUND_COLOURS = dict(zip((0, *COMPOUNDS.values()), (GREY, RED, AMBER, WHITE, GREEN, BLUE)))


def draw_tyre_mark(canvas: Canvas, x: float, y: float, compound: int, radius: float = 10) -> None:
    """Draws a ring with the compound's initial, centred on a point."""
    if name := COMPOUND_NAMES.get(compound):
        ink, size = COMPOUND_COLOURS[compound], 1.4 * radius
        canvas.ring(x, y, radius, ink, 2)
        canvas.text(x, y - size / 2, name[0], size, ink, 0.5)
