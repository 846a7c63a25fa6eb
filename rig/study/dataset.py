"""Laps to analyse, from studies' folders or from any simulator's table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rig.base.errors import InputError
from rig.base.tables import Table, read_table
from rig.study.folder import Study
from rig.study.progress import Block, MeasuredLap, Progress
from rig.study.protocol import Protocol

UNCOUNTED = ("practice", "warm-up lap")
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0", "na")
_AUDIO = {"on": True, "off": False}


class StudyLap(NamedTuple):
    driver: str
    lap: int
    block: int
    on: bool
    time_s: float  # with penalties
    left_out: str = ""
    measured: MeasuredLap | None = None


@dataclass
class Dataset:
    title: str
    source: str
    laps: list[StudyLap]
    protocol: Protocol | None = None
    drivers: list[Progress] = field(default_factory=list)
    simulated: bool = False


def from_studies(studies: Sequence[Study]) -> Dataset:
    first, drivers = studies[0], dict[str, Progress]()
    for study in studies:
        study.refuse_changes()
        if study.fingerprint != first.fingerprint:
            raise InputError(
                study.folder,
                f"has another protocol, car or track than {first.folder}",
                "Report them apart.",
            )
        for driver in study.drivers():
            known = drivers.setdefault(driver.code, driver)
            if known.enrolled != driver.enrolled:
                hint = "Change `code` in one's driver.json, and its folder's name."
                raise InputError(
                    study.driver_folder(driver.code),
                    "has the code of a driver on another rig",
                    hint,
                )
            drivers[driver.code] = max(known, driver, key=lambda copy: len(copy.blocks))
    if len({driver.simulated for driver in drivers.values()}) > 1:
        raise InputError(
            studies[-1].folder, "would mix people with the autopilot", "Report them apart."
        )
    laps = []
    for code, driver in drivers.items():
        driven = [
            (block, index, lap) for block in driver.blocks for index, lap in enumerate(block.laps)
        ]
        for number, (block, index, lap) in enumerate(driven, 1):
            price = first.protocol.penalties
            time_s = lap.time_s + lap.off_tracks * price.off_track_s + lap.resets * price.reset_s
            reason = _reason_to_leave_out(first.protocol, block, index, lap)
            laps.append(
                StudyLap(code, number, block.number, block.audio == "on", time_s, reason, lap)
            )
    return Dataset(
        first.protocol.title,
        str(first.folder),
        laps,
        first.protocol,
        list(drivers.values()),
        any(d.simulated for d in drivers.values()),
    )


def _reason_to_leave_out(protocol: Protocol, block: Block, index: int, lap: MeasuredLap) -> str:
    rules = protocol.leave_out
    reasons = {
        UNCOUNTED[0]: not block.number,
        UNCOUNTED[1]: not index,
        "interrupted block": block.interrupted,
        f"{lap.fault} fault": rules.equipment_fault and lap.fault,
        "reset": rules.reset and lap.resets,
        "off the track": rules.off_track and lap.off_tracks,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def from_table(path: Path) -> Dataset:
    optional = "block", "left_out", "simulated"
    table = read_table(path, ("driver", "lap", "audio", "time_s"), optional)
    numbers = table.numbers("lap", 0, 1e6)
    times_s = table.numbers("time_s", 1e-3, 1e6, blanks=True)
    blocks = table.numbers("block", 0, 1e6) if "block" in table.cells else 0 * numbers
    rows: dict[tuple[str, float], int] = {}
    spellings: dict[str, str] = {}
    laps, first_lap = [], min(numbers.min(), 1)
    for row, (number, time_s) in enumerate(zip(numbers.tolist(), times_s.tolist())):
        code = table.cells["driver"][row]
        driver = spellings.setdefault(code.casefold(), code)
        if not driver or number % 1:
            place = table.place(row, "lap" if driver else "driver")
            problem = "is not a whole number" if driver else "the cell is empty"
            raise InputError(place, problem, "Give each lap its driver and number.")
        if (earlier := rows.setdefault((driver, number), row)) != row:
            problem = f"lap {number:g} of {driver} is on line {table.lines[earlier]} too"
            hint = "Number each driver's laps straight through, in the order driven."
            raise InputError(table.place(row, "lap"), problem, hint)
        reason = _reason_given(table, row) or ("no time" if math.isnan(time_s) else "")
        lap = int(number + 1 - first_lap)
        laps.append(StudyLap(driver, lap, int(blocks[row]), _is_on(table, row), time_s, reason))
    laps.sort(key=lambda lap: lap[:2])
    simulated = any(cell.lower() in _YES for cell in table.cells.get("simulated", ()))
    blocked = laps if blocks.any() else _with_blocks(laps)
    return Dataset(path.stem, str(path), blocked, simulated=simulated)


def _reason_given(table: Table, row: int) -> str:
    cell = table.cells["left_out"][row] if "left_out" in table.cells else ""
    return "" if cell.lower() in _NO else "marked in the table" if cell.lower() in _YES else cell


def _is_on(table: Table, row: int) -> bool:
    word = table.cells["audio"][row]
    if word.lower() not in _AUDIO:
        raise InputError(table.place(row, "audio"), f"'{word:.40}' will not do", "Write on or off.")
    return _AUDIO[word.lower()]


def _with_blocks(laps: list[StudyLap]) -> list[StudyLap]:
    """Two blocks of one condition may adjoin, so a block is as long as the shortest stretch."""
    numbered = []
    for _, group in groupby(laps, lambda lap: lap.driver):
        own = list(group)
        stretches = [list(stretch) for _, stretch in groupby(own, lambda lap: lap.on)]
        length, block = min(map(len, stretches)), 0
        for stretch in stretches:
            count = 2 if len(stretch) >= 2 * length and block % 2 else 1
            numbered += [
                lap._replace(block=block + 1 + n * count // len(stretch))
                for n, lap in enumerate(stretch)
            ]
            block += count
    return numbered
