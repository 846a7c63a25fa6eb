"""Users' sounds on OpenAL's output: in a run's WAV, in its replay, and live."""

import contextlib
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from audio import sample_clock
from audio.dsp import BLOCK_S, RATE_HZ
from audio.mixer import CHANNELS
from audio.output import Loopback
from audio.player import Player
from audio.spec import AudioSettings, SoundSpec
from audio.treatment import Treatment
from rig.base import folders
from rig.base.records import overlay, zeros
from rig.live import messages, speaker
from rig.live.shared_status import SharedStatus
from rig.runs.deleting import changed_files, delete_run
from rig.simulation.scenario import Scenario
from rig.sound.check import SoundCheck
from rig.sound.offline import SoundRenderer
from rig.sound.soundscape import Soundscape
from rig.view.playback import Playback
from rig.world.car import load_car
from rig.world.channels import CarSample, Row
from rig.world.ring_buffer import ring_buffer_in
from tests.audio.ears import level_db, only, peak_hz, spectrum
from tests.rig.simulation.driving import held, record
from tests.rig.sound.test_offline import read_wav
from track.circuit import load_circuit
from track.scenery.solids import Solid

BY_TRIAL = {"channel": "sound", "at_least": 1, "at_most": 1}


def tone(hz=1000, seconds=0.2, rate_hz=RATE_HZ, name="a.wav"):
    """It begins at its crest, so that its onset is sharp."""
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    soundfile.write(name, 0.2 * np.cos(2 * np.pi * hz * time_s), rate_hz)
    return name


def car_with(*files, **changes):
    return load_car("saloon", {"sound.files": list(files), **changes})


def run_with(car, ticks, seconds=1.5):
    inputs = held(seconds)
    inputs["sound"][ticks] = 1
    run = record(Scenario(car, load_circuit("oval")), inputs)
    run.manifest["audio"] = only().model_dump()
    return run


def rendered(run, headphones=False, start_s=0.0):
    with contextlib.closing(SoundRenderer(run, headphones, start_s)) as renderer:
        return np.concatenate(list(renderer.until(len(run) / 1000, None)))


def onsets_s(sound):
    loud = np.flatnonzero(np.abs(sound).max(axis=1) > 0.1 * np.abs(sound).max())
    return loud[np.diff(loud, prepend=-RATE_HZ) > 500] / RATE_HZ


def both_db(sound):
    return level_db(sound) + 10 * np.log10(2)


@pytest.mark.parametrize("headphones", [False, True])
@pytest.mark.parametrize(
    ("rate_hz", "hz", "bearing_deg"),
    [(48_000, 1000, 0), (44_101, 4000, 90), (8000, 3000, 180), (192_000, 500, -135)],
)
def test_onset_level_pitch_and_side_are_true_in_a_wav(rate_hz, hz, bearing_deg, headphones):
    file = {"file": tone(hz, 0.2, rate_hz), "gain_db": -6, "bearing_deg": bearing_deg}
    sound = rendered(run_with(car_with(file | {"when": BY_TRIAL}), [203, 701, 1102]), headphones)
    assert onsets_s(sound) == pytest.approx([0.203, 0.701, 1.102], abs=0.0005)
    middle = sound[round(0.72 * RATE_HZ) : round(0.89 * RATE_HZ)]
    asked_db = 20 * np.log10(0.2 / 2**0.5 * only(headphones=headphones).gain) - 6
    assert both_db(middle) == pytest.approx(asked_db, abs=0.2)
    assert peak_hz(middle[:, 0] if bearing_deg > 0 else middle[:, 1]) == pytest.approx(hz, abs=1)
    left, right = middle.std(axis=0)
    assert (left > 1.1 * right, right > 1.1 * left) == (bearing_deg == 90, bearing_deg == -135)


def test_a_wav_that_begins_during_a_sound_has_the_rest_of_it():
    run = run_with(car_with({"file": tone(seconds=0.6), "when": BY_TRIAL}), [200])
    sound = rendered(run, start_s=0.5)
    assert np.flatnonzero(np.abs(sound[:, 0]) > 0.002)[-1] / RATE_HZ == pytest.approx(
        0.3, abs=0.001
    )


def test_a_held_loop_lasts_as_long_as_its_trigger_and_a_flickering_one_does_not_stutter():
    looped = {"file": tone(seconds=0.05), "loop": True, "when": BY_TRIAL}
    loud = np.abs(rendered(run_with(car_with(looped), slice(300, 900)))[:, 0]) > 0.002
    assert np.flatnonzero(loud)[[0, -1]] / RATE_HZ == pytest.approx([0.3, 0.9], abs=0.006)
    inputs = held(1)
    inputs["brake"][200:300:2] = 1
    car = car_with({"file": tone(1013), "when": {"channel": "brake", "at_least": 0.5}})
    flickering = record(Scenario(car, load_circuit("oval")), inputs)
    flickering.manifest["audio"] = only().model_dump()
    once = run_with(car_with({"file": "a.wav", "when": BY_TRIAL}), [200], 1)
    assert np.array_equal(rendered(flickering), rendered(once))


def test_eight_bearings_take_turns_on_the_four_channels():
    bearings_deg = [90, -90, 60, -60, 120, -120, 45, -45]
    files = (
        {
            "file": tone(seconds=0.1),
            "bearing_deg": deg,
            "when": BY_TRIAL | {"at_least": n, "at_most": n},
        }
        for n, deg in enumerate(bearings_deg, 1)
    )
    inputs = held(1.4)
    inputs["sound"][150:1201:150] = np.arange(1, 9)
    run = record(Scenario(car_with(*files), load_circuit("oval")), inputs)
    run.manifest["audio"] = only().model_dump()
    left, right = rendered(run)[7200 : 9 * 7200].reshape(8, -1, 2).std(axis=1).T
    assert (left > 5 * right).tolist() == (right < 0.2 * left).tolist() == [True, False] * 4
    assert np.ptp(10 * np.log10(left**2 + right**2)) < 0.2


def heard(car, rows, field=None, post=None, settings=None):
    """The mixer's channels, summed, once they have settled."""
    scape = Soundscape(car.sound, 6500, zeros(Solid, 0), settings or only("engine", "rivals"))
    scape.files.note(rows, np.zeros(1))
    field = zeros(CarSample, 0) if field is None else field
    return np.concatenate([scape.render(rows, field, post).samples.sum(0) for _ in range(150)])[
        9600:
    ]


def engine(hz=200, seconds=0.5):
    file = {
        "file": tone(hz, seconds, 44_100),
        "loop": True,
        "cue": "engine",
        "pitch": {"channel": "engine_rpm", "points": [[1000, 0.5], [8000, 4]]},
        "gain": {"channel": "throttle", "points": [[0, 0.25], [1, 1]]},
    }
    return car_with(file, **{"sound.loudness": 0})


def row_at(**values):
    rows = zeros(Row, 1)
    for name, value in values.items():
        rows[name] = value
    return rows


def test_a_loop_follows_its_channels_and_its_cue():
    car = engine()
    full, lifted = (heard(car, row_at(engine_rpm=5000, throttle=share)) for share in (1, 0))
    assert peak_hz(full) == pytest.approx(500, abs=0.5)
    assert level_db(full) - level_db(lifted) == pytest.approx(12.04, abs=0.05)
    assert peak_hz(heard(car, row_at(engine_rpm=1e6))) == pytest.approx(800, abs=0.5)
    assert np.isfinite(heard(car, row_at(engine_rpm=np.nan))).all()
    assert not heard(car, row_at(engine_rpm=5000), settings=only("tyres")).any()
    check = SoundCheck(car.sound, 6500, AudioSettings())
    assert max(np.abs(check.render(0.5).samples).max() for _ in range(20)) > 0.01


def test_a_loop_neither_aliases_nor_clicks_at_its_seam():
    rows = row_at(engine_rpm=8000, throttle=1)
    kept = heard(engine(2000), rows)
    assert level_db(heard(engine(9000), rows)) < level_db(kept) - 70  # it would be at 36 kHz
    hz, power = spectrum(heard(engine(101, 0.1025), row_at(engine_rpm=2000, throttle=1)))
    assert power[hz > 2000].sum() < 1e-6 * power.sum()


def test_a_recorded_engine_is_heard_from_outside_with_its_doppler_shift():
    car, field = engine(), zeros(CarSample, 2)
    field["x_m"][1], field["vx_mps"][1], field["engine_rpm"][1] = 10, -50, 8000
    field["throttle"] = 1
    rival = heard(car, row_at(), field, settings=only("rivals"))
    assert peak_hz(rival) == pytest.approx(800 * 343.3 / 293.3, abs=1)
    passing = heard(car, row_at(engine_rpm=4000, vx_mps=30), post=(-20, 0, 0))
    assert peak_hz(passing) == pytest.approx(400 * 343.3 / 373.3, abs=1)


def test_a_run_keeps_its_sounds_when_the_files_and_the_run_have_moved(rig, start):
    Path("cars").mkdir()
    own = '[[sound.files]]\nfile = "hum.flac"\nloop = true\n'

    Path("cars/a.toml").write_text(folders.find("cars", "saloon", "").read_text() + own)
    tone(3000, name="cars/hum.flac")
    rig("lap", "--car", "cars/a.toml", "--track", "oval", "--seconds", 1, "--out", "run")
    shutil.rmtree("cars")
    moved = Path("run").rename("moved")
    assert str(Path.cwd()) not in (moved / "run.json").read_text()
    rig("replay", moved, "--wav", "a.wav", "--verify")
    assert peak_hz(read_wav("a.wav")[:, 0], 2000) == pytest.approx(3000, abs=1)
    assert changed_files(moved) == []
    other = Path(shutil.copytree(moved, "other"))
    copy = next(other.glob("sound-*.flac"))
    tone(500, name=copy)
    # In this process, its traceback would keep the run mapped, and Windows could not delete it.
    (refused := start("replay", other, "--wav", "b.wav")).finish(status=2)
    assert "no longer the sound" in refused.err
    for run in (moved, other):
        delete_run(run, changed_files(run))
    assert (moved.exists(), list(other.iterdir())) == (False, [copy])


def test_a_replay_starts_a_sound_as_it_passes_and_takes_it_up_after_a_jump():
    run = run_with(car_with({"file": tone(seconds=0.3), "when": BY_TRIAL}), [500])
    renderer = SimpleNamespace(post=None, window=SimpleNamespace(headset=None))
    replay = SimpleNamespace(run=run, settings=SimpleNamespace(audio=only()), renderer=renderer)
    playback = Playback(replay, 0, 1.5, 1, None)

    def sounding(start_s, blocks):
        playback._seek(start_s)
        heard_s = []
        for time_s in start_s + np.arange(blocks) * BLOCK_S:
            playback._speed, playback._anchor = 0, (time_s, 0.0)
            heard_s += [time_s] * bool(np.abs(playback._next_block().samples).max() > 0.01)
        return heard_s[:1] + heard_s[-1:]

    assert sounding(0, 200) == pytest.approx([0.5, 0.8], abs=2 * BLOCK_S)
    assert sounding(0.7, 50) == pytest.approx([0.7, 0.8], abs=2 * BLOCK_S)
    assert sounding(0.1, 50) == []


class Device(Loopback):
    """A device that mixes a period at a time, by a clock that the test moves."""

    PERIOD, BUFFERED_S = 128, 0.008
    connected = True

    def __init__(self, headphones):
        super().__init__(CHANNELS, headphones)
        self.mixed = []

    @property
    def device_latency_s(self):
        return super().device_latency_s + self.BUFFERED_S

    def mix_until(self, time_s):
        while len(self.mixed) * self.PERIOD / RATE_HZ <= time_s:
            self.mixed.append(np.empty((self.PERIOD, 2), np.float32))
            self._render(self._device, self.mixed[-1].ctypes.data, self.PERIOD)


@pytest.mark.parametrize(("headphones", "delay_s"), [(False, 0), (True, 0.0373)])
def test_live_a_sound_is_heard_the_stated_latency_after_its_tick(monkeypatch, headphones, delay_s):
    rng, clock = np.random.default_rng(0), SimpleNamespace(s=0.0)
    monkeypatch.setattr(sample_clock, "time", SimpleNamespace(perf_counter=lambda: clock.s))
    monkeypatch.setattr(speaker, "now_s", lambda: clock.s)
    monkeypatch.setattr(speaker, "is_ticking", lambda _: True)
    device, ring, settings = Device(headphones), ring_buffer_in(), only(headphones=headphones)
    monkeypatch.setattr(Player, "_connect", lambda *_: device)
    ticks = np.arange(1000, 3900, 97) + rng.integers(20, size=30)
    ring.rows["sound"][ticks] = 1
    ticked_s = ring.rows["clock_s"][:4000] = np.arange(4000) / 1000 + rng.uniform(0, 5e-4, 4000)
    link = SimpleNamespace(ring=ring, shared=overlay(SharedStatus, zeros(SharedStatus, 1))[0])
    car = car_with({"file": tone(seconds=0.03), "when": BY_TRIAL, "bearing_deg": 60})
    live, player = speaker.Speaker(link, settings), Player(3, pytest.fail)
    live.handle(messages.LoadSound(car.sound, 6500, zeros(Solid, 0), 1, 0))
    live.handle(messages.TreatSound(Treatment(delay_s=delay_s)))
    live.next_block_stands_for_s = player.next_block_stands_for_s
    with contextlib.closing(player):
        player.configure(settings)
        while clock.s < 4:
            ring.written[0] = ticked_s.searchsorted(clock.s - 2e-4)  # a tick takes time
            player.pump(live.next_block)
            clock.s += speaker.PUMP_S + rng.uniform(0, 0.002)
            device.mix_until(clock.s)
        latency_s = player.latency_s
    # Samples that are mixed at a time are heard once the period and the buffers before them are.
    heard_s = onsets_s(np.concatenate(device.mixed)) - Device.PERIOD / RATE_HZ + Device.BUFFERED_S
    assert player.underruns == 0
    assert heard_s == pytest.approx(ticked_s[ticks] + latency_s + delay_s, abs=0.0005)


def test_a_car_without_files_loads_none():
    assert not Soundscape(SoundSpec(), 1, zeros(Solid, 0), AudioSettings()).files
