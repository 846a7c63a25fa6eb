"""The driver's laps as they happen, against the best so far."""

from collections.abc import Callable

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats, Records
from rig.logs.derivative import rate_of
from rig.logs.log import Log, is_log, open_log
from rig.logs.placing import choose_lap, on_circuit
from rig.runs.bests import TRACED, BestLap, best_path, read_best, write_best
from rig.runs.laps import Lap, LapCounter, lap_clock
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.simulation.scenario import Scenario
from rig.view.cone_falls import Fall, fall_at
from rig.view.outlook import Outlook
from rig.world.channels import CONE_PENALTY_S, Row
from track.circuit import Circuit

TRACE_EVERY_TICKS = 50


def trace_of_best_lap(run: Recording, circuit: Circuit) -> Floats:
    """Returns the `TRACED` channels of a run's best lap, for a ghost on that circuit."""
    valid = [lap for lap in run.laps if lap.valid]
    if not valid or abs(scenario_of(run).circuit.length_m - circuit.length_m) > 0.5:
        raise InputError(run.folder, f"has no valid lap of {circuit.spec.name}", "Give another.")
    lap = min(valid, key=lambda one: one.time_s)
    rows = run.rows(lap.end_tick - round(lap.driven_s * 1000) + 2, lap.end_tick - 1)[
        ::TRACE_EVERY_TICKS
    ]
    return np.array([rows[name] for name in TRACED], float)


def trace_of_logged_lap(log: Log, circuit: Circuit) -> Floats:
    channels = on_circuit(log, choose_lap(log, None), circuit)
    time_s, road = channels["lap_time_s"], circuit.road
    channels["height_m"] = np.interp(channels["distance_m"], road["distance_m"], road["height_m"])
    east, north = (rate_of(channels[name], time_s) for name in ("x_m", "y_m"))
    channels["yaw_rad"] = np.unwrap(np.arctan2(north, east))
    return np.array([channels[name] for name in TRACED])


def ghost_from(name: str, circuit: Circuit) -> Floats:
    if is_log(name):
        return trace_of_logged_lap(open_log(name), circuit)
    return trace_of_best_lap(Recording(name), circuit)


class LapBoard:
    """A run's laps and its best. With `notify`, that is the personal best, and is stored."""

    def __init__(self, scenario: Scenario, notify: Callable[[str], None] | None = None) -> None:
        self._scenario, self._notify = scenario, notify
        # Under showers no two laps have the same road, so none is a personal best.
        self._path = best_path(scenario) if notify and not scenario.shower else None
        self._counter, self.outlook = LapCounter(), Outlook(scenario)
        self._trace = list[tuple[int, list[float]]]()
        self._stalls_s = list[float]()
        self.falls: dict[int, Fall] = {}  # by the cones' numbers
        self._columns: Floats = np.zeros((len(TRACED), 0))
        self.chased: Floats | None = None  # another run's lap, which is the ghost in any mode
        self.best: BestLap | None = None
        self.best_before_last: BestLap | None = None
        try:
            self._set_best(read_best(self._path) if self._path else None)
        except InputError as error:
            self._path = None  # it may be a newer version's, so leave it alone
            self._say(str(error))

    @property
    def laps(self) -> list[Lap]:
        return self._counter.laps

    def has_stalled(self, row: Row) -> bool:
        """Says whether the rig has paused by itself during the lap so far."""
        driven_s = row.lap_time_s - CONE_PENALTY_S * row.cones_hit
        return any(0 <= row.time_s - at_s <= driven_s for at_s in self._stalls_s)

    def add(self, rows: Records[Row]) -> None:
        self.outlook.add(rows)
        self._stalls_s += rows["time_s"][rows["stalled"] > 0].tolist()
        for index in np.flatnonzero(rows["fallen_cone"]).tolist():
            self.falls[int(rows[index].fallen_cone)] = fall_at(rows[index])
        for index in np.flatnonzero(rows["tick"] % TRACE_EVERY_TICKS == 0).tolist():
            row = rows[index]
            self._trace.append((int(row.tick), [float(getattr(row, name)) for name in TRACED]))
        for lap in self._counter.add(rows):
            start_tick = lap.end_tick - round(lap.driven_s * 1000)
            trace = [values for tick, values in self._trace if start_tick < tick < lap.end_tick]
            self._trace = [entry for entry in self._trace if entry[0] >= lap.end_tick]
            self.best_before_last = self.best
            if lap.valid and trace and not (self.best and self.best.time_s <= lap.time_s):
                self._keep(lap, trace)

    def recall(self, rows: Records[Row]) -> None:
        """Takes the laps of a race that is resumed, whose bests were stored as they were driven."""
        path, self._path = self._path, None
        self.add(rows)
        self._path = path

    def delta_s(self, row: Row) -> float | None:
        if not (self.best and row.lap):
            return None
        distances_m = np.append(0, self._columns[1]), self._scenario.circuit.length_m
        times_s = np.append(0, self._columns[0]), self.best.time_s
        return row.lap_time_s - float(
            np.interp(row.distance_m, np.append(*distances_m), np.append(*times_s))
        )

    def ghost(self, row: Row) -> tuple[float, ...] | None:
        times_s, _, *pose = self._columns if self.chased is None else self.chased
        if not (len(times_s) and row.lap and row.lap_time_s < times_s[-1]):
            return None
        return tuple(np.interp(row.lap_time_s, times_s, column) for column in pose)

    def _keep(self, lap: Lap, trace: list[list[float]]) -> None:
        names = {"track": self._scenario.circuit.spec.name, "car": self._scenario.car.name}
        best = BestLap.model_validate(
            names | {"time_s": lap.time_s, "sectors_s": lap.sectors_s, "trace": trace}
        )
        self._set_best(best)
        if self._path:
            self._say(f"Personal best: {lap_clock(lap.time_s)}")
            try:
                write_best(self._path, best)
            except InputError as error:
                self._say(str(error))

    def _set_best(self, best: BestLap | None) -> None:
        self.best = best
        if best:
            self._columns = np.array(best.trace).T.copy()
            self._columns[1] = np.maximum.accumulate(self._columns[1])  # a spin may go backwards

    def _say(self, text: str) -> None:
        if self._notify:
            self._notify(text)
