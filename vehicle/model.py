"""A car as the step sees it: constants, in SI units, with every curve already fitted."""

import math
from typing import Any, NamedTuple, cast, get_type_hints

import numpy as np
from numpy.typing import NDArray

from rig.base.jit import inline, select_at_compile_time
from rig.base.packing import load, load_lane
from rig.base.records import Floats, Records, all_zero, zeros
from vehicle.curves.aero_map import AeroMap, build_aero_map
from vehicle.curves.tyre_law import are_plain
from vehicle.parts.actuators import Actuators, build_actuators
from vehicle.parts.aero import Aero, build_aero
from vehicle.parts.aids import Aids, build_aids
from vehicle.parts.brakes import Brakes, build_brakes
from vehicle.parts.consumables import Consumables, build_consumables
from vehicle.parts.differential import Differential, build_differential
from vehicle.parts.drivetrain import Drivetrain, build_drivetrain, curve_torque_nm, within_power_nm
from vehicle.parts.engine import Engine, build_engine, polynomial_torque_nm
from vehicle.parts.gearbox import Gearbox, build_gearbox
from vehicle.parts.geometry import AxleGeometry, build_geometry
from vehicle.parts.manual import Manual, build_manual
from vehicle.parts.motors import WheelMotors
from vehicle.parts.suspension import Suspension, build_suspension
from vehicle.parts.tyres import Tyre, build_tyre
from vehicle.spec.car import VehicleSpec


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


class Detail(NamedTuple):
    """What only some cars need. Every field is 0 for a car that does not."""

    drivetrain: Drivetrain
    actuators: Actuators
    lost_to_drs: Aero
    drs: float  # 1 on its button, 2 for automatic
    stability_control: float


class Sides(NamedTuple):
    """What only a car with a track width has. Every field is 0 for a bicycle."""

    half_track_m: float
    suspension: Suspension
    aero_map: AeroMap
    front: AxleGeometry
    rear: AxleGeometry
    front_differential: Differential
    rear_differential: Differential
    motors: WheelMotors


class Model(NamedTuple):
    chassis: Chassis
    aero: Aero
    engine: Engine
    gearbox: Gearbox
    front: Tyre
    rear: Tyre
    brakes: Brakes
    aids: Aids
    detail: Detail
    sides: Sides
    manual: Manual
    consumables: Consumables


class CarKind(NamedTuple):
    """Says which parts of a model to compile for: each is True, or else None.

    numba drops a branch that asks whether an argument is None before it compiles anything, so a car
    pays for no part that it lacks, in compiling or in running.
    """

    has_detail: bool | None
    has_sides: bool | None
    has_wheel_motors: bool | None
    is_manual: bool | None = None


PLAIN, BICYCLE = CarKind(None, None, None), CarKind(True, None, None)
FOUR_WHEELS, FOUR_MOTORS = CarKind(True, True, None), CarKind(True, True, True)
MANUAL_BICYCLE, MANUAL_FOUR_WHEELS = (
    CarKind(True, None, None, True),
    CarKind(True, True, None, True),
)
KINDS = PLAIN, BICYCLE, FOUR_WHEELS, FOUR_MOTORS, MANUAL_BICYCLE, MANUAL_FOUR_WHEELS


def _variant(name: str, declaration: type, **changed: Any) -> Any:
    return cast(Any, NamedTuple)(name, (get_type_hints(declaration) | changed).items())


_GearedSides = _variant("_GearedSides", Sides, motors=None)
_Stepped = _variant("_Stepped", Model, consumables=None)
_ManualGeared = _variant("_ManualGeared", _Stepped, sides=_GearedSides)
_ManualBicycle = _variant("_ManualBicycle", _Stepped, sides=None)
_Motors = _variant("_Motors", _Stepped, manual=None)
_Geared = _variant("_Geared", _ManualGeared, manual=None)
_Bicycle = _variant("_Bicycle", _ManualBicycle, manual=None)
_Plain = _variant("_Plain", _Bicycle, detail=None)


def kind_numbers(models: Records[Model]) -> NDArray[np.int64]:
    """Returns, for each car, the first of `KINDS` that leaves out nothing of its model."""
    numbers = _automatic_kind_numbers(models)
    has_sides = numbers >= KINDS.index(FOUR_WHEELS)
    by_hand = np.where(has_sides, KINDS.index(MANUAL_FOUR_WHEELS), KINDS.index(MANUAL_BICYCLE))
    return np.where(models["manual"]["top_gear"] > 0, by_hand, numbers)


def _automatic_kind_numbers(models: Records[Model]) -> NDArray[np.int64]:
    blank = zeros(Model, 1)
    is_plain = are_plain(models["front"]["law"]) & are_plain(models["rear"]["law"])
    is_plain &= models["detail"] == blank["detail"]
    sides, no_sides = models["sides"], blank["sides"]
    return np.select(
        [sides["motors"] != no_sides["motors"], sides != no_sides, ~is_plain], [3, 2, 1]
    )


def shared_kind(models: Records[Model]) -> CarKind:
    """Returns the kind that serves these cars as automatics. All or none must be bicycles."""
    numbers = _automatic_kind_numbers(models)
    if numbers.min() < KINDS.index(FOUR_WHEELS) <= numbers.max():
        raise ValueError("bicycles cannot share vector lanes with cars of four wheels")
    return KINDS[numbers.max()]


@inline
def _declaration(kind: CarKind) -> Any:
    bicycle = select_at_compile_time(kind.has_detail, _Plain, _Bicycle)
    four_wheels = select_at_compile_time(kind.has_wheel_motors, _Geared, _Motors)
    automatic = select_at_compile_time(kind.has_sides, bicycle, four_wheels)
    manual = select_at_compile_time(kind.has_sides, _ManualBicycle, _ManualGeared)
    return select_at_compile_time(kind.is_manual, automatic, manual)


@inline
def load_model(record: Model, kind: CarKind) -> Model:
    return load(_declaration(kind), record)


@inline
def load_model_lane(block: Floats, lane: int, kind: CarKind) -> Model:
    return load_lane(_declaration(kind), block, lane)


def build_model(spec: VehicleSpec, air_density_share: float = 1.0) -> Model:
    """Works out a car's constants, in air of this share of the density that its file gives.

    A sweep passes arrays for some keys, so nothing that this calls may branch on their values.
    """
    (front_n, rear_n), spec = spec.chassis.static_loads_n, spec.fuelled()
    chassis, tyres, box, drs = spec.chassis, spec.tyres, spec.gearbox, spec.aero.drs
    front_fuel_n, rear_fuel_n = (
        chassis.static_loads_n[0] - front_n,
        chassis.static_loads_n[1] - rear_n,
    )
    motor_kgm2 = spec.engine.inertia_kgm2 if spec.engine.is_electric else 0.0
    motor_kgm2 = motor_kgm2 * (box.ratios[0] * box.differential_ratio) ** 2
    aero = build_aero(spec.aero, chassis, air_density_share)
    opened = build_aero(spec.aero, chassis, air_density_share, drs_open=True)
    engine, grip = build_engine(spec.engine, air_density_share), tyres.own_grip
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
        aero=aero,
        engine=engine,
        gearbox=build_gearbox(spec.gearbox, spec.engine, tyres.rolling_radius_m),
        front=build_tyre(tyres.front, front_n, motor_kgm2 * box.front_share, front_fuel_n, grip),
        rear=build_tyre(tyres.rear, rear_n, motor_kgm2 * (1 - box.front_share), rear_fuel_n, grip),
        brakes=build_brakes(spec.brakes, tyres.rolling_radius_m, front_n + rear_n),
        aids=build_aids(spec.aids),
        detail=Detail(
            drivetrain=build_drivetrain(spec, air_density_share),
            actuators=build_actuators(spec.actuators),
            lost_to_drs=Aero(*(shut - open_ for shut, open_ in zip(aero, opened))),
            drs=1.0 + drs.automatic if drs else 0.0,
            stability_control=float(spec.aids.stability_control),
        ),
        sides=all_zero(Sides) if chassis.track_width_m is None else _build_sides(spec),
        manual=build_manual(spec, engine),
        consumables=build_consumables(spec),
    )


def _build_sides(spec: VehicleSpec) -> Sides:
    chassis, geometry, engine, springs = spec.chassis, spec.geometry, spec.engine, spec.suspension
    ackermann = geometry.ackermann * chassis.half_track_m / chassis.wheelbase_m
    heights_m = (springs.front_ride_height_m, springs.rear_ride_height_m) if springs else (0, 0)
    share = spec.gearbox.front_share
    motors = WheelMotors(1.0, share / 2, (1 - share) / 2, engine.torque_vectoring)
    return Sides(
        half_track_m=chassis.half_track_m,
        suspension=build_suspension(spec),
        aero_map=build_aero_map(spec.aero.ride_height_table, *heights_m),
        front=build_geometry(geometry.front, spec.tyres.front, ackermann),
        rear=build_geometry(geometry.rear, spec.tyres.rear, 0.0),
        front_differential=build_differential(
            spec.differential.front, spec.differential_kind("front")
        ),
        rear_differential=build_differential(
            spec.differential.rear, spec.differential_kind("rear")
        ),
        motors=motors if engine.has_wheel_motors else all_zero(WheelMotors),
    )


@inline
def full_torque_nm(engine: Engine, detail: Detail | None, speed_radps: float) -> float:
    if detail is None:
        return polynomial_torque_nm(engine, speed_radps)
    curve_nm = curve_torque_nm(engine, detail.drivetrain, speed_radps)
    return within_power_nm(detail.drivetrain, curve_nm, speed_radps)


@inline
def geared_top_mps(car: Model) -> float:
    return car.engine.redline_radps * car.chassis.wheel_radius_m / car.gearbox.ratios[-1]


@inline
def axle_loads_n(
    car: Model, vx_mps: float, ax_mps2: float, weight_shares: tuple[float, float] = (1.0, 1.0)
) -> tuple[float, float]:
    return loads_under_n(car, car.aero, vx_mps, ax_mps2, weight_shares)


@inline
def loads_under_n(
    car: Model, aero: Aero, vx_mps: float, ax_mps2: float, weight_shares: tuple[float, float]
) -> tuple[float, float]:
    """Returns the front and rear loads. An axle that lifts hands all its load to the other."""
    squared, (front_share, rear_share) = vx_mps * vx_mps, weight_shares
    front_n = car.front.capabilities.static_load_n * front_share
    rear_n = car.rear.capabilities.static_load_n * rear_share
    front_n += aero.front_downforce_kg_per_m * squared
    rear_n += aero.rear_downforce_kg_per_m * squared
    moved_n = min(max(car.chassis.transfer_kg * ax_mps2, -rear_n), front_n)
    return max(front_n - moved_n, 0.0), max(rear_n + moved_n, 0.0)
