"""The loads on the axles during a step, and how they move a body that has springs."""

from typing import NamedTuple

from rig.base.jit import inline
from vehicle.curves.aero_map import mapped_downforce
from vehicle.model import Model, Sides, loads_under_n
from vehicle.parts.aero import Aero
from vehicle.parts.suspension import Attitude, AxleLoad, move_body, sprung_load, steady_loads
from vehicle.road_contact import RoadContact
from vehicle.state import State


class Loads(NamedTuple):
    front: AxleLoad
    rear: AxleLoad
    attitude: Attitude  # after this step
    heave_mps2: float


@inline
def find_loads(
    car: Model,
    sides: Sides | None,
    aero: Aero,
    air_mps: float,
    heavier: float,
    state: State,
    road: RoadContact,
    dt_s: float,
) -> Loads:
    """Finds the loads of a car that is `heavier` times its model, as if it accelerated more."""
    shares = road.front.weight_share * heavier, road.rear.weight_share * heavier
    ax_mps2, ay_mps2 = state.transfer_ax_mps2 * heavier, state.transfer_ay_mps2 * heavier
    if sides is None:
        front_n, rear_n = loads_under_n(car, aero, air_mps, ax_mps2, shares)
        return Loads(AxleLoad(front_n, 0.0), AxleLoad(rear_n, 0.0), state.attitude, 0.0)
    suspension, body = sides.suspension, state.attitude
    ahead_m, behind_m, arm_m = (
        car.chassis.cg_to_front_m,
        car.chassis.cg_to_rear_m,
        sides.half_track_m,
    )
    front_kg_per_m, rear_kg_per_m = mapped_downforce(
        sides.aero_map,
        aero.front_downforce_kg_per_m,
        aero.rear_downforce_kg_per_m,
        body.heave_m - ahead_m * body.pitch_rad,
        body.heave_m + behind_m * body.pitch_rad,
    )
    aero = Aero(aero.drag_kg_per_m, front_kg_per_m, rear_kg_per_m)
    front_n, rear_n = loads_under_n(car, aero, air_mps, ax_mps2, shares)
    front, rear = steady_loads(suspension, front_n, rear_n, ay_mps2)
    if suspension.is_sprung > 0:
        front = sprung_load(suspension.front, body, ay_mps2, ahead_m, arm_m, road.front.bumps)
        rear = sprung_load(suspension.rear, body, ay_mps2, -behind_m, arm_m, road.rear.bumps)
    # What the wheels carry beyond their steady loads moves the body. Without springs it is nothing.
    front_n, rear_n = front.total_n - front_n, rear.total_n - rear_n
    rolling_n = suspension.sideways_kg * ay_mps2 - (front.to_right_n + rear.to_right_n)
    heave_mps2 = (front_n + rear_n) * (car.chassis.per_kg / heavier)
    pitch_radps2 = (behind_m * rear_n - ahead_m * front_n) * suspension.per_pitch_kgm2
    roll_radps2 = 2 * arm_m * rolling_n * suspension.per_roll_kgm2
    return Loads(
        front, rear, move_body(body, heave_mps2, pitch_radps2, roll_radps2, dt_s), heave_mps2
    )
