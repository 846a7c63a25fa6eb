"""The ground round a circuit, as those who dress it see it: what is free, and what is built."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rig.base.records import Floats, Records
from rig.view.scene.scenery_mesh import scenery_triangles
from rig.view.scene.textures import TEXTURES
from rig.view.scene.triangles import NONE, Triangles
from track.circuit import Circuit
from track.corners import find_corners
from track.landscape import cells_near
from track.path import beside
from track.scenery.kinds import KINDS, Part
from track.scenery.objects import Placed, parts_of
from track.stations import RoadStation

# How far off things are drawn. A view's `sight` scales them.
CLOSE_M, NEAR_M, MIDDLE_M, FAR_M, ALWAYS_M = 130, 330, 700, 1500, 20_000
_CELL_M, _BUILT_FROM_M, _SLENDER_M = 4.0, 12.0, 0.3
SLACK = 0.05  # in the search for the nearest part of the road
_HAS_HOLES = np.array([texture.finish.has_holes for texture in TEXTURES.values()])
_SQUARE = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])


class Site:
    """Points that are given to it are in the track's coordinates, and triangles in the scene's."""

    def __init__(self, circuit: Circuit, origin: Floats, fine: bool) -> None:
        self.circuit, self.origin, self.fine = circuit, origin, fine
        self.road, self.land, self.theme = circuit.road, circuit.landscape, circuit.spec.theme
        self.is_dressed = circuit.spec.scenery.automatic
        self.corners = find_corners(self.road, smoothing_m=6, least_turn_rad=0.3)
        self.rng = np.random.default_rng(circuit.spec.scenery.seed)
        # Triangles, with how far off each is drawn; and those that are blended over them
        self.solid, self.cut_outs = ([(NONE, np.zeros(0))] for _ in range(2))
        self.marks = [NONE]
        self._waves = np.exp(7j * self.rng.random(7)) * 2 * np.pi / np.geomspace(230, 1100, 7)
        self._taken = np.zeros(0, complex)
        self.reserve([
            one for one in circuit.scenery
            if max(one.size_m[:2]) > _BUILT_FROM_M and one.overpass_m < 0
            and not KINDS[one.kind].spans_road
        ])  # fmt: skip

    def add(self, triangles: Triangles, sight_m: ArrayLike) -> None:
        """Adds triangles, of which either all or none are cut out."""
        has_holes = _HAS_HOLES[triangles[:1, 0, 5].astype(int)].any()
        pile = self.cut_outs if has_holes else self.solid
        pile.append((triangles, np.broadcast_to(sight_m, len(triangles))))

    def build(self, objects: Sequence[Placed], look: Callable[[Placed], list[Part]]) -> None:
        """Adds objects. Tall parts are seen from afar, and slender ones only from near by."""
        parts = parts_of(objects, look)
        triangles, numbers = scenery_triangles(parts, self.origin)
        top_m = np.array([one.size_m[2] for one in objects])[parts.owner]
        thickness_m = np.median(parts.size_m, axis=1)
        is_bulky = thickness_m > 3.5
        sight_m = np.select(
            [thickness_m < _SLENDER_M, is_bulky & (top_m > (10 if self.fine else 35))],
            [NEAR_M, ALWAYS_M],
            FAR_M if self.fine else np.where(is_bulky, 950, MIDDLE_M),
        )
        self.add(triangles, sight_m[numbers])

    def reserve(self, objects: Sequence[Placed]) -> None:
        """Keeps later things off the ground that these stand on."""
        covered = [self._taken]
        for one in objects:
            along, across = (np.arange(-m / 2 - 1, m / 2 + 3, 2.7) for m in one.size_m[:2])
            flat = (along[:, None] + 1j * across).ravel() * np.exp(1j * one.yaw_rad)
            covered.append(np.round((flat + complex(one.x_m, one.y_m)) / _CELL_M))
        self._taken = np.unique(np.concatenate(covered))

    def is_free(
        self, points: Floats, clear_m: float | None, half_m: float = 0.0
    ) -> NDArray[np.bool_]:
        """Says which points are that far behind the barriers, with no building within `half_m`."""
        around = points[:, None] + half_m * _SQUARE if half_m else points[:, None]
        cells = np.round(around @ [1, 1j] / _CELL_M)
        taken = np.append(self._taken, np.inf)
        is_taken = taken[np.searchsorted(taken, cells)] == cells
        return ~is_taken.any(axis=1) & (clear_m is None or self.out_m(points) > clear_m)

    def out_m(self, points: Floats) -> Floats:
        """Returns how far each point is behind the nearest barrier."""
        return self.land.beside_road(points, SLACK)[2]

    def on_ground(self, points: Floats) -> Floats:
        """Returns points on the ground behind the barriers, in the scene's coordinates."""
        return np.column_stack([points - self.origin, self.land.heights_beyond_m(points)])

    def feet(self, objects: Sequence[Placed]) -> Floats:
        """Returns where objects stand, in the scene's coordinates."""
        places = np.reshape([(one.x_m, one.y_m, one.base_m) for one in objects], (-1, 3))
        return places - (*self.origin, 0)

    def behind(self, at: Records[RoadStation], sign: ArrayLike, out_m: ArrayLike) -> Floats:
        """Returns points that far behind the barrier, on the left where `sign` is positive."""
        barrier_m = np.where(np.greater(sign, 0), *at["run_off_m"].T)
        return beside(at, np.multiply(sign, barrier_m + out_m))

    def scattered(
        self, spacing_m: float, from_m: float, to_m: float, jitter: float = 0.5
    ) -> Floats:
        """Returns points about that far apart, between two distances behind the barriers."""
        points = cells_near(beside(self.road[::10]), spacing_m, to_m + 30)
        points += self.rng.uniform(-jitter, jitter, points.shape) * spacing_m
        out_m = self.out_m(points)
        return points[(from_m < out_m) & (out_m < to_m)]

    def woodedness(self, points: Floats) -> Floats:
        """Returns 1 in woods and 0 in open country."""
        angles = (points - self.origin) @ [self._waves.real, self._waves.imag] + np.arange(7)
        share = np.interp(self.theme.woods, [0, 0.1, 0.5, 0.9, 1], [-9, -1.3, 0, 1.3, 9])
        return np.clip(2 * (np.sin(angles).sum(axis=1) / 1.87 + share) + 0.5, 0, 1)


def facing_rad(at: Records[RoadStation], sign: ArrayLike) -> Floats:
    """Returns the yaw at which a thing on that side has its y pointing away from the road."""
    return np.arctan2(at["sin_heading"], at["cos_heading"]) + np.pi * np.less(sign, 0)
