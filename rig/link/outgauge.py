"""OutGauge, the packet of Live for Speed that dashboards read."""

import math
import struct

from rig.link.sink import DatagramSink, Update

_OUTGAUGE = struct.Struct("<I4sHBB7f2I3f16s16s")
_PREFERS_KM_AND_BAR = 0xC000
_SHIFT, _HANDBRAKE, _TRACTION, _ABS = 1 << 0, 1 << 2, 1 << 4, 1 << 10
_SHIFT_LIGHT_REVS = 0.96


class OutGauge(DatagramSink):
    def encode(self, update: Update) -> bytes:
        """Packs the dials. Oil, water and fuel that is not in use stand at healthy values."""
        row, car, strength = update.row, update.car, update.strength
        revs = row.engine_rpm / car.redline_rpm
        fitted = _SHIFT | _TRACTION * car.traction_control | _ABS * car.abs
        lit = _SHIFT * bool(revs > _SHIFT_LIGHT_REVS) | _ABS * bool(row.abs_active)
        lit |= _TRACTION * bool(row.power_held_back and revs < 0.99)
        if row.handbrake > 0.05:
            fitted, lit = fitted | _HANDBRAKE, lit | _HANDBRAKE
        who = car.name.encode("ascii", "replace")[:3], _PREFERS_KM_AND_BAR, max(row.gear + 1, 0), 0
        needles = math.hypot(row.vx_mps, row.vy_mps) * strength, row.engine_rpm * strength
        fuel = min(row.fuel_kg / car.tank_kg, 1.0) if car.tank_kg else 1.0
        dials = *needles, 0, 90, fuel, 4, 100
        pedals = (strength * pedal for pedal in (row.throttle, row.brake, update.clutch))
        words = f"Lap {row.lap}", f"{row.lap_time_s:.1f} s" if update.moving else "Paused"
        packet = _OUTGAUGE.pack(
            update.time_ms,
            *who,
            *dials,
            fitted,
            lit & fitted if update.moving else 0,
            *pedals,
            *(w.encode()[:15] for w in words),
        )
        return packet + self.id
