"""One millisecond of the world: a pure function of its state and inputs, for every use."""

import math

from rig.base.jit import inline, jit, subroutine
from rig.base.packing import load, store
from rig.base.records import Records
from rig.world.autopilot import DECIDE_EVERY_TICKS, decide
from rig.world.channels import TICKS_PER_SAMPLE
from rig.world.collisions import advance_crash, hit_each_other, hit_scenery
from rig.world.publish import publish
from rig.world.ring_buffer import RingBuffer
from rig.world.state import Damage, Entrant, Inputs, World
from rig.world.timing import time_lap
from track.path import length_m, locate, nearest_station, wrap
from track.surfaces import beyond_kerb_m, surface_at
from vehicle.model import Model
from vehicle.state import Controls, Ground, State, rolling_state
from vehicle.step import step
from vehicle.units import STEP_S

_GHOST_TICKS = 3000
_FIELD_WAIT_S = 300.0
_SEARCH_EVERY_TICKS = 25


@jit
def advance(
    world: World, inputs: Records[Inputs], ticks: int, ring: RingBuffer, record: bool
) -> int:
    """Makes ticks until the run is over, and says how many. The last of `inputs` is held."""
    rules, radius_m = world.rules[0], world.model[0].chassis.wheel_radius_m
    for made in range(ticks):
        if rules.over:
            return made
        now = inputs[min(made, len(inputs) - 1)]
        _tick(world, now)
        if record:
            publish(ring, world.cars, now, rules.tick, radius_m)
        rules.over = rules.tick == rules.last_tick or _finished(world)
        rules.tick += 1
    return ticks


@inline
def _tick(world: World, inputs: Inputs) -> None:
    rules, cars, chassis = world.rules[0], world.cars, world.model[0].chassis
    # Once the driver has finished, the autopilot brings the car home.
    by_hand = not rules.autopilot and cars[0].timing.finish_s == 0
    for index in range(len(cars)):
        car = cars[index]
        store(car.state, load(State, car.next_state))
        car.was_reset = inputs.reset if by_hand and index == 0 else car.pilot.wants_reset
        if car.was_reset:
            reset_to_track(world, car)
        advance_crash(car)
        hit_scenery(car, chassis, world.solids)
    hit_each_other(cars, chassis)
    for index in range(len(cars)):
        car = cars[index]
        _find_on_road(world, car)
        car.pilot.controls.paddle = 0.0  # type: ignore[misc]
        if (rules.tick + index) % DECIDE_EVERY_TICKS == 0:
            _find_on_line(world, car)
            decide(world, index)  # for the driver too, where an external controller may ask
        if by_hand and index == 0:
            paddle = float(inputs.paddle)
            reverse = 1.0 if inputs.reverse else 0.0
            pedals = inputs.throttle, inputs.brake
            store(car.controls, Controls(inputs.steer_rad, *pedals, paddle, reverse))
        else:
            store(car.controls, load(Controls, car.pilot.controls))
        held = rules.tick < rules.green_tick or car.crash.damage != Damage.NONE.value
        step_car(world.model[0], car, world.grounds, held)


@inline
def step_car(model: Model, car: Entrant, grounds: Records[Ground], held: bool) -> None:
    controls = load(Controls, car.controls)
    if held:
        controls = Controls(controls.steer_rad, 0.0, 1.0, 0.0, 0.0)
    ground = load(Ground, grounds[car.surface_front]), load(Ground, grounds[car.surface_rear])
    state, readings = step(load(Model, model), load(State, car.state), controls, ground, STEP_S)
    store(car.next_state, state)
    store(car.readings, readings)


@inline
def _find_on_road(world: World, car: Entrant) -> None:
    road, body, chassis = world.road, car.state.body, world.model[0].chassis
    place = locate(road, car.station, body.x_m, body.y_m)
    off_road = beyond_kerb_m(road[place.station], place.left_m) > 0
    if off_road and world.rules[0].tick % _SEARCH_EVERY_TICKS == 0:
        # It may have crossed the grass to some other part of the circuit.
        other = locate(road, nearest_station(road, body.x_m, body.y_m), body.x_m, body.y_m)
        there = road[other.station]
        if beyond_kerb_m(there, other.left_m) < 0 and abs(there.height_m - car.height_m) < 1:
            place = other
            car.pilot.line_station = _line_station_at(world, place.station)
    time_lap(car.timing, world.rules[0], car.distance_m, place.distance_m, length_m(road))
    car.station, car.distance_m, car.left_m = place

    here, next_station = road[place.station], road[wrap(place.station + 1, len(road))]
    climb_m = (next_station.height_m - here.height_m) * (place.distance_m - here.distance_m)
    car.height_m = here.height_m + climb_m  # stations are a metre apart
    along = body.cos_yaw * here.cos_heading + body.sin_yaw * here.sin_heading
    across = body.sin_yaw * here.cos_heading - body.cos_yaw * here.sin_heading
    car.surface_front = _surface_under(world, car, chassis.cg_to_front_m, along, across)
    car.surface_rear = _surface_under(world, car, -chassis.cg_to_rear_m, along, across)
    middle_m = place.left_m + across * (chassis.cg_to_front_m - chassis.cg_to_rear_m) / 2
    reach_m = (abs(along) * chassis.width_m + abs(across) * chassis.length_m) / 2
    if beyond_kerb_m(here, middle_m) > reach_m:
        car.timing.valid = False


@inline
def _surface_under(world: World, car: Entrant, ahead_m: float, along: float, across: float) -> int:
    forward_m = ahead_m * along
    bend_m = world.road[car.station].curvature_per_m * forward_m * forward_m / 2
    there = world.road[wrap(car.station + int(forward_m), len(world.road))]
    return surface_at(there, car.left_m + ahead_m * across - bend_m)


@inline
def _find_on_line(world: World, car: Entrant) -> None:
    place = locate(world.line, car.pilot.line_station, car.state.body.x_m, car.state.body.y_m)
    car.pilot.line_station, car.pilot.left_of_line_m = place.station, place.left_m


@subroutine
def _line_station_at(world: World, road_station: int) -> int:
    nearest, least = 0, math.inf
    for index in range(len(world.line)):
        apart = abs(world.line[index].road_station - road_station)
        if apart < least:
            nearest, least = index, apart
    return nearest


@subroutine
def reset_to_track(world: World, car: Entrant) -> None:
    """At rest on the centre line, level with where it was. The discs keep their heat."""
    here, crash, pilot = world.road[car.station], car.crash, car.pilot
    yaw_rad = math.atan2(here.sin_heading, here.cos_heading)
    yaw_rad += math.tau * round((car.state.body.yaw_rad - yaw_rad) / math.tau)
    front_c, rear_c = car.state.front.disc_temp_c, car.state.rear.disc_temp_c
    x_m, y_m = here.x_m + 0.01 * here.cos_heading, here.y_m + 0.01 * here.sin_heading
    store(car.state, rolling_state(load(Model, world.model[0]), x_m, y_m, yaw_rad, 0.0))
    car.state.front.disc_temp_c, car.state.rear.disc_temp_c = front_c, rear_c  # type: ignore[misc]
    crash.damage, crash.roll_rad, crash.ghost_ticks = Damage.NONE.value, 0.0, _GHOST_TICKS
    car.jumps += 1
    car.timing.valid = False
    pilot.line_station = _line_station_at(world, car.station)
    pilot.wants_reset, pilot.waiting_s, pilot.best_progress_m = False, 0.0, car.timing.progress_m


@inline
def _finished(world: World) -> bool:
    rules, finish_s = world.rules[0], world.cars[0].timing.finish_s
    if finish_s and rules.wait_for_field and rules.tick * STEP_S < finish_s + _FIELD_WAIT_S:
        for index in range(len(world.cars)):
            if not world.cars[index].timing.finish_s:
                return False
        return rules.tick % TICKS_PER_SAMPLE == 0  # so that the last finish is sampled
    return finish_s > 0
