"""Which set of tyres each lap in a table was run on. Its rows are by driver and then by lap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.records import Floats

Flags = NDArray[np.bool_]
Whole = NDArray[np.intp]
UNKNOWN = -1  # in place of a compound


class TyreSets(NamedTuple):
    """Each row's tyres."""

    stint: Whole  # a number for each set in the race
    compound: Whole
    age: Floats
    moved: int  # how many changes of tyres were moved to the lap of their stop


def tyre_sets(
    driver: Whole, lap: Whole, compound: Whole, stint: Floats, age: Floats, is_out_lap: Flags
) -> TyreSets:
    """Returns the sets, from a table's columns, in which any stint or age may be NaN.

    FastF1 begins a stint whenever a car leaves the pit lane, even on the same set, so the age
    decides where it is known.
    """
    stint_step, age_step = np.diff(stint, prepend=np.nan), np.diff(age - lap, prepend=np.nan)
    has_left_pits = is_out_lap | (np.abs(stint_step) > 0)
    before, is_first = np.roll(compound, 1), np.diff(driver, prepend=-1) != 0
    is_new_set = is_first | ((compound != before) & (np.minimum(compound, before) != UNKNOWN))
    is_new_set |= np.where(has_left_pits, age_step != 0, age_step < -1)
    listed, firsts = np.cumsum(is_new_set) - 1, np.flatnonzero(is_new_set)
    compounds = np.full(len(firsts), UNKNOWN)
    np.maximum.at(compounds, listed, compound)
    age = np.where(np.isnan(age), lap - lap[firsts][listed] + 1, age)
    true_firsts = _at_their_stops(firsts, driver, lap, is_out_lap)
    true = np.searchsorted(true_firsts, np.arange(len(lap)), side="right") - 1
    is_moved = true_firsts != firsts
    counted_age = age[firsts][true] + lap - lap[true_firsts][true]
    age = np.where(is_moved[true] | (true != listed), counted_age, age)
    return TyreSets(true, compounds[true], age, int(is_moved.sum()))


def _at_their_stops(firsts: Whole, driver: Whole, lap: Whole, is_out_lap: Flags) -> Whole:
    """Returns each set's first row, with any that is not at a stop moved to one that has no set.

    The timing's feed of tyres sometimes runs many laps behind its feed of laps.
    """
    firsts = firsts.copy()
    ends = np.r_[firsts[1:], len(lap)]
    for number, (row, end) in enumerate(zip(firsts[1:], ends[1:]), 1):
        if is_out_lap[row] or driver[row] != driver[row - 1] or lap[row] != lap[row - 1] + 1:
            continue
        near = np.arange(firsts[number - 1] + 1, end)
        if len(stops := near[is_out_lap[near]]):
            firsts[number] = stops[np.abs(stops - row).argmin()]
    return firsts
