"""Tunes a traction controller's gains: a thousand launches at once, each with gains of its own.

./run python examples/tune_traction.py

The controller sees noisy wheel speeds, acts 10 ms late, and must suit tyres of any grip.
"""

import gymnasium
import numpy as np

import rig
from rig.env import OBSERVATIONS

TRIES, LAUNCHES_EACH, ROUNDS, KEPT = 64, 16, 8, 8
TICKS_PER_STEP, LAUNCH_S = 5, 3.0
GAINS = "target slip", "proportional", "integral"


def read(observations, name):
    return observations[:, list(OBSERVATIONS).index(name)] * OBSERVATIONS[name]


def launch(cars, gains, seed):
    """How far each try gets from rest, on average. `gains` has a row for each try."""
    target, proportional, integral = np.repeat(gains, LAUNCHES_EACH, axis=0).T
    start = {"distance_m": 1, "left_m": 0, "heading_error_rad": 0, "speed_mps": 0}
    observations, _ = cars.reset(seed=seed, options=start)
    held_back, covered_m, on_track = 0.0, 0.0, True
    for _ in range(round(LAUNCH_S * 1000 / TICKS_PER_STEP)):
        too_much = read(observations, "wheel_slip_rear") - target
        held_back = np.clip(held_back + integral * too_much * TICKS_PER_STEP / 1000, 0, 1)
        throttle = np.clip(1 - proportional * too_much - held_back, 0, 1)
        steering = -read(observations, "heading_error_rad")
        observations, metres, crashed, *_ = cars.step(np.column_stack([steering, throttle]))
        covered_m, on_track = covered_m + metres * on_track, on_track & ~crashed
    return covered_m.reshape(TRIES, LAUNCHES_EACH).mean(axis=1)


def main():
    cars = gymnasium.make_vec(
        "rig.env:ApexRig-v0",
        num_envs=TRIES * LAUNCHES_EACH,
        car=rig.load_car("f2000", {"aids.traction_control": False}),
        vary={"tyres.rear.friction": (1.2, 1.6)},
        ticks_per_step=TICKS_PER_STEP,
        action_delay_ms=10,
        sensor_noise=0.5,
    )
    # The cross-entropy method, on the gains' logarithms
    random, middle, spread = np.random.default_rng(0), np.log([0.2, 0.5, 2.0]), np.ones(3)
    for number in range(ROUNDS):
        tries = random.normal(middle, spread, (TRIES, len(GAINS)))
        best = tries[launch(cars, np.exp(tries), number).argsort()[-KEPT:]]
        middle, spread = best.mean(axis=0), best.std(axis=0) + 0.05
    for name, gain in zip(GAINS, np.exp(middle)):
        print(f"{name}: {gain:.3g}")
    for name, gains in (("no control", np.zeros(3)), ("tuned", np.exp(middle))):
        covered_m = launch(cars, np.tile(gains, (TRIES, 1)), ROUNDS).mean()
        print(f"{name}: {covered_m:.2f} m in {LAUNCH_S:g} s")


if __name__ == "__main__":
    main()
