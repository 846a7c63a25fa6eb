"""Rain, wind, and the water on the road. All of it follows from the scenario and the cars' paths.

Wetness runs from 0 to 1, and steady rain holds the road at its own figure. The road is kept in
stretches, each of which has a racing line that dries sooner than the rest of its width.
"""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from rig.base.jit import inline, ramp, subroutine
from rig.base.records import Floats
from rig.world.showers import MOST_SHOWERS, Shower
from vehicle.units import STEP_S

WEATHER_TICKS = 10  # it moves on, and each car meets it, once in so many
USUAL_GUSTS = 0.2
STRETCHES = 64
WETTING_S = 45.0
# Water drains and evaporates in proportion to its depth and this much more, so that it does end.
LAST_FILM = 0.15
LINE_DRYING_S, OFF_LINE_DRYING_S = 800.0, 1200.0
CLEARED_BY_A_CAR = 0.007  # the share of the line's water, each time that it passes
_OFF_LINE_WIDTHS = 4  # the rest of the road is that many times as wide as the line
_LINE_M, _OFF_LINE_M = 0.7, 2.2  # from the line, between which a car's wheels leave it
_DOUBLES_DRYING_MPS = 15.0
_ONSET_S = 20.0  # in which a shower sets in, and clears
_GUST_PERIODS_S = np.array([47.0, 19.0, 7.3, 3.1])
_GUSTS_ACROSS = 0.75  # of those along the wind, as is usual near the ground
_WEATHER_STEP_S = WEATHER_TICKS * STEP_S


class Wind(NamedTuple):
    speed_mps: float
    from_deg: float  # clockwise from north, as a forecast gives it
    gusts: float  # the standard deviation of its speed, as a share of the mean


class Weather:
    is_on: bool  # it is otherwise dry and still throughout
    steady_rain: float
    showers: Annotated[Floats, f"({MOST_SHOWERS},3)f8"]  # each as a `Shower` is
    mean_wind_mps: tuple[float, float]  # towards the east and the north
    # For each wave: its rate, then its size and phase along the wind, and across it
    gust_waves: Annotated[Floats, f"({len(_GUST_PERIODS_S)},5)f8"]
    drying_scale: float
    stretch_m: float
    rain: float
    wind_mps: tuple[float, float]
    on_line: Annotated[Floats, f"({STRETCHES},)f8"]
    off_line: Annotated[Floats, f"({STRETCHES},)f8"]
    line_wetness: float  # the mean of `on_line`


def set_rain(weather: Weather, rain: float, showers: Sequence[Shower], lap_m: float) -> None:
    """Sets the rain of a new world, whose road starts as wet as its first rain would make it."""
    weather.is_on |= rain > 0 or len(showers) > 0
    weather.steady_rain, weather.stretch_m = rain, lap_m / STRETCHES
    weather.showers[: len(showers)] = np.reshape(showers, (-1, 3))
    weather.rain = weather.line_wetness = rain_at(weather, 0.0)
    weather.on_line[:] = weather.off_line[:] = weather.rain


def set_wind(weather: Weather, wind: Wind, seed: int, wear: float) -> None:
    """Sets the wind of a new world. It dries the road, and so does a race's scale of wear."""
    weather.is_on |= wind.speed_mps > 0
    weather.drying_scale = max(wear, 1.0) * (1 + wind.speed_mps / _DOUBLES_DRYING_MPS)
    from_rad, random = math.radians(wind.from_deg), np.random.default_rng([seed, 3])
    weather.mean_wind_mps = (
        -wind.speed_mps * math.sin(from_rad),
        -wind.speed_mps * math.cos(from_rad),
    )
    periods_s = _GUST_PERIODS_S * random.uniform(0.85, 1.15, len(_GUST_PERIODS_S))
    sizes = np.cbrt(periods_s)  # as Kolmogorov's spectrum has them
    sizes *= wind.gusts / math.sqrt((sizes**2).sum() / 2)
    along_rad, across_rad = random.uniform(0, math.tau, (2, len(sizes)))
    waves = math.tau / periods_s, sizes, along_rad, _GUSTS_ACROSS * sizes, across_rad
    weather.gust_waves[:] = np.column_stack(waves)


@subroutine
def rain_at(weather: Weather, time_s: float) -> float:
    """Returns how hard it rains at any time of the run, so that it also serves as a forecast."""
    rain = weather.steady_rain
    for number in range(MOST_SHOWERS):
        start_s, end_s = weather.showers[number, 0], weather.showers[number, 1]
        if start_s <= time_s < end_s:
            onset_s = min(_ONSET_S, (end_s - start_s) / 4)
            rising = ramp(time_s, start_s, start_s + onset_s) if start_s > 0 else 1.0
            share = min(rising, ramp(time_s, end_s, end_s - onset_s))
            rain = max(rain, share * weather.showers[number, 2])
    return rain


@subroutine
def advance_weather(weather: Weather, time_s: float) -> None:
    rain = weather.rain = rain_at(weather, time_s)
    drying_s, total = _WEATHER_STEP_S * weather.drying_scale, 0.0
    for at in range(STRETCHES):
        weather.on_line[at] = _after(weather.on_line[at], rain, drying_s / LINE_DRYING_S)
        weather.off_line[at] = _after(weather.off_line[at], rain, drying_s / OFF_LINE_DRYING_S)
        total += weather.on_line[at]
    weather.line_wetness = total / STRETCHES
    _blow(weather, time_s)


@inline
def _after(wetness: float, rain: float, dried_share: float) -> float:
    if wetness < rain:
        return wetness + (rain - wetness) * (_WEATHER_STEP_S / WETTING_S)
    return _dried(wetness, rain, dried_share)


@inline
def _dried(wetness: float, rain: float, share: float) -> float:
    """Takes away a share of the water, but never more than the rain puts back."""
    return max(wetness - (wetness - rain + LAST_FILM) * share, rain) if wetness > rain else wetness


@inline
def _blow(weather: Weather, time_s: float) -> None:
    waves, along, across = weather.gust_waves, 1.0, 0.0
    for wave in range(len(waves)):
        along += waves[wave, 1] * math.sin(waves[wave, 0] * time_s + waves[wave, 2])
        across += waves[wave, 3] * math.sin(waves[wave, 0] * time_s + waves[wave, 4])
    east_mps, north_mps = weather.mean_wind_mps[0], weather.mean_wind_mps[1]
    weather.wind_mps[0] = along * east_mps - across * north_mps  # type: ignore[index]
    weather.wind_mps[1] = along * north_mps + across * east_mps  # type: ignore[index]


@inline
def stretch_at(weather: Weather, distance_m: float) -> int:
    return math.floor(distance_m / weather.stretch_m) % STRETCHES if weather.is_on else 0


@subroutine
def drive_through(
    weather: Weather, distance_m: float, left_of_line_m: float, speed_mps: float
) -> float:
    """Lets a car clear some of the water where it is, and returns the wetness under it."""
    at, off = stretch_at(weather, distance_m), ramp(abs(left_of_line_m), _LINE_M, _OFF_LINE_M)
    passed = abs(speed_mps) * _WEATHER_STEP_S / weather.stretch_m
    share, rain = CLEARED_BY_A_CAR * weather.drying_scale * passed, weather.rain
    weather.on_line[at] = _dried(weather.on_line[at], rain, share * (1 - off))
    weather.off_line[at] = _dried(weather.off_line[at], rain, share * off / _OFF_LINE_WIDTHS)
    return weather.on_line[at] + (weather.off_line[at] - weather.on_line[at]) * off
