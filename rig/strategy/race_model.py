"""What any plan's laps would take, whether that comes from a car or from real timing."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.drivers.pit_plan import PlannedStint

MOST_LAPS = 300
# What a stop costs under each flag, as a share of its usual loss
PIT_LOSS_SHARES = {"safety car": 0.5, "virtual safety car": 0.65, "red flag": 0.0}
Stints = tuple[PlannedStint, ...]


class TyreCurve(NamedTuple):
    """How a compound's laps go in the middle of the race, with the fuel held still."""

    laps_s: Floats  # at each age, from 1
    life_laps: float  # after which it falls away; infinite if that was not seen
    seen_ages: Floats  # of the laps that it rests on
    seen_s: Floats  # and their times, brought to the same driver and fuel

    @property
    def usual_laps_s(self) -> Floats:
        """Returns the laps before its fall."""
        return self.laps_s[: int(min(max(self.life_laps, 2), len(self.laps_s)))]

    @property
    def wear_s_per_lap(self) -> float:
        laps_s = self.usual_laps_s[len(self.usual_laps_s) // 5 :]
        return float(np.diff(laps_s).mean()) if len(laps_s) > 1 else 0.0


@dataclass(frozen=True, eq=False)
class RaceModel:
    """A race with no safety car. Its laps are counted from 0."""

    compounds: tuple[str, ...]
    laps_s: Floats  # by compound, the lap on which the set is fitted, and the lap
    in_lap_loss_s: float
    out_lap_loss_s: float
    tyres: dict[str, TyreCurve]
    needs_two_compounds: bool
    driven: Stints = ()  # so far. Ranked plans begin with these, and may stretch the last
    share_now: float = 1.0  # of the pit loss, for a stop as those end, under any flag that is out
    fuelling_s: Floats | None = None  # added to a stint's closing stop, by laps before and after
    warnings: tuple[str, ...] = ()

    @property
    def laps(self) -> int:
        return int(self.laps_s.shape[1])

    @property
    def laps_driven(self) -> int:
        return sum(stint.laps for stint in self.driven)

    @property
    def pit_loss_s(self) -> float:
        return self.in_lap_loss_s + self.out_lap_loss_s

    @cached_property
    def stop_shares(self) -> Floats:
        """Returns the share of the pit loss that a stop costs, by the laps done."""
        return np.where(np.arange(self.laps + 1) == self.laps_driven, self.share_now, 1.0)

    @cached_property
    def stints_s(self) -> Floats:
        """Returns each stint's time with its stop, by compound and the laps done before and after.

        A stint that ends before it begins takes for ever.
        """
        times_s = np.zeros((len(self.compounds), self.laps + 1, self.laps + 1))
        times_s[:, :-1, 1:] = np.cumsum(np.triu(self.laps_s), axis=2)
        times_s[:, 1:] += self.pit_loss_s * self.stop_shares[1:, None]
        if self.fuelling_s is not None:
            times_s += self.fuelling_s
        return np.where(np.tri(self.laps + 1, dtype=bool), np.inf, times_s)

    def numbered(self, stints: Stints) -> list[tuple[int, int, int]]:
        """Returns each stint's place in `stints_s`."""
        ends = np.cumsum([stint.laps for stint in stints], dtype=int).tolist()
        return [
            (self.compounds.index(stint.compound), end - stint.laps, end)
            for stint, end in zip(stints, ends)
        ]

    def laps_of(self, stints: Stints) -> Floats:
        """Returns the time of each lap of a plan, with the start and the stops."""
        places = self.numbered(stints)
        laps_s = np.concatenate([self.laps_s[one, first, first:end] for one, first, end in places])
        for _, first, end in places[:-1]:
            losses_s = np.array([self.in_lap_loss_s, self.out_lap_loss_s])
            laps_s[end - 1 : end + 1] += losses_s * self.stop_shares[end]
            if self.fuelling_s is not None:
                laps_s[end] += self.fuelling_s[first, end]
        return laps_s
