"""The HUD's parts that tell of the tyres, the fuel, damage and the weather."""

import numpy as np

from rig.simulation.scenario import Scenario
from rig.view.canvas import AMBER, BLUE, FAINT, GREEN, GREY, PANEL, RED, WHITE, Canvas, colour
from rig.view.outlook import Outlook
from rig.view.race_hud import MARGIN, ROUND
from rig.view.tyre_marks import draw_tyre_mark
from rig.world.channels import Row
from vehicle.parts.consumables import compound_of
from vehicle.parts.tread import CLIFF_FROM_WEAR
from vehicle.per_wheel import WHEELS

_WIDTH, _CAR_HEIGHT, _FUEL_HEIGHT = 228, 124, 30
# A tyre's colour, by its distance from its best temperature in widths of its window
_HEATS = (-2.0, -1.0, -0.5, 0.7, 1.3, 2.0)
_COLD, _COOL, _RIGHT = (0.25, 0.45, 1), (0.2, 0.75, 0.85), (0.25, 0.85, 0.42)
_HEAT_COLOURS = np.array([_COLD, _COOL, _RIGHT, _RIGHT, (1, 0.78, 0.16), (0.93, 0.2, 0.17)]).T
_NOTICED = 0.03  # of damage, a flat spot or water
_DAMAGED = ("front_wing", "rear_wing", *WHEELS)


def is_damaged(row: Row) -> bool:
    return any(getattr(row, f"damage_{part}") > _NOTICED for part in _DAMAGED)


class ConditionHud:
    def __init__(self, canvas: Canvas, scenario: Scenario, outlook: Outlook) -> None:
        self._canvas, self._outlook = canvas, outlook
        self._consumables = scenario.model.consumables
        self._wears = bool(scenario.wear and scenario.car.tyres.own_compound)
        self._burns = bool(scenario.wear and scenario.car.burns_fuel)
        is_chosen = scenario.plan or scenario.tyres
        self._has_choice_of_tyres = bool(scenario.rain or scenario.showers or is_chosen)

    def car(self, row: Row, bottom: float) -> float:
        """Draws as much of the car and its fuel as is in play, and returns the room above that."""
        has_tyres = self._wears or (self._has_choice_of_tyres and row.tyre_compound > 0)
        has_car = has_tyres or is_damaged(row)
        if height := _CAR_HEIGHT * has_car + _FUEL_HEIGHT * self._burns:
            x, y = self._canvas.width - MARGIN - _WIDTH, bottom - height
            self._canvas.box(x, y, _WIDTH, height, PANEL, ROUND)
            if has_car:
                self._from_above(row, x + _WIDTH / 2, y)
            if self._burns:
                self._fuel(row, x, bottom - _FUEL_HEIGHT)
            return y - 6
        return bottom

    def weather(self, row: Row, x: float, y: float) -> None:
        canvas = self._canvas
        if max(row.rain, row.wetness_line, row.wetness_off_line) < _NOTICED:
            return
        canvas.box(x, y, 180, 56, PANEL, ROUND)
        for down, name, share in ((5, "RAIN", row.rain), (29, "ROAD", row.wetness_line)):
            canvas.text(x + 12, y + down + 1, name, 18, GREY)
            canvas.bar(x + 70, y + down + 7, 98, 8, share, BLUE)
        canvas.box(x + 69 + 98 * row.wetness_off_line, y + 33, 2, 14, WHITE)

    def _from_above(self, row: Row, middle: float, y: float) -> None:
        canvas = self._canvas
        canvas.box(middle - 5, y + 15, 10, 28, FAINT)
        canvas.box(middle - 5, y + 81, 10, 27, FAINT)
        canvas.box(middle - 28, y + 8, 56, 7, _damage_colour(row.damage_front_wing), 2)
        canvas.box(middle - 20, y + 108, 40, 8, _damage_colour(row.damage_rear_wing), 2)
        if row.tyre_compound:
            draw_tyre_mark(canvas, middle, y + 62, row.tyre_compound, 16)
        else:
            canvas.box(middle - 11, y + 43, 22, 38, FAINT, 4)
        for wheel in WHEELS:
            side, top = -1 if wheel.endswith("left") else 1, y + (20 if "front" in wheel else 68)
            arm = _damage_colour(getattr(row, f"damage_{wheel}"))
            canvas.box(middle + 16 * side - 10, top + (9 if "front" in wheel else 24), 20, 5, arm)
            self._tyre(row, wheel, middle + 38 * side, top, side)

    def _tyre(self, row: Row, wheel: str, x: float, y: float, side: int) -> None:
        """Draws a tyre as high as its tread is deep, in the colour of its heat."""
        canvas = self._canvas
        if not self._wears:
            return canvas.box(x - 10, y, 20, 38, GREY, 3)
        compound, wear = (
            compound_of(self._consumables, row.tyre_compound),
            getattr(row, f"tyre_wear_{wheel}"),
        )
        temp_c = (
            getattr(row, f"tyre_temp_{wheel}_c") + getattr(row, f"tyre_core_temp_{wheel}_c")
        ) / 2
        heat = (temp_c - compound.best_temp_c) * compound.per_window_k
        ink = colour(*(float(np.interp(heat, _HEATS, shares)) for shares in _HEAT_COLOURS))
        canvas.bar(x - 10, y, 20, 38, 1 - wear, ink)
        if getattr(row, f"flat_spot_{wheel}") > 5 * _NOTICED:
            canvas.box(x - 13, y + 17, 26, 4, RED)
        tread = RED if wear > CLIFF_FROM_WEAR else AMBER if wear > CLIFF_FROM_WEAR - 0.15 else WHITE
        canvas.text(x + 17 * side, y, f"{1 - wear:.0%}", 19, tread, side < 0)
        return canvas.text(x + 17 * side, y + 20, f"{temp_c:.0f}°", 18, ink, side < 0)

    def _fuel(self, row: Row, x: float, y: float) -> None:
        canvas, spare_laps = self._canvas, self._outlook.spare_laps(row)
        canvas.text(x + 14, y + 5, "FUEL", 18, GREY)
        canvas.text(x + 62, y + 5, f"{row.fuel_kg:.1f} kg", 18, WHITE if row.fuel_kg > 0 else RED)
        if spare_laps is not None:
            words = f"{spare_laps:+z.{int(abs(spare_laps) < 10)}f} laps".replace("-", "−")
            canvas.text(x + 216, y + 5, words, 18, GREEN if spare_laps > 0 else RED, align=1)
        elif (laps := self._outlook.fuel_laps(row)) is not None:
            canvas.text(x + 216, y + 5, f"{laps:.0f} laps", 18, GREY if laps > 2 else RED, align=1)


def _damage_colour(damage: float) -> int:
    return RED if damage > 0.5 else AMBER if damage > _NOTICED else FAINT
