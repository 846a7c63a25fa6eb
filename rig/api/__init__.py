"""The Python interface, which `rig` exports. `docs/python.md` has examples."""

from rig.api.functions import read_log, read_run, replay_log, run_manoeuvre, run_sweep, tyre_forces
from rig.api.loading import Car, Track, load_car, load_track
from rig.api.simulation import Simulation, simulate

__all__ = [
    "Car",
    "Simulation",
    "Track",
    "load_car",
    "load_track",
    "read_log",
    "read_run",
    "replay_log",
    "run_manoeuvre",
    "run_sweep",
    "simulate",
    "tyre_forces",
]
