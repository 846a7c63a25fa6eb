"""Opens a run. Nothing is read from the disk until it is asked for."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rig.base import folders
from rig.base.errors import InputError, notice, suggest
from rig.base.records import Records, layout, zeros
from rig.runs.checksums import Written, read_checksums
from rig.runs.damage import RunDamage, due_ticks, find_damage
from rig.runs.in_use import is_being_recorded
from rig.runs.laps import Lap, LapCounter
from rig.runs.manifest import DRIVER, FIELD, MANIFEST, read_manifest
from rig.runs.results import Standing, standing_alone, standings
from rig.runs.streams import Stream, as_array, read_stream
from rig.world.channels import TICKS_PER_SAMPLE, CarSample, Row, stand_ins

T = TypeVar("T")

_PIECE_ROWS = 20_000


class Recording:
    def __init__(self, name_or_path: str | Path, is_checked: bool = True) -> None:
        """Opens a run. Unless it `is_checked`, it gives even data that fails its checksum."""
        self._is_checked = is_checked
        given = folders.expand(name_or_path)
        named = folders.home() / "runs" / given
        self.folder = named if not os.path.lexists(given) and os.path.lexists(named) else given
        if self.folder.name in (MANIFEST, DRIVER):
            self.folder = self.folder.parent
        self.manifest, self._has_told = read_manifest(self.folder), False

    @functools.cached_property
    def table(self) -> Any:
        """Returns the driver's channels as they were stored: an Arrow table, mapped from disk."""
        return self._driver.table

    @functools.cached_property
    def _driver(self) -> Stream:
        return self._read(DRIVER, Row)

    @functools.cached_property
    def _written(self) -> Written | None:
        return read_checksums(self.folder) if self._is_checked else None

    def _read(self, name: str, declaration: type) -> Stream:
        written = self._written.of(name) if self._written else []
        return read_stream(self.folder / name, declaration, written)

    def __len__(self) -> int:
        return self.table.num_rows

    @property
    def damage(self) -> list[str]:
        """Returns what the run should have and has not, in sentences. It reads every stream."""
        return self._damage.sentences

    @property
    def has_lost_data(self) -> bool:
        return self._damage.has_lost_data

    @functools.cached_property
    def _damage(self) -> RunDamage:
        if is_being_recorded(self.folder):
            return RunDamage([], False)
        rivals = {FIELD: self._field[0]} if self.manifest.get("opponents") else {}
        streams = {DRIVER: self._driver, **rivals}
        has_checksums = self.manifest.get("has_checksums")
        return find_damage(self.folder, streams, self._written, bool(has_checksums))

    def refuse_empty(self) -> None:
        """Raises if the run has no ticks, and else tells the user, once, of what is missing."""
        if not len(self):
            had_ticks = due_ticks(self.folder, self._written) or (self.folder / DRIVER).exists()
            if self._driver.problem and had_ticks:
                hint = "Restore it from a copy."
                raise InputError(self.folder / DRIVER, self._driver.problem, hint)
            problem = f"holds no ticks: {DRIVER} {self._driver.problem or 'is empty'}"
            raise InputError(self.folder, problem, "Choose another run.")
        if not self._has_told:
            self._has_told = True
            for sentence in self.damage:
                notice(f"{self.folder}: {sentence}")

    def channel(self, name: str) -> NDArray[Any]:
        if name not in self.table.column_names:
            hint = suggest(name, self.table.column_names)
            raise InputError(self.folder, f"has no channel '{name}'", hint)
        return np.concatenate([as_array(piece.column(name)) for piece in self.pieces()])

    def pieces(self) -> Iterator[Any]:
        """Yields `table` in one slice or more, so that a long run is never all in memory."""
        for start in range(0, len(self) or 1, _PIECE_ROWS):
            yield self.table[start : start + _PIECE_ROWS]
            self._driver.release()

    def rows(self, start: int = 0, stop: int | None = None) -> Records[Row]:
        return self._as_records(self.table[start:stop], Row)

    def rows_of(self, lap: Lap) -> Records[Row]:
        ends = lap.end_tick - int(lap.driven_s * 1000) + 1, lap.end_tick
        return self.rows(*np.searchsorted(self._ticks, ends).tolist())

    @functools.cached_property
    def _ticks(self) -> NDArray[np.int64]:
        return self.channel("tick")

    def outline(self, every_ticks: int) -> Records[Row]:
        """Returns a few rows, among them all that are needed to count laps and cones."""
        wanted = (self._ticks % every_ticks == 0) | (self.channel("stalled") > 0)
        if "fallen_cone" in self.table.column_names:
            wanted |= self.channel("fallen_cone") > 0
        changes = np.flatnonzero(np.diff(self.channel("laps_done")))
        wanted[changes] = wanted[changes + 1] = True
        rows, done = zeros(Row, int(wanted.sum())), 0
        for number, piece in enumerate(self.pieces()):
            here = wanted[number * _PIECE_ROWS :][:_PIECE_ROWS]
            if len(at := np.flatnonzero(here)):
                span = slice(int(at[0]), int(at[-1]) + 1)
                rows[done : (done := done + len(at))] = self._as_records(
                    piece[span], Row, here[span]
                )
        return rows

    @functools.cached_property
    def laps(self) -> list[Lap]:
        return LapCounter().add(self.outline(10_000))

    def final_standings(self) -> list[Standing]:
        """Returns the standings at the run's end. A car alone has none, unless it has stints."""
        if not len(self):
            return []
        if not self.manifest.get("opponents"):
            last = self.rows(len(self) - 1)[0]
            has_stints = self.manifest.get("plan") or last.pit_stops
            return (
                [standing_alone(last, self.laps, self.manifest.get("laps"))] if has_stints else []
            )
        last_tick = int(self._ticks[-1])
        return standings(
            self.field(last_tick, last_tick + 1), self.field(0, 1)["position"].tolist()
        )

    def of_each_car(self, name: str) -> list[NDArray[Any]]:
        """Returns a channel that every car records, for each of them."""
        if not (opponents := self.manifest.get("opponents")):
            return [self.channel(name)]
        car, values = (as_array(self._field[0].table.column(one)) for one in ("car", name))
        return [values[car == number] for number in range(opponents + 1)]

    def field(self, start_tick: int, stop_tick: int) -> Records[CarSample]:
        """Returns every car's samples, from the last that is not after `start_tick`."""
        (table, *_), ticks = self._field
        ends = start_tick - start_tick % TICKS_PER_SAMPLE, stop_tick
        first, last = np.searchsorted(ticks, ends).tolist()
        return self._as_records(table[first:last], CarSample)

    @functools.cached_property
    def _field(self) -> tuple[Stream, NDArray[np.int64]]:
        stream = self._read(FIELD, CarSample)
        return stream, as_array(stream.table.column("tick"))

    def _as_records(
        self, table: Any, declaration: type[T], wanted: NDArray[np.bool_] | None = None
    ) -> Records[T]:
        """Returns a table's rows as records. A channel that it lacks must declare a stand-in."""
        chosen = slice(None) if wanted is None else np.flatnonzero(wanted)
        records = zeros(declaration, table.num_rows if wanted is None else int(wanted.sum()))
        stored = set(table.column_names)
        for name in layout(declaration).names or ():
            source = name if name in stored else stand_ins().get(name, name)
            if not isinstance(source, str):
                records[name] = source
            elif source in stored:
                records[name] = as_array(table.column(source))[chosen]
            else:
                hint = "`rig export` gives the channels that it has."
                raise InputError(self.folder, f"has no channel '{name}'", hint)
        return records
