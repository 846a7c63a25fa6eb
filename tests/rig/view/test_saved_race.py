"""Leaving a race in a real window, and coming back to it."""

import signal

import numpy as np
import pytest

from rig.runs.checkpoint_file import is_unfinished
from rig.runs.recording import Recording
from tests.rig.view.screen import TITLE, VirtualScreen
from tests.support import write

RACE = "--track", "oval", "--mode", "race", "--opponents", 1, "--audio", "off"


@pytest.mark.slow
def test_a_race_is_saved_from_its_pause_page_and_resumed_from_the_menu(start, display, rig, home):
    write(home / "settings.toml", '[driving]\ntrack = "oval"\n[display]\nquality = "low"\n')
    screen = VirtualScreen(display)
    first = start("drive", *RACE, env=screen.env)
    folder = first.wait_for(lambda: list(home.glob("runs/*")))[0]
    first.wait_for_ticks(folder)
    screen.keys("2")
    first.wait_for(lambda: Recording(folder).channel("brake_bias_shift").any())
    screen.keys("Escape")
    first.wait_for(screen.selected_row)
    screen.keys("Up Return")
    first.finish()
    assert "--resume" in first.out
    saved_ticks = len(Recording(folder))

    second = start(env=screen.env)
    second.wait_for(screen.selected_row)
    screen.keys("Down")
    for _ in ("Saved races", "the newest", "Resume"):
        second.wait_for(screen.selected_row)
        with screen.until_rewritten(TITLE):
            screen.keys("Return")
    second.wait_for_ticks(folder, saved_ticks + 500)
    second.signal_all(signal.SIGKILL)

    run = Recording(folder)
    assert is_unfinished(folder)
    assert list(home.glob("runs/*")) == [folder]
    assert saved_ticks in np.flatnonzero(run.channel("resumed"))
    assert (
        run.channel("brake_bias_shift")[-1] == run.channel("brake_bias_shift")[saved_ticks - 1] != 0
    )
    assert rig("replay", folder, "--verify", "--json").json["verified"]
