"""`rig track`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.base.errors import InputError
from rig.cli import flags, setup
from rig.cli.output import print_json, print_table, report, say

if TYPE_CHECKING:
    from track.spec import TrackSpec

app = typer.Typer(help="List, examine, import and download circuits.", no_args_is_help=True)
Replace = Annotated[bool, flags.switch("--replace", "Overwrite a different track of that name.")]


@app.command("list")
def list_tracks(as_json: flags.Json = False) -> None:
    """The tracks that --track knows by name."""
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
    picture: Annotated[
        Path | None, flags.option("FILE", "Also draw the map as .png.", "--map")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """A track's length, corners, ideal lap and map."""
    from rig.report.track_map import braille_map, save_map
    from rig.runs.laps import lap_clock
    from rig.world.corner_table import corner_table

    flags.check_suffix(picture, ".png")
    scenario = setup.scenario_from(name or track, car, assignments)
    circuit = scenario.circuit
    corners = corner_table(scenario)
    ideal_s = scenario.ideal_lap_s()
    if picture:
        save_map(scenario, corners, picture)
    if as_json:
        figures = {
            "length_m": circuit.length_m,
            "ideal_lap_s": ideal_s,
            "credit": circuit.spec.credit,
        }
        return print_json(
            {"name": circuit.spec.name, **figures, "corners": [c._asdict() for c in corners]}
        )
    say(f"{circuit.spec.name}: {circuit.length_m:,.0f} m, {len(corners)} corners")
    say(f"Ideal lap for the {scenario.car.name}: {lap_clock(ideal_s)}\n{circuit.spec.credit}")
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
    file: Annotated[Path, typer.Argument(help="A centre line: CSV, GeoJSON or GPX.")],
    name: Annotated[str | None, flags.option("TEXT", "By default, the file's own.")] = None,
    circuit: Annotated[
        str | None, flags.option("NAME|NUMBER", "Which, if the file holds many.")
    ] = None,
    width: Annotated[
        float | None, flags.number(1, 100, "In metres; else the file's, or 12.")
    ] = None,
    scale: Annotated[float, flags.number(1e-4, 1e4, "Multiplies every length in the file.")] = 1,
    reverse: Annotated[bool, flags.switch("--reverse", "Drive it the other way round.")] = False,
    replace: Replace = False,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> None:
    """Add a circuit to your tracks."""
    from track.importers import import_track

    spec = import_track(file, circuit=circuit, width_m=width, scale=scale, reverse=reverse)
    title = name or spec.name + " reversed" * reverse
    _keep(spec.model_copy(update={"name": title}), file, out, replace, as_json)


@app.command()
def get(
    name: Annotated[str, typer.Argument(help="Such as monza, spa or suzuka.")],
    source: Annotated[
        str | None, flags.option("URL", "A mirror of the database's tracks folder.")
    ] = None,
    replace: Replace = False,
    as_json: flags.Json = False,
) -> None:
    """Download a real circuit from TU Munich's racetrack database, and keep a copy."""
    from track.download import fetch_track

    _keep(fetch_track(name, source, again=replace), name, None, replace, as_json)


def _keep(spec: TrackSpec, source: object, out: Path | None, replace: bool, as_json: bool) -> None:
    from rig.base import folders
    from rig.base.files import read_text, write_atomically
    from rig.world.car import DEFAULT_CAR, load_car
    from rig.world.scenario import Scenario
    from track.circuit import build_circuit, track_text

    circuit = build_circuit(spec, source)
    name = folders.slug(spec.name)
    text = track_text(spec)
    Scenario(load_car(DEFAULT_CAR), circuit).check()
    path = (out or folders.home() / "tracks") / f"{name}.toml"
    rival = path if out else folders.catalogue("tracks").get(name, path)
    if rival.exists() and not replace and read_text(rival, limit_mb=64) != text:
        hint = "Add --replace, or use another --name."
        raise InputError(rival, "already holds a different track", hint)
    write_atomically(path, text)
    data = {"name": name, "file": str(path), "length_m": circuit.length_m, "credit": spec.credit}
    words = (
        f"{spec.name}: {circuit.length_m:,.0f} m, kept in {path}\nDrive "
        f"it with --track {path if out else name}"
    )
    report(as_json, data, f"{spec.credit}\n{words}".lstrip())
