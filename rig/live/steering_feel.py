"""The car, as the controls and the force feedback need to know it."""

import math

from calibration.force import ForceInput
from calibration.input_blender import Rack
from rig.base.jit import ramp
from rig.world.channels import Row
from track.surfaces import SURFACES
from vehicle.curves.tyre_capabilities import grip_n
from vehicle.curves.tyre_law import tyre_force_n, tyre_grip
from vehicle.model import Model, axle_loads_n, geared_top_mps
from vehicle.parts.tyres import TyreForce, aligning_torque_nm
from vehicle.units import RADPS_PER_RPM

_JOLT_PER_S = 60.0  # from the speed at which one side rises to about the acceleration that did it
_FULL_FORCE_SHARE_OF_TOP_SPEED = 0.75
_TYRE_PRESSURE_PA, _TREAD_TWIST_RAD = 180e3, math.radians(2)
_MOST_SCRUB_SHARE = 0.5  # a heavier car has power steering


class SteeringFeel:
    def __init__(self, car: Model, steering_ratio: float) -> None:
        self._car, chassis = car, car.chassis
        self.rack = Rack(
            lock_rad=chassis.lock_rad,
            ratio=steering_ratio,
            useful_rad=tuple(self._useful_rad(speed_mps) for speed_mps in range(130)),
            slide_from_rad=0.6 * car.rear.capabilities.peak_slip_tan,
        )
        top_mps = geared_top_mps(car)
        load_n = axle_loads_n(car, _FULL_FORCE_SHARE_OF_TOP_SPEED * top_mps, 0.0)[0]
        trails_m = chassis.pneumatic_trail_m, chassis.mechanical_trail_m
        grip = tyre_grip(car.front.law, True, load_n / 2, 1.0)
        forces = (
            TyreForce(*tyre_force_n(car.front.law, True, grip, 0.0, slip), grip.along_n, slip**2)
            for slip in (step / 20 for step in range(21))
        )
        torques_nm = (2 * aligning_torque_nm(force, *trails_m) for force in forces)
        self._full_nm = max(*map(abs, torques_nm), 1e-6)
        slope = car.front.capabilities.stiffness / car.front.capabilities.peak_slip_tan
        self._stiffness_per_n = slope * sum(trails_m) / self._full_nm
        # Gough's rule for a tyre that is turned on the spot: μ·load^1.5 / (3·√pressure)
        parked_n = axle_loads_n(car, 0.0, 0.0)[0]
        scrub_nm = self._front_grip_n(0.0) * math.sqrt(parked_n / 2 / _TYRE_PRESSURE_PA) / 3
        self._scrub_share = min(scrub_nm / self._full_nm, _MOST_SCRUB_SHARE)

    def revs(self, row: Row) -> float:
        """Returns the engine's speed, as a share of its redline."""
        return row.engine_rpm * RADPS_PER_RPM / self._car.engine.redline_radps

    def feel(self, row: Row, hand_rad: float, ratio: float, new_impact: bool) -> ForceInput:
        speed_mps = math.hypot(row.vx_mps, row.vy_mps)
        slip = max(row.combined_slip_front, row.combined_slip_rear)
        drift_radps = row.ay_mps2 / max(speed_mps, 1) - row.yaw_rate_radps
        left, right = SURFACES[row.surface_front_left], SURFACES[row.surface_front_right]
        slower_mps = min(abs(row.wheel_speed_front_left_mps), abs(row.wheel_speed_front_right_mps))
        braking_slip = (abs(row.vx_mps) - slower_mps) / max(abs(row.vx_mps), 1)
        flat_spot, spotted_mps = max(
            (row.flat_spot_front_left, row.wheel_speed_front_left_mps),
            (row.flat_spot_front_right, row.wheel_speed_front_right_mps),
        )
        return ForceInput(
            aligning_share=row.aligning_torque_nm / self._full_nm,
            stiffness_per_rad=self._stiffness_per_n * self._front_grip_n(speed_mps) / ratio,
            hand_rad=hand_rad,
            hand_lock_rad=self.rack.lock_rad * ratio,
            speed_mps=speed_mps,
            drift_radps=ratio * drift_radps * ramp(row.vx_mps, 5, 20),
            roughness=max(left.roughness, right.roughness),
            grain=(left.grain + right.grain) / 2,
            jolt_mps2=_JOLT_PER_S * row.roll_rate_radps * self._car.chassis.half_track_m,
            slide=min(max(slip - 1, 0.0), 1.0),
            impact_mps=math.copysign(row.impact_mps, row.impact_bearing_rad) * new_impact,
            scrub_share=self._scrub_share * (left.grip + right.grip) / 2,
            scrub_rad=_TREAD_TWIST_RAD * ratio,
            abs_active=bool(row.abs_active),
            lock_up=ramp(braking_slip, 0.4, 0.8),
            flat_spot=flat_spot,
            flat_spot_hz=abs(spotted_mps) * self._car.chassis.per_radius_m / math.tau,
        )

    def _front_grip_n(self, speed_mps: float) -> float:
        return grip_n(self._car.front.capabilities, axle_loads_n(self._car, speed_mps, 0.0)[0])

    def _useful_rad(self, speed_mps: float) -> float:
        """Returns the turn's own angle at the limit of grip, and more if the car understeers."""
        car, chassis = self._car, self._car.chassis
        wheelbase_m = chassis.cg_to_front_m + chassis.cg_to_rear_m
        most_mps2 = (
            self._front_grip_n(speed_mps) * wheelbase_m / chassis.cg_to_rear_m / chassis.mass_kg
        )
        understeer_rad = 2 * max(
            car.front.capabilities.peak_slip_tan - car.rear.capabilities.peak_slip_tan, 0.0
        )
        return min(
            wheelbase_m * most_mps2 / max(speed_mps, 1) ** 2 + understeer_rad, chassis.lock_rad
        )
