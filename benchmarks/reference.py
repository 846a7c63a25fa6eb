"""Optimised laps beside published optimal control, on circuits that `RIG_CIRCUITS` must hold."""

from benchmarks.figures import Figure
from tests.support import CIRCUITS, ROOT, Process

CAR = ROOT / "examples" / "cars" / "reference-2014.toml"
PUBLISHED_S = {"catalunya-flat": 78.02, "catalunya-3d": 77.38}  # by the fastest-lap project


def reference():
    for name, published_s in PUBLISHED_S.items():
        track = CIRCUITS / "3d" / f"{name}.csv"
        found = Process("optimise", "--car", CAR, "--track", track, "--json").finish(patience_s=600)
        least_s, most_s = round(0.98 * published_s, 2), round(1.02 * published_s, 2)
        yield Figure(f"The reference car on {name}", found["lap_s"], "s", least_s, most_s)


ALL = (reference,)
