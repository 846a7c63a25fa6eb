"""A car's whole file: the vehicle, and how it looks and sounds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ValidationInfo, model_validator

from audio.spec import SoundSpec
from rig.base import folders
from rig.base.documents import AnyCase, read_document, was_recorded
from vehicle.spec import VehicleSpec
from vehicle.stability import refuse_unstable

DEFAULT_CAR = "f2000"


class CarSpec(VehicleSpec):
    body: Annotated[Literal["formula", "saloon"], AnyCase] = "formula"
    sound: SoundSpec = SoundSpec()

    @model_validator(mode="after")
    def _can_be_integrated(self, info: ValidationInfo) -> Self:
        if not was_recorded(info):
            refuse_unstable(self)
        return self


def load_car(name_or_path: str | Path, overrides: Mapping[str, Any] | None = None) -> CarSpec:
    return read_document(folders.find("cars", name_or_path, "--car"), CarSpec, overrides)
