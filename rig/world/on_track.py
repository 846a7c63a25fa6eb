"""Where a car is on the road and on the racing line, and putting it back."""

import math

from rig.base.jit import inline, subroutine
from rig.base.packing import store
from rig.base.records import Records
from rig.world.footprint import Pose, is_off_track, pose_on
from rig.world.state import Damage, Entrant, Rules
from rig.world.stewards import note_off_track
from rig.world.timing import time_lap
from track.path import Place, locate, nearest_station, station_at
from track.pit_lane import fast_lane_m, is_on_pit_asphalt
from track.racing_line import LineStation
from track.stations import RoadStation, beyond_kerb_m, side_of
from vehicle.model import PLAIN, Chassis, Model, load_model
from vehicle.state import rolling_state

_GHOST_TICKS = 3000
_SEARCH_EVERY_TICKS = 25


@inline
def find_on_road(
    car: Entrant,
    chassis: Chassis,
    road: Records[RoadStation],
    line: Records[LineStation],
    rules: Rules,
) -> Pose:
    """Follows a car along the road, and times its lap."""
    body = car.state.body
    place = locate(road, car.station, body.x_m, body.y_m)
    off_road = beyond_kerb_m(road[place.station], place.left_m) > 0
    if off_road and not car.pit.is_in_lane and rules.tick % _SEARCH_EVERY_TICKS == 0:
        place = _search_other_parts(car, road, line, place)
    time_lap(car.timing, rules, road, car.distance_m, place.distance_m)
    car.station, car.distance_m, car.left_m = place

    here = road[place.station]
    side = side_of(place.left_m)
    edge_m = here.kerb_m[side] if rules.kerbs_are_road else here.edge_m[side]
    car.most_over_edge_m = max(
        car.most_over_edge_m, abs(place.left_m) + chassis.width_m / 2 - edge_m
    )
    pose = pose_on(here, body, place.distance_m - here.distance_m, place.left_m)
    car.pit.is_on_asphalt = is_on_pit_asphalt(here, place.left_m)
    car.pit.is_in_lane = car.pit.is_on_asphalt and here.has_pit_wall
    if is_off_track(here, chassis, pose) and not car.pit.is_on_asphalt:
        car.timing.valid = False
        note_off_track(car, rules)
    return pose


@subroutine
def _search_other_parts(
    car: Entrant, road: Records[RoadStation], line: Records[LineStation], place: Place
) -> Place:
    """Finds a car that has crossed the grass to some other part of the circuit."""
    body = car.state.body
    other = locate(road, nearest_station(road, body.x_m, body.y_m), body.x_m, body.y_m)
    there = road[other.station]
    if beyond_kerb_m(there, other.left_m) < 0 and abs(there.overpass_m - car.overpass_m) < 1:
        car.pilot.line_station = line_station_at(line, other.station)
        return other
    return place


@inline
def find_on_line(car: Entrant, line: Records[LineStation]) -> None:
    place = locate(line, car.pilot.line_station, car.state.body.x_m, car.state.body.y_m)
    car.pilot.line_station, car.pilot.line_m, car.pilot.left_of_line_m = place


@subroutine
def line_station_at(line: Records[LineStation], road_station: int) -> int:
    nearest, least = 0, math.inf
    for index in range(len(line)):
        apart = abs(line[index].road_station - road_station)
        if apart < least:
            nearest, least = index, apart
    return nearest


@subroutine
def reset_to_track(
    car: Entrant, model: Model, road: Records[RoadStation], line: Records[LineStation]
) -> None:
    """Puts a car at rest on the centre line, or in the fast lane if it was in the pits.

    It stays level with where it was, and its discs stay as hot.
    """
    if car.pit.service_s:  # it is on the jacks
        return
    wheels = car.state.front.left, car.state.front.right, car.state.rear.left, car.state.rear.right
    temps_c = (
        wheels[0].disc_temp_c,
        wheels[1].disc_temp_c,
        wheels[2].disc_temp_c,
        wheels[3].disc_temp_c,
    )
    left_m = fast_lane_m(road[car.station]) if car.pit.is_in_lane else 0.0
    put_at_rest(car, model, road, line, road[car.station].distance_m + 0.01, left_m)
    for index in range(4):
        wheels[index].disc_temp_c = temps_c[index]  # type: ignore[misc]
    car.timing.valid = False


@subroutine
def put_at_rest(
    car: Entrant,
    model: Model,
    road: Records[RoadStation],
    line: Records[LineStation],
    distance_m: float,
    left_m: float,
) -> None:
    """Moves a car to a place on the road, mended and facing along it."""
    station = station_at(road, distance_m)
    here, crash, pilot = road[station], car.crash, car.pilot
    past_m, cosine, sine = distance_m - here.distance_m, here.cos_heading, here.sin_heading
    x_m, y_m = (
        here.x_m + past_m * cosine - left_m * sine,
        here.y_m + past_m * sine + left_m * cosine,
    )
    yaw_rad = math.atan2(sine, cosine)
    yaw_rad += math.tau * round((car.state.body.yaw_rad - yaw_rad) / math.tau)
    store(car.state, rolling_state(load_model(model, PLAIN), x_m, y_m, yaw_rad, 0.0))
    crash.damage, crash.roll_rad, crash.ghost_ticks = Damage.NONE.value, 0.0, _GHOST_TICKS
    crash.broken, pilot.side = 0, 0.0
    car.station, car.jumps = station, car.jumps + 1
    pilot.line_station = line_station_at(line, station)
    pilot.wants_reset, pilot.waiting_s, pilot.best_progress_m = False, 0.0, car.timing.progress_m
