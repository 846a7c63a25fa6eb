"""Tells the shakers what each corner of the car feels: live, in a replay, or for a file."""

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from audio.dsp import BLOCK_S
from audio.shaker_spec import CORNERS, TEST_S, corners_in
from audio.shakers import ShakerMixer
from audio.spec import SoundSpec
from rig.base.jit import ramp
from rig.world.channels import Row
from track.surfaces import SURFACES

_BEARINGS_RAD = np.radians([35, -35, 145, -145])
_BUMP_S, _BUMP_MPS2 = 0.06, 2.0  # what is slower than the first is a hill
_MOST_TICKS_BETWEEN = 500  # any more, and a replay has sought
_CONE, _FULL_BLOW_MPS = 0.25, 30.0


class _Counts(NamedTuple):
    """What is felt when it changes."""

    tick: int = 0
    jumps: int = -1
    gear: int = 0
    impacts: int = 0
    cones_hit: int = 0


class Shakers:
    def __init__(self) -> None:
        self.mixer = ShakerMixer()
        self._revs_per_rpm = self._turns_per_m = 0.0
        self._counts, self._steady_mps2 = _Counts(), 0.0
        self._roughness = [0.0] * len(CORNERS)
        self._tests: deque[list[bool]] = deque()

    def load(self, sound: SoundSpec, redline_rpm: float, wheel_radius_m: float) -> None:
        """Takes a car's engine and wheels. An electric motor does not shake."""
        self._revs_per_rpm = 1 / redline_rpm if sound.cylinders else 0.0
        self._turns_per_m = 1 / (math.tau * wheel_radius_m)

    def test(self, signals: Iterable[str]) -> None:
        """Shakes the corners of each signal in turn, with a rest after each."""
        half, none = round(TEST_S / 2 / BLOCK_S), [False] * len(CORNERS)
        self._tests = deque(
            step for signal in signals for step in [corners_in(signal)] * half + [none] * half
        )

    def render(self, row: Row, moving: bool = True) -> ShakerMixer:
        """Renders one block. Unless the car is `moving`, whatever it last felt fades away."""
        corners = self.mixer.corners
        corners["shift"] = corners["impact"] = 0.0
        corners["test"] = self._tests.popleft() if self._tests else 0.0
        self.mixer.car["moving"] = moving
        if moving:
            self._feel(row)
        else:
            self._counts = _Counts()
        self.mixer.render()
        return self.mixer

    def _feel(self, row: Row) -> None:
        speed_mps, corners = math.hypot(row.vx_mps, row.vy_mps), self.mixer.corners
        revs = row.engine_rpm * self._revs_per_rpm
        self.mixer.car[0] = speed_mps, revs, row.throttle, row.abs_active, row.grinding, True
        before, now = self._counts, _Counts(*(int(getattr(row, name)) for name in _Counts._fields))
        self._counts = now
        if now.jumps != before.jumps or not 0 <= now.tick - before.tick < _MOST_TICKS_BETWEEN:
            before, self._steady_mps2 = now, row.az_mps2
        self._feel_road(row)
        self._feel_flat_spots(row)
        corners["slide"] = *_slides(row, "front", speed_mps), *_slides(row, "rear", speed_mps)
        if now.gear != before.gear:
            corners["shift"] = (0.6 + 0.4 * row.throttle) * np.array([0.6, 0.6, 1, 1])
        if row.scrape_mps or now.impacts > before.impacts:
            nearness = 0.65 + 0.35 * np.cos(_BEARINGS_RAD - row.impact_bearing_rad)
            corners["scrape"] = nearness * math.sqrt(ramp(row.scrape_mps, 0, 50))
            if now.impacts > before.impacts:
                corners["impact"] = nearness * math.sqrt(ramp(row.impact_mps, 0, 20))
        else:
            corners["scrape"] = 0.0
            corners["impact"][:2] = _CONE if now.cones_hit > before.cones_hit else 0.0

    def _feel_flat_spots(self, row: Row) -> None:
        spots = [getattr(row, f"flat_spot_{corner}") for corner in CORNERS]
        corners = self.mixer.corners
        if not any(spots):
            corners["flat_spot"] = 0.0
            return
        treads_mps = np.abs([getattr(row, f"wheel_speed_{corner}_mps") for corner in CORNERS])
        corners["wheel_hz"] = treads_mps * self._turns_per_m
        corners["flat_spot"] = np.sqrt(spots * np.minimum(treads_mps / _FULL_BLOW_MPS, 1.0))

    def _feel_road(self, row: Row) -> None:
        """Sets each wheel's texture. The body's bumps belong to the wheels on the roughest ground.

        So a kerb, which jolts the whole body, is felt only on its own side.
        """
        surfaces = [SURFACES[getattr(row, f"surface_{corner}")] for corner in CORNERS]
        self._roughness = [  # held, as the jolt of leaving a kerb comes after it
            max(surface.roughness, held - BLOCK_S / 0.5)
            for surface, held in zip(surfaces, self._roughness)
        ]
        self._steady_mps2 += (row.az_mps2 - self._steady_mps2) * BLOCK_S / _BUMP_S
        bump = ramp(abs(row.az_mps2 - self._steady_mps2), 0, _BUMP_MPS2)
        roughest = max(self._roughness)
        self.mixer.corners["ridges"] = [surface.sound[0] for surface in surfaces]
        self.mixer.corners["texture"] = [
            0.6 * surface.grain
            + 4 * surface.roughness * surface.loose
            + 2 * bump * (own == roughest)
            for surface, own in zip(surfaces, self._roughness)
        ]


def _slides(row: Row, axle: str, speed_mps: float) -> tuple[float, float]:
    """Returns how much an axle's two tyres slide. One that locks or spins alone is felt alone."""
    left, right = (
        math.hypot(getattr(row, f"slip_ratio_{wheel}"), getattr(row, f"slip_angle_{wheel}_rad"))
        for wheel in (f"{axle}_left", f"{axle}_right")
    )
    tread_mps = abs(getattr(row, f"wheel_speed_{axle}_mps"))
    slide = ramp(getattr(row, f"combined_slip_{axle}"), 0.8, 1.8) * ramp(
        speed_mps + tread_mps, 1, 8
    )
    per_slip = slide / max(left, right, 1e-9)
    return left * per_slip, right * per_slip
