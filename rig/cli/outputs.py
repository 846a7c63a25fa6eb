"""A command replaces only what the same job wrote before, and never one of its own inputs.

A folder's `made-by.json` says which job wrote each file, and what was in it then.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rig.base import files
from rig.base.errors import InputError

LEDGER = "made-by.json"
_PAGE = "report.html"
# What each command writes into `--out`, so that it can refuse before it works or writes anything
_WRITES = {
    "bench": (_PAGE, "bench.json", "validation.json"),
    "sweep": (_PAGE, "sweep.json", "table.csv"),
    "compare": ("compare.html",),
    "fit": (_PAGE, "car.toml"),
    "lab projectile": (_PAGE,),
    "lab skydive": (_PAGE,),
    "study report": (
        _PAGE,
        "laps.csv",
        "effects.csv",
        "blocks.csv",
        "means.csv",
        "drivers.csv",
        "corners.csv",
        "trials.csv",
        "codebook.csv",
        "methods.txt",
    ),
}
# Options that name a single file to write, which may be replaced as it is asked for by name
_FILES = {"export": ("file",), "replay": ("wav", "video", "screenshot"), "track info": ("picture",)}
_NOT_OF_THE_JOB = ("out", "as_json", "workers", "cluster")
_OUR_PAGE = b"<footer>Made by Apex Rig"


class Outputs:
    """`options` are those that the user gave, so that a new one with a default changes no job."""

    def __init__(self, command: str, options: Mapping[str, Any]) -> None:
        out = options.get("out") if command in _WRITES else None
        self._command, self._inputs = command, list[Path]()
        self._folder = Path(out) if out and Path(out).suffix.lower() != ".html" else None
        named = {key: options.get(key) for key in (*_FILES.get(command, ()), "out")}
        self._named = [Path(value) for value in named.values() if value]
        given = {key: value for key, value in options.items() if key not in _NOT_OF_THE_JOB}
        for key, value in given.items():
            values = value if isinstance(value, list | tuple) else [value]
            self._inputs += [
                Path(one) for one in values if key not in named and isinstance(one, str | Path)
            ]
        said = {key: str(value) for key, value in given.items()}
        self._job = hashlib.sha256(json.dumps([command, said], sort_keys=True).encode()).hexdigest()
        self._made = _read_ledger(self._folder) if self._folder else {}
        self._is_earlier = bool(self._folder and _is_earlier_report(command, self._folder))

    def check(self) -> None:
        for name in _WRITES[self._command] if self._folder else ():
            self.will_write(Path(self._folder or "", name))

    def has_read(self, path: Path) -> None:
        self._inputs.append(path)

    def will_write(self, path: Path) -> None:
        is_named = any(path.is_relative_to(named) for named in self._named)
        if not (is_named and os.path.isfile(path)):  # noqa: PTH113 (Path's raises on a long name)
            return
        if any(_is_same(path, one) for one in self._inputs):
            raise InputError(path, "is an input, and would be overwritten", "Write somewhere else.")
        if not self._folder or path.name == LEDGER or _is_part(path):
            return
        made = self._made.get(path.relative_to(self._folder).as_posix())
        if made == {"job": self._job, "sha256": _digest(path)} or (not made and self._is_earlier):
            return
        problem = "is in the way, and was not written by this command"
        if made and made.get("job") != self._job:
            problem = "is the result of another job"
        elif made:
            problem = "has been changed since this command wrote it"
        raise InputError(path, problem, "Name another folder with --out, or remove that file.")

    def has_written(self, path: Path) -> None:
        if (
            self._folder
            and path.is_relative_to(self._folder)
            and path.name != LEDGER
            and not _is_part(path)
        ):
            name = path.relative_to(self._folder).as_posix()
            self._made[name] = {"job": self._job, "sha256": _digest(path)}
            ledger = {"format": 1, "files": self._made}
            files.write_atomically(self._folder / LEDGER, json.dumps(ledger, indent=1) + "\n")


def _is_earlier_report(command: str, folder: Path) -> bool:
    """Earlier releases kept no ledger, so their reports are known by the page. Which job made one
    is not known, and a sweep may have taken hours, so none is taken for the same sweep."""
    page, *data = _WRITES[command]
    with contextlib.suppress(OSError):
        is_sweep = command == "sweep" or (folder / "sweep.json").exists()
        has_data = not data or any((folder / name).is_file() for name in data)
        is_unlisted = not (folder / LEDGER).exists()
        return (
            is_unlisted and has_data and not is_sweep and _OUR_PAGE in (folder / page).read_bytes()
        )
    return False


@contextlib.contextmanager
def guarding_outputs(command: str, options: Mapping[str, Any]) -> Iterator[None]:
    """Runs, studies and tracks have their own rules, and refuse a name that is taken."""
    if command not in _WRITES and command not in _FILES:
        yield
        return
    outputs = Outputs(command, options)
    outputs.check()
    files.watchers.append(outputs)
    try:
        yield
    finally:
        files.watchers.remove(outputs)


def _read_ledger(folder: Path) -> dict[str, dict[str, str]]:
    path = folder / LEDGER
    if not os.path.lexists(path):
        return {}
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        return {name: dict(made) for name, made in json.loads(path.read_bytes())["files"].items()}
    raise InputError(path, "is damaged, or is not ours", "Name another folder with --out.")


def _is_part(path: Path) -> bool:
    """Of a sweep that can be resumed. Its folder is named after the sweep."""
    return path.parent.name.startswith("unfinished-")


def _is_same(path: Path, other: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return path.samefile(other)
    return False


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
