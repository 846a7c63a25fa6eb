"""Sets of flags that several commands take. A command names a set as one of its parameters."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from rig.cli import flags
from rig.link.outputs import OUTPUTS


class FlagGroup:
    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        return list(inspect.signature(cls).parameters.values())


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


@dataclass(frozen=True)
class ControllerFlags(FlagGroup):
    controller: Annotated[
        str | None, flags.option("HOST:PORT", "Put this external controller in the loop.")
    ] = None
    controller_listen: Annotated[
        str | None, flags.option("HOST:PORT", "Our end; by default, on loopback.")
    ] = None
    controller_hz: Annotated[float, flags.number(10, 1000, "How often it is sent the state.")] = (
        1000
    )
    controller_delay_ms: Annotated[
        int, flags.number(0, 1000, "Delay its answers by this much.")
    ] = 0
    controller_loss: Annotated[float, flags.number(0, 1, "Lose this share of its exchanges.")] = 0
    controller_noise: Annotated[
        float, flags.number(0, 1000, "Add this many times each sensor's nominal noise.")
    ] = 0


class TelemetryFlags(FlagGroup):
    """One for each output, and their rate."""

    def __init__(self, telemetry_hz: float | None = None, **addresses: str | None) -> None:
        self.rate_hz, self.addresses = telemetry_hz, addresses

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        hints: dict[str, Any] = {
            name: Annotated[str | None, flags.option("HOST:PORT", output.help)]
            for name, output in OUTPUTS.items()
        }
        hints["telemetry_hz"] = Annotated[
            float | None, flags.number(1, 1000, "The rate of those outputs; 60 by default.")
        ]
        return [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
            for name, hint in hints.items()
        ]


def with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer must see it, with a parameter for each flag of each group."""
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
