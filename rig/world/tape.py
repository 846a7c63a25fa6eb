"""Rings of rows and sightings. One writer never waits, and each reader knows if it was lapped."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rig.base.records import Records, layout
from rig.world.channels import TICKS_PER_SIGHTING, Row, Sighting

T = TypeVar("T")

MAX_CARS = 20
TAPE_TICKS = 30_000
_SIGHTINGS = TAPE_TICKS // TICKS_PER_SIGHTING * MAX_CARS
_ROWS_AT = 64
_SIGHTINGS_AT = _ROWS_AT + TAPE_TICKS * layout(Row).itemsize
TAPE_BYTES = _SIGHTINGS_AT + _SIGHTINGS * layout(Sighting).itemsize


class Tape(NamedTuple):
    rows: Records[Row]
    sightings: Records[Sighting]
    written: NDArray[np.int64]  # how many of each, ever


def tape_in(memory: Any = None) -> Tape:
    """In shared memory of `TAPE_BYTES`, or else in memory of its own."""
    memory = bytearray(TAPE_BYTES) if memory is None else memory
    view: Callable[..., Any] = np.frombuffer
    return Tape(
        view(memory, layout(Row), TAPE_TICKS, _ROWS_AT),
        view(memory, layout(Sighting), _SIGHTINGS, _SIGHTINGS_AT),
        view(memory, np.int64, 2),
    )


def copy_range(ring: Records[T], start: int, stop: int) -> Records[T]:
    # As plain bytes, because NumPy copies padded records field by field, many times slower.
    array: Any = ring
    chosen = array.view(f"V{array.itemsize}").take(np.arange(start, stop), mode="wrap")
    return chosen.view(array.dtype)


class Reader(Generic[T]):
    def __init__(self, ring: Records[T], written: NDArray[np.int64]) -> None:
        self._ring, self._written = ring, written
        self.position = 0
        self.lost = 0

    def read(self, stop: int | None = None) -> Records[T]:
        """All that is new and has not been overwritten."""
        stop = int(self._written[0]) if stop is None else stop
        start = min(max(self.position, stop - len(self._ring)), stop)
        fresh = copy_range(self._ring, start, stop)
        # The writer may have come round during the copy, and be part way into the next slots.
        intact = min(max(start, int(self._written[0]) + MAX_CARS - len(self._ring)), stop)
        self.lost += max(intact - self.position, 0)
        self.position = stop
        return fresh[intact - start :]


def readers(tape: Tape) -> tuple[Reader[Row], Reader[Sighting]]:
    return Reader(tape.rows, tape.written[:1]), Reader(tape.sightings, tape.written[1:])


def newest_field(tape: Tape, cars: int) -> Records[Sighting]:
    """Every car's latest sighting; none for a car alone."""
    written = int(tape.written[1])
    return copy_range(tape.sightings, written - (cars if cars > 1 else 0), written)
