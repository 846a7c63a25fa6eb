"""Questionnaires: their files, their scores and their stop rules."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rig.base.documents import AnyCase, ConflictError, Document, Section
from rig.base.errors import suggest

MOST_POINTS = 21
Name = Annotated[str, AnyCase]


class Question(Section):
    name: Name
    title: str = ""  # by default, its name
    prompt: Annotated[str, Field(min_length=1, max_length=600)]
    least: int = 1
    most: int = 7
    step: Annotated[int, Field(ge=1)] = 1
    low: str = ""  # the words at each end
    high: str = ""
    labels: tuple[str, ...] = ()  # or words for every point
    reversed: bool = False  # in scores

    @model_validator(mode="after")
    def _is_a_scale(self) -> Self:
        steps, left_over = divmod(self.most - self.least, self.step)
        if left_over or not 1 <= steps < MOST_POINTS:
            hint = f"Make it 1 to {MOST_POINTS - 1} whole steps above `least`."
            raise ConflictError("most", "does not end a scale that can be shown", hint)
        if self.labels and len(self.labels) != steps + 1:
            problem = f"has {len(self.labels)} for a scale of {steps + 1} points"
            raise ConflictError("labels", problem, "Give one for each, or set `least` and `most`.")
        return self

    @property
    def heading(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    @property
    def phrases(self) -> list[str]:
        """Returns all of it that a driver reads."""
        return [self.heading, self.prompt, self.low, self.high, *self.labels]

    @property
    def values(self) -> range:
        return range(self.least, self.most + 1, self.step)


class Score(Section):
    items: Annotated[tuple[Name, ...], Field(min_length=1)]
    method: Annotated[Literal["mean", "sum"], AnyCase] = "mean"
    times: float = 1.0


class StopRule(Section):
    score: Name  # or an item
    rest_at: float | None = None
    stop_at: float | None = None


class Questionnaire(Document):
    title: str
    items: Annotated[tuple[Question, ...], Field(min_length=1)]
    scores: dict[str, Score] = Field(default_factory=dict)
    stop: StopRule | None = None

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        items = [item.name for item in self.items]
        names = [*items, *self.scores]
        for name in names:
            key = "scores" if name in self.scores else "items"
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", name):
                hint = "Use letters, digits and underscores."
                raise ConflictError(key, f"'{name:.40}' is not a name", hint)
            if names.count(name) > 1:
                raise ConflictError(key, f"'{name}' is used twice", "Rename one.")
        for name, score in self.scores.items():
            if unknown := [item for item in score.items if item not in items]:
                problem = f"'{unknown[0]:.40}' is not an item"
                raise ConflictError(f"scores.{name}.items", problem, suggest(unknown[0], items))
        if self.stop and self.stop.score not in names:
            hint = suggest(self.stop.score, names)
            raise ConflictError("stop.score", "is not a score or an item", hint)
        return self

    def scored(self, answers: Mapping[str, int]) -> dict[str, float]:
        """Returns each answered item as given, and each score that has all its items."""
        answered = [item for item in self.items if item.name in answers]
        results = {item.name: float(answers[item.name]) for item in answered}
        keyed = {
            item.name: item.least + item.most - answers[item.name]
            for item in answered
            if item.reversed
        }
        values = results | keyed
        for name, score in self.scores.items():
            if all(item in values for item in score.items):
                total = score.times * sum(values[item] for item in score.items)
                results[name] = total / len(score.items) if score.method == "mean" else total
        return results

    def highest(self, name: str) -> float:
        """Returns the most that an item or a score can come to."""
        ends = (
            {one.name: one.values[-1 if is_high != one.reversed else 0] for one in self.items}
            for is_high in (True, False)
        )
        return max(self.scored(answers)[name] for answers in ends)

    def advice(self, answers: Mapping[str, int]) -> Literal["", "rest", "stop"]:
        rule = self.stop
        if rule is None or (value := self.scored(answers).get(rule.score)) is None:
            return ""
        if rule.stop_at is not None and value >= rule.stop_at:
            return "stop"
        return "rest" if rule.rest_at is not None and value >= rule.rest_at else ""


def stored_key(questionnaire: str, name: str) -> str:
    """Returns an answer's key. The questionnaire of `design.ratings` has no name."""
    return f"{questionnaire}.{name}" if questionnaire else name


def answers_to(questionnaire: str, stored: Mapping[str, int]) -> dict[str, int]:
    """Returns one questionnaire's stored answers, by item."""
    split = ((*key.rpartition("."), value) for key, value in stored.items())
    return {name: value for owner, _, name, value in split if owner == questionnaire}
