"""Rows on disk, as Arrow IPC streams that open however they were cut short."""

import contextlib
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rig.base.records import Records, layout
from rig.world.channels import unit_of
from rig.world.ring_buffer import MAX_CARS

DRIVER, FIELD = "driver.arrows", "field.arrows"


def schema_of(declaration: type) -> Any:
    """`tick` goes last, so that a batch whose tail was never written fails the check on it."""
    dtype = layout(declaration)
    names = sorted(dtype.names or (), key=lambda name: name == "tick")
    return pa.schema(
        pa.field(name, pa.from_numpy_dtype(dtype[name]), False, {"unit": unit_of(name)})
        for name in names
    )


class StreamWriter:
    def __init__(self, path: Path, declaration: type) -> None:
        self._schema = schema_of(declaration)
        self._file = path.open("wb")
        self._write(self._schema.serialize())

    def write(self, rows: Records[Any]) -> None:
        # From buffers, since `pa.array` would first go looking for pandas.
        columns = [
            pa.Array.from_buffers(f.type, len(rows), [None, pa.py_buffer(rows[f.name].copy())])
            for f in self._schema
        ]
        self._write(pa.RecordBatch.from_arrays(columns, schema=self._schema).serialize())

    def close(self) -> None:
        with contextlib.suppress(OSError), self._file:  # a write has reported it already
            os.fsync(self._file.fileno())

    def _write(self, message: Any) -> None:
        self._file.write(message)
        self._file.flush()


def as_array(column: Any) -> NDArray[Any]:
    """Not `to_numpy`, which would first go looking for pandas."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks] or [np.zeros(0)])


def read_stream(path: Path, declaration: type) -> Any:
    """A table of every whole batch up to the first that is damaged."""
    batches, newest_tick = [], -1
    with contextlib.suppress(OSError, KeyError, pa.ArrowException):
        for batch in pa.ipc.open_stream(pa.memory_map(str(path))):
            batch.validate()
            ticks = np.from_dlpack(batch.column("tick"))
            if not len(ticks) or ticks[0] <= newest_tick or (np.diff(ticks) < 0).any():
                break
            if not ticks[-1] and len(ticks) > (MAX_CARS if "car" in batch.schema.names else 1):
                break  # a first batch, all zeros
            batches.append(batch)
            newest_tick = ticks[-1]
    return pa.Table.from_batches(batches, None if batches else schema_of(declaration))
