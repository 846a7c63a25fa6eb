"""Runs made as fast as the machine goes."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from rig.base.errors import RigError
from rig.base.records import zeros
from rig.runs.laps import Lap
from rig.runs.manifest import create_run
from rig.runs.writer import RunWriter
from rig.world.car import CarSpec
from rig.world.open_loop import OpenLoop
from rig.world.outing import Outing
from rig.world.state import Inputs, World
from rig.world.tape import Tape, readers, tape_in
from rig.world.tick import advance
from vehicle.units import STEP_S

_BATCH_TICKS = 5000
_MOST_IDEAL_LAPS_PER_LAP = 5


class Outcome(NamedTuple):
    folder: Path
    steps: int
    wall_s: float
    laps: list[Lap]

    def as_json(self) -> dict[str, Any]:
        laps = [lap._asdict() for lap in self.laps]
        return {"run": str(self.folder), "steps": self.steps, "wall_s": self.wall_s, "laps": laps}


def run_laps(outing: Outing, out: Path | None) -> tuple[Outcome, World]:
    world, idle = outing.world(), zeros(Inputs, 1)
    patience_ticks = (_MOST_IDEAL_LAPS_PER_LAP * outing.ideal_lap_s() + 600) / STEP_S
    folder = create_run(out, outing.circuit.spec.name, {"command": "lap", **outing.facts()})

    def make(ticks: int, tape: Tape) -> int:
        done = world.cars[0].timing.laps_done
        if outing.seconds is None and world.rules[0].tick > patience_ticks * (done + 1):
            raise RigError(f"The autopilot cannot finish lap {done + 1} in this car; see {folder}.")
        return advance(world, idle, ticks, tape, True)

    return _record(folder, make), world


def run_open_loop(car: CarSpec, inputs: Path, speed_mps: float, out: Path | None) -> Outcome:
    loop = OpenLoop(car, inputs, speed_mps)
    facts = {"command": "simulate", "speed_mps": speed_mps, "car": car.model_dump(mode="json")}
    return _record(create_run(out, inputs.stem, facts), loop.advance)


def _record(folder: Path, make: Callable[[int, Tape], int]) -> Outcome:
    tape = tape_in()
    rows, sightings = readers(tape)
    make(0, tape)  # compiles, off the clock
    wall_s = 0.0
    with contextlib.closing(RunWriter(folder)) as writer:
        while True:
            started_s = time.perf_counter()
            made = make(_BATCH_TICKS, tape)
            wall_s += time.perf_counter() - started_s
            if not made:
                return Outcome(folder, rows.position, wall_s, writer.laps)
            writer.write(rows.read(), sightings.read())
