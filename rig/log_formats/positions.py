"""A log's positions: their unit, which axis is up, and which rows hold a new fix."""

import numpy as np
from numpy.typing import NDArray

from rig.base.records import Floats
from rig.base.shell import for_shell
from rig.geometry.globe import are_fixes
from rig.log_formats.aliases import split_title, units_of
from rig.log_formats.columns import RawLog
from rig.log_formats.dialects import Match

ON_GLOBE, ON_PLAN = ("longitude_deg", "latitude_deg"), ("x_m", "y_m")
_AT_SEA_DEG = (2 * np.pi, np.pi / 2)  # east and north. The Gulf of Guinea holds no circuit
_ORIGIN_DEG = 0.05  # a simulator may put its circuit at 0, 0
_WIDEST_DEG = 0.004  # of a session whose degrees are some 60 times too small
_FLAT_SHARE = 0.3


def mend_positions(found: dict[str, Match], log: RawLog) -> None:
    """Corrects the matches of positions that cannot be what their titles say."""
    if found.keys() >= {*ON_GLOBE}:
        _mend_degrees(found, log)
        if any(name in found and found[name].factor is None for name in ON_PLAN):
            for name in ON_PLAN:  # beside degrees, a bare X and Y may be anything
                found.pop(name, None)
    if found.keys() >= {*ON_PLAN, "height_m"}:
        _mend_vertical(found, log.warnings)


def _bulk(match: Match) -> Floats:
    """Returns the two values between which nearly all lie, but for zeros, in the file's unit."""
    values = match.column.values[:: len(match.column.values) // 5000 + 1]
    values = values[np.isfinite(values) & (values != 0)]
    return np.percentile(values, [1, 99]) if len(values) else np.zeros(2)


def _mend_degrees(found: dict[str, Match], log: RawLog) -> None:
    pair = [found[name] for name in ON_GLOBE]
    if any(one.is_given or one.factor is None or one.unit == "rad" for one in pair):
        return
    degrees = np.array([_bulk(one) * (one.factor or 1) for one in pair])
    furthest_deg = np.abs(degrees).max(axis=1)
    is_at_sea = (furthest_deg < _AT_SEA_DEG).all() and furthest_deg.max() > _ORIGIN_DEG
    if is_at_sea and np.ptp(degrees, axis=1).max() < _WIDEST_DEG:
        unit, words = ("deg", "degrees") if "minutes" in pair[1].unit else ("rad", "radians")
        for one in pair:
            found[one.channel] = one._replace(unit=unit, factor=units_of(one.channel)[unit])
        log.assumed.append(
            f"Its positions are taken to be in {words}, north and east, since they would "
            "otherwise be at sea."
        )
        log.corrections.append(log.assumed[-1])


def _mend_vertical(found: dict[str, Match], warnings: list[str]) -> None:
    """Exchanges y and z if y is the flat one, as in most games."""
    east, north, up = (found[name] for name in (*ON_PLAN, "height_m"))
    is_z = "z" in split_title(up.column.title)[0]
    if north.is_given or up.is_given or north.unit != up.unit or not is_z:
        return
    _, north_span, up_span = spans = [np.ptp(_bulk(one)) for one in (east, north, up)]
    if north_span < _FLAT_SHARE * up_span and up_span > 0.1 * max(spans):
        found["y_m"] = up._replace(channel="y_m")
        found["height_m"] = north._replace(channel="height_m")
        flags = " ".join(
            "--channel " + for_shell(f"{channel}{one.column.title}:{one.unit or 'm'}")
            for channel, one in (("y_m=-", up), ("height_m=", north))
        )
        warnings.append(
            f"'{north.column.title}' is taken for the height, and '{up.column.title}' for north. "
            f"If that mirrors the circuit, add {flags}."
        )


def new_fixes(
    east: Floats, north: Floats, on_globe: bool, is_fresh: Floats | None, warnings: list[str]
) -> NDArray[np.bool_]:
    """Returns which rows hold a new position. Between those, loggers repeat one or write none."""
    is_given = np.isfinite(east) & np.isfinite(north)
    is_fix = are_fixes(np.column_stack([east, north])) if on_globe else is_given
    if (lost := is_given & ~is_fix).any():
        warnings.append(
            f"Impossible positions were dropped: {lost.sum():,} in all, "
            f"the first in sample {lost.argmax() + 1:,}."
        )
    rows = np.flatnonzero(is_fix)
    is_new = (np.diff(east[rows], prepend=np.nan) != 0) | (
        np.diff(north[rows], prepend=np.nan) != 0
    )
    if is_fresh is not None and len(is_fresh) == len(east) and (is_fresh > 0).any():
        is_new &= is_fresh[rows] > 0
    is_fix[rows[1:-1]] = is_new[1:-1]  # the ends are kept, since a lap's lie on its start line
    return is_fix
