"""Water: drops on the helmet and bodywork, the spray of a car ahead, and tyres on a wet road."""

import math

from audio.dsp import BLOCK, Noise, Resonator, band_pass, chance, follow, lag, tuning, white
from audio.heard import HeardAxle
from rig.base.jit import subroutine
from rig.base.records import Floats

_FALLING_MPS = 7.0  # a raindrop's own speed
_DROPS_PER_S = 70.0  # at each ear, standing in the heaviest rain
_LOUD_MPS = 70.0


class RainVoice:
    noise: Noise
    level: float
    wash: float
    spray: float
    surge: float
    drop: float
    wash_band: Resonator
    spray_band: Resonator
    tick: Resonator
    tap: Resonator


class SplashVoice:
    noise: Noise
    level: float
    puddles: float
    hiss: Resonator
    top: Resonator
    slosh: Resonator


@subroutine
def render_rain(
    voice: RainVoice, rain: float, spray: float, speed_mps: float, gain: float, out: Floats
) -> None:
    """Adds a block at one ear. A car that moves sweeps up more drops, and hits them harder."""
    gain = gain if rain or spray else 0.0
    if not (gain or voice.level):
        return
    sweeping = math.hypot(speed_mps, _FALLING_MPS) / _FALLING_MPS
    drops_per_s, size = _DROPS_PER_S * sweeping * (rain + 2 * spray), 3 * sweeping**0.15
    wash_band, spray_band = tuning(3200.0, 0.5), tuning(1500.0 + 12 * speed_mps, 0.6)
    tick, tap = tuning(4200.0, 2.0), tuning(1100.0, 4.0)
    level_lag, drop_lag, surge_lag = lag(0.02), lag(0.0007), lag(0.06)
    wash, spray = math.sqrt(rain), spray * min(speed_mps / _LOUD_MPS, 1.0)
    for sample in range(BLOCK):
        voice.level = follow(voice.level, gain, level_lag)
        voice.wash = follow(voice.wash, wash, level_lag)
        voice.spray = follow(voice.spray, spray, level_lag)
        voice.surge += surge_lag * (white(voice.noise) - voice.surge)
        if chance(voice.noise, drops_per_s):  # most drops are small
            voice.drop = max(voice.drop, size * white(voice.noise) ** 4)
        voice.drop = follow(voice.drop, 0.0, drop_lag)
        hiss, struck = white(voice.noise), voice.drop * white(voice.noise)
        out[sample] += voice.level * (
            0.011 * voice.wash * band_pass(voice.wash_band, wash_band, hiss)
            + 0.16
            * voice.spray
            * (1 + 30 * voice.surge)
            * band_pass(voice.spray_band, spray_band, hiss)
            + 0.12 * band_pass(voice.tick, tick, struck)
            + 0.2 * band_pass(voice.tap, tap, struck)
        )


@subroutine
def render_splash(
    voice: SplashVoice, axle: HeardAxle, speed_mps: float, gain: float, out: Floats
) -> None:
    """Adds a block of an axle on a wet road: a hiss above its rolling, and a slosh when deep."""
    tread_mps = speed_mps + 4 * max(axle.slip_ratio, 0.0)
    level = gain * math.sqrt(axle.wetness) * min(tread_mps / _LOUD_MPS, 1.2) ** 1.2
    level *= 0.4 if axle.loose else 1.0
    if not (level or voice.level):
        return
    hiss_band, top, slosh_band = (
        tuning(2800.0 + 25 * speed_mps, 0.8),
        tuning(4500.0, 0.4),
        tuning(600.0, 0.7),
    )
    level_lag, puddle_lag, deep = lag(0.02), lag(0.04), axle.wetness**2
    for sample in range(BLOCK):
        voice.level = follow(voice.level, level, level_lag)
        voice.puddles += puddle_lag * (white(voice.noise) - voice.puddles)
        noise, other = white(voice.noise), white(voice.noise)
        hiss = band_pass(voice.top, top, band_pass(voice.hiss, hiss_band, noise))
        slosh = deep * (1 + 30 * voice.puddles) * band_pass(voice.slosh, slosh_band, other)
        out[sample] += voice.level * (0.4 * (1 + 15 * voice.puddles) * hiss + 0.2 * slosh)
