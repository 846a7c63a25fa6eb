"""Passes a race's checkpoints from the physics to the recorder, which the physics never awaits."""

import ctypes
from typing import Annotated, Any

from rig.runs.checkpoint_file import MOST_CHECKPOINT_BYTES

CHECKPOINT_TICKS = 10_000
_BEING_WRITTEN = -1


class CheckpointSlot:
    """Its rows are counted as the ring buffer counts them, which tells one run from the next."""

    row: int  # the next that the world will make
    size: int
    data: Annotated[Any, f"({MOST_CHECKPOINT_BYTES},)u1"]
    finished_row: int  # after the last of the newest race that ran to its end


def post(slot: CheckpointSlot, row: int, checkpoint: bytes) -> None:
    if len(checkpoint) <= MOST_CHECKPOINT_BYTES:
        slot.row = _BEING_WRITTEN
        ctypes.memmove(slot.data, checkpoint, len(checkpoint))
        slot.size, slot.row = len(checkpoint), row


def collect(slot: CheckpointSlot, after_row: int, before_row: int) -> tuple[int, bytes] | None:
    """Returns the checkpoint and its row, if it is between those and was not being replaced."""
    if not after_row < (row := slot.row) < before_row:
        return None
    checkpoint = ctypes.string_at(slot.data, slot.size)
    return (row, checkpoint) if slot.row == row else None
