"""Every kind of surface: how it grips, feels, sounds and looks. To add one, declare it here."""

from typing import NamedTuple

import numpy as np

Colour = tuple[float, float, float]


class Surface(NamedTuple):
    name: str
    grip: float  # this and `drag` are defaults, which a track's file may change
    drag: float  # as a share of load
    loose: bool = False  # it is off the track, and tyres do not squeal on it
    roughness: float = 0.0  # at the steering wheel
    sound: tuple[float, float, float] = (0.0, 0.0, 0.0)  # of ridges, of swishing and of stones
    dust: Colour = (0.92, 0.92, 0.94)
    marks: Colour = (0.02, 0.02, 0.02)


SURFACES: list[Surface] = []


def _declare(surface: Surface) -> int:
    """Returns its number. Runs record it, so a new surface goes last."""
    SURFACES.append(surface)
    return len(SURFACES) - 1


ASPHALT = _declare(Surface("asphalt", grip=1.0, drag=0.0))
KERB = _declare(Surface("kerb", grip=0.9, drag=0.01, roughness=1.0, sound=(1, 0, 0)))
GRASS = _declare(
    Surface("grass", 0.45, 0.07, True, 0.3, (0, 1, 0), (0.45, 0.45, 0.28), (0.2, 0.2, 0.08))
)
GRAVEL = _declare(
    Surface("gravel", 0.5, 0.25, True, 0.6, (0, 0, 1), (0.78, 0.7, 0.54), (0.4, 0.34, 0.24))
)

IS_LOOSE = np.array([surface.loose for surface in SURFACES])
