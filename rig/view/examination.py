"""What `rig doctor` checks. A warning is something that the rig can do without."""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from audio.dsp import BLOCK_S
from audio.output import NoSoundError, Output
from calibration.desk import Desk
from calibration.diagnosis import advice
from rig.base import folders
from rig.base.errors import InputError, RigError
from rig.live.clock import ask_for_real_time, now_s, sleep_until
from rig.live.settings import Settings, load_settings
from rig.live.speaker import queued_blocks
from rig.view.window import Window, has_display

_MOST_LATE_US, _MOST_AUDIO_MS, _LEAST_FREE_GB = 1000, 50, 2
_MENDS = {
    "opengl": {
        "linux": (
            "Install your card's driver, or libgl1-mesa-dri libegl1. Without a "
            "GPU, use --quality low --size 640x360."
        ),
        "win32": (
            "Install the graphics driver from your card's maker; Remote Desktop may hide OpenGL."
        ),
        "darwin": "Update macOS, and run the rig at the machine itself.",
    },
    "sound": {
        "linux": (
            "Install libopenal1, and check that PipeWire or PulseAudio is running: `pactl info`."
        ),
        "win32": "Plug in speakers or headphones, and enable them under Sound settings.",
        "darwin": "Run `brew install openal-soft`, and choose an output under Sound.",
    },
    "priority": {
        "linux": (
            "Add the line `YOUR_NAME - rtprio 20` to /etc/security/limits.conf, and log in again."
        ),
        "win32": (
            "Windows has none for us. Choose the High performance "
            "power plan, and close busy programs."
        ),
        "darwin": "macOS has none for us. Turn off Low Power Mode, and close busy programs.",
    },
    "force": {
        "linux": (
            "Install the wheel's driver (new-lg4ff, hid-tmff2 or "
            "hid-fanatecff), and join the group `input`."
        ),
        "win32": "Install the wheel maker's driver, and close other programs that hold the wheel.",
        "darwin": "Few wheels have force feedback on macOS; the rig drives without.",
    },
}


class Finding(NamedTuple):
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    mend: str = ""


def examine() -> list[Finding]:
    try:
        settings, found = load_settings(), []
    except InputError as error:
        settings = Settings()
        found = [Finding("Settings", "failed", f"{error.place}: {error.problem}", error.mend)]
    *timing, granted = _timing()
    return [*found, *_folders(), *_picture(), _sound(settings, granted), *_controllers(), *timing]


def _mend(kind: str) -> str:
    return _MENDS[kind].get(sys.platform, _MENDS[kind]["linux"])


def _judge(name: str, good: object, detail: str, mend: str) -> Finding:
    return Finding(name, "ok", detail) if good else Finding(name, "warning", detail, mend)


def _folders() -> Iterator[Finding]:
    for name, folder, mend in (
        (
            "Your folder",
            folders.home(),
            "Set RIG_HOME to a folder that you can write, with room: "
            "an hour's driving takes 0.8 GB.",
        ),
        (
            "The compiler's cache",
            folders.cache(),
            "Make it writable, or every start will compile afresh.",
        ),
    ):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            yield Finding(
                name,
                "failed" if folder == folders.home() else "warning",
                f"{folder}: {error.strerror}",
                mend,
            )
        else:
            free_gb = shutil.disk_usage(folder).free / 1e9
            yield _judge(
                name,
                free_gb > _LEAST_FREE_GB,
                f"{folder}, with {free_gb:.1f} GB free",
                "Make room: `rig runs --prune N`.",
            )


def _picture() -> Iterator[Finding]:
    shown = has_display()
    yield _judge(
        "Display",
        shown,
        "found" if shown else "none",
        "Only headless commands and --offscreen will work.",
    )
    try:
        with contextlib.closing(Window((64, 64), offscreen=not shown)) as window:
            yield _judge("OpenGL 3.3", not window.is_software, window.renderer, _mend("opengl"))
    # PyOpenGL raises the last two where there is no library.
    except (RigError, ImportError, AttributeError) as error:
        yield Finding("OpenGL 3.3", "failed", str(error), _mend("opengl"))


def _sound(settings: Settings, real_time: bool) -> Finding:
    try:
        with contextlib.closing(
            Output.to_device(1, settings.audio.device, settings.audio.headphones)
        ) as output:
            time.sleep(0.2)
            latency_ms = 1e3 * (output.device_latency_s + queued_blocks(real_time) * BLOCK_S)
    except NoSoundError as error:
        return Finding("Sound", "warning", str(error), _mend("sound"))
    detail = f"{latency_ms:.0f} ms in our queue and the device's"
    return _judge(
        "Sound",
        latency_ms < _MOST_AUDIO_MS,
        detail,
        "Use a wired output, and grant real-time priority.",
    )


def _controllers() -> Iterator[Finding]:
    complaints: list[str] = []
    with contextlib.closing(Desk(None, complaints.append)) as desk:
        time.sleep(0.1)
        desk.poll()
        status, hints = desk.status(), advice(desk.hub.devices)
    yield from (Finding("Profile", "failed", text) for text in complaints)
    yield _judge(
        "Controllers", status.choice, status.controls, " ".join(hints) or "Run `rig calibrate`."
    )
    if status.choice:
        detail = status.force or "the motor took an effect"
        yield _judge("Force feedback", not status.force, detail, _mend("force"))
    else:
        yield Finding("Force feedback", "warning", "not tried", "Mend Controllers first.")


def _timing() -> tuple[Finding, Finding, bool]:
    granted, began_s = ask_for_real_time(1), now_s()
    late_us = [
        1e6 * (sleep_until(began_s + tick / 1000) - began_s - tick / 1000)
        for tick in range(1, 1001)
    ]
    if granted:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    p99_us = np.percentile(late_us, 99)
    timer = _judge(
        "Timer",
        p99_us < _MOST_LATE_US,
        f"99 % of 1 ms ticks within {p99_us:.0f} µs",
        "Close busy programs, and turn off power saving.",
    )
    return (
        timer,
        _judge(
            "Real-time priority", granted, "granted" if granted else "refused", _mend("priority")
        ),
        granted,
    )
