"""How fast a car can go along a line: a point mass with the car's own grip, power and drag."""

import math
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats, Records
from track.racing_line import LineStation
from vehicle.engine import full_torque_nm
from vehicle.gearbox import gear_for_speed, overall_ratio
from vehicle.model import Model, axle_loads_n, geared_top_mps
from vehicle.tyre_capabilities import grip_n

_SPEEDS = 400


class _Limits(NamedTuple):
    """At one speed, in m/s²."""

    cornering: float
    traction: float
    engine: float
    stopping: float
    brakes: float
    unloading: float  # the braking that would lift the rear axle
    resistance: float


class SpeedProfile:
    """Each share is how much of the tyres' grip to count on."""

    def __init__(
        self,
        car: Model,
        line: Records[LineStation],
        cornering_share: float = 1.0,
        braking_share: float = 1.0,
    ) -> None:
        top_mps = geared_top_mps(car)
        speeds = np.linspace(0, top_mps, _SPEEDS + 1)
        self._limits = [_limits(car, v, cornering_share, braking_share) for v in speeds.tolist()]
        self._per_mps = _SPEEDS / top_mps
        self._steps_m = line["step_m"]
        self._bends = np.abs(line["curvature_per_m"])
        most_bend = np.array([limit.cornering for limit in self._limits])[1:] / speeds[1:] ** 2
        self._corner_mps = np.interp(-self._bends, -np.minimum.accumulate(most_bend), speeds[1:])

    def ceiling_mps(self) -> Floats:
        """The most speed from which every corner ahead can still be made."""
        return self._sweep(self._corner_mps, -1)

    def ideal_mps(self) -> Floats:
        return self._sweep(self.ceiling_mps(), 1)

    def _sweep(self, most_mps: Floats, way: int) -> Floats:
        """Accelerates forwards from the slowest point, or brakes backwards from it."""
        speeds, bends, steps_m = most_mps.tolist(), self._bends.tolist(), self._steps_m.tolist()
        index = int(np.argmin(most_mps))
        for _ in range(len(speeds) * (2 if way > 0 else 1)):  # drag may lower the slowest point
            speed = speeds[index]
            limit = self._limits[round(speed * self._per_mps)]
            used = min(speed * speed * bends[index] / max(limit.cornering, 1e-9), 1.0)
            spare = math.sqrt(1 - used * used)
            if way > 0:
                gain = min(limit.engine, limit.traction * spare) - limit.resistance
            else:
                # Load that braking moves off the rear tyres is grip that they cannot corner with.
                stable = limit.unloading * (1 - used)
                gain = min(limit.brakes, limit.stopping * spare, stable) + limit.resistance
            reached = math.sqrt(max(speed * speed + 2 * gain * steps_m[index], 0.01))
            index = (index + way) % len(speeds)
            speeds[index] = min(speeds[index], reached)
        return np.array(speeds)


def _limits(car: Model, speed_mps: float, cornering_share: float, braking_share: float) -> _Limits:
    chassis, radius_m = car.chassis, car.chassis.wheel_radius_m
    front_load_n, rear_load_n = axle_loads_n(car, speed_mps, 0.0)
    front_n, rear_n = (
        grip_n(car.front.capabilities, front_load_n),
        grip_n(car.rear.capabilities, rear_load_n),
    )
    wheelbase_m = chassis.cg_to_front_m + chassis.cg_to_rear_m
    cornering_n = wheelbase_m * min(front_n / chassis.cg_to_rear_m, rear_n / chassis.cg_to_front_m)
    ratio = overall_ratio(car.gearbox, gear_for_speed(car.gearbox, speed_mps))
    engine_radps = max(speed_mps / radius_m * ratio, car.engine.engaged_radps)
    engine_n = full_torque_nm(car.engine, engine_radps) * ratio * car.gearbox.efficiency / radius_m
    wheels_kgm2 = car.front.wheel_inertia_kgm2 + car.rear.wheel_inertia_kgm2
    driven_kg = chassis.mass_kg + (wheels_kgm2 + car.engine.inertia_kgm2 * ratio**2) / radius_m**2
    brakes_n = (car.brakes.front_torque_nm + car.brakes.rear_torque_nm) / radius_m
    stopping_n = front_n + rear_n
    if not car.aids.abs and brakes_n:  # one axle locks first
        bias = car.brakes.front_torque_nm / radius_m / brakes_n
        moved = chassis.transfer_kg / chassis.mass_kg
        front_share = bias - moved * car.front.capabilities.friction
        rear_share = 1 - bias + moved * car.rear.capabilities.friction
        stopping_n = min(
            stopping_n, front_n / max(front_share, 1e-9), rear_n / max(rear_share, 1e-9)
        )
    rolling_n = chassis.rolling_resistance * (front_load_n + rear_load_n)
    resistance_n = car.aero.drag_kg_per_m * speed_mps**2 + rolling_n
    resistance = resistance_n / chassis.mass_kg
    return _Limits(
        cornering=cornering_share * cornering_n / chassis.mass_kg,
        traction=rear_n / chassis.mass_kg,
        engine=(engine_n - resistance_n) / driven_kg + resistance,
        stopping=braking_share * stopping_n / chassis.mass_kg,
        brakes=braking_share * brakes_n / chassis.mass_kg,
        unloading=braking_share * rear_load_n / max(chassis.transfer_kg, 1e-9),
        resistance=resistance,
    )
