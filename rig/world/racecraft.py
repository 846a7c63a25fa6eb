"""How a simulated driver treats other cars: it follows, pulls out to pass, and leaves room."""

import math

from rig.base.jit import clamp, inline
from rig.base.records import Records
from rig.world.collisions import CAR_HEIGHT_M
from rig.world.state import Entrant
from track.path import length_m, wrap
from track.racing_line import LineStation
from track.stations import LEFT, RIGHT
from vehicle.model import Model

_SIDE_GAP_M, _NOSE_GAP_M = 0.9, 2.0
_HEADWAY_S = 0.12
_CLOSING_MPS2 = 7.0  # the braking, over and above the other car's, that it counts on
_LANE_CHANGE_MPS = 2.5


@inline
def choose_lane(
    cars: Records[Entrant],
    index: int,
    models: Records[Model],
    line: Records[LineStation],
    dt_s: float,
) -> float:
    """Moves the pilot's lane, and returns the speed that the traffic allows."""
    car = cars[index]
    chassis = models[car.model].chassis
    pilot = car.pilot
    speed_mps = car.state.body.vx_mps
    lap_m = length_m(line)
    room_left_m = room_right_m = math.inf
    for look in range(5):
        ahead = wrap(pilot.line_station + int(look * 0.22 * max(speed_mps, 0.0)), len(line))
        room_left_m = min(room_left_m, line[ahead].room_m[LEFT])
        room_right_m = min(room_right_m, line[ahead].room_m[RIGHT])

    high_m, low_m, allowed_mps = room_left_m, -room_right_m, math.inf
    wish_m, nearest_m, side = 0.0, math.inf, 0
    for other_index in range(len(cars)):
        other = cars[other_index]
        gap_m = line[other.pilot.line_station].distance_m - line[pilot.line_station].distance_m
        gap_m -= lap_m * round(gap_m / lap_m)
        elsewhere = abs(other.overpass_m - car.overpass_m) > CAR_HEIGHT_M + 0.1 * abs(gap_m)
        if other_index == index or elsewhere or not -30 < gap_m < 400:
            continue
        others = models[other.model].chassis
        width_m = (chassis.width_m + others.width_m) / 2
        long_m = (chassis.length_m + others.length_m) / 2
        abreast_m, astern_m = width_m + _SIDE_GAP_M, long_m + _NOSE_GAP_M
        there, body = line[other.pilot.line_station], other.state.body
        along = body.cos_yaw * there.cos_heading + body.sin_yaw * there.sin_heading
        other_mps = max(body.vx_mps * along, 0.0)
        other_m = other.pilot.left_of_line_m
        closing_mps, beside_m = speed_mps - other_mps, other_m - pilot.left_of_line_m
        broadside_m = others.length_m / 2 * math.sqrt(max(1 - along * along, 0.0))
        in_the_way = abs(beside_m) < width_m + 0.4 + broadside_m

        if gap_m > long_m * 0.6 and in_the_way:
            free_m = gap_m - astern_m - _HEADWAY_S * speed_mps
            safe_mps = math.sqrt(max(other_mps**2 + 2 * _CLOSING_MPS2 * free_m, 0.0))
            # It may creep round a car that has stopped.
            creep_mps = 2.0 if pilot.passing_side and gap_m > long_m + 0.5 else 0.0
            allowed_mps = min(allowed_mps, max(safe_mps, creep_mps))

        soon_m = gap_m - 0.5 * closing_mps
        if (
            min(gap_m, soon_m) < astern_m
            and max(gap_m, soon_m) > -astern_m
            and not (abs(gap_m) > long_m and abs(beside_m) < width_m * 0.6)
        ):
            if beside_m > 0:
                high_m = min(high_m, min(other_m, room_left_m) - abreast_m)
            else:
                low_m = max(low_m, max(other_m, -room_right_m) + abreast_m)

        quicker = pilot.pace > other.pilot.pace or closing_mps > 3
        within_m = astern_m + 0.35 * speed_mps + 3 * max(closing_mps, 0.0)
        if quicker and 0 < gap_m < min(nearest_m, within_m):
            pass_m = abreast_m + broadside_m
            spare_left_m = there.room_m[LEFT] - other_m - pass_m
            spare_right_m = there.room_m[RIGHT] + other_m - pass_m
            if spare_left_m > 0 and spare_right_m > 0:
                side = pilot.passing_side if pilot.passing_side else -1 if beside_m > 0 else 1
            else:
                side = 1 if spare_left_m > spare_right_m else -1
            nearest_m, wish_m = gap_m, other_m + side * pass_m
            wish_m = max(wish_m, 0.0) if side > 0 else min(wish_m, 0.0)

    pilot.passing_side = side
    wish_m = clamp(wish_m, low_m, high_m) if low_m < high_m else (low_m + high_m) / 2
    wish_m = clamp(wish_m, -room_right_m, room_left_m)
    most_m = _LANE_CHANGE_MPS * dt_s
    pilot.lane_m += clamp(wish_m - pilot.lane_m, -most_m, most_m)
    here = line[pilot.line_station]
    pilot.lane_m = clamp(pilot.lane_m, -here.room_m[RIGHT], here.room_m[LEFT])
    return allowed_mps
