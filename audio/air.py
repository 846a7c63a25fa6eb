"""At one ear: the wind, the whoosh of close scenery, and the engine's echo from a bridge."""

from audio.dsp import BLOCK, Noise, Resonator, band_pass, follow, lag, tuning, white
from rig.base.jit import subroutine
from rig.base.records import Floats

ECHO_SAMPLES = 4096
_LOUD_MPS = 90.0


class AirVoice:
    noise: Noise
    wind: float
    whoosh: float
    echo: float
    gust: float
    buffet: Resonator
    rush: Resonator
    sweep: Resonator


@subroutine
def render_wind(
    voice: AirVoice, speed_mps: float, wind_gain: float, whoosh_gain: float, out: Floats
) -> None:
    pressure = min(speed_mps / _LOUD_MPS, 1.3) ** 2
    buffet, rush = tuning(70 + speed_mps, 0.8), tuning(300 + 7 * speed_mps, 0.5)
    sweep = tuning(350 + 900 * voice.whoosh, 0.9)
    level_lag = lag(0.015)
    gust_lag = lag(0.08)
    for sample in range(BLOCK):
        voice.wind = follow(voice.wind, wind_gain * pressure, level_lag)
        voice.whoosh = follow(voice.whoosh, whoosh_gain * pressure**0.75, level_lag)
        voice.gust += gust_lag * (white(voice.noise) - voice.gust)
        hiss = white(voice.noise)
        wind = 0.3 * band_pass(voice.buffet, buffet, hiss) + 0.07 * band_pass(
            voice.rush, rush, hiss
        )
        whoosh = 0.7 * band_pass(voice.sweep, sweep, hiss)
        out[sample] += voice.wind * wind * (1 + 25 * voice.gust) + voice.whoosh * whoosh


@subroutine
def render_echo(
    voice: AirVoice, engine: Floats, block_start: int, delay: int, gain: float, out: Floats
) -> None:
    """`engine` is a ring of `ECHO_SAMPLES`."""
    level_lag = lag(0.02)
    for sample in range(BLOCK):
        voice.echo = follow(voice.echo, gain, level_lag)
        at = block_start + sample + 2 * ECHO_SAMPLES
        first, second = engine[(at - delay) % ECHO_SAMPLES], engine[(at - 2 * delay) % ECHO_SAMPLES]
        out[sample] += voice.echo * (0.6 * first + 0.35 * second)
