"""What a run was driven in, and driving it again from its inputs."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from rig.base.documents import check_document
from rig.base.errors import InputError
from rig.base.records import Records, zeros
from rig.runs.manifest import MANIFEST
from rig.runs.recording import Recording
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
_INPUTS = ("steer_rad", "throttle", "brake", "paddle", "reverse")
_NOTES = ("audio_on", "audio_faults", "force_nm", "late_us")  # of the rig, and not of the world


def car_of(run: Recording) -> CarSpec:
    return check_document(run.manifest.get("car", {}), CarSpec, run.folder / MANIFEST)


def scenario_of(run: Recording) -> Scenario:
    metadata, source = run.manifest, run.folder / MANIFEST
    if "track" not in metadata:
        hint = "Use `rig export`, or `rig replay` with --wav or --verify."
        raise InputError(run.folder, "was driven on endless asphalt, and has no track", hint)
    circuit = build_circuit(check_document(metadata["track"], TrackSpec, source), source)
    return Scenario(
        car_of(run),
        circuit,
        **{name: metadata[name] for name in PLAIN_METADATA if name in metadata},
    )


def first_difference(run: Recording) -> int | None:
    """The first tick that comes out otherwise when it is simulated again, if any does."""
    run.refuse_empty()
    drive, ring = _driver(run), ring_buffer_in()
    reader = readers(ring)[0]
    for start in range(0, len(run), _BATCH_TICKS):
        recorded = run.rows(start, start + _BATCH_TICKS)
        drive(recorded, ring)
        again = reader.read()
        same = np.arange(len(recorded)) < len(again)
        for name in set(run.table.column_names).intersection(meanings(Row)).difference(_NOTES):
            same[: len(again)] &= again[name] == recorded[name][: len(again)]
        if not same.all():
            return start + int(same.argmin())
    return None


def _driver(run: Recording) -> Callable[[Records[Row], RingBuffer], object]:
    if "track" not in run.manifest:
        loop = OpenLoop(car_of(run), run.manifest["speed_mps"])
        return lambda rows, ring: loop.drive(_inputs(rows, Controls, _INPUTS), ring)
    world = scenario_of(run).world()
    names = (*_INPUTS, "reset", "stalled")
    return lambda rows, ring: advance(world, _inputs(rows, Inputs, names), len(rows), ring, True)


def _inputs(rows: Records[Row], kind: type[T], names: tuple[str, ...]) -> Records[T]:
    inputs = zeros(kind, len(rows))
    for name in names:
        inputs[name] = rows[name]
    return inputs
