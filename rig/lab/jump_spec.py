"""The skydiving lab's file."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from rig.base import folders
from rig.base.documents import Document, Fraction, NotNegative, Section, read_document

Altitude = Annotated[float, Field(ge=0, le=12_000)]
Wind = Annotated[float, Field(ge=-100, le=100)]
Opening = Annotated[float, Field(ge=0.5, le=30)]


class Aircraft(Section):
    altitude_m: Annotated[float, Field(ge=100, le=12_000)]
    airspeed_mps: Annotated[float, Field(ge=0, le=150)]
    exit_interval_s: Annotated[float, Field(ge=0.1, le=120)]


class DropZone(Section):
    wind_mps: Annotated[tuple[tuple[Altitude, Wind, Wind], ...], Field(min_length=1)]
    warnings_m: tuple[Altitude, ...]
    opener_below_m: Altitude
    opener_above_mps: NotNegative
    soft_landing_mps: NotNegative
    survivable_mps: NotNegative


class Canopy(Section):
    descent_mps: Annotated[float, Field(ge=2, le=20)]
    glide_ratio: Annotated[float, Field(ge=0, le=5)]
    opening_s: tuple[Opening, Opening]
    failure_chance: Fraction


class Diver(Section):
    name: str
    mass_kg: Annotated[float, Field(ge=20, le=300)]
    drag_kg_per_m: Annotated[float, Field(ge=0.02, le=2)]
    pull_m: Altitude


class JumpSpec(Document):
    aircraft: Aircraft
    drop_zone: DropZone
    main: Canopy
    reserve: Canopy
    divers: Annotated[tuple[Diver, ...], Field(min_length=1, max_length=5)]


def load_jump(path: Path | None = None) -> JumpSpec:
    return read_document(path or folders.shipped("labs") / "skydive.toml", JumpSpec)
