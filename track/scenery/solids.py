"""Scenery as cars meet it: rounded boxes, in a spatial hash that finds the few near a point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.base.jit import inline
from rig.base.records import Records, zeros
from track.scenery.kinds import KINDS
from track.scenery.objects import Placed, parts_of

_CELL_M = 6.0
_BUCKETS = 1 << 16


class Solid:
    """A box, grown all round by `rounding_m`: a post is all rounding."""

    x_m: float
    y_m: float
    cos_yaw: float
    sin_yaw: float
    half_length_m: float
    half_width_m: float
    rounding_m: float
    bottom_m: float
    top_m: float
    reach_m: float  # the radius that bounds it
    material: int


class Solids(NamedTuple):
    all: Records[Solid]
    bucket_starts: NDArray[np.int32]
    members: NDArray[np.int32]


def build_solids(objects: Sequence[Placed], visitor_reach_m: float) -> Solids:
    """Lists each solid in every cell from which a body of the given reach could touch it."""
    parts = parts_of([placed for placed in objects if KINDS[placed.kind].solid])
    solids = zeros(Solid, len(parts.owner))
    half_m = parts.size_m[:, :2] / 2
    rounding_m = np.where(np.isin(parts.shape, ("box", "wedge")), 0, half_m.min(axis=1))
    core_m = half_m - rounding_m[:, None]
    solids["x_m"], solids["y_m"] = parts.centre_m.T
    solids["cos_yaw"], solids["sin_yaw"] = np.cos(parts.yaw_rad), np.sin(parts.yaw_rad)
    solids["half_length_m"], solids["half_width_m"] = core_m.T
    solids["rounding_m"], solids["reach_m"] = rounding_m, np.hypot(*core_m.T) + rounding_m
    bottom_m, rise_m = parts.base_m + parts.above_base_m, np.abs(parts.slope) * half_m[:, 0]
    solids["bottom_m"], solids["top_m"] = bottom_m - rise_m, bottom_m + parts.size_m[:, 2] + rise_m
    solids["material"] = parts.material

    member, column, row = _cells_near(solids, visitor_reach_m)
    buckets = _bucket(column, row)
    order = np.argsort(buckets, kind="stable")
    starts = np.searchsorted(buckets[order], np.arange(_BUCKETS + 1))
    return Solids(solids, starts.astype(np.int32), member[order].astype(np.int32))


def _cells_near(solids: Records[Solid], within_m: float) -> tuple[NDArray[np.int64], ...]:
    """Returns the solid, column and row of each cell that may come this near to a solid."""
    centre_m = np.column_stack([solids["x_m"], solids["y_m"]])
    reach_m = (solids["reach_m"] + within_m)[:, None]
    low = np.floor((centre_m - reach_m) / _CELL_M).astype(np.int64)
    spans = np.floor((centre_m + reach_m) / _CELL_M).astype(np.int64) - low + 1
    counts = spans.prod(axis=1)
    member = np.repeat(np.arange(len(solids)), counts)
    nth = np.arange(len(member)) - (np.cumsum(counts) - counts)[member]
    row, column = np.divmod(nth, spans[member, 0]) + low[member].T[::-1]
    # A barrier is long and thin, so the circle that bounds it would take in the road beside it.
    solid = solids[member]
    east_m, north_m = (column + 0.5) * _CELL_M - solid["x_m"], (row + 0.5) * _CELL_M - solid["y_m"]
    along_m = abs(east_m * solid["cos_yaw"] + north_m * solid["sin_yaw"]) - solid["half_length_m"]
    across_m = abs(north_m * solid["cos_yaw"] - east_m * solid["sin_yaw"]) - solid["half_width_m"]
    apart_m = np.hypot(along_m.clip(0), across_m.clip(0)) - solid["rounding_m"]
    is_near = apart_m <= within_m + _CELL_M / np.sqrt(2)
    return member[is_near], column[is_near], row[is_near]


@inline
def _bucket(column: NDArray[np.int64], row: NDArray[np.int64]) -> NDArray[np.int64]:
    return (column * 40_503 + row) & (_BUCKETS - 1)


@inline
def candidates(solids: Solids, x_m: float, y_m: float) -> tuple[int, int]:
    """Returns the range of `members` that could touch a visitor at this point."""
    column, row = np.floor(x_m * (1 / _CELL_M)), np.floor(y_m * (1 / _CELL_M))
    bucket = _bucket(np.int64(column), np.int64(row))  # type: ignore[arg-type]
    return solids.bucket_starts[bucket], solids.bucket_starts[bucket + 1]  # type: ignore[return-value]
