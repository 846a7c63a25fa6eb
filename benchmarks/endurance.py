"""Long runs, which are made only when they are named."""

import contextlib
import math
import os
import signal
import time
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure
from benchmarks.live import VIEW
from rig.runs.recording import Recording
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29, FakeInput
from tests.calibration.simulated_driver import on_logitech
from tests.rig.bench.random_cars import random_cars, shake
from tests.support import ROOT, Process


def resident_mb(process):
    pages = (int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in process.members())
    return sum(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6


def half_hour():
    """Simulated hands weave about on the fake wheel, and press reset, in a long, wet race."""
    with FakeInput() as fake_input:
        driver, samples_mb = on_logitech(plug_confirmed(fake_input, G29)), []
        profile = ROOT / "tests" / "calibration" / "g29.toml"
        drive = Process(
            "drive",
            *VIEW,
            *("--track", "kestrel", "--car", "f2023"),
            *("--set", "aids.stability_control=true", "--set", "gearbox.drive=all"),
            *("--mode", "race", "--opponents", 9, "--laps", 60, "--seconds", 1800),
            *("--shower", "0:500:0.8,1100:1800:0.5", "--wind-mps", 6),
            *("--profile", profile, "--out", "run"),
            env=fake_input.environment(),
        )
        drive.wait_for_ticks("run")
        for step in range(1, 17_900):
            driver.turn(15 * math.sin(step / 9))
            driver.throttle.at(0.5 + 0.5 * math.sin(step / 31))
            if step % 150 == 0:
                driver.steering.device.tap(1)
                with contextlib.suppress(OSError):
                    samples_mb += [resident_mb(drive)] * (drive.popen.poll() is None)
            time.sleep(0.0995)
        result = drive.finish()
        updates = len(driver.steering.device.force_calls())
    ticks = Recording("run").channel("tick")
    yield Figure("Ticks lost in 30 minutes", 1_800_000 - len(np.unique(ticks)), "", most=0)
    yield Figure("Stalls", Recording("run").channel("stalled").sum(), "", most=0)
    yield Figure("Tick lateness, 99 %", result["late_p99_us"], "µs")
    yield Figure("Audio underruns", result["audio_underruns"], "", most=1)
    yield Figure("Calls to the motor", updates, "")
    yield Figure("Memory of all processes, at 3 minutes", samples_mb[12], "MB")
    yield Figure(
        "Its growth from then to the end", max(samples_mb[-5:]) - samples_mb[12], "MB", most=20
    )


def billion():
    steps = runaways = 0
    while steps < 1e9:
        rng = np.random.default_rng(steps)
        made, bad = shake(rng, random_cars(rng, 512), seconds=60)
        steps, runaways = steps + made, runaways + len(bad)
    yield Figure(f"NaNs or runaways in {steps:,} steps of random cars", runaways, "", most=0)


def suspension():
    drive = Process("drive", *VIEW, "--autopilot", "--seconds", 4, "--out", "run")
    drive.wait_for_ticks("run")
    drive.signal_all(signal.SIGSTOP)
    time.sleep(60)
    drive.signal_all(signal.SIGCONT)
    drive.finish()
    yield Figure(
        "Ticks lost when the whole rig is suspended for a minute",
        4000 - len(Recording("run")),
        "",
        most=0,
    )
    yield Figure(
        "Stalls that it flags", Recording("run").channel("stalled").sum(), "", least=1, most=1
    )


ALL = half_hour, billion, suspension
