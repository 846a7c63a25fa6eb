"""A folder's `made-by.json`: which job wrote each file, and what was in the file then."""

import contextlib
import hashlib
import json
import os
from pathlib import Path

from rig.base.errors import InputError
from rig.base.files import write_atomically

LEDGER = "made-by.json"
Entry = dict[str, str]


def entry_for(path: Path, job: str) -> Entry:
    with path.open("rb") as file:
        return {"job": job, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def read_ledger(folder: Path) -> dict[str, Entry]:
    path = folder / LEDGER
    if not os.path.lexists(path):
        return {}
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        return {name: dict(made) for name, made in json.loads(path.read_bytes())["files"].items()}
    raise InputError(path, "is damaged, or is not ours", "Name another folder with --out.")


def write_ledger(folder: Path, made: dict[str, Entry]) -> None:
    write_atomically(folder / LEDGER, json.dumps({"format": 1, "files": made}, indent=1) + "\n")
