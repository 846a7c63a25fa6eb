"""Bass shakers: a vibration for each corner of the car, wired to a device's channels."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from audio.dsp import (
    BLOCK,
    RATE_HZ,
    Noise,
    Resonator,
    band_pass,
    follow,
    lag,
    low_pass,
    step_phase,
    tuning,
    white,
)
from audio.shaker_spec import (
    CORNERS,
    DEVICE_CHANNELS,
    EFFECTS,
    LAYOUTS,
    EffectLevels,
    ShakerSettings,
    corners_in,
)
from audio.tyres import KERB_PITCH_M
from rig.base.jit import clamp, inline, jit, ramp, subroutine
from rig.base.records import Floats, Records, zeros

FADE_S = 0.25
_LOWEST_HZ, _HIGHEST_HZ = 10.0, 125.0  # below, a shaker hits its stops; above, it is a loudspeaker
_LIMIT = 0.8  # which leaves room for the filters to overshoot
_ROAD_HZ, _KERB_HZ, _SLIDE_HZ, _ABS_HZ, _TEST_HZ = 38.0, 50.0, 72.0, 12.0, 45.0
_FLAT_SPOT_TURNS = 0.3  # for which its blow lasts
_STANDING_HZ, _REDLINE_HZ = 22.0, 90.0
_SHIFT_HZ, _SHIFT_S, _IMPACT_HZ, _IMPACT_S = 48.0, 0.045, 34.0, 0.16


class FeltCorner:
    """How strongly each thing shakes a corner, from 0 to about 1."""

    texture: float
    ridges: float
    slide: float
    scrape: float
    flat_spot: float
    wheel_hz: float  # the rate at which that comes round
    shift: float  # this and the next are blows, which are given for one block
    impact: float
    test: float


class FeltCar:
    speed_mps: float
    revs: float  # as a share of the redline; 0 if nothing fires
    throttle: float
    abs_active: bool
    grinding: bool
    moving: bool


class _Thump:
    size: float
    phase: float


class _CornerVoice:
    noise: Noise
    road: Resonator
    kerb: Resonator
    scrape: Resonator
    slide: float
    judder: Resonator
    flat_spot: float
    wheel_phase: float
    shift: _Thump
    impact: _Thump
    test: float


class _ChannelState:
    mean: float
    peak: float
    first: Resonator
    second: Resonator


class _BodyState:
    """What the corners share. Their tones keep in step, so that a sum cannot cancel."""

    kerb_phase: float
    slide_phase: float
    abs_phase: float
    engine_phase: float
    test_phase: float
    engine: float
    fade: float
    volume: float
    wanted_volume: float
    wiring: Annotated[Floats, f"({len(DEVICE_CHANNELS)},{len(CORNERS)})f8"]


class _ShakerMemory(NamedTuple):
    levels: Records[EffectLevels]
    body: Records[_BodyState]
    voices: Records[_CornerVoice]
    channels: Records[_ChannelState]
    work: Floats


class ShakerMixer:
    """The synthesiser of all effects. Fill in `car` and `corners`, `render`, and play `samples`."""

    def __init__(self) -> None:
        self.car, self.corners = zeros(FeltCar, 1), zeros(FeltCorner, len(CORNERS))
        self.samples = np.zeros((len(DEVICE_CHANNELS), BLOCK), np.float32)
        self.bearings_rad = np.zeros(1)  # the channels are played as they are
        voices = zeros(_CornerVoice, len(CORNERS))
        voices["noise"]["seed"] = np.random.default_rng(0).integers(1 << 32, size=len(voices))
        channels, work = zeros(_ChannelState, len(self.samples)), np.zeros((len(CORNERS), BLOCK))
        self._memory = _ShakerMemory(
            zeros(EffectLevels, 1), zeros(_BodyState, 1), voices, channels, work
        )

    def configure(self, settings: ShakerSettings, shares_device: bool = False) -> None:
        self._memory.levels[0] = tuple(getattr(settings.levels, name) for name in EFFECTS)
        body = self._memory.body[0]
        body.wanted_volume = settings.volume if settings.on else 0.0
        wiring = np.zeros((len(DEVICE_CHANNELS), len(CORNERS)))
        for signal in LAYOUTS[settings.layout]:
            members = np.array(corners_in(signal))
            for channel in settings.channels_of(signal, shares_device):
                wiring[DEVICE_CHANNELS.index(channel)] += members / math.sqrt(members.sum())
        body.wiring = wiring

    def render(self) -> None:
        _render(self._memory, self.car, self.corners, self.samples)


@jit
def _render(
    memory: _ShakerMemory,
    cars: Records[FeltCar],
    corners: Records[FeltCorner],
    samples: NDArray[np.float32],
) -> None:
    body = memory.body[0]
    _render_corners(memory, cars[0], corners)
    volume = follow(body.volume, body.wanted_volume, lag(0.02 / BLOCK))
    for channel in range(len(samples)):
        _render_channel(memory, channel, volume, samples[channel])
    body.volume = volume


@subroutine
def _render_corners(memory: _ShakerMemory, car: FeltCar, corners: Records[FeltCorner]) -> None:
    body, levels = memory.body[0], memory.levels[0]
    for index in range(len(corners)):
        _strike(memory.voices[index].shift, 0.55 * levels.shifts * corners[index].shift)
        _strike(memory.voices[index].impact, 1.6 * levels.impacts * corners[index].impact)
    pace = math.sqrt(min(car.speed_mps / 40, 1.5)) * ramp(car.speed_mps, 0.2, 3)
    road_gain, kerb_gain = 1.5 * levels.road * pace, 0.6 * levels.kerbs * ramp(car.speed_mps, 0, 6)
    engine = 0.045 * levels.engine * (0.5 + 0.5 * car.throttle) * ramp(car.revs, 0.0, 0.08)
    engine_hz = _STANDING_HZ + (_REDLINE_HZ - _STANDING_HZ) * min(car.revs, 1.2)
    grinding = 3 * levels.shifts * car.grinding
    road, kerb, judder = tuning(_ROAD_HZ, 1.2), tuning(_KERB_HZ, 0.8), tuning(9.0, 0.7)
    level_lag, shift_lag, impact_lag = lag(0.004), lag(_SHIFT_S), lag(_IMPACT_S)
    fade_step = (1 if car.moving else -1) / (FADE_S * RATE_HZ)
    for sample in range(BLOCK):
        body.fade = clamp(body.fade + fade_step, 0.0, 1.0)
        body.engine = follow(body.engine, engine, level_lag)
        body.engine_phase = step_phase(body.engine_phase, engine_hz)
        body.kerb_phase = step_phase(body.kerb_phase, car.speed_mps / KERB_PITCH_M)
        body.slide_phase = step_phase(body.slide_phase, _SLIDE_HZ)
        body.abs_phase = step_phase(body.abs_phase, _ABS_HZ)
        body.test_phase = step_phase(body.test_phase, _TEST_HZ)
        hum = body.engine * math.sin(math.tau * body.engine_phase)
        ridge = kerb_gain if body.kerb_phase < 0.5 else -kerb_gain
        slide_gain = 0.0 if car.abs_active and body.abs_phase < 0.5 else 0.3 * levels.slip
        for index in range(len(corners)):
            voice, corner = memory.voices[index], corners[index]
            hiss = white(voice.noise)
            felt = hum + band_pass(voice.road, road, road_gain * corner.texture * hiss)
            felt += band_pass(voice.kerb, kerb, corner.ridges * ridge)
            scrape = 6 * levels.impacts * corner.scrape + grinding
            felt += band_pass(voice.scrape, kerb, scrape * hiss)
            voice.slide = follow(voice.slide, slide_gain * corner.slide, level_lag)
            unevenness = 1 + 18 * band_pass(voice.judder, judder, hiss)
            felt += _tone(voice.slide * unevenness, body.slide_phase)
            felt += _flat_spot(voice, corner, 0.9 * levels.road, level_lag)
            felt += _ring(voice.shift, _SHIFT_HZ, shift_lag)
            felt += _ring(voice.impact, _IMPACT_HZ, impact_lag)
            voice.test = follow(voice.test, 0.6 * corner.test, level_lag)
            memory.work[index, sample] = body.fade * felt + _tone(voice.test, body.test_phase)


@inline
def _tone(size: float, phase: float) -> float:
    return size * math.sin(math.tau * phase) if size else 0.0


@inline
def _flat_spot(voice: _CornerVoice, corner: FeltCorner, gain: float, level_lag: float) -> float:
    """Returns a blow for each turn of the wheel."""
    voice.flat_spot = follow(voice.flat_spot, gain * corner.flat_spot, level_lag)
    voice.wheel_phase = step_phase(voice.wheel_phase, corner.wheel_hz)
    is_on_road = voice.wheel_phase < _FLAT_SPOT_TURNS
    return _tone(voice.flat_spot, voice.wheel_phase / (2 * _FLAT_SPOT_TURNS)) if is_on_road else 0.0


@inline
def _strike(thump: _Thump, size: float) -> None:
    if size > thump.size:
        thump.size, thump.phase = size, 0.0


@inline
def _ring(thump: _Thump, frequency_hz: float, decay: float) -> float:
    thump.size, thump.phase = follow(thump.size, 0.0, decay), step_phase(thump.phase, frequency_hz)
    return _tone(thump.size, thump.phase)


@subroutine
def _render_channel(
    memory: _ShakerMemory, channel: int, volume: float, out: NDArray[np.float32]
) -> None:
    """Sums a channel's corners, turns down what is too strong, and keeps it to the bass."""
    state, body = memory.channels[channel], memory.body[0]
    first, second = tuning(_HIGHEST_HZ, 0.541), tuning(_HIGHEST_HZ, 1.307)  # Butterworth's
    mean_lag, release_lag = lag(1 / (math.tau * _LOWEST_HZ)), lag(0.15)
    for sample in range(BLOCK):
        value = 0.0
        for corner in range(len(memory.work)):
            value += body.wiring[channel, corner] * memory.work[corner, sample]
        value = value if math.isfinite(value) else 0.0
        state.mean = follow(state.mean, value, mean_lag)
        value -= state.mean
        state.peak = max(follow(state.peak, _LIMIT, release_lag), abs(value), _LIMIT)
        value = low_pass(state.first, first, value * _LIMIT / state.peak)
        value = clamp(low_pass(state.second, second, value), -1.0, 1.0)
        gain = body.volume + (volume - body.volume) * (sample + 1) / BLOCK
        out[sample] = gain * value if abs(value) > 1e-9 else 0.0
