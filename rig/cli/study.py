"""`rig study`."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rig.base.errors import InputError, notice, suggest
from rig.base.ownership import made_from, refuse_input
from rig.base.shell import for_shell, own_command
from rig.base.version import VERSION
from rig.cli import flags, loading, printing

if TYPE_CHECKING:
    from rig.study.design.power import Guesses
    from rig.study.folder import Study
    from rig.study.templates import Template
    from rig.world.car import CarSpec

app = typer.Typer(help="Compare driving under different conditions.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="STUDY", help="A study's name, or its folder.")]
_TEMPLATES = (
    "sound, cues, force, stereo, delay, slide, rival, detection, speed-keeping, speed-production, "
    "following or take-over"
)


@app.command()
def new(
    name: Annotated[
        str, typer.Argument(metavar="STUDY", help="A name, or a folder's path.")
    ] = "study",
    template: Annotated[
        str, flags.option("NAME", f"{_TEMPLATES}. The last four use the saloon on the motorway.")
    ] = "sound",
    track: flags.Track = "",
    car: flags.Car = "",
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
    group: Annotated[
        list[str] | None, flags.option("NAME", "A group that drivers come in. Repeats.")
    ] = None,
    between: Annotated[
        bool, flags.switch("--between", "Draw each driver to just one condition.")
    ] = False,
    effect_s: Annotated[
        float | None, flags.number(0.001, 100, "The effect that you want to find; 0.5 for laps.")
    ] = None,
    lap_sd_s: Annotated[
        float | None, flags.number(0.001, 20, "How much one driver varies; 1 for laps.")
    ] = None,
    response_sd_s: Annotated[
        float | None, flags.number(0, 20, "How much drivers differ in the effect; 0.4 for laps.")
    ] = None,
    driver_sd_s: Annotated[
        float | None,
        flags.number(0.001, 1000, "With --between: how much drivers differ; 2 for laps."),
    ] = None,
    seed: Annotated[int | None, flags.number(0, 2**31, "Of the allocation; else random.")] = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Write a protocol and an allocation list, and say how many drivers are needed."""
    from audio.spec import DRY_CUES
    from rig.base.documents import parse_assignments
    from rig.study.folder import PROTOCOL, study_folder
    from rig.study.templates import create_study

    question = _template(template := template.lower())
    if laps and question.is_task:
        hint = "Edit [block] or [[trials]] in its protocol."
        raise InputError("--laps", f"does not suit --template {template}, which has none", hint)
    flags.check_choices("--cue", cue, DRY_CUES, "cue")
    if cue and question.names_its_cues:
        raise InputError("--cue", f"does not suit --template {template}", "Edit its protocol.")
    if set(cue or ()) == {"rivals"} and not (opponents or question.opponents):
        problem = "would compare silence with silence, as there are no rivals"
        raise InputError("--cue rivals", problem, "Add --opponents.")
    if alone and question.conditions > 2:
        raise InputError("--alone", "is for two conditions", "Choose another --template.")
    if alone and (group or between):
        raise InputError("--alone", "leaves no groups to compare", "Leave it out.")
    if driver_sd_s and not between:
        raise InputError(
            "--driver-sd-s", "has no use where each does every condition", "Add --between."
        )
    track, car = track or question.track, car or question.car
    scenario = loading.scenario_from(track, car, assignments, opponents=opponents)
    choices: dict[str, Any] = {"title": Path(name).name, "laps": laps, "cues": cue or None}
    choices |= {"times": not hide_lap_times, "seed": seed, "groups": group or None}
    choices |= {"between": "conditions", "rounds": 2} if between else {}
    changed = {key.lower() for key in parse_assignments(assignments or [])}
    choices |= {aid: on for aid, on in scenario.car.aids if alone or f"aids.{aid}" in changed}
    given = {"effect": effect_s, "lap_sd": lap_sd_s, "response_sd": response_sd_s}
    given |= {"driver_sd": driver_sd_s}
    guesses = question.guesses._replace(**{k: v for k, v in given.items() if v is not None})
    folder = out or study_folder(name)
    study = create_study(folder, scenario, template, alone, guesses, **choices)
    needed = study.protocol.analysis.planned_drivers
    lines = [f"Read and edit {folder / PROTOCOL}", _about_aids(study, scenario.car)]
    lines += [] if alone else [_about_power(study, question, guesses)]
    command = (
        f"{own_command()} study run {for_shell(out or name)}{' --group NAME' if group else ''}"
    )
    lines.append(f"Then{'' if alone else ', for each driver'}: {command}")
    data = {
        "study": str(folder),
        "drivers_needed": needed,
        "aids": study.protocol.aids.model_dump(),
    }
    printing.report(as_json, data, "\n".join(lines))


def _about_aids(study: "Study", own: "CarSpec") -> str:
    from rig.world.car import aids_in_words

    words = f"The car has {aids_in_words(study.car)}."
    if any(getattr(own.aids, aid) and not on for aid, on in study.protocol.aids):
        words += (
            " The protocol switches off aids that the car has, as they would act on what the "
            "tyres' sound tells of. Drivers are told. To keep them, edit [aids]."
        )
    return words


def _about_power(study: "Study", question: "Template", guesses: "Guesses") -> str:
    protocol, unit = study.protocol, question.unit
    what = "laps" if question.outcome == "lap_time" else "trials"
    what = "parts" if protocol.task and not protocol.trials else what
    spread = f"the effect varies between drivers by {guesses.response_sd:g}"
    if protocol.design.between:
        spread = f"drivers differ by {guesses.between_sd:g}"
    words = (
        f"To find {guesses.effect:g} {unit} with 80 % power you need "
        f"{protocol.analysis.planned_drivers} drivers, if {what} vary by {guesses.lap_sd:g} {unit} "
        f"and {spread} {unit}."
    )
    if protocol.design.groups and not protocol.design.between:
        words += " A difference of that size between the groups would take many more."
    return words


def _template(name: str) -> "Template":
    from rig.study.templates import TEMPLATES

    if name not in TEMPLATES:
        raise InputError(f"--template {name}", "is not one", suggest(name, TEMPLATES))
    return TEMPLATES[name]


@app.command()
def rehearse(
    name: Annotated[
        str | None, typer.Argument(metavar="[STUDY]", help="A study's name, or its folder.")
    ] = None,
    template: Annotated[str | None, flags.option("NAME", f"In its place: {_TEMPLATES}.")] = None,
    drivers: Annotated[
        int | None, flags.number(1, 200, "How many to simulate; 4, or more for groups.")
    ] = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Run simulated drivers through a copy of a study or a template, and report on them."""
    import tempfile

    from rig.base import folders
    from rig.study.folder import Study
    from rig.study.session import rehearsal
    from rig.study.templates import create_study

    if bool(name) == bool(template):
        raise InputError("rig study rehearse", "needs a study or --template", "Give one of them.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if template:
            question = _template(template := template.lower())
            scenario = loading.scenario_from(question.track, question.car, None)
            study = create_study(Path(scratch, template), scenario, template, seed=1)
            folder = out or folders.dated("reports", template)
        else:
            study = Study(name or "")
            study.refuse_faults()
            folder = out or study.folder / rehearsal.REHEARSAL
        copy = rehearsal.rehearse(study, drivers, Path(scratch, rehearsal.REHEARSAL))
        report([str(copy.folder)], out=folder, as_json=as_json)


@app.command()
def calibrate(
    reading_dba: Annotated[
        float | None, flags.number(30, 130, "The meter's reading, in place of playing and asking.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Play a noise for a sound level meter, so that studies know their levels in dB(A)."""
    from datetime import date

    from rig.sound.levels import noise_level_db
    from rig.study.session.dose import CALIBRATION_NOISE_DB, Calibration, save_calibration

    audio = loading.settings_from("on").audio
    reading_dba = reading_dba or _ask_the_meter(audio, CALIBRATION_NOISE_DB)
    full_scale_dba = round(reading_dba - noise_level_db(CALIBRATION_NOISE_DB, audio.headphones), 1)
    route: dict[str, Any] = {"device": audio.device, "headphones": audio.headphones}
    save_calibration(
        Calibration(**route, full_scale_dba=full_scale_dba, measured=str(date.today()))
    )
    words = (
        f"Full scale is {full_scale_dba:g} dB(A) on {audio.device or 'the default device'}, "
        f"mixed for {'headphones' if audio.headphones else 'speakers'}. Calibrate again if any "
        "volume control outside the rig is touched."
    )
    printing.report(as_json, route | {"full_scale_dba": full_scale_dba}, words)


def _ask_the_meter(audio: Any, noise_db: float) -> float:
    from audio.output import Output
    from audio.player import playing
    from rig.sound.levels import noise_alone

    Output.to_device(1, audio.device, audio.headphones).close()  # or a silence would be measured
    notice(
        "Hold an A-weighted meter where the driver's head will be, or seal it to one earpiece.\n"
        "Set the system's volume as it will stay; about 70 dB(A) leaves room either way."
    )
    with playing(lambda: audio, noise_alone(noise_db).__next__):
        notice("What does it read, in dB(A)?")
        while typed := sys.stdin.readline():
            with contextlib.suppress(ValueError):
                if 30 <= (reading_dba := float(typed.replace(",", "."))) <= 130:
                    return reading_dba
            notice("Type a number from 30 to 130.")
    raise InputError("the meter's reading", "was not typed", "Type it, or give --reading-dba.")


@app.command()
def run(
    name: Name,
    driver: Annotated[
        str | None, flags.option("CODE", "A new code, or one to resume; else one is made.")
    ] = None,
    place: Annotated[
        int | None, flags.number(1, 10_000, "In the allocation; by default, the first free.")
    ] = None,
    group: Annotated[
        str, flags.option("NAME", "A new driver's group, if the protocol lists any.")
    ] = "",
    autopilot: Annotated[
        bool, flags.switch("--autopilot", "A dry run, labelled as simulated.")
    ] = False,
    headless: Annotated[
        bool, flags.switch("--headless", "With --autopilot: no rig, and flat out.")
    ] = False,
    lsl: Annotated[
        bool, flags.switch("--lsl", "Send markers and channels to Lab Streaming Layer.")
    ] = False,
    profile: flags.Profile = None,
    offscreen: flags.Offscreen = False,
    size: flags.Size = "1280x720",
    quality: flags.Quality = None,
    vr: flags.Vr = False,
    stereo: flags.Stereo = False,
    as_json: flags.Json = False,
) -> None:
    """Take one driver through the study, or resume."""
    from rig.study.folder import Study
    from rig.study.session.dry_run import run_headless
    from rig.study.session.lsl import LslStreams
    from rig.study.session.procedure import Procedure

    if (headless or offscreen) and not autopilot:
        raise InputError(
            "--headless" if headless else "--offscreen",
            "leaves a person nothing to see",
            "Add --autopilot.",
        )
    if lsl and headless:
        raise InputError("--lsl", "needs real time", "Use --offscreen in place of --headless.")
    study = Study(name)
    rig_parts = None if headless else _rig_parts(profile, size, offscreen, quality, stereo, vr)
    if rig_parts and study.protocol.uses_stereo:
        _need_stereo(rig_parts[0].display, vr)
    streams = LslStreams() if lsl else None
    procedure = Procedure(study, study.enrol(driver, autopilot, place, group.lower()))
    notice(f"Driver {procedure.progress.code}, in place {procedure.progress.place}.")
    if others := sorted({v for one in study.drivers() for v in one.versions} - {VERSION}):
        notice(
            f"This study began in version {' and '.join(others)} of the rig, and this is {VERSION}."
        )
    try:
        if rig_parts and not procedure.progress.finished:
            from rig.view.launch import run_rig
            from rig.view.study_session import StudySession

            run_rig(lambda: StudySession(procedure, streams=streams), *rig_parts)
        elif headless:
            run_headless(procedure)
    finally:
        study.leave()
    done = procedure.progress
    words = f"Resume with: {own_command()} study run {for_shell(name)} --driver {done.code}"
    if procedure.declined:
        words = f"Driver {done.code} did not consent. Their record is deleted."
    elif done.stopped:
        words = f"The stop rule of {done.stopped} ended driver {done.code}'s study. Stay with them."
    elif done.finished:
        words = f"Driver {done.code} has finished."
    if faults := [fault for fault in done.faults if fault]:
        fate = ", and are left out" if study.protocol.leave_out.equipment_fault else ""
        notice(
            f"{len(faults)} of their {len(done.faults)} laps, parts or trials had a fault "
            f"({', '.join(dict.fromkeys(faults))}){fate}. Find the cause before the next driver."
        )
    printing.report(as_json, _standing(done), words)


def _rig_parts(
    profile: str | None, size: str, offscreen: bool, quality: str | None, stereo: bool, vr: bool
) -> tuple[Any, ...]:
    """Returns the settings, screen and profile, so that they fail before a place is given."""
    from calibration.profile_store import load_profile
    from rig.view.launch import need_display

    screen = loading.screen_from(size, offscreen, vr=vr)
    need_display(screen, "For a dry run, add --autopilot with --offscreen or --headless.")
    settings = loading.settings_from("on", quality, stereo=stereo, vr=vr)
    return settings, screen, load_profile(profile) if profile else None


def _need_stereo(display: Any, vr: bool) -> None:
    """Refuses a display on which stereo and flat would be alike."""
    if display.stereo == "off" and not vr:
        raise InputError("this study", "compares stereo with flat", "Add --vr or --stereo.")
    if not display.eyes_apart_mm:
        problem = "is 0, so stereo would be flat"
        raise InputError("settings.toml, display.eyes_apart_mm", problem, "Set it to about 63.")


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
        "stopped": bool(driver.stopped),
    }


@app.command()
def status(name: Name, as_json: flags.Json = False) -> None:
    """Show who has done how much. It gives no result, so that it cannot sway when you stop."""
    from rig.study.design.orders import LETTERS
    from rig.study.folder import Study

    study = Study(name)
    drivers: list[dict[str, Any]] = [
        _standing(driver) | {"group": study.protocol.allotment(driver.place).name or None}
        for driver in study.drivers()
    ]
    if drivers and not as_json:
        rows = (
            (
                d["place"],
                f"{d['driver']} ({d['group']})" if d["group"] else d["driver"],
                d["sequence"],
                f"{d['blocks_done']} of {d['blocks']}",
                "stopped by the stop rule"
                if d["stopped"]
                else "simulated"
                if d["simulated"]
                else "",
            )
            for d in drivers
        )
        printing.print_table((">Place", "Driver", "Order", ">Blocks", ""), rows)
        named = zip(LETTERS, study.protocol.named_conditions)
        printing.say(f"Under Order, {', '.join(f'{letter} is {name}' for letter, name in named)}.")
    gone = len(study.departures())
    words = f"{sum(d['finished'] for d in drivers)} of {len(drivers)} drivers have finished."
    words = words if drivers else "It has no drivers."
    if gone:
        words += f" Another {gone} declined or withdrew."
    if planned := study.protocol.analysis.planned_drivers:
        words += f" The protocol plans for {planned}."
    printing.report(
        as_json, {"study": str(study.folder), "drivers": drivers, "withdrawn": gone}, words
    )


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
    printing.confirm(
        f"delete driver {driver.code}'s data, and each report and export that holds it", yes
    )
    with contextlib.ExitStack() as stack:
        stack.callback(study.sitting_of(driver).release)
        left = study.withdraw(driver, "withdrew")
    words = (
        f"Driver {driver.code} is withdrawn, and place {driver.place} is free. Reports that "
        "held their laps are deleted too. Delete any copy that you have made outside the study."
    )
    data = {"withdrawn": driver.code, "place": driver.place, "kept": [*map(str, left)]}
    printing.report(as_json, data, words)


@app.command()
def report(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="STUDY...|LAPS.csv", help="Folders of one protocol, or a table."),
    ],
    outcome: Annotated[
        str | None, flags.option("COLUMN", "A table's column to compare, or a study's outcome.")
    ] = None,
    equivalence: Annotated[
        float | None, flags.number(1e-6, 1e6, "Test whether each difference is smaller than this.")
    ] = None,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Report how conditions or groups differ, as a page, a methods paragraph and tidy tables."""
    from rig.base import folders
    from rig.study import report_files
    from rig.study.analysis.dataset import from_studies
    from rig.study.analysis.lap_table import from_table
    from rig.study.analysis.results import Analysis
    from rig.study.folder import Study
    from rig.study.report import conclusion
    from rig.study.report.page import write_study_report

    first = Path(sources[0])
    is_table = first.suffix.lower() in (".csv", ".tsv", ".txt") or (
        first.is_file() and first.suffix != ".toml"
    )
    if is_table and len(sources) > 1:
        raise InputError(sources[1], "follows a table", "Give one table, or any number of studies.")
    studies = [] if is_table else [Study(one) for one in sources]
    data = from_table(first, outcome or "time_s") if is_table else from_studies(studies)
    analysis = Analysis(data, equivalence, "" if is_table else (outcome or "").lower())
    own = data.study and data.study.folder / report_files.FOLDER
    folder = out or own or folders.dated("reports", first.stem)
    drivers = [driver for study in studies for driver, _ in study.records()]
    for name in report_files.EVERY:
        refuse_input(folder / name)
    with made_from(*drivers or [first]):
        page = write_study_report(analysis, folder)
    found = conclusion.as_json(analysis)
    warnings = (f"Warning: {warning['text']}" for warning in found["warnings"])
    lines = found["conclusion"], conclusion.laps_left_out(analysis), *warnings, f"Report: {page}"
    words = "\n".join(filter(None, lines))
    printing.report(as_json, found | {"report": str(page)}, words)
