"""The process that sends the newest row to dashboards and motion platforms."""

from rig.link.spec import TelemetrySettings
from rig.link.telemetry import Subject, Telemetry
from rig.live.child import Link
from rig.live.clock import now_s, sleep_until
from rig.live.panel import is_ticking
from rig.world.tape import copy_range


def main(link: Link, settings: TelemetrySettings) -> None:
    broadcaster = Broadcaster(settings)
    telemetry, tape = broadcaster.telemetry, link.tape
    link.send("started", "broadcaster")
    while True:
        link.serve(broadcaster)
        woke_s = sleep_until(min(telemetry.due_s, now_s() + 0.05))
        if telemetry.is_due(woke_s) and (written := int(tape.written[0])):
            telemetry.send(copy_range(tape.rows, written - 1, written)[0], is_ticking(link.panel))


class Broadcaster:
    def __init__(self, settings: TelemetrySettings) -> None:
        self.telemetry = Telemetry(settings)

    def load(self, subject: Subject) -> None:
        self.telemetry.subject = subject
