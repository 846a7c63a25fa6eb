"""An axle's tyres: their constants, and how their slip builds up."""

from typing import NamedTuple

from rig.base.jit import clamp, inline
from vehicle.curves.tyre_capabilities import Capabilities, capabilities_at
from vehicle.curves.tyre_curve import fit_curve
from vehicle.curves.tyre_fit import fit_tyre
from vehicle.curves.tyre_law import Direction, TyreLaw
from vehicle.spec.tyres import TyreSpec

# Slip is a sliding speed over the road speed. Below this road speed it is over this instead, so
# that a slow tyre acts as a damper and nothing divides by zero.
CREEP_MPS = 2.0
# The shares of unrelaxed slip that reach the force. They damp the carcass, which would else ring.
DIRECT_LONGITUDINAL = 0.1
DIRECT_LATERAL = 0.2
# How far relaxed slip may outlast its cause, for each m/s. At rest it cannot, so nothing springs.
_WIND_UP_PER_MPS = 0.02


class Tyre(NamedTuple):
    """The two tyres of an axle. The law is for each, and the load and inertia are for both."""

    law: TyreLaw
    capabilities: Capabilities
    longitudinal_relaxation_m: float
    lateral_relaxation_m: float
    wheel_inertia_kgm2: float
    per_kgm2: float  # a reciprocal, since a fleet would otherwise divide afresh on every step


class Slip(NamedTuple):
    """A tyre's slip. `ratio` is positive when it drives, and `tan` when it slides to the left."""

    ratio: float
    tan: float


class TyreForce(NamedTuple):
    forward_n: float
    left_n: float
    grip_n: float  # the most that this load and surface allow
    combined_slip_squared: float  # 1 at the limit of grip


def build_tyre(
    spec: TyreSpec, dry_load_n: float, more_kgm2: float, fuel_n: float = 0.0, grip: float = 1.0
) -> Tyre:
    """Builds an axle's tyres, of a compound with this share of their friction.

    `more_kgm2` is of a motor that turns with the wheels. Fuel adds load, but changes no tyre.
    """
    law = fit_tyre(spec.magic_formula).law if spec.magic_formula else _law(spec, dry_load_n)
    along, across = (way._replace(friction=way.friction * grip) for way in (law.along, law.across))
    law = law._replace(along=along, across=across)
    inertia_kgm2 = spec.wheel_inertia_kgm2 + more_kgm2
    return Tyre(
        law=law,
        capabilities=capabilities_at(law, dry_load_n + fuel_n),
        longitudinal_relaxation_m=spec.longitudinal_relaxation_m,
        lateral_relaxation_m=spec.lateral_relaxation_m,
        wheel_inertia_kgm2=inertia_kgm2,
        per_kgm2=1 / inertia_kgm2,
    )


def _law(spec: TyreSpec, static_load_n: float) -> TyreLaw:
    curve = fit_curve(spec.shape_factor)
    reference_n = static_load_n if spec.reference_load_n is None else spec.reference_load_n
    slope_n = curve.stiffness_factor * spec.shape_factor * spec.friction * reference_n
    along = spec.friction if spec.longitudinal_friction is None else spec.longitudinal_friction

    def direction(friction: float, per_peak: float, peak_slope: float) -> Direction:
        peaks = 1 / per_peak, per_peak, peak_slope
        return Direction(
            friction, spec.friction_slope, *peaks, coupling=1.0, overlap=0.0, curve=curve
        )

    per_peak_tan = spec.cornering_stiffness_n_per_rad / slope_n
    return TyreLaw(
        reference_n=reference_n / 2,
        per_reference_n=2 / reference_n,
        load_exponent=spec.load_exponent,
        braking_share=1.0,
        along=direction(along, 1 / spec.peak_slip_ratio, spec.peak_slip_ratio_slope),
        across=direction(spec.friction, per_peak_tan, spec.peak_slip_angle_slope),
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
def aligning_torque_nm(force: TyreForce, pneumatic_m: float, mechanical_m: float) -> float:
    """Returns the torque about the steering axis. The pneumatic trail is gone at the limit."""
    remaining = max(1 - force.combined_slip_squared, 0.0)
    return -force.left_n * (pneumatic_m * remaining * remaining + mechanical_m)
