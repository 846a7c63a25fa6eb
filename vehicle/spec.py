"""The car's file. `docs/car.md` explains each key."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rig.base.documents import ConflictError, Document, Fraction, NotNegative, Positive, Section

MAX_GEARS = 8
Bounded = Annotated[float, Field(ge=-1e6, le=1e6)]


class ChassisSpec(Section):
    mass_kg: Positive
    yaw_inertia_kgm2: Positive
    cg_to_front_m: Annotated[float, Field(ge=0.1, le=10)]
    cg_to_rear_m: Annotated[float, Field(ge=0.1, le=10)]
    cg_height_m: NotNegative
    width_m: Annotated[float, Field(ge=0.5, le=4)]
    length_m: Annotated[float, Field(ge=1, le=20)]
    steering_lock_deg: Annotated[float, Field(ge=1, le=45)]
    steering_ratio: Annotated[float, Field(ge=1, le=40)]

    @property
    def wheelbase_m(self) -> float:
        return self.cg_to_front_m + self.cg_to_rear_m

    @property
    def half_track_m(self) -> float:
        """From the middle of the car to the middle of a tyre."""
        return 0.41 * self.width_m


class EngineSpec(Section):
    torque_polynomial_nm: Annotated[tuple[Bounded, ...], Field(min_length=1, max_length=5)]
    braking_nm_per_rps: NotNegative
    braking_fade_throttle: Annotated[float, Field(ge=0.01, le=1)]
    idle_rpm: Annotated[float, Field(ge=100)]
    redline_rpm: Annotated[float, Field(gt=0, le=30_000)]
    inertia_kgm2: Annotated[float, Field(ge=0.001, le=100)]
    clutch_engaged_rpm: Positive
    clutch_torque_nm: Positive

    def torque_nm(self, rpm: float) -> float:
        return sum(c * rpm**power for power, c in enumerate(reversed(self.torque_polynomial_nm)))

    @model_validator(mode="after")
    def _runs_from_idle_to_redline(self) -> Self:
        if self.redline_rpm <= self.idle_rpm:
            raise ConflictError("redline_rpm", "is not above idle_rpm", "Raise it, or lower idle.")
        if not self.idle_rpm < self.clutch_engaged_rpm < self.redline_rpm:
            hint = f"Use {self.idle_rpm:g} to {self.redline_rpm:g}."
            raise ConflictError("clutch_engaged_rpm", "is not between idle and the redline", hint)
        for percent in range(101):
            rpm = self.idle_rpm + (self.redline_rpm - self.idle_rpm) * percent / 100
            if not 0 < self.torque_nm(rpm) < 1e5:
                problem = f"gives {self.torque_nm(rpm):.0f} N·m at {rpm:.0f} rpm"
                hint = "It must be positive up to the redline: give its terms more digits."
                raise ConflictError("torque_polynomial_nm", problem, hint)
        return self


Ratio = Annotated[float, Field(ge=0.1, le=50)]


class GearboxSpec(Section):
    ratios: Annotated[tuple[Ratio, ...], Field(min_length=1, max_length=MAX_GEARS)]
    reverse_ratio: Ratio
    differential_ratio: Ratio
    efficiency: Annotated[float, Field(ge=0.1, le=1)]
    shift_time_s: Annotated[float, Field(ge=0, le=2)]
    paddles: bool = False

    @model_validator(mode="after")
    def _ratios_fall(self) -> Self:
        if list(self.ratios) != sorted(set(self.ratios), reverse=True):
            raise ConflictError("ratios", "do not fall", "List them from first gear to top.")
        return self


class LiftSpec(Section):
    lift_coefficient: Annotated[float, Field(ge=-10, le=10)]
    area_m2: Annotated[float, Field(ge=0, le=20)]
    ahead_of_cg_m: Annotated[float, Field(ge=-10, le=10)]


class AeroSpec(Section):
    air_density_kgpm3: Annotated[float, Field(ge=0, le=10)]
    drag_coefficient: Annotated[float, Field(ge=0, le=10)]
    drag_area_m2: Annotated[float, Field(ge=0, le=20)]
    front_wing: LiftSpec
    underbody: LiftSpec
    rear_wing: LiftSpec


class TyreSpec(Section):
    """One axle's pair of tyres, at static load."""

    friction: Annotated[float, Field(ge=0.05, le=4)]
    load_exponent: Annotated[float, Field(ge=-0.4, le=0)]
    cornering_stiffness_n_per_rad: Annotated[float, Field(ge=100, le=1e8)]
    peak_slip_ratio: Annotated[float, Field(ge=0.02, le=0.5)]
    shape_factor: Annotated[float, Field(ge=1.1, le=1.8)]
    longitudinal_relaxation_m: Annotated[float, Field(ge=0.001, le=2)]
    lateral_relaxation_m: Annotated[float, Field(ge=0, le=2)]
    wheel_inertia_kgm2: Positive


class TyresSpec(Section):
    rolling_radius_m: Annotated[float, Field(ge=0.05, le=1.5)]
    rolling_resistance: Fraction
    pneumatic_trail_m: Fraction
    mechanical_trail_m: Fraction
    front: TyreSpec
    rear: TyreSpec


Temperature = Annotated[float, Field(ge=-50, le=2000)]


class BrakesSpec(Section):
    max_force_n: NotNegative
    front_bias: Fraction
    cold_friction: Fraction
    working_temp_c: Annotated[float, Field(ge=50, le=2000)]
    fade_temp_c: Temperature
    fade_per_100_c: Fraction
    start_temp_c: Temperature
    heat_capacity_j_per_k: Annotated[float, Field(ge=100)]
    cooling_w_per_k: Annotated[float, Field(ge=0, le=1000)]
    airflow_cooling_w_per_k_per_mps: Annotated[float, Field(ge=0, le=100)]


class AidsSpec(Section):
    abs: bool = True
    traction_control: bool = True
    overrun_control: bool = True
    overrun_grip_share: Annotated[float, Field(ge=0.05, le=1)] = 0.4


class VehicleSpec(Document):
    name: str
    chassis: ChassisSpec
    engine: EngineSpec
    gearbox: GearboxSpec
    aero: AeroSpec
    tyres: TyresSpec
    brakes: BrakesSpec
    aids: AidsSpec = Field(default_factory=AidsSpec)
