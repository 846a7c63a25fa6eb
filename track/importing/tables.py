"""Circuits in tables: centre lines, pairs of edges, cones, and positions on the globe."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from rig.base.errors import InputError, notice
from rig.base.records import Floats
from rig.base.tables import MissingColumnError, Table, column_name, read_table
from track.importing.cones import between_cones, cone_colour
from track.importing.survey import Survey, between_edges, from_globe, points_of
from track.spec import MOST_BANKING_RAD

_METRES_IN = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0}
_METRES_IN |= {"ft": 0.3048, "feet": 0.3048}
_SIDE_NAMES = (
    "w_tr_{0} {0}_width width_{0} w_{0} {0}_w track_width_{0} half_width_{0} {0}_half_width"
)
_EDGE_NAMES = "{0}_bound_{1} {0}_{1} {1}_{0} {0}_edge_{1} {0}_border_{1} {0}_boundary_{1}"
_SIDES = ("right", "left")
_EDGES = [f"{side}_{axis}_m" for side in _SIDES for axis in "xy"]
_LENGTHS = {
    "x_m": "x pos_x position_x x_pos easting east x_center center_x centre_x x_ref",
    "y_m": "y pos_y position_y y_pos northing north y_center center_y centre_y y_ref",
    "z_m": "z pos_z position_z z_pos height z_ref",
    "altitude_m": "altitude alt ele elev elevation gps_altitude gps_height",
    "width_m": "width track_width road_width",
    **{f"w_tr_{side}_m": _SIDE_NAMES.format(side) + f" w{side[0]} w_{side[0]}" for side in _SIDES},
    **{f"{side}_{axis}_m": _EDGE_NAMES.format(side, axis) for side in _SIDES for axis in "xyz"},
}
_ANGLES = {
    "latitude": "latitude lat gps_latitude gps_lat",
    "longitude": "longitude lon lng long gps_longitude gps_lon gps_long",
    "banking_rad": "banking bank bank_angle banking_angle",
}
_ALIASES = {
    f"{stem}_{unit}".rstrip("_"): name
    for names, units in ((_LENGTHS, _METRES_IN), (_ANGLES, ("deg", "degrees", "rad")))
    for name, stems in names.items()
    for stem in stems.split()
    for unit in ("", *units)
} | dict.fromkeys(("tag", "type", "color", "colour", "cone_color", "cone_colour"), "cone_type")
_ROAD = ("w_tr_right_m", "w_tr_left_m", "width_m", "z_m", "altitude_m", "banking_rad")


def describes_a_road(titles: Iterable[str]) -> bool:
    """Whether any is a width, a banking or an edge, which no logger knows."""
    names = {_ALIASES.get(column_name(title), "") for title in titles}
    return bool(names & {*_ROAD, *_EDGES} - {"z_m", "altitude_m"})


def read_csv(path: Path) -> Survey:
    """The columns say what kind of table it is."""

    def table(required: list[str], *optional: str) -> Table:
        return read_table(path, required, optional, _ALIASES, has_units=True)

    def surveyed(table: Table, read: Callable[[Table], Survey]) -> Survey:
        survey = read(table)
        if table.ignored:
            notice(f"{path}: ignored the columns {', '.join(dict.fromkeys(table.ignored))}.")
        return survey

    with contextlib.suppress(MissingColumnError):
        cones = table(["cone_type", "x_m", "y_m"])
        if {"blue", "yellow"} & set(map(cone_colour, cones.cells["cone_type"])):
            return surveyed(cones, _cones)
    with contextlib.suppress(MissingColumnError):
        return surveyed(table(_EDGES, "right_z_m", "left_z_m"), _edges)
    with contextlib.suppress(MissingColumnError):
        log = table(["latitude", "longitude"], *_ROAD)
        if "x_m" not in log.ignored:
            return surveyed(log, _positions)
    try:
        return surveyed(table(["x_m", "y_m"], *_ROAD), _centre_line)
    except MissingColumnError as error:
        hint = "Its header needs x_m and y_m, or latitude and longitude."
        raise InputError(path, error.problem, hint) from None


def _lengths(table: Table, name: str, low: float = -1e8, blanks: bool = False) -> Floats:
    return table.numbers(name, low, 1e8, blanks) * _METRES_IN.get(table.units[name], 1.0)


def _plan(table: Table, *names: str, blanks: bool = False) -> Floats:
    table.refuse_doubtful_thousands(*names)
    return np.column_stack([_lengths(table, name, blanks=blanks) for name in names])


def _road(table: Table, plan: Floats) -> Floats:
    widths_m: Floats | float = np.nan
    sides = [name for name in _ROAD[:2] if name in table.cells]
    if len(sides) == 1:
        missing = next(name for name in _ROAD[:2] if name not in sides)
        raise InputError(table.path, f"has no column {missing}", "Give both widths, or neither.")
    if sides:
        widths_m = np.column_stack([_lengths(table, name, 0.01) for name in sides])
    elif "width_m" in table.cells:
        widths_m = _lengths(table, "width_m", 0.01)[:, None] / 2
    height = next((name for name in ("altitude_m", "z_m") if name in table.cells), None)
    heights_m = _lengths(table, height, blanks=True) if height else np.nan
    return points_of(plan, widths_m, heights_m, _banking_rad(table))


def _banking_rad(table: Table) -> Floats | float:
    if "banking_rad" not in table.cells:
        return np.nan
    if table.units["banking_rad"] in ("deg", "degrees"):
        return np.radians(table.numbers("banking_rad", -45, 45))
    banking = table.numbers("banking_rad")
    if np.abs(banking).max() > MOST_BANKING_RAD:
        place = table.place(int(np.abs(banking).argmax()), "banking")
        hint = "If the column is in degrees, name it banking_deg."
        raise InputError(place, f"{np.abs(banking).max():g} radians is too steep", hint)
    if table.units["banking_rad"] != "rad":
        notice(f"{table.path}: took the banking to be in radians. If not, name it banking_deg.")
    return banking


def _centre_line(table: Table) -> Survey:
    points = _road(table, _plan(table, "x_m", "y_m", blanks=True))
    is_blank = np.isnan(points[:, :2]).any(axis=1)
    if is_blank.any():
        place = table.place(int(is_blank.argmax()), "x and y")
        if is_blank.mean() > 0.5:
            raise InputError(place, "most rows have no position", "Fill them in, or remove them.")
        notice(
            f"{place}: dropped this row and every other with no position, {is_blank.sum()} in all."
        )
    return Survey(table.path.stem, points[~is_blank], "altitude_m" in table.cells, False)


def _positions(table: Table) -> Survey:
    names = ("longitude", "latitude")
    degrees = np.column_stack([table.numbers(name, blanks=True) for name in names])
    degrees = np.degrees(degrees) if table.units["latitude"] == "rad" else degrees
    return from_globe(table.path.stem, _road(table, degrees), table.path)


def _edges(table: Table) -> Survey:
    right, left = (_plan(table, f"{side}_x_m", f"{side}_y_m") @ [1, 1j] for side in _SIDES)
    centre, across_m = between_edges(left, right)
    if is_swapped := np.median(across_m) < 0:
        notice(f"{table.path}: its left edge lies on the right, so the two were swapped.")
    half_m = np.maximum(np.abs(across_m), 0.7 * np.abs(left - right)) / 2
    points = points_of(centre, half_m[:, None])
    if {"right_z_m", "left_z_m"} <= {*table.cells}:
        right_m, left_m = (_lengths(table, f"{side}_z_m") for side in _SIDES)
        points[:, 4] = (right_m + left_m) / 2
        points[:, 5] = np.arctan2((left_m - right_m) * (-1 if is_swapped else 1), 2 * half_m)
    return Survey(table.path.stem, points, has_sure_scale=False)


def _cones(table: Table) -> Survey:
    return between_cones(table.cells["cone_type"], _plan(table, "x_m", "y_m"), table.path)
