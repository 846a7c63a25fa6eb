"""Rows on disk, as Arrow IPC streams that open however they were cut short."""

import contextlib
import mmap
import os
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rig.base.ownership import note_input
from rig.base.records import Records, layout
from rig.runs.checksums import Batch, first_damaged_byte
from rig.world.channels import unit_of
from rig.world.ring_buffer import MAX_CARS


def schema_of(declaration: type) -> Any:
    """Returns a record's schema. `tick` is last, so that it shows if a batch's tail is missing."""
    dtype = layout(declaration)
    names = sorted(dtype.names or (), key=lambda name: name == "tick")
    return pa.schema(
        pa.field(name, pa.from_numpy_dtype(dtype[name]), False, {"unit": unit_of(name)})
        for name in names
    )


class StreamWriter:
    def __init__(self, path: Path, declaration: type, from_byte: int = 0) -> None:
        """Begins a stream, or carries one on from the end of a batch."""
        self._schema = schema_of(declaration)
        self._file, self._name, self._crc = path.open("r+b" if from_byte else "wb"), path.name, 0
        if not from_byte:
            self._write(self._schema.serialize())
        elif self._file.seek(0, os.SEEK_END) > from_byte:
            self._file.truncate(self._file.seek(from_byte))

    def write(self, rows: Records[Any]) -> Batch:
        # From buffers, since `pa.array` would first go looking for pandas.
        columns = [
            pa.Array.from_buffers(f.type, len(rows), [None, pa.py_buffer(rows[f.name].copy())])
            for f in self._schema
        ]
        self._write(pa.RecordBatch.from_arrays(columns, schema=self._schema).serialize())
        crc, self._crc = self._crc, 0
        return Batch(self._name, self._file.tell(), crc, int(rows["tick"][-1]))

    def close(self) -> None:
        with contextlib.suppress(OSError), self._file:  # a write has reported it already
            os.fsync(self._file.fileno())

    def _write(self, message: Any) -> None:
        self._file.write(message)
        self._file.flush()
        self._crc = zlib.crc32(message, self._crc)


def as_array(column: Any) -> NDArray[Any]:
    """Returns an Arrow column as an array, without the search for pandas that `to_numpy` makes."""
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks] or [np.zeros(0)])


class Stream(NamedTuple):
    table: Any  # of every whole batch up to the first that is damaged
    problem: str  # why there is no more, if there should be
    release: Callable[[], None]  # lets the pages that have been read leave our memory


def read_stream(path: Path, declaration: type, written: list[Batch]) -> Stream:
    batches, newest_tick, problem, mapped = [], -1, "", None

    def release() -> None:
        if mapped is not None and sys.platform != "win32":
            mapped.madvise(mmap.MADV_DONTNEED)

    try:
        note_input(path)
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else None
        data = memoryview(mapped or b"")
        if (whole := first_damaged_byte(data, written, release)) is not None:
            problem = "is cut short" if size < written[-1].end_byte else "has been overwritten"
        source = pa.BufferReader(pa.py_buffer(data[:whole]))
        for batch in pa.ipc.open_stream(source):
            batch.validate()
            ticks = np.from_dlpack(batch.column("tick"))
            is_first_and_blank = len(ticks) > (MAX_CARS if "car" in batch.schema.names else 1)
            is_first_and_blank = is_first_and_blank and not ticks[-1]
            if (
                not len(ticks)
                or ticks[0] <= newest_tick
                or (np.diff(ticks) < 0).any()
                or is_first_and_blank
            ):
                raise KeyError
            batches.append(batch)
            newest_tick = ticks[-1]
            release()
        problem = problem or ("is damaged" if source.tell() < size else "")
    except FileNotFoundError:
        problem = "is missing"
    except (OSError, KeyError, pa.ArrowException) as error:
        reason = isinstance(error, OSError) and error.filename and error.strerror
        problem = problem or (f"cannot be read ({reason})" if reason else "is cut short or damaged")
    return Stream(
        pa.Table.from_batches(batches, None if batches else schema_of(declaration)),
        problem,
        release,
    )


def bytes_per_row(declaration: type) -> int:
    return sum(field.type.bit_width for field in schema_of(declaration)) // 8
