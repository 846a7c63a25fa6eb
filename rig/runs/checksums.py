"""What the recorder wrote, a line for each batch, so that later damage can be found and named."""

import contextlib
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

CHECKSUMS = "checksums.txt"
_END = "end"


class Batch(NamedTuple):
    stream: str
    end_byte: int
    crc: int  # of the bytes since the last batch's end
    last_tick: int


class Written(NamedTuple):
    batches: list[Batch]
    is_finished: bool

    def of(self, stream: str) -> list[Batch]:
        return [batch for batch in self.batches if batch.stream == stream]


class ChecksumWriter:
    def __init__(self, folder: Path, kept: int = 0) -> None:
        """Begins the file, or carries it on after the lines of the batches that are `kept`."""
        path = folder / CHECKSUMS
        if kept:
            os.truncate(path, sum(map(len, path.read_bytes().splitlines(keepends=True)[:kept])))
        self._file = path.open("a" if kept else "w", encoding="ascii", buffering=1)

    def add(self, batch: Batch) -> None:
        print(*batch, file=self._file)

    def close(self, is_whole: bool) -> None:
        with contextlib.suppress(OSError), self._file:  # a write has reported it already
            if is_whole:
                print(_END, file=self._file)


def read_checksums(folder: Path) -> Written | None:
    """Returns what the recorder wrote, or None for a run from before format 3."""
    try:
        lines = (folder / CHECKSUMS).read_text("ascii", "replace").split("\n")[:-1]
    except OSError:
        return None
    batches = []
    with contextlib.suppress(ValueError, TypeError):
        for name, *numbers in map(str.split, lines):
            batches.append(Batch(name, *map(int, numbers)))
    return Written(batches, lines[len(batches) :] == [_END])


def first_damaged_byte(data: Any, batches: list[Batch], release: Callable[[], None]) -> int | None:
    """Returns where the first batch that is not as it was written begins, or None."""
    start = 0
    for batch in batches:
        if batch.end_byte > len(data) or zlib.crc32(data[start : batch.end_byte]) != batch.crc:
            return start
        start = batch.end_byte
        release()
    return None
