"""Where the parts of the HUD lie."""

import pytest

from rig.settings import Settings
from rig.view.frame_state import on_the_grid
from rig.view.hud import Hud
from rig.view.lap_board import LapBoard
from tests.rig.simulation.driving import scenario
from tests.rig.view.test_grand_prix_hud import Reader


@pytest.mark.parametrize(
    ("car", "display", "is_on_the_left"),
    [
        ("saloon", {}, True),
        ("saloon", {"camera": "chase"}, False),
        ("saloon", {"stereo": "viewer"}, False),
        ("f2000", {}, False),
    ],
)
def test_the_map_and_the_rain_keep_off_a_cabins_mirror(car, display, is_on_the_left):
    plan, canvas, lefts = scenario("oval", car), Reader(), []
    frame, hud = on_the_grid(plan.world()), Hud(canvas, plan, LapBoard(plan))
    frame.row.rain = 1
    canvas.box = lambda x, y, width, *_: lefts.extend([x] * (width == 180 and y < 360))
    canvas.read(lambda _: hud.draw(frame, Settings(display=display), True))
    assert [x < 640 for x in lefts] == [is_on_the_left] * 2
