"""Asks the terrain what is under a car and each of its wheels, for the next step."""

from rig.base.jit import clamp, inline, settle
from rig.base.packing import store
from rig.base.records import Records
from rig.world.state import Entrant, Ride
from track.path import wrap
from track.stations import LEFT, RIGHT, RoadStation
from track.surfaces import ASPHALT
from track.terrain import Terrain, bump_across, ground_at, shape_at
from vehicle.model import Chassis
from vehicle.road_contact import Bumps, Tilt, WheelSurface, in_plan, tilt_on
from vehicle.units import GRAVITY_MPS2, STEP_S

# The road's normal is differenced over a tick. These keep a jump in position from being a blow.
_MOST_TURN_RADPS, _SMOOTHING_S = 3.0, 0.01
# A car whose file has no suspension rides bumps on this one. Any tyre rounds off a step.
_RIDE_RADPS, _RIDE_DAMPING, _TYRE_S = 18.0, 0.35, 0.012


@inline
def touch_ground(car: Entrant, chassis: Chassis, is_sprung: bool, terrain: Terrain) -> None:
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
        share = past_m / here.step_m
        car.height_m, slope_ahead, slope_left = shape_at(here, after, share, car.left_m)
        _follow_shape(car, here, after, share, slope_ahead, slope_left)
    car.road.front.weight_share = car.road.rear.weight_share = car.ride.weight_share  # type: ignore[misc]

    along = body.cos_yaw * here.cos_heading + body.sin_yaw * here.sin_heading
    across = body.sin_yaw * here.cos_heading - body.cos_yaw * here.sin_heading
    clear_m = min(here.edge_m[LEFT] - car.left_m, here.edge_m[RIGHT] + car.left_m)
    reach_m = chassis.half_track_m + abs(across) * chassis.length_m + 0.3
    is_clear = len(terrain.patches) == 0 and clear_m > reach_m
    if is_clear:
        _all_on_asphalt(car, terrain)
        if terrain.is_smooth:
            return
    for axle in range(2):
        ahead_m = -chassis.cg_to_rear_m if axle else chassis.cg_to_front_m
        ground = car.road.rear if axle else car.road.front
        station, on_m, left_m = _beside_centre(car, road, past_m, ahead_m * along, ahead_m * across)
        arm_m = chassis.half_track_m * along
        if is_clear:
            middle_m, tilt = bump_across(road, station, on_m, left_m)
            left_bump_m, right_bump_m = middle_m + tilt * arm_m, middle_m - tilt * arm_m
        else:
            skew_m = chassis.half_track_m * across
            left = ground_at(terrain, station, on_m - skew_m, left_m + arm_m)
            right = ground_at(terrain, station, on_m + skew_m, left_m - arm_m)
            store(ground.left, WheelSurface(left.grip, left.drag, left.drag_per_mps))
            store(ground.right, WheelSurface(right.grip, right.drag, right.drag_per_mps))
            car.wheel_surfaces[2 * axle] = left.surface  # type: ignore[index]
            car.wheel_surfaces[2 * axle + 1] = right.surface  # type: ignore[index]
            middle = ground_at(terrain, station, on_m, left_m).surface
            car.surface_front, car.surface_rear = (
                (car.surface_front, middle) if axle else (middle, 0)
            )
            left_bump_m, right_bump_m = left.bump_m, right.bump_m
        if not terrain.is_smooth:
            bumps = _rolled_over(ground.bumps, left_bump_m, right_bump_m)
            store(ground.bumps, bumps)
            if not is_sprung:
                up_mps2 = _ride_bump(car.ride, 2 * axle, bumps.left_m, bumps.left_mps)
                up_mps2 += _ride_bump(car.ride, 2 * axle + 1, bumps.right_m, bumps.right_mps)
                ground.weight_share += up_mps2 * (0.5 / GRAVITY_MPS2)  # type: ignore[misc]


@inline
def lose_grip(car: Entrant, front_share: float, rear_share: float) -> None:
    """For this tick alone, since `touch_ground` finds the grip afresh on each."""
    for ground, share in ((car.road.front, front_share), (car.road.rear, rear_share)):
        ground.left.grip *= 1 - share  # type: ignore[misc]
        ground.right.grip *= 1 - share  # type: ignore[misc]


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
def _beside_centre(
    car: Entrant, road: Records[RoadStation], past_m: float, forward_m: float, aside_m: float
) -> tuple[int, float, float]:
    """The station of a point that is given from the car's centre, and its place from there."""
    bend_m = road[car.station].curvature_per_m * forward_m * forward_m / 2
    whole = int(past_m + forward_m + 32) - 32  # stations are a metre apart
    return (
        wrap(car.station + whole, len(road)),
        past_m + forward_m - whole,
        car.left_m + aside_m - bend_m,
    )


@inline
def _follow_shape(
    car: Entrant,
    here: RoadStation,
    after: RoadStation,
    share: float,
    slope_ahead: float,
    slope_left: float,
) -> None:
    """The road's normal n turns under the car, and to follow it takes −v·dn/dt."""
    body, ride = car.state.body, car.ride
    cosine = here.cos_heading + (after.cos_heading - here.cos_heading) * share
    sine = here.sin_heading + (after.sin_heading - here.sin_heading) * share
    east = slope_ahead * cosine - slope_left * sine
    north = slope_ahead * sine + slope_left * cosine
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
def _rolled_over(wheels: Bumps, left_m: float, right_m: float) -> Bumps:
    left_mps, right_mps = (
        (left_m - wheels.left_m) * (1 / _TYRE_S),
        (right_m - wheels.right_m) * (1 / _TYRE_S),
    )
    return Bumps(
        settle(wheels.left_m + left_mps * STEP_S),
        settle(wheels.right_m + right_mps * STEP_S),
        left_mps,
        right_mps,
    )


@inline
def _ride_bump(ride: Ride, wheel: int, wheel_m: float, wheel_mps: float) -> float:
    """Returns the upward acceleration of the body over that wheel."""
    spring_mps2 = _RIDE_RADPS**2 * (wheel_m - ride.corner_m[wheel])
    up_mps2 = spring_mps2 + 2 * _RIDE_DAMPING * _RIDE_RADPS * (wheel_mps - ride.corner_mps[wheel])
    ride.corner_mps[wheel] = settle(ride.corner_mps[wheel] + up_mps2 * STEP_S)  # type: ignore[index]
    ride.corner_m[wheel] = settle(ride.corner_m[wheel] + ride.corner_mps[wheel] * STEP_S)  # type: ignore[index]
    return up_mps2
