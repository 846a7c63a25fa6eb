"""Starts the rig's helper processes, passes on their messages, and leaves none behind.

Only pipes and unnamed shared memory are used: locks, queues and named memory would outlive a kill.
"""

import contextlib
import multiprocessing
import signal
from multiprocessing import connection, resource_tracker
from typing import Any

from rig.base.errors import RigError
from rig.base.records import layout, overlay
from rig.live import child
from rig.live.shared_status import SharedStatus
from rig.world.ring_buffer import RING_BYTES, ring_buffer_in

# In the order that they end
_PATIENCE_S = {"physics": 1.0, "speaker": 0.5, "broadcaster": 0.5, "recorder": 10.0}


class Supervisor:
    def __init__(self, **arguments: tuple[Any, ...]) -> None:
        """Each keyword names a module of `rig.live`, and gives the arguments of its `main`."""
        context = multiprocessing.get_context("spawn")
        memory = (
            context.RawArray("B", RING_BYTES),
            context.RawArray("B", layout(SharedStatus).itemsize),
        )
        self.ring = ring_buffer_in(memory[0])
        self.shared = overlay(SharedStatus, memory[1])[0]
        self._pipes: dict[str, Any] = {}
        self._processes: dict[str, Any] = {}
        # Children inherit this, so Ctrl-C cannot catch one while it is still importing.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for name, own in arguments.items():
                self._pipes[name], theirs = context.Pipe()
                everything = f"rig.live.{name}", theirs, *memory, *own
                self._processes[name] = context.Process(
                    target=child.run, args=everything, name=name
                )
                self._processes[name].start()
                theirs.close()
        finally:
            signal.signal(signal.SIGINT, on_interrupt)

    def send(self, name: str, *message: Any) -> None:
        with contextlib.suppress(OSError):  # `serve` reports a death
            self._pipes[name].send(message)

    def serve(self, server: object, wait_s: float = 0.0) -> None:
        """Calls the method of `server` that each message names. Raises if a process has died."""
        while ready := connection.wait(list(self._pipes.values()), wait_s):
            wait_s = 0.0
            for name in [name for name, pipe in self._pipes.items() if pipe in ready]:
                if not self._deliver(name, server):
                    raise RigError(f"The {name} process died, so the rig has stopped.")

    def close(self, server: object) -> None:
        """The recorder goes last, and is asked for its results."""
        for name in [name for name in _PATIENCE_S if name in self._processes]:
            pipe, process = self._pipes[name], self._processes[name]
            self.send(name, "quit")
            with contextlib.suppress(Exception):  # whatever failed, it is being put away
                while pipe.poll(_PATIENCE_S[name]) and self._deliver(name, server):
                    pass
            pipe.close()
            process.kill()
            process.join()
        # Spawning starts a tracker of resources, which would outlive us by a moment.
        with contextlib.suppress(AttributeError, OSError, TypeError):
            resource_tracker._resource_tracker._stop()  # type: ignore[attr-defined]

    def _deliver(self, name: str, server: object) -> bool:
        try:
            method, *arguments = self._pipes[name].recv()
        except (EOFError, OSError):
            return False
        getattr(server, method)(*arguments)
        return True
