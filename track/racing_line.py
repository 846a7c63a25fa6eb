"""The line of least curvature between the track's edges.

The unknowns are offsets from the centre line. Gauss-Newton steps lower the integral of squared
curvature, and a primal-dual interior-point method keeps each offset between its bounds.
"""

import numpy as np

from rig.base.records import Floats, Records
from track.path import (
    Station,
    beside,
    resample,
    solve_cyclic,
    stations_along,
    steps_m,
    turns_rad,
    widen,
)
from track.stations import LEFT, RIGHT, RoadStation

_EVERY = 3  # stations between unknowns
_ITERATIONS = 40
_MOST_STEP_M = 2.0  # beyond this the linearisation misleads
_INSIDE_SHARE_OF_RADIUS = 0.7  # offsets must not cross at a hairpin's centre


class LineStation(Station):
    room_m: tuple[float, float]  # how far the car's centre may move to the left and to the right
    road_station: float


def racing_line(road: Records[RoadStation], margin_m: float) -> Records[LineStation]:
    """`margin_m` is the least distance from the line to an edge."""
    picked = np.linspace(0, len(road), len(road) // _EVERY, endpoint=False).round().astype(int)
    bend = road["curvature_per_m"]
    high_m, right_m = (
        np.minimum(
            road["edge_m"][:, side] - margin_m,
            _INSIDE_SHARE_OF_RADIUS / widen(np.maximum(sign * bend, 1e-6), _EVERY, _EVERY),
        )[picked]
        for side, sign in ((LEFT, 1), (RIGHT, -1))
    )
    low_m = np.minimum(-right_m, high_m - 0.02)
    left_m = _least_curvature(road[picked], low_m, high_m)
    # The station's number goes round as a phase, so that it interpolates across the start line.
    phase = picked / len(road) * 2 * np.pi
    carried = [high_m - left_m, left_m - low_m, np.cos(phase), np.sin(phase)]
    points = resample(np.column_stack([beside(road[picked], left_m), *carried]))
    line = stations_along(points, LineStation)
    line["room_m"] = points[:, 2:4]
    line["road_station"] = np.arctan2(points[:, 5], points[:, 4]) / (2 * np.pi) % 1 * len(road)
    return line


def _least_curvature(centre: Records[RoadStation], low_m: Floats, high_m: Floats) -> Floats:
    left_m = (low_m + high_m) / 2
    push_low, push_high = np.full((2, len(left_m)), 1e-5)  # the bounds' multipliers
    for _ in range(_ITERATIONS):
        gradient, bands = _linearise(centre, left_m)
        above, below = left_m - low_m, high_m - left_m
        barrier = max(0.3 * (above @ push_low + below @ push_high) / (2 * len(left_m)), 1e-12)
        bands[0] += push_low / above + push_high / below + 1e-11
        step_m = solve_cyclic(bands, barrier / above - barrier / below - gradient)
        low_step = (barrier - push_low * step_m) / above - push_low
        high_step = (barrier + push_high * step_m) / below - push_high
        share = min(_reach(above, step_m), _reach(below, -step_m))
        left_m = left_m + step_m * min(share, _MOST_STEP_M / max(np.abs(step_m).max(), 1e-9))
        share = min(_reach(push_low, low_step), _reach(push_high, high_step))
        push_low, push_high = push_low + share * low_step, push_high + share * high_step
    return left_m


def _reach(positive: Floats, step: Floats) -> float:
    """The share of a step that keeps every value positive."""
    return 0.98 / max(float((-step / positive).max()), 0.98)


def _linearise(centre: Records[RoadStation], left_m: Floats) -> tuple[Floats, Floats]:
    """The gradient of ½Σ turn²/length, and the three bands of its Gauss-Newton Hessian."""
    points = beside(centre, left_m)
    normal = 1j * (centre["cos_heading"] + 1j * centre["sin_heading"])
    position, steps = points @ [1, 1j], steps_m(points)
    chord, span = np.roll(position, -1) - position, (steps + np.roll(steps, 1)) / 2
    residual = turns_rad(points) / np.sqrt(span)
    # A chord's logarithm changes by these as its start or its end moves. The imaginary part is the
    # change in its heading, and the real part the relative change in its length.
    by_start, by_end = -normal / chord, np.roll(normal, -1) / chord

    def slope(chord_in: Floats | float, chord_out: Floats | float) -> Floats:
        stretch_m = (np.real(chord_in) * np.roll(steps, 1) + np.real(chord_out) * steps) / 2
        return np.imag(chord_out - chord_in) / np.sqrt(span) - residual * stretch_m / (2 * span)

    before = slope(np.roll(by_start, 1), 0.0)
    own = slope(np.roll(by_end, 1), by_start)
    after = slope(0.0, by_end)
    gradient = np.roll(before * residual, -1) + own * residual + np.roll(after * residual, 1)
    diagonal = np.roll(before**2, -1) + own**2 + np.roll(after**2, 1)
    first = np.roll(before * own, -1) + own * after
    return gradient, np.array([diagonal, first, np.roll(before * after, -1)])
