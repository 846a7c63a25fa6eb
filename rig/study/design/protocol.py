"""A study's `protocol.toml`."""

import itertools
import math
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from audio.spec import DRY_CUES, MOST_SOUNDS
from rig.base.documents import AnyCase, ConflictError, Document, Positive, Section
from rig.base.errors import suggest
from rig.base.upgrades import only_adds_keys
from rig.study.design import orders
from rig.study.design.channel_outcomes import ChannelOutcome
from rig.study.design.conditions import Condition, StudyAids, StudyHud, crossed
from rig.study.design.events import Event
from rig.study.design.groups import EVERY_CONDITION, Allotment, allot, arms_of
from rig.study.design.sounds import StudySound
from rig.study.design.task_rules import check_task
from rig.study.design.tasks import (
    MOST_TRIALS,
    BlockPlan,
    Lead,
    PlannedStep,
    Simulated,
    Step,
    TrialPlan,
    script,
)
from rig.world.modes import MOST_OPPONENTS
from rig.world.sound_files import refuse_unknown_channels

LEAST_PAIRS = 7
ON_AND_OFF = ("on", "off")
Penalty = Annotated[float, Field(ge=0, le=600)]
Name = Annotated[str, AnyCase]


class Design(Section):
    order: Annotated[Literal["abba", "pairs", "williams"], AnyCase] = "abba"
    rounds: Annotated[int, Field(ge=1, le=50)] = 1
    groups: tuple[Name, ...] = ()  # that drivers come in, such as novices and experts
    between: Name = ""  # "conditions", or a factor: each driver is drawn to just one of them
    laps_in_block: Annotated[int, Field(ge=1, le=100)] = 3
    most_practice_blocks: Annotated[int, Field(ge=0, le=50)] = 4
    practice_laps: Annotated[int, Field(ge=1, le=100)] | None = None
    practice_in: Name = ""  # one condition; by default, each in turn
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
    pause: bool = False


class Participant(Section):
    """The names of the texts and questionnaires, which are files beside the protocol."""

    consent: str = ""
    instructions: str = ""
    debrief: str = ""
    words: str = ""
    ratings: str = ""  # in place of the questions of `design.ratings`
    before: tuple[str, ...] = ()
    after_block: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class SoundRules(Section):
    match_levels: bool = False
    level_dba: Annotated[float, Field(ge=20, le=100)] | None = None  # else each driver sets it


class AnalysisPlan(Section):
    outcome: Name = "lap_time"
    contrasts: tuple[tuple[Name, Name], ...] = ()  # by default, every pair
    equivalence: Positive | None = None
    planned_drivers: Annotated[int, Field(ge=1)] | None = None


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """Upgrades format 1, whose two conditions had defaults, and where on was always A."""
    given = data.get("conditions")
    if isinstance(given, dict) and set(given) <= set(ON_AND_OFF):
        return data | {"conditions": {"on": DRY_CUES, "off": ()} | given}
    return data


class Protocol(Document):
    UPGRADES = (_from_format_1, only_adds_keys)

    title: str
    seed: int
    track: str
    car: str
    opponents: Annotated[int, Field(ge=0, le=MOST_OPPONENTS)] = 0
    photodiode: bool = False
    aids: StudyAids = StudyAids()
    hud: StudyHud = StudyHud()
    conditions: dict[str, Condition] = Field(default_factory=dict)
    factors: dict[str, dict[str, Condition]] = Field(default_factory=dict)
    events: tuple[Event, ...] = ()
    sounds: Annotated[tuple[StudySound, ...], Field(max_length=MOST_SOUNDS)] = ()
    block: BlockPlan | None = None
    trials: Annotated[tuple[TrialPlan, ...], Field(max_length=MOST_TRIALS)] = ()
    lead: Lead | None = None
    outcomes: Annotated[tuple[ChannelOutcome, ...], Field(max_length=100)] = ()
    simulated: Simulated = Simulated()
    design: Design = Design()
    participant: Participant = Participant()
    sound: SoundRules = SoundRules()
    analysis: AnalysisPlan = AnalysisPlan()
    penalties: Penalties = Penalties()
    leave_out: LeaveOut = LeaveOut()

    @property
    def named_conditions(self) -> dict[str, Condition]:
        """Returns the conditions by name, in the order of their letters."""
        if self.factors:
            return crossed(self.factors)
        given = self.conditions or {"on": Condition(), "off": Condition(cues=())}
        return {name: given[name] for name in ON_AND_OFF} if is_on_off(given) else given

    @property
    def contrasts(self) -> list[tuple[str, str]]:
        return list(self.analysis.contrasts or itertools.combinations(self.own_conditions, 2))

    @property
    def asked_after_block(self) -> tuple[str, ...]:
        """Returns the questionnaires' names. The ratings of `design.ratings` have no name."""
        named = self.participant.after_block
        return ("", *named) if self.design.ratings else named

    @property
    def task(self) -> BlockPlan | None:
        """Returns how a block is driven, unless it is counted in laps."""
        return self.block or (BlockPlan() if self.trials else None)

    @property
    def steps(self) -> list[Step]:
        """Returns the steps that the warm-up and the trials list."""
        listed = (step for trial in self.trials for step in trial.steps)
        return [*self.task.warm_up, *listed] if self.task else []

    @property
    def counted_in_block(self) -> int:
        """Returns how many laps, parts or trials of each block are counted."""
        return (
            self.steps_in(next(iter(self.named_conditions)))[-1].part
            if self.task
            else self.design.laps_in_block
        )

    def steps_in(self, condition: str, block: int = 1) -> list[PlannedStep]:
        """Returns a block's steps. All drivers meet one order, so that a period has one trial."""
        return (
            script(self.task, self.trials, condition, f"{self.seed} {block}") if self.task else []
        )

    @property
    def arms(self) -> dict[str, dict[str, str]]:
        """Returns the conditions that drivers of each arm drive, with their names within it."""
        return arms_of(self.design.between, self.named_conditions, self.factors)

    @property
    def own_conditions(self) -> list[str]:
        """Returns what every driver's own conditions are called, whatever their arm."""
        return list(next(iter(self.arms.values())).values())

    @property
    def orders_to_balance(self) -> int:
        """Returns how many drivers of one group and arm it takes to balance their orders."""
        count = len(self.own_conditions)
        return len(orders.williams_rows(count)) if count > 1 else 1

    @property
    def group_names(self) -> list[str]:
        """Returns the groups that an analysis compares: one for each arm of each listed group."""
        every = itertools.product(self.design.groups or [""], self.arms)
        return [name for group, arm in every if (name := Allotment(group, arm, 0).name)]

    def allotment(self, place: int) -> Allotment:
        return allot(self.seed, place, self.design.groups, list(self.arms), self.orders_to_balance)

    def sequence(self, place: int) -> str:
        """Returns a place's order: a letter for each block, where A is the first condition."""
        _, arm, place = self.allotment(place)
        letters = [orders.LETTERS[list(self.named_conditions).index(n)] for n in self.arms[arm]]
        given = self.seed, place, self.design.rounds
        if len(letters) == 1:
            return letters[0] * self.design.rounds
        if self.design.order == "williams":
            order = orders.williams(*given, len(letters))
        else:
            order = (orders.abba if self.design.order == "abba" else orders.random_pairs)(*given)
        return "".join(letters[orders.LETTERS.index(letter)] for letter in order)

    def condition_of(self, letter: str) -> str:
        return list(self.named_conditions)[orders.LETTERS.index(letter)]

    def events_in(self, condition: str) -> dict[int, Event]:
        numbered = enumerate(self.events, 1)
        return {n: event for n, event in numbered if condition in (event.conditions or [condition])}

    def sounds_in(self, condition: str) -> dict[int, StudySound]:
        """Returns the sounds that a condition plays, by their numbers."""
        own, numbered = self.named_conditions[condition], enumerate(self.sounds, 1)
        if own.sounds is None:
            return dict(numbered) if own.heard(bool(self.opponents)) else {}
        return {number: sound for number, sound in numbered if sound.name in own.sounds}

    def sound_number(self, name: str, key: str = "sounds") -> int:
        """Returns the value of the channel `sound` that starts a sound. `key` is what names it."""
        names = [sound.name for sound in self.sounds]
        if name not in names:
            raise ConflictError(key, f"'{name:.40}' is not among [[sounds]]", suggest(name, names))
        if not self.sounds[names.index(name)].is_for_trials:
            raise ConflictError(key, f"{name} plays by itself", 'Give it when = "trial".')
        return names.index(name) + 1

    @property
    def uses_shakers(self) -> bool:
        return any(one.felt for one in self.named_conditions.values())

    @property
    def uses_stereo(self) -> bool:
        return any("stereo" in one.given for one in self.named_conditions.values())

    def hud_in(self, condition: str) -> StudyHud:
        changes = self.named_conditions[condition].hud.model_dump(exclude_unset=True)
        return self.hud.model_copy(update=changes)

    def alike_conditions(self, has_rivals: bool) -> tuple[str, str] | None:
        """Returns two conditions that no driver could tell apart, if there are any."""

        def felt(name: str, one: Condition) -> tuple[object, ...]:
            heard = one.heard(has_rivals)
            aids = self.aids.model_dump() | one.aids.model_dump(exclude_unset=True)
            added = self.sounds_in(name)
            gain_db = one.gain_db if one.is_audible(has_rivals) else 0
            delay_ms = one.audio_delay_ms if heard or added else 0
            sound = heard, added, one.masking_db, gain_db, delay_ms
            car = one.car or self.car, one.set, aids, one.force, one.felt, one.stereo
            steps = [step for step in self.steps if name in (step.conditions or [name])]
            told = one.says, [step.model_dump(exclude={"conditions"}) for step in steps]
            return sound, car, self.hud_in(name).model_dump(), told, self.events_in(name)

        every = {name: felt(name, one) for name, one in self.named_conditions.items()}
        return next(
            ((a, b) for a, b in itertools.combinations(every, 2) if every[a] == every[b]), None
        )

    @model_validator(mode="after")
    def _has_good_sounds(self) -> Self:
        names = [sound.name for sound in self.sounds]
        if len(set(names)) < len(names):
            raise ConflictError("sounds", "has two of one name", "Give each a `name` of its own.")
        refuse_unknown_channels(self.sounds, "sounds")
        tables = self.conditions, *self.factors.values()
        for condition in (one for table in tables for one in table.values()):
            if unknown := set(condition.sounds or ()) - set(names):
                problem = f"'{min(unknown):.40}' is not among [[sounds]]"
                key = "factors" if self.factors else "conditions"
                raise ConflictError(key, problem, suggest(min(unknown), names))
        return self

    @model_validator(mode="after")
    def _has_good_conditions(self) -> Self:
        key = "factors" if self.factors else "conditions"
        if self.factors and self.conditions:
            raise ConflictError(key, "cannot go with [conditions]", "Keep one of the two.")
        levels = itertools.chain(*self.factors.values())
        for name in (*self.conditions, *self.factors, *levels, *self.design.groups):
            if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,23}", name):
                hint = "Use up to 24 letters, digits and dashes."
                place = "design.groups" if name in self.design.groups else key
                raise ConflictError(place, f"'{name:.40}' is not a name", hint)
        for factor, own in self.factors.items():
            if len(own) < 2:
                raise ConflictError(f"factors.{factor}", "has under two levels", "Add another.")
        count = math.prod(map(len, self.factors.values())) if self.factors else 0
        least = 1 if self.design.groups else 2
        if not least <= (count := count or len(self.named_conditions)) <= len(orders.LETTERS):
            raise ConflictError(key, f"gives {count} to compare", "Use two to eight conditions.")
        self._check_groups()
        count = len(self.own_conditions)
        if count > 2 and self.design.order != "williams":
            raise ConflictError("design.order", "is for two conditions", 'Use "williams".')
        if self.design.most_practice_blocks % count and not self.design.practice_in:
            problem, hint = "would favour some conditions", f"Use a multiple of {count}."
            raise ConflictError("design.most_practice_blocks", problem, hint)
        if alike := self.alike_conditions(has_rivals=True):
            place = key if self.factors else f"{key}.{alike[0]}"
            raise ConflictError(place, "{} is the same as {}".format(*alike), "Make them differ.")
        return self

    def _check_groups(self) -> None:
        groups, between = self.design.groups, self.design.between
        if between not in (known := ("", EVERY_CONDITION, *self.factors)):
            problem = f"'{between:.40}' is not a factor"
            raise ConflictError("design.between", problem, suggest(between, known[1:]))
        if len(groups) == 1 or len(set(groups)) < len(groups):
            raise ConflictError("design.groups", "needs different names", "Give two or more.")
        if (count := len(self.group_names)) > len(orders.LETTERS):
            raise ConflictError("design.groups", f"gives {count} to compare", "Use up to eight.")
        if between and self.analysis.contrasts:
            problem = "cannot go with design.between"
            raise ConflictError("analysis.contrasts", problem, "Leave it empty, for every pair.")

    @model_validator(mode="after")
    def _names_only_what_exists(self) -> Self:
        names = self.named_conditions
        for key, given in (
            ("analysis.contrasts", itertools.chain(*self.analysis.contrasts)),
            ("design.practice_in", filter(None, [self.design.practice_in])),
            ("events", (name for event in self.events for name in event.conditions)),
        ):
            for name in given:
                if name not in names:
                    problem = f"'{name:.40}' is not a condition"
                    raise ConflictError(key, problem, suggest(name, names))
        pairs = {frozenset(pair) for pair in self.analysis.contrasts if pair[0] != pair[1]}
        if len(pairs) < len(self.analysis.contrasts):
            problem = "repeats a pair, or sets a condition against itself"
            raise ConflictError("analysis.contrasts", problem, "Remove that one.")
        return self

    @model_validator(mode="after")
    def _can_run_its_events(self) -> Self:
        if len({event.label for event in self.events}) < len(self.events):
            raise ConflictError("events", "has two of one name", "Give each a `name` of its own.")
        for name in self.named_conditions:
            events = self.events_in(name).values()
            rivals = {event.kind for event in events if event.kind.startswith("rival")}
            if rivals and not self.opponents:
                raise ConflictError("opponents", "leaves the events no rival", "Use 1 or more.")
            if len(rivals) > 1:
                problem = "would need the rival both ahead and behind"
                raise ConflictError("events", problem, "Keep one kind in each condition.")
            buttons = [event.kind for event in events if event.answered_by == "button"]
            if "detection" in buttons and len(buttons) > 1:
                problem = "would share the response button with the detection task"
                raise ConflictError("events", problem, "Give the other event another `response`.")
        return self

    @model_validator(mode="after")
    def _can_run_its_task(self) -> Self:
        check_task(self)
        return self


def is_on_off(names: Iterable[str]) -> bool:
    return set(names) == set(ON_AND_OFF)
