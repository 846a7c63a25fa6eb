"""Measures a study's sound on the real synthesiser: beforehand, and after each block."""

import contextlib
import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from audio.ceiling import FAST_S, Loudest
from audio.dsp import BLOCK_S
from audio.spec import DRY_CUES, TRIAL_CHANNEL, AudioSettings, SoundSpec
from audio.treatment import Treatment
from audio.weighting import decibels
from rig.base.dotted import with_value
from rig.base.errors import InputError
from rig.base.records import Records
from rig.runs.headless import run_laps
from rig.runs.recording import Recording
from rig.simulation.scenario import Scenario
from rig.sound.excerpt import Excerpt, mishaps, with_sound
from rig.sound.levels import MeasuredLevels, measure_run, moments, noise_level_db
from rig.sound.offline import soundscape_of
from rig.study.design.conditions import Condition
from rig.study.folder import Study
from rig.study.progress import Exposure
from rig.study.session.blocks import survey_task
from rig.study.session.dose import MIXER_VOLUME, LapSound, SoundPlan, calibration_for
from rig.world.car import CarSpec
from rig.world.channels import CarSample, Row
from vehicle.units import STEP_S

_TRIAL_GAIN_DB = -20.0  # keeps OpenAL's own limiter out of the measurement
_MISHAP_DB = 10.0  # the most by which one may pass the loudest moment of a clean lap
_MOST_S, _EXCERPT_S = 1800.0, 2.0
_TOO_QUIET = (
    "makes no sound in a clean lap, so its level cannot be matched or fixed",
    "Let another cue be heard.",
)


def settings_for(condition: Condition, own: AudioSettings, has_rivals: bool) -> AudioSettings:
    """Returns a condition's settings. Only the devices and their set-up are the owner's.

    They are boosted, since a study makes its own headroom with the gain that follows the mixer.
    The owner's shakers stay on, if only at level 0, so that the sound's channels never change.
    """
    felt = {"on": own.shakers.on or bool(condition.felt), "levels": condition.shaker_levels}
    fixed = {"on": condition.is_audible(has_rivals), "volume": MIXER_VOLUME, "boost": True}
    chosen = {"cues": condition.cue_settings, "shakers": own.shakers.model_copy(update=felt)}
    return own.model_copy(update=fixed | chosen)


def steady_sound(sound: SoundSpec) -> SoundSpec:
    """Returns a car's sound without that of trials, so that a warning changes no level."""
    files = tuple(one for one in sound.files if TRIAL_CHANNEL not in one.channels)
    return with_value(sound, "files", files)


class Sample(NamedTuple):
    """What a condition's loudness is set on."""

    settings: AudioSettings
    rows: Records[Row]  # one for each block of sound
    field: Records[CarSample]
    files_from_s: float


def plan_sound(study: Study, audio: AudioSettings) -> tuple[SoundPlan, dict[str, Sample]]:
    """Measures the autopilot's flying lap, or the start of the task, in each audible condition."""
    protocol, audible, samples = study.protocol, {}, {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        runs: dict[str, Recording] = {}
        for name, condition in protocol.named_conditions.items():
            if not condition.is_audible(bool(protocol.opponents)):
                continue
            car = with_value(study.cars[name], "sound.files", ())  # which change no lap
            if protocol.task:
                runs[key := name] = Recording(survey_task(study, name, Path(scratch, name)))
            elif (key := car.model_dump_json()) not in runs:
                scenario = Scenario(
                    car, study.circuit, "practice", protocol.opponents, 2, _MOST_S, autopilot=True
                )
                runs[key] = Recording(run_laps(scenario, Path(scratch, name)).folder)
            audible[name], samples[name] = _survey(study, name, runs[key], audio)
    means_db = [lap.mean_db for lap in audible.values()]
    if protocol.sound.level_dba and max(means_db, default=0) == -math.inf:
        raise InputError("every condition", *_TOO_QUIET)
    calibration = calibration_for(audio)
    full_scale_dba = calibration.full_scale_dba if calibration else None
    return SoundPlan(audible, protocol.sound.match_levels, full_scale_dba).bounded(), samples


def _survey(
    study: Study, name: str, run: Recording, audio: AudioSettings
) -> tuple[LapSound, Sample]:
    protocol, car = study.protocol, study.cars[name]
    condition, has_rivals = protocol.named_conditions[name], bool(protocol.opponents)
    treatment = Treatment(condition.gain_db, condition.audio_delay_ms / 1000)
    if condition.masking_db is not None:
        whole_car = with_value(car.sound, "files", study.car.sound.files)
        every_cue = settings_for(Condition(), audio, has_rivals)
        whole_db = _measure_lap(run, whole_car, every_cue, Treatment()).mean_db - _TRIAL_GAIN_DB
        noise_db = whole_db + condition.masking_db - noise_level_db(0, audio.headphones)
        treatment = treatment._replace(noise_db=noise_db)
    settings = settings_for(condition, audio, has_rivals)
    levels = _measure_lap(run, car.sound, settings, treatment)
    mean_db, heard = levels.mean_db, condition.heard(has_rivals)
    is_silent = mean_db == -math.inf
    if is_silent and (protocol.sound.match_levels or (protocol.sound.level_dba and heard)):
        raise InputError(f"the condition {name}", *_TOO_QUIET)
    over_car_db = {} if is_silent else _over_the_car_db(study, name, run, settings, levels)
    if heard and "engine" not in heard and not protocol.sound.match_levels:
        # Such cues are loudest in crashes, which are no sound to set a level by.
        settings = settings_for(condition.model_copy(update={"cues": DRY_CUES}), audio, has_rivals)
        levels = _measure_lap(run, car.sound, settings, treatment)
        mean_db = levels.mean_db if is_silent else mean_db
    excerpt, loudest = _loudest_excerpt(run, car, settings, treatment, levels)
    lap = LapSound(
        mean_db - _TRIAL_GAIN_DB,
        loudest.level_db - _TRIAL_GAIN_DB,
        max(levels.peak_db, loudest.peak_db) - _TRIAL_GAIN_DB,
        len(run) * STEP_S - _start_s(run),
        treatment,
        any(sound.when for sound in car.sound.files),
        over_car_db,
    )
    return lap, Sample(settings, *excerpt)


def _over_the_car_db(
    study: Study, condition: str, run: Recording, audio: AudioSettings, lap: MeasuredLevels
) -> dict[str, float]:
    """Returns by how much each trial's sound, at its loudest, passes all else that is heard."""
    sound, named = study.cars[condition].sound, study.protocol.sounds_in(condition).values()
    files = {
        own.name: file
        for own, file in zip(reversed(named), reversed(sound.files))  # a study's come last
        if own.is_for_trials and not own.cue  # which would fall silent with the car
    }
    if not files:
        return {}
    no_cues = audio.model_copy(update={"cues": Condition(cues=()).cue_settings})
    soundscape = soundscape_of(run, no_cues, with_value(sound, "files", tuple(files.values())))
    steady, levels_db = _excerpt(run, _start_s(run) + lap.loudest_s(_EXCERPT_S)), {}
    for name, file in files.items():
        alone = with_sound(steady, file).loudest(soundscape, _trial(Treatment()))
        levels_db[name] = round(alone.level_db - lap.mean_db, 1)
    return {name: level_db for name, level_db in levels_db.items() if math.isfinite(level_db)}


def _start_s(run: Recording) -> float:
    return run.laps[0].end_tick * STEP_S if len(run.laps) > 1 else 0.0


def _trial(treatment: Treatment) -> Treatment:
    return treatment._replace(gain_db=_TRIAL_GAIN_DB, delay_s=0.0)


def _measure_lap(
    run: Recording, sound: SoundSpec, audio: AudioSettings, treatment: Treatment
) -> MeasuredLevels:
    return measure_run(run, audio, _trial(treatment), _start_s(run), steady_sound(sound))


def _loudest_excerpt(
    run: Recording, car: CarSpec, audio: AudioSettings, treatment: Treatment, lap: MeasuredLevels
) -> tuple[Excerpt, Loudest]:
    """Finds the loudest of the lap's moments, of mishaps in it, and of each with users' sounds.

    The levels that it returns are those to which that excerpt is to be held.
    """
    soundscape = soundscape_of(run, audio, car.sound)

    def loudest_of(*excerpts: Excerpt) -> tuple[Loudest, Excerpt]:
        """Returns the greatest of each level, and the excerpt with the greatest A-weighted one."""
        heard = np.array([one.loudest(soundscape, _trial(treatment)) for one in excerpts])
        return Loudest(*heard.max(axis=0).tolist()), excerpts[heard[:, 0].argmax()]

    steady, brief = (_excerpt(run, _start_s(run) + lap.loudest_s(s)) for s in (_EXCERPT_S, FAST_S))
    ordinary, excerpt = loudest_of(steady, brief)
    worst, excerpt = loudest_of(excerpt, *mishaps(steady, car.engine.redline_rpm))
    most_power = 10 ** ((ordinary.level_db + _MISHAP_DB) / 10)
    if files := car.sound.files:
        ordinary, _ = loudest_of(steady, *(with_sound(steady, one) for one in files))
        worst, excerpt = loudest_of(excerpt, *(with_sound(excerpt, one) for one in files))
        most_power += 10 ** (ordinary.level_db / 10)
    # A cruising road car's lock-up is 30 dB above it, which would leave no level fit for both.
    cut_db = max(worst.level_db - decibels(most_power), 0.0) if most_power else 0.0
    return excerpt, Loudest(worst.level_db - cut_db, max(worst.peak_db - cut_db, ordinary.peak_db))


def _excerpt(run: Recording, middle_s: float) -> Excerpt:
    start_s = max(min(middle_s - _EXCERPT_S / 2, len(run) * STEP_S - _EXCERPT_S - BLOCK_S), 0.0)
    parts: Any = zip(*moments(run, start_s, _EXCERPT_S))
    rows, field = (np.concatenate(part, dtype=part[0].dtype) for part in parts)
    return Excerpt(rows, field).with_channels({TRIAL_CHANNEL: 0})  # type: ignore[arg-type]


def exposure_in(folder: Path) -> Exposure:
    """Measures the sound that a block played. A run that cannot be read counts as none."""
    with contextlib.suppress(InputError):
        run = Recording(folder)
        seconds = len(run) * STEP_S
        levels = measure_run(run) if run.manifest["audio"]["on"] else None
        if not levels or levels.mean_db == -math.inf:
            return Exposure(seconds=seconds)
        level_db, peak_db = round(levels.mean_db, 2), round(levels.peak_db, 2)
        return Exposure(seconds=seconds, level_db=level_db, peak_db=peak_db)
    return Exposure(seconds=0)
