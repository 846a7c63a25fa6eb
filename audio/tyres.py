"""One axle: a scrub that warns of the limit, a squeal beyond it, and the surface underneath.

The front sings higher than the rear, a lock-up is higher and harsher than a slide, and wheelspin
is lower and flutters.
"""

import math

from audio.dsp import (
    BLOCK,
    Noise,
    Resonator,
    band_pass,
    chance,
    follow,
    lag,
    step_phase,
    tuning,
    white,
)
from audio.heard import HeardAxle
from rig.base.jit import clamp, inline, ramp, subroutine
from rig.base.records import Floats

FRONT_SQUEAL_HZ, REAR_SQUEAL_HZ = 1150.0, 720.0
KERB_PITCH_M = 0.9
_SCRUB_FROM, _SQUEAL_FROM = 0.3, 0.85  # in combined slip, which is 1 at the limit
_FULL_SCRUB_MPS = 35.0
_SILENCES_SQUEAL = 0.5  # the wetness by which little is left of it


class TyreVoice:
    noise: Noise
    scrub: float
    squeal: float
    pitch: float
    phase: float
    flutter_phase: float
    wobble: float
    scrub_band: Resonator
    kerb: float
    grass: float
    gravel: float
    kerb_phase: float
    stone: float
    thump: Resonator
    rumble: Resonator
    swish: Resonator
    rattle: Resonator


@subroutine
def render_slip(
    voice: TyreVoice, axle: HeardAxle, speed_mps: float, squeal_hz: float, gain: float, out: Floats
) -> None:
    slip = axle.combined_slip
    spin = ramp(axle.slip_ratio, 0.08, 0.5)
    lock = ramp(-axle.slip_ratio, 0.12, 0.6)
    tread_mps = speed_mps + 4 * max(axle.slip_ratio, 0.0)
    gain *= 0.0 if axle.loose else ramp(tread_mps, 1, 9)
    # It creeps in, and its power is that of the friction, which grows with speed.
    onset = ramp(slip, _SCRUB_FROM, 0.6) * math.sqrt(min(tread_mps / _FULL_SCRUB_MPS, 1.0))
    scrub = gain * 1.25 * onset * _swell(slip - _SCRUB_FROM, 0.35) * (1 + 0.3 * lock)
    squeal = gain * 0.4 * _swell(slip - _SQUEAL_FROM, 1.2)
    water = ramp(axle.wetness, 0.0, _SILENCES_SQUEAL)  # it keeps the tread from sticking
    scrub, squeal = scrub * (1 - 0.3 * water), squeal * (1 - 0.85 * water)
    if not (scrub or voice.scrub or voice.squeal):
        return
    pitch = 1 + 0.1 * _swell(slip - _SQUEAL_FROM, 2.0) + 0.4 * lock - 0.4 * spin
    band = tuning(0.62 * squeal_hz * voice.pitch, 3)
    level_lag = lag(0.012)
    scrub_lag = lag(0.03)
    wobble_lag = lag(0.006)
    for sample in range(BLOCK):
        voice.scrub = follow(voice.scrub, scrub, scrub_lag)
        voice.squeal = follow(voice.squeal, squeal, level_lag)
        voice.pitch = follow(voice.pitch or pitch, pitch, level_lag)
        voice.wobble += wobble_lag * (white(voice.noise) - voice.wobble)
        voice.phase = step_phase(
            voice.phase, squeal_hz * voice.pitch * (1 + (0.7 + lock) * voice.wobble)
        )
        voice.flutter_phase = step_phase(voice.flutter_phase, 27.0)
        angle = math.tau * voice.phase
        tone = (
            math.sin(angle) + 0.4 * math.sin(2 * angle) + (0.12 + 0.3 * lock) * math.sin(3 * angle)
        )
        tone *= 1 + 5 * voice.wobble + 0.5 * spin * math.sin(math.tau * voice.flutter_phase)
        hiss = band_pass(voice.scrub_band, band, white(voice.noise))
        out[sample] += 2 * voice.scrub * hiss + voice.squeal * tone


@subroutine
def render_surface(
    voice: TyreVoice, axle: HeardAxle, speed_mps: float, gain: float, out: Floats
) -> None:
    level = gain * math.sqrt(clamp(speed_mps / 40, 0.0, 1.0)) * ramp(speed_mps, 0.2, 3)
    kerb, grass, gravel = level * axle.ridges, level * axle.swish, level * axle.stones
    if not (kerb or grass or gravel or voice.kerb or voice.grass or voice.gravel):
        return
    thump, rumble = tuning(130.0, 1.5), tuning(85.0, 1.0)
    swish, rattle = tuning(900.0, 0.6), tuning(2600.0, 0.9)
    level_lag, stone_lag = lag(0.008), lag(0.002)
    for sample in range(BLOCK):
        voice.kerb = follow(voice.kerb, kerb, level_lag)
        voice.grass = follow(voice.grass, grass, level_lag)
        voice.gravel = follow(voice.gravel, gravel, level_lag)
        voice.kerb_phase = step_phase(voice.kerb_phase, speed_mps / KERB_PITCH_M)
        ridge = math.sin(math.pi * voice.kerb_phase) ** 16
        if chance(voice.noise, 60 + 14 * speed_mps):
            voice.stone = white(voice.noise) ** 2
        voice.stone = follow(voice.stone, 0.0, stone_lag)
        hiss = white(voice.noise)
        ground = 1.6 * band_pass(voice.rumble, rumble, hiss)
        out[sample] += (
            voice.kerb * (0.5 * band_pass(voice.thump, thump, ridge) + 0.05 * ridge * hiss)
            + voice.grass * (ground + 0.16 * band_pass(voice.swish, swish, hiss))
            + voice.gravel * (ground + 0.9 * band_pass(voice.rattle, rattle, voice.stone * hiss))
        )


@inline
def _swell(excess: float, half_at: float) -> float:
    """Rises for ever, from 0 towards 1."""
    return max(excess, 0.0) / (max(excess, 0.0) + half_at)
