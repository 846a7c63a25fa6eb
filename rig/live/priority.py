"""Real-time priority for the calling thread, from whichever part of the system will grant it."""

import contextlib
import ctypes
import math
import os
import platform
import signal
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

from rig.live.clock import ask_for_real_time, now_s

_KIT, _KIT_PATH = "org.freedesktop.RealtimeKit1", "/org/freedesktop/RealtimeKit1"
_ANSWERS_WITHIN_S = 1.0
ASK_AGAIN_S = 20.0  # RealtimeKit refuses a burst of requests, and everyone after a suspend
_MMCSS_CRITICAL = 2
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274, "riscv64": 274}
_SHORT_SLICE_NS = 100_000
_MAKING_WAY_NICE = 15  # unlike idle priority, it leaves a share beside any busy program
_SET_TIMER_SLACK, _SLACK_NS = 29, 1000  # an ordinary thread is otherwise woken up to 50 µs late


class Priority:
    """The calling thread's claim to real time. `source` says who granted it, if anyone did."""

    def __init__(self, priority: int) -> None:
        self._priority, self.source = priority, ""
        self._revert: Callable[[], object] = _become_ordinary
        self._thread, self._ask_at_s = threading.get_native_id(), math.inf
        self._older_threads, self._new_threads = _libraries_threads(), set[int]()
        if sys.platform == "linux":
            # At RealtimeKit's soft limit on running without sleep, losing the grant is the
            # lesser harm: at the hard limit, the kernel kills.
            signal.signal(signal.SIGXCPU, _become_ordinary)
        if ask_for_real_time(priority):
            self.source = "the kernel"
        elif sys.platform == "linux":
            self._ask_realtime_kit()
            if not self.source:
                _ask_for_a_short_slice()
        elif sys.platform == "win32":
            self._ask_mmcss()

    def check(self) -> bool:
        """Says whether the thread has priority now. Without it, RealtimeKit is asked again."""
        if self.source and sys.platform == "linux" and not _is_real_time():
            self.source, self._ask_at_s = "", now_s() + ASK_AGAIN_S / 10
            _ask_for_a_short_slice()
        if not self.source and now_s() > self._ask_at_s:
            self._ask_at_s = math.inf
            threading.Thread(target=self._ask_realtime_kit, daemon=True).start()  # it may be slow
        return bool(self.source)

    def share(self) -> None:
        """Extends the claim to threads that libraries have begun since, from the next `check`.

        They inherit the kernel's grant, but not RealtimeKit's. OpenAL spins while its mixer is at
        work, so a thread that outranks the mixer can spin until the kernel kills it.
        """
        self._new_threads = _libraries_threads() - self._older_threads
        if self.source == "RealtimeKit":
            self.give_up()
            self._ask_at_s = -math.inf

    def give_up(self) -> None:
        if self.source:
            self._revert()
        self.source = ""

    @contextlib.contextmanager
    def long_job(self) -> Iterator[None]:
        """Gives up RealtimeKit's grant meanwhile, as it is only for a thread that sleeps often."""
        if self.source != "RealtimeKit":
            yield
            return
        self.give_up()
        yield
        self._ask_realtime_kit()
        if not self.source:
            _ask_for_a_short_slice()

    def _ask_realtime_kit(self) -> None:
        others = self._new_threads & _libraries_threads()
        answer = _realtime_kits_answer([*others, self._thread], self._priority)
        self.source = "RealtimeKit" if answer == "granted" else ""
        self._ask_at_s = now_s() + ASK_AGAIN_S if answer == "refused" else math.inf

    def _ask_mmcss(self) -> None:
        with contextlib.suppress(OSError, AttributeError):
            avrt = ctypes.WinDLL("avrt")  # type: ignore[attr-defined, unused-ignore]
            avrt.AvSetMmThreadCharacteristicsW.restype = ctypes.c_void_p
            task = ctypes.c_ulong(0)
            if handle := avrt.AvSetMmThreadCharacteristicsW("Pro Audio", ctypes.byref(task)):
                avrt.AvSetMmThreadPriority(ctypes.c_void_p(handle), _MMCSS_CRITICAL)
                self._revert = lambda: avrt.AvRevertMmThreadCharacteristics(ctypes.c_void_p(handle))
                self.source = "MMCSS"


def _threads() -> set[int]:
    """Returns Linux's ids for the threads of this process."""
    return {int(path.name) for path in Path("/proc/self/task").glob("*")}


def _libraries_threads() -> set[int]:
    """Returns the ids of the threads that Python did not begin."""
    return _threads() - {thread.native_id for thread in threading.enumerate()}


def make_way() -> None:
    """Lowers each thread of this process, so that the ticks go first even without priority."""
    if sys.platform == "linux":
        nice = os.getpriority(os.PRIO_PROCESS, 0) + _MAKING_WAY_NICE
        for thread in _threads():
            with contextlib.suppress(OSError):  # it may have ended
                os.setpriority(os.PRIO_PROCESS, thread, nice)


def _is_real_time() -> bool:
    return os.sched_getscheduler(0) & ~os.SCHED_RESET_ON_FORK in (os.SCHED_FIFO, os.SCHED_RR)


def _become_ordinary(*_: object) -> None:
    # An ordinary user may not clear the flag that RealtimeKit sets.
    os.sched_setscheduler(0, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))


def _ask_for_a_short_slice() -> None:
    """Asks to go before threads with longer slices on waking, as any may since Linux 6.12."""
    ctypes.CDLL(None).prctl(_SET_TIMER_SLACK, *map(ctypes.c_ulong, (_SLACK_NS, 0, 0, 0)))
    if number := _SCHED_SETATTR.get(platform.machine()):
        layout, nice = struct.Struct("IIQiIQQQ"), os.getpriority(os.PRIO_PROCESS, 0)
        flags = bool(os.sched_getscheduler(0) & os.SCHED_RESET_ON_FORK)
        wanted = layout.pack(layout.size, os.SCHED_OTHER, flags, nice, 0, _SHORT_SLICE_NS, 0, 0)
        ctypes.CDLL(None).syscall(ctypes.c_long(number), 0, wanted, 0)


def _realtime_kits_answer(
    threads: list[int], priority: int
) -> Literal["granted", "refused", "absent"]:
    """Asks for each thread in turn, until one is refused."""
    import resource

    from jeepney import DBusAddress, DBusErrorResponse, Properties, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    kit = DBusAddress(_KIT_PATH, _KIT, _KIT)
    is_there = False
    # With no bus, or an address that it cannot use, jeepney raises any of these.
    with (
        contextlib.suppress(OSError, RuntimeError, ValueError, DBusErrorResponse),
        open_dbus_connection("SYSTEM", auth_timeout=_ANSWERS_WITHIN_S) as bus,
    ):

        def call(message: Any) -> Any:
            return unwrap_msg(bus.send_and_get_reply(message, timeout=_ANSWERS_WITHIN_S))

        try:
            most_priority, most_us = (
                call(Properties(kit).get(name))[0][1]
                for name in ("MaxRealtimePriority", "RTTimeUSecMax")
            )
        except TimeoutError:  # the bus may still be starting it
            return "refused"
        is_there = True
        resource.setrlimit(resource.RLIMIT_RTTIME, (most_us // 2, most_us))
        for thread in threads:
            wanted = thread, min(priority, most_priority)
            call(new_method_call(kit, "MakeThreadRealtime", "tu", wanted))
        return "granted"
    return "refused" if is_there else "absent"
