"""The process that sends the newest row to dashboards and motion platforms."""

from rig.link.spec import TelemetrySettings
from rig.link.telemetry import CarInfo, Telemetry
from rig.live.child import ParentLink
from rig.live.clock import now_s, sleep_until
from rig.live.shared_status import is_ticking
from rig.world.ring_buffer import copy_range


def main(link: ParentLink, settings: TelemetrySettings) -> None:
    broadcaster = Broadcaster(settings)
    telemetry, ring = broadcaster.telemetry, link.ring
    link.send("started", "broadcaster")
    while True:
        link.serve(broadcaster)
        woke_s = sleep_until(min(telemetry.due_s, now_s() + 0.05))
        if telemetry.is_due(woke_s) and (written := int(ring.written[0])):
            telemetry.send(copy_range(ring.rows, written - 1, written)[0], is_ticking(link.shared))


class Broadcaster:
    def __init__(self, settings: TelemetrySettings) -> None:
        self.telemetry = Telemetry(settings)

    def load(self, car_info: CarInfo) -> None:
        self.telemetry.car_info = car_info
