"""Cars against cones. A cone that is touched falls, stays down, and costs time."""

import math

from rig.base.jit import inline, subroutine
from rig.base.records import Records
from rig.world.channels import CONE_PENALTY_S
from rig.world.collisions import CAR_HEIGHT_M, reach_m
from rig.world.state import Entrant, Rules
from track.scenery.cones import Cone
from vehicle.model import Chassis

_LOOKS_BEYOND_M = 1.0  # the car's own reach


@subroutine
def hit_cones(car: Entrant, chassis: Chassis, cones: Records[Cone], rules: Rules) -> None:
    """Fells a cone that a car touches. One falls on a tick, so any other waits for the next."""
    body, within_m = car.state.body, reach_m(chassis) + _LOOKS_BEYOND_M
    middle_m = (chassis.cg_to_front_m - chassis.cg_to_rear_m) / 2
    for index in range(_first_east_of(cones, body.x_m - within_m), len(cones)):
        cone = cones[index]
        east_m, north_m = cone.x_m - body.x_m, cone.y_m - body.y_m
        if east_m > within_m:
            return
        if abs(north_m) > within_m or abs(cone.base_m - car.height_m) > CAR_HEIGHT_M:
            continue
        ahead_m = abs(east_m * body.cos_yaw + north_m * body.sin_yaw - middle_m)
        aside_m = abs(north_m * body.cos_yaw - east_m * body.sin_yaw)
        ahead_m, aside_m = ahead_m - chassis.length_m / 2, aside_m - chassis.width_m / 2
        gap_m = math.sqrt(max(ahead_m, 0.0) ** 2 + max(aside_m, 0.0) ** 2) - cone.radius_m
        gap_m += min(max(ahead_m, aside_m), 0.0)
        car.most_over_edge_m = max(car.most_over_edge_m, -gap_m)
        if gap_m < 0 and not cone.is_down and not rules.fallen_cone:
            cone.is_down, rules.fallen_cone = True, index + 1
            _penalise(car, rules)


@inline
def _first_east_of(cones: Records[Cone], x_m: float) -> int:
    low, high = 0, len(cones)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if cones[middle].x_m < x_m else (low, middle)
    return low


@inline
def _penalise(car: Entrant, rules: Rules) -> None:
    """Puts the lap's clock forward, so that its sector, its time and any best all count it."""
    timing = car.timing
    timing.cones_hit, timing.started_s = timing.cones_hit + 1, timing.started_s - CONE_PENALTY_S
    if timing.finish_s == 0 and (timing.lap or rules.has_stewards):
        car.standing.penalty_s += CONE_PENALTY_S
