"""What stands behind the barriers: marshals' posts, billboards, lamps and an airfield's sheds."""

import numpy as np

from rig.base.records import Floats, Records
from rig.view.scene.painting.trackside import NUMBERS, NUMBERS_ACROSS
from rig.view.scene.place.buildings import PALE, SLATE, STEEL, WHITE, dice
from rig.view.scene.place.figures import STANDING, figure, rods
from rig.view.scene.place.site import FAR_M, MIDDLE_M, NEAR_M, Site, facing_rad
from rig.view.scene.scenery_mesh import copies, model
from rig.view.scene.textures import ADVERTS
from rig.view.scene.triangles import Triangles, quads
from track.scenery.kinds import Part, Size
from track.scenery.objects import Placed
from track.stations import SIGNS, RoadStation

_ORANGE = 0.95, 0.4, 0.06
_POST_EVERY, _LAMP_EVERY = 260, 38  # stations
_DECK_M = 1.3


def number_uv(text: str) -> Floats:
    """Returns the corners of one of the texts on the sheet of numbers."""
    row, column = divmod(NUMBERS.index(text), NUMBERS_ACROSS)
    return np.add([(0, 0), (1, 0), (1, 1), (0, 1)], (column, row)) / NUMBERS_ACROSS


def post_marshals(site: Site) -> None:
    at = site.road[90::_POST_EVERY]
    signs = np.where(at["curvature_per_m"] > 0, -1, 1)
    posts = _stood(site, at, signs, 2.2, (3.0, 2.4, 4.0))
    feet, yaws = site.feet(posts), [one.yaw_rad for one in posts]
    corners = [Part("pole", (0.1, 0.1, 3.7), STEEL, x, y) for x in (-1.3, 1.3) for y in (-0.9, 0.9)]
    hut = [
        Part("block", (2.8, 2, _DECK_M + 1), PALE, bottom_m=-1, texture="concrete"),
        Part("block", (2.8, 0.1, 2.4), PALE, 0, 0.95, _DECK_M, "cladding"),
        Part("block", (2.8, 0.06, 0.8), _ORANGE, 0, -0.97, _DECK_M),
        Part("wedge", (3.3, 2.6, 0.35), _ORANGE, bottom_m=3.7),
        Part("box", (0.06, 0.7, 0.7), SLATE, -1.45, -0.55, 2.9),
        Part("box", (0.06, 0.7, 0.7), SLATE, 1.45, -0.55, 2.9),
    ]
    marshals = copies(
        figure(STANDING, _ORANGE, _ORANGE, PALE, 5),
        [(-0.7, -0.5, _DECK_M), (0.6, -0.4, _DECK_M)],
        (-2, -1),
    )
    site.add(copies(model(hut + corners), feet, yaws), FAR_M)
    site.add(copies(marshals, feet, yaws), NEAR_M)
    plate = np.array(
        [[(-1.5, y, z) for y, z in ((-0.25, 2.95), (-0.85, 2.95), (-0.85, 3.55), (-0.25, 3.55))]]
    )
    for index, (foot, yaw_rad) in enumerate(zip(feet, yaws)):
        digits = quads(plate, number_uv(str(index % 23 + 1)), "numbers", WHITE, (-1, 0, 0))
        site.marks.append(copies(digits, foot, yaw_rad))


def raise_billboards(site: Site) -> None:
    """Adds a board outside each corner, turned to face the cars as they come."""
    at = site.road[np.array([corner.start for corner in site.corners], int)]
    signs = -np.sign([corner.left_rad for corner in site.corners])
    site.build(_stood(site, at, signs, 9, (14, 1, 6.5), -1.0), _billboard)


def _billboard(board: Placed) -> list[Part]:
    length, _, height = board.size_m
    legs = [
        Part("block", (0.32, 0.32, height), STEEL, at * length, 0.3, -1) for at in (-0.4, 0, 0.4)
    ]
    return [
        *legs,
        Part("box", (length, 0.25, 3), WHITE, 0, 0, height - 3, dice(board).choice(ADVERTS)),
    ]


def raise_lamps(site: Site) -> None:
    """Adds street lamps in a town, and elsewhere taller floodlights."""
    is_town = site.theme.walls
    at = site.road[:: _LAMP_EVERY if is_town else 2 * _LAMP_EVERY]
    lamps = _stood(site, at, np.resize(SIGNS, len(at)), 1.3, (0.3, 0.3, 9))
    feet = site.feet(lamps)
    site.add(copies(_lamp(is_town), feet, [one.yaw_rad for one in lamps]), MIDDLE_M)


def _lamp(is_town: bool) -> Triangles:
    if is_town:
        stem = [(0, 0, -0.5), (0, 0, 7.6), (0, -0.4, 8.5), (0, -1.7, 8.9)]
        head = Part("box", (0.34, 0.9, 0.14), PALE, 0, -2, 8.85)
        return np.concatenate([rods(stem[:-1], stem[1:], 0.075, SLATE, 5), model([head])])
    lights = [
        Part("box", (0.8, 0.5, 0.6), PALE, x, -0.2, z) for x in (-1, 0, 1) for z in (19, 19.8)
    ]
    return np.concatenate([rods((0, 0, -1), (0, 0, 20), (0.28, 0.13), STEEL, 5), model(lights)])


def build_sheds(site: Site) -> None:
    """Adds hangars and a tower at the edge of an airfield's apron."""
    edge_m = site.theme.paved_m
    points = site.scattered(75, edge_m - 15, edge_m + 20, jitter=0)
    points = points[site.rng.permutation(len(points))[:7]]
    near, left_m, _ = site.land.beside_road(points)
    yaws_rad = np.round(facing_rad(near, left_m) / (np.pi / 2)) * np.pi / 2
    sheds = [
        Placed("house", point[0], point[1], yaw_rad, (42, 30, 11) if number else (8, 8, 16), base_m)
        for number, (point, yaw_rad, base_m) in enumerate(
            zip(points, yaws_rad, site.land.heights_m(points))
        )
    ]
    site.reserve(sheds)
    site.build(sheds, _shed)


def _shed(shed: Placed) -> list[Part]:
    (length, width, height), draw = shed.size_m, dice(shed)
    if height > length:
        return [
            Part("block", (length, width, height + 2), WHITE, 0, 0, -2, "offices"),
            Part("box", (length + 2, width + 2, 3.6), WHITE, 0, 0, height, "windows"),
            Part("box", (length + 3, width + 3, 0.5), PALE, 0, 0, height + 3.6),
        ]
    paint = draw.choice((PALE, (0.5, 0.58, 0.52), (0.55, 0.62, 0.72)))
    return [
        Part("block", (length, width, height + 2), paint, 0, 0, -2, "cladding"),
        Part("hip", (length + 1, width + 1, 4), STEEL, bottom_m=height),
        Part("block", (0.7 * length, width + 0.8, 0.65 * height), STEEL, texture="cladding"),
        Part("box", (13, width + 0.8, 2.5), WHITE, 0, 0, 0.72 * height, draw.choice(ADVERTS)),
    ]


def _stood(
    site: Site,
    at: Records[RoadStation],
    signs: Floats,
    out_m: float,
    size_m: Size,
    turn_rad: float = 0.0,
) -> list[Placed]:
    """Stands a thing behind the barrier at each station that has room, and reserves its ground."""
    points = site.behind(at, signs, out_m)
    kept = site.is_free(points, out_m - 0.5, size_m[0] / 3) & (at["overpass_m"] == 0)
    points, yaws_rad = points[kept], (facing_rad(at, signs) + turn_rad * signs)[kept]
    stood = [
        Placed("house", point[0], point[1], yaw_rad, size_m, base_m)
        for point, yaw_rad, base_m in zip(points, yaws_rad, site.land.heights_m(points))
    ]
    site.reserve(stood)
    return stood
