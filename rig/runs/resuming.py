"""Takes up an unfinished race.

The recording is the save, since it has every input. The world is brought to its last tick from the
checkpoint, or else from the grid, and each tick on the way must come out as it was recorded.
"""

from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rig.base import folders
from rig.base.errors import InputError, notice
from rig.base.records import Records, zeros
from rig.base.version import VERSION
from rig.runs.checkpoint_file import is_unfinished, mark_finished, read_checkpoint
from rig.runs.checksums import CHECKSUMS, Batch, Written, read_checksums
from rig.runs.in_use import is_being_recorded
from rig.runs.laps import LapCounter
from rig.runs.listing import unfinished_races
from rig.runs.manifest import DRIVER, FIELD, read_manifest, this_system, write_manifest
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.runs.streams import schema_of
from rig.runs.verification import first_difference
from rig.runs.writer import Continuation
from rig.simulation.scenario import Scenario
from rig.world.channels import TICKS_PER_SAMPLE, CarSample, Row
from rig.world.checkpoint import Checkpoints
from rig.world.ring_buffer import RING_TICKS
from rig.world.state import Flag, World

LAST = "last"
_NOTHING_IS_LOST = "It is as it was, and still replays and exports."
_NO_OTHER_TICKS = 10**15  # for an outline of the laps alone
_TRACED_EVERY_TICKS = 50
_SLOW_TICKS = 300_000


class SavedRace(NamedTuple):
    folder: Path
    scenario: Scenario
    world: World  # ready for its next tick
    written: Written | None  # when it was taken up
    continuation: Continuation
    history: Records[Row]  # a few rows, for the laps so far; the last is the newest
    field: Records[CarSample]

    @property
    def ticks(self) -> int:
        return int(self.world.rules[0].tick)

    @property
    def place(self) -> str:
        """Returns how far the race has got, such as "lap 3 of 57"."""
        laps = self.scenario.laps
        lap = int(self.history[-1].laps_done) + 1
        return f"lap {min(lap, laps)} of {laps}" if laps else f"lap {lap}"


def open_race(name: str | Path) -> Recording:
    """Opens a run, or the `LAST` unfinished race, and refuses one that cannot be resumed."""
    if name == LAST and not Path(LAST).exists():
        if not (races := unfinished_races()):
            problem = "holds no unfinished race"
            raise InputError(folders.home() / "runs", problem, "Give the race's folder.")
        name = races[-1].run
    run = Recording(name)
    manifest, folder = run.manifest, run.folder
    if manifest.get("mode") != "race" or manifest.get("command") not in ("drive", "lap"):
        raise InputError(folder, "is not a race", "`rig runs` shows which can be resumed.")
    if manifest.get("controlled"):
        problem = "was driven through a controller, whose own state is not recorded"
        raise InputError(folder, problem, "Start the race again.")
    if is_being_recorded(folder):
        raise InputError(folder, "is being driven now", "Quit the rig that has it first.")
    made_by = manifest.get("version"), manifest.get("system")
    if made_by != (VERSION, this_system()):
        problem = f"was saved by version {made_by[0]} under {made_by[1]}, and this is {VERSION}"
        hint = f"Finish it with that version, since others round differently. {_NOTHING_IS_LOST}"
        raise InputError(folder, f"{problem} under {this_system()}", hint)
    return run


def take_up(run: Recording) -> SavedRace:
    """Brings a race's world to where its recording ends. It changes nothing that was recorded."""
    batches = _batches_to_keep(run, written := read_checksums(run.folder))
    ticks = max(batch.last_tick for batch in batches) + 1
    scenario = scenario_of(run)
    finished = InputError(run.folder, "is a race that has finished", "`rig replay` shows it.")
    if not is_unfinished(run.folder) and run.rows(ticks - 1, ticks)[0].flag == Flag.CHEQUERED:
        raise finished  # without driving it all again to find out
    world = _world_after(run, scenario, ticks)
    if world.rules[0].over:
        mark_finished(run.folder)
        raise finished
    history = _history(run, ticks)
    (counter := LapCounter()).add(history)
    field = run.field(ticks - 1, ticks) if scenario.opponents else zeros(CarSample, 0)
    return SavedRace(
        run.folder, scenario, world, written, Continuation(batches, counter), history, field
    )


def note_resumption(race: SavedRace, **more: Any) -> None:
    """Adds to the manifest when the race was resumed, and from which tick."""
    if is_being_recorded(race.folder) or read_checksums(race.folder) != race.written:
        raise InputError(race.folder, "has been resumed by another rig meanwhile", "Open it again.")
    manifest = read_manifest(race.folder)
    started = datetime.now().astimezone().isoformat("T", "seconds")
    entry = {"from_tick": race.ticks, "started": started, **more}
    write_manifest(race.folder, manifest | {"resumed": [*manifest.get("resumed", ()), entry]})


def _batches_to_keep(run: Recording, written: Written | None) -> list[Batch]:
    """Returns the batches up to the last at which both streams end together. A kill parts them."""
    batches, has_rivals = written.batches if written else [], run.manifest.get("opponents")
    ends = {DRIVER: len(run) - 1, FIELD: -1}
    if (
        has_rivals
        and len(run)
        and len(samples := run.field(len(run) - RING_TICKS, len(run) + RING_TICKS))
    ):
        ends[FIELD] = int(samples[-1].tick)
    if not written or any(batch.last_tick > ends.get(batch.stream, -1) for batch in batches):
        problem = " ".join(run.damage) or "Some of its ticks are missing."
        raise InputError(run.folder, "is damaged", f"{problem} Restore it from a copy.")
    # Resuming drops the ticks that have no checksum yet, and a kill leaves only a few.
    if len(run) - max((batch.last_tick for batch in batches), default=0) > RING_TICKS:
        problem = f"is damaged: its {CHECKSUMS} is cut short"
        raise InputError(run.folder, problem, f"Restore that from a copy. {_NOTHING_IS_LOST}")
    if len(run) and not run.table.schema.equals(schema_of(Row)):
        raise _from_another_build(run)
    newest, count = {DRIVER: -1, FIELD: -1}, 0
    for number, batch in enumerate(batches, 1):
        newest[batch.stream] = batch.last_tick
        if not has_rivals or newest[FIELD] == newest[DRIVER] - newest[DRIVER] % TICKS_PER_SAMPLE:
            count = number
    if not count:
        raise InputError(run.folder, "was stopped before it had begun", "Start a new race.")
    return batches[:count]


def _world_after(run: Recording, scenario: Scenario, ticks: int) -> World:
    world = scenario.world()
    Checkpoints(world).restore(read_checkpoint(run.folder))
    if 0 < world.rules[0].tick < ticks and first_difference(run, world, ticks) is None:
        return world
    if ticks > _SLOW_TICKS:
        notice(f"{run.folder} has no checkpoint that fits, so it is driven again from the grid.")
    if first_difference(run, world := scenario.world(), ticks) is not None:
        raise _from_another_build(run)
    return world


def _from_another_build(run: Recording) -> InputError:
    problem = "does not drive again as it was recorded, so this build cannot resume it"
    return InputError(run.folder, problem, f"Use the build that saved it. {_NOTHING_IS_LOST}")


def _history(run: Recording, ticks: int) -> Records[Row]:
    """Returns the rows that count the laps, with a trace of the best lap and of the present one."""
    outline = run.outline(_NO_OTHER_TICKS)
    laps = LapCounter().add(outline := outline[outline["tick"] < ticks])
    spans = [(laps[-1].end_tick if laps else 0, ticks)]
    if best := min((lap for lap in laps if lap.valid), key=lambda lap: lap.time_s, default=None):
        spans.append((best.end_tick - round(best.driven_s * 1000), best.end_tick))
    traces = (run.rows(start, stop) for start, stop in spans)
    parts: list[Any] = [rows[rows["tick"] % _TRACED_EVERY_TICKS == 0] for rows in traces]
    rows: Any = np.concatenate([outline, *parts, run.rows(ticks - 1, ticks)], dtype=parts[0].dtype)
    return rows[np.unique(rows["tick"], return_index=True)[1]]
