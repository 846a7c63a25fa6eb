"""The constants of what a car uses up: fuel and tyres. The step itself never reads them."""

import math
from typing import NamedTuple

from rig.base.jit import inline
from vehicle.spec.car import VehicleSpec
from vehicle.spec.tyres import TyresSpec
from vehicle.spec.wear import TreadSpec

SOFT, MEDIUM, HARD, INTERMEDIATE, WET = 1, 2, 3, 4, 5
COMPOUNDS = {"SOFT": SOFT, "MEDIUM": MEDIUM, "HARD": HARD, "INTERMEDIATE": INTERMEDIATE, "WET": WET}
COMPOUND_NAMES = {number: name for name, number in COMPOUNDS.items()}


class Fuel(NamedTuple):
    start_kg: float  # that the model's mass includes
    filled_kg: float  # with which it starts a run of no set length, if it burns any
    kg_per_j: float
    idle_kg_per_s: float


class Tread(NamedTuple):
    """One tyre of an axle."""

    area_m2: float
    wear_per_m2: float  # one over the area, or less for a tread that lasts longer
    surface_k_per_j: float
    core_k_per_j: float
    conduction_w_per_k: float
    cooling_w_per_k: float
    airflow_w_per_k_per_mps: float


class Compound(NamedTuple):
    """Its grips are shares of the model's, which has the friction of the car's own compound."""

    number: float  # as in `COMPOUNDS`, or 0 for the tyres of a car that lists none
    grip: float
    damp_grip: float
    wet_grip: float
    best_temp_c: float
    per_window_k: float
    blanket_c: float
    wear_m2_per_j: float
    worn_loss: float


class Consumables(NamedTuple):
    fuel: Fuel
    front: Tread
    rear: Tread
    own: Compound  # which the car starts on
    soft: Compound  # each of these is the car's own again, if it has no such compound
    medium: Compound
    hard: Compound
    intermediate: Compound
    wet: Compound


_NO_BLANKET_C = -273.0
_UNLISTED = Compound(0.0, 1.0, 0.8, 0.65, 0.0, 0.0, _NO_BLANKET_C, 0.0, 0.0)


def build_consumables(spec: VehicleSpec) -> Consumables:
    fuel, tyres, tread = spec.fuel, spec.tyres, spec.tyres.tread
    own = _compound(tyres, tyres.own_compound) if tyres.own_compound else _UNLISTED
    round_m = math.tau * tyres.rolling_radius_m
    return Consumables(
        Fuel(
            start_kg=spec.start_fuel_kg,
            filled_kg=fuel.tank_kg if fuel.start_kg is None else fuel.start_kg,
            kg_per_j=0.0 if spec.engine.is_electric else fuel.g_per_kwh / 3.6e9,
            idle_kg_per_s=fuel.idle_kg_per_h / 3600,
        ),
        _tread(tread, round_m * tread.front_width_m, 1.0),
        _tread(tread, round_m * tread.rear_width_m, tread.rear_life_scale),
        own,
        *(_compound(tyres, name) if listed else own for name, listed in tyres.compounds),
    )


def _tread(spec: TreadSpec, area_m2: float, life_scale: float) -> Tread:
    return Tread(
        area_m2=area_m2,
        wear_per_m2=1 / (area_m2 * life_scale),
        surface_k_per_j=1 / (1000 * spec.surface_kj_per_m2k * area_m2),
        core_k_per_j=1 / (1000 * spec.core_kj_per_m2k * area_m2),
        conduction_w_per_k=spec.conduction_w_per_m2k * area_m2,
        cooling_w_per_k=spec.cooling_w_per_m2k * area_m2,
        airflow_w_per_k_per_mps=spec.airflow_w_per_m2k_per_mps * area_m2,
    )


def _compound(tyres: TyresSpec, name: str) -> Compound:
    spec, own_grip = getattr(tyres.compounds, name), tyres.own_grip
    return Compound(
        number=float(COMPOUNDS[name.upper()]),
        grip=spec.grip / own_grip,
        damp_grip=spec.damp_grip / own_grip,
        wet_grip=spec.wet_grip / own_grip,
        best_temp_c=spec.best_temp_c,
        per_window_k=1 / spec.window_c,
        blanket_c=_NO_BLANKET_C if spec.blanket_c is None else spec.blanket_c,
        wear_m2_per_j=1e-6 / spec.life_mj_per_m2,
        worn_loss=spec.worn_loss,
    )


@inline
def compound_of(parts: Consumables, number: int) -> Compound:
    """Returns a compound, or the car's own if it lists no such one."""
    if number == SOFT:
        return parts.soft
    if number == MEDIUM:
        return parts.medium
    if number == HARD:
        return parts.hard
    if number == INTERMEDIATE:
        return parts.intermediate
    return parts.wet if number == WET else parts.own


@inline
def grip_on_water(compound: Compound, wetness: float) -> float:
    """Returns a new tyre's grip at its best temperature, from dry at 0 to the most water at 1."""
    damp, flooded = min(2 * wetness, 1.0), max(2 * wetness - 1, 0.0)
    grip = compound.grip + damp * (compound.damp_grip - compound.grip)
    return grip + flooded * (compound.wet_grip - compound.damp_grip)
