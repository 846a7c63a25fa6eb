"""The virtual safety car, which a stopped car brings out, and the marshals who clear that car."""

import math

from rig.base.jit import clamp, inline, subroutine
from rig.base.records import Floats, Records
from rig.world.on_track import put_at_rest
from rig.world.pit_state import VscPhase
from rig.world.pit_stops import add_fuel
from rig.world.state import Entrant, Rules, World
from rig.world.stewards import PENALTY_S
from track.path import gap_along_m, length_m, station_ahead
from track.stations import LEFT, RIGHT, SIGNS, RoadStation, beyond_kerb_m
from vehicle.model import Model
from vehicle.units import STEP_S

SLOWER = 1.3  # a lap under it, over the field's usual one
CALLED_AFTER_S, CLEARED_AFTER_S = 5.0, 30.0  # for which a car has stood
STAYS_OUT_S, ENDING_S = 10.0, 10.0  # once no car is stopped
MOST_DELTA_S, LEAST_DELTA_S = 2.0, -1.0
_STOPPED_MPS, _GOING_MPS = 1.5, 6.0
_SETTLING_TICKS = 4000  # for moves that had begun, and for the start
_NEAR_M, _PASSED_M = 300.0, 3.0
_AIMED_DELTA_S, _MOST_SLOWING_MPS2 = 1.0, 9.0
_CAN_OF_FUEL_LAPS, _LEAST_CAN_SHARE = 1.3, 0.02


@subroutine
def watch_car(world: World, index: int, elapsed_s: float) -> None:
    """Calls for the safety car if this car has stopped, and has it cleared if it stays there."""
    car, rules = world.cars[index], world.rules[0]
    own, safety_car = car.caution, rules.safety_car
    speed_mps = math.hypot(car.state.body.vx_mps, car.state.body.vy_mps)
    is_racing = rules.tick > rules.green_tick + _SETTLING_TICKS and not car.timing.finish_s
    is_waiting = car.pit.is_in_lane or car.standing.is_staged
    if speed_mps > _GOING_MPS or not is_racing:
        own.stopped_s, own.is_cleared = 0.0, False
    elif speed_mps < _STOPPED_MPS and (car.condition.out_of_fuel or not is_waiting):
        own.stopped_s += elapsed_s
    if own.stopped_s > CLEARED_AFTER_S and (car.condition.out_of_fuel or not own.is_cleared):
        _clear(world, car)
    is_in_the_way = own.stopped_s > CALLED_AFTER_S and not (own.is_cleared or car.pit.is_in_lane)
    if is_in_the_way and len(world.cars) > 1:
        if not safety_car.caution:
            safety_car.began_tick = rules.tick
            for other in range(len(world.cars)):
                _begin(world.cars[other], world.terrain.road, world.lanes.ideal_s)
        safety_car.caution = VscPhase.OUT.value
        safety_car.ends_tick = rules.tick + round((STAYS_OUT_S + ENDING_S) / STEP_S)


@inline
def _clear(world: World, car: Entrant) -> None:
    """Pushes a car off the road, and gives one that has run dry enough to reach the pits."""
    road, model = world.terrain.road, world.models[car.model]
    here = road[car.station]
    if car.condition.out_of_fuel:
        _give_can_of_fuel(car, model, length_m(road))
    elif beyond_kerb_m(here, car.left_m) < 1 and len(world.cars) > 1:
        side = RIGHT if here.pit_m[LEFT] > 0 or (car.left_m < 0 <= here.pit_m[RIGHT]) else LEFT
        half_m = model.chassis.width_m / 2
        out_m = min(here.kerb_m[side] + half_m + 1, here.run_off_m[side] - half_m - 0.4)
        put_at_rest(car, model, road, world.line, car.distance_m, SIGNS[side] * out_m)
        car.timing.valid = False
    car.caution.is_cleared = True


@inline
def _give_can_of_fuel(car: Entrant, model: Model, lap_m: float) -> None:
    lap_kg = car.pit.filled_kg * lap_m / max(car.timing.progress_m, lap_m / 4)
    tank_kg = car.pit.crew.tank_kg
    add_fuel(car, model, clamp(_CAN_OF_FUEL_LAPS * lap_kg, _LEAST_CAN_SHARE * tank_kg, tank_kg))


@inline
def _begin(car: Entrant, road: Records[RoadStation], ideal_s: Floats) -> None:
    car.caution.delta_s, car.caution.ideal_s = MOST_DELTA_S, _ideal_s(car, road, ideal_s)
    car.caution.leads_driver = False


@inline
def _ideal_s(car: Entrant, road: Records[RoadStation], ideal_s: Floats) -> float:
    share = (car.distance_m - road[car.station].distance_m) / road[car.station].step_m
    return ideal_s[car.station] + share * (ideal_s[car.station + 1] - ideal_s[car.station])


@subroutine
def keep_delta(world: World, index: int, elapsed_s: float, is_judged: bool) -> None:
    """Moves a car's delta on. One that gains too much is penalised, and begins afresh."""
    car, road, ideal_s = world.cars[index], world.terrain.road, world.lanes.ideal_s
    own, now_s = car.caution, _ideal_s(car, road, ideal_s)
    covered_s, own.ideal_s = now_s - own.ideal_s, now_s
    if abs(covered_s) < 1 and not (car.pit.is_in_lane or car.timing.finish_s):  # nor at the line
        due_s = covered_s * SLOWER * world.rules[0].lap_scale
        own.delta_s = min(own.delta_s + elapsed_s - due_s, MOST_DELTA_S)
    if own.delta_s < LEAST_DELTA_S and is_judged:
        car.standing.penalty_s, own.delta_s = car.standing.penalty_s + PENALTY_S, MOST_DELTA_S


@subroutine
def run_caution(
    cars: Records[Entrant], road: Records[RoadStation], rules: Rules, by_hand: bool
) -> None:
    """Ends the caution in time. A person must by then have given back any time and any place."""
    safety_car, driver = rules.safety_car, cars[0]
    is_over = rules.tick >= safety_car.ends_tick
    is_settling = rules.tick < safety_car.began_tick + _SETTLING_TICKS
    is_judged = is_over and by_hand
    for index in range(1, len(cars)):
        other = cars[index]
        gap_m = gap_along_m(road, driver.distance_m, other.distance_m)
        is_excused = other.seen.is_hazard or other.caution.stopped_s > 0 or abs(gap_m) > _NEAR_M
        is_excused |= other.pit.is_on_asphalt or driver.pit.is_in_lane or other.timing.finish_s > 0
        if is_excused or is_settling:
            other.caution.leads_driver = False
        elif gap_m > _PASSED_M:
            other.caution.leads_driver = True
        elif other.caution.leads_driver and (gap_m < -0.9 * _NEAR_M or is_judged):
            other.caution.leads_driver = False
            driver.standing.penalty_s += PENALTY_S * (by_hand and gap_m < -_PASSED_M)
    if is_judged and driver.caution.delta_s < 0:
        driver.standing.penalty_s += PENALTY_S
    if is_over:
        safety_car.caution = VscPhase.NONE.value
    elif rules.tick >= safety_car.ends_tick - round(ENDING_S / STEP_S):
        safety_car.caution = VscPhase.ENDING.value


@inline
def delta_pull_mps2(world: World, car: Entrant) -> float:
    """Returns the acceleration with which a simulated driver keeps to its delta."""
    road, ideal_s, speed_mps = world.terrain.road, world.lanes.ideal_s, car.state.body.vx_mps
    ahead = station_ahead(road, car.station, int(max(speed_mps, 0.0) / 2))
    due_s = (ideal_s[ahead + 1] - ideal_s[ahead]) * SLOWER * world.rules[0].lap_scale
    share = 1 + clamp(0.1 * (car.caution.delta_s - _AIMED_DELTA_S), -0.3, 0.1)
    return max(2 * (share * road[ahead].step_m / due_s - speed_mps), -_MOST_SLOWING_MPS2)
