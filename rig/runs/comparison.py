"""Two laps, aligned by distance."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats
from rig.runs.laps import Lap
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.world.corner_table import corner_table

_STEP_M = 2.0
_BRAKING, _ON_THROTTLE = 0.05, 0.5
_TRACED = (
    "x_m",
    "y_m",
    "throttle",
    "brake",
    "steer_rad",
    "gear",
    "combined_slip_front",
    "combined_slip_rear",
)


class TracedLap(NamedTuple):
    run: str
    lap: Lap
    car: str
    audio: str
    simulated: bool
    traces: dict[str, Floats]


class Taken(NamedTuple):
    """How one lap took a corner."""

    braking_m: float | None
    least_speed_mps: float
    throttle_m: float | None


class CornerLoss(NamedTuple):
    number: int
    side: str
    apex_m: float
    a: Taken
    b: Taken
    lost_s: float  # by B


class Comparison(NamedTuple):
    track: str
    laps: tuple[TracedLap, TracedLap]
    distance_m: Floats
    delta_s: Floats  # B's time less A's
    corners: list[CornerLoss]

    @property
    def verdict(self) -> str:
        gap_s = float(self.delta_s[-1])
        if abs(gap_s) < 5e-4:
            return "The two laps took the same time."
        words = f"Lap B was {abs(gap_s):.3f} s {'slower' if gap_s > 0 else 'quicker'} than lap A."
        if most := max(self.corners, key=lambda corner: corner.lost_s * gap_s, default=None):
            words += (
                f" It {'lost' if gap_s > 0 else 'gained'} most, "
                f"{abs(most.lost_s):.3f} s, at corner {most.number}."
            )
        return words

    def as_json(self) -> dict[str, Any]:
        laps = [{"run": one.run, **one.lap._asdict(), "audio": one.audio} for one in self.laps]
        corners = [c._asdict() | {"a": c.a._asdict(), "b": c.b._asdict()} for c in self.corners]
        return {"laps": laps, "delta_s": float(self.delta_s[-1]), "corners": corners}


def compare_laps(
    first: Recording, second: Recording, first_lap: int | None, second_lap: int | None
) -> Comparison:
    scenario = scenario_of(first)
    layouts = [
        [run.manifest.get("track", {}).get(key) for key in ("segments", "centre_line_m")]
        for run in (first, second)
    ]
    if layouts[0] != layouts[1]:
        raise InputError(
            second.folder,
            f"was not driven on {scenario.circuit.spec.name}, as the first was",
            "Compare laps of one track.",
        )
    a_lap = _choose(first, first_lap, "--first-lap")
    b_lap = _choose(
        second, second_lap, "--second-lap", a_lap if first.folder.samefile(second.folder) else None
    )
    length_m = scenario.circuit.length_m
    along_m = np.linspace(0, length_m, round(length_m / _STEP_M) + 1)
    a, b = _trace(first, a_lap, along_m), _trace(second, b_lap, along_m)
    delta_s = b.traces["lap_time_s"] - a.traces["lap_time_s"]
    corners = corner_table(scenario)

    apexes = np.searchsorted(along_m, [corner.apex_m for corner in corners]).tolist()
    slower_mps = np.minimum(a.traces["speed_mps"], b.traces["speed_mps"])
    ends = [
        0,
        *(
            start + 1 + int(slower_mps[start + 1 : stop + 2].argmax())
            for start, stop in pairwise(apexes)
        ),
    ]
    losses = []
    for corner, apex, start, stop in zip(corners, apexes, ends, [*ends[1:], len(along_m) - 1]):
        # From a standing start, the slowest point before the first corner is the line itself.
        entry = start or int(slower_mps[: apex + 1].argmax())
        by_a, by_b = (_taken(one.traces, along_m, entry, max(entry, stop)) for one in (a, b))
        lost_s = float(delta_s[stop] - delta_s[start])
        losses.append(CornerLoss(corner.number, corner.side, corner.apex_m, by_a, by_b, lost_s))
    return Comparison(scenario.circuit.spec.name, (a, b), along_m, delta_s, losses)


def _choose(run: Recording, number: int | None, flag: str, rather_not: Lap | None = None) -> Lap:
    if not run.laps:
        raise InputError(run.folder, "holds no whole lap", "Choose a run that does.")
    if number and number > len(run.laps):
        raise InputError(
            f"{flag} {number}", f"{run.folder} has {len(run.laps)} laps", "Choose one of them."
        )
    if number:
        return run.laps[number - 1]
    return min(run.laps, key=lambda lap: (lap == rather_not, not lap.valid, lap.time_s))


def _trace(run: Recording, lap: Lap, along_m: Floats) -> TracedLap:
    """Each channel as the car first reached each distance, so a spin shows as a leap in time."""
    rows = run.rows_of(lap)
    reached_m = np.maximum.accumulate(rows["distance_m"])
    firsts = np.flatnonzero(np.diff(reached_m, prepend=-1))
    channels = {name: rows[name] for name in _TRACED} | {
        "speed_mps": np.hypot(rows["vx_mps"], rows["vy_mps"])
    }
    traces = {
        name: np.interp(along_m, reached_m[firsts], values[firsts])
        for name, values in channels.items()
    }
    traces["lap_time_s"] = np.interp(along_m, reached_m[firsts], rows["lap_time_s"][firsts])
    traces["lap_time_s"][[0, -1]] = 0, lap.time_s
    heard = float(rows["audio_on"].mean())
    audio = "on" if heard > 0.999 else f"on for {heard:.0%}" if heard else "off"
    metadata = run.manifest
    return TracedLap(
        run.folder.name, lap, metadata["car"]["name"], audio, metadata["autopilot"], traces
    )


def _taken(traces: dict[str, Floats], along_m: Floats, start: int, stop: int) -> Taken:
    zone = slice(max(start - 5, 0), stop + 1)  # braking begins just as the speed peaks
    speeds_mps, at_m = traces["speed_mps"][zone], along_m[zone]
    slowest = int(speeds_mps.argmin())
    braking = np.flatnonzero(traces["brake"][zone][: slowest + 1] > _BRAKING)
    lifted = np.flatnonzero(traces["throttle"][zone][: slowest + 1] < _ON_THROTTLE)
    back_on = np.flatnonzero(traces["throttle"][zone] >= _ON_THROTTLE)
    back_on = back_on[back_on > (lifted[-1] if len(lifted) else len(at_m))]
    braking_m, throttle_m = (
        round(float(at_m[found[0]]), 1) if len(found) else None for found in (braking, back_on)
    )
    return Taken(braking_m, round(float(speeds_mps[slowest]), 2), throttle_m)
