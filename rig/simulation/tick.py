"""One millisecond of the world: a pure function of its state and inputs, for every use."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from rig.base.jit import call_c, entry_point, inline, jit
from rig.base.packing import load, load_by_name, store
from rig.base.records import Records
from rig.drivers.autopilot import decide, is_deciding
from rig.drivers.lead_car import take_orders
from rig.simulation.pitting import has_pitting, pitting_address
from rig.simulation.racing import racing_address
from rig.world.channels import TICKS_PER_SAMPLE
from rig.world.collisions import advance_crash, hit_each_other, hit_scenery
from rig.world.cones import hit_cones
from rig.world.ground import touch_ground
from rig.world.on_track import find_on_line, find_on_road, reset_to_track
from rig.world.pit_stops import limit_controls
from rig.world.publish import publish
from rig.world.ring_buffer import RingBuffer
from rig.world.road_ends import hold_if_staged, mind_the_ends
from rig.world.state import Damage, Entrant, Inputs, Rules, World
from rig.world.stewards import follows_inputs, is_held_on_grid
from rig.world.surroundings import meet_surroundings
from track.path import is_loop
from vehicle.entry_point import step_address
from vehicle.parts.aero import drs_after
from vehicle.per_wheel import per_axle
from vehicle.state import Controls, State, controls_of
from vehicle.units import STEP_S
from vehicle.wear import AGE_EVERY_TICKS, age, needs_ageing

_FIELD_WAIT_S = 300.0
_STRANDED_MPS = 0.5

Addresses = Any  # in this process, of each model's step, then of `pitting` and of `racing`


def advance(
    world: World, inputs: Records[Inputs], ticks: int, ring: RingBuffer, record: bool
) -> int:
    """Makes ticks until the run is over, and says how many. The last of `inputs` is held."""
    return _advance(compile_parts(world), world, inputs, ticks, ring, record)


def unchecked_advance(
    world: World, inputs: Records[Inputs], ring: RingBuffer
) -> Callable[..., int]:
    """Returns an `advance` that is quicker to call, for these cars and arguments of these types."""
    parts = compile_parts(world)
    return functools.partial(entry_point(_advance, parts, world, inputs, 1, ring, True), parts)


def compile_parts(world: World) -> Addresses:
    """Compiles or loads the parts of the tick that differ between worlds."""
    return _addresses(bool(has_pitting(world)), len(world.cars) > 1, *world.kinds.tolist())


@functools.cache
def _addresses(has_stops: bool, has_rivals: bool, *kinds: int) -> Addresses:
    of_races = pitting_address() if has_stops else 0, racing_address() if has_rivals else 0
    return np.array([*map(step_address, kinds), *of_races], np.uintp)


@jit
def _advance(
    parts: Addresses,
    world: World,
    inputs: Records[Inputs],
    ticks: int,
    ring: RingBuffer,
    record: bool,
) -> int:
    rules = world.rules[0]
    for made in range(ticks):
        if rules.over or world.cars[0].timing.progress_m > rules.stop_progress_m:
            return made
        now = inputs[min(made, len(inputs) - 1)]
        _tick(parts, world, now)
        if record:
            publish(ring, world.cars, world.models, now, rules)
        rules.over = rules.tick == rules.last_tick or _finished(rules, world.cars)
        rules.tick += 1
    return ticks


@inline
def _tick(parts: Addresses, world: World, inputs: Inputs) -> None:
    cars, is_on_road = world.cars, len(world.terrain.road) > 0  # endless asphalt has no stations
    _take_up_states(cars)
    _lose_grip(cars[0], inputs)
    if is_on_road:
        take_orders(cars, inputs)
        _collide(world, inputs)
        _meet_road(world)
        meet_surroundings(world)
        if len(world.cones):
            _meet_cones(world)
        _race(parts, world, inputs)
        _decide(world)
        if has_pitting(world):
            call_c(parts[-2], (world, inputs))
    for index in range(len(cars)):
        _take_controls(world, cars[index], inputs)
        _step(parts, world, cars[index])
        if (world.rules[0].tick + index) % AGE_EVERY_TICKS == 0:
            _age(world, cars[index])


@inline
def _take_up_states(cars: Records[Entrant]) -> None:
    for index in range(len(cars)):
        store(cars[index].state, load(State, cars[index].next_state))


@inline
def _lose_grip(car: Entrant, inputs: Inputs) -> None:
    store(car.condition.grip_lost, per_axle(inputs.grip_loss_front, inputs.grip_loss_rear))


@inline
def _collide(world: World, inputs: Inputs) -> None:
    for index in range(len(world.cars)):
        car = world.cars[index]
        car.was_reset = inputs.reset if follows_inputs(car) else car.pilot.wants_reset
        if car.was_reset:
            reset_to_track(car, world.models[car.model], world.terrain.road, world.line)
        advance_crash(car)
        if not is_loop(world.terrain.road):
            mind_the_ends(
                car, world.models[car.model], world.terrain.road, world.line, world.rules[0]
            )
        hit_scenery(car, world.models[car.model].chassis, world.solids)
    hit_each_other(world.cars, world.models)


@inline
def _meet_road(world: World) -> None:
    for index in range(len(world.cars)):
        car, rules = world.cars[index], world.rules[0]
        chassis, springs = world.models[car.model].chassis, world.models[car.model].sides.suspension
        pose = find_on_road(car, chassis, world.terrain.road, world.line, rules)
        touch_ground(car, chassis, pose, springs.is_sprung > 0, world.terrain)
        if is_deciding(rules, index):
            find_on_line(car, world.line)


@inline
def _meet_cones(world: World) -> None:
    world.rules[0].fallen_cone = 0
    for index in range(len(world.cars)):
        car = world.cars[index]
        hit_cones(car, world.models[car.model].chassis, world.cones, world.rules[0])


@inline
def _race(parts: Addresses, world: World, inputs: Inputs) -> None:
    if len(world.cars) > 1:
        call_c(parts[-1], (world, inputs))


@inline
def _decide(world: World) -> None:
    """Lets the autopilots decide. The driver's does too, since a controller may consult it."""
    cars, rules = world.cars, world.rules[0]
    for index in range(len(cars)):
        cars[index].pilot.controls.paddle = 0.0  # type: ignore[misc]
        if is_deciding(rules, index):
            plan_mps = world.planned_mps[cars[index].model]
            decide(cars, index, world.models, world.line, world.lanes, plan_mps, rules)


@inline
def _take_controls(world: World, car: Entrant, inputs: Inputs) -> None:
    controls, road, kind = car.controls, world.terrain.road, world.models[car.model].detail.drs
    was_open, is_asked = controls.drs > 0, inputs.drs_button or not follows_inputs(car)
    if follows_inputs(car):
        store(controls, load_by_name(Controls, inputs))
    else:
        store(controls, load(Controls, car.pilot.controls))
        controls.automatic = 1.0  # type: ignore[misc]
    if kind and (road[car.station].allows_drs if len(road) else is_asked):
        drs = drs_after(kind, was_open, is_asked, controls.throttle, controls.brake)
        controls.drs = drs  # type: ignore[misc]


@inline
def _step(parts: Addresses, world: World, car: Entrant) -> None:
    """Steps a car, with its brakes on if it is on the grid, in its box or wrecked."""
    controls, is_waiting = car.controls, is_held_on_grid(car, world.rules[0])
    is_waiting |= car.pit.service_s > 0
    if is_waiting or car.crash.damage != Damage.NONE.value:
        store(car.held_controls, _held(car, is_waiting and follows_inputs(car)))
        controls = car.held_controls
    elif car.pit.is_limited:
        limit_controls(car)
        controls = car.held_controls
    model, after = world.models[car.model], (car.next_state, car.readings)
    call_c(parts[car.model], (model, car.state, controls, car.road, car.condition) + after)
    hold_if_staged(car)


@inline
def _age(world: World, car: Entrant) -> None:
    if needs_ageing(car.condition):
        age(car.condition, world.models[car.model], car.state.body.vx_mps, car.readings)


@inline
def _held(car: Entrant, may_rev: bool) -> Controls:
    """Returns the controls of a car that is held. A manual gearbox is still its driver's."""
    asked, is_manual = car.controls, car.state.lever.is_known
    return controls_of(
        steer_rad=asked.steer_rad,
        throttle=asked.throttle if may_rev else 0.0,
        brake=1.0,
        clutch=1.0 if may_rev else asked.clutch,
        paddle=asked.paddle if is_manual else 0.0,
        reverse=asked.reverse if is_manual else 0.0,
        gear_lever=asked.gear_lever,
        starter=asked.starter,
        automatic=asked.automatic,
    )


@inline
def _is_stranded(car: Entrant) -> bool:
    is_dry = car.condition.out_of_fuel > 0 and not car.pit.is_in_lane  # where its crew can push it
    return is_dry and abs(car.state.body.vx_mps) < _STRANDED_MPS


@inline
def _finished(rules: Rules, cars: Records[Entrant]) -> bool:
    finish_s, waits = cars[0].timing.finish_s, rules.wait_for_field
    if rules.laps and not finish_s and _is_stranded(cars[0]):
        return rules.tick % TICKS_PER_SAMPLE == 0
    if finish_s and waits and rules.tick * STEP_S < finish_s + _FIELD_WAIT_S:
        for index in range(len(cars)):
            if not cars[index].timing.finish_s:
                return False
    # A race ends on a sample, so that the last finish is recorded.
    return finish_s > 0 and (rules.tick % TICKS_PER_SAMPLE == 0 or not waits)
