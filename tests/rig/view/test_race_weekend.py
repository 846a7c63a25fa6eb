"""From the menu to a replay, with nothing but the wheel."""

import time

import numpy as np

from rig.runs.recording import Recording
from tests.calibration.fake_wheel import G29
from tests.calibration.simulated_driver import on_logitech
from tests.rig.view.screen import VirtualScreen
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


def test_qualifying_a_race_its_results_coaching_and_a_replay(start, display, fake_input, home):
    write(home / "tracks" / "pan.toml", SKID_PAN)
    write(home / "settings.toml", SETTINGS)
    screen, wheel = VirtualScreen(display), fake_input.plug(G29)
    rig, driver = start(env=fake_input.environment() | screen.env), on_logitech(wheel)
    rig.wait_to_say("G29 preset")

    def choose(moves_down=0):
        driver.turn(0)
        driver.throttle.at(0)
        driver.brake.at(0)
        rig.wait_for(screen.selected_row)
        time.sleep(0.3)
        for _ in range(moves_down):
            before = screen.selected_row()
            wheel.tap(4)
            rig.wait_for(lambda before=before: screen.selected_row() not in (before, None))
        driver.throttle.glide(0, 1)
        time.sleep(0.3)
        driver.throttle.at(0)

    def drive_until_a_menu(runs, wait_s):
        folder = rig.wait_for(lambda: sorted(home.glob("runs/*"))[runs - 1 : runs])[0]
        rig.wait_for_ticks(folder, 1 + 1000 * wait_s)
        driver.turn(LOCK_DEG)
        driver.throttle.at(0.1)
        rig.wait_for(screen.selected_row)
        return folder

    choose()
    qualifying = drive_until_a_menu(1, 0)
    screen.grab().save("grid.png")
    choose()
    race = drive_until_a_menu(2, 6.4)
    screen.grab().save("results.png")
    results = np.array(screen.grab())
    choose(1)
    rig.wait_for(lambda: (np.array(screen.grab())[:60, :300] != results[:60, :300]).any())
    rig.wait_for(screen.selected_row)
    screen.grab().save("coaching.png")
    assert (
        (np.array(screen.grab())[30:60, 560:] == (64, 217, 107)).all(axis=2).any()
    )  # its rival lap
    driver.brake.glide(0, 1)
    time.sleep(0.3)
    choose(1)

    def bar_end():
        return (np.array(screen.grab())[670, 330:950] == (237, 51, 43)).all(axis=1).sum()

    rig.wait_for(bar_end)
    before = bar_end()
    driver.turn(-60)
    rig.wait_for(lambda: bar_end() > before + 100)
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
