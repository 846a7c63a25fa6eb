"""What a file says of a circuit, in metres, before it has been made into one lap."""

from dataclasses import dataclass, field

import numpy as np

from rig.base.errors import InputError, notice
from rig.base.records import Floats
from rig.base.words import plural
from rig.geometry.globe import are_fixes, project
from track.ends import Ends

RIGHT_M, LEFT_M, HEIGHT_M, BANKING_RAD = 2, 3, 4, 5
OPEN_HINT = "For a road with two ends, use `rig track import --open`."


@dataclass
class Survey:
    name: str
    points: Floats  # the columns of a centre line; NaN where the file is silent
    is_above_sea: bool = False  # its heights are altitudes
    has_sure_scale: bool = True
    start: Floats | None = None  # a place on the start line
    drs_open: Floats | None = None  # places at which the car's rear wing was open
    is_driven: bool = False  # its points are a car's path, as a logger saw it
    is_map_matched: bool = False  # a car's positions, each moved on to a fixed line of the circuit
    cones: list[tuple[str, float, float]] = field(default_factory=list)
    pit_lines: list[Floats] = field(default_factory=list)  # x and y

    def gives(self, column: int) -> bool:
        return not np.isnan(self.points[:, column]).all()


def points_of(
    plan: Floats,
    widths_m: Floats | float = np.nan,
    heights_m: Floats | float = np.nan,
    banking_rad: Floats | float = np.nan,
) -> Floats:
    points = np.empty((len(plan), 6))
    points[:, :2], points[:, RIGHT_M : LEFT_M + 1] = plan, widths_m
    points[:, HEIGHT_M], points[:, BANKING_RAD] = heights_m, banking_rad
    return points


def between_edges(left: Floats, right: Floats, ends: Ends) -> tuple[Floats, Floats]:
    """Returns the x and y between pairs of complex points, and how far `left` lies to the left."""
    centre = (left + right) / 2
    ahead = np.exp(1j * np.angle(ends.slope(centre)))
    return np.column_stack([centre.real, centre.imag]), ((left - right) / ahead).imag


def from_globe(name: str, points: Floats, source: object, start: Floats | None = None) -> Survey:
    """Projects `points`, which begin with longitude and latitude, and drops impossible fixes."""
    is_fix = are_fixes(points[:, :2])
    if is_fix.sum() <= len(points) / 10:
        hint = "Give each point a longitude and a latitude, in degrees."
        raise InputError(source, f"'{name}' has points that are not on the globe", hint)
    if lost := np.flatnonzero(~is_fix).tolist():
        notice(
            f"{source}: dropped {plural(len(lost), 'point')} with an empty or impossible "
            f"position, the first being number {lost[0] + 1}."
        )
    points = points[is_fix]
    plan = project(points[:, :2] if start is None else np.vstack([points[:, :2], start]))
    points[:, :2] = plan[: len(points)]
    return Survey(name, points, is_above_sea=True, start=None if start is None else plan[-1])
