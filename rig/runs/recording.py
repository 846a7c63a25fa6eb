"""Opens a run."""

import functools
from pathlib import Path
from typing import Any, TypeVar

from rig.base import folders
from rig.base.records import Records, layout, zeros
from rig.runs.manifest import read_manifest
from rig.runs.streams import DRIVER, FIELD, read_stream
from rig.world.channels import Row, Sighting

T = TypeVar("T")


class Recording:
    def __init__(self, name_or_path: str | Path) -> None:
        given = Path(name_or_path).expanduser()
        named = folders.home() / "runs" / given
        self.folder = named if not given.exists() and named.exists() else given
        self.manifest = read_manifest(self.folder)

    @functools.cached_property
    def table(self) -> Any:
        """The driver's channels as they were stored: an Arrow table, mapped from the disk."""
        return read_stream(self.folder / DRIVER, Row)

    @functools.cached_property
    def rows(self) -> Records[Row]:
        return _as_records(self.table, Row)

    @functools.cached_property
    def sightings(self) -> Records[Sighting]:
        return _as_records(read_stream(self.folder / FIELD, Sighting), Sighting)


def _as_records(table: Any, declaration: type[T]) -> Records[T]:
    """By name, so that a channel that an older run lacks reads as zero."""
    records = zeros(declaration, table.num_rows)
    for name in set(table.column_names).intersection(layout(declaration).names or ()):
        records[name] = table.column(name).to_numpy()
    return records
