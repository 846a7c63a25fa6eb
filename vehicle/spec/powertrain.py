"""A car's engine or motors, its gearbox and its differentials."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rig.base.documents import (
    AnyCase,
    ConflictError,
    Fraction,
    NotNegative,
    Positive,
    Section,
    refuse_missing,
)
from vehicle.curves.torque_table import MOST_KNOTS, TOLERANCE, thinned
from vehicle.units import RADPS_PER_RPM

MAX_GEARS = 8
Bounded = Annotated[float, Field(ge=-1e6, le=1e6)]
MOST_POWER_SCALE = 10


class EngineSpec(Section):
    kind: Annotated[Literal["combustion", "electric"], AnyCase] = "combustion"
    torque_polynomial_nm: Annotated[tuple[Bounded, ...], Field(max_length=5)] = ()
    torque_table_nm: Annotated[
        tuple[tuple[NotNegative, NotNegative], ...], Field(max_length=2000)
    ] = ()
    power_limit_kw: Positive | None = None
    power_scale: Annotated[float, Field(ge=0.1, le=MOST_POWER_SCALE)] = 1.0
    braking_nm_per_rps: NotNegative
    braking_fade_throttle: Annotated[float, Field(ge=0.01, le=1)]
    redline_rpm: Annotated[float, Field(gt=0, le=30_000)]
    inertia_kgm2: Annotated[float, Field(ge=1e-5, le=100)]
    # Of a combustion engine
    idle_rpm: NotNegative = 0.0
    clutch_engaged_rpm: NotNegative = 0.0
    clutch_torque_nm: NotNegative = 0.0
    clutch_bite_point: Annotated[float, Field(ge=0.2, le=0.9)] = 0.7  # of the pedal's travel
    turbo: bool = False  # it keeps its torque in thin air
    # Of an electric motor
    regeneration_kw: NotNegative = 0.0
    motor_efficiency: Annotated[float, Field(ge=0.1, le=1)] = 0.9
    battery_kwh: Positive | None = None
    motor_at_each_wheel: bool = False  # that is driven; the torque is of them all together
    torque_vectoring: Fraction = 0.0

    @property
    def has_wheel_motors(self) -> bool:
        return self.is_electric and self.motor_at_each_wheel

    @property
    def is_electric(self) -> bool:
        return self.kind == "electric"

    def torque_nm(self, rpm: Any) -> Any:
        """Returns the torque at full throttle, at sea level."""
        if self.torque_table_nm:
            curve_nm = np.interp(rpm, *np.transpose(self.torque_table_nm))
        else:
            curve_nm = np.polyval(self.torque_polynomial_nm, rpm)
        most_w = np.inf if self.power_limit_kw is None else 1000 * self.power_limit_kw
        return self.power_scale * np.minimum(curve_nm, most_w / np.maximum(rpm * RADPS_PER_RPM, 1))

    def torque_scale(self, air_density_share: float) -> float:
        """Returns the factor on the torque curve, in air of this share of sea level's density."""
        return self.power_scale * (1.0 if self.turbo or self.is_electric else air_density_share)

    @model_validator(mode="after")
    def _has_a_curve(self) -> Self:
        table, key = self.torque_table_nm, "torque_table_nm"
        if not (table or self.torque_polynomial_nm):
            raise ConflictError("torque_polynomial_nm", "is missing", f"Add it, or {key}.")
        if table and (len(table) < 2 or any(a[0] >= b[0] for a, b in pairwise(table))):
            raise ConflictError(
                key, "does not rise in rpm", "List two or more [rpm, N·m] in order."
            )
        if table and table[-1][0] < self.redline_rpm:
            hint = f"Add a row for {self.redline_rpm:g} rpm, or lower redline_rpm."
            raise ConflictError(key, "ends below the redline", hint)
        if table and not (any(nm for _, nm in table) and thinned(table)[1] <= TOLERANCE):
            problem = f"is empty of torque, or too jagged to follow within {TOLERANCE:.1%}"
            raise ConflictError(key, problem, f"Smooth it, or give at most {MOST_KNOTS} rows.")
        return self

    @model_validator(mode="after")
    def _runs_from_idle_to_redline(self) -> Self:
        if self.is_electric:
            return self._pulls_from(0.0)
        refuse_missing(self, "idle_rpm", "clutch_engaged_rpm", "clutch_torque_nm")
        for key, least in (("idle_rpm", 100), ("clutch_torque_nm", 0.001), ("inertia_kgm2", 0.001)):
            if getattr(self, key) < least:
                raise ConflictError(key, "is too little for an engine", f"Use at least {least}.")
        if self.redline_rpm <= self.idle_rpm:
            raise ConflictError("redline_rpm", "is not above idle_rpm", "Raise it, or lower idle.")
        if not self.idle_rpm < self.clutch_engaged_rpm < self.redline_rpm:
            hint = f"Use {self.idle_rpm:g} to {self.redline_rpm:g}."
            raise ConflictError("clutch_engaged_rpm", "is not between idle and the redline", hint)
        return self._pulls_from(self.idle_rpm)

    def _pulls_from(self, least_rpm: float) -> Self:
        speeds_rpm = np.linspace(least_rpm, self.redline_rpm, 101)[
            : -1 if self.torque_table_nm else None
        ]
        for rpm, nm in zip(speeds_rpm, self.torque_nm(speeds_rpm)):
            if not 0 < nm < 1e5:
                key = "torque_table_nm" if self.torque_table_nm else "torque_polynomial_nm"
                hint = "It must be positive up to the redline"
                hint += "." if self.torque_table_nm else ": give its terms more digits."
                raise ConflictError(key, f"gives {nm:.0f} N·m at {rpm:.0f} rpm", hint)
        return self


Ratio = Annotated[float, Field(ge=0.1, le=50)]


class GearboxSpec(Section):
    ratios: Annotated[tuple[Ratio, ...], Field(min_length=1, max_length=MAX_GEARS)]
    reverse_ratio: Ratio
    differential_ratio: Ratio
    efficiency: Annotated[float, Field(ge=0.1, le=1)]
    shift_time_s: Annotated[float, Field(ge=0, le=2)]
    paddles: bool = False
    manual: bool = False  # a clutch pedal and a lever
    drive: Annotated[Literal["rear", "front", "all"], AnyCase] = "rear"
    front_torque_share: Fraction = 0.5  # when all wheels drive
    gentle_shift_rpm: Annotated[float, Field(ge=500, le=30_000)] | None = None

    @property
    def front_share(self) -> float:
        return {"rear": 0.0, "front": 1.0, "all": self.front_torque_share}[self.drive]

    @model_validator(mode="after")
    def _ratios_fall(self) -> Self:
        if list(self.ratios) != sorted(set(self.ratios), reverse=True):
            raise ConflictError("ratios", "do not fall", "List them from first gear to top.")
        return self


class DifferentialSpec(Section):
    """The three figures are of a limited-slip one."""

    kind: Annotated[Literal["open", "locked", "limited-slip"], AnyCase] | None = None
    preload_nm: Annotated[float, Field(ge=0, le=10_000)] = 0.0
    drive_locking: Fraction = 0.4
    coast_locking: Fraction = 0.0


class DifferentialsSpec(Section):
    front: DifferentialSpec = DifferentialSpec()
    rear: DifferentialSpec = DifferentialSpec()
    centre: DifferentialSpec = DifferentialSpec()
