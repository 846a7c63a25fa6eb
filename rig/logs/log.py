"""The one reader of logs. It gives our channels, in SI units and the signs of ISO 8855."""

import csv
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rig.base.documents import Document, read_document
from rig.base.errors import InputError, notice
from rig.base.files import read_text
from rig.base.records import Floats
from rig.logs import dialects, motec, text_logs
from rig.logs.columns import Column, RawLog
from rig.logs.dialects import Match
from rig.logs.laps import crossings_s
from rig.logs.signs import rate_of, to_iso_signs
from rig.runs.recording import Recording
from track.importing.survey import project

SUFFIXES = (".ld", ".vbo", ".gpx", ".csv", ".txt", ".tsv", ".parquet")
STEPPED = ("gear", "lap", "drs", "last_lap_s", "laps_done", "lap_time_s")  # never interpolated
_LIMIT_MB, _MOST_SAMPLES = 2048, 50_000_000


class ChannelMap(Document):
    """Beside a log, as NAME.channels.toml. It says what `--channel` would."""

    channels: dict[str, str]


class LogLap(NamedTuple):
    start_s: float
    time_s: float


@dataclass
class Log:
    path: Path
    channels: dict[str, Floats]
    laps: list[LogLap] = field(default_factory=list)
    dialect: str = ""
    understood: list[Match] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def duration_s(self) -> float:
        return float(self.channels["time_s"][-1])

    def during(self, lap: LogLap) -> dict[str, Floats]:
        """With `lap_time_s`."""
        since_s = self.channels["time_s"] - lap.start_s
        within = (since_s >= -1e-6) & (since_s <= lap.time_s + 1e-6)
        return {
            name: values[within]
            for name, values in (self.channels | {"lap_time_s": since_s}).items()
        }


def is_log(name: str | Path) -> bool:
    return Path(name).suffix.lower() in SUFFIXES and not Path(name).is_dir()


def open_log(name: str | Path, overrides: Mapping[str, str] | None = None) -> Log:
    """A log's file, whose warnings it prints; or one of our runs."""
    if not is_log(name):
        run = Recording(name)
        run.refuse_empty()
        channels = {column: run.channel(column).astype(float) for column in run.table.column_names}
        _derive(channels, [])
        laps = [LogLap(lap.end_tick / 1000 - lap.time_s, lap.time_s) for lap in run.laps]
        return Log(run.folder, channels, laps, "Apex Rig")
    log = read_log(Path(name), overrides or {})
    for text in log.warnings:
        notice(f"{name}: {text}")
    return log


def open_run_or_log(name: str, overrides: Mapping[str, str] | None = None) -> Recording | Log:
    return open_log(name, overrides) if is_log(name) else Recording(name)


def read_log(path: Path, overrides: Mapping[str, str]) -> Log:
    if (beside := path.with_suffix(".channels.toml")).is_file():
        overrides = read_document(beside, ChannelMap).channels | dict(overrides)
    raw = _read_raw(path, overrides)
    name, dialect = dialects.dialect_of(raw.columns)
    found = dialects.matches(raw.columns, overrides, path)
    known = [match for match in found if match.factor is not None]
    first_s, channels = _on_one_clock(known, path, raw.warnings)
    log = Log(path, channels, dialect=name, understood=known, warnings=raw.warnings)
    log.ignored = [
        one.title for one in raw.columns if one.title and not any(one is m.column for m in known)
    ]
    for channel, column, unit, *_ in (match for match in found if match.factor is None):
        log.warnings.append(
            f"'{column.title}' was left out, as its unit is {repr(unit) if unit else 'not given'}. "
            f"Add --channel '{channel}={column.title}:UNIT', "
            f"with one of {dialects.unit_names(channel)}."
        )
    if "drs_from" in dialect and "drs" in channels:
        channels["drs"] = 1.0 * (channels["drs"] >= dialect["drs_from"])
    start_m = _place(channels, raw.start_line_deg)
    _derive(channels, log.assumed)
    log.assumed += to_iso_signs(channels, {match.channel for match in known if match.is_given})

    marks_s, how = np.array(raw.beacons_s) - first_s, "its beacons"
    if dialect.get("is_one_lap") and "lap" not in channels and log.duration_s < 200:
        marks_s, how = np.array([0, log.duration_s]), "its ends, since it is one lap"
    elif len(marks_s) < 2:
        marks_s, how = crossings_s(channels, start_m)
    marks_s = marks_s[(marks_s > -1) & (marks_s <= log.duration_s + 1)]
    log.laps = [LogLap(float(a), round(float(b - a), 4)) for a, b in pairwise(marks_s) if b > a]
    log.assumed += [f"Laps are timed by {how}."] * bool(log.laps)
    return log


def _read_raw(path: Path, overrides: Mapping[str, str]) -> RawLog:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        match path.suffix.lower():
            case ".ld":
                return motec.read_ld(path, path.read_bytes())
            case ".gpx":
                return text_logs.read_gpx_log(path)
            case ".vbo":
                return text_logs.read_vbo_log(path, read_text(path, _LIMIT_MB))
            case ".parquet":
                table = parquet.read_table(path)
                numeric = (
                    one.name
                    for one in table.schema
                    if pa.types.is_floating(one.type) or pa.types.is_integer(one.type)
                )
                return RawLog(
                    [Column(name, "", table[name].to_numpy().astype(float)) for name in numeric]
                )
        is_known = functools.partial(dialects.is_known, overrides=overrides)
        return text_logs.read_csv_log(path, read_text(path, _LIMIT_MB), is_known)
    except (OSError, pa.ArrowException, csv.Error) as error:
        reason = getattr(error, "strerror", None) or f"{error!s:.80}"
        raise InputError(
            path, f"cannot be read ({reason})", "Check the file, and its path."
        ) from None


def _on_one_clock(
    known: list[Match], path: Path, warnings: list[str]
) -> tuple[float, dict[str, Floats]]:
    """Times begin at 0, and gaps in a channel are bridged. Also returns the file's first time."""
    values = {match.channel: match.column.values * (match.factor or 1) for match in known}
    rates_hz = {match.channel: match.column.rate_hz for match in known}
    if any(rates_hz.values()):
        rate_hz, end_s = (
            max(rates_hz.values()),
            np.median([len(values[n]) / hz for n, hz in rates_hz.items()]),
        )
        time_s = clock_s = (
            np.arange(min(round(end_s * rate_hz), _MOST_SAMPLES // len(known))) / rate_hz
        )
    elif "time_s" in values:
        clock_s = np.nan_to_num(values["time_s"], nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
        rising = clock_s > np.maximum.accumulate(np.append(-np.inf, clock_s[:-1]))
        if (lost := (~rising).sum()) > len(rising) / 20:
            warnings.append(f"{lost:,} rows whose time does not go forwards were left out.")
        values = {name: column[rising] for name, column in values.items()}
        time_s = clock_s = clock_s[rising]
    else:
        raise InputError(
            path, "has no column of times", "Name it, as in --channel time_s=COLUMN:ms."
        )
    if len(time_s) < 2 or len(values.keys() - {"time_s"}) < 1:
        raise InputError(
            path, "holds no samples of a channel that we know", "Map them with --channel."
        )
    if {"latitude_deg", "longitude_deg"} <= values.keys():
        for name in ("latitude_deg", "longitude_deg"):  # a receiver without a fix writes 0
            values[name] = np.where(
                np.abs(values[name] - np.nanmedian(values[name])) < 1, values[name], np.nan
            )
    channels = {"time_s": time_s - time_s[0]}
    for name in (name for name in values if name != "time_s"):
        own_s = np.arange(len(values[name])) / rates_hz[name] if rates_hz[name] else clock_s
        if (good := np.abs(values[name]) < 1e15).any():
            at_s, column = own_s[good], values[name][good]
            held = column[np.maximum(np.searchsorted(at_s, time_s + 1e-9) - 1, 0)]
            channels[name] = held if name in STEPPED else np.interp(time_s, at_s, column)
    return float(time_s[0]), channels


def _place(channels: dict[str, Floats], start_deg: tuple[float, float] | None) -> Floats | None:
    """Adds x and y where there are only degrees. Returns the start line's."""
    if "x_m" in channels or not {"latitude_deg", "longitude_deg"} <= channels.keys():
        return None
    degrees = np.column_stack([channels["longitude_deg"], channels["latitude_deg"]])
    plan = project(np.vstack([degrees, start_deg or degrees[0]]))
    channels["x_m"], channels["y_m"] = plan[:-1].T
    return plan[-1] if start_deg else None


def _derive(channels: dict[str, Floats], assumed: list[str]) -> None:
    time_s = channels["time_s"]
    if "vx_mps" in channels:
        vy_mps = channels.get("vy_mps", 0.0)
        channels.setdefault("speed_mps", np.hypot(channels["vx_mps"], vy_mps))
        if "vy_mps" in channels:
            channels.setdefault(
                "side_slip_rad", np.arctan2(vy_mps, np.maximum(channels["vx_mps"], 1))
            )
    elif "speed_mps" not in channels and {"x_m", "y_m"} <= channels.keys():
        channels["speed_mps"] = np.hypot(
            *(rate_of(channels[name], time_s) for name in ("x_m", "y_m"))
        )
        assumed.append("speed_mps is worked out from the positions.")
    if "speed_mps" in channels and "vx_mps" not in channels:
        channels["vx_mps"] = channels["speed_mps"] * np.cos(channels.get("side_slip_rad", 0.0))
