"""The folders of a session's runs, and what the window writes in their manifests."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rig.live.clock import now_s, utc_anchor
from rig.runs.manifest import create_run, read_manifest, write_manifest

if TYPE_CHECKING:
    from calibration.binding import NamedProfile
    from rig.runs.resuming import SavedRace
    from rig.simulation.scenario import Scenario


class RunFolders:
    def __init__(self) -> None:
        self.all: list[Path] = []
        self.current: Path | None = None
        self._profile: NamedProfile | None = None
        self._openal_version: str | None = None
        self._steps, self._wall_s, self._started_s = 0, 0.0, 0.0

    def begin(self, out: Path | None, scenario: Scenario, metadata: dict[str, Any]) -> Path:
        manifest = {"command": "drive", **scenario.metadata(), **metadata}
        manifest |= {"openal_version": None, "profiles": [], "clock": utc_anchor()}
        return self._enter(create_run(out, scenario.circuit.spec.name, manifest, scenario.circuit))

    def carry_on(self, race: SavedRace) -> Path:
        from rig.runs.resuming import note_resumption

        note_resumption(race, clock=utc_anchor())
        return self._enter(race.folder)

    def _enter(self, folder: Path) -> Path:
        self.current = folder
        self.all.append(folder)
        self._profile, self._openal_version, self._started_s = None, None, now_s()
        return folder

    def end(self, ticks: int, last_tick_s: float) -> None:
        if self.current:
            self._steps, self._wall_s = ticks, max(last_tick_s - self._started_s, 0)
        self.current = None

    def amend(self, named: NamedProfile | None, tick: int, openal_version: str | None) -> None:
        """Adds what becomes known, or changes, while the run is under way."""
        new_profile = named if named != self._profile else None
        if not self.current or not (new_profile or openal_version != self._openal_version):
            return
        self._profile, self._openal_version = named or self._profile, openal_version
        manifest = read_manifest(self.current)
        manifest["openal_version"] = openal_version
        if new_profile:
            entry = {"from_tick": tick, "name": new_profile.name, "preset": not new_profile.path}
            profile = new_profile.profile.model_dump(exclude_none=True)
            manifest.setdefault("profiles", []).append(entry | {"profile": profile})
        write_manifest(self.current, manifest)

    def summary(self) -> dict[str, Any]:
        return {
            "run": str(self.all[-1]) if self.all else None,
            "runs": [str(folder) for folder in self.all],
            "steps": self._steps,
            "wall_s": self._wall_s,
        }
