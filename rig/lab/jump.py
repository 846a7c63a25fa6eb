"""One diver, from the door to the ground. Axes are east, north and up."""

import math
import random
from typing import Literal

import numpy as np

from rig.base.records import Floats
from rig.lab.integrators import GRAVITY_MPS2, integrate
from rig.lab.jump_spec import Canopy, Diver, JumpSpec
from vehicle.parts.aero import drag_n

STEP_S = 0.01
Stage = Literal["aboard", "free fall", "main", "cut away", "reserve", "landed"]
_UP = np.array([0.0, 0.0, 1.0])
_STATIC_LINE_S = 1.0
_FAILED_SHARE = 0.03  # of a canopy's drag
_RATED_KG = 80  # the diver for whom a canopy's `descent_mps` holds
_STEADY_AFTER = 20  # time constants of a fall
_BODY_TURN_RADPS, _CANOPY_TURN_RADPS, _FAILED_SPIN_RADPS = 2.0, 0.8, 2.5
_LEVEL_BELOW_M = 5.0
_POINTS, _HALF_SCORE_M = {"soft": 100, "hard": 50, "fatal": 0}, 50.0


def fall(mass_kg: float, drag_kg_per_m: float, seconds: float) -> tuple[float, float]:
    """Returns the distance and speed after a fall from rest, in still air and with no ground."""

    def acceleration(down_mps: float) -> float:
        return GRAVITY_MPS2 + drag_n(drag_kg_per_m, 0.0, 0.0, down_mps)[2] / mass_kg

    time_constants = seconds * math.sqrt(GRAVITY_MPS2 * drag_kg_per_m / mass_kg)
    steps = round(100 * min(time_constants, _STEADY_AFTER)) + 100
    stepped_s = seconds * _STEADY_AFTER / max(time_constants, _STEADY_AFTER)
    fallen_m = speed_mps = 0.0
    for _ in range(steps):
        fallen_m, speed_mps = integrate(
            "verlet", fallen_m, speed_mps, acceleration, stepped_s / steps
        )
    return fallen_m + speed_mps * (seconds - stepped_s), speed_mps


class Jump:
    """A diver. `turn` is +1 to the left; `lean` is +1 head-down, and −1 spread or flaring."""

    def __init__(
        self,
        spec: JumpSpec,
        diver: Diver,
        seed: int = 0,
        static_line: bool = False,
        opener: bool = True,
    ) -> None:
        self.spec = spec
        self.diver = diver
        self._dice = random.Random(seed)
        self._static_line, self._opener = static_line, opener
        self._winds = np.array(sorted(spec.drop_zone.wind_mps)).T
        self.place_m = spec.aircraft.altitude_m * _UP
        self.velocity_mps = self.wind_mps() + (spec.aircraft.airspeed_mps, 0, 0)
        self.stage: Stage = "aboard"
        self.canopy: Canopy | None = None
        self.failed = False
        self.events = list[tuple[float, float, str]]()  # the time, the altitude and the words
        self.time_s = self.heading_rad = self.landing_mps = 0.0
        self.turn = self.lean = 0.0
        self.opened = 0.0  # how far the canopy has, from 0 to 1
        self._opening_s = 1.0

    @property
    def altitude_m(self) -> float:
        return float(self.place_m[2])

    @property
    def outcome(self) -> str:
        zone = self.spec.drop_zone
        if self.landing_mps <= zone.soft_landing_mps:
            return "soft"
        return "hard" if self.landing_mps <= zone.survivable_mps else "fatal"

    @property
    def miss_m(self) -> float:
        """Returns the distance across the ground to the target."""
        return math.hypot(*self.place_m[:2])

    @property
    def score(self) -> int:
        """Returns a landing's points, which are 100 for a soft one on the target."""
        return round(_POINTS[self.outcome] * 0.5 ** (self.miss_m / _HALF_SCORE_M))

    def wind_mps(self, altitude_m: float | None = None) -> Floats:
        """Returns the wind at an altitude, or where the diver is."""
        altitudes_m, *parts_mps = self._winds
        altitude_m = self.altitude_m if altitude_m is None else altitude_m
        east_mps, north_mps = (np.interp(altitude_m, altitudes_m, one) for one in parts_mps)
        return np.array([east_mps, north_mps, 0])

    def pull(self) -> None:
        """Does the next thing: exits, opens the main, or after a cutaway opens the reserve."""
        if self.stage == "aboard":
            self._enter("free fall", "exit")
        elif self.stage == "free fall":
            self._deploy("main", "main pulled")
        elif self.stage == "cut away":
            self._deploy("reserve", "reserve pulled")

    def cut_away(self) -> None:
        if self.stage == "main":
            self.canopy, self.opened, self.failed = None, 0.0, False
            self._enter("cut away", "main cut away")

    def step(self) -> None:
        if self.stage == "aboard":
            self.place_m = self.place_m + self.velocity_mps * STEP_S
        elif self.stage != "landed":
            self._mind_canopy()
            self._move()

    def fly_by_the_book(self) -> None:
        """Makes a step as a simulated diver would."""
        if self.stage in ("aboard", "cut away") or self.altitude_m < self.diver.pull_m:
            self.pull()
        if self.failed and self.opened == 1:
            self.cut_away()
        self.lean = -1.0 if self.canopy and self.altitude_m < 2 else 0.0
        may_turn = self.opened == 1 and self.altitude_m > _LEVEL_BELOW_M
        self.turn = self._homing(self.canopy) if self.canopy and may_turn else 0.0
        self.step()

    def _homing(self, canopy: Canopy) -> float:
        """Returns the turn towards the point from which the wind would carry one to the target."""
        drift_m = self.wind_mps(self.altitude_m / 2) * self.altitude_m / canopy.descent_mps
        east_m, north_m, _ = -drift_m - self.place_m
        off_rad = math.remainder(math.atan2(north_m, east_m) - self.heading_rad, math.tau)
        return min(max(2 * off_rad, -1.0), 1.0)

    def _mind_canopy(self) -> None:
        zone = self.spec.drop_zone
        if self._static_line and self.stage == "free fall" and self.time_s >= _STATIC_LINE_S:
            self._deploy("main", "static line opened the main")
        falling_fast = (
            self.altitude_m < zone.opener_below_m and -self.velocity_mps[2] > zone.opener_above_mps
        )
        if self._opener and falling_fast and self.stage != "reserve":
            self._deploy("reserve", "automatic opener fired")
        if self.canopy and self.opened < 1:
            self.opened = min(self.opened + STEP_S / self._opening_s, 1.0)
            if self.opened == 1:
                self._enter(self.stage, f"{self.stage} {'failed' if self.failed else 'open'}")

    def _aerodynamics(self) -> tuple[float, float, float]:
        """Returns the drag and the flare's lift, in kg/m, and the share of drag that drives on."""
        canopy, body_kg_per_m = self.canopy, self.diver.drag_kg_per_m
        if not canopy:
            return body_kg_per_m * 2**-self.lean, 0.0, 0.25 * max(self.lean, 0)
        working = self.opened**3 * (_FAILED_SHARE if self.failed else 1)
        airspeed_mps = canopy.descent_mps * math.hypot(1, canopy.glide_ratio)
        canopy_kg_per_m = working * _RATED_KG * GRAVITY_MPS2 / (canopy.descent_mps * airspeed_mps)
        flare = max(-self.lean, 0.0)
        glide = canopy.glide_ratio * working * (1 - flare / 2)
        return body_kg_per_m + canopy_kg_per_m, 0.7 * flare * canopy_kg_per_m, glide

    def _move(self) -> None:
        drag_kg_per_m, lift_kg_per_m, glide = self._aerodynamics()
        wind_mps, weight_n = self.wind_mps(), self.diver.mass_kg * GRAVITY_MPS2
        ahead = np.array([math.cos(self.heading_rad), math.sin(self.heading_rad), 0])

        def acceleration(velocity_mps: Floats) -> Floats:
            """Sums the forces. A wing turns sinking into drive, and a flare speed into lift."""
            air_mps = velocity_mps - wind_mps
            force_n = np.array(drag_n(drag_kg_per_m, *air_mps))
            force_n += glide * min(force_n[2], weight_n) * ahead
            force_n[2] += lift_kg_per_m * (air_mps @ ahead) ** 2 - weight_n
            return force_n / self.diver.mass_kg

        self.place_m, self.velocity_mps = integrate(
            "verlet", self.place_m, self.velocity_mps, acceleration, STEP_S
        )
        turn_radps = self.turn * (_CANOPY_TURN_RADPS if self.canopy else _BODY_TURN_RADPS)
        self.heading_rad += STEP_S * (turn_radps + _FAILED_SPIN_RADPS * self.failed * self.opened)
        self.time_s += STEP_S
        if self.altitude_m <= 0:
            self.place_m[2] = 0
            self.landing_mps = -float(self.velocity_mps[2])
            self._enter("landed", f"{self.outcome} landing")

    def _deploy(self, stage: Literal["main", "reserve"], words: str) -> None:
        canopy = self.canopy = getattr(self.spec, stage)
        self.opened = 0.0
        self._opening_s = self._dice.uniform(*canopy.opening_s)
        self.failed = self._dice.random() < canopy.failure_chance
        self._enter(stage, words)

    def _enter(self, stage: Stage, words: str) -> None:
        self.stage = stage
        self.events.append((self.time_s, self.altitude_m, words))
