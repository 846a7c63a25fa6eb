"""Users' tables by the names of their columns, with every cell checked; and a writer of tables."""

import csv
import difflib
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rig.base.errors import InputError
from rig.base.files import read_text, write_atomically
from rig.base.numerals import decimal_marks, is_blank_number, is_missing, number_in
from rig.base.sheets import Sheet, best_table, read_sheet
from rig.base.workbooks import is_workbook, sheet_texts

LIMIT_MB = 256


@dataclass(frozen=True)
class Table:
    """The columns that were asked for, as text."""

    path: Path
    lines: list[int]  # the file's line number for each row
    cells: dict[str, list[str]]
    decimal_marks: dict[str, str]
    unread: tuple[str, ...] = ()  # the names of the other columns

    def place(self, row: int, column: str) -> str:
        return f"{self.path}, line {self.lines[row]}, {column}"

    def numbers(
        self, column: str, low: float = -math.inf, high: float = math.inf, blanks: bool = False
    ) -> NDArray[np.float64]:
        """Returns a column's numbers, or refuses its first bad cell. Any `blanks` are NaN."""
        cells, mark = self.cells[column], self.decimal_marks[column]
        values = np.array([number_in(cell, mark) for cell in cells])
        good = np.isfinite(values) & (values >= low) & (values <= high)
        if blanks:
            good |= np.array([is_blank_number(cell) or is_missing(cell) for cell in cells])
        if good.all():
            return values
        row = int(good.argmin())
        cell, place = cells[row], self.place(row, column)
        if math.isfinite(values[row]):
            raise InputError(place, f"{cell} is out of range", f"Use {low:g} to {high:g}.")
        problem = f"'{cell:.40}' is not a number" if cell else "the cell is empty"
        raise InputError(place, problem, f"Write a plain number, such as 1234{mark}5.")


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """Reads the named columns, in any order and letter case, and ignores those unlike them."""
    texts = sheet_texts(path, LIMIT_MB) if is_workbook(path) else [read_text(path, LIMIT_MB)]

    def name_of(title: str) -> str:
        """Returns a title's name. One that is wanted as one word may be written as several."""
        joined = column_name(title).replace("_", "")
        return joined if joined in (*required, *optional) else column_name(title)

    text, header = best_table(texts, lambda title: name_of(title) in required, len(required))
    names = [name_of(title) for title in header.titles]
    if missing := ", ".join(name for name in required if name not in names):
        hint = f"Its header needs: {', '.join(required)}."
        raise InputError(path, f"has no column {missing}", hint)
    wanted = [name for name in (*required, *optional) if name in names]
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise InputError(path, f"has two columns that mean {twice[0]}", "Remove or rename one.")
    unread = tuple(name for name in names if name and name not in wanted)
    absent = [name for name in optional if name not in names]
    for name in unread:
        if meant := difflib.get_close_matches(name, absent, n=1, cutoff=0.9):
            hint = f"Rename it {meant[0]}, or remove it."
            raise InputError(path, f"has a column {name}, which looks misspelt", hint)
    table = table_of(read_sheet(path, text, header), {name: names.index(name) for name in wanted})
    return replace(table, unread=unread)


def table_of(sheet: Sheet, positions: Mapping[str, int]) -> Table:
    """Returns the sheet's columns at these positions, under these names."""
    path, lines, names = sheet.path, sheet.lines.tolist(), list(positions)
    if sheet.is_too_long.any():
        problem = f"has more cells than the {len(sheet.columns)} of its header"
        hint = "Write decimals with a point, or part the columns with semicolons."
        raise InputError(f"{path}, line {lines[sheet.is_too_long.argmax()]}", problem, hint)
    columns = [
        [(cell or "").strip() for cell in sheet.columns[at].to_pylist()]
        for at in positions.values()
    ]
    marks = decimal_marks(
        columns,
        sheet.header.delimiter,
        lambda column, row: f"{path}, line {lines[row]}, {names[column]}",
        least_whole=2,
    )
    return Table(path, lines, dict(zip(names, columns)), dict(zip(names, marks)))


def column_name(title: str) -> str:
    """Returns a title in lower case, with one underscore between its words."""
    return re.sub(r"[\W_]+", "_", title.lower()).strip("_")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_cell(value) for value in row] for row in chain([header], rows)
    )
    write_atomically(path, text.getvalue())


def _cell(value: object) -> object:
    """Returns a value as it is written. An apostrophe keeps text from running as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if isinstance(value, bool):
        return str(value).lower()
    return None if isinstance(value, float) and math.isnan(value) else value
