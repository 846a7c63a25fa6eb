"""Levels, measured on OpenAL's output."""

import math

import pytest

from audio.dsp import RATE_HZ
from audio.heard import METAL
from audio.mixer import SOUND_MPS
from audio.spec import CUES
from tests.audio.ears import level_db, listen, only, peak_hz


def everything_at_once(cars, listener, time_s):
    """Both cars slide over a kerb and hit something, beside a wall and under a bridge."""
    listener.cars, listener.passing_left, listener.overhead = 2, 0.7, 1
    cars[1].y_m = 3
    for car in cars[:2]:
        car.east_mps, car.rpm, car.throttle = 70, 16_000, 1
        car.front.combined_slip, car.rear.ridges = 1.5, 1
        car.impacts, car.impact_mps, car.impact_material = time_s > 0.2, 15, METAL
    cars[1].rpm, cars[0].rain, cars[0].spray = 14_300, 1, 1
    cars["rear"]["wetness"] = 1


def heard(cues, direct, headphones=False, **settings):
    chosen = only(*cues, volume=1, headphones=headphones, **settings)
    return listen(0.5, cues, direct, settings=chosen, headphones=headphones)[RATE_HZ // 10 :]


@pytest.mark.parametrize("headphones", [False, True])
@pytest.mark.parametrize("cues", [*([cue] for cue in CUES), CUES], ids=[*CUES, "all"])
def test_each_level_is_what_was_asked_at_full_volume(cues, headphones):
    scene = cues, everything_at_once
    usual_db = level_db(heard(*scene, headphones))
    assert usual_db > -60
    for level in (0.25, 0.5, 2):
        asked_db = usual_db + 20 * math.log10(level)
        assert level_db(heard(*scene, headphones, level=level)) == pytest.approx(asked_db, abs=0.3)


def test_a_rival_falls_off_with_distance_and_leaves_the_own_car_alone():
    def rival_alone(distance_m):
        def direct(cars, listener, _):
            listener.cars, cars[1].y_m = 2, distance_m
            cars["rpm"][:2], cars["throttle"] = (16_000, 14_300), 1

        return heard(["engine", "rivals"], direct) - heard(["engine"], direct)

    near_db, middle_db, far_db, further_db = (level_db(rival_alone(m)) for m in (2, 8, 32, 64))
    assert near_db - middle_db > 3
    assert middle_db - far_db > 9
    assert far_db - further_db == pytest.approx(6, abs=0.7)


def test_from_beside_the_track_each_cue_of_the_own_car_keeps_its_own_level():
    def passing(cars, listener, _):
        listener.aboard, cars[0].y_m, cars[0].east_mps = False, 8, 40
        cars[0].front.combined_slip = 2

    usual_db = level_db(heard(["tyres"], passing))
    assert usual_db > -60
    assert level_db(heard(["tyres"], passing, level=2)) == pytest.approx(usual_db + 6, abs=0.3)


@pytest.mark.parametrize("headphones", [False, True])
def test_a_pass_shifts_pitch_by_the_doppler_ratio_and_crosses_the_ears(headphones):
    def passing(cars, listener, time_s):
        listener.aboard, listener.yaw_rad = False, math.pi / 2
        cars[0].x_m, cars[0].y_m, cars[0].east_mps = 80 * (time_s - 3), 8, 80
        cars[0].rpm, cars[0].throttle = 15_000, 1

    sound = listen(6, ["engine"], passing, headphones=headphones)
    coming = sound[RATE_HZ // 2 : RATE_HZ]
    near = sound[140_000:148_000]
    going = sound[-RATE_HZ // 2 :]
    for part, sign in ((coming, -1), (going, 1)):
        assert peak_hz(part.mean(axis=1), 900, 1800) == pytest.approx(
            1250 * SOUND_MPS / (SOUND_MPS + sign * 80), rel=0.01
        )
        assert sign * (level_db(part[:, 1]) - level_db(part[:, 0])) > 4
        assert level_db(near) > level_db(part) + 15


def test_surround_puts_the_engine_behind():
    def direct(cars, *_):
        cars[0].rpm, cars[0].throttle = 12_000, 1

    front_left, _, back_left, _ = map(level_db, listen(0.4, ["engine"], direct, speakers=4).T)
    assert back_left > front_left + 6
