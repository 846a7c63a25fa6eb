"""A stop: what the driver asks for, and what the crew does with a car in its box."""

import math

from rig.base.jit import inline, subroutine
from rig.base.packing import load, store
from rig.base.records import Records
from rig.world.damage import repair, repair_s
from rig.world.pit_state import KEEP_TYRES, PitButton, PitLayout, Refuel
from rig.world.state import Entrant
from track.path import length_m
from track.stations import RoadStation
from vehicle.model import Model
from vehicle.parts.consumables import WET
from vehicle.state import Controls
from vehicle.wear import fit_tyres, has_compound, set_fuel

BOX_REACH_M = 3.0  # along the lane and across it
FUELLING_KG_PER_S = 9.0
UNEXPECTED_S = 2.0  # for a crew that was not called to come out
_AT_REST_MPS = 0.4


@inline
def find_by_lane(car: Entrant, layout: PitLayout, road: Records[RoadStation]) -> None:
    """Notes where a car is from the lane's entry, and which lap a stop there would end."""
    pit, lap_m = car.pit, length_m(road)
    onward_m = (car.distance_m - layout.entry_m) % lap_m
    pit.along_m = onward_m if onward_m < layout.merged_m + 10 else onward_m - lap_m
    is_by = onward_m < layout.wall_m[0] + 5 or (pit.is_in_lane and not pit.is_served)
    pit.to_entry_m = 0.0 if is_by else lap_m - onward_m
    entry_progress_m = car.timing.progress_m - onward_m + (0.0 if is_by else lap_m)
    # From the entry's own place, so that rounding cannot go now one way and now the other
    next_lap = round((entry_progress_m - layout.entry_m) / lap_m) + (layout.entry_m > lap_m / 2)
    if next_lap != pit.next_lap:
        pit.next_lap, pit.choices.call = next_lap, max(pit.choices.call, 0)


@subroutine
def press_buttons(car: Entrant, model: Model, buttons: int) -> None:
    """Steps through the driver's choices. They are fixed once the crew is at work."""
    pit, choices = car.pit, car.pit.choices
    if pit.service_s > 0:
        return
    if buttons & PitButton.BOX.value:
        choices.call = -1 if pit.is_called else 1
    if buttons & PitButton.TYRES.value:
        choices.has_chosen_tyres, choices.compound = True, _next_tyres(model, pit.ready.compound)
    if buttons & PitButton.FUEL.value:
        choices.refuel = (choices.refuel + 1) % 3
    if buttons & PitButton.REPAIR.value:
        choices.overrules_repairs = not choices.overrules_repairs
    get_ready(car)


@inline
def _next_tyres(model: Model, compound: int) -> int:
    for number in range(compound + 1, WET + 1):
        if has_compound(model, number):
            return number
    return KEEP_TYRES


@subroutine
def get_ready(car: Entrant) -> None:
    """Sets what the crew has ready: the advice, except where the driver has chosen otherwise."""
    pit = car.pit
    advised, choices, ready = pit.advice.service, pit.choices, pit.ready
    is_due = 0 < pit.advice.lap <= pit.next_lap
    pit.is_called = (choices.call > 0 or (is_due and not choices.call)) and not car.timing.finish_s
    ready.compound = choices.compound if choices.has_chosen_tyres else advised.compound
    ready.repairs = advised.repairs != choices.overrules_repairs and repair_s(car) > 0
    room_kg = max(pit.crew.tank_kg - car.condition.fuel_kg, 0.0)
    ready.fuel_kg = min(advised.fuel_kg, room_kg)
    if choices.refuel != Refuel.AS_NEEDED.value:
        ready.fuel_kg = room_kg if choices.refuel == Refuel.FULL.value else 0.0


@inline
def to_box_m(car: Entrant) -> float:
    return car.pit.crew.box_m - car.pit.along_m


@inline
def is_in_line_with_box(car: Entrant) -> bool:
    return abs(car.left_m - car.pit.crew.box_left_m) < BOX_REACH_M


@subroutine
def limit_controls(car: Entrant) -> None:
    """Works out the controls that act in place of a person's, which are recorded as they were."""
    held, pit = car.held_controls, car.pit
    store(held, load(Controls, car.controls))
    held.throttle = min(held.throttle, pit.most_throttle)  # type: ignore[misc]
    held.brake = max(held.brake, pit.least_brake)  # type: ignore[misc]
    held.clutch = max(held.clutch, pit.least_clutch)  # type: ignore[misc]


@subroutine
def serve(car: Entrant, model: Model, elapsed_s: float) -> None:
    """Sets the crew to work on a car that has stopped in its box, and lets it go afterwards."""
    pit, body = car.pit, car.state.body
    if not pit.is_in_lane:
        pit.is_served, pit.service_s, pit.was_expected = False, 0.0, pit.is_called
    elif pit.service_s > 0:
        pit.service_s = max(pit.service_s - elapsed_s, 0.0)
        if not pit.service_s:
            _finish(car, model)
    elif not pit.is_served and math.hypot(body.vx_mps, body.vy_mps) < _AT_REST_MPS:
        is_in_box = abs(to_box_m(car)) < BOX_REACH_M and is_in_line_with_box(car)
        if is_in_box and not car.timing.finish_s:
            pit.service_s = max(service_s(car), elapsed_s) + UNEXPECTED_S * (not pit.was_expected)


@inline
def service_s(car: Entrant) -> float:
    """Returns how long the work that is ready takes. Its parts go on at once."""
    ready = car.pit.ready
    tyres_s = 0.0 if ready.compound == KEEP_TYRES else car.pit.crew.tyre_change_s
    return max(tyres_s, ready.fuel_kg / FUELLING_KG_PER_S, repair_s(car) if ready.repairs else 0.0)


@inline
def _finish(car: Entrant, model: Model) -> None:
    pit, choices = car.pit, car.pit.choices
    if pit.ready.compound != KEEP_TYRES:
        fit_tyres(car.condition, model, pit.ready.compound)
        pit.tyres_fitted_lap, pit.tyres_fitted_m = pit.next_lap, car.timing.progress_m
        pit.spared_m = 0.0
        pit.tyre_changes += pit.next_lap > 0
    if pit.ready.fuel_kg:
        add_fuel(car, model, pit.ready.fuel_kg)
    if pit.ready.repairs:
        repair(car)
    pit.stops, pit.is_served, pit.advice.lap = pit.stops + 1, True, 0
    choices.call = choices.refuel = 0
    choices.has_chosen_tyres = choices.overrules_repairs = False


@inline
def add_fuel(car: Entrant, model: Model, fuel_kg: float) -> None:
    set_fuel(car.condition, model, car.condition.fuel_kg + fuel_kg)
    car.pit.filled_kg += fuel_kg
