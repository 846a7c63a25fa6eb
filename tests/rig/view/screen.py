"""Keys, clicks and screenshots on a virtual X display."""

import contextlib
import os
import subprocess
import time

import numpy as np
from PIL import ImageGrab


@contextlib.contextmanager
def virtual_display():
    reading, writing = os.pipe()
    command = f"Xvfb -displayfd {writing} -screen 0 1280x720x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            yield f":{os.read(reading, 16).decode().strip()}"
        finally:
            server.terminate()


class VirtualScreen:
    def __init__(self, display):
        self.env = {"DISPLAY": display}

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=os.environ | self.env, check=True)

    def keys(self, names):
        for name in names.split():
            self.do("key", name)
            time.sleep(0.06)

    def click(self, x, y):
        self.do("mousemove", x, y)
        time.sleep(0.1)
        self.do("click", 1)

    def grab(self):
        return ImageGrab.grab(xdisplay=self.env["DISPLAY"])

    def selected_row(self):
        """The y of the menu's red bar, in a window that fills the screen; None without a menu."""
        column = np.array(self.grab())[100:, 37].astype(int)
        red = np.flatnonzero(np.abs(column - (237, 51, 43)).sum(axis=1) < 12)
        return 100 + int(red.mean()) if len(red) > 25 else None
