"""The track's file. `docs/tracks.md` explains each key."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rig.base.documents import AnyCase, ConflictError, Document, Fraction, Section, section_from
from rig.base.errors import suggest
from rig.base.upgrades import only_adds_keys
from track.ends import LOOP, OPEN, Ends
from track.scenery.kinds import KINDS
from track.surfaces import NUMBERS, SURFACES
from track.themes import THEMES, Theme

MAX_LENGTH_M = 100_000
MOST_BANKING_RAD = 0.8
USUAL_ROAD_C = 30.0
Length = Annotated[float, Field(gt=0, le=MAX_LENGTH_M)]
Width = Annotated[float, Field(gt=0, le=100)]
Angle = Annotated[float, Field(gt=0, le=360)]
Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]
Height = Annotated[float, Field(ge=-1e4, le=1e4)]
Banking = Annotated[float, Field(ge=-MOST_BANKING_RAD, le=MOST_BANKING_RAD)]
Along = Annotated[float, Field(ge=0, le=MAX_LENGTH_M)]
Across = Annotated[float, Field(ge=-100, le=100)]
ConeColour = Literal["blue", "yellow", "orange"]
Size = Annotated[float, Field(ge=0.1, le=500)]


class Segment(Section):
    """A straight, or an arc to one side."""

    straight_m: Length | None = None
    radius_m: Length | None = None
    left_deg: Angle | None = None
    right_deg: Angle | None = None
    width_m: Width | None = None
    climb_m: Height = 0.0
    banking_deg: Annotated[float, Field(ge=-45, le=45)] = 0.0  # positive if the left is higher

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        given = {key for key, value in self if value is not None} - {
            "width_m",
            "climb_m",
            "banking_deg",
        }
        if given not in ({"straight_m"}, {"radius_m", "left_deg"}, {"radius_m", "right_deg"}):
            hint = "Give straight_m alone, or radius_m with one of left_deg and right_deg."
            raise ConflictError(min(given, default="straight_m"), "makes no straight or arc", hint)
        return self


class SurfaceSpec(Section):
    grip: Annotated[float, Field(ge=0.05, le=1.5)]
    drag: Fraction
    drag_per_mps: Annotated[float, Field(ge=0, le=0.1)] | None = None  # by default, the usual


_USUAL_SURFACES = {one.name: SurfaceSpec(grip=one.grip, drag=one.drag) for one in SURFACES}


class Surfaces(section_from(_USUAL_SURFACES)):  # type: ignore[misc]
    @field_validator("*", mode="before")
    @classmethod
    def _keeps_what_is_not_given(cls, given: object, info: ValidationInfo) -> object:
        usual = _USUAL_SURFACES[str(info.field_name)]
        return dict(usual) | given if isinstance(given, dict) else given


def _refuse_unknown(key: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        raise ConflictError(key, f"there is no '{name}'", suggest(name, known))


class PatchSpec(Section):
    """A stretch of the asphalt that has another surface."""

    surface: Annotated[str, AnyCase]
    from_m: Along
    to_m: Along
    across_m: tuple[Across, Across] = (-100.0, 100.0)  # its two sides, to the left of the centre
    grip: Annotated[float, Field(ge=0.05, le=1.5)] | None = None

    @model_validator(mode="after")
    def _covers_something(self) -> Self:
        _refuse_unknown("surface", self.surface, NUMBERS)
        if self.from_m == self.to_m or self.across_m[0] == self.across_m[1]:
            raise ConflictError("to_m", "leaves the patch no area", "Give it a length and a width.")
        return self


class ZoneSpec(Section):
    from_m: Along
    to_m: Along


class PitLaneSpec(Section):
    """Where the pit lane goes. What is left out is chosen to suit the circuit."""

    enabled: bool = True
    side: Annotated[Literal["left", "right"], AnyCase] | None = None
    entry_m: Along | None = None
    exit_m: Along | None = None
    speed_limit_kph: Annotated[float, Field(ge=20, le=150)] | None = None

    @model_validator(mode="after")
    def _has_both_ends(self) -> Self:
        if (self.entry_m is None) != (self.exit_m is None):
            missing = "entry_m" if self.entry_m is None else "exit_m"
            raise ConflictError(missing, "is missing", "Give both entry_m and exit_m, or neither.")
        return self


class BumpsSpec(Section):
    height_m: Annotated[float, Field(ge=0, le=0.03)] = 0.0  # their root mean square
    seed: Annotated[int, Field(ge=0)] = 0


class ObjectSpec(Section):
    kind: Annotated[str, AnyCase]
    at_m: Annotated[float, Field(ge=-MAX_LENGTH_M, le=MAX_LENGTH_M)]
    left_m: Annotated[float, Field(ge=-5000, le=5000)] = 0.0
    turn_deg: Annotated[float, Field(ge=-360, le=360)] = 0.0
    size_m: tuple[Size, Size, Size] | None = None

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        _refuse_unknown("kind", self.kind, KINDS)
        return self


class GravelSpec(Section):
    from_m: Along
    to_m: Along
    left_m: Across  # its far side; negative is to the right


class ScenerySpec(Section):
    theme: Annotated[str, AnyCase] = "city"
    automatic: bool = True
    seed: Annotated[int, Field(ge=0)] = 0
    objects: Annotated[tuple[ObjectSpec, ...], Field(max_length=20_000)] = ()
    gravel: Annotated[tuple[GravelSpec, ...], Field(max_length=1000)] = ()
    cones: Annotated[
        tuple[tuple[ConeColour, Coordinate, Coordinate], ...], Field(max_length=50_000)
    ] = ()

    @model_validator(mode="after")
    def _has_a_known_theme(self) -> Self:
        _refuse_unknown("theme", self.theme, THEMES)
        return self


def _with_level_defaults(point: object) -> object:
    is_short = isinstance(point, list | tuple) and len(point) in (4, 5)
    return (*point, 0.0, 0.0)[:6] if is_short else point  # type: ignore[misc]


def _without_level_defaults(point: tuple[float, ...]) -> tuple[float, ...]:
    return point if any(point[4:]) else point[:4]


# x, y, the width to the right and to the left, and perhaps the height and the banking
CentrePoint = Annotated[
    tuple[Coordinate, Coordinate, Width, Width, Height, Banking],
    BeforeValidator(_with_level_defaults),
    AfterValidator(_without_level_defaults),
    PlainSerializer(list),
]


def _from_format_2(track: dict[str, Any]) -> dict[str, Any]:
    """Marks the widths that an import guessed, which that format did not record.

    It laid a road evenly about a driven line, and made any other road without widths 12 m wide.
    """
    try:
        widths_m = {(right_m, left_m) for _, _, right_m, left_m, *_ in track["centre_line_m"]}
    except (KeyError, TypeError, ValueError):  # segments, or points that the schema will refuse
        return track
    is_even = all(right_m == left_m for right_m, left_m in widths_m)
    are_guessed = widths_m == {(6, 6)} or (is_even and bool(track.get("driven_line_m")))
    return {"widths_are_guessed": are_guessed} | track


class TrackSpec(Document):
    """A track's whole file."""

    UPGRADES = (only_adds_keys, _from_format_2)

    name: str
    credit: str = ""
    open: bool = False  # a road with two ends, which is driven from the first to the last
    width_m: Width = 12.0
    sector_ends: tuple[Fraction, Fraction] = (1 / 3, 2 / 3)
    surfaces: Surfaces = Surfaces()
    scenery: ScenerySpec = ScenerySpec()
    segments: Annotated[tuple[Segment, ...], Field(max_length=10_000)] = ()
    centre_line_m: tuple[CentrePoint, ...] = ()
    driven_line_m: tuple[tuple[Coordinate, Coordinate], ...] = ()  # kept as the racing line
    widths_are_guessed: bool = False  # nobody has measured where the road's edges are
    altitude_m: Annotated[float, Field(ge=-500, le=6000)] | None = None
    kerb_height_m: Annotated[float, Field(ge=0, le=0.15)] | None = None  # by default, the theme's
    bumps: BumpsSpec = BumpsSpec()
    patches: Annotated[tuple[PatchSpec, ...], Field(max_length=1000)] = ()
    drs_zones: Annotated[tuple[ZoneSpec, ...], Field(max_length=100)] = ()
    pit_lane: PitLaneSpec | None = None
    abrasiveness: Annotated[float, Field(ge=0.05, le=5)] = 1.0  # scales the wear of tyres
    temperature_c: Annotated[float, Field(ge=-20, le=70)] = USUAL_ROAD_C  # of the asphalt

    @property
    def ends(self) -> Ends:
        return OPEN if self.open else LOOP

    @property
    def theme(self) -> Theme:
        return THEMES[self.scenery.theme]

    @property
    def keeps_to_driven_line(self) -> bool:
        """Returns whether the driven line is the only place that is known to be on the road."""
        return self.widths_are_guessed and bool(self.driven_line_m)

    @property
    def air_density_share(self) -> float:
        """Returns the standard atmosphere's density here, as a share of that at sea level."""
        return (1 - 2.25577e-5 * (self.altitude_m or 0.0)) ** 4.25588

    @model_validator(mode="after")
    def _has_one_layout(self) -> Self:
        if bool(self.segments) == bool(self.centre_line_m):
            problem = "stand beside a centre line" if self.segments else "are missing"
            raise ConflictError("segments", problem, "Give either segments or centre_line_m.")
        if not 0 < self.sector_ends[0] < self.sector_ends[1] < 1:
            hint = "Give two rising shares of the lap, such as [0.3, 0.7]."
            raise ConflictError("sector_ends", "do not make three sectors", hint)
        stretches: dict[str, tuple[Any, ...]] = {
            "patches": self.patches,
            "drs_zones": self.drs_zones,
            "scenery": self.scenery.gravel,
        }
        for key, parts in stretches.items():
            if self.open and any(part.to_m < part.from_m for part in parts):
                hint = "On an open road, make each to_m more than its from_m."
                raise ConflictError(key, "a stretch ends before it begins", hint)
        return self
