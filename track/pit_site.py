"""Finds the best place beside a circuit for a pit lane, and lays the lane there."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.errors import notice
from rig.base.records import Floats, Records
from track.ends import LOOP
from track.path import beside, search_tree, station_at
from track.pit_lane import BOXES, FAST_LANE_M, GARAGE_DEPTH_M, WORKING_LANE_M
from track.road import stretch
from track.scenery.kinds import KINDS
from track.spec import PitLaneSpec, TrackSpec
from track.stations import SIGNS, RoadStation, side_of

Road = Records[RoadStation]

# The stations under the speed limit, and those of the road at each end, from a Grand Prix's down
_SIZES = ((440, 120), (380, 100), (320, 80), (260, 60), (200, 50), (140, 25))
# A shorter lane is slower, so that a stop costs about as much anywhere.
_LIMITS_KPH = {440: 80.0, 380: 80.0, 320: 60.0, 260: 50.0, 200: 40.0, 140: 40.0}
_VERGE_M, _BARRIER_GAP_M = 3.0, 1.0
_WIDTH_M = _VERGE_M + FAST_LANE_M + WORKING_LANE_M + _BARRIER_GAP_M
_TAPER_SHARE, _OPENING_STATIONS = 0.7, 14
_MOST_LAP_SHARE = 0.45
_MOST_SQUEEZE = 0.45  # the lane's offset over a bend's radius, on its inside
_MOST_STRETCH = 0.9  # and on its outside

# What a site costs, in radians of turning along it
_TURN_AT_AN_END, _FOR_NO_GARAGES, _FOR_THE_OUTSIDE = 2.0, 0.6, 0.15
_FOR_MISSING_THE_LINE, _PER_M_FROM_THE_LINE, _PER_M_SHORTER = 1.0, 1 / 400, 1 / 70


class _Site(NamedTuple):
    cost: float
    sign: int
    first: int  # the station of the entry
    entry: int  # how many stations each part has
    limited: int
    exit: int


def lay_pit_lane(road: Road, spec: TrackSpec, source: object) -> bool:
    """Lays a pit lane beside a road, and says whether there was room for one."""
    asked = spec.pit_lane or PitLaneSpec()
    if spec.open or not asked.enabled or spec.scenery.cones or "cones" in spec.theme.scenery:
        return False
    site = min(_sites(road, spec, asked), default=None)
    if site is None and (asked.side or asked.entry_m is not None):
        notice(f"{source}: has no room for a pit lane where pit_lane puts it, so it looked round.")
        site = min(_sites(road, spec, PitLaneSpec()), default=None)
    if site is not None:
        _lay(road, site, (asked.speed_limit_kph or _LIMITS_KPH[site.limited]) / 3.6)
    return site is not None


def _sites(road: Road, spec: TrackSpec, asked: PitLaneSpec) -> Iterator[_Site]:
    """Yields the best site of each size on each side."""
    count, bend = len(road), LOOP.smooth(road["curvature_per_m"], 3)
    turn_rad, first = np.abs(bend), np.arange(count)
    inside = 1 if bend.sum() > 0 else -1
    for sign in {"left": [1], "right": [-1], None: SIGNS}[asked.side]:
        out_m = LOOP.widen(road["edge_m"][:, side_of(sign)], 30, 30) + _WIDTH_M
        squeeze = sign * bend * out_m
        is_free = (squeeze < _MOST_SQUEEZE) & (-squeeze < _MOST_STRETCH)
        is_free &= _has_room(road, sign * out_m) & ~_is_built_on(road, spec, sign * out_m)
        is_free &= (road["overpass_m"] == 0) & _is_allowed(road, asked)
        is_cramped = ~_has_room(road, sign * (out_m + GARAGE_DEPTH_M))
        for limited, end in _SIZES:
            length = limited + 2 * end
            if length > _MOST_LAP_SHARE * count:
                continue
            from_line = np.abs(LOOP.gap(first + length / 2, 0, count))
            cost = _sums(turn_rad, 0, length) + _PER_M_FROM_THE_LINE * from_line
            cost += _TURN_AT_AN_END * (_sums(turn_rad, 0, end) + _sums(turn_rad, length - end, end))
            cost += _FOR_NO_GARAGES * _sums(is_cramped, end, limited) / limited
            cost += _FOR_MISSING_THE_LINE * (from_line > limited / 2 - 10)
            cost += _FOR_THE_OUTSIDE * (sign != inside) + _PER_M_SHORTER * (_SIZES[0][0] - limited)
            cost[_sums(~is_free, 0, length) > 0] = math.inf
            if math.isfinite(cost[best := int(cost.argmin())]):
                site = _Site(float(cost[best]), sign, best, end, limited, end)
                yield site if asked.entry_m is None else _drawn_out(site, is_free)


def _drawn_out(site: _Site, is_free: NDArray[np.bool_]) -> _Site:
    """Returns a site whose roads reach the entry and the exit that were asked for, if they can."""
    length, is_free = site.entry + site.limited + site.exit, np.roll(is_free, -site.first)
    before, after = int(is_free[::-1].argmin()), int(is_free[length:].argmin())
    return site._replace(
        first=site.first - before, entry=site.entry + before, exit=site.exit + after
    )


def _sums(values: Floats, offset: int, length: int) -> Floats:
    """Returns, for each station, the sum over so many stations that begin `offset` after it."""
    totals = np.append(0, np.cumsum(np.tile(np.roll(values, -offset), 2)))
    return totals[length : length + len(values)] - totals[: len(values)]


def _has_room(road: Road, left_m: Floats) -> NDArray[np.bool_]:
    """Returns where no other part of the road, on any level, is nearer to a point than its own."""
    return search_tree(beside(road)).query(beside(road, left_m))[0] > np.abs(left_m) - 0.5


def _is_built_on(road: Road, spec: TrackSpec, left_m: Floats) -> NDArray[np.bool_]:
    """Returns where an object of the track's file stands within that distance of the road."""
    is_taken = np.zeros(len(road), bool)
    for item in spec.scenery.objects:
        kind, station = KINDS[item.kind], station_at(road, item.at_m)
        long_m, wide_m, _ = item.size_m or kind.size_m
        if item.turn_deg:
            long_m = wide_m = math.hypot(long_m, wide_m)
        out_m = item.left_m * np.sign(left_m[station])
        is_beside = out_m + wide_m / 2 > 0 and out_m - wide_m / 2 < abs(left_m[station])
        if is_beside and not (kind.spans_road and out_m + wide_m / 2 > abs(left_m[station]) + 2):
            reach = math.ceil(long_m / 2) + 2
            is_taken[LOOP.index(station + np.arange(-reach, reach + 1), len(road))] = True
    return is_taken


def _is_allowed(road: Road, asked: PitLaneSpec) -> NDArray[np.bool_]:
    if asked.entry_m is None or asked.exit_m is None:
        return np.ones(len(road), bool)
    return np.isin(np.arange(len(road)), stretch(road, asked.entry_m, asked.exit_m))


def _lay(road: Road, site: _Site, limit_mps: float) -> None:
    sign, side, length = site.sign, side_of(site.sign), site.entry + site.limited + site.exit
    along = np.arange(length)
    stations = LOOP.index(site.first + along, len(road))
    into_limit = np.minimum(along - site.entry, site.entry + site.limited - 1 - along)
    edge_m = road["edge_m"][stations, side]
    even_m = LOOP.smooth(LOOP.widen(road["edge_m"][:, side], 30, 30), 12)[stations]
    taper = _TAPER_SHARE * min(site.entry, site.exit, _SIZES[0][1])
    apart = _eased((np.minimum(along, along[::-1]) + 1) / taper)
    fast_m = edge_m + apart * (even_m - edge_m + _VERGE_M + FAST_LANE_M)
    near_m = np.maximum(fast_m - FAST_LANE_M, edge_m)
    far_m = fast_m + WORKING_LANE_M * _eased(into_limit / _OPENING_STATIONS)

    road["pit_m"][stations] = -np.sort(-sign * np.column_stack([near_m, far_m]), axis=1)
    road["has_pit_wall"][stations] = apart == 1
    road["pit_limit_mps"][stations] = limit_mps * (into_limit >= 0)
    pitch = min((site.limited - 2 * (_OPENING_STATIONS + 6)) // (BOXES - 1), 19)
    boxes = site.entry + (site.limited + pitch * (BOXES - 1)) // 2 - pitch * np.arange(BOXES)
    road["pit_box"][stations[np.roll(boxes, -BOXES // 2)]] = np.arange(1, BOXES + 1)

    road["kerb_m"][stations, side] = np.where(apart < 1, edge_m, road["kerb_m"][stations, side])
    road["gravel_from_m"][stations, side] = road["gravel_to_m"][stations, side] = 0
    barrier_m = np.zeros(len(road))
    barrier_m[stations] = far_m + _BARRIER_GAP_M
    barrier_m = LOOP.widen(barrier_m, 8, 8)  # since a barrier is straight from post to post
    # Along the boxes the barrier stands at the garages' doors. Elsewhere it may be further out.
    keeps = np.ones(len(road))
    keeps[stations] = 1 - _eased((into_limit + 30) / 30)
    run_off_m = road["run_off_m"][:, side]
    road["run_off_m"][:, side] = barrier_m + keeps * np.maximum(run_off_m - barrier_m, 0)


def _eased(share: Floats) -> Floats:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)
