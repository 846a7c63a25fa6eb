"""The step of one car, compiled once for each kind of car and called by its address."""

import functools
from collections.abc import Callable

from rig.base.jit import c_address, inline, promise_separate_records
from rig.base.packing import load, store
from rig.base.records import zeros
from vehicle.condition import CarCondition, for_the_step, next_energy_and_calm
from vehicle.model import KINDS, CarKind, Model, load_model
from vehicle.road_contact import RoadContact
from vehicle.stages.shifting import select_gear
from vehicle.state import AT_REST, RELEASED, Controls, Readings, State
from vehicle.step import step_in_gear
from vehicle.units import STEP_S


def _step_for(kind: CarKind) -> Callable[..., None]:
    def step_car(
        model: Model,
        state: State,
        controls: Controls,
        road: RoadContact,
        condition: CarCondition,
        next_state: State,
        readings: Readings,
    ) -> None:
        """Writes the next state and the readings, and moves the condition on."""
        promise_separate_records()
        car, before = load_model(model, kind), _load_state(state, kind.has_detail)
        asked, now = load(Controls, controls), for_the_step(condition)
        gear = select_gear(car, model.gearbox, before, asked, now.calm_s, STEP_S)
        after, acted = step_in_gear(car, before, asked, gear, load(RoadContact, road), now, STEP_S)
        store(next_state, after)
        store(readings, acted)
        condition.energy_j, condition.calm_s = next_energy_and_calm(now, asked, acted, STEP_S)

    return step_car


@inline
def _load_state(record: State, has_detail: bool | None) -> State:
    """Loads a state. What a plain car leaves at 0 need not be carried through its step."""
    state = load(State, record)
    return State(*state[:-2], AT_REST, RELEASED) if has_detail is None else state


@functools.cache
def step_address(kind_number: int) -> int:
    """Returns the address of a C function of pointers to records, which holds in this process."""
    records = Model, State, Controls, RoadContact, CarCondition, State, Readings
    return c_address(_step_for(KINDS[kind_number]), *(zeros(one, 1)[0] for one in records))
