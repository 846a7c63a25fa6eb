"""Tells each car's step about the weather, the wakes of others, and its own damage."""

from rig.base.jit import inline, subroutine
from rig.base.records import Records
from rig.world.damage import FRONT, REAR, downforce_lost, pull_rad
from rig.world.state import Entrant, Rules, World
from rig.world.wake import AXLE_SHARES, dirty_air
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
            _lose_downforce(car)
            car.condition.pull_rad = pull_rad(car.damage)


@inline
def _meet_weather(car: Entrant, weather: Weather) -> None:
    speed_mps = car.state.body.vx_mps
    car.wetness = drive_through(weather, car.distance_m, car.pilot.left_of_line_m, speed_mps)
    condition, wind_mps = car.condition, weather.wind_mps
    condition.wetness = car.wetness
    condition.wind_east_mps, condition.wind_north_mps = wind_mps[0], wind_mps[1]


@inline
def _lose_downforce(car: Entrant) -> None:
    front = (1 - downforce_lost(car.damage, FRONT)) * (1 - AXLE_SHARES[FRONT] * car.dirty_air)
    rear = (1 - downforce_lost(car.damage, REAR)) * (1 - AXLE_SHARES[REAR] * car.dirty_air)
    car.condition.front_downforce_lost, car.condition.rear_downforce_lost = 1 - front, 1 - rear
