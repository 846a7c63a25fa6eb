"""One pixel of an X display, read quickly enough to time a frame."""

import contextlib
import ctypes
import os
import time

_ALL_PLANES, _Z_PIXMAP = 0xFFFFFFFF, 2


def answer_flashes(display, sitting, answer, delay_s, longer_s, then):
    """Answers each flash of the patch, a little later each time, until the sitting ends.

    Returns when each was seen, and the times just before and after its answer.
    """
    trials = []
    with Photodiode(display, 562, 402) as pixel:  # the window is 160 by 90, and centred
        while sitting.popen.poll() is None:
            time.sleep(0.0003)
            if pixel() == 0xFFFFFF:
                seen_s = time.perf_counter()
                time.sleep(delay_s + longer_s * len(trials))
                reached_s = time.perf_counter()
                answer()
                trials.append((seen_s, reached_s, time.perf_counter()))
                then()
    sitting.finish()
    return trials


class Photodiode:
    def __init__(self, display, x, y):
        pointer, number, whole = ctypes.c_void_p, ctypes.c_int, ctypes.c_ulong
        self._xlib = xlib = ctypes.CDLL("libX11.so.6")
        for name, result, arguments in (
            ("XOpenDisplay", pointer, [ctypes.c_char_p]),
            ("XDefaultRootWindow", whole, [pointer]),
            ("XGetImage", pointer, [pointer, whole, number, number, number, number, whole, number]),
            ("XGetPixel", whole, [pointer, number, number]),
            ("XDestroyImage", number, [pointer]),
            ("XCloseDisplay", number, [pointer]),
        ):
            getattr(xlib, name).restype, getattr(xlib, name).argtypes = result, arguments
        self._display = xlib.XOpenDisplay(display.encode())
        self._place = xlib.XDefaultRootWindow(self._display), x, y, 1, 1

    def __enter__(self):
        """It keeps its own time best with priority, where that is granted."""
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
        return self.read

    def __exit__(self, *_):
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        self._xlib.XCloseDisplay(self._display)

    def read(self):
        """As 0xRRGGBB."""
        image = self._xlib.XGetImage(self._display, *self._place, _ALL_PLANES, _Z_PIXMAP)
        pixel = self._xlib.XGetPixel(image, 0, 0)
        self._xlib.XDestroyImage(image)
        return pixel & 0xFFFFFF
