"""The shakers, felt on OpenAL's output, in their file, and on the devices of a real server."""

import contextlib
import os
import subprocess
import wave

import numpy as np
import pytest

from audio.dsp import BLOCK, BLOCK_S, RATE_HZ
from audio.output import DIRECT, Loopback
from audio.shaker_spec import CORNERS, DEVICE_CHANNELS, EFFECTS, TEST_S, ShakerSettings
from audio.shakers import FADE_S
from audio.spec import SoundSpec
from rig.base.records import zeros
from rig.runs.recording import Recording
from rig.simulation.scenario import Scenario
from rig.sound.shakers import Shakers
from rig.world.car import load_car
from rig.world.channels import Row
from tests.audio.ears import level_db, peak_hz
from tests.rig.simulation.driving import held, record
from tests.support import SMALL_VIEW, pulse_server, write
from track.circuit import load_circuit
from track.surfaces import GRAVEL, KERB

# The wheels on one side of a car that drives straight on meet a kerb.
KERBED = """name = "Kerbed"
width_m = 14
scenery.automatic = false
patches = [{ surface = "kerb", from_m = 20, to_m = 390, across_m = [SIDE] }]
segments = [
    { straight_m = 400 }, { radius_m = 50, left_deg = 180 },
    { straight_m = 500 }, { radius_m = 50, left_deg = 180 }, { straight_m = 100 },
]
"""
EVENTS = {
    "road": {"surface_front_left": GRAVEL},
    "kerbs": {"surface_front_left": KERB},
    "slip": {"combined_slip_front": 3, "slip_ratio_front_left": -1},
    "shifts": {"gear": 3},
    "engine": {"engine_rpm": 18_000},
    "impacts": {"impacts": 1, "impact_mps": 25},
}
EVERYTHING = {key: value for event in EVENTS.values() for key, value in event.items()}
RADIUS_M = 0.33
START = 60 * BLOCK  # of an event, in OpenAL's output


def only(*effects, level=1, layout="corners", **settings):
    levels = {name: level * (name in effects) for name in EFFECTS}
    return ShakerSettings(on=True, layout=layout, levels=levels, **settings)


def played(blocks, speakers):
    """Returns OpenAL's output, without the block by which its loopback is behind."""
    with contextlib.closing(Loopback(DIRECT, speakers=speakers)) as output:
        mixed = [output.pass_through(block.samples, block.bearings_rad) for block in blocks]
    return np.concatenate(mixed[1:])


def feel(settings, event, speed_mps=30, speakers=4, shared=False, pause=999, seconds=1.2):
    """Returns what is played when a car that is rolling along meets the event, at `START`."""
    shakers, row = Shakers(), zeros(Row, 1)
    shakers.load(SoundSpec(), 18_000, RADIUS_M)
    shakers.mixer.configure(settings, shared)
    row["vx_mps"], row["gear"] = speed_mps, 2

    def blocks():
        for block in range(round(seconds / BLOCK_S)):
            row["tick"] = 5 * block
            for name, value in event.items() if block * BLOCK == START else ():
                row[name] = value
            yield shakers.render(row[0], moving=block < pause)

    return played(blocks(), speakers)


def bass_share(samples):
    power = np.abs(np.fft.rfft(samples, axis=0)) ** 2
    return power[np.fft.rfftfreq(len(samples), 1 / RATE_HZ) < 150].sum() / power.sum()


def shaken(samples):
    return np.flatnonzero(np.abs(samples).max(axis=0) > 1e-5).tolist()


@pytest.mark.parametrize(
    ("layout", "speakers", "shared", "channels"),
    [
        ("corners", 4, False, [0, 2]),
        ("corners", 8, False, [0, 4, 6]),
        ("corners", 6, True, [2, 4]),
        ("sides", 2, False, [0]),
        ("sides", 4, False, [0, 2]),
        ("sides", 8, True, [2, 4, 6]),
        ("sum", 2, False, [0, 1]),
        ("sum", 6, True, [2, 3, 4, 5]),
    ],
)
def test_a_left_kerb_reaches_only_the_left_shakers(layout, speakers, shared, channels):
    kerb = {"surface_front_left": KERB, "surface_rear_left": KERB}
    assert shaken(feel(only("kerbs", layout=layout), kerb, 30, speakers, shared)) == channels


def test_axles_are_told_apart_and_a_signal_goes_to_the_channel_that_is_chosen():
    kerb = {"surface_rear_left": KERB}
    assert shaken(feel(only("kerbs", layout="axles"), kerb, speakers=2)) == [1]
    moved = only("kerbs", channels={"rear_left": "Subwoofer"})
    assert shaken(feel(moved, kerb, speakers=8)) == [DEVICE_CHANNELS.index("subwoofer")]


@pytest.mark.parametrize("effect", EFFECTS)
def test_each_effect_is_bass_comes_at_once_and_has_its_own_level(effect):
    low, high, without = (
        feel(only(effect, level=level), event)[:, 0]
        for level, event in ((0.2, EVENTS[effect]), (0.4, EVENTS[effect]), (0.4, {}))
    )
    assert level_db(high) - level_db(low) == pytest.approx(6.02, abs=0.1)
    assert bass_share(high) > 0.95
    change = np.abs(high - without)
    assert 0 < np.argmax(change > 0.1 * change.max()) - START < 0.012 * RATE_HZ
    assert not shaken(feel(only(*set(EFFECTS) - {effect, "road"}), EVENTS[effect]))


@pytest.mark.parametrize("speed_mps", [8, 25, 55, 100])
def test_everything_at_its_most_is_limited_and_stays_in_the_bass(speed_mps):
    settings = only(*EFFECTS, level=2, layout="sum", volume=0.5)
    samples = feel(settings, EVERYTHING | {"scrape_mps": 50}, speed_mps)
    assert 0.35 < np.abs(samples).max() < 0.5
    assert bass_share(samples) > 0.95
    assert abs(samples.mean()) < 0.005


def test_a_kerb_beats_with_its_ridges_and_a_locked_wheel_is_felt_at_its_own_corner():
    assert peak_hz(feel(only("kerbs"), EVENTS["kerbs"], 45)[:, 0]) == pytest.approx(50, abs=1)
    assert shaken(feel(only("slip"), EVENTS["slip"])) == [0]
    pulsed = feel(only("slip"), EVENTS["slip"] | {"abs_active": 1})[START:, 0]
    assert peak_hz(pulsed**2, 5, 40) == pytest.approx(12, abs=1)


def test_a_refused_shift_grinds_for_as_long_as_it_is_tried():
    assert feel(only("shifts"), {"grinding": 1})[-RATE_HZ // 4 :].std() > 0.03


def test_a_blow_is_strongest_where_it_lands_and_a_reset_is_no_blow():
    blow = EVENTS["impacts"] | {"impact_bearing_rad": -2.5, "impact_mps": 4}
    assert CORNERS[feel(only("impacts"), blow).std(axis=0).argmax()] == "rear_right"
    assert not shaken(feel(only("impacts", "shifts"), blow | {"gear": 1, "jumps": 1}))


def test_a_pause_fades_to_silence_and_nonsense_is_silent():
    samples, pause = feel(only("kerbs"), EVENTS["kerbs"], 45, pause=120)[:, 0], 120 * BLOCK
    fifths = samples[pause : pause + round(FADE_S * RATE_HZ)].reshape(5, -1).std(axis=1)
    assert fifths / samples[pause - 2400 : pause].std() == pytest.approx(
        [0.9, 0.7, 0.5, 0.3, 0.1], abs=0.07
    )
    assert not shaken(samples[pause + RATE_HZ // 2 :, None])
    assert not shaken(feel(only(*EFFECTS), {"vx_mps": np.nan})[-RATE_HZ // 4 :])


@pytest.mark.parametrize("tread_mps", [30, 70])
def test_a_flat_spot_beats_at_its_own_corner_once_for_each_turn_of_the_wheel(tread_mps):
    rolling = {"wheel_speed_rear_left_mps": tread_mps}
    spotted = feel(only("road"), rolling | {"flat_spot_rear_left": 0.3}, seconds=3)
    added = (spotted - feel(only("road"), rolling, seconds=3))[RATE_HZ:]
    assert shaken(added) == [2]
    hz = np.fft.rfftfreq(len(added), 1 / RATE_HZ)[np.abs(np.fft.rfft(added[:, 2])).argmax()]
    assert hz == pytest.approx(tread_mps / (2 * np.pi * RADIUS_M), abs=0.5)
    assert np.abs(added).max() > 0.1


def test_the_test_shakes_each_corner_in_turn_while_the_car_is_paused():
    shakers, row, each = Shakers(), zeros(Row, 1)[0], 2 * round(TEST_S / 2 / BLOCK_S)
    shakers.mixer.configure(only())
    shakers.test(CORNERS)
    samples = played((shakers.render(row, moving=False) for _ in range(4 * each + 1)), 4)
    assert [shaken(turn) for turn in np.split(samples, 4)] == [[0], [1], [2], [3]]


@pytest.mark.parametrize("car", ["f2000", "f2023"])
@pytest.mark.parametrize(("side", "edge_m"), [("left", 7), ("right", -7)])
def test_the_file_of_a_run_has_a_kerb_on_its_own_side_at_its_time(rig, car, side, edge_m):
    grid = Scenario(load_car(car), load_circuit(write("k.toml", KERBED.replace("SIDE", "0, 1"))))
    across = "{}, {}".format(*sorted([grid.world().cars[0].left_m, edge_m]))
    plan = Scenario(load_car(car), load_circuit(write("k.toml", KERBED.replace("SIDE", across))))
    run = record(plan, held(4, throttle=0.5))
    rig("replay", run.folder, "--shaker-wav", "felt.wav")
    with wave.open("felt.wav") as wav:
        assert wav.getparams()[:4] == (4, 2, RATE_HZ, 4 * RATE_HZ)
        samples = np.frombuffer(wav.readframes(-1), "<i2").reshape(-1, 4) / 32768
    assert bass_share(samples) > 0.95
    for axle, channels in (("front", samples.T[:2]), ("rear", samples.T[2:])):
        own, other = channels if side == "left" else channels[::-1]
        on_kerb = np.flatnonzero(run.channel(f"surface_{axle}_{side}") == KERB) * RATE_HZ // 1000
        assert level_db(own[on_kerb]) > level_db(other[on_kerb]) + 12
        assert -0.003 < (np.argmax(np.abs(own - other) > 0.15) - on_kerb[0]) / RATE_HZ < 0.03


def test_a_device_that_is_not_there_is_refused_with_those_that_are(rig):
    error = rig("drive", "--offscreen", "--shakers", "butt kicker", status=2).err
    assert "--shakers butt kicker: is not a sound device" in error
    assert "No Output" in error


def pactl(env, *words):
    return subprocess.check_output(["pactl", *words], env=os.environ | env, text=True).strip()


def add_sink(env, name, channels):
    sink = f"sink_name={name}", f"sink_properties=device.description={name}"
    return pactl(env, "load-module", "module-null-sink", *sink, f"channel_map={channels}")


def listen(env, sink, channels, seconds=0.5):
    """Returns what a device of the server plays next."""
    command = ["parec", "-d", f"{sink}.monitor", "--format=float32le", f"--rate={RATE_HZ}"]
    count = channels.count(",") + 1
    command += f"--channels={count}", f"--channel-map={channels}", "--latency-msec=20"
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE) as recorder:
        samples = recorder.stdout.read(4 * count * round(seconds * RATE_HZ))
        recorder.kill()
    return np.frombuffer(samples, np.float32).reshape(-1, count)


STEREO = "front-left,front-right"
SURROUND = f"{STEREO},front-center,lfe,rear-left,rear-right"
DRIVE = "drive", *SMALL_VIEW, "--track", "oval", "--autopilot", "--out", "run", "--json"


@pytest.mark.slow
@pytest.mark.linux
def test_losing_the_shakers_device_leaves_the_sound_alone_and_they_return(start, tmp_path):
    _, env = pulse_server(tmp_path, start)
    module = add_sink(env, "Amplifier", STEREO)
    drive = start(*DRIVE, "--shakers", "amplif", env=env)
    drive.wait_for_ticks("run", 500)
    assert bass_share(listen(env, "Amplifier", STEREO)) > 0.9
    pactl(env, "unload-module", module)
    drive.wait_to_say("No shakers")
    assert len(pactl(env, "list", "short", "sink-inputs").splitlines()) == 1
    assert bass_share(listen(env, "null", STEREO)) < 0.5
    add_sink(env, "Amplifier", STEREO)
    drive.wait_to_say("The shakers are back")
    drive.wait_for(lambda: listen(env, "Amplifier", STEREO).std() > 0.01)
    drive.finish(interrupt=True)
    assert drive.err.count("No shakers") == 1
    assert "No sound" not in drive.err
    assert Recording("run").channel("audio_on")[400:].all()


@pytest.mark.linux
@pytest.mark.parametrize("command", ["drive", "replay"])
def test_on_spare_channels_the_sound_keeps_to_the_front_pair(start, rig, tmp_path, command):
    _, env = pulse_server(tmp_path, start)
    add_sink(env, "Card", SURROUND)
    pactl(env, "set-default-sink", "Card")
    if command == "replay":
        rig("lap", "--track", "oval", "--out", "lap")
    words = (*DRIVE, "--shakers", "spare") if command == "drive" else (command, "lap", *SMALL_VIEW)
    process = start(*words, *(("--shakers", "Card") if command == "replay" else ()), env=env)
    process.wait_for(lambda: listen(env, "Card", SURROUND, 0.1).std(axis=0).min() > 0.005)
    shares = [bass_share(channel) for channel in listen(env, "Card", SURROUND, 1).T]
    process.finish(interrupt=True)
    assert max(shares[:2]) < 0.3
    assert min(shares[2:]) > 0.9
