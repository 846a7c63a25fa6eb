"""Single wheels, differentials, motors, geometry and actuators, against closed forms."""

import math
import re

import numpy as np
import pytest

from rig.base.errors import InputError
from rig.bench.caveats import caveats
from rig.world.car import _notice_once, load_car
from tests.vehicle.proving_ground import NO_AIDS, drive, model, steady_corner
from vehicle.model import build_model
from vehicle.per_wheel import WHEELS

G, MASS_KG, AHEAD_M, BEHIND_M, HEIGHT_M, TRACK_M, RADIUS_M = 9.81, 1280, 1.02, 1.6, 0.53, 1.53, 0.31
WHEELBASE_M = AHEAD_M + BEHIND_M
BARE = {"aero.air_density_kgpm3": 0, "aids.stability_control": False, "tyres.rolling_resistance": 0}
COASTING = {"engine.braking_nm_per_rps": 0}


def hatch(**changes):
    """Each `__` in a key is a dot."""
    return model("hatch", BARE | {key.replace("__", "."): to for key, to in changes.items()})


def treads_mps(state):
    axles = state["front"], state["rear"]
    return [RADIUS_M * axle[side]["spin_radps"] for axle in axles for side in ("left", "right")]


def test_each_wheel_rolls_at_the_speed_of_its_own_circle():
    trace = drive(hatch(engine__braking_nm_per_rps=0), 3, 2.5, steer_rad=0.5, clutch=1)
    rear_m = WHEELBASE_M / math.tan(0.5) + np.array([-TRACK_M, TRACK_M]) / 2
    radii_m = [*np.hypot(rear_m, WHEELBASE_M), *rear_m]
    assert treads_mps(trace.states[-1]) == pytest.approx(
        trace("yaw_rate_radps")[-1] * np.array(radii_m), rel=0.02
    )


def test_parallel_steering_scrubs_in_a_tight_turn_where_ackermann_does_not():
    ideal, parallel = (
        drive(hatch(geometry__ackermann=share), 2, 2.5, steer_rad=0.5, clutch=1) for share in (1, 0)
    )
    assert parallel.readings["ax_mps2"][-1] + 0.1 < ideal.readings["ax_mps2"][-1]


def test_a_car_coasts_straight_with_ice_on_one_side():
    trace = drive(model("hatch", {"aids.stability_control": False}), 3, 22.0, grip=(0.1, 1))
    assert np.abs(trace("y_m")).max() < 0.02


def test_an_open_differential_launches_on_split_grip_with_twice_the_weak_wheels_force():
    def launch(kind):
        return drive(hatch(differential__front__kind=kind), 2, 3.0, throttle=1, grip=(0.1, 1))

    last, locked = launch("open").readings[-1], launch("locked").readings[-1]
    load_n = last.front.left.load_n
    most_n = 0.1 * 1.14 * load_n * (load_n / 3500) ** -0.14
    assert last.front.forward_n == pytest.approx(2 * most_n, rel=0.02)
    assert locked.ax_mps2 > 3 * last.ax_mps2


@pytest.mark.parametrize(("preload_nm", "share"), [(150, 0), (0, 0.4), (80, 0.3)])
def test_a_limited_slip_differential_holds_its_locking_torque(preload_nm, share):
    car = hatch(
        differential__front={
            "kind": "limited-slip",
            "preload_nm": preload_nm,
            "drive_locking": share,
        }
    )
    trace = drive(car, 2, 3.0, throttle=1, grip=(0.1, 1))
    front, gains_mps2 = (
        trace.readings[-1].front,
        np.subtract(*map(treads_mps, trace.states[:-3:-1])) / 0.001,
    )
    left_nm, right_nm = (
        RADIUS_M * np.array([front.left.forward_n, front.right.forward_n])
        + 1.1 * gains_mps2[:2] / RADIUS_M
    )
    assert right_nm - left_nm == pytest.approx(preload_nm + share * (left_nm + right_nm), rel=0.005)


def test_a_limited_slip_differential_locks_by_its_other_ramp_on_the_overrun():
    def apart_share(coast_locking):
        differential = {"kind": "limited-slip", "coast_locking": coast_locking}
        car = hatch(differential__front=differential, tyres__front__wheel_inertia_kgm2=1.2)
        front = drive(car, 1, 11.0, steer_rad=0.12).readings[-1].front
        return (front.right.forward_n - front.left.forward_n) / front.forward_n

    assert apart_share(0.3) - apart_share(0) == pytest.approx(0.3, rel=0.1)


def test_a_locked_axle_turns_as_one_and_understeers_in_a_slow_corner():
    free, locked = (
        drive(hatch(differential__rear__kind=kind), 2, 6.0, steer_rad=0.3, clutch=1)
        for kind in ("open", "locked")
    )
    assert np.ptp(treads_mps(locked.states[-1])[2:]) < 1e-9
    turning = [trace("yaw_rate_radps")[-1] / trace("vx_mps")[-1] for trace in (free, locked)]
    assert turning[1] < 0.95 * turning[0]


def test_a_locked_centre_differential_uses_the_grip_of_both_axles():
    def launch(kind):
        car = hatch(
            gearbox__drive="all", gearbox__front_torque_share=0.2, differential__centre__kind=kind
        )
        return drive(car, 2, 3.0, throttle=1, grip=0.2).readings[-1]

    opened, locked = launch("open"), launch("locked")
    assert opened.front.forward_n / opened.rear.forward_n == pytest.approx(0.25, abs=0.02)
    assert locked.ax_mps2 == pytest.approx(0.2 * 1.14 * G, rel=0.03)


@pytest.mark.parametrize(
    ("wheel", "arm_m"), [("front_left", TRACK_M / 2), ("rear_right", -TRACK_M / 2)]
)
def test_one_brake_yaws_the_car_by_its_force_and_half_the_track(wheel, arm_m):
    """A body too heavy to turn shows the moment alone, before the tyres answer it."""
    car = hatch(chassis__yaw_inertia_kgm2=1e6, brakes__cold_friction=1)
    trace = drive(car, 0.5, 20.0, clutch=1, **{f"brake_{wheel}": 0.2})
    force_n = 0.2 * 17_000 / 2 * (0.8 if "front" in wheel else 0.2)
    yaw_nm = 1e6 * np.diff(trace("yaw_rate_radps"))[-1] / 0.001
    assert yaw_nm == pytest.approx(force_n * arm_m, rel=0.02)
    heat_c = [
        trace.states[-1][axle][side]["disc_temp_c"]
        for axle in ("front", "rear")
        for side in ("left", "right")
    ]
    assert np.argmax(heat_c) == (0 if "front" in wheel else 3)


def test_one_brake_turns_a_bicycle_too():
    left, right = (
        drive(model("saloon"), 1, 20.0, **{f"brake_front_{side}": 0.3})
        for side in ("left", "right")
    )
    assert left("yaw_rad")[-1] == -right("yaw_rad")[-1] > 0.02


def test_abs_holds_each_wheel_at_its_own_limit():
    front = (
        drive(hatch(chassis__yaw_inertia_kgm2=1e6), 0.8, 25.0, brake=1, grip=(0.2, 1))
        .readings[-1]
        .front
    )
    assert front.right.forward_n / front.left.forward_n == pytest.approx(5, rel=0.05)
    assert [front.left.slip.ratio, front.right.slip.ratio] == pytest.approx(
        [-0.12, -0.12], rel=0.05
    )


@pytest.mark.parametrize("is_sprung", [True, False])
def test_load_moves_through_the_roll_centres_and_then_by_roll_stiffness(is_sprung):
    centres = {"geometry.front.roll_centre_m": 0.05, "geometry.rear.roll_centre_m": 0.25}
    spec = (
        load_car("hatch", BARE | centres)
        if is_sprung
        else load_car("saloon", centres | {"chassis.track_width_m": TRACK_M})
    )
    chassis, last = spec.chassis, steady_corner(build_model(spec), 20, 4)[0].readings[-1]
    front_kg = chassis.mass_kg * chassis.cg_to_rear_m / chassis.wheelbase_m
    linked = np.array([front_kg * 0.05, (chassis.mass_kg - front_kg) * 0.25])
    stiffness = (
        np.array([29_000, 23_000]) * TRACK_M**2 / 2 + [20_400, 17_600] if is_sprung else np.ones(2)
    )
    rolled = (chassis.mass_kg * chassis.cg_height_m - linked.sum()) * stiffness / stiffness.sum()
    assert [last.front.to_right_n, last.rear.to_right_n] == pytest.approx(
        (linked + rolled) * last.ay_mps2 / TRACK_M, rel=0.005
    )


@pytest.mark.parametrize(
    ("change", "understeers"),
    [
        ({"suspension__front_spring_n_per_m": 116_000}, True),
        ({"suspension__rear_anti_roll_nm_per_rad": 50_000}, False),
        ({"geometry__rear__toe_per_roll": 0.1}, True),
        ({"geometry__front__toe_per_roll": 0.1}, False),
        ({"geometry__front__camber_per_roll": 1}, True),
        ({"geometry__front__camber_deg": -3}, False),
        ({"geometry__rear__toe_in_deg": 0.4}, True),
    ],
)
def test_each_change_of_suspension_moves_the_balance_as_it_does_on_a_real_car(change, understeers):
    more_rad = steady_corner(hatch(**change), 22, 6.5)[1] - steady_corner(hatch(), 22, 6.5)[1]
    assert (more_rad if understeers else -more_rad) > 5e-4


def test_the_stiffness_of_both_bars_together_scales_each():
    halves = {"front_anti_roll_nm_per_rad": 10_200, "rear_anti_roll_nm_per_rad": 8800}
    apart = hatch(**{f"suspension__{key}": value for key, value in halves.items()})
    assert hatch(suspension__anti_roll_nm_per_rad=19_000) == apart


def test_toe_drags_by_the_cornering_stiffness_and_the_square_of_its_angle():
    trace = drive(
        hatch(geometry__rear__toe_in_deg=0.2, tyres__rear__reference_load_n=4888.5),
        1,
        20.0,
        clutch=1,
    )
    drag_n = -trace.readings["ax_mps2"][-1] * (MASS_KG + 4.2 / RADIUS_M**2)
    assert drag_n == pytest.approx(150_000 * math.radians(0.2) ** 2, rel=0.02)
    assert not trace("y_m").any()


def test_downforce_and_its_balance_follow_the_ride_heights():
    table = [
        [front_m, rear_m, 1 + 4 * (0.05 - front_m), 0.5 * (rear_m - 0.08)]
        for front_m in (0.01, 0.06)
        for rear_m in (0.02, 0.1)
    ]
    heights = {"suspension.front_ride_height_m": 0.05, "suspension.rear_ride_height_m": 0.08}
    car = model("f2023", heights | {"aero.ride_height_table": table, "chassis.cg_height_m": 0})
    trace = drive(car, 2, 60.0, throttle=0.35)
    body, last = trace.states[-1]["attitude"], trace.readings[-1]
    front_m = 0.05 + body["heave_m"] - 1.96 * body["pitch_rad"]
    rear_m = 0.08 + body["heave_m"] + 1.64 * body["pitch_rad"]
    usual_n = np.array(car.aero[1:]) * trace("vx_mps")[-1] ** 2
    moved_n = usual_n.sum() * 0.5 * (rear_m - 0.08) * np.array([1, -1])
    static_n = [car.front.capabilities.static_load_n, car.rear.capabilities.static_load_n]
    assert front_m < 0.04
    assert np.subtract([last.front.load_n, last.rear.load_n], static_n) == pytest.approx(
        (1 + 4 * (0.05 - front_m)) * (usual_n + moved_n), rel=0.005
    )


def test_each_motor_drives_its_own_wheel():
    car = model(
        "fs-electric",
        BARE | COASTING | {"engine.torque_vectoring": 0, "chassis.yaw_inertia_kgm2": 1e6},
    )
    last = drive(car, 0.3, 10.0, motor_rear_left=0.2, motor_rear_right=-0.2).readings[-1]
    wheel_n = 0.2 * 84 * 0.72 / 2 * 13 / 0.205
    assert [last.rear.left.forward_n, last.rear.right.forward_n] == pytest.approx(
        [0.96 * wheel_n, -wheel_n], rel=0.02
    )
    assert abs(last.front.forward_n) < 0.01 * wheel_n


def test_four_motors_give_a_spinning_wheels_power_to_the_others():
    changes = BARE | {"engine.power_limit_kw": 25}
    last = drive(model("fs-electric", changes), 0.5, 20.0, throttle=1, grip=(0.1, 1)).readings[-1]
    assert last.power_w == pytest.approx(25_000 / 0.9, rel=0.01)


@pytest.mark.parametrize("regeneration_kw", [0, 10])
def test_four_motors_brake_no_harder_than_the_battery_can_take(regeneration_kw):
    car = model("fs-electric", BARE | COASTING | {"engine.regeneration_kw": regeneration_kw})
    trace = drive(car, 0.3, 25.0, **{f"motor_{wheel}": -1 for wheel in WHEELS})
    last = trace.readings[-1]
    shaft_w = last.engine_torque_nm * trace.states["engine_radps"][-1]
    assert [shaft_w, last.power_w] == pytest.approx(
        np.array([-1000, -900]) * regeneration_kw, rel=0.01, abs=1
    )


def test_a_lag_reaches_all_but_an_eth_in_its_time_and_a_limit_holds_the_rate():
    lags = {"steering_lag_s": 0.1, "brake_lag_s": 0.1, "torque_lag_s": 0.1}
    rates = {"steering_rate_deg_per_s": 10, "brake_rate_per_s": 2, "torque_rate_nm_per_s": 500}
    inputs = {"steer_rad": 0.05, "brake": 0.4, "throttle": 0.8}
    at_once, lagging, limited = (
        drive(
            model("hatch", {"actuators": one, "aids.stability_control": False}), 0.1, 30.0, **inputs
        ).states["actuated"][-1]
        for one in ({}, lags, rates)
    )

    def reached(now):
        return np.array([now["steer_rad"], now["brakes_nm"]["front_left"], now["engine_nm"]])

    assert reached(lagging) == pytest.approx(reached(at_once) * (1 - 1 / math.e), rel=0.02)
    assert reached(limited) == pytest.approx([math.radians(1), 0.2 * 17_000 * 0.4 * RADIUS_M, 50])


@pytest.mark.parametrize("kind", ["open", "locked", "limited-slip"])
@pytest.mark.parametrize("aids", [{}, NO_AIDS], ids=["aids", "no aids"])
def test_left_mirrors_right(kind, aids):
    changes = {f"differential.{place}.kind": kind for place in ("front", "rear", "centre")}
    geometry = {"toe_in_deg": 0.2, "toe_per_roll": 0.05, "camber_deg": -2, "camber_per_roll": 0.6}
    car = model("hatch", aids | changes | {"gearbox.drive": "all", "geometry.front": geometry})
    pedals = {"throttle": lambda t: t < 2, "brake": lambda t: t > 2.5}
    left = drive(car, 3, 12.0, steer_rad=0.1, grip=(0.4, 1), brake_rear_left=0.1, **pedals)
    right = drive(car, 3, 12.0, steer_rad=-0.1, grip=(1, 0.4), brake_rear_right=0.1, **pedals)
    assert right("y_m") == pytest.approx(-left("y_m"), abs=1e-6)


@pytest.mark.parametrize(
    "changes",
    [{"differential.rear.kind": "locked"}, {"geometry.front.toe_in_deg": 1}],
)
def test_a_bicycle_refuses_what_only_four_wheels_can_do(changes):
    with pytest.raises(InputError, match="track_width_m"):
        load_car("f2000", changes)


@pytest.mark.parametrize(
    ("car", "changes", "message"),
    [
        ("hatch", {"suspension.front_spring_n_per_m": 29}, "would sink 132.2 m.*N/mm"),
        ("f2023", {"suspension.rear_spring_n_per_m": 190}, "rear_spring_n_per_m: 190 is so soft"),
        ("hatch", {"suspension.front_damper_ns_per_m": 2.5}, "2.5 is so weak.*N·s/mm"),
        ("f2023", {"suspension.rear_damper_ns_per_m": 14}, "rear_damper_ns_per_m: 14 is so weak"),
        ("hatch", {"aero.ride_height_table": [[0.02, 0.05, 1]]}, "has too few items"),
        ("saloon", {"differential.rear.kind": "locked"}, "kind: needs chassis.track_width_m"),
    ],
)
def test_a_slip_of_the_pen_is_named(car, changes, message):
    with pytest.raises(InputError, match=message):
        load_car(car, changes)


@pytest.mark.parametrize("key", ["front_anti_roll_nm_per_rad", "anti_roll_nm_per_rad"])
def test_a_bar_that_was_typed_for_each_degree_is_queried(capsys, key):
    for nm_per_rad in (0, 20_400):
        load_car("hatch", {f"suspension.{key}": nm_per_rad})
    assert not capsys.readouterr().err
    _notice_once.cache_clear()
    load_car("hatch", {f"suspension.{key}": math.radians(20_400)})
    assert re.match(f"suspension.{key} .* N·m/deg", capsys.readouterr().err)
    swept = load_car("hatch", {f"suspension.{key}": 400})
    assert "N·m/deg" in caveats(swept, [], [f"suspension.{key}"])[0]
