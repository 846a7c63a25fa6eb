"""Renders the frames that `test_cars` looks at, in a process of its own, as OpenGL needs."""

import math
from pathlib import Path

import numpy as np

from rig.settings import Settings
from rig.simulation.scenario import Scenario
from rig.view.lap_board import LapBoard
from rig.view.scene.cameras import Camera, screens
from rig.view.window import Window
from rig.world.car import load_car
from tests.contact_sheet import posed
from tests.rig.view.models import write_model
from track.circuit import load_circuit

SIZE = 320, 180
REAR, SIDE = 180, 90
# Each is a camera or a bearing from the car, the channels that are set, and display settings.
SHOTS = {
    "saloon": {
        "tail": (REAR, {}, {}),
        "braking": (REAR, {"brake": 1}, {}),
        "reversing": (REAR, {"gear": -1}, {}),
        "seat": ("cockpit", {}, {}),
        "faster": ("cockpit", {"vx_mps": 50}, {}),
        "steered": ("cockpit", {"steer_rad": 0.08}, {}),
        "no hands": ("cockpit", {}, {"hands": False}),
        "no hands, steered": ("cockpit", {"steer_rad": 0.08}, {"hands": False}),
        "no dials": ("cockpit", {}, {"dials": False}),
        "no dials, faster": ("cockpit", {"vx_mps": 50, "engine_rpm": 900}, {"dials": False}),
    },
    "f2023": {
        "side": (SIDE, {}, {}),
        "soft": (SIDE, {"tyre_compound": 1}, {}),
        "wet": (SIDE, {"tyre_compound": 5}, {}),
        "spinning": (SIDE, {"wheel_speed_rear_mps": 60}, {}),
        "bump": (SIDE, {"compression_front_left_m": 0.08}, {}),
        "wing": (REAR, {}, {}),
        "open wing": (REAR, {"drs": 1}, {}),
    },
    "model": {"model": (SIDE, {}, {}), "model's seat": ("cockpit", {}, {})},
    "lost model": {"lost model": (REAR, {}, {})},
}


def car_for(name):
    if "model" not in name:
        return load_car(name)
    car = load_car("saloon", {"looks.model": str(write_model(Path(f"{name}.gltf")))})
    if name == "lost model":
        Path(car.looks.model).unlink()
    return car


def main():
    window, frames = Window(SIZE, offscreen=True), {}
    from rig.view.renderer import Renderer
    from rig.view.scene.gl import WINDOW, Framebuffer

    renderer, circuit = Renderer(window), load_circuit("oval", "airfield")
    for car, shots in SHOTS.items():
        scenario = Scenario(car_for(car), circuit)
        renderer.set_scenario(scenario, LapBoard(scenario))
        scene = renderer.scene("low")
        for name, (view, channels, options) in shots.items():
            display = Settings(
                display={"camera": view if view == "cockpit" else "chase", **options}
            ).display
            for time_s in (10.0, 20.0):  # so that the flap has time to move
                frame = posed(scenario, 150, speed_mps=0, time_s=time_s)
                for channel, value in channels.items():
                    setattr(frame.row, channel, value)
                    if channel in frame.cars.dtype.names:
                        frame.cars[channel] = value
                camera = scene.update(frame, display)
            if view != "cockpit":
                row, yaw_rad = frame.row, frame.row.yaw_rad + math.radians(view)
                place_m = (
                    (row.x_m, row.y_m)
                    - scene.origin
                    + 7 * np.array([math.cos(yaw_rad), math.sin(yaw_rad)])
                )
                camera = Camera((*place_m, row.height_m + 0.6), yaw_rad + math.pi, 0, 1.8)
            scene.render_maps(needs_mirror=False)
            scene.render(screens(camera, display, SIZE, scene.sight), Framebuffer(WINDOW, SIZE))
            frames[name] = window.pixels()
    np.savez("frames.npz", **frames)


if __name__ == "__main__":
    main()
