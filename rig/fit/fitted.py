"""What a fit hands back, and the car's file that it writes."""

from pathlib import Path
from typing import NamedTuple

from rig.base.documents import write_document
from rig.base.records import Floats
from rig.fit.estimation import Estimate
from rig.world.car import CarSpec


class Overlay(NamedTuple):
    title: str
    x_title: str
    x: Floats
    measured: Floats
    simulated: Floats


class Fitted(NamedTuple):
    car: CarSpec
    estimates: list[Estimate]
    fitted_on: dict[str, float]  # the root mean square of each error
    held_out: dict[str, float]
    held_out_from: str
    offsets: dict[str, float]  # of the sensors
    overlays: list[Overlay]
    laps: list[dict[str, object]]


def write_car(fitted: Fitted, sources: list[str], path: Path) -> None:
    lines = [f"Fitted by `rig fit` to {', '.join(sources)}. Every other figure is the base car's."]
    for one in fitted.estimates:
        interval = (
            f"{one.low:.4g} to {one.high:.4g} at 95 %"
            if one.is_determined
            else "which the data do not determine"
        )
        lines.append(f"{one.key}: {one.value:.5g}, {interval}")
    write_document(path, fitted.car, "\n".join(lines))
