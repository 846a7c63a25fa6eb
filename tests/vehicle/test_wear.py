"""Fuel, and each tyre's heat, wear and grip, through the real tick."""

import functools
import itertools
import math

import numpy as np
import pytest

from rig.base.errors import InputError
from rig.base.records import zeros
from rig.runs.bests import best_path
from rig.runs.recording import Recording
from rig.simulation.open_loop import endless_asphalt
from rig.simulation.scenario import Scenario
from rig.simulation.stints import StintDriver
from rig.simulation.tick import advance
from rig.world.car import load_car
from rig.world.ring_buffer import readers, ring_buffer_in
from rig.world.state import Inputs
from tests.rig.simulation.driving import drive, scenario, to_the_end
from tests.support import write
from tests.vehicle.proving_ground import KART, NO_AIDS, model
from track.circuit import load_circuit
from vehicle.parts import tread
from vehicle.parts.consumables import INTERMEDIATE, SOFT, WET
from vehicle.per_wheel import WHEELS, PerWheel
from vehicle.wear import compound_for

TRACK = """name = "Round"
scenery.automatic = false
segments = [
    { straight_m = 200 }, { radius_m = 50, left_deg = 180 },
    { straight_m = 400 }, { radius_m = 50, left_deg = 180 }, { straight_m = 200 },
]
"""


@functools.cache
def two_minutes(car):
    """Returns the autopilot's rows at Highmoor, as doubles."""
    world, ring = (
        scenario("highmoor", car, autopilot=True, wear=1, laps=9).world(),
        ring_buffer_in(),
    )
    reader, parts = readers(ring)[0], []
    for _ in range(6):
        advance(world, zeros(Inputs, 1), 20_000, ring, True)
        parts.append(reader.read())
    rows = np.concatenate(parts)
    return lambda name: rows[name].astype(float)


@functools.cache
def driver(car="f2023", **changes):
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return StintDriver(scenario("highmoor", car, changes, wear=1, laps=5))


def lap_of(stints, number, *arguments, **options):
    return next(itertools.islice(stints.laps(*arguments, **options), number - 1, None))


def rolling(car, speed_mps, changes=None, wear=1):
    return endless_asphalt(load_car(car, changes), speed_mps, wear)


@pytest.mark.parametrize("car", ["f2000", "f2023", "hatch"])
def test_the_fuel_that_is_burnt_pays_for_the_recorded_work(car):
    channel, fuel = two_minutes(car), load_car(car).fuel
    power_w = np.maximum(channel("engine_torque_nm"), 0) * channel("engine_rpm") * math.tau / 60
    expected_kg = power_w.sum() / 3.6e9 * fuel.g_per_kwh / 1000 + fuel.idle_kg_per_h / 30
    assert np.ptp(channel("fuel_kg")) == pytest.approx(expected_kg, rel=0.001)


@pytest.mark.parametrize("car", ["f2000", "f2023", "hatch"])
@pytest.mark.parametrize("wheel", WHEELS)
def test_the_heat_that_a_tyre_gains_is_what_went_in_less_what_left(car, wheel):
    channel, tyres = two_minutes(car), load_car(car).tyres
    spec, speed_mps = tyres.tread, channel("vx_mps")
    area_m2 = math.tau * tyres.rolling_radius_m * getattr(spec, f"{wheel.split('_')[0]}_width_m")
    surface_c, core_c = channel(f"tyre_temp_{wheel}_c"), channel(f"tyre_core_temp_{wheel}_c")
    sliding_n = np.abs(channel(f"fx_{wheel}_n") * channel(f"slip_ratio_{wheel}"))
    sliding_n += np.abs(channel(f"fy_{wheel}_n") * np.tan(channel(f"slip_angle_{wheel}_rad")))
    in_w = tread.SLIDING_HEAT_SHARE * sliding_n * np.maximum(speed_mps, 2)
    in_w += tyres.rolling_resistance * channel(f"load_{wheel}_n") * speed_mps
    air = spec.cooling_w_per_m2k + spec.airflow_w_per_m2k_per_mps * speed_mps
    out_w = air * (surface_c - 20 + tread.CORE_COOLING_SHARE * (core_c - 20))
    out_w += tread.ROAD_W_PER_M2K * np.interp(speed_mps, [0, 10], [0.1, 1]) * (surface_c - 30)
    kept_kj = spec.surface_kj_per_m2k * (surface_c[-1] - surface_c[0])
    kept_kj += spec.core_kj_per_m2k * (core_c[-1] - core_c[0])
    assert area_m2 * (1000 * kept_kj + out_w.sum() / 1000) == pytest.approx(
        in_w.sum() / 1000, rel=0.01
    )


def test_slicks_leave_their_blankets_and_work_near_100_c_with_a_surface_that_swings():
    channel = two_minutes("f2023")
    for wheel in WHEELS:
        surface_c, core_c = channel(f"tyre_temp_{wheel}_c"), channel(f"tyre_core_temp_{wheel}_c")
        assert core_c[0] == pytest.approx(70, abs=0.1)
        assert 80 < core_c[-30_000:].mean() < 115
        assert 2 * np.ptp(core_c[-30_000:]) < np.ptp(surface_c[-30_000:]) < 70
    assert channel("tyre_grip")[0] < channel("tyre_grip")[-30_000:].mean() - 0.01
    assert two_minutes("hatch")("tyre_temp_rear_left_c")[0] == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize("changes", [{}, {"gearbox.manual": True}])
def test_a_car_that_runs_dry_stops(changes):
    world = rolling("hatch", 3, changes | {"fuel.start_kg": 0.002})
    rows = drive(world, 29, throttle=0.5, gear_lever=len(changes))
    dry = np.argmax(rows["fuel_kg"] == 0)
    assert rows["vx_mps"][dry] > 3.5
    assert rows["engine_torque_nm"][dry + 1000 :].max() < 1
    assert drive(world, 29, throttle=1, gear_lever=len(changes))["vx_mps"][-1] < 0.05


def test_laps_end_when_the_driver_has_run_dry(rig):
    result = rig("lap", "--track", "oval", "--laps", 5, "--wear", 1, "--set", "fuel.start_kg=1")
    assert "ran out of fuel" in result.err


@pytest.mark.parametrize(
    ("car", "wear"), [("f2000", 1), ("f2023", 3), ("hatch", 1), ("saloon", 2), ("f2023", 50)]
)
def test_a_car_is_filled_for_its_laps_with_little_to_spare(car, wear):
    plan = scenario("highmoor", car, autopilot=True, laps=2, wear=wear)
    start_kg, car = plan.world().cars[0].condition.fuel_kg, to_the_end(plan).cars[0]
    assert car.timing.laps_done == 2
    assert 0 < car.condition.fuel_kg < 0.3 * start_kg <= 0.3 * plan.car.fuel.tank_kg


def test_an_electric_car_burns_nothing_but_wears_its_tyres():
    rows = drive(
        rolling("fs-electric", 12, {"fuel.g_per_kwh": 200}), 5, throttle=0.3, steer_rad=0.1
    )
    assert not rows["fuel_kg"].any()
    assert rows["tyre_wear_front_right"][-1] > 0


def test_a_car_without_the_keys_is_unchanged_and_is_said_to_be(rig):
    fresh, asked = (
        drive(rolling(KART, 10, wear=wear), 3, throttle=0.5, steer_rad=0.1) for wear in (0, 5)
    )
    assert fresh.tolist() == asked.tolist()
    said = rig("lap", "--car", KART, "--track", "oval", "--seconds", 1, "--wear", 1).err
    assert "tyres.compounds" in said
    assert "burns no fuel" in said


def test_without_wear_nothing_changes():
    rows = drive(rolling("f2023", 40, wear=0), 3, throttle=1, steer_rad=0.03)
    for name in ("fuel_kg", "tyre_temp_rear_right_c", "tyre_wear_rear_right"):
        assert np.ptp(rows[name]) == 0
    assert (rows["tyre_grip"] == 1).all()


def test_an_understeering_set_up_wears_the_fronts():
    def front_share(lift_coefficient):
        wear = lap_of(driver(aero__front_wing__lift_coefficient=lift_coefficient), 1).wear
        return sum(wear[:2]) / sum(wear)

    assert front_share(-0.8) > 0.5 > front_share(-1.3)


def test_a_sliding_driver_wears_more_than_a_smooth_one():
    def wear_per_rad(steer_rad):
        rows = drive(rolling("f2000", 30), 2, throttle=0.1, steer_rad=steer_rad)
        return sum(rows[f"tyre_wear_{wheel}"][-1] for wheel in WHEELS) / rows["yaw_rad"][-1]

    assert wear_per_rad(0.25) > 2 * wear_per_rad(0.07) > 0


def test_the_outer_tyres_of_a_corner_heat_and_wear_most():
    row = drive(rolling("f2023", 35), 10, throttle=0.25, steer_rad=0.08)[-1]
    for axle in ("front", "rear"):
        assert row[f"tyre_temp_{axle}_right_c"] > row[f"tyre_temp_{axle}_left_c"] + 3
        assert row[f"tyre_wear_{axle}_right"] > 1.3 * row[f"tyre_wear_{axle}_left"]


def test_softer_compounds_grip_more_and_wear_sooner():
    soft, medium, hard = (lap_of(driver(), 2, name) for name in ("SOFT", "MEDIUM", "HARD"))
    assert soft.grip > medium.grip > hard.grip
    assert max(soft.wear) > max(medium.wear) > max(hard.wear)


def test_grip_fades_steadily_and_then_falls_away():
    def grip(wear):
        world = rolling("f2023", 30)
        for wheel in WHEELS:
            world.cars["condition"]["tyres"][wheel]["wear"] = wear
        return drive(world, 0.02)["tyre_grip"][-1]

    lost = -np.diff([grip(wear) for wear in np.linspace(0, 1, 11)])
    assert lost[:7] == pytest.approx(lost[0], rel=0.001)
    assert lost[-1] > 4 * lost[0] > 0


def test_treaded_tyres_overheat_and_wear_out_on_a_dry_road():
    slick, best_c = lap_of(driver(), 2, "SOFT"), load_car("f2023").tyres.compounds.wet.best_temp_c
    wet = lap_of(driver(), 2, "WET")
    assert max(wet.core_c) > best_c + 20
    assert max(wet.wear) > 2 * max(slick.wear)


def test_each_kind_of_tyre_is_best_on_its_own_depth_of_water():
    def braking_mps2(compound, wetness):
        world = rolling("f2023", 30, {"tyres.compound": compound, "aids.abs": True}, wear=0)
        world.cars["condition"]["wetness"] = wetness
        return -drive(world, 0.5, brake=1)["ax_mps2"][-1]

    for wetness, best, number in (
        (0, "soft", SOFT),
        (0.45, "intermediate", INTERMEDIATE),
        (1, "wet", WET),
    ):
        assert max(("soft", "intermediate", "wet"), key=lambda c: braking_mps2(c, wetness)) == best
        assert compound_for(model("f2023"), wetness) == number
    assert braking_mps2("soft", 1) < 0.7 * braking_mps2("wet", 1)


def test_grip_comes_back_whole_when_the_water_has_gone():
    world = rolling("f2000", 30, wear=0)
    world.cars["condition"]["wetness"] = 0.3
    assert drive(world, 0.1)["tyre_grip"][-1] < 0.8
    world.cars["condition"]["wetness"] = 0
    assert drive(world, 0.1)["tyre_grip"][-1] == 1


def test_a_rough_track_wears_tyres_and_a_hot_one_heats_them():
    def lap(keys):
        track = load_circuit(write("round.toml", keys + TRACK))
        return lap_of(StintDriver(Scenario(load_car("f2023"), track, wear=1, laps=5)), 2)

    usual, rough, hot = lap(""), lap("abrasiveness = 1.5\n"), lap("temperature_c = 55\n")
    assert rough.wear == pytest.approx(np.multiply(usual.wear, 1.5), rel=0.03)
    assert min(np.subtract(hot.core_c, usual.core_c)) > 2


def test_a_lock_up_leaves_a_flat_spot_and_a_slide_or_abs_does_not():
    def spots(changes, **controls):
        row = drive(rolling("f2023", 40, changes), 1, **controls)[-1]
        return PerWheel(*(row[f"flat_spot_{wheel}"] for wheel in WHEELS))

    locked = spots(NO_AIDS, brake_front_left=1)
    assert locked.front_left > 0.1
    assert not any(locked[1:])
    assert not any(spots({"aids.abs": True}, brake=1))
    assert not any(spots(NO_AIDS, steer_rad=0.3))


def test_a_compound_that_the_car_lacks_is_refused():
    with pytest.raises(InputError, match="no intermediate tyres") as refusal:
        load_car("hatch", {"tyres.compound": "INTERMEDIATE"})
    assert "soft, medium, hard" in refusal.value.hint


def test_a_best_lap_is_kept_apart_by_wear_and_by_the_keys_that_then_count():
    def name(changes=None, **rules):
        return best_path(scenario("oval", "f2023", changes, **rules)).name

    longer = {"tyres.compounds.soft.life_mj_per_m2": 99}
    assert name(longer) == name()
    assert len({name(), name(wear=1), name(wear=2), name(longer, wear=1)}) == 4
    assert len({name(), name({"fuel.start_kg": 50}), name({"tyres.compound": "hard"})}) == 3
    assert name(tyres="soft") == name()
    assert len({name(), name(tyres="hard"), name(rain=0.5), name(rain=0.5, tyres="soft")}) == 4


@pytest.mark.parametrize("place", [(), ("--track", "oval")])
def test_a_table_of_inputs_is_driven_with_wear_and_verifies(rig, place):
    write("in.csv", "time_s,steer_rad,throttle,brake\n0,0.01,0.4,0\n2,0,0,0\n")
    rig("simulate", "in.csv", "--speed-mps", 20, "--wear", 2, "--out", "run", *place)
    run = Recording("run")
    assert 0 < np.ptp(run.channel("fuel_kg")) < 0.1
    assert run.channel("tyre_wear_rear_left")[-1] > 0
    rig("replay", "run", "--verify")


def test_python_and_the_bench_wear_a_car_only_when_asked():
    import rig as api

    car, throttle = api.load_car("f2023"), np.full(1000, 0.5)
    assert not api.simulate(car, throttle=throttle)["fuel_kg"].any()
    assert 109.9 < api.simulate(car, throttle=throttle, wear=1)["fuel_kg"][-1] < 110
    fresh, worn = (api.run_manoeuvre("endurance", car, wear=wear) for wear in (0, 1))
    assert "fuel_used_kg" not in fresh
    assert 0 < worn["tyre_wear_rear"] < 1 < worn["fuel_used_kg"]
    with pytest.raises(InputError, match="wear"):
        api.Simulation(car, wear=-1)
