"""A run's or a log's channels, for other programs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rig.base.errors import InputError, needs_extra
from rig.base.files import atomic_path, write_atomically
from rig.base.records import Floats
from rig.logs import motec
from rig.logs.columns import Column
from rig.logs.log import STEPPED, Log
from rig.runs.recording import Recording
from rig.runs.streams import as_array
from rig.world.channels import Row, meanings, unit_of

TICK_RATE_HZ = 1000
_UNFILTERED = (
    *STEPPED,
    "time_s",
    "distance_m",
    "sector_1_s",
    "sector_2_s",
    "impact_mps",
    "impact_bearing_rad",
)
# The names and units that i2's own workbooks look for
_IN_MOTEC = {
    "vx_mps": ("Ground Speed", "km/h", 3.6),
    "throttle": ("Throttle Pos", "%", 100),
    "brake": ("Brake Pos", "%", 100),
    "engine_rpm": ("Engine RPM", "rpm", 1),
    "gear": ("Gear", "", 1),
    "lap": ("Lap Number", "", 1),
    "distance_m": ("Lap Distance", "m", 1),
    "ax_mps2": ("G Force Long", "G", 1 / 9.80665),
    "ay_mps2": ("G Force Lat", "G", 1 / 9.80665),
    "latitude_deg": ("GPS Latitude", "deg", 1),
    "longitude_deg": ("GPS Longitude", "deg", 1),
}


class Source(NamedTuple):
    table: Any  # Arrow's
    crossings_s: list[float]
    car: str
    track: str


def source_of(what: Recording | Log) -> Source:
    import pyarrow as pa

    if isinstance(what, Log):
        ends_s = [(lap.start_s, lap.start_s + lap.time_s) for lap in what.laps]
        laps = (
            {"lap": np.searchsorted(_crossings(ends_s), what.channels["time_s"], "right")}
            if ends_s
            else {}
        )
        return Source(pa.table(laps | what.channels), _crossings(ends_s), "", "")
    table = what.table.select([name for name in meanings(Row) if name in what.table.column_names])
    ends_s = [(lap.end_tick / 1000 - lap.time_s, lap.end_tick / 1000) for lap in what.laps]
    names = (what.manifest.get(key, {}).get("name", "") for key in ("car", "track"))
    return Source(table, _crossings(ends_s), *names)


def _crossings(laps_s: list[tuple[float, float]]) -> list[float]:
    """One for where each lap meets the next."""
    times_s = np.ravel(laps_s)
    return times_s[np.diff(times_s, prepend=-1) > 0.5].tolist()


def export(
    source: Source, path: Path, rate_hz: float = TICK_RATE_HZ, filtered: bool = False
) -> int:
    """Returns the number of rows. A lower rate keeps the first of each period, and the last lap."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(path, "is not a format that we write", f"End it in {', '.join(_WRITERS)}.")
    table, time_s = source.table, as_array(source.table["time_s"])
    own_hz = round(1 / np.median(np.diff(time_s)), 3) if len(time_s) > 1 else TICK_RATE_HZ
    if filtered and rate_hz < own_hz:
        table = _filtered(table, rate_hz / own_hz)
    if write is _write_ld:  # it has no times, so its samples must be even
        rate_hz = max(round(min(rate_hz, own_hz)), 1)
        even_s = (
            np.arange(np.ceil(time_s[-1] * rate_hz - 1e-6) + 1) / rate_hz if len(time_s) else time_s
        )
        table = table.take(np.minimum(np.searchsorted(time_s, even_s - 1e-7), len(time_s) - 1))
    elif rate_hz < own_hz:
        kept = np.diff(np.floor(time_s * rate_hz + 1e-6), prepend=-1) > 0
        if "laps_done" in table.column_names and len(kept):
            done = as_array(table["laps_done"])
            kept[-1] |= done[-1] > done[kept][-1]
        table = table.take(np.flatnonzero(kept))
    with atomic_path(path) as draft:
        write(source._replace(table=table), draft, rate_hz)
    if write is _write_ld:
        write_atomically(path.with_suffix(".ldx"), motec.ldx_text(source.crossings_s))
    return table.num_rows


def _filtered(table: Any, share: float) -> Any:
    """Below 0.4 of the new rate, forwards and backwards so that nothing is delayed."""
    from scipy.signal import butter, sosfiltfilt

    sections = butter(4, 0.8 * share, output="sos")
    for at, name in enumerate(table.column_names):
        values: Floats = as_array(table[name])
        if values.dtype.kind == "f" and name not in _UNFILTERED and len(values) > 1:
            smooth = sosfiltfilt(sections, values, padlen=min(int(5 / share), len(values) - 1))
            table = table.set_column(
                at, name, [smooth.clip(values.min(), values.max()).astype(values.dtype)]
            )
    return table


def _write_csv(source: Source, path: Path, _: float) -> None:
    from pyarrow import csv

    with path.open("wb") as file:
        file.write(",".join(source.table.column_names).encode() + b"\n")
        csv.write_csv(source.table, file, csv.WriteOptions(include_header=False))


def _write_parquet(source: Source, path: Path, _: float) -> None:
    from pyarrow import parquet

    parquet.write_table(source.table, path)


def _write_mdf(source: Source, path: Path, _: float) -> None:
    with needs_extra("mdf", "an .mf4 file"):
        import asammdf

    table, notes = source.table, meanings(Row)
    time_s = as_array(table["time_s"])
    signals = [
        asammdf.Signal(
            as_array(table[name]), time_s, unit_of(name), name, comment=notes.get(name, "")
        )
        for name in table.column_names
    ]
    with asammdf.MDF(version="4.10") as file:
        file.append(signals, common_timebase=True)
        file.save(path, overwrite=True)


def _write_ld(source: Source, path: Path, rate_hz: float) -> None:
    columns = []
    for name in (
        name for name in source.table.column_names if name not in ("time_s", "state_hash")
    ):
        title, unit, factor = _IN_MOTEC.get(name, (name, unit_of(name), 1))
        columns.append(
            Column(title, unit, as_array(source.table[name]).astype(float) * factor, rate_hz)
        )
    path.write_bytes(motec.ld_bytes(columns, source.car, source.track))


_WRITERS: dict[str, Callable[[Source, Path, float], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".mf4": _write_mdf,
    ".ld": _write_ld,
}
