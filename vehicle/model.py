"""A car as the step sees it: constants, in SI units, with every curve already fitted."""

import math
from typing import NamedTuple

from rig.base.jit import inline
from vehicle.aero import Aero, build_aero
from vehicle.aids import Aids, build_aids
from vehicle.brakes import Brakes, build_brakes
from vehicle.engine import Engine, build_engine
from vehicle.gearbox import Gearbox, build_gearbox
from vehicle.spec import VehicleSpec
from vehicle.tyres import Tyre, build_tyre
from vehicle.units import GRAVITY_MPS2


class Chassis(NamedTuple):
    mass_kg: float
    yaw_inertia_kgm2: float
    cg_to_front_m: float
    cg_to_rear_m: float
    transfer_kg: float  # load moved rearwards for each m/s² of acceleration
    half_track_m: float
    width_m: float
    length_m: float
    lock_rad: float
    wheel_radius_m: float
    rolling_resistance: float
    pneumatic_trail_m: float
    mechanical_trail_m: float
    # Reciprocals, as in `Tyre`
    per_kg: float
    per_kgm2: float
    per_radius_m: float


class Model(NamedTuple):
    chassis: Chassis
    aero: Aero
    engine: Engine
    gearbox: Gearbox
    front: Tyre
    rear: Tyre
    brakes: Brakes
    aids: Aids


def build_model(spec: VehicleSpec) -> Model:
    chassis, tyres = spec.chassis, spec.tyres
    weight_n_per_m = chassis.mass_kg * GRAVITY_MPS2 / chassis.wheelbase_m
    return Model(
        chassis=Chassis(
            mass_kg=chassis.mass_kg,
            yaw_inertia_kgm2=chassis.yaw_inertia_kgm2,
            cg_to_front_m=chassis.cg_to_front_m,
            cg_to_rear_m=chassis.cg_to_rear_m,
            transfer_kg=chassis.mass_kg * chassis.cg_height_m / chassis.wheelbase_m,
            half_track_m=chassis.half_track_m,
            width_m=chassis.width_m,
            length_m=chassis.length_m,
            lock_rad=math.radians(chassis.steering_lock_deg),
            wheel_radius_m=tyres.rolling_radius_m,
            rolling_resistance=tyres.rolling_resistance,
            pneumatic_trail_m=tyres.pneumatic_trail_m,
            mechanical_trail_m=tyres.mechanical_trail_m,
            per_kg=1 / chassis.mass_kg,
            per_kgm2=1 / chassis.yaw_inertia_kgm2,
            per_radius_m=1 / tyres.rolling_radius_m,
        ),
        aero=build_aero(spec.aero, chassis),
        engine=build_engine(spec.engine),
        gearbox=build_gearbox(spec.gearbox, spec.engine, tyres.rolling_radius_m),
        front=build_tyre(tyres.front, weight_n_per_m * chassis.cg_to_rear_m),
        rear=build_tyre(tyres.rear, weight_n_per_m * chassis.cg_to_front_m),
        brakes=build_brakes(spec.brakes, tyres.rolling_radius_m),
        aids=build_aids(spec.aids),
    )


@inline
def geared_top_mps(car: Model) -> float:
    return car.engine.redline_radps * car.chassis.wheel_radius_m / car.gearbox.ratios[-1]


@inline
def axle_loads_n(
    car: Model, vx_mps: float, ax_mps2: float, weight_shares: tuple[float, float] = (1.0, 1.0)
) -> tuple[float, float]:
    """Front and rear. An axle that lifts hands all its load to the other."""
    squared, (front_share, rear_share) = vx_mps * vx_mps, weight_shares
    front_n = car.front.capabilities.static_load_n * front_share
    rear_n = car.rear.capabilities.static_load_n * rear_share
    front_n += car.aero.front_downforce_kg_per_m * squared
    rear_n += car.aero.rear_downforce_kg_per_m * squared
    moved_n = min(max(car.chassis.transfer_kg * ax_mps2, -rear_n), front_n)
    return max(front_n - moved_n, 0.0), max(rear_n + moved_n, 0.0)
