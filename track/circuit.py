"""A track, built and ready to drive on."""

import functools
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from rig.base import folders
from rig.base.documents import read_document, to_toml
from rig.base.dotted import with_value
from rig.base.errors import InputError, suggest
from rig.base.records import Records
from track.centre_line import centre_line
from track.ends import Ends
from track.importing import import_track
from track.landscape import Landscape
from track.path import ends_of, is_in_lap, length_m
from track.pit_lane import PitLane, pit_lane_of
from track.pit_site import lay_pit_lane
from track.road import build_road
from track.scenery.objects import Placed
from track.scenery.pit_buildings import with_pit_buildings
from track.scenery.placement import place_scenery
from track.spec import TrackSpec
from track.stations import RoadStation
from track.themes import THEMES

DEFAULT_TRACK = "highmoor"
_LEGENDS = {
    "centre_line_m": "x, y, the width to the right and to the left, and any height and banking",
    "driven_line_m": "x and y of the racing line",
}


@dataclass(frozen=True, eq=False)
class Circuit:
    spec: TrackSpec
    source: str  # for messages
    road: Records[RoadStation]
    landscape: Landscape
    scenery: list[Placed]
    may_gain_pit_lane: bool = False  # a run's stored circuit stays as it was

    @property
    def length_m(self) -> float:
        return float(length_m(self.road))

    @property
    def ends(self) -> Ends:
        return ends_of(self.road)

    @property
    def lap_road(self) -> Records[RoadStation]:
        """Returns the road from the start to the finish, without any lead-in or run-out."""
        return self.road[is_in_lap(self.road)]

    @property
    def first_full_lap(self) -> int:
        """Returns the first lap that can be a best. On a loop, the one before it gets up speed."""
        return 2 if self.ends.is_loop else 1

    @functools.cached_property
    def pit_lane(self) -> PitLane | None:
        return pit_lane_of(self.road)

    def with_pit_lane(self) -> "Circuit":
        """Returns the circuit with a pit lane, if it has room. The track itself is the same."""
        return self._with_pit_lane

    @functools.cached_property
    def _with_pit_lane(self) -> "Circuit":
        spec, road = self.spec, self.road.copy()
        if not (self.may_gain_pit_lane and lay_pit_lane(road, spec, self.source)):
            return self
        landscape = Landscape(road, spec)
        scenery = place_scenery(spec, road, landscape, self.source)
        return Circuit(spec, self.source, road, landscape, with_pit_buildings(scenery, road))


def load_circuit(name_or_path: str | Path, theme: str | None = None) -> Circuit:
    path = folders.find("tracks", name_or_path, "--track")
    spec = (
        read_document(path, TrackSpec)
        if path.suffix.lower() == ".toml"
        else import_track(path).spec
    )
    return build_circuit(with_theme(spec, theme), path)


def with_theme(spec: TrackSpec, theme: str | None) -> TrackSpec:
    if theme and theme.lower() not in THEMES:
        raise InputError(f"--theme {theme}", "is no theme", suggest(theme, THEMES))
    return with_value(spec, "scenery.theme", theme.lower()) if theme else spec


def track_text(spec: TrackSpec) -> str:
    """Returns a track's file, with each of its points on a line."""
    if not spec.centre_line_m:
        return to_toml(spec)
    rest = spec.model_dump(mode="json", exclude_defaults=True, exclude={*_LEGENDS})
    head, mark, tables = tomli_w.dumps({"format": spec.format} | rest).partition("\n[")
    for key, legend in _LEGENDS.items():
        if points := "".join(f"    {list(point)},\n" for point in getattr(spec, key)):
            head += f"# {legend}\n{key} = [\n{points}]\n"
    return f"{head}{mark}{tables}"


def build_circuit(spec: TrackSpec, source: object) -> Circuit:
    road = build_road(centre_line(spec, source), spec, source)
    landscape = Landscape(road, spec)
    scenery = place_scenery(spec, road, landscape, source)
    return Circuit(spec, str(source), road, landscape, scenery, may_gain_pit_lane=True)
