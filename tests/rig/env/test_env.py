import itertools
import json
import math
import runpy
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rig as api
from rig.env import OBSERVATIONS, record_run
from rig.link.signals import NOISE
from tests.support import KART_TRACK, ROOT, write

NAME = "rig.env:ApexRig-v0"
ON_THE_LINE = {"distance_m": 0, "left_m": 0, "heading_error_rad": 0}
ROUGH_TRACK = """format = 2
name = "Rough"
width_m = 12
kerb_height_m = 0.04
scenery.automatic = false
bumps.height_m = 0.01
segments = [
    { straight_m = 100 }, { radius_m = 30, left_deg = 180 },
    { straight_m = 100 }, { radius_m = 30, left_deg = 180 },
]
drs_zones = [{ from_m = 5, to_m = 90 }]
patches = [{ from_m = 20, to_m = 70, across_m = [0, 6], surface = "wet" }]
"""


def read(observations, name):
    return observations[..., list(OBSERVATIONS).index(name)] * OBSERVATIONS[name]


def follow(observations, speed_mps=15):
    steering = 1.6 * read(observations, "aside_at_10")
    pedal = 0.2 * (speed_mps - read(observations, "vx_mps"))
    return np.stack([steering, pedal], axis=-1).clip(-1, 1).astype(float)


@pytest.mark.parametrize(
    "settings",
    [{}, {"vary": {"chassis.mass_kg": (550, 700)}, "sensor_noise": 1, "action_delay_ms": 30}],
)
def test_gymnasiums_checker_passes_without_a_warning(kart, settings):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(NAME, track=kart, render_mode="rgb_array", **settings).unwrapped)


def test_a_seed_repeats_whatever_the_threads(kart):
    def run(seed, threads):
        settings = {"vary": {"tyres.rear.friction": (1.5, 2)}, "sensor_noise": 1, "episode_s": 1.5}
        cars = gymnasium.make_vec(NAME, 300, track=kart, threads=threads, **settings)
        cars.action_space.seed(0)
        made = [cars.reset(seed=seed)[0]]
        for _ in range(120):
            made += cars.step(cars.action_space.sample() + np.array([0, 0.8]))[:4]
        cars.close()
        assert cars.observation_space.contains(made[-4])
        assert np.any(made[3::4])
        assert np.any(made[4::4])
        return b"".join(array.tobytes() for array in made)

    assert run(1, 1) == run(1, 2) == run(1, 7) != run(2, 1)


@pytest.mark.parametrize(
    ("track", "name", "changes"),
    [
        ("highmoor", "f2000", {}),
        ("kestrel", "f2000", {}),
        ("rough", "saloon", {}),
        ("rough", "f2023", {"aero.drs.automatic": True}),
        ("kestrel", "fs-electric", {}),
    ],
)
def test_a_lane_is_a_simulation_to_the_last_bit(track, name, changes):
    """They weave over kerbs and patches until they leave the track."""
    track = api.load_track(write("rough.toml", ROUGH_TRACK) if track == "rough" else track)
    car, count, random = api.load_car(name, changes), 70, np.random.default_rng(0)
    start = {
        "distance_m": random.uniform(0, track.length_m, count),
        "left_m": random.uniform(-5, 5, count),
        "heading_error_rad": random.uniform(-0.1, 0.1, count),
        "speed_mps": random.uniform(-3, 25, count),
    }
    cars = gymnasium.make_vec(NAME, count, track=track, car=car)
    observations, _ = cars.reset(seed=0, options=start)
    steps = []
    for step in range(200):
        weave = 0.4 * np.sin(step / 15 + np.arange(count))
        actions = (follow(observations, 25) + weave[:, None]).clip(-1, 1)
        observations, _, ended, _, infos = cars.step(actions)
        steps.append((actions, ended, infos))

    simulation, seen = api.Simulation(car, track), set()
    lock_rad = math.radians(car["chassis.steering_lock_deg"])
    for lane in range(count):
        simulation.reset(**{key: values[lane] for key, values in start.items()})
        for actions, ended, infos in steps:
            steering, pedal = actions[lane]
            now = simulation.step(steering * lock_rad, max(pedal, 0), max(-pedal, 0), ticks=20)
            if now["impacts"]:
                assert ended[lane]
                break
            snapshot, after = simulation.snapshot(), simulation.step()
            simulation.restore(snapshot)
            assert (after["x_m"], after["y_m"]) == (infos["x_m"][lane], infos["y_m"][lane])
            seen |= {now["surface_front_left"], "drs" * now["drs"]}
            assert now["lap"] or ended[lane] == (not now["lap_valid"])
            if ended[lane]:
                break
    assert {0, 1, 2} <= seen  # asphalt, kerb and grass
    assert ("drs" in seen) == bool(changes)


def test_each_lane_drives_the_car_that_was_drawn_for_it():
    vary = {"chassis.mass_kg": (500, 800), "engine.redline_rpm": (15_000, 18_000)}
    cars = gymnasium.make_vec(NAME, 20, track="oval", vary=vary, ticks_per_step=1000)
    _, drawn = cars.reset(seed=3, options=ON_THE_LINE | {"speed_mps": 20})
    infos = cars.step(np.tile([0, 1], (20, 1)))[4]
    assert np.ptp(drawn["chassis.mass_kg"]) > 250
    for lane in (0, 19):
        car = api.load_car("f2000", {key: drawn[key][lane] for key in vary})
        simulation = api.Simulation(car, api.load_track("oval"), speed_mps=20, **ON_THE_LINE)
        assert simulation.step(0, 1, ticks=1001)["x_m"] == pytest.approx(infos["x_m"][lane], 1e-12)


def test_observations_and_rewards_on_a_circle_are_its_closed_forms():
    ring = "name = 'Ring'\nwidth_m = 12\nsegments = [{ radius_m = 100, left_deg = 360 }]\n"
    env = gymnasium.make(NAME, track=write("ring.toml", ring))
    seen, _ = env.reset(seed=0, options=ON_THE_LINE | {"distance_m": -3, "speed_mps": 20})
    for before_m, ahead_m in itertools.pairwise((0, 5, 10, 20, 35, 50, 75, 100, 140, 190, 250)):
        aside_m = 100 * (1 - math.cos(ahead_m / 100))
        assert read(seen, f"aside_at_{ahead_m}") == pytest.approx(aside_m / ahead_m, rel=0.01)
        assert read(seen, f"turn_rad_at_{ahead_m}") == pytest.approx(
            (ahead_m - before_m) / 100, 0.01
        )
        assert read(seen, f"width_m_at_{ahead_m}") == pytest.approx(12)
    total_m = 0
    for _ in range(400):
        seen, reward, *_, info = env.step(follow(seen, 20))
        total_m += reward
    assert total_m == pytest.approx(info["distance_m"] + 3, abs=1e-3)
    speed_mps = read(seen, "vx_mps")
    assert read(seen, "yaw_rate_radps") == pytest.approx(speed_mps / 100, rel=0.03)
    assert read(seen, "ay_mps2") == pytest.approx(speed_mps**2 / 100, rel=0.03)
    assert read(seen, "to_left_edge_m") == pytest.approx(6 - info["left_m"], abs=1e-4)


def test_an_episode_ends_and_starts_again_as_gymnasiums_own_vector_does(kart):
    cars = gymnasium.make_vec(NAME, 2, track=kart, max_episode_steps=100)
    cars = gymnasium.wrappers.vector.RecordEpisodeStatistics(cars)
    cars.reset(seed=0, options=ON_THE_LINE | {"speed_mps": [40, 0]})
    steps = [cars.step(np.zeros((2, 2))) for _ in range(101)]
    off = next(number for number, step in enumerate(steps) if step[2][0])
    assert 8.5 < -steps[off][4]["left_m"][0] < 11  # the edge, the kerb, and the whole car
    assert [step[3][1] for step in steps].index(True) == 99
    assert steps[99][4]["episode"]["l"][1] == 100
    for lane, (_, reward, ended, timed_out, infos) in enumerate((steps[off + 1], steps[100])):
        assert not any((reward[lane], ended[lane], timed_out[lane], infos["time_s"][lane]))
        assert abs(infos["left_m"][lane]) < 7


def test_a_wall_within_the_cars_reach_ends_an_episode():
    street = write("street.toml", KART_TRACK.replace("automatic = false", "theme = 'street'"))
    env, start = gymnasium.make(NAME, track=street), ON_THE_LINE | {"heading_error_rad": -0.5}
    env.reset(seed=0, options=start | {"speed_mps": 10})
    steps = next(number for number in range(1, 500) if env.step(np.array([0, 0.1]))[2])
    simulation = api.Simulation(api.load_car(), api.load_track(street), speed_mps=10, **start)
    assert not simulation.step(0, 0.1, ticks=20 * steps - 20)["impacts"]
    assert simulation.step(ticks=21)["impacts"]


@pytest.mark.parametrize("delay_ms", [7, 20, 53])
def test_an_action_arrives_as_late_as_was_asked(kart, delay_ms):
    env, start = gymnasium.make(NAME, track=kart, action_delay_ms=delay_ms), {"speed_mps": 10}
    pedals = np.random.default_rng(0).uniform(size=20)
    for _ in range(2):  # nothing is left over from the episode before
        env.reset(seed=0, options=ON_THE_LINE | start)
        x_m = [env.step([0, pedal])[4]["x_m"] for pedal in pedals][-1]
    simulation = api.Simulation(api.load_car(), api.load_track(kart), **ON_THE_LINE, **start)
    for throttle in np.append(np.zeros(delay_ms), pedals.repeat(20))[:401]:
        now = simulation.step(throttle=throttle)
    assert now["x_m"] == x_m


def test_noise_is_the_links_and_reaches_only_the_observations(kart):
    cars = gymnasium.make_vec(NAME, 4000, track=kart, sensor_noise=2)
    seen, infos = cars.reset(seed=0, options=ON_THE_LINE | {"speed_mps": 10})
    for name in ("vx_mps", "yaw_rate_radps", "ay_mps2", "heading_error_rad"):
        assert read(seen, name).std() == pytest.approx(2 * getattr(NOISE, name), rel=0.05)
    assert abs(np.corrcoef(read(seen, "vx_mps"), read(seen, "vy_mps"))[0, 1]) < 0.05
    assert set(infos["vx_mps"]) == {10}


def test_the_picture_shows_the_road_on_the_side_where_it_is(kart):
    cars = gymnasium.make_vec(NAME, 2, track=kart, render_mode="rgb_array")
    cars.reset(seed=0, options=ON_THE_LINE | {"left_m": [6, -6]})
    for frame, (road_x, grass_x) in zip(cars.render(), ((230, 170), (170, 230)), strict=True):
        car, road, grass = (frame[300, x].astype(int) for x in (200, road_x, grass_x))
        assert car[0] > 200
        assert np.ptp(road) < 12
        assert grass[1] > grass[0] + 20


def test_a_policy_drives_an_ordinary_run_and_sees_what_a_lane_does(rig, kart):
    seen = []
    run = record_run(lambda now: seen.append(now) or follow(now), track=kart, laps=2, out="run")
    assert [lap["valid"] for lap in run["laps"]] == [True, True]
    assert rig("replay", "run", "--verify", "--json").json["verified"]
    rig("compare", "run", rig("lap", "--track", kart, "--json").json["run"])

    first, env = api.read_run("run", "distance_m", "left_m"), gymnasium.make(NAME, track=kart)
    start = {name: values[0] for name, values in first.items()}
    now, _ = env.reset(seed=0, options=ON_THE_LINE | start | {"speed_mps": 0})
    for recorded in seen[:300]:
        assert now == pytest.approx(recorded, abs=2e-3)
        now = env.step(follow(now))[0]


def test_a_policy_that_goes_nowhere_ends_its_run(kart, capsys):
    assert record_run(lambda _: (0, -1), track=kart, ticks_per_step=500)["steps"] == 20_500
    assert "no further" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ticks_per_step": 0}, "ticks_per_step"),
        ({"sensor_noise": math.nan}, "sensor_noise"),
        ({"thread": 2}, "Did you mean 'threads'"),
        ({"car": 5}, "not a Car"),
        ({"vary": {"chassis.mass": (1, 2)}}, "mass_kg"),
        ({"vary": {"chassis.mass_kg": (-100, 700)}}, "will not do"),
        ({"vary": {"chassis.mass_kg": 700}}, "not a range"),
    ],
)
def test_bad_settings_are_named(kart, settings, words):
    with pytest.raises(api.InputError, match=words):
        gymnasium.make_vec(NAME, 2, track=kart, **settings)


def test_bad_calls_are_named(kart):
    cars = gymnasium.make_vec(NAME, 2, track=kart)
    for call, words in (
        (lambda: cars.step(np.zeros((2, 2))), "before reset"),
        (lambda: cars.step(np.zeros(2)), "shape"),
        (lambda: cars.step([[0, 0], [math.nan, 0]]), "not finite"),
        (lambda: cars.reset(options={"speed": 1}), "speed_mps"),
        (lambda: cars.reset(options={"speed_mps": [1, 2, 3]}), "one for each car"),
        (lambda: cars.reset(options={"left_m": [0, math.nan]}), "left_m"),
    ):
        with pytest.raises(api.InputError, match=words):
            call()


@pytest.mark.slow
def test_the_learning_example_soon_gets_round_a_short_lap(start, kart):
    """The `learning` benchmark runs it in full."""
    script = [sys.executable, ROOT / "examples" / "learn_to_lap.py"]
    learner = start("--track", kart, "--rounds", 30, "--unseen", command=script)
    learner.finish()
    (lap,) = json.loads(learner.out.splitlines()[-1])["laps"]
    assert lap["valid"]
    assert lap["time_s"] < 20


def test_the_tuning_example_finds_the_tyres_peak_slip(capsys):
    example = runpy.run_path(ROOT / "examples" / "tune_traction.py")
    example["main"].__globals__.update(LAUNCHES_EACH=2, ROUNDS=6)
    example["main"]()
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    peak = api.load_car()["tyres.rear.peak_slip_ratio"]
    assert float(printed["target slip"]) == pytest.approx(peak, rel=0.4)
    tuned_m, bare_m = (float(printed[name].split()[0]) for name in ("tuned", "no control"))
    assert tuned_m > 1.1 * bare_m


def test_a_four_wheeled_cars_parts_vary_and_its_slips_are_each_axles_mean():
    vary = {
        "suspension.front_anti_roll_nm_per_rad": (0, 40_000),
        "geometry.rear.toe_in_deg": (-0.5, 0.5),
        "geometry.front.camber_deg": (-3, 0),
        "differential.rear.preload_nm": (0, 200),
        "actuators.steering_lag_s": (0.01, 0.2),
    }
    cars = gymnasium.make_vec(NAME, 3, track="oval", car="f2023", vary=vary, ticks_per_step=500)
    _, drawn = cars.reset(seed=3, options=ON_THE_LINE | {"speed_mps": 20})
    seen, *_, infos = cars.step(np.tile([0.05, 0.5], (3, 1)))
    for lane in range(3):
        car = api.load_car("f2023", {key: drawn[key][lane] for key in vary})
        simulation = api.Simulation(car, api.load_track("oval"), speed_mps=20, **ON_THE_LINE)
        now = simulation.step(0.05 * math.radians(car["chassis.steering_lock_deg"]), 0.5, ticks=501)
        assert now["yaw_rad"] == pytest.approx(infos["yaw_rad"][lane], abs=1e-6)
        tread_mps = (now["wheel_speed_rear_left_mps"] + now["wheel_speed_rear_right_mps"]) / 2
        slip = tread_mps / now["vx_mps"] - 1
        assert read(seen[lane], "wheel_slip_rear") == pytest.approx(slip, abs=1e-5)
    assert np.ptp(infos["yaw_rad"]) > 1e-3
