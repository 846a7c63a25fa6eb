"""The world between two ticks, for a frame."""

from typing import NamedTuple

import numpy as np

from rig.base.records import Records, overlay, zeros
from rig.view.head import HeadPose
from rig.world.attitude import ground_slope, lying_on
from rig.world.channels import BLENDED, EVERY_CAR, CarSample, Row, marked
from rig.world.state import World
from track.stations import RoadStation
from vehicle.units import RADPS_PER_RPM, STEP_S

_BLENDED, _OF_EVERY_CAR = marked(BLENDED), marked(EVERY_CAR)
_WEATHER = "rain", "wetness_line", "wetness_off_line", "wind_east_mps", "wind_north_mps"


class FrameState(NamedTuple):
    row: Row
    cars: Records[CarSample]  # the driver's first, all brought to the row's time
    ghost: tuple[float, ...] | None = None
    followed: int = 0  # the car that the row is of
    look_rad: float = 0.0  # how far the driver's head is turned to the left
    head: HeadPose | None = None  # in a headset; otherwise the recorded one is shown


def frame_between(pair: Records[Row], share: float, field: Records[CarSample]) -> FrameState:
    """Returns the frame at `share` of the way through a pair of rows, whose arrays it takes over.

    Rivals are carried on from their last sample, which is a few milliseconds old.
    """
    rows = overlay(Row, pair)
    row, later = rows[0], rows[-1]
    if row.jumps == later.jumps:
        for name in _BLENDED:
            setattr(
                row, name, getattr(row, name) + share * (getattr(later, name) - getattr(row, name))
            )
    cars = field if len(field) else zeros(CarSample, 1)
    if len(field):
        age_s = row.time_s - field[0].tick * STEP_S
        moved_m = (cars["vx_mps"] + 1j * cars["vy_mps"]) * np.exp(1j * cars["yaw_rad"]) * age_s
        cars["x_m"] += moved_m.real
        cars["y_m"] += moved_m.imag
        slope = ground_slope(cars["yaw_rad"], cars["pitch_rad"], cars["body_roll_rad"])
        cars["height_m"] += (slope * moved_m.conj()).real
        cars["yaw_rad"] += cars["yaw_rate_radps"] * age_s
    own = overlay(CarSample, cars)[0]
    for name in _OF_EVERY_CAR:
        setattr(own, name, getattr(row, name))
    return FrameState(row, cars)


def row_of(sample: CarSample, time_s: float) -> Records[Row]:
    """Returns a row with the few channels that a rival records."""
    rows = zeros(Row, 1)
    rows["time_s"] = time_s
    for name in _OF_EVERY_CAR:
        rows[name] = getattr(sample, name)
    return rows


def following(frame: FrameState, car: int, road: Records[RoadStation]) -> FrameState:
    row = overlay(Row, row_of(frame.cars[car], frame.row.time_s))[0]
    for name in _WEATHER:
        setattr(row, name, getattr(frame.row, name))
    apart_m = np.abs(road["x_m"] - row.x_m) + np.abs(road["y_m"] - row.y_m)
    row.distance_m = road["distance_m"][
        (apart_m + np.abs(road["height_m"] - row.height_m)).argmin()
    ]
    return frame._replace(row=row, followed=car)


def on_the_grid(world: World) -> FrameState:
    """Returns the frame before the first tick."""
    rows, cars = zeros(Row, 1), zeros(CarSample, len(world.cars))
    for name in ("x_m", "y_m", "yaw_rad"):
        cars[name] = world.cars["next_state"]["body"][name]
        rows[name] = cars[name][0]
    cars["height_m"], cars["car"] = world.cars["height_m"], range(len(cars))
    tilt_rad = lying_on(world.terrain.road[world.cars["station"]], cars["yaw_rad"])
    cars["pitch_rad"], cars["body_roll_rad"] = tilt_rad
    rows["pitch_rad"], rows["body_roll_rad"] = np.transpose(tilt_rad)[0]
    cars["position"] = world.cars["standing"]["position"]
    row, driver = rows[0], world.cars[0]
    row.height_m = driver.height_m
    weather = world.rules[0].weather
    row.rain, row.wetness_line = weather.rain, weather.line_wetness
    row.wetness_off_line = weather.off_line.mean()
    row.distance_m = driver.distance_m
    row.position = driver.standing.position
    row.gear = 0 if world.models[driver.model].manual.top_gear else 1
    row.engine_rpm, row.lap_valid = driver.next_state.engine_radps / RADPS_PER_RPM, 1
    return frame_between(rows, 0.0, cars)
