import numpy as np
import pytest

from rig.simulation.tick import advance
from rig.world.pit_state import VscPhase
from rig.world.ring_buffer import ring_buffer_in
from rig.world.safety_car import CALLED_AFTER_S, CLEARED_AFTER_S, ENDING_S, SLOWER, STAYS_OUT_S
from rig.world.state import Driver
from rig.world.stewards import PENALTY_S
from tests.rig.drivers.racing import looks
from tests.rig.simulation.driving import drive, held, scenario
from track.stations import beyond_kerb_m
from vehicle.units import STEP_S


def race(**rules):
    usual = {"mode": "race", "grand_prix": True, "laps": 9, "opponents": 4}
    world = scenario("oval", "f2023", **usual | rules).world()
    world.cars[0].standing.release_tick = world.rules[0].green_tick  # for the autopilot's start
    return world


def bring_out(world, seconds):
    safety_car, tick = world.rules[0].safety_car, world.rules[0].tick
    safety_car.caution, safety_car.began_tick = VscPhase.OUT, tick
    safety_car.ends_tick = tick + round(seconds / STEP_S)
    world.cars["caution"]["delta_s"] = 2.0


def test_a_stopped_car_slows_the_field_in_order_until_it_is_cleared():
    world = race(grid=1)
    rules, cars, seen = world.rules[0], world.cars, []
    list(looks(world, 20, autopilot=True))
    for time_s in looks(world, 75, brake=1.0):
        progress_m = cars["timing"]["progress_m"][1:].copy()
        speed_mps = np.hypot(cars[0].state.body.vx_mps, cars[0].state.body.vy_mps)
        seen.append((time_s, speed_mps, rules.safety_car.caution, progress_m))
    times_s, speeds_mps, cautions, progress_m = map(np.array, zip(*seen))
    stopped_s, out_s = times_s[(speeds_mps < 1.5).argmax()], times_s[cautions > 0]
    assert out_s[0] == pytest.approx(stopped_s + CALLED_AFTER_S, abs=0.2)
    assert out_s[-1] == pytest.approx(stopped_s + CLEARED_AFTER_S + STAYS_OUT_S + ENDING_S, abs=0.2)
    assert (cautions == VscPhase.ENDING).sum() * 0.05 == pytest.approx(ENDING_S, abs=0.2)
    assert beyond_kerb_m(world.terrain.road[cars[0].station], cars[0].left_m) > 1

    under_m = progress_m[cautions > 0][100:]
    assert len({tuple(np.argsort(row)) for row in under_m}) == 1
    lap_s = len(under_m) * 0.05 * len(world.terrain.road) / np.ptp(under_m, axis=0)
    assert (lap_s > 0.95 * SLOWER * rules.lap_scale * world.lanes.ideal_s[-1]).all()
    assert not cars["standing"]["penalty_s"].any()


def test_it_ends_soon_after_the_car_gets_going():
    world = race(grid=1)
    list(looks(world, 20, autopilot=True))
    next(at for at in looks(world, 20, brake=1.0) if world.rules[0].safety_car.caution)
    told = drive(world, STAYS_OUT_S + ENDING_S + 9, autopilot=True)
    assert list(dict.fromkeys(told["vsc"])) == [VscPhase.OUT, VscPhase.ENDING, VscPhase.NONE]
    assert told["vsc_delta_s"][told["vsc"] > 0].min() > 0


def test_a_person_who_gains_on_the_delta_is_penalised():
    world = race(grid=1)
    list(looks(world, 14, autopilot=True))
    bring_out(world, 30)
    world.cars[0].caution.delta_s = 0.0
    car, ring, deltas_s = world.cars[0], ring_buffer_in(), []
    while not car.standing.penalty_s and world.rules[0].safety_car.caution:
        deltas_s.append(car.caution.delta_s)  # it steers as the autopilot would, but will not slow
        throttle, steer_rad = float(car.state.body.vx_mps < 64), car.pilot.controls.steer_rad
        advance(world, held(0.01, steer_rad=steer_rad, throttle=throttle), 10, ring, False)
    assert (car.standing.penalty_s, car.standing.excursions) == (PENALTY_S, 0)
    assert deltas_s[-1] == pytest.approx(-1, abs=0.01)


@pytest.mark.parametrize(("was_behind", "penalty_s"), [(True, PENALTY_S), (False, 0)])
def test_a_place_that_is_taken_must_be_given_back(was_behind, penalty_s):
    world = race(grid=1, opponents=1)
    list(looks(world, 30, autopilot=True))
    bring_out(world, 0.05)
    world.rules[0].safety_car.began_tick = 0
    world.cars[1].caution.leads_driver = was_behind
    assert world.cars[0].driver == Driver.INPUTS
    assert drive(world, 0.1)[-1].penalty_s == penalty_s


def test_a_crew_brings_its_stop_forward_under_it():
    def first_stop(has_caution):
        world = race(laps=24, opponents=1, autopilot=True, wear=12.0)
        pit = world.cars[0].pit
        for _ in looks(world, 900, every_ticks=500):
            is_near = pit.advice.lap == pit.next_lap + 2 and 300 < pit.to_entry_m < 600
            if has_caution and is_near and not world.rules[0].safety_car.caution:
                bring_out(world, 60)
            if pit.stops:
                return pit.tyres_fitted_lap
        return None

    assert first_stop(True) < first_stop(False)


def test_marshals_give_a_dry_rival_enough_fuel_to_reach_the_pits():
    world = race(laps=4, opponents=1, autopilot=True, wear=1.0)
    rival, cautions = world.cars[1], set()
    rival.condition.fuel_kg = rival.pit.filled_kg = 0.3
    for _ in looks(world, 400, every_ticks=1000):
        cautions.add(int(world.rules[0].safety_car.caution))
    assert (VscPhase.OUT in cautions, rival.timing.finish_s > 0) == (True, True)
