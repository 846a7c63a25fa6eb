"""Reading text as people save it, and writing it so that a crash loses nothing."""

import codecs
import contextlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from rig.base.errors import InputError

MEGABYTE = 1 << 20
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|(com|lpt)[1-9]) *(\..*)?", re.IGNORECASE)


def is_reserved(name: str) -> bool:
    return sys.platform == "win32" and bool(_DEVICE_NAME.fullmatch(name))


def refuse_reserved(path: Path) -> None:
    for name in filter(is_reserved, path.parts):
        raise InputError(path, f"'{name}' is a device's name on Windows", "Choose another name.")


def read_bytes(path: Path, limit_mb: int) -> bytes:
    refuse_reserved(path)
    try:
        with path.open("rb") as file:
            data = file.read(limit_mb * MEGABYTE + 1)
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})", "Check the path.") from None
    if len(data) > limit_mb * MEGABYTE:
        raise InputError(path, f"is over the limit of {limit_mb} MB", "Is it the right file?")
    return data


def read_text(path: Path, limit_mb: int) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any line ends."""
    data = read_bytes(path, limit_mb)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(path, "is not a text file", "Save it as plain text, such as CSV or TOML.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


@contextlib.contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A file that takes `path`'s place once it is written whole."""
    refuse_reserved(path)
    draft = path.parent / f".{os.getpid()}.draft{path.suffix.lower()}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            _replace(path, draft)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None


def _replace(path: Path, draft: Path) -> None:
    try:
        draft.replace(path)
    except PermissionError:
        if sys.platform != "win32":
            raise
        # Windows replaces no file that another program holds open, but mostly lets it be written.
        shutil.copyfile(draft, path)


def write_atomically(path: Path, text: str) -> None:
    with atomic_path(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def unwritable(path: Path, error: OSError) -> InputError:
    reason = os.strerror(error.errno) if error.errno else error
    return InputError(path, f"cannot be written ({reason})", "Choose a place that can, with room.")
