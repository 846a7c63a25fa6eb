"""The real `rig drive`, with a CAN adapter that works and with one that takes nothing."""

import contextlib
import sys

from benchmarks.figures import Figure
from benchmarks.live import VIEW
from tests.rig.link.peers import Wire
from tests.support import ROOT, Process


def can():
    def drive(*flags):
        return Process("drive", *VIEW, "--autopilot", "--seconds", 10, *flags).finish()

    def lateness(how, result):
        most = 600 if result["realtime_priority"] else float("inf")
        return Figure(f"Tick lateness, 99 %: {how}", result["late_p99_us"], "µs", most=most)

    yield lateness("no bus", drive())
    Process("can", "dbc", "rig.dbc").finish()
    with contextlib.closing(Wire()) as wire:
        script = [sys.executable, ROOT / "examples" / "can_abs.py"]
        unit = Process("rig.dbc", "serial", wire.theirs, command=script)
        unit.wait_for(lambda: unit.out)
        result = drive("--can", f"serial:{wire.ours}", "--can-commands")
        unit.abandon()
        yield lateness("a control unit on a serial adapter", result)
        counts = result["controller"]
        yield Figure(
            "Its states that were answered", 100 * counts["answered"] / counts["sent"], "%"
        )
        wire.is_carrying = False
        yield lateness("an adapter that takes nothing", drive("--can", f"serial:{wire.ours}"))


ALL = (can,)
