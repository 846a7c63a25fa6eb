"""The HUD's parts that tell of the next stop, the pit lane and the virtual safety car."""

from calibration.actions import ACTIONS
from rig.settings import DisplaySettings
from rig.simulation.scenario import Scenario
from rig.view.canvas import AMBER, FAINT, GREEN, GREY, PANEL, RED, WHITE, Canvas
from rig.view.condition_hud import is_damaged
from rig.view.outlook import Outlook
from rig.view.race_hud import MARGIN, ROUND, draw_sign
from rig.view.tyre_marks import COMPOUND_COLOURS
from rig.world.channels import Row
from rig.world.pit_state import KEEP_TYRES, VscPhase
from rig.world.pit_stops import BOX_REACH_M
from rig.world.state import Flag
from vehicle.parts.consumables import COMPOUND_NAMES

_ENTRY_SHOWN_M, _BOX_BAR_M, _CHOICE_SHOWN_S = 600.0, 60.0, 6.0
_LIMIT_SHOWN_M = 100.0  # before the entry, since the limiter alone is too late from full speed
_LINE = 24


class PitHud:
    """Parts that stack take the height at which to draw, and return where the next would go."""

    def __init__(self, canvas: Canvas, scenario: Scenario, outlook: Outlook) -> None:
        self._canvas, self._scenario, self._outlook = canvas, scenario, outlook
        self._lane = scenario.circuit.pit_lane
        self._choice: tuple[object, ...] | None = None
        self._chosen_s = -_CHOICE_SHOWN_S

    def next_stop(self, row: Row, bottom: float) -> None:
        """Draws when to stop and what the crew has ready, if a stop is due or being thought of."""
        choice = row.pit_called, row.pit_compound, row.pit_repair, row.pit_fuel_kg > 0
        if self._choice not in (None, choice):
            self._chosen_s = row.time_s
        self._choice, is_fresh = choice, 0 <= row.time_s - self._chosen_s < _CHOICE_SHOWN_S
        is_wanted = row.pit_lap or row.pit_called or row.in_pit_lane or is_fresh or is_damaged(row)
        if not (self._lane and is_wanted) or row.flag == Flag.CHEQUERED:
            return
        lines = [self._timing(row), *self._services(row)]
        y = bottom - 12 - _LINE * len(lines)
        self._canvas.box(MARGIN, y, 228, bottom - y, PANEL, ROUND)
        for number, (action, label, value, ink) in enumerate(lines):
            down, key = y + 8 + _LINE * number, ACTIONS[action].keys[0].capitalize()
            if not self._scenario.autopilot:
                self._canvas.box(MARGIN + 9, down - 1, 34, 21, FAINT, 4)
                self._canvas.text(MARGIN + 26, down + 1, key, 16, GREY, 0.5)
            self._canvas.text(
                MARGIN + (14 if self._scenario.autopilot else 50), down, label, 18, GREY
            )
            self._canvas.text(MARGIN + 216, down, value, 18, ink, align=1)

    def guidance(self, row: Row, y: float, display: DisplaySettings) -> float:
        """Leads the driver into the lane, to the box, and out again."""
        if not self._lane:
            return y
        canvas, side = self._canvas, "LEFT" if self._lane.sign > 0 else "RIGHT"
        limit = f"{self._lane.limit_mps * display.per_mps:.0f} {display.units}"
        if row.pit_service_s > 0:
            return draw_sign(canvas, y, f"WAIT  {row.pit_service_s:.1f}", RED, 34)
        if not row.in_pit_lane:
            if row.pit_called and row.pit_entry_m < _ENTRY_SHOWN_M:
                ahead = f"IN {round(row.pit_entry_m, -1):.0f} m" if row.pit_entry_m > 10 else "NOW"
                y = draw_sign(canvas, y, f"PIT ENTRY {ahead}: KEEP {side}", AMBER)
                if row.pit_entry_m < _LIMIT_SHOWN_M:
                    y = draw_sign(canvas, y, f"BRAKE FOR {limit}", WHITE)
            return y
        y = draw_sign(canvas, y, f"PIT LIMIT {limit}", WHITE)
        if row.pit_box_m and row.flag != Flag.CHEQUERED:
            return self._way_to_box(row.pit_box_m, side.lower(), y)
        return draw_sign(canvas, y, "GO", GREEN, 34) if abs(row.vx_mps) < 5 else y

    def safety_car(self, row: Row, y: float) -> float:
        if not row.vsc:
            return y
        canvas, middle, is_ending = self._canvas, self._canvas.width / 2, row.vsc == VscPhase.ENDING
        words = "VIRTUAL SAFETY CAR ENDING" if is_ending else "VIRTUAL SAFETY CAR: NO PASSING"
        y = draw_sign(canvas, y, words, GREEN if is_ending else AMBER)
        ink, advice = (GREEN, "in hand") if row.vsc_delta_s >= 0 else (RED, "slow down")
        canvas.box(middle - 110, y, 220, 42, PANEL, ROUND)
        delta = f"{row.vsc_delta_s:+z.1f}".replace("-", "−")
        canvas.text(middle - 14, y + 5, delta, 30, ink, 1, heavy=True)
        canvas.text(middle, y + 11, advice, 20, ink)
        return y + 48

    def _timing(self, row: Row) -> tuple[str, str, str, int]:
        if row.pit_called:
            return "pit_box", "PIT", "NOW" if row.in_pit_lane else "THIS LAP", AMBER
        if not row.pit_lap:
            return "pit_box", "PIT", "none due", GREY
        first, last = self._outlook.pit_window(row)
        window = f" ({first}–{last})" if last > first else ""
        return "pit_box", "PIT", f"lap {row.pit_lap}{window}", GREEN if first <= row.lap else WHITE

    def _services(self, row: Row) -> list[tuple[str, str, str, int]]:
        tyres = (
            "keep"
            if row.pit_compound == KEEP_TYRES
            else COMPOUND_NAMES.get(row.pit_compound, "new")
        )
        lines = [
            ("pit_tyres", "TYRES", tyres.lower(), COMPOUND_COLOURS.get(row.pit_compound, GREY))
        ]
        if self._scenario.wear and self._scenario.car.burns_fuel:
            fuel = (f"+{row.pit_fuel_kg:.0f} kg", WHITE) if row.pit_fuel_kg > 0 else ("none", GREY)
            lines.append(("pit_fuel", "FUEL", *fuel))
        if is_damaged(row):
            lines.append(
                ("pit_repair", "REPAIR", *(("yes", WHITE) if row.pit_repair else ("no", GREY)))
            )
        return lines

    def _way_to_box(self, box_m: float, side: str, y: float) -> float:
        canvas, middle = self._canvas, self._canvas.width / 2
        words, ink = f"Your box: {box_m:.0f} m, on the {side}", WHITE
        if box_m < -BOX_REACH_M:
            words, ink = f"Your box is {-box_m:.0f} m behind", RED
        elif box_m < BOX_REACH_M:
            words, ink = f"Stop here, on the {side}", GREEN
        canvas.box(middle - 160, y, 320, 52, PANEL, ROUND)
        canvas.text(middle, y + 6, words, 22, ink, 0.5)
        canvas.bar(middle - 146, y + 37, 292, 7, 1 - box_m / _BOX_BAR_M, ink)
        return y + 58
