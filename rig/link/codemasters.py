"""Codemasters' packet, as DiRT Rally 2.0 sends it with `extradata=3`: 66 floats."""

import math
import struct

import numpy as np

from rig.base.records import Floats
from rig.link.motion import MotionFilter
from rig.link.sink import WHEELS, DatagramSink, Update
from rig.link.spec import Address, TelemetrySettings
from rig.world.attitude import to_world
from vehicle.units import GRAVITY_MPS2

_PACKET = struct.Struct("<66f")
_RPM = 10.0  # in each of its units
_LEAST_IDLE_RPM = 10.0  # a dashboard takes an idle of 0 for the game's menus


class Codemasters(DatagramSink):
    def __init__(self, address: Address, settings: TelemetrySettings) -> None:
        super().__init__(address, settings)
        self._filter = MotionFilter()
        self._began_s = self._sent_s = math.inf
        self._springs_mm = np.zeros(len(WHEELS))

    def encode(self, update: Update) -> bytes:
        """Packs it all. As in the game, its first clock runs on through a pause."""
        row, car, strength = update.row, update.car, update.strength
        motion = self._filter.follow(update)
        ahead, left, _ = to_world(*motion.angles_rad).T
        springs_mm = 1000 * motion.compression_m
        springs_mmps = (springs_mm - self._springs_mm) / max(abs(update.now_s - self._sent_s), 1e-4)
        self._springs_mm, self._sent_s = springs_mm, update.now_s
        self._began_s = min(self._began_s, update.now_s)
        lap_m = row.distance_m if row.lap else 0.0
        controls = row.throttle, -row.steer_rad / car.lock_rad, row.brake, update.clutch
        return _PACKET.pack(
            *(update.now_s - self._began_s, row.lap_time_s),
            *(lap_m, row.laps_done + lap_m / car.lap_m),
            *_with_y_up(motion.place_m),
            math.hypot(*motion.velocity_mps),
            *_with_y_up(motion.velocity_mps),
            *_with_y_up(-left),
            *_with_y_up(ahead),
            *springs_mm,
            *springs_mmps,
            *update.at_wheels("wheel_speed_{}_mps") * strength,
            *np.clip(controls, -1, 1) * strength,
            row.gear,
            motion.acceleration_mps2 @ left / GRAVITY_MPS2,
            motion.acceleration_mps2 @ ahead / GRAVITY_MPS2,
            row.laps_done,
            row.engine_rpm * strength / _RPM,
            *(0, row.position),  # the first is for one maker's display
            *(0, 0, row.drs),  # the first two are KERS
            *(car.traction_control, car.abs),
            *(row.fuel_kg, car.tank_kg, row.in_pit_lane),
            *(bool(row.sector_1_s) + bool(row.sector_2_s), row.sector_1_s, row.sector_2_s),
            *update.at_wheels("brake_temp_{}_c"),
            *(0, 0, 0, 0),  # the tyres' pressures
            *(row.laps_done, car.laps, car.lap_m, row.last_lap_s),
            *(car.redline_rpm / _RPM, max(car.idle_rpm, _LEAST_IDLE_RPM) / _RPM, car.gears),
        )


def _with_y_up(vector: Floats) -> tuple[float, float, float]:
    east, north, up = vector
    return east, up, -north
