"""The real `rig drive`, while it renders."""

import contextlib
import os
import random
import statistics
import struct
import sys
import time

import numpy as np

from benchmarks.figures import Figure
from rig.live.clock import ask_for_real_time
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29, FakeInput
from tests.rig.link.peers import example, listener
from tests.support import ROOT, Process, write

VIEW = "--offscreen", "--size", "640x360", "--quality", "low", "--json"
RIG = sys.executable, "-m", "rig"
# Root may always have real-time priority, unless it gives up the right.
UNPRIVILEGED = ("setpriv", "--bounding-set", "-sys_nice") * (os.geteuid() == 0) + (
    "prlimit",
    "--rtprio=0",
    "env",
    "DBUS_SYSTEM_BUS_ADDRESS=disabled:",  # or RealtimeKit might grant it
)


def ticks():
    for prefix, opponents in (((), 0), ((), 19), (UNPRIVILEGED, 0)):
        flags = "--autopilot", "--seconds", 30, "--opponents", opponents
        result = Process("drive", *VIEW, *flags, command=prefix + RIG).finish()
        granted = result["realtime_priority"]
        how = f"{opponents} rivals, {'with' if granted else 'without'} real-time priority"
        yield Figure(
            f"Tick lateness, 99 %: {how}",
            result["late_p99_us"],
            "µs",
            most=300 if granted else 600,
        )
        yield Figure(
            f"Frames: {how}",
            result["frames"] / result["wall_s"],
            "Hz",
            least=50 if opponents else 59,
        )


def terrain():
    result = Process("drive", *VIEW, "--track", "kestrel", "--autopilot", "--seconds", 60).finish()
    yield Figure(
        "Frames, over a lap of kestrel", result["frames"] / result["wall_s"], "Hz", least=59
    )
    for words, rain in (("dry", 0), ("in rain", 0.6)):
        Process("lap", "--track", "kestrel", "--rain", rain, "--out", f"kestrel-{rain}").finish()
        took_ms = _frame_ms(f"kestrel-{rain}", 600, 640, "quality=low", LP_NUM_THREADS="0")
        yield Figure(f"CPU time to draw one in software, {words}", took_ms, "ms")


def start():
    """OutGauge's first packet marks the first tick, which waits for the first frame."""
    took_s = []
    for _ in range(7):
        link, address = listener()
        link.settimeout(60)
        began_s = time.perf_counter()
        drive = Process(
            "drive", *VIEW, "--seconds", 0.1, "--outgauge", address, "--telemetry-hz", 500
        )
        with link:
            link.recv(128)
        took_s.append(time.perf_counter() - began_s)
        drive.finish()
    yield Figure(
        "A warm start, to the first frame and tick", statistics.median(took_s), "s", most=2
    )


def _frame_ms(run, frames, width, *display, **env):
    command = sys.executable, "-m", "benchmarks.submit_frames"
    env["PYTHONPATH"] = str(ROOT)
    drawing = Process(run, frames, width, *display, command=command, env=env)
    drawing.finish()
    return float(drawing.out)


def submit():
    """With Mesa's do-nothing driver, so that the time is ours and not the software rasteriser's."""
    for name, flags in {"alone": (0,), "race": (19,), "rain": (19, "--rain", 0.6)}.items():
        Process("lap", "--opponents", *flags, "--seconds", 60, "--out", name).finish()
    for words, run, stereo, most_ms in (
        ("alone", "alone", "off", 2.5),
        ("19 rivals", "race", "off", 2.5),
        ("19 rivals in rain", "rain", "off", 2.5),
        ("19 rivals, two eyes", "race", "viewer", 4),
    ):
        display = "quality=high", f"stereo={stereo}"
        took_ms = _frame_ms(run, 3000, 1280, *display, GALLIUM_NOOP="1", GALLIUM_THREAD="0")
        yield Figure(f"Our CPU time to submit a frame, {words}", took_ms, "ms", most=most_ms)


@contextlib.contextmanager
def real_time():
    granted = ask_for_real_time(19)  # below the physics, and above the sound
    yield
    if granted:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def wheel():
    profile = (ROOT / "tests" / "calibration" / "g29.toml").read_text("utf-8")
    fastest = write("fast.toml", f"{profile}\n[preferences.force]\nrate_hz = 1000\n")
    yield from _wheel("the preset's 250 Hz", (), most_ms=6)
    yield from _wheel("1 kHz", ("--profile", fastest), most_ms=3)


def _wheel(rate, flags, most_ms):
    """The state sent to a controller shows which tick first used a pedal's reading."""
    link, address = listener()
    link.settimeout(60)
    to_tick_ms, moved_s = [], []
    with FakeInput() as fake_input, link:
        g29 = plug_confirmed(fake_input, G29)
        drive = Process(
            "drive", *VIEW, "--controller", address, *flags, env=fake_input.environment()
        )

        def brake_now():
            return struct.unpack_from("<f", link.recv(128), 20)[0]

        with real_time():
            for _ in range(1500):
                brake_now()
            for step in range(400):
                for _ in range(random.randrange(60, 70)):  # till the damping's torque dies away
                    brake_now()
                time.sleep(random.random() / 1000)
                moved_s.append(time.monotonic())
                g29.move("RZ", 255 * (step % 2))
                g29.move("X", 32768 + 500 * (step % 2 == 0))
                while brake_now() != (step % 2 == 0):
                    pass
                to_tick_ms.append(1e3 * (time.monotonic() - moved_s[-1]))
        drive.finish(interrupt=True)
        uploads_s = np.array(
            [
                call.time_s
                for call in g29.force_calls()
                if call.call == "upload" and abs(call.level) > 300
            ]
        )
    to_force_ms = 1e3 * (uploads_s[np.searchsorted(uploads_s, moved_s[:-1])] - moved_s[:-1])
    yield Figure(
        "From a device event to the end of its tick, 99 %",
        np.percentile(to_tick_ms, 99),
        "ms",
        most=2,
    )
    yield Figure(
        f"To the force update at {rate}, 99 %",
        np.percentile(to_force_ms, 99),
        "ms",
        most=most_ms,
    )


def controller():
    with real_time():  # which the controller inherits
        address = example("lane_keeper.c")
    result = Process("drive", *VIEW, "--controller", address, "--seconds", 60).finish()
    on_time = 100 * result["controller"]["on_time"] / result["controller"]["sent"]
    yield Figure("Answers in before the next tick, at 1 kHz", on_time, "%", least=99.9)
    yield latest_tick(result)


def latest_tick(result):
    """With real-time priority, this shows whether the whole machine paused."""
    return Figure("The latest tick meanwhile", result["late_max_us"] / 1000, "ms")


ALL = ticks, terrain, start, submit, wheel, controller
