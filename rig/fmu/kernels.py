"""The three functions that become C: starting a car, a tick, and reading its channels."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rig.base.jit import inline, promise_separate_records
from rig.base.packing import load, load_by_name, store
from rig.fmu.host_road import (
    FLAT,
    HostRoad,
    Plane,
    follow_road,
    has_slopes,
    lowered,
    wheel_offsets_m,
)
from rig.world.ride import LEVEL, AxleRide, Shape, follow_slope, ride_bumps
from rig.world.state import Ride
from rig.world.vehicle_channels import write_motion, write_workings
from track.spec import USUAL_ROAD_C
from vehicle.condition import Ageing, CarCondition, for_the_step, next_energy_and_calm
from vehicle.model import PLAIN, CarKind, Model, load_model
from vehicle.parts.aero import drs_after
from vehicle.parts.consumables import Compound, Fuel
from vehicle.per_wheel import PerWheel
from vehicle.road_contact import Ground, RoadContact, WheelSurface
from vehicle.state import Controls, Readings, State, rolling_state
from vehicle.step import step
from vehicle.units import AMBIENT_C, STEP_S
from vehicle.wear import AGE_EVERY_TICKS, age_on, needs_ageing, start_condition


class StartParameters(NamedTuple):
    speed_mps: float
    start_x_m: float
    start_y_m: float
    start_yaw_rad: float
    wear: float


class WheelPlaces(NamedTuple):
    x_m: PerWheel
    y_m: PerWheel


class HostedCar:
    """All that changes about a car. Its names are `Entrant`'s, so the same code gives channels."""

    tick: float
    held_paddle: float
    ticks_to_ageing: float
    state: State
    controls: Controls
    condition: CarCondition
    readings: Readings
    height_m: float
    road: RoadContact
    ride: Ride
    plane: Plane


def start_car(model: Model, start: StartParameters, car: HostedCar) -> None:
    """Rolls a car whose record is all zeros."""
    promise_separate_records()
    pose = start.start_x_m, start.start_y_m, start.start_yaw_rad, start.speed_mps
    store(car.state, rolling_state(load_model(model, PLAIN), *pose))
    fuel, own = load(Fuel, model.consumables.fuel), model.consumables.own
    burn_scale = start.wear if fuel.kg_per_j else 0.0
    ageing = Ageing(start.wear if own.number else 0.0, burn_scale, USUAL_ROAD_C, AMBIENT_C)
    fuel_kg = fuel.filled_kg if burn_scale else fuel.start_kg
    start_condition(car.condition, model, ageing, fuel_kg, 0)
    store(car.ride.shape, LEVEL)
    car.road.tilt.up_z = car.road.tilt.cos_pitch = 1.0  # type: ignore[misc]
    car.road.front.weight_share = car.road.rear.weight_share = 1.0  # type: ignore[misc]


def tick_for(kind: CarKind) -> Callable[..., None]:
    def tick_car(model: Model, inputs: Any, road: HostRoad, car: HostedCar) -> None:
        promise_separate_records()
        _take_controls(car, inputs, model.detail.drs)
        _meet_road(car, model, load(HostRoad, road))
        asked, now = load(Controls, car.controls), for_the_step(car.condition)
        before, contact = load(State, car.state), _paved(load(RoadContact, car.road))
        after, acted = step(load_model(model, kind), before, asked, contact, now, STEP_S)
        store(car.state, after)
        store(car.readings, acted)
        counted = next_energy_and_calm(now, asked, acted, STEP_S)
        car.condition.energy_j, car.condition.calm_s = counted
        if needs_ageing(car.condition):
            _age(car, model, before.body.vx_mps)
        car.tick += 1

    return tick_car


def read_car(model: Model, car: Any, row: Any, wheels: WheelPlaces) -> None:
    promise_separate_records()
    write_motion(row, car, model.chassis)
    write_workings(row, car, car.state, model.chassis)
    row.time_s, body = car.tick / round(1 / STEP_S), car.state.body
    x_m, y_m = wheel_offsets_m(model.chassis, body)
    store(wheels, WheelPlaces(_moved(x_m, body.x_m), _moved(y_m, body.y_m)))


@inline
def _age(car: HostedCar, model: Model, forward_mps: float) -> None:
    if car.ticks_to_ageing == 0:
        own = load(Compound, model.consumables.own)
        age_on(own, car.condition, model, forward_mps, car.readings)
        car.ticks_to_ageing = AGE_EVERY_TICKS
    car.ticks_to_ageing -= 1


@inline
def _moved(places_m: PerWheel, by_m: float) -> PerWheel:
    return PerWheel(places_m[0] + by_m, places_m[1] + by_m, places_m[2] + by_m, places_m[3] + by_m)


@inline
def _take_controls(car: HostedCar, inputs: Any, drs_kind: float) -> None:
    """Takes the inputs. A host holds them, so a paddle shifts only as it is pulled."""
    controls, is_asked = car.controls, inputs.drs_button > 0
    was_open = controls.drs > 0
    store(controls, load_by_name(Controls, inputs))
    if inputs.paddle == car.held_paddle:
        controls.paddle = 0.0  # type: ignore[misc]
    car.held_paddle = inputs.paddle
    if is_asked:
        drs = drs_after(drs_kind, was_open, is_asked, controls.throttle, controls.brake)
        controls.drs = drs  # type: ignore[misc]


@inline
def _meet_road(car: HostedCar, model: Model, road: HostRoad) -> None:
    front, rear, ride = car.road.front, car.road.rear, car.ride
    front.left.grip, front.right.grip, rear.left.grip, rear.right.grip = road.grip  # type: ignore[misc]
    if not (ride.shape.normal[2] or road.height_m != FLAT or has_slopes(road)):
        return  # it has been level so far

    body, is_sprung = car.state.body, model.sides.suspension.is_sprung > 0
    before, is_first = load(Plane, car.plane), car.tick == 0
    plane, lifted_m = follow_road(before, road, model.chassis, body, car.road.tilt.up_z, is_first)
    shape, tilt = follow_slope(load(Shape, ride.shape), body, plane.slope_x, plane.slope_y)
    ahead, behind = load(AxleRide, ride.front), load(AxleRide, ride.rear)
    ahead = ride_bumps(lowered(ahead, lifted_m), plane.bumps_m[0], plane.bumps_m[1], is_sprung)
    behind = ride_bumps(lowered(behind, lifted_m), plane.bumps_m[2], plane.bumps_m[3], is_sprung)
    if is_sprung:
        car.state.attitude.heave_m -= lifted_m  # type: ignore[misc]

    car.height_m = plane.height_m
    store(car.plane, plane)
    store(ride.shape, shape)
    store(car.road.tilt, tilt)
    store(ride.front, ahead)
    store(ride.rear, behind)
    store(front.bumps, ahead.bumps)
    store(rear.bumps, behind.bumps)
    front.weight_share = shape.weight_share + ahead.more_weight_share  # type: ignore[misc]
    rear.weight_share = shape.weight_share + behind.more_weight_share  # type: ignore[misc]


@inline
def _paved(road: RoadContact) -> RoadContact:
    """Returns the road with constant drags of 0, so that a loose surface's work is left out."""
    return RoadContact(_paved_axle(road.front), _paved_axle(road.rear), road.tilt)


@inline
def _paved_axle(ground: Ground) -> Ground:
    left, right = (
        WheelSurface(ground.left.grip, 0.0, 0.0),
        WheelSurface(ground.right.grip, 0.0, 0.0),
    )
    return Ground(left, right, ground.weight_share, ground.bumps)
