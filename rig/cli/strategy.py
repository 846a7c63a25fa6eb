"""`rig strategy`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rig.base.errors import InputError, notice
from rig.base.words import plural
from rig.cli import flags, loading
from rig.cli.flag_groups import ScenarioFlags
from rig.cli.printing import print_table, report, say

if TYPE_CHECKING:
    from rig.strategy.race_model import RaceModel

_USUAL_CHANCE = 0.7  # of a safety car, in the dry Grands Prix since 2018


def strategy(
    track: flags.Track = "highmoor",
    car: flags.Car = "f2000",
    assignments: flags.Set = None,
    set_up: flags.SetUp = None,
    laps: Annotated[int | None, flags.number(1, 10_000, "The race's length.")] = None,
    wear: flags.Wear = None,
    rain: flags.Rain = 0.0,
    table: Annotated[
        Path | None,
        flags.option("LAPS.csv", "Fit FastF1's table of laps, in place of a car.", "--timing"),
    ] = None,
    race: Annotated[
        str | None, flags.option("ROUND|NAME", "Which of the table's races, if it has several.")
    ] = None,
    driver: Annotated[
        str | None, flags.option("CODE", "Take this driver's pace, and stints so far.")
    ] = None,
    plan: Annotated[
        str | None, flags.option("STINTS", "Time one plan, such as MEDIUM:20,HARD:37.")
    ] = None,
    two_compounds: Annotated[
        bool | None,
        typer.Option(help="Whether a dry race must use two; by default, in a real Grand Prix."),
    ] = None,
    chance: Annotated[
        float, flags.number(0, 1, "The chance of one in the race.", "--safety-car")
    ] = _USUAL_CHANCE,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Rank plans of tyres and stops for a race, from the car's physics or from real timing."""
    from rig.base import folders
    from rig.drivers.pit_plan import parse_plan, plan_laps
    from rig.report import strategy as pages
    from rig.strategy.from_timing import fit_race, model_from_timing
    from rig.strategy.race_model import MOST_LAPS
    from rig.strategy.ranking import doubts_of, rank_plans
    from rig.strategy.timing import read_timing

    asked = None if plan is None else parse_plan(plan)
    laps = laps or (plan_laps(asked) if asked else None)
    if laps and laps > MOST_LAPS:
        raise InputError(f"A race of {laps} laps", "is too long", f"Plan up to {MOST_LAPS}.")
    timing, number, warnings = None, None, []
    if table:
        of_a_car = {
            "--set": assignments,
            "--setup": set_up,
            "--wear": wear is not None,
            "--rain": rain,
        }
        _refuse(of_a_car, "cannot change real timing", "Leave out one of it and --timing.")
        timing = read_timing(table, race)
        number = None if driver is None else timing.driver_number(driver)
        if not laps:
            warnings.append(f"The race is taken to end on lap {timing.last_lap}. Else give --laps.")
        model = model_from_timing(fit_race(timing), laps or timing.last_lap, number)
        whose = "the first ten" if number is None else timing.drivers[number]
        title = f"{timing.name}, at the pace of {whose}"
    else:
        _refuse({"--driver": driver, "--race": race}, "needs a table of laps", "Add --timing.")
        given = ScenarioFlags(
            track, car, assignments, set_up=set_up, wear=wear, rain=rain, plan=plan
        )
        title, model = _from_car(given, laps)
    if two_compounds is not None:
        model = replace(model, needs_two_compounds=two_compounds)
    plans = rank_plans(model, asked, chance)
    warnings += [*model.warnings, *doubts_of(model, plans[0].stints)]
    for text in warnings:
        notice(text)

    page = (out or folders.dated("reports", "strategy")) / "report.html"
    pages.write_strategy_report(title, model, plans, chance, warnings, page, timing, number)
    if not as_json:
        for headings, rows in (
            (pages.PLAN_HEADINGS, pages.plan_rows(plans)),
            (pages.TYRE_HEADINGS, pages.tyre_rows(model)),
        ):
            print_table(headings, rows)
            say("")
    data = {
        "laps": model.laps,
        "pit_loss_s": model.pit_loss_s,
        "plans": [one.as_json() for one in plans],
        "compounds": _compounds(model),
        "warnings": warnings,
        "report": str(page),
    }
    report(as_json, data, f"{pages.verdict(model, plans)}\nReport: {page}")


def _from_car(given: ScenarioFlags, laps: int | None) -> tuple[str, RaceModel]:
    """Returns a title for the race that `rig lap --mode race` would drive, and its model."""
    from rig.strategy.from_car import model_from_car
    from rig.strategy.race_model import MOST_LAPS
    from rig.world.modes import GRAND_PRIX_M

    scenario = loading.driven_scenario(replace(given, mode="race"), laps, True, controlled=False)
    if not laps:
        laps = min(math.ceil(GRAND_PRIX_M / scenario.circuit.length_m), MOST_LAPS)
        scenario = replace(scenario, laps=laps)
    title = f"{scenario.car.name} at {scenario.circuit.spec.name}, {plural(laps, 'lap')}"
    return title, model_from_car(scenario)


def _refuse(given: Mapping[str, object], problem: str, hint: str) -> None:
    if flag := next((flag for flag, value in given.items() if value), None):
        raise InputError(flag, problem, hint)


def _compounds(model: RaceModel) -> dict[str, Any]:
    return {
        name: {
            "lap_s": float(curve.laps_s.min()),
            "wear_s_per_lap": curve.wear_s_per_lap,
            "life_laps": curve.life_laps,
        }
        for name, curve in model.tyres.items()
    }
