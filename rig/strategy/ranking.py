"""A race's plans, best first, each with its windows and its spread under safety cars."""

from typing import Any, NamedTuple

from rig.base.errors import InputError
from rig.base.records import Floats
from rig.base.words import plural
from rig.drivers.pit_plan import plan_laps, plan_text
from rig.strategy.race_model import RaceModel, Stints
from rig.strategy.safety_cars import Spread, spreads
from rig.strategy.search import best_plans, obeys_the_rule, pit_windows


class RankedPlan(NamedTuple):
    stints: Stints
    laps_s: Floats
    windows: list[tuple[int, int]]  # the first and last good lap for each stop
    spread: Spread

    @property
    def race_s(self) -> float:
        return float(self.laps_s.sum())

    @property
    def stops(self) -> int:
        return len(self.stints) - 1

    def as_json(self) -> dict[str, Any]:
        spread = self.spread._asdict()
        del spread["by_lap_s"]
        return {
            "plan": plan_text(self.stints),
            "stops": self.stops,
            "race_s": self.race_s,
            "laps_s": self.laps_s.tolist(),
            "stints": [stint._asdict() for stint in self.stints],
            "windows": self.windows,
            "safety_cars": spread,
        }


def rank_plans(model: RaceModel, asked: Stints | None, chance: float) -> list[RankedPlan]:
    """Returns the best plans, or only the one `asked` for. `chance` is that of a safety car."""
    if asked:
        _check(model, asked)
    if not (plans := [asked] if asked else best_plans(model)):
        hint = "Add --no-two-compounds."
        raise InputError("The rule of two compounds", "cannot be kept in this race", hint)
    return [
        RankedPlan(stints, model.laps_of(stints), pit_windows(model, stints), spread)
        for stints, spread in zip(plans, spreads(model, plans, chance))
    ]


def doubts_of(model: RaceModel, stints: Stints) -> list[str]:
    """Returns what is wrong or risky about a plan."""
    doubts = [] if obeys_the_rule(model, stints) else ["The plan breaks the rule of two compounds."]
    for compound, laps in stints:
        if compound in model.tyres and laps > 1.25 * (life := model.tyres[compound].life_laps):
            doubts.append(f"{compound} lasts about {life:.0f} laps, and the plan asks for {laps}.")
    return doubts


def _check(model: RaceModel, stints: Stints) -> None:
    if (laps := plan_laps(stints)) != model.laps:
        problem = f"covers {plural(laps, 'lap')}, and the race has {model.laps}"
        raise InputError("--plan", problem, "Change a stint, or --laps.")
    if unknown := [one.compound for one in stints if one.compound not in model.compounds]:
        hint = f"Use {', '.join(model.compounds)}."
        raise InputError("--plan", f"has {unknown[0]} tyres, of which there are no laps", hint)
