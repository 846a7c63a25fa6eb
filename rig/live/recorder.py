"""The process that copies the ring buffer to disk, half a second at a time."""

import shutil

from rig.base.errors import RigError
from rig.base.files import MEGABYTE
from rig.live.messages import BeginRun, Recorded, RecordingBroke, Started, StartRecorder
from rig.live.parent_link import ParentLink
from rig.runs.writer import RunWriter
from rig.world.ring_buffer import readers

_BATCH_S = 0.5
_LOW_DISK_MB = 500


def main(link: ParentLink[BeginRun]) -> None:
    recorder = Recorder(link)
    link.send(Started(StartRecorder.NAME))
    try:
        while True:
            # Counted before the pipe is read, so that no row of a new run is taken for the old.
            written = link.ring.written.tolist()
            recorder.serve()
            recorder.drain(*written)
            recorder.serve(_BATCH_S)
    finally:
        recorder.finish()


class Recorder:
    def __init__(self, link: ParentLink[BeginRun]) -> None:
        self._link = link
        self._rows, self._samples = readers(link.ring)
        self._writer: RunWriter | None = None
        self._warned = False

    def serve(self, wait_s: float = 0.0) -> None:
        for run in self._link.receive(wait_s):
            self.drain(run.first_row, run.first_sample)
            if self._writer:
                self._writer.close()
            self._writer = RunWriter(run.folder)

    def finish(self) -> None:
        self.drain(*self._link.ring.written.tolist())
        if self._writer:
            self._writer.close()
            self._link.send(Recorded(self._writer.laps))

    def drain(self, rows_written: int, samples_written: int) -> None:
        if not self._writer or rows_written <= self._rows.position:
            return
        lost = self._rows.lost
        try:
            self._writer.write(self._rows.read(rows_written), self._samples.read(samples_written))
            free_mb = shutil.disk_usage(self._writer.folder).free // MEGABYTE
        except (RigError, OSError) as error:
            self._link.send(RecordingBroke(str(error)))
            return
        if self._rows.lost > lost:
            self._link.send(RecordingBroke(f"The recorder lost {self._rows.lost - lost} ticks."))
        if free_mb < _LOW_DISK_MB and not self._warned:
            self._warned = True
            self._link.notify(f"The disk is nearly full: {free_mb} MB is left for recordings.")
