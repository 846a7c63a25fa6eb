"""A car's whole file: the vehicle, and how it looks and sounds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from audio.spec import SoundSpec
from rig.base import folders
from rig.base.documents import AnyCase, read_document
from vehicle.spec import VehicleSpec

DEFAULT_CAR = "f2000"


class CarSpec(VehicleSpec):
    body: Annotated[Literal["formula", "saloon"], AnyCase] = "formula"
    sound: SoundSpec = SoundSpec()


def load_car(name_or_path: str | Path, overrides: Mapping[str, Any] | None = None) -> CarSpec:
    return read_document(folders.find("cars", name_or_path, "--car"), CarSpec, overrides)
