"""Learns to lap a circuit from nothing, by proximal policy optimisation in NumPy alone.

./run python examples/learn_to_lap.py

It then records a lap of that circuit, and of one that it has never seen.
"""

import argparse
import json
import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to share out

import gymnasium
import numpy as np

import rig
from rig.env import OBSERVATIONS, record_run

CARS, HORIZON, TICKS_PER_STEP = 1024, 32, 80
DISCOUNT, TRACE, CLIP = 0.985, 0.9, 0.2
EPOCHS, BATCH, LEARNING_RATE = 3, 2048, 2e-3
FIRST_SPREAD, LAST_SPREAD = 0.5, 0.12  # of the random part of each action
REWARD_PER_M, CRASH_REWARD = 0.01, -1.0
CRAWL_MPS, CRAWL_REWARD = 5, -0.03  # or it first learns that a parked car never crashes

NAMES = list(OBSERVATIONS)
SPEED = NAMES.index("vx_mps")
# One flat circuit of one width teaches nothing about hills or widths.
IGNORED = "slope", "grade", "bank", "width", "aside_at_140", "aside_at_190", "aside_at_250"
SEEN = [at for at, name in enumerate(NAMES) if not name.startswith(IGNORED)]
TURNS = [at for at, name in enumerate(NAMES) if name.startswith("turn")]


class Network:
    """Two hidden layers, trained by Adam."""

    def __init__(self, random, outputs):
        sizes = len(SEEN) + len(TURNS), 64, 64, outputs
        self.weights = [
            (random.normal(size=(rows, columns)) * scale / rows**0.5).astype(np.float32)
            for rows, columns, scale in zip(sizes, sizes[1:], (1, 1, 0.01))
        ]
        self.biases = [np.zeros(size, np.float32) for size in sizes[1:]]
        self.moments = [np.zeros((2, *one.shape), np.float32) for one in self.weights + self.biases]

    def __call__(self, inputs):
        self.layers = [inputs]
        for weights, biases in zip(self.weights[:-1], self.biases):
            self.layers.append(np.tanh(self.layers[-1] @ weights + biases))
        return self.layers[-1] @ self.weights[-1] + self.biases[-1]

    def climb(self, slope, rate):
        """`slope` is the objective's, against the outputs of the last call."""
        of_weights, of_biases = [], []
        for weights, layer in zip(self.weights[::-1], self.layers[::-1]):
            of_weights.insert(0, layer.T @ slope)
            of_biases.insert(0, slope.sum(axis=0))
            if layer is not self.layers[0]:
                slope = slope @ weights.T * (1 - layer * layer)
        slopes = of_weights + of_biases
        for values, own, (mean, square) in zip(self.weights + self.biases, slopes, self.moments):
            mean += 0.1 * (own - mean)
            square += 0.01 * (own * own - square)
            values += rate * mean / (np.sqrt(square) + 1e-8)


def inputs_of(observation):
    """A corner needs the same braking whichever way it turns."""
    return np.concatenate([observation[..., SEEN], abs(observation[..., TURNS])], axis=-1)


def action_of(output, observation):
    """As a driver does, it turns the wheel less at speed."""
    gearing = 1 / (1 + 5 * observation[..., SPEED] ** 2)
    return np.stack([output[..., 0] * gearing, output[..., 1]], axis=-1)


def collect(cars, observations, actor, spread, random):
    """Drives every car for the horizon. Returns what happened, and the last observations."""
    steps = []
    for _ in range(HORIZON):
        inputs = inputs_of(observations)
        mean = actor(inputs)
        tried = mean + spread * random.standard_normal(mean.shape, np.float32)
        observations, metres, crashed, timed_out, _ = cars.step(action_of(tried, observations))
        rewards = REWARD_PER_M * metres + CRASH_REWARD * crashed
        rewards += CRAWL_REWARD * (metres < CRAWL_MPS * TICKS_PER_STEP / 1000)
        steps.append((inputs, mean, tried, rewards, crashed, crashed | timed_out))
    return [np.array(column) for column in zip(*steps)], observations


def advantages_of(rewards, values, crashed, ended):
    """Generalised advantage estimation. `values` has one more row than the rest."""
    advantages, later = np.zeros(rewards.shape, np.float32), 0
    for step in reversed(range(HORIZON)):
        surprise = rewards[step] + DISCOUNT * values[step + 1] * ~crashed[step] - values[step]
        advantages[step] = later = surprise + DISCOUNT * TRACE * later * ~ended[step]
    return advantages


def improve(actor, critic, samples, spread, rate, random):
    for _ in range(EPOCHS):
        order = random.permutation(len(samples[0]))
        for batch in np.array_split(order, len(order) // BATCH):
            inputs, old_mean, tried, advantage, target = (column[batch] for column in samples)
            error, old_error = (tried - actor(inputs)) / spread, (tried - old_mean) / spread
            ratio = np.exp((old_error**2 - error**2).sum(axis=1) / 2)
            is_free = np.where(advantage > 0, ratio < 1 + CLIP, ratio > 1 - CLIP)
            actor.climb((is_free * np.minimum(ratio, 3) * advantage)[:, None] * error, rate / 2)
            critic.climb(target[:, None] - critic(inputs), rate)


def learn(track, car, rounds, seed):
    """Returns a policy: a function from an observation to an action."""
    cars = gymnasium.make_vec(
        "rig.env:ApexRig-v0",
        num_envs=CARS,
        track=track,
        car=car,
        ticks_per_step=TICKS_PER_STEP,
        episode_s=30,
        threads=2,
    )
    random, began_s = np.random.default_rng(seed), time.perf_counter()
    actor, critic = Network(random, 2), Network(random, 1)
    observations, _ = cars.reset(seed=seed)
    had_ended = np.zeros(CARS, bool)
    for number in range(rounds):
        left = 1 - number / rounds
        spread = LAST_SPREAD + (FIRST_SPREAD - LAST_SPREAD) * left
        happened, observations = collect(cars, observations, actor, spread, random)
        inputs, means, tried, rewards, crashed, ended = happened
        values = critic(np.concatenate([inputs, inputs_of(observations)[None]]))[..., 0]
        advantages = advantages_of(rewards, values, crashed, ended)
        # The step after an episode's end only starts the next, so it teaches nothing.
        real, had_ended = ~np.vstack([had_ended, ended[:-1]]), ended[-1]
        gains = advantages[real]
        samples = inputs[real], means[real], tried[real], (gains - gains.mean()) / gains.std()
        targets = gains + values[:-1][real]
        improve(actor, critic, (*samples, targets), spread, LEARNING_RATE * left, random)
        if number % 25 == 0:
            speed_mps = OBSERVATIONS["vx_mps"] * observations[:, SPEED].mean()
            took_s = time.perf_counter() - began_s
            print(
                f"{took_s:4.0f} s: {speed_mps:.1f} m/s, {crashed.sum()} off the track", flush=True
            )
    cars.close()
    return lambda observation: action_of(actor(inputs_of(observation)), observation)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--track", default="highmoor")
    parser.add_argument("--unseen", nargs="*", default=["kestrel"], help="circuits to try it on")
    parser.add_argument("--car", default="f2000")
    parser.add_argument("--rounds", type=int, default=350)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    policy = learn(given.track, given.car, given.rounds, given.seed)
    for track in (given.track, *given.unseen):
        run = record_run(policy, track=track, car=given.car, ticks_per_step=TICKS_PER_STEP)
        laps = [{"time_s": lap["time_s"], "valid": lap["valid"]} for lap in run["laps"]]
        driven = rig.read_run(run["run"], "distance_m", "lap_valid")
        off_m = driven["distance_m"][driven["lap_valid"] == 0]
        first_m = round(float(off_m[0])) if len(off_m) else None
        print(json.dumps({"track": track, "laps": laps, "left_at_m": first_m, "run": run["run"]}))


if __name__ == "__main__":
    main()
