"""Stability control: it brakes the outer front wheel, and eases the throttle and rear brakes."""

from rig.base.jit import clamp, inline

_FROM_MPS = 5.0
_FREE_YAW_RADPS, _FREE_SLIP = 0.04, 0.55
_PER_RADPS, _PER_SLIP = 9.0, 3.0


@inline
def correction(
    vx_mps: float, yaw_rate_radps: float, steered_per_m: float, grip_mps2: float, rear_slip: float
) -> float:
    """From −1 to 1: how hard to turn the car to the left. `rear_slip` is counted in peaks."""
    speed_mps = max(vx_mps, _FROM_MPS)
    most_radps = grip_mps2 / speed_mps
    wanted_radps = clamp(speed_mps * steered_per_m, -most_radps, most_radps)
    # Only turning more than is asked for counts, so it leaves understeer alone.
    excess_radps = yaw_rate_radps - clamp(
        yaw_rate_radps,
        min(wanted_radps, 0.0) - _FREE_YAW_RADPS,
        max(wanted_radps, 0.0) + _FREE_YAW_RADPS,
    )
    sliding = rear_slip - clamp(rear_slip, -_FREE_SLIP, _FREE_SLIP)
    demand = clamp(_PER_SLIP * sliding - _PER_RADPS * excess_radps, -1.0, 1.0)
    return demand if vx_mps > _FROM_MPS else 0.0
