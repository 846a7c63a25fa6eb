"""What one lane holds. Every field is a float, stored as `[block, field, lane]`."""

from typing import NamedTuple

from rig.world.footprint import Pose
from rig.world.ride import AxleRide, Shape
from vehicle.road_contact import Tilt, WheelSurface
from vehicle.state import State


class NearStation(NamedTuple):
    """The lane's own copy of a `RoadStation`, since vector code cannot index the road."""

    x_m: float
    y_m: float
    cos_heading: float
    sin_heading: float
    curvature_per_m: float
    distance_m: float
    step_m: float
    height_m: float
    grade: float
    bank_tan: float
    edge_m: tuple[float, float]
    kerb_m: tuple[float, float]
    allows_drs: float


class CentreRoad(NamedTuple):
    """The stations on either side of the car's centre."""

    station: float
    here: NearStation
    after: NearStation


class AxleStation(NamedTuple):
    """The part of a `RoadStation` that a wheel on asphalt needs."""

    edge_m: tuple[float, float]
    bump_m: tuple[float, float]


class AxleRoad(NamedTuple):
    station: float  # counted on from the centre's, so it may lie outside the lap
    has_patch: float
    here: AxleStation
    after: AxleStation


class Wheels(NamedTuple):
    """What is under an axle's two wheels now."""

    left: WheelSurface
    right: WheelSurface
    left_bump_m: float
    right_bump_m: float


class Pedals(NamedTuple):
    steer_rad: float
    throttle: float
    brake: float


class LastAcceleration(NamedTuple):
    ax_mps2: float
    ay_mps2: float


class Counted(NamedTuple):
    """All that changes of a lane's condition, since its car stays fresh."""

    energy_j: float
    calm_s: float


class CarLane(NamedTuple):
    state: State
    counted: Counted
    pedals: Pedals
    drs: float
    last: LastAcceleration
    pose: Pose
    centre_road: CentreRoad
    front_road: AxleRoad
    rear_road: AxleRoad
    shape: Shape
    tilt: Tilt
    front_wheels: Wheels
    rear_wheels: Wheels
    front_ride: AxleRide
    rear_ride: AxleRide
    needs_lookup: float  # a vector pass asks the pass after it to index the road for this lane
    has_left_track: float
