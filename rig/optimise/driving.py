"""Learns to drive a line on the real tick, a stretch at a time.

A stretch runs from one straight to the next. It is driven hundreds of times from the same state,
with other planned speeds and aims, and the quickest clean try is where the next stretch begins.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rig.base.errors import RigError
from rig.base.records import Floats, Records, overlay, zeros
from rig.drivers.autopilot import PREVIEW_S, SPEED_GAIN_PER_S
from rig.optimise.evolution import Cost, cheapest, evolve
from rig.optimise.splits import Forecaster, Split
from rig.simulation.scenario import Scenario
from rig.simulation.tick import advance, unchecked_advance
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.state import Entrant, Inputs, Rules
from track.ends import Ends
from track.path import within_m
from vehicle.units import STEP_S

TRIES = 250  # of each stretch, at least
_DRIVING_S = 22_000  # a shorter lap gets more tries, up to three times as many, in the same time
_KNOT_EVERY_S, _MOST_KNOTS = 0.7, 12
_BEFORE_BRAKING_S, _LEAST_STRETCH_S, _LEAST_LEAD_IN_S = 0.7, 2.5, 1.5
_SPEED_STEP, _AIM_STEP_M, _LEVEL_STEP = 0.005, 0.06, 0.03  # what 1 is, to the search
_PACES = (1.0, 0.985, 0.97, 0.95, 0.92, 0.88, 0.8, 0.65)
# An inset from the edges, and a shift of traction control
_FIRST_HABITS = ((0.0, -0.3), (0.15, -0.3), (0.0, -0.2), (0.15, -0.2), (0.15, 0.0), (0.5, 0.0))
_MOST_CARE = 3
_MOST_AIM_OFF_DRIVEN_LINE_M = 0.3
_CONTROLS = "steer_rad", "throttle", "brake", "paddle", "reverse", "reset", "traction_control_shift"
_ONWARD_TICKS = 400  # it must stay on the road this far into the next stretch
_SPLIT_EVERY_S, _MOST_SPLITS = 0.4, 16
_OFF_ROAD_S, _FAILED_S = 0.1, 1000.0


Start = tuple[Records[Entrant], Records[Rules]]


class NoWayRoundError(RigError):
    """The car could not be kept on the road, and clear of its cones."""


class Stretch(NamedTuple):
    stations: Floats  # of the line, in order
    start_m: float  # these two are as the driver's progress
    end_m: float
    ideal_s: float
    knots: Floats  # [knot, station]: how much each knot counts at each station
    splits_m: list[float]  # where its tries are timed. The last is its end


class Driven(NamedTuple):
    """What was learnt, and the inputs that drive it."""

    knots: list[list[float]]  # of each stretch
    inputs: Records[Inputs]  # from the grid to the end of the flying lap, and a little more
    planned_mps: Floats
    aim_m: Floats


class Learner:
    """A search for the quickest way to drive a scenario's line."""

    def __init__(self, scenario: Scenario, kerbs: bool) -> None:
        line = scenario.line.copy()  # since its aims will be changed
        self._scenario = dataclasses.replace(scenario, own_line=line, autopilot=True, laps=None)
        self._world, self._ring = self._scenario.world(), ring_buffer_in()
        self._world.rules[0].kerbs_are_road = kerbs
        self._reader, self._idle = readers(self._ring)[0], zeros(Inputs, 1)
        self._advance = unchecked_advance(self._world, self._idle, self._ring)
        self._car = overlay(Entrant, self._world.cars)[0]
        self._rules = overlay(Rules, self._world.rules)[0]
        self._timed_from_m = (scenario.circuit.first_full_lap - 1) * scenario.circuit.length_m
        left_m, right_m = self._world.line["room_m"].T
        self._inwards = scenario.circuit.ends.smooth(
            np.exp(-right_m / 0.8) - np.exp(-left_m / 0.8), 5
        )
        is_line_fixed = scenario.circuit.spec.keeps_to_driven_line
        self._most_aim_m = _MOST_AIM_OFF_DRIVEN_LINE_M if is_line_fixed else np.inf
        self._base_mps = _plan_for(self._scenario)
        self._tries = round(
            TRIES * np.clip(_DRIVING_S / TRIES / scenario.planner.ideal.time_s, 1, 3)
        )
        self._patience_s = 8 * scenario.planner.ideal.time_s + 60
        self.stretches = list(_stretches(self._scenario))

    def learn(
        self,
        seed: int,
        known: Sequence[Sequence[float]],
        keep: Callable[[list[list[float]]], object],
    ) -> Driven:
        """Learns each stretch in turn. `known` is what `keep` got before an interruption."""
        world, first, learnt = self._world, self.stretches[0], list[list[float]]()
        logs = [self._drive_on(first.start_m, self._patience_s)]
        starts, care = [(world.cars.copy(), world.rules.copy())], [0] * len(self.stretches)
        while (number := len(learnt)) < len(self.stretches):
            stretch = self.stretches[number]
            cost = functools.partial(self._try, stretch, starts[number], care[number], Forecaster())
            knots = np.array(known[number] if number < len(known) and not care[number] else ())
            if knots.shape != (2 * len(stretch.knots) + 2,) or not self._is_clean(cost, knots):
                knots = self._search(stretch, cost, np.random.default_rng([seed, number]))
            if not self._is_clean(cost, knots):  # the stretch before must leave it better placed
                if not number or care[number - 1] == _MOST_CARE:
                    at_m = within_m(world.terrain.road, stretch.end_m)
                    raise NoWayRoundError(
                        f"No way was found to keep this car within the road before {at_m:.0f} m."
                    )
                care[number - 1] += 1
                del learnt[-1], starts[-1], logs[-1]
                continue
            self._set_plan(stretch, starts[number], knots)
            logs.append(self._drive_on(stretch.end_m, 3 * stretch.ideal_s + 10))
            starts.append((world.cars.copy(), world.rules.copy()))
            learnt.append(knots.tolist())
            keep(learnt)
        return self._driven(learnt, logs)

    def as_the_autopilot(self) -> Driven:
        """Drives as far as a search would, with nothing learnt."""
        return self._driven([], [self._drive_on(self.stretches[-1].end_m, 2 * self._patience_s)])

    def _driven(self, learnt: list[list[float]], logs: Sequence[Floats]) -> Driven:
        world = self._world
        inputs: Any = np.concatenate(logs, dtype=logs[0].dtype)
        inputs["drs_button"] = True
        return Driven(learnt, inputs, world.planned_mps[0].copy(), world.line["aim_m"].copy())

    def _search(self, stretch: Stretch, cost: Cost, rng: np.random.Generator) -> Floats:
        count = len(stretch.knots)
        starts = [
            np.r_[
                np.repeat([(pace - 1) / _SPEED_STEP, 0], count),
                inset_m / _AIM_STEP_M,
                shift / _LEVEL_STEP,
            ]
            for pace in _PACES
            for inset_m, shift in _FIRST_HABITS
        ]
        knots = evolve(cost, cheapest(cost, starts), self._tries, rng)
        if not self._is_clean(cost, knots):
            knots[:count] -= 0.05 / _SPEED_STEP
            knots[-2] += 0.2 / _AIM_STEP_M
            knots = evolve(cost, knots, self._tries, rng)
        return knots

    def _is_clean(self, cost: Cost, knots: Floats) -> bool:
        """Drives a whole try, and returns whether it finished within the road."""
        return cost(knots, np.inf) < _FAILED_S and self._car.most_over_edge_m <= 0

    def _set_plan(self, stretch: Stretch, start: Start, knots: Floats) -> None:
        """Applies the knots: speeds, aims, an inset from the edges, and traction control."""
        world, stations = self._world, stretch.stations
        world.cars[:], world.rules[:] = start
        faster, aside = knots[:-2].reshape(2, -1) @ stretch.knots
        paces = 1 + _SPEED_STEP * faster
        count, onward_pace = len(world.line), min(paces[-1], 1)
        onward = self._scenario.circuit.ends.index(
            stations[-1] + 1 + np.arange(min(60, count - len(stations))), count
        )
        planned_mps, aim_m = world.planned_mps[0], np.asarray(world.line)["aim_m"]
        for at, pace, left in ((onward, onward_pace, aside[-1]), (stations, paces, aside)):
            planned_mps[at] = self._base_mps[at] * pace
            wanted_m = _AIM_STEP_M * (left + knots[-2] * self._inwards[at])
            aim_m[at] = np.minimum(np.maximum(wanted_m, -self._most_aim_m), self._most_aim_m)
        self._car.pilot.traction_control_shift = min(_LEVEL_STEP * knots[-1], 0.0)

    def _try(
        self,
        stretch: Stretch,
        start: Start,
        care: int,
        forecaster: Forecaster,
        knots: Floats,
        to_beat_s: float,
    ) -> float:
        """Drives a stretch, and returns its time with penalties for the edges and for its end.

        It gives up, and returns infinity, once it is unlikely to come in under `to_beat_s`.
        """
        self._set_plan(stretch, start, knots)
        car, body, splits = self._car, self._car.state.body, list[Split]()
        first_tick, most_ticks = self._rules.tick, round((2 * stretch.ideal_s + 3) / STEP_S)
        for at_m in stretch.splits_m:
            over_m = self._drive_until(at_m, most_ticks + first_tick - self._rules.tick)
            past_m = car.timing.progress_m - at_m
            is_moving = body.vx_mps > 1 or at_m == self._timed_from_m  # a climb starts from rest
            if not (past_m > 0 and is_moving and car.jumps == 0):
                return 2 * _FAILED_S + abs(car.timing.progress_m - stretch.end_m)
            time_s = (self._rules.tick - first_tick) * STEP_S - past_m / max(body.vx_mps, 1)
            splits.append(Split(time_s, body.vx_mps, over_m if at_m > self._timed_from_m else -1))
            hope_s, over_m = forecaster.hope(splits)
            if at_m < stretch.end_m and hope_s + _edge_cost_s(stretch, care, over_m) > to_beat_s:
                return math.inf
        unsettled_s = 0.03 * car.pilot.left_of_line_m**2 + 0.003 * body.vy_mps**2
        time_s += unsettled_s * (1 + 5 * care) - 0.4 * math.log(body.vx_mps)
        over_m = max(split.over_edge_m for split in splits)
        if time_s + _edge_cost_s(stretch, care, over_m) < to_beat_s:
            over_m = max(over_m, self._drive_until(math.inf, _ONWARD_TICKS * (1 + 2 * care)))
        car.most_over_edge_m, cost_s = over_m, time_s + _edge_cost_s(stretch, care, over_m)
        forecaster.learn(splits, time_s, cost_s < to_beat_s)
        return cost_s

    def _drive_until(self, progress_m: float, most_ticks: int) -> float:
        """Returns how far the car's side has been over an edge meanwhile."""
        self._car.most_over_edge_m, self._rules.stop_progress_m = -1.0, progress_m
        self._advance(self._world, self._idle, most_ticks, self._ring, False)
        return self._car.most_over_edge_m

    def _drive_on(self, end_m: float, patience_s: float) -> Floats:
        """Returns the inputs that would drive it so."""
        self._world.rules[0].stop_progress_m, parts = end_m, []
        for _ in range(int(patience_s / 10) + 1):
            advance(self._world, self._idle, 10_000, self._ring, True)
            parts.append(self._reader.read())
        if self._world.cars[0].timing.progress_m < end_m:
            raise NoWayRoundError("The autopilot cannot get this car round the circuit.")
        inputs = zeros(Inputs, sum(map(len, parts)))
        for name in _CONTROLS:
            inputs[name] = np.concatenate([rows[name] for rows in parts])
        return np.asarray(inputs)


def _edge_cost_s(stretch: Stretch, care: int, over_m: float) -> float:
    off_road_s = _OFF_ROAD_S + 0.03 * stretch.ideal_s + 2 * over_m if over_m > 0 else 0.0
    return off_road_s + (0.2 + 2 * care) * max(over_m + 0.03 + 0.15 * care, 0)


def _plan_for(scenario: Scenario) -> Floats:
    """Returns the ideal speeds as the autopilot must be told them: early, and with room to pull."""
    ideal, index = scenario.planner.ideal, np.arange(len(scenario.line))
    speeds_mps, ends = ideal.speeds_mps, scenario.circuit.ends
    pull_mps2 = (ends.ahead(speeds_mps) ** 2 - speeds_mps**2) / (2 * scenario.planner.ground.step_m)
    eagerness = 1.3 + 6 * (1 - ideal.sideways_share.clip(0, 1))
    room_mps = ends.smooth(pull_mps2.clip(0), 3).clip(0) / SPEED_GAIN_PER_S * eagerness
    wanted_mps = speeds_mps + room_mps + np.where(ideal.sideways_share < 0.8, 0.5, 0)
    planned_mps = np.minimum(wanted_mps, ideal.ceiling_mps)
    planned_mps[ideal.ceiling_mps >= ideal.ceiling_mps.max()] *= 1.1  # flat out
    return ends.interpolate(index - 0.7 * PREVIEW_S * speeds_mps, index, planned_mps, len(index))


def _stretches(scenario: Scenario) -> Iterator[Stretch]:
    """Yields the stretches of the timed lap. On a loop, those that lead into it come first."""
    ideal, line, circuit = scenario.planner.ideal, scenario.line, scenario.circuit
    ends, count = circuit.ends, len(line)
    steps_s = scenario.planner.ground.timed_m / ideal.speeds_mps
    slowing = ends.ahead(ideal.speeds_mps) < ideal.speeds_mps - 2 * steps_s
    is_busy = ends.widen(slowing | (ideal.sideways_share > 0.55), 3, 3)
    starts = _starts(ideal.sideways_share, slowing, is_busy, np.cumsum(steps_s), ends)

    def progress_m(station: int) -> float:
        road_m = circuit.road[int(line[station % count].road_station)].distance_m
        if not ends.is_loop:
            return min(road_m, circuit.length_m)
        return road_m + round(station / count - road_m / circuit.length_m) * circuit.length_m

    if ends.is_loop:
        # The search needs time to place the car before the edges begin to count, at the line.
        lead_in = starts[-1:] if steps_s[starts[-1] :].sum() > _LEAST_LEAD_IN_S else starts[-2:]
        bounds = [*lead_in, *(start + count for start in starts), starts[0] + 2 * count]
    else:
        bounds = [0, *starts, count - 1]
    for first, end in pairwise(bounds):
        stations = ends.index(np.arange(first, end), count)
        busy_s = np.cumsum(steps_s[stations] * (0.1 + 0.9 * is_busy[stations]))
        most = _MOST_KNOTS * (1 + busy_s[-1] // 25)
        places = np.linspace(0, busy_s[-1], int(np.clip(busy_s[-1] / _KNOT_EVERY_S + 2, 3, most)))
        knots = np.array([np.interp(busy_s, places, one) for one in np.eye(len(places))])
        splits = int(np.clip(busy_s[-1] / _SPLIT_EVERY_S, 2, _MOST_SPLITS))
        timed_at = first + np.searchsorted(busy_s, np.linspace(0, busy_s[-1], splits + 1)[1:-1])
        start_m, end_m = progress_m(first), progress_m(end)
        # The edges count only from the timed lap on, so there is a split where that begins.
        splits_m = {*map(progress_m, timed_at), (circuit.first_full_lap - 1) * circuit.length_m}
        splits_m = {at_m for at_m in splits_m if start_m + 1 < at_m < end_m} | {end_m}
        yield Stretch(stations, start_m, end_m, steps_s[stations].sum(), knots, sorted(splits_m))


def _starts(
    sideways_share: Floats, slowing: Floats, is_busy: Floats, at_s: Floats, ends: Ends
) -> list[int]:
    """Returns stations on a straight, shortly before the car must brake or turn hard."""
    starts: list[int] = []
    lap_s, taken_s = at_s[-1], [] if ends.is_loop else [0.0, at_s[-1]]
    gets_busy = is_busy & ~ends.ahead(is_busy, -1) | slowing & ~ends.ahead(slowing, -1)
    for busy_from in np.flatnonzero(gets_busy):
        start = int(np.searchsorted(at_s, ends.onward(_BEFORE_BRAKING_S, at_s[busy_from], lap_s)))
        apart_s = np.abs(ends.gap(at_s[start], np.array(taken_s), lap_s))
        is_calm = not slowing[start] and sideways_share[start] < 0.4
        if is_calm and (apart_s > _LEAST_STRETCH_S).all():
            starts.append(start)
            taken_s.append(at_s[start])
    if len(starts) > 1 or not ends.is_loop:
        return sorted(starts)
    first = starts[0] if starts else int(sideways_share.argmin())
    return sorted((first, (first + len(at_s) // 2) % len(at_s)))
