"""The light in real frames, against geometry and optics."""

import os
import subprocess
import sys
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest

from rig.settings import TimeOfDay
from rig.view.frame_state import following
from rig.view.scene.daylight import LUMINANCE, daylight
from tests.contact_sheet import posed
from tests.rig.simulation.driving import scenario
from tests.rig.view.light_frames import EYE_M, HAZE_M, HOURS, PLATES_M, RED, SIDE, WALL_M
from tests.rig.view.test_frames import STRICT
from tests.support import ROOT

UP, MIDDLE = np.array([0, 0, 1]), SIDE // 2
QUALITIES = pytest.mark.parametrize("quality", ["low", "high"])


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("light")
    env = os.environ | STRICT | {"PYTHONPATH": str(ROOT), "RIG_HOME": str(folder)}
    command = [sys.executable, "-m", "tests.rig.view.light_frames"]
    subprocess.run(command, cwd=folder, env=env, check=True)
    return {name: frame.astype(float) for name, frame in np.load(folder / "frames.npz").items()}


def grey(frame):
    return frame @ LUMINANCE


def colour(frame):
    return frame.mean(axis=(0, 1))


def test_the_sun_reddens_as_it_sinks_and_the_sky_gives_more_of_the_light():
    lights = sorted(map(daylight, get_args(TimeOfDay)), key=lambda light: -light.sun[2])
    for higher, lower in pairwise(lights):
        warmth, direct = zip(
            *(
                (one.sunlight[0] / one.sunlight[2], one.sun[2] * one.sunlight[1] / one.on(UP)[1])
                for one in (higher, lower)
            )
        )
        assert warmth[1] > warmth[0] > 1
        assert direct[1] < direct[0] < 0.92
    assert daylight("morning").sun[0] > 0.9 > -0.9 > daylight("evening").sun[0]


@pytest.mark.parametrize("hour", get_args(TimeOfDay))
def test_the_sky_is_blue_overhead_and_cloud_takes_the_sun_away(hour):
    light = daylight(hour)
    red, green, blue = light.sky[-1].mean(axis=0)
    assert red < green < blue
    closed = light.under_cloud(1)
    assert not closed.sunlight.any()
    assert closed.on(UP) == pytest.approx(light.cloud)  # as under any sky that is evenly bright


@pytest.mark.parametrize("hour", HOURS)
@pytest.mark.parametrize("plate", PLATES_M)
def test_a_shadow_falls_where_the_suns_rays_put_it(frames, hour, plate):
    (height_m, _, half_m), sun = PLATES_M[plate], daylight(hour).sun
    picture = grey(frames[f"{plate} {hour}"])
    rows, columns = np.nonzero(picture < picture.min() + np.ptp(picture) / 5)
    pixel_m = 2 * half_m / SIDE
    found_m = np.array([columns.mean() + 0.5 - MIDDLE, MIDDLE - rows.mean() - 0.5]) * pixel_m
    # The ground is tested a little above itself, which a low sun makes the most of.
    assert found_m == pytest.approx(-height_m * sun[:2] / sun[2], rel=0.06, abs=pixel_m)
    assert len(rows) == pytest.approx((SIDE / 8) ** 2, rel=0.25)


def test_shadows_hold_still_as_the_car_moves_and_level_ground_has_none(frames):
    assert np.ptp(grey(frames["here"])) > 50
    assert np.abs(frames["here"] - frames["moved on"]).max() <= 2
    assert np.abs(frames["casting"] - frames["not casting"]).max() <= 1


def test_leaves_cast_a_shadow_with_holes(frames):
    picture = grey(frames["leaves"])
    shaded = picture < np.median(picture) - 30
    assert 0.15 < shaded.sum() / (SIDE / 2) ** 2 < 0.8  # of what a whole card would


def test_surfaces_that_should_send_the_same_light_look_the_same(frames):
    red, _, blue = colour(frames["shade"])
    assert blue > red + 10
    assert colour(frames["shade"]) == pytest.approx(colour(frames["its match"]), rel=0.06)
    assert colour(frames["tilted"]) == pytest.approx(colour(frames["level"]), rel=0.03)


def test_contrast_fades_with_distance_and_sooner_in_rain(frames):
    def contrast(name):
        picture = grey(frames[name])[MIDDLE - 3]
        return 1 - picture[MIDDLE] / picture[MIDDLE + 20]

    clear, rain = ([contrast(f"{sky} {m}") for m in HAZE_M] for sky in ("clear", "downpour"))
    assert clear[0] > clear[1] > clear[2] > 0.15
    assert rain[0] > 0.3 > rain[1] > 0.02 > abs(rain[2])


def test_a_wet_road_is_darker_from_above_and_brighter_edge_on_and_its_line_dries(frames):
    wet, dry, line = (grey(frames[f"{name} below"]).mean() for name in ("wet", "dry", "line"))
    assert wet < 0.85 * dry
    assert line == pytest.approx(dry, abs=1)
    far = np.s_[MIDDLE + 3 : MIDDLE + 8, :20]
    assert grey(frames["wet ahead"])[far].mean() > 1.2 * grey(frames["dry ahead"])[far].mean()


def test_a_wet_road_mirrors_a_wall_as_far_below_as_it_stands_above(frames):
    high = MIDDLE * EYE_M / WALL_M / 0.4
    dry, wet = (frames[f"{name} ahead"][round(MIDDLE + high) :] for name in ("dry", "wet"))
    under, beside = np.s_[:, MIDDLE - 8 : MIDDLE + 8], np.s_[:, 8:24]
    assert (dry[..., 0] - dry[..., 1]).max() < 3
    assert (wet[..., 0] - wet[..., 1])[under].max() > 30
    # The wall has no green, so that light is missing wherever it takes the sky's place.
    green = wet[..., 1] ** 2.2
    missing = 1 - green[under].mean(axis=1) / green[beside].mean(axis=1)
    assert (missing > missing.max() / 2).sum() == pytest.approx(high, abs=3)


@pytest.mark.slow
def test_the_ground_darkens_at_the_foot_of_a_wall(frames):
    red, green, _ = frames["corner"][:, 20:-20].mean(axis=1).T
    ground = green[np.abs(red - green) < 10]
    assert ground[1:4].mean() < 0.92 * ground[-10:].mean()
    assert np.ptp(ground[-25:]) < 3


def test_the_guide_keeps_its_colour_on_a_wet_road_at_dusk(frames):
    assert np.abs(frames["guide"] - 255 * np.array(RED)).max() <= 1


def test_a_rival_is_seen_in_the_drivers_weather():
    plan = scenario("oval", opponents=1)
    own = posed(plan, 100, "wet")
    rival = following(own, 1, plan.circuit.road)
    assert (rival.row.rain, rival.row.wetness_off_line) == pytest.approx((0.6, 0.9))


@QUALITIES
def test_spray_is_behind_a_quick_car_and_rain_falls(frames, quality):
    def change(one, other):
        return grey(frames[f"{quality} {one}"] - frames[f"{quality} {other}"])

    spray = change("spray", "no spray")
    assert spray[:, : MIDDLE - 10].sum() > 500
    assert not spray[:, MIDDLE + 4 :].any()
    assert not change("crawling", "crawling, dry").any()
    assert (np.abs(change("rain", "rain, later"))[MIDDLE:] > 3).sum() > 5


@QUALITIES
def test_dusk_is_darker_but_not_dark(frames, quality):
    dusk, day = (
        grey(frames[f"{quality} {hour}"])[MIDDLE:].mean() for hour in ("dusk", "afternoon")
    )
    assert 0.4 < dusk / day < 0.8


@QUALITIES
def test_two_eyes_keep_to_their_halves_of_any_target(frames, quality):
    left, right, both = (frames[f"{quality} {name}"] for name in ("left", "right", "both"))
    assert np.abs(np.hstack([left[:, :MIDDLE], right[:, MIDDLE:]]) - both).max() <= 2
    assert np.abs(frames[f"{quality} both, in sRGB"] - both).max() <= 2
    assert np.abs(both[:, :MIDDLE] - both[:, MIDDLE:]).max() > 50
