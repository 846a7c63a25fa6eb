"""A helper process's end of things: the shared memory, and its pipe to the window."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any, Generic

from rig.base.records import overlay
from rig.live.messages import M, Notice, Quit, ToWindow
from rig.live.shared_status import SharedStatus
from rig.world.ring_buffer import ring_buffer_in


class ParentLink(Generic[M]):
    def __init__(self, pipe: Any, ring_memory: Any, status_memory: Any) -> None:
        self._pipe = pipe
        self.ring = ring_buffer_in(ring_memory)
        self.shared = overlay(SharedStatus, status_memory)[0]

    def send(self, message: ToWindow) -> None:
        with contextlib.suppress(OSError):  # `receive` will find that the rig has gone
            self._pipe.send(message)

    def notify(self, text: str) -> None:
        self.send(Notice(text))

    def receive(self, wait_s: float = 0.0) -> Iterator[M]:
        """Ends the process when told to quit, or once the pipe is closed."""
        while True:
            try:
                if not self._pipe.poll(wait_s):
                    return
                message = self._pipe.recv()
            except (EOFError, OSError):
                message = Quit()
            if isinstance(message, Quit):
                sys.exit()
            yield message
            wait_s = 0.0
