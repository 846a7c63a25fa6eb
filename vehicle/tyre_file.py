"""Reads the coefficients of a Magic Formula `.tir` file."""

import re
from collections.abc import Mapping
from pathlib import Path

from rig.base.errors import InputError
from rig.base.files import read_text

_VERSIONS = (5, 6, 21, 52, 61)  # all but the last are names of 5.2 and its forerunners
_NEEDED = ("fnomin", "unloaded_radius", "pcx1", "pdx1", "pkx1", "pcy1", "pdy1", "pky1", "pky2")
_COEFFICIENT = re.compile(
    r"[pqr][bcdehkpv][xyz]\d+|ssz\d|l[a-z]{1,4}|fittyp|fnomin|unloaded_radius|longvl|inflpres|nompres"
)
_IN_SI = {
    "length": {"meter": 1.0, "metre": 1.0, "m": 1.0, "mm": 1e-3, "millimeter": 1e-3},
    "force": {"newton": 1.0, "n": 1.0, "kn": 1e3, "knewton": 1e3},
    "angle": {"radian": 1.0, "rad": 1.0},
}


def read_tyre_file(path: Path) -> dict[str, float]:
    """In SI units, with keys in lower case."""
    found: dict[str, float] = {}
    units, text = dict.fromkeys(_IN_SI, 1.0), read_text(path, limit_mb=4)
    for number, line in enumerate(text.splitlines(), 1):
        key, equals, value = (
            part.strip(" \t\N{NO-BREAK SPACE}'\"").lower()
            for part in re.split(r"[$!]", line)[0].partition("=")
        )
        place = f"{path}, line {number}, {key.upper()}"
        if equals and key in _IN_SI and not value[:1].isdigit():
            if not (factor := _IN_SI[key].get(value.removesuffix("s"))):
                raise InputError(
                    place, f"'{value:.30}' is not a unit that we read", "Export it in SI."
                )
            units[key] = factor
        elif equals and value and _COEFFICIENT.fullmatch(key):
            figure = _number(value, place)
            if found.setdefault(key, figure) != figure:
                raise InputError(place, "is given twice, with two values", "Keep one.")
    if "fittyp" not in found and re.search(r"(?i)PAC2002|MF_05", text):
        found["fittyp"] = 6.0
    if problem := unusable(found):
        raise InputError(path, problem, "Give a whole .tir file of Magic Formula 5.2 or 6.1.")
    found["fnomin"] *= units["force"]
    found["unloaded_radius"] *= units["length"]
    if "longvl" in found:
        found["longvl"] *= units["length"]
    return found


def unusable(coefficients: Mapping[str, float]) -> str:
    """Why, if it is."""
    if "fittyp" not in coefficients:
        return "has no FITTYP, which names the formula's version"
    if coefficients["fittyp"] not in _VERSIONS:
        return f"has FITTYP = {coefficients['fittyp']:g}, a version that is not supported"
    if missing := [key.upper() for key in _NEEDED if not coefficients.get(key)]:
        return f"has no value for {', '.join(missing)}"
    for key in ("fnomin", "unloaded_radius", "lfzo", "lmux", "lmuy", "longvl"):
        if coefficients.get(key, 1) <= 0:
            return f"has {key.upper()} = {coefficients[key]:g}, which must be positive"
    if not {"qbz1", "qcz1", "qdz1"} <= coefficients.keys():
        return "has no aligning coefficients, so it may have been cut short"
    return ""


def _number(text: str, place: str) -> float:
    try:
        if abs(value := float(re.sub(r"(?<=[\d.])d(?=[-+\d])", "e", text))) < 1e12:
            return value
    except ValueError:
        pass
    raise InputError(place, f"'{text:.30}' is not a number", "Write one such as -1.25e-3.")
