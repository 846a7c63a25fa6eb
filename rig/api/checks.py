"""Checks of the numbers that a Python caller gives."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from rig.base.errors import InputError
from rig.bench.variants import Range

# The most of either sign, for each field of a `CarStart`
START_LIMITS = {"distance_m": 1e9, "left_m": 50, "heading_error_rad": math.tau, "speed_mps": 150}


def number(name: str, value: Any, least: float, most: float) -> float:
    try:
        if least <= value <= most and not isinstance(value, bool | np.bool_):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(name, f"{value!s:.40} will not do", f"Use {least:g} to {most:g}.")


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        hint = f"Use a whole number, from {least} to {most:g}."
        raise InputError(name, f"{value!s:.40} will not do", hint)
    return int(value)


def ranges_of(vary: Mapping[str, Any]) -> list[Range]:
    if not isinstance(vary, Mapping):
        raise InputError("vary", "is not a dict", 'Write it like {"chassis.mass_kg": (550, 700)}.')
    return [_range(str(key), span) for key, span in vary.items()]


def _range(key: str, span: Any) -> Range:
    """Returns a tuple as a range. A list is refused, as three values would pass for one."""
    match span:
        case tuple([Real(), Real()]) | tuple([Real(), Real(), Integral()]):
            return Range(key, span[0], span[1], span[2] if len(span) > 2 else None)
    hint = "Give a tuple of low and high, with a count for a sweep's grid."
    raise InputError(f"vary, {key}", "is not a range", hint)
