"""What an axle's tyres can do, for all that plans or estimates rather than steps the car."""

import math
from typing import NamedTuple

from rig.base.jit import inline


class Capabilities(NamedTuple):
    static_load_n: float
    friction: float  # at static load
    load_exponent: float
    peak_slip_ratio: float
    peak_slip_tan: float  # the tangent of the slip angle of most grip
    stiffness: float  # the force at small slip, over grip × (slip / peak slip)
    shape: float  # the larger, the straighter the force rises to its peak
    longitudinal_share: float  # of its friction across, that it has along


@inline
def grip_n(tyre: Capabilities, load_n: float) -> float:
    """The most force on asphalt. The quotient is a Padé fit to (load ratio)^exponent."""
    root = math.sqrt(load_n * tyre.static_load_n)
    total = root + tyre.static_load_n
    skew = 2 * tyre.load_exponent * (root - tyre.static_load_n)
    return tyre.friction * load_n * (total + skew) / (total - skew)


@inline
def slip_tan_for(tyre: Capabilities, share_of_grip: float) -> float:
    """The tangent of the slip angle that gives this share of the grip, short of the peak."""
    rising = math.tan(math.asin(share_of_grip) / tyre.shape)
    return rising * tyre.shape / tyre.stiffness * tyre.peak_slip_tan
