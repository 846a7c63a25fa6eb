"""Learns to drive a line on the real tick, a stretch at a time.

A stretch runs from one straight to the next. It is driven hundreds of times from the same state,
with other planned speeds and aims, and the quickest clean try is where the next stretch begins.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rig.base.errors import RigError
from rig.base.records import Floats, Records, zeros
from rig.optimise.evolution import evolve
from rig.world.autopilot import PREVIEW_S, SPEED_GAIN_PER_S
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.scenario import Scenario
from rig.world.state import Inputs
from rig.world.tick import advance
from track.path import smooth, widen
from vehicle.units import STEP_S

TRIES = 520  # of each stretch
_KNOT_EVERY_S, _MOST_KNOTS = 0.7, 12
_BEFORE_BRAKING_S, _LEAST_STRETCH_S = 0.7, 2.5
_SPEED_STEP, _AIM_STEP_M, _LEVEL_STEP = 0.005, 0.06, 0.03  # what 1 is, to the search
_PACES = (1.0, 0.985, 0.97, 0.95, 0.92, 0.88, 0.8, 0.65)
_LEVEL_SHIFTS = (-0.3, -0.2, 0.0)  # of traction control
_ONWARD_TICKS = 400  # it must stay on the road this far into the next stretch
_OFF_ROAD_S, _FAILED_S = 0.1, 1000.0


class Stretch(NamedTuple):
    stations: Floats  # of the line, in order
    end_m: float  # as the driver's progress
    ideal_s: float
    knots: Floats  # [knot, station]: how much each knot counts at each station


class Driven(NamedTuple):
    inputs: Records[Inputs]  # from the grid to the end of the flying lap, and a little more
    planned_mps: Floats
    aim_m: Floats


class Learner:
    def __init__(self, scenario: Scenario, kerbs: bool) -> None:
        """The scenario's own line is the one to drive."""
        self._scenario = dataclasses.replace(
            scenario, own_line=scenario.line.copy(), autopilot=True, laps=None
        )
        self._world, self._ring = self._scenario.world(), ring_buffer_in()
        self._world.rules[0].kerbs_are_road = kerbs
        self._reader, self._idle = readers(self._ring)[0], zeros(Inputs, 1)
        self._log: list[Floats] = []
        self._level_shift = 0.0
        self._base_mps = _plan_for(self._scenario)
        self.stretches = list(_stretches(self._scenario))

    def learn(
        self,
        seed: int,
        known: Sequence[Sequence[float]],
        keep: Callable[[list[list[float]]], object],
    ) -> Driven:
        """`known` is what `keep` was given before an interruption: the knots of each stretch."""
        world, learnt = self._world, list[list[float]]()
        first = self.stretches[0]
        self._drive_on(first.end_m - self._length_m(first), 8 * self._scenario.ideal.time_s + 60)
        for number, stretch in enumerate(self.stretches):
            cars, rules = world.cars.copy(), world.rules.copy()

            def cost(knots: Floats, stretch: Stretch = stretch, cars=cars, rules=rules) -> float:  # type: ignore[no-untyped-def]
                world.cars[:], world.rules[:] = cars, rules
                return self._try(stretch, knots)

            knots = np.array(known[number] if number < len(known) else ())
            if knots.shape != (2 * len(stretch.knots) + 1,) or not self._is_clean(cost(knots)):
                knots = self._search(stretch, cost, np.random.default_rng([seed, number]))
            world.cars[:], world.rules[:] = cars, rules
            world.cars[0].pilot.traction_control_shift = self._level_shift
            self._drive_on(stretch.end_m, 3 * stretch.ideal_s + 10)
            learnt.append(knots.tolist())
            keep(learnt)
        return Driven(self._inputs(), world.planned_mps[0].copy(), world.line["aim_m"].copy())

    def _length_m(self, stretch: Stretch) -> float:
        road = self._scenario.circuit.road
        start_m = road["distance_m"][int(self._world.line["road_station"][stretch.stations[0]])]
        return float((stretch.end_m - start_m) % self._scenario.circuit.length_m)

    def _search(
        self, stretch: Stretch, cost: Callable[[Floats], float], rng: np.random.Generator
    ) -> Floats:
        starts = [
            np.append(
                np.repeat([(pace - 1) / _SPEED_STEP, 0], len(stretch.knots)), shift / _LEVEL_STEP
            )
            for pace in _PACES
            for shift in _LEVEL_SHIFTS
        ]
        knots = min(starts, key=cost)
        for _ in range(4):
            knots = evolve(cost, knots, TRIES, rng)
            if self._is_clean(cost(knots)):
                return knots
            knots[: len(stretch.knots)] -= 0.03 / _SPEED_STEP
        at_m = stretch.end_m % self._scenario.circuit.length_m
        raise RigError(f"No way was found to keep this car on the road before {at_m:.0f} m.")

    def _is_clean(self, cost_s: float) -> bool:
        """Of the try that has just been driven."""
        return cost_s < _FAILED_S and bool(self._world.cars[0].most_over_edge_m <= 0)

    def _try(self, stretch: Stretch, knots: Floats) -> float:
        """Its time, with penalties for leaving the road and for ending out of shape."""
        world, car = self._world, self._world.cars[0]
        faster, aside = knots[:-1].reshape(2, -1) @ stretch.knots
        self._level_shift = min(_LEVEL_STEP * knots[-1], 0.0)
        car.pilot.traction_control_shift = self._level_shift
        world.planned_mps[0, stretch.stations] = self._base_mps[stretch.stations] * (
            1 + _SPEED_STEP * faster
        )
        world.line["aim_m"][stretch.stations] = _AIM_STEP_M * aside
        car.most_over_edge_m, world.rules[0].stop_progress_m = -1.0, stretch.end_m
        ticks = advance(
            world, self._idle, round((2 * stretch.ideal_s + 3) / STEP_S), self._ring, False
        )
        body, past_m = car.state.body, car.timing.progress_m - stretch.end_m
        if not (past_m > 0 and body.vx_mps > 1):
            return 2 * _FAILED_S - past_m
        unsettled_s = 0.03 * car.pilot.left_of_line_m**2 + 0.003 * body.vy_mps**2
        time_s = ticks * STEP_S - past_m / body.vx_mps - 0.4 * np.log(body.vx_mps)
        world.rules[0].stop_progress_m = np.inf
        advance(world, self._idle, _ONWARD_TICKS, self._ring, False)
        over_m = car.most_over_edge_m
        off_road_s = (over_m > 0) * (_OFF_ROAD_S + 0.03 * stretch.ideal_s + 2 * over_m)
        return float(time_s + off_road_s + 0.2 * max(over_m + 0.03, 0) + unsettled_s)

    def _drive_on(self, end_m: float, patience_s: float) -> None:
        self._world.rules[0].stop_progress_m = end_m
        for _ in range(int(patience_s / 10) + 1):
            advance(self._world, self._idle, 10_000, self._ring, True)
            rows = self._reader.read()
            inputs = zeros(Inputs, len(rows))
            for name in (
                "steer_rad",
                "throttle",
                "brake",
                "paddle",
                "reverse",
                "reset",
                "traction_control_shift",
            ):
                inputs[name] = rows[name]
            self._log.append(np.asarray(inputs))
        if self._world.cars[0].timing.progress_m < end_m:
            raise RigError("The autopilot cannot get this car round the circuit.")

    def _inputs(self) -> Records[Inputs]:
        inputs = np.concatenate(self._log, dtype=self._log[0].dtype)
        inputs["drs_button"] = True
        return inputs  # type: ignore[return-value]


def _plan_for(scenario: Scenario) -> Floats:
    """The ideal speeds, as the autopilot must be told them: early, and with room to pull."""
    ideal, index = scenario.ideal, np.arange(len(scenario.line))
    speeds_mps = ideal.speeds_mps
    pull_mps2 = (np.roll(speeds_mps, -1) ** 2 - speeds_mps**2) / (2 * scenario.ground.step_m)
    room_mps = (
        smooth(pull_mps2.clip(0), 3).clip(0)
        / SPEED_GAIN_PER_S
        * (1.3 + 6 * (1 - ideal.sideways_share.clip(0, 1)))
    )
    planned_mps = np.minimum(
        speeds_mps + room_mps + 0.5 * (ideal.sideways_share < 0.8), ideal.ceiling_mps
    )
    planned_mps[ideal.ceiling_mps >= ideal.ceiling_mps.max()] *= 1.1  # flat out
    return np.interp(index - 0.7 * PREVIEW_S * speeds_mps, index, planned_mps, period=len(index))


def _stretches(scenario: Scenario) -> Iterator[Stretch]:
    """The last of the first lap, which sets up the flying lap, and then all of that lap's."""
    ideal, line, count = scenario.ideal, scenario.line, len(scenario.line)
    steps_s = scenario.ground.step_m / ideal.speeds_mps
    slowing = np.roll(ideal.speeds_mps, -1) < ideal.speeds_mps - 2 * steps_s
    is_busy = widen(slowing | (ideal.sideways_share > 0.55), 3, 3)
    starts = _starts(ideal.sideways_share, slowing, is_busy, np.cumsum(steps_s))
    for first, end in pairwise(
        [starts[-1], *(start + count for start in starts), starts[0] + 2 * count]
    ):
        stations = np.arange(first, end) % count
        busy_s = np.cumsum(steps_s[stations] * (0.1 + 0.9 * is_busy[stations]))
        places = np.linspace(
            0,
            busy_s[-1],
            int(np.clip(busy_s[-1] / _KNOT_EVERY_S + 2, 3, _MOST_KNOTS * (1 + busy_s[-1] // 25))),
        )
        knots = np.array([np.interp(busy_s, places, one) for one in np.eye(len(places))])
        road_m = scenario.circuit.road["distance_m"][int(line["road_station"][end % count])]
        laps = round(end / count - road_m / scenario.circuit.length_m)
        yield Stretch(
            stations, road_m + laps * scenario.circuit.length_m, steps_s[stations].sum(), knots
        )


def _starts(sideways_share: Floats, slowing: Floats, is_busy: Floats, at_s: Floats) -> list[int]:
    """Stations on a straight, shortly before the car must brake or turn hard."""
    starts: list[int] = []
    for busy_from in np.flatnonzero(
        is_busy & ~np.roll(is_busy, 1) | slowing & ~np.roll(slowing, 1)
    ):
        start = int(np.searchsorted(at_s, (at_s[busy_from] - _BEFORE_BRAKING_S) % at_s[-1]))
        apart_s = np.abs((at_s[starts] - at_s[start] + at_s[-1] / 2) % at_s[-1] - at_s[-1] / 2)
        is_calm = not slowing[start] and sideways_share[start] < 0.4
        starts += [start] * bool(is_calm and (apart_s > _LEAST_STRETCH_S).all())
    first = starts[0] if starts else int(sideways_share.argmin())
    return sorted(starts if len(starts) > 1 else (first, (first + len(at_s) // 2) % len(at_s)))
