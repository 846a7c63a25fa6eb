"""A run's channels, for other programs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from rig.base.errors import InputError
from rig.base.files import unwritable
from rig.runs.recording import Recording
from rig.world.channels import Row, meanings

TICK_RATE_HZ = 1000


def export(run: Recording, path: Path, rate_hz: float = TICK_RATE_HZ) -> int:
    """Returns the number of rows. A lower rate keeps the first tick of each period, unfiltered."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(path, "is not a format that we write", f"End it in {', '.join(_WRITERS)}.")
    table = run.table.select([name for name in meanings(Row) if name in run.table.column_names])
    if rate_hz < TICK_RATE_HZ:
        periods = np.floor(table["tick"].to_numpy() * rate_hz / TICK_RATE_HZ + 1e-9)
        table = table.take(np.flatnonzero(np.diff(periods, prepend=-1)))
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write(table, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None
    return table.num_rows


def _write_csv(table: Any, path: Path) -> None:
    from pyarrow import csv

    with path.open("wb") as file:
        file.write(",".join(table.column_names).encode() + b"\n")
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))


def _write_parquet(table: Any, path: Path) -> None:
    from pyarrow import parquet

    parquet.write_table(table, path)


_WRITERS: dict[str, Callable[[Any, Path], None]] = {".csv": _write_csv, ".parquet": _write_parquet}
