"""The sentences of the methods that describe a task, and a protocol's own outcomes."""

import string
from collections.abc import Iterable, Iterator

from rig.base.words import plural
from rig.study.design.events import BRAKED, HIT_S, LIFTED
from rig.study.design.protocol import Protocol
from rig.study.design.tasks import BlockPlan, Lead, Step

_MOST_POINTS_TOLD = 8
_MORE = f"{100 * BRAKED:g} % more"
_ANSWERS = {
    "button": "a button's press",
    "brake": f"{_MORE} brake",
    "lift": f"{100 * LIFTED:g} % less throttle",
    "steering": "a turn of the wheel by {0:g}°",
    "take-over": f"a turn of the wheel by {{0:g}}°, {_MORE} of either pedal, or a button's press",
}


def block_length(protocol: Protocol) -> str:
    """Returns what each block was made of."""
    if not (block := protocol.task):
        return f"a warm-up lap and {protocol.design.laps_in_block} counted"
    if protocol.trials:
        return f"a warm-up and {plural(protocol.counted_in_block, 'trial')}"
    length = f"{block.seconds:g} s" if block.seconds else f"{block.metres:g} m"
    parts = f", measured in {block.parts} equal parts" if block.parts > 1 else ""
    return f"a warm-up and {length}{parts}"


def task_sentences(protocol: Protocol, is_simulated: bool) -> Iterator[str]:
    if protocol.task:
        yield from _task(protocol)
    for outcome in protocol.outcomes:
        yield f"{outcome.label} was {outcome.describe()}."
    if is_simulated:
        yield planted(protocol)


def planted(protocol: Protocol) -> str:
    """Returns a sentence on the effects that the simulated drivers were given."""
    plan, parts = protocol.simulated, []
    if plan.percent_per_db:
        parts.append(f"a speed that feels {plan.percent_per_db:g} % faster for each dB")
    parts += [f"corners {n:g} % slower in {name}" for name, n in plan.slower_percent.items()]
    for name, values in (("headways", plan.headway_s), ("response times", plan.response_s)):
        if values:
            parts.append(f"{name} of " + " and ".join(f"{s:g} s in {c}" for c, s in values.items()))
    return f"Planted in the simulated drivers: {'; '.join(parts) or 'no effect'}."


def _task(protocol: Protocol) -> Iterator[str]:
    assert protocol.task
    block, units = protocol.task, protocol.task.units
    if block.speed is not None:
        yield f"The set speed was {block.speed:g} {units}, except where another is given."
    yield f"The warm-up was: {_steps(block.warm_up, block)}."
    if block.text:
        yield f'The screen then said "{block.text}".'
    for trial in protocol.trials:
        targets = ", ".join(f"{target:g}" for target in trial.targets)
        which = f" for each of the targets {targets}" if targets else ""
        count = plural(trial.repeats, "trial")
        yield f"A block had {count}{which} of: {_steps(trial.steps, block)}."
    if block.shuffle and sum(len(trial.targets) or 1 for trial in protocol.trials) > 1:
        yield "Trials were shuffled for each block, in the same way for every driver."
    if any(step.until for step in protocol.steps):
        yield (
            "An answer was timed from when its step's first frame left for the screen or its sound "
            f"left the rig, whichever was sooner; one within {HIT_S[0]:g} s was not counted."
        )
    if block.speedometer:
        yield "A speedometer was shown after the warm-up."
    if block.practice_speedometer:
        yield "A speedometer was shown throughout practice."
    if protocol.lead:
        yield _lead(protocol.lead, units)


def _steps(steps: Iterable[Step], block: BlockPlan) -> str:
    return "; then ".join(_step(step, block) for step in steps)


def _step(step: Step, block: BlockPlan) -> str:
    units, speed = block.units, block.speed if step.speed is None else step.speed
    blanks = {"units": units} | ({"speed": f"{speed:g}"} if isinstance(speed, float) else {})
    text = string.Template(step.text).safe_substitute(blanks).removesuffix(".")
    only = f" (in {' and '.join(step.conditions)} only)" if step.conditions else ""
    if item := step.ask:
        return f'a pause for the question "{item.prompt}" ({item.least} to {item.most}){only}'
    length = f"{step.seconds:g}" if step.seconds else f"{step.metres:g}"
    length += f" ± {step.jitter_s:g}" * bool(step.jitter_s) + (" s" if step.seconds else " m")
    words = f"{'up to ' * bool(step.until)}{length} driven by the {step.control}"
    if step.speed is not None:
        words += " at the target" if step.speed == "target" else f" at {step.speed:g} {units}"
    lead = f"the lead car changing to {step.lead_speed or 0:g} {units} at {step.lead_mps2:g} m/s²"
    given = (
        (text, f'the words "{text}"{" on red" * step.urgent}'),
        (step.sound, f"the sound '{step.sound}' where it was played"),
        (step.speedometer, "a speedometer"),
        (step.lead_speed is not None, lead),
    )
    if shown := [what for is_given, what in given if is_given]:
        words += f", with {' and '.join(shown)}"
    until = f", until {_ANSWERS[step.until].format(step.turn_deg)}" if step.until else ""
    return words + until + only


def _lead(lead: Lead, units: str) -> str:
    speed = "the set speed"
    if len(lead.profile) > _MOST_POINTS_TOLD:
        speed = f"a profile of {len(lead.profile)} points"
    elif lead.profile:
        speed = ", ".join(f"{speed:g} {units} at {at_s:g} s" for at_s, speed in lead.profile)
    waves = "".join(
        f", plus a sine wave of ±{wave.amplitude:g} {units} every {wave.period_s:g} s"
        for wave in lead.waves
    )
    return (
        f"A lead car began {lead.gap_m:g} m ahead, and drove at {speed}{waves}. Headway and time "
        "to collision were taken from bumper to bumper, and were at most 99 s."
    )
