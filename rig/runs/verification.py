"""Drives a run again from its inputs, and compares every tick."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rig.base.records import Records
from rig.base.version import VERSION
from rig.runs.manifest import this_system
from rig.runs.rebuild import car_of, scenario_of
from rig.runs.recording import Recording
from rig.simulation.open_loop import endless_asphalt
from rig.simulation.tick import advance
from rig.world.channels import Row, meanings
from rig.world.recorded_inputs import inputs_of
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.state import World

_BATCH_TICKS = 10_000


class Verification(NamedTuple):
    steps: int
    verified: bool
    first_differing_tick: int | None
    words: str


def verify(run: Recording) -> Verification:
    # Driving it again finds the very tick at which a run was changed, as checksums cannot.
    stored = Recording(run.folder, is_checked=False)
    if not (steps := len(stored)):
        run.refuse_empty()
    tick = first_difference(stored)
    if tick is not None:
        words = f"Tick {tick} (at {tick / 1000:.3f} s) is the first that differs."
        return Verification(
            steps, False, tick, " ".join([words, *(run.damage or _why_not(stored))])
        )
    if run.has_lost_data:
        words = f"The {steps:,} ticks that are there came out the same."
        return Verification(steps, False, None, " ".join([*run.damage, words]))
    return Verification(steps, True, None, f"All {steps:,} ticks came out the same, bit for bit.")


def first_difference(
    run: Recording, world: World | None = None, stop: int | None = None
) -> int | None:
    """Returns the first tick that comes out otherwise when it is simulated again, if any does.

    A `world` that is given is driven on from its own tick, until `stop`.
    """
    names = set(run.table.column_names).intersection(meanings(Row))
    for start, recorded, again in _driven_again(run, world or _world_of(run), stop or len(run)):
        same = np.arange(len(recorded)) < len(again)
        for name in names:
            same[: len(again)] &= again[name] == recorded[name][: len(again)]
        if not same.all():
            return start + int(same.argmin())
    return None


def _why_not(run: Recording) -> list[str]:
    """Explains why a run differs, or returns nothing if it should have come out the same."""
    made_by, made_on = run.manifest.get("version"), run.manifest.get("system")
    if made_by != VERSION:
        why = (
            f"It was made by version {made_by}, and this is {VERSION}. Versions round "
            "differently, and their simulated drivers may decide differently"
        )
    elif made_on != this_system():
        where = f"It was made under {made_on}" if made_on else "It may be from another system"
        why = f"{where}, and this is {this_system()}. Systems round differently"
    else:
        return []
    apart_m = _furthest_apart_m(run)
    return [
        f"{why}, so only the one that made a run can verify it.",
        "Driven again here, the car stays within a millimetre of its recorded path."
        if apart_m < 0.001
        else f"Driven again here, the car is up to {apart_m:,.3f} m from where it was recorded.",
        "The run still replays and exports as it was recorded.",
    ]


def _furthest_apart_m(run: Recording) -> float:
    return max(
        np.hypot(*(again[at] - recorded[at][: len(again)] for at in ("x_m", "y_m"))).max(initial=0)
        for _, recorded, again in _driven_again(run, _world_of(run), len(run))
    )


def _driven_again(
    run: Recording, world: World, stop: int
) -> Iterator[tuple[int, Records[Row], Records[Row]]]:
    """Yields each batch's start, its rows, and those, perhaps fewer, that its inputs give now."""
    ring = ring_buffer_in()
    reader = readers(ring)[0]
    for start in range(int(world.rules[0].tick), stop, _BATCH_TICKS):
        recorded = run.rows(start, min(start + _BATCH_TICKS, stop))
        advance(world, inputs_of(recorded), len(recorded), ring, True)
        yield start, recorded, reader.read()


def _world_of(run: Recording) -> World:
    if "track" in run.manifest:
        return scenario_of(run).world()
    return endless_asphalt(car_of(run), run.manifest["speed_mps"], run.manifest.get("wear", 0.0))
