"""What a run was driven in, and driving it again from its inputs."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from rig.base.documents import check_document
from rig.base.errors import InputError
from rig.base.records import Records, layout, zeros
from rig.runs.manifest import MANIFEST
from rig.runs.recording import Recording
from rig.runs.stored_circuit import read_circuit
from rig.world.car import CarSpec
from rig.world.channels import Row, meanings
from rig.world.open_loop import OpenLoop
from rig.world.ring_buffer import RingBuffer, readers, ring_buffer_in
from rig.world.scenario import PLAIN_METADATA, Scenario
from rig.world.state import Inputs
from rig.world.tick import advance
from track.circuit import build_circuit
from track.spec import TrackSpec
from vehicle.state import Controls

T = TypeVar("T")

_BATCH_TICKS = 10_000


def car_of(run: Recording) -> CarSpec:
    return _recorded_car(run, run.manifest.get("car", {}))


def _recorded_car(run: Recording, data: Any) -> CarSpec:
    return check_document(data, CarSpec, run.folder / MANIFEST, recorded=True)


def scenario_of(run: Recording) -> Scenario:
    metadata, source = run.manifest, run.folder / MANIFEST
    if "track" not in metadata:
        hint = "Use `rig export`, or `rig replay` with --wav or --verify."
        raise InputError(run.folder, "was driven on endless asphalt, and has no track", hint)
    spec = check_document(metadata["track"], TrackSpec, source, recorded=True)
    stored = metadata.get("stores_circuit")
    return Scenario(
        car_of(run),
        read_circuit(run.folder, spec) if stored else build_circuit(spec, source),
        rival_cars=tuple(_recorded_car(run, data) for data in metadata.get("rival_cars", ())),
        **{name: metadata[name] for name in PLAIN_METADATA if name in metadata},
    )


def first_difference(run: Recording) -> int | None:
    """The first tick that comes out otherwise when it is simulated again, if any does."""
    drive, ring = _driver(run), ring_buffer_in()
    reader = readers(ring)[0]
    for start in range(0, len(run), _BATCH_TICKS):
        recorded = run.rows(start, start + _BATCH_TICKS)
        drive(recorded, ring)
        again = reader.read()
        same = np.arange(len(recorded)) < len(again)
        for name in set(run.table.column_names).intersection(meanings(Row)):
            same[: len(again)] &= again[name] == recorded[name][: len(again)]
        if not same.all():
            return start + int(same.argmin())
    return None


def _driver(run: Recording) -> Callable[[Records[Row], RingBuffer], object]:
    if "track" not in run.manifest:
        loop = OpenLoop(car_of(run), run.manifest["speed_mps"])
        return lambda rows, ring: loop.drive(_inputs(rows, Controls), ring)
    world = scenario_of(run).world()
    return lambda rows, ring: advance(world, _inputs(rows, Inputs), len(rows), ring, True)


def _inputs(rows: Records[Row], kind: type[T]) -> Records[T]:
    inputs = zeros(kind, len(rows))
    for name in {*(layout(kind).names or ())} & {*meanings(Row)}:
        inputs[name] = rows[name]
    return inputs
