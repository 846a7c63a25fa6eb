"""When it rains: the showers that `--shower` lists, or that changeable weather draws."""

import math
from typing import NamedTuple

import numpy as np

from rig.base.errors import InputError

CHANGEABLE = "changeable"
MOST_SHOWERS = 8
_USUAL_RAIN = 0.7
_ONE_SHOWER_IN_S = 2400.0  # of a changeable race
_ENDLESS_S = 900.0  # and of a run that has no end
_HINT = (
    "Write START:END in seconds, or START:END:RAIN with rain from 0 to 1, such as 120:420:0.8."
    f" Put commas between showers, or write {CHANGEABLE}."
)


class Shower(NamedTuple):
    start_s: float
    end_s: float
    rain: float


def is_changeable(text: str) -> bool:
    return text.strip().lower() == CHANGEABLE


def read_showers(text: str, name: str = "--shower") -> list[Shower]:
    """Returns the showers that a text lists, in the order of their starts."""
    parts = text.strip().removesuffix(",").split(",")
    if len(parts) > MOST_SHOWERS:
        raise InputError(name, f"lists {len(parts)} showers", f"Give at most {MOST_SHOWERS}.")
    return sorted(_read_shower(part.strip(), name) for part in parts)


def _read_shower(text: str, name: str) -> Shower:
    place = f"{name} {text}".strip()
    try:
        numbers = [float(word) for word in text.split(":")]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 3) or not all(map(math.isfinite, numbers)):
        raise InputError(place, "is not a shower", _HINT)
    shower = Shower(*(*numbers, _USUAL_RAIN)[:3])
    if not 0 <= shower.start_s < shower.end_s:
        raise InputError(place, "must start at 0 s or later, and end after it starts", _HINT)
    if not 0 < shower.rain <= 1:
        raise InputError(place, "must have rain above 0, and of 1 at most", _HINT)
    return shower


def draw_showers(seed: int, run_s: float | None) -> list[Shower]:
    """Returns changeable weather for a run of about that length. It has at least one shower."""
    random = np.random.default_rng([seed, 2])
    count = min(math.ceil(run_s / _ONE_SHOWER_IN_S), MOST_SHOWERS) if run_s else MOST_SHOWERS
    spell_s, showers = run_s / count if run_s else _ENDLESS_S, []
    for number in range(count):
        start, length, rain = random.uniform([-0.1, 0.2, 0.3], [0.55, 0.35, 0.9]).tolist()
        start_s, end_s = ((number + at) * spell_s for at in (start, start + length))
        showers.append(Shower(max(start_s, 0.0), end_s, round(rain, 2)))
    return showers
