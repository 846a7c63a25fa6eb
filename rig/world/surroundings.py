"""Tells each car's step about the weather, the wakes of others, and its own damage."""

from rig.base.jit import inline, subroutine
from rig.base.records import Records
from rig.world.state import Entrant, Rules, World
from rig.world.wake import dirty_air
from rig.world.weather import WEATHER_TICKS, Weather, advance_weather, drive_through
from track.stations import RoadStation
from vehicle.model import Model
from vehicle.units import STEP_S


@inline
def meet_surroundings(world: World) -> None:
    rules = world.rules[0]
    if rules.weather.is_on or rules.has_dirty_air:
        _meet(world.cars, world.models, world.terrain.road, rules)


@subroutine
def _meet(
    cars: Records[Entrant], models: Records[Model], road: Records[RoadStation], rules: Rules
) -> None:
    """Takes the cars in turns, which spreads the work over the ticks."""
    if rules.weather.is_on and rules.tick % WEATHER_TICKS == 0:
        advance_weather(rules.weather, rules.tick * STEP_S)
    for index in range(-rules.tick % WEATHER_TICKS, len(cars), WEATHER_TICKS):
        car = cars[index]
        if rules.weather.is_on:
            _meet_weather(car, rules.weather)
        if rules.has_dirty_air:
            car.dirty_air = dirty_air(cars, index, models, road)


@inline
def _meet_weather(car: Entrant, weather: Weather) -> None:
    speed_mps = car.state.body.vx_mps
    car.wetness = drive_through(weather, car.distance_m, car.pilot.left_of_line_m, speed_mps)
