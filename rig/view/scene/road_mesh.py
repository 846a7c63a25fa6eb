"""The road and its verges, as strips that never overlap, and the marks painted on them."""

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats, Records
from rig.view.scene.textures import TEXTURES
from rig.view.scene.triangles import Triangles, quads
from track.grid import grid_slot
from track.path import beside, length_m, widen
from track.racing_line import LineStation
from track.road import Clearance
from track.stations import LEFT, RIGHT, SIGNS, RoadStation

_UP, _PLAIN = (0, 0, 1), (1.0, 1.0, 1.0)
_LINE_M, _PAINT = 0.2, (0.9, 0.9, 0.88)
_MOWN_STATIONS = 12
MARK_HEIGHT_M = 0.012


class _Ribbon:
    """Cross-sections at chosen stations: close together only where the road bends."""

    def __init__(self, road: Records[RoadStation], origin: Floats) -> None:
        bend = widen(np.abs(road["curvature_per_m"]), 12, 12)
        index = np.arange(len(road))
        every = np.select([bend > 1 / 45, bend > 1 / 400], [2, 4], _MOWN_STATIONS)
        self.picked = np.append(np.flatnonzero(index % every == 0), 0)
        self.stations, self._origin = road[self.picked], origin
        self.distance_m = np.append(self.stations["distance_m"][:-1], length_m(road))

    def rail(self, left_m: Floats, height_m: ArrayLike | None = None) -> Floats:
        height_m = self.stations["height_m"] if height_m is None else height_m
        return np.column_stack([beside(self.stations, left_m) - self._origin, height_m])

    def strip(self, from_m: Floats, to_m: Floats, texture: str, colour: ArrayLike) -> Triangles:
        corners = _between(self.rail(from_m), self.rail(to_m))
        uv = corners[..., :2] / (TEXTURES[texture].width_m or 1)
        if texture == "kerb":
            along = self.distance_m[:, None] / TEXTURES[texture].width_m * [1, 0]
            uv = _between(along, along)
        return quads(corners, uv, texture, colour, _UP)


def _between(one: Floats, other: Floats) -> Floats:
    return np.stack([one[:-1], one[1:], other[1:], other[:-1]], axis=1)


def road_triangles(
    road: Records[RoadStation], line: Records[LineStation], origin: Floats
) -> Triangles:
    ribbon = _Ribbon(road, origin)
    parts = _asphalt(ribbon, road, line)
    mown = np.where(ribbon.picked[:-1] // _MOWN_STATIONS % 2, 1.0, 0.9)[:, None, None] * _PLAIN
    for side, sign in enumerate(SIGNS):
        edge_m, kerb_m, run_off_m, near_m, far_m = (
            sign * ribbon.stations[name][:, side]
            for name in ("edge_m", "kerb_m", "run_off_m", "gravel_from_m", "gravel_to_m")
        )
        middle_m = (kerb_m + run_off_m) / 2
        near_m, far_m = np.where(far_m, near_m, middle_m), np.where(far_m, far_m, middle_m)
        outer_m = sign * np.maximum(sign * run_off_m, sign * far_m)
        parts += [
            ribbon.strip(edge_m - sign * _LINE_M, edge_m, "plain", _PAINT),
            ribbon.strip(edge_m, kerb_m, "kerb", _PLAIN),
            ribbon.strip(kerb_m, near_m, "grass", mown),
            ribbon.strip(near_m, far_m, "gravel", _PLAIN),
            ribbon.strip(far_m, outer_m, "grass", mown),
        ]
    if road["overpass_m"].any():
        parts += _overpass(ribbon, road)
    return np.concatenate(parts)


def _asphalt(
    ribbon: _Ribbon, road: Records[RoadStation], line: Records[LineStation]
) -> list[Triangles]:
    """Darker where rubber has been laid along the racing line."""
    left_m, right_m = (
        SIGNS[s] * (ribbon.stations["edge_m"][:, s] - _LINE_M) for s in (LEFT, RIGHT)
    )
    spot = [
        np.interp(ribbon.picked, line["road_station"], line[n], period=len(road))
        for n in ("x_m", "y_m")
    ]
    offset = np.column_stack(spot) - beside(ribbon.stations)
    line_m = (
        offset[:, 1] * ribbon.stations["cos_heading"]
        - offset[:, 0] * ribbon.stations["sin_heading"]
    )
    rails = [
        right_m,
        *(np.clip(line_m + aside_m, right_m, left_m) for aside_m in (-2.4, 0, 2.4)),
        left_m,
    ]
    shades = (1.0, 0.98, 0.76, 0.98, 1.0)
    return [
        ribbon.strip(
            rails[n], rails[n + 1], "asphalt", np.outer(np.repeat(shades[n : n + 2], 2), _PLAIN)
        )
        for n in range(4)
    ]


def _overpass(ribbon: _Ribbon, road: Records[RoadStation]) -> list[Triangles]:
    """Walls down to the ground, but only a deck where the other branch passes under."""
    stations, height_m = ribbon.stations, ribbon.stations["height_m"]
    rails_m = [sign * (stations["run_off_m"][:, side] + 0.2) for side, sign in enumerate(SIGNS)]
    clearance, parts = Clearance(road), []
    for rail_m, sign in zip(rails_m, SIGNS):
        over_road = clearance.gap_m(beside(stations, rail_m), 0 * height_m) < 12
        foot_m = np.where(over_road & (height_m > 4), height_m - 1, 0)
        corners = _between(ribbon.rail(rail_m), ribbon.rail(rail_m, foot_m))
        outward = (ribbon.rail(rail_m + sign) - ribbon.rail(rail_m))[:-1]
        parts += [quads(corners, 0, "plain", (0.62, 0.62, 0.6), outward)]
        parts += [quads(corners, 0, "plain", (0.3, 0.3, 0.3), -outward)]
    deck = _between(*(ribbon.rail(rail_m, height_m - 1) for rail_m in rails_m))
    return [*parts, quads(deck[height_m[:-1] > 2], 0, "plain", (0.25, 0.25, 0.26), (0, 0, -1))]


def painted_marks(road: Records[RoadStation], car_length_m: float, origin: Floats) -> Triangles:
    """The start line and the grid."""
    first = road[0]
    start = first.x_m + 1j * first.y_m, first.cos_heading + 1j * first.sin_heading, first.height_m
    line = _patch(*start, (0, 1.5), (-first.edge_m[RIGHT], first.edge_m[LEFT]), origin)
    width = sum(first.edge_m) / 3
    parts = [quads(line, [(0, 0), (0.5, 0), (0.5, width), (0, width)], "chequer", _PLAIN, _UP)]
    nose_m = car_length_m / 2 + 0.6
    for slot in range(min(20, len(road) // 20)):
        station, x_m, y_m, yaw_rad = grid_slot(road, slot, car_length_m)
        pose = x_m + 1j * y_m, np.exp(1j * yaw_rad), road[station].height_m
        for ahead_m, across_m in ((0, (-1.3, 1.3)), (1.4, (1.15, 1.3)), (1.4, (-1.3, -1.15))):
            box = _patch(*pose, (nose_m - ahead_m, nose_m + 0.2), across_m, origin)
            parts.append(quads(box, 0, "plain", _PAINT, _UP))
    return np.concatenate(parts)


def _patch(
    at: complex,
    heading: complex,
    height_m: float,
    along_m: tuple[float, float],
    across_m: tuple[float, float],
    origin: Floats,
) -> Floats:
    points = at + heading * (np.take(along_m, [0, 1, 1, 0]) + 1j * np.take(across_m, [0, 0, 1, 1]))
    heights_m = np.full(4, height_m + MARK_HEIGHT_M)
    return np.column_stack([points.real - origin[0], points.imag - origin[1], heights_m])[None]
