"""The file that marks a race as unfinished. What it holds only makes resuming quicker."""

import contextlib
import zlib
from pathlib import Path

from rig.base.errors import InputError
from rig.base.files import atomic_path
from rig.base.ownership import delete

CHECKPOINT = "unfinished.checkpoint"
CHECKPOINT_MARK = b"Apex Rig checkpoint\n"
MOST_CHECKPOINT_BYTES = 1 << 20


def is_unfinished(folder: Path) -> bool:
    return (folder / CHECKPOINT).is_file()


def write_checkpoint(folder: Path, checkpoint: bytes) -> None:
    """Writes it if it can. The race is saved without it, and the streams report a full disk."""
    path = folder / CHECKPOINT
    with contextlib.suppress(InputError), atomic_path(path, False, updates=True) as draft:
        draft.write_bytes(CHECKPOINT_MARK + zlib.compress(checkpoint, 1))


def read_checkpoint(folder: Path) -> bytes:
    """Returns the checkpoint, or nothing if it is missing or damaged."""
    with contextlib.suppress(OSError, zlib.error):
        packed, unpacker = (folder / CHECKPOINT).read_bytes(), zlib.decompressobj()
        checkpoint = unpacker.decompress(packed[len(CHECKPOINT_MARK) :], MOST_CHECKPOINT_BYTES)
        return checkpoint if unpacker.eof else b""
    return b""


def mark_finished(folder: Path) -> None:
    with contextlib.suppress(OSError):
        delete(folder / CHECKPOINT)
