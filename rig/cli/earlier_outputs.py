"""Release 1 kept no ledger of what it wrote into `--out`, so its reports are known by title."""

import contextlib
import csv
import html
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from rig.base.errors import InputError, notice
from rig.base.files import atomic_path
from rig.cli.ledger import read_ledger

if TYPE_CHECKING:
    from rig.base.records import Floats

# The title of each command's page, the page, and the files that went with it
_REPORTS = {
    "bench": ("Test bench: .*|Validation", "report.html bench.json validation.json traces/*.csv"),
    "sweep": (r".*: [\d,]+ variants of the .*", "report.html sweep.json table.csv"),
    "compare": ("Two laps of .*", "compare.html"),
    "lab projectile": ("Projectile", "report.html"),
    "lab skydive": ("Exit order", "report.html"),
    "study report": (".*: sound on against off.*", "report.html laps.csv effects.csv blocks.csv"),
}


def is_report_of(command: str, page: Path) -> bool:
    return bool(re.fullmatch(_REPORTS[command][0], _title(page), re.DOTALL))


def earlier_files(command: str, folder: Path) -> list[Path]:
    """Those that release 1's same command wrote there."""
    if command not in _REPORTS:
        return []
    page, *_ = patterns = _REPORTS[command][1].split()
    if not is_report_of(command, folder / page) or page in read_ledger(folder):
        return []
    return [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]


def make_way_for_sweep(folder: Path, test: str, values: Mapping[str, "Floats"]) -> None:
    """Refuses to replace release 1's sweep of another test or of other variants.

    Its `--set` is not known, and a sweep may have taken hours, so its table is kept beside ours.
    """
    table, kept = folder / "table.csv", folder / "table-earlier.csv"
    if table not in earlier_files("sweep", folder):
        return
    if not (_title(folder / "report.html").startswith(f"{test}: ") and _has(table, values)):
        hint = "Name another folder with --out, or remove that file."
        raise InputError(table, "is the result of another sweep", hint)
    with atomic_path(kept) as draft:
        draft.write_bytes(table.read_bytes())
    notice(f"{table} is from an earlier version of the rig, and is kept as {kept.name}.")


def _title(page: Path) -> str:
    """Empty unless it is our page."""
    with contextlib.suppress(OSError):
        text = page.read_text("utf-8", "replace")
        found = re.search("<title>(.*?)</title>", text, re.DOTALL)
        if found and "<footer>Made by Apex Rig" in text:
            return html.unescape(found[1])
    return ""


def _has(table: Path, values: Mapping[str, "Floats"]) -> bool:
    """Whether its first columns are just these."""
    with (
        contextlib.suppress(OSError, ValueError, csv.Error),
        table.open(encoding="utf-8", newline="") as file,
    ):
        rows, count = csv.reader(file), len(values)
        return next(rows, [])[: count + 1] == [*values, "status"] and all(
            tuple(map(float, row[:count])) == variant
            for row, variant in zip(rows, zip(*values.values()), strict=True)
        )
    return False
