"""Laps for a driver to learn from: their own best, the optimised one, the autopilot's, a log."""

import contextlib
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rig.base import folders
from rig.base.errors import InputError
from rig.base.records import Records
from rig.logs.log import Log, open_log
from rig.optimise.lap import optimise_lap
from rig.runs.bests import best_path
from rig.runs.headless import run_laps
from rig.runs.laps import Lap
from rig.runs.listing import list_runs, reference_kind
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.simulation.scenario import Scenario
from rig.world.channels import Row

_STEADY_WEATHER = "rain", "wind_mps", "wind_from_deg", "gusts"
OWN_BEST, OPTIMISED, AUTOPILOT = "your best", "the optimised lap", "the autopilot"


def best_lap(run: Recording) -> Lap:
    return min(run.laps, key=lambda lap: (not lap.valid, lap.time_s))


class References:
    """The laps to learn from for one car, as it is set up, on one track in steady weather."""

    def __init__(self, scenario: Scenario) -> None:
        weather = {name: getattr(scenario, name) for name in _STEADY_WEATHER}
        self._alone = Scenario(scenario.car, scenario.circuit, **weather)
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._logs = {path.name: path for path in sorted((folders.home() / "logs").glob("*.*"))}

    @property
    def names(self) -> list[str]:
        names = [OPTIMISED, AUTOPILOT, *self._logs]
        return [OWN_BEST, *names] if OWN_BEST in self.recorded else names

    @cached_property
    def recorded(self) -> dict[str, Recording]:
        """Returns the runs with the driver's best lap and the best optimised one, if any."""
        found, names = {}, (self._alone.circuit.spec.name, self._alone.car.name)
        timed = [one for one in list_runs() if one.best_lap_s and (one.track, one.car) == names]
        for summary in sorted(timed, key=lambda one: one.best_lap_s or 0):
            with contextlib.suppress(InputError):
                run = Recording(summary.run)
                name = {"optimised": OPTIMISED, "own": OWN_BEST}.get(reference_kind(run.manifest))
                if name and name not in found and run.laps and self._suits(run, name):
                    found[name] = run
        return found

    def _suits(self, run: Recording, name: str) -> bool:
        """Returns whether a run is of this car and track, and used no road that may not exist."""
        must_keep_to_line = name == OPTIMISED and self._alone.circuit.spec.keeps_to_driven_line
        if must_keep_to_line and not run.manifest["track"].get("widths_are_guessed"):
            return False
        car = self._alone.car.as_automatic() if name == OPTIMISED else self._alone.car
        return best_path(scenario_of(run)) == best_path(replace(self._alone, car=car))

    @cached_property
    def _autopilot(self) -> Recording:
        plan = replace(self._alone, laps=self._alone.circuit.first_full_lap, autopilot=True)
        return Recording(run_laps(plan, Path(self._scratch.name)).folder)

    def optimise(self, progress: Callable[[int, int], object]) -> None:
        self.recorded[OPTIMISED] = Recording(
            optimise_lap(self._alone.in_fine_weather(), False, 0, None, progress).run
        )

    def open(self, name: str) -> Recording | Log:
        if name in self._logs:
            return open_log(self._logs[name])
        return self._autopilot if name == AUTOPILOT else self.recorded[name]

    def quickest_rows(self) -> Records[Row]:
        """Returns the rows of the best lap that is known."""
        runs = *self.recorded.values(), self._autopilot
        run = min(runs, key=lambda one: best_lap(one).time_s)
        return run.rows_of(best_lap(run))
