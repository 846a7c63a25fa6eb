"""What in a dataset could make its result mislead. Nothing here changes the result."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from scipy import special

from rig.base.records import Floats
from rig.study.analysis.dataset import Caution
from rig.study.analysis.lap_table import lines_of
from rig.study.analysis.least_squares import Groups
from rig.study.analysis.level_cautions import faint_sounds, unequal_levels
from rig.study.analysis.model import ROUNDING
from rig.study.analysis.periods import usual_learning
from rig.study.analysis.results import Analysis
from rig.study.design.outcomes import LAP_TIME, counted
from rig.study.design.questionnaires import answers_to
from rig.study.laps import Observation, StudyLap, by_driver

_LONGEST_LAP_S, _OTHER_UNIT_RATIO = 1800.0, 5.0
_SD_PER_MAD = 1.4826
_OUTLYING_SDS, _OUTLYING_SHARE, _LEAST_OUTLYING_SHARE, _OUTLYING_TAILS = 8.0, 0.25, 0.05, 8.0
_ODD_DRIVER_P, _CARRY_OVER_P = 0.0001, 0.01
_MOST_LOST_SHARE, _MOST_FALSE_ALARMS, _MOST_WITHOUT_A_VALUE = 0.25, 0.2, 0.1
_MOST_OF_A_KIND = 12


def cautions_of(analysis: Analysis) -> list[Caution]:
    """Returns every warning about an analysis, with no more than a dozen of a kind."""
    laps = counted(analysis.data.laps)
    timed = laps if analysis.primary_key == LAP_TIME else []
    every = [
        *analysis.data.cautions,
        *_wrong_units(timed),
        *_outlying_laps(timed),
        *_outlying_values(analysis),
        *_odd_drivers(analysis),
        *(
            Caution("incomplete", f"{c} did not finish: {far}.")
            for c, far in analysis.incomplete.items()
        ),
        *_carry_over(analysis),
        *_unestimated(analysis),
        *_lost_trials(laps),
        *_without_a_value(analysis, laps),
        *_false_alarms(laps),
        *_versions(analysis),
        *_timed_from_arrival(analysis, laps),
        *unequal_levels(analysis.data),
        *faint_sounds(analysis.data),
        *_sickness(analysis),
        *_procedure(analysis, laps),
        *(Caution("changed-setup", text) for text in setup_changes(analysis)),
    ]
    shown = []
    for kind in dict.fromkeys(caution.kind for caution in every):
        own = [caution for caution in every if caution.kind == kind]
        shown += own[:_MOST_OF_A_KIND]
        if more := len(own[_MOST_OF_A_KIND:]):
            shown.append(Caution(kind, f"There are {more} more of this kind."))
    return shown


def setup_changes(analysis: Analysis) -> list[str]:
    """Returns a sentence for each change in a driver's set-up between blocks."""
    found = []
    for driver in analysis.data.drivers:
        setups = [block.setup for block in driver.blocks if block.number and block.setup]
        for key in dict.fromkeys(key for setup in setups for key in setup):
            values = [value for value, _ in groupby(one[key] for one in setups if key in one)]
            if len(values) > 1:
                steps = " to ".join("none" if one is None else str(one) for one in values)
                found.append(f"{driver.code}: {key} changed, {steps}.")
    return found


def has_carry_over(analysis: Analysis) -> bool:
    """Tells whether to warn of carry-over.

    Weaker evidence will do where allowing for it would change a conclusion.
    """
    checks = analysis.checks
    if not (checks and checks.carry_over):
        return False
    changes_it = (
        contrast.p_holm < 0.05
        and (direct := checks.direct(contrast.weights))
        and direct.p_value() > 0.05
        for contrast in analysis.headline
    )
    p_value = checks.carry_over.p_value
    return p_value < _CARRY_OVER_P or (p_value < 0.05 and any(changes_it))


def _wrong_units(laps: Sequence[StudyLap]) -> Iterator[Caution]:
    if not (laps and laps[0].line):
        return
    usual_s = statistics.median(lap.time_s for lap in laps)
    if usual_s > _LONGEST_LAP_S:
        text = (
            f"The usual lap takes {usual_s:,.0f} s ({lines_of(laps)}). Is time_s in milliseconds?"
        )
        yield Caution("units", text)
    for code, own in by_driver(laps).items():
        own_s = statistics.median(lap.time_s for lap in own)
        if max(own_s / usual_s, usual_s / own_s) > _OTHER_UNIT_RATIO:
            text = f"{code}'s laps take {own_s:,.1f} s ({lines_of(own)}), and others' take"
            yield Caution("units", f"{text} {usual_s:,.1f} s. Are they in the same unit?")


def _outlying_laps(laps: Sequence[StudyLap]) -> Iterator[Caution]:
    """Yields the laps that are far out even beside the slow tail, as spins are part of driving."""
    if not laps:
        return
    expected_s = _expected([lap.observed(lap.time_s) for lap in laps])
    off_s = np.abs([lap.time_s for lap in laps] - expected_s)
    sd_s, tail_s = _SD_PER_MAD * np.median(off_s), np.quantile(off_s, 0.975, method="lower")
    for lap, lap_off_s, own_s in zip(laps, off_s, expected_s):
        far_s = min(_OUTLYING_SHARE * own_s, _OUTLYING_TAILS * tail_s)
        if lap_off_s > min(max(far_s, _OUTLYING_SDS * sd_s, _LEAST_OUTLYING_SHARE * own_s), own_s):
            line = f" (line {lap.line})" if lap.line else ""
            text = (
                f"Lap {lap.lap} of {lap.driver}{line} took {lap.time_s:,.3f} s, where about "
                f"{own_s:,.1f} s was to be expected. It is counted, so see the report's robustness."
            )
            yield Caution("outlier", text)


def _outlying_values(analysis: Analysis) -> Iterator[Caution]:
    """Yields the far values of any other outcome, which may be signed and has no natural scale."""
    primary = analysis.primary
    if analysis.primary_key == LAP_TIME or not (rows := primary.effects.observations):
        return
    values = np.array([one.value for one in rows])
    drivers = Groups([one.driver for one in rows])
    group_of = analysis.data.group_of
    fellows = Groups([(group_of.get(one.driver), one.condition) for one in rows]).medians(values)
    expected = _expected(rows) if np.median(drivers.sizes) > 4 else fellows
    off = np.abs(values - expected)
    sd, tail = _SD_PER_MAD * np.median(off), np.quantile(off, 0.9, method="lower")
    is_far = (off > max(_OUTLYING_SDS * sd, _OUTLYING_TAILS * tail)) & (sd > ROUNDING)
    lines = {(lap.driver, lap.lap): lap.line for lap in analysis.data.laps}
    for at in np.flatnonzero(is_far).tolist():
        one = rows[at]
        line = lines[one.driver, one.lap]
        text = (
            f"{one.driver} has {one.value:g} {f'on line {line}' if line else f'in lap {one.lap}'}, "
            f"where about {expected[at]:.3g} was to be expected. It is counted."
        )
        yield Caution("outlier", text)


def _expected(rows: Sequence[Observation]) -> Floats:
    """Returns each row's driver's median in its condition, plus its period's median departure."""
    values = np.array([one.value for one in rows])
    learning = usual_learning(values, rows)
    cells, drivers = (
        Groups([(x.driver, x.condition) for x in rows]),
        Groups([x.driver for x in rows]),
    )
    levels = (groups.medians(values - learning) for groups in (cells, drivers))
    return np.where(cells.sizes[cells.of_row] > 2, *levels) + learning


def _odd_drivers(analysis: Analysis) -> Iterator[Caution]:
    signed = analysis.primary.signed
    for contrast, effect in analysis.primary.estimated:
        adjusted = effect.adjusted
        for code in adjusted if len(adjusted) > 5 else ():
            others = np.array([value for other, value in adjusted.items() if other != code])
            error = others.std(ddof=2) * (1 + 1 / len(others)) ** 0.5
            ratio = abs(adjusted[code] - others.mean()) / error if error > 1e-6 else 0.0
            tries = len(adjusted) * len(analysis.primary.contrasts)
            if 2 * special.stdtr(len(adjusted) - 3, -ratio) * tries < _ODD_DRIVER_P:
                text = (
                    f"For {code}, {contrast.name} is {adjusted[code]:{signed}}, far from the "
                    f"others' {others.mean():{signed}}. See the result without them."
                )
                yield Caution("outlier", text)


def _carry_over(analysis: Analysis) -> Iterator[Caution]:
    checks = analysis.checks
    if not (checks and checks.carry_over and has_carry_over(analysis)):
        return
    text = (
        f"Results depend on the condition that came before (p = {checks.carry_over.p_value:.2g}), "
        "which can look like a direct effect."
    )
    direct = [
        (c, found) for c, _ in analysis.primary.estimated if (found := checks.direct(c.weights))
    ]
    signed = analysis.primary.signed
    for contrast, found in direct[:3]:
        estimate, (low, high) = found.value, found.interval(0.95)
        text += (
            f" Allowing for it, {contrast.name} is {estimate:{signed}} "
            f"({low:{signed}} to {high:{signed}})."
        )
    yield Caution(
        "carry-over", text if direct else f"{text} This design cannot tell the two apart."
    )


def _unestimated(analysis: Analysis) -> Iterator[Caution]:
    if analysis.primary_key != analysis.planned_key:
        text = f"The protocol's outcome is {analysis.planned_key}, so this result is for exploring."
        yield Caution("unplanned", text)
    primary = analysis.primary
    every = *primary.contrasts, *analysis.factors, *primary.groups, *analysis.interactions
    for contrast in every if analysis.analysed else ():
        if not contrast.effect:
            text = "There is no estimate of {}: {}. {}".format(contrast.name, *contrast.refusal)
            yield Caution("not-estimated", text)


def _lost_trials(laps: Sequence[StudyLap]) -> Iterator[Caution]:
    trials = [one for lap in laps if lap.measured for one in lap.measured.trials if not one.catch]
    for event in dict.fromkeys(one.event for one in trials):
        own = [one.outcome for one in trials if one.event == event]
        cut, early = own.count("interrupted"), own.count("early")
        if cut + early > _MOST_LOST_SHARE * len(own):
            text = f"Of {len(own)} trials of {event}, {cut} were interrupted, and {early} were"
            yield Caution("lost-trials", f"{text} answered too early to be reactions.")


def _without_a_value(analysis: Analysis, laps: Sequence[StudyLap]) -> Iterator[Caution]:
    """Yields a caution if the primary outcome is often lacking, as the slowest answers' are."""
    key, stretch = analysis.primary_key, analysis.data.stretch
    measured = [(lap.condition, lap.measured) for lap in laps if lap.measured]
    if (event := key.removesuffix(".reaction_time")) != key:
        lacks = [
            (condition, trial.outcome == "miss")
            for condition, lap in measured
            for trial in lap.trials
            if trial.event == event and trial.outcome in ("hit", "miss")
        ]
        what = f"Misses of {event} have no reaction time"
        advice = f"The result is of the hits alone, so read it beside {event}.hit_rate."
    else:
        kinds = {lap.trial for _, lap in measured if key in lap.outcomes}  # the rest never give it
        lacks = [(c, key not in lap.outcomes) for c, lap in measured if lap.trial in kinds]
        what = f"Some counted {stretch}s gave no value of {key}"
        advice = "The result is of the rest, which may not be like them."
    by_condition = {c: [x for own, x in lacks if own == c] for c in dict(lacks)}
    if any(sum(own) > max(_MOST_WITHOUT_A_VALUE * len(own), 1) for own in by_condition.values()):
        listed = ", ".join(f"{sum(own)} of {len(own)} in {c}" for c, own in by_condition.items())
        yield Caution("missing", f"{what}: {listed}. {advice}")


def _false_alarms(laps: Sequence[StudyLap]) -> Iterator[Caution]:
    """Yields a caution for each event whose catch trials were often answered in any condition."""
    answered: dict[str, dict[str, list[bool]]] = {}
    for lap in laps:
        for one in lap.measured.trials if lap.measured else ():
            if one.outcome in ("false alarm", "correct rejection"):
                own = answered.setdefault(one.event, {}).setdefault(lap.condition, [])
                own.append(one.outcome == "false alarm")
    for event, conditions in answered.items():
        if any(sum(own) > max(_MOST_FALSE_ALARMS * len(own), 1) for own in conditions.values()):
            listed = ", ".join(f"{sum(own)} of {len(own)} in {c}" for c, own in conditions.items())
            text = (
                f"Catch trials of {event} had false alarms: {listed}. Some of its hits are then "
                "guesses or ordinary driving, so its hit rate and reaction time may mislead."
            )
            yield Caution("false-alarms", text)


def _versions(analysis: Analysis) -> Iterator[Caution]:
    if len(versions := analysis.data.versions) > 1:
        listed = "; ".join(
            f"{version} for {', '.join(codes[:6])}{' and others' * (len(codes) > 6)}"
            for version, codes in versions.items()
        )
        text = (
            f"The study spans versions of the rig: {listed}. The car or its sound may differ "
            "between them; see the changelog."
        )
        yield Caution("versions", text)


def _timed_from_arrival(analysis: Analysis, laps: Sequence[StudyLap]) -> Iterator[Caution]:
    """Yields a warning of rivals' trials as release 0.2 stored them, which was with no arrival."""
    events = analysis.data.protocol.events if analysis.data.protocol else ()
    labels = {event.label for event in events if event.kind == "rival-alongside"}
    trials = (one for lap in laps if lap.measured for one in lap.measured.trials)
    judged = (one for one in trials if one.outcome in ("hit", "miss", "early"))
    if count := sum(one.event in labels and one.arrival_s is None for one in judged):
        text = (
            f"Version 0.2 timed {count} of the trials from the rival's arrival, not from the start "
            "of its approach as the methods say, and counted an earlier answer as a miss."
        )
        yield Caution("versions", text)


def _sickness(analysis: Analysis) -> Iterator[Caution]:
    questionnaires = analysis.data.study.questionnaires if analysis.data.study else {}
    for driver in analysis.data.drivers:
        given = [("beforehand", driver.before), ("at the end", driver.after)]
        given += [
            (f"after block {b.number}" if b.number else "in practice", b.ratings)
            for b in driver.blocks
        ]
        for name, questionnaire in questionnaires.items():
            if not (rule := questionnaire.stop):
                continue
            high = [
                f"{questionnaire.scored(answers)[rule.score]:g} {when}"
                for when, stored in given
                if questionnaire.advice(answers := answers_to(name, stored))
            ]
            if high:
                what = f"{name} {rule.score}".strip()
                text = f"{driver.code}'s {what} was {', '.join(high)}."
                if name and driver.stopped == name:
                    text += " The stop rule ended their driving."
                yield Caution("sickness", text)


def _procedure(analysis: Analysis, laps: Sequence[StudyLap]) -> Iterator[Caution]:
    protocol = analysis.data.protocol
    if not protocol:
        return
    if alike := protocol.alike_conditions(bool(protocol.opponents)):
        text = "{} and {} were alike: they differ only in the rivals' sound, and there were none."
        yield Caution("alike-conditions", text.format(*alike))
    for code, own in by_driver(lap for lap in laps if lap.measured and lap.measured.pauses).items():
        listed = ", ".join(str(lap.lap) for lap in own)
        yield Caution("pause", f"{code} paused during laps that are counted: {listed}.")
    for driver in analysis.data.drivers:
        if late := [
            str(block.number) for block in driver.blocks if block.rated_later and block.number
        ]:
            text = f"{driver.code} answered for block {', '.join(late)} only at a later sitting."
            yield Caution("late-answers", text)
        by_keys = any(block.setup.get("controls") == "keyboard" for block in driver.blocks)
        if protocol.events and by_keys and not driver.simulated:
            text = (
                f"{driver.code} used the keyboard, whose reaction times are only good to a frame."
            )
            yield Caution("keyboard", text)
