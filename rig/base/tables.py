"""The one reader of users' tables, as people, scripts and spreadsheets save them; and a writer."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rig.base.errors import InputError
from rig.base.files import read_text, write_atomically

LIMIT_MB = 256
_HEADER_WITHIN_ROWS = 50
_DELIMITERS = ("\t", ";", ",", "|", " ")
_BLANKS = ("", "na", "n/a", "nan", "dnf")

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[int]  # the file's line number for each row
    cells: dict[str, list[str]]
    decimal_comma: bool

    def place(self, row: int, column: str) -> str:
        return f"{self.path}, line {self.lines[row]}, {column}"

    def numbers(
        self, column: str, low: float = -math.inf, high: float = math.inf, blanks: bool = False
    ) -> NDArray[np.float64]:
        values = np.array([_number(cell, self.decimal_comma) for cell in self.cells[column]])
        good = np.isfinite(values) & (values >= low) & (values <= high)
        if blanks:  # they read as NaN
            good |= np.array([cell.lower() in _BLANKS for cell in self.cells[column]])
        for row in np.flatnonzero(~good)[:1]:
            cell, place = self.cells[column][row], self.place(row, column)
            if math.isfinite(values[row]):
                raise InputError(place, f"{cell} is out of range", f"Use {low:g} to {high:g}.")
            problem = f"'{cell:.40}' is not a number" if cell else "the cell is empty"
            example = "1234,5" if self.decimal_comma else "1234.5"
            raise InputError(place, problem, f"Write a plain number, such as {example}.")
        return values


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> Table:
    """Finds the named columns in any order and letter case, under any title. Ignores others."""
    text = read_text(path, LIMIT_MB)
    try:
        delimiter, header, rows = _find_header(path, text, required, aliases or {})
        body = [(line, cells) for line, cells in rows if not _is_comment(cells)]
    except csv.Error as error:
        raise InputError(path, f"is not a table ({error})", "Look for an open quote.") from None
    if not body:
        raise InputError(path, "has a header but no rows", "Add rows under the header.")
    for line, cells in body:
        if any(cells[len(header) :]):
            problem = f"has {len(cells)} cells under a header of {len(header)}"
            hint = "Write decimals with a point, or part the columns with semicolons."
            raise InputError(f"{path}, line {line}", problem, hint)
    columns = {}
    for name in (name for name in (*required, *optional) if name in header):
        if header.count(name) > 1:
            raise InputError(path, f"has two columns that mean {name}", "Remove or rename one.")
        at = header.index(name)
        columns[name] = [cells[at] if at < len(cells) else "" for _, cells in body]
    lines = [line for line, _ in body]
    return Table(path, lines, columns, _has_decimal_commas(columns, delimiter))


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


def _has_decimal_commas(columns: dict[str, list[str]], delimiter: str) -> bool:
    def numbers_with(mark: str) -> Iterator[str]:
        marked = (cell for cell in chain(*columns.values()) if mark in cell)
        return (cell for cell in marked if not math.isnan(_number(cell, decimal_comma=True)))

    commas = list(numbers_with(","))
    # Between commas, a quoted "1,234" is more likely to be over a thousand than a decimal.
    grouped = delimiter == "," and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", c) for c in commas)
    return bool(commas) and not (grouped or any(numbers_with(".")))


def _find_header(
    path: Path, text: str, required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str, list[str], Rows]:
    nearest: list[str] = []
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        for _, cells in islice(rows, _HEADER_WITHIN_ROWS):
            if cells[0] == "#" and delimiter == " ":
                cells = cells[1:]
            names = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells]
            header = [aliases.get(name, name) for name in names]
            found = [name for name in required if name in header]
            if len(found) == len(required):
                return delimiter, header, rows
            nearest = max(nearest, found, key=len)
    missing = ", ".join(name for name in required if name not in nearest)
    raise InputError(path, f"has no column {missing}", f"Its header needs: {', '.join(required)}.")


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _number(cell: str, decimal_comma: bool) -> float:
    try:
        return float((cell.replace(",", ".") if decimal_comma else cell).replace("−", "-"))
    except ValueError:
        return math.nan
