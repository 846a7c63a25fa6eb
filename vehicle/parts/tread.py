"""One tyre's heat, wear and grip.

Sliding heats a thin surface, and flexing heats the core. The two conduct to each other. The air
cools both, and the road and its water cool the surface.
"""

import math
from typing import NamedTuple

from rig.base.jit import inline, ramp
from vehicle.parts.consumables import Compound, Tread, grip_on_water
from vehicle.parts.tyres import Slip, TyreForce, reference_speed_mps

SLIDING_HEAT_SHARE = 0.6  # the road takes the rest
SMOKES_FROM_C, _BOILS_OFF_C = 180.0, 260.0  # between them, ever more heat leaves with the rubber
CORE_COOLING_SHARE = 0.35  # of the surface's, through the sidewalls and the rim
ROAD_W_PER_M2K, WATER_W_PER_M2K = 30.0, 200.0
CLIFF_FROM_WEAR, CLIFF_LOSS = 0.75, 0.2
_MOST_HEAT_LOSS = 0.25
_MOST_HOT_WEAR, _WATER_SPARES = 8.0, 0.7
_ALL_RUBS_FROM_SLIP = 0.6  # of the peak's; below it, ever more of the slip only stretches the tread
_LOCKED_FROM_SLIP, _LOCKED_BY_SLIP = 0.7, 0.95
_FLAT_SPOT_M2_PER_J = 1e-6
_FLAT_SPOT_LOSS = 0.03


class TyreCondition(NamedTuple):
    surface_c: float
    core_c: float
    wear: float  # 0 when it is new, and 1 when it is worn out
    flat_spot: float  # from 0 for none to 1 for the worst


class TyreWork(NamedTuple):
    """What the road asks of a tyre."""

    speed_mps: float
    sliding_w: float
    rubbing_w: float  # the part of that which wears it
    flexing_w: float
    locked: float  # the share of its sliding that falls on one spot


class TyreSetting(NamedTuple):
    """Where a tyre works."""

    wear_scale: float
    road_c: float
    air_c: float
    wetness: float


@inline
def work_of(force: TyreForce, slip: Slip, rolling_n: float, forward_mps: float) -> TyreWork:
    speed_mps = abs(forward_mps)
    sliding_n = abs(force.forward_n * slip.ratio) + abs(force.left_n * slip.tan)
    sliding_w = sliding_n * reference_speed_mps(forward_mps)
    rubbing = min(math.sqrt(force.combined_slip_squared) / _ALL_RUBS_FROM_SLIP, 1.0)
    lagging = -slip.ratio if forward_mps > 0 else slip.ratio
    locked = ramp(lagging, _LOCKED_FROM_SLIP, _LOCKED_BY_SLIP)
    return TyreWork(
        speed_mps=speed_mps,
        sliding_w=sliding_w,
        rubbing_w=sliding_w * rubbing,
        flexing_w=rolling_n * speed_mps * (1 - locked),
        locked=locked,
    )


@inline
def next_tyre(
    tread: Tread,
    compound: Compound,
    now: TyreCondition,
    work: TyreWork,
    place: TyreSetting,
    dt_s: float,
) -> TyreCondition:
    """Returns a tyre after a while of this work."""
    surface_c, core_c = _next_temperatures_c(tread, now, work, place, dt_s)
    too_hot = max(now.surface_c - compound.best_temp_c, 0.0) * compound.per_window_k
    softened = min(1 + too_hot * too_hot / 4, _MOST_HOT_WEAR)
    rubbed_j_per_m2 = (
        work.rubbing_w * dt_s * tread.wear_per_m2 * (1 - _WATER_SPARES * place.wetness)
    )
    worn = place.wear_scale * softened * rubbed_j_per_m2 * compound.wear_m2_per_j
    # A flat spot comes of one mistake, so it is no deeper in a race whose wear is speeded up.
    flattened = min(place.wear_scale, 1.0) * work.locked * rubbed_j_per_m2 * _FLAT_SPOT_M2_PER_J
    # The rest of the tread wears down to it.
    flat_spot = min(max(now.flat_spot + flattened - worn * (1 - work.locked), 0.0), 1.0)
    return TyreCondition(surface_c, core_c, min(now.wear + worn, 1.0), flat_spot)


@inline
def _next_temperatures_c(
    tread: Tread, now: TyreCondition, work: TyreWork, place: TyreSetting, dt_s: float
) -> tuple[float, float]:
    surface_c, core_c = now.surface_c, now.core_c
    air_w_per_k = tread.cooling_w_per_k + tread.airflow_w_per_k_per_mps * work.speed_mps
    road_w_per_k = (ROAD_W_PER_M2K + WATER_W_PER_M2K * place.wetness) * tread.area_m2
    road_w_per_k *= 0.1 + 0.9 * ramp(work.speed_mps, 0.0, 10.0)  # at rest, one patch touches it
    inward_w = tread.conduction_w_per_k * (surface_c - core_c)
    surface_w = work.sliding_w * SLIDING_HEAT_SHARE * ramp(surface_c, _BOILS_OFF_C, SMOKES_FROM_C)
    surface_w -= air_w_per_k * (surface_c - place.air_c) + inward_w
    surface_w -= road_w_per_k * (surface_c - place.road_c)
    core_w = work.flexing_w + inward_w - CORE_COOLING_SHARE * air_w_per_k * (core_c - place.air_c)
    return (
        surface_c + surface_w * tread.surface_k_per_j * dt_s,
        core_c + core_w * tread.core_k_per_j * dt_s,
    )


@inline
def tyre_grip_share(compound: Compound, now: TyreCondition, wetness: float) -> float:
    """Returns a tyre's grip, as a share of the model's."""
    off = ((now.surface_c + now.core_c) / 2 - compound.best_temp_c) * compound.per_window_k
    to_heat = _MOST_HEAT_LOSS * off * off / (100 * _MOST_HEAT_LOSS - 1 + off * off)
    cliff = ramp(now.wear, CLIFF_FROM_WEAR, 1.0)
    to_wear = compound.worn_loss * now.wear + CLIFF_LOSS * cliff * cliff
    to_wear += _FLAT_SPOT_LOSS * now.flat_spot
    return grip_on_water(compound, wetness) * (1 - to_heat) * (1 - to_wear)
