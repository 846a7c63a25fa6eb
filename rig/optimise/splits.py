"""Tells from its split times that a try will not beat the best, so that it need not be finished."""

from collections import deque
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats

_REMEMBERED, _ENOUGH = 40, 10  # finished tries
_DOUBT = 1.5  # times a forecast's usual error, by which a try may be slower and still go on


class Split(NamedTuple):
    time_s: float
    speed_mps: float
    over_edge_m: float  # at the most, since the split before


class Forecaster:
    """Forecasts a try's time from the best try's, and from what speed was worth in recent ones."""

    def __init__(self) -> None:
        self._recent = deque[Floats](maxlen=_REMEMBERED)  # [time still to go or speed, split]
        self._best, self._best_end_s = list[Split](), 0.0
        self._s_per_mps, self._doubts_s = list[float](), list[float]()  # at each split

    def learn(self, splits: list[Split], end_s: float, is_best: bool) -> None:
        """Takes in a try that was finished. Its last split is at the end."""
        times_s, speeds_mps, _ = np.transpose(splits)
        self._recent.append(np.array([end_s - times_s, speeds_mps]))
        if is_best:
            self._best, self._best_end_s = splits, end_s
        if len(self._recent) >= _ENOUGH:
            to_go_s, speeds_mps = np.swapaxes(self._recent - np.mean(self._recent, axis=0), 0, 1)
            worth = (to_go_s * speeds_mps).sum(axis=0) / ((speeds_mps**2).sum(axis=0) + 1e-9)
            errors_s = np.median(np.abs(to_go_s - worth * speeds_mps), axis=0)
            self._s_per_mps, self._doubts_s = worth.tolist(), (_DOUBT * errors_s).tolist()

    def hope(self, splits: list[Split]) -> tuple[float, float]:
        """Returns a hopeful time for a try that has come so far, and its most over the edge."""
        if not (self._best and self._doubts_s):
            return -np.inf, -1.0
        number = len(splits) - 1
        own, best = splits[number], self._best[number]
        behind_s = own.time_s - best.time_s - self._doubts_s[number]
        behind_s += self._s_per_mps[number] * (own.speed_mps - best.speed_mps)
        return self._best_end_s + behind_s, max(split.over_edge_m for split in splits)
