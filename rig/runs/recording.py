"""Opens a run. Nothing is read from the disk until it is asked for."""

import functools
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rig.base import folders
from rig.base.errors import InputError, suggest
from rig.base.records import Records, layout, zeros
from rig.runs.laps import Lap, LapCounter
from rig.runs.manifest import MANIFEST, read_manifest
from rig.runs.results import Standing, standings
from rig.runs.streams import DRIVER, FIELD, as_array, read_stream
from rig.world.channels import TICKS_PER_SAMPLE, CarSample, Row, stand_ins

T = TypeVar("T")


class Recording:
    def __init__(self, name_or_path: str | Path) -> None:
        given = Path(name_or_path).expanduser()
        named = folders.home() / "runs" / given
        self.folder = named if not given.exists() and named.exists() else given
        if self.folder.name in (MANIFEST, DRIVER):
            self.folder = self.folder.parent
        self.manifest = read_manifest(self.folder)

    @functools.cached_property
    def table(self) -> Any:
        """The driver's channels as they were stored: an Arrow table, mapped from the disk."""
        return read_stream(self.folder / DRIVER, Row)

    def __len__(self) -> int:
        return self.table.num_rows

    def refuse_empty(self) -> None:
        if not len(self):
            raise InputError(self.folder, "holds no ticks", "Choose another run.")

    def channel(self, name: str) -> NDArray[Any]:
        if name not in self.table.column_names:
            hint = suggest(name, self.table.column_names)
            raise InputError(self.folder, f"has no channel '{name}'", hint)
        return as_array(self.table.column(name))

    def rows(self, start: int = 0, stop: int | None = None) -> Records[Row]:
        return self._as_records(self.table[start:stop], Row)

    def rows_of(self, lap: Lap) -> Records[Row]:
        ends = lap.end_tick - int(lap.time_s * 1000) + 1, lap.end_tick
        return self.rows(*np.searchsorted(self._ticks, ends).tolist())

    @functools.cached_property
    def _ticks(self) -> NDArray[np.int64]:
        return self.channel("tick")

    def outline(self, every_ticks: int) -> Records[Row]:
        """A few rows, among them all that are needed to count the laps."""
        wanted = (self._ticks % every_ticks == 0) | (self.channel("stalled") > 0)
        changes = np.flatnonzero(np.diff(self.channel("laps_done")))
        wanted[changes] = wanted[changes + 1] = True
        return self._as_records(self.table, Row, wanted)

    @functools.cached_property
    def laps(self) -> list[Lap]:
        return LapCounter().add(self.outline(10_000))

    def final_standings(self) -> list[Standing]:
        """Empty for a car alone."""
        if not (self.manifest.get("opponents") and len(self)):
            return []
        last_tick = int(self._ticks[-1])
        return standings(
            self.field(last_tick, last_tick + 1), self.field(0, 1)["position"].tolist()
        )

    def field(self, start_tick: int, stop_tick: int) -> Records[CarSample]:
        """Every car's samples, from the last that is not after `start_tick`."""
        table, ticks = self._field
        ends = start_tick - start_tick % TICKS_PER_SAMPLE, stop_tick
        first, last = np.searchsorted(ticks, ends).tolist()
        return self._as_records(table[first:last], CarSample)

    @functools.cached_property
    def _field(self) -> tuple[Any, NDArray[np.int64]]:
        table = read_stream(self.folder / FIELD, CarSample)
        return table, as_array(table.column("tick"))

    def _as_records(
        self, table: Any, declaration: type[T], wanted: NDArray[np.bool_] | None = None
    ) -> Records[T]:
        """A channel that the run lacks must declare what stands in for it. None is taken for 0."""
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
