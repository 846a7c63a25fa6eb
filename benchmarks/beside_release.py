"""This checkout beside release 2, turn and turn about. It needs the project's git history."""

import io
import json
import os
import resource
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.cost_server import WORK
from benchmarks.figures import Figure, in_pairs
from tests.support import ROOT

RELEASE = "1fde453"


def _trees():
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall("release", filter="data")
    return ROOT, Path("release").absolute()


def _python(tree, *arguments, **variables):
    env = os.environ | {"PYTHONPATH": str(tree)} | variables
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout


def _timed(tree, *words, **variables):
    """Returns a command's CPU time, its wall time and what it printed."""
    before, began_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    printed = _python(tree, "-m", "rig", *words, **variables)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - began_s, printed


def _cold_s(tree, *words):
    with tempfile.TemporaryDirectory() as cache:
        return _timed(tree, *words, XDG_CACHE_HOME=cache)


def first_starts():
    trees, window = _trees(), ("--offscreen", "--size", "320x180", "--quality", "low")
    for tree in trees:
        _python(tree, "-m", "compileall", "-q", *(tree / name for name in ("rig", "track")))
    for words, figures in (
        (["lap"], {"A first lap's CPU time": (0, 0.75)}),
        (["drive", *window, "--seconds", 0.05], {"A first start of the window": (1, 0.6)}),
    ):
        pairs = [[_cold_s(tree, *words) for tree in trees] for _ in range(3)]
        for name, (which, most) in figures.items():
            yield Figure(name, statistics.median(now[which] for now, _ in pairs), "s")
            ratio = statistics.median(now[which] / then[which] for now, then in pairs)
            yield Figure("Ratio to release 2", ratio, "×", most=most)


def costs():
    server = sys.executable, "-P", ROOT / "benchmarks" / "cost_server.py"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    now, then = (
        subprocess.Popen(server, env=os.environ | {"PYTHONPATH": str(tree)}, **pipes)
        for tree in _trees()
    )

    def cost_s(process, name):
        print(name, file=process.stdin)
        return float(process.stdout.readline())

    with now, then:
        for name in WORK:
            ratio = in_pairs(partial(cost_s, then, name), partial(cost_s, now, name), 1001)[2]
            yield Figure(f"{name}, over release 2's", ratio, "×", most=1.05)


def _optimised(tree, track, seed):
    """Returns the CPU time of `rig optimise`, with nothing learnt, and the time of its lap."""
    with tempfile.TemporaryDirectory() as home:
        words = "optimise", "--track", track, "--seed", seed, "--workers", 1, "--json"
        cpu_s, _, printed = _timed(tree, *words, RIG_HOME=home)
    return cpu_s, json.loads(printed)["lap_s"]


def optimiser():
    trees = _trees()
    for tree in trees:
        _optimised(tree, "oval", 0)  # compiles
    pairs = [[_optimised(tree, "highmoor", seed) for tree in trees] for seed in range(3)]
    (now_cpu_s, now_s), (then_cpu_s, then_s) = np.mean(pairs, axis=0)
    yield Figure("The CPU time of `rig optimise` on 5.8 km", now_cpu_s, "s")
    yield Figure("Ratio to release 2", now_cpu_s / then_cpu_s, "×", most=0.5)
    yield Figure("Its lap, less release 2's", now_s - then_s, "s", most=0.02)


ALL = first_starts, costs, optimiser
