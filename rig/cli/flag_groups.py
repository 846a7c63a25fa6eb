"""Sets of flags that several commands take. A command names a set as one of its parameters."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rig.cli import flags


class FlagGroup:
    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        return list(inspect.signature(cls, eval_str=True).parameters.values())


@dataclass(frozen=True)
class ScenarioFlags(FlagGroup):
    track: flags.Track = "highmoor"
    car: flags.Car = "f2000"
    assignments: flags.Set = None
    opponents: flags.Opponents = 0
    mode: flags.RaceMode = "practice"
    laps: flags.Laps = None
    seconds: flags.Seconds = None
    seed: flags.Seed = 0
    theme: flags.Theme = None
    set_up: flags.SetUp = None
    rival_cars: flags.RivalCars = None
    difficulty: flags.Difficulty = None
    grid: flags.Grid = None
    wear: flags.Wear = None
    rain: flags.Rain = 0.0
    shower: flags.Showers = None
    wind_mps: flags.WindSpeed = 0.0
    wind_from_deg: flags.WindFrom = 270.0
    gusts: flags.Gusts = 0.2
    plan: flags.Plan = None
    tyres: flags.Tyres = None


def with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """Returns the command as typer must see it, with a parameter for each flag of each group."""
    spread, groups = [], {}
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        kind = parameter.annotation
        is_group = isinstance(kind, type) and issubclass(kind, FlagGroup)
        members = kind.parameters() if is_group else [parameter]
        spread += [member.replace(kind=member.KEYWORD_ONLY) for member in members]
        if is_group:
            groups[name] = kind, [member.name for member in members]

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        for name, (kind, members) in groups.items():
            given[name] = kind(**{member: given.pop(member) for member in members})
        command(**given)

    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered
