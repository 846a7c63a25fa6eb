"""A race's standings."""

from collections.abc import Sequence
from typing import NamedTuple

from rig.base.records import Records
from rig.drivers.rivals import NAMES
from rig.runs.laps import Lap, lap_clock
from rig.world.channels import CarSample, Row

HEADINGS = "Gap", "Best lap", "Places", "Penalty"


class Standing(NamedTuple):
    position: int
    car: int  # 0 is the driver's
    laps: int
    finish_s: float | None  # when it took the flag, without its penalties
    best_lap_s: float | None
    grid: int
    contacts: int  # with cars and with scenery
    penalty_s: float
    pit_stops: int = 0

    @property
    def name(self) -> str:
        return NAMES[self.car]

    def cells(self, winner: "Standing") -> tuple[str, str, str, str]:
        """Returns the texts that go under `HEADINGS`."""
        gained = self.grid - self.position
        return (
            self._gap(winner),
            lap_clock(self.best_lap_s) if self.best_lap_s else "–",
            f"{gained:+d}".replace("-", "−") if gained else "",
            f"{self.penalty_s:g} s" if self.penalty_s else "",
        )

    def _gap(self, winner: "Standing") -> str:
        if self.finish_s is None or winner.finish_s is None:
            return f"on lap {self.laps + 1}"
        if down := winner.laps - self.laps:
            return f"+{down} laps" if down > 1 else f"+{down} lap"
        gap_s = self.finish_s + self.penalty_s - winner.finish_s - winner.penalty_s
        return "winner" if self is winner else f"+{gap_s:z.3f}"


def standings(field: Records[CarSample], grid_places: Sequence[int]) -> list[Standing]:
    """Returns the standings at one sample of every car."""
    return sorted(
        Standing(
            int(seen.position),
            int(seen.car),
            int(seen.laps_done),
            round(float(seen.finish_s), 4) or None,
            round(float(seen.best_lap_s), 4) or None,
            grid_places[seen.car],
            int(seen.impacts),
            float(seen.penalty_s),
            int(seen.pit_stops),
        )
        for seen in field
    )


def standing_alone(last: Row, laps: Sequence[Lap], due_laps: int | None) -> Standing:
    """Returns the result of a car with no rivals, from its last row and its laps."""
    finish_s = round(float(last.time_s - last.lap_time_s), 4) if len(laps) == due_laps else None
    best_s = min((round(lap.time_s, 4) for lap in laps if lap.valid), default=None)
    counts = int(last.impacts), float(last.penalty_s), int(last.pit_stops)
    return Standing(1, 0, len(laps), finish_s, best_s, 1, *counts)
