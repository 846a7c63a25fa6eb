"""A track from whatever form a circuit comes in. What is guessed or dropped gets a notice."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rig.base.documents import check_document
from rig.base.errors import InputError, notice
from rig.base.records import Floats
from track.centre_line import check_size, evenly
from track.ends import LOOP, OPEN, Ends
from track.importing import maps
from track.importing.draping import drape
from track.importing.easing import LEAST_ROOM_M, eased, room_beside_m
from track.importing.laps import ending_at, one_lap, starting_at, starting_from
from track.importing.logged import read_log_or_table
from track.importing.pits import pit_lane_keys, start_by_the_pits_m
from track.importing.scale import query_scale, refuse_degrees
from track.importing.smoothing import (
    heights_without_leaps_m,
    smoothed_heights_m,
    smoothed_plan,
    splined,
    too_steep_m,
)
from track.importing.survey import BANKING_RAD, HEIGHT_M, LEFT_M, RIGHT_M, Survey
from track.importing.ways import choose_circuit
from track.importing.widths import refuse_overlap, road_around, usual_width_m
from track.path import search_tree
from track.spec import TrackSpec

_DRS_GAP_M = 50  # half the longest gap between samples
_COARSE_M = 8.0
_MOST_STEEP_SHARE = 0.05  # of an open road; beyond it, the heights are taken for noise
_DRAPE_STEP_M = 4.0
_SURVEYED_M, _LOGGED_M = 4.0, 12.0  # the least length over which heights are smoothed


@dataclass(frozen=True)
class Choices:
    circuit: str | None = None  # which of many
    width_m: float | None = None  # in place of the file's widths
    scale: float | None = None
    reverse: bool = False
    driven_line: bool = False
    heights: Path | None = None
    may_refuse_scale: bool = False  # only where there is a --scale to answer with
    is_only_a_line: bool = False  # nobody will drive the road, so its width needs no notice
    channels: Mapping[str, str] = field(default_factory=dict)  # of a log, as --channel gives them
    open: bool = False  # it is a road with two ends
    start_m: float | None = 0.0  # how far along the lap to move the start; None, to the pits
    finish_m: float | None = None  # and where to cut an open road short

    @property
    def ends(self) -> Ends:
        return OPEN if self.open else LOOP


class Imported(NamedTuple):
    spec: TrackSpec
    raw: Floats  # x and y of the file's own points


def import_track(path: Path, choices: Choices = Choices()) -> Imported:
    return import_survey(
        _read(path, choices.circuit, choices.channels, choices.ends), path, choices
    )


def import_survey(survey: Survey, path: Path, choices: Choices) -> Imported:
    if choices.scale is not None:
        _scale(survey, choices.scale)
    ends = choices.ends
    lap = _lap_of(survey, ends, path)
    if choices.scale is None and not survey.has_sure_scale:
        query_scale(lap, ends, path, choices.may_refuse_scale)
    if choices.reverse:
        lap = ends.drawn(lap)[::-1][: len(lap), [0, 1, 3, 2, 4, 5]] * [1, 1, 1, 1, 1, -1]
    if choices.finish_m is not None:
        lap = ending_at(_closely_spaced(lap, ends), ends, choices.finish_m)
    if start_m := _start_m(lap, survey, path, choices):
        lap = starting_from(_closely_spaced(lap, ends), ends, start_m)
    is_coarse = np.median(ends.steps_m(survey.points)) > _COARSE_M
    data: dict[str, Any] = {
        "name": survey.name,
        "open": choices.open,
        "scenery": {"theme": "parkland"},
    }
    if survey.cones:
        data["scenery"] = {"theme": "airfield", "cones": survey.cones}

    has_widths = bool(choices.width_m) or survey.gives(RIGHT_M)
    data["widths_are_guessed"] = choices.driven_line or not has_widths
    if choices.driven_line or (survey.is_driven and not has_widths):
        line = lap
        if is_coarse or survey.is_map_matched:
            room_m = room_beside_m(lap, ends) if survey.is_map_matched else LEAST_ROOM_M
            notice(f"{path}: is only near the car's path, so it was eased by up to {room_m:g} m.")
            line = eased(lap, ends, room_m)
        data["driven_line_m"] = line[:, :2].round(4).tolist()
        lap = line if choices.driven_line else lap
    if choices.width_m or not has_widths:
        width_m = choices.width_m or usual_width_m(lap, ends, choices.driven_line)
        if not (choices.width_m or choices.is_only_a_line):
            road = f"the road is {width_m:g} m wide"
            notice(f"{path}: gives no widths, so {road}. --width changes that.")
        lap[:, [RIGHT_M, LEFT_M]] = width_m / 2
    if choices.driven_line:
        lap = road_around(lap, ends)
    refuse_overlap(lap, ends, path)
    is_above_sea, drs_open = survey.is_above_sea, None
    if survey.drs_open is not None and not choices.reverse:
        drs_open = survey.drs_open * (choices.scale or 1)
    if choices.heights:
        log = _read(choices.heights, None, {}, ends)
        lap, logged_open = _draped(lap, log, choices.heights, choices)
        is_above_sea, drs_open = log.is_above_sea, drs_open if logged_open is None else logged_open
    if np.nan_to_num(lap[:, HEIGHT_M]).any():
        lap, altitude_m = _with_smooth_heights(lap, ends, is_above_sea, path)
        data["altitude_m"] = altitude_m
    if drs_open is not None and len(drs_open):
        data["drs_zones"] = _zones(lap, ends, drs_open)
    if survey.pit_lines:
        data["pit_lane"] = pit_lane_keys(lap, survey.pit_lines) if ends.is_loop else None
        notice(f"{path}: {'gave its' if data['pit_lane'] else 'left out the'} pit lane.")
    data["centre_line_m"] = np.nan_to_num(lap).round(4).tolist()
    raw = [cone[1:] for cone in survey.cones] or survey.points[:, :2]
    return Imported(check_document(data, TrackSpec, path), np.array(raw))


def _read(path: Path, circuit: str | None, channels: Mapping[str, str], ends: Ends) -> Survey:
    suffix = path.suffix.lower()
    if suffix == ".toml":
        raise InputError(path, "needs no import", "Give it to --track, or put it in your tracks/.")
    if suffix in (".kmz", ".zip"):
        raise InputError(path, "is an archive", "Unzip it, and give the file inside.")
    if suffix in maps.SUFFIXES:
        return choose_circuit(maps.read_ways(path), circuit, path, ends)
    survey = read_log_or_table(path, channels, ends)
    refuse_degrees(survey.points, path)
    return survey


def _start_m(lap: Floats, survey: Survey, path: Path, choices: Choices) -> float | None:
    """Returns how far to move the start. A map that marks none may begin anywhere on the lap."""
    is_unmarked = choices.start_m is None and survey.start is None
    if not (is_unmarked and survey.pit_lines and choices.ends.is_loop):
        return choices.start_m
    if start_m := start_by_the_pits_m(lap, survey.pit_lines):
        notice(f"{path}: marks no start line, so it is by the pits, at --start-m {start_m}.")
    return start_m


def _scale(survey: Survey, scale: float) -> None:
    survey.points[:, :BANKING_RAD] *= scale
    survey.start = None if survey.start is None else survey.start * scale
    survey.cones = [(colour, x * scale, y * scale) for colour, x, y in survey.cones]
    survey.pit_lines = [line * scale for line in survey.pit_lines]


def _lap_of(survey: Survey, ends: Ends, path: Path) -> Floats:
    points = survey.points.copy()
    if survey.gives(HEIGHT_M):
        heights_m, index = points[:, HEIGHT_M], np.arange(len(points))
        known = np.abs(heights_m) < 1e5
        if survey.is_above_sea and np.nanmedian(np.abs(heights_m)) > 50:
            known &= heights_m != 0  # what a receiver writes when it has no height
        points[:, HEIGHT_M] = np.interp(index, index[known], heights_m[known]) if known.any() else 0
    lap = one_lap(points, ends, path)
    check_size(lap, path, ends)
    if not survey.cones:
        lap = splined(lap, ends) if survey.is_map_matched else smoothed_plan(lap, ends)
    return starting_at(lap, survey.start) if ends.is_loop and survey.start is not None else lap


def _draped(lap: Floats, log: Survey, path: Path, choices: Choices) -> tuple[Floats, Floats | None]:
    """Returns the lap with a log's heights and start line, and where its DRS was open."""
    if not np.nan_to_num(log.points[:, HEIGHT_M]).any():
        raise InputError(path, "holds no heights", "Give --heights a lap with z_m or an altitude.")
    ends = choices.ends
    lap = _closely_spaced(lap, ends)
    draped = drape(lap, _lap_of(log, ends, path), ends, path)
    lap[:, HEIGHT_M] = draped.heights_m
    if log.start is not None and ends.is_loop and choices.start_m is None:
        notice(f"{path}: gave its start line.")
        lap = starting_at(lap, draped.moved(log.start))
    if log.drs_open is None or not len(log.drs_open) or draped.is_reversed:
        return lap, None
    notice(f"{path}: gave its DRS zones.")
    return lap, draped.moved(log.drs_open)


def _closely_spaced(lap: Floats, ends: Ends) -> Floats:
    is_close = ends.steps_m(lap).max() < 3 * _DRAPE_STEP_M
    return lap if is_close else evenly(lap, ends, _DRAPE_STEP_M)


def _with_smooth_heights(
    lap: Floats, ends: Ends, is_above_sea: bool, source: object
) -> tuple[Floats, float | None]:
    """Returns the lap with its heights smoothed, and its altitude if they tell it."""
    altitude_m = round(float(lap[:, HEIGHT_M].mean()))
    if np.ptp(lap[:, HEIGHT_M]) > 1e-3:
        lap = _closely_spaced(lap, ends)
        lap[:, HEIGHT_M] = smoothed_heights_m(lap, ends, _LOGGED_M if is_above_sea else _SURVEYED_M)
    steep_m = too_steep_m(lap)
    if is_above_sea and not ends.is_loop and 0 < steep_m < _MOST_STEEP_SHARE * ends.length_m(lap):
        notice(f"{source}: its heights leap over {steep_m:,.0f} m, so it took the grade nearby.")
        lap[:, HEIGHT_M] = heights_without_leaps_m(lap)
    if is_above_sea and (too_steep_m(lap) or not -500 <= altitude_m <= 6000):
        notice(f"{source}: left out the heights, which no road could have.")
        lap[:, HEIGHT_M] = 0
        return lap, None
    return lap, altitude_m if is_above_sea else None


def _zones(lap: Floats, ends: Ends, places: Floats) -> list[dict[str, float]]:
    """Returns the stretches of the lap that these places lie along."""
    even = evenly(lap, ends)[:, :2]
    is_open = np.isin(np.arange(len(even)), search_tree(even).query(places)[1])
    bridged = ~ends.widen(~ends.widen(is_open, _DRS_GAP_M, _DRS_GAP_M), _DRS_GAP_M, _DRS_GAP_M)
    return [
        {"from_m": min(start, len(even) - 3), "to_m": int(ends.index(start + count, len(even)))}
        for start, count in ends.runs_of(bridged)
        if count > _DRS_GAP_M
    ]
