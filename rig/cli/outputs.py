"""A command replaces only what the same job wrote before, and never one of its own inputs."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rig.base import files
from rig.base.errors import InputError
from rig.cli.earlier_outputs import earlier_files, is_report_of
from rig.cli.ledger import LEDGER, entry_for, read_ledger, write_ledger
from rig.study import report_files

_PAGE = "report.html"
# What each command writes into `--out`, so that it can refuse before it works or writes anything
_WRITES = {
    "bench": (_PAGE, "bench.json", "validation.json"),
    "sweep": (_PAGE, "sweep.json", "table.csv"),
    "compare": ("compare.html",),
    "fit": (_PAGE, "car.toml"),
    "lab projectile": (_PAGE,),
    "lab skydive": (_PAGE,),
    "study report": report_files.EVERY,
}
# Options that name a single file to write, which may be replaced as it is asked for by name
_FILES = {"export": ("file",), "replay": ("wav", "video", "screenshot"), "track info": ("picture",)}
_IN_THE_WAY = "is in the way, and was not written by this command"
_NOT_OF_THE_JOB = ("out", "as_json", "workers", "cluster")


class Outputs:
    """`options` are those that differ from their defaults, so that a new one changes no job."""

    def __init__(self, command: str, options: Mapping[str, Any]) -> None:
        out = options.get("out") if command in _WRITES else None
        self._command, self._inputs = command, list[Path]()
        is_page = command == "compare" and Path(out or "").suffix.lower() == ".html"
        self._folder = Path(out) if out and not is_page else None
        self._page = Path(out) if out and is_page else None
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
        self._made = read_ledger(self._folder) if self._folder else {}
        for path in earlier_files(command, self._folder) if self._folder else ():
            self._made[self._name(path)] = entry_for(path, self._job)

    def check(self) -> None:
        page = self._page  # has no ledger, since the folder around it was not named
        if page and os.path.isfile(page) and not is_report_of(self._command, page):  # noqa: PTH113
            raise InputError(page, _IN_THE_WAY, "Name another with --out, or remove that file.")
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
        if not self._is_listed(path):
            return
        made = self._made.get(self._name(path))
        if made == entry_for(path, self._job):
            return
        problem = _IN_THE_WAY
        if made and made.get("job") != self._job:
            problem = "is the result of another job"
        elif made:
            problem = "has been changed since this command wrote it"
        raise InputError(path, problem, "Name another folder with --out, or remove that file.")

    def has_written(self, path: Path) -> None:
        if self._folder and self._is_listed(path):
            self._made[self._name(path)] = entry_for(path, self._job)
            write_ledger(self._folder, self._made)

    def _is_listed(self, path: Path) -> bool:
        """Not the parts of a sweep that can be resumed, whose folder is named after that sweep."""
        is_part = path.parent != self._folder and path.parent.name.startswith("unfinished-")
        is_inside = bool(self._folder and path.is_relative_to(self._folder))
        return is_inside and path.name != LEDGER and not is_part

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder or "").as_posix()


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


def _is_same(path: Path, other: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return path.samefile(other)
    return False
