"""A track, built and ready to drive on."""

from dataclasses import dataclass
from pathlib import Path

import tomli_w

from rig.base import folders
from rig.base.documents import read_document, to_toml
from rig.base.records import Records
from track.centre_line import centre_line
from track.importers import import_track
from track.path import length_m
from track.road import build_road
from track.scenery.objects import Placed
from track.scenery.placement import place_scenery
from track.spec import TrackSpec
from track.stations import RoadStation

DEFAULT_TRACK = "highmoor"


@dataclass(frozen=True, eq=False)
class Circuit:
    spec: TrackSpec
    source: str  # for messages
    road: Records[RoadStation]
    scenery: list[Placed]

    @property
    def length_m(self) -> float:
        return float(length_m(self.road))


def load_circuit(name_or_path: str | Path) -> Circuit:
    path = folders.find("tracks", name_or_path, "--track")
    is_ours = path.suffix.lower() == ".toml"
    return build_circuit(read_document(path, TrackSpec) if is_ours else import_track(path), path)


def track_text(spec: TrackSpec) -> str:
    """A track's file, with a point of its centre line on each line."""
    if not spec.centre_line_m:
        return to_toml(spec)
    rest = spec.model_dump(mode="json", exclude_defaults=True, exclude={"centre_line_m"})
    head, mark, tables = tomli_w.dumps({"format": spec.format} | rest).partition("\n[")
    points = "".join(f"    {list(point)},\n" for point in spec.centre_line_m)
    legend = "# x, y, and the width to the right and to the left"
    return f"{head}{legend}\ncentre_line_m = [\n{points}]\n{mark}{tables}"


def build_circuit(spec: TrackSpec, source: object) -> Circuit:
    road = build_road(centre_line(spec, source), spec.scenery)
    return Circuit(spec, str(source), road, place_scenery(spec.scenery, road, source))
