"""The one reader of users' tables, as people, scripts and spreadsheets save them; and a writer."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rig.base.errors import InputError
from rig.base.files import read_text, write_atomically
from rig.base.numerals import decimal_mark, doubtful_mark, is_doubtful, number_in

LIMIT_MB = 256
_HEADER_WITHIN_ROWS = 50
_DELIMITERS = ("\t", ";", ",", "|", " ")
_BLANKS = ("", "na", "n/a", "nan", "dnf")

_MOST_UNIT_ROWS = 3

Rows = Iterator[tuple[int, list[str]]]


class MissingColumnError(InputError):
    pass


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[int]  # the file's line number for each row
    cells: dict[str, list[str]]
    decimal_mark: str
    is_mark_sure: bool  # some cell can be read in only one way, or commas part the cells
    units: dict[str, str]  # the last word of a column's title, or what a row of units says
    ignored: list[str]  # the titles of the other columns

    def place(self, row: int, column: str) -> str:
        return f"{self.path}, line {self.lines[row]}, {column}"

    def numbers(
        self, column: str, low: float = -math.inf, high: float = math.inf, blanks: bool = False
    ) -> NDArray[np.float64]:
        self.refuse_doubtful_thousands(column)
        values = np.array([number_in(cell, self.decimal_mark) for cell in self.cells[column]])
        good = np.isfinite(values) & (values >= low) & (values <= high)
        if blanks:  # they read as NaN
            good |= np.array([cell.lower() in _BLANKS for cell in self.cells[column]])
        for row in np.flatnonzero(~good)[:1]:
            cell, place = self.cells[column][row], self.place(row, column)
            if math.isfinite(values[row]):
                raise InputError(place, f"{cell} is out of range", f"Use {low:g} to {high:g}.")
            problem = f"'{cell:.40}' is not a number" if cell else "the cell is empty"
            hint = f"Write a plain number, such as 1234{self.decimal_mark}5."
            raise InputError(place, problem, hint)
        return values

    def refuse_doubtful_thousands(self, *columns: str) -> None:
        """Among whole numbers under a thousand, 1,500 may be one and a half, or may not."""
        cells = [cell for name in columns for cell in self.cells[name] if cell not in ("", "0")]
        marked = [] if self.is_mark_sure else [*filter(is_doubtful, cells)]
        if marked and len(cells) - len(marked) >= max(3, len(cells) / 20):
            name = next(name for name in columns if marked[0] in self.cells[name])
            raise doubtful_mark(self.place(self.cells[name].index(marked[0]), name), marked[0])


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    has_units: bool = False,
) -> Table:
    """Finds the named columns in any order and letter case, under any title. Ignores others.

    With `has_units`, rows of words under the header are taken for units, as loggers write them.
    """
    text = read_text(path, LIMIT_MB)
    try:
        delimiter, titles, rows = _find_header(path, text, required, aliases or {})
        body = [(line, cells) for line, cells in rows if not _is_comment(cells)]
    except csv.Error as error:
        raise InputError(path, f"is not a table ({error})", "Look for an open quote.") from None
    header = [(aliases or {}).get(title, title) for title in titles]
    units = [title.rpartition("_")[2] * ("_" in title) for title in titles]
    for number in range(_MOST_UNIT_ROWS * has_units):
        if not body or any(
            math.isfinite(number_in(cell, mark)) for cell in body[0][1] for mark in ".,"
        ):
            break
        row = body.pop(0)[1]
        if number == 0:
            units = [
                (new or old).lower().strip("[]()")
                for old, new in zip_longest(units, row, fillvalue="")
            ]
    if not body:
        raise InputError(path, "has a header but no rows", "Add rows under the header.")
    for line, cells in body:
        if any(cells[len(header) :]):
            problem = f"has {len(cells)} cells under a header of {len(header)}"
            hint = "Write decimals with a point, or part the columns with semicolons."
            raise InputError(f"{path}, line {line}", problem, hint)
    columns, units_of = {}, {}
    for name in (name for name in (*required, *optional) if name in header):
        at, *others = (at for at, one in enumerate(header) if one == name)
        if others and (name in required or not has_units):
            raise InputError(path, f"has two columns that mean {name}", "Remove or rename one.")
        units_of[name], titles[at] = units[at], ""
        columns[name] = [cells[at] if at < len(cells) else "" for _, cells in body]
    lines = [line for line, _ in body]
    read = list(chain(*columns.values()))
    sure = decimal_mark(read)
    doubtful = {cell[-4]: cell for cell in read if not sure and is_doubtful(cell)}
    if "," in doubtful and ("." in doubtful or delimiter == ","):
        name, cells = next(column for column in columns.items() if doubtful[","] in column[1])
        raise doubtful_mark(
            f"{path}, line {lines[cells.index(doubtful[','])]}, {name}", doubtful[","]
        )
    mark, is_sure = sure or min(doubtful, default="."), bool(sure) or delimiter == ","
    return Table(path, lines, columns, mark, is_sure, units_of, [*filter(None, titles)])


def column_name(title: str) -> str:
    return re.sub(r"[\W_]+", "_", title.lower()).strip("_")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_cell(value) for value in row] for row in chain([header], rows)
    )
    write_atomically(path, text.getvalue())


def _cell(value: object) -> object:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if isinstance(value, bool):
        return str(value).lower()
    return None if isinstance(value, float) and math.isnan(value) else value


def _is_comment(cells: list[str]) -> bool:
    """A row that begins with #DIV/0!, or with driver #7, is none."""
    return cells[0].startswith("#") and (cells[0][1:2] in "# " or not any(cells[1:]))


def _find_header(
    path: Path, text: str, required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str, list[str], Rows]:
    nearest: list[str] = []
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        for _, cells in islice(rows, _HEADER_WITHIN_ROWS):
            if cells[0] == "#" and delimiter == " ":
                cells = cells[1:]
            names = [column_name(cell) for cell in cells]
            header = [aliases.get(name, name) for name in names]
            found = [name for name in required if name in header]
            if len(found) == len(required):
                return delimiter, names, rows
            nearest = max(nearest, found, key=len)
    missing = ", ".join(name for name in required if name not in nearest)
    hint = f"Its header needs: {', '.join(required)}."
    raise MissingColumnError(path, f"has no column {missing}", hint)


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells
