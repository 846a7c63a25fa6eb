"""A race with a stop and a shower, driven with nothing but the wheel."""

import cmath
import math
import socket
import struct

import numpy as np

from rig.runs.race_story import race_story
from rig.runs.recording import Recording
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29
from tests.calibration.simulated_driver import on_logitech
from tests.rig.simulation.driving import scenario
from tests.support import SMALL_VIEW, write
from track.path import beside
from track.pit_lane import FAST_LANE_M
from vehicle.parts.consumables import COMPOUNDS

# About the shortest loop that has room for a pit lane, which comes soon after the start
RING = """name = "Ring"
width_m = 14
scenery.automatic = false
segments = [{ radius_m = 72, left_deg = 360 }]
pit_lane = { side = "right", entry_m = 40, exit_m = 240, speed_limit_kph = 40 }
"""
UP_PADDLE, STEERING_RATIO, WHEELBASE_M = 4, 10, 3.1
IN_LANE_MPS, ON_TRACK_MPS = 13, 20


def way_by_the_box(circuit):
    """Returns a point for each metre of the lap, as complex numbers."""
    road, lane = circuit.road, circuit.pit_lane
    left_m, box = np.zeros(len(road)), lane.boxes[0]
    left_m[lane.stations] = lane.far_m(road[lane.stations]) - lane.sign * FAST_LANE_M / 2
    left_m[lane.limited] = lane.near_m(road[lane.limited]) + lane.sign * FAST_LANE_M / 2
    stations, (entry, exit_) = np.arange(len(road)), lane.stations[[0, -1]]
    for place_m, marks in (
        (left_m[entry], (entry - 36, entry - 5, entry, entry + 1)),
        (box.left_m, (box.station - 35, box.station - 14, box.station + 8, box.station + 25)),
        (left_m[exit_], (exit_ - 1, exit_, exit_ + 5, exit_ + 40)),
    ):
        left_m += (place_m - left_m) * np.interp(stations, marks, (0, 1, 1, 0))
    return beside(road, left_m) @ (1, 1j)


def newest_motion(eyes):
    """Returns the car's place, heading and speed from OutSim, or None if nothing has come."""
    packet = None
    try:
        eyes.settimeout(0.2)
        while True:
            packet = eyes.recv(256)
            eyes.settimeout(0)
    except OSError:
        if not packet:
            return None
    *_, heading_rad, _, _, _, _, _, east_mps, north_mps, _, x, y, _ = struct.unpack(
        "<I12f3i", packet
    )
    return complex(x, y) / 65536, heading_rad + math.pi / 2, math.hypot(east_mps, north_mps)


def test_a_race_with_a_stop_and_a_shower_verifies(rig, start, fake_input):
    circuit = scenario(write("ring.toml", RING), wear=1.0).circuit
    way, lane = way_by_the_box(circuit), circuit.pit_lane
    wheel = plug_confirmed(fake_input, G29)
    driver, has_chosen = on_logitech(wheel), False
    with socket.socket(type=socket.SOCK_DGRAM) as eyes:
        eyes.bind(("127.0.0.1", 0))
        race = start(
            *("drive", "--track", "ring.toml", "--mode", "race", "--laps", 1, "--seconds", 120),
            *("--tyres", "hard", "--shower", "8:200:0.6", "--out", "race", *SMALL_VIEW),
            *("--outsim", f"127.0.0.1:{eyes.getsockname()[1]}"),
            env=fake_input.environment(),
        )
        race.wait_for_ticks("race", 6400)  # the lights are out by then
        while race.popen.poll() is None:
            if not (motion := newest_motion(eyes)):
                continue
            place, heading_rad, speed_mps = motion
            here = int(np.abs(way - place).argmin())
            ahead = (way[(here + round(7 + speed_mps / 2)) % len(way)] - place) / cmath.exp(
                1j * heading_rad
            )
            turn_rad = math.atan(2 * WHEELBASE_M * ahead.imag / abs(ahead) ** 2)
            driver.turn(STEERING_RATIO * np.clip(math.degrees(turn_rad), -20, 20))
            wanted_mps = IN_LANE_MPS if here < lane.stations[-1] else ON_TRACK_MPS
            driver.throttle.at(np.clip(0.06 * (wanted_mps - speed_mps), 0, 0.25))
            if here in lane.limited[10:] and not has_chosen:
                wheel.tap(UP_PADDLE)
                has_chosen = True
    race.finish()

    run = Recording("race")
    rows = run.rows()
    assert (len(run.laps), rows[-1].pit_stops, rows[-1].impacts) == (1, 1, 0)
    assert rows[0].wetness == 0 < rows[-1].wetness
    assert rows["pit_limiter"].any()
    (press,) = np.flatnonzero(rows["pit_buttons"])
    chosen = rows[press + 20].pit_compound
    assert rows[press - 20].pit_compound != chosen == rows[-1].tyre_compound
    assert [COMPOUNDS[name] for name, _ in race_story(run)[0].stints] == [COMPOUNDS["HARD"], chosen]
    rig("replay", "race", "--verify")
