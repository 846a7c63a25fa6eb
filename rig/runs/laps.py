"""The laps in a stream of rows."""

from typing import Any, NamedTuple

import numpy as np

from rig.base.records import Records
from rig.world.channels import CONE_PENALTY_S, Row


class Lap(NamedTuple):
    lap: int
    time_s: float  # with the cones' penalties, which the sectors count too
    valid: bool
    sectors_s: tuple[float, float, float]
    stalled: bool  # the rig paused by itself during it
    end_tick: int
    cones_hit: int = 0

    @property
    def driven_s(self) -> float:
        """Returns the time from line to line, without penalties."""
        return self.time_s - CONE_PENALTY_S * self.cones_hit


class LapCounter:
    def __init__(self) -> None:
        self.laps: list[Lap] = []
        self._previous: Any = None
        self._stalled_tick = -1

    def add(self, rows: Records[Row]) -> list[Lap]:
        """Takes the next rows of a run, and returns the laps that they complete."""
        if not len(rows):
            return []
        known, ticks = len(self.laps), rows["tick"]
        done_before = self._previous.laps_done if self._previous is not None else 0
        stalls = np.append(self._stalled_tick, ticks[rows["stalled"] > 0])
        for index in np.flatnonzero(np.diff(rows["laps_done"], prepend=done_before)).tolist():
            row = rows[index]
            last = rows[index - 1] if index else self._previous or row
            time_s = round(float(row.last_lap_s), 5)
            first, second = round(float(last.sector_1_s), 5), round(float(last.sector_2_s), 5)
            sectors_s = first, second, round(time_s - first - second, 5)
            cones_hit = int(last.cones_hit)
            start_tick = row.tick - round((time_s - CONE_PENALTY_S * cones_hit) * 1000)
            stalled = bool(((stalls >= start_tick) & (stalls < row.tick)).any())
            valid = bool(last.lap_valid)
            self.laps.append(
                Lap(int(row.laps_done), time_s, valid, sectors_s, stalled, int(row.tick), cones_hit)
            )
        self._previous = rows[-1:].copy()[0]
        self._stalled_tick = int(stalls[-1])
        return self.laps[known:]


def lap_clock(time_s: float) -> str:
    minutes, milliseconds = divmod(round(float(time_s) * 1000), 60_000)
    return f"{minutes}:{milliseconds / 1000:06.3f}"
