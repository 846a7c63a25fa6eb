"""Grandstands, and those who watch from the grass."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rig.base.records import Floats
from rig.view.scene.place import cards
from rig.view.scene.place.buildings import PALE, STEEL, WHITE, dice
from rig.view.scene.place.figures import rods
from rig.view.scene.place.site import FAR_M, MIDDLE_M, Site, facing_rad
from rig.view.scene.scenery_mesh import copies, model, turned
from rig.view.scene.textures import ADVERTS
from track.scenery.kinds import STAND_BASE, STAND_COLUMNS, STAND_RAKE, Part
from track.scenery.objects import Placed

_ROW_M, _SEAT_M, _BLOCK_M, _AISLE_M = 1.0, 0.62, 14.0, 1.3
_FILE_M = 3.5  # between lines of people, at low quality
_SEATS = (0.16, 0.27, 0.5), (0.55, 0.14, 0.13), (0.2, 0.38, 0.3), (0.36, 0.38, 0.42)
_MOST_SEATED, _KNOTS, _PER_KNOT = 50_000, 8, 20


def build_stands(site: Site, stands: Sequence[Placed]) -> None:
    site.build(stands, lambda stand: _stand(stand, site.fine))
    seats = sum(one.size_m[0] * one.size_m[1] for one in stands) / (_ROW_M * _SEAT_M)
    for stand, foot in zip(stands, site.feet(stands)):
        if not site.fine:
            fronts, backs = turned(_files(*stand.size_m), stand.yaw_rad) + foot
            site.add(cards.files_of_people(fronts, backs, site.rng), MIDDLE_M)
            continue
        places = _seats(stand)
        places = places[
            site.rng.random(len(places)) < min(site.rng.uniform(0.75, 0.97), _MOST_SEATED / seats)
        ]
        sunk_m = np.where(site.rng.random(len(places)) < 0.15, 0.1, cards.SEATED_M)
        feet = turned(places, stand.yaw_rad) + foot
        site.add(cards.spectators(feet, stand.yaw_rad, site.rng, sunk_m), MIDDLE_M)
        site.add(copies(_trusses(*stand.size_m), foot, stand.yaw_rad), MIDDLE_M)


def _rows(width: float, height: float) -> tuple[Floats, Floats]:
    """Returns the y of each row's front, and the height of its floor."""
    share = np.linspace(0, 1, int(np.clip(width / _ROW_M, 2, 40)), endpoint=False)
    return (share - 0.5) * width, height * (STAND_BASE + STAND_RAKE * share)


def _aisles_m(length: float) -> Floats:
    return np.linspace(-0.5, 0.5, max(round(length / _BLOCK_M), 1) + 1) * max(length - _AISLE_M, 0)


def _files(length: float, width: float, height: float) -> Floats:
    """Returns the two ends of lines up the rake. They face the cars, which see a stand end on."""
    x_m = np.arange(0.5 - length / 2, length / 2, _FILE_M)[:, None]
    ends = (
        (0, -width / 2, STAND_BASE * height),
        (0, width / 2 - 0.5, (STAND_BASE + STAND_RAKE) * height - 0.3),
    )
    return np.array([x_m * (1, 0, 0) + end for end in ends])


def _seats(stand: Placed) -> Floats:
    length, width, height = stand.size_m
    x_m, (y_m, z_m) = np.arange(-length / 2, length / 2, _SEAT_M), _rows(width, height)
    x_m = x_m[np.abs(x_m[:, None] - _aisles_m(length)).min(axis=1) > 0.7 * _AISLE_M]
    return np.stack(np.broadcast_arrays(x_m[:, None], y_m + 0.4, z_m), axis=-1).reshape(-1, 3)


def _stand(stand: Placed, fine: bool) -> list[Part]:
    (length, width, height), draw = stand.size_m, dice(stand)
    base_m, rake_m, front_m = STAND_BASE * height, STAND_RAKE * height, -width / 2
    parts = [
        Part("block", (length, width, base_m), PALE, texture="concrete"),
        Part("block", (length, 0.5, 0.86 * height), PALE, 0, width / 2, 0, "cladding"),
        Part("wedge", (length + 2, width + 1, 0.9), PALE, bottom_m=height, texture="cladding"),
    ]
    if not fine:
        parts += [
            Part("pole", (0.4, 0.4, height), PALE, at * length, -0.42 * width)
            for at in STAND_COLUMNS
        ]
        return [*parts, Part("wedge", (length, width, rake_m), (0.7,) * 3, 0, 0, base_m, "crowd")]
    seats, (fronts_m, floors_m) = draw.choice(_SEATS), _rows(width, height)
    deep_m, rise_m = width / len(fronts_m), rake_m / len(fronts_m)
    for y_m, z_m in zip(fronts_m[1:].tolist(), floors_m[1:].tolist()):
        parts.append(
            Part("wall", (length, deep_m, rise_m), seats, 0, y_m + deep_m / 2, z_m - rise_m)
        )
    for x_m in _aisles_m(length).tolist():
        parts.append(
            Part("wedge", (_AISLE_M + 0.1, width, rake_m), WHITE, x_m, 0, base_m, "concrete")
        )
        parts.append(Part("block", (0.35, 0.5, height), STEEL, x_m, width / 2 - 0.3))
    boards = max(round(length / 24), 1)
    for x_m in (((np.arange(boards) + 0.5) / boards - 0.5) * length).tolist():
        for tall_m, y_m, z_m in (
            (1.3, front_m - 0.1, base_m - 0.7),
            (1.5, front_m - 0.6, height - 0.3),
        ):
            parts.append(
                Part(
                    "box",
                    (length / boards, 0.12, tall_m),
                    WHITE,
                    x_m,
                    y_m,
                    z_m,
                    draw.choice(ADVERTS),
                )
            )
    return parts


@cache
def _trusses(length: float, width: float, height: float) -> Floats:
    """Builds the girders that carry the roof, and the columns under its front."""
    y_m = np.linspace(-0.48, 0.48, 9) * width
    lower_m = height - 0.2 - 0.14 * height * (y_m / width + 0.5)
    web = np.column_stack([0 * y_m, y_m, np.where(np.arange(9) % 2, height, lower_m)])
    truss = rods([*web[:-1], web[0]], [*web[1:], web[-1]], 0.1, PALE, 3)
    columns = np.outer(STAND_COLUMNS, (length, 0, 0)) - (0, 0.42 * width, 0)
    girders = copies(truss, np.outer(_aisles_m(length), (1, 0, 0)))
    return np.concatenate([girders, rods(columns, columns + (0, 0, height), 0.17, PALE, 5)])


def gather_at_corners(site: Site) -> None:
    """Adds knots of spectators behind the fences at corners, and gazebos behind them."""
    road, rng = site.road, site.rng
    legs = [Part("pole", (0.07, 0.07, 2.2), PALE, x, y) for x in (-1.7, 1.7) for y in (-1.7, 1.7)]
    canvas = (
        Part("hip", (3.6, 3.6, 1), WHITE, bottom_m=2.4),
        Part("box", (3.6, 3.6, 0.32), WHITE, bottom_m=2.1),
    )
    gazebo = model([*legs, *canvas])
    corners = site.corners[:: len(site.corners) // 30 + 1]
    knots = rng.normal(np.repeat([corner.apex for corner in corners], _KNOTS), 45)
    stations = rng.normal(knots, 4, (_PER_KNOT, len(knots))).astype(int).ravel()
    at = road[site.circuit.ends.index(stations, len(road))]
    signs = np.tile(np.repeat([-np.sign(corner.left_rad) for corner in corners], _KNOTS), _PER_KNOT)
    points = site.behind(at, signs, 2.2 + rng.exponential(2.2, len(at)))
    yaw_rad = facing_rad(at, signs)
    is_fenced = np.where(signs > 0, *at["gravel_to_m"].T) > 0
    kept = site.is_free(points, 2) & is_fenced
    site.add(cards.spectators(site.on_ground(points[kept]), yaw_rad[kept], rng), MIDDLE_M)
    pitches = slice(0, len(knots), 3)
    points = site.behind(at[pitches], signs[pitches], 11)
    kept = site.is_free(points, 9, 2) & is_fenced[pitches]
    tints = rng.choice([PALE, PALE, *_SEATS[:2]], kept.sum())
    site.add(
        copies(gazebo, site.on_ground(points[kept]), yaw_rad[pitches][kept], tint=tints), FAR_M
    )
