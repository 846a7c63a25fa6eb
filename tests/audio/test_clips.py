"""Reading users' sound files, as they are really saved."""

import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile

from audio.clips import clip_of, located
from audio.spec import SoundFile
from rig.base.errors import InputError

TONE = 0.25 * np.sin(2 * np.pi * 440 * np.arange(8000) / 8000)


def read(path):
    return clip_of(located(SoundFile(file=str(path)), Path(path)))


def saved(name="a.wav", samples=TONE, rate_hz=8000, *kind, **keys):
    soundfile.write(name, samples, rate_hz, *kind, **keys)
    return Path(name)


def patched(path, at, data):
    whole = path.read_bytes()
    path.write_bytes(whole[:at] + data + whole[at + len(data) :])
    return path


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    return path


@pytest.mark.parametrize(
    ("form", "subtype"),
    [
        *(("WAV", one) for one in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "DOUBLE", "ULAW")),
        *(("FLAC", "PCM_24"), ("WAVEX", "FLOAT"), ("RF64", "PCM_16")),
    ],
)
def test_each_encoding_gives_the_same_sound_whatever_the_files_name(form, subtype):
    clip = read(saved("Ton é.WAV", np.column_stack([TONE, TONE]), 8000, subtype, format=form))
    assert clip.rate_hz == 8000
    assert clip.samples == pytest.approx(TONE, abs=0.01)


def test_a_wav_that_was_written_to_a_pipe_is_read_to_its_end():
    path = patched(patched(saved(), 4, b"\xff" * 4), 40, b"\xff" * 4)
    assert len(read(path).samples) == len(TONE)


def huge():
    with Path("a.wav").open("wb") as file:
        file.truncate(5 << 30)
    return Path("a.wav")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: cut(saved(), 0.5), "cut short"),
        (lambda: cut(saved(format="WAVEX"), 0.5), "cut short"),
        (lambda: cut(saved(format="RF64"), 0.5), "cut short"),
        (lambda: cut(saved("a.flac"), 0.5), "cut short"),
        (lambda: patched(saved("a.flac"), 1000, bytes(40)), "damaged"),
        (lambda: cut(saved(), 0.001), "not a WAV or FLAC"),
        (lambda: cut(saved(), 0), "not a WAV or FLAC"),
        (lambda: saved(samples=TONE[:0]), "holds no sound"),
        (lambda: saved(samples=0 * TONE), "holds only silence"),
        (lambda: saved("a.wav", TONE * np.nan, 8000, "FLOAT"), "damaged"),
        (lambda: saved("a.wav", TONE * 32767, 8000, "FLOAT"), "gain_db of -73 or less"),
        (lambda: saved("a.ogg"), "is OGG"),
        (lambda: patched(saved(), 24, struct.pack("<I", 3)), "rate of 3 Hz"),
        (lambda: saved(samples=np.tile(TONE, (6, 1)).T), "6 channels"),
        (lambda: saved(samples=np.column_stack([TONE, -TONE])), "cancel"),
        (lambda: saved("a.flac", np.zeros(301_000), 1000), "lasts 301 s"),
        (huge, "over the limit of 100 MB"),
    ],
)
def test_a_file_that_cannot_be_played_rightly_is_refused_with_the_cause(make, words):
    with pytest.raises(InputError, match=words):
        read(make())
