"""One step of every car's episode: its ticks, its reward, its end and its next start."""

import math
from typing import Any, NamedTuple

from rig.base.jit import inline, jit, subroutine
from rig.base.packing import LANES, load, load_lane, store, store_part
from rig.base.records import Floats, Records
from rig.env.vectorised.ground import put_on_road, road_contact, touch_ground
from rig.env.vectorised.lane import CarLane, Counted, LastAcceleration
from rig.env.vectorised.observation import Ahead, Sensed, observe, pedals_for, sense, with_noise
from rig.env.vectorised.randomness import RandomStream, uniform
from rig.world.collisions import hit_scenery
from rig.world.start import CarStart, state_at
from rig.world.state import Entrant
from track.grid import END_STATIONS
from track.path import Place, gap_along_m, is_loop, length_m, locate, station_at
from track.scenery.solids import Solids
from track.stations import LEFT, RIGHT
from track.terrain import Terrain
from vehicle.condition import FRESH, StepCondition, next_energy_and_calm
from vehicle.model import PLAIN, CarKind, Detail, Model, load_model_lane
from vehicle.motion import Body
from vehicle.parts.aero import drs_after
from vehicle.state import controls_of
from vehicle.step import step
from vehicle.units import STEP_S

INFOS = ("time_s", "x_m", "y_m", "yaw_rad", "vx_mps", "distance_m", "left_m")
_START_EDGE_GAP_M, _START_HEADING_RAD = 0.5, 0.03


class EpisodeRules(NamedTuple):
    """What no step changes."""

    terrain: Terrain
    ahead: Records[Ahead]
    solids: Solids
    fastest_start_mps: Floats  # at each station
    noise: Records[Sensed]  # one, or none
    ticks_per_step: int
    delay_ticks: int
    limit_ticks: int
    kind: CarKind


class Episode:
    stream: RandomStream
    start: CarStart  # of the next one; whatever is NaN is drawn
    must_start: bool
    is_left_alone: bool  # while other cars are reset
    ticks: int
    distance_m: float


class LaneCars(NamedTuple):
    models: Floats  # these two are `[block, field, lane]`
    lanes: Floats
    episodes: Records[Episode]
    actions: Floats  # `[car, step, 2]`: a ring of those that may still be on their way
    probes: Records[Entrant]  # one for each block, to try its cars against the scenery


class Outcomes(NamedTuple):
    observations: Floats
    rewards: Floats
    terminated: Any
    truncated: Any
    infos: Floats  # `[info, car]`


@jit
def step_blocks(
    rules: EpisodeRules,
    cars: LaneCars,
    actions: Floats,
    out: Outcomes,
    first_block: int,
    stop_block: int,
) -> None:
    """Steps each car, or starts it again if its episode has ended. No actions make no tick."""
    for number in range(first_block, stop_block):
        first = number * LANES
        used = min(len(cars.episodes) - first, LANES)
        if len(actions):
            _drive(rules, cars, actions, number, used)
        for lane in range(used):
            if cars.episodes[first + lane].is_left_alone:
                continue
            if cars.episodes[first + lane].must_start:
                _start(rules, cars, number, lane)
            _report(rules, cars, out, number, lane)


@inline
def _drive(rules: EpisodeRules, cars: LaneCars, actions: Floats, number: int, used: int) -> None:
    models, block, kept = cars.models[number], cars.lanes[number], cars.actions.shape[1]
    for car in range(number * LANES, number * LANES + used):
        slot = cars.episodes[car].ticks // rules.ticks_per_step % kept
        cars.actions[car, slot, 0], cars.actions[car, slot, 1] = actions[car, 0], actions[car, 1]
    for tick in range(rules.ticks_per_step):
        if tick == 0 or tick == rules.delay_ticks % rules.ticks_per_step:
            for lane in range(used):
                car = number * LANES + lane
                given_tick = cars.episodes[car].ticks + tick - rules.delay_ticks
                action = cars.actions[car, given_tick // rules.ticks_per_step % kept]
                lock_rad = load_model_lane(models, lane, PLAIN).chassis.lock_rad
                store_part(
                    CarLane, "pedals", block, lane, pedals_for(action[0], action[1], lock_rad)
                )
        touch_ground(models, block, used, rules.terrain)
        _step_lanes(models, block, used, rules.kind)
    for car in range(number * LANES, number * LANES + used):
        cars.episodes[car].ticks += rules.ticks_per_step


@subroutine
def _step_lanes(models: Floats, block: Floats, used: int, kind: CarKind) -> None:
    for lane in range(used):
        now, model = load_lane(CarLane, block, lane), load_model_lane(models, lane, kind)
        (steer_rad, throttle, brake), drs = now.pedals, _automatic_drs(model.detail, now)
        controls = controls_of(steer_rad=steer_rad, throttle=throttle, brake=brake, drs=drs)
        fresh = StepCondition(now.counted.energy_j, now.counted.calm_s, *FRESH[2:])
        state, acted = step(model, now.state, controls, road_contact(now), fresh, STEP_S)
        counted = Counted(*next_energy_and_calm(fresh, controls, acted, STEP_S))
        store_part(CarLane, "state", block, lane, state)
        store_part(CarLane, "counted", block, lane, counted)
        store_part(CarLane, "last", block, lane, LastAcceleration(acted.ax_mps2, acted.ay_mps2))
        store_part(CarLane, "drs", block, lane, drs)


@inline
def _automatic_drs(detail: Detail | None, now: CarLane) -> float:
    if detail is None:
        return 0.0
    kind = detail.drs * now.centre_road.here.allows_drs
    return drs_after(kind, now.drs > 0, False, now.pedals.throttle, now.pedals.brake)


@subroutine
def _start(rules: EpisodeRules, cars: LaneCars, number: int, lane: int) -> None:
    car, block, road = number * LANES + lane, cars.lanes[number], rules.terrain.road
    episode, model = cars.episodes[car], load_model_lane(cars.models[number], lane, PLAIN)
    start = _drawn(rules, episode, model.chassis.width_m / 2 + _START_EDGE_GAP_M)
    state, place = state_at(model, road, start)
    for field in range(len(block)):
        block[field, lane] = 0.0
    for slot in range(cars.actions.shape[1]):
        cars.actions[car, slot, 0] = cars.actions[car, slot, 1] = 0.0
    store_part(CarLane, "state", block, lane, state)
    put_on_road(block, lane, road, place.station)
    store(episode.start, CarStart(math.nan, math.nan, math.nan, math.nan))
    episode.must_start, episode.ticks, episode.distance_m = False, 0, place.distance_m


@inline
def _drawn(rules: EpisodeRules, episode: Episode, margin_m: float) -> CarStart:
    road, given, stream = rules.terrain.road, episode.start, episode.stream
    distance_m = _unless_given(given.distance_m, uniform(stream, 0.0, length_m(road)))
    station = station_at(road, distance_m)
    left_m, right_m = road[station].edge_m[LEFT], road[station].edge_m[RIGHT]
    return CarStart(
        distance_m,
        _unless_given(given.left_m, uniform(stream, margin_m - right_m, left_m - margin_m)),
        _unless_given(given.heading_error_rad, uniform(stream, -1.0, 1.0) * _START_HEADING_RAD),
        _unless_given(given.speed_mps, uniform(stream, 0.0, rules.fastest_start_mps[station])),
    )


@inline
def _unless_given(given: float, drawn: float) -> float:
    return drawn if math.isnan(given) else given


@inline
def _report(rules: EpisodeRules, cars: LaneCars, out: Outcomes, number: int, lane: int) -> None:
    car, road = number * LANES + lane, rules.terrain.road
    episode, now = cars.episodes[car], load_lane(CarLane, cars.lanes[number], lane)
    model, body = load_model_lane(cars.models[number], lane, PLAIN), now.state.body
    place = locate(road, int(now.centre_road.station), body.x_m, body.y_m)
    out.rewards[car] = gap_along_m(road, episode.distance_m, place.distance_m)
    is_at_an_end = place.distance_m >= length_m(road) or place.station < END_STATIONS
    has_hit = episode.ticks > 0 and _hits_scenery(rules, cars.probes[number], model, body, place)
    out.terminated[car] = has_hit or now.has_left_track > 0 or (is_at_an_end and not is_loop(road))
    out.truncated[car] = episode.ticks >= rules.limit_ticks
    episode.distance_m = place.distance_m
    episode.must_start = out.terminated[car] or out.truncated[car]

    sensed = sense(model, now.state, now.last.ax_mps2, now.last.ay_mps2)
    if len(rules.noise):
        sensed = with_noise(sensed, load(Sensed, rules.noise[0]), episode.stream)
    redline_radps, steering = (
        model.engine.redline_radps,
        now.pedals.steer_rad / model.chassis.lock_rad,
    )
    observe(
        out.observations[car], sensed, redline_radps, steering, road, rules.ahead, place.station
    )
    pose = body.x_m, body.y_m, body.yaw_rad
    infos = episode.ticks / 1000, *pose, body.vx_mps, place.distance_m, place.left_m
    for index in range(len(infos)):
        out.infos[index, car] = infos[index]


@inline
def _hits_scenery(
    rules: EpisodeRules, probe: Entrant, model: Model, body: Body, place: Place
) -> bool:
    """Says whether a collision would push the car out of anything."""
    store(probe.state.body, body)
    probe.height_m = rules.terrain.road[place.station].height_m
    hit_scenery(probe, model.chassis, rules.solids)
    return probe.state.body.x_m != body.x_m or probe.state.body.y_m != body.y_m
