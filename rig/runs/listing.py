"""The user's recordings, at a glance."""

import contextlib
import json
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from rig.base import folders
from rig.base.errors import InputError
from rig.runs.checkpoint_file import CHECKPOINT, is_unfinished
from rig.runs.manifest import DRIVER, LAPS, MANIFEST, holds_run, read_manifest

_DAMAGED, _OPEN_LOOP = "(damaged)", "(open loop)"


class RunSummary(NamedTuple):
    run: str
    started: str
    track: str
    car: str
    laps: int
    best_lap_s: float | None
    size_bytes: int
    unfinished: bool  # a race that can be resumed

    @property
    def has_track(self) -> bool:
        return self.track not in (_DAMAGED, _OPEN_LOOP)


def list_runs() -> list[RunSummary]:
    """Returns the user's runs, oldest first. A study keeps its own, which are not among these."""
    return sorted(map(_summarise, filter(holds_run, (folders.home() / "runs").glob("*"))), key=_age)


def unfinished_races() -> list[RunSummary]:
    """Returns the races that can be resumed, ending with the one that was driven last."""
    marks = (folders.home() / "runs").glob(f"*/{CHECKPOINT}")
    in_order = (mark.parent for mark in sorted(marks, key=_driven_s))
    return [run for run in map(_summarise, filter(holds_run, in_order)) if run.has_track]


def _driven_s(mark: Path) -> float:
    with contextlib.suppress(OSError):
        return mark.with_name(DRIVER).stat().st_mtime
    return 0.0


def reference_kind(manifest: dict[str, Any]) -> Literal["optimised", "own", ""]:
    """Returns what a run's best lap can be to coaching, if anything."""
    if manifest.get("command") == "optimise":
        return "optimised"
    return "" if manifest.get("autopilot") or manifest.get("controlled") else "own"


def _age(run: RunSummary) -> tuple[float, float]:
    """Returns when a run began. Its name would not do, as it may have been given any."""
    written_s = Path(run.run, MANIFEST).lstat().st_mtime
    with contextlib.suppress(TypeError, ValueError):
        return datetime.fromisoformat(run.started).timestamp(), written_s
    return written_s, written_s


def _summarise(folder: Path) -> RunSummary:
    size_bytes = 0
    with contextlib.suppress(OSError):  # a draft may go while it is counted
        size_bytes = sum(path.lstat().st_size for path in folder.iterdir())
    summary = RunSummary(str(folder), "", _DAMAGED, "", 0, None, size_bytes, is_unfinished(folder))
    with contextlib.suppress(InputError, OSError, ValueError, KeyError, TypeError):
        metadata = read_manifest(folder)
        track = metadata["track"]["name"] if "track" in metadata else _OPEN_LOOP
        datetime.fromisoformat(metadata["started"])
        summary = summary._replace(
            started=metadata["started"], track=track, car=metadata["car"]["name"]
        )
        laps = json.loads((folder / LAPS).read_bytes())
        best_s = min((lap["time_s"] for lap in laps if lap["valid"]), default=None)
        summary = summary._replace(laps=len(laps), best_lap_s=best_s)
    return summary
