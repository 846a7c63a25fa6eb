"""What is in real frames. PyOpenGL raises on any GL error, and Mesa is held to 3.3 core."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.support import ROOT

STRICT = {"MESA_GL_VERSION_OVERRIDE": "3.3FC", "MESA_GLSL_VERSION_OVERRIDE": "330"}


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    env = os.environ | STRICT | {"PYTHONPATH": str(ROOT), "RIG_HOME": str(folder)}
    subprocess.run([sys.executable, "-m", "tests.rig.view.frames"], cwd=folder, env=env, check=True)
    return {name: frame.astype(int) for name, frame in np.load(folder / "frames.npz").items()}


def is_colour(frame, colour):
    red, green, blue = np.moveaxis(frame, -1, 0)
    return {
        "red": (red > 2 * green) & (red > 2 * blue) & (red > 80),
        "grass": (green > red + 15) & (green > blue + 30),
        "line": (green > 140) & (green > red + 70) & (blue > red),
        "sky": (blue > red + 25) & (blue > 190),
        "asphalt": (np.ptp(frame, axis=-1) < 14) & (red > 45) & (red < 130),
    }[colour]


def share(frame, colour):
    return is_colour(frame, colour).mean()


def changed(one, other):
    return np.abs(one - other).max(axis=-1) > 24


@pytest.mark.slow
def test_the_chase_view_has_sky_grass_textured_road_and_our_red_car(frames):
    frame = frames["chase"]
    assert share(frame[:50, 200:280], "sky") > 0.4
    assert share(frame[120:200], "grass") > 0.08
    assert share(frame[240:, 100:380], "asphalt") > 0.9
    assert frame[250:, 100:180].std() > 1.5
    assert share(frame[150:215, 220:260], "red") > 0.15
    assert share(frames["saloon"][140:215, 215:265], "red") > 0.3


def test_the_cockpit_the_mirrors_and_the_trackside_camera(frames):
    assert share(frames["cockpit"][230:], "red") > 0.05
    mirror = np.s_[143:168, 26:86]
    assert changed(frames["cockpit"], frames["grid"])[mirror].mean() > 0.1
    assert share(frames["trackside"][120:170, 200:280], "red") > 0.03
    low, high = (frames[name][130:].ravel() for name in ("cockpit", "high"))
    assert np.corrcoef(low, high)[0, 1] > 0.7  # they light the same things in different ways


def test_the_start_lights_come_on(frames):
    assert 0 < changed(frames["grid"], frames["lights"]).mean() < 0.02
    assert share(frames["lights"][:130, 200:280], "red") > share(
        frames["grid"][:130, 200:280], "red"
    )


def test_each_part_of_the_hud_keeps_to_its_corner(frames):
    for name, corner in (("no map", np.s_[:80, 400:]), ("mph", np.s_[215:, 385:])):
        difference = changed(frames["hud"], frames[name])
        difference[200:, 200:260] = False  # the steering wheel's own display follows the units
        assert difference.sum() == difference[corner].sum() > 50


def test_field_of_view_and_three_screens_follow_their_geometry(frames):
    zoom = np.tan(np.radians(25)) / (60 * 9 / 16 / 2 / 72)
    wide, narrow = (
        np.ptp(
            np.flatnonzero(
                [share(column, "red") for column in frames[name][150:, 170:310].swapaxes(0, 1)]
            )
        )
        for name in ("chase", "narrow")
    )
    assert narrow / wide == pytest.approx(zoom, rel=0.12)
    assert changed(frames["flat three"], frames["cockpit"]).mean() < 0.01
    turned = changed(frames["angled three"], frames["cockpit"])
    assert turned[:, 160:320].mean() < 0.01 < 0.2 < turned[:, :160].mean()


def test_a_slide_leaves_marks_and_smoke_and_a_ghost_is_seen(frames):
    assert changed(frames["sliding"], frames["without a past"]).sum() > 200
    ghost = changed(frames["ghost"], frames["alone"])
    assert ghost.sum() == ghost[:, :240].sum() > 100


def test_a_moment_is_rendered_from_any_eye_into_any_target(frames):
    assert changed(frames["one eye"], frames["one eye again"]).mean() < 0.002
    assert changed(frames["one eye again"], frames["alone"]).mean() < 0.001
    assert changed(frames["one eye"], frames["other eye"]).mean() > 0.03


def test_a_replay_renders_a_video_with_sound(rig, start):
    import av

    rig("lap", "--track", "oval", "--seconds", 3, "--out", "run")
    start(
        "replay",
        "run",
        "--video",
        "v.mp4",
        "--at",
        2,
        "--size",
        "161x91",
        "--camera",
        "chase",
        "--screenshot",
        "still.png",
    ).finish()
    with av.open("v.mp4") as video:
        frames = list(video.decode(video=0))
        codec = video.streams.video[0].codec_context
        tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
    assert tags == (1, 1, 1, 1)  # BT.709, in the limited range
    with av.open("v.mp4") as video:
        sound = np.hstack([frame.to_ndarray() for frame in video.decode(audio=0)])
    pictures = [frame.to_ndarray(format="rgb24").astype(int) for frame in frames]
    assert len(pictures) == 30
    red, green, blue = np.moveaxis(np.array(Image.open("still.png"))[:90, :160] / 255, -1, 0)
    luma, planes = 0.2126 * red + 0.7152 * green + 0.0722 * blue, frames[0].to_ndarray()
    assert np.abs(planes[:90] - 16 - 219 * luma).mean() < 3.5
    # Compression smears colour but keeps its mean. BT.601 would move the sky's by about 1.
    differences = (blue - luma) / 1.8556, (red - luma) / 1.5748
    for plane, difference in zip(planes[90:].reshape(2, 45, 80), differences):
        assert plane[:5].mean() == pytest.approx(128 + 224 * difference[:10].mean(), abs=0.5)
    assert changed(pictures[0], pictures[-1]).mean() > 0.05
    assert (sound.shape[1], sound.std() > 0.01) == (pytest.approx(48_000, abs=2500), True)


def test_the_wheels_display_the_mirror_the_line_and_the_seat(frames):
    assert changed(frames["hud"], frames["mph"])[200:, 200:260].sum() > 20
    assert changed(frames["cockpit"], frames["no wheel"])[180:, 160:320].mean() > 0.05
    assert changed(frames["cockpit"], frames["raised"])[170:].mean() > 0.1
    assert share(frames["hud"][24:36, 210:270], "asphalt") > 0.5  # the mirror's lower half
    assert share(frames["guided"][90:], "line") > share(frames["airbox"][90:], "line") + 0.0005


def test_high_quality_casts_a_shadow_beside_the_car_and_a_crash_sheds_parts(frames):
    darker = (frames["chase"] - frames["shadowed"]).min(axis=-1) > 14
    assert darker[170:240, 160:320].sum() > 150
    assert changed(frames["crashed"], frames["crashed, without a past"]).sum() > 100
