import contextlib
import wave

import numpy as np
import pytest

from audio.dsp import RATE_HZ
from audio.spec import CUES
from rig.runs.recording import Recording
from rig.sound.offline import SoundRenderer
from tests.audio.ears import level_db, newer_openal, only, peak_hz
from tests.rig.simulation.driving import record, scripted
from tests.support import SAMPLES, WINDOWS, inputs_file


def read_wav(path):
    with wave.open(path) as file:
        assert file.getparams()[:3] == (2, 2, RATE_HZ)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 2) / 32768


def test_a_wav_follows_the_run_from_the_cockpit_and_from_the_side(rig):
    rig("simulate", inputs_file((0, 0, 0.62, 0), (5, 0, 0, 0)), "--speed-mps", 82, "--out", "run")
    rig("replay", "run", "--wav", "inside.wav")
    rig("replay", "run", "--wav", "outside.wav", "--listener", "200,-10")
    inside = read_wav("inside.wav")
    outside = read_wav("outside.wav")
    rows = Recording("run").rows()
    assert len(inside) == len(outside) == 5 * RATE_HZ
    for ms, sign in ((500, -1), (4500, 1)):
        part = slice(48 * (ms - 100), 48 * (ms + 100))
        firing_hz = rows[ms].engine_rpm / 12
        assert peak_hz(inside[part, 0]) == pytest.approx(firing_hz, rel=0.01)
        assert peak_hz(outside[part].sum(axis=1)) == pytest.approx(
            firing_hz / (1 + sign * rows[ms].vx_mps / 343), rel=0.01
        )
        assert sign * (level_db(outside[part, 1]) - level_db(outside[part, 0])) > 6


@pytest.mark.parametrize("headphones", [False, True])
def test_a_pile_up_of_twenty_cars_keeps_its_level_at_the_most_and_never_clips(headphones):
    run = record(*scripted("highmoor", 14, opponents=19, throttle=1, steer_rad=0.0005))
    assert run.field(13_990, 14_000)["impacts"].sum() > 3

    def heard(**settings):
        run.manifest["audio"] = only(*CUES, volume=1, **settings).model_dump()
        with contextlib.closing(SoundRenderer(run, headphones, start_s=8)) as renderer:
            return np.concatenate(list(renderer.until(14, None)))

    assert level_db(heard(level=2)) - level_db(heard(level=0.25)) == pytest.approx(18.06, abs=0.3)
    assert np.abs(heard(level=2)).max() < 1
    if not WINDOWS:  # whose OpenAL has a slow limiter
        assert 0.5 < np.abs(heard(level=2, boost=True)).max() < 1 + 1e-6  # float32's rounding


@newer_openal
def test_a_run_from_before_the_headroom_is_as_loud_as_it_was(rig):
    rig("replay", SAMPLES / "3" / "runs" / "race", "--wav", "old.wav")
    release_2_db = -31.9
    assert level_db(read_wav("old.wav")) == pytest.approx(release_2_db, abs=1.5)
