"""Lines on the globe, from GeoJSON, OpenStreetMap, GPX and KML."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from rig.base.errors import InputError, notice
from rig.base.files import read_text
from rig.base.records import Floats
from rig.base.xml_files import LIMIT_MB, read_xml
from rig.log_formats import gpx
from track.importing.ways import Way

SUFFIXES = (".geojson", ".json", ".gpx", ".kml", ".osm")


def read_ways(path: Path) -> list[Way]:
    """Returns a map's lines. One of a single point is a marker, such as that of the start line."""
    suffix = path.suffix.lower()
    try:
        if suffix in (".geojson", ".json"):
            data = json.loads(read_text(path, LIMIT_MB))
            if "elements" in data:
                return list(_overpass(data["elements"], path.stem))
            return list(_geojson(data, [path.stem], {}))
        if suffix == ".gpx":
            return _gpx(path)
        return list({".kml": _kml, ".osm": _osm}[suffix](read_xml(path), path.stem))
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg.lower()})"
        raise InputError(f"{path}, line {error.lineno}", problem, "Export it again.") from None
    except (AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError):
        kind = "GeoJSON" if "json" in suffix else suffix[1:].upper()
        raise InputError(path, f"is not laid out as {kind}", "Export it again.") from None


def _number(value: Any) -> float:
    try:
        return np.nan if isinstance(value, bool) else float(value)
    except (OverflowError, TypeError, ValueError):
        return np.nan


def _places(points: Iterable[Any]) -> Floats:
    rows = [[_number(value) for value in (*point, None, None, None)[:3]] for point in points]
    return np.array(rows).reshape(-1, 3)


def _geojson(node: Any, names: list[str], tags: dict[str, Any]) -> Iterator[Way]:
    properties = {key.lower(): value for key, value in (node.get("properties") or {}).items()}
    nested = properties.get("tags")
    tags = tags | properties | (nested if isinstance(nested, dict) else {})
    names = [str(properties[k]) for k in ("name", "id", "location") if properties.get(k)] or names
    for child in (*node.get("features", ()), *node.get("geometries", ()), node.get("geometry")):
        if child:
            yield from _geojson(child, names, tags)
    match node.get("type"):
        case "LineString":
            yield Way(names, [_places(node["coordinates"])], tags)
        case "Polygon":
            yield Way(names, [_places(node["coordinates"][0])], tags)
        case "MultiPolygon":
            for rings in node["coordinates"]:
                yield Way(names, [_places(rings[0])], tags)
        case "MultiLineString":
            yield Way(names, [_places(part) for part in node["coordinates"]], tags)


def _overpass(elements: list[Any], stem: str) -> Iterator[Way]:
    """Yields the ways, which carry their geometry or else the numbers of their nodes."""
    known = {(one["type"], one.get("id")): one for one in elements}

    def places(one: Any) -> Floats:
        nodes = one.get("geometry") or [known.get(("node", n)) for n in one.get("nodes", ())]
        return _places((at["lon"], at["lat"]) for at in nodes or [one] if at and "lon" in at)

    members = set()
    for relation in (one for one in elements if one["type"] == "relation"):
        name = str(relation.get("tags", {}).get("name") or stem)
        for member in relation.get("members", ()):
            members.add(key := (member["type"], member.get("ref")))
            whole = known.get(key, {}) | member
            tags = {"highway": "raceway", "role": member.get("role")}
            if member["type"] == "way" or member.get("role") in ("start", "start-finish"):
                yield Way([name], [places(whole)], whole.get("tags", {}) | tags)
    for one in elements:
        if one["type"] == "way" and ("way", one.get("id")) not in members:
            tags = one.get("tags", {})
            yield Way([str(tags.get("name") or stem)], [places(one)], tags)


def _name(element: ElementTree.Element, stem: str) -> list[str]:
    return [(element.findtext("{*}name") or "").strip() or stem]


def _gpx(path: Path) -> list[Way]:
    warnings: list[str] = []
    lines = gpx.read_lines(path, warnings)
    for text in warnings:
        notice(f"{path}: {text}")
    return [
        Way(
            [line.name or path.stem],
            [segment[:, :3] for segment in line.segments],
            {},
            is_driven=any(np.isfinite(segment[:, 3]).any() for segment in line.segments),
        )
        for line in lines
    ]


def _kml(root: ElementTree.Element, stem: str) -> Iterator[Way]:
    for mark in root.iterfind(".//{*}Placemark"):
        outlines = mark.findall(".//{*}outerBoundaryIs/{*}LinearRing") or mark.findall(
            "{*}LinearRing"
        )
        parts = [
            _places(
                point.split(",")
                for point in re.sub(r"\s*,\s*", ",", line.findtext("{*}coordinates", "")).split()
            )
            for line in (*mark.iterfind(".//{*}LineString"), *outlines)
        ] + [
            _places((point.text or "").split() for point in track.iterfind("{*}coord"))
            for track in mark.iterfind(".//{*}Track")
        ]
        yield Way(_name(mark, stem), parts, {"name": _name(mark, "")[0]})


def _osm(root: ElementTree.Element, stem: str) -> Iterator[Way]:
    elements: list[dict[str, Any]] = [
        {
            **one.attrib,
            "type": one.tag,
            "tags": {tag.get("k"): tag.get("v") for tag in one.iterfind("tag")},
            "nodes": [node.get("ref") for node in one.iterfind("nd")],
            "members": [
                {**member.attrib, "geometry": [node.attrib for node in member.iterfind("nd[@lon]")]}
                for member in one.iterfind("member")
            ],
            "geometry": [node.attrib for node in one.iterfind("nd[@lon]")],
        }
        for one in root
        if one.tag in ("node", "way", "relation")
    ]
    return _overpass(elements, stem)
