"""Prints the milliseconds of CPU that one frame of a run takes.

It is given the run, how many frames to time, the window's width, and `KEY=VALUE` for each setting
of the display. Frames are timed in bursts all through the run, since the scenery varies.
"""

import statistics
import sys
import time

from benchmarks.figures import timed
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.settings import Settings
from rig.view.window import Window

BURST = 20

if __name__ == "__main__":
    folder, count, width, *pairs = sys.argv[1:]
    window = Window((int(width), int(width) * 9 // 16), offscreen=True)
    run = Recording(folder)
    from OpenGL import GL

    from rig.view.renderer import Renderer
    from rig.view.replay import Replay

    settings = Settings(display=dict(pair.split("=") for pair in pairs))
    replay = Replay(run, scenario_of(run), Renderer(window), settings)

    def draw(start_s, frames):
        for frame in frames:
            replay.draw(start_s + frame / 60)
            replay.renderer.canvas.end()
            GL.glFinish()

    bursts, frames, costs_s = int(count) // BURST, range(1, BURST + 1), []
    for start_s in (len(run) / 1000 * burst / bursts for burst in range(bursts)):
        draw(start_s, [0])  # a jump draws every shadow map afresh, and reads from the disk
        costs_s.append(timed(lambda s=start_s: draw(s, frames), time.process_time) / BURST)
    print(1e3 * statistics.mean(costs_s))
