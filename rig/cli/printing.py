"""What commands print and ask. Users' text is never read as markup."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import typer

from rig.base.errors import InputError, printable
from rig.base.shell import for_shell


def print_json(data: dict[str, Any]) -> None:
    print(json_text(data))


def json_text(data: dict[str, Any], indent: int | None = None) -> str:
    return json.dumps(_strict(data), indent=indent)


def _strict(value: Any) -> Any:
    """Returns a value with None for each number that is not finite, as JSON has none such."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def say(text: str) -> None:
    print(printable(text))


def make_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Any:
    """Returns a table for `rich`. A heading that starts with > aligns its column to the right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        side: Any = "right" if heading.startswith(">") else "left"
        table.add_column(Text(printable(heading.lstrip(">"))), justify=side, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    return table


def console() -> Any:
    """Returns `rich`'s console, which is wide for a pipe, as that has no width to fit."""
    from rich.console import Console

    plain = Console()
    return plain if plain.is_terminal else Console(width=200)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    console().print(make_table(headings, rows))


def report(as_json: bool, data: dict[str, Any], text: str) -> None:
    if as_json:
        print_json(data)
    else:
        say(text)


def confirm(deed: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise InputError("--yes", f"is missing, and this would {deed}", "Add it if you are sure.")
    if not yes:
        typer.confirm(f"This will {deed}. Go on?", abort=True, err=True)


def fail_if(failed: object) -> None:
    if failed:
        raise typer.Exit(1)


def report_run(as_json: bool, summary: dict[str, Any]) -> None:
    """Prints a run's laps and where it was recorded, and the standings if it had rivals."""
    from rig.link.summary import describe_counts
    from rig.runs.checkpoint_file import is_unfinished
    from rig.runs.race_story import race_story
    from rig.runs.recording import Recording
    from rig.runs.results import HEADINGS

    run = Recording(summary["run"]) if summary["run"] else None
    table = run.final_standings() if run else []
    story = race_story(run) if run and table else []
    if as_json:
        results = [one._asdict() | (story[one.car].as_json() if story else {}) for one in table]
        return print_json(summary | {"results": results})
    if laps := summary["laps"]:
        headings = ">Lap", ">Time", ">Sector 1", ">Sector 2", ">Sector 3", ""
        print_table(headings, map(_lap_row, laps))
    if table:
        rows: list[tuple[object, ...]] = [
            (one.position, one.name, *one.cells(table[0])) for one in table
        ]
        titles = [">", "Driver", *(f">{heading}" for heading in HEADINGS)]
        if any(one.pit_stops for one in table):
            titles += ">Stops", "Stints"
            rows = [
                (*row, one.pit_stops, story[one.car].stints_text) for row, one in zip(rows, table)
            ]
        print_table(titles, rows)
    if counts := summary.get("controller"):
        say(describe_counts(counts))
    if summary["run"]:
        driven_s, wall_s = summary["steps"] / 1000, summary["wall_s"]
        say(f"{driven_s:.1f} s driven in {wall_s:.2f} s. Recorded in {summary['run']}")
        if is_unfinished(Path(summary["run"])):
            say(f"The race is saved. `rig drive --resume {for_shell(summary['run'])}` carries on.")
    if summary.get("screenshot"):
        say(f"Screenshot: {summary['screenshot']}")
    return None


def _lap_row(lap: dict[str, Any]) -> tuple[object, ...]:
    from rig.runs.laps import lap_clock
    from rig.world.channels import CONE_PENALTY_S

    applies = {"invalid": not lap["valid"], "the rig stalled": lap["stalled"]}
    applies[f"with {lap['cones_hit']} × {CONE_PENALTY_S:g} s for cones"] = lap["cones_hit"]
    sectors = (f"{time_s:.3f}" for time_s in lap["sectors_s"])
    return lap["lap"], lap_clock(lap["time_s"]), *sectors, ", ".join(filter(applies.get, applies))


def progress_bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
