"""Reading text as people save it, and writing it so that a crash loses nothing."""

import contextlib
import math
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from charset_normalizer import from_bytes

from rig.base import ownership
from rig.base.errors import InputError
from rig.base.folders import refuse_reserved

MEGABYTE = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the last fits any bytes
_DRAFT = re.compile(r".*\.unfinished-(\d{1,9})-rig(\.\w+)?")


@contextlib.contextmanager
def _opened(path: Path, limit_mb: float) -> Iterator[BinaryIO]:
    """Yields an input, unless its size is already over the limit."""
    refuse_reserved(path)
    try:
        with path.open("rb") as file:
            _check_size(path, os.fstat(file.fileno()).st_size, limit_mb)
            yield file
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})", "Check the path.") from None
    ownership.note_input(path)


def _check_size(path: Path, size: int, limit_mb: float) -> None:
    if size > limit_mb * MEGABYTE:
        raise InputError(path, f"is over the limit of {limit_mb} MB", "Is it the right file?")


def read_head(path: Path, count: int, limit_mb: float = math.inf) -> bytes:
    """Returns a file's first bytes, by which its format is known."""
    with _opened(path, limit_mb) as file:
        return file.read(count)


def read_bytes(path: Path, limit_mb: int) -> bytes:
    with _opened(path, limit_mb) as file:
        pieces = [file.read(size := os.fstat(file.fileno()).st_size)]
        while piece := file.read(MEGABYTE):  # a pipe has no size, and a file may grow
            pieces.append(piece)
            _check_size(path, size := size + len(piece), limit_mb)
    return b"".join(pieces)


def read_text(path: Path, limit_mb: int, may_be_damaged: bool = False) -> str:
    """Returns a file's text, with any line ends as newlines. Damage may leave zeros in it."""
    # The library's statistics misjudge short files, and even valid UTF-8, so it gets no sample to
    # judge. It then follows a byte order mark, or takes the first encoding that fits every byte.
    options: Any = {"steps": 1, "chunk_size": 0, "preemptive_behaviour": False}
    text = str(from_bytes(read_bytes(path, limit_mb), cp_isolation=_ENCODINGS, **options).best())
    if "\0" in (text[:256] if may_be_damaged else text):
        raise InputError(path, "is not a text file", "Save it as plain text, in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


@contextlib.contextmanager
def atomic_path(path: Path, keeps_suffix: bool = True, updates: bool = False) -> Iterator[Path]:
    """Yields a draft to write, which takes `path`'s place once it is whole.

    A file of the user's that is there is kept under another name, and a link is written through.
    One that the command has read is refused, unless the draft `updates` it, as with the settings.
    """
    refuse_reserved(path)
    if not updates:
        ownership.refuse_input(path)
    try:
        real = Path(os.path.realpath(path))
        stem = f"{real.stem[:40]}.unfinished-"
        suffix = path.suffix.lower() if keeps_suffix else ""
        draft = real.with_name(f"{stem}{os.getpid()}-rig{suffix}")
        real.parent.mkdir(parents=True, exist_ok=True)
        mode = real.stat().st_mode if os.path.lexists(real) else None
        if mode and not stat.S_ISREG(mode):
            raise InputError(path, "is not an ordinary file", "Name another.")
        for abandoned in abandoned_drafts(real.parent, stem):
            with contextlib.suppress(OSError):
                abandoned.unlink()
        try:
            yield draft
            ownership.make_way(real, draft)
            if mode:
                draft.chmod(stat.S_IMODE(mode))
            _replace(real, draft)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None


def abandoned_drafts(folder: Path, stem: str = "") -> list[Path]:
    """Returns the drafts that killed commands left, of those whose names begin with `stem`."""
    names = (_DRAFT.fullmatch(path.name) for path in folder.iterdir())
    return [
        folder / name[0]
        for name in names
        if name and name[0].startswith(stem) and not _may_be_running(int(name[1]))
    ]


def _may_be_running(process: int) -> bool:
    """Returns whether it runs. Windows has no such test, but deletes no file that is open."""
    if sys.platform == "win32":
        return False
    try:
        os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _replace(path: Path, draft: Path) -> None:
    try:
        draft.replace(path)
    except PermissionError:
        # Windows replaces no file that another program holds open, but mostly lets it be written.
        shutil.copyfile(draft, path)


def write_atomically(path: Path, text: str, updates: bool = False) -> None:
    """Writes text through `atomic_path`. A name in it that is not UTF-8 gets question marks."""
    with (
        atomic_path(path, keeps_suffix=False, updates=updates) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def unwritable(path: Path, error: OSError) -> InputError:
    reason = os.strerror(error.errno) if error.errno else error
    hint = "Choose a place that can, with room, or close any program that has it open."
    return InputError(path, f"cannot be written ({reason})", hint)
