"""Asks the terrain what is under a car and each of its wheels, for the next step."""

from rig.base.jit import clamp, inline, settle
from rig.base.packing import store
from rig.world.state import Entrant, Ride
from track.path import wrap
from track.stations import LEFT, RIGHT, RoadStation
from track.surfaces import ASPHALT
from track.terrain import GroundPoint, Terrain, ground_at
from vehicle.model import Chassis
from vehicle.road_contact import Tilt, WheelSurface, in_plan, tilt_on
from vehicle.units import GRAVITY_MPS2, STEP_S

# The road's normal is differenced over a tick. These keep a jump in position from being a blow.
_MOST_TURN_RADPS, _SMOOTHING_S = 3.0, 0.01
# Each corner of the body rides bumps on a spring and a damper, and the tyre rounds off steps.
_RIDE_RADPS, _RIDE_DAMPING, _TYRE_S = 18.0, 0.35, 0.012


@inline
def touch_ground(car: Entrant, chassis: Chassis, terrain: Terrain) -> None:
    road, body = terrain.road, car.state.body
    here, after = road[car.station], road[wrap(car.station + 1, len(road))]
    past_m = car.distance_m - here.distance_m
    car.overpass_m = here.overpass_m
    car.ride.lift_tan = (
        (after.height_m - here.height_m) / here.step_m - here.grade if here.overpass_m else 0.0
    )
    if terrain.is_flat:
        car.height_m = here.height_m + (after.height_m - here.height_m) * past_m
    else:
        under = ground_at(terrain, car.station, past_m, car.left_m)
        car.height_m = under.height_m
        _follow_shape(car, here, after, past_m / here.step_m, under)
    car.road.front.weight_share = car.road.rear.weight_share = car.ride.weight_share  # type: ignore[misc]

    along = body.cos_yaw * here.cos_heading + body.sin_yaw * here.sin_heading
    across = body.sin_yaw * here.cos_heading - body.cos_yaw * here.sin_heading
    clear_m = min(here.edge_m[LEFT] - car.left_m, here.edge_m[RIGHT] + car.left_m)
    reach_m = chassis.half_track_m + abs(across) * chassis.length_m + 0.3
    if terrain.is_smooth and len(terrain.patches) == 0 and clear_m > reach_m:
        _all_on_asphalt(car, terrain)
        return
    for axle in range(2):
        ahead_m = -chassis.cg_to_rear_m if axle else chassis.cg_to_front_m
        ground = car.road.rear if axle else car.road.front
        middle = _under(terrain, car, past_m, ahead_m * along, ahead_m * across).surface
        car.surface_front, car.surface_rear = (car.surface_front, middle) if axle else (middle, 0)
        for side in range(2):
            left_m = -chassis.half_track_m if side else chassis.half_track_m
            forward_m, aside_m = (
                ahead_m * along - left_m * across,
                ahead_m * across + left_m * along,
            )
            point = _under(terrain, car, past_m, forward_m, aside_m)
            car.wheel_surfaces[2 * axle + side] = point.surface  # type: ignore[index]
            surface = WheelSurface(point.grip, point.drag, point.drag_per_mps)
            store(ground.right if side else ground.left, surface)
            if not terrain.is_smooth:
                pressed_mps2 = _ride_bump(car.ride, 2 * axle + side, point.bump_m)
                ground.weight_share += pressed_mps2 * (0.5 / GRAVITY_MPS2)  # type: ignore[misc]


@inline
def _all_on_asphalt(car: Entrant, terrain: Terrain) -> None:
    grip = terrain.surfaces[ASPHALT]
    for ground in (car.road.front, car.road.rear):
        store(ground.left, WheelSurface(grip.grip, grip.drag, grip.drag_per_mps))
        store(ground.right, WheelSurface(grip.grip, grip.drag, grip.drag_per_mps))
    car.surface_front = car.surface_rear = ASPHALT
    for wheel in range(4):
        car.wheel_surfaces[wheel] = ASPHALT  # type: ignore[index]


@inline
def _under(
    terrain: Terrain, car: Entrant, past_m: float, forward_m: float, aside_m: float
) -> GroundPoint:
    """At a point that is given from the car's centre, along the road and to its left."""
    bend_m = terrain.road[car.station].curvature_per_m * forward_m * forward_m / 2
    whole = int(past_m + forward_m + 32) - 32  # stations are a metre apart
    station = wrap(car.station + whole, len(terrain.road))
    return ground_at(terrain, station, past_m + forward_m - whole, car.left_m + aside_m - bend_m)


@inline
def _follow_shape(
    car: Entrant, here: RoadStation, after: RoadStation, share: float, under: GroundPoint
) -> None:
    """The road's normal n turns under the car, and to follow it takes −v·dn/dt."""
    body, ride = car.state.body, car.ride
    cosine = here.cos_heading + (after.cos_heading - here.cos_heading) * share
    sine = here.sin_heading + (after.sin_heading - here.sin_heading) * share
    east = under.slope_ahead * cosine - under.slope_left * sine
    north = under.slope_ahead * sine + under.slope_left * cosine
    tilt = tilt_on(
        east * body.cos_yaw + north * body.sin_yaw, north * body.cos_yaw - east * body.sin_yaw
    )

    was_east, was_north, was_up = ride.normal[0], ride.normal[1], ride.normal[2]
    ride.normal[0] = -east * tilt.up_z  # type: ignore[index]
    ride.normal[1] = -north * tilt.up_z  # type: ignore[index]
    ride.normal[2] = tilt.up_z  # type: ignore[index]
    if was_up:
        to_east, to_north, to_up = (
            ride.normal[0] - was_east,
            ride.normal[1] - was_north,
            tilt.up_z - was_up,
        )
        ahead = to_east * body.cos_yaw + to_north * body.sin_yaw
        left = to_north * body.cos_yaw - to_east * body.sin_yaw
        y_ahead, y_left = in_plan(tilt, 0.0, 1.0)
        pitched_rad = ahead * tilt.cos_pitch + to_up * tilt.up_x
        rolled_rad = -(ahead * y_ahead + left * y_left + to_up * tilt.up_y)
        ride.pitch_rate_radps = _smoothed_rate(ride.pitch_rate_radps, pitched_rad)
        ride.roll_rate_radps = _smoothed_rate(ride.roll_rate_radps, rolled_rad)
    rising_mps2 = ride.roll_rate_radps * body.vy_mps - ride.pitch_rate_radps * body.vx_mps
    ride.weight_share = tilt.up_z + rising_mps2 * (1 / GRAVITY_MPS2)
    store(
        car.road.tilt, Tilt(tilt.up_x, tilt.up_y, tilt.up_z, tilt.cos_pitch, ride.pitch_rate_radps)
    )


@inline
def _smoothed_rate(rate_radps: float, turned_rad: float) -> float:
    now_radps = clamp(turned_rad * (1 / STEP_S), -_MOST_TURN_RADPS, _MOST_TURN_RADPS)
    return rate_radps + (now_radps - rate_radps) * (STEP_S / _SMOOTHING_S)


@inline
def _ride_bump(ride: Ride, wheel: int, bump_m: float) -> float:
    """Returns the upward acceleration of the body over that wheel."""
    wheel_mps = (bump_m - ride.wheel_m[wheel]) * (1 / _TYRE_S)
    spring_mps2 = _RIDE_RADPS**2 * (ride.wheel_m[wheel] - ride.corner_m[wheel])
    up_mps2 = spring_mps2 + 2 * _RIDE_DAMPING * _RIDE_RADPS * (wheel_mps - ride.corner_mps[wheel])
    ride.wheel_m[wheel] = settle(ride.wheel_m[wheel] + wheel_mps * STEP_S)  # type: ignore[index]
    ride.corner_mps[wheel] = settle(ride.corner_mps[wheel] + up_mps2 * STEP_S)  # type: ignore[index]
    ride.corner_m[wheel] = settle(ride.corner_m[wheel] + ride.corner_mps[wheel] * STEP_S)  # type: ignore[index]
    return up_mps2
