"""Centre lines from CSV, GeoJSON and GPX."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from rig.base.documents import check_document
from rig.base.errors import InputError, suggest
from rig.base.files import read_text
from rig.base.records import Floats
from rig.base.tables import read_table
from track.centre_line import close_loop
from track.spec import TrackSpec

DEFAULT_WIDTH_M = 12.0
_LIMIT_MB = 64
_MOST_POINTS = 500_000
_ALIASES = {"x": "x_m", "y": "y_m", "width": "width_m"}
_EQUATOR_RADIUS_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 6.69438e-3  # WGS 84


class GeoLine(NamedTuple):
    """A line on the globe."""

    names: list[str]  # the first is the one to show
    degrees: list[Any]  # longitude and latitude


def import_track(
    path: Path,
    *,
    circuit: str | None = None,
    width_m: float | None = None,
    scale: float = 1.0,
    reverse: bool = False,
) -> TrackSpec:
    """`circuit` picks one of many. `width_m` takes the place of the file's widths."""
    name, suffix = path.stem, path.suffix.lower()
    if suffix == ".toml":
        raise InputError(path, "needs no import", "Give it to --track, or put it in your tracks/.")
    if suffix in (".geojson", ".json", ".gpx"):
        lines = list(_read_gpx(path) if suffix == ".gpx" else _read_geojson(path))
        line = _choose(lines, circuit, path)
        name, points = line.names[0], _project(line, path)
    else:
        points = _read_csv(path)
    if len(points) > _MOST_POINTS:
        raise InputError(path, f"has over {_MOST_POINTS:,} points", "Thin them to one a metre.")
    points = points * scale
    if width_m is not None or points.shape[1] == 2:
        half_m = np.full((len(points), 2), (width_m or DEFAULT_WIDTH_M) / 2)
        points = np.hstack([points[:, :2], half_m])
    points = close_loop(points, path)
    if reverse:
        points = np.roll(points[::-1, [0, 1, 3, 2]], 1, axis=0)
    data = {"name": name, "centre_line_m": points.round(4).tolist()}
    return check_document(data, TrackSpec, path)


def _read_csv(path: Path) -> Floats:
    sides = ("w_tr_right_m", "w_tr_left_m")
    table = read_table(path, ("x_m", "y_m"), (*sides, "width_m"), _ALIASES)
    columns = [table.numbers(name, -1e8, 1e8) for name in ("x_m", "y_m")]
    if missing := [name for name in sides if name not in table.cells]:
        if len(missing) == 1:
            raise InputError(path, f"has no column {missing[0]}", "Give both widths, or neither.")
        if "width_m" in table.cells:
            columns += [table.numbers("width_m", 0.01, 1e5) / 2] * 2
    else:
        columns += [table.numbers(name, 0.01, 1e5) for name in sides]
    return np.column_stack(columns)


def _read_geojson(path: Path) -> Iterator[GeoLine]:
    try:
        yield from _lines_in(json.loads(read_text(path, _LIMIT_MB)), [path.stem])
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg.lower()})"
        raise InputError(f"{path}, line {error.lineno}", problem, "Export it again.") from None
    except (AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError):
        raise InputError(path, "is not laid out as GeoJSON", "Export it again.") from None


def _lines_in(node: Any, names: list[str]) -> Iterator[GeoLine]:
    properties = {key.lower(): value for key, value in (node.get("properties") or {}).items()}
    names = [str(properties[k]) for k in ("name", "id", "location") if properties.get(k)] or names
    for child in (*node.get("features", ()), *node.get("geometries", ()), node.get("geometry")):
        if child:
            yield from _lines_in(child, names)
    match node.get("type"):
        case "LineString":
            yield GeoLine(names, [point[:2] for point in node["coordinates"]])
        case "Polygon":
            yield GeoLine(names, [point[:2] for point in node["coordinates"][0]])
        case "MultiPolygon":
            for rings in node["coordinates"]:
                yield GeoLine(names, [point[:2] for point in rings[0]])
        case "MultiLineString":
            yield GeoLine(names, [point[:2] for part in node["coordinates"] for point in part])


def _read_gpx(path: Path) -> Iterator[GeoLine]:
    text = read_text(path, _LIMIT_MB)
    if "<!ENTITY" in text:
        raise InputError(path, "declares XML entities, which GPX never needs", "Export it again.")
    try:
        root = ElementTree.fromstring(re.sub(r"^\s*<\?xml.*?\?>", "", text))
    except ElementTree.ParseError as error:
        raise InputError(path, f"is not valid XML ({error})", "Export it again.") from None
    for tag, point in (("trk", "trkpt"), ("rte", "rtept")):
        for element in root.iterfind(f"{{*}}{tag}"):
            points = element.iterfind(f".//{{*}}{point}")
            name = (element.findtext("{*}name") or "").strip() or path.stem
            yield GeoLine([name], [(at.get("lon"), at.get("lat")) for at in points])


def _choose(lines: list[GeoLine], wanted: str | None, path: Path) -> GeoLine:
    """By number, by a whole name, or by part of one."""
    if not lines:
        raise InputError(path, "holds no line", "Give a GeoJSON LineString or a GPX track.")
    numbered = list(enumerate(lines, 1))
    if wanted is not None:
        word = wanted.casefold()
        whole = [(n, s) for n, s in numbered if word in (str(n), *map(str.casefold, s.names))]
        numbered = whole or [(n, s) for n, s in numbered if word in " ".join(s.names).casefold()]
    if not numbered:
        hint = suggest(str(wanted), (name.lower() for line in lines for name in line.names))
        raise InputError(path, f"holds no circuit '{wanted}'", hint)
    if len(numbered) > 1:
        choices = "".join(f"\n  {n}: {', '.join(line.names)}" for n, line in numbered[:200])
        hint = f"Choose one with `rig track import --circuit`, by number or by name:{choices}"
        raise InputError(path, f"holds {len(numbered)} circuits", hint)
    return numbered[0][1]


def _project(line: GeoLine, path: Path) -> Floats:
    """Metres east and north of the first point."""
    try:
        degrees = np.array(line.degrees, float).reshape(len(line.degrees), 2)
    except (TypeError, ValueError):
        degrees = np.empty((0, 2))
    if not len(degrees) or not (np.abs(degrees) <= [360, 90]).all():
        hint = "Give each point a longitude and a latitude, in degrees."
        raise InputError(path, f"'{line.names[0]}' has points that are not on the globe", hint)
    longitude, latitude = np.unwrap(np.radians(degrees), axis=0).T
    squash = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude.mean()) ** 2
    east_m = _EQUATOR_RADIUS_M / squash**0.5 * np.cos(latitude) * (longitude - longitude[0])
    north_m = _EQUATOR_RADIUS_M * (1 - _ECCENTRICITY_SQUARED) / squash**1.5 * latitude
    return np.column_stack([east_m, north_m - north_m[0]])
