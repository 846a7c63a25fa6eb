"""Races for tests and benchmarks to measure."""

import math
from typing import NamedTuple

import numpy as np

from rig.base.records import zeros
from rig.simulation.tick import advance
from rig.world.ring_buffer import ring_buffer_in
from rig.world.state import Inputs
from tests.rig.simulation.driving import place
from track.path import beside, locate

GRAND_PRIX = {"mode": "race", "opponents": 19, "wear": 1.0, "grand_prix": True}
_LOOK_TICKS = 50
_CLEAR_S, _BRAKING = 2.0, 0.1
_CLEAR_M, _STAYS_S = 6.0, 5.0  # of a pass


def looks(world, seconds=math.inf, every_ticks=_LOOK_TICKS, **controls):
    """Drives on, and yields the time at each look."""
    ring, inputs, ticks = ring_buffer_in(), zeros(Inputs, 1), 0
    for name, value in controls.items():
        inputs[name] = value
    while ticks < 1000 * seconds and advance(world, inputs, every_ticks, ring, False):
        ticks += every_ticks
        yield world.rules[0].tick / 1000


class Raced(NamedTuple):
    impacts: int  # counted for each car
    most_in_a_pile: int  # cars that are hit within three seconds
    median_loss: float  # of a rival's best lap, as a share of its lap alone
    needless_brakes: int  # looks at which a rival in clear air brakes where it does not alone
    finishers: int


class Passes:
    """Counts passes between rivals on the road, after the first lap.

    A car must get clear ahead and stay there, and neither may be stopped or in the pits.
    """

    def __init__(self, cars):
        self.count, self._rivals = 0, cars[1:]
        self._order = np.sign(self._ahead_m())
        self._since_s = np.zeros_like(self._order)
        self._excused_s = np.zeros(len(self._rivals))

    def _ahead_m(self):
        progress_m = self._rivals["timing"]["progress_m"]
        return progress_m[:, None] - progress_m

    def look(self, time_s):
        rivals, ahead_m = self._rivals, self._ahead_m()
        is_out = rivals["seen"]["is_hazard"] | rivals["pit"]["is_on_route"]
        is_out |= rivals["timing"]["finish_s"] > 0
        self._excused_s[is_out | (rivals["timing"]["lap"] < 2)] = time_s + 2 * _STAYS_S
        self._since_s[ahead_m * self._order > -_CLEAR_M] = time_s
        is_done = time_s - self._since_s > _STAYS_S
        is_racing = self._excused_s < time_s
        self.count += int((is_done & is_racing & is_racing[:, None]).sum()) // 2
        self._order[is_done] *= -1


class Story(NamedTuple):
    passes_a_lap: float
    impacts: int  # counted for each car
    finishers: int
    excursions: int
    blunders: int
    top_mps: np.ndarray  # of each rival
    best_laps_s: np.ndarray
    laps_s: np.ndarray  # every rival's, after the first


def top_speed_mps(world):
    return max(world.cars[0].state.body.vx_mps for _ in looks(world, every_ticks=200))


def story(plan):
    """Returns what happened in a race."""
    world = plan.world()
    cars, rivals, passes, laps_s = world.cars, world.cars[1:], Passes(world.cars), set()
    top_mps = np.zeros(len(rivals))
    for time_s in looks(world, every_ticks=200):
        passes.look(time_s)
        top_mps = np.maximum(top_mps, rivals["state"]["body"]["vx_mps"])
        laps_s.update(rivals["timing"]["last_lap_s"][rivals["timing"]["laps_done"] > 1].tolist())
    return Story(
        passes.count / (plan.laps - 1),
        int(cars["crash"]["impacts"].sum()),
        int((cars["timing"]["finish_s"] > 0).sum()),
        int(cars["standing"]["excursions"].sum()),
        int(rivals["pilot"]["tactics"]["blunders"].sum()),
        top_mps,
        rivals["timing"]["best_lap_s"],
        np.array(list(laps_s)),
    )


def race(plan):
    world, lap_m = plan.world(), plan.circuit.length_m
    cars, hits, seen = world.cars, [], []
    before = cars["crash"]["impacts"].copy()
    for time_s in looks(world):
        hits += [(time_s, car) for car in np.flatnonzero(cars["crash"]["impacts"] != before)]
        before = cars["crash"]["impacts"].copy()
        ahead_m = (cars["distance_m"][None, :] - cars["distance_m"][:, None] + 25) % lap_m
        np.fill_diagonal(ahead_m, math.inf)
        speeds_mps = cars["state"]["body"]["vx_mps"]
        is_clear = ahead_m.min(axis=1) > 25 + _CLEAR_S * np.maximum(speeds_mps, 20)
        is_clear &= (cars["standing"]["flag"] == 0) & (cars["timing"]["lap"] > 0)
        is_clear &= cars["pilot"]["tactics"]["blunder"] == 0  # a missed apex needs the brakes
        seen += cars["distance_m"][is_clear & (cars["controls"]["brake"] > _BRAKING)].tolist()
    paces = cars["pilot"]["pace"][1:]
    ends = paces.min(), paces.max()
    alone_s = np.interp(paces, ends, [plan.field.rival_lap_s(pace) for pace in ends])
    alone_m = np.concatenate([_braking_alone_m(plan, pace) for pace in (*ends, 1.0)])
    apart_m = np.abs((np.array(seen)[:, None] - alone_m + lap_m / 2) % lap_m - lap_m / 2)
    return Raced(
        int(before.sum()),
        max(
            (len({car for at, car in hits if 0 <= at - first < 3}) for first, _ in hits), default=0
        ),
        float(np.median(cars["timing"]["best_lap_s"][1:] / alone_s) - 1),
        int((apart_m.min(axis=1) > 25).sum()),
        int((cars["timing"]["finish_s"] > 0).sum()),
    )


def _braking_alone_m(plan, pace):
    world = plan.field.world_alone(pace)
    car = world.cars[0]
    return [car.distance_m for _ in looks(world) if car.controls.brake > 0.01]


def park(plan, world, station, across, askew_rad):
    """The driver's car, at rest. `across` goes from −1 at the right edge to 1 at the left."""
    road, car = world.terrain.road, world.cars[0]
    here = road[station]
    left_m = across * (here.edge_m[0 if across > 0 else 1] - 0.9)
    x_m, y_m = beside(road[station : station + 1], left_m)[0]
    place(plan, world, 0, x_m, y_m, math.atan2(here.sin_heading, here.cos_heading) + askew_rad, 0)
    car.station, car.distance_m, car.left_m = locate(road, station, x_m, y_m)
    car.height_m, car.overpass_m = here.height_m, here.overpass_m
    car.pilot.line_station = np.abs(world.line["road_station"] - station).argmin()


def pass_a_parked_car(plan, seed):
    """Returns the hardest hit on it, how many cars are by within a minute, and their impacts."""
    rng, world = np.random.default_rng(seed), plan.world()
    cars, road, rivals = world.cars, world.terrain.road, world.cars[1:]
    station = int(rng.integers(len(road) // 8, len(road) - 250))
    askew_rad = rng.choice([0, 0, math.pi / 2, rng.uniform(-math.pi, math.pi)])
    park(plan, world, station, rng.uniform(-1, 1), askew_rad)
    hardest_mps, until_s = 0.0, math.inf
    for time_s in looks(world, 400, brake=1.0):
        hardest_mps = max(hardest_mps, cars[0].crash.impact_mps)
        beyond_m = rivals["timing"]["progress_m"] - road[station].distance_m
        if beyond_m.max() > -50:
            until_s = min(until_s, time_s + 60)
        if beyond_m.min() > 20 or time_s > until_s:
            break
    return hardest_mps, int((beyond_m > 20).sum()), int(rivals["crash"]["impacts"].sum())
