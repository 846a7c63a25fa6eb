"""How long the driver's fuel and tyres will last, by how they have gone since the last stop."""

import bisect
import itertools
import math
from typing import NamedTuple

import numpy as np

from rig.base.records import Records
from rig.simulation.scenario import Scenario
from rig.world.channels import Row
from vehicle.parts.consumables import compound_of
from vehicle.parts.tread import CLIFF_FROM_WEAR
from vehicle.per_wheel import WHEELS

_LEAST_EVIDENCE_LAPS = 0.9  # since neither goes evenly round a lap
_SPENT_WEAR = (1 + CLIFF_FROM_WEAR) / 2


class _Mark(NamedTuple):
    time_s: float
    laps: float  # from the start line
    fuel_kg: float
    wear: float  # of the worst tyre
    compound: int


class Outlook:
    """It keeps a mark at each stop, so it can speak of any moment of a replay."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._stops = scenario, -1
        self._stints: list[tuple[_Mark, _Mark]] = []  # each one's first row, and its last so far

    def add(self, rows: Records[Row]) -> None:
        if not len(rows):
            return
        firsts = {0, *(np.flatnonzero(np.diff(rows["pit_stops"])) + 1).tolist()}
        for first, end in itertools.pairwise([*sorted(firsts), len(rows)]):
            begun = self._mark(rows[first])
            if rows[first].pit_stops == self._stops:
                begun = self._stints.pop()[0]
            self._stints.append((begun, self._mark(rows[end - 1])))
            self._stops = int(rows[first].pit_stops)

    def fuel_laps(self, row: Row) -> float | None:
        """Returns the laps that the fuel will last, once that can be told."""
        lap_kg = self._rates(row)[0]
        return row.fuel_kg / lap_kg if lap_kg > 0 else None

    def spare_laps(self, row: Row) -> float | None:
        """Returns the laps of fuel that will be left at the flag, or be lacking if negative."""
        laps, fuel_laps = self._scenario.laps, self.fuel_laps(row)
        return fuel_laps - max(laps - self._mark(row).laps, 0) if laps and fuel_laps else None

    def pit_window(self, row: Row) -> tuple[int, int]:
        """Returns the laps about the advised one after which a stop would also do.

        Sooner, the race would need a further stop. Later, the tyres or the fuel would be spent.
        """
        now, (lap_kg, lap_wear), advised = self._mark(row), self._rates(row), int(row.pit_lap)
        laps, parts = self._scenario.laps, self._scenario.model.consumables
        if not (laps and lap_wear > 0):
            return advised, advised
        ready = compound_of(parts, row.pit_compound if row.pit_compound > 0 else now.compound)
        next_wear = lap_wear * ready.wear_m2_per_j / compound_of(parts, now.compound).wear_m2_per_j
        next_laps, left_laps = _SPENT_WEAR / next_wear, (_SPENT_WEAR - now.wear) / lap_wear
        if lap_kg > 0:
            next_laps = min(next_laps, self._scenario.car.fuel.tank_kg / lap_kg)
            left_laps = min(left_laps, row.fuel_kg / lap_kg)
        first = math.ceil(laps - next_laps * math.ceil((laps - advised) / next_laps))
        last = min(math.floor(now.laps + left_laps), laps - 1)
        return min(max(first, row.lap, 1), advised), max(last, advised)

    def _rates(self, row: Row) -> tuple[float, float]:
        """Returns a lap's fuel and wear. Until a stint shows them, they are the last one's."""
        now = self._mark(row)
        earlier = bisect.bisect(self._stints, now.time_s, key=lambda stint: stint[0].time_s)
        stints = self._stints[:earlier]
        stints[-1:] = [(begun, now) for begun, _ in stints[-1:]]
        for begun, ended in reversed(stints):
            if (laps := ended.laps - begun.laps) >= _LEAST_EVIDENCE_LAPS:
                parts = self._scenario.model.consumables
                then, fitted = (compound_of(parts, one.compound) for one in (ended, now))
                scale = fitted.wear_m2_per_j / then.wear_m2_per_j if then.wear_m2_per_j else 0.0
                burnt_kg, worn = begun.fuel_kg - ended.fuel_kg, ended.wear - begun.wear
                return burnt_kg / laps, scale * worn / laps
        return 0.0, 0.0

    def _mark(self, row: Row) -> _Mark:
        laps = row.lap - 1 + row.distance_m / self._scenario.circuit.length_m
        if row.lap == 1 and row.lap_time_s < 20 and laps > 0.8:  # still on the grid's side
            laps -= 1
        wear = max(getattr(row, f"tyre_wear_{wheel}") for wheel in WHEELS)
        return _Mark(row.time_s, laps, row.fuel_kg, wear, int(row.tyre_compound))
