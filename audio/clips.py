"""The samples of a user's sound: read from a WAV or FLAC file, or made as beeps."""

import functools
import hashlib
import io
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from audio.spec import Beeps, SoundFile
from audio.weighting import a_weighting
from rig.base.errors import InputError
from rig.base.files import atomic_path, read_bytes

if TYPE_CHECKING:
    import soundfile

MOST_MB, MOST_S = 100, 300
_MOST_FRAMES = MOST_S * 96_000
_RATES_HZ = 1000, 384_000
_FORMATS = "WAV", "WAVEX", "RF64", "FLAC"  # lossy ones begin with a delay of their own
_MOST_PEAK = 2.0
_UNKNOWN_BYTES = 0x7FFF_0000  # a WAV that was written to a pipe claims this much or more
_SAVE_AGAIN = "Save it again as WAV or FLAC."
_BEEP_RATE_HZ, _BEEP_RISE_S, _BEEP_HARMONICS = 48_000, 0.002, (0.4, 0.2, 0.2, 0.1)


class Clip(NamedTuple):
    samples: NDArray[np.float32]  # mono
    rate_hz: int

    @property
    def silence_s(self) -> float:
        """Returns how long it takes to come within 40 dB of its peak."""
        sizes = np.abs(self.samples)
        return int((sizes >= 0.01 * sizes.max()).argmax()) / self.rate_hz

    @property
    def loudest_s(self) -> float:
        """Returns when its loudest eighth of a second begins, by the A-weighting."""
        size = self.rate_hz // 8
        stretches = np.pad(self.samples, (0, -len(self.samples) % size)).reshape(-1, size)
        weights = a_weighting(np.fft.rfftfreq(size, 1 / self.rate_hz))
        return int((np.abs(np.fft.rfft(stretches)) ** 2 @ weights).argmax()) * size / self.rate_hz


def read_sound(path: Path) -> tuple[bytes, str]:
    """Returns a file's bytes, and their SHA-256."""
    data = read_bytes(path, MOST_MB)
    return data, hashlib.sha256(data).hexdigest()


def read_unchanged(path: Path, sha256: str) -> bytes:
    data, found = read_sound(path)
    if found != sha256:
        raise InputError(path, "is no longer the sound that was loaded", "Restore it from a copy.")
    return data


def copy_sound(original: Path, sha256: str, path: Path) -> None:
    """Copies a sound's file, unless `path` holds it already."""
    if not (path.is_file() and read_sound(path)[1] == sha256):
        data = read_unchanged(original, sha256)
        with atomic_path(path) as draft:
            draft.write_bytes(data)


def located(sound: SoundFile, path: Path) -> SoundFile:
    """Returns a sound with its file's whole path and hash, having checked that it can be played."""
    if sound.file:
        sound = sound.model_copy(
            update={"file": str(path.absolute()), "sha256": read_sound(path)[1]}
        )
    peak = float(np.abs(clip_of(sound).samples).max())
    if not peak:
        raise InputError(sound.label, "holds only silence", "Save it again, with nothing muted.")
    if peak * 10 ** (sound.gain_db / 20) > _MOST_PEAK:
        most_db = math.floor(20 * math.log10(_MOST_PEAK / peak))
        problem = f"would peak at {20 * math.log10(peak) + sound.gain_db:+.0f} dB re full scale"
        raise InputError(sound.label, problem, f"Give it a gain_db of {most_db} or less.")
    return sound


def clip_of(sound: SoundFile) -> Clip:
    return _beeps(sound.beeps) if sound.beeps else _read_clip(Path(sound.file), sound.sha256)


@functools.lru_cache(maxsize=32)
def _read_clip(path: Path, sha256: str) -> Clip:
    import soundfile

    data = read_unchanged(path, sha256)
    try:
        file = soundfile.SoundFile(io.BytesIO(data))
    except soundfile.SoundFileError:
        raise InputError(path, "is not a WAV or FLAC file, or is damaged", _SAVE_AGAIN) from None
    with file:
        _check_header(path, file)
        try:
            channels = file.read(file.frames, "float32", always_2d=True)
        except soundfile.SoundFileError:
            raise InputError(path, "is damaged or cut short", _SAVE_AGAIN) from None
        if len(channels) < file.frames or not np.isfinite(channels).all():
            raise InputError(path, "is damaged or cut short", _SAVE_AGAIN)
        return Clip(_mono(path, channels), file.samplerate)


def _check_header(path: Path, file: "soundfile.SoundFile") -> None:
    """Refuses what cannot be played rightly, before any of it is decoded."""
    if file.format not in _FORMATS:
        raise InputError(path, f"is {file.format}, and not WAV or FLAC", _SAVE_AGAIN)
    if not _RATES_HZ[0] <= file.samplerate <= _RATES_HZ[1]:
        hint = "Save it at a rate from {:,} to {:,} Hz.".format(*_RATES_HZ)
        raise InputError(path, f"has a sample rate of {file.samplerate:,} Hz", hint)
    if file.channels > 2:
        raise InputError(path, f"has {file.channels} channels", "Save it as mono or stereo.")
    # libsndfile reads what is left of a WAV that was cut short, and says so only in its log.
    claimed = re.search(
        r"^(?:data|  Riff size) : (\d+) \(should be (\d+)\)", file.extra_info, re.MULTILINE
    )
    if claimed and int(claimed[2]) + 1 < int(claimed[1]) < _UNKNOWN_BYTES:
        problem = f"is cut short, with {int(claimed[2]):,} of its {int(claimed[1]):,} bytes"
        raise InputError(path, problem, "Copy it again.")
    if not file.frames:
        raise InputError(path, "holds no sound", _SAVE_AGAIN)
    if file.frames > 1 << 62:
        raise InputError(path, "does not say how long it is", _SAVE_AGAIN)
    if file.frames > (most := min(MOST_S * file.samplerate, _MOST_FRAMES)):
        problem = f"lasts {file.frames / file.samplerate:,.0f} s"
        raise InputError(path, problem, f"Cut it to {most // file.samplerate} s or less.")


def _mono(path: Path, channels: NDArray[np.float32]) -> NDArray[np.float32]:
    mono = channels.mean(axis=1)
    if np.square(mono).mean() < 0.1 * np.square(channels).mean():
        problem = "has two channels that cancel when they are played from one bearing"
        raise InputError(path, problem, "Save one of them as mono.")
    return mono


def _beeps(beeps: Beeps) -> Clip:
    """Makes beeps. They have harmonics, as a pure tone is easily masked and hard to place."""
    time_s = np.arange(round(beeps.on_s * _BEEP_RATE_HZ)) / _BEEP_RATE_HZ
    tone = sum(
        size * np.sin(math.tau * order * beeps.hz * time_s)
        for order, size in enumerate(_BEEP_HARMONICS, 1)
    )
    rise = (np.minimum(time_s, time_s[::-1]) / _BEEP_RISE_S).clip(max=1)
    gap = np.zeros(round(beeps.off_s * _BEEP_RATE_HZ))
    beep = np.concatenate([tone * np.sin(math.pi / 2 * rise), gap], dtype=np.float32)
    return Clip(np.tile(beep, beeps.count), _BEEP_RATE_HZ)
