"""A race's rules: the start, track limits, the pit lane's limit, and the order of the field."""

from rig.base.jit import clamp, inline, subroutine
from rig.base.records import Floats, Records
from rig.world.state import Driver, Entrant, Rules
from rig.world.timing import is_cut_short
from track.path import is_loop, length_m, station_at
from track.stations import RoadStation
from vehicle.parts.gearbox import NEUTRAL

PENALTY_S = 5.0
WARNINGS = 3  # for leaving the track; each further time costs a penalty
_MOVING_MPS, _RACING_MPS = 0.5, 8.0
_SPEEDING_SHARE = 1.1  # of the limit, which leaves the limiter room to settle
_PUSHED_TICKS, _ONE_EXCURSION_TICKS = 2000, 2000


@inline
def follows_inputs(car: Entrant) -> bool:
    """Says whether the inputs drive a car. Once it has finished, the autopilot brings it home."""
    return car.driver == Driver.INPUTS.value and car.timing.finish_s == 0 and not car.is_handed_over


@inline
def is_held_on_grid(car: Entrant, rules: Rules) -> bool:
    """Says whether a car must wait. Once free, a driver goes with throttle, drive and no brake."""
    standing, controls = car.standing, car.controls
    if rules.tick < standing.release_tick:
        return True
    is_waiting = controls.brake > 0.1 or controls.clutch > 0.9 or car.state.gear == NEUTRAL
    is_easing_away = car.state.lever.is_known > 0 and controls.clutch > 0.1  # perhaps at idle
    if standing.is_staged and (is_waiting or not (controls.throttle >= 0.02 or is_easing_away)):
        return True
    standing.is_staged = False
    if rules.tick >= rules.green_tick or standing.jumped_start:
        return False
    if car.state.body.vx_mps > _MOVING_MPS:
        standing.jumped_start, standing.penalty_s = True, standing.penalty_s + PENALTY_S
    return controls.throttle < 0.1 or is_waiting


@inline
def note_off_track(car: Entrant, rules: Rules) -> None:
    """Counts a breach of track limits, unless the car was pushed off or is crawling back."""
    standing, crash = car.standing, car.crash
    was_pushed = crash.impacts > 0 and crash.since_impact_ticks < _PUSHED_TICKS
    is_racing = car.state.body.vx_mps > _RACING_MPS and car.timing.finish_s == 0
    is_new = rules.tick >= standing.back_on_track_tick
    if rules.has_stewards and is_new and is_racing and not was_pushed:
        standing.excursions += 1
        if standing.excursions > WARNINGS:
            standing.penalty_s += PENALTY_S
    standing.back_on_track_tick = rules.tick + _ONE_EXCURSION_TICKS


@inline
def note_pit_speed(car: Entrant, rules: Rules, limit_mps: float) -> None:
    """Penalises a car that came in too fast for its limiter, once. A limit of 0 is none."""
    pit = car.pit
    if not pit.is_in_lane:
        pit.has_sped = False
    elif 0 < _SPEEDING_SHARE * limit_mps < car.state.body.vx_mps and not pit.has_sped:
        pit.has_sped = True
        car.standing.penalty_s += PENALTY_S * rules.has_stewards


@subroutine
def rank(
    cars: Records[Entrant], road: Records[RoadStation], ideal_s: Floats, rules: Rules, now_s: float
) -> None:
    """Penalties count at once, so the order that is shown at the flag is the result.

    A distance becomes a time by the ideal lap, slowed to the field's pace.
    """
    total_s, timed = 0.0, 0
    for index in range(len(cars)):
        best_s = cars[index].timing.best_lap_s
        total_s, timed = total_s + best_s, timed + (best_s > 0)
    lap_m = length_m(road)
    ideal_lap_s = ideal_s[len(road) if is_loop(road) else station_at(road, lap_m)]
    scale = clamp(total_s / timed / ideal_lap_s, 0.5, 3.0) if timed else rules.lap_scale
    lap_s = scale * ideal_lap_s
    for index in range(len(cars)):
        car = cars[index]
        timing, here = car.timing, road[car.station]
        share = (car.distance_m - here.distance_m) / here.step_m
        at_s = ideal_s[car.station] + share * (ideal_s[car.station + 1] - ideal_s[car.station])
        # A lap that is being cut short must be driven again, so the car is not yet on it.
        laps = timing.laps_done
        if is_cut_short(timing, car.distance_m, lap_m) and car.distance_m >= 0:
            laps -= 1
        come_s = laps * lap_s + scale * at_s
        if timing.finish_s:
            come_s = timing.laps_done * lap_s + now_s - timing.finish_s
        car.standing.ahead_s = come_s - car.standing.penalty_s

    leader_s = 0.0
    for index in range(len(cars)):
        position, mine = 1, _order(cars[index], index, rules)
        for other in range(len(cars)):
            position += _order(cars[other], other, rules) > mine
        cars[index].standing.position = position
        leader_s = cars[index].standing.ahead_s if position == 1 else leader_s
    for index in range(len(cars)):
        cars[index].standing.behind_s = max(leader_s - cars[index].standing.ahead_s, 0.0)


@inline
def _order(car: Entrant, index: int, rules: Rules) -> tuple[int, float, int]:
    """Sorts the field. Once the flag is out, the laps with which a car will finish come first."""
    laps = car.timing.laps_done + (car.timing.finish_s == 0) if rules.flag_is_out else 0
    return laps, car.standing.ahead_s, -index
