"""Users' sounds in the mix: when each starts and stops, how it follows the car, and from where."""

import contextlib
import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from audio.clips import clip_of
from audio.dsp import BLOCK, RATE_HZ
from audio.ears import power_gain
from audio.mixer import FILE_CHANNELS, FIRST_DISTANT, Mixer
from audio.output import NoSoundError
from audio.sampler import Playing, play, without_seam
from audio.spec import TRIAL_CHANNEL, ChannelCurve, SoundFile
from rig.base.records import Floats, Records, zeros

_MOST_TRIM = 4.0
_SPECTRUM_SAMPLES, _MOST_STRETCHES = 2048, 256


class _Source:
    """A sound that is ready to play. `row` is anything that gives a channel's value by its name."""

    def __init__(self, spec: SoundFile) -> None:
        clip = clip_of(spec)
        self.spec, self.bearing_rad = spec, math.radians(spec.bearing_deg)
        self.samples = without_seam(*clip) if spec.loop else clip.samples
        self._rate_hz = clip.rate_hz
        self._curves = {
            curve: np.transpose(curve.points).copy() for curve in (spec.pitch, spec.gain) if curve
        }

    def step(self, row: Any) -> float:
        return self._rate_hz / RATE_HZ * self._factor(self.spec.pitch, row)

    def gain(self, row: Any) -> float:
        return 10 ** (self.spec.gain_db / 20) * self._factor(self.spec.gain, row)

    def _factor(self, curve: ChannelCurve | None, row: Any) -> float:
        if not curve:
            return 1.0
        value = row[curve.channel]
        return float(np.interp(value if math.isfinite(value) else 0.0, *self._curves[curve]))

    def trim(self, headphones: bool) -> float:
        """Returns the gain that keeps its power, which OpenAL's placing moves by up to 5 dB."""
        padded = np.pad(self.samples, _SPECTRUM_SAMPLES)
        stretches = np.lib.stride_tricks.sliding_window_view(padded, _SPECTRUM_SAMPLES)
        hop = max(_SPECTRUM_SAMPLES // 4, len(stretches) // _MOST_STRETCHES)
        spectra = np.fft.rfft(stretches[::hop] * np.hanning(_SPECTRUM_SAMPLES))
        hz = np.fft.rfftfreq(_SPECTRUM_SAMPLES, 1 / self._rate_hz)
        powers = (np.abs(spectra) ** 2).sum(axis=0) * (hz < RATE_HZ / 2)
        with contextlib.suppress(NoSoundError):
            return min(power_gain(powers, hz, self.bearing_rad, headphones) ** -0.5, _MOST_TRIM)
        return 1.0

    def voice(self, starts: int, step: float, gain: float) -> Records[Playing]:
        """Returns a new voice. One that should have begun already comes in part way, softly."""
        voice = zeros(Playing, 1)
        late = max(-starts, 0)
        voice[0] = self.spec.loop, starts, math.inf, late * step, step, 0 if late else gain, False
        return voice


class _CockpitSound:
    """One of the own car's sounds, with its voices and the changes of its trigger to come."""

    def __init__(self, spec: SoundFile) -> None:
        self.source, self.trim = _Source(spec), 1.0
        self.voices: list[Records[Playing]] = []
        self._changes: deque[tuple[int, bool]] = deque()  # a sample, and whether it starts then
        self._state = 0.0

    def note(self, rows: Any, at: Floats) -> None:
        """Notes where the trigger changes among rows that are due `at` those samples."""
        when, states = self.source.spec.when, np.ones(len(at))
        if when:
            states = np.nan_to_num(rows[when.channel])
            if (when.at_least, when.at_most) != (None, None):
                least, most = when.bounds
                states = (states >= least) & (states <= most)
            elif self.source.spec.loop:
                states = states != 0
        changed = np.flatnonzero(np.diff(states, prepend=self._state))
        self._changes.extend(zip(at[changed].tolist(), (states[changed] != 0).tolist()))
        self._state = float(states[-1])

    def forget(self) -> None:
        self._changes.clear()
        self._state = 0.0
        self._stop(0)

    def advance(self, now: int, step: float, gain: float) -> None:
        """Starts and stops the voices of the block that begins at the sample `now`."""
        spec = self.source.spec
        begun, length = None, len(self.source.samples) / step
        while self._changes and self._changes[0][0] < now + BLOCK:
            at, starts = self._changes.popleft()
            at -= now
            # A flickering channel must not make a sound stutter, but each trial needs its onset.
            is_busy = self._is_sounding() if begun is None else at < begun + length
            restarts = spec.loop or (spec.when and spec.when.channel == TRIAL_CHANNEL)
            if spec.loop or (starts and (restarts or not is_busy)):
                self._stop(at)
                begun = at if starts else None
        if begun is not None:
            self.voices.append(self.source.voice(begun, step, gain))

    def _is_sounding(self) -> bool:
        return any(voice[0].stops == math.inf for voice in self.voices)

    def _stop(self, at: int) -> None:
        for voice in self.voices:
            voice[0].stops = min(voice[0].stops, at)


class FileVoices:
    """The users' sounds of a field of cars.

    Tell it of each tick once, with `note`, and call `render` before each block of the mixer.
    """

    def __init__(self, mixer: Mixer, cars: Sequence[Sequence[SoundFile]]) -> None:
        """Loads each car's sounds. A car that `cars` leaves out has the first one's."""
        self._mixer, self._now = mixer, 0
        self._cockpit = [_CockpitSound(spec) for spec in cars[0]]
        engines = {spec: _Source(spec) for specs in cars for spec in specs if spec.is_engine}
        self._engines = [[engines[spec] for spec in specs if spec.is_engine] for specs in cars]
        self._distant: dict[tuple[int, int], Records[Playing]] = {}  # by slot and file
        self._last_used = dict.fromkeys(FILE_CHANNELS, -BLOCK)
        self._headphones: bool | None = None
        self.channels = {spec.when.channel for spec in cars[0] if spec.when}  # that `note` reads
        self._trim()

    def __bool__(self) -> bool:
        return bool(self._cockpit or any(self._engines))

    def note(self, rows: Any, due_s: Floats) -> None:
        """Takes the next ticks, and how long after the start of the next block each is due."""
        if len(due_s):
            at = self._now + np.rint(due_s * RATE_HZ).astype(int)
            for sound in self._cockpit:
                sound.note(rows, at)

    def forget(self) -> None:
        """Stops every sound, as a replay does when it jumps."""
        for sound in self._cockpit:
            sound.forget()

    def render(self, row: Any, field: Any) -> None:
        """Adds a block to the mixer, for the own car's `row` and each car's sample in `field`."""
        self._trim()
        mixer = self._mixer
        for sound in self._cockpit:
            source, cue = sound.source, sound.source.spec.cue
            level = mixer.level_of(cue) if cue else 1.0
            gain = source.gain(row) * sound.trim * level * mixer.listener[0].aboard
            sound.advance(self._now, step := source.step(row), gain)
            for voice in sound.voices:
                play(voice, source.samples, step, gain, mixer.added[self._channel(source)])
            sound.voices = [voice for voice in sound.voices if not voice[0].is_over]
        if any(self._engines):
            self._render_distant(row, field)
        self._now += BLOCK

    def _render_distant(self, row: Any, field: Any) -> None:
        for slot, car, doppler in self._mixer.distant_cars():
            if car >= max(len(field), 1):
                continue
            seen = field[car] if car else row
            for number, source in enumerate(self._engines[car if car < len(self._engines) else 0]):
                if source.spec.channels.issubset(seen.dtype.names):
                    step, gain = source.step(seen) * doppler, source.gain(seen)
                    if (slot, number) not in self._distant:  # each begins at a place of its own
                        self._distant[slot, number] = source.voice(-9973 * (slot + 1), step, gain)
                    out = self._mixer.added[FIRST_DISTANT + slot]
                    play(self._distant[slot, number], source.samples, step, gain, out)

    def _channel(self, source: _Source) -> int:
        """Returns a channel at the source's bearing. If all are busy, the nearest must do."""
        bearings_rad = self._mixer.car_bearings_rad
        channel = max(FILE_CHANNELS, key=lambda c: math.cos(bearings_rad[c] - source.bearing_rad))
        idlest = min(FILE_CHANNELS, key=self._last_used.__getitem__)
        is_free = self._last_used[idlest] < self._now - BLOCK
        if is_free and source.bearing_rad not in bearings_rad[FILE_CHANNELS]:
            channel, bearings_rad[idlest] = idlest, source.bearing_rad
        self._last_used[channel] = self._now
        return channel

    def _trim(self) -> None:
        if self._headphones != self._mixer.headphones:
            self._headphones = self._mixer.headphones
            for sound in self._cockpit:
                sound.trim = sound.source.trim(self._mixer.headphones)
