"""The process that copies the ring buffer to disk, half a second at a time."""

import shutil
from pathlib import Path

from rig.base.errors import RigError
from rig.base.files import MEGABYTE
from rig.live.child import ParentLink
from rig.runs.writer import RunWriter
from rig.world.ring_buffer import readers

_BATCH_S = 0.5
_LOW_DISK_MB = 500


def main(link: ParentLink) -> None:
    recorder = Recorder(link)
    link.send("started", "recorder")
    try:
        while True:
            # Counted before the pipe is read, so that no row of a new run is taken for the old.
            written = link.ring.written.tolist()
            link.serve(recorder)
            recorder.drain(*written)
            link.serve(recorder, _BATCH_S)
    finally:
        recorder.finish()


class Recorder:
    def __init__(self, link: ParentLink) -> None:
        self._link = link
        self._rows, self._samples = readers(link.ring)
        self._writer: RunWriter | None = None
        self._warned = False

    def begin(self, folder: Path, first_row: int, first_sample: int) -> None:
        self.drain(first_row, first_sample)
        if self._writer:
            self._writer.close()
        self._writer = RunWriter(folder)

    def finish(self) -> None:
        self.drain(*self._link.ring.written.tolist())
        if self._writer:
            self._writer.close()
            self._link.send("recorded", self._writer.laps)

    def drain(self, rows_written: int, samples_written: int) -> None:
        if not self._writer or rows_written <= self._rows.position:
            return
        lost = self._rows.lost
        try:
            self._writer.write(self._rows.read(rows_written), self._samples.read(samples_written))
            free_mb = shutil.disk_usage(self._writer.folder).free // MEGABYTE
        except (RigError, OSError) as error:
            self._link.send("recording_broke", str(error))
            return
        if self._rows.lost > lost:
            self._link.send("recording_broke", f"The recorder lost {self._rows.lost - lost} ticks.")
        if free_mb < _LOW_DISK_MB and not self._warned:
            self._warned = True
            self._link.notify(f"The disk is nearly full: {free_mb} MB is left for recordings.")
