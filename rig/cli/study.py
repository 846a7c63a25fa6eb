"""`rig study`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rig.base.errors import InputError, notice, suggest
from rig.cli import flags, output, setup
from rig.cli.runs import confirm

app = typer.Typer(help="Find out whether sound makes drivers faster.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="STUDY", help="A study's name, or its folder.")]


@app.command()
def new(
    name: Annotated[
        str, typer.Argument(metavar="STUDY", help="A name, or a folder's path.")
    ] = "study",
    track: flags.Track = "highmoor",
    car: flags.Car = "f2000",
    assignments: flags.Set = None,
    opponents: flags.Opponents = 0,
    laps: Annotated[
        int | None, flags.number(1, 100, "Counted laps in a block; 3 by default.")
    ] = None,
    cue: Annotated[
        list[str] | None, flags.option("CUE", "Let only this be heard when on. Repeats.")
    ] = None,
    hide_lap_times: Annotated[bool, flags.switch("--hide-lap-times", "From the driver.")] = False,
    alone: Annotated[
        bool, flags.switch("--alone", "For one person: seven random pairs of blocks.")
    ] = False,
    effect_s: Annotated[
        float, flags.number(0.01, 100, "The effect that you want to be able to find.")
    ] = 0.5,
    lap_sd_s: Annotated[float, flags.number(0.001, 20, "How much one driver's laps vary.")] = 1.0,
    response_sd_s: Annotated[
        float, flags.number(0, 20, "How much drivers differ in the effect.")
    ] = 0.4,
    seed: Annotated[int | None, flags.number(0, 2**31, "Of the allocation; else random.")] = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Write a protocol and an allocation list, and say how many drivers are needed."""
    from audio.spec import CUES
    from rig.base.documents import parse_assignments
    from rig.study.folder import PROTOCOL, Study, study_folder
    from rig.study.statistics import drivers_needed

    for word in set(cue or ()) - set(CUES):
        raise InputError(f"--cue {word}", "is not a cue", suggest(word, CUES))
    scenario = setup.scenario_from(track, car, assignments, opponents=opponents)
    choices = {
        "title": Path(name).name,
        "laps": laps,
        "cues": cue or None,
        "times": not hide_lap_times,
        "seed": seed,
    }
    changed = {key.lower() for key in parse_assignments(assignments or [])}
    choices |= {aid: on for aid, on in scenario.car.aids if f"aids.{aid}" in changed}
    study = Study.create(out or study_folder(name), scenario, alone, **choices)
    needed = (
        1
        if alone
        else drivers_needed(
            effect_s, lap_sd_s, response_sd_s, 2 * study.protocol.design.laps_in_block
        )
    )
    study.write_allocation(1 if alone else min(max(2 * needed, 40), 10_000))
    power = (
        f"To find {effect_s:g} s with 80 % power you need {needed} drivers, if laps vary by "
        f"{lap_sd_s:g} s and responses by {response_sd_s:g} s.\n"
    )
    words = (
        f"Read and edit {study.folder / PROTOCOL}\n{power * (not alone)}Then, "
        f"for each driver: rig study run {out or name}"
    )
    output.report(as_json, {"study": str(study.folder), "drivers_needed": needed}, words)


@app.command()
def run(
    name: Name,
    driver: Annotated[
        str | None, flags.option("CODE", "A new code, or one to resume; else one is made.")
    ] = None,
    place: Annotated[
        int | None, flags.number(1, 10_000, "In the allocation; by default, the first free.")
    ] = None,
    autopilot: Annotated[
        bool, flags.switch("--autopilot", "A dry run, labelled as simulated.")
    ] = False,
    headless: Annotated[
        bool, flags.switch("--headless", "With --autopilot: no rig, and flat out.")
    ] = False,
    profile: flags.Profile = None,
    offscreen: flags.Offscreen = False,
    size: flags.Size = "1280x720",
    quality: flags.Quality = None,
    as_json: flags.Json = False,
) -> None:
    """Take one driver through the study, or resume."""
    from rig.study.folder import Study
    from rig.study.procedure import Procedure

    if (headless or offscreen) and not autopilot:
        raise InputError(
            "--headless" if headless else "--offscreen",
            "leaves a person nothing to see",
            "Add --autopilot.",
        )
    study = Study(name)
    rig_parts = None if headless else _rig_parts(profile, size, offscreen, quality)
    procedure = Procedure(study, study.enrol(driver, autopilot, place))
    notice(f"Driver {procedure.progress.code}, in place {procedure.progress.place}.")
    if rig_parts and not procedure.progress.finished:
        from rig.view.launch import run_rig
        from rig.view.study_session import StudySession

        run_rig(lambda: StudySession(procedure), *rig_parts)
    elif headless:
        procedure.run_headless()
    done = procedure.progress
    resume = f"Resume with: rig study run {name} --driver {done.code}"
    output.report(
        as_json, _standing(done), f"Driver {done.code} has finished." if done.finished else resume
    )


def _rig_parts(
    profile: str | None, size: str, offscreen: bool, quality: str | None
) -> tuple[Any, ...]:
    """Checked before a driver is given a place."""
    from calibration.library import load_profile
    from rig.view.launch import need_display

    screen = setup.screen_from(size, offscreen)
    need_display(screen, "For a dry run, add --autopilot with --offscreen or --headless.")
    return setup.settings_from("on", quality), screen, load_profile(profile) if profile else None


def _standing(driver: Any) -> dict[str, Any]:
    blocks = {
        "blocks_done": driver.blocks_done,
        "blocks": len(driver.sequence),
        "finished": driver.finished,
    }
    return {
        "driver": driver.code,
        "place": driver.place,
        "sequence": driver.sequence,
        **blocks,
        "simulated": driver.simulated,
    }


@app.command()
def status(name: Name, as_json: flags.Json = False) -> None:
    """Who has done how much. It shows no result, so that it cannot sway when you stop."""
    from rig.study.folder import Study

    study = Study(name)
    drivers = [_standing(driver) for driver in study.drivers()]
    if drivers and not as_json:
        rows = (
            (
                d["place"],
                d["driver"],
                d["sequence"],
                f"{d['blocks_done']} of {d['blocks']}",
                "simulated" * d["simulated"],
            )
            for d in drivers
        )
        output.print_table((">Place", "Driver", "Order (A is on)", ">Blocks", ""), rows)
    words = f"{sum(d['finished'] for d in drivers)} of {len(drivers)} drivers have finished."
    output.report(as_json, {"study": str(study.folder), "drivers": drivers}, words)


@app.command()
def withdraw(
    name: Name,
    code: Annotated[str, typer.Argument(help="The driver's code.")],
    yes: Annotated[bool, flags.switch("--yes", "Delete without asking.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Delete a driver's data, and give the place to the next."""
    from rig.study.folder import Study

    study = Study(name)
    driver = study.find(code)
    confirm(f"delete all of driver {driver.code}'s data", yes)
    study.withdraw(driver)
    words = (
        f"Driver {driver.code} is withdrawn, and place {driver.place} is "
        "free. Delete any reports made elsewhere."
    )
    output.report(as_json, {"withdrawn": driver.code, "place": driver.place}, words)


@app.command()
def report(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="STUDY...|LAPS.csv", help="Folders of one protocol, or a table."),
    ],
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """The effect of sound on lap time, as a page and tidy tables."""
    from rig.base import folders
    from rig.report.study import write_study_report
    from rig.study.analysis import Analysis
    from rig.study.dataset import from_studies, from_table
    from rig.study.folder import Study

    first = Path(sources[0])
    is_table = first.suffix.lower() in (".csv", ".tsv", ".txt") or (
        first.is_file() and first.suffix != ".toml"
    )
    if is_table and len(sources) > 1:
        raise InputError(sources[1], "follows a table", "Give one table, or any number of studies.")
    analysis = Analysis(
        from_table(first) if is_table else from_studies([Study(one) for one in sources])
    )
    own = (
        folders.dated("reports", first.stem) if is_table else Path(analysis.data.source) / "report"
    )
    if (
        is_table
        and out
        and first.resolve() in {(out / name).resolve() for name in ("laps.csv", "effects.csv")}
    ):
        raise InputError(f"--out {out}", f"would overwrite {first}", "Name another folder.")
    page = write_study_report(analysis, out or own)
    output.report(
        as_json,
        analysis.as_json() | {"report": str(page)},
        "\n".join([analysis.verdict, *analysis.changes(), f"Report: {page}"]),
    )
