"""What a blow does to a car in a Grand Prix, until a pit stop mends it."""

import numpy as np

from rig.base.jit import inline, ramp, subroutine
from rig.world.state import Broken, CarDamage, Entrant
from vehicle.spec.car import VehicleSpec

FRONT, REAR = 0, 1
# By the speed that the car loses in the blow: where harm begins, and where the part is ruined.
FRONT_WING_MPS = 2.0, 8.0
REAR_WING_MPS = 4.0, 12.0  # it stands above the crash structure
CORNER_MPS = 2.5, 12.0
_END_PLATE_SHARE = 0.6  # of a blow from the side, that the front wing's tip feels
_SPOILT_BY_A_CORNER = 0.15  # of its axle's downforce, as the floor no longer sits level
_TORN_OFF_FROM = 0.75
PULL_RAD, _REAR_PULL_SHARE = 0.015, 0.5  # of a ruined front corner
_NOSE_CHANGE_S, _REAR_WING_CHANGE_S, _CORNER_CHANGE_S = 7.0, 18.0, 14.0


def expose_to_damage(damage: CarDamage, spec: VehicleSpec) -> None:
    """Makes blows count for a car, and notes the share of each axle's downforce in each wing."""
    chassis, on_axles_m2 = spec.chassis, {}
    for name, (element, scale) in spec.aero.elements.items():
        front = (element.ahead_of_cg_m + chassis.cg_to_rear_m) / chassis.wheelbase_m
        area_m2 = -element.lift_coefficient * element.area_m2 * scale
        on_axles_m2[name] = area_m2 * np.array([front, 1 - front])
    whole_m2 = np.sum(list(on_axles_m2.values()), axis=0)
    wings_m2 = np.array([on_axles_m2["front_wing"], on_axles_m2["rear_wing"]])
    shares = wings_m2 / np.where(whole_m2 > 0, whole_m2, np.inf)  # a blow cures no lift
    damage.counts, damage.wing_shares[:] = True, np.clip(shares, -0.5, 1.0)


@subroutine
def take_blow(car: Entrant, ahead_mps: float, left_mps: float, is_at_front: bool) -> None:
    """Harms a car by the speed that it loses towards an obstacle, along it and across it."""
    damage = car.damage
    tip_mps = _END_PLATE_SHARE * abs(left_mps) if is_at_front else 0.0
    front = damage.wings[FRONT] + ramp(max(ahead_mps, tip_mps), *FRONT_WING_MPS)
    rear = damage.wings[REAR] + ramp(-ahead_mps, *REAR_WING_MPS)
    if front >= _TORN_OFF_FROM or car.crash.broken & Broken.FRONT.value:
        front = 1.0
    if rear >= _TORN_OFF_FROM or car.crash.broken & Broken.REAR.value:
        rear = 1.0
    damage.wings[FRONT], damage.wings[REAR] = front, rear
    corner = (0 if is_at_front else 2) + (0 if left_mps > 0 else 1)
    damage.corners[corner] = min(damage.corners[corner] + ramp(abs(left_mps), *CORNER_MPS), 1.0)


@inline
def parts_lost(damage: CarDamage) -> int:
    """Returns the sum of the `Broken` parts that stay off until a stop."""
    front = Broken.FRONT.value if damage.wings[FRONT] == 1 else 0
    return front | (Broken.REAR.value if damage.wings[REAR] == 1 else 0)


@inline
def downforce_lost(damage: CarDamage, axle: int) -> float:
    """Returns the share of an axle's downforce that its lost wings and bent corners cost."""
    shares = damage.wing_shares
    lost = damage.wings[FRONT] * shares[FRONT, axle] + damage.wings[REAR] * shares[REAR, axle]
    bent = damage.corners[2 * axle] + damage.corners[2 * axle + 1]
    return min(lost + _SPOILT_BY_A_CORNER * bent, 1.0)


@inline
def pull_rad(damage: CarDamage) -> float:
    """Returns the steering to the left that the bent corners amount to. Each pulls to its side."""
    corners = damage.corners
    return PULL_RAD * (corners[0] - corners[1] + _REAR_PULL_SHARE * (corners[2] - corners[3]))


@subroutine
def repair_s(car: Entrant) -> float:
    """Returns how long a crew needs to mend a car. They work on every part at once."""
    damage = car.damage
    needed_s = _NOSE_CHANGE_S if damage.wings[FRONT] > 0 else 0.0
    needed_s = max(needed_s, _REAR_WING_CHANGE_S if damage.wings[REAR] > 0 else 0.0)
    for corner in range(4):
        needed_s = max(needed_s, _CORNER_CHANGE_S * damage.corners[corner])
    return needed_s


@subroutine
def repair(car: Entrant) -> None:
    car.damage.wings[FRONT] = car.damage.wings[REAR] = 0.0
    for corner in range(4):
        car.damage.corners[corner] = 0.0
    car.crash.broken = 0
