"""The wizard's two front ends, as `rig calibrate` starts them."""

import contextlib
import os
import queue
import sys
import threading
import time

from calibration.controllers import Controllers
from calibration.job import CalibrationJob
from calibration.wizard import Wizard
from rig.base.dotted import with_value
from rig.base.errors import RigError, notice
from rig.settings import load_settings
from rig.view.launch import Screen, run_rig
from rig.view.menus.wizard import WizardPage
from rig.view.modes import PageMode

_PERIOD_S = 0.005
_SETTLE_S = 0.3


def calibrate_in_window(job: CalibrationJob, screen: Screen) -> None:
    def window_mode() -> PageMode:
        return PageMode(lambda app: WizardPage(app, job).page)

    run_rig(window_mode, with_value(load_settings(), "audio.on", False), screen)


def calibrate_in_terminal(job: CalibrationJob) -> None:
    """Prompts go to standard error. With standard input closed, defaults are taken."""
    from calibration.diagnosis import advice

    answers: queue.SimpleQueue[str] = queue.SimpleQueue()
    reader = threading.Thread(target=_read_lines, args=(answers,), daemon=True)
    with contextlib.closing(Controllers(None, notice)) as controllers:
        time.sleep(_SETTLE_S)
        controllers.poll()
        if not any(device.axes for device in controllers.registry.devices):
            raise RigError(" ".join(["There is no controller to calibrate.", *advice([])]))
        wizard = job.begin(controllers.registry.devices, controllers.binding)
        asked = wizard.prompt
        reader.start()
        while not wizard.result:
            controllers.poll()
            wizard.update(time.monotonic(), controllers.registry.devices)
            if wizard.nudge:
                controllers.feedback.nudge(wizard.nudge)
            else:
                controllers.feedback.cut()
            if wizard.prompt is not asked:
                asked = wizard.prompt
                words = f"{asked.text}. {asked.hint}"
                notice(f"\r{words:40}" if sys.stderr.isatty() else words)  # over the progress bar
            if not answers.empty():
                wizard.answer(answers.get())
            elif asked.wants_number and not reader.is_alive():
                wizard.answer()
            _show_progress(wizard)
            time.sleep(_PERIOD_S)
    job.finish(wizard)


def _read_lines(answers: queue.SimpleQueue[str]) -> None:
    """Unbuffered, since a thread that waits inside `sys.stdin` can upset Python's exit."""
    typed = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(0, 256):
            *lines, typed = (typed + chunk).split(b"\n")
            for line in lines:
                answers.put(line.decode(errors="replace"))


def _show_progress(wizard: Wizard) -> None:
    if sys.stderr.isatty() and not wizard.prompt.wants_number:
        print(f"\r{'#' * round(30 * wizard.progress):.<30}\r", end="", file=sys.stderr, flush=True)
