"""The user's recordings, at a glance."""

import contextlib
import json
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from rig.base import folders
from rig.base.errors import InputError
from rig.runs.manifest import LAPS, MANIFEST, read_manifest


class Shelved(NamedTuple):
    run: str
    started: str
    track: str
    car: str
    laps: int
    best_lap_s: float | None
    size_bytes: int


def shelved_runs() -> list[Shelved]:
    """Oldest first. A study keeps its runs in its own folder, so they are not among these."""
    paths = (folders.home() / "runs").glob(f"*/{MANIFEST}")
    return sorted((_glance(path.parent) for path in paths), key=_age)


def _age(run: Shelved) -> tuple[float, float]:
    """Not by name, since a run may have been given any."""
    written_s = Path(run.run, MANIFEST).stat().st_mtime
    with contextlib.suppress(TypeError, ValueError):
        return datetime.fromisoformat(run.started).timestamp(), written_s
    return written_s, written_s


def _glance(folder: Path) -> Shelved:
    size_bytes = sum(path.stat().st_size for path in folder.iterdir())
    glance = Shelved(str(folder), "", "(damaged)", "", 0, None, size_bytes)
    with contextlib.suppress(InputError, OSError, ValueError, KeyError, TypeError):
        facts = read_manifest(folder)
        track = facts["track"]["name"] if "track" in facts else "(open loop)"
        glance = glance._replace(started=facts["started"], track=track, car=facts["car"]["name"])
        laps = json.loads((folder / LAPS).read_bytes())
        best_s = min((lap["time_s"] for lap in laps if lap["valid"]), default=None)
        glance = glance._replace(laps=len(laps), best_lap_s=best_s)
    return glance
