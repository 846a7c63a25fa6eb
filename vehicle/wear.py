"""Burns a car's fuel and wears its tyres, and renews both. It all works on records."""

from rig.base.jit import inline, subroutine
from rig.base.packing import load, store
from vehicle.condition import Ageing, CarCondition, TyreSet
from vehicle.model import Model
from vehicle.parts.consumables import (
    INTERMEDIATE,
    WET,
    Compound,
    Tread,
    compound_of,
    grip_on_water,
)
from vehicle.parts.tread import TyreCondition, TyreSetting, next_tyre, tyre_grip_share, work_of
from vehicle.parts.tyres import Slip, TyreForce
from vehicle.per_wheel import PerWheel
from vehicle.state import AxleReadings, Readings, WheelReadings
from vehicle.units import STEP_S

AGE_EVERY_TICKS = 10
_AGE_S = AGE_EVERY_TICKS * STEP_S


@inline
def has_compound(model: Model, compound: int) -> bool:
    return compound_of(model.consumables, compound).number == compound


@inline
def compound_for(model: Model, wetness: float) -> int:
    """Returns the car's own compound, or a treaded one that grips better on that much water."""
    parts = model.consumables
    best = parts.own
    for number in (INTERMEDIATE, WET):
        treaded = compound_of(parts, number)
        if grip_on_water(treaded, wetness) > grip_on_water(best, wetness):
            best = treaded
    return int(best.number)


@inline
def fit_tyres(condition: CarCondition, model: Model, compound: int) -> None:
    """Fits a new set, from its blankets. Where nothing ages, it is at its best temperature."""
    fitted, ageing = load(Compound, compound_of(model.consumables, compound)), condition.ageing
    temp_c = max(fitted.blanket_c, ageing.air_c)
    if fitted.number and not ageing.wear_scale:
        temp_c = fitted.best_temp_c
    new = TyreCondition(temp_c, temp_c, 0.0, 0.0)
    condition.compound = fitted.number
    _keep(condition, fitted, TyreSet(new, new, new, new))


@inline
def start_condition(
    condition: CarCondition, model: Model, ageing: Ageing, fuel_kg: float, compound: int
) -> None:
    """Fills a car whose condition is all zeros, and fits its tyres."""
    store(condition.ageing, ageing)
    set_fuel(condition, model, fuel_kg)
    fit_tyres(condition, model, compound)


@inline
def set_fuel(condition: CarCondition, model: Model, fuel_kg: float) -> None:
    condition.fuel_kg = fuel_kg
    condition.mass_gained = (fuel_kg - model.consumables.fuel.start_kg) * model.chassis.per_kg
    condition.out_of_fuel = 1.0 if fuel_kg <= 0 < condition.ageing.burn_scale else 0.0


@subroutine
def age(condition: CarCondition, model: Model, forward_mps: float, acted: Readings) -> None:
    """Moves fuel, heat and wear on by `AGE_EVERY_TICKS`, and works out the grip that is left."""
    fitted = compound_of(model.consumables, int(condition.compound))
    age_on(load(Compound, fitted), condition, model, forward_mps, acted)


@inline
def age_on(
    compound: Compound, condition: CarCondition, model: Model, forward_mps: float, acted: Readings
) -> None:
    """Does as `age` does, for a caller that knows the compound already."""
    parts, ageing = model.consumables, load(Ageing, condition.ageing)
    if ageing.burn_scale:
        _burn(condition, model, acted.clutch.is_stalled)
    tyres = load(TyreSet, condition.tyres)
    if ageing.wear_scale:
        front, rear = load(Tread, parts.front), load(Tread, parts.rear)
        place = TyreSetting(ageing.wear_scale, ageing.road_c, ageing.air_c, condition.wetness)
        shared = compound, place, forward_mps, model.chassis.rolling_resistance
        tyres = TyreSet(
            _aged(front, tyres.front_left, acted.front.left, acted.front, *shared),
            _aged(front, tyres.front_right, acted.front.right, acted.front, *shared),
            _aged(rear, tyres.rear_left, acted.rear.left, acted.rear, *shared),
            _aged(rear, tyres.rear_right, acted.rear.right, acted.rear, *shared),
        )
    _keep(condition, compound, tyres)


@inline
def needs_ageing(condition: CarCondition) -> bool:
    """Says whether `age` could change anything. Grip that water took must also come back."""
    ageing = condition.ageing
    is_ageing = ageing.wear_scale != 0 or ageing.burn_scale != 0
    return is_ageing or condition.wetness != 0 or condition.grip_faded.front_left != 0


@inline
def _burn(condition: CarCondition, model: Model, is_stalled: float) -> None:
    fuel = model.consumables.fuel
    burnt_kg = fuel.kg_per_j * (condition.energy_j - condition.paid_j)
    burnt_kg += fuel.idle_kg_per_s * _AGE_S * (1 - is_stalled)
    condition.paid_j = condition.energy_j
    set_fuel(condition, model, max(condition.fuel_kg - condition.ageing.burn_scale * burnt_kg, 0.0))


@inline
def _aged(
    tread: Tread,
    tyre: TyreCondition,
    wheel: WheelReadings,
    axle: AxleReadings,
    compound: Compound,
    place: TyreSetting,
    forward_mps: float,
    rolling_resistance: float,
) -> TyreCondition:
    force = TyreForce(wheel.forward_n, wheel.left_n, 0.0, axle.combined_slip_squared)
    work = work_of(force, load(Slip, wheel.slip), wheel.load_n * rolling_resistance, forward_mps)
    return next_tyre(tread, compound, tyre, work, place, _AGE_S)


@inline
def _keep(condition: CarCondition, compound: Compound, tyres: TyreSet) -> None:
    """Stores a set of tyres, and the grip that they have lost."""
    wetness = condition.wetness
    faded = PerWheel(
        1 - tyre_grip_share(compound, tyres[0], wetness),
        1 - tyre_grip_share(compound, tyres[1], wetness),
        1 - tyre_grip_share(compound, tyres[2], wetness),
        1 - tyre_grip_share(compound, tyres[3], wetness),
    )
    store(condition.tyres, tyres)
    store(condition.grip_faded, faded)
