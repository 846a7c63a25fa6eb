import numpy as np
import pytest

from tests.rig.view.screen import RED, VirtualScreen

BARS = np.s_[410:416, 316:964]


@pytest.mark.slow
def test_a_first_start_shows_its_progress_and_can_be_ended_meanwhile(start, display, tmp_path):
    screen = VirtualScreen(display)
    drive = start("drive", "--json", env=screen.env | {"XDG_CACHE_HOME": str(tmp_path / "empty")})
    drive.wait_for(lambda: screen.pixels_in(RED, BARS).any())
    before = screen.pixels_in(RED, BARS)
    drive.wait_for(lambda: (screen.pixels_in(RED, BARS) != before).any())
    assert drive.finish(interrupt=True, patience_s=30)["frames"] == 0
