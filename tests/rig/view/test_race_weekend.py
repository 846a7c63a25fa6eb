"""From the menu to a replay, with nothing but the wheel."""

import numpy as np
import pytest

from rig.runs.recording import Recording
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29
from tests.calibration.simulated_driver import on_logitech
from tests.rig.view.screen import TITLE, VirtualScreen
from tests.support import write

# One steady turn of the wheel laps it, so that a simulated driver needs no eyes.
SKID_PAN = """name = "Skid pan"
width_m = 26
scenery.automatic = false
segments = [{ radius_m = 24, left_deg = 360 }]
"""
LOCK_DEG = 72
SETTINGS = """[driving]
track = "pan"
mode = "race"
opponents = 2
race_laps = 1
[display]
quality = "low"
"""


@pytest.mark.slow
def test_qualifying_a_race_its_results_coaching_and_a_replay(start, display, fake_input, home):
    write(home / "tracks" / "pan.toml", SKID_PAN)
    write(home / "settings.toml", SETTINGS)
    screen, wheel = VirtualScreen(display), plug_confirmed(fake_input, G29)
    rig, driver = start(env=fake_input.environment() | screen.env), on_logitech(wheel)
    rig.wait_to_say("G29 preset")

    def move(paddle):
        before = rig.wait_for(screen.selected_row)
        wheel.tap(paddle)
        rig.wait_for(lambda: screen.selected_row() not in (before, None))

    def let_go():
        """A pedal counts only once the window has seen it released, which a move proves."""
        driver.turn(0)
        driver.throttle.at(0)
        driver.brake.at(0)
        move(4)
        move(5)

    def press(pedal):
        with screen.until_rewritten(TITLE):
            pedal.glide(0, 1)
        pedal.at(0)

    def choose(moves_down=0):
        let_go()
        for _ in range(moves_down):
            move(4)
        press(driver.throttle)

    def drive_until_a_menu(runs, wait_s):
        folder = rig.wait_for(lambda: sorted(home.glob("runs/*"))[runs - 1 : runs])[0]
        rig.wait_for_ticks(folder, 1 + 1000 * wait_s)
        driver.turn(LOCK_DEG)
        driver.throttle.at(0.1)
        rig.wait_for(screen.selected_row)
        return folder

    choose()
    qualifying = drive_until_a_menu(1, 0)
    choose()
    race = drive_until_a_menu(2, 6.4)
    choose(1)  # coaching, which names the lap that it compares with in green
    rig.wait_for(lambda: screen.pixels_in((64, 217, 107), np.s_[30:60, 560:]).any())
    let_go()
    press(driver.brake)
    choose(1)  # the replay

    before = rig.wait_for(screen.replay_bar)
    driver.turn(-60)
    rig.wait_for(lambda: screen.replay_bar() > before + 100)
    driver.turn(0)
    wheel.tap(4)
    wheel.tap(5)
    driver.brake.glide(0, 1)
    rig.wait_for(screen.selected_row)
    choose(1)
    choose(9)
    rig.finish()

    qualifying, race = Recording(qualifying), Recording(race)
    assert (qualifying.manifest["opponents"], len(qualifying.laps)) == (0, 2)
    own = next(one for one in race.final_standings() if one.car == 0)
    assert (own.grid, own.laps, own.penalty_s) == (race.manifest["grid"], 1, 0)
    assert race.manifest["difficulty"] == 75
