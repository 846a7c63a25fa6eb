"""One axle's tyres: how their slip builds up, and the forces from slip and load."""

from typing import NamedTuple

from rig.base.jit import clamp, inline
from vehicle.spec import TyreSpec
from vehicle.tyre_capabilities import Capabilities, grip_n
from vehicle.tyre_curve import Curve, fit_curve, secant_stiffness_n

# Slip is a sliding speed over the road speed. Below this road speed it is over this instead, so
# that a slow tyre acts as a damper and nothing divides by zero.
CREEP_MPS = 2.0
# The shares of unrelaxed slip that reach the force. They damp the carcass, which would else ring.
DIRECT_LONGITUDINAL = 0.1
DIRECT_LATERAL = 0.2
# How far relaxed slip may outlast its cause, for each m/s. At rest it cannot, so nothing springs.
_WIND_UP_PER_MPS = 0.02


class Tyre(NamedTuple):
    capabilities: Capabilities
    curve: Curve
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
    grip_n: float  # the most that this load and surface allow
    combined_slip_squared: float  # 1 at the limit of grip


def build_tyre(spec: TyreSpec, static_load_n: float) -> Tyre:
    curve = fit_curve(spec.shape_factor)
    stiffness = curve.stiffness_factor * spec.shape_factor
    slope_n = stiffness * spec.friction * static_load_n
    return Tyre(
        capabilities=Capabilities(
            static_load_n=static_load_n,
            friction=spec.friction,
            load_exponent=spec.load_exponent,
            peak_slip_ratio=spec.peak_slip_ratio,
            peak_slip_tan=slope_n / spec.cornering_stiffness_n_per_rad,
            stiffness=stiffness,
            shape=spec.shape_factor,
        ),
        curve=curve,
        longitudinal_relaxation_m=spec.longitudinal_relaxation_m,
        lateral_relaxation_m=spec.lateral_relaxation_m,
        wheel_inertia_kgm2=spec.wheel_inertia_kgm2,
        per_peak_ratio=1 / spec.peak_slip_ratio,
        per_peak_tan=spec.cornering_stiffness_n_per_rad / slope_n,
        per_kgm2=1 / spec.wheel_inertia_kgm2,
    )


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
def tyre_force(tyre: Tyre, slip: Slip, load_n: float, surface_grip: float) -> TyreForce:
    most_n = grip_n(tyre.capabilities, load_n) * surface_grip
    along = slip.ratio * tyre.per_peak_ratio
    across = slip.tan * tyre.per_peak_tan
    squared = along * along + across * across
    per_slip_n = secant_stiffness_n(tyre.curve, squared, most_n)
    return TyreForce(per_slip_n * along, -per_slip_n * across, most_n, squared)


@inline
def aligning_torque_nm(force: TyreForce, pneumatic_m: float, mechanical_m: float) -> float:
    """About the steering axis, positive to the left. The pneumatic trail is gone at the limit."""
    remaining = max(1 - force.combined_slip_squared, 0.0)
    return -force.left_n * (pneumatic_m * remaining * remaining + mechanical_m)
