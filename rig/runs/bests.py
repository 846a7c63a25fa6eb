"""Personal bests, kept for each track and car, with enough of the lap for a delta and a ghost."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from rig.base import folders
from rig.base.documents import Document, check_document
from rig.base.errors import InputError
from rig.base.files import read_text, write_atomically
from rig.world.outing import Outing

TRACED = ("lap_time_s", "distance_m", "x_m", "y_m", "height_m", "yaw_rad")


class BestLap(Document):
    track: str
    car: str
    time_s: float
    sectors_s: tuple[float, float, float]
    trace: tuple[tuple[float, float, float, float, float, float], ...]  # rows of TRACED


def best_path(outing: Outing) -> Path:
    """Any change to the layout, the car or its aids makes a contest of its own."""
    track, car = outing.circuit.spec, outing.car
    what_counts: list[Any] = [
        track.model_dump(exclude_defaults=True, exclude={"format", "name", "credit", "scenery"}),
        car.model_dump(exclude_defaults=True, exclude={"format", "name", "body", "sound"}),
    ]
    digest = hashlib.sha256(json.dumps(what_counts, sort_keys=True).encode()).hexdigest()[:10]
    return folders.home() / "bests" / f"{folders.slug(f'{track.name} {car.name}')}-{digest}.json"


def read_best(path: Path) -> BestLap | None:
    if not path.is_file():
        return None
    try:
        best = check_document(dict(json.loads(read_text(path, limit_mb=64))), BestLap, path)
    except (TypeError, ValueError):
        best = None
    if not (best and best.trace):
        raise InputError(path, "is damaged", "Delete it to start afresh.")
    return best


def write_best(path: Path, best: BestLap) -> None:
    rounded = best.model_dump() | {"trace": np.round(best.trace, 3).tolist()}
    write_atomically(path, json.dumps(rounded) + "\n")
