"""Logs as text: CSV under any preamble, Racelogic's VBO, and GPX."""

import contextlib
import csv
import io
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats
from rig.logs.columns import Column, RawLog, plain, split_title
from track.importing import vbo
from track.importing.maps import read_xml

_HEADER_WITHIN_LINES = 200
_CLOCK = re.compile(r"(?:(\d+) days? )?(?:(\d+):)?(\d+):(\d+(?:\.\d*)?)")
_WORDS = {"true": 1.0, "false": 0.0}


def number_in(cell: str) -> float:
    """Also a switch, a clock's reading or a date, as seconds."""
    with contextlib.suppress(ValueError):
        return float(cell.replace(",", "."))
    if clock := _CLOCK.fullmatch(cell := cell.strip()):
        return sum(float(part or 0) * s for part, s in zip(clock.groups(), (86_400, 3600, 60, 1)))
    with contextlib.suppress(OSError, OverflowError, ValueError):
        return datetime.fromisoformat(cell).timestamp()
    return _WORDS.get(cell.lower(), np.nan)


def read_csv_log(path: Path, text: str, is_known: Callable[[str], bool]) -> RawLog:
    lines = text.split("\n", _HEADER_WITHIN_LINES)[:_HEADER_WITHIN_LINES]

    def cells(line: str, delimiter: str) -> list[str]:
        row = next(
            csv.reader([line.strip("\r#").replace("\r", "")[:100_000]], delimiter=delimiter), []
        )
        return [cell.strip() for cell in row]

    known, first, delimiter = max(
        (sum(map(is_known, cells(line, mark))), -number, mark)
        for number, line in enumerate(lines)
        for mark in ",;\t"
    )
    if known < 2:
        raise InputError(
            path, "has no header that names a time and a channel", "Map them with --channel."
        )
    titles, body, units = cells(lines[-first], delimiter), 1 - first, None
    while (
        body < len(lines)
        and np.isnan([*map(number_in, row := cells(lines[body], delimiter)), np.nan]).all()
    ):
        units = units or (
            row if any(row) and row != titles and not lines[body].startswith("#") else None
        )
        body += 1
    rest = "".join(text.split("\n", body)[body:])
    values, warnings = _columns(rest, delimiter, len(titles))
    columns = [
        Column(
            title,
            split_title(title)[1] or plain((units or [])[at] if at < len(units or []) else ""),
            column,
        )
        for at, (title, column) in enumerate(zip(titles, values))
    ]
    log = RawLog(columns, warnings=warnings)
    for line in lines[:-first]:
        if plain((row := cells(line, delimiter) or [""])[0]) == "beacon_markers":
            log.beacons_s = [
                number_in(mark) for mark in " ".join(row[1:]).replace(", ", " ").split()
            ]
    return log


def _columns(text: str, delimiter: str, count: int) -> tuple[list[Floats], list[str]]:
    """By Arrow's parser, since an hour's log has millions of cells. Also any warning."""
    import pyarrow as pa
    from pyarrow import csv as arrow

    text, bad = re.sub(r"(?m)^#.*\n?", "", text) if "#" in text else text, list[object]()
    first_line = text[:100_000].partition("\n")[0].strip("\r")
    first = next(csv.reader([first_line], delimiter=delimiter), [])
    if len(first) < 2:
        return [np.zeros(0)] * count, []

    def skip(row: object) -> str:
        bad.append(row)
        return "skip"

    names = [str(number) for number in range(len(first))]
    table = arrow.read_csv(
        io.BytesIO(text.encode("utf-8", "replace")),
        arrow.ReadOptions(column_names=names),
        arrow.ParseOptions(delimiter=delimiter, invalid_row_handler=skip),
        arrow.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), strings_can_be_null=True
        ),
    )

    def numbers(column: Any) -> Floats:
        with contextlib.suppress(pa.ArrowInvalid):
            return column.cast(pa.float64()).to_numpy()
        coded = column.fill_null("").combine_chunks().dictionary_encode()
        return np.array([number_in(cell) for cell in coded.dictionary.to_pylist()])[
            coded.indices.to_numpy()
        ]

    warnings = [f"{len(bad):,} rows that are not whole were left out."] * bool(bad)
    return [numbers(column) for column in table.columns[:count]], warnings


def read_vbo_log(path: Path, text: str) -> RawLog:
    sections = vbo.sections_of(text)
    titles = sections.get("column names", "").split()
    rows = re.sub(r"(?m) +\r?$", "", sections.get("data", "").strip())
    values, warnings = _columns(re.sub(" +", " ", rows), " ", len(titles))
    header = sections.get("header", "").lower()
    speed = next((unit for unit in ("mph", "knots") if f"velocity {unit}" in header), "km_h")
    units = {"velocity": speed, "lat": "minutes", "long": "minutes_west", "lng": "minutes_west"}
    columns = [
        Column(
            title,
            units.get(title.lower(), ""),
            _since_midnight_s(column) if title.lower() == "time" else column,
        )
        for title, column in zip(titles, values)
    ]
    log = RawLog(columns, warnings=warnings)
    latitudes = [one.values for one in columns if one.title.lower() == "lat" and len(one.values)]
    if latitudes and (minutes := vbo.start_line_minutes(sections)):
        north, west = sorted(minutes, key=lambda one: abs(one - np.nanmedian(latitudes[0])))
        log.start_line_deg = -west / 60, north / 60
    return log


def _since_midnight_s(stamps: Floats) -> Floats:
    """From hhmmss.ss."""
    seconds = stamps // 10_000 * 3600 + stamps // 100 % 100 * 60 + stamps % 100
    return seconds + 86_400 * np.cumsum(np.diff(seconds, prepend=seconds[:1]) < -43_200)


def read_gpx_log(path: Path) -> RawLog:
    points = list(read_xml(path).iterfind(".//{*}trkpt"))

    def column(title: str, unit: str, cells: Sequence[str | None]) -> Column:
        return Column(title, unit, np.array([number_in(cell or "") for cell in cells]))

    return RawLog(
        [column(name, "deg", [point.get(name) for point in points]) for name in ("lat", "lon")]
        + [
            column(name, unit, [point.findtext(f".//{{*}}{name}") for point in points])
            for name, unit in (("time", "s"), ("ele", "m"), ("speed", "m_s"))
        ]
    )
