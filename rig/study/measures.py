"""What a study takes from each lap of a recording."""

import math
from typing import Any

import numpy as np

from rig.base.records import Floats
from rig.runs.recording import Recording
from rig.study.progress import MeasuredLap
from track.surfaces import IS_LOOSE

_SLIDING_RATIO, _MOVING_MPS = 0.3, 5.0
_REVERSAL_RAD = math.radians(0.3)  # at the road wheel
_ONE_EVENT_TICKS = 500
_TOO_LATE_US = 100_000


def measure_laps(run: Recording, needs_sound: bool) -> tuple[MeasuredLap, ...]:
    measured = []
    for lap in run.laps:
        rows = run.rows_of(lap)
        resets = int(rows["reset"].sum())
        moving = rows["vx_mps"] > _MOVING_MPS
        off_tracks = _episodes(IS_LOOSE[rows["surface_front"]] & IS_LOOSE[rows["surface_rear"]])
        faults = {
            "timing": lap.stalled or rows["late_us"].max() > _TOO_LATE_US,
            "sound": np.ptp(rows["audio_faults"]) > 0
            or (needs_sound and not rows["audio_on"].all()),
        }
        locked = np.minimum(rows["slip_ratio_front"], rows["slip_ratio_rear"]) < -_SLIDING_RATIO
        measured.append(
            MeasuredLap(
                time_s=lap.time_s,
                off_tracks=0 if lap.valid else max(off_tracks, not resets),
                resets=resets,
                lock_ups=_episodes(locked & moving),
                wheelspins=_episodes((rows["slip_ratio_rear"] > _SLIDING_RATIO) & moving),
                steering_reversals=count_reversals(rows["steer_rad"][::20]),
                fault=" and ".join(name for name, failed in faults.items() if failed),
            )
        )
    return tuple(measured)


def _episodes(during: Any) -> int:
    ticks = np.flatnonzero(during)
    return int((np.diff(ticks) > _ONE_EVENT_TICKS).sum()) + bool(len(ticks))


def count_reversals(steer_rad: Floats) -> int:
    """Changes of direction by more than a set angle."""
    reversals, way, low, high = 0, 0, math.inf, -math.inf
    for angle in steer_rad.tolist():
        low, high = min(low, angle), max(high, angle)
        turned = (
            1
            if angle - low > _REVERSAL_RAD and way <= 0
            else -1
            if high - angle > _REVERSAL_RAD and way >= 0
            else 0
        )
        if turned:
            reversals = reversals + bool(way)
            way = turned
            low = angle
            high = angle
    return reversals
