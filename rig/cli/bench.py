"""`rig bench` and `rig sweep`."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rig.base.errors import InputError, notice, suggest
from rig.base.ownership import discard, discard_folder, refuse_input
from rig.cli import flags, loading
from rig.cli.links import ControllerFlags, controller_from
from rig.cli.printing import fail_if, json_text, print_table, progress_bar, report, say
from rig.world.modes import MOST_WEAR

if TYPE_CHECKING:
    from rig.bench.controlled import ControllerBench
    from rig.bench.programme import Programme
    from rig.bench.sweep import Sweep
    from rig.world.car import CarSpec

_TESTS = (
    "engine, gears, aero, tyres, brakes, acceleration, top-speed, coast-down, braking, "
    "constant-radius, constant-speed, step-steer, swept-sine, lane-change, lift-in-corner, "
    "brake-in-corner, g-g, yaw-moment, split-braking, split-launch, grip-change, sine-with-dwell, "
    "skid-pad, sprint, endurance, lap or ideal-lap; a CSV of inputs; or a scenario's TOML file."
)
Speed = Annotated[
    float | None, flags.number(1, 150, "In place of a test's own speed, where it has just one.")
]

Wear = Annotated[
    float, flags.number(0, MOST_WEAR, "Scales the use of tyres and fuel, in lap and endurance.")
]
Radius = Annotated[float, flags.number(3, 2000, "Of the constant-radius test.")]
Replaces = Annotated[
    list[str] | None,
    flags.option(
        "AID",
        "Switch off just this aid, and not those of each test: abs, traction_control, "
        "stability_control, torque_vectoring or none. Repeats.",
        "--controller-replaces",
    ),
]


def _without_old_verdicts(path: Path | None) -> Path | None:
    """Removes an earlier run's JUnit file, which CI would publish if this run wrote none."""
    if path and path.is_file():
        with path.open("rb") as file:
            is_junit = b"<testsuites" in file.read(100)  # and so is none of the inputs
        if is_junit:
            discard(path)
    return path


Junit = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Write the verdicts here, for CI.",
        callback=_without_old_verdicts,
        is_eager=True,  # before any other flag can be refused
    ),
]


def bench(
    *,
    tests: Annotated[
        list[str] | None, typer.Argument(metavar="[TEST]...", help=f"{_TESTS} Or `validate`.")
    ] = None,
    car: flags.Car = "f2000",
    assignments: flags.Set = None,
    against: Annotated[str | None, flags.option("NAME|FILE", "Overlay this car.")] = None,
    against_set: Annotated[
        list[str] | None, flags.option("KEY=VALUE", "Overlay the car with this changed. Repeats.")
    ] = None,
    limits: Annotated[Path | None, flags.option("FILE", "Exit 1 if a figure breaks these.")] = None,
    junit: Junit = None,
    speed_mps: Speed = None,
    radius_m: Radius = 100.0,
    track: flags.Track = "highmoor",
    wear: Wear = 0.0,
    controller: ControllerFlags,
    replaces: Replaces = None,
    seed: flags.Seed = 0,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Measure a car in standard manoeuvres: all of them, or those named."""
    from rig.base import folders
    from rig.bench.programme import Programme
    from rig.bench.results import read_limits

    folder = out or folders.dated("reports", "bench")
    if "validate" in (tests or ()):
        has_more = len(tests or ()) > 1 or assignments or against or against_set or limits
        if has_more or junit or wear or controller.controller or car != "f2000":
            problem = "checks the model itself, on the cars that we ship"
            raise InputError("validate", problem, "Give it alone.")
        return _validate(folder, as_json)
    cars = [loading.car_from(car, assignments)]
    names = [", ".join([cars[0].name, *(assignments or ())])]
    if against or against_set:
        changes = [*(() if against else assignments or ()), *(against_set or ())]
        cars.append(loading.car_from(against or car, changes))
        names.append(", ".join([cars[1].name, *changes]))
    changed = loading.changed_keys([*(assignments or ()), *(against_set or ())])
    changed = _ready_for_wear(wear, cars, tests or [], changed)
    held_to, conditions = read_limits(limits), _conditions(speed_mps, radius_m, track, wear)
    with _controller_bench(controller, replaces, seed) as with_controller:
        programme = Programme(cars, names, tests or [], held_to, with_controller, changed)
        if junit:
            refuse_input(junit)  # now, as the tests may take minutes
        for text in programme.warnings:
            notice(text)
        programme.run(conditions)
    return _report_bench(programme, limits, junit, folder, as_json)


def _report_bench(
    programme: Programme, limits: Path | None, junit: Path | None, folder: Path, as_json: bool
) -> None:
    from rig.report import bench as pages
    from rig.report.junit import write_junit

    names, done, notes = programme.names, programme.done, programme.notes()
    verdicts, passed = programme.judge(limits, is_for_ci=bool(junit))
    warnings = [*programme.warnings, *programme.errors()]
    page = pages.write_bench_report(names, done, verdicts, warnings, notes, folder)
    if junit:
        write_junit(junit, names[0], done, verdicts, programme.controller_inputs())
    for text in programme.errors():
        notice(text)
    data = programme.results() | {"limits": verdicts, "passed": passed, "warnings": warnings}
    if not as_json:
        rows = [
            ("" if n else test.manoeuvre.name, *row)
            for test in done
            for n, row in enumerate(pages.figure_rows(test))
        ]
        print_table(("Test", "Figure", *(f">{name}" for name in names)), rows)
        for name, note in notes.items():
            say(f"{name}: {note}")
        if verdicts:
            print_table(pages.LIMIT_HEADINGS, pages.limit_rows(verdicts))
            say(pages.describe_verdicts(verdicts))
        if not passed and all(verdict["ok"] for verdict in verdicts):
            say(f"It fails {', '.join(one.manoeuvre.name for one in done if one.mishap())}.")
    _finish(data | {"report": str(page)}, folder / "bench.json", as_json, f"Report: {page}")
    fail_if(not passed)


@contextlib.contextmanager
def _controller_bench(
    given: ControllerFlags, replaces: list[str] | None, seed: int
) -> Iterator[ControllerBench | None]:
    from rig.bench.controlled import ControllerBench
    from rig.link.summary import AIDS

    spec = controller_from(given, seed)
    if not (spec and spec.gives_commands):
        if spec or replaces:
            flag = "--can" if spec else "--controller-replaces"
            raise InputError(flag, "needs a controller here", "Add --controller or --can-commands.")
        yield None
        return
    words = (word.strip().lower() for text in replaces or () for word in text.split(","))
    aids = [word.replace("-", "_") for word in words if word != "none"]
    for aid in aids:
        if aid not in AIDS:
            hint = suggest(aid, [*AIDS, "none"])
            raise InputError(f"--controller-replaces {aid}", "is not one of the car's aids", hint)
    with contextlib.closing(ControllerBench(spec, aids if replaces else None)) as bench:
        yield bench


def _conditions(speed_mps: float | None, radius_m: float, track: str, wear: float) -> Any:
    from rig.bench.trial import TrialConditions
    from track.circuit import load_circuit

    return TrialConditions(speed_mps, load_circuit(track), radius_m=radius_m, wear=wear)


def _ready_for_wear(
    wear: float, cars: list[CarSpec], tests: list[str], changed: list[str]
) -> list[str]:
    """Says what --wear cannot change, and returns the changed keys that still need a check."""
    from rig.bench.ignored_keys import ONLY_WITH_WEAR, why_ignored
    from rig.simulation.filling import check_wear

    check_wear(wear, cars)
    unworn = [test for test in tests if test.lower() not in ("lap", "endurance")]
    if wear and (unworn or not tests):
        notice("--wear changes only lap and endurance. Other tests have a fresh car.")
    if not wear or (tests and unworn == tests):
        return changed
    return [key for key in changed if why_ignored(cars[0], key.lower()) != ONLY_WITH_WEAR]


def _finish(data: dict[str, Any], path: Path, as_json: bool, words: str) -> None:
    from rig.base.files import write_atomically

    write_atomically(path, json_text({"format": 1} | data, indent=1) + "\n")
    report(as_json, data, words)


def _validate(folder: Path, as_json: bool) -> None:
    from rig.bench.validation import validate
    from rig.lab.checks import convergence_chart, lab_checks
    from rig.report import bench as pages

    checks = [*validate(), *lab_checks()]
    if not any("CommonRoad" in check.name for check in checks):
        notice("commonroad-vehicle-models is not installed, so its rows are left out.")
    page = pages.write_validation_report(checks, [convergence_chart()], folder)
    passed = all(c.ok for c in checks)
    if not as_json:
        print_table(pages.CHECK_HEADINGS, pages.check_rows(checks))
    data = {
        "ok": passed,
        "checks": [check._asdict() | {"ok": check.ok} for check in checks],
        "report": str(page),
    }
    _finish(data, folder / "validation.json", as_json, f"{pages.FITS}\nReport: {page}")
    fail_if(not passed)


def sweep(
    *,
    test: Annotated[str, typer.Argument(help=_TESTS)],
    vary: Annotated[
        list[str] | None,
        flags.option("KEY=LOW:HIGH:COUNT", "A key of the car, or controller.NAME. Repeats."),
    ] = None,
    samples: Annotated[
        int | None, flags.number(1, 5_000_000, "A seeded sample, in place of a grid.")
    ] = None,
    seed: flags.Seed = 0,
    car: flags.Car = "f2000",
    assignments: flags.Set = None,
    speed_mps: Speed = None,
    radius_m: Radius = 100.0,
    track: flags.Track = "highmoor",
    wear: Wear = 0.0,
    controller: ControllerFlags,
    replaces: Replaces = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Run one test on many variants of a car. Run it again to resume it."""
    from rig.bench.catalogue import find_manoeuvre
    from rig.bench.controlled import PREFIX
    from rig.bench.sweep import Sweep
    from rig.bench.variants import parse_range, sample_variants

    spec = loading.car_from(car, assignments)
    manoeuvre = find_manoeuvre(test, spec)
    ranges = [parse_range(text) for text in vary or ()]
    if cluster and (controller.controller or controller.can):
        raise InputError("--cluster", "cannot take a controller", "Use --workers.")
    with _controller_bench(controller, replaces, seed) as bench:
        parameters = [f"{PREFIX}{name.lower()}" for name in bench.parameters] if bench else []
        values = sample_variants(spec, ranges, samples, seed, parameters)
        changed = _ready_for_wear(wear, [spec], [test], loading.changed_keys(assignments))
        plan = Sweep(manoeuvre, spec, values, _conditions(speed_mps, radius_m, track, wear), bench)
        _run_sweep(plan, changed, workers, cluster, out, as_json)


def _run_sweep(
    plan: Sweep,
    changed: list[str],
    workers: int | None,
    cluster: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    import numpy as np

    from rig.base import folders
    from rig.bench.best_variant import best_variant, keys_without_effect
    from rig.bench.caveats import caveats
    from rig.bench.sensitivity import rank_keys
    from rig.bench.sweep import COUNTED, run_sweep
    from rig.report import sweep as pages

    manoeuvre = plan.manoeuvre
    unseen_faults = plan.bench.check(manoeuvre, plan.car) if plan.bench else []
    folder = (
        out or folders.home() / "sweeps" / f"{folders.slug(manoeuvre.name)}-{plan.fingerprint()}"
    )
    refuse_input(folder / "table.csv")  # now, as the sweep may take hours
    parts = folder / f"unfinished-{plan.fingerprint()}"
    with progress_bar() as bar:
        task = bar.add_task("Sweeping", total=plan.cars)
        table, car_steps, wall_s, resumed = run_sweep(
            plan, workers, cluster, parts, lambda cars: bar.advance(task, cars)
        )
    without_effect = keys_without_effect(plan, table)
    best = best_variant(plan, table, without_effect)
    varied = [key for key in plan.car_values if key not in without_effect]
    warnings = [
        *unseen_faults,
        *without_effect.values(),
        *caveats(plan.typical_car(table), changed, varied, [manoeuvre.kind or manoeuvre.name]),
    ]
    errors = (one for one in table["status"] if one.startswith("failed: "))
    warnings += [error.removeprefix("failed: ") for error in itertools.islice(errors, 1)]
    for text in warnings:
        notice(text)
    unranked = *plan.values, "status", *(n for n in COUNTED if not np.nansum(table.get(n, 0)))
    rankings = {
        name: rank_keys(plan.values, table[name])
        for name in table
        if name not in unranked and np.isfinite(table[name]).any()
    }
    page = pages.write_sweep_report(plan, table, rankings, best, warnings, folder)
    counts = pages.count_statuses(table)
    data: dict[str, Any] = {
        "cars": plan.cars,
        "car_steps": car_steps,
        "wall_s": wall_s,
        "resumed_cars": resumed,
        **counts,
        "best": best and best._asdict(),
        "no_effect": list(without_effect),
        "warnings": warnings,
        "table": str(folder / "table.csv"),
        "report": str(page),
        "sensitivities": {name: [one._asdict() for one in rankings[name]] for name in rankings},
    }
    if not as_json:
        print_table(pages.RANKING_HEADINGS, pages.ranking_rows(rankings))
    words = (
        "{cars:,} cars in {wall_s:.2f} s: {spun:,} spun, {failed:,} failed and {invalid:,} were "
        "invalid.\nTable: {table}\nReport: {report}"
    ).format(**data)
    if "passes" in table:
        words = f"{pages.describe_passes(table)}\n{words}"
    if best:
        words = f"{pages.describe_best(best)}\n{words}"
    if plan.bench:
        words = f"{plan.bench.describe_aids(manoeuvre)}\n{words}"
        data["replaces"] = plan.bench.replaced_aids(manoeuvre)
    _finish(data, folder / "sweep.json", as_json, words)
    discard_folder(parts)
