"""A circuit's outline, fitted into a square of the canvas."""

import numpy as np

from rig.base.records import Floats, Records
from rig.view.canvas import RED, WHITE, Canvas
from track.path import beside
from track.stations import RoadStation


class TrackMap:
    def __init__(self, road: Records[RoadStation]) -> None:
        points = beside(road[:: max(len(road) // 160, 1)])
        self._middle = (points.min(axis=0) + points.max(axis=0)) / 2
        self._per_m = np.array([1, -1]) / np.ptp(points, axis=0).max()
        self._outline = np.vstack([points, points[:1]])

    def fit(self, points: Floats, x: float, y: float, side: float) -> Floats:
        return ((points - self._middle) * self._per_m + 0.5) * side + (x, y)

    def draw(self, canvas: Canvas, x: float, y: float, side: float) -> None:
        outline = self.fit(self._outline, x, y, side)
        canvas.line(outline, WHITE, 1.5 + side / 120)
        canvas.line(outline[[-2, 1]], RED, 4 + side / 80)
