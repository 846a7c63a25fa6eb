import itertools
import math

import numpy as np
import pytest
from scipy import signal

from audio.dsp import RATE_HZ
from audio.heard import CAR, CONCRETE, METAL, WOOD
from audio.mixer import SOUND_MPS
from audio.tyres import KERB_PITCH_M
from rig.world.car import load_car
from tests.audio.ears import level_db, listen, peak_hz, spectrum, steady

ENGINES = [("f2000", 12, rpm) for rpm in (4000, 6100, 9000, 12_345, 15_000, 18_000)]
ENGINES += [("saloon", 30, rpm) for rpm in (900, 3000, 6000)]


@pytest.mark.parametrize("throttle", [0.1, 1])
@pytest.mark.parametrize(("car", "rpm_per_hz", "rpm"), ENGINES)
def test_the_engine_fires_at_its_rate_and_that_or_a_multiple_is_strongest(
    car, rpm_per_hz, rpm, throttle
):
    sound = steady(["engine"], car=car, rpm=rpm, throttle=throttle)
    firing_hz = rpm / rpm_per_hz
    assert peak_hz(sound, 0.92 * firing_hz, 1.08 * firing_hz) == pytest.approx(firing_hz, rel=0.01)
    order = peak_hz(sound) / firing_hz
    assert order == pytest.approx(max(round(order), 1), rel=0.01)


@pytest.mark.parametrize("rpm", [11_111, 15_313, 17_929])
def test_aliases_lie_50_db_down(rpm):
    hz, power = spectrum(steady(["engine"], 3, rpm=rpm, throttle=1))
    firing_hz = rpm / 12
    folded = [
        abs(math.remainder(n * firing_hz, RATE_HZ))
        for n in range(int(24_000 / firing_hz) + 1, int(96_000 / firing_hz))
    ]
    # One that lands on a true order of the crank cannot be told from it.
    clear = [alias for alias in folded if abs(math.remainder(alias, firing_hz / 10)) > 5]
    worst = max(power[np.abs(hz - alias) < 1].max() for alias in clear)
    assert len(clear) > 20
    assert 10 * math.log10(power[np.abs(hz - firing_hz) < 2].max() / worst) > 50


@pytest.mark.parametrize(("car", "_", "rpm"), ENGINES)
def test_load_makes_the_engine_6_db_louder(car, _, rpm):
    closed, full = (level_db(steady(["engine"], car=car, rpm=rpm, throttle=t)) for t in (0, 1))
    assert full - closed >= 6


def test_resonances_stay_put_as_the_revs_rise():
    def sweep(cars, _, time_s):
        cars[0].rpm, cars[0].throttle = 4000 + 1000 * time_s, 1

    sound = listen(6, ["engine"], sweep)[:, 0]
    resonance_hz = load_car("f2000").sound.exhaust_resonances_hz[1]
    for half in np.split(sound, 2):
        hz, power = spectrum(half)
        at, above = (power[np.abs(hz - centre) < 250].mean() for centre in (resonance_hz, 2900))
        assert at > 2 * above


def test_steps_of_throttle_and_gear_make_no_click():
    def stamp(cars, _, time_s):
        beat = int(time_s * 5)
        cars[0].rpm = 12_130 + 2770 * (beat % 3)
        cars[0].throttle = beat % 2
        cars[0].gear = 5 - beat % 3

    sound = listen(3, ["engine"], stamp)[:, 0]
    jerks = np.abs(np.diff(sound, 2))[: len(sound) - 256].reshape(-1, 256).mean(axis=0)
    assert jerks.max() < 1.4 * np.median(jerks)  # no place in a block stands out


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


@pytest.mark.parametrize("axle", ["front", "rear"])
def test_tyres_are_silent_when_rolling_and_rise_steadily_from_before_the_limit(axle):
    sounds = [
        steady(["tyres"], east_mps=40, **{f"{axle}__combined_slip": slip})
        for slip in (0.1, 0.5, 0.8, 1, 1.4, 2, 4)
    ]
    assert np.abs(sounds[0]).max() < 1e-6
    assert level_db(sounds[2]) > -46
    assert (np.diff([level_db(sound) for sound in sounds]) > 0.7).all()


def test_understeer_oversteer_lock_up_and_wheelspin_differ_in_pitch():
    pitches = [
        peak_hz(
            steady(
                ["tyres"],
                east_mps=30,
                **{f"{axle}__combined_slip": 4, f"{axle}__slip_ratio": ratio},
            )
        )
        for axle, ratio in (("rear", 0.8), ("rear", 0), ("front", 0), ("front", -1))
    ]
    assert all(higher > 1.25 * lower for lower, higher in itertools.pairwise(pitches))


@pytest.mark.parametrize("speed_mps", [20, 55])
def test_kerbs_rumble_at_a_rate_set_by_speed(speed_mps):
    sound = steady(["road"], 2, east_mps=speed_mps, front__ridges=1)
    assert peak_hz(sound**2, 5, 1.5 * speed_mps / KERB_PITCH_M) == pytest.approx(
        speed_mps / KERB_PITCH_M, rel=0.02
    )


def brightness_hz(sound):
    hz, power = spectrum(sound)
    return hz @ power / power.sum()


def test_gravel_is_brighter_than_grass_and_wind_rises_with_speed():
    grass, gravel = (
        steady(["road"], east_mps=30, **{sound: 1}) for sound in ("rear__swish", "rear__stones")
    )
    assert brightness_hz(gravel) > 1.5 * brightness_hz(grass)
    assert (
        np.diff([level_db(steady(["wind"], east_mps=speed)) for speed in (20, 40, 80)]) > 9
    ).all()


def test_crashes_tell_their_severity_and_what_was_hit():
    def crash(material, speed_mps):
        def direct(cars, _, time_s):
            cars[0].impacts = time_s > 0.2
            cars[0].impact_material = material
            cars[0].impact_mps = speed_mps

        return listen(0.8, ["crashes"], direct)[:, 0]

    assert level_db(crash(METAL, 25)) > level_db(crash(METAL, 2)) + 6
    dull, *brighter = (
        brightness_hz(crash(material, 10)) for material in (CONCRETE, WOOD, METAL, CAR)
    )
    assert dull < brighter[0] < min(brighter[1:])
    assert level_db(steady(["crashes"], scrape_mps=30)) > -40


def test_scenery_whooshes_on_its_own_side_and_a_bridge_echoes():
    def scene(passing_left, overhead):
        def direct(cars, listener, _):
            cars[0].east_mps, cars[0].rpm, cars[0].throttle = 70, 15_000, 1
            listener.passing_left, listener.overhead = passing_left, overhead

        return direct

    left, right = map(level_db, listen(0.5, ["scenery"], scene(1, 0)).T)
    assert left > right + 6
    in_the_open, under = (
        listen(0.5, ["engine", "scenery"], scene(0, overhead)) for overhead in (0, 1)
    )
    assert level_db(under - in_the_open) > level_db(in_the_open) - 10


def test_surround_puts_the_engine_behind():
    def direct(cars, *_):
        cars[0].rpm, cars[0].throttle = 12_000, 1

    front_left, _, back_left, _ = map(level_db, listen(0.4, ["engine"], direct, speakers=4).T)
    assert back_left > front_left + 6


def share_below(sound, limit_hz):
    hz, power = spectrum(sound)
    return power[hz < limit_hz].sum() / power.sum()


@pytest.mark.parametrize("rpm", [12_000, 17_000])
def test_the_v10_has_weight_below_500_hz(rpm):
    assert 0.12 < share_below(steady(["engine"], rpm=rpm, throttle=1), 500) < 0.5


def pitch_and_level(sound, near_hz):
    band = signal.butter(3, (0.92 * near_hz, 1.05 * near_hz), "band", fs=RATE_HZ, output="sos")
    note = signal.hilbert(signal.sosfiltfilt(band, sound))[2400:-2400]
    return np.diff(np.unwrap(np.angle(note))[::96]) / 96 * RATE_HZ / math.tau, np.abs(note)


def test_the_limiter_stutters_and_a_shift_makes_the_driveline_ring():
    free, limited = (
        pitch_and_level(steady(["engine"], rpm=18_000, throttle=1, held_back=held), 1500)
        for held in (False, True)
    )
    assert np.ptp(limited[0]) > 30 > 3 * np.ptp(free[0])
    assert limited[1].max() > 1.8 * limited[1].min()

    def shift(cars, _, time_s):
        cars[0].rpm, cars[0].throttle, cars[0].gear = 15_000, 1, 3 + (time_s > 1.2)

    pitch_hz, _ = pitch_and_level(listen(2.4, ["engine"], shift).mean(axis=1), 1250)
    assert np.ptp(pitch_hz[600:680]) > 12 > 2 * np.ptp(pitch_hz[-100:])


def test_tyres_at_the_limit_are_heard_beside_the_engine_at_full_load():
    hz, engine = spectrum(steady(["engine"], rpm=15_500, throttle=1))
    slips = {"front__combined_slip": 1, "rear__combined_slip": 0.8}
    _, tyres = spectrum(steady(["tyres"], east_mps=40, **slips))
    assert 10 * math.log10(tyres.sum() / engine.sum()) > -4
    band = (hz > 630) & (hz < 800)  # a third of an octave, between the engine's orders
    assert tyres[band].sum() > 2 * engine[band].sum()
