"""Drag and downforce: ½ρv²CA for each element."""

import math
from typing import NamedTuple

from rig.base.jit import inline
from vehicle.spec import AeroSpec, ChassisSpec


class Aero(NamedTuple):
    """Each is a force divided by the square of speed."""

    drag_kg_per_m: float
    front_downforce_kg_per_m: float
    rear_downforce_kg_per_m: float


def build_aero(spec: AeroSpec, chassis: ChassisSpec) -> Aero:
    half_density = spec.air_density_kgpm3 / 2
    front = total = 0.0
    for element in (spec.front_wing, spec.underbody, spec.rear_wing):
        downforce = -half_density * element.lift_coefficient * element.area_m2
        front += downforce * (element.ahead_of_cg_m + chassis.cg_to_rear_m) / chassis.wheelbase_m
        total += downforce
    return Aero(half_density * spec.drag_coefficient * spec.drag_area_m2, front, total - front)


@inline
def drag_n(
    kg_per_m: float, vx_mps: float, vy_mps: float, vz_mps: float
) -> tuple[float, float, float]:
    per_mps = -kg_per_m * math.sqrt(vx_mps * vx_mps + vy_mps * vy_mps + vz_mps * vz_mps)
    return per_mps * vx_mps, per_mps * vy_mps, per_mps * vz_mps
