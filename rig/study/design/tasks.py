"""Blocks that end by time, by distance or with a list of trials, and the steps that they become."""

import math
import random
import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from rig.base.documents import AnyCase, ConflictError, Section
from rig.study.design.questionnaires import Question

BLANKS = ("speed", "target", "units", "trial", "trials")  # of a step's words
MPS_PER = {"km/h": 1 / 3.6, "mph": 0.44704}
MOST_BLOCK_S, MOST_TRIALS = 4 * 3600.0, 1000
_USUAL_MPS = 20.0  # at which a distance is taken to be driven, when no speed is asked for


def _is_a_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name):
        raise ValueError("It should be a letter, and up to 31 more letters, digits and dashes")
    return name


Label = Annotated[str, AnyCase, AfterValidator(_is_a_name)]
Speed = Annotated[float, Field(ge=0, le=400)]  # in the block's units
Seconds = Annotated[float, Field(ge=0.05, le=MOST_BLOCK_S)]
Metres = Annotated[float, Field(ge=1, le=500_000)]
Text = Annotated[str, Field(max_length=300)]
Answer = Literal["button", "brake", "lift", "steering", "take-over"]


class Step(Section):
    """A stretch of a block in which nothing changes. With `until`, `seconds` is its limit."""

    name: Label | None = None
    conditions: tuple[Annotated[str, AnyCase], ...] = ()  # by default, all
    seconds: Seconds | None = None
    jitter_s: Annotated[float, Field(ge=0)] = 0.0
    metres: Metres | None = None
    until: Annotated[Answer, AnyCase] | None = None
    turn_deg: Annotated[float, Field(ge=0.5, le=180)] = 2.0  # of the wheel, that is an answer
    control: Annotated[Literal["driver", "autopilot"], AnyCase] = "driver"
    speed: Speed | Annotated[Literal["target"], AnyCase] | None = None  # by default, the block's
    lead_speed: Speed | None = None  # in place of its profile
    lead_mps2: Annotated[float, Field(ge=0.1, le=10)] = 3.0
    text: Text = ""
    urgent: bool = False  # the text is on red
    speedometer: bool = False
    sound: Annotated[str, AnyCase] = ""
    ask: Question | None = None

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if self.ask:
            if needless := self.model_fields_set - {"ask", "conditions"}:
                hint = "Give the question a step of its own."
                raise ConflictError(min(needless), "cannot go with `ask`", hint)
            return self
        if (self.seconds is None) == (self.metres is None) or (self.until and self.metres):
            hint = "Give one of seconds and metres. With `until`, seconds is the time allowed."
            raise ConflictError("seconds", "leaves it unclear when the step ends", hint)
        if self.jitter_s and (self.until or self.jitter_s >= (self.seconds or 0)):
            hint = "Use it with a greater `seconds`, and without `until`."
            raise ConflictError("jitter_s", "does not suit this step", hint)
        if self.until == "take-over" and self.control != "autopilot":
            hint = 'Add control = "autopilot".'
            raise ConflictError("until", "leaves the driver nothing to take over from", hint)
        return self

    @property
    def label(self) -> str:
        return self.name or (self.ask.name if self.ask else self.until) or ""

    @property
    def blanks(self) -> set[str]:
        return set(string.Template(self.ask.prompt if self.ask else self.text).get_identifiers())


Steps = Annotated[tuple[Step, ...], Field(min_length=1, max_length=100)]


class TrialPlan(Section):
    """Steps that are driven `repeats` times for each of `targets`."""

    name: Label = "trial"
    targets: Annotated[tuple[float, ...], Field(max_length=MOST_TRIALS)] = ()
    repeats: Annotated[int, Field(ge=1, le=MOST_TRIALS)] = 1
    steps: Steps

    @model_validator(mode="after")
    def _has_its_targets(self) -> Self:
        is_speed = any(step.speed == "target" for step in self.steps)
        if not self.targets and (is_speed or any("target" in step.blanks for step in self.steps)):
            raise ConflictError("targets", "is missing, and a step needs it", "List them.")
        if is_speed and not all(0 <= target <= 400 for target in self.targets):
            raise ConflictError("targets", "holds one that is no speed", "Use 0 to 400.")
        return self


class BlockPlan(Section):
    """`[block]`: how a block that is not counted in laps begins and ends."""

    seconds: Seconds | None = None  # after the warm-up
    metres: Metres | None = None
    parts: Annotated[int, Field(ge=1, le=100)] = 1
    units: Annotated[Literal["km/h", "mph"], AnyCase] = "km/h"
    speed: Speed | None = None  # with none, the autopilot races
    text: Text = ""
    speedometer: bool = False
    practice_speedometer: bool = False  # throughout each block of practice
    shuffle: bool = True
    warm_up: Steps = (Step(seconds=10),)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.seconds and self.metres:
            raise ConflictError("metres", "cannot go with `seconds`", "Keep one of the two.")
        if (self.seconds or self.metres or math.inf) < self.parts:
            raise ConflictError("parts", "would each be under a second or a metre", "Use fewer.")
        if any(step.speed == "target" or "target" in step.blanks for step in self.warm_up):
            raise ConflictError("warm_up", "has no target", "Give it a number.")
        return self


class Wave(Section):
    amplitude: Speed
    period_s: Annotated[float, Field(ge=2, le=3600)]


class Lead(Section):
    """`[lead]`: the car ahead. Its speed is the profile's, plus each wave."""

    gap_m: Annotated[float, Field(ge=2, le=500)] = 40.0  # at the start, between the bumpers
    profile: tuple[tuple[Annotated[float, Field(ge=0, le=MOST_BLOCK_S)], Speed], ...] = ()
    waves: Annotated[tuple[Wave, ...], Field(max_length=20)] = ()

    @model_validator(mode="after")
    def _goes_forwards_in_time(self) -> Self:
        if any(later[0] <= earlier[0] for earlier, later in pairwise(self.profile)):
            hint = "List [seconds, speed] pairs, in the order of time."
            raise ConflictError("profile", "has a time that is not after the one before", hint)
        return self

    @property
    def top_speed(self) -> float:
        """Returns the most that its profile and waves come to."""
        waves = sum(wave.amplitude for wave in self.waves)
        return max((speed for _, speed in self.profile), default=0.0) + waves

    def speed_at(self, usual: float) -> Callable[[float], float]:
        """Returns its speed as a function of the time from the warm-up's end.

        A profile that ends at its first speed repeats. With no profile, it drives at `usual`.
        """
        at_s, speeds = np.array(self.profile or [(0.0, usual)]).T.copy()
        repeats_s = at_s[-1] if len(at_s) > 1 and speeds[0] == speeds[-1] else math.inf

        def speed(time_s: float) -> float:
            waves = (w.amplitude * math.sin(math.tau * time_s / w.period_s) for w in self.waves)
            return max(float(np.interp(time_s % repeats_s, at_s, speeds)) + sum(waves), 0.0)

        return speed


class PlannedStep(NamedTuple):
    """A step in its place in a block, with its blanks filled."""

    step: Step
    part: int  # 0 is the warm-up; each later part is counted as a lap would be
    trial: str
    target: float | None
    speed_mps: float | None

    @property
    def expected_s(self) -> float:
        """Returns how long it should last, if no answer cuts it short."""
        return self.step.seconds or (self.step.metres or 0) / (self.speed_mps or _USUAL_MPS)


def script(
    block: BlockPlan, trials: Sequence[TrialPlan], condition: str, seed: str
) -> list[PlannedStep]:
    """Returns a block's steps in order. The seed shuffles its trials."""
    parts: list[tuple[str, float | None, Sequence[Step]]] = [
        (trial.name, target, trial.steps)
        for trial in trials
        for _ in range(trial.repeats)
        for target in trial.targets or [None]
    ]
    if block.shuffle:
        random.Random(seed).shuffle(parts)
    if not trials:
        length = "seconds" if block.seconds else "metres"
        shown = block.model_dump(include={"text", "speedometer"})
        step = Step(**{length: getattr(block, length) / block.parts}, **shown)
        parts = [("", block.speed, [step])] * block.parts
    return list(_planned(block, [("", None, block.warm_up), *parts], condition))


def _planned(
    block: BlockPlan, parts: list[tuple[str, float | None, Sequence[Step]]], condition: str
) -> Iterator[PlannedStep]:
    for part, (trial, target, steps) in enumerate(parts):
        for step in (one for one in steps if condition in (one.conditions or [condition])):
            given = target if step.speed == "target" else step.speed
            speed = block.speed if given is None else float(given)
            numbers = {"target": target, "speed": speed, "trial": part, "trials": len(parts) - 1}
            blanks = {name: f"{value:g}" for name, value in numbers.items() if value is not None}
            speed_mps = None if speed is None else speed * MPS_PER[block.units]
            yield PlannedStep(
                _filled(step, blanks | {"units": block.units}), part, trial, target, speed_mps
            )


def with_speedometer(steps: Iterable[PlannedStep]) -> list[PlannedStep]:
    return [one._replace(step=one.step.model_copy(update={"speedometer": True})) for one in steps]


def _filled(step: Step, blanks: dict[str, str]) -> Step:
    if step.ask:
        prompt = string.Template(step.ask.prompt).safe_substitute(blanks)
        return step.model_copy(update={"ask": step.ask.model_copy(update={"prompt": prompt})})
    return step.model_copy(update={"text": string.Template(step.text).safe_substitute(blanks)})


class Simulated(Section):
    """`[simulated]`: the effects that are planted in a dry run's driver. It changes no person's."""

    percent_per_db: Annotated[float, Field(ge=0, le=4)] = 0.0  # by which louder feels faster
    headway_s: dict[str, Annotated[float, Field(ge=0.5, le=10)]] = Field(default_factory=dict)
    response_s: dict[str, Annotated[float, Field(ge=0.01, le=60)]] = Field(default_factory=dict)
    pace: Annotated[float, Field(ge=0.6, le=1)] = 1.0  # in laps; at 1, it is the autopilot's
    slower_percent: dict[str, Annotated[float, Field(ge=0, le=20)]] = Field(default_factory=dict)
    variation: Annotated[float, Field(ge=0, le=3)] = 1.0  # scales how drivers and trials differ
