"""A race's model, from the laps that a real field has driven."""

import numpy as np

from rig.base.records import Floats
from rig.base.words import plural
from rig.drivers.pit_plan import PlannedStint, plan_laps
from rig.strategy.pace_fit import (
    NOBODY,
    LapConditions,
    PaceFit,
    driven_conditions,
    expected_traffic,
    fit_pace,
)
from rig.strategy.race_model import PIT_LOSS_SHARES, RaceModel, Stints, TyreCurve
from rig.strategy.timing import COMPOUNDS, SLICKS, RaceTiming
from rig.strategy.tyre_life import fall_s, lives_laps, shown_life_laps, use_laps
from rig.strategy.tyre_sets import UNKNOWN, Flags, Whole
from rig.strategy.wet_laps import rain_losses_s, slow_laps, wet_laps

LEADERS = 10
_LONGEST_SPRINT_LAPS = 30
_USUAL_PIT_LOSS_S, _USUAL_IN_LAP_SHARE = 23.0, 0.2
_USUAL_START_S, _HARDER_START_S = 6.0, 0.3  # lost on the first lap, and for each step in compound
_MATCHING_LAPS = 2  # a stint that begins so near to a driver's real one is that one
_SLOW_STOP_S = 4.0  # a plan allows for stops that are this slow, but not for penalties or repairs
_DAMAGED_S = 8.0  # a stop that costs so much more than the usual time in the lane was for damage
_FEW_LAPS = 10


def fit_race(timing: RaceTiming) -> PaceFit:
    """Fits the clean laps on slicks, apart from those on which the whole field was slow."""
    is_dry = timing.is_clean & (timing.compound < len(SLICKS)) & ~wet_laps(timing)[timing.lap]
    return fit_pace(timing, is_dry & ~slow_laps(timing, is_dry)[timing.lap])


def model_from_timing(fit: PaceFit, laps: int, driver: int | None = None) -> RaceModel:
    """Returns the race as this driver would drive it, or else as the first ten would on average."""
    timing = fit.timing
    drivers = [driver] if driver is not None else timing.order[:LEADERS].tolist()
    lives = lives_laps(timing, laps, driver)
    laps_s = np.mean([_slicks_s(fit, laps, one, lives, driver is not None) for one in drivers], 0)
    errors_s = timing.lap_s - fit.laps_s(driven_conditions(timing))
    compounds: tuple[str, ...] = SLICKS
    if wet_laps(timing).any():
        losses_s = rain_losses_s(timing, errors_s, laps, drivers)
        compounds = (*SLICKS, *(name for name in losses_s if name not in SLICKS))
        dry_s = [*laps_s, *[laps_s[SLICKS.index("MEDIUM")]] * (len(compounds) - len(SLICKS))]
        laps_s = np.array([own_s + losses_s[name] for own_s, name in zip(dry_s, compounds)])
    is_dry = ~wet_laps(timing)[timing.lap] & (timing.compound < len(SLICKS))
    starts_s = errors_s[
        timing.is_racing & is_dry & (timing.lap == 1) & np.isin(timing.driver, drivers)
    ]
    laps_s[:, 0, 0] += np.median(starts_s) if len(starts_s) else _USUAL_START_S
    laps_s[: len(SLICKS), 0, 0] += _HARDER_START_S * np.array([-1, 0, 1])
    in_s, out_s, stops = _pit_losses_s(timing, np.where(is_dry, errors_s, np.nan))
    driven = () if driver is None else _race_so_far(timing, driver, laps)
    flag = timing.flag[np.flatnonzero(timing.driver == driver)[-1]] if driven else ""
    warnings = [*timing.warnings, *_doubts(fit, laps, driver, stops)]
    if flag:
        lap, share = plan_laps(driven), PIT_LOSS_SHARES[flag]
        warnings.append(
            f"The table ends under a {flag}, so a stop after lap {lap} is taken to cost "
            f"{share * (in_s + out_s):.1f} s."
        )
    return RaceModel(
        compounds=compounds,
        laps_s=laps_s,
        in_lap_loss_s=in_s,
        out_lap_loss_s=out_s,
        tyres=_tyre_curves(fit, laps, drivers, lives),
        needs_two_compounds=laps > _LONGEST_SPRINT_LAPS,
        driven=driven,
        share_now=PIT_LOSS_SHARES.get(flag, 1.0),
        warnings=tuple(warnings),
    )


def stints_driven(timing: RaceTiming, driver: int) -> Stints:
    """Returns a driver's stints in the table. A compound that it does not name is UNKNOWN."""
    firsts = timing.first_rows[timing.driver[timing.first_rows] == driver]
    ends = np.r_[timing.lap[firsts[1:]] - 1, timing.lap[timing.driver == driver].max()]
    names = (*COMPOUNDS, "UNKNOWN")
    return tuple(
        PlannedStint(names[timing.compound[row]], int(count))
        for row, count in zip(firsts, np.diff(ends, prepend=0))
    )


def _race_so_far(timing: RaceTiming, driver: int, laps: int) -> Stints:
    """Returns the stints that cannot be changed. A finished race is planned afresh."""
    own = timing.driver == driver
    if timing.last_lap >= laps or (timing.compound[own] == UNKNOWN).any():
        return ()
    *earlier, (compound, done) = stints_driven(timing, driver)
    is_out_again = not timing.is_in_lap[own][-1]  # so it must drive another lap on this set
    return *earlier, PlannedStint(compound, done + is_out_again)


def _slicks_s(fit: PaceFit, laps: int, driver: int, lives: Floats, has_own_sets: bool) -> Floats:
    """Returns a driver's lap times, by compound, the lap on which it was fitted, and the lap."""
    timing = fit.timing
    stints = np.full((len(SLICKS), laps), NOBODY)
    used_laps = np.repeat(_usual_earlier_use(timing)[:, None], laps, axis=1)
    for first in timing.first_rows if has_own_sets else ():
        if timing.driver[first] == driver and 0 <= timing.compound[first] < len(SLICKS):
            fitted = timing.lap[first] - 1
            near = (
                timing.compound[first],
                slice(max(fitted - _MATCHING_LAPS, 0), fitted + _MATCHING_LAPS + 1),
            )
            stints[near], used_laps[near] = timing.stint[first], timing.age[first] - 1
    compound, fitted, lap = np.nonzero(np.triu(np.ones((len(SLICKS), laps, laps), bool)))
    age = used_laps[compound, fitted] + lap - fitted + 1
    conditions = LapConditions(
        driver=np.full(len(lap), driver),
        lap=lap + 1,
        compound=compound,
        stint=stints[compound, fitted],
        age=age,
        laps_run=lap - fitted,
        traffic=np.full(len(lap), expected_traffic(timing, driver)),
        seen_lap=np.full(len(lap), NOBODY),
    )
    used = use_laps(compound, age, (fitted + lap) / 2 + 1, laps)
    laps_s = np.zeros((len(SLICKS), laps, laps))
    laps_s[compound, fitted, lap] = fit.laps_s(conditions) + fall_s(used, lives[compound])
    return laps_s


def _tyre_curves(
    fit: PaceFit, laps: int, drivers: list[int], lives: Floats
) -> dict[str, TyreCurve]:
    timing, curves = fit.timing, {}
    errors_s = timing.lap_s - fit.laps_s(driven_conditions(timing))
    age = np.arange(1, min(timing.age.max() + 5, laps) + 1)
    ones = np.ones(len(age), np.intp)
    for number, name in enumerate(SLICKS):
        each_s = [
            fit.laps_s(
                LapConditions(
                    driver=driver * ones,
                    lap=laps // 2 * ones,
                    compound=number * ones,
                    stint=NOBODY * ones,
                    age=age,
                    laps_run=age - 1,
                    traffic=expected_traffic(timing, driver) * ones,
                    seen_lap=NOBODY * ones,
                )
            )
            for driver in drivers
        ]
        used, curve_s = use_laps(number * ones, age, laps / 2 * ones, laps), np.mean(each_s, axis=0)
        rows = fit.is_fitted & (timing.compound == number)
        seen_s = np.interp(timing.age[rows], age, curve_s) + errors_s[rows]
        life = lives[number]
        curves[name] = TyreCurve(
            curve_s + fall_s(used, life), life / used[0], timing.age[rows], seen_s
        )
    return curves


def _usual_earlier_use(timing: RaceTiming) -> Floats:
    """Returns the laps that most sets of each slick had done before they were fitted."""
    firsts = timing.first_rows
    firsts = firsts[(timing.lap[firsts] == 1) | timing.is_out_lap[firsts]]
    ages = (timing.age[firsts[timing.compound[firsts] == one]] for one in range(len(SLICKS)))
    return np.array([max(np.median(own) - 1, 0) if len(own) else 0 for own in ages])


def _pit_losses_s(timing: RaceTiming, errors_s: Floats) -> tuple[float, float, int]:
    """Returns what a stop costs its in lap and its out lap, and how many stops showed that."""
    errors_s = np.where(timing.is_racing & (timing.lap > 1), errors_s, np.nan)
    outs = timing.first_rows[timing.follows[timing.first_rows]]
    lanes_s = timing.lane_s[outs][timing.lane_s[outs] < 60]  # longer ones waited out a red flag
    guess_s = np.quantile(lanes_s, 0.3) if len(lanes_s) else _USUAL_PIT_LOSS_S
    losses_s = np.array([errors_s[outs - 1], errors_s[outs]])
    most_s = guess_s + _DAMAGED_S if len(lanes_s) else 2 * guess_s
    losses_s = losses_s[:, (losses_s.sum(axis=0) > guess_s / 3) & (losses_s.sum(axis=0) < most_s)]
    guesses_s = guess_s * np.array([[_USUAL_IN_LAP_SHARE], [1 - _USUAL_IN_LAP_SHARE]])
    stops = losses_s.shape[1]
    losses_s = np.c_[losses_s, guesses_s, guesses_s] if stops < 3 else losses_s
    total_s = losses_s.sum(axis=0)
    usual_s = np.median(total_s)
    total_s = np.clip(total_s, usual_s - _SLOW_STOP_S, usual_s + _SLOW_STOP_S)
    in_s = float(np.median(losses_s[0]))
    return in_s, float(total_s.mean()) - in_s, stops


def _doubts(fit: PaceFit, laps: int, driver: int | None, stops: int) -> list[str]:
    """Returns what the table could not show, and what was assumed in its place."""
    timing, doubts = fit.timing, []
    is_wet = wet_laps(timing)
    if is_wet.any():
        doubts.append(
            f"The road was wet on {_lap_ranges(is_wet)}. Those laps take the field's times on each "
            "kind of tyre, so a plan for them is hindsight."
        )
    if is_wet[-1] and laps > timing.last_lap:
        doubts.append("The road is taken to stay as wet as it was last. No weather is forecast.")
    was_slow = slow_laps(timing, timing.is_clean & (timing.compound < len(SLICKS)))
    if was_slow.any() and not is_wet.any():
        doubts.append(
            f"The whole field was slow on {_lap_ranges(was_slow)}, as in a shower or a queue. "
            "That is left out of the fit, and of the plans."
        )
    counts = np.bincount(timing.compound[fit.is_fitted], minlength=len(SLICKS))
    doubts += [
        f"{name} has {plural(count, 'clean, dry lap')}, so its pace and wear are mostly assumed."
        for name, count in zip(SLICKS, counts)
        if count < _FEW_LAPS
    ]
    if stops < 3:
        doubts.append(f"With {plural(stops, 'stop')} at racing speed, the pit loss is a guess.")
    if not shown_life_laps(timing, laps):
        doubts.append("No tyre has shown the end of its life, so that is a guess.")
    if driver is not None:
        own = timing.driver == driver
        if (count := int(fit.is_fitted[own].sum())) < _FEW_LAPS // 2:
            name = timing.drivers[driver]
            doubts.append(f"{name} has {plural(count, 'clean, dry lap')}, so the pace is doubtful.")
        if timing.last_lap < laps and (timing.compound[own] == UNKNOWN).any():
            doubts.append("A stint's compound is not known, so the plans begin again from lap 1.")
    if laps < timing.last_lap:
        doubts.append(f"The table runs to lap {timing.last_lap}, and the plans to lap {laps}.")
    return doubts


def _lap_ranges(is_marked: Flags) -> str:
    """Returns such as "laps 3 to 5 and 9", from a mark for each lap's number."""
    edges: Whole = np.flatnonzero(np.diff(is_marked, prepend=False, append=False)).reshape(-1, 2)
    ranges = [f"{first}" if end == first + 1 else f"{first} to {end - 1}" for first, end in edges]
    return f"{'laps' if is_marked.sum() > 1 else 'lap'} {' and '.join(ranges)}"
