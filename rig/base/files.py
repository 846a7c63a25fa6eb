"""Reading text as people save it, and writing it so that a crash loses nothing."""

import codecs
import contextlib
import os
import re
import shlex
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from rig.base.errors import InputError

MEGABYTE = 1 << 20
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|(com|lpt)[1-9]) *(\..*)?", re.IGNORECASE)
_DRAFT = ".unfinished-"


class Watcher(Protocol):
    """Is told of each file, and may refuse to let one be replaced."""

    def has_read(self, path: Path) -> None: ...
    def will_write(self, path: Path) -> None: ...
    def has_written(self, path: Path) -> None: ...


watchers: list[Watcher] = []


def expand(path: str | Path) -> Path:
    """A leading `~` is a home folder if there is such a user, and otherwise part of the name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises)


def for_shell(word: object) -> str:
    """For a command that we print."""
    text = str(word)
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w.:=+/\\-]+", text):  # cmd would act on others, such as & and ^
        return text
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", text).replace('"', '""') + '"'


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
    for watcher in watchers:
        watcher.has_read(path)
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
def atomic_path(path: Path, keeps_suffix: bool = True) -> Iterator[Path]:
    """A file that takes `path`'s place once it is written whole. A link is written through.

    The draft is in plain sight. One that a kill has left is removed when `path` is next written.
    """
    refuse_reserved(path)
    for watcher in watchers:
        watcher.will_write(path)
    try:
        real = Path(os.path.realpath(path))
        stem = real.stem[:40] + _DRAFT
        draft = real.with_name(f"{stem}{os.getpid()}{path.suffix.lower() * keeps_suffix}")
        real.parent.mkdir(parents=True, exist_ok=True)
        mode = real.stat().st_mode if os.path.lexists(real) else None
        if mode and not stat.S_ISREG(mode):
            raise InputError(path, "is not an ordinary file", "Name another.")
        _remove_abandoned(real.parent, stem)
        try:
            yield draft
            if mode:
                draft.chmod(stat.S_IMODE(mode))
            _replace(real, draft)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None
    for watcher in watchers:
        watcher.has_written(path)


def _remove_abandoned(folder: Path, stem: str) -> None:
    for name in (name for name in os.listdir(folder) if name.startswith(stem)):  # noqa: PTH208
        writer = name.removeprefix(stem).partition(".")[0]
        with contextlib.suppress(OSError, OverflowError):
            if writer.isdecimal() and not _may_be_running(int(writer)):
                (folder / name).unlink()


def _may_be_running(process: int) -> bool:
    """Windows has no such test, but neither does it delete a file that is open."""
    if sys.platform == "win32":
        return False
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def _replace(path: Path, draft: Path) -> None:
    try:
        draft.replace(path)
    except PermissionError:
        if sys.platform != "win32":
            raise
        # Windows replaces no file that another program holds open, but mostly lets it be written.
        shutil.copyfile(draft, path)


def write_atomically(path: Path, text: str) -> None:
    """A name that is not UTF-8 may be in the text, and is written with question marks."""
    with (
        atomic_path(path, keeps_suffix=False) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def unwritable(path: Path, error: OSError) -> InputError:
    reason = os.strerror(error.errno) if error.errno else error
    return InputError(path, f"cannot be written ({reason})", "Choose a place that can, with room.")
