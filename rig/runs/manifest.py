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

import rig
from rig.base import folders
from rig.base.errors import InputError
from rig.base.files import read_text, refuse_reserved, unwritable, write_atomically
from rig.base.upgrades import newest_format, upgraded
from rig.runs.checksums import CHECKSUMS
from rig.runs.in_use import LOCK

if TYPE_CHECKING:  # listing runs needs no compiler
    from track.circuit import Circuit

MANIFEST, LAPS, CIRCUIT = "run.json", "laps.json", "circuit.npz"
_A_RUNS_FILES = MANIFEST, LAPS, "driver.arrows", "field.arrows", CIRCUIT, CHECKSUMS, LOCK


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """It stored no circuit, which must be built again from its track's file."""
    return manifest | {"stores_circuit": False, "rival_cars": []}


def _from_format_2(manifest: dict[str, Any]) -> dict[str, Any]:
    """Its races had no penalties, and its streams no checksums."""
    return manifest | {"stewarded": False, "has_checksums": False}


_UPGRADES = (_from_format_1, _from_format_2)


def this_system() -> str:
    return f"{platform.system()} on {platform.machine()}"


def refuse_used_folder(out: Path | None, *more: str) -> None:
    """`more` are files that the command writes beside the run's own."""
    refuse_reserved(out or Path())
    for name in (name for name in (*_A_RUNS_FILES, *more) if out and os.path.lexists(out / name)):
        problem = "already holds a run" if name == MANIFEST else f"already holds a {name}"
        raise InputError(f"--out {out}", problem, "Name another folder.")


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
            if _claim(folder / MANIFEST):
                break
        except OSError as error:
            raise unwritable(folder, error) from None
    made = {
        "format": newest_format(_UPGRADES),
        "version": rig.__version__,
        "system": this_system(),
        "started": now.isoformat("T", "seconds"),
        "stores_circuit": bool(circuit),
        "has_checksums": True,
    }
    try:
        if circuit:
            from rig.runs.stored_circuit import write_circuit

            write_circuit(folder / CIRCUIT, circuit)
        write_manifest(folder, made | metadata)
    except BaseException:  # a full disk must not leave the name taken
        with contextlib.suppress(OSError):
            for name in (MANIFEST, CIRCUIT):
                (folder / name).unlink(missing_ok=True)
        raise
    return folder


def _claim(path: Path) -> bool:
    """Two rigs may want one name at once, and only one can create the file."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in manifest.items())
    write_atomically(folder / MANIFEST, "{\n" + ",\n".join(lines) + "\n}\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on an overlong name)
        raise InputError(folder, f"is not a run: it has no {MANIFEST}", "Give a run's folder.")
    try:
        manifest = json.loads(read_text(path, limit_mb=64))
        return upgraded(manifest | {"format": manifest["format"]}, _UPGRADES, path)
    except (ValueError, KeyError, TypeError):
        raise InputError(path, "is damaged", "Restore it from a copy.") from None
