"""`rig runs`, `rig export` and `rig compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rig.base.ownership import made_from
from rig.cli import flags, loading
from rig.cli.printing import confirm, print_json, print_table, report, say


def runs(
    keep: Annotated[
        int | None, flags.number(0, 10**9, "Delete all but this many of the newest.", "--prune")
    ] = None,
    unfinished: Annotated[
        bool, flags.switch("--unfinished", "Prune races that could be resumed, too.")
    ] = False,
    yes: Annotated[bool, flags.switch("--yes", "Delete without asking.")] = False,
    as_json: flags.Json = False,
) -> None:
    """List your recordings, with their sizes."""
    from rig.base import folders
    from rig.runs.laps import lap_clock
    from rig.runs.listing import list_runs
    from rig.runs.pruning import prunable, prune

    kept = list_runs()
    doomed = [] if keep is None else prunable(kept, keep, unfinished)
    if doomed:
        what = f"{len(doomed)} runs, of {sum(run.size_bytes for run in doomed) / 1e6:,.0f} MB"
        confirm(f"delete {what}", yes)
        for run in doomed:
            prune(run)
        kept = [run for run in kept if run not in doomed]
    if as_json:
        return print_json(
            {"runs": [run._asdict() for run in kept], "pruned": [run.run for run in doomed]}
        )
    rows = [
        (
            Path(r.run).name,
            r.track,
            r.car,
            r.laps,
            r.best_lap_s and lap_clock(r.best_lap_s),
            f"{r.size_bytes / 1e6:,.1f}",
            "unfinished" if r.unfinished else "",
        )
        for r in kept
    ]
    if rows:
        print_table(("Run", "Track", "Car", ">Laps", ">Best", ">MB", ""), rows)
    total_mb = sum(run.size_bytes for run in kept) / 1e6
    return say(f"{len(kept)} runs, {total_mb:,.0f} MB, in {folders.home() / 'runs'}")


def export(
    run: flags.Run,
    file: Annotated[Path, typer.Argument(help="Ending in .csv, .parquet, .mf4 or .ld.")],
    rate_hz: Annotated[float, flags.number(0.001, 1000, "Keep this many rows a second.")] = 1000,
    filtered: Annotated[
        bool, flags.switch("--filter", "Filter a lower rate against aliasing.")
    ] = False,
    channels: flags.Channels = None,
    as_json: flags.Json = False,
) -> None:
    """Write a run's or a log's channels for other programs."""
    from rig.logs import export as exports
    from rig.logs.log import open_run_or_log

    source = open_run_or_log(run, loading.channel_map(channels))
    damage = _damage_of(source)
    with made_from(_place_of(source)):
        rows = exports.export(exports.source_of(source), file, rate_hz, filtered)
    report(
        as_json,
        {"file": str(file), "rows": rows, "damage": damage},
        f"Wrote {rows:,} rows to {file}",
    )


def compare(
    first: flags.Run,
    second: flags.Run,
    first_lap: Annotated[int | None, flags.number(1, 10**6, "By default, the run's best.")] = None,
    second_lap: Annotated[int | None, flags.number(1, 10**6, "By default, the run's best.")] = None,
    channels: flags.Channels = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Show where one lap gained on another, in runs or logs. Give one twice for two of its laps."""
    from rig.base import folders
    from rig.logs.coaching import advise
    from rig.logs.comparison import compare_laps
    from rig.logs.log import open_run_or_log
    from rig.report.comparison import write_comparison

    a, b = (open_run_or_log(one, loading.channel_map(channels)) for one in (first, second))
    damage = _damage_of(a) + _damage_of(b)
    result = compare_laps(a, b, first_lap, second_lap)
    is_page = out and out.suffix.lower() == ".html"
    page = out if out and is_page else (out or folders.dated("reports", "compare")) / "compare.html"
    with made_from(_place_of(a), _place_of(b)):
        write_comparison(result, page)
    advice, hints = advise(result), []
    for one in advice:
        parts = ", ".join(f"{name} {part_s:z.2f}" for name, part_s in one.parts_s._asdict().items())
        lap = "AB"[result.slower]
        hints.append(f"Lap {lap} lost {one.lost_s:.2f} s at corner {one.corner}: {parts}.")
        hints.append(f"  {one.sentence()}")
    report(
        as_json,
        result.as_json()
        | {"coaching": [one.as_json() for one in advice], "damage": damage, "report": str(page)},
        "\n".join([result.verdict, *hints, *result.differences, f"Report: {page}"]),
    )


def _place_of(source: Any) -> Path:
    """Returns a run's folder, or a log's file."""
    return getattr(source, "folder", None) or source.path


def _damage_of(source: object) -> list[str]:
    """Returns what a run has lost. A log's reader gives its own warnings."""
    from rig.runs.recording import Recording

    if not isinstance(source, Recording):
        return []
    source.refuse_empty()
    return source.damage
