"""The track's file. `docs/tracks.md` explains each key."""

from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from rig.base.documents import AnyCase, ConflictError, Document, Fraction, Section, section_from
from rig.base.errors import suggest
from track.scenery.kinds import KINDS
from track.surfaces import SURFACES

MAX_LENGTH_M = 100_000
Length = Annotated[float, Field(gt=0, le=MAX_LENGTH_M)]
Width = Annotated[float, Field(gt=0, le=100)]
Angle = Annotated[float, Field(gt=0, le=360)]
Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]
Size = Annotated[float, Field(ge=0.1, le=500)]


class Segment(Section):
    """A straight, or an arc to one side."""

    straight_m: Length | None = None
    radius_m: Length | None = None
    left_deg: Angle | None = None
    right_deg: Angle | None = None
    width_m: Width | None = None

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        given = {key for key, value in self if value is not None} - {"width_m"}
        if given not in ({"straight_m"}, {"radius_m", "left_deg"}, {"radius_m", "right_deg"}):
            hint = "Give straight_m alone, or radius_m with one of left_deg and right_deg."
            raise ConflictError(min(given, default="straight_m"), "makes no straight or arc", hint)
        return self


class SurfaceSpec(Section):
    grip: Annotated[float, Field(ge=0.05, le=1.5)]
    drag: Fraction


_USUAL_SURFACES = {one.name: SurfaceSpec(grip=one.grip, drag=one.drag) for one in SURFACES}


class Surfaces(section_from(_USUAL_SURFACES)):  # type: ignore[misc]
    @field_validator("*", mode="before")
    @classmethod
    def _keeps_what_is_not_given(cls, given: object, info: ValidationInfo) -> object:
        usual = _USUAL_SURFACES[str(info.field_name)]
        return dict(usual) | given if isinstance(given, dict) else given


class ObjectSpec(Section):
    kind: Annotated[str, AnyCase]
    at_m: Annotated[float, Field(ge=-MAX_LENGTH_M, le=MAX_LENGTH_M)]
    left_m: Annotated[float, Field(ge=-5000, le=5000)] = 0.0
    turn_deg: Annotated[float, Field(ge=-360, le=360)] = 0.0
    size_m: tuple[Size, Size, Size] | None = None

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.kind not in KINDS:
            raise ConflictError("kind", f"there is no '{self.kind}'", suggest(self.kind, KINDS))
        return self


class GravelSpec(Section):
    from_m: Annotated[float, Field(ge=0, le=MAX_LENGTH_M)]
    to_m: Annotated[float, Field(ge=0, le=MAX_LENGTH_M)]
    left_m: Annotated[float, Field(ge=-100, le=100)]  # its far side; negative is to the right


class ScenerySpec(Section):
    automatic: bool = True
    seed: Annotated[int, Field(ge=0)] = 0
    objects: Annotated[tuple[ObjectSpec, ...], Field(max_length=20_000)] = ()
    gravel: Annotated[tuple[GravelSpec, ...], Field(max_length=1000)] = ()


class TrackSpec(Document):
    name: str
    credit: str = ""
    width_m: Width = 12.0
    sector_ends: tuple[Fraction, Fraction] = (1 / 3, 2 / 3)
    surfaces: Surfaces = Surfaces()
    scenery: ScenerySpec = ScenerySpec()
    segments: Annotated[tuple[Segment, ...], Field(max_length=10_000)] = ()
    # x, y, and the width to the right and to the left
    centre_line_m: tuple[tuple[Coordinate, Coordinate, Width, Width], ...] = ()

    @model_validator(mode="after")
    def _has_one_layout(self) -> Self:
        if bool(self.segments) == bool(self.centre_line_m):
            problem = "stand beside a centre line" if self.segments else "are missing"
            raise ConflictError("segments", problem, "Give either segments or centre_line_m.")
        if not 0 < self.sector_ends[0] < self.sector_ends[1] < 1:
            hint = "Give two rising shares of the lap, such as [0.3, 0.7]."
            raise ConflictError("sector_ends", "do not make three sectors", hint)
        return self
