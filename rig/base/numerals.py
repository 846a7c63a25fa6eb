"""Numbers as spreadsheets write them, with either decimal mark and any thousands separator."""

import math
import re
from collections.abc import Iterable

from rig.base.errors import InputError

OTHER_MARK = {".": ",", ",": "."}
_SPACES = "'’ \u00a0\u202f\u2009"
_SIGN = "[-+−]?"
_DOUBTFUL = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}[.,]\d{{3}}")
_GROUPED = {
    mark: re.compile(rf"({_SIGN}[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}})+)([{mark}]\d*)?")
    for mark, other in OTHER_MARK.items()
}


def number_in(cell: str, mark: str) -> float:
    """NaN if it is no number that has this decimal mark."""
    if grouped := _GROUPED[mark].fullmatch(cell):
        cell = re.sub(f"[.,{_SPACES}]", "", grouped[1]) + (grouped[2] or "")
    if OTHER_MARK[mark] in cell:
        return math.nan
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def is_doubtful(cell: str) -> bool:
    """1,500 may be one and a half, or may not."""
    return bool(_DOUBTFUL.fullmatch(cell))


def doubtful_mark(place: str, cell: str) -> InputError:
    problem = f"{cell} may have a decimal mark or a thousands separator"
    hint = "Save it without thousands separators, or with more or fewer decimals than three."
    return InputError(place, problem, hint)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """That of most cells which can be read in only one way. None if there are no such cells."""
    lead = sum(
        math.isnan(number_in(cell, ",")) - math.isnan(number_in(cell, "."))
        for cell in cells
        if "." in cell or "," in cell
    )
    return "." if lead > 0 else "," if lead < 0 else None
