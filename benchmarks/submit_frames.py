"""Prints the milliseconds that one frame of a run takes to submit."""

import statistics
import sys
import time

from benchmarks.figures import timed
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.settings import Settings
from rig.view.window import Window

if __name__ == "__main__":
    window = Window((1280, 720), offscreen=True)
    run = Recording(sys.argv[1])
    from rig.view.renderer import Renderer
    from rig.view.replay import Replay

    replay = Replay(run, scenario_of(run), Renderer(window), Settings(display={"quality": "high"}))

    def submit(frame):
        replay.draw(frame / 60)
        replay.renderer.canvas.end()

    print(
        1e3 * statistics.median(timed(lambda n=n: submit(n), time.thread_time) for n in range(3500))
    )
