"""What `rig doctor` checks. A warning is something that the rig can do without."""

import contextlib
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from audio.dsp import BLOCK_S
from audio.output import DIRECT, NoSoundError, Output
from calibration.controllers import Controllers
from calibration.diagnosis import advice
from rig.base import folders
from rig.base.errors import InputError, RigError
from rig.live.clock import now_s, sleep_until
from rig.live.priority import Priority
from rig.live.speaker import queued_blocks
from rig.settings import Settings, load_settings
from rig.view.window import Window, has_display

Verdict = Literal["ok", "warning", "failed"]

_MOST_LATE_US, _MOST_AUDIO_MS, _LEAST_FREE_GB = 1000, 50, 2
_IN_SOFTWARE = (
    "Pictures are drawn in software, which is slow. Install your card's driver. Without a GPU, "
    "set Quality to low under Display, and make the window small."
)
_HINTS = {
    "opengl": {
        "linux": "Install your card's driver, or libgl1-mesa-dri libegl1.",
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
            "Install rtkit, which refuses for a while after a suspend or many requests; or add "
            "the line `YOUR_NAME - rtprio 20` to /etc/security/limits.conf and log in again. "
            "Without it, ticks are punctual only on Linux 6.12 or later."
        ),
        "win32": (
            "Start the Multimedia Class Scheduler service, choose the High performance "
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


class Diagnosis(NamedTuple):
    name: str
    status: Verdict
    detail: str
    hint: str = ""


def diagnose() -> list[Diagnosis]:
    try:
        settings, found = load_settings(), []
    except InputError as error:
        settings = Settings()
        found = [Diagnosis("Settings", "failed", f"{error.place}: {error.problem}", error.hint)]
    timer, priority = _timing()
    found += [*_folders(), *_picture(), _sound(settings, priority.status == "ok")]
    return [*found, *_shakers(settings), *_controllers(), timer, priority]


def _hint(kind: str) -> str:
    return _HINTS[kind].get(sys.platform, _HINTS[kind]["linux"])


def _judge(name: str, good: object, detail: str, hint: str) -> Diagnosis:
    return Diagnosis(name, "ok", detail) if good else Diagnosis(name, "warning", detail, hint)


def _folders() -> Iterator[Diagnosis]:
    hint = "Set RIG_HOME to a folder that you can write, with room: an hour's driving takes 1.3 GB."
    yield _folder("Your folder", folders.home(), "failed", hint)
    hint = "Make it writable, or every start will compile afresh."
    yield _folder("The compiler's cache", folders.cache(), "warning", hint)


def _folder(name: str, folder: Path, if_unwritable: Verdict, hint: str) -> Diagnosis:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return Diagnosis(name, if_unwritable, f"{folder}: {error.strerror}", hint)
    free_gb = shutil.disk_usage(folder).free / 1e9
    detail = f"{folder}, with {free_gb:.1f} GB free"
    return _judge(name, free_gb > _LEAST_FREE_GB, detail, "Make room: `rig runs --prune N`.")


def _picture() -> Iterator[Diagnosis]:
    shown = has_display()
    hint = "Only headless commands and --offscreen will work."
    yield _judge("Display", shown, "found" if shown else "none", hint)
    try:
        with contextlib.closing(Window((64, 64), offscreen=not shown)) as window:
            yield _judge("OpenGL 3.3", not window.is_software, window.renderer, _IN_SOFTWARE)
    # PyOpenGL raises the last two where there is no library.
    except (RigError, ImportError, AttributeError) as error:
        yield Diagnosis("OpenGL 3.3", "failed", str(error), _hint("opengl"))


def _sound(settings: Settings, real_time: bool) -> Diagnosis:
    try:
        with contextlib.closing(
            Output.to_device(1, settings.audio.device, settings.audio.headphones)
        ) as output:
            time.sleep(0.2)
            latency_ms = 1e3 * (output.device_latency_s + queued_blocks(real_time) * BLOCK_S)
    except NoSoundError as error:
        return Diagnosis("Sound", "warning", str(error), _hint("sound"))
    detail = f"{latency_ms:.0f} ms in our queue and the device's"
    hint = "Use a wired output, and grant real-time priority."
    return _judge("Sound", latency_ms < _MOST_AUDIO_MS, detail, hint)


def _shakers(settings: Settings) -> Iterator[Diagnosis]:
    if not (shakers := settings.audio.shakers).on:
        return
    hint = "Plug their device in, or choose another under Sound, Shakers."
    try:
        Output.to_device(DIRECT, shakers.device or settings.audio.device, False).close()
    except NoSoundError as error:
        yield Diagnosis("Shakers", "warning", str(error), hint)
    else:
        yield _judge("Shakers", True, shakers.device or "on the sound's spare channels", hint)


def _controllers() -> Iterator[Diagnosis]:
    complaints: list[str] = []
    with contextlib.closing(Controllers(None, complaints.append)) as controllers:
        time.sleep(0.1)
        controllers.poll()
        status, hints = controllers.status(), advice(controllers.registry.devices)
    yield from (Diagnosis("Profile", "failed", text) for text in complaints)
    yield _judge(
        "Controllers", status.named, status.controls, " ".join(hints) or "Run `rig calibrate`."
    )
    if status.unconfirmed:
        yield Diagnosis("Force feedback", "warning", "the motor took an effect", status.force)
    elif status.named:
        detail = status.force or "the motor took an effect"
        yield _judge("Force feedback", not status.force, detail, _hint("force"))
    else:
        hint = "If you have one, follow the advice under Controllers."
        yield Diagnosis("Force feedback", "warning", "not tried, as no wheel is in use", hint)


def _timing() -> tuple[Diagnosis, Diagnosis]:
    priority, began_s = Priority(1), now_s()
    late_us = [
        1e6 * (sleep_until(began_s + tick / 1000) - began_s - tick / 1000)
        for tick in range(1, 1001)
    ]
    source = priority.source
    priority.give_up()
    p99_us = np.percentile(late_us, 99)
    detail = f"99 % of 1 ms ticks within {p99_us:.0f} µs"
    hint = "Close busy programs, and turn off power saving."
    timer = _judge("Timer", p99_us < _MOST_LATE_US, detail, hint)
    detail = f"granted by {source}" if source else "refused"
    return timer, _judge("Real-time priority", source, detail, _hint("priority"))
