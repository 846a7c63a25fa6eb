"""A study's `protocol.toml`."""

import json
import random
import string
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from audio.spec import CUES, Cue
from rig.base import folders
from rig.base.documents import AnyCase, ConflictError, Document, Section
from rig.settings import HudSettings
from rig.world.modes import MOST_OPPONENTS

Condition = Literal["on", "off"]
LEAST_PAIRS = 7
Penalty = Annotated[float, Field(ge=0, le=600)]


class StudyAids(Section):
    abs: bool = False
    traction_control: bool = False
    overrun_control: bool = True


class Conditions(Section):
    on: tuple[Annotated[Cue, AnyCase], ...] = CUES
    off: tuple[Annotated[Cue, AnyCase], ...] = ()

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if set(self.on) == set(self.off):
            raise ConflictError("on", "is the same as off", "Give them different cues.")
        return self


class Design(Section):
    order: Annotated[Literal["abba", "pairs"], AnyCase] = "abba"
    rounds: Annotated[int, Field(ge=1, le=50)] = 1
    laps_in_block: Annotated[int, Field(ge=1, le=100)] = 3
    most_practice_blocks: Annotated[int, Field(ge=0, le=50, multiple_of=2)] = 4
    level_within_percent: Annotated[float, Field(ge=0, le=100)] = 1.0
    ratings: bool = True

    @model_validator(mode="after")
    def _can_find_something(self) -> Self:
        if self.order == "pairs" and self.rounds < LEAST_PAIRS:
            raise ConflictError("rounds", "is too few pairs to test", f"Use {LEAST_PAIRS} or more.")
        return self


class Penalties(Section):
    off_track_s: Penalty = 2.0
    reset_s: Penalty = 5.0


class LeaveOut(Section):
    equipment_fault: bool = True
    off_track: bool = False
    reset: bool = False


class Protocol(Document):
    title: str
    seed: int
    track: str
    car: str
    opponents: Annotated[int, Field(ge=0, le=MOST_OPPONENTS)] = 0
    aids: StudyAids = StudyAids()
    hud: HudSettings = HudSettings()
    conditions: Conditions = Conditions()
    design: Design = Design()
    penalties: Penalties = Penalties()
    leave_out: LeaveOut = LeaveOut()

    def sequence(self, place: int) -> str:
        """A letter for each block, where A is on. Each two places hold one of each order."""
        design = self.design
        if design.order == "pairs":
            dice = random.Random(f"{self.seed} {place}")
            return "".join("AB" if dice.random() < 0.5 else "BA" for _ in range(design.rounds))
        swapped = random.Random(f"{self.seed} {(place - 1) // 2}").random() < 0.5
        return ("ABBA" if (place % 2 == 1) != swapped else "BAAB") * design.rounds


def protocol_text(**values: Any) -> str:
    """The template, with its comments."""
    template = string.Template((folders.shipped("studies") / "protocol.toml").read_text("utf-8"))
    return template.substitute(
        {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    )
