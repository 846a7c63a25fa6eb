"""What is drawn over the road while driving. Each part can be hidden."""

import math

import numpy as np

from calibration.rev_lights import lit_share
from rig.runs.laps import lap_clock
from rig.settings import DisplaySettings, Settings
from rig.simulation.scenario import Scenario
from rig.view.canvas import AMBER, BLUE, FAINT, GREEN, GREY, PANEL, PURPLE, RED, WHITE, Canvas
from rig.view.condition_hud import ConditionHud
from rig.view.frame_state import FrameState
from rig.view.lap_board import LapBoard
from rig.view.pit_hud import PitHud
from rig.view.race_hud import CAR_COLOURS, MARGIN, ROUND, RaceHud
from rig.view.track_map import TrackMap
from rig.world.channels import CONE_PENALTY_S, Row
from vehicle.parts.engine import OPEN_GRIP, clutch_grip
from vehicle.units import GRAVITY_MPS2

_SHIFT_LIGHTS = (GREEN,) * 4 + (RED,) * 4 + (BLUE,) * 4
_LAST_LAP_SHOWN_S = 5.0
_GEAR_NAMES = {-1: "R", 0: "N"}
_CLOSED_BODIES = "saloon", "hatch"
_ROOM_BESIDE_MIRROR = 1270  # the width of canvas at which the map fits beside the HUD's mirror


class Hud:
    def __init__(self, canvas: Canvas, scenario: Scenario, board: LapBoard) -> None:
        self._canvas, self._scenario, self._board = canvas, scenario, board
        self._map, self._race = TrackMap(scenario.circuit.road), RaceHud(canvas, scenario)
        self._condition = ConditionHud(canvas, scenario, board.outlook)
        self._pits = PitHud(canvas, scenario, board.outlook)
        self._car, self._has_force = scenario.car, False
        self._has_clutch = scenario.car.gearbox.manual and not scenario.autopilot
        self._engine = scenario.model.engine
        self.mirror: int | None = None  # the texture of the view behind

    def draw(
        self, frame: FrameState, settings: Settings, knows_peak: bool, clipping: float = 0.0
    ) -> float:
        """Returns the height from which the middle of the screen is free."""
        row, shown, is_own = frame.row, settings.hud, frame.followed == 0
        self._car = self._scenario.specs[self._scenario.spec_numbers[frame.followed]]
        left_y = middle_y = float(MARGIN)
        if shown.lap_times and is_own:
            self._lap_times(row)
            left_y += 136
        if shown.sectors and is_own:
            self._sectors(row, left_y)
            left_y += 40
        if shown.position and len(frame.cars) > 1:
            self._race.positions(frame, left_y, shown.gaps)
        if self.mirror is not None:
            middle_y = self._race.mirror(self.mirror, middle_y)
        if shown.shift_lights:
            self._shift_lights(row, middle_y)
            middle_y += 32
        if row.time_s < self._scenario.green_s:
            self._race.start_lights(row, middle_y)
            middle_y += 82
        elif (
            shown.delta
            and not (row.vsc or row.in_pit_lane)
            and (delta_s := self._board.delta_s(row)) is not None
        ):
            self._delta(delta_s, middle_y)
            middle_y += 48
        if shown.flags:
            middle_y = self._pits.safety_car(row, self._race.flags(row, middle_y))
        if shown.pit_stops and is_own:
            middle_y = self._pits.guidance(row, middle_y, settings.display)
        if is_own and (advice := self._gearbox_advice(row)):
            middle_y = self._advise(advice, middle_y)
        map_x, map_y = self._map_corner(frame, settings.display)
        if shown.map:
            self._track(frame, map_x, map_y)
        if shown.weather and is_own:
            self._condition.weather(row, map_x, map_y + 186 if shown.map else map_y)
        right_y = self._canvas.height - MARGIN - 122
        if shown.tyres_and_fuel and is_own:
            right_y = self._condition.car(row, right_y)
        if shown.speed_and_gear:
            self._speed_and_gear(row, settings.display, right_y)
        if shown.pedals:
            self._pedals(row, is_own)
        if shown.grip and is_own:
            self._grip(row)
        if shown.radar and len(frame.cars) > 1:
            self._race.radar(frame, MARGIN + 186 if shown.grip and is_own else MARGIN)
        self._has_force |= bool(row.force_nm)  # or its gauge would blink as the force passes zero
        left_y = self._canvas.height - MARGIN - 122
        if shown.force and self._has_force:
            self._force(row, knows_peak, clipping)
            left_y -= 52
        if shown.pit_stops and is_own:
            self._pits.next_stop(row, left_y)
        return middle_y

    def overlay(self, lines: list[tuple[str, str]]) -> None:
        canvas, x = self._canvas, self._canvas.width - MARGIN - 250
        canvas.box(x, 210, 250, 16 + 22 * len(lines), PANEL, ROUND)
        for number, (label, value) in enumerate(lines):
            canvas.text(x + 12, 218 + 22 * number, label, 18, GREY)
            canvas.text(x + 238, 218 + 22 * number, value, 18, align=1)

    def _lap_times(self, row: Row) -> None:
        canvas, board, x, y = self._canvas, self._board, MARGIN + 14, MARGIN + 8
        canvas.box(MARGIN, MARGIN, 228, 130, PANEL, ROUND)
        laps = self._scenario.laps
        lap = f"LAP {min(row.lap, laps)} / {laps}" if laps else f"LAP {row.lap}"
        canvas.text(x, y, lap if row.lap else self._between_laps(row), 18, GREY)
        if not row.lap_valid and row.lap:
            canvas.text(x + 200, y, "INVALID", 18, RED, align=1)
        elif row.cones_hit and row.lap:
            penalty = f"CONES +{CONE_PENALTY_S * row.cones_hit:g} s"
            canvas.text(x + 200, y, penalty, 18, AMBER, align=1)
        elif board.has_stalled(row):
            canvas.text(x + 200, y, "RIG STALLED", 18, AMBER, align=1)
        clock_s = row.lap_time_s if row.lap else row.last_lap_s  # an open road's stays in view
        canvas.text(x, y + 20, lap_clock(clock_s), 46, WHITE if row.lap_valid else GREY, heavy=True)
        last = board.laps[row.laps_done - 1] if 0 < row.laps_done <= len(board.laps) else None
        for down, label, time_s, ink in (
            (70, "LAST", last and last.time_s, WHITE if not last or last.valid else RED),
            (93, "BEST", board.best and board.best.time_s, PURPLE),
        ):
            canvas.text(x, y + down + 1, label, 18, GREY)
            canvas.text(x + 200, y + down, lap_clock(time_s) if time_s else "–", 20, ink, align=1)

    def _between_laps(self, row: Row) -> str:
        circuit = self._scenario.circuit
        if circuit.ends.is_loop:
            return "TO THE LINE"
        return "FINISHED: STOP" if row.distance_m >= circuit.length_m else "AT THE START"

    def _sectors(self, row: Row, y: float) -> None:
        times_s, best = (row.sector_1_s, row.sector_2_s, 0.0), self._board.best
        if 0 < row.laps_done <= len(self._board.laps) and row.lap_time_s < _LAST_LAP_SHOWN_S:
            times_s = self._board.laps[row.laps_done - 1].sectors_s
            best = self._board.best_before_last
        for sector, time_s in enumerate(times_s):
            x = MARGIN + 77.5 * sector
            self._canvas.box(x, y, 73, 32, PANEL, 5)
            if time_s:
                ink = AMBER if best and time_s > best.sectors_s[sector] + 5e-4 else GREEN
                self._canvas.text(x + 36, y + 6, f"{time_s:.2f}", 19, ink, 0.5)
            else:
                self._canvas.text(x + 36, y + 6, f"S{sector + 1}", 19, GREY, 0.5)

    def _shift_lights(self, row: Row, y: float) -> None:
        canvas, count = self._canvas, len(_SHIFT_LIGHTS)
        lit = lit_share(row.engine_rpm / self._car.engine.redline_rpm) * count
        x = canvas.width / 2 - 13 * count
        canvas.box(x - 6, y, 26 * count + 12, 26, PANEL, ROUND)
        for number, ink in enumerate(_SHIFT_LIGHTS):
            canvas.box(x + 26 * number + 3, y + 7, 20, 12, ink if number < lit else FAINT)

    def _delta(self, delta_s: float, y: float) -> None:
        canvas, middle = self._canvas, self._canvas.width / 2
        ink = RED if delta_s > 0 else GREEN
        canvas.box(middle - 60, y, 120, 42, PANEL, ROUND)
        canvas.text(middle, y + 2, f"{delta_s:+z.2f}", 30, ink, 0.5, heavy=True)
        reach = 52 * min(abs(delta_s), 1.0)
        canvas.box(middle - reach if delta_s > 0 else middle, y + 34, reach, 4, ink)

    def _map_corner(self, frame: FrameState, display: DisplaySettings) -> tuple[float, float]:
        """Returns the map's top left. In a cabin it lies over the pillar, clear of the mirror."""
        width, is_on_panel = self._canvas.width, frame.head or display.stereo == "viewer"
        if display.camera == "cockpit" and self._car.body in _CLOSED_BODIES and not is_on_panel:
            return MARGIN + 234, MARGIN if width >= _ROOM_BESIDE_MIRROR else MARGIN + 122
        return width - MARGIN - 180, MARGIN

    def _track(self, frame: FrameState, x: float, y: float) -> None:
        canvas = self._canvas
        canvas.box(x, y, 180, 180, PANEL, ROUND)
        square = x + 14, y + 14, 152
        self._map.draw(canvas, *square)
        places = np.column_stack([frame.cars["x_m"], frame.cars["y_m"]])
        dots = np.clip(self._map.fit(places, *square), (x, y), (x + 180, y + 180)).tolist()
        for (across, down), ink in zip(dots, CAR_COLOURS):
            canvas.box(across - 3.5, down - 3.5, 7, 7, ink)
        across, down = dots[frame.followed]
        canvas.dot(across, down, 7, WHITE)
        canvas.dot(across, down, 5, CAR_COLOURS[frame.followed])

    def _speed_and_gear(self, row: Row, display: DisplaySettings, notes_y: float) -> None:
        canvas = self._canvas
        x = self._canvas.width - MARGIN - 228
        y = self._canvas.height - MARGIN - 116
        canvas.box(x, y, 228, 116, PANEL, ROUND)
        gear = _GEAR_NAMES.get(row.gear, str(row.gear))
        canvas.text(x + 38, y - 2, gear, 84, RED if row.grinding else AMBER, 0.5, heavy=True)
        speed = math.hypot(row.vx_mps, row.vy_mps) * display.per_mps
        canvas.text(x + 212, y + 2, f"{speed:.0f}", 62, align=1, heavy=True)
        canvas.text(x + 212, y + 58, display.units, 18, GREY, align=1)
        revs = row.engine_rpm / self._car.engine.redline_rpm
        canvas.bar(x + 14, y + 81, 200, 7, revs, RED if revs > 0.96 else WHITE)
        canvas.text(x + 214, y + 91, f"{round(row.engine_rpm, -2):,.0f} rpm", 18, GREY, align=1)
        aids = self._car.aids
        for across, name, fitted, acting in (
            (14, "ABS", aids.abs, row.abs_active),
            (56, "TC", aids.traction_control, row.power_held_back and revs < 0.99),
        ):
            if fitted:
                canvas.text(x + across, y + 91, name, 18, AMBER if acting else FAINT)
        if notes := self._car_notes(row):
            words = "   ".join(notes)
            width = canvas.measure(words, 18)[0] + 24  # any wider, and it would dim a mirror
            canvas.box(x + 228 - width, notes_y - 28, width, 28, PANEL, ROUND)
            canvas.text(x + 216, notes_y - 25, words, 18, GREEN if row.drs else WHITE, align=1)

    def _car_notes(self, row: Row) -> list[str]:
        """Lists what the driver has changed from the wheel, and what acts only now and then."""
        car = self._car
        level = car.aids.traction_control_level if car.aids.traction_control else 0.0
        used_kwh, battery_kwh = row.energy_j / 3.6e6, car.engine.battery_kwh
        of_battery = f" of {battery_kwh:g}" if battery_kwh else ""
        notes = (
            (row.handbrake > 0.05, "HANDBRAKE"),
            (row.stability_active, "ESC"),
            (row.drs, "DRS"),
            (car.engine.is_electric, f"{used_kwh:z.2f}{of_battery} kWh"),
            (
                abs(row.brake_bias_shift) > 1e-6,
                f"Bias {car.brakes.front_bias + row.brake_bias_shift:.0%}",
            ),
            (row.traction_control_shift, f"TC {level + row.traction_control_shift:.0%}"),
        )
        return [text for shown, text in notes if shown]

    def _gearbox_advice(self, row: Row) -> str:
        """Says why a manual car will not go, and what to do. No setting hides it."""
        if row.engine_stalled:
            return "Starting" if row.cranking else "Stalled: press the clutch to start"
        if not row.grinding:
            is_lost = row.gear == 0 and row.throttle > 0.5 and abs(row.vx_mps) < 1
            return "In neutral: choose a gear" if is_lost else ""
        if row.gear_lever > len(self._car.gearbox.ratios):
            return f"This car has {len(self._car.gearbox.ratios)} gears"
        is_open = self._car.aids.auto_clutch or clutch_grip(self._engine, row.clutch) < OPEN_GRIP
        is_sequential = row.gear > 0
        return "Too fast for that gear" if is_open or is_sequential else "Press the clutch to shift"

    def _advise(self, text: str, y: float) -> float:
        canvas, middle = self._canvas, self._canvas.width / 2
        canvas.box(middle - 190, y, 380, 38, PANEL, ROUND)
        canvas.text(middle, y + 6, text, 22, AMBER, 0.5)
        return y + 44

    def _pedals(self, row: Row, is_own: bool) -> None:
        """Draws them as they lie under the feet. A mark on the clutch shows where it bites."""
        canvas = self._canvas
        x = self._canvas.width - MARGIN - 290
        y = self._canvas.height - MARGIN - 116
        self._has_clutch |= row.clutch > 0.1
        wider = 20 if self._has_clutch and is_own else 0
        canvas.box(x - wider, y, 56 + wider, 116, PANEL, ROUND)
        if wider:
            canvas.bar(x - 9, y + 12, 14, 92, row.clutch, BLUE)
            canvas.box(x - 11, y + 103 - 92 * self._engine.bite_point, 18, 2, WHITE)
        canvas.bar(x + 11, y + 12, 14, 92, row.brake, RED)
        canvas.bar(x + 31, y + 12, 14, 92, row.throttle, GREEN)

    def _grip(self, row: Row) -> None:
        """Draws the acceleration, in rings 2 g apart, and how near each axle is to its limit."""
        canvas, x, y = self._canvas, MARGIN, self._canvas.height - MARGIN - 116
        canvas.box(x, y, 180, 116, PANEL, ROUND)
        for radius in (23, 46):
            canvas.ring(x + 60, y + 58, radius, FAINT)
        pull = complex(-row.ay_mps2, -row.ax_mps2) / GRAVITY_MPS2 * 11.5
        pull *= min(52 / (abs(pull) + 1e-9), 1)
        canvas.dot(x + 60 + pull.real, y + 58 + pull.imag, 5, AMBER)
        for across, name, slip in (
            (122, "F", row.combined_slip_front),
            (148, "R", row.combined_slip_rear),
        ):
            ink = GREEN if slip < 0.7 else AMBER if slip < 1.15 else RED
            canvas.bar(x + across, y + 12, 16, 74, slip / 1.5, ink)
            canvas.box(x + across - 2, y + 36, 20, 2, WHITE)
            canvas.text(x + across + 8, y + 90, name, 18, GREY, 0.5)

    def _force(self, row: Row, knows_peak: bool, clipping: float) -> None:
        """Draws the wheel's torque, which is only a bound while the base's peak is unconfirmed."""
        canvas, x, y = self._canvas, MARGIN, self._canvas.height - MARGIN - 168
        canvas.box(x, y, 180, 46, PANEL, ROUND)
        canvas.text(x + 12, y + 6, f"{'' if knows_peak else '≤ '}{abs(row.force_nm):.1f} N·m", 18)
        canvas.text(
            x + 168, y + 6, f"clip {clipping:.0%}", 18, RED if clipping > 0.05 else GREY, align=1
        )
        canvas.bar(x + 12, y + 31, 156, 6, clipping, RED)
