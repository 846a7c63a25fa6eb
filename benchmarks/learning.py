"""The Gymnasium environment and `Simulation`, beside CommonRoad and highway-env."""

import json
import resource
import sys
import time

import gymnasium
import numpy as np

import rig
from benchmarks.figures import Figure, in_pairs, timed
from benchmarks.stepping import commonroad_ns
from rig.env import OBSERVATIONS
from tests.support import ROOT, Process

CARS, TICKS = 2048, 20
ASIDE, SPEED = (list(OBSERVATIONS).index(name) for name in ("aside_at_10", "vx_mps"))


class Traffic:
    """Cars that follow the road too quickly, so that they use the kerbs, go off and start again."""

    def __init__(self, track, car="f2000"):
        self._cars = gymnasium.make_vec("rig.env:ApexRig-v0", CARS, track=track, car=car)
        self._seen, _ = self._cars.reset(seed=0)
        self.steps = self.ends = 0
        self.tick_ns(200)

    def tick_ns(self, steps=5):
        """All but the policy's own time."""
        spent_s = 0.0
        for _ in range(steps):
            actions = np.column_stack(
                [0.5 * self._seen[:, ASIDE], 5 * (0.9 - self._seen[:, SPEED])]
            )
            began_s = time.process_time()
            self._seen, _, terminated, truncated, _ = self._cars.step(actions)
            spent_s += time.process_time() - began_s
            self.steps, self.ends = self.steps + CARS, self.ends + (terminated | truncated).sum()
        return spent_s / (steps * CARS * TICKS) * 1e9


def environment():
    for track, car, least in (
        ("highmoor", "f2000", 150),
        ("kestrel", "f2000", 150),
        ("kestrel", "f2023", 75),
    ):
        traffic = Traffic(track, car)
        ours, _, ratio = in_pairs(traffic.tick_ns, commonroad_ns)
        yield Figure(f"A tick among 2,048 on one core: {car} on {track}", ours, "ns")
        yield Figure("Ratio to CommonRoad's STD", ratio, "×", least=least)
        yield Figure("Environment steps a second, at 50 Hz", 1e9 / (ours * TICKS), "")
        yield Figure("Steps in an episode, on average", traffic.steps / traffic.ends, "")

    theirs = gymnasium.make("highway_env:racetrack-v1", config={"other_vehicles": 0})
    theirs.reset(seed=0)
    their_step_s = 1 / theirs.unwrapped.config["policy_frequency"]

    def their_cost(steps=20):
        def drive():
            for _ in range(steps):
                if any(theirs.step(np.zeros(1))[2:4]):
                    theirs.reset()

        return timed(drive, time.process_time) / steps

    traffic = Traffic("kestrel")
    _, step_s, ratio = in_pairs(lambda: traffic.tick_ns() * TICKS / 1e9, their_cost, 7)
    yield Figure("Steps a second of highway-env's racetrack, with one car", 1 / step_s, "")
    yield Figure("Ours against it, in steps", ratio, "×")
    yield Figure("The same, in simulated seconds", ratio * TICKS / 1000 / their_step_s, "×")


def simulation():
    one = rig.Simulation(rig.load_car(), rig.load_track("kestrel"), distance_m=0, speed_mps=20)

    def cost_us(call, calls=1000):
        def repeat():
            for _ in range(calls):
                call()

        one.reset()
        return timed(repeat, time.process_time) / calls * 1e6

    snapshot = one.snapshot()
    for name, call, most in (
        ("Simulation.step, on kestrel", lambda: one.step(0.0, 0.3), 10),
        ("Simulation.reset", lambda: one.reset(distance_m=900, speed_mps=50), 100),
        ("Simulation.restore", lambda: one.restore(snapshot), 100),
    ):
        ours, _, ratio = in_pairs(lambda call=call: cost_us(call), lambda: commonroad_ns() / 1000)
        yield Figure(name, ours, "µs", most=most)
        yield Figure("Ratio to a step of CommonRoad's STD", ratio, "×")


def learning():
    script, laps = [sys.executable, ROOT / "examples" / "learn_to_lap.py"], {}
    Process("--rounds", 1, "--unseen", command=script).finish(patience_s=300)  # compiles
    before, began_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    learner = Process(command=script)
    learner.finish(patience_s=1200)
    took_s, after = time.perf_counter() - began_s, resource.getrusage(resource.RUSAGE_CHILDREN)
    yield Figure("Learning to lap from nothing", took_s, "s", most=300)
    yield Figure("Its processor time", sum(after[:2]) - sum(before[:2]), "s")
    for result in (json.loads(line) for line in learner.out.splitlines() if line[0] == "{"):
        laps[result["track"]] = [lap["time_s"] for lap in result["laps"] if lap["valid"]]
    for track, valid_s in laps.items():
        autopilot_s = Process("lap", "--track", track, "--json").finish()["laps"][0]["time_s"]
        slower = 100 * (min(valid_s, default=np.inf) / autopilot_s - 1)
        most = 10 if track == "highmoor" else np.inf
        yield Figure(f"Its valid lap of {track}, over the autopilot's", slower, "%", most=most)


ALL = environment, simulation
SLOW = (learning,)
