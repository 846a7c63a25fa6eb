"""The part of a tick that makes stops and runs the virtual safety car, compiled on first need."""

import functools
import math

from rig.base.jit import c_address, inline
from rig.base.records import zeros
from rig.drivers.autopilot import is_deciding
from rig.drivers.car_control import pedals
from rig.drivers.lane_keeping import DECISION_S
from rig.drivers.pit_calls import advise, note_water
from rig.drivers.pit_driving import choose_route, drive_route, is_out_of_traffic, work_limiter
from rig.world.pit_stops import find_by_lane, get_ready, press_buttons, serve
from rig.world.safety_car import delta_pull_mps2, keep_delta, run_caution, watch_car
from rig.world.state import Entrant, Inputs, World, empty_world
from rig.world.stewards import follows_inputs, note_pit_speed
from track.path import length_m

_ADVISE_DRIVER_EVERY_TICKS = 2000
_GHOST_TICKS = 20  # until its next turn


@inline
def has_pitting(world: World) -> bool:
    return len(world.pits.layout) > 0 or world.rules[0].safety_car.is_on_call


@functools.cache
def pitting_address() -> int:
    return c_address(_run_pits, empty_world(), zeros(Inputs, 1)[0])


def _run_pits(world: World, inputs: Inputs) -> None:
    cars, rules = world.cars, world.rules[0]
    if inputs.pit_buttons and len(world.pits.layout):
        press_buttons(cars[0], world.models[cars[0].model], inputs.pit_buttons)
    for index in range(len(cars)):
        if is_deciding(rules, index):
            _take_turn(world, index)
    if rules.safety_car.caution and is_deciding(rules, 0):
        run_caution(cars, world.terrain.road, rules, follows_inputs(cars[0]))


@inline
def _take_turn(world: World, index: int) -> None:
    """Follows the autopilot's decision for a car, and overrules it where a stop or a delta must."""
    car, safety_car, most_mps2 = world.cars[index], world.rules[0].safety_car, math.inf
    if safety_car.is_on_call:
        watch_car(world, index, DECISION_S)
    if index and car.timing.finish_s:  # or it could run dry in the way of those who still race
        car.condition.ageing.burn_scale = 0.0  # type: ignore[misc]
    if safety_car.caution:
        keep_delta(world, index, DECISION_S, follows_inputs(car))
        most_mps2 = delta_pull_mps2(world, car)
    if len(world.pits.layout):
        _make_stop(world, index)
    if car.pit.is_on_route:
        traffic_mps2 = car.pilot.traffic.most_mps2 if len(world.cars) > 1 else math.inf
        drive_route(world, index, min(most_mps2, traffic_mps2))
    elif safety_car.caution:
        throttle, brake = pedals(world.models[car.model], car, most_mps2, 0.0)
        controls = car.pilot.controls
        controls.throttle = min(controls.throttle, throttle)  # type: ignore[misc]
        controls.brake = max(controls.brake, brake)  # type: ignore[misc]
    if car.caution.is_cleared or (len(world.pits.layout) and _is_in_pits(world, car)):
        car.crash.ghost_ticks = max(car.crash.ghost_ticks, _GHOST_TICKS)


@inline
def _make_stop(world: World, index: int) -> None:
    car, layout, rules = world.cars[index], world.pits.layout[0], world.rules[0]
    model, pit, road = world.models[car.model], car.pit, world.terrain.road
    find_by_lane(car, layout, road)
    note_water(car, DECISION_S)
    is_last_chance = layout.approach_m - 20 < pit.along_m < 0 and pit.advised_for_lap < pit.next_lap
    is_told = index == 0 and rules.tick % _ADVISE_DRIVER_EVERY_TICKS == 0
    is_committed = pit.is_on_route and not pit.to_entry_m > -layout.approach_m
    if is_last_chance or (is_told and not is_committed):
        advise(world.cars, index, model, layout, rules, length_m(road))
        pit.advised_for_lap = pit.next_lap if is_last_chance else pit.advised_for_lap
    if (index == 0 or is_last_chance or pit.is_called) and not pit.service_s:
        get_ready(car)
    serve(car, model, DECISION_S)
    choose_route(car, layout, world.pits.route)
    pit.is_limited = False
    if follows_inputs(car):
        work_limiter(car, model, layout, road[car.station])
        note_pit_speed(car, rules, road[car.station].pit_limit_mps)


@inline
def _is_in_pits(world: World, car: Entrant) -> bool:
    """Says whether others pass through a car. They queue for it, but the lane can never block."""
    is_steered_in = car.pit.is_on_route and is_out_of_traffic(car, world.pits.layout[0])
    return car.pit.is_in_lane or (is_steered_in and not follows_inputs(car))
