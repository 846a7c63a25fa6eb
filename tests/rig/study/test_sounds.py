"""A study's own sounds: how they are declared, kept and locked, and how loud they can get."""

import contextlib
from pathlib import Path

import numpy as np
import pytest
import soundfile

from audio.spec import AudioSettings
from audio.treatment import Treatment
from rig.base import folders
from rig.base.errors import InputError
from rig.simulation.scenario import Scenario
from rig.sound.offline import SoundRenderer
from rig.study.folder import Study
from rig.study.session.dose import LapSound, SoundPlan, daily_dba
from rig.study.session.loudness import plan_sound, settings_for
from rig.study.session.procedure import measured_plan
from tests.audio.test_ceiling import fast_max_db
from tests.rig.simulation.driving import held, record
from tests.rig.sound.test_offline import read_wav
from tests.rig.study.session.test_sound import auditioned, level_db
from tests.rig.study.sittings import DRY, edit, new_study
from tests.support import write
from track.circuit import load_circuit

QUESTION = """
[conditions]
off = []
all = {}
quiet = { gain_db = -5, sounds = ["hum"] }
warned = { cues = [], sounds = ["warning"] }

[[sounds]]
name = "hum"
file = "../hum.flac"
loop = true

[[sounds]]
name = "warning"
beeps = {}
bearing_deg = 90
"""


def write_hum(hz=200):
    soundfile.write("hum.flac", 0.1 * np.sin(2 * np.pi * hz * np.arange(44_100) / 44_100), 44_100)


def study_of(rig, question=QUESTION, **edits):
    write_hum()
    return new_study(rig, question=question, order='"williams"', most_practice_blocks=0, **edits)


def test_each_condition_has_its_own_sounds(rig):
    study = Study(study_of(rig))
    played = {
        name: [Path(one.label).name for one in car.sound.files] for name, car in study.cars.items()
    }
    assert played == {
        "off": [],
        "all": ["hum.flac", "beeps"],
        "quiet": ["hum.flac"],
        "warned": ["beeps"],
    }
    assert study.cars["warned"].sound.files[0].when.at_least == 2
    assert study.protocol.sound_number("warning") == 2


def test_a_study_keeps_a_copy_of_each_sound_under_its_lock(rig):
    study = Study(study_of(rig))
    study.enrol("P1", simulated=False)
    study.leave()
    write_hum(201)
    with pytest.raises(InputError, match="has changed since driver P1"):
        Study(study.folder).refuse_changes()
    Path("hum.flac").unlink()
    moved = study.folder.rename("elsewhere").absolute()
    Study(moved).refuse_changes()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('["hum"]', '["hun"]', "Did you mean 'hum'"),
        ('"warning"\nbeeps', '"hum"\nbeeps', "two of one name"),
        ("loop = true", 'when = "abs"', "Did you mean 'abs_active'"),
        ("beeps = {}", "", "file: is missing"),
        ("../hum.flac", "hum.wav", "hum.wav: cannot be read"),
        ("loop = true", "gain_db = 30", "gain_db of 26 or less"),
        ("loop = true", 'gain = { channel = "brake", points = [[0, 0], [1, 2]] }', "from 0 to 1"),
        ("loop = true", 'pitch = { channel = "brake", points = [[1, 1], [0, 2]] }', "out of order"),
    ],
)
def test_a_mistake_in_a_sound_is_named(rig, old, new, words):
    folder = study_of(rig, QUESTION.replace(old, new))
    with pytest.raises(InputError, match=words):
        Study(folder).enrol("P1", simulated=False)


def test_a_new_study_takes_its_cars_sounds_along_and_a_withdrawal_leaves_them(rig):
    write_hum()
    own = '[[sound.files]]\nfile = "hum.flac"\nloop = true\n'
    car = write("car.toml", folders.find("cars", "saloon", "").read_text() + own)
    folder = new_study(rig, "--car", car, most_practice_blocks=0)
    Path("hum.flac").unlink()
    code = rig("study", "run", folder, *DRY).json["driver"]
    assert len(list(folder.glob("drivers/*/*-on/sound-*"))) == 2
    rig("study", "withdraw", folder, code, "--yes")
    assert [path.name for path in folder.rglob("*.flac")] == ["hum.flac"]


@pytest.mark.slow
def test_the_methods_describe_each_sound(rig):
    folder = study_of(rig, QUESTION.replace('quiet = { gain_db = -5, sounds = ["hum"] }', ""))
    assert warnings_of(rig, folder) == []
    text = (folder / "report" / "methods.txt").read_text()
    assert "'hum' was the file hum.flac, at a gain of 0 dB, from a bearing of 0°, looped." in text
    assert "'warning' was 3 × 0.1 s of a 1000 Hz tone" in text


def test_a_warning_that_begins_with_silence_is_pointed_out(rig, capfd):
    folder = study_of(rig, QUESTION.replace("beeps = {}", 'file = "late.wav"'))
    soundfile.write(folder / "late.wav", np.repeat([0, 0.1], 400), 8000)
    Study(folder).refuse_faults()
    assert "late.wav begins with 50 ms of silence" in capfd.readouterr().err


def played(study, plan, condition, inputs, audio):
    """A block on a wide road, from 60 m/s, at a gain of -12 dB."""
    car, own = study.cars[condition], study.protocol.named_conditions[condition]
    run = record(Scenario(car, load_circuit("oval"), distance_m=0, speed_mps=60), inputs)
    run.manifest["audio"] = settings_for(own, audio, False).model_dump()
    run.manifest["sound_treatment"] = plan.treatment(condition, -12)._asdict()
    with contextlib.closing(SoundRenderer(run, audio.headphones)) as renderer:
        return np.concatenate(list(renderer.until(len(run) / 1000, None)))


def approved_db(study, plan, samples, audio, bearing_rad=None):
    name = plan.loudest
    treatment = plan.treatment(name, -12)
    return fast_max_db(auditioned(study, audio, name, samples[name], treatment, 2, bearing_rad))


def test_with_matched_levels_no_lock_up_or_check_of_sides_is_louder_than_what_was_approved(rig):
    question = '[conditions]\nengine = ["engine"]\ntyres = ["tyres"]'
    study = Study(new_study(rig, question=question, match_levels="true"))
    audio = AudioSettings(headphones=True)
    plan, samples = plan_sound(study, audio)
    most_db = approved_db(study, plan, samples, audio)
    free = plan._replace(ceiling=None)
    assert approved_db(study, free, samples, audio, np.pi / 2) > most_db + 2
    assert approved_db(study, plan, samples, audio, np.pi / 2) < most_db + 0.3

    locked = held(2, brake=1)
    lock_up = played(study, plan, "tyres", locked, audio)
    assert plan.mean_db("tyres") - 12 + 5 < fast_max_db(lock_up) < most_db + 0.3


@pytest.mark.slow
def test_at_a_fixed_level_a_cruising_car_cannot_become_much_louder(rig):
    rig("study", "new", "./s", "--template", "speed-keeping")
    edit(Path("s"), seconds=10, parts=1, level_dba=65)
    study = Study("./s")
    audio, sliding = AudioSettings(), held(2, steer_rad=0.3, handbrake=1)
    plan, samples = plan_sound(study, audio)
    cruise_db, most_db = plan.mean_db("usual") - 12, approved_db(study, plan, samples, audio)
    unbounded = played(study, plan._replace(ceiling=None), "usual", sliding, audio)
    assert fast_max_db(unbounded) > most_db + 5
    assert (
        fast_max_db(played(study, plan, "usual", sliding, audio)) < most_db + 0.3 < cruise_db + 20
    )


LOUD = """
[conditions]
plain = { sounds = [] }
warned = {}

[[sounds]]
name = "bang"
file = "../bang.wav"
bearing_deg = 70

[[sounds]]
name = "echo"
file = "../bang.wav"
bearing_deg = 80
when = "brake"
"""


def test_the_loudest_moment_of_a_file_is_approved_and_played_whole_but_two_at_once_are_held(rig):
    time_s = np.arange(3 * 48_000) / 48_000
    soundfile.write(
        "bang.wav", np.sin(6000 * np.pi * time_s) * (0.01 + 0.9 * (time_s > 2.5)), 48_000
    )
    study, audio = Study(new_study(rig, "--car", "saloon", question=LOUD)), AudioSettings()
    plan, samples = plan_sound(study, audio)
    most_db, inputs = approved_db(study, plan, samples, audio), held(3)
    assert plan.dose_db("warned") == pytest.approx(most_db + 12, abs=0.3)
    inputs["sound"][10] = 1
    free = plan._replace(ceiling=None)
    alone_db = fast_max_db(played(study, free, "warned", inputs, audio))
    assert most_db - 1.5 < alone_db
    assert fast_max_db(played(study, plan, "warned", inputs, audio)) > alone_db - 0.2
    inputs["brake"][10] = 0.1
    assert fast_max_db(played(study, free, "warned", inputs, audio)) > most_db + 4
    assert fast_max_db(played(study, plan, "warned", inputs, audio)) < most_db + 0.3


def test_a_day_stays_within_its_dose_though_a_whole_block_is_at_the_ceiling():
    plan = SoundPlan({"on": LapSound(-30.0, -17.0, -8.0, 100.0, Treatment())}, False, 125).bounded()
    gain_db = plan.safe_gain_db([], [("on", 2)] * 3)
    assert daily_dba([(108 + gain_db, 300), (95 + gain_db, 600)]) == pytest.approx(80)


def warnings_of(rig, folder):
    rig("study", "run", folder, *DRY)
    listed = rig("study", "report", folder, "--json").json["warnings"]
    return [one["text"] for one in listed if one["kind"] == "levels"]


def test_a_conditions_gain_is_true_and_only_a_great_one_is_warned_of(rig):
    question = "[conditions]\nusual = {}\nquiet = { gain_db = -5 }\nfaint = { gain_db = -12 }"
    folder = study_of(rig, question)
    (warning,) = warnings_of(rig, folder)
    assert warning.startswith("usual was 12.0 dB(A) louder than faint")
    for name in ("usual", "quiet"):
        run = next(folder.glob(f"drivers/*/*-{name}"))
        rig("replay", run, "--wav", f"{name}.wav", "--seconds", 3)
    gap_db = level_db(read_wav("usual.wav")) - level_db(read_wav("quiet.wav"))
    assert gap_db == pytest.approx(5, abs=0.02)


@pytest.mark.parametrize("matched", ["true", "false"])
def test_cues_of_unequal_loudness_are_warned_of_unless_they_are_matched(rig, matched):
    question = '[conditions]\nengine = ["engine"]\nwind = ["wind"]'
    warnings = warnings_of(rig, study_of(rig, question, match_levels=matched))
    assert ["match_levels" in text for text in warnings] == [True] * (matched == "false")


def test_a_warning_is_measured_against_the_car_and_a_faint_one_is_warned_of(rig):
    question = "[conditions]\nwarned = {}\noff = []\n"
    for name, gain_db in (("faint", -50), ("clear", 0)):
        question += f"[[sounds]]\nname = '{name}'\nfile = '../hum.flac'\ngain_db = {gain_db}\n"
    folder = study_of(rig, question)
    soundfile.write("hum.flac", 0.9 * np.sin(np.pi / 24 * np.arange(48_000)), 48_000)
    (warning,) = warnings_of(rig, folder)
    assert "'faint' was" in warning
    assert "level of 'clear'" in (folder / "report" / "methods.txt").read_text()

    study = Study(folder)
    (driver,) = study.drivers()
    (block,) = (one for one in driver.blocks if one.condition == "warned")
    assert block.over_car_db["clear"] - block.over_car_db["faint"] == pytest.approx(50, abs=0.11)
    # The tone is at 1 kHz, where the A-weighting is 0 dB, and each ear has half of its power.
    volume = settings_for(study.protocol.named_conditions["warned"], AudioSettings(), False).gain
    tone_db = 10 * np.log10((0.9 * volume) ** 2 / 4)
    car_db = measured_plan(study).mean_db("warned")
    assert block.over_car_db["clear"] == pytest.approx(tone_db - car_db, abs=0.2)
