"""Runs made as fast as the machine goes."""

import contextlib
import math
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from rig.base import folders
from rig.base.errors import InputError, RigError, notice
from rig.base.records import Records, overlay, zeros
from rig.base.shell import for_shell
from rig.link.lock_step import AnyLoop, ticker_for
from rig.link.transport import ControllerError
from rig.runs.checkpoint_file import mark_finished, write_checkpoint
from rig.runs.laps import Lap
from rig.runs.manifest import create_run
from rig.runs.resuming import SavedRace, note_resumption
from rig.runs.streams import bytes_per_row
from rig.runs.writer import Continuation, RunWriter
from rig.simulation.open_loop import Script, endless_asphalt
from rig.simulation.scenario import Scenario
from rig.simulation.tick import advance, unchecked_advance
from rig.world.car import CarSpec
from rig.world.channels import TICKS_PER_SAMPLE, CarSample, Row
from rig.world.checkpoint import Checkpoints
from rig.world.manual_inputs import note_neutral
from rig.world.ring_buffer import RingBuffer, readers, ring_buffer_in
from rig.world.state import Inputs, World
from track.circuit import Circuit
from vehicle.units import STEP_S

_BATCH_TICKS, _CHECKPOINT_TICKS = 5000, 60_000
_MOST_PLANNED_LAPS_PER_LAP, _LAP_OVER_PLAN = 5, 1.3


class Outcome(NamedTuple):
    folder: Path
    steps: int
    wall_s: float
    laps: list[Lap]

    def as_json(self) -> dict[str, Any]:
        laps = [lap._asdict() for lap in self.laps]
        return {"run": str(self.folder), "steps": self.steps, "wall_s": self.wall_s, "laps": laps}


def run_laps(scenario: Scenario, out: Path | None, controller: AnyLoop | None = None) -> Outcome:
    world = scenario.world()
    metadata = {
        "command": "lap",
        **scenario.metadata(),
        **(controller.metadata if controller else {}),
    }
    _refuse_full_disk(out, _likely_s(scenario), scenario.opponents)
    ring, tick = ticker_for(world, controller, autopilot=True)
    folder = create_run(out, scenario.circuit.spec.name, metadata, scenario.circuit)
    return _drive_laps(scenario, world, folder, ring, tick)


def resume_laps(race: SavedRace) -> Outcome:
    scenario = race.scenario
    _refuse_full_disk(race.folder, _likely_s(scenario) - race.ticks * STEP_S, scenario.opponents)
    ring, tick = ticker_for(race.world, None, autopilot=True)
    note_resumption(race)
    outcome = _drive_laps(scenario, race.world, race.folder, ring, tick, race.continuation)
    return outcome._replace(steps=race.ticks)  # which its world has gone on counting


def _likely_s(scenario: Scenario) -> float:
    laps_s = (scenario.laps or math.inf) * _LAP_OVER_PLAN * scenario.planned_s
    return min(laps_s, scenario.seconds or math.inf)


def _drive_laps(
    scenario: Scenario,
    world: World,
    folder: Path,
    ring: RingBuffer,
    tick: Callable[[Records[Inputs], int], int],
    continuation: Continuation | None = None,
) -> Outcome:
    inputs = zeros(Inputs, 1)
    patience_ticks = (_MOST_PLANNED_LAPS_PER_LAP * scenario.planned_s + 600) / STEP_S
    checkpoints = Checkpoints(world) if scenario.can_be_resumed else None
    pending = None if continuation else b""

    def make(ticks: int) -> int:
        nonlocal pending
        made = int(ring.written[0])
        done = ring.rows[(made - 1) % len(ring.rows)].laps_done
        if scenario.seconds is None and made > patience_ticks * (done + 1):
            raise RigError(f"The car cannot finish lap {done + 1}; {folder} shows how far it got.")
        if checkpoints:  # each is written a batch late, so that recorded ticks can check it
            if pending is not None:
                write_checkpoint(folder, pending)
            pending = checkpoints.make() if ticks and made % _CHECKPOINT_TICKS == 0 else None
        return tick(inputs, ticks)

    try:
        outcome = _record(folder, make, ring, continuation)
    except (KeyboardInterrupt, SystemExit):
        if checkpoints:
            notice(f"The race is saved. `rig lap --resume {for_shell(folder)}` carries on.")
        raise
    mark_finished(folder)
    if (car := world.cars[0]).condition.out_of_fuel and not car.timing.finish_s:
        notice(f"The car ran out of fuel on lap {max(car.timing.lap, 1)}.")
    return outcome


def run_inputs(
    scenario: Scenario, inputs: Records[Inputs], out: Path | None, command: str
) -> Outcome:
    """Drives a tick for each of `inputs`, until the scenario ends."""
    world, ring = scenario.world(), ring_buffer_in()
    metadata = {"command": command, **scenario.metadata()}

    def make(ticks: int) -> int:
        left = inputs[int(world.rules[0].tick) :]
        return advance(world, left, min(ticks, len(left)), ring, True)

    return _record(
        create_run(out, scenario.circuit.spec.name, metadata, scenario.circuit), make, ring
    )


def run_directed(
    scenario: Scenario, direct: Callable[[int, Row, Inputs], int], out: Path | None, command: str
) -> Outcome:
    """Drives as `direct` says, which is given a tick, the last row and the inputs to set.

    It returns for how many ticks they stand, or 0 to end the run.
    """
    world, ring, inputs = scenario.world(), ring_buffer_in(), zeros(Inputs, 1)
    rows, given = overlay(Row, ring.rows), overlay(Inputs, inputs)[0]
    metadata = {"command": command, **scenario.metadata()}
    step = unchecked_advance(world, inputs, ring)

    def make(ticks: int) -> int:
        first = tick = int(world.rules[0].tick)
        while tick < first + ticks:
            wanted = direct(tick, rows[(tick - 1) % len(rows)], given)
            if not (made := step(world, inputs, wanted, ring, True)):
                break
            tick += made
        return tick - first

    return _record(
        create_run(out, scenario.circuit.spec.name, metadata, scenario.circuit), make, ring
    )


def run_open_loop(
    car: CarSpec,
    script: Script,
    speed_mps: float,
    out: Path | None,
    controller: AnyLoop | None = None,
    circuit: Circuit | None = None,
    distance_m: float | None = None,
    wear: float = 0.0,
) -> Outcome:
    """Drives a script on endless asphalt, or on a circuit from its grid or from a distance."""
    _refuse_full_disk(out, script.ticks * STEP_S, 0)
    if car.gearbox.manual and not {"gear_lever", "paddle", "reverse"} & {*script.optional_columns}:
        note_neutral(script.name)
    metadata = {"command": "simulate", "speed_mps": speed_mps, "car": car.model_dump(mode="json")}
    metadata["wear"] = wear
    if circuit:
        laps = None if circuit.ends.is_loop else 1
        scenario = Scenario(
            car, circuit, laps=laps, distance_m=distance_m, speed_mps=speed_mps, wear=wear
        )
        world, metadata = scenario.world(), metadata | scenario.metadata()
        circuit = scenario.circuit  # which wear gives a pit lane
    else:
        world = endless_asphalt(car, speed_mps, wear)
    ring, tick = ticker_for(world, controller, autopilot=False)
    metadata |= controller.metadata if controller else {}

    def make(ticks: int) -> int:
        first = int(ring.written[0])
        inputs = script.controls(first, first + ticks)
        return tick(inputs, len(inputs))

    outcome = _record(create_run(out, script.name, metadata, circuit), make, ring)
    if world.cars[0].condition.out_of_fuel:
        notice("The car ran out of fuel.")
    if outcome.steps < script.ticks and world.cars[0].timing.finish_s:
        notice(
            f"The car reached the finish at {outcome.steps * STEP_S:.3f} s, which ended the run."
        )
    return outcome


def _refuse_full_disk(out: Path | None, seconds: float, opponents: int) -> None:
    samples = (opponents + 1) / TICKS_PER_SAMPLE if opponents else 0
    needed = seconds / STEP_S * (bytes_per_row(Row) + samples * bytes_per_row(CarSample))
    place = (out or folders.home() / "runs").absolute()
    existing = next(at for at in (place, *place.parents) if os.path.exists(at))  # noqa: PTH110
    if needed > (free := shutil.disk_usage(existing).free):
        problem = f"has {free / 1e9:,.2f} GB free, and this run needs about {needed / 1e9:,.2f} GB"
        raise InputError(existing, problem, "Drive for less, make room, or use --out elsewhere.")


def _record(
    folder: Path,
    make: Callable[[int], int],
    ring: RingBuffer,
    continuation: Continuation | None = None,
) -> Outcome:
    rows, samples = readers(ring)
    make(0)  # compiles, off the clock
    wall_s, made = 0.0, 1
    with contextlib.closing(RunWriter(folder, continuation)) as writer:
        while made:
            started_s = time.perf_counter()
            try:
                made = make(_BATCH_TICKS)
                wall_s += time.perf_counter() - started_s
            except ControllerError as error:
                raise RigError(f"{error} The run until then is in {folder}.") from None
            finally:  # an interrupted run keeps what it made
                writer.write(rows.read(), samples.read())
    return Outcome(folder, rows.position, wall_s, writer.laps)
