"""What a safety car is worth to each plan, summed exactly over the laps on which it may come.

A race has at most one, real or virtual. A team then stops at once if that pays, either in place of
its next stop or as an extra one. The slow laps cost every plan the same, and are left out.
"""

from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.strategy.race_model import PIT_LOSS_SHARES, RaceModel, Stints
from rig.strategy.search import times_to_go_s

_SHARES = np.array([0.65, 0.35])  # of safety cars, the real ones and the virtual
_PIT_LOSS_SHARES = np.array([PIT_LOSS_SHARES["safety car"], PIT_LOSS_SHARES["virtual safety car"]])


class Spread(NamedTuple):
    """A plan's times, over the safety cars that may come."""

    mean_s: float
    p10_s: float
    median_s: float
    p90_s: float
    best_share: float  # of the races, in which no other plan listed is quicker
    by_lap_s: Floats  # if a real one comes on each lap


def spreads(model: RaceModel, plans: list[Stints], chance: float) -> list[Spread]:
    """Returns each plan's spread. `chance` is that of a safety car in a whole race."""
    each_lap = np.where(np.arange(model.laps) < model.laps_driven, 0, chance / model.laps)
    chances = np.r_[np.outer(_SHARES, each_lap).ravel(), 1 - each_lap.sum()]
    times_s = np.array([_outcomes_s(model, stints) for stints in plans])
    is_best = times_s <= times_s.min(axis=0) + 1e-6
    wins = (is_best / is_best.sum(axis=0)) @ chances
    tenths_s = np.quantile(times_s, (0.1, 0.5, 0.9), 1, weights=chances, method="inverted_cdf")
    by_lap_s = times_s[:, : model.laps]
    return list(
        map(Spread, (times_s @ chances).tolist(), *tenths_s.tolist(), wins.tolist(), by_lap_s)
    )


def _outcomes_s(model: RaceModel, stints: Stints) -> Floats:
    """Returns the race's time with each kind of safety car on each lap, and last with none."""
    places, stints_s = model.numbered(stints), model.stints_s
    to_go_s = times_to_go_s(stints_s, [compound for compound, *_ in places])
    quickest_s, stopping_s, done_s = stints_s.min(axis=0), np.full(model.laps, np.inf), 0.0
    for (compound, first, end), rest_s in zip(places, to_go_s[1:]):
        now = slice(first + 1, end + 1)
        after_s = np.minimum(rest_s[now], (quickest_s[now] + rest_s).min(axis=1))
        stopping_s[first:end] = done_s + stints_s[compound, first, now] + after_s
        done_s += stints_s[compound, first, end]
    stopping_s[-1] = np.inf  # nobody stops on the last lap
    saved_s = (1 - _PIT_LOSS_SHARES) * model.pit_loss_s
    return np.r_[np.minimum(stopping_s - saved_s[:, None], done_s).ravel(), done_s]
