"""`rig track`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.base.errors import InputError, notice
from rig.base.shell import for_shell
from rig.cli import flags, loading
from rig.cli.printing import print_json, print_table, report, say

if TYPE_CHECKING:
    from rig.simulation.scenario import Scenario
    from track.circuit import Circuit
    from track.spec import TrackSpec

app = typer.Typer(help="List, examine, import and download circuits.", no_args_is_help=True)
Replace = Annotated[bool, flags.switch("--replace", "Overwrite a different track of that name.")]


@app.command("list")
def list_tracks(as_json: flags.Json = False) -> None:
    """List the tracks that --track knows by name."""
    from rig.base import folders

    tracks = [
        {"name": name, "file": str(path)}
        for name, path in sorted(folders.catalogue("tracks").items())
    ]
    if as_json:
        return print_json({"tracks": tracks})
    print_table(("Name", "File"), (list(track.values()) for track in tracks))
    return say(
        "`rig track get NAME` downloads a real circuit, and `rig track import` reads your own."
    )


@app.command()
def info(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME|FILE]", help="As for --track.")
    ] = None,
    track: flags.Track = "highmoor",
    car: flags.Car = "f2000",
    assignments: flags.Set = None,
    set_up: flags.SetUp = None,
    picture: Annotated[
        Path | None, flags.option("FILE", "Also draw the map as .png.", "--map")
    ] = None,
    kerbs: flags.Kerbs = False,
    as_json: flags.Json = False,
) -> None:
    """Show a track's length, corners, ideal lap and map."""
    from rig.base.words import plural
    from rig.planning.corner_table import corner_table
    from rig.report.track_map import braille_map, save_map
    from rig.runs.laps import lap_clock
    from rig.simulation.scenario import Scenario
    from rig.world.car import DEFAULT_CAR
    from track.circuit import load_circuit
    from track.stations import climb_m

    flags.check_suffix(picture, ".png")
    circuit = load_circuit(name or track)
    scenario = Scenario(loading.set_up_car(car, assignments, set_up, circuit.spec.name), circuit)
    if picture or assignments or car != DEFAULT_CAR:
        scenario.check()
    corners, ideal_s = (
        (corner_table(scenario.planner), scenario.planner.for_ideal_laps(kerbs).ideal.time_s)
        if _fits(scenario)
        else ([], None)
    )
    climbs_m = climb_m(circuit.lap_road)
    least_width_m = float(circuit.lap_road["edge_m"].sum(axis=1).min())
    if picture:
        save_map(scenario, corners, picture)
    if as_json:
        figures = {
            "length_m": circuit.length_m,
            "is_loop": circuit.ends.is_loop,
            "ideal_lap_s": ideal_s,
            "climb_m": climbs_m,
            "least_width_m": least_width_m,
            "credit": circuit.spec.credit,
        }
        return print_json(
            {"name": circuit.spec.name, **figures, "corners": [c._asdict() for c in corners]}
        )
    way = "" if circuit.ends.is_loop else " from start to finish"
    say(f"{circuit.spec.name}: {circuit.length_m:,.0f} m{way}, {plural(len(corners), 'corner')}")
    say(f"It climbs {climbs_m:.0f} m, and is {least_width_m:.1f} m wide at the least.")
    if ideal_s:
        where = ", on the kerbs" if kerbs else ""
        say(f"Ideal lap for the {scenario.car.name}{where}: {lap_clock(ideal_s)}")
    say(circuit.spec.credit)
    say(braille_map(circuit.road, corners))
    return print_table(
        (">Corner", "", ">At (m)", ">Radius (m)", ">km/h"),
        (
            (c.number, c.side, f"{c.apex_m:.0f}", f"{c.radius_m:.0f}", f"{c.speed_mps * 3.6:.0f}")
            for c in corners
        ),
    )


@app.command("import")
def import_file(
    file: Annotated[
        Path,
        typer.Argument(
            help="A table, a log, a run or a map: CSV, VBO, .ld, GPX, KML, GeoJSON or OSM."
        ),
    ],
    name: Annotated[str | None, flags.option("TEXT", "By default, the file's own.")] = None,
    circuit: Annotated[
        str | None, flags.option("NAME|NUMBER", "Which, if the file holds many.")
    ] = None,
    width: Annotated[
        float | None, flags.number(1, 100, "In metres; else the file's, or one that fits.")
    ] = None,
    scale: Annotated[
        float | None, flags.number(1e-4, 1e4, "Multiplies every length in the file.")
    ] = None,
    reverse: Annotated[bool, flags.switch("--reverse", "Drive it the other way round.")] = False,
    is_open: Annotated[
        bool, flags.switch("--open", "It has two ends, as a hill climb or a straight does.")
    ] = False,
    start_m: Annotated[
        float | None, flags.number(-1e5, 1e5, "Move the start line so far along the lap.")
    ] = None,
    finish_m: Annotated[
        float | None, flags.number(0, 1e6, "End an open road so far along the file's line.")
    ] = None,
    driven_line: Annotated[
        bool, flags.switch("--driven-line", "The points are a car's path. Lay a road around it.")
    ] = False,
    heights: Annotated[
        Path | None, flags.option("LOG", "Take this lap's heights, DRS zones and start line.")
    ] = None,
    channels: flags.Channels = None,
    theme: flags.Theme = None,
    picture: Annotated[
        Path | None,
        flags.option("FILE", "Draw the result over the file's points, as .png.", "--map"),
    ] = None,
    replace: Replace = False,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Add a circuit to your tracks."""
    from track.circuit import build_circuit, with_theme
    from track.importing import Choices, import_survey, import_track

    flags.check_suffix(picture, ".png")
    overrides = loading.channel_map(channels)
    choices = Choices(
        circuit=circuit,
        width_m=width,
        scale=scale,
        reverse=reverse,
        driven_line=driven_line,
        heights=heights,
        may_refuse_scale=True,
        channels=overrides,
        open=is_open,
        start_m=start_m,
        finish_m=finish_m,
    )
    if file.is_dir():
        from rig.logs.log import open_log
        from track.importing.logged import survey_of

        spec, raw = import_survey(survey_of(open_log(file), file), file, choices)
    else:
        spec, raw = import_track(file, choices)
    name = name or (f"{spec.name} reversed" if reverse else spec.name)
    spec = spec.model_copy(update={"name": name})
    built = build_circuit(with_theme(spec, theme), file)
    path = _place_for(built.spec, out, replace)
    if picture:
        from rig.report.track_map import save_import_map

        save_import_map(built, raw, picture)
    _keep(built, path, bool(out), as_json)


@app.command()
def get(
    name: Annotated[str, typer.Argument(help="Such as spa, mount-panorama or las-vegas.")],
    source: Annotated[
        str | None, flags.option("URL", "A mirror of the database's tracks folder.")
    ] = None,
    theme: flags.Theme = None,
    replace: Replace = False,
    as_json: flags.Json = False,
) -> None:
    """Download a real circuit that TU Munich has published, and keep a copy."""
    from track.circuit import build_circuit, with_theme
    from track.download import fetch_track

    spec = with_theme(fetch_track(name, source, again=replace), theme)
    _keep(build_circuit(spec, name), _place_for(spec, None, replace), False, as_json)


def _fits(scenario: Scenario) -> bool:
    """Returns whether the car fits the circuit. One that is too small may be meant for a kart."""
    try:
        scenario.check()
    except InputError as error:
        notice(f"{error} Or drive it with a smaller --car.")
        return False
    return True


def _is_same(path: Path, spec: TrackSpec) -> bool:
    """Returns whether a file holds the same road, so that importing it again loses nothing."""
    from rig.base.documents import read_document
    from track.spec import TrackSpec

    try:
        kept = read_document(path, TrackSpec)
    except InputError:
        return False
    return kept in (
        spec,
        spec.model_copy(update={"scenery": TrackSpec.model_fields["scenery"].default}),
    )


def _place_for(spec: TrackSpec, out: Path | None, replace: bool) -> Path:
    """Returns a track's file. Another road of that name, which would be lost, needs `replace`."""
    from rig.base import folders, ownership

    name = folders.slug(spec.name)
    path = (out or folders.home() / "tracks") / f"{name}.toml"
    ownership.refuse_input(path)
    namesake = path if out else folders.catalogue("tracks").get(name, path)
    is_kept_aside = namesake == path and not ownership.is_own(path)
    if not (replace or is_kept_aside or _is_same(namesake, spec)):
        hint = "Add --replace, or use another --name."
        raise InputError(namesake, "already holds a different track", hint)
    return path


def _keep(circuit: Circuit, path: Path, is_found_by_path: bool, as_json: bool) -> None:
    from rig.base.files import write_atomically
    from rig.simulation.scenario import Scenario
    from rig.world.car import DEFAULT_CAR, load_car
    from track.circuit import track_text

    spec, name = circuit.spec, path.stem
    _fits(Scenario(load_car(DEFAULT_CAR), circuit))
    write_atomically(path, track_text(spec), updates=True)
    data = {"name": name, "file": str(path), "length_m": circuit.length_m, "credit": spec.credit}
    data["is_loop"] = circuit.ends.is_loop
    words = (
        f"{spec.name}: {circuit.length_m:,.0f} m, kept in {path}\nDrive "
        f"it with --track {for_shell(path if is_found_by_path else name)}"
    )
    report(as_json, data, f"{spec.credit}\n{words}".lstrip())
