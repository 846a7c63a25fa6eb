"""Any simulator's table of laps, as a dataset."""

import dataclasses
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rig.base.errors import InputError
from rig.base.numerals import is_missing
from rig.base.tables import Table, column_name, read_table
from rig.base.words import plural
from rig.study.analysis.dataset import Caution, Dataset
from rig.study.analysis.periods import with_blocks, with_periods
from rig.study.analysis.summary_rows import summary_rows
from rig.study.design.conditions import cells
from rig.study.design.groups import ONLY_CONDITION
from rig.study.design.orders import LETTERS
from rig.study.laps import NO_TIME, NO_VALUE, StudyLap, by_driver

_YES, _NO = {"true", "yes", "t", "y"}, {"false", "no", "f", "n", "none"}
_ABOUT_LEAVING_OUT = "exclu|omit|discard|invalid|outlier|ignore"
_BASELINES = ("off", "silence", "silent", "none", "control", "baseline")
_TIME, _OF_THE_DESIGN = (
    "time_s",
    ("lap", "condition", "audio", "group", "block", "left_out", "simulated"),
)
_LARGEST, _LEAST_SCALE = 1e15, 1e-6  # of an outcome's values


def from_table(path: Path, outcome: str = _TIME) -> Dataset:
    """Reads a table whose column `outcome` holds the values to compare."""
    column = column_name(outcome)
    (table, of_summaries), is_time = _without_summaries(_read(path, column)), column == _TIME
    drivers = _one_spelling(table, "driver")
    has_numbers = "lap" in table.cells  # or else a driver's rows are in the order driven
    numbers = table.numbers("lap", 0, 1e6).tolist() if has_numbers else _counted_up(drivers)
    values = _values(table, column)
    has_blocks = all(table.cells.get("block", [""]))
    blocks = table.numbers("block", 0, 1e6).tolist() if has_blocks else [0] * len(numbers)
    conditions, factors, cautions = _conditions(table)
    group_of = _group_of(table, drivers)
    if group_of and _is_between_drivers(drivers, conditions):
        group_of = _with_conditions(group_of, drivers, conditions)
        conditions, factors = [name and ONLY_CONDITION for name in conditions], {}
    elif not has_numbers:
        hint = "Number each driver's rows in the order driven, so that practice can be allowed for."
        if _is_between_drivers(drivers, conditions):
            hint = "If each driver had only one condition, name that column `group`."
        raise InputError(path, "has no column lap", hint)
    rows: dict[tuple[str, float], int] = {}
    laps, first_lap = [], min(*numbers, 1)
    for row, (driver, number, value) in enumerate(zip(drivers, numbers, values)):
        if not driver or number % 1:
            place = table.place(row, "lap" if driver else "driver")
            problem = "is not a whole number" if driver else "the cell is empty"
            raise InputError(place, problem, "Give each lap its driver and number.")
        if (earlier := rows.setdefault((driver, number), row)) != row:
            problem = f"lap {number:g} of {driver} is on line {table.lines[earlier]} too"
            hint = "Number each driver's laps straight through, in the order driven."
            raise InputError(table.place(row, "lap"), problem, hint)
        time_s, lacking = (value, NO_TIME) if is_time else (math.nan, NO_VALUE)
        reason = _reason_given(table, row) or (lacking if math.isnan(value) else "")
        which = driver, int(number + 1 - first_lap), int(blocks[row]), conditions[row]
        laps.append(StudyLap(*which, time_s, reason, line=table.lines[row], value=value))
    unknown = [lap for lap in laps if not (lap.condition or lap.left_out)]
    laps = [lap for own in by_driver(laps).values() for lap in own if lap.condition]
    driven = {lap.condition for lap in laps}
    if factors:
        names = [name for name in cells(factors) if name in driven]
    else:
        is_alike = group_of and driven == {ONLY_CONDITION}
        names = [ONLY_CONDITION] if is_alike else _in_order(driven, path)
    groups = _groups(group_of, path, is_needed=len(names) == 1)
    cautions += of_summaries
    cautions += _similar_names(laps, "driver", [lap.driver for lap in laps])
    cautions += _similar_names(laps, "condition", [lap.condition for lap in laps])
    cautions += _about_groups(laps, group_of)
    cautions += _lone_conditions(laps)
    if marks := [name for name in table.unread if re.search(_ABOUT_LEAVING_OUT, name)]:
        text = f"The column {marks[0]} leaves out no lap. To leave laps out, name it left_out."
        cautions.append(Caution("missing", text))
    if unknown:
        lacking = " or no ".join(name for name in ("condition", "audio") if name in table.cells)
        text = f"Laps with no {lacking} are left out: {lines_of(unknown)}."
        cautions.append(Caution("missing", text))
    simulated = any(_truth(cell) for cell in table.cells.get("simulated", ()))
    laps = with_periods(laps) if any(blocks) else with_blocks(with_periods(laps))
    return Dataset(
        path.stem,
        str(path),
        laps,
        names,
        factors=factors,
        simulated=simulated,
        cautions=cautions,
        groups=groups,
        column="" if is_time else outcome.strip(),
    )


def _counted_up(drivers: Sequence[str]) -> list[int]:
    counters = {code: itertools.count(1) for code in drivers}
    return [next(counters[code]) for code in drivers]


def _values(table: Table, column: str) -> list[float]:
    if column == _TIME:
        return table.numbers(column, 1e-3, 1e7, blanks=True).tolist()
    values = table.numbers(column, -_LARGEST, _LARGEST, blanks=True).tolist()
    if 0 < max((abs(one) for one in values if not math.isnan(one)), default=0) < _LEAST_SCALE:
        problem, hint = f"has no value as large as {_LEAST_SCALE:g}", "Give it in a smaller unit."
        raise InputError(f"{table.path}, {column}", problem, hint)
    return values


def _group_of(table: Table, drivers: Sequence[str]) -> dict[str, str]:
    """Returns each driver's group, which only one of their rows need give."""
    first_rows: dict[str, int] = {}
    names = _one_spelling(table, "group") if "group" in table.cells else []
    for row, (driver, name) in enumerate(zip(drivers, names)):
        if driver and name and names[first := first_rows.setdefault(driver, row)] != name:
            problem = f"{driver:.40} is in '{names[first]:.40}' on line {table.lines[first]}"
            hint = (
                "Give different people different codes. If one person did both, name the column "
                "`condition`."
            )
            raise InputError(
                table.place(row, "group"), f"{problem}, and in '{name:.40}' here", hint
            )
    return {driver: names[row] for driver, row in first_rows.items()}


def _is_between_drivers(drivers: Sequence[str], conditions: Sequence[str]) -> bool:
    """Tells whether each driver had only one condition."""
    pairs = {pair for pair in zip(drivers, conditions) if all(pair)}
    return len(pairs) == len({driver for driver, _ in pairs})


def _with_conditions(
    group_of: dict[str, str], drivers: Sequence[str], conditions: Sequence[str]
) -> dict[str, str]:
    """Splits the groups by their drivers' one condition, unless it tells nothing more."""
    own = {c: (group_of[c], name) for c, name in zip(drivers, conditions) if name and c in group_of}
    if len(set(own.values())) == len({group for group, _ in own.values()}):
        return group_of
    return {code: "+".join(pair) for code, pair in own.items()}


def _groups(group_of: dict[str, str], path: Path, is_needed: bool) -> dict[str, list[str]]:
    """Returns each group's drivers. Beside conditions, too many or few are passed over."""
    names = set(group_of.values())
    if not (is_needed or 2 <= len(names) <= len(LETTERS)):
        return {}
    return {
        name: [code for code, own in group_of.items() if own == name]
        for name in _in_order(names, path, "group")
    }


def _about_groups(laps: Sequence[StudyLap], group_of: dict[str, str]) -> Iterator[Caution]:
    if (count := len(set(group_of.values()))) > len(LETTERS):
        yield Caution("not-estimated", f"The {count} groups are not compared. Give two to eight.")
    elif count > 1:
        yield from _similar_names(laps, "group", [group_of.get(lap.driver, "-") for lap in laps])
        if outside := [lap for lap in laps if lap.driver not in group_of]:
            text = f"Drivers with no group are in no comparison of groups: {lines_of(outside)}."
            yield Caution("missing", text)


def _conditions(table: Table) -> tuple[list[str], dict[str, list[str]], list[Caution]]:
    """Returns each row's condition, the factors if two columns are crossed, and any caution."""
    if not {"condition", "audio"} & set(table.cells):
        return [ONLY_CONDITION] * len(table.lines), {}, []
    if "condition" not in table.cells:
        return _on_or_off(table), {}, []
    names = _one_spelling(table, "condition")
    sounds = _on_or_off(table) if "audio" in table.cells else []
    pairs = {pair for pair in zip(names, sounds) if all(pair)}
    if len({sound for _, sound in pairs}) < 2:
        return names, {}, []
    if len(levels := set(names) - {""}) == 1:
        return sounds, {}, []
    if len(pairs) == len({name for name, _ in pairs}):
        text = "audio never changes within a condition, so its effect is part of the conditions'."
        return names, {}, [Caution("not-estimated", f"The column {text}")]
    factors = {"condition": _in_order(levels, table.path), "audio": ["on", "off"]}
    crossed = {tuple(own.values()): name for name, own in cells(factors).items()}
    return [crossed.get(pair, "") for pair in zip(names, sounds)], factors, []


def lines_of(laps: Iterable[StudyLap]) -> str:
    """Returns where laps are in their table, such as "lines 2 to 7, 9"."""
    lines = sorted(lap.line for lap in laps)
    runs = [
        [n for _, n in run]
        for _, run in itertools.groupby(enumerate(lines), lambda at: at[1] - at[0])
    ]
    spans = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    listed = ", ".join(spans[:6]) + (" and more" if len(spans) > 6 else "")
    return f"lines {listed}" if len(lines) > 1 else f"line {listed}"


def _read(path: Path, outcome: str) -> Table:
    """Reads the table, blanking marks for missing values except in names: a driver may be NA."""
    if outcome in ("", "driver", *_OF_THE_DESIGN):
        raise InputError(f"--outcome {outcome}", "is no outcome", "Name a column of measurements.")
    try:
        table = read_table(path, ("driver", outcome), _OF_THE_DESIGN)
    except InputError as error:
        if error.problem == f"has no column {outcome}":
            others = ", ".join(read_table(path, ("driver",), _OF_THE_DESIGN).unread[:20])
            hint = f"Give --outcome one of: {others}." if others else error.hint
            raise InputError(path, error.problem, hint) from None
        raise
    if not {"condition", "audio", "group"} & set(table.cells):
        hint = f"Its header needs: driver, lap, {outcome}, and audio, condition or group."
        raise InputError(path, "has no column audio", hint)
    columns = {
        name: ["" if is_missing(cell) and name != "driver" else cell for cell in column]
        for name, column in table.cells.items()
    }
    if "audio" in columns and not any(columns.get("condition", ())):
        columns.pop("condition", None)
    return dataclasses.replace(table, cells=columns)


def _without_summaries(table: Table) -> tuple[Table, list[Caution]]:
    """Returns the table less its rows of means and totals, and a caution that names them."""
    labels = summary_rows(table)
    kept = [row for row in range(len(table.lines)) if row not in labels]
    if not (labels and kept):
        return table, []
    listed = [f"'{label:.40}' (line {table.lines[row]})" for row, label in labels.items()]
    text = (
        f"Rows of means or totals are left out: {', '.join(listed[:12])}"
        f"{' and more' * (len(listed) > 12)}. If one is a driver, give them another code."
    )
    cells = {name: [column[row] for row in kept] for name, column in table.cells.items()}
    lines = [table.lines[row] for row in kept]
    return dataclasses.replace(table, cells=cells, lines=lines), [Caution("missing", text)]


def _one_spelling(table: Table, column: str) -> list[str]:
    """Returns one spelling of each name, whatever its case, its accents or its decimal zeros."""
    mark = re.escape(table.decimal_marks[column])
    # As levels, 1.1 and 1.10 are one. As drivers' codes, they are a first and a tenth.
    decimal = re.compile(rf"[-+−]?\d+{mark}{'0' if column == 'driver' else '[0-9]'}+")
    spellings: dict[str, str] = {}

    def key(name: str) -> str:
        return name.rstrip("0").rstrip(".,") if decimal.fullmatch(name) else name.casefold()

    tidy = (" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in table.cells[column])
    lowered = (name.lower() if name.lower() in ("on", "off") else name for name in tidy)
    return [spellings.setdefault(key(name), name) for name in lowered]


def _truth(cell: str) -> bool | None:
    """Reads a cell as yes or no, or as None if it says neither."""
    if re.fullmatch(r"[01]([.,]0*)?|[.,]0+", cell):
        return cell[0] == "1"
    return True if cell.lower() in _YES else False if cell.lower() in _NO else None


def _on_or_off(table: Table) -> list[str]:
    names = []
    for row, cell in enumerate(table.cells["audio"]):
        names.append({True: "on", False: "off", None: cell.lower()}[_truth(cell)])
        if names[-1] not in ("on", "off", ""):
            hint = "Write on or off, or 1 or 0. For other conditions, name the column `condition`."
            raise InputError(table.place(row, "audio"), f"'{cell:.40}' will not do", hint)
    return names


def _reason_given(table: Table, row: int) -> str:
    cell = table.cells["left_out"][row] if "left_out" in table.cells else ""
    return {True: "marked in the table", False: "", None: cell}[_truth(cell)]


def _in_order(names: set[str], path: Path, column: str = "condition") -> list[str]:
    """Sorts conditions or groups with any baseline last, so that others are measured from it."""
    if names <= {"on", "off"} and (column == "condition" or len(names) == 2):
        return ["on", "off"]
    ordered = sorted(names, key=lambda name: (name.casefold() in _BASELINES, name.casefold()))
    if not 2 <= len(names) <= len(LETTERS):
        listed = ", ".join(f"{name:.24}" for name in ordered[:12])
        problem = f"has {plural(len(names), column)} ({listed})"
        raise InputError(f"{path}, {column}", problem, "Give two to eight.")
    return ordered


def _similar_names(
    laps: Sequence[StudyLap], column: str, names: Sequence[str]
) -> Iterator[Caution]:
    alike: dict[str, dict[str, list[StudyLap]]] = {}
    for lap, name in zip(laps, names):
        plain = unicodedata.normalize("NFKD", name.casefold())
        parts = re.split(r"(?<=\d)[.,](?=\d)", plain)  # 1.5 is not 15
        letters = ".".join("".join(filter(str.isalnum, part)) for part in parts)
        sign = name[0] if name[0] in "+-−" else ""  # of a level, such as -6dB
        bare = sign + re.sub(r"(?<![\d.])0+(?=\d)", "", letters)
        alike.setdefault(bare, {}).setdefault(name, []).append(lap)
    for same in (same for same in alike.values() if len(same) > 1):
        listed = " and ".join(f"'{name}' ({lines_of(own)})" for name, own in same.items())
        text = f"{listed} are counted as different {column}s. If they are one, spell them alike."
        yield Caution("similar-names", text)


def _lone_conditions(laps: Sequence[StudyLap]) -> Iterator[Caution]:
    """Yields a caution for each condition that only one of three drivers or more drove."""
    if len({lap.driver for lap in laps}) < 3:
        return
    for name in dict.fromkeys(lap.condition for lap in laps):
        own = [lap for lap in laps if lap.condition == name]
        if len({lap.driver for lap in own}) == 1:
            text = f"Only {own[0].driver} drove '{name}' ({lines_of(own)}). Check its spelling."
            yield Caution("similar-names", text)
