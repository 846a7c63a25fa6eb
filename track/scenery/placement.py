"""Puts scenery where the track's file says, and dresses the rest of the circuit by seed."""

import math
from collections.abc import Iterator

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Records
from track.corners import Corner, find_corners
from track.path import beside, length_m, runs_of, search_tree, smooth, widen
from track.road import Clearance
from track.scenery.kinds import KINDS, Size
from track.scenery.objects import Placed, on_the_road
from track.spec import ScenerySpec
from track.stations import LEFT, RIGHT, SIGNS, RoadStation, side_of

Road = Records[RoadStation]

_TREES_PER_KM = 330
_MOST_TREES = 8000
_BARRIER_STATIONS = 8


def place_scenery(spec: ScenerySpec, road: Road, source: object) -> list[Placed]:
    clearance = Clearance(road)
    objects = [
        _beside_road(road, item.kind, item.at_m, item.left_m, item.size_m, item.turn_deg)
        for item in spec.objects
    ]
    for index in np.flatnonzero(on_the_road(objects, clearance))[:1]:
        place = f"{source}, scenery.objects #{index + 1}"
        hint = "Move it further out with left_m, or change its size_m."
        raise InputError(place, f"this {objects[index].kind} stands on the road", hint)
    if not spec.automatic:
        return objects

    rng = np.random.default_rng(spec.seed)
    corners = find_corners(road, smoothing_m=6, least_turn_rad=math.radians(15))
    corners = [one for one in corners if one.end - one.start < len(road) - 1]  # a ring has no ends
    for group in (_spans(road), _buildings(road, corners), _skyline(road, clearance, rng)):
        for placed in _off_the_road(list(group), clearance):
            if not any(_overlap(placed, other) for other in objects):
                objects.append(placed)
    trees = _trees(road, clearance, rng, objects)
    return objects + _off_the_road([*_boards(road, corners), *_barriers(road), *trees], clearance)


def _off_the_road(objects: list[Placed], clearance: Clearance) -> list[Placed]:
    return [placed for placed, bad in zip(objects, on_the_road(objects, clearance)) if not bad]


def _station(road: Road, at_m: float) -> RoadStation:
    return road[round(at_m / length_m(road) * len(road)) % len(road)]


def _beside_road(
    road: Road,
    kind: str,
    at_m: float,
    left_m: float,
    size_m: Size | None = None,
    turn_deg: float = 0.0,
) -> Placed:
    """Whichever side it is on, the object faces the road."""
    here = _station(road, at_m)
    facing_rad = math.pi if left_m < 0 and not KINDS[kind].spans_road else 0.0
    yaw_rad = math.atan2(here.sin_heading, here.cos_heading) + facing_rad + math.radians(turn_deg)
    x_m, y_m = here.x_m - left_m * here.sin_heading, here.y_m + left_m * here.cos_heading
    return Placed(kind, x_m, y_m, yaw_rad, size_m or KINDS[kind].size_m)


def _behind_barrier(road: Road, kind: str, at_m: float, sign: float) -> Placed:
    length, depth, _ = KINDS[kind].size_m
    along = (_station(road, at_m + share * length) for share in (-0.5, 0, 0.5))
    out_m = max(station.run_off_m[side_of(sign)] for station in along) + 3 + depth / 2
    return _beside_road(road, kind, at_m, sign * out_m)


def _overlap(one: Placed, other: Placed) -> bool:
    apart_m = math.hypot(one.x_m - other.x_m, one.y_m - other.y_m)
    if KINDS[one.kind].spans_road != KINDS[other.kind].spans_road:
        return apart_m < 15
    facing = math.cos(one.yaw_rad - other.yaw_rad) < -0.9  # across the road from each other
    axis = 1 if facing else 0
    return apart_m < (one.size_m[axis] + other.size_m[axis]) / 2


def _spans(road: Road) -> Iterator[Placed]:
    """The start gantry, and bridges over the longest straights."""
    bend = widen(np.abs(smooth(road["curvature_per_m"], 10)), 20, 20)
    straights = runs_of((bend < 1 / 600) & (widen(road["overpass_m"], 60, 60) == 0))
    middles = [start + count // 2 for start, count in sorted(straights, key=lambda run: -run[1])]
    away = [at % len(road) for at in middles if 250 < at % len(road) < len(road) - 250]
    for kind, index in [("gantry", 4), *(("bridge", at) for at in away[: 1 + len(road) // 2500])]:
        length, _, height = KINDS[kind].size_m
        half_m = max(road[index].run_off_m) + 3
        span = _beside_road(road, kind, road[index].distance_m, 0, (length, 2 * half_m, height))
        yield span._replace(base_m=road[index].height_m)


def _buildings(road: Road, corners: list[Corner]) -> Iterator[Placed]:
    outside = -1 if road["curvature_per_m"].sum() > 0 else 1
    for at_m in (-125, -10):
        yield _behind_barrier(road, "pits", at_m, -outside)
    for at_m in (-135, -60, 15, 90, 165):
        yield _behind_barrier(road, "grandstand", at_m, outside)
    for corner in sorted(corners, key=lambda corner: corner.radius_m)[: len(road) // 700]:
        for end_m in (road[corner.start].distance_m - 45, road[corner.end].distance_m + 45):
            yield _behind_barrier(road, "grandstand", end_m, -np.sign(corner.left_rad))


def _boards(road: Road, corners: list[Corner]) -> Iterator[Placed]:
    for before, corner in zip(corners[-1:] + corners, corners):
        if (
            corner.radius_m < 90
            and (road[corner.start].distance_m - road[before.end].distance_m) % length_m(road) > 220
        ):
            sign = -np.sign(corner.left_rad)
            for metres in (50, 100, 150):
                here = _station(road, road[corner.start].distance_m - metres)
                out_m = here.run_off_m[side_of(sign)] + 0.6
                board = _beside_road(road, f"board_{metres}", here.distance_m, sign * out_m)
                yield board._replace(base_m=here.height_m, on_road_level=True)


def _barriers(road: Road) -> Iterator[Placed]:
    picked = np.arange(0, len(road) - 2, _BARRIER_STATIONS)
    posts = road[picked]
    by_the_start = np.minimum(picked, len(road) - picked) < 220
    for side in (LEFT, RIGHT):
        ends = beside(posts, SIGNS[side] * posts["run_off_m"][:, side]) @ [1, 1j]
        chords = np.roll(ends, -1) - ends
        solid = by_the_start | (posts["gravel_to_m"][:, side] > 0)
        for end, chord, base_m, walled in zip(ends, chords, posts["height_m"], solid):
            kind, middle = "wall" if walled else "barrier", end + chord / 2
            size_m = (abs(chord) + 0.1, *KINDS[kind].size_m[1:])
            yaw_rad = math.atan2(chord.imag, chord.real)
            yield Placed(kind, middle.real, middle.imag, yaw_rad, size_m, base_m, True)


def _skyline(road: Road, clearance: Clearance, rng: np.random.Generator) -> Iterator[Placed]:
    """Districts beyond the ends of the start straight, and one more elsewhere."""
    for station, ahead_m in ((road[0], 1), (road[0], -1), (road[len(road) // 2], 1)):
        way = ahead_m * np.array([station.cos_heading, station.sin_heading])
        ray = np.array([station.x_m, station.y_m]) + np.arange(0, 5000, 50)[:, None] * way
        centre = ray[np.argmax(clearance.gap_m(ray) > 520)]
        points = centre + rng.normal(0, 170, (26, 2))
        for x_m, y_m in points[clearance.gap_m(points) > 220]:
            length, width = rng.uniform(28, 52, 2)
            yield Placed("skyscraper", x_m, y_m, 0.4, (length, width, rng.uniform(60, 230)))


def _trees(
    road: Road, clearance: Clearance, rng: np.random.Generator, buildings: list[Placed]
) -> Iterator[Placed]:
    count = min(len(road) * _TREES_PER_KM // 1000, _MOST_TREES)
    wooded = np.exp(9 * smooth(rng.normal(size=len(road)), 40))  # woods and clearings
    near = road[rng.choice(len(road), count, p=wooded / wooded.sum())]
    side = rng.integers(2, size=count)
    out_m = near["run_off_m"][np.arange(count), side] + 7 + rng.exponential(28, count)
    points = beside(near, np.take(SIGNS, side) * out_m)
    distance_m, nearest = clearance.nearest(points)
    free = distance_m > road[nearest]["run_off_m"].max(axis=1) + 5
    search = search_tree(points)
    for building in buildings:
        reach_m = math.hypot(*building.size_m[:2]) / 2 + 5
        free[search.query_ball_point((building.x_m, building.y_m), reach_m)] = False
    for (x_m, y_m), (kind_draw, scale, turn) in zip(points[free], rng.random((count, 3))):
        kind = "pine" if kind_draw < 0.4 else "tree"
        length, width, height = ((0.75 + 0.6 * scale) * size for size in KINDS[kind].size_m)
        yield Placed(kind, x_m, y_m, turn * math.tau, (length, width, height))
