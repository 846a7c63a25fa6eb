"""FastF1's table of laps, as arrays: who ran which tyres, how fast, and under which flags."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rig.base.errors import InputError, suggest
from rig.base.numerals import is_blank_number, is_missing, number_in
from rig.base.records import Floats
from rig.base.tables import Table, read_table
from rig.base.words import plural
from rig.log_formats.moments import seconds_in
from rig.strategy.race_model import MOST_LAPS
from rig.strategy.tyre_sets import UNKNOWN, Flags, Whole, tyre_sets

SLICKS = ("SOFT", "MEDIUM", "HARD")
COMPOUNDS = (*SLICKS, "INTERMEDIATE", "WET")
_MOST_DRIVERS, _MOST_SETS = 60, 1500
_MOST_TIME_S = 1e10
_SLICKS_OF_2018 = ("HYPERSOFT", "ULTRASOFT", "SUPERSOFT", *SLICKS, "SUPERHARD")
_UNNAMED = ("UNKNOWN", "TEST_UNKNOWN", "TEST-UNKNOWN", "TEST", "NONE")
_REQUIRED = ("driver", "lapnumber", "laptime", "compound")
_RACE_COLUMNS = ("year", "season", "roundnumber", "eventname")
_OPTIONAL = ("time", "stint", "tyrelife", "pitintime", "pitouttime", "trackstatus", *_RACE_COLUMNS)
_DAY_S = 86_400
_FLAGS = {"4": "safety car", "5": "red flag", "6": "virtual safety car"}  # by TrackStatus
_NEUTRAL_PACE = 1.1  # times the usual lap


@dataclass(frozen=True, eq=False)
class RaceTiming:
    """One race's laps, by driver and then by lap. A time that is not known is NaN."""

    path: Path
    name: str  # the race's, or else the file's
    drivers: tuple[str, ...]
    driver: Whole  # in `drivers`
    lap: Whole  # from 1
    lap_s: Floats
    clock_s: Floats  # the session's, as the lap ends
    compound: Whole  # in `COMPOUNDS`
    stint: Whole  # a number for each set of tyres in the race
    age: Floats  # the set's laps as this one ends, with any from before the race
    is_in_lap: Flags
    is_out_lap: Flags
    lane_s: Floats  # on an out lap, from the pit lane's entry to its exit
    is_neutral: Flags  # under a safety car, real or virtual, or a red flag
    is_yellow: Flags
    flag: tuple[str, ...]  # what neutralises the race as the lap ends, if anything does
    warnings: tuple[str, ...]

    @property
    def last_lap(self) -> int:
        return int(self.lap.max())

    @cached_property
    def follows(self) -> Flags:
        """Returns which rows are the lap after the row above."""
        return np.r_[False, (np.diff(self.driver) == 0) & (np.diff(self.lap) == 1)]

    @cached_property
    def is_racing(self) -> Flags:
        """Returns which laps were timed, on known tyres, and neither neutralised nor a restart."""
        is_restart = self.follows & np.roll(self.is_neutral, 1)
        is_known = np.isfinite(self.lap_s) & (self.compound != UNKNOWN)
        return np.asarray(is_known & ~self.is_neutral & ~is_restart)

    @cached_property
    def is_clean(self) -> Flags:
        """Returns which racing laps had no start, pit lane or yellow flag in them."""
        is_held_up = self.is_in_lap | self.is_out_lap | self.is_yellow | (self.lap == 1)
        return np.asarray(self.is_racing & ~is_held_up)

    @cached_property
    def first_rows(self) -> Whole:
        """Returns the first row of each stint."""
        return np.flatnonzero(np.diff(self.stint, prepend=-1))

    @cached_property
    def last_rows(self) -> Whole:
        """Returns the last row of each stint."""
        return np.r_[self.first_rows[1:], len(self.stint)] - 1

    @cached_property
    def order(self) -> Whole:
        """Returns the drivers as they stand at the table's end, by laps and then by time."""
        ends = np.flatnonzero(np.diff(self.driver, append=-1))
        total_s = np.bincount(self.driver, np.nan_to_num(self.lap_s))
        has_clocks = np.isfinite(self.clock_s[ends]).any()
        return np.lexsort((self.clock_s[ends] if has_clocks else total_s, -self.lap[ends]))

    def driver_number(self, code: str) -> int:
        if (wanted := code.strip().upper()) not in self.drivers:
            hint = f"Choose from: {', '.join(self.drivers)}."
            raise InputError(f"--driver {code}", f"is not in {self.path.name}", hint)
        return self.drivers.index(wanted)


def read_timing(path: Path, race: str | None = None) -> RaceTiming:
    """Reads a race. `race` picks one of several, by its round or by a part of its name."""
    table = read_table(path, _REQUIRED, _OPTIONAL)
    return timing_of(_rows_of(table, _race_rows(table, race)))


def races_in(path: Path) -> dict[str, Table]:
    """Returns the rows of each race in a table, by the race's name."""
    table = read_table(path, _REQUIRED, _OPTIONAL)
    return {name: _rows_of(table, rows) for name, rows in _rows_by_race(table).items()}


def timing_of(table: Table) -> RaceTiming:
    """Returns the laps in the rows of one race."""
    table, warnings = _finished_laps(_in_order(table)), list[str]()
    drivers, driver = np.unique([one.upper() for one in table.cells["driver"]], return_inverse=True)
    if len(drivers) > _MOST_DRIVERS:
        raise InputError(table.path, f"has {len(drivers)} drivers", f"Keep to {_MOST_DRIVERS}.")
    lap = table.numbers("lapnumber").astype(np.intp)
    lap_s, clock_s, in_s, out_s = _times_s(table)
    is_same_car = np.r_[False, np.diff(driver) == 0]
    compound = _compounds(table, warnings)
    is_out_lap = np.isfinite(out_s) & (lap > 1)
    stint, age = _counts(table, "stint"), _counts(table, "tyrelife")
    sets = tyre_sets(driver, lap, compound, stint, age, is_out_lap)
    if (count := sets.stint[-1] + 1) > _MOST_SETS:
        hint = f"Check Stint, TyreLife and Compound, or keep to {_MOST_SETS:,}."
        raise InputError(table.path, f"has {count:,} sets of tyres", hint)
    if sets.moved:
        changes = plural(sets.moved, "change")
        warnings.append(f"The table lists {changes} of tyres away from a stop. PitOutTime is used.")
    if np.isnan([stint, age, out_s]).all():
        warnings.append(
            "The table has no Stint, TyreLife or PitOutTime, so a stop for the same compound "
            "cannot be seen, and tyres may seem to last too long."
        )
    is_out_lap |= is_same_car & (np.diff(sets.stint, prepend=0) > 0)
    # After a red flag, the lap to the grid is marked as clear.
    is_neutral = _has_status(table, "[4-7]") | is_same_car & np.roll(_has_status(table, "5"), 1)
    if not _has_status(table, "[1-7]").any():
        warnings.append("The table has no TrackStatus, so safety cars are told by slow laps alone.")
        is_neutral = _was_slowed(lap, lap_s, sets.compound) & (lap > 1)
    return RaceTiming(
        path=table.path,
        name=table.cells.get("eventname", [""])[0] or table.path.stem,
        drivers=tuple(drivers.tolist()),
        driver=driver,
        lap=lap,
        lap_s=lap_s,
        clock_s=clock_s,
        compound=sets.compound,
        stint=sets.stint,
        age=sets.age,
        is_in_lap=np.isfinite(in_s) | np.roll(is_out_lap & is_same_car, -1),
        is_out_lap=is_out_lap,
        lane_s=np.where(is_same_car, out_s - np.roll(in_s, 1), np.nan),
        is_neutral=is_neutral,
        is_yellow=_has_status(table, "2"),
        flag=tuple(_FLAGS.get(codes[-1:], "") for codes in _statuses(table)),
        warnings=tuple(warnings),
    )


def _rows_by_race(table: Table) -> dict[str, list[int]]:
    columns = [table.cells[name] for name in _RACE_COLUMNS if name in table.cells]
    races = dict[str, list[int]]()
    for row, (_, *cells) in enumerate(zip(table.lines, *columns)):
        name = " ".join(word for cell in cells for word in re.sub(r"[.,]0$", "", cell).split())
        races.setdefault(name, []).append(row)
    # One stray row is no race. It stays with the rest, where its own fault can be named.
    real = [name for name, rows in races.items() if len(rows) > 1]
    return {real[0]: list(range(len(table.lines)))} if len(real) == 1 else races


def _race_rows(table: Table, race: str | None) -> list[int]:
    races, wanted = _rows_by_race(table), (race or "").strip().lower()
    if wanted and not any(races):
        raise InputError(f"--race {race}", f"is not named in {table.path.name}", "Leave it out.")
    found = [
        name
        for name in races
        if wanted in (name.lower().split() if wanted.isdigit() else name.lower())
    ]
    if len(found) == 1:
        return races[found[0]]
    hint = f"Give --race a round, or a part of a name: {', '.join(found or races):.1000}."
    if wanted:
        raise InputError(f"--race {race}", f"names {len(found)} of the table's races", hint)
    raise InputError(table.path, f"holds {len(races)} races", hint)


def _rows_of(table: Table, rows: list[int]) -> Table:
    cells = {name: [column[row] for row in rows] for name, column in table.cells.items()}
    return Table(table.path, [table.lines[row] for row in rows], cells, table.decimal_marks)


def _in_order(table: Table) -> Table:
    """Sorts the rows by driver and lap. It drops repeated rows, and a non-starter's lap 0."""
    laps, rows = table.numbers("lapnumber", 0, MOST_LAPS), dict[tuple[str, float], int]()
    for row, (driver, lap) in enumerate(zip(table.cells["driver"], laps)):
        if not lap:
            continue
        if not driver:
            raise InputError(table.place(row, "driver"), "the cell is empty", "Name the driver.")
        if lap % 1:
            raise InputError(table.place(row, "lapnumber"), f"{lap:g} is no lap", "Count from 1.")
        first = rows.setdefault((driver.upper(), lap), row)
        if first != row and any(cells[first] != cells[row] for cells in table.cells.values()):
            problem = f"lap {lap:g} of {driver:.40} is also on line {table.lines[first]}"
            hint = "Keep one race, or name each in a column EventName and give --race."
            raise InputError(table.place(row, "lapnumber"), problem, hint)
    if not rows:
        raise InputError(table.path, "has no lap after lap 0", "Export the race's laps again.")
    return _rows_of(table, [rows[key] for key in sorted(rows)])


def _finished_laps(table: Table) -> Table:
    """Drops a car's last row where it is no lap of the race.

    FastF1 adds one with no time for a car that stops on the road, even after the chequered flag.
    A real lap has no time only at the start, under a flag, or on leaving the pits.
    """
    drivers = np.char.upper(table.cells["driver"])
    is_last = np.r_[drivers[1:] != drivers[:-1], True]
    is_unfinished = is_last & ~np.roll(is_last, 1) & np.isnan(_seconds(table, "laptime"))
    is_unfinished &= np.isnan(_seconds(table, "pitouttime")) & ~_has_status(table, "[4-7]")
    return _rows_of(table, np.flatnonzero(~is_unfinished).tolist())


def _statuses(table: Table) -> list[str]:
    """Returns each lap's codes of TrackStatus, in the order in which they were shown."""
    cells = table.cells.get("trackstatus", [""] * len(table.lines))
    return [re.sub(r"[.,]0$", "", cell) for cell in cells]


def _has_status(table: Table, pattern: str) -> Flags:
    return np.array([bool(re.search(pattern, codes)) for codes in _statuses(table)])


def _times_s(table: Table) -> list[Floats]:
    """Returns each lap's time, and the session's clock at its end, its pit entry and its exit."""
    times_s = [_seconds(table, name) for name in ("laptime", "time", "pitintime", "pitouttime")]
    if np.isnan(times_s[0]).all():
        raise InputError(table.path, "has no lap with a time", "Export the race's laps again.")
    for column_s in times_s:
        if np.isfinite(column_s).any() and np.nanmax(column_s) < 1:  # a workbook counts in days
            column_s *= _DAY_S
    if not 5 < (usual_s := np.nanmedian(times_s[0])) < 1200:
        hint = "Write LapTime in seconds, or as 0 days 00:01:28.053."
        raise InputError(table.path, f"has laps of about {usual_s:g} s", hint)
    return times_s


def _seconds(table: Table, column: str) -> Floats:
    values_s = np.full(len(table.lines), np.nan)
    for row, cell in enumerate(table.cells.get(column, ())):
        if is_blank_number(cell) or is_missing(cell):
            continue
        mark = table.decimal_marks[column]
        values_s[row] = seconds_in(cell) if ":" in cell else number_in(cell, mark)
        if not 0 <= values_s[row] < _MOST_TIME_S:
            hint = "Write seconds, or a time such as 0 days 00:01:28.053."
            raise InputError(table.place(row, column), f"'{cell:.40}' is not a time", hint)
    return np.where(values_s > 0, values_s, np.nan)  # some tables fill their blanks with 0


def _compounds(table: Table, warnings: list[str]) -> Whole:
    """Returns each lap's compound. The three slicks of a race in 2018 take today's names."""
    names = [cell.upper() for cell in table.cells["compound"]]
    numbers = {name: number for number, name in enumerate(COMPOUNDS)}
    slicks = [name for name in _SLICKS_OF_2018 if name in names]
    if set(slicks) - set(SLICKS) and len(slicks) <= len(SLICKS):
        numbers |= {name: number for number, name in enumerate(slicks)}
        renamed = ", ".join(f"{old} is {new}" for old, new in zip(slicks, SLICKS))
        warnings.append(f"The compounds are named by their order: {renamed}.")
    for row, name in enumerate(names):
        if name not in numbers and name not in _UNNAMED and not is_missing(name):
            hint = suggest(name, map(str.lower, COMPOUNDS))
            raise InputError(table.place(row, "compound"), f"'{name:.40}' is no compound", hint)
    return np.array([numbers.get(name, UNKNOWN) for name in names])


def _counts(table: Table, column: str) -> Floats:
    if column not in table.cells:
        return np.full(len(table.lines), np.nan)
    return table.numbers(column, 0, 1000, blanks=True)


def _was_slowed(lap: Whole, lap_s: Floats, compound: Whole) -> Flags:
    """Returns which rows are laps that most of the field drove far off its pace on those tyres."""
    is_slow, is_timed = np.zeros(len(lap), bool), np.isfinite(lap_s)
    for rows in (compound < len(SLICKS), compound >= len(SLICKS)):
        if (rows := rows & is_timed).any():
            is_slow[rows] = lap_s[rows] > _NEUTRAL_PACE * np.median(lap_s[rows])
    return np.asarray(np.bincount(lap, is_slow | ~is_timed) > np.bincount(lap) / 2)[lap]
