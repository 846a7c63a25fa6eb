"""Whether two laps were driven in the same weather."""

from collections.abc import Sequence

import numpy as np

from rig.base.records import Records
from rig.world.channels import Row

_SAME_WETNESS, _SAME_WIND_MPS = 0.02, 1.5


def weather_differences(laps: Sequence[Records[Row] | None]) -> list[str]:
    """Returns a sentence on the road and one on the wind, where they differ. A log is None."""
    wetness = [0.0 if rows is None else float(rows["wetness"].mean()) for rows in laps]
    winds_mps = [0j if rows is None else _mean_wind_mps(rows) for rows in laps]
    sentences = []
    if abs(wetness[0] - wetness[1]) > _SAME_WETNESS:
        a, b = ("unknown" if rows is None else _road(at) for rows, at in zip(laps, wetness))
        sentences.append(f"The road is {a} in A, and {b} in B, so the grip is not the same.")
    if abs(winds_mps[0] - winds_mps[1]) > _SAME_WIND_MPS:
        a, b = ("unknown" if rows is None else _wind(at) for rows, at in zip(laps, winds_mps))
        sentences.append(f"The wind is {a} in A, and {b} in B.")
    return sentences


def _mean_wind_mps(rows: Records[Row]) -> complex:
    return complex(rows["wind_north_mps"].mean(), rows["wind_east_mps"].mean())


def _road(wetness: float) -> str:
    return f"{wetness:.0%} wet" if wetness >= 0.005 else "dry"


def _wind(wind_mps: complex) -> str:
    from_deg = round(float(np.angle(-wind_mps, deg=True))) % 360
    return f"{abs(wind_mps):.0f} m/s from {from_deg}°" if wind_mps else "still"
