"""A race with a stop and a shower, driven live with nothing but the wheel."""

import math
import socket
import struct

import pytest

from rig.runs.recording import Recording
from rig.runs.verification import verify
from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29
from tests.calibration.simulated_driver import on_logitech
from tests.support import SMALL_VIEW, write
from track.circuit import load_circuit
from track.path import locate, nearest_station
from track.pit_lane import fast_lane_m
from vehicle.parts.consumables import INTERMEDIATE

RING = """name = "Ring"
width_m = 14
scenery.automatic = false
segments = [{ radius_m = 72, left_deg = 360 }]
pit_lane = { side = "left", entry_m = 30, exit_m = 225 }
"""
UP_PADDLE, SOFT_TO_INTERMEDIATE = 4, 3
STEERING_RATIO, WHEELBASE_M, LOOKS_AHEAD_M = 10, 3.1, 9


def newest(dashboard):
    """Returns the place, the speed and the heading from the last packet that has come."""
    dashboard.settimeout(120)
    packet = dashboard.recv(512)
    dashboard.setblocking(False)
    try:
        while True:
            packet = dashboard.recv(512)
    except BlockingIOError:
        values = struct.unpack("<66f", packet)
    return values[4], -values[6], values[7], math.atan2(-values[16], values[14])


@pytest.mark.slow
def test_a_race_with_a_stop_and_a_shower_verifies(start, fake_input):
    circuit = load_circuit(write("ring.toml", RING)).with_pit_lane()
    road, lane, wheel = circuit.road, circuit.pit_lane, plug_confirmed(fake_input, G29)
    driver, box, taps = on_logitech(wheel), lane.boxes[0], 0
    with socket.socket(type=socket.SOCK_DGRAM) as dashboard:  # which is the simulated driver's eyes
        dashboard.bind(("127.0.0.1", 0))
        race = "--mode", "race", "--laps", 1, "--opponents", 1, "--shower", "2:200:0.4"
        eyes = "--codemasters", f"127.0.0.1:{dashboard.getsockname()[1]}"
        flags = *SMALL_VIEW, *race, *eyes, "--track", "ring.toml", "--out", "run", "--json"
        rig = start("drive", *flags, "--plan", "SOFT:1", env=fake_input.environment())
        driver.turn(0)
        rig.wait_for_ticks("run", 6400)
        station = 0
        for _ in range(30_000):
            x_m, y_m, speed_mps, yaw_rad = newest(dashboard)
            before, station = station, locate(road, nearest_station(road, x_m, y_m), x_m, y_m)[0]
            there = road[(station + LOOKS_AHEAD_M) % len(road)]
            left_m = fast_lane_m(there) if there.has_pit_wall else max(there.pit_m[0] - 2.7, 4)
            if box.station - 24 < station < box.station - 1:
                left_m = box.left_m
            east_m = there.x_m - left_m * there.sin_heading - x_m
            north_m = there.y_m + left_m * there.cos_heading - y_m
            bend = 2 * math.sin(math.atan2(north_m, east_m) - yaw_rad) / math.hypot(east_m, north_m)
            driver.turn(STEERING_RATIO * math.degrees(math.atan(WHEELBASE_M * bend)))
            wanted_mps = 11 if station < lane.stations[-1] or station > 430 else 17
            driver.throttle.at(min(max(0.05 * (wanted_mps - speed_mps) + 0.04, 0), 0.25))
            if taps < SOFT_TO_INTERMEDIATE and lane.limited[10 * taps] < station < box.station:
                wheel.tap(UP_PADDLE)
                taps += 1
            if taps and before > station + 100:
                break
        printed = rig.finish()

    own, rows = next(one for one in printed["results"] if not one["car"]), Recording("run").rows()
    assert (own["laps"], own["pit_stops"], own["contacts"]) == (1, 1, 0)
    assert (rows[-1].tyre_compound, rows[0].wetness) == (INTERMEDIATE, 0)
    assert rows[-1].wetness > 0.1
    assert rows["pit_limiter"].any()
    assert [stint["compound"] for stint in own["stints"]] == ["SOFT", "INTERMEDIATE"]
    on_jacks = rows["pit_service_s"] > 0
    assert rows["force_nm"].any()
    assert not rows["force_nm"][on_jacks][1:].any()
    assert verify(Recording("run")).verified
