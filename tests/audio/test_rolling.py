"""Rolling noise against the law of CNOSSOS-EU, and the cars that are heard over it."""

import numpy as np
import pytest

from audio.dsp import RATE_HZ
from audio.rolling import OCTAVES_HZ, PAVINGS
from audio.spec import CUES, SoundSpec
from audio.weighting import a_weighted_power, decibels
from rig.sound.levels import measure_run
from tests.audio.ears import level_db, newer_openal, only, spectrum, steady
from tests.rig.simulation.driving import held, record, scenario
from track.surfaces import SURFACES


def rolling(kph, seconds=3, **fields):
    return steady(["road"], seconds, "saloon", east_mps=kph / 3.6, **fields)


def octaves_db(sound):
    hz, power = spectrum(sound)
    inside = (np.abs(np.log2(np.maximum(hz, 1) / middle_hz)) < 0.5 for middle_hz in OCTAVES_HZ)
    return np.array([decibels(power[octave].sum()) for octave in inside])


def a_weighted_db(sound):
    return decibels(float(a_weighted_power(sound[:, None])[0]))


def test_each_octave_has_the_published_level_and_rises_at_the_published_rate():
    slow, usual, fast = (octaves_db(rolling(kph)) for kph in (35, 70, 126))
    published_db = np.array([83.1, 89.2, 87.7, 93.1, 100.1, 96.7, 86.8, 76.2])
    assert usual - usual[4] == pytest.approx(published_db - published_db[4], abs=1.7)
    assert (fast - slow) / np.log10(126 / 35) == pytest.approx(
        [30.0, 41.5, 38.9, 25.7, 32.5, 37.2, 39.0, 40.0], abs=2
    )


def test_a_surface_adds_its_published_correction_for_each_wheel_that_is_on_it():
    worked = list(PAVINGS).index("worked surface")
    left = {"front__paving_left": worked, "rear__paving_left": worked}
    both = left | {"front__paving_right": worked, "rear__paving_right": worked}
    usual, half, whole = (octaves_db(rolling(70, 1.2, **on))[4] for on in ({}, left, both))
    assert whole - usual == pytest.approx(4.1, abs=0.3)
    assert half - usual == pytest.approx(decibels((1 + 10**0.41) / 2), abs=0.3)
    assert {surface.paving for surface in SURFACES} == set(PAVINGS)


def test_a_standing_car_is_silent_and_a_cars_file_may_set_the_level():
    assert np.abs(rolling(0, 0.4)).max() < 1e-7
    assert SoundSpec(rolling_noise=0).tyre_levels == (0, SoundSpec().tyre_levels.slip_noise)
    racing = steady(["road"], 0.5, east_mps=90)
    assert level_db(racing) < level_db(steady(["engine"], 0.5, rpm=16_000, throttle=1)) - 20


@pytest.mark.slow
def test_a_cruising_saloon_is_much_louder_at_100_than_at_30():
    def cruise_db(kph):
        plan = scenario("motorway", "saloon", speed_mps=kph / 3.6)
        run = record(plan, held(8, autopilot=1, cruise_mps=kph / 3.6))
        assert run.channel("vx_mps")[6000:] == pytest.approx(kph / 3.6, rel=0.03)
        return measure_run(run, only(*CUES), start_s=6).mean_db

    levels_db = [cruise_db(kph) for kph in (30, 50, 70, 100, 130)]
    assert 10 < levels_db[3] - levels_db[0] < 17
    assert (np.diff(levels_db) > 2).all()


@newer_openal
@pytest.mark.parametrize("speed_mps", [8, 20, 32])
def test_the_electric_cars_motor_is_heard_over_its_tyres_at_the_limit(speed_mps):
    state = {"east_mps": speed_mps, "rpm": 605 * speed_mps, "throttle": 0.5}
    state |= {"front__combined_slip": 0.9, "rear__combined_slip": 0.9}
    motor, rest = (
        steady(cues, car="fs-electric", **state) for cues in (["engine"], ["tyres", "road", "wind"])
    )
    assert a_weighted_db(motor) > a_weighted_db(rest) - 3
    (hz, tone), (_, noise) = spectrum(motor), spectrum(rest)
    third_octave = np.abs(np.log2(np.maximum(hz, 1) / hz[tone.argmax()])) < 1 / 6
    assert tone[third_octave].sum() > 2 * noise[third_octave].sum()


def test_scrub_creeps_in_over_the_rolling_noise():
    def heard_db(slip):
        state = {"east_mps": 20, "front__combined_slip": slip}
        return a_weighted_db(steady(["tyres", "road"], 0.6, "fs-electric", **state)[: RATE_HZ // 3])

    levels_db = [heard_db(slip) for slip in np.arange(0.25, 0.86, 0.05)]
    assert np.diff(levels_db).max() < 3
    assert levels_db[-1] > levels_db[0] + 6
