"""A run's folder, and `run.json`: everything needed to know what was driven."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import platform
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audio.spec import keep_loudness
from rig.base import folders, ownership
from rig.base.errors import InputError
from rig.base.files import read_text, unwritable, write_atomically
from rig.base.upgrades import newest_format, upgraded
from rig.base.version import VERSION
from rig.runs.checkpoint_file import CHECKPOINT
from rig.runs.checksums import CHECKSUMS
from rig.runs.in_use import LOCK
from rig.runs.stored_sounds import SOUND_COPIES, store_sounds

if TYPE_CHECKING:  # listing runs needs no compiler
    from track.circuit import Circuit

MANIFEST, LAPS, CIRCUIT = "run.json", "laps.json", "circuit.npz"
DRIVER, FIELD = "driver.arrows", "field.arrows"
RUN_FILES = MANIFEST, LAPS, DRIVER, FIELD, CIRCUIT, CHECKSUMS, LOCK, CHECKPOINT


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Notes that the run stored no circuit, which must be built again from its track."""
    return manifest | {"stores_circuit": False, "rival_cars": []}


def _from_format_2(manifest: dict[str, Any]) -> dict[str, Any]:
    """Notes that the run's race had no penalties, and its streams no checksums."""
    return manifest | {"stewarded": False, "has_checksums": False}


_UPGRADES = (_from_format_1, _from_format_2, keep_loudness)


def this_system() -> str:
    return f"{platform.system()} on {platform.machine()}"


def is_manifest(path: Path) -> bool:
    """Returns whether a `run.json` is ours, since other programs use that name too."""
    with contextlib.suppress(OSError, ValueError, TypeError, RecursionError):
        return {"format", "version", "started", "command", "car"} <= set(
            json.loads(path.read_bytes())
        )
    return False


def holds_run(folder: Path) -> bool:
    """Returns whether a folder holds a run of ours, even one whose manifest is damaged."""
    path = folder / MANIFEST
    return is_manifest(path) or (os.path.lexists(path) and os.path.lexists(folder / DRIVER))


def refuse_used_folder(out: Path | None) -> None:
    if out:
        folders.refuse_reserved(out)
        if holds_run(out):
            raise InputError(f"--out {out}", "already holds a run", "Name another folder.")


def _claim(folder: Path) -> bool:
    """Takes a folder for a new run unless it holds one, keeping aside whatever is in the way."""
    manifest = folder / MANIFEST
    in_the_way = [folder / name for name in RUN_FILES if os.path.lexists(folder / name)]
    is_being_made = manifest.is_file() and not manifest.stat().st_size  # by another rig
    if is_being_made or holds_run(folder):
        return False
    for path in in_the_way:
        ownership.refuse_input(path)
    for path in in_the_way:
        ownership.keep_aside(path)
    return ownership.claim(manifest)


def create_run(
    out: Path | None, title: str, metadata: dict[str, Any], circuit: Circuit | None = None
) -> Path:
    """Claims `out`, or a dated folder among the user's runs. If it is taken, adds -2, -3..."""
    now = datetime.now().astimezone()
    first = Path(os.path.realpath(out or folders.dated("runs", title)))
    for number in itertools.count(1):
        folder = first if number == 1 else first.with_name(f"{first.name}-{number}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if _claim(folder):
                break
        except OSError as error:
            raise unwritable(folder, error) from None
    made = {
        "format": newest_format(_UPGRADES),
        "version": VERSION,
        "system": this_system(),
        "started": now.isoformat("T", "seconds"),
        "stores_circuit": bool(circuit),
        "has_checksums": True,
    }
    try:
        if circuit:
            from rig.runs.stored_circuit import write_circuit

            write_circuit(folder / CIRCUIT, circuit)
        write_manifest(folder, made | store_sounds(folder, metadata))
    except BaseException:  # a full disk must not leave the name taken
        with contextlib.suppress(OSError):
            for path in (folder / MANIFEST, folder / CIRCUIT):
                ownership.delete(path)
            for path in filter(ownership.is_own, folder.glob(SOUND_COPIES)):
                ownership.delete(path)
        raise
    return folder


def manifest_text(manifest: dict[str, Any]) -> str:
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in manifest.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_atomically(folder / MANIFEST, manifest_text(manifest), updates=True)


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on an overlong name)
        raise InputError(folder, f"is not a run: it has no {MANIFEST}", "Give a run's folder.")
    try:
        manifest = json.loads(read_text(path, limit_mb=64))
        return upgraded(manifest | {"format": manifest["format"]}, _UPGRADES, path)
    except (ValueError, KeyError, TypeError):
        raise InputError(path, "is damaged", "Restore it from a copy.") from None
