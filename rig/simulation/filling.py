"""Readies cars for a run: how fast they will age, the fuel that they need, and their tyres."""

import math
from collections.abc import Iterable

import numpy as np

from rig.base.errors import notice
from rig.base.jit import jit
from rig.base.records import Records
from rig.planning.ideal_lap import ideal_lap
from rig.planning.line_ground import LineGround
from rig.world.state import Entrant, World
from track.spec import USUAL_ROAD_C, TrackSpec
from vehicle.condition import Ageing
from vehicle.model import Model
from vehicle.spec.car import VehicleSpec
from vehicle.units import AMBIENT_C, GRAVITY_MPS2
from vehicle.wear import start_condition

_SCRUB_SHARE = 0.45  # of the tyres' peak slip angle, at which a car on the limit corners
_SPARE_SHARE, _SPARE_LAPS = 0.05, 0.3


def lap_fuel_kg(model: Model, ground: LineGround) -> float:
    """Estimates the fuel for a lap, from the work that the ideal one takes."""
    _, speeds_mps, _, sideways_share = ideal_lap(model, ground)
    chassis, aero, fuel, squared = model.chassis, model.aero, model.consumables.fuel, speeds_mps**2
    gained_j = chassis.mass_kg * np.diff(squared, append=squared[-1]) / 2
    weight_n = chassis.mass_kg * GRAVITY_MPS2
    load_n = weight_n + (aero.front_downforce_kg_per_m + aero.rear_downforce_kg_per_m) * squared
    resisting_n = aero.drag_kg_per_m * squared + chassis.rolling_resistance * load_n
    slip_tan = _SCRUB_SHARE * model.front.capabilities.peak_slip_tan * sideways_share
    resisting_n += chassis.mass_kg * squared * np.abs(ground.bend_per_m) * slip_tan
    driving_j = np.maximum(gained_j + (resisting_n + weight_n * ground.up_x) * ground.step_m, 0)
    work_j = driving_j.sum() / model.gearbox.efficiency
    lap_s = (ground.step_m / np.maximum(speeds_mps, 1.0)).sum()
    return float(fuel.kg_per_j * work_j + fuel.idle_kg_per_s * lap_s)


def fuel_for(
    car: VehicleSpec, wear: float, laps: float | None, lap_kg: float
) -> tuple[float, float]:
    """Returns the fuel that a car starts with, and the scale on how fast it burns.

    A run of no set length gets a full tank. Speeding wear up burns no more than the tank holds.
    """
    if not (wear and car.burns_fuel):
        return car.start_fuel_kg, 0.0
    if car.fuel.start_kg is not None:
        return car.fuel.start_kg, wear
    tank_kg = car.fuel.tank_kg
    if laps is None:
        return tank_kg, wear
    needed_kg = lap_kg * (laps * (1 + _SPARE_SHARE) + _SPARE_LAPS)
    scale = min(wear, max(tank_kg / needed_kg, 1.0))
    return min(math.ceil(10 * scale * needed_kg) / 10, tank_kg), scale


def ageing_on(track: TrackSpec | None, car: VehicleSpec, wear: float, burn_scale: float) -> Ageing:
    """Returns how a car ages on a track, or on endless asphalt."""
    abrasiveness, road_c = (track.abrasiveness, track.temperature_c) if track else (1, USUAL_ROAD_C)
    wear_scale = wear * abrasiveness if car.tyres.own_compound else 0.0
    air_c = road_c * AMBIENT_C / USUAL_ROAD_C  # the sun warms a road by more on a warmer day
    return Ageing(float(wear_scale), float(burn_scale), road_c, air_c)


def ready_car(world: World, index: int, ageing: Ageing, fuel_kg: float, compound: int = 0) -> None:
    """Fills a car, and fits new tyres of a compound, which by default is its own."""
    _ready(world.cars, world.models, index, ageing, float(fuel_kg), compound)


@jit
def _ready(
    cars: Records[Entrant],
    models: Records[Model],
    index: int,
    ageing: Ageing,
    fuel_kg: float,
    compound: int,
) -> None:
    start_condition(cars[index].condition, models[cars[index].model], ageing, fuel_kg, compound)


def check_wear(wear: float, cars: Iterable[VehicleSpec]) -> None:
    """Tells whoever asked for wear of the keys that each car lacks for it."""
    for car in cars if wear else ():
        if not car.tyres.own_compound:
            notice(f"The {car.name} has no [tyres.compounds], so its tyres neither heat nor wear.")
        if not (car.burns_fuel or car.engine.is_electric):
            notice(f"The {car.name} has no fuel.g_per_kwh, so it burns no fuel.")
