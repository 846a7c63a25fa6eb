"""A plan of stints, as `--plan` gives it: MEDIUM:20,HARD:37."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from rig.base.errors import InputError, suggest
from rig.base.words import plural
from rig.world.pit_state import MOST_STINTS
from track.circuit import Circuit
from vehicle.parts.consumables import COMPOUNDS
from vehicle.spec.car import VehicleSpec

MOST_LAPS = 10_000
_EXAMPLE = "Give each stint's compound and laps, such as MEDIUM:20,HARD:37."
_SHORT_NAMES = {name[0]: name for name in COMPOUNDS} | {"INTER": "INTERMEDIATE"}


class PlannedStint(NamedTuple):
    compound: str
    laps: int


def parse_plan(text: str, source: str = "--plan") -> tuple[PlannedStint, ...]:
    """Returns a plan's stints. A stop comes at the end of the last lap of each but the last."""
    tidy = re.sub(r"\s*:\s*", ":", unicodedata.normalize("NFKC", text).upper())
    tidy = re.sub(r"(?<![\w:])([A-Z]+)\s*(?=\d)", r"\1:", tidy)  # as the results have it: M20 H37
    parts = [part for part in re.split(r"[,;]|(?<=\d)\s+(?=[A-Z]+:)", tidy) if part.strip()]
    if not parts:
        raise InputError(source, "has no stints", _EXAMPLE)
    if len(parts) > MOST_STINTS:
        problem = f"has {len(parts)} stints, and the limit is {MOST_STINTS}"
        raise InputError(source, problem, "Give fewer.")
    return tuple(_stint(part.strip(), f"{source}, stint {n}") for n, part in enumerate(parts, 1))


def _stint(text: str, place: str) -> PlannedStint:
    name, colon, laps = text.partition(":")
    if not (name and colon and laps):
        raise InputError(place, f"'{text[:40]}' is not a compound, a colon and laps", _EXAMPLE)
    name = _SHORT_NAMES.get(name, name)
    if name not in COMPOUNDS:
        raise InputError(place, f"there is no compound '{name[:40]}'", suggest(name, COMPOUNDS))
    if not (re.fullmatch(r"[0-9]{1,5}", laps) and 1 <= int(laps) <= MOST_LAPS):
        hint = f"Give a whole number from 1 to {MOST_LAPS:,}."
        raise InputError(place, f"'{laps[:40]}' is not a number of laps", hint)
    return PlannedStint(name, int(laps))


def plan_text(stints: Sequence[PlannedStint]) -> str:
    return ",".join(f"{compound}:{laps}" for compound, laps in stints)


def short_plan_text(stints: Sequence[PlannedStint]) -> str:
    """Returns a plan as a table shows it, such as M20 H37."""
    return " ".join(f"{compound[:1]}{laps}" for compound, laps in stints)


def plan_laps(stints: Sequence[PlannedStint]) -> int:
    return sum(stint.laps for stint in stints)


def check_compounds(names: Sequence[str], car: VehicleSpec, flag: str) -> None:
    listed = [name.upper() for name in car.tyres.listed_compounds]
    if lacking := [name for name in names if name not in listed]:
        hint = f"Use {', '.join(listed)}." if listed else "Give its file [tyres.compounds]."
        raise InputError(flag, f"the {car.name} has no {lacking[0]} tyres", hint)


def check_plan(
    stints: Sequence[PlannedStint], car: VehicleSpec, circuit: Circuit, laps: int | None
) -> None:
    """Refuses a plan that is not as long as the run, or needs tyres or pits that are not there."""
    if len(stints) > 1 and not circuit.with_pit_lane().pit_lane:
        why = "a loop with room beside it, no cones, and pit_lane.enabled"
        hint = f"Give one stint, or a circuit that can have one: {why}."
        raise InputError("--plan", f"has stops, and {circuit.spec.name} has no pit lane", hint)
    check_compounds([stint.compound for stint in stints], car, "--plan")
    if laps and laps != plan_laps(stints):
        problem = f"covers {plural(plan_laps(stints), 'lap')}, and the run has {laps}"
        raise InputError("--plan", problem, "Change a stint, or --laps.")
