"""A simulated driver makes one mistake at one corner, and must be told just that."""

import functools

import numpy as np
import pytest

from rig.base.records import zeros
from rig.logs.coaching import advise
from rig.logs.comparison import compare_laps
from rig.logs.log import open_log
from rig.optimise.references import AUTOPILOT, OWN_BEST, References
from rig.simulation.tick import advance
from rig.world.ring_buffer import ring_buffer_in
from rig.world.state import Driver, Inputs
from tests.rig.simulation.driving import held, record, scenario
from tests.support import write

PARTS = {
    "slow straight": "straight",
    "lifted early": "braking",
    "braked early": "braking",
    "slow apex": "apex",
    "late throttle": "exit",
}


def drive_with(plan, change):
    """The autopilot's controls, a hundred times a second, by way of `change`."""
    world, ring, inputs, driven = plan.world(), ring_buffer_in(), zeros(Inputs, 1), []
    car = world.cars[0]
    car.driver = Driver.INPUTS
    while not world.rules[0].over:
        wish = car.pilot.controls
        pedals = wish.throttle, wish.brake
        pedals = change(car, *pedals) if car.timing.lap == 2 else pedals
        driven.append((wish.steer_rad, *pedals))
        inputs["steer_rad"], inputs["throttle"], inputs["brake"] = driven[-1]
        advance(world, inputs, 10, ring, False)
    steer_rad, throttle, brake = np.repeat(driven, 10, axis=0).T
    return record(
        plan, held(len(driven) / 100, steer_rad=steer_rad, throttle=throttle, brake=brake)
    )


def fault(cause, taken, apex_m):
    def change(car, throttle, brake):
        at_m, speed_mps = car.distance_m, car.state.body.vx_mps
        if cause == "lifted early" and taken.braking_m - 110 < at_m < apex_m - 20:
            return 0.0, brake
        if cause == "braked early" and taken.braking_m - 45 < at_m < taken.braking_m + 10:
            return (0.0, 0.45) if speed_mps > 1.25 * taken.least_speed_mps else (0.1, 0.0)
        if cause == "braked early" and taken.braking_m < at_m < apex_m - 25:
            return min(throttle, 0.12), brake
        if cause == "slow apex" and apex_m - 30 < at_m < apex_m + 10:
            return (0.0, 0.2) if speed_mps > 0.83 * taken.least_speed_mps else (0.08, 0.0)
        if cause == "late throttle" and apex_m + 5 < at_m < apex_m + 60:
            return min(throttle, 0.08), brake
        if cause == "slow straight" and taken.braking_m - 330 < at_m < apex_m - 20:
            return min(throttle, 0.55), brake
        return throttle, brake

    return change


@functools.cache
def plan_of(car):
    return scenario("highmoor", car, laps=2)


def as_log(name, run, titles, wider_at_m=None):
    """A logger's file of the second lap, which may run wide at a corner with the same speeds."""
    rows = run.rows_of(run.laps[1])[::50]
    columns = {title: rows[title].astype(float) for title in ("time_s", "x_m", "y_m", *titles)}
    if wider_at_m:
        path = columns["x_m"] + 1j * columns["y_m"]
        wide_m = 5 * np.exp(-(((rows["distance_m"] - wider_at_m) / 70) ** 4))
        outwards = -1j * np.sign(np.interp(wider_at_m, rows["distance_m"], rows["ay_mps2"]))
        wider = path + outwards * wide_m * np.exp(1j * np.angle(np.gradient(path)))
        columns["time_s"] = 0.05 * np.append(0, np.cumsum(abs(np.diff(wider) / np.diff(path))))
        columns["x_m"], columns["y_m"] = wider.real, wider.imag
    time_s = columns["time_s"] - columns["time_s"][0]
    thrice = {title: np.tile(columns[title], 3) for title in titles}
    thrice["time_s"] = np.concatenate([time_s + lap * (time_s[-1] + 0.05) for lap in range(3)])
    thrice["lap"] = np.repeat([1, 2, 3], len(time_s))
    body = (",".join(map(str, row)) for row in zip(*thrice.values()))
    return open_log(write(name, "\n".join([",".join(thrice), *body])))


def assert_is_blamed(comparison, corner, part):
    first = advise(comparison)[0]
    assert (first.corner, first.part) == (corner, part)
    assert max(first.parts_s) > 2 / 3 * first.lost_s
    assert first.lost_s == pytest.approx(comparison.delta_s[-1], rel=0.3)
    parts_s = [one.parts_s for one in comparison.corners]
    assert np.sum(parts_s) == pytest.approx(comparison.delta_s[-1])
    return first


@pytest.mark.slow
@pytest.mark.parametrize("car", ["f2000", "hatch"])
def test_each_planted_fault_gets_two_thirds_of_its_corners_loss(car):
    good = drive_with(plan_of(car), lambda _, *pedals: pedals)
    corners = [one for one in compare_laps(good, good, 2, 2).corners if one.a.braking_m]
    longest = max(corners[1:], key=lambda one: one.phases.braking - one.phases.straight)
    corners = sorted(corners, key=lambda one: one.a.braking_m - one.apex_m)
    for (cause, part), corner in zip(PARTS.items(), [longest, *corners]):
        poor = drive_with(plan_of(car), fault(cause, corner.a, corner.apex_m))
        comparison = compare_laps(good, poor, 2, 2)
        assert assert_is_blamed(comparison, corner.number, part).cause == cause
        assert advise(compare_laps(poor, good, 2, 2)) == advise(comparison)
    assert advise(compare_laps(good, good, 2, 2)) == []

    hairpin = min(corners, key=lambda one: one.a.least_speed_mps)
    wide = as_log("wide.csv", good, ("x_m", "y_m", "vx_mps"), hairpin.apex_m)
    assert_is_blamed(compare_laps(good, wide, 2, None), hairpin.number, "line")


@pytest.mark.slow
def test_corners_and_braking_points_are_found_with_no_positions_and_no_pedals():
    good = drive_with(plan_of("f2000"), lambda _, *pedals: pedals)
    known = [one for one in compare_laps(good, good, 2, 2).corners if one.a.braking_m]
    hairpin = min(known, key=lambda one: one.a.least_speed_mps)
    poor = drive_with(plan_of("f2000"), fault("slow apex", hairpin.a, hairpin.apex_m))
    logs = [as_log(f"{n}.csv", run, ("vx_mps", "ay_mps2")) for n, run in enumerate((good, poor))]
    comparison = compare_laps(*logs, None, None)
    found = min(comparison.corners, key=lambda one: one.a.least_speed_mps)
    assert found.side == hairpin.side
    assert found.apex_m - found.a.braking_m == pytest.approx(
        hairpin.apex_m - hairpin.a.braking_m, abs=15
    )
    assert_is_blamed(comparison, found.number, "apex")
    traces, rows = comparison.laps[0].traces, good.rows_of(good.laps[1])
    spreads_m = [np.hypot(one["x_m"].std(), one["y_m"].std()) for one in (traces, rows)]
    assert spreads_m[0] == pytest.approx(spreads_m[1], rel=0.1)


def test_only_the_drivers_own_laps_of_this_very_car_are_their_best(rig):
    plan = scenario("oval", laps=2)
    rig("lap", "--track", "oval", "--laps", 2)
    drive_with(scenario("oval", changes={"chassis.mass_kg": 550}, laps=2), lambda _, *both: both)
    assert OWN_BEST not in References(plan).names
    own = drive_with(plan, lambda _, throttle, brake: (0.7 * throttle, brake))
    references = References(plan)
    assert references.open(OWN_BEST).folder == own.folder
    autopilot_s = references.open(AUTOPILOT).laps[1].time_s
    assert references.quickest_rows()[-1].lap_time_s == pytest.approx(autopilot_s, abs=0.01)
