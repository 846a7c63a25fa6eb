"""What changes slowly about a car. All is 0 for a fresh car in still, clear air on a dry road."""

from typing import NamedTuple

from rig.base.jit import clamp, inline
from rig.base.packing import load
from vehicle.parts.tread import TyreCondition
from vehicle.per_wheel import PerWheel
from vehicle.state import Controls, Readings

CALM_FROM_S, CALM_BY_S = 2.0, 6.0


class TyreSet(NamedTuple):
    front_left: TyreCondition
    front_right: TyreCondition
    rear_left: TyreCondition
    rear_right: TyreCondition


class Ageing(NamedTuple):
    """How fast a run uses a car up."""

    wear_scale: float  # with the road's abrasiveness; at 0, tyres neither heat nor wear
    burn_scale: float
    road_c: float
    air_c: float


class CarCondition:
    # What the world does to the car
    grip_lost: PerWheel  # shares of each tyre's, that a study takes away
    drag_spared: float  # the share that cars ahead take away
    front_downforce_lost: float  # shares, to damage and to dirty air
    rear_downforce_lost: float
    pull_rad: float  # by which a bent corner turns the front wheels to the left
    wind_east_mps: float  # the air's velocity, along the map's x and y axes
    wind_north_mps: float
    wetness: float  # of the road under it, from 0 to 1
    ageing: Ageing
    # What the step counts
    energy_j: float  # used so far
    calm_s: float  # of gentle driving, after which an automatic gearbox shifts early
    # What `vehicle.wear` keeps
    fuel_kg: float
    mass_gained: float  # by fuel, as a share of the model's mass
    out_of_fuel: float  # 1 if it is
    paid_j: float  # the part of `energy_j` for which fuel has been burnt
    compound: float  # its number
    tyres: TyreSet
    grip_faded: PerWheel  # shares lost to the compound, heat, wear and water; a gain is negative


class StepCondition(NamedTuple):
    """What the step needs of a condition."""

    energy_j: float = 0.0
    calm_s: float = 0.0
    grip_lost: PerWheel = PerWheel()  # for whatever reason
    drag_spared: float = 0.0
    front_downforce_lost: float = 0.0
    rear_downforce_lost: float = 0.0
    pull_rad: float = 0.0
    wind_east_mps: float = 0.0
    wind_north_mps: float = 0.0
    mass_gained: float = 0.0
    out_of_fuel: float = 0.0


FRESH = StepCondition()


@inline
def for_the_step(now: CarCondition) -> StepCondition:
    taken, faded = load(PerWheel, now.grip_lost), load(PerWheel, now.grip_faded)
    return StepCondition(
        energy_j=now.energy_j,
        calm_s=now.calm_s,
        grip_lost=PerWheel(
            _both(taken[0], faded[0]),
            _both(taken[1], faded[1]),
            _both(taken[2], faded[2]),
            _both(taken[3], faded[3]),
        ),
        drag_spared=now.drag_spared,
        front_downforce_lost=now.front_downforce_lost,
        rear_downforce_lost=now.rear_downforce_lost,
        pull_rad=now.pull_rad,
        wind_east_mps=now.wind_east_mps,
        wind_north_mps=now.wind_north_mps,
        mass_gained=now.mass_gained,
        out_of_fuel=now.out_of_fuel,
    )


@inline
def _both(one_lost: float, other_lost: float) -> float:
    return one_lost + other_lost * (1 - one_lost)


@inline
def next_energy_and_calm(
    now: StepCondition, controls: Controls, acted: Readings, dt_s: float
) -> tuple[float, float]:
    """Counts the energy and the calm. Full throttle, hard braking or hard cornering ends a calm."""
    pedals_s = min(10 * (0.9 - controls.throttle), 20 * (0.6 - controls.brake))
    most_s = clamp(min(pedals_s, 2.4 * (5 - abs(acted.ay_mps2))), 0.0, CALM_BY_S)
    return now.energy_j + acted.power_w * dt_s, min(now.calm_s + dt_s, most_s)


@inline
def axle_grip_shares(now: CarCondition) -> tuple[float, float]:
    """Returns the front and rear tyres' grip, over that of fresh ones on a dry road."""
    faded = now.grip_faded
    return (
        1 - _of_axle(faded.front_left, faded.front_right),
        1 - _of_axle(faded.rear_left, faded.rear_right),
    )


@inline
def _of_axle(left: float, right: float) -> float:
    """Counts the worse tyre most, since it is usually the one that carries the corners."""
    return (left + right) / 2 + abs(left - right) / 4


@inline
def grip_share(now: CarCondition) -> float:
    """Returns the weaker axle's share of fresh, dry grip, for drivers to plan by."""
    front, rear = axle_grip_shares(now)
    return min(front, rear)
