"""OutSim, the packet of Live for Speed that motion platforms read, plain or extended."""

import math
import struct

import numpy as np

from rig.base.records import Floats
from rig.link.motion import Motion, MotionFilter
from rig.link.sink import WHEELS, DatagramSink, Update
from rig.link.spec import Address, TelemetrySettings
from vehicle.units import RADPS_PER_RPM

_FIXED_POINT = 65536
_WHEEL = struct.Struct("<7f3Bx2f")
_SLIDING, _HOTTEST_C = 255, 255


class OutSim(DatagramSink):
    def __init__(self, address: Address, settings: TelemetrySettings) -> None:
        super().__init__(address, settings)
        self._filter, self._options = MotionFilter(), int(settings.outsim_opts, 16)

    def encode(self, update: Update) -> bytes:
        motion = self._filter.follow(update)
        time, main = struct.pack("<I", update.time_ms), _main(motion)
        if not self._options:
            return time + main + self.id
        row, car, strength = update.row, update.car, update.strength
        inputs = np.array([row.throttle, row.brake, row.steer_rad, update.clutch, row.handbrake])
        engine = row.engine_rpm * RADPS_PER_RPM, np.interp(row.engine_rpm, *car.full_torque)
        parts = (  # one for each bit of the options, from the lowest
            b"LFST",
            self.id or bytes(4),
            time,
            main,
            struct.pack("<5f", *inputs * strength),
            struct.pack("<B3x2f", max(row.gear + 1, 0), engine[0] * strength, engine[1]),
            struct.pack("<2f", row.distance_m, row.distance_m),
            _wheels(update, motion),
            struct.pack("<f4x", row.aligning_torque_nm * strength),
        )
        return b"".join(part for bit, part in enumerate(parts) if self._options >> bit & 1)


def _main(motion: Motion) -> bytes:
    """Packs the motion. Live for Speed's car has y ahead, so its pitch is positive nose up."""
    yaw_rad, pitch_rad, roll_rad = motion.angles_rad
    angles_rad = math.remainder(yaw_rad - math.pi / 2, math.tau), -pitch_rad, roll_rad
    fixed = (min(max(round(m * _FIXED_POINT), -(2**31)), 2**31 - 1) for m in motion.place_m)
    moving = *motion.acceleration_mps2, *motion.velocity_mps
    return struct.pack("<12f3i", *motion.spin_radps, *angles_rad, *moving, *fixed)


def _wheels(update: Update, motion: Motion) -> bytes:
    """Packs each wheel. At rest, it bears its share of the car's weight and nothing else."""
    row, car, strength = update.row, update.car, update.strength

    def eased(channel: str) -> Floats:
        return update.at_wheels(channel) * strength

    loads_n = eased("load_{}_n") + (1 - strength) * np.array(car.resting_n)
    is_front = np.array([wheel.startswith("front") for wheel in WHEELS])
    slips = np.where(is_front, row.combined_slip_front, row.combined_slip_rear) * strength
    columns = (
        np.maximum(car.sag_m + motion.compression_m, 0.0),
        is_front * row.road_wheel_rad * strength,
        -eased("fy_{}_n"),
        eased("fx_{}_n"),
        loads_n,
        eased("wheel_speed_{}_mps") / car.wheel_radius_m,
        np.zeros(len(WHEELS)),  # its lean
        update.at_wheels("tyre_core_temp_{}_c").round().clip(0, _HOTTEST_C).astype(int),
        (np.minimum(slips, 1) * _SLIDING).astype(int),
        (loads_n > 0).astype(int),
        eased("slip_ratio_{}"),
        np.tan(eased("slip_angle_{}_rad")),
    )
    return b"".join(map(_WHEEL.pack, *columns))
