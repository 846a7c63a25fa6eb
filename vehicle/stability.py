"""Refuses a car that the fixed step could not integrate."""

import math

from rig.base.documents import ConflictError
from vehicle.model import axle_loads_n, build_model
from vehicle.spec import VehicleSpec
from vehicle.tyres import CREEP_MPS, DIRECT_LATERAL, DIRECT_LONGITUDINAL, Tyre, grip_n
from vehicle.units import GRAVITY_MPS2, STEP_S

# An explicit step diverges where it corrects more than twice an error. This leaves a margin.
_MOST_CORRECTION = 1.5


def refuse_unstable(spec: VehicleSpec) -> None:
    car = build_model(spec)
    chassis = car.chassis
    friction = max(car.front.friction, car.rear.friction)
    most_height_m = 0.45 * spec.chassis.wheelbase_m / friction
    if spec.chassis.cg_height_m > most_height_m:
        problem = "is so high that the car would tip over its own axles"
        raise ConflictError("chassis.cg_height_m", problem, f"Use at most {most_height_m:.2f}.")

    top_mps = car.engine.redline_radps * chassis.wheel_radius_m / car.gearbox.ratios[-1]
    least = dict.fromkeys(("tyres.front", "tyres.rear", "mass", "yaw"), 0.0)
    for speed_mps in (CREEP_MPS, top_mps / 4, top_mps / 2, top_mps):
        mass_kg = yaw_kgm2 = 0.0
        loads_n = (  # each axle at its most loaded
            axle_loads_n(car, speed_mps, -friction * GRAVITY_MPS2)[0],
            axle_loads_n(car, speed_mps, friction * GRAVITY_MPS2)[1],
        )
        for key, tyre, load_n, arm_m in (
            ("tyres.front", car.front, loads_n[0], chassis.cg_to_front_m),
            ("tyres.rear", car.rear, loads_n[1], chassis.cg_to_rear_m),
        ):
            along_kg, across_kg = _least_masses_kg(tyre, load_n, speed_mps)
            least[key] = max(least[key], along_kg * chassis.wheel_radius_m**2)
            mass_kg += max(along_kg, across_kg)
            yaw_kgm2 += across_kg * arm_m**2
        least["mass"], least["yaw"] = max(least["mass"], mass_kg), max(least["yaw"], yaw_kgm2)

    for key, given, needed in (
        ("chassis.mass_kg", chassis.mass_kg, least["mass"]),
        ("chassis.yaw_inertia_kgm2", chassis.yaw_inertia_kgm2, least["yaw"]),
        ("tyres.front.wheel_inertia_kgm2", car.front.wheel_inertia_kgm2, least["tyres.front"]),
        ("tyres.rear.wheel_inertia_kgm2", car.rear.wheel_inertia_kgm2, least["tyres.rear"]),
    ):
        if given < needed:
            problem = f"{given:g} is too little for tyres this stiff, at a step of 1 ms"
            mend = f"Use at least {math.ceil(needed * 10) / 10:g}, or soften the tyres."
            raise ConflictError(key, problem, mend)


def _least_masses_kg(tyre: Tyre, load_n: float, speed_mps: float) -> tuple[float, float]:
    """The least masses that the tyre can push stably, along it and across it."""
    slope_n = grip_n(tyre, load_n) * tyre.stiffness_factor * tyre.curve[0]
    rolled_m = max(speed_mps, CREEP_MPS) * STEP_S

    def least_kg(peak: float, relaxation_m: float, direct: float) -> float:
        # The share of a slip that alternates every step that reaches the force.
        passed = direct + (1 - direct) * rolled_m / (2 * relaxation_m + rolled_m)
        return slope_n / peak * passed * STEP_S**2 / rolled_m / _MOST_CORRECTION

    return (
        least_kg(tyre.peak_slip_ratio, tyre.longitudinal_relaxation_m, DIRECT_LONGITUDINAL),
        least_kg(tyre.peak_slip_tan, tyre.lateral_relaxation_m, DIRECT_LATERAL),
    )
