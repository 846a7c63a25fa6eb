"""The land round a circuit: triangles that meet the road's verges, and rise into hills by seed."""

import numpy as np

from rig.base.records import Floats, Records
from track.cross_sections import CrossSections
from track.path import beside, search_tree
from track.spec import TrackSpec
from track.stations import LEFT, RIGHT, RoadStation, heights_beside, is_flat

# The spacing of its points, and how far from the road each spacing is used
_RINGS_M = ((26.0, 110.0), (80.0, 450.0), (260.0, 1900.0), (1100.0, 8000.0))
_CLEAR_OF_VERGE_M = 10.0
_UNDER_THE_ROAD_M = 1.5  # it goes on beneath, so that no gap can open where the road is not drawn
_MOST_ANCHORS = 1000


class Landscape:
    """The ground beyond the verges, as triangles. Level ground has none."""

    def __init__(self, road: Records[RoadStation], spec: TrackSpec) -> None:
        self._road, self._centre = road, search_tree(beside(road))
        self._level_m = float(road["height_m"].min())
        hills_m = spec.theme.hills_m if spec.scenery.automatic else 0.0
        self.points, self.triangles = np.zeros((0, 3)), np.zeros((0, 3), int)
        if hills_m or not is_flat(road):
            from scipy.spatial import Delaunay

            verges, beneath = self._verges()
            land = self._land(verges, hills_m, np.random.default_rng(spec.scenery.seed))
            self.points = np.vstack([verges, beneath, land])
            self._origin = self.points[0, :2]
            self._mesh = Delaunay(self.points[:, :2] - self._origin)
            self.triangles = self._mesh.simplices

    def heights_m(self, points: Floats) -> Floats:
        """Returns the height of the ground at each point. An overpass is not ground."""
        if not (len(self.triangles) and len(points)):
            return np.full(len(points), self._level_m)
        near, left_m, out_m = self.beside_road(points)
        on_verge_m = heights_beside(near, left_m) - near["overpass_m"]
        beyond_m = self.heights_beyond_m(points)
        return np.where((out_m < 0) | np.isnan(beyond_m), on_verge_m, beyond_m)

    def heights_beyond_m(self, points: Floats) -> Floats:
        """Returns the height at points that are behind the barriers, or NaN past the land's end."""
        if not (len(self.triangles) and len(points)):
            return np.full(len(points), self._level_m)
        triangle = self._mesh.find_simplex(points - self._origin)
        corners = self.points[self.triangles[triangle]]
        normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        rise_m = -((points - corners[:, 0, :2]) * normal[:, :2]).sum(axis=1) / normal[:, 2]
        return np.where(triangle < 0, np.nan, corners[:, 0, 2] + rise_m)

    def beside_road(
        self, points: Floats, slack: float = 0.0
    ) -> tuple[Records[RoadStation], Floats, Floats]:
        """Returns the nearest stations, and the distances to the left and past the barrier.

        It is far quicker if a station may be further than the nearest by the share `slack`.
        """
        distance_m, station = self._centre.query(points, eps=slack)
        near = self._road[station]
        offset = points - beside(near)
        left_m = offset[:, 1] * near["cos_heading"] - offset[:, 0] * near["sin_heading"]
        return near, left_m, distance_m - np.where(left_m > 0, *near["run_off_m"].T)

    def _verges(self) -> tuple[Floats, Floats]:
        sections = CrossSections(self._road)
        left, right = (sections.rail(sections.outer_m(side)) for side in (LEFT, RIGHT))
        middle = sections.rail(np.zeros(len(left)))
        middle[:, 2] = np.min([left[:, 2], right[:, 2]], axis=0) - _UNDER_THE_ROAD_M
        if not sections.ends.is_loop:  # the land meets the road's two ends
            middle[[0, -1], 2] = sections.stations["height_m"][[0, -1]]
        overpass_m = sections.stations["overpass_m"]
        for rail in (left, right, middle):
            rail[:, 2] -= overpass_m + 0.02
        # A deck has no ground of its own where the other branch passes under it.
        under = search_tree(beside(self._road[self._road["overpass_m"] == 0]))
        left, right, middle = (
            rail[(overpass_m < 4) | (under.query(rail[:, :2])[0] > 25)]
            for rail in (left, right, middle)
        )
        return np.vstack([left, right]), middle

    def _land(self, verges: Floats, hills_m: float, rng: np.random.Generator) -> Floats:
        rings, from_m = [], _CLEAR_OF_VERGE_M
        for spacing_m, to_m in _RINGS_M:
            points = cells_near(beside(self._road[::10]), spacing_m, to_m + 40)
            points += rng.uniform(-0.25, 0.25, points.shape) * spacing_m
            out_m = self.beside_road(points)[2]
            chosen = (from_m < out_m) & (out_m <= to_m)
            rings.append(np.column_stack([points[chosen], out_m[chosen]]))
            from_m = to_m + spacing_m / 2
        points, out_m = np.vstack(rings)[:, :2], np.vstack(rings)[:, 2]
        anchors = verges[:: len(verges) // _MOST_ANCHORS + 1]
        heights_m = [
            _blend(part, anchors) for part in np.array_split(points, len(points) // 500 + 1)
        ]
        hills = _hills(points - points.mean(axis=0), out_m, rng)
        return np.column_stack([points, np.concatenate(heights_m) + hills_m * hills])


def cells_near(points: Floats, spacing_m: float, reach_m: float) -> Floats:
    """Returns the corners of a grid, wherever they are within about that reach of any point."""
    steps = np.arange(-np.ceil(reach_m / spacing_m), np.ceil(reach_m / spacing_m) + 1)
    own = np.unique(np.round(points / spacing_m) @ [1, 1j])
    cells = np.unique(np.unique(own[:, None] + steps)[:, None] + 1j * steps)
    return np.column_stack([cells.real, cells.imag]) * spacing_m


def _blend(points: Floats, anchors: Floats) -> Floats:
    """Returns the anchors' heights at these points, by Shepard's interpolation."""
    squared = (points[:, :1] - anchors[:, 0]) ** 2 + (points[:, 1:] - anchors[:, 1]) ** 2
    weights = 1 / (squared * squared + 1)
    return weights @ anchors[:, 2] / weights.sum(axis=1)


def _hills(points: Floats, out_m: Floats, rng: np.random.Generator) -> Floats:
    """Returns heights of about 1, which are 0 by the road and greater towards the horizon."""
    lengths_m = np.geomspace(260, 5000, 14)
    waves = np.exp(2j * np.pi * rng.random(14)) * 2 * np.pi / lengths_m
    angles = points @ np.array([waves.real, waves.imag]) + rng.uniform(0, 7, 14)
    rolling = np.sin(angles) @ lengths_m**0.7 / np.linalg.norm(lengths_m**0.7)
    return (rolling + 0.8) * np.interp(out_m, [10, 100, 500, 2500], [0, 0.12, 0.8, 3.2])
