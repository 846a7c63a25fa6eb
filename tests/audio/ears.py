"""Listening to the mixer through OpenAL's loopback device."""

import contextlib

import numpy as np
import pytest
from scipy import signal

from audio.dsp import BLOCK_S, RATE_HZ
from audio.mixer import CHANNELS, Mixer
from audio.output import Loopback
from audio.spec import CUES, AudioSettings
from rig.world.car import load_car
from tests.support import WINDOWS

newer_openal = pytest.mark.skipif(
    WINDOWS, reason="OpenAL Soft 1.18 plays what is behind 3 dB lower, and has a slow limiter"
)


def only(*cues, level=1, **settings):
    chosen = {cue: {"on": cue in cues, "level": level} for cue in CUES}
    return AudioSettings.model_validate({"cues": chosen, **settings})


def listen(seconds, cues, direct, car="f2000", settings=None, **output):
    """`direct(cars, listener, time_s)` sets the scene before each block."""
    spec = load_car(car)
    mixer = Mixer(spec.sound, spec.engine.redline_rpm, settings or only(*cues, boost=True))
    blocks = []
    mixer.listener[0] = 0, 0, 0, True, 1, True, 0, 0, 0
    with contextlib.closing(Loopback(CHANNELS, **output)) as loopback:
        for block in range(round(seconds / BLOCK_S)):
            direct(mixer.cars, mixer.listener[0], block * BLOCK_S)
            mixer.render()
            blocks.append(loopback.pass_through(mixer.samples, mixer.bearings_rad))
    return np.concatenate(blocks)


def steady(cues, seconds=1.2, car="f2000", **fields):
    """Mono, once it has settled. `front__slip_ratio` means `front.slip_ratio`."""

    def direct(cars, *_):
        for name, value in fields.items():
            axle, _, field = name.rpartition("__")
            (cars[axle] if axle else cars)[field][0] = value

    return listen(seconds, cues, direct, car)[RATE_HZ // 5 :].mean(axis=1)


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)) + 1e-30)


def spectrum(samples):
    return signal.periodogram(samples.astype(float), RATE_HZ, "blackmanharris", 1 << 18)


def peak_hz(samples, low_hz=20, high_hz=24_000):
    hz, power = spectrum(samples)
    return hz[np.argmax(power * ((hz > low_hz) & (hz < high_hz)))]


def brightness_hz(sound):
    hz, power = spectrum(sound)
    return hz @ power / power.sum()
