"""What a simulated driver feels of its car's condition: its fuel, tyres, wings and the wind.

It does not feel the grip that a study takes away, which is meant to surprise it.
"""

import math

from rig.base.jit import inline, subroutine
from rig.base.packing import store
from rig.base.records import Records
from rig.world.state import Entrant, Feel
from track.path import station_ahead
from track.racing_line import LineStation
from vehicle.condition import axle_grip_shares
from vehicle.curves.tyre_law import TyreLaw
from vehicle.model import Model

_GUST_SHARE = 0.2  # of the wind, that it expects from behind whichever way it faces
_LOOSE_TAIL_CARE = 0.5  # more grip in reserve, for each share that the rear has lost over the front


@inline
def feel_car(car: Entrant, model: Model, line: Records[LineStation]) -> None:
    """Notes how a car differs from a fresh one, and so how much grip its driver can plan on."""
    now, aero, speed_mps = car.condition, model.aero, max(car.state.body.vx_mps, 0.0)
    mass, (front_friction, rear_friction) = 1 + now.mass_gained, axle_grip_shares(now)
    air_mps = least_air_mps = speed_mps
    if now.wind_east_mps or now.wind_north_mps:
        air_mps, least_air_mps = _air_speeds_mps(car, line, speed_mps)
    front = model.front.capabilities.static_load_n, aero.front_downforce_kg_per_m, speed_mps, mass
    rear = model.rear.capabilities.static_load_n, aero.rear_downforce_kg_per_m, speed_mps, mass
    front_load = _load_share(*front, least_air_mps, now.front_downforce_lost)
    rear_load = _load_share(*rear, least_air_mps, now.rear_downforce_lost)
    front_grip = front_friction * _force_share(model.front.law, front_load) / mass
    rear_grip = rear_friction * _force_share(model.rear.law, rear_load) / mass
    grip = min(front_grip, rear_grip) * (
        1 - _LOOSE_TAIL_CARE * max(1 - rear_grip / front_grip, 0.0)
    )
    front_load = _load_share(*front, air_mps, now.front_downforce_lost)
    store(car.pilot.feel, Feel(mass, front_load, front_friction, rear_friction, grip))


@inline
def _load_share(
    static_n: float,
    downforce_kg_per_m: float,
    speed_mps: float,
    mass: float,
    air_mps: float,
    downforce_lost: float,
) -> float:
    """Returns an axle's load, over a fresh car's at the same speed."""
    load_n = static_n * mass + downforce_kg_per_m * (1 - downforce_lost) * air_mps**2
    return max(load_n, 1.0) / max(static_n + downforce_kg_per_m * speed_mps**2, 1.0)


@inline
def _force_share(law: TyreLaw, load_share: float) -> float:
    """Returns what that share of load does to a tyre's force, whose friction falls with load."""
    return load_share * (1 + (law.load_exponent + law.across.friction_slope) * (load_share - 1))


@subroutine
def _air_speeds_mps(
    car: Entrant, line: Records[LineStation], speed_mps: float
) -> tuple[float, float]:
    """Returns a car's speed through the air, and the least that the road ahead may make it."""
    east_mps, north_mps = car.condition.wind_east_mps, car.condition.wind_north_mps
    tail_mps = east_mps * car.state.body.cos_yaw + north_mps * car.state.body.sin_yaw
    most_tail_mps = tail_mps
    for look in range(1, 5):
        there = line[station_ahead(line, car.pilot.line_station, int(0.5 * look * speed_mps))]
        there_mps = east_mps * there.cos_heading + north_mps * there.sin_heading
        most_tail_mps = max(most_tail_mps, there_mps)
    most_tail_mps += _GUST_SHARE * math.hypot(east_mps, north_mps)
    return speed_mps - tail_mps, max(speed_mps - most_tail_mps, 0.0)
