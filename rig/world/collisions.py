"""Cars against scenery and each other, and what a crash does to a car."""

import math

from rig.base.jit import inline, subroutine
from rig.base.packing import load, store
from rig.base.records import Records
from rig.world.damage import parts_lost, take_blow
from rig.world.impulses import Box, Contact, RigidBody, bounce, parting_mps, rigid_body_of, touch
from rig.world.state import Broken, Damage, Entrant
from track.scenery.kinds import Material
from track.scenery.solids import Solid, Solids, candidates
from vehicle.model import Chassis, Model
from vehicle.motion import Body
from vehicle.units import STEP_S

CAR_HEIGHT_M = 1.2
# By the speed that the car loses into the obstacle. Below the first, it only glances off.
STOPS_FROM_MPS = 12.0
ROLLS_FROM_MPS = 24.0
_LEAST_IMPACT_MPS = 0.7
_ONE_IMPACT_TICKS = 150
_ROLL_RADPS = 5.0
_CAR_ROUNDING_M = 0.12  # nearly square, so that wheels and wings touch before they overlap


@inline
def reach_m(chassis: Chassis) -> float:
    """Returns the distance from the centre of gravity to the furthest corner."""
    offset_m = abs(chassis.cg_to_front_m - chassis.cg_to_rear_m) / 2
    return math.sqrt((chassis.length_m / 2 + offset_m) ** 2 + (chassis.width_m / 2) ** 2)


@inline
def hit_scenery(car: Entrant, chassis: Chassis, solids: Solids) -> None:
    body, car_reach_m = car.state.body, reach_m(chassis)
    first, last = candidates(solids, body.x_m, body.y_m)
    for member in range(first, last):
        solid = solids.all[solids.members[member]]
        near = _within(body, solid.x_m, solid.y_m, solid.reach_m + car_reach_m)
        if near and solid.bottom_m - CAR_HEIGHT_M < car.height_m < solid.top_m:
            _hit_solid(car, chassis, solid)


@inline
def hit_each_other(cars: Records[Entrant], models: Records[Model]) -> None:
    apart_m = 0.0
    for index in range(len(models)):
        apart_m = max(apart_m, 2 * reach_m(models[index].chassis))
    for index in range(1, len(cars)):
        car = cars[index]
        for before in range(index):
            other = cars[before]
            near = _within(car.state.body, other.state.body.x_m, other.state.body.y_m, apart_m)
            if near and abs(car.overpass_m - other.overpass_m) < CAR_HEIGHT_M:
                _hit_car(car, other, models[car.model].chassis, models[other.model].chassis)


@inline
def advance_crash(car: Entrant) -> None:
    crash, body = car.crash, car.state.body
    crash.scrape_mps = 0.0 if crash.scrape_mps < 0.1 else crash.scrape_mps * 0.97
    crash.ghost_ticks = max(crash.ghost_ticks - 1, 0)
    crash.since_impact_ticks += 1
    crash.broken |= parts_lost(car.damage)  # a reset does not put a Grand Prix's wings back
    if crash.damage == Damage.ROLLED.value:
        turned_rad = min(abs(crash.roll_rad) + _ROLL_RADPS * STEP_S, math.pi)
        crash.roll_rad = math.copysign(turned_rad, crash.bearing_rad)
    elif crash.damage == Damage.STOPPING.value and abs(body.vx_mps) + abs(body.vy_mps) < 0.2:
        crash.damage = Damage.NONE.value


@inline
def _within(body: Body, x_m: float, y_m: float, distance_m: float) -> bool:
    return (body.x_m - x_m) ** 2 + (body.y_m - y_m) ** 2 < distance_m * distance_m


@inline
def _box(body: Body, chassis: Chassis, rounding_m: float) -> Box:
    ahead_m = (chassis.cg_to_front_m - chassis.cg_to_rear_m) / 2
    x_m, y_m = body.x_m + ahead_m * body.cos_yaw, body.y_m + ahead_m * body.sin_yaw
    core_m = chassis.length_m / 2 - rounding_m, chassis.width_m / 2 - rounding_m
    return Box(x_m, y_m, body.cos_yaw, body.sin_yaw, *core_m, rounding_m)


@inline
def _rigid_body(car: Entrant, chassis: Chassis) -> RigidBody:
    return rigid_body_of(car.state.body, chassis.mass_kg, chassis.yaw_inertia_kgm2)


@subroutine
def _hit_solid(car: Entrant, chassis: Chassis, solid: Solid) -> None:
    pose = solid.x_m, solid.y_m, solid.cos_yaw, solid.sin_yaw
    obstacle = Box(*pose, solid.half_length_m, solid.half_width_m, solid.rounding_m)
    at = touch(_box(car.state.body, chassis, 0.3 * chassis.width_m), obstacle)
    if at.depth_m > 0:
        rigid_body = _rigid_body(car, chassis)
        fixed = RigidBody(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
        hard = -parting_mps(rigid_body, fixed, at, at.normal_x, at.normal_y) >= STOPS_FROM_MPS
        _note_impact(car, rigid_body, fixed, at, solid.material, 1.0)
        after, _ = bounce(rigid_body, fixed, at, 0.05 if hard else 0.2, 0.7 if hard else 0.25)
        _place(car, after, at, at.depth_m)


@subroutine
def _hit_car(car: Entrant, other: Entrant, chassis: Chassis, others: Chassis) -> None:
    if car.crash.ghost_ticks or other.crash.ghost_ticks:
        for one in (car.crash, other.crash):  # a ghost turns solid only once it is clear
            one.ghost_ticks = max(one.ghost_ticks, 2) if one.ghost_ticks else 0
        return
    rounding_m = min(_CAR_ROUNDING_M, 0.3 * chassis.width_m, 0.3 * others.width_m)
    at = touch(
        _box(car.state.body, chassis, rounding_m), _box(other.state.body, others, rounding_m)
    )
    if at.depth_m > 0:
        first, second = _rigid_body(car, chassis), _rigid_body(other, others)
        facing = Contact(at.depth_m, at.x_m, at.y_m, -at.normal_x, -at.normal_y)
        share = others.mass_kg / (chassis.mass_kg + others.mass_kg)
        _note_impact(car, first, second, at, Material.CAR.value, share)
        _note_impact(other, second, first, facing, Material.CAR.value, 1 - share)
        first, second = bounce(first, second, at, 0.15, 0.2)
        _place(car, first, at, at.depth_m / 2)
        _place(other, second, facing, at.depth_m / 2)


@subroutine
def _note_impact(
    car: Entrant, rigid_body: RigidBody, other: RigidBody, at: Contact, material: int, share: float
) -> None:
    """Counts an impact and its damage. This car loses `share` of the closing speed."""
    crash, body = car.crash, car.state.body
    closing_mps = -parting_mps(rigid_body, other, at, at.normal_x, at.normal_y)
    crash.scrape_mps = abs(parting_mps(rigid_body, other, at, -at.normal_y, at.normal_x))
    ahead = -at.normal_x * body.cos_yaw - at.normal_y * body.sin_yaw
    left = at.normal_x * body.sin_yaw - at.normal_y * body.cos_yaw
    is_new = crash.since_impact_ticks > _ONE_IMPACT_TICKS or closing_mps > 2 * crash.impact_mps
    if closing_mps >= _LEAST_IMPACT_MPS and is_new:
        crash.impacts += 1
        crash.since_impact_ticks, crash.impact_mps, crash.material = 0, closing_mps, material
        if crash.damage != Damage.ROLLED.value:  # the bearing then says which way it rolls
            crash.bearing_rad = math.atan2(left, ahead)
    if closing_mps * share >= STOPS_FROM_MPS:
        crash.broken |= Broken.FRONT.value if ahead > -0.3 else Broken.REAR.value
    if closing_mps * share >= ROLLS_FROM_MPS:
        crash.damage = Damage.ROLLED.value
        crash.broken = Broken.FRONT.value | Broken.REAR.value | Broken.WHEELS.value
    elif closing_mps * share >= STOPS_FROM_MPS:
        crash.damage = max(crash.damage, Damage.STOPPING.value)
    if car.damage.counts and closing_mps > 0:
        at_m = (at.x_m - body.x_m) * body.cos_yaw + (at.y_m - body.y_m) * body.sin_yaw
        take_blow(car, closing_mps * share * ahead, closing_mps * share * left, at_m > 0)


@subroutine
def _place(car: Entrant, rigid_body: RigidBody, at: Contact, out_m: float) -> None:
    _, _, yaw_rad, cosine, sine, _, _, _ = load(Body, car.state.body)
    position_m = rigid_body.x_m + at.normal_x * out_m, rigid_body.y_m + at.normal_y * out_m
    vx_mps = rigid_body.east_mps * cosine + rigid_body.north_mps * sine
    vy_mps = rigid_body.north_mps * cosine - rigid_body.east_mps * sine
    body = Body(*position_m, yaw_rad, cosine, sine, vx_mps, vy_mps, rigid_body.yaw_rate_radps)
    store(car.state.body, body)
