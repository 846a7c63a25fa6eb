"""The road and its verges, as strips that never overlap."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats, Records
from rig.view.scene.road_marks import MARK_HEIGHT_M, PAINT
from rig.view.scene.textures import TEXTURES
from rig.view.scene.triangles import UP, Triangles, quads
from track.cross_sections import LONGEST_STEP, CrossSections
from track.path import beside
from track.racing_line import LineStation, at_road_stations
from track.road import Clearance
from track.stations import LEFT, RIGHT, SIGNS, RoadStation
from track.surfaces import ASPHALT, GRASS, RUN_OFF, SURFACES
from track.terrain import KERB_RISE_M

_PLAIN = (1.0, 1.0, 1.0)
_LINE_M = 0.2
_EASING_KNOTS_M = (1.5, 3.5, 5.5, 7.5)  # beyond the edge, where a banked verge curves to level
_GIRDER_M = 1.3
_RESURFACED_M, _AGES = 330.0, (1.0, 1.0, 1.06, 0.9)  # a stretch's length, and its shades


class Ribbon(CrossSections):
    """The road's cross-sections, between which strips are laid. A pit lane is one of its traps."""

    def __init__(
        self, road: Records[RoadStation], line: Records[LineStation], origin: Floats
    ) -> None:
        super().__init__(road)
        self.road, self._origin, stations = road, np.append(origin, 0), self.stations
        heading = stations["cos_heading"] + 1j * stations["sin_heading"]
        slope = (stations["grade"] + 1j * stations["bank_tan"]) * heading
        normals = np.column_stack([-slope.real, -slope.imag, np.ones(len(slope))])
        normals /= np.hypot(1, np.abs(slope))[:, None]
        self._normals = _between(normals, normals)
        spot = [at_road_stations(line[name], line, road, self.picked) for name in ("x_m", "y_m")]
        self.line_m = ((np.column_stack(spot) - beside(stations)) @ [1, 1j] / heading).imag
        for side, sign in enumerate(SIGNS):
            is_lane = sign * stations["pit_m"][:, side] > 0
            far_m = np.where(
                stations["pit_limit_mps"] > 0,
                stations["run_off_m"][:, side],
                sign * stations["pit_m"][:, side],
            )
            stations["gravel_from_m"][is_lane, side] = sign * stations["pit_m"][is_lane, 1 - side]
            stations["gravel_to_m"][is_lane, side] = far_m[is_lane]
            stations["trap_surface"][is_lane, side] = ASPHALT

    def line(self, left_m: Floats, up_m: Floats | float = 0.0) -> Floats:
        return self.rail(left_m) - self._origin + np.multiply.outer(up_m, UP)

    def within(self, left_m: Floats | float) -> Floats:
        """Returns the nearest offsets that lie between the white lines."""
        edges_m = self.stations["edge_m"] - _LINE_M
        return np.clip(left_m, -edges_m[:, RIGHT], edges_m[:, LEFT])

    def strip(
        self,
        one: Floats,
        other: Floats,
        texture: str,
        colour: ArrayLike,
        where: ArrayLike = True,
        uv: Floats | None = None,
        on_line: ArrayLike = 0.0,
    ) -> Triangles:
        """Builds the surface between two lines. Without `uv`, its texture lies as on a map."""
        corners = _between(one, other)
        uv = corners[..., :2] / (TEXTURES[texture].width_m or 1) if uv is None else uv
        kept = np.broadcast_to(where, len(corners)).astype(bool)
        colour = np.broadcast_to(colour, (len(corners), 4, np.shape(colour)[-1]))[kept]
        return quads(corners[kept], uv[kept], texture, colour, UP, self._normals[kept], on_line)

    def along(self, across: Sequence[ArrayLike], repeat_m: float) -> Floats:
        """Returns texture coordinates: the given u on each of two lines, and v down the road."""
        one, other = (
            np.column_stack(np.broadcast_arrays(u, self.distance_m / repeat_m)) for u in across
        )
        return _between(one, other)

    def overlay(
        self,
        from_m: Floats,
        to_m: Floats,
        texture: str,
        repeat_m: float,
        opacity: ArrayLike,
        across: Sequence[ArrayLike] = (0, 1),
        where: ArrayLike = True,
        colour: ArrayLike = _PLAIN,
        on_line: float = 0.0,
    ) -> Triangles:
        """Builds a band that lies on the ground, through the cross-sections `where` it is asked."""
        tint = np.column_stack(
            [np.tile(colour, (len(from_m), 1)), np.broadcast_to(opacity, len(from_m))]
        )
        where, uv = np.broadcast_to(where, len(from_m)), self.along(across, repeat_m)
        one, other = (self.line(at_m, MARK_HEIGHT_M / 2) for at_m in (from_m, to_m))
        return self.strip(
            one, other, texture, _between(tint, tint), where[:-1] & where[1:], uv, on_line
        )


def _between(one: Floats, other: Floats) -> Floats:
    return np.stack([one[:-1], one[1:], other[1:], other[:-1]], axis=1)


def road_triangles(ribbon: Ribbon, fine: bool) -> Triangles:
    parts, road = _asphalt(ribbon, fine), ribbon.road
    for side in (LEFT, RIGHT):
        parts += _kerb(ribbon, side) + _verge(ribbon, side)
    if road["overpass_m"].any():
        parts += _overpass(ribbon, road)
    return np.concatenate(parts)


def _kerb(ribbon: Ribbon, side: int) -> list[Triangles]:
    sign, stations = SIGNS[side], ribbon.stations
    edge_m, kerb_m = stations["edge_m"][:, side], stations["kerb_m"][:, side]
    rise_m, top_m = np.minimum(KERB_RISE_M, (kerb_m - edge_m) / 2), stations["kerb_height_m"]
    rails = [ribbon.line(sign * edge_m), ribbon.line(sign * kerb_m)]
    if top_m.any():
        rails[1:1] = (
            ribbon.line(sign * at_m, top_m * (rise_m > 0))
            for at_m in (edge_m + rise_m, kerb_m - rise_m)
        )
    shades = (0.85, 1.0, 0.8) if top_m.any() else (1.0,)
    across = pairwise((0.02, 0.15, 0.85, 0.98) if top_m.any() else (0.02, 0.98))
    uvs = (ribbon.along(pair, TEXTURES["kerb"].width_m)[..., ::-1] for pair in across)
    return [
        ribbon.strip(ribbon.line(sign * (edge_m - _LINE_M)), rails[0], "plain", PAINT),
        *(
            ribbon.strip(*pair, "kerb", (shade,) * 3, uv=uv)
            for pair, shade, uv in zip(pairwise(rails), shades, uvs)
        ),
    ]


def _verge(ribbon: Ribbon, side: int) -> list[Triangles]:
    sign, stations = SIGNS[side], ribbon.stations
    edge_m, kerb_m, near_m, far_m = (
        stations[name][:, side] for name in ("edge_m", "kerb_m", "gravel_from_m", "gravel_to_m")
    )
    outer_m, has_trap = sign * ribbon.outer_m(side), far_m > 0
    # Where there is no trap, the strip for it closes up where the nearest one ends.
    index = np.arange(len(far_m))
    closed_m = np.interp(index, index[has_trap], near_m[has_trap]) if has_trap.any() else outer_m
    near_m, far_m = (
        np.clip(np.where(has_trap, at_m, closed_m), kerb_m, outer_m) for at_m in (near_m, far_m)
    )
    verge = np.where(stations["overpass_m"] > 2, RUN_OFF, stations["verge_surface"])[:-1]
    trap = np.where(
        has_trap[:-1], *(stations["trap_surface"][at, side] for at in (index[:-1], index[1:]))
    )
    mown = np.where(ribbon.picked[:-1] // LONGEST_STEP % 2, 1.04, 0.94)[:, None, None]
    is_banked = np.abs(stations["bank_tan"]) > 0.01
    parts = []
    for from_m, to_m, surfaces in (
        (kerb_m, near_m, verge),
        (near_m, far_m, trap),
        (far_m, outer_m, verge),
    ):
        knots_m = [
            np.where(is_banked, np.clip(edge_m + knot_m, from_m, to_m), from_m)
            for knot_m in (_EASING_KNOTS_M if is_banked.any() else ())
        ]
        for one, other in pairwise(ribbon.line(sign * at_m) for at_m in (from_m, *knots_m, to_m)):
            for number in np.unique(surfaces).tolist():
                surface = SURFACES[number]
                colour = np.multiply(surface.tint, mown if number == GRASS else 1)
                parts.append(ribbon.strip(one, other, surface.texture, colour, surfaces == number))
    return parts


def _asphalt(ribbon: Ribbon, fine: bool) -> list[Triangles]:
    """Builds the asphalt, in stretches of different ages, and darker along the racing line."""
    asides_m = (-np.inf, -2.4, -0.9, 0.9, 2.4, np.inf) if fine else (-np.inf, -2.4, 0, 2.4, np.inf)
    rails_m = [ribbon.within(ribbon.line_m + aside_m) for aside_m in asides_m]
    rails, on_line = [ribbon.line(at_m) for at_m in rails_m], np.abs(asides_m) < 1
    ages = np.random.default_rng(0).choice(_AGES, 64)[
        (ribbon.distance_m[:-1] // _RESURFACED_M).astype(int) % 64
    ]
    repeat_m, parts = TEXTURES["asphalt"].width_m, []
    for n in range(len(rails) - 1):
        rubbered = np.repeat(on_line[n : n + 2], 2)
        colour = np.outer(ages, 1 - (0.09 if fine else 0.22) * rubbered)[..., None] * _PLAIN
        uv = ribbon.along([at_m / repeat_m for at_m in rails_m[n : n + 2]], 1.5 * repeat_m)
        parts.append(ribbon.strip(rails[n], rails[n + 1], "asphalt", colour, True, uv, rubbered))
    return parts


def _overpass(ribbon: Ribbon, road: Records[RoadStation]) -> list[Triangles]:
    """Builds retaining walls, abutments and a girder bridge over the other branch."""
    stations, lift_m = ribbon.stations, ribbon.stations["overpass_m"]
    rails_m = [sign * (stations["run_off_m"][:, side] + 0.25) for side, sign in enumerate(SIGNS)]
    clearance = Clearance(road)
    gap_m = np.min(
        [clearance.gap_m(beside(stations, at_m), 0 * lift_m) for at_m in rails_m], axis=0
    )
    is_open = ((gap_m < 7) & (lift_m > 4))[:-1]
    is_wall = ((lift_m[:-1] > 0) | (lift_m[1:] > 0)) & ~is_open
    tops, girders, feet = (
        [ribbon.line(at_m, -down_m) for at_m in rails_m] for down_m in (0.0, _GIRDER_M, lift_m + 2)
    )

    def upright(corners: Floats, along_m: Floats, texture: str, outward: Floats) -> Triangles:
        width_m, height_m = TEXTURES[texture][1:3]
        up = (
            corners[..., 2] / height_m if height_m else np.broadcast_to([1, 1, 0, 0], along_m.shape)
        )
        uv = np.stack([along_m / width_m, up], axis=-1)
        return quads(corners, uv, texture, _PLAIN, outward)

    along_m = _between(ribbon.distance_m, ribbon.distance_m)
    parts = [quads(_between(*girders)[is_open], 0, "plain", (0.25, 0.25, 0.26), (0, 0, -1))]
    for side, sign in enumerate(SIGNS):
        outward = (tops[side] - tops[1 - side])[:-1]
        for below, kept, texture in ((feet, is_wall, "concrete"), (girders, is_open, "girder")):
            corners = _between(tops[side], below[side])[kept]
            parts.append(upright(corners, -sign * along_m[kept], texture, outward[kept]))
    ends = np.flatnonzero(is_open != ribbon.ends.ahead(is_open, -1))
    abutments = np.stack([tops[0], tops[1], feet[1], feet[0]], axis=1)[ends] - (0, 0, 0.05)
    ahead = (tops[0][ends + 1] - tops[0][ends]) * np.where(is_open[ends], 1, -1)[:, None]
    across_m = np.outer((rails_m[0] - rails_m[1])[ends], [0, 1, 1, 0])
    return [*parts, upright(abutments, across_m, "concrete", ahead)]
