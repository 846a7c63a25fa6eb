"""What every helper process has: the shared memory, a pipe, and a sure way to end."""

import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from rig.base.errors import InputError, RigError
from rig.base.records import overlay
from rig.live.shared_status import SharedStatus
from rig.world.ring_buffer import ring_buffer_in

_ORPHAN_GRACE_S = 2.0


class ParentLink:
    """A message is the name of a method of whoever serves it, and its arguments."""

    def __init__(self, pipe: Any, ring_memory: Any, shared_memory: Any) -> None:
        self._pipe = pipe
        self.ring = ring_buffer_in(ring_memory)
        self.shared = overlay(SharedStatus, shared_memory)[0]

    def send(self, *message: Any) -> None:
        with contextlib.suppress(OSError):  # `serve` will find that the rig has gone
            self._pipe.send(message)

    def notify(self, text: str) -> None:
        self.send("notice", text)

    def serve(self, server: object, wait_s: float = 0.0) -> None:
        """Ends the process when told to quit, or once the pipe is closed."""
        while self._pipe.poll(wait_s):
            try:
                name, *arguments = self._pipe.recv()
            except (EOFError, OSError):
                name = "quit"
            if name == "quit":
                sys.exit()
            getattr(server, name)(*arguments)
            wait_s = 0.0


def run(module: str, pipe: Any, ring_memory: Any, shared_memory: Any, *arguments: Any) -> None:
    for name in ("SIGINT", "SIGHUP"):  # the window decides when the rig ends
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_end_if_orphaned, daemon=True).start()
    gc.set_threshold(500_000)  # importing makes many objects, and hardly any garbage
    link = ParentLink(pipe, ring_memory, shared_memory)
    main: Callable[..., None] = importlib.import_module(module).main
    try:
        main(link, *arguments)
    except (InputError, RigError) as error:
        link.send("failed", error)
    except SystemExit:
        os._exit(0)  # all is put away, and unloading LLVM would take a noticeable time


def _end_if_orphaned() -> None:
    """For a process that is compiling or stuck, and so not reading its pipe."""
    if parent := multiprocessing.parent_process():
        parent.join()
        time.sleep(_ORPHAN_GRACE_S)
        os._exit(1)
