"""The pit lane's paint, its garages, and the signs that show a driver where to stop."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rig.base.records import Floats
from rig.view.scene.liveries import LIVERIES
from rig.view.scene.place import cards
from rig.view.scene.place.buildings import PALE, SLATE, STEEL, WHITE, dice, lounge
from rig.view.scene.place.furniture import number_uv
from rig.view.scene.place.site import MIDDLE_M, NEAR_M, Site
from rig.view.scene.road_marks import MARK_HEIGHT_M, PAINT
from rig.view.scene.road_mesh import Ribbon
from rig.view.scene.scenery_mesh import copies, model, turned
from rig.view.scene.textures import ADVERTS
from rig.view.scene.triangles import UP, Triangles, quads
from track.path import beside
from track.pit_lane import FAST_LANE_M, WALL_GAP_M, WORKING_LANE_M, PitBox, PitLane
from track.scenery.kinds import Colour, Part
from track.scenery.objects import Placed
from track.stations import heights_beside

_YELLOW, _BLUE, _GREEN = (0.95, 0.78, 0.1), (0.16, 0.33, 0.62), (0.15, 0.9, 0.3)
_BOX_M, _LINE_M = (3.4, 1.6), 0.16  # half a box's length and width
_ROOM_M = 7.0  # how deep a garage is open
_DOOR_M = 3.5


def team_colours(car: int) -> tuple[Colour, Colour]:
    return LIVERIES[car % len(LIVERIES)]


def paint_lane(site: Site, ribbon: Ribbon, lane: PitLane) -> None:
    near_m, far_m, sign = lane.near_m(ribbon.stations), lane.far_m(ribbon.stations), lane.sign
    is_lane, is_limited = (np.isin(ribbon.picked, part) for part in (lane.stations, lane.limited))
    fast_m = np.where(is_limited, near_m + sign * FAST_LANE_M, far_m)
    for from_m, to_m, colour, where in (
        (near_m, near_m + sign * 0.25, PAINT, is_lane),
        (fast_m - sign * 0.25, fast_m, PAINT, is_lane),
        (fast_m, fast_m + sign * np.minimum(0.5, np.abs(far_m - fast_m)), _BLUE, is_limited),
    ):
        site.marks.append(
            ribbon.overlay(from_m, to_m, "plain", 1, 0.95, where=where, colour=colour)
        )
    for station, is_entry in ((lane.limited[0], True), (lane.limited[-1], False)):
        _limit_line(site, lane, station, is_entry)
    for car, box in enumerate(lane.boxes):
        _paint_box(site, lane, car, box)


def foot_of(site: Site, station: int, left_m: float) -> tuple[Floats, float]:
    """Returns a point on the road, in the scene's coordinates, and the heading there."""
    at = site.road[station : station + 1]
    foot = np.append(beside(at, left_m) - site.origin, heights_beside(at, left_m))
    return foot, float(np.arctan2(at["sin_heading"], at["cos_heading"])[0])


def _paint(
    site: Site,
    station: int,
    left_m: float,
    spans_m: ArrayLike,
    colour: ArrayLike,
    uv: Floats | None = None,
) -> None:
    """Paints rectangles, each from and to a distance ahead, and from and to one to the left."""
    spans_m = np.reshape(spans_m, (-1, 4))
    ahead_m, aside_m = spans_m[:, [0, 0, 1, 1]], left_m + spans_m[:, [3, 2, 2, 3]]
    at = site.road[np.full(ahead_m.size, station)]
    up_m = (
        heights_beside(at, aside_m.ravel()).reshape(-1, 4)
        + ahead_m * at["grade"][0]
        + MARK_HEIGHT_M
    )
    centre, yaw_rad = foot_of(site, station, 0)
    corners = turned(np.dstack([ahead_m, aside_m, up_m]), yaw_rad) + centre * (1, 1, 0)
    texture = "plain" if uv is None else "numbers"
    site.marks.append(quads(corners, 0 if uv is None else uv, texture, colour, UP))


def _limit_line(site: Site, lane: PitLane, station: int, is_entry: bool) -> None:
    at = site.road[station : station + 1]
    near_m, far_m = float(lane.near_m(at)[0]), float(lane.far_m(at)[0])
    _paint(site, station, 0, (-0.3, 0.3, *sorted((near_m, far_m))), PAINT)
    foot, yaw_rad = foot_of(site, station, near_m - lane.sign * WALL_GAP_M)
    plate = Part("box", (0.08, 1.2, 1.2), (0.8, 0.1, 0.1) if is_entry else SLATE, bottom_m=2)
    middle = Part("box", (0.08, 0.95, 0.95), WHITE if is_entry else _GREEN, -0.04, 0, 2.125)
    site.add(
        copies(model([Part("post", (0.1, 0.1, 2), STEEL), plate, middle]), foot, yaw_rad), MIDDLE_M
    )
    if is_entry:
        digits = str(round(3.6 * lane.limit_mps))
        for index, digit in enumerate(digits):
            wide_m = 0.9 / len(digits)
            sign = _sign(-0.1, 0.45 - (index + 0.5) * wide_m, 2.6, 0.75, digit, SLATE)
            site.marks.append(copies(sign, foot, yaw_rad))


def _sign(x_m: float, y_m: float, z_m: float, size_m: float, text: str, ink: Colour) -> Triangles:
    """Builds lettering that faces back along the lane."""
    corners = (x_m, y_m, z_m) + size_m / 2 * np.array(
        [[(0, 1, -1), (0, -1, -1), (0, -1, 1), (0, 1, 1)]]
    )
    return quads(corners, number_uv(text), "numbers", ink, (-1, 0, 0))


def _paint_box(site: Site, lane: PitLane, car: int, box: PitBox) -> None:
    (long_m, wide_m), is_own, paint = _BOX_M, car == 0, team_colours(car)[0]
    apron_m = lane.box_pitch_m / 2 - 0.1, WORKING_LANE_M / 2 - 0.55
    where = site, box.station, box.left_m
    if is_own:
        _paint(*where, (-apron_m[0], apron_m[0], -apron_m[1], apron_m[1]), (*paint, 0.75))
        _paint(*where, (-long_m - 5.5, -long_m - 0.5, -1.7, 1.7), PAINT, number_uv("BOX"))
    line_m = 1.6 * _LINE_M if is_own else _LINE_M
    sides = [(-long_m, long_m, at_m - line_m / 2, at_m + line_m / 2) for at_m in (-wide_m, wide_m)]
    _paint(*where, [*sides, (long_m - 2 * line_m, long_m, -wide_m, wide_m)], _YELLOW)
    _paint(*where, (-1.5, 1.5, -1, 1), PAINT, number_uv(str(car + 1)))
    if not (site.fine or is_own):
        return
    # A boom over the box carries its number, or for the driver, the word.
    foot, yaw_rad = foot_of(*where)
    post_m, board_m = lane.sign * (WORKING_LANE_M / 2 + 0.3), 1.9 if is_own else 0.8
    boom = [
        Part("block", (0.25, 0.25, 4.3), SLATE, 1, post_m),
        Part("box", (0.25, abs(post_m) + 1.4, 0.3), paint, 1, (post_m - lane.sign * 1.4) / 2, 4.1),
        Part(
            "box",
            (0.1, board_m, 0.6 * board_m),
            paint if is_own else SLATE,
            1,
            0,
            4.1 - 0.6 * board_m,
        ),
    ]
    site.add(copies(model(boom), foot, yaw_rad), MIDDLE_M)
    text = "BOX" if is_own else str(car + 1)
    lettering = _sign(0.92, 0, 4.1 - 0.3 * board_m, board_m * (1 if is_own else 0.7), text, WHITE)
    site.marks.append(copies(lettering, foot, yaw_rad))


def build_garages(site: Site, lane: PitLane, garages: Sequence[Placed]) -> None:
    boxes = np.array([complex(box.x_m, box.y_m) for box in lane.boxes])
    cars = {one: int(np.abs(boxes - complex(one.x_m, one.y_m)).argmin()) for one in garages}
    site.build(garages, lambda one: _garage(one, team_colours(cars[one])[0], site.fine))
    for one in garages if site.fine else ():
        length, width, height = one.size_m
        places = site.rng.uniform(
            (-length / 2, 0.4 - width / 2, height), (length / 2, 1.5 - width / 2, height), (9, 3)
        )
        feet = turned(places, one.yaw_rad) + site.feet([one])
        site.add(cards.spectators(feet, one.yaw_rad, site.rng), NEAR_M)


def _garage(garage: Placed, paint: Colour, fine: bool) -> list[Part]:
    (length, width, height), front_m = garage.size_m, -garage.size_m[1] / 2
    parts = lounge(length, width, height, 3.8, dice(garage).choice(ADVERTS), fine)
    parts.append(Part("box", (length, 0.3, height - _DOOR_M), paint, 0, front_m - 0.1, _DOOR_M))
    if not fine:
        return [*parts, Part("block", garage.size_m, WHITE, texture="garages")]
    room_m = front_m + _ROOM_M / 2
    parts += [
        Part("block", (length, width - _ROOM_M, height), PALE, 0, _ROOM_M / 2, 0, "cladding"),
        Part("face", (length, 0.2, height), WHITE, 0, front_m + _ROOM_M, 0, "garages"),
        Part("box", (length, _ROOM_M, 0.6), PALE, 0, room_m, height - 0.6),
        Part("block", (length, _ROOM_M, 1.53), (0.62, 0.63, 0.65), 0, room_m, -1.5),
    ]
    for side in (-1, 1):
        x_m = side * (length / 2 - 0.6)
        parts.append(Part("block", (1.2, _ROOM_M, height - 0.6), PALE, x_m, room_m, 0, "cladding"))
        parts.append(Part("block", (0.7, 3.5, 1.1), paint, x_m - side, room_m))
        for y_m in (0.7, 1.5):
            parts.append(
                Part("block", (0.65, 0.65, 1.4), WHITE, x_m - 2.2 * side, front_m + y_m, 0, "tyres")
            )
    return parts


def outside(garages: Sequence[Placed], barriers: list[Placed]) -> list[Placed]:
    """Returns the barriers but for those that run across the garages' doors."""
    doors, posts = (
        np.array([complex(one.x_m, one.y_m) for one in own]) for own in (garages, barriers)
    )
    within = (posts[:, None] - doors) * np.exp(-1j * np.array([one.yaw_rad for one in garages]))
    length, width, _ = garages[0].size_m
    is_inside = (np.abs(within.real) < length / 2 + 0.5) & (np.abs(within.imag) < width / 2 + 1)
    return [one for one, hidden in zip(barriers, is_inside.any(axis=1)) if not hidden]
