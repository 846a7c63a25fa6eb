"""The process that copies the ring buffer to disk, half a second at a time."""

import shutil

from rig.base.errors import RigError
from rig.base.files import MEGABYTE
from rig.live.checkpoint_slot import collect
from rig.live.messages import (
    BeginRun,
    EndRun,
    Recorded,
    RecordingBroke,
    Started,
    StartRecorder,
    ToRecorder,
)
from rig.live.parent_link import ParentLink
from rig.runs.checkpoint_file import is_unfinished, mark_finished, write_checkpoint
from rig.runs.laps import Lap
from rig.runs.writer import RunWriter
from rig.world.ring_buffer import readers

_BATCH_S = 0.5
_LOW_DISK_MB = 500
_CHECKED_BY_TICKS = 2000  # that are recorded after a checkpoint, before it is written


def main(link: ParentLink[ToRecorder]) -> None:
    recorder = Recorder(link)
    link.send(Started(StartRecorder.NAME))
    try:
        while True:
            # Counted before the pipe is read, so that no row of a new run is taken for the old.
            written = link.ring.written.tolist()
            recorder.serve()
            recorder.drain(*written)
            recorder.keep_checkpoint()
            recorder.serve(_BATCH_S)
    finally:
        recorder.finish()


class Recorder:
    def __init__(self, link: ParentLink[ToRecorder]) -> None:
        self._link = link
        self._rows, self._samples = readers(link.ring)
        self._writer: RunWriter | None = None
        self._warned = False
        self._laps: list[Lap] | None = None  # of the last run that was closed
        self._saved_row: int | None = None  # of a saved race's start, or its newest checkpoint

    def serve(self, wait_s: float = 0.0) -> None:
        for message in self._link.receive(wait_s):
            if isinstance(message, EndRun):
                if message.is_given_up and self._writer:
                    mark_finished(self._writer.folder)
                    self._saved_row = None
                self._end(message.rows, message.samples)
            else:
                self._begin(message)

    def finish(self) -> None:
        self._end(*self._link.ring.written.tolist())
        if self._laps is not None:
            self._link.send(Recorded(self._laps))

    def keep_checkpoint(self) -> None:
        """Writes a saved race's newest checkpoint, or removes it once the race has finished."""
        slot, position = self._link.shared.checkpoint, self._rows.position
        if not self._writer or self._saved_row is None:
            return
        if self._saved_row < slot.finished_row <= position:
            mark_finished(self._writer.folder)
            self._saved_row = None
        elif found := collect(slot, self._saved_row, position - _CHECKED_BY_TICKS):
            self._saved_row, checkpoint = found
            write_checkpoint(self._writer.folder, checkpoint)

    def _begin(self, run: BeginRun) -> None:
        self._end(run.first_row, run.first_sample)
        self._writer = RunWriter(run.folder, run.continuation)
        self._saved_row = run.first_row if run.is_saved else None
        if run.is_saved and not is_unfinished(run.folder):
            write_checkpoint(run.folder, b"")

    def _end(self, rows_written: int, samples_written: int) -> None:
        self.drain(rows_written, samples_written)
        self.keep_checkpoint()
        if self._writer:
            self._writer.close()
            self._laps, self._writer = self._writer.laps, None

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
