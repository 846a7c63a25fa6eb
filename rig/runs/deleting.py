"""Deletes runs, and nothing that the user has put in them or changed."""

import contextlib
import json
import mmap
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from rig.base import ownership
from rig.base.files import abandoned_drafts
from rig.runs.checkpoint_file import CHECKPOINT, CHECKPOINT_MARK
from rig.runs.checksums import CHECKSUMS, first_damaged_byte, read_checksums
from rig.runs.in_use import LOCK
from rig.runs.manifest import CIRCUIT, LAPS, MANIFEST, RUN_FILES, is_manifest, manifest_text
from rig.runs.stored_sounds import SOUND_COPIES, is_whole_copy

_PAGE = "report.html"
_BESIDE_SOME_RUNS = _PAGE, "events.tsv", "events.json"
_FORMS = {
    CHECKSUMS: rb"(\w+\.arrows \d+ \d+ \d+\r?\n)*(end\r?\n|[\w. ]*)",
    LOCK: rb"",
    CHECKPOINT: rb"(?s)" + CHECKPOINT_MARK + rb".*",
    _PAGE: rb"(?s).*<footer>Made by Apex Rig.*</html>\s*",
    "events.tsv": rb"onset\tduration\t.*\n([-\d.e]+\t.*\n)*",
    "events.json": rb'(?s)\{\n  "onset": \{.*\n\}\n',
}
_ARROW_MARK = b"\xff" * 4


def changed_files(folder: Path) -> list[Path]:
    """Returns those of a run's own files that are not as the rig left them."""
    paths = *(folder / name for name in RUN_FILES), *folder.glob(SOUND_COPIES)
    return [path for path in paths if path.exists() and not is_as_written(path)]


def files_of(folder: Path) -> list[Path]:
    """Returns the files that were written with a run. Its manifest is last."""
    paths = (folder / name for name in (*_BESIDE_SOME_RUNS, *reversed(RUN_FILES)))
    files = filter(Path.is_file, (*folder.glob(SOUND_COPIES), *paths))
    return [*abandoned_drafts(folder), *files]


def delete_run(folder: Path, spared: Iterable[Path]) -> None:
    """Deletes a run's files but for the `spared`, and then its folder if that empties it."""
    beside = (folder / name for name in _BESIDE_SOME_RUNS)
    kept = {*spared, *(path for path in beside if not is_as_written(path))}
    for path in files_of(folder):
        if path not in kept:
            ownership.delete(path)
    with contextlib.suppress(OSError):
        folder.rmdir()


def is_as_written(path: Path, name: str = "") -> bool:
    """Returns whether a file is the rig's `name`, by default its own, and has not been changed.

    Streams, and the files of a run that is older or has been moved, have no receipt. They are known
    by their checksums, or else by having just the form that the rig gives them.
    """
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
        if ownership.is_own(path):
            return True
        return not ownership.was_changed(path) and _has_form(path, name or path.name)
    return False


def _has_form(path: Path, name: str) -> bool:
    if name in _FORMS:
        return bool(re.fullmatch(_FORMS[name], path.read_bytes()))
    if name == MANIFEST:
        text = path.read_text("utf-8")
        return is_manifest(path) and text == manifest_text(json.loads(text))
    if name == LAPS:
        laps = json.loads(text := path.read_text("utf-8"))
        return all(lap["end_tick"] for lap in laps) and text == json.dumps(laps, indent=2) + "\n"
    if path.match(SOUND_COPIES):
        return is_whole_copy(path)
    if name == CIRCUIT:
        with zipfile.ZipFile(path) as stored:
            return "road.x_m.npy" in stored.namelist()
    return _is_whole_stream(path)


def _is_whole_stream(path: Path) -> bool:
    written = read_checksums(path.parent)
    batches = written.of(path.name) if written else []
    with path.open("rb") as file:
        if not (written and batches):
            return _ARROW_MARK.startswith(file.read(4))
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            has_grown = written.is_finished and len(data) > batches[-1].end_byte
            return not has_grown and first_damaged_byte(data, batches, lambda: None) is None
