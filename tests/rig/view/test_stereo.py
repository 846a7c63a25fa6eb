"""Two eyes, the head that carries them, and television's cameras."""

import itertools

import numpy as np
import pytest
from PIL import Image

from audio.dsp import BLOCK
from audio.mixer import CHANNELS
from audio.output import Loopback
from audio.spec import AudioSettings
from rig.settings import DisplaySettings
from rig.sound.offline import soundscape_of
from rig.view.frame_state import on_the_grid
from rig.view.head import HeadPose
from rig.view.scene.cameras import Camera, Cameras, Mounts
from rig.view.scene.eyes import eye_views, eyes_for
from rig.view.scene.television import Coverage
from tests.rig.simulation.driving import held, record, scenario
from tests.rig.view.stereo import shift_px
from track.circuit import load_circuit
from track.path import beside, search_tree

SIZE, MOUNTS = (1600, 900), Mounts((0.0, 0.0, 0.8), (0.0, 0.0, 1.1))


def parallax_px(display, away_m):
    """How much further to the right a point ahead is in the left eye's picture."""
    views = eye_views(Camera((0, 0, 0), 0.0, 0.0), eyes_for(display, SIZE, 1.0), SIZE, 1.0)
    left, right = (view.matrix @ (away_m, 0, 0, 1) for view in views)
    assert left[1] == right[1] == 0
    return (left[0] / left[3] - right[0] / right[3]) * SIZE[0] / 4


def test_a_viewers_parallax_is_the_eyes_distance_over_the_things():
    display, focal_px = DisplaySettings(stereo="viewer"), 450 / np.tan(np.radians(25))
    assert parallax_px(display, 2) == pytest.approx(focal_px * 0.063 / 2)
    assert parallax_px(DisplaySettings(stereo="viewer", eyes_apart_mm=0), 2) == 0


def test_on_a_screen_what_is_as_far_as_it_has_no_parallax_and_the_horizon_has_the_eyes():
    sizes = {"true_to_life": True, "screen_width_cm": 120, "eye_distance_cm": 150}
    display = DisplaySettings(stereo="screen", **sizes)
    assert parallax_px(display, 1.5) == pytest.approx(0, abs=1e-9)
    assert parallax_px(display, 1e7) / 800 * 1.2 == pytest.approx(-0.063)


@pytest.mark.slow
def test_a_stereo_screenshot_has_the_left_eye_on_the_left(rig, start):
    rig("lap", "--track", "oval", "--seconds", 0.1, "--out", "run")
    view = "--camera", "chase", "--quality", "low", "--size", "800x600"
    start("replay", "run", "--screenshot", "eyes.png", "--stereo", *view).finish()
    left, right = np.hsplit(np.array(Image.open("eyes.png"))[530:545], 2)
    # On level ground, parallax is the rows below the horizon times the eyes' distance over height.
    horizon = 300 - 300 / np.tan(np.radians(25)) * np.tan(0.1)
    assert shift_px(left, right, 30) == pytest.approx((537 - horizon) * 0.063 / 2.1, rel=0.15)


def test_a_head_moves_in_the_cars_axes_unless_the_horizon_is_level():
    plan = scenario("oval")
    frame = on_the_grid(plan.world())._replace(head=HeadPose(y_m=0.1, yaw_rad=np.pi / 2))
    frame.row.yaw_rad, frame.row.pitch_rad, frame.row.body_roll_rad = 1.0, 0.0, 0.2
    cameras = Cameras(plan.circuit.road, np.zeros(2))
    tilted, level = (
        cameras.aim(DisplaySettings(level_horizon=on), frame, MOUNTS) for on in (False, True)
    )
    assert tilted[1:3] == pytest.approx((1 + np.pi / 2, 0.2))  # the left side is up
    assert level[1:3] == pytest.approx((1 + np.pi / 2, 0))
    assert tilted.eye[2] - level.eye[2] == pytest.approx(0.1 * np.sin(0.2))


@pytest.mark.parametrize("side", [1, -1])
def test_a_recorded_head_turns_the_sound(side):
    inputs = held(0.3, throttle=0.3)
    inputs["head_yaw_rad"] = side * np.pi / 2
    run = record(scenario("oval"), inputs)
    soundscape, row = soundscape_of(run, AudioSettings()), run.rows(200, 201)
    output, heard = Loopback(CHANNELS), np.zeros((0, 2))
    while len(heard) < 20 * BLOCK:
        mixer = soundscape.render(row, run.field(0, 0))
        heard = np.vstack([heard, output.pass_through(mixer.samples, mixer.bearings_rad)])
    output.close()
    near, far = heard.std(axis=0)[::side]  # the engine is behind
    assert near > 2 * far


@pytest.mark.slow
def test_without_a_headset_the_message_says_what_to_do(rig, start, display):
    assert "--stereo" in rig("drive", "--vr", "--offscreen", status=2).err
    driving = start("drive", "--vr", env={"DISPLAY": display, "XR_RUNTIME_JSON": "absent.json"})
    driving.finish(status=2)
    assert driving.err.strip().splitlines()[-1].endswith("OpenXR runtime.")


def test_a_study_of_stereo_needs_two_pictures(rig):
    rig("study", "new", "depth", "--template", "stereo", "--track", "oval")
    refused = rig("study", "run", "depth", "--autopilot", "--offscreen", status=2)
    assert "--vr or --stereo" in refused.err


@pytest.mark.parametrize("track", ["kestrel", "highmoor"])
def test_television_cuts_between_cameras_and_holds_each_shot(track):
    plan = scenario(track)
    coverage = Coverage(plan.circuit.road, np.zeros(2))
    laps = [[coverage.shot_at(lap, m) for m in range(int(plan.circuit.length_m))] for lap in (0, 1)]
    assert laps[0] != laps[1]
    for lap in laps:
        cuts_m = [m for m in range(1, len(lap)) if lap[m] != lap[m - 1]]
        assert len({shot for shot, _ in lap}) >= 3
        assert np.diff(cuts_m).min() > 140


@pytest.mark.parametrize("theme", ["parkland", "street"])
def test_no_camera_films_through_the_pit_wall_and_no_low_one_through_a_barrier(theme):
    road = load_circuit("highmoor", theme).with_pit_lane().road
    coverage, places_m = Coverage(road, np.zeros(2)), beside(road)
    nearest, lows = search_tree(places_m).query, 0
    for lap, at in itertools.product(range(3), range(0, len(road), 40)):
        shot, post = coverage.shot_at(lap, road[at].distance_m)
        if shot in ("trackside", "low"):
            line_m = np.linspace(post.foot_m[:2], places_m[at], 30)
            near = road[nearest(line_m)[1]]
            heading = near["cos_heading"] + 1j * near["sin_heading"]
            left_m = ((line_m - beside(near)) @ [1, 1j] / heading).imag
            assert left_m[0] * near["pit_m"][0, 0] <= 0
            barrier_m = np.where(left_m > 0, *near["run_off_m"].T)
            assert shot != "low" or (np.abs(left_m) < barrier_m + 0.3).all()
            lows += shot == "low"
    assert lows
