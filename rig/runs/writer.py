"""Records one run into its folder."""

import json
from pathlib import Path

from rig.base.errors import InputError, RigError
from rig.base.files import write_atomically
from rig.base.records import Records
from rig.runs.laps import Lap, LapCounter
from rig.runs.manifest import LAPS
from rig.runs.streams import DRIVER, FIELD, StreamWriter
from rig.world.channels import CarSample, Row


class RunWriter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._streams: dict[str, StreamWriter] = {}
        self._counter = LapCounter()
        self._broken = False

    @property
    def laps(self) -> list[Lap]:
        return self._counter.laps

    def write(self, rows: Records[Row], samples: Records[CarSample]) -> None:
        """Raises once if the disk fails. After that it only counts laps."""
        new_laps = self._counter.add(rows)
        if self._broken:
            return
        try:
            for name, declaration, batch in ((DRIVER, Row, rows), (FIELD, CarSample, samples)):
                if len(batch):
                    if name not in self._streams:
                        self._streams[name] = StreamWriter(self.folder / name, declaration)
                    self._streams[name].write(batch)
            if new_laps:
                laps = [lap._asdict() for lap in self.laps]
                write_atomically(self.folder / LAPS, json.dumps(laps, indent=2) + "\n")
        except (OSError, InputError) as error:
            self._broken = True
            reason = error.problem if isinstance(error, InputError) else error.strerror
            hint = "What was written is kept. Make room on the disk."
            raise RigError(f"{self.folder}: recording stopped ({reason}). {hint}") from None

    def close(self) -> None:
        for stream in self._streams.values():
            stream.close()
