import math
import statistics
import time
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    least: float = -math.inf
    most: float = math.inf

    @property
    def met(self):
        return self.least <= self.value <= self.most

    def __str__(self):
        bounds = ("at least", self.least), ("at most", self.most)
        target = ", ".join(f"{words} {bound:g}" for words, bound in bounds if math.isfinite(bound))
        value = f"{self.value:,.0f}" if self.value >= 1000 else f"{self.value:.4g}"
        return f"{self.name:62}{value:>10} {self.unit:7}{target}{'  MISSED' * (not self.met)}"


def timed(work, clock=time.perf_counter):
    began_s = clock()
    work()
    return clock() - began_s


def in_pairs(ours, theirs, pairs=21):
    """Each returns a cost. They alternate, so that both meet the same moods of the machine."""
    costs = [(ours(), theirs()) for _ in range(pairs + 1)][1:]
    return *map(statistics.median, zip(*costs)), statistics.median(b / a for a, b in costs)
