"""A contact sheet of every car and theme from every camera, dry and wet.

Cars are posed on the racing line and never driven, so a frame costs only its drawing.
"""

import argparse
import itertools
from pathlib import Path
from typing import get_args

import numpy as np
from PIL import Image, ImageDraw

from rig.base.records import overlay, zeros
from rig.settings import CameraName, Settings, TimeOfDay
from rig.simulation.scenario import Scenario
from rig.view.frame_state import FrameState, row_of
from rig.view.lap_board import LapBoard
from rig.view.window import Window
from rig.world.attitude import lying_on
from rig.world.car import load_car
from rig.world.channels import CarSample, Row
from tests.support import ROOT
from track.circuit import load_circuit
from track.path import beside, station_at
from track.racing_line import at_road_stations
from track.stations import heights_beside

CARS = sorted(path.stem for path in (ROOT / "config" / "cars").glob("*.toml"))
TRACKS = {
    "parkland": "highmoor", "forest": "kestrel", "desert": "highmoor", "street": "kestrel",
    "city": "oval", "airfield": "paddock", "motorway": "motorway",
}  # fmt: skip
# The car that suits each theme. Any other is drawn in parkland.
AT_HOME = {
    "parkland": "f2000", "forest": "f2023", "desert": "f2000", "street": "f2023",
    "city": "hatch", "airfield": "fs-electric", "motorway": "saloon",
}  # fmt: skip
# The rain, and the wetness on the racing line and off it
WEATHERS = {"dry": (0, 0, 0), "wet": (0.6, 0.7, 0.9), "drying": (0, 0.03, 0.6)}
TELEVISION_LATER_M = 250  # or it would mostly repeat the trackside camera
RIVALS_M = (
    (13, 2.2),
    (34, -0.5),
    (75, 0),
    (-14, -1.5),
)  # ahead of the driver, and left of the line


def posed(scenario, distance_m, weather="dry", speed_mps=45.0, time_s=20.0):
    """Returns a frame with the driver at that distance, and rivals round about."""
    road, line = scenario.circuit.road, scenario.line
    ahead_m, aside_m = np.transpose([(0, 0), *RIVALS_M[: scenario.opponents]])
    picked = np.array([station_at(road, distance_m + at_m) for at_m in ahead_m])
    stations = road[picked]
    on_line = at_road_stations(line["x_m"], line, road, picked) - stations["x_m"]
    on_line = on_line + 1j * (at_road_stations(line["y_m"], line, road, picked) - stations["y_m"])
    heading = stations["cos_heading"] + 1j * stations["sin_heading"]
    left_m = (on_line / heading).imag
    left_m -= np.sign(left_m) * np.abs(aside_m)
    cars = zeros(CarSample, len(picked))
    cars["x_m"], cars["y_m"] = beside(stations, left_m).T
    cars["height_m"], cars["yaw_rad"] = heights_beside(stations, left_m), np.angle(heading)
    cars["pitch_rad"], cars["body_roll_rad"] = lying_on(stations, cars["yaw_rad"])
    cars["car"] = range(len(cars))
    cars["vx_mps"], cars["gear"] = speed_mps, 4
    cars["engine_rpm"] = 0.85 * scenario.car.engine.redline_rpm
    cars["yaw_rate_radps"] = speed_mps * stations["curvature_per_m"]
    cars["steer_rad"] = 3 * stations["curvature_per_m"]
    cars["brake"][1:2], cars["wetness"] = 1, WEATHERS[weather][1]
    row = overlay(Row, row_of(cars[0], time_s))[0]
    row.wheel_speed_front_mps = row.wheel_speed_rear_mps = speed_mps
    row.distance_m = stations["distance_m"][0]
    row.rain, row.wetness_line, row.wetness_off_line = WEATHERS[weather]
    return FrameState(row, cars)


def main(words):
    parser = argparse.ArgumentParser("python -m tests.pictures --sheet", description=__doc__)
    for flag, choices, default in (
        ("--car", CARS, None),
        ("--theme", TRACKS, None),
        ("--camera", get_args(CameraName), get_args(CameraName)),
        ("--weather", WEATHERS, ["dry", "wet"]),
        ("--time-of-day", get_args(TimeOfDay), ["afternoon"]),
        ("--quality", ("high", "low"), ["high"]),
    ):
        parser.add_argument(flag, nargs="+", choices=choices, default=default)
    parser.add_argument("--track", help="in place of the one that suits each theme")
    parser.add_argument("--at", nargs="+", type=float, default=[420.0], help="metres into the lap")
    parser.add_argument("--speed-mps", type=float, default=45.0)
    parser.add_argument("--width", type=int, default=480, help="of each frame")
    parser.add_argument("--columns", type=int, help="by default, one for each camera")
    parser.add_argument("--out", type=Path, default=Path("sheet.png"))
    asked = parser.parse_args(words)
    if asked.car or asked.theme:
        pairs = itertools.product(asked.theme or ["parkland"], asked.car or ["f2000"])
    else:
        pairs = [*AT_HOME.items(), *(("parkland", c) for c in CARS if c not in AT_HOME.values())]

    size = asked.width, asked.width * 9 // 16
    window, frames = Window(size, offscreen=True), []
    from rig.view.renderer import Renderer

    renderer = Renderer(window)
    for theme, car in pairs:
        circuit = load_circuit(asked.track or TRACKS[theme], theme)
        circuit = circuit if theme == "airfield" else circuit.with_pit_lane()
        scenario = Scenario(load_car(car), circuit, opponents=len(RIVALS_M))
        renderer.set_scenario(scenario, LapBoard(scenario))
        for quality, at_m, time_of_day, weather, camera in itertools.product(
            asked.quality, asked.at, asked.time_of_day, asked.weather, asked.camera
        ):
            display = {"quality": quality, "time_of_day": time_of_day, "camera": camera}
            shown_m = at_m + TELEVISION_LATER_M * (camera == "tv")
            settings = Settings(display=display, hud={"mirror": False})
            for time_s in (10.0, 20 - 1 / 60):  # so that cameras settle, and wheels turn
                before = posed(scenario, shown_m, weather, asked.speed_mps, time_s)
                renderer.scene(quality).update(before, settings.display)
            renderer.draw_scene(posed(scenario, shown_m, weather, asked.speed_mps), settings)
            renderer.canvas.end()
            frames.append(Image.fromarray(window.pixels()))
            label = f"{car}, {theme}, {camera}, {weather}, {time_of_day}"
            ImageDraw.Draw(frames[-1]).text((4, 2), label, stroke_width=1, stroke_fill="black")
    columns = min(asked.columns or len(asked.camera), len(frames))
    sheet = Image.new("RGB", (columns * size[0], -(-len(frames) // columns) * size[1]))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (number % columns * size[0], number // columns * size[1]))
    sheet.save(asked.out)
    print(f"Wrote {asked.out}")
