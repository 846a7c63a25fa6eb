"""`rig` and `rig drive`."""

from typing import Annotated, Any, Literal

import typer

from rig.base.errors import InputError, notice
from rig.base.version import VERSION
from rig.cli import flags, loading
from rig.cli.flag_groups import ScenarioFlags
from rig.cli.links import ControllerFlags, TelemetryFlags, controller_from
from rig.cli.printing import fail_if, report_run
from rig.cli.quick_test import QuickTestCommand


def open_menu(
    context: typer.Context,
    version: Annotated[bool, flags.switch("--version", "Print the version.")] = False,
    vr: flags.Vr = False,
) -> None:
    """Apex Rig, a hardware-in-the-loop Formula 1 simulator. With no command, it opens the rig."""
    if version:
        print(VERSION)
        raise typer.Exit
    if context.invoked_subcommand and vr:
        raise InputError("--vr", "is in the wrong place", "Put it after the command's name.")
    if context.invoked_subcommand:
        return
    from rig.view.launch import Screen, run_rig
    from rig.view.window import has_display

    if not (vr or has_display()):
        _lap_without_a_display()
        return
    settings = loading.settings_from(vr=vr)

    def window_mode() -> Any:
        from rig.view.modes import MenuMode

        return MenuMode(settings.driving)

    summary, broken = run_rig(window_mode, settings, Screen(headset=vr))
    report_run(False, summary)
    fail_if(broken)


def _lap_without_a_display() -> None:
    from rig.base import folders
    from rig.cli.replay import replay
    from rig.runs.headless import run_laps
    from rig.settings import FIRST_TRACK

    notice(
        "There is no display, so the autopilot will drive one lap, as fast as it can be worked out."
    )
    outcome = run_laps(
        loading.scenario_from(FIRST_TRACK, "f2000", None, laps=1, autopilot=True), None
    )
    report_run(False, outcome.as_json())
    picture, run = folders.home() / "screenshot.png", str(outcome.folder)
    replay(run=run, screenshot=picture, at=12, camera="chase", telemetry=TelemetryFlags())


def drive(
    *,
    context: typer.Context,
    scenario: ScenarioFlags,
    out: flags.Out = None,
    resume: flags.Resume = None,
    audio: Annotated[
        Literal["on", "off", "alternate"] | None,
        typer.Option(help="By default, as last chosen. alternate tests whether it helps you."),
    ] = None,
    shakers: flags.Shakers = None,
    autopilot: Annotated[bool, flags.switch("--autopilot", "A simulated driver drives.")] = False,
    ghost: Annotated[str | None, flags.option("RUN|LOG", "Chase its best lap.")] = None,
    profile: flags.Profile = None,
    offscreen: flags.Offscreen = False,
    size: flags.Size = "1280x720",
    quality: flags.Quality = None,
    camera: flags.Camera = None,
    time_of_day: flags.TimeOfDay = None,
    vr: flags.Vr = False,
    stereo: flags.Stereo = False,
    screenshot: flags.Screenshot = None,
    telemetry: TelemetryFlags,
    controller: ControllerFlags,
    as_json: flags.Json = False,
) -> None:
    """Drive in real time, starting at once from the grid."""
    from calibration.profile_store import load_profile
    from rig.runs.manifest import refuse_used_folder
    from rig.view.launch import run_rig

    refuse_used_folder(out)
    screen = loading.screen_from(size, offscreen, screenshot, vr)
    sound = "on" if audio == "alternate" else audio
    settings = loading.settings_from(
        sound, quality, camera, telemetry, shakers, stereo, vr, time_of_day
    )
    external = controller_from(controller, scenario.seed)
    if resume is not None:
        others = {"autopilot": autopilot, "ghost": ghost, "audio": audio == "alternate"}
        loading.refuse_beside_resume(scenario, out=out, controller=external, **others)
    quick = QuickTestCommand(scenario, context, settings) if audio == "alternate" else None
    laps = scenario.laps or (3 if scenario.mode == "race" else None)

    def window_mode() -> Any:
        from rig.view.modes import DriveMode, ResumeMode

        if resume is not None:
            return ResumeMode(resume)
        controlled = bool(external and external.gives_commands)
        if quick:
            return quick.mode(loading.driven_scenario(quick.flags, laps, autopilot, controlled))
        return DriveMode(loading.driven_scenario(scenario, laps, autopilot, controlled), ghost)

    named = load_profile(profile) if profile else None
    summary, broken = run_rig(window_mode, settings, screen, named, out, external)
    summary |= {"screenshot": str(screenshot)} if screenshot else {}
    (quick.report if quick else report_run)(as_json, summary)
    fail_if(broken)
