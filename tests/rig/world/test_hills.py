"""The road in three dimensions, against closed forms."""

import math
import struct

import numpy as np
import pytest

from calibration.force import ForceInput, ForceLaw
from calibration.profile import ForcePreferences
from rig.link.outsim import OutSim
from rig.link.sink import CarInfo, Update
from rig.link.spec import TelemetrySettings, resolve
from rig.simulation.scenario import Scenario
from rig.simulation.tick import advance
from rig.world.car import load_car
from rig.world.ring_buffer import readers, ring_buffer_in
from tests.rig.simulation.driving import circuit, drive, held, place, scenario, to_the_end
from tests.support import write
from track.circuit import build_circuit
from track.importing import Choices, import_track
from track.spec import TrackSpec
from track.surfaces import GRASS, KERB, NUMBERS
from vehicle.model import full_torque_nm

G, MASS_KG = 9.81, 600.0
NO_WINGS = {f"aero.{part}.lift_coefficient": 0 for part in ("front_wing", "underbody", "rear_wing")}
NO_LOSSES = NO_WINGS | {
    "aero.drag_coefficient": 0,
    "tyres.rolling_resistance": 0,
    "engine.braking_nm_per_rps": 0,
    "engine.inertia_kgm2": 0.001,
    "gearbox.ratios": [1.5],
    "gearbox.efficiency": 1,
}
WHEELS_KG = (1.3 + 1.7 + 0.001 * (1.5 * 3.7) ** 2) / 0.3295**2


def ring(radius_m, hills_m=0.0, banking_deg=0.0, **more):
    """Anticlockwise, with three hills."""
    points = [
        (
            radius_m * math.cos(a),
            radius_m * math.sin(a),
            8,
            8,
            hills_m * math.cos(3 * a),
            math.radians(-banking_deg),
        )
        for a in np.linspace(0, math.tau, 600, endpoint=False)
    ]
    return build_circuit(
        TrackSpec(name="Ring", centre_line_m=points, scenery={"automatic": False}, **more), "ring"
    )


def hillside(grade, more=""):
    climb_m = 1000 * grade
    text = f"""name = "Hillside"
format = 2
scenery = {{ automatic = false, theme = "parkland" }}
{more}
segments = [
    {{ straight_m = 1000, climb_m = {climb_m} }}, {{ radius_m = 100, left_deg = 180 }},
    {{ straight_m = 1000, climb_m = {-climb_m} }}, {{ radius_m = 100, left_deg = 180 }},
]"""
    return write(f"hill{abs(hash(text))}.toml", text).absolute()


def rolling(plan, x_m, y_m, speed_mps, yaw_rad=0.0):
    world = plan.world()
    place(plan, world, 0, x_m, y_m, yaw_rad, speed_mps)
    return world


def autopilot_rows(plan, seconds):
    world, ring, pieces = plan.world(), ring_buffer_in(), []
    reader = readers(ring)[0]
    for _ in range(seconds // 10):
        advance(world, held(0.001), 10_000, ring, True)
        pieces.append(reader.read())
    return np.concatenate(pieces)


def load_n(rows):
    return rows["load_front_n"] + rows["load_rear_n"]


@pytest.mark.parametrize("banking_deg", [30, 10, -12])
def test_the_load_on_a_banked_circle(banking_deg):
    plan = Scenario(load_car("f2000", NO_WINGS), ring(120, banking_deg=banking_deg), autopilot=True)
    rows, bank_rad = autopilot_rows(plan, 40)[30_000:], math.radians(banking_deg)
    places = rows["x_m"] + 1j * rows["y_m"]
    inwards_mps2 = np.mean(np.abs(np.diff(places) * 1000) ** 2 / np.abs(places[1:]))
    expected_n = MASS_KG * (G * math.cos(bank_rad) + inwards_mps2 * math.sin(bank_rad))
    assert inwards_mps2 > 8
    assert load_n(rows).mean() == pytest.approx(expected_n, rel=0.01)
    assert rows["body_roll_rad"].mean() == pytest.approx(-bank_rad, abs=0.01)


@pytest.mark.parametrize("grade", [0.25, -0.1])
def test_a_car_rolls_down_a_slope_as_galileo_found(grade):
    plan = scenario(hillside(grade), changes=NO_LOSSES)
    rows, slope_rad = drive(rolling(plan, 300, 0, 45), 4)[1000:], math.atan(grade)
    expected_mps2 = -G * math.sin(slope_rad) * MASS_KG / (MASS_KG + WHEELS_KG)
    assert np.polyfit(rows["time_s"], rows["vx_mps"], 1)[0] == pytest.approx(
        expected_mps2, rel=0.01
    )
    assert load_n(rows) == pytest.approx(MASS_KG * G * math.cos(slope_rad), rel=0.01)
    assert rows["climb_mps"] == pytest.approx(rows["vx_mps"] * math.sin(slope_rad), rel=0.01)


@pytest.mark.slow
def test_energy_is_conserved_over_a_hilly_lap():
    plan = Scenario(load_car("f2000", NO_LOSSES), ring(1600, hills_m=35))
    world, pieces = rolling(plan, 1600, 0, 22, math.pi / 2), []
    while len(pieces) < 20 or world.cars[0].distance_m < plan.circuit.length_m - 30:
        car = world.cars[0]
        drift_m = car.left_m + 60 * math.sin(
            car.state.body.yaw_rad - math.pi / 2 - car.distance_m / 1600
        )
        pieces.append(drive(world, 0.25, steer_rad=3.07 / 1600 - 0.001 * drift_m)[-1:].copy())
    rows = np.concatenate(pieces)
    height_j = MASS_KG * G * rows["height_m"]
    total_j = height_j + (MASS_KG + WHEELS_KG) * rows["vx_mps"] ** 2 / 2
    # Tyres must slip to corner: F²/C for each metre, at each axle.
    side_n = MASS_KG * rows["vx_mps"] ** 2 / 1600
    slip_j = np.cumsum(side_n**2 * (0.43**2 / 111e3 + 0.57**2 / 172e3) * rows["vx_mps"] / 4)
    assert np.ptp(rows["height_m"]) == pytest.approx(70, rel=0.01)
    assert np.ptp(total_j + slip_j) < 0.01 * np.ptp(height_j)


@pytest.mark.parametrize(("at_rad", "sign", "speed_mps"), [(0, -1, 20), (math.pi / 3, 1, 20)])
def test_a_crest_is_light_and_a_dip_heavy(at_rad, sign, speed_mps):
    plan = Scenario(load_car("f2000", NO_LOSSES), ring(300, hills_m=25))
    begin = 300 * np.exp(1j * (at_rad - 0.02))
    world = rolling(plan, begin.real, begin.imag, speed_mps, at_rad - 0.02 + math.pi / 2)
    row = drive(world, 0.3, steer_rad=3.07 / 300)[-1]
    curving_mps2 = row["vx_mps"] ** 2 * 25 * (3 / 300) ** 2
    assert load_n(row) == pytest.approx(MASS_KG * (G + sign * curving_mps2), rel=0.01)


def test_no_crest_gives_a_negative_load():
    plan = Scenario(load_car("f2000", NO_LOSSES), ring(300, hills_m=40))
    rows = drive(rolling(plan, 300, -10, 85, math.pi / 2), 0.3)
    assert min(rows["load_front_n"].min(), rows["load_rear_n"].min()) == 0
    assert np.isfinite(rows["vx_mps"]).all()


def test_the_brakes_hold_a_car_on_a_slope_and_it_rolls_back_without_them():
    plan = scenario(hillside(0.2))
    assert np.ptp(drive(rolling(plan, 500, 0, 0), 10, brake=0.5)["x_m"]) < 0.05
    assert drive(rolling(plan, 500, 0, 0), 5)["x_m"][-1] < 495


def test_air_is_thinner_at_altitude():
    low, high = (scenario(hillside(0, f"altitude_m = {m}")) for m in (0, 2240))
    wings_n = [
        load_n(drive(rolling(one, 200, 0, 60), 0.002))[-1] - MASS_KG * G for one in (low, high)
    ]
    assert wings_n[1] / wings_n[0] == pytest.approx(0.9824 / 1.225, rel=3e-3)  # ISO 2533


@pytest.mark.parametrize(
    ("car", "changes", "share"),
    [
        ("f2000", {}, 0.9824 / 1.225),
        ("f2000", {"engine.turbo": True}, 1),
        ("hatch", {}, 1),
        ("hatch", {"engine.turbo": False}, 0.9824 / 1.225),
        ("fs-electric", {}, 1),
    ],
)
def test_only_an_engine_with_no_turbo_loses_torque_at_altitude(car, changes, share):
    low, high = (scenario(hillside(0, f"altitude_m = {m}"), car, changes).model for m in (0, 2240))
    low_nm, high_nm = (full_torque_nm(one.engine, one.detail, 500.0) for one in (low, high))
    assert high_nm / low_nm == pytest.approx(share, rel=1e-3)


@pytest.mark.parametrize("side", [1, -1])
def test_two_wheels_on_the_grass_pull_the_car_and_are_recorded(side):
    plan = scenario(hillside(0))
    coasting, braking = (drive(rolling(plan, 300, 5.7 * side, 50), 0.3, brake=b) for b in (0, 0.7))
    outer, inner = ("left", "right")[::side]
    first = coasting[0]
    assert first[f"surface_front_{outer}"] == first[f"surface_rear_{outer}"] == GRASS
    assert first[f"surface_front_{inner}"] == first["surface_front"] == 0
    assert side * coasting["yaw_rate_radps"][-1] > 0.005  # the grass drags
    assert side * braking["yaw_rate_radps"][-1] < -0.02  # the asphalt brakes harder


@pytest.mark.parametrize("speed_mps", [5, 30, 60, 90])
def test_grass_costs_time_at_any_speed(speed_mps):
    plan = scenario(hillside(0))
    road, grass = (drive(rolling(plan, 200, y_m, speed_mps), 2, throttle=1) for y_m in (0, 9))
    assert grass["vx_mps"][-1] < road["vx_mps"][-1] - 2


def test_a_raised_kerb_shakes_the_wheels_that_are_on_it():
    plan = scenario(hillside(0))
    rows = drive(rolling(plan, 980, -5.2, 25, -0.03), 1.2)
    on_kerb = rows["surface_front_right"] == KERB
    assert 0.1 < on_kerb.mean() < 1
    assert np.ptp(rows["load_front_n"][on_kerb]) > 300
    assert rows["body_roll_rad"].min() < -0.005


def test_bumps_are_seeded():
    def loads_n(seed):
        plan = scenario(
            hillside(0, f"bumps = {{ height_m = 0.005, seed = {seed} }}"), changes=NO_WINGS
        )
        return load_n(drive(rolling(plan, 200, 0, 40), 3))

    assert np.array_equal(loads_n(1), loads_n(1))
    assert np.std(loads_n(1) - loads_n(2)) > 200
    assert loads_n(1).mean() == pytest.approx(MASS_KG * G, rel=0.02)


def test_a_patch_of_ice_is_where_the_file_puts_it_and_the_autopilot_allows_for_a_wet_corner():
    ice = '{ surface = "ice", from_m = 300, to_m = 400, across_m = [0, 6] }'
    wet = '{ surface = "wet", from_m = 900, to_m = 1350 }'
    track = hillside(0, f"patches = [{ice}, {wet}]")
    on, beside = (drive(rolling(scenario(track), 310, y, 30), 0.5, brake=1) for y in (3, -3))
    assert (on["surface_front"] == NUMBERS["ice"]).all()
    assert 30 - on["vx_mps"][-1] < (30 - beside["vx_mps"][-1]) / 3
    laps_s = [
        to_the_end(scenario(one, laps=1, autopilot=True)).cars[0].timing.best_lap_s
        for one in (hillside(0), hillside(0, f"patches = [{wet}]"))
    ]
    assert laps_s[0] + 0.5 < laps_s[1] < laps_s[0] + 8


def test_outsim_has_the_axes_of_live_for_speed():
    """Its heading is 0 along +y, its pitch positive nose up, and its roll left side up."""

    def sent(row):
        sink = OutSim(resolve("127.0.0.1:9", "test"), TelemetrySettings())
        for now_s in (0, 100):  # it eases in from rest
            packet = sink.encode(Update(row, CarInfo(), True, now_s))
        sink.close()
        return np.reshape(struct.unpack("<I12f3i", packet[:64])[1:], (5, 3))

    row = drive(rolling(scenario(hillside(0.2), changes=NO_LOSSES), 300, 0, 40), 1)[-1]
    _, angles, push, velocity, position = sent(row)
    assert angles == pytest.approx([-math.pi / 2, math.atan(0.2), 0], abs=1e-3)
    assert velocity[2] / velocity[0] == pytest.approx(0.2, rel=0.01)
    assert push[2] / push[0] == pytest.approx(0.2, rel=0.05)
    assert position[2] / 65536 == pytest.approx(0.2 * row["x_m"], abs=0.1)
    banked = Scenario(load_car("f2000"), ring(120, banking_deg=20), autopilot=True)
    spin, angles, push, *_ = sent(autopilot_rows(banked, 30)[-1])
    assert angles[2] == pytest.approx(-math.radians(20), abs=0.01)
    assert np.hypot(*spin[:2]) < 0.1 * spin[2]
    assert abs(push[2]) < 0.1 * np.hypot(*push[:2])


def test_the_wheel_has_road_texture_on_a_straight_and_a_level_for_it():
    def roughness(level, speed_mps):
        force = ForceLaw(1.0, ForcePreferences(road=level))
        feel = ForceInput(speed_mps=speed_mps, grain=1.0)
        return np.std([force.update(feel, 0.004) or force.torque_nm for _ in range(2000)][500:])

    assert roughness(0, 60) == roughness(1, 0) == 0
    assert 0.01 < roughness(0.5, 60) < roughness(1, 60) < 0.1


def assert_laps_cleanly(track, car="f2000"):
    plan = Scenario(load_car(car), track, laps=2, autopilot=True)
    driver = to_the_end(plan).cars[0]
    assert (driver.crash.impacts, driver.jumps, driver.timing.laps_done) == (0, 0, 2)
    assert driver.timing.last_lap_s == driver.timing.best_lap_s
    assert 1 < driver.timing.best_lap_s / plan.planner.ideal_lap_s() < 1.12


@pytest.mark.parametrize("car", ["f2000", "saloon"])
def test_our_hilly_circuit_has_its_climb_crest_and_banking_and_is_lapped(car):
    road = circuit("kestrel").road
    assert np.ptp(road["height_m"]) > 60
    assert np.abs(road["bank_tan"]).max() > 0.3
    crest = int(np.argmin(np.diff(road["grade"])))
    eye_m, beyond_m = road["height_m"][[crest - 60, crest + 60]] + [0.8, 0.9]
    assert road["height_m"][crest] > (eye_m + beyond_m) / 2  # it hides a whole car
    assert_laps_cleanly(circuit("kestrel"), car)


@pytest.mark.parametrize("car", ["f2000", "saloon"])
@pytest.mark.parametrize(
    ("name", "heights"),
    [
        ("3d/mount_panorama_bounds_3d.csv", None),
        ("3d/LVMS_2d_centerline_banking.csv", None),
        ("3d/catalunya-3d.csv", None),
        ("tum/Spa.csv", "../measured/f1-2023/Spa.csv"),
    ],
)
def test_real_hills_and_banking_are_lapped(circuits, name, heights, car):
    spec = import_track(
        circuits / name, Choices(heights=heights and circuits / heights, start_m=None)
    ).spec
    assert_laps_cleanly(build_circuit(spec, name), car)
