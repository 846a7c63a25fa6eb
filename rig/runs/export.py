"""A run's channels, for other programs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from rig.base.errors import InputError, needs_extra
from rig.base.files import atomic_path
from rig.runs.recording import Recording
from rig.runs.streams import as_array
from rig.world.channels import Row, meanings, unit_of

TICK_RATE_HZ = 1000


def export(run: Recording, path: Path, rate_hz: float = TICK_RATE_HZ) -> int:
    """Returns the number of rows. A lower rate keeps the first tick of each period, unfiltered."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(path, "is not a format that we write", f"End it in {', '.join(_WRITERS)}.")
    table = run.table.select([name for name in meanings(Row) if name in run.table.column_names])
    if rate_hz < TICK_RATE_HZ:
        periods = np.floor(run.channel("tick") * rate_hz / TICK_RATE_HZ + 1e-9)
        table = table.take(np.flatnonzero(np.diff(periods, prepend=-1)))
    with atomic_path(path) as draft:
        write(table, draft)
    return table.num_rows


def _write_csv(table: Any, path: Path) -> None:
    from pyarrow import csv

    with path.open("wb") as file:
        file.write(",".join(table.column_names).encode() + b"\n")
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))


def _write_parquet(table: Any, path: Path) -> None:
    from pyarrow import parquet

    parquet.write_table(table, path)


def _write_mdf(table: Any, path: Path) -> None:
    with needs_extra("mdf", "an .mf4 file"):
        import asammdf

    time_s, notes = as_array(table["time_s"]), meanings(Row)
    signals = [
        asammdf.Signal(as_array(table[name]), time_s, unit_of(name), name, comment=notes[name])
        for name in table.column_names
    ]
    with asammdf.MDF(version="4.10") as file:
        file.append(signals, common_timebase=True)
        file.save(path, overwrite=True)


_WRITERS: dict[str, Callable[[Any, Path], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".mf4": _write_mdf,
}
