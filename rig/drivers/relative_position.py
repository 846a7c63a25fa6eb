"""How a simulated driver stands to one other car, and what that asks of it."""

import math
from typing import NamedTuple

from rig.base.jit import inline, subroutine
from rig.base.records import Records
from rig.drivers.lane_keeping import cornering_of
from rig.drivers.lanes import SIDE_GAP_M, lane_left_m
from rig.drivers.traffic import (
    Course,
    following_mps2,
    intended_left_m,
    station_soon,
)
from rig.world.state import Driver, Entrant, Lanes, Rules
from track.racing_line import LineStation
from track.surfaces import IS_LOOSE
from vehicle.model import Model

NOSE_GAP_M, HEADWAY_S = 1.2, 0.22
_STAND_OFF_M, _CREEP_MPS, _GIVES_WAY_MPS = 8.0, 3.0, 3.0
_CLAIMED_WITHIN_S, _INSIDE_IS_WORTH_M, _PACE_IS_WORTH_M = 2.5, 6.0, 300.0


class Pair(NamedTuple):
    """Another car, as a driver sees it."""

    gap_m: float  # between their centres, ahead
    closing_mps: float
    long_m: float  # the gaps at which they would touch
    wide_m: float
    aside_m: float  # to the left of the driver's own course
    soon_aside_m: float


@subroutine
def pair_of(
    car: Entrant, other: Entrant, gap_m: float, line: Records[LineStation], lanes: Lanes
) -> Pair:
    """Returns how another car stands to a driver, from the gap between them along the line."""
    pilot, there = car.pilot, other.pilot.line_station
    drift_m = lane_left_m(lanes, there, pilot.side)
    drift_m -= lane_left_m(lanes, pilot.line_station, pilot.side)
    return Pair(
        gap_m,
        car.seen.speed_mps - other.seen.speed_mps,
        car.seen.half_length_m + other.seen.half_length_m,
        car.seen.half_width_m + other.seen.half_width_m,
        other.pilot.left_of_line_m - pilot.left_of_line_m - drift_m,
        other.seen.soon_left_m - intended_left_m(car, lanes, station_soon(other, line)),
    )


@inline
def is_in_the_way(car: Entrant, other: Entrant, pair: Pair) -> bool:
    wide_m = pair.wide_m + (0.5 if other.seen.is_hazard else 0.25)
    is_crossing = pair.aside_m * pair.soon_aside_m < 0
    return is_crossing or min(abs(pair.aside_m), abs(pair.soon_aside_m)) < wide_m


@inline
def keeping_behind_mps2(car: Entrant, other: Entrant, model: Model, pair: Pair) -> float:
    """Returns the most acceleration that keeps a driver off the car ahead."""
    speed_mps, its_mps = max(car.seen.speed_mps, 0.0), max(other.seen.speed_mps, 0.0)
    free_m = pair.gap_m - pair.long_m - NOSE_GAP_M - car.pilot.tactics.headway_s * speed_mps
    if other.seen.is_hazard:
        free_m -= _STAND_OFF_M - 2 * min(other.seen.speed_mps, 0.0)
        pull_mps2 = following_mps2(car, model, 0.55, free_m, Course(0.5 * its_mps, 0.0, 0.0, 1.0))
        # It creeps, since a car that stands still cannot steer round anything.
        can_creep = pair.gap_m > pair.long_m + 0.7 or abs(pair.aside_m) > pair.wide_m - 0.2
        return max(pull_mps2, 4 * (_CREEP_MPS - speed_mps)) if can_creep else pull_mps2
    share = (0.85 if other.pilot.tactics.is_held_up else 0.95) * (1 - 0.3 * cornering_of(car))
    least_mps = min(other.seen.least_mps, its_mps)
    course = Course(its_mps, other.readings.ax_mps2, least_mps, other.pilot.feel.grip)
    return following_mps2(car, model, share, free_m, course)


@inline
def is_alongside(car: Entrant, other: Entrant, pair: Pair) -> bool:
    """Returns whether a car overlaps, or is out of line and so near that it soon may."""
    if abs(pair.gap_m) < pair.long_m:
        return True
    is_out_of_line = abs(pair.aside_m) > 0.6 * pair.wide_m
    closing_mps = pair.closing_mps if pair.gap_m > 0 else -pair.closing_mps
    near_m = pair.long_m + NOSE_GAP_M + max(0.8 * closing_mps, -1.0)
    # Two cars that have chosen lanes keep to them until they are well apart.
    are_in_lanes = car.pilot.side * other.pilot.side < 0 or other.pilot.tactics.passing_side
    if are_in_lanes and closing_mps > -1:
        near_m += HEADWAY_S * car.seen.speed_mps
    return is_out_of_line and abs(pair.gap_m) < near_m


@inline
def concedes(car: Entrant, other: Entrant, pair: Pair, lanes: Lanes) -> bool:
    """Returns whether this one of two cars abreast should ease off, so that they can part.

    On a straight neither does. A corner goes to the car that is ahead, or nearly so on the inside.
    """
    if abs(pair.gap_m) > 2 * pair.long_m or (cornering_of(car) < 0.3 and car.readings.ax_mps2 > -3):
        return False
    its_claim_m, first = pair.gap_m, other if pair.gap_m > 0 else car
    corner = lanes.stations[first.pilot.line_station]
    if corner.to_apex_m < _CLAIMED_WITHIN_S * first.seen.speed_mps:
        its_claim_m += math.copysign(_INSIDE_IS_WORTH_M, corner.inside * pair.aside_m)
    if other.driver == Driver.AUTOPILOT.value:
        its_claim_m += _PACE_IS_WORTH_M * (other.seen.pace - car.seen.pace)
    else:  # a person who is ahead may not have looked
        its_claim_m = max(its_claim_m, pair.gap_m - pair.long_m / 2)
    return its_claim_m > 0


@inline
def giving_way_mps2(car: Entrant, other: Entrant, usual_mps: float) -> float:
    """Returns the most acceleration at which a beaten driver leaves the corner to the other.

    It lets a simulated attacker through, and backs out of its own attack on a person.
    """
    is_person = other.driver != Driver.AUTOPILOT.value
    if not (car if is_person else other).pilot.tactics.passing_side:
        return math.inf
    wanted_mps = max(other.seen.speed_mps - _GIVES_WAY_MPS, 0.55 * usual_mps)
    return other.readings.ax_mps2 + 3 * (wanted_mps - car.seen.speed_mps)


@inline
def beside_limit_m(
    car: Entrant, other: Entrant, pair: Pair, line: Records[LineStation], lanes: Lanes
) -> float:
    """Returns the `lane_m` that leaves that car its room, now and soon."""
    side, abreast_m = car.pilot.side, pair.wide_m + SIDE_GAP_M - 0.1
    now_m = other.pilot.left_of_line_m - lane_left_m(lanes, other.pilot.line_station, side)
    soon_m = other.seen.soon_left_m - lane_left_m(lanes, station_soon(other, line), side)
    return min(now_m, soon_m) - abreast_m if pair.aside_m > 0 else max(now_m, soon_m) + abreast_m


@inline
def is_lapping(other: Entrant, car: Entrant, pair: Pair, lap_m: float, rules: Rules) -> bool:
    """Returns whether a car that is a lap ahead is close enough behind for a blue flag."""
    is_close = -pair.gap_m < pair.long_m + max(1.2 * other.seen.speed_mps, 10.0)
    is_lap_ahead = other.timing.progress_m - car.timing.progress_m > lap_m / 2
    return rules.has_stewards and is_close and is_lap_ahead and other.timing.finish_s == 0


@inline
def must_wait_to_rejoin(car: Entrant, pair: Pair) -> bool:
    """Returns whether a car that has gone off should wait for one that is coming."""
    is_astray = IS_LOOSE[car.surface_rear] or car.seen.half_width_m > 0.75 * car.seen.half_length_m
    is_coming = pair.closing_mps < -4 and -pair.gap_m < pair.long_m - 3.5 * pair.closing_mps
    return is_astray and is_coming and car.seen.speed_mps < 12
