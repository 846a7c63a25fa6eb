"""Finds the quickest plans, by dynamic programming over the laps of the stops."""

from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.drivers.pit_plan import PlannedStint
from rig.strategy.race_model import RaceModel, Stints
from rig.strategy.timing import SLICKS
from rig.strategy.tyre_sets import Whole

_PLANS = 6  # besides the best with each of the nearest numbers of stops
_KEPT = 24  # of the choices of sets with each number of stops, the most promising
_HOPELESS = 1.25  # times the best plan's time
_WINDOW_S = 1.0

Sets = tuple[int, ...]  # compounds, sorted: the tyres that a plan uses, in any order


class _PartPlan(NamedTuple):
    """The quickest way to use up some sets, by the laps done, and how its last stint began."""

    time_s: Floats
    compound: Whole
    first: Whole


def best_plans(model: RaceModel) -> list[Stints]:
    """Returns the quickest plans that differ in their tyres, best first."""
    stints_s = open_stints_s(model)
    to_go_s = _least_to_go_s(stints_s)
    start_s = np.r_[0, np.full(model.laps, np.inf)]
    found = {Sets(): _PartPlan(start_s, *np.zeros((2, len(start_s)), np.intp))}
    latest, finishers = [Sets()], list[Sets]()
    while latest and not (finishers and len(latest[0]) > len(finishers[0]) + 1):
        longer = _with_another_stint({sets: found[sets] for sets in latest}, stints_s)
        promise_s = {sets: (one.time_s + to_go_s).min() for sets, one in longer.items()}
        latest = sorted(promise_s, key=promise_s.__getitem__)[:_KEPT]
        latest = [sets for sets in latest if np.isfinite(promise_s[sets])]
        found |= longer
        finishers += [
            sets for sets in latest if np.isfinite(found[sets].time_s[-1]) and _obeys(model, sets)
        ]
        finishers.sort(key=lambda sets: found[sets].time_s[-1])
    by_stops = {len(sets): sets for sets in reversed(finishers)}
    nearest = [sets for count, sets in by_stops.items() if abs(count - len(finishers[0])) <= 1]
    return [
        _stints_of(model, found, sets)
        for sets in finishers
        if sets in finishers[:_PLANS] + nearest
        and found[sets].time_s[-1] < _HOPELESS * found[finishers[0]].time_s[-1]
    ]


def obeys_the_rule(model: RaceModel, stints: Stints) -> bool:
    """Returns whether a plan uses two compounds or a wet one, where the race asks for that."""
    return _obeys(model, tuple(one for one, *_ in model.numbered(stints)))


def open_stints_s(model: RaceModel) -> Floats:
    """Returns `model.stints_s`, in which a stint that would undo the laps so far takes for ever."""
    stints_s, now = model.stints_s.copy(), model.laps_driven
    stints_s[:, :now] = np.inf
    for compound, first, end in model.numbered(model.driven):
        ends = slice(end, None if end == now else end + 1)
        stints_s[compound, first, ends] = model.stints_s[compound, first, ends]
    return stints_s


def times_to_go_s(stints_s: Floats, compounds: list[int]) -> list[Floats]:
    """Returns the least time from each lap to the flag, on the compounds from each one on."""
    to_go_s = [np.r_[np.full(stints_s.shape[1] - 1, np.inf), 0]]
    for compound in reversed(compounds):
        to_go_s.insert(0, (stints_s[compound] + to_go_s[0]).min(axis=1))
    return to_go_s


def pit_windows(model: RaceModel, stints: Stints) -> list[tuple[int, int]]:
    """Returns the first and last lap for each stop that cost under a second more than the best."""
    stints_s, compounds = open_stints_s(model), [one for one, *_ in model.numbered(stints)]
    to_go_s = times_to_go_s(stints_s, compounds)
    if not np.isfinite(to_go_s[0][0]):  # the plan is not the one that was driven so far
        stints_s = model.stints_s
        to_go_s = times_to_go_s(stints_s, compounds)
    done_s, windows = np.r_[0, np.full(model.laps, np.inf)], []
    for compound, rest_s in zip(compounds[:-1], to_go_s[1:]):
        done_s = (done_s[:, None] + stints_s[compound]).min(axis=0)
        total_s = done_s + rest_s
        is_out = np.r_[total_s > total_s.min() + _WINDOW_S, True]
        best = int(total_s.argmin())  # the window is the unbroken run of laps about this one
        windows.append((best - is_out[best::-1].argmax() + 1, best + is_out[best:].argmax() - 1))
    return [(int(first), int(last)) for first, last in windows]


def _obeys(model: RaceModel, sets: Sets) -> bool:
    names = {model.compounds[number] for number in sets}
    return not model.needs_two_compounds or len(names) > 1 or not names <= set(SLICKS)


def _least_to_go_s(stints_s: Floats) -> Floats:
    """Returns the least time from each lap to the flag, with any tyres and any stops."""
    quickest_s, to_go_s = stints_s.min(axis=0), np.zeros(stints_s.shape[1])
    for done in reversed(range(len(to_go_s) - 1)):
        to_go_s[done] = (quickest_s[done] + to_go_s).min()
    return to_go_s


def _with_another_stint(before: dict[Sets, _PartPlan], stints_s: Floats) -> dict[Sets, _PartPlan]:
    after = dict[Sets, _PartPlan]()
    for sets, progress in before.items():
        for compound, own_s in enumerate(stints_s):
            total_s = progress.time_s[:, None] + own_s
            first = total_s.argmin(axis=0)
            new = _PartPlan(total_s.min(axis=0), np.full(len(first), compound), first)
            old = after.get(key := tuple(sorted((*sets, compound))), new)
            is_better = new.time_s < old.time_s - 1e-6
            after[key] = _PartPlan(*(np.where(is_better, *pair) for pair in zip(new, old)))
    return after


def _stints_of(model: RaceModel, found: dict[Sets, _PartPlan], sets: Sets) -> Stints:
    left, end, stints = list(sets), model.laps, list[PlannedStint]()
    while left:
        progress = found[tuple(left)]
        compound, first = int(progress.compound[end]), int(progress.first[end])
        stints.insert(0, PlannedStint(model.compounds[compound], end - first))
        left.remove(compound)
        end = first
    return tuple(stints)
