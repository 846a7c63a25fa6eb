"""`--vr` against Monado's simulated headset. `./run test-headset` runs these.

Monado shows what the lenses would on a virtual display, and its head sways by itself.
"""

import math
import time

import numpy as np
import pytest
import soundfile

from rig.live.clock import now_s
from rig.runs.recording import Recording
from rig.view.scene.car_bodies import camera_mounts
from rig.world.car import load_car
from tests.rig.view.screen import VirtualScreen, virtual_display
from tests.rig.view.stereo import eyes_apart_over_height, shift_px
from tests.rig.view.test_frames import is_colour
from tests.support import Process, write

APART_M, FOCAL_PX = 0.063, 320 / math.tan(math.radians(42.5))  # of Monado's headset
BEHIND_M, HEIGHT_M = 6.4, 1.1 + 1.2 * camera_mounts(load_car("f2000")).eye_m[2]  # the chase camera
APRON = """name = "Apron"
width_m = 30
scenery.automatic = false
segments = [{ radius_m = 400, left_deg = 360 }]
"""
TO_A_FILE = "[general]\nchannels = stereo\nperiod_size = 256\n[wave]\nfile = heard.wav\n"


class Monado:
    def __init__(self, folder):
        self._folder, self._service = folder, None
        self.env = {
            "XDG_RUNTIME_DIR": str(folder),
            "XR_RUNTIME_JSON": "/usr/share/openxr/1/openxr_monado.json",
            "VK_ICD_FILENAMES": "/usr/share/vulkan/icd.d/lvp_icd.json",
        }

    def start(self, display):
        switches = "SIMULATED_ENABLE XRT_NO_STDIN XRT_COMPOSITOR_FORCE_XCB"
        env = dict.fromkeys([*switches.split(), "XRT_COMPOSITOR_XCB_FULLSCREEN"], "1")
        env |= {"XRT_COMPOSITOR_SCALE_PERCENTAGE": "100", "XRT_COMPOSITOR_DEFAULT_FRAMERATE": "10"}
        socket = self._folder / "monado_comp_ipc"
        socket.unlink(missing_ok=True)
        env |= self.env | {"DISPLAY": display, "HOME": str(self._folder)}
        self._service = Process(command=["monado-service"], env=env)
        self._service.wait_for(socket.exists)

    def kill(self):
        if self._service:
            self._service.abandon()


@pytest.fixture
def lenses():
    with virtual_display() as name:
        yield VirtualScreen(name)


@pytest.fixture
def monado(tmp_path, lenses):
    monado = Monado(tmp_path)
    monado.start(lenses.env["DISPLAY"])
    yield monado
    monado.kill()


@pytest.fixture
def drive(monado, display, start):
    def begin(*flags, **env):
        view = "--size", "320x200", "--quality", "low", "--camera", "chase"
        words = "drive", "--vr", "--track", write("apron.toml", APRON), *view, "--out", "run"
        rig = start(*words, *flags, env=monado.env | {"DISPLAY": display} | env)
        rig.wait_for_ticks("run")
        return rig

    return begin


def test_both_eyes_see_the_world_from_the_head_and_the_sound_turns_with_it(drive, lenses, rig):
    sound = {"ALSOFT_DRIVERS": "wave", "ALSOFT_CONF": str(write("alsoft.conf", TO_A_FILE))}
    driving, seen = drive("--seconds", 26, **sound), []
    driving.wait_for(lambda: is_colour(np.array(lenses.grab()).astype(int), "sky").any())
    while driving.popen.poll() is None:
        seen.append((now_s(), np.array(lenses.grab()).astype(int)))
        time.sleep(1)
    driving.finish()
    assert rig("replay", "run", "--verify", "--json").json["verified"]
    run = Recording("run")
    clock_s, yaw_rad = run.channel("clock_s"), run.channel("head_yaw_rad")
    assert np.ptp(yaw_rad) > 0.18

    # While shaders compile, Monado turns an old frame with the head, and leaves black beside it.
    fresh = [(at_s, one) for at_s, one in seen if at_s < clock_s[-1] and one.any(2).mean() > 0.97]
    assert len(fresh) >= 15
    bearings_rad, aparts_m = [], []
    for at_s, picture in fresh:
        row = run.rows(tick := int(clock_s.searchsorted(at_s)), tick + 1)[0]
        for eye in np.hsplit(picture, 2):
            assert is_colour(eye[20:200], "sky").mean() > 0.5
            assert is_colour(eye[600:700, 100:540], "asphalt").mean() > 0.9
        columns = np.nonzero(is_colour(picture[420:], "red"))[1] % 640
        expected_rad = row.head_yaw_rad + row.head_y_m / BEHIND_M
        bearings_rad.append((math.atan((np.median(columns) - 320) / FOCAL_PX), expected_rad))
        ratio = eyes_apart_over_height(picture, np.arange(540, 700, 8))
        aparts_m.append(ratio * (HEIGHT_M + row.head_z_m))
    found_rad, expected_rad = np.transpose(bearings_rad)
    assert np.polyfit(expected_rad, found_rad, 1) == pytest.approx([1, 0], abs=0.12)
    assert np.median(aparts_m) == pytest.approx(APART_M, rel=0.08)

    heard, rate_hz = soundfile.read("heard.wav")
    heard = heard[np.flatnonzero(np.abs(heard[:, 0]) > 1e-3)[0] :][: 24 * rate_hz]
    left, right = (heard.reshape(24, rate_hz, 2) ** 2).mean(axis=1).T
    # The engine is behind, so a head that turns left brings the left ear round to it.
    assert np.corrcoef(np.log(left / right), yaw_rad[500:24_000:1000])[0, 1] > 0.9


def test_it_can_be_centred_and_a_lost_headset_pauses_the_run(drive, monado, lenses, display):
    driving, desk = drive(), VirtualScreen(display)

    def off_centre():
        run = Recording("run")
        return np.abs([run.channel("head_yaw_rad"), run.channel("head_y_m")])

    desk.do("mousemove", 640, 360)
    driving.wait_for(lambda: off_centre()[0, -1] > 0.1)  # its sway reaches this on one side
    turned = off_centre().shape[1]
    desk.keys("F2")
    driving.wait_for(lambda: (off_centre()[:, turned:] < 1e-5).all(axis=0).any())

    monado.kill()
    driving.wait_to_say("The headset is lost")
    time.sleep(2)  # for the recorder
    paused_at = len(Recording("run"))
    monado.start(lenses.env["DISPLAY"])
    desk.keys("F2")
    driving.wait_for(lambda: is_colour(np.array(lenses.grab()).astype(int), "asphalt").mean() > 0.1)
    assert len(Recording("run")) == paused_at
    desk.keys("Escape")
    driving.wait_for_ticks("run", paused_at + 1)
    driving.finish(interrupt=True)
    assert Recording("run").channel("resumed")[paused_at]


def test_the_panel_stands_a_metre_away(drive, lenses):
    driving = drive()
    amber = driving.wait_for(lambda: _gear_in_both_eyes(lenses))
    assert FOCAL_PX * APART_M / shift_px(*amber, 40) == pytest.approx(1, abs=0.2)
    driving.finish(interrupt=True)


def _gear_in_both_eyes(lenses):
    red, green, blue = np.moveaxis(np.array(lenses.grab()).astype(int)[400:], -1, 0)
    eyes = np.hsplit(((red > 220) & (green > 160) & (blue < 110))[..., None], 2)
    return eyes if all(eye[:, 400:590].sum() > 40 for eye in eyes) else None
