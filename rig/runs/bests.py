"""Personal bests, kept for each track and car, with enough of the lap for a delta and a ghost."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from rig.base import folders
from rig.base.documents import Document, read_json_document
from rig.base.files import write_atomically
from rig.base.fingerprints import Hashed, fingerprint
from rig.simulation.scenario import Scenario

TRACED = ("lap_time_s", "distance_m", "x_m", "y_m", "height_m", "yaw_rad")
_Traced = tuple[float, float, float, float, float, float]


class BestLap(Document):
    track: str
    car: str
    time_s: float
    sectors_s: tuple[float, float, float]
    trace: Annotated[tuple[_Traced, ...], Field(min_length=1)]


def best_path(scenario: Scenario) -> Path:
    """Returns a personal best's file. Other layouts, cars, aids, tyres or weather have others."""
    track, car = scenario.circuit.spec, scenario.car
    of_track = {"name", "credit", "scenery", "widths_are_guessed", "pit_lane"}
    of_car = {"name", "body", "sound", "gearbox.gentle_shift_rpm", *car.idle_keys}
    if scenario.wear:
        of_car -= {*car.wear_keys}
    else:
        of_track |= {"abrasiveness", "temperature_c"}
    digest = fingerprint((Hashed("track", track, of_track), Hashed("car", car, of_car)), digits=10)
    if scenario.wear:
        digest += f"-wear-{scenario.wear:g}"
    else:
        digest += _tyres_of(scenario)
    digest += _weather_of(scenario)
    return folders.home() / "bests" / f"{folders.slug(f'{track.name} {car.name}')}-{digest}.json"


def _tyres_of(scenario: Scenario) -> str:
    chosen = {*filter(None, (scenario.tyres, *(one.compound.lower() for one in scenario.stints)))}
    is_usual = not scenario.rain and chosen == {scenario.car.tyres.own_compound}
    return "" if is_usual else "".join(f"-{name}" for name in sorted(chosen))


def _weather_of(scenario: Scenario) -> str:
    rain = f"-rain-{scenario.rain:g}" if scenario.rain else ""
    wind = "-wind-{:g}-{:g}-{:g}".format(*scenario.wind) if scenario.wind_mps else ""
    return rain + ("-showers" if scenario.shower else "") + wind


def read_best(path: Path) -> BestLap | None:
    return read_json_document(path, BestLap) if path.is_file() else None


def write_best(path: Path, best: BestLap) -> None:
    rounded = best.model_dump() | {"trace": np.round(best.trace, 3).tolist()}
    write_atomically(path, json.dumps(rounded) + "\n", updates=True)
