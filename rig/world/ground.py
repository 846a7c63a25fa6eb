"""Asks the terrain what is under a car and each of its wheels, for the next step."""

from rig.base.jit import inline
from rig.base.packing import store
from rig.base.records import Records
from rig.world.ride import BodyCorner, Shape, follow_shape, ride_bump, rolled_over
from rig.world.state import Entrant, Ride
from track.path import wrap
from track.stations import LEFT, RIGHT, RoadStation
from track.surfaces import ASPHALT
from track.terrain import Terrain, bump_across, ground_at, shape_at
from vehicle.model import Chassis
from vehicle.road_contact import WheelSurface
from vehicle.units import GRAVITY_MPS2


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
            bumps = rolled_over(ground.bumps, left_bump_m, right_bump_m)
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
    ride = car.ride
    normal = ride.normal[0], ride.normal[1], ride.normal[2]
    before = Shape(normal, ride.pitch_rate_radps, ride.roll_rate_radps, ride.weight_share)
    now, tilt = follow_shape(before, car.state.body, here, after, share, slope_ahead, slope_left)
    normal, ride.pitch_rate_radps, ride.roll_rate_radps, ride.weight_share = now
    ride.normal[0], ride.normal[1], ride.normal[2] = normal  # type: ignore[index]
    store(car.road.tilt, tilt)


@inline
def _ride_bump(ride: Ride, wheel: int, wheel_m: float, wheel_mps: float) -> float:
    before = BodyCorner(ride.corner_m[wheel], ride.corner_mps[wheel])
    corner, up_mps2 = ride_bump(before, wheel_m, wheel_mps)
    ride.corner_m[wheel], ride.corner_mps[wheel] = corner  # type: ignore[index]
    return up_mps2
