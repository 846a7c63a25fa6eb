"""A jump, or the ripcord game, with its instruments."""

import math
from collections.abc import Callable

import numpy as np

from rig.base.errors import InputError, notice
from rig.lab import jump as jumps
from rig.lab import ripcord, sky_bodies
from rig.lab.sky_scene import Sight, SkyScene
from rig.lab.window_loop import LabControls
from rig.view.canvas import AMBER, GREEN, GREY, PANEL, RED, SHEET, WHITE, Canvas
from rig.view.scene.cameras import View
from rig.view.window import Events

_FOOT_M, _MPH_MPS, _BEEP_S = 0.3048, 0.44704, 1.0
_TIME_FACTORS = {"=": 2, "+": 2, "keypad +": 2, "-": 0.5, "keypad -": 0.5}
_COMMON_KEYS = "P pause · − + time · U units · R again"
_PROMPTS = {"aboard": "Space, or the right paddle, to jump", "cut away": "Space for the reserve"}
_BUTTONS = {"shift_up": "space", "shift_down": "x", "pause": "p", "reset": "r"}


class _Dive:
    """What the two share: time, units, beeps and the instruments."""

    ending = False
    step_s = jumps.STEP_S

    def __init__(
        self, imperial: bool, warnings_m: tuple[float, ...], ground_wind_mps: complex = 0
    ) -> None:
        self._scene = SkyScene(ground_wind_mps)
        self._imperial = imperial
        self._warnings_m = warnings_m
        self._rate, self._paused, self._owed_s, self._beep_s = 1.0, False, 0.0, 0.0
        self.airspeed_mps, self.beeping, self._altitude_m = 0.0, False, 0.0

    def _advance(
        self, events: Events, controls: LabControls, elapsed_s: float, step: Callable[[], float]
    ) -> list[str]:
        """Makes the steps that are due, each of which gives the altitude. Returns the presses."""
        keys = events.keys + [_BUTTONS[name] for name in controls.pressed if name in _BUTTONS]
        self._paused ^= "p" in keys
        self._imperial ^= "u" in keys
        factor = math.prod(_TIME_FACTORS.get(key, 1) for key in keys)
        self._rate = min(max(self._rate * factor, 0.25), 8)
        if not self._paused:
            self._owed_s += elapsed_s * self._rate
        steps, self._owed_s = divmod(self._owed_s, self.step_s)
        altitudes_m = [step() for _ in range(int(steps))]
        if altitudes_m:
            before_m, self._altitude_m = self._altitude_m, altitudes_m[-1]
            if any(self._altitude_m < warning_m <= before_m for warning_m in self._warnings_m):
                self._beep_s = _BEEP_S
        self._beep_s -= elapsed_s
        self.beeping = self._beep_s > 0
        return keys

    def _length(self, length_m: float) -> str:
        return f"{length_m / _FOOT_M:,.0f} ft" if self._imperial else f"{length_m:,.0f} m"

    def _speed(self, speed_mps: float) -> str:
        return f"{speed_mps / _MPH_MPS:.1f} mph" if self._imperial else f"{speed_mps:.1f} m/s"

    def _instruments(
        self,
        canvas: Canvas,
        altitude_m: float,
        down_mps: float,
        heading_rad: float,
        time_s: float,
        keys: str,
    ) -> None:
        shown, marks = (altitude_m / _FOOT_M, 12) if self._imperial else (altitude_m, 4)
        x, y = 130.0, canvas.height - 170
        thousands, needle_rad = [str(n) for n in range(marks)], math.tau * shown / 1000 / marks
        _dial(canvas, x, y, 105, thousands, needle_rad, AMBER if self.beeping else WHITE)
        canvas.text(x, y + 22, self._length(altitude_m), 22, RED if self.beeping else GREY, 0.5)
        _dial(canvas, canvas.width - 100, y + 30, 75, list("NESW"), math.pi / 2 - heading_rad, RED)
        canvas.box(18, 18, 210, 100, PANEL, 8)
        canvas.text(32, 24, self._speed(down_mps), 38, heavy=True)
        pace = "paused" if self._paused else f"{self._rate:g}×"
        canvas.text(32, 74, f"{int(time_s // 60)}:{time_s % 60:05.2f} · {pace}", 26, GREY)
        canvas.box(0, canvas.height - 34, canvas.width, 34, PANEL)
        canvas.text(canvas.width / 2, canvas.height - 28, f"{keys} · {_COMMON_KEYS}", 18, align=0.5)


def _dial(
    canvas: Canvas,
    x: float,
    y: float,
    radius: float,
    labels: list[str],
    clockwise_rad: float,
    ink: int,
) -> None:
    def at(angle_rad: float, reach: float) -> tuple[float, float]:
        return x + reach * radius * math.sin(angle_rad), y - reach * radius * math.cos(angle_rad)

    canvas.dot(x, y, radius, SHEET)
    for tick in range(48):
        canvas.line([at(math.tau * tick / 48, reach) for reach in (0.9, 0.97)], GREY, 1.5)
    for number, label in enumerate(labels):
        across, down = at(math.tau * number / len(labels), 0.73)
        canvas.text(across, down - 12, label, 22, align=0.5)
    canvas.line([at(clockwise_rad, -0.15), at(clockwise_rad, 0.85)], ink, 5)


class SkydiveLab(_Dive):
    def __init__(self, new_jump: Callable[[], jumps.Jump], imperial: bool) -> None:
        self._new_jump, self.jump = new_jump, new_jump()
        super().__init__(
            imperial, self.jump.spec.drop_zone.warnings_m, complex(*self.jump.wind_mps(0)[:2])
        )
        self._best = 0

    def update(
        self, events: Events, controls: LabControls, elapsed_s: float, canvas: Canvas
    ) -> None:
        jump = self.jump
        jump.turn, jump.lean = controls.turn, controls.lean
        for key in self._advance(events, controls, elapsed_s, self._step):
            if key == "r":
                self.jump = self._new_jump()
            elif key in ("space", "x") and not self._paused:
                (jump.pull if key == "space" else jump.cut_away)()
        if jump.stage == "landed":
            self._best = max(self._best, jump.score)
        moving = jump.stage != "landed" and not self._paused
        self.airspeed_mps = math.dist(jump.velocity_mps, jump.wind_mps()) if moving else 0.0

    def _step(self) -> float:
        self.jump.step()
        return self.jump.altitude_m

    def draw(self, canvas: Canvas, size: tuple[int, int]) -> None:
        jump, landed = self.jump, self.jump.stage == "landed"
        view = self._scene.draw(size, sight_of(jump))
        canvas.begin(size)
        _mark_target(canvas, view, self._length(jump.miss_m))
        self._show_wind(canvas)
        keys = "Arrows steer, dive and flare · Space pulls · X cuts away"
        down_mps = max(0.0, -jump.velocity_mps[2])
        self._instruments(canvas, jump.altitude_m, down_mps, jump.heading_rad, jump.time_s, keys)
        words = _PROMPTS.get(jump.stage) or jump.events[-1][2].capitalize()
        if landed:
            words += f" at {self._speed(jump.landing_mps)}"
        y = canvas.banner(24, words, 26, RED if jump.failed and jump.opened == 1 else WHITE)
        east_m, north_m = -jump.place_m[:2]
        bearing_deg = math.degrees(math.atan2(east_m, north_m)) % 360
        away = self._length(jump.miss_m)
        if landed:
            y = canvas.banner(y, f"Score: {jump.score}", 44, GREEN if jump.score else RED)
            canvas.banner(y, f"{away} from the target · your best is {self._best}", 20, GREY)
        else:
            canvas.banner(y, f"Target: {away}, bearing {bearing_deg:03.0f}°", 18, GREY)

    def _show_wind(self, canvas: Canvas) -> None:
        """Draws the way that the wind blows, here and on the ground, with the diver facing up."""
        jump, left = self.jump, canvas.width - 258
        canvas.box(left, 18, 240, 128, PANEL, 8)
        for y, name, altitude_m in ((52, "Wind here", None), (112, "On the ground", 0)):
            wind_mps = complex(*jump.wind_mps(altitude_m)[:2])
            if wind_mps:
                way = -1j * (wind_mps / abs(wind_mps) * np.exp(-1j * jump.heading_rad)).conjugate()
                _arrow(canvas, complex(left + 38, y), 22 * way, WHITE)
            canvas.text(left + 76, y - 26, name, 18, GREY)
            canvas.text(left + 76, y - 6, self._speed(abs(wind_mps)), 26, heavy=True)


def sight_of(jump: jumps.Jump) -> Sight:
    where = jump.place_m, jump.heading_rad
    if jump.stage in ("aboard", "landed"):
        return Sight(*where, sky_bodies.LANDED[jump.outcome] if jump.stage == "landed" else None)
    if not jump.canopy:
        return Sight(*where, sky_bodies.falling(jump.lean), -0.3 * jump.turn)
    pulled = sky_bodies.toggles(jump.lean, jump.turn)
    canopy = sky_bodies.canopy(jump.opened, pulled, jump.failed)
    return Sight(*where, sky_bodies.hanging(pulled), -0.2 * jump.turn, canopy)


def _arrow(canvas: Canvas, middle: complex, half: complex, ink: int) -> None:
    outline = middle + half * np.array([1, -0.8 + 0.65j, -0.4, -0.8 - 0.65j])
    for wing in (outline[:3], outline[[0, 2, 3]]):
        canvas.polygon(np.column_stack([wing.real, wing.imag]), ink)


def _mark_target(canvas: Canvas, view: View, away: str) -> None:
    """Rings the target, or points to it from the edge when it is out of sight."""
    right, up, _, ahead = view.matrix[:, 3]
    way = complex(right * canvas.width, -up * canvas.height) / 2
    beyond = max(abs(way.real) / (canvas.width / 2 - 280), abs(way.imag) / (canvas.height / 2 - 90))
    at = complex(canvas.width, canvas.height) / 2 + way / max(beyond, ahead, 1e-9)
    if beyond < ahead:
        canvas.ring(at.real, at.imag, 20, AMBER, 3)
    elif way:
        _arrow(canvas, at, 20 * way / abs(way), AMBER)
    width = canvas.measure(away, 20, heavy=True)[0] + 14
    canvas.box(at.real - width / 2, at.imag + 23, width, 26, PANEL, 5)
    canvas.text(at.real, at.imag + 24, away, 20, AMBER, 0.5, heavy=True)


class RipcordLab(_Dive):
    step_s = ripcord.STEP_S

    def __init__(self, imperial: bool) -> None:
        super().__init__(imperial, (300.0, 200.0))
        self.game = ripcord.Ripcord()
        self._record_s = ripcord.keep_record()
        self._begun = False

    def update(
        self, events: Events, controls: LabControls, elapsed_s: float, canvas: Canvas
    ) -> None:
        was_flying = not self.game.landed
        for key in self._advance(events, controls, elapsed_s if self._begun else 0.0, self._step):
            if key == "r":
                self.game, self._begun = ripcord.Ripcord(), False
            elif key == "space" and not self._paused:
                self.game.pulled, self._begun = self._begun, True
        self.airspeed_mps = 0.0 if self.game.landed or self._paused else self.game.down_mps
        if was_flying and self.game.landed:
            try:
                self._record_s = ripcord.keep_record(self.game)
            except InputError as error:
                notice(str(error))

    def _step(self) -> float:
        self.game.step()
        return self.game.altitude_m

    def draw(self, canvas: Canvas, size: tuple[int, int]) -> None:
        game = self.game
        sight = Sight(np.array([0, 0, max(game.altitude_m, 0)]), 0, sky_bodies.falling(0))
        hands_up = np.zeros(2)
        if game.landed:
            sight = sight._replace(posture=sky_bodies.LANDED["soft" if game.safe else "fatal"])
        elif game.pulled:
            canopy = sky_bodies.canopy(1, hands_up, False)
            sight = sight._replace(posture=sky_bodies.hanging(hands_up), canopy=canopy)
        self._scene.draw(size, sight)
        canvas.begin(size)
        self._instruments(
            canvas, game.altitude_m, game.down_mps, 0, game.time_s, "Space jumps, and then pulls"
        )
        words = f"Land soonest, at {self._speed(ripcord.SAFE_MPS)} or less"
        ink = WHITE
        if game.landed:
            words, ink = (
                (f"Safe, in {game.time_s:.2f} s", GREEN) if game.safe else ("Too fast", RED)
            )
        y = canvas.banner(24, words, 26, ink)
        canvas.banner(y, f"Record: {self._record_s:.2f} s" if self._record_s else "No record yet")
