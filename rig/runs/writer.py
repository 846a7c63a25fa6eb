"""Records one run into its folder."""

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

from rig.base.errors import InputError, RigError
from rig.base.files import write_atomically
from rig.base.records import Records
from rig.runs.checksums import Batch, ChecksumWriter
from rig.runs.in_use import recording_in
from rig.runs.laps import Lap, LapCounter
from rig.runs.manifest import DRIVER, FIELD, LAPS
from rig.runs.streams import StreamWriter
from rig.world.channels import CarSample, Row

_DECLARATIONS = {DRIVER: Row, FIELD: CarSample}


class Continuation(NamedTuple):
    """Where the recording of a race that is resumed carries on from."""

    batches: list[Batch]  # that it keeps
    counter: LapCounter


class RunWriter:
    def __init__(self, folder: Path, continuation: Continuation | None = None) -> None:
        self.folder, self._kept = folder, continuation.batches if continuation else []
        self._streams: dict[str, StreamWriter] = {}
        self._counter = continuation.counter if continuation else LapCounter()
        self._broken, self._laps_written = False, 0
        self._checksums: ChecksumWriter | None = None
        self._holding = contextlib.ExitStack()
        self._holding.enter_context(recording_in(folder))

    @property
    def laps(self) -> list[Lap]:
        return self._counter.laps

    def write(self, rows: Records[Row], samples: Records[CarSample]) -> None:
        """Records rows and samples. It raises once if the disk fails, and then only counts laps."""
        self._counter.add(rows)
        if self._broken:
            return
        try:
            self._checksums = self._checksums or self._open()
            for name, batch in ((DRIVER, rows), (FIELD, samples)):
                if len(batch):
                    if name not in self._streams:
                        self._streams[name] = StreamWriter(self.folder / name, _DECLARATIONS[name])
                    self._checksums.add(self._streams[name].write(batch))
        except OSError as error:
            self._broken = True
            hint = "What was written is kept. Make room on the disk."
            raise RigError(f"{self.folder}: recording stopped ({error.strerror}). {hint}") from None
        self._write_laps()

    def _open(self) -> ChecksumWriter:
        """Cuts off whatever a kill left half written, beginning with its checksums."""
        checksums = ChecksumWriter(self.folder, len(self._kept))
        for name, end_byte in {batch.stream: batch.end_byte for batch in self._kept}.items():
            self._streams[name] = StreamWriter(self.folder / name, _DECLARATIONS[name], end_byte)
        return checksums

    def _write_laps(self) -> None:
        """Writes the summary of laps. If another program has locked it, the next batch retries."""
        if len(self.laps) > self._laps_written:
            with contextlib.suppress(InputError):
                laps = [lap._asdict() for lap in self.laps]
                write_atomically(self.folder / LAPS, json.dumps(laps, indent=2) + "\n")
                self._laps_written = len(laps)

    def close(self) -> None:
        for stream in self._streams.values():
            stream.close()
        if self._checksums:
            self._checksums.close(is_whole=not self._broken)
        self._holding.close()
