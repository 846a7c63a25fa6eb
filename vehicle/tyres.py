"""One axle's tyres: a Magic Formula curve over combined, relaxed slip."""

import functools
import math
from typing import NamedTuple

import numpy as np

from rig.base.jit import clamp, inline
from vehicle.spec import TyreSpec

# Slip is a sliding speed over the road speed. Below this road speed it is over this instead, so
# that a slow tyre acts as a damper and nothing divides by zero.
CREEP_MPS = 2.0
# The shares of unrelaxed slip that reach the force. They damp the carcass, which would else ring.
DIRECT_LONGITUDINAL = 0.1
DIRECT_LATERAL = 0.2
# How far relaxed slip may outlast its cause, for each m/s. At rest it cannot, so nothing springs.
_WIND_UP_PER_MPS = 0.02


class Tyre(NamedTuple):
    static_load_n: float
    friction: float
    load_exponent: float
    peak_slip_ratio: float
    peak_slip_tan: float  # the tangent of the slip angle of most grip
    stiffness_factor: float  # the Magic Formula's B, for slip counted in peaks
    curve: tuple[float, float, float, float]
    longitudinal_relaxation_m: float
    lateral_relaxation_m: float
    wheel_inertia_kgm2: float
    # Reciprocals, since a fleet would otherwise divide afresh on every step
    per_peak_ratio: float
    per_peak_tan: float
    per_kgm2: float


class Slip(NamedTuple):
    """`ratio` is positive when it drives the car forwards, and `tan` when it slides to the left."""

    ratio: float
    tan: float


class TyreForce(NamedTuple):
    forward_n: float
    left_n: float
    slip_in_peaks_squared: float  # 1 at the limit of grip


def build_tyre(spec: TyreSpec, static_load_n: float) -> Tyre:
    stiffness_factor = math.tan(math.pi / 2 / spec.shape_factor)
    slope_n = stiffness_factor * spec.shape_factor * spec.friction * static_load_n
    return Tyre(
        static_load_n=static_load_n,
        friction=spec.friction,
        load_exponent=spec.load_exponent,
        peak_slip_ratio=spec.peak_slip_ratio,
        peak_slip_tan=slope_n / spec.cornering_stiffness_n_per_rad,
        stiffness_factor=stiffness_factor,
        curve=_fit_curve(spec.shape_factor),
        longitudinal_relaxation_m=spec.longitudinal_relaxation_m,
        lateral_relaxation_m=spec.lateral_relaxation_m,
        wheel_inertia_kgm2=spec.wheel_inertia_kgm2,
        per_peak_ratio=1 / spec.peak_slip_ratio,
        per_peak_tan=spec.cornering_stiffness_n_per_rad / slope_n,
        per_kgm2=1 / spec.wheel_inertia_kgm2,
    )


@functools.lru_cache(maxsize=256)
def _fit_curve(shape: float) -> tuple[float, float, float, float]:
    """sin(Cθ)/sin θ as a cubic in 1 − cos θ, exact at θ = 0.

    With θ = atan(x), the formula sin(C·atan x) then costs a square root and no call to libm.
    """
    theta = np.linspace(0.05, math.pi / 2, 64)
    powers = (1 - np.cos(theta))[:, None] ** [1, 2, 3]
    fit = np.linalg.lstsq(powers, np.sin(shape * theta) / np.sin(theta) - shape)[0]
    return shape, float(fit[0]), float(fit[1]), float(fit[2])


@inline
def grip_n(tyre: Tyre, load_n: float) -> float:
    """The most force on asphalt. The quotient is a Padé fit to (load ratio)^exponent."""
    root = math.sqrt(load_n * tyre.static_load_n)
    total = root + tyre.static_load_n
    skew = 2 * tyre.load_exponent * (root - tyre.static_load_n)
    return tyre.friction * load_n * (total + skew) / (total - skew)


@inline
def reference_speed_mps(forward_mps: float) -> float:
    return max(abs(forward_mps), CREEP_MPS)


@inline
def relax(
    tyre: Tyre, slip: Slip, tread_mps: float, forward_mps: float, left_mps: float, dt_s: float
) -> tuple[Slip, Slip]:
    """Lets slip follow the wheel's motion. Returns the slip to keep, and the slip that acts."""
    reference_mps = reference_speed_mps(forward_mps)
    per_mps = 1 / reference_mps
    ratio, tan = (tread_mps - forward_mps) * per_mps, left_mps * per_mps
    rolled_m, slack = reference_mps * dt_s, _WIND_UP_PER_MPS * abs(forward_mps)
    kept = Slip(
        _follow(slip.ratio, ratio, rolled_m / (tyre.longitudinal_relaxation_m + rolled_m), slack),
        _follow(slip.tan, tan, rolled_m / (tyre.lateral_relaxation_m + rolled_m), slack),
    )
    return kept, Slip(
        kept.ratio + DIRECT_LONGITUDINAL * (ratio - kept.ratio),
        kept.tan + DIRECT_LATERAL * (tan - kept.tan),
    )


@inline
def _follow(relaxed: float, target: float, share: float, slack: float) -> float:
    limit = abs(target) + slack
    return clamp(relaxed + share * (target - relaxed), -limit, limit)


@inline
def tyre_force(tyre: Tyre, slip: Slip, grip_n: float) -> TyreForce:
    along = slip.ratio * tyre.per_peak_ratio
    across = slip.tan * tyre.per_peak_tan
    squared = along * along + across * across
    secant_squared = 1 + tyre.stiffness_factor * tyre.stiffness_factor * squared
    cosine = math.sqrt(secant_squared) * (1 / secant_squared)  # so neither waits for the other
    fall = 1 - cosine
    c0, c1, c2, c3 = tyre.curve
    shape = (c0 + c1 * fall) + fall * fall * (c2 + c3 * fall)
    per_peak_n = grip_n * tyre.stiffness_factor * cosine * shape
    return TyreForce(per_peak_n * along, -per_peak_n * across, squared)


@inline
def aligning_torque_nm(force: TyreForce, pneumatic_m: float, mechanical_m: float) -> float:
    """About the steering axis, positive to the left. The pneumatic trail is gone at the limit."""
    remaining = max(1 - force.slip_in_peaks_squared, 0.0)
    return -force.left_n * (pneumatic_m * remaining * remaining + mechanical_m)
