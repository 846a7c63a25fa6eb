"""The quickest way along a line for a point that has a car's envelope.

One pass goes backwards under braking, which is all that a simulated driver needs. The ideal lap
adds a pass forwards under power. Each is an entry point, so a first start compiles only its own.
"""

import math
from typing import NamedTuple

import numpy as np

from rig.base.jit import clamp, inline, jit, subroutine
from rig.base.records import Floats, Records, zeros
from rig.planning.envelope import (
    BRAKING,
    DRIVING,
    SCRUB,
    SIDEWAYS,
    SPEEDS,
    Envelope,
    envelope_of,
    force_n,
)
from rig.planning.line_ground import LineGround, tight_turn_share
from rig.planning.power import Pull, power_curve
from vehicle.model import Model
from vehicle.units import GRAVITY_MPS2

_SLOWEST_MPS = 0.5
_LEAST_LOAD_SHARE = 0.2  # over a crest


class IdealLap(NamedTuple):
    """A perfect driver's lap, with each array at the stations of its line."""

    time_s: float
    speeds_mps: Floats
    ceiling_mps: Floats  # the most from which every corner ahead can still be made
    sideways_share: Floats  # of the grip


class _Point(NamedTuple):
    """A car as a point of mass."""

    envelope: Envelope
    mass_kg: float
    per_rolling_kg: float
    drag_kg_per_m: float
    open_drag_kg_per_m: float
    downforce_per_m: float  # in m/s² for each (m/s)²
    cornering_share: float
    braking_share: float


class _Station:
    """The fields of `LineGround` at one station, and what the passes find there."""

    step_m: float
    bend_per_m: float
    dip_per_m: float
    up_x: float
    up_y: float
    up_z: float
    grip: float
    allows_drs: float
    timed_m: float
    limit_mps: float  # that its own bend allows
    ceiling_mps: float
    speed_mps: float
    sideways_share: float
    # The slopes of the lap's time
    by_speed: float
    by_ceiling: float
    by_bend: float


def envelope_on(car: Model, ground: LineGround) -> Envelope:
    """Returns the car's envelope, over all the loads that this ground can put on it."""
    is_level = (ground.up_z == 1).all()
    return envelope_of(car, None if is_level else 1.1 * float(np.abs(ground.dip_per_m).max()))


def ceilings_mps(
    car: Model, ground: LineGround, shares: tuple[float, float], cases: list[tuple[float, float]]
) -> Floats:
    """Returns the most speed from which every corner ahead can still be made: [case, station].

    `shares` are how much of the grip to count on, in corners and in braking. Each case has a
    factor on all the grip, and a further one on the braking.
    """
    stations, point = _stations(car, ground), _point(car, envelope_on(car, ground), shares)
    if car.sides.half_track_m:
        _keep_the_limits_bends(point)
    ground_grip, ceilings = stations["grip"].copy(), np.zeros((len(cases), len(stations)))
    for ceiling, (grip, braking) in zip(ceilings, cases):
        stations["grip"] = ground_grip * grip
        braked = point._replace(braking_share=point.braking_share * braking)
        _brake_backwards(braked, stations, ground.ends.is_loop)
        ceiling[:] = stations["ceiling_mps"]
    return ceilings


def _keep_the_limits_bends(point: _Point) -> None:
    """Gives each speed the sideways limit of the bend that is taken at it with grip in reserve.

    A locked differential's limit falls as the bend tightens. The limit at the lower speed belongs
    to a tighter bend, so a share of that would count the reserve twice.
    """
    speeds_mps = np.linspace(0, point.envelope.top_mps, SPEEDS)
    pressed = np.maximum(1 + point.downforce_per_m * speeds_mps**2 / GRAVITY_MPS2, 0.1)
    at_limit_mps = speeds_mps / math.sqrt(point.cornering_share)
    for at_load in point.envelope.forces_n[..., SIDEWAYS].swapaxes(0, 1):
        at_load[:] = (pressed * np.interp(at_limit_mps, speeds_mps, at_load[:, 0] / pressed))[
            :, None
        ]


def ideal_lap(car: Model, ground: LineGround) -> IdealLap:
    """Returns the lap of a driver who uses all the grip."""
    return _solve(car, ground, envelope_on(car, ground), with_gradient=False)[0]


def lap_and_gradient(car: Model, ground: LineGround, envelope: Envelope) -> tuple[IdealLap, Floats]:
    """Returns the ideal lap, and the time that 1/m more of curvature would cost at each station."""
    return _solve(car, ground, envelope, with_gradient=True)


def _solve(
    car: Model, ground: LineGround, envelope: Envelope, with_gradient: bool
) -> tuple[IdealLap, Floats]:
    point, power = _point(car, envelope, (1.0, 1.0)), power_curve(car)
    stations = _stations(car, ground)
    last = _brake_backwards(point, stations, ground.ends.is_loop)
    if ground.ends.is_loop:  # drag may lower the slowest point, so it goes round until still
        stations[last].speed_mps = stations[last].ceiling_mps
        _drive_forwards(point, power, stations, last, 3 * len(stations))
    else:
        _wait_for_the_start(stations)
        _drive_forwards(point, power, stations, 0, last)
    if with_gradient:
        _time_gradient(point, power, stations, last)
    speeds, ceiling, used, by_bend = (
        stations[name].copy() for name in ("speed_mps", "ceiling_mps", "sideways_share", "by_bend")
    )
    time_s = float((2 * ground.timed_m / (speeds + ground.ends.ahead(speeds))).sum())
    return IdealLap(time_s, speeds, ceiling, used), by_bend


def _wait_for_the_start(stations: Records[_Station]) -> None:
    """Takes the length out of an open road's lead-in, so that the car is at rest at the line."""
    first = int(np.argmax(stations["timed_m"] > 0))
    stations["step_m"][: first + 1] = stations["timed_m"][: first + 1]
    stations[0].speed_mps = _SLOWEST_MPS


def _point(car: Model, envelope: Envelope, shares: tuple[float, float]) -> _Point:
    chassis, aero = car.chassis, car.aero
    wheels_kgm2 = car.front.wheel_inertia_kgm2 + car.rear.wheel_inertia_kgm2
    # A wheel at its limit turns at no cost in grip, so only half of them count.
    rolling_kg = chassis.mass_kg + wheels_kgm2 / chassis.wheel_radius_m**2 / 2
    downforce_kg_per_m = aero.front_downforce_kg_per_m + aero.rear_downforce_kg_per_m
    return _Point(
        envelope,
        float(chassis.mass_kg),
        1 / rolling_kg,
        float(aero.drag_kg_per_m),
        float(car.aero.drag_kg_per_m - car.detail.lost_to_drs.drag_kg_per_m),
        downforce_kg_per_m / chassis.mass_kg,
        *shares,
    )


def _stations(car: Model, ground: LineGround) -> Records[_Station]:
    stations = zeros(_Station, len(ground.step_m))
    for name in ground._fields[:-1]:
        stations[name] = getattr(ground, name)
    wheelbase_m = car.chassis.cg_to_front_m + car.chassis.cg_to_rear_m
    stations["grip"] *= tight_turn_share(ground, wheelbase_m)
    return stations


@jit
def _brake_backwards(point: _Point, stations: Records[_Station], is_loop: bool) -> int:
    """Finds each station's limit and ceiling, back from the one that it returns.

    That is a loop's slowest, or an open road's last. Negative indices go round the loop.
    """
    count, slowest = len(stations), 0
    for index in range(count):
        here = stations[index]
        here.limit_mps = here.ceiling_mps = _cornering_mps(point, here, 0.0)
        if here.limit_mps < stations[slowest].limit_mps:
            slowest = index
    last = slowest if is_loop else count - 1
    for back in range(count - 1):
        here, before = stations[last - back], stations[last - back - 1]
        braked_mps = _braked_from_mps(point, here, here.ceiling_mps, 0.0)
        if braked_mps < before.ceiling_mps:
            before.ceiling_mps = braked_mps
    return last


@jit
def _drive_forwards(
    point: _Point, power: Records[Pull], stations: Records[_Station], first: int, steps: int
) -> None:
    """Finds each station's speed, and the share of the sideways grip that it takes."""
    count = len(stations)
    for ahead in range(steps):
        here, after = stations[(first + ahead) % count], stations[(first + ahead + 1) % count]
        here.sideways_share = _sideways_share(point, here, here.speed_mps, 0.0)
        reached_mps = _driven_to_mps(point, power, here, here.speed_mps, 0.0)
        reached_mps = min(after.ceiling_mps, reached_mps)
        if reached_mps == after.speed_mps:
            break
        after.speed_mps = reached_mps


@jit
def _time_gradient(
    point: _Point, power: Records[Pull], stations: Records[_Station], last: int
) -> None:
    """Runs both passes in reverse, carrying what each speed is worth in time."""
    count = len(stations)
    for here in stations:
        here.by_speed = -here.timed_m / (here.speed_mps * here.speed_mps)
    for back in range(count):
        here, before = stations[last - back], stations[last - back - 1]
        if here.speed_mps <= _SLOWEST_MPS:  # it waits for the start, whatever lies before
            continue
        if here.speed_mps < here.ceiling_mps:
            per_mps, per_bend = _slopes(point, power, before, before.speed_mps, 1.0)
            before.by_speed += here.by_speed * per_mps
            before.by_bend += here.by_speed * per_bend
        else:
            here.by_ceiling += here.by_speed
    for ahead in range(1, count + 1):
        here, after = stations[(last + ahead) % count], stations[(last + ahead + 1) % count]
        if here.ceiling_mps < here.limit_mps:
            per_mps, per_bend = _slopes(point, power, after, after.ceiling_mps, -1.0)
            after.by_ceiling += here.by_ceiling * per_mps
            after.by_bend += here.by_ceiling * per_bend
        else:
            tighter_mps = _cornering_mps(point, here, 1e-5)
            here.by_bend += here.by_ceiling * (tighter_mps - here.limit_mps) / 1e-5


@subroutine
def _slopes(
    point: _Point, power: Records[Pull], station: _Station, speed_mps: float, way: float
) -> tuple[float, float]:
    """Returns how the speed ahead (1) or behind (−1) changes with the speed and the bend here."""
    if way > 0:
        reached_mps = _driven_to_mps(point, power, station, speed_mps, 0.0)
        slower_mps = _driven_to_mps(point, power, station, speed_mps - 0.05, 0.0)
        wider_mps = _driven_to_mps(point, power, station, speed_mps, -2e-5)
    else:
        reached_mps = _braked_from_mps(point, station, speed_mps, 0.0)
        slower_mps = _braked_from_mps(point, station, speed_mps - 0.05, 0.0)
        wider_mps = _braked_from_mps(point, station, speed_mps, -2e-5)
    return clamp((reached_mps - slower_mps) / 0.05, 0.0, 1.05), (reached_mps - wider_mps) / 2e-5


@subroutine
def _cornering_mps(point: _Point, station: _Station, tighter: float) -> float:
    """Returns the most speed through a station, were its curvature `tighter` by so much."""
    low_mps, high_mps = _SLOWEST_MPS, point.envelope.top_mps
    low, high = 0.0, _sideways_share(point, station, high_mps, tighter)
    if high <= 1:
        return high_mps
    for _ in range(9):
        speed_mps = (low_mps + high_mps) / 2
        used = _sideways_share(point, station, speed_mps, tighter)
        if used <= 1:
            low_mps, low = speed_mps, used
        else:
            high_mps, high = speed_mps, used
    return low_mps + (high_mps - low_mps) * (1 - low) / (high - low)


@inline
def _weight_share(station: _Station, speed_mps: float) -> float:
    return station.up_z + speed_mps * speed_mps * station.dip_per_m / GRAVITY_MPS2


@subroutine
def _sideways_share(point: _Point, station: _Station, speed_mps: float, tighter: float) -> float:
    """Returns the share of the sideways grip that is needed, which is over 1 if the car flies."""
    share, squared = _weight_share(station, speed_mps), speed_mps * speed_mps
    most_n = force_n(point.envelope, speed_mps, share, 0.0, SIDEWAYS)
    most_n *= point.cornering_share * station.grip
    # Gravity helps or hinders. A slow car that would slide down the banking is no limit.
    needed_mps2 = (abs(station.bend_per_m) + tighter) * squared
    needed_mps2 += GRAVITY_MPS2 * station.up_y * math.copysign(1.0, station.bend_per_m)
    pressed = 1 + point.downforce_per_m * squared / GRAVITY_MPS2
    flying = (1 - share) / ((1 - _LEAST_LOAD_SHARE) * max(pressed, 0.1))
    used = max(point.mass_kg * needed_mps2 / max(most_n, 1e-9), 0.0)
    return max(used, flying) if flying > 0.9 else used


@subroutine
def _forces_n(
    point: _Point, station: _Station, speed_mps: float, tighter: float, kind: int
) -> tuple[float, float]:
    """Returns the tyres' most force of one kind, and what slows the car besides the air."""
    share = _weight_share(station, speed_mps)
    used = _sideways_share(point, station, speed_mps, tighter)
    scrub_n = force_n(point.envelope, speed_mps, share, used, SCRUB)
    return (
        station.grip * force_n(point.envelope, speed_mps, share, used, kind),
        scrub_n + point.mass_kg * GRAVITY_MPS2 * station.up_x,
    )


@subroutine
def _braked_from_mps(point: _Point, station: _Station, speed_mps: float, tighter: float) -> float:
    """Returns the most speed at the station before, from which the brakes reach this one."""
    tyres_n, slowing_n = _forces_n(point, station, speed_mps, tighter, BRAKING)
    slowing_n += point.drag_kg_per_m * speed_mps * speed_mps + point.braking_share * tyres_n
    return _after_step_mps(speed_mps, slowing_n / point.mass_kg, station.step_m)


@subroutine
def _driven_to_mps(
    point: _Point, power: Records[Pull], station: _Station, speed_mps: float, tighter: float
) -> float:
    """Returns the speed that full power reaches at the next station."""
    tyres_n, slowing_n = _forces_n(point, station, speed_mps, tighter, DRIVING)
    drag_kg_per_m = point.open_drag_kg_per_m if station.allows_drs else point.drag_kg_per_m
    slowing_n += drag_kg_per_m * speed_mps * speed_mps
    at = min(speed_mps / point.envelope.top_mps, 0.999999) * (len(power) - 1)
    pull, faster = power[int(at)], power[int(at) + 1]
    engine_n = pull.force_n + (at - int(at)) * (faster.force_n - pull.force_n)
    gain_mps2 = min(
        (engine_n - slowing_n) * pull.per_kg, (tyres_n - slowing_n) * point.per_rolling_kg
    )
    if gain_mps2 > 0:  # during a shift it gains nothing, and drag slows it
        gain_mps2 /= 1 + pull.shifting_s_per_mps * (gain_mps2 + max(slowing_n, 0.0) / point.mass_kg)
    return _after_step_mps(speed_mps, gain_mps2, station.step_m)


@inline
def _after_step_mps(speed_mps: float, gain_mps2: float, step_m: float) -> float:
    return math.sqrt(
        max(speed_mps * speed_mps + 2 * gain_mps2 * step_m, _SLOWEST_MPS * _SLOWEST_MPS)
    )
