"""The process that copies the tape to disk, half a second at a time."""

import shutil
from pathlib import Path

from rig.base.errors import RigError
from rig.base.files import MEGABYTE
from rig.live.child import Link
from rig.runs.writer import RunWriter
from rig.world.tape import readers

_BATCH_S = 0.5
_LOW_DISK_MB = 500


def main(link: Link) -> None:
    recorder = Recorder(link)
    link.send("started", "recorder")
    try:
        while True:
            # Counted before the pipe is read, so that no row of a new run is taken for the old.
            written = link.tape.written.tolist()
            link.serve(recorder)
            recorder.drain(*written)
            link.serve(recorder, _BATCH_S)
    finally:
        recorder.finish()


class Recorder:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._rows, self._sightings = readers(link.tape)
        self._writer: RunWriter | None = None
        self._warned = False

    def begin(self, folder: Path, first_row: int, first_sighting: int) -> None:
        self.drain(first_row, first_sighting)
        if self._writer:
            self._writer.close()
        self._writer = RunWriter(folder)

    def finish(self) -> None:
        self.drain(*self._link.tape.written.tolist())
        if self._writer:
            self._writer.close()
            self._link.send("recorded", self._writer.laps)

    def drain(self, rows_written: int, sightings_written: int) -> None:
        if not self._writer or rows_written <= self._rows.position:
            return
        lost = self._rows.lost
        try:
            self._writer.write(
                self._rows.read(rows_written), self._sightings.read(sightings_written)
            )
            free_mb = shutil.disk_usage(self._writer.folder).free // MEGABYTE
        except (RigError, OSError) as error:
            self._link.send("recording_broke", str(error))
            return
        if self._rows.lost > lost:
            self._link.send("recording_broke", f"The recorder lost {self._rows.lost - lost} ticks.")
        if free_mb < _LOW_DISK_MB and not self._warned:
            self._warned = True
            self._link.tell(f"The disk is nearly full: {free_mb} MB is left for recordings.")
