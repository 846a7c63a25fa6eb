"""A study's dose, measured on OpenAL's output."""

import contextlib
import math
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal

from audio.dsp import BLOCK_S, RATE_HZ
from audio.mixer import CHANNELS
from audio.output import Loopback
from audio.spec import AudioSettings
from audio.treatment import Treatment
from audio.weighting import a_weighting
from rig.base.errors import InputError
from rig.base.records import overlay, zeros
from rig.live import messages
from rig.live.shared_status import SharedStatus
from rig.live.speaker import Speaker
from rig.runs.headless import run_laps
from rig.runs.manifest import read_manifest, write_manifest
from rig.runs.recording import Recording
from rig.simulation.scenario import Scenario
from rig.sound.levels import noise_alone
from rig.sound.offline import SoundRenderer
from rig.study.design.words import Words
from rig.study.folder import Study
from rig.study.progress import Block, Exposure
from rig.study.session.dose import CALIBRATION_NOISE_DB, LapSound, SoundPlan, daily_dba
from rig.study.session.loudness import exposure_in, plan_sound, settings_for
from rig.study.session.procedure import Procedure
from rig.study.session.sound_checks import check_headphones
from rig.world.ring_buffer import ring_buffer_in
from tests.rig.sound.test_offline import read_wav
from tests.rig.study.sittings import DRY, StoppedError, new_study, sit

THREE = """
[conditions]
engine = ["engine"]
tyres = { cues = ["tyres", "road"], levels.tyres = 1.5, audio_delay_ms = 37.3 }
noise = { cues = [], masking_db = -6 }
all = {}
"""


def level_db(sound):
    """By the standard's own filter in time, which is not how the rig measures it."""
    poles = (
        -2 * np.pi * np.array([20.598997, 20.598997, 107.65265, 737.86223, 12194.217, 12194.217])
    )
    rate_hz, fine = 4 * RATE_HZ, signal.resample_poly(sound, 4, 1)
    weighting = signal.zpk2sos(
        *signal.bilinear_zpk([0] * 4, poles, poles[-1] ** 2 * 10**0.1, rate_hz)
    )
    return 10 * np.log10((signal.sosfilt(weighting, fine, axis=0) ** 2).mean(axis=0).max())


def through_openal(next_block, seconds, headphones=False):
    with contextlib.closing(Loopback(CHANNELS, headphones)) as output:
        sounds = (next_block() for _ in range(round(seconds / BLOCK_S)))
        return np.concatenate([output.pass_through(s.samples, s.bearings_rad) for s in sounds])


def auditioned(study, audio, condition, sample, treatment, seconds, bearing_rad=None):
    """What the live rig's speaker plays."""
    link = SimpleNamespace(
        ring=ring_buffer_in(), shared=overlay(SharedStatus, zeros(SharedStatus, 1))[0]
    )
    settings = settings_for(study.protocol.named_conditions[condition], audio, has_rivals=False)
    speaker, car = Speaker(link, settings), study.cars[condition]
    solids = Scenario(car, study.circuit).solids.all
    for message in (
        messages.LoadSound(car.sound, car.engine.redline_rpm, solids, 1, 0),
        messages.TreatSound(treatment),
        messages.PlayExcerpt(sample.rows, sample.field, bearing_rad, sample.files_from_s),
    ):
        speaker.handle(message)
    return through_openal(speaker.next_block, seconds, audio.headphones)


def test_a_weighting_gives_the_standards_table():
    gains_db = 10 * np.log10(a_weighting([31.62, 100, 1000, 2512, 10_000]))
    assert gains_db == pytest.approx([-39.4, -19.1, 0, 1.3, -2.5], abs=0.06)


@pytest.mark.slow
@pytest.mark.parametrize(("car", "headphones"), [("f2000", True), ("saloon", False)])
def test_levels_match_a_block_is_metered_and_the_check_is_at_its_loudest(rig, car, headphones):
    edits = {"order": '"williams"', "most_practice_blocks": 0, "match_levels": "true"}
    study = Study(new_study(rig, "--car", car, question=THREE, **edits))
    audio = AudioSettings(headphones=headphones, volume=0.3)
    plan, excerpts = plan_sound(study, audio)
    unmatched_db = {name: lap.mean_db for name, lap in plan.audible.items()}
    assert np.ptp(list(unmatched_db.values())) > 5
    assert unmatched_db["noise"] - unmatched_db["all"] == pytest.approx(-6, abs=0.2)

    run = Recording(
        run_laps(Scenario(study.car, study.circuit, laps=3, autopilot=True), None).folder
    )
    heard_db = {}
    for name, condition in study.protocol.named_conditions.items():
        run.manifest["audio"] = settings_for(condition, audio, False).model_dump()
        run.manifest["sound_treatment"] = plan.treatment(name, -6)._asdict()
        with contextlib.closing(SoundRenderer(run, headphones)) as renderer:
            sound = np.concatenate(list(renderer.until(len(run) / 1000, None)))
        heard_db[name] = level_db(sound[run.laps[0].end_tick * RATE_HZ // 1000 :])  # counted laps
    assert np.ptp(list(heard_db.values())) < 0.5

    write_manifest(run.folder, run.manifest)
    exposure = exposure_in(run.folder)
    assert exposure.level_db == pytest.approx(level_db(sound), abs=0.2)
    assert exposure.peak_db == pytest.approx(20 * np.log10(np.abs(sound).max()), abs=0.02)
    loudest = plan.loudest
    approved = auditioned(study, audio, loudest, excerpts[loudest], plan.treatment(loudest, -6), 4)
    assert level_db(approved) > max(heard_db.values())


def test_an_added_delay_and_the_checks_sides_are_heard_at_the_output(rig):
    study, audio = Study(new_study(rig)), AudioSettings()
    excerpt = plan_sound(study, audio)[1]["on"]
    prompt = auditioned(study, audio, "on", excerpt, Treatment(), 1.5)[:, 0]
    for delay_s in (0.002, 0.0373, 0.25):
        late = auditioned(study, audio, "on", excerpt, Treatment(delay_s=delay_s), 1.5)[:, 0]
        lag = signal.correlation_lags(len(late), len(prompt))[
            signal.correlate(late, prompt).argmax()
        ]
        assert lag / RATE_HZ == pytest.approx(delay_s, abs=0.0001)
    left, right = auditioned(study, audio, "on", excerpt, Treatment(), 0.5, math.pi / 2).T
    assert left.std() > 3 * right.std()


LEVELS = """
[conditions]
off = []
all = {}
double = { levels = { engine = 2, tyres = 2, road = 2, wind = 2, scenery = 2, crashes = 2 } }
noise = { cues = [], masking_db = -6 }
"""


@pytest.mark.slow
def test_the_wav_of_a_dry_run_is_what_its_condition_plays(rig):
    folder = new_study(rig, question=LEVELS, order='"williams"', most_practice_blocks=0)
    rig("study", "run", folder, *DRY)

    def heard(condition):
        run = next(folder.glob(f"drivers/*/*-{condition}"))
        rig("replay", run, "--wav", f"{condition}.wav")
        return read_wav(f"{condition}.wav")

    assert not heard("off").any()
    all_db = level_db(heard("all"))
    assert level_db(heard("double")) - all_db == pytest.approx(6.02, abs=0.3)
    assert level_db(heard("noise")) - all_db == pytest.approx(-6, abs=1)
    assert not any(block.exposure for block in Study(folder).drivers()[0].blocks)

    run = next(folder.glob("drivers/*/*-off"))  # as release 2 left it
    manifest = read_manifest(run) | {"format": 3}
    del manifest["audio"], manifest["sound_treatment"]
    write_manifest(run, manifest)
    assert not heard("off").any()


def test_cues_that_a_clean_lap_hardly_sounds_are_set_on_the_whole_car(rig):
    plan, samples = plan_sound(Study(new_study(rig, "--cue", "crashes")), AudioSettings())
    assert (samples["on"].settings.cues.engine.on, plan.audible["on"].loudest_db > -40) == (
        True,
        True,
    )


def test_a_meters_reading_makes_levels_absolute(rig, start):
    typed = start("study", "calibrate", "--json")
    typed.type("loud")
    typed.type("71,5")
    full_scale_dba = typed.finish()["full_scale_dba"]
    noise = through_openal(noise_alone(CALIBRATION_NOISE_DB).__next__, 5)
    assert level_db(noise) + full_scale_dba == pytest.approx(71.5, abs=0.2)
    assert rig("study", "calibrate", "--reading-dba", 61.5, "--json").json[
        "full_scale_dba"
    ] == pytest.approx(full_scale_dba - 10)
    study = Study(new_study(rig, on="[]", off="{ cues = [], masking_db = 0 }"))
    assert plan_sound(study, AudioSettings())[0].full_scale_dba == pytest.approx(
        full_scale_dba - 10
    )
    assert plan_sound(study, AudioSettings(headphones=True))[0].full_scale_dba is None


def loud_rig(full_scale_dba=125.0):
    return SoundPlan(
        {"on": LapSound(-20.0, -17.0, -8.0, 100.0, Treatment())}, False, full_scale_dba
    )


def begin(folder):
    study = Study(folder)
    return Procedure(study, study.enrol("P1", simulated=False))


def test_nobody_is_given_over_80_dba_in_eight_hours(rig):
    assert daily_dba([(83, 4 * 3600)]) == pytest.approx(80, abs=0.02)
    folder, gains_db = new_study(rig, most_practice_blocks=0), []

    def turn_it_up(ask):
        if ask.title.startswith("Sound check"):
            raise StoppedError
        if ask.title == "Loudness":
            gains_db.append(ask.plays.treatment.gain_db)
        return 2 * ("no louder" in ask.text)

    sit(begin(folder), turn_it_up, sound=loud_rig())
    assert 105 + gains_db[0] == pytest.approx(55)
    assert daily_dba([(105 + gains_db[-1], 2 * 2 * 150)]) == pytest.approx(80)

    procedure = begin(folder)
    spent = Exposure(seconds=8 * 3600, level_db=-45.0, peak_db=-30.0)
    today = {"day": date.today().isoformat(), "full_scale_dba": 125.0, "exposure": spent}
    block = Block(number=1, condition="on", run="", interrupted=True, laps=(), **today)
    procedure.progress = procedure.progress.model_copy(update={"blocks": (block,)})
    assert sit(procedure, sound=loud_rig())[-1].title == "Enough for today"


@pytest.mark.parametrize(
    ("level_dba", "full_scale_dba", "words"),
    [(100, 125, "Use 96 or less"), (70, None, "study calibrate"), (85, 100, "5.0 dB more than")],
)
def test_a_fixed_level_that_cannot_be_had_is_refused(rig, level_dba, full_scale_dba, words):
    folder = new_study(rig, most_practice_blocks=0, level_dba=level_dba)
    with pytest.raises(InputError, match=words):
        sit(begin(folder), sound=loud_rig(full_scale_dba))


def test_a_fixed_level_is_not_the_drivers_to_set_and_three_failed_checks_end_the_sitting(rig):
    procedure = begin(new_study(rig, level_dba=70))
    asked = sit(procedure, sound=loud_rig())
    assert (procedure.progress.gain_db, procedure.progress.headphone_checks) == (-35, (False,) * 3)
    assert "Loudness" not in [ask.title for ask in asked]
    assert not procedure.progress.blocks


def test_the_headphone_check_is_not_passed_by_guessing_or_with_the_sides_swapped():
    def passes(answer):
        steps, heard = check_headphones(loud_rig(), 0.0, Words()), None
        try:
            while True:
                plays = steps.send(heard).plays
                heard = answer(("left", "right", None).index(plays and plays.side))
        except StopIteration as ending:
            return ending.value

    rng = np.random.default_rng(0)
    assert all(passes(lambda right: right) for _ in range(50))
    assert not any(passes(lambda right: (1, 0, 2)[right]) for _ in range(200))
    assert not any(passes(lambda _: 0) for _ in range(200))
    assert sum(passes(lambda _: rng.integers(3)) for _ in range(2000)) < 10  # about 1 is expected
