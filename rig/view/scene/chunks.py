"""Fixed geometry cut into chunks, so that only what the camera can see is drawn."""

import numpy as np

from rig.base.records import Floats
from rig.view.scene.cameras import View
from rig.view.scene.gl import IndexedMesh
from rig.view.scene.triangles import WIDTHS, Triangles

_CELL_M, _FAR_CELL_M, _FAR_SIGHT_M = 70.0, 280.0, 1500.0


class Chunks:
    def __init__(self, triangles: Triangles, sight_m: Floats | float) -> None:
        """Sorts triangles into cells.

        `sight_m` is how far off each triangle is worth drawing; use only a few values.
        """
        sight_m = np.broadcast_to(sight_m, len(triangles))
        cell_m = np.where(sight_m > _FAR_SIGHT_M, _FAR_CELL_M, _CELL_M)[:, None]
        cells = (triangles[:, 0, :2] // cell_m).astype(np.int64)
        keys = (cells[:, 0] * (1 << 20) + cells[:, 1]) * (1 << 16) + sight_m.astype(np.int64)
        order = np.argsort(keys, kind="stable")
        firsts = np.unique(keys[order], return_index=True)[1]
        triangles = triangles[order]
        self._mesh = IndexedMesh(triangles, WIDTHS)
        self._firsts = (3 * firsts).astype(np.int32)
        self._counts = np.diff(self._firsts, append=3 * len(triangles)).astype(np.int32)
        points = triangles[..., :3].reshape(-1, 3)
        low, high = (edge.reduceat(points, self._firsts) for edge in (np.minimum, np.maximum))
        self._centres = np.column_stack([(low + high) / 2, np.ones(len(low))])
        self._radii_m = np.linalg.norm(high - low, axis=1) / 2
        self._sight_m = sight_m[order][firsts]

    def draw(self, view: View) -> None:
        """Draws the chunks in view, nearest first, so that hidden pixels are never shaded."""
        left_m, right_m, ahead_m = view.planes @ self._centres.T + self._radii_m
        in_range = ahead_m - 2 * self._radii_m < self._sight_m * view.sight
        seen = np.flatnonzero(in_range & (np.minimum(np.minimum(left_m, right_m), ahead_m) > 0))
        seen = seen[np.argsort(ahead_m[seen])]
        self._mesh.draw_ranges(self._firsts[seen], self._counts[seen])

    def delete(self) -> None:
        self._mesh.delete()
