"""The part of a tick that only a field of cars needs. It is compiled when there first is one."""

import functools

from rig.base.jit import c_address, inline
from rig.base.packing import store
from rig.base.records import zeros
from rig.drivers.autopilot import is_deciding
from rig.drivers.lane_keeping import clear_road
from rig.drivers.lead_car import look_ahead
from rig.drivers.mistakes import draw_luck, mistake, racing_style
from rig.drivers.racecraft import race
from rig.drivers.style import no_mistake
from rig.drivers.traffic import show_to_others
from rig.world.channels import TICKS_PER_SAMPLE
from rig.world.state import Entrant, Inputs, RivalOrder, Style, World, empty_world
from rig.world.stewards import rank
from vehicle.units import STEP_S

_AWAY_TICKS = 2500  # a car that is still on the grid then is a hazard


@functools.cache
def racing_address() -> int:
    return c_address(_race_field, empty_world(), zeros(Inputs, 1)[0])


def _race_field(world: World, inputs: Inputs) -> None:
    rules = world.rules[0]
    look_ahead(world.cars, world.models, world.terrain.road)
    for index in range(len(world.cars)):
        if inputs.rival_order == RivalOrder.PACE.value and index < 2:  # these two do not race
            store(world.cars[index].pilot.traffic, clear_road())
            _drive_as_the_autopilot(world.cars[index])
        elif is_deciding(rules, index):
            _look_round(world, index, inputs.rival_order if index == 1 else RivalOrder.NONE.value)
    if rules.tick % TICKS_PER_SAMPLE == 0:
        rank(world.cars, world.terrain.road, world.lanes.ideal_s, rules, rules.tick * STEP_S)


@inline
def _look_round(world: World, index: int, order: int) -> None:
    """Notes what the others leave a driver who is about to decide, and any mistake of its own."""
    car, line, lanes, rules = world.cars[index], world.line, world.lanes, world.rules[0]
    plan_mps, is_racing = world.planned_mps[car.model], rules.tick > rules.green_tick + _AWAY_TICKS
    show_to_others(car, world.models[car.model], line, lanes, plan_mps, is_racing)
    traffic = race(world.cars, index, world.models, line, lanes, plan_mps, rules, order)
    store(car.pilot.traffic, traffic)
    if order:
        _drive_as_the_autopilot(car)
    else:
        draw_luck(car, lanes)
        store(car.pilot.mistake, mistake(car, lanes, rules))
        store(car.pilot.style, racing_style(car, lanes))


@inline
def _drive_as_the_autopilot(car: Entrant) -> None:
    store(car.pilot.mistake, no_mistake())
    store(car.pilot.style, Style(0.0, 0.0, 0.0, 0.0))
