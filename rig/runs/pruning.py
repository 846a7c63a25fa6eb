"""Chooses and deletes the oldest of the user's runs."""

import contextlib
import json
from pathlib import Path

from rig.base.errors import InputError, notice
from rig.runs.deleting import changed_files, delete_run
from rig.runs.in_use import is_being_recorded
from rig.runs.listing import RunSummary, reference_kind
from rig.runs.manifest import read_manifest


def prunable(runs: list[RunSummary], keep: int, unfinished_too: bool = False) -> list[RunSummary]:
    """Returns all but the newest `keep` of `runs`, less any that must stay, which it names."""
    references, chosen = _references(runs), []
    for run in runs[: max(len(runs) - keep, 0)]:
        folder = Path(run.run)
        if is_being_recorded(folder):
            notice(f"{folder} is being recorded, so it is kept.")
        elif run.unfinished and not unfinished_too:
            notice(f"{folder} is an unfinished race, so it is kept. --unfinished deletes it too.")
        elif run in references:
            notice(f"{folder} holds a best lap that coaching uses, so it is kept.")
        elif not folder.is_symlink() and (changed := changed_files(folder)):
            notice(f"{folder} is kept, since its {changed[0].name} is not as the rig wrote it.")
        else:
            chosen.append(run)
    return chosen


def prune(run: RunSummary) -> None:
    """Deletes a run that is `prunable`. Of a link it deletes only the link."""
    folder = Path(run.run)
    if folder.is_symlink():
        folder.unlink()
        return
    delete_run(folder, spared=())
    if folder.exists():
        names = ", ".join(sorted(path.name for path in folder.iterdir()))
        notice(f"{folder} also holds files that are not the run's, which are kept: {names}.")


def _references(runs: list[RunSummary]) -> list[RunSummary]:
    """Returns the driver's quickest run and the optimiser's, for each car, track and weather."""
    quickest: dict[str, RunSummary] = {}
    for run in sorted((run for run in runs if run.best_lap_s), key=lambda run: run.best_lap_s or 0):
        with contextlib.suppress(InputError):
            manifest = read_manifest(Path(run.run))
            if kind := reference_kind(manifest):
                weather = [manifest.get(name) or 0 for name in ("rain", "shower", "wind_mps")]
                key = json.dumps([kind, manifest["car"], manifest.get("track"), weather])
                quickest.setdefault(key, run)
    return list(quickest.values())
