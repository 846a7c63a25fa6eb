"""A search for the least of a rough function: the (1+1)-CMA-ES of Igel, Suttorp and Hansen."""

from collections.abc import Callable, Iterable

import numpy as np

from rig.base.records import Floats

_WANTED_SUCCESS = 2 / 11

# Of a point. It is also told the cost to beat, and need not be exact if it is over that.
Cost = Callable[[Floats, float], float]


def cheapest(cost: Cost, points: Iterable[Floats]) -> Floats:
    """Returns the first of the points that cost the least."""
    least = np.inf
    for point in points:
        if (found := cost(point, least)) < least:
            best, least = point, found
    return best


def evolve(cost: Cost, start: Floats, tries: int, rng: np.random.Generator) -> Floats:
    """Returns the cheapest point found. Scale each unknown so that 1 is a fair first step."""
    count, best, least = len(start), start, cost(start, np.inf)
    shape, path, step, success = np.eye(count), np.zeros(count), 1.0, _WANTED_SUCCESS
    path_rate, shape_rate = 2 / (count + 2), 4 / (count * count + 6)
    turned_down = None
    for _ in range(tries):
        # What failed one way has a better than even chance the other way.
        move = shape @ rng.standard_normal(count) if turned_down is None else -turned_down
        found = cost(best + step * move, least)
        is_better = found < least
        turned_down = move if turned_down is None and not is_better else None
        if is_better:
            best, least = best + step * move, found
            path = (1 - path_rate) * path + np.sqrt(path_rate * (2 - path_rate)) * move
            along = np.linalg.solve(shape, path)
            stretch = np.sqrt(1 + shape_rate / (1 - shape_rate) * (along @ along)) - 1
            shape = np.sqrt(1 - shape_rate) * (
                shape + stretch / (along @ along) * np.outer(path, along)
            )
        success += (is_better - success) / 12
        step *= np.exp((success - _WANTED_SUCCESS) / (1 - _WANTED_SUCCESS) / (1 + count / 2))
    return best
