"""`rig lab`."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rig.base.errors import InputError
from rig.cli import flags, loading
from rig.cli.printing import print_table, report

app = typer.Typer(help="Physics labs: bodies in free flight.", no_args_is_help=True)
Headless = Annotated[bool, flags.switch("--headless", "Print the result, and open no window.")]


@app.command()
def projectile(
    speed_mps: Annotated[float, flags.number(0, 10_000, "At launch.")] = 20,
    angle_deg: Annotated[float, flags.number(-90, 90, "Above the level.")] = 45,
    height_m: Annotated[float, flags.number(0, 100_000, "Of the launch.")] = 0,
    wind_mps: Annotated[float, flags.number(-200, 200, "Positive from behind.")] = 0,
    linear_drag: Annotated[float, flags.number(0, 100, "c, in a = −c·v.")] = 0,
    quadratic_drag: Annotated[float, flags.number(0, 100, "k, in a = −k·|v|·v.")] = 0,
    method: Annotated[
        Literal["euler", "semi-implicit", "verlet"], typer.Option(help="Of integration.")
    ] = "verlet",
    step_s: Annotated[
        float | None, flags.number(1e-6, 100, "By default, short enough for 0.1 %.")
    ] = None,
    gravity_mps2: Annotated[float, flags.number(0.1, 100, "The pull of gravity.")] = 9.8,
    first_below_ground: Annotated[
        bool, flags.switch("--first-below-ground", "End there, uninterpolated.")
    ] = False,
    path: Annotated[bool, flags.switch("--path", "Print every step.")] = False,
    table: Annotated[
        bool, flags.switch("--table", "Print a published lab table beside our figures.")
    ] = False,
    out: Annotated[
        Path | None, flags.option("FOLDER", "Write a page, with each method's convergence.")
    ] = None,
    headless: Headless = False,
    seconds: flags.Seconds = None,
    audio: flags.Audio = None,
    offscreen: flags.Offscreen = False,
    size: flags.Size = "1280x720",
    screenshot: flags.Screenshot = None,
    as_json: flags.Json = False,
) -> None:
    """Fly a projectile with drag, against the exact arc."""
    from rig.lab.projectile import Shot, fly

    given = locals()
    shot = Shot.model_validate({name: given[name] for name in Shot.model_fields})
    flight, data = fly(shot), dict[str, Any]()
    if not (headless or path or table):

        def make() -> Any:
            from rig.lab.projectile_view import ProjectileLab

            return ProjectileLab(shot)

        lab = _show(make, audio, size, offscreen, screenshot, seconds)
        shot, flight = lab.shot, lab.flight
    words = (
        f"Range {flight.range_m:z.3f} m, apex {flight.apex_m:z.3f} m, time {flight.time_s:.3f} s."
    )
    if path:
        data["path"] = [
            (min(n * flight.step_s, flight.time_s), at.real, at.imag)
            for n, at in enumerate(flight.path)
        ]
        words = "\n".join(
            [
                "time_s,x_m,y_m",
                *("{:.6g},{:.6g},{:.6g}".format(*row) for row in data["path"]),
                f"# {words}",
            ]
        )
    if table or out:
        from rig.lab import checks, reports
    if out:
        data["report"] = str(out / "report.html")
        reports.write_projectile_report(
            shot, flight, words.rpartition("# ")[2], out / "report.html"
        )
        words += f"\nReport: {data['report']}"
    if table:
        data["table"] = [row._asdict() for row in checks.published_table()]
        words = checks.TABLE_NOTE
        if not as_json:
            print_table(reports.TABLE_HEADINGS, reports.table_rows())
    report(
        as_json,
        {"range_m": flight.range_m, "apex_m": flight.apex_m, "time_s": flight.time_s} | data,
        words,
    )


@app.command()
def skydive(
    file: Annotated[
        Path | None, flags.option("FILE", "Your own aircraft, divers, canopies and drop zone.")
    ] = None,
    mass_kg: Annotated[
        float | None, flags.number(0.001, 1e6, "In place of the first diver's.")
    ] = None,
    drag_kg_per_m: Annotated[
        float | None, flags.number(0, 1e4, "In place of the first diver's.")
    ] = None,
    seconds: Annotated[
        float | None, flags.number(0, 1e6, "Headless, a plain fall from rest; else, when to close.")
    ] = None,
    static_line: Annotated[
        bool, flags.switch("--static-line", "It opens the main at the exit.")
    ] = False,
    no_opener: Annotated[
        bool, flags.switch("--no-opener", "Leave the automatic opener behind.")
    ] = False,
    exit_order: Annotated[
        bool, flags.switch("--exit-order", "Study the divers' separation, headless.")
    ] = False,
    ripcord: Annotated[
        bool, flags.switch("--ripcord", "The game: land soonest, and safely.")
    ] = False,
    pull_m: Annotated[float | None, flags.number(0, 12_000, "Headless, where to pull.")] = None,
    imperial: Annotated[bool, flags.switch("--imperial", "Instruments in feet and mph.")] = False,
    seed: flags.Seed = 0,
    out: flags.Out = None,
    headless: Headless = False,
    audio: flags.Audio = None,
    offscreen: flags.Offscreen = False,
    size: flags.Size = "1280x720",
    screenshot: flags.Screenshot = None,
    as_json: flags.Json = False,
) -> None:
    """Make a parachute jump. It is a physics lab, and not training for real jumps."""
    from rig.base.documents import check_document
    from rig.lab.jump import Jump, fall
    from rig.lab.jump_spec import JumpSpec, load_jump

    if exit_order and ripcord:
        raise InputError("--ripcord", "cannot go with --exit-order", "Choose one.")
    if out and not exit_order:
        raise InputError("--out", "has nothing to write", "Add --exit-order, or leave it out.")
    spec, seeds = load_jump(file), itertools.count(seed)
    given = {"mass_kg": mass_kg, "drag_kg_per_m": drag_kg_per_m, "pull_m": pull_m}
    diver = spec.divers[0].model_copy(
        update={key: value for key, value in given.items() if value is not None}
    )
    if headless and seconds is not None and not (exit_order or ripcord):
        fallen_m, speed_mps = fall(diver.mass_kg, diver.drag_kg_per_m, seconds)
        words = f"Fell {fallen_m:.1f} m in {seconds:g} s, and reached {speed_mps:.1f} m/s."
        return report(as_json, {"fallen_m": fallen_m, "speed_mps": speed_mps}, words)
    spec = check_document(
        dict(spec) | {"divers": [dict(diver), *spec.divers[1:]]}, JumpSpec, "the flags"
    )
    if exit_order:
        return _exit_order(spec, out, as_json)

    def new_jump() -> Jump:
        return Jump(spec, diver, next(seeds), static_line, not no_opener)

    def make() -> Any:
        from rig.lab.skydive_view import RipcordLab, SkydiveLab

        return RipcordLab(imperial) if ripcord else SkydiveLab(new_jump, imperial)

    lab = None if headless else _show(make, audio, size, offscreen, screenshot, seconds)
    if ripcord:
        return _ripcord(lab and lab.game, pull_m, as_json)
    jump = lab.jump if lab else new_jump()
    while headless and jump.stage != "landed":
        jump.fly_by_the_book()
    events = [dict(zip(("time_s", "altitude_m", "event"), event)) for event in jump.events]
    landed = jump.stage == "landed"
    data = {
        "fallen_m": spec.aircraft.altitude_m - jump.altitude_m,
        "speed_mps": -float(jump.velocity_mps[2]),
        "time_s": jump.time_s,
    }
    lines = ["{:6.1f} s {:z6.0f} m  {}".format(*event) for event in jump.events]
    words = "\n".join(lines)
    if landed:
        words += f", at {jump.landing_mps:.1f} m/s"
        words += f"\nScore: {jump.score}, {jump.miss_m:.0f} m from the target"
    ending = {key: getattr(jump, key) if landed else None for key in ("outcome", "miss_m", "score")}
    return report(as_json, data | ending | {"events": events}, words)


def _exit_order(spec: Any, out: Path | None, as_json: bool) -> None:
    from rig.base import folders
    from rig.lab import reports
    from rig.lab.exit_order import separations

    found = separations(spec)
    page = (out or folders.dated("reports", "exit order")) / "report.html"
    reports.write_exit_order_report(found, page)
    if not as_json:
        print_table(reports.ORDER_HEADINGS, reports.order_rows(found))
    report(
        as_json,
        {"separations": [one._asdict() for one in found], "report": str(page)},
        f"Report: {page}",
    )


def _ripcord(played: Any, pull_m: float | None, as_json: bool) -> None:
    """Reports the ripcord game. Only a game played by hand can set the record."""
    from rig.lab import ripcord

    data: dict[str, Any] = {"record_s": ripcord.keep_record()}
    if not played:
        data["pull_m"] = ripcord.lowest_safe_pull_m() if pull_m is None else pull_m
    game = played or ripcord.play(data["pull_m"])
    words = f"Pulled at {data['pull_m']:.1f} m. " if not played else ""
    words += (
        f"{'Safe' if game.safe else 'Not safely down'}: "
        f"{game.down_mps:.2f} m/s, after {game.time_s:.2f} s."
    )
    report(
        as_json,
        data | {"time_s": game.time_s, "speed_mps": game.down_mps, "safe": game.safe},
        words,
    )


def _show(
    make: Callable[[], Any],
    audio: str | None,
    size: str,
    offscreen: bool,
    screenshot: Path | None,
    seconds: float | None,
) -> Any:
    from rig.view.launch import open_window

    sound = loading.settings_from(audio).audio
    with open_window(loading.screen_from(size, offscreen, screenshot), "Add --headless.") as window:
        from rig.lab.window_loop import run_lab

        lab = make()
        run_lab(lab, window, sound, seconds, screenshot)
    return lab
