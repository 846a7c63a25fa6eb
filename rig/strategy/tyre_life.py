"""How long tyres last, as a race's stints show it.

Lap times cannot: teams stop before a tyre falls away, so the laps that show the fall are never
driven. A set that is still running, or that a safety car or the flag ended, lasts at least so long.
"""

import numpy as np

from rig.base.records import Floats
from rig.strategy.timing import SLICKS, RaceTiming
from rig.strategy.tyre_sets import Whole

_USE_RATES = np.array([1.2, 1.0, 0.85])  # of each slick's life, over the medium's
_EARLY_USE = 0.4  # how much more a lap takes at the start, heavy and on a green road, than at last
_STILL_RUNNING = 0.4  # of the sets, at the end of their life
_SHUNNED_SHARE = 0.55  # of its life, for a soft that nobody has run further
_LEAST_LAPS = 5  # a shorter stint ended in damage
_FALL_S, _MOST_FALL_S = 0.15, 4.0  # a lap loses the first times the square of its laps too many


def use_laps(compound: Whole, age: Floats, middle_lap: Floats, laps: int) -> Floats:
    """Returns how used a set is, in laps of a medium at the middle of a race of `laps`."""
    return age * _USE_RATES[compound] * (1 + _EARLY_USE * np.maximum(0.5 - middle_lap / laps, -0.5))


def use_of_each_set(timing: RaceTiming, laps: int) -> Floats:
    """Returns `use_laps` at the end of each stint, which is 0 for one that is not on slicks."""
    firsts, ends = timing.first_rows, timing.last_rows
    compound, middle_lap = timing.compound[ends], (timing.lap[firsts] + timing.lap[ends]) / 2
    is_slick = np.isin(compound, range(len(SLICKS)))
    return is_slick * use_laps(compound * is_slick, timing.age[ends], middle_lap, laps)


def lives_laps(timing: RaceTiming, laps: int, driver: int | None) -> Floats:
    """Returns the `use_laps` at which each slick begins to fall away."""
    used = use_of_each_set(timing, laps)
    # Where no life has shown, a set is trusted as far as the longest stint is on course to go.
    life = shown_life_laps(timing, laps) or used.max() * max(laps / timing.last_lap, 1) or laps
    lives = np.full(len(SLICKS), float(life))
    compound, soft = timing.compound[timing.last_rows], SLICKS.index("SOFT")
    # A field that leaves the soft alone has seen in practice that it does not last.
    furthest = used[compound == soft].max(initial=0)
    lives[soft] = np.clip(furthest, _SHUNNED_SHARE * lives[soft], lives[soft])
    is_own = timing.driver[timing.last_rows] == driver  # whose sets are known to last so long
    return np.maximum(lives, used[is_own].max(initial=0))


def shown_life_laps(timing: RaceTiming, laps: int) -> float | None:
    """Returns the `use_laps` by which most sets had been given up, if they had."""
    firsts, ends, used = timing.first_rows, timing.last_rows, use_of_each_set(timing, laps)
    is_worn_out = np.r_[timing.follows[firsts[1:]] & (used[1:] > 0), False] & (used > 0)
    is_worn_out &= ~timing.is_neutral[ends] & (ends - firsts + 1 >= _LEAST_LAPS)
    # A race's first stops are made for position more than for wear.
    still_running = _STILL_RUNNING * min(timing.last_lap / laps, 1)
    running = 1.0  # Kaplan and Meier's estimate, in which the last two sets cannot end it alone
    for use in np.unique(used[is_worn_out]):
        running *= 1 - (is_worn_out & (used == use)).sum() / max((used >= use).sum(), 3)
        if running <= still_running:
            return float(use)
    return None


def fall_s(used: Floats, life: Floats) -> Floats:
    """Returns what a lap loses on tyres that are past their life."""
    return np.minimum(_FALL_S * np.maximum(used - life, 0) ** 2, _MOST_FALL_S)
