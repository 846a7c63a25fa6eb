"""Rain, spray and wet tyres, on OpenAL's output."""

import numpy as np
import pytest
from scipy.stats import kurtosis

from audio.spec import CUES, DRY_CUES
from rig.sound.levels import measure_run
from tests.audio.ears import brightness_hz, level_db, listen, only, spectrum, steady
from tests.audio.test_rolling import a_weighted_db
from tests.rig.simulation.driving import held, record, scenario


def wet(wetness):
    return {"front__wetness": wetness, "rear__wetness": wetness}


def test_a_dry_run_is_the_same_with_the_cue_and_without():
    state = {"east_mps": 60, "rpm": 15_000, "throttle": 1, "front__combined_slip": 1.5}
    assert np.array_equal(steady(CUES, 0.4, **state), steady(DRY_CUES, 0.4, **state))


def test_rain_patters_in_single_drops_and_grows_with_its_strength_and_with_speed():
    light, heavy = (steady(["rain"], rain=rain) for rain in (0.15, 0.9))
    fast = steady(["rain"], rain=0.9, east_mps=70)
    assert level_db(light) + 5 < level_db(heavy) < level_db(fast) - 5
    assert kurtosis(light) > kurtosis(fast) + 3


def test_a_wet_road_makes_a_saloon_a_few_decibels_louder_and_much_brighter():
    dry, soaked = (steady(["road", "rain"], 1, "saloon", east_mps=20, **wet(w)) for w in (0, 0.7))
    assert 2 < a_weighted_db(soaked) - a_weighted_db(dry) < 8
    assert brightness_hz(soaked) > 2 * brightness_hz(dry)
    assert np.abs(steady(["rain"], 0.4, **wet(1))).max() < 1e-7  # standing still


def test_a_wet_tyre_hardly_squeals_but_still_warns_of_the_limit():
    slide = {"east_mps": 30, "front__combined_slip": 3}
    dry, soaked = (steady(["tyres"], **slide, **wet(wetness)) for wetness in (0, 0.7))
    (hz, before), (_, after) = spectrum(dry), spectrum(soaked)
    tone = (hz > 1150) & (hz < 1300)
    assert after[tone].sum() < before[tone].sum() / 10
    assert level_db(soaked) > level_db(dry) - 12


def test_a_rivals_wet_tyres_follow_both_cues():
    def direct(cars, listener, _):
        listener.cars, cars[1].y_m, cars[1].east_mps, cars[1].rear.wetness = 2, 4, 60, 1

    with_both, without_rain = (
        listen(0.4, cues, direct) for cues in (["rain", "rivals"], ["rivals"])
    )
    assert level_db(with_both - without_rain) > -50
    assert np.abs(listen(0.4, ["rain"], direct)).max() < 1e-7


def test_a_head_wind_sounds_as_speed_does():
    still = steady(["wind"], 0.5, east_mps=60)
    assert steady(["wind"], 0.5, east_mps=45, wind_east_mps=-15) == pytest.approx(still)


@pytest.mark.slow
def test_a_recorded_run_is_louder_in_the_spray_of_a_car_ahead():
    def rain_db(**rules):
        plan = scenario("motorway", speed_mps=40, **rules)
        inputs = held(1.5, autopilot=1, cruise_mps=40, rival_order=6, lead_order_mps=40)
        return measure_run(record(plan, inputs), only("rain"), start_s=0.5).mean_db

    near, far = (rain_db(rain=0.7, opponents=1, lead_gap_m=gap_m) for gap_m in (6, 150))
    assert near > far + 1 > -60
    assert rain_db() < -150
