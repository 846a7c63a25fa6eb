"""The light of the sun and the sky, from how air scatters it.

Colours are linear, in units where 1 is a white road in the afternoon's sun.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from rig.base.records import Floats
from rig.settings import TimeOfDay

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


class _Hour(NamedTuple):
    height_deg: float  # the sun's
    bearing_deg: float
    level: float  # how bright the eye lets level ground be
    horizon: tuple[float, float, float]  # low quality's sky, as the screen shows it
    zenith: tuple[float, float, float]


_HOURS: dict[TimeOfDay, _Hour] = {
    "morning": _Hour(17, 95, 0.8, (0.82, 0.83, 0.85), (0.25, 0.44, 0.76)),
    "noon": _Hour(60, 180, 1.08, (0.76, 0.85, 0.94), (0.18, 0.42, 0.84)),
    "afternoon": _Hour(38, 230, 1.0, (0.76, 0.84, 0.92), (0.20, 0.43, 0.82)),
    "evening": _Hour(9, 270, 0.66, (0.88, 0.77, 0.65), (0.24, 0.38, 0.66)),
    "dusk": _Hour(2.5, 290, 0.34, (0.76, 0.54, 0.44), (0.15, 0.21, 0.44)),
}
_EARTH_KM, _AIR_KM = 6360.0, 80.0
# For each kilometre where each is densest: air, aerosols and ozone
_SCATTERED = np.array([(5.8e-3, 13.6e-3, 33.1e-3), (0.02, 0.02, 0.02), (0, 0, 0)])
_LOST = _SCATTERED + [(0, 0, 0), (0.003, 0.003, 0.003), (2.3e-3, 2.55e-3, 0.1e-3)]
_FORWARDS = 0.72  # the mean cosine of the angle through which aerosols scatter
_AGAIN = 1.1  # light that is scattered more than once, as a share of what is scattered once
_GROUND, _CLOUD_SHARE = np.array([0.17, 0.175, 0.135]), 0.19
_OVERCAST, _OVERCAST_LEVEL = np.array([0.93, 1.0, 1.1]), 0.76
_SIDE = 32


class Daylight(NamedTuple):
    sun: Floats  # towards it
    sunlight: Floats  # on a white surface that faces it
    skylight: Floats  # `(x, y, z, 1) @ skylight` is on a white surface with that normal
    sky: Floats  # `[root of the height's sine, angle round from the sun]`, when it is clear
    cloud: Floats  # the colour of an overcast sky

    def on(self, normal: Floats) -> Floats:
        """Returns the colour of a white surface in the open."""
        return np.append(normal, 1) @ self.skylight + max(normal @ self.sun, 0) * self.sunlight

    def under_cloud(self, overcast: float) -> "Daylight":
        """Returns the light when cloud has closed that share of the sky."""
        grey = _lighting(np.outer((0, 0, 0.5, 0.5), self.cloud), self.cloud)
        skylight = self.skylight + overcast * (grey - self.skylight)
        return self._replace(sunlight=self.sunlight * (1 - overcast) ** 2, skylight=skylight)


@functools.cache
def daylight(time_of_day: TimeOfDay) -> Daylight:
    height_deg, bearing_deg, level = _HOURS[time_of_day][:3]
    height_rad, round_rad = math.radians(height_deg), math.radians(90 - bearing_deg)
    sun = np.array([math.cos(height_rad), 0, math.sin(height_rad)])
    shares = (np.arange(_SIDE) + 0.5) / _SIDE
    rise, angle = np.meshgrid(shares**2, np.pi * shares, indexing="ij")
    flat = np.sqrt(1 - rise**2)
    ways = np.dstack([flat * np.cos(angle), flat * np.sin(angle), rise])
    sky = _scattered(ways, sun)
    sunlight = _let_through(np.array([0, 0, _EARTH_KM + 0.3]), sun) / np.pi

    seen = sky + _CLOUD_SHARE * (0.6 * sunlight - sky).clip(0)
    weighted = seen * (shares / shares.sum() / _SIDE)[:, None, None]  # by solid angle
    along = np.einsum("ij,ijc->c", ways[..., 0], weighted)
    up = 2 * np.einsum("ij,ijc->c", rise, weighted)
    heading = np.array([math.cos(round_rad), math.sin(round_rad)])
    from_above = np.vstack([np.outer(heading, along), up / 2, up / 2])
    on_ground = up + sun[2] * sunlight
    # The eye adapts to the light's strength, and to some of its colour.
    gain = (on_ground @ LUMINANCE / on_ground) ** 0.35
    gain *= level / (gain * on_ground @ LUMINANCE)
    red, green, blue = gain * on_ground
    from_above[:, 1] *= 1 + 0.7 * (math.sqrt(red * blue) - green) / (gain * up)[1]  # and to purple
    return Daylight(
        np.append(sun[0] * heading, sun[2]),
        gain * sunlight,
        _lighting(gain * from_above, gain * on_ground),
        gain * sky,
        _OVERCAST ** (1 / level) * _OVERCAST_LEVEL * level**0.8,
    )


def as_displayed(time_of_day: TimeOfDay, overcast: float) -> tuple[Floats, ...]:
    """Returns low quality's sunlight, skylight, horizon and zenith, in the screen's own colours."""
    hour, light = _HOURS[time_of_day], daylight(time_of_day).under_cloud(overcast)
    direct = 0.42 * (1 - overcast) ** 2
    level = light.on(np.array([0, 0, 1])) ** (1 / 2.2) / (0.72 + direct * light.sun[2] ** 0.9)
    sunlight = direct * level * (light.sunlight / (light.sunlight.max() or 1)) ** 0.3
    horizon, zenith = (
        clear + overcast * ((share * light.cloud) ** (1 / 2.2) - clear)
        for clear, share in ((hour.horizon, 0.8), (hour.zenith, 0.5))
    )
    return sunlight, np.outer((0, 0, 0.08, 0.64), level), horizon, zenith


def _lighting(from_above: Floats, on_ground: Floats) -> Floats:
    """Adds the light that the ground throws back up."""
    return from_above + np.outer((0, 0, -0.5, 0.5), _GROUND * on_ground)


def _scattered(ways: Floats, sun: Floats) -> Floats:
    """Returns the sky's colour in each direction, for sunlight of 1 above the air."""
    points_km, steps_km = _march(np.array([0, 0, _EARTH_KM + 0.3]), ways, 20)
    amounts = _densities(points_km) * steps_km[..., None]
    lost = amounts @ _LOST
    reaching = np.exp(lost / 2 - lost.cumsum(axis=-2))
    lit = _let_through(points_km, sun)
    cosine = ways @ sun
    air = 3 / (16 * np.pi) * (1 + cosine**2)
    haze = (1 - _FORWARDS**2) / (4 * np.pi) / (1 + _FORWARDS**2 - 2 * _FORWARDS * cosine) ** 1.5
    phases = np.dstack([air, haze, 0 * air])[..., None, :]
    # What has been scattered before comes from the whole sky, and so is bluer than the sun.
    again = _AGAIN / (4 * np.pi) * _let_through(np.array([0, 0, _EARTH_KM + 12]), sun) ** 0.3
    again *= np.array([0.6, 0.84, 1.15]) * math.sqrt(sun[2] + 0.02)
    added = lit * ((amounts * phases) @ _SCATTERED) + again * (amounts @ _SCATTERED)
    return (reaching * added).sum(axis=-2)


def _let_through(points_km: Floats, sun: Floats) -> Floats:
    along_km, steps_km = _march(points_km, sun, 8)
    return np.exp(-(_densities(along_km) * steps_km[..., None]).sum(axis=-2) @ _LOST)


def _march(starts_km: Floats, ways: Floats, count: int) -> tuple[Floats, Floats]:
    """Returns the middles and the lengths of steps to the top of the air, shortest first."""
    along_km = (starts_km * ways).sum(axis=-1)
    within_km2 = (_EARTH_KM + _AIR_KM) ** 2 - (starts_km**2).sum(axis=-1)
    length_km = (np.sqrt(along_km**2 + within_km2) - along_km)[..., None]
    ends = np.linspace(0, 1, count + 1) ** 3
    middles_km = (length_km * (ends[1:] + ends[:-1]) / 2)[..., None] * ways[..., None, :]
    return starts_km[..., None, :] + middles_km, length_km * np.diff(ends)


def _densities(points_km: Floats) -> Floats:
    height_km = np.sqrt((points_km**2).sum(axis=-1)) - _EARTH_KM
    ozone = (1 - np.abs(height_km - 25) / 15).clip(0)
    return np.stack([np.exp(-height_km / 8), np.exp(-height_km / 1.2), ozone], axis=-1)
