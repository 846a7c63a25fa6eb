"""The wizard's two front ends, as `rig calibrate` starts them."""

import contextlib
import os
import queue
import sys
import threading
import time
from typing import Any

from calibration.desk import Desk
from calibration.errand import Errand
from calibration.wizard import Wizard
from rig.base.errors import RigError, notice
from rig.live.settings import changed, load_settings
from rig.view.launch import Screen, run_rig

_PERIOD_S = 0.005
_SETTLE_S = 0.3


def calibrate_in_window(errand: Errand, screen: Screen) -> None:
    def page(app: Any) -> Any:
        from rig.view.menus.wizard import WizardPage

        return WizardPage(app, errand).page

    def programme() -> Any:
        from rig.view.programmes import OnePage

        return OnePage(page)

    run_rig(programme, changed(load_settings(), "audio.on", False), screen)


def calibrate_in_terminal(errand: Errand) -> None:
    """Prompts go to standard error. With standard input closed, defaults are taken."""
    from calibration.diagnosis import advice

    answers: queue.SimpleQueue[str] = queue.SimpleQueue()
    reader = threading.Thread(target=_read_lines, args=(answers,), daemon=True)
    with contextlib.closing(Desk(None, notice)) as desk:
        time.sleep(_SETTLE_S)
        desk.poll()
        if not any(device.axes for device in desk.hub.devices):
            raise RigError(" ".join(["There is no controller to calibrate.", *advice([])]))
        wizard = errand.begin(desk.hub.devices, desk.binding)
        asked = wizard.prompt
        reader.start()
        while not wizard.result:
            desk.poll()
            wizard.update(time.monotonic(), desk.hub.devices)
            desk.nudge(wizard.nudge)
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
    errand.finish(wizard)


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
