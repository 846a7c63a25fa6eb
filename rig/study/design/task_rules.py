"""What a protocol's blocks, trials, lead car and outcomes must agree on."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rig.base.documents import ConflictError
from rig.base.errors import suggest
from rig.study.design.channel_outcomes import OF_THE_TASK
from rig.study.design.tasks import BLANKS, MOST_BLOCK_S, MOST_TRIALS, MPS_PER
from rig.world.channels import unit_of

if TYPE_CHECKING:
    from rig.study.design.protocol import Protocol

_OF_THE_CAR_AHEAD = {"gap_m", "headway_s", "time_to_collision_s", "lead_speed_mps"}


def check_task(protocol: "Protocol") -> None:
    """Raises `ConflictError` for a task that could not be driven, or an outcome not measured."""
    _check_length(protocol)
    _check_steps(protocol)
    _check_lead(protocol)
    _check_outcomes(protocol)


def _check_length(protocol: "Protocol") -> None:
    if not (block := protocol.task):
        return
    if needless := protocol.design.model_fields_set & {"laps_in_block", "practice_laps"}:
        problem = "has no use in blocks that end by time, distance or trials"
        raise ConflictError(f"design.{min(needless)}", problem, "Remove it.")
    if needless := protocol.simulated.model_fields_set & {"pace", "slower_percent"}:
        raise ConflictError(f"simulated.{min(needless)}", "is only for laps", "Remove it.")
    if not (protocol.trials or block.seconds or block.metres):
        raise ConflictError("block", "never ends", "Give it seconds or metres, or add [[trials]].")
    of_no_trials = {"seconds", "metres", "parts", "text", "speedometer"}
    if protocol.trials and (needless := block.model_fields_set & of_no_trials):
        raise ConflictError(f"block.{min(needless)}", "cannot go with [[trials]]", "Remove it.")
    count = sum(one.repeats * max(len(one.targets), 1) for one in protocol.trials)
    if count > MOST_TRIALS:
        raise ConflictError(
            "trials", f"come to {count:,}", f"Use up to {MOST_TRIALS:,} in a block."
        )
    for name in protocol.named_conditions:
        steps = protocol.steps_in(name)
        if len({one.part for one in steps if not one.step.ask}) <= (count or block.parts):
            problem = f"leave the warm-up or a trial with nothing to drive in {name}"
            raise ConflictError("trials", problem, "Give it a step for that condition.")
        for step in (one.step for one in steps if one.step.blanks):  # those left unfilled
            key, blank = "trials" if protocol.trials else "block", min(step.blanks)
            problem = (
                f"has no {blank} for ${blank}" if blank in BLANKS else f"has no blank ${blank}"
            )
            hint = f"Its words can have: ${', $'.join(BLANKS)}. Put a space after a dollar sign."
            raise ConflictError(key, f"{problem:.80}", hint)
        if (hours := sum(one.expected_s for one in steps) / 3600) > MOST_BLOCK_S / 3600:
            hint = f"Keep it to {MOST_BLOCK_S / 3600:g}."
            raise ConflictError("block", f"would last {hours:,.1f} hours", hint)


def _check_steps(protocol: "Protocol") -> None:
    key, steps = "trials" if protocol.trials else "block.warm_up", protocol.steps
    names = protocol.named_conditions
    _refuse_unknown(key, (name for step in steps for name in step.conditions), names, "condition")
    for table in ("headway_s", "response_s", "slower_percent"):
        given = getattr(protocol.simulated, table)
        _refuse_unknown(f"simulated.{table}", given, names, "condition")
    for place, things in ((key, steps), ("events", protocol.events)):
        for name in filter(None, (one.sound for one in things)):
            protocol.sound_number(name, place)
    if any(step.sound for step in steps) and any(event.sound for event in protocol.events):
        problem = "would cut off the steps' sounds with their own"
        raise ConflictError("events", problem, "Play all the sounds from steps, or from events.")
    needs_button = any(step.until in ("button", "take-over") for step in steps)
    if needs_button and any(event.answered_by == "button" for event in protocol.events):
        problem = "would share the response button with a step"
        raise ConflictError("events", problem, "Let one of them be answered in another way.")


def _check_lead(protocol: "Protocol") -> None:
    lead, block = protocol.lead, protocol.task
    if not lead:
        if any(step.lead_speed is not None for step in protocol.steps):
            raise ConflictError("lead", "is missing, and a step sets its speed", "Add [lead].")
        return
    if not block:
        problem = "needs blocks that end by time, distance or trials"
        raise ConflictError("lead", problem, "Add [block].")
    if protocol.opponents != 1:
        raise ConflictError("opponents", "must count the lead car, and no other", "Use 1.")
    if not lead.profile and block.speed is None:
        raise ConflictError("lead", "has no speed", "Give it a profile, or give block.speed.")
    if any(event.kind.startswith("rival") for event in protocol.events):
        hint = "Use a step with lead_speed."
        raise ConflictError("events", "would give the lead car other orders", hint)


def _check_outcomes(protocol: "Protocol") -> None:
    counted = [step for trial in protocol.trials for step in trial.steps]
    names = [one.name for one in protocol.outcomes] + [event.label for event in protocol.events]
    names += {step.label for step in protocol.steps if step.until}
    names += {step.label for step in protocol.steps if step.ask}
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        problem = f"'{twice[0]}' names two outcomes, events, questions or answers"
        raise ConflictError("outcomes", problem, "Rename one.")
    units = block.units if (block := protocol.task) else "km/h"
    part_s = block.seconds / block.parts if block and block.seconds else math.inf
    for one in protocol.outcomes:
        steps = [step for step in counted if step.label == one.step]
        if one.step:
            _refuse_unknown(
                "outcomes", [one.step], {step.label for step in counted}, "trial's step"
            )
        steps_s = sum((step.seconds or math.inf) + step.jitter_s for step in steps)
        longest_s = steps_s or part_s
        is_speed = unit_of(one.channel) == "m/s" and any(s.speed == "target" for s in counted)
        is_speed |= one.target == "block"
        for is_wrong, problem, hint in (
            (
                one.needs_answer and not any(step.until for step in steps),
                "needs an answer, and its step waits for none",
                "Give that step `until`.",
            ),
            (
                one.target == "trial" and not any(trial.targets for trial in protocol.trials),
                "needs the trials' targets, and there are none",
                "Give a number.",
            ),
            (
                abs(one.from_s or 0) >= longest_s,
                f"has a window that begins after, or before, the {longest_s:g} s that it is of",
                "Count from_s from the start of each part, trial or step.",
            ),
            (
                one.target == "block" and (protocol.trials or not (block and block.speed)),
                "needs block.speed, in a block without trials",
                "Give a number.",
            ),
            (
                one.target in OF_THE_TASK and is_speed and one.scale != 1 / MPS_PER[units],
                f"would set {one.channel_unit} against targets in {units}",
                f'Give it unit = "{units}".',
            ),
            (
                {one.channel, one.target} & _OF_THE_CAR_AHEAD and not protocol.opponents,
                "needs a car ahead",
                "Add [lead], and set opponents = 1.",
            ),
        ):
            if is_wrong:
                raise ConflictError("outcomes", f"{one.name} {problem}", hint)


def _refuse_unknown(key: str, given: Iterable[str], known: Iterable[str], kind: str) -> None:
    if unknown := set(given) - set(known):
        name = min(unknown)
        raise ConflictError(key, f"'{name:.40}' is not a {kind}", suggest(name, known))
