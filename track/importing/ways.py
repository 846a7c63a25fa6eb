"""From the lines of a map to the one circuit that is wanted."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rig.base.errors import InputError, notice, suggest
from rig.base.records import Floats
from rig.base.words import plural
from rig.geometry.globe import are_fixes, project
from rig.geometry.laps import along_m
from track.centre_line import MOST_GAP_SHARE
from track.ends import Ends
from track.importing.network import MapLine, loops_in, roads_in
from track.importing.survey import OPEN_HINT, Survey, from_globe, points_of

_PIT_LANE = re.compile(
    r"\bpit[ _-]?(lane|road|entry|entrance|exit|in|out)\b|^pits?$|pitstraat"
    r"|boxen(gasse|stra(ß|ss)e|einfahrt|ausfahrt)|(voie|entrée|sortie) des stands"
    r"|corsia (dei )?box|calle de boxes|ピット(レーン|ロード)",
    re.IGNORECASE,
)


class Way(NamedTuple):
    names: list[str]  # the first is the one to show
    parts: list[Floats]  # of longitude, latitude and height
    tags: dict[str, Any]
    is_driven: bool = False  # its points have times


class Layout(NamedTuple):
    names: list[str]
    places: Floats
    about: str = ""
    is_variant: bool = False  # nearly the same as one before it
    length_m: float = 0.0  # of one that was joined from pieces


def choose_circuit(ways: list[Way], wanted: str | None, path: Path, ends: Ends) -> Survey:
    ways = [way._replace(parts=[part for part in way.parts if len(part)]) for way in ways]
    starts = [way.parts[0][0, :2] for way in ways if _is_start(way)]
    ways, pits = _of_the_circuit([way for way in ways if way.parts and not _is_start(way)], path)
    layouts = [Layout(way.names, np.vstack(way.parts)) for way in ways]
    located = [one for one in map(_without_lost_points, ways) if one.parts]
    if _is_in_pieces(located) and (joined := _joined(located, path, ends)):
        layouts, lost = joined, _count_points(ways) - _count_points(located)
        if lost:
            notice(f"{path}: dropped {plural(lost, 'point')} with an empty or impossible position.")
    elif wanted is None and ends.is_loop and _are_loose_raceways(located):
        problem = f"its {len(located)} raceways do not join into a lap"
        hint = "Export the circuit's whole relation, which also holds any public streets."
        raise InputError(path, problem, f"{hint} {OPEN_HINT}")
    layout = _choose(layouts, wanted, path)
    points = points_of(layout.places[:, :2], heights_m=layout.places[:, 2])
    start = next((at for at in starts if np.abs(points[:, :2] - at).sum(axis=1).min() < 0.01), None)
    survey = from_globe(layout.names[0], points, path, start)
    survey.is_driven = all(way.is_driven for way in ways)
    lap = layout.places[are_fixes(layout.places[:, :2]), :2]
    for part in (part for way in pits for part in _without_lost_points(way).parts):
        # Each is projected apart, so that it has no say in the lap's own scale.
        survey.pit_lines.append(project(np.vstack([lap, part[:, :2]]))[len(lap) :])
    return survey


def _without_lost_points(way: Way) -> Way:
    parts = (part[(np.abs(part[:, :2]) <= [360, 90]).all(axis=1)] for part in way.parts)
    return way._replace(parts=[part for part in parts if len(part)])


def _count_points(ways: list[Way]) -> int:
    return sum(len(part) for way in ways for part in way.parts)


def _is_start(way: Way) -> bool:
    return str(way.tags.get("role")).startswith("start") and _count_points([way]) == 1


def _of_the_circuit(ways: list[Way], path: Path) -> tuple[list[Way], list[Way]]:
    """Returns the ways of the track, and those of its pit lane."""

    def is_pit_lane(way: Way) -> bool:
        keys = ("role", "raceway", "service", "name", "name:en")
        return any(_PIT_LANE.search(str(way.tags.get(key, ""))) for key in keys)

    raceways = [
        way
        for way in ways
        if way.tags.get("highway") == "raceway" and way.tags.get("area") != "yes"
    ] or ways
    kept = [way for way in raceways if not is_pit_lane(way)] or raceways
    if len(raceways) < len(ways):
        notice(f"{path}: left out {plural(len(ways) - len(raceways), 'line')} of no raceway.")
    return kept, [way for way in raceways if is_pit_lane(way) and len(kept) < len(raceways)]


def _is_in_pieces(ways: list[Way]) -> bool:
    """Returns whether the ways need joining, which whole laps and unbroken recordings do not."""
    if sum(len(way.parts) for way in ways) < 2:
        return False
    for way in ways:
        plan = project(np.vstack(way.parts)[:, :2])
        steps_m = np.diff(along_m(plan))
        if len(plan) < 5:
            return True
        joints_m = steps_m[np.cumsum([len(part) for part in way.parts], dtype=int)[:-1] - 1]
        usual_m = 1.5 * np.median(steps_m)
        is_open = np.hypot(*plan[-1]) > max(MOST_GAP_SHARE * steps_m.sum(), usual_m)
        if (joints_m > usual_m).any() or (is_open and len(ways) > 1):
            return True
    return False


def _are_loose_raceways(ways: list[Way]) -> bool:
    are_raceways = all(way.tags.get("highway") == "raceway" for way in ways)
    return len(ways) > 1 and are_raceways and _is_in_pieces(ways)


def _joined(ways: list[Way], path: Path, ends: Ends) -> list[Layout]:
    lines = [
        MapLine(part, way.names[0], {"yes": 1, "-1": -1}.get(str(way.tags.get("oneway")), 0))
        for way in ways
        for part in way.parts
    ]
    roads = [] if ends.is_loop else roads_in(lines)
    if len(ways) == 1 and not ends.is_loop and (len(roads) > 1 or ways[0].is_driven):
        return []  # its parts follow on, across gaps
    layouts = []
    for loop in roads or loops_in(lines):
        name = loop.names[0] if len(loop.names) == 1 else path.stem
        about = f"{loop.length_m:,.0f} m"
        if ways_own := [one for one in loop.own_names if one != name]:
            about += f", by {', '.join(ways_own[:3])}"
        layouts.append(Layout([name], loop.places, about, loop.is_variant, loop.length_m))
    if len(layouts) == 1:
        notice(f"{path}: made a lap of {layouts[0].about} from its {len(lines)} lines.")
    return layouts


def _choose(layouts: list[Layout], wanted: str | None, path: Path) -> Layout:
    """Returns the layout that is wanted by number, by a whole name, or by part of one."""
    if not layouts:
        raise InputError(path, "holds no line", "Give a GeoJSON or KML LineString, or a GPX track.")
    numbered = list(enumerate(layouts, 1))
    if wanted is not None:
        word = wanted.casefold()
        whole = [(n, s) for n, s in numbered if word in (str(n), *map(str.casefold, s.names))]
        numbered = whole or [
            (n, s) for n, s in numbered if word in " ".join([*s.names, s.about]).casefold()
        ]
    if not numbered:
        hint = suggest(str(wanted), (name.lower() for one in layouts for name in one.names))
        raise InputError(path, f"holds no circuit '{wanted}'", hint)
    # By length, so that a layout's variants stand beside it and not below a site's kart tracks
    listed = sorted(numbered, key=lambda pair: -pair[1].length_m)[:200]
    choices = "".join(
        f"\n  {n}: {', '.join(filter(None, [*one.names, one.about]))}" for n, one in listed
    )
    if not all(one.is_variant for _, one in numbered[1:]):
        hint = f"Choose one with `rig track import --circuit`, by number or by name:{choices}"
        raise InputError(path, f"holds {len(numbered)} circuits", hint)
    if len(numbered) > 1:
        took = f"took the most direct of these layouts, number {numbered[0][0]}"
        notice(f"{path}: {took}. --circuit takes another:{choices}")
    return numbered[0][1]
