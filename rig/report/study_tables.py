"""A study's tidy tables, for analysis in other programs."""

from pathlib import Path

from rig.base.tables import write_table
from rig.study.dataset import Dataset, StudyLap
from rig.study.procedure import RATINGS
from rig.study.progress import MeasuredLap
from rig.study.statistics import Effect

_PRIMARY = "Lap time (s)"


def write_study_tables(
    data: Dataset, primary: Effect, secondary: dict[str, Effect], folder: Path
) -> None:
    _write_laps(data, folder / "laps.csv")
    _write_effects({_PRIMARY: primary, **secondary}, data.simulated, folder / "effects.csv")
    _write_blocks(data, folder / "blocks.csv")


def _write_laps(data: Dataset, path: Path) -> None:
    counts = [name for name in MeasuredLap.model_fields if name != "time_s"]

    def row(lap: StudyLap) -> tuple[object, ...]:
        plain = lap.driver, lap.lap, "on" if lap.on else "off", lap.time_s
        measured = (getattr(lap.measured, name, None) for name in ("time_s", *counts))
        return *plain, lap.block, lap.left_out, data.simulated, *measured

    header = "driver", "lap", "audio", "time_s", "block", "left_out", "simulated", "unpenalised_s"
    write_table(path, (*header, *counts), map(row, data.laps))


def _write_effects(effects: dict[str, Effect], simulated: bool, path: Path) -> None:
    figures = "on_minus_off", "ci95_low", "ci95_high", "p_value", "drivers"
    rows = (
        (name, name == _PRIMARY, e.estimate, *e.ci95, e.p_value, len(e.differences), simulated)
        for name, e in effects.items()
    )
    write_table(path, ("measure", "primary", *figures, "simulated"), rows)


def _write_blocks(data: Dataset, path: Path) -> None:
    blocks = [
        (driver.code, block)
        for driver in data.drivers
        for block in driver.blocks
        if block.number and not block.interrupted
    ]
    if blocks:  # a plain lap table has none
        keys = sorted({key for _, block in blocks for key in block.setup})
        rows = (
            (code, b.number, b.audio, *map(b.ratings.get, RATINGS), *map(b.setup.get, keys))
            for code, b in blocks
        )
        write_table(path, ("driver", "block", "audio", *RATINGS, *keys), rows)
