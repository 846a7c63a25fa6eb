"""Two laps, aligned by distance."""

from typing import Any, NamedTuple

import numpy as np

from rig.base.errors import InputError
from rig.base.records import Floats
from rig.logs.corner_points import CornerPoints, corner_points
from rig.logs.log import Log, LogLap
from rig.logs.losses import LossParts, share_losses
from rig.logs.phases import STEP_M, Phases, apexes_of_corners, find_apexes, find_phases
from rig.logs.placing import (
    choose_lap,
    circuit_of,
    distance_driven_m,
    has_positions,
    on_circuit,
    path_of,
)
from rig.logs.weather import weather_differences
from rig.planning.corner_table import NumberedCorner, corner_table
from rig.runs.laps import Lap
from rig.runs.rebuild import scenario_of
from rig.runs.recording import Recording
from rig.world.channels import Row, meanings
from track.circuit import Circuit
from track.corners import find_corners
from track.ends import LOOP, OPEN, Ends
from track.path import beside

_STANDING_SHARE = 0.85  # a lap that begins with less of a flying lap's speed had a standing start
_LEAST_MPS = 0.1
_LEAST_KNOWN_SHARE = 0.95  # of a lap, for a channel with gaps to be compared
_SENSOR_STEPS = 2  # over which an accelerometer is smoothed
_MOST_DRIFT_SHARE = 0.3  # of a full turn, in a lap that is mapped without positions
_SOUND_DIFFERED = (
    "The sound differed, but two laps prove nothing about it, since laps vary far more for other "
    "reasons. `rig study` can measure its effect."
)
_TRACED = (
    "x_m",
    "y_m",
    "throttle",
    "brake",
    "steer_rad",
    "steering_wheel_rad",
    "gear",
    "ax_mps2",
    "ay_mps2",
    "yaw_rate_radps",
    "combined_slip_front",
    "combined_slip_rear",
)


Traces = dict[str, Floats]


class TracedLap(NamedTuple):
    """A lap, with its channels at even steps along the track."""

    run: str
    lap: Lap
    car: str
    audio: str
    driver: str
    traces: Traces


class CornerLoss(NamedTuple):
    """How two laps took a corner. One that both took flat out counts with the next."""

    number: int
    side: str  # empty if nothing shows it
    apex_m: float
    a: CornerPoints
    b: CornerPoints
    parts_s: LossParts
    phases: Phases

    @property
    def lost_s(self) -> float:
        """Returns the time that B lost."""
        return sum(self.parts_s)

    def as_json(self) -> dict[str, Any]:
        parts = {name: getattr(self, name)._asdict() for name in ("a", "b", "parts_s")}
        return {
            name: getattr(self, name) for name in ("number", "side", "apex_m", "lost_s")
        } | parts


class Comparison(NamedTuple):
    """Two laps at the same even steps along their track, and what each corner cost."""

    track: str
    laps: tuple[TracedLap, TracedLap]
    distance_m: Floats
    delta_s: Floats  # B's time less A's
    corners: list[CornerLoss]
    differences: list[str]  # of weather, car, set-up, track or sound
    ends: Ends  # a lap from a standing start does not lead into itself
    weather: list[str]  # those of the differences that are the weather's

    def steps(self, first: int, last: int) -> Floats:
        """Returns the indices of these steps and all between, which may cross the start line."""
        return np.arange(first, last + 1) % (len(self.distance_m) - 1)

    @property
    def slower(self) -> int:
        """Returns the index of the slower lap."""
        return int(self.delta_s[-1] >= 0)

    @property
    def comparable_corners(self) -> list[CornerLoss]:
        """Returns the corners, without the one that bears the cost of an uneven start."""
        if not self.has_uneven_start:
            return self.corners
        return [one for one in self.corners if one.phases.straight > 0]

    @property
    def has_uneven_start(self) -> bool:
        starts_mps = [lap.traces["speed_mps"][0] for lap in self.laps]
        return bool(min(starts_mps) < _STANDING_SHARE * max(starts_mps))

    @property
    def verdict(self) -> str:
        gap_s = float(self.delta_s[-1])
        if abs(gap_s) < 5e-4:
            return "The two laps took the same time."
        words = f"Lap B was {abs(gap_s):.3f} s {'slower' if gap_s > 0 else 'quicker'} than lap A."
        if is_uneven := self.has_uneven_start:
            words += (
                " It began at {1:.0f} km/h against {0:.0f}, as when one lap has a standing start, "
                "so the two do not compare until after the first corner."
            ).format(*(3.6 * lap.traces["speed_mps"][0] for lap in self.laps))
        most = max(self.comparable_corners, key=lambda c: c.lost_s * gap_s, default=None)
        if most and most.lost_s * np.sign(gap_s) >= 5e-4:
            words += (
                f" {'After that it' if is_uneven else 'It'} {'lost' if gap_s > 0 else 'gained'} "
                f"most, {abs(most.lost_s):.3f} s, at corner {most.number}."
            )
        return words

    def as_json(self) -> dict[str, Any]:
        laps = [{"run": one.run, **one.lap._asdict(), "audio": one.audio} for one in self.laps]
        return {
            "laps": laps,
            "delta_s": float(self.delta_s[-1]),
            "corners": [corner.as_json() for corner in self.corners],
            "differences": self.differences,
        }


def compare_laps(
    first: Recording | Log, second: Recording | Log, first_lap: int | None, second_lap: int | None
) -> Comparison:
    runs = [one for one in (first, second) if isinstance(one, Recording)]
    _refuse_other_layout(runs)
    paths = path_of(first), path_of(second)
    a_lap = choose_lap(first, first_lap, "--first-lap")
    b_lap = choose_lap(
        second, second_lap, "--second-lap", a_lap if paths[0].samefile(paths[1]) else None
    )
    sides = (first, a_lap), (second, b_lap)
    placed = [(one, lap) for one, lap in sides if isinstance(one, Log) and has_positions(one)]
    circuit, corners = None, list[NumberedCorner]()
    if runs:
        scenario = scenario_of(runs[0])
        circuit, corners = scenario.circuit, corner_table(scenario.planner)
    elif placed:
        circuit = circuit_of(*placed[0])
        corners = _corners_of(circuit)
    length_m = circuit.length_m if circuit else _logged(first, a_lap, None, None)["distance_m"][-1]
    along_m = np.linspace(0, length_m, round(length_m / STEP_M) + 1)
    a, b = (
        _trace_run(one, lap, along_m)
        if isinstance(one, Recording)
        else _trace_log(one, lap, circuit, along_m)
        for one, lap in sides
    )
    for one in (a, b):
        _add_accelerations(one.traces, along_m)
    for name in a.traces.keys() ^ b.traces.keys():
        a.traces.pop(name, None)
        b.traces.pop(name, None)
    delta_s = b.traces["lap_time_s"] - a.traces["lap_time_s"]
    is_flying = all(
        one.traces["speed_mps"][0] > _STANDING_SHARE * one.traces["speed_mps"][-1] for one in (a, b)
    )
    ends = LOOP if is_flying and (not circuit or circuit.ends.is_loop) else OPEN
    if not circuit and "ay_mps2" in a.traces:
        path = _reckoned_path(a.traces, along_m)
        a.traces.update(path)
        b.traces.update(path)
    has_lines = len(runs) + len(placed) == 2
    mapped = corners if circuit else None
    losses = _corner_losses((a.traces, b.traces), along_m, mapped, ends, has_lines)
    name = circuit.spec.name if circuit else paths[0].stem
    weather = weather_differences(
        [one.rows_of(lap) if isinstance(one, Recording) else None for one, lap in sides]
    )
    differences = weather + _differences(runs)
    if len(runs) == 2 and a.audio != b.audio:
        differences.append(_SOUND_DIFFERED)
    return Comparison(name, (a, b), along_m, delta_s, losses, differences, ends, weather)


def _corner_losses(
    laps: tuple[Traces, Traces],
    along_m: Floats,
    mapped: list[NumberedCorner] | None,
    ends: Ends,
    has_lines: bool,
) -> list[CornerLoss]:
    """Returns what each corner cost. With no map, a corner is where either lap slowed."""
    at_steps = np.array([lap["speed_mps"] for lap in laps]).clip(_LEAST_MPS)
    took_s = np.diff([lap["lap_time_s"] for lap in laps])
    speeds_mps = (at_steps[:, 1:] + at_steps[:, :-1]) / 2
    if not has_lines:  # a wheel's slip would pass for a longer line
        speeds_mps *= along_m[-1] / (speeds_mps * took_s).sum(axis=1, keepdims=True)
    lateral_mps2 = np.mean([lap.get("ay_mps2", 0 * along_m) for lap in laps], axis=0)
    if mapped is None:
        steps = find_apexes(speeds_mps, ends)
        sides = [("right", "", "left")[int(np.sign(lateral_mps2[step])) + 1] for step in steps]
        places = [(side, round(float(along_m[step]), 1)) for side, step in zip(sides, steps)]
    else:
        steps = np.searchsorted(along_m[1:-1], [corner.apex_m for corner in mapped]).tolist()
        places = [(corner.side, corner.apex_m) for corner in mapped]
    if not steps:
        return []
    apexes = apexes_of_corners(speeds_mps, steps, ends)
    throttles = np.array([lap.get("throttle", 0 * along_m) for lap in laps])
    phases = find_phases(speeds_mps, throttles, lateral_mps2, list(apexes.values()), ends)
    parts_s = share_losses(speeds_mps, took_s, phases, ends)
    slowed, losses = dict(zip(apexes, zip(parts_s, phases))), []
    for index, (place, step) in enumerate(zip(places, steps)):
        own_s, own = slowed.get(index, (LossParts(0.0, 0.0, 0.0, 0.0, 0.0), Phases(*[step] * 5)))
        by_a, by_b = (corner_points(lap, along_m, own) for lap in laps)
        losses.append(CornerLoss(index + 1, *place, by_a, by_b, own_s, own))
    return losses


def _add_accelerations(traces: Traces, along_m: Floats) -> None:
    """Works out any acceleration that was not logged, from the speed and the turning."""
    speed_mps = traces["speed_mps"]
    traces.setdefault("ax_mps2", np.gradient(speed_mps**2 / 2, along_m))
    if "yaw_rate_radps" in traces:
        traces.setdefault("ay_mps2", speed_mps * traces["yaw_rate_radps"])
    for name in traces.keys() & {"ax_mps2", "ay_mps2"}:
        traces[name] = OPEN.smooth(traces[name], _SENSOR_STEPS)


def _reckoned_path(traces: Traces, along_m: Floats) -> Traces:
    """Returns the positions that a lap's cornering implies, if they come round to a loop."""
    bends_per_m = traces["ay_mps2"] / traces["speed_mps"].clip(3) ** 2
    heading_rad, share = np.cumsum(bends_per_m) * along_m[1], along_m / along_m[-1]
    drift_rad = heading_rad[-1] - np.copysign(2 * np.pi, heading_rad[-1])
    if abs(drift_rad) > _MOST_DRIFT_SHARE * 2 * np.pi:
        return {}
    path = np.cumsum(np.exp(1j * (heading_rad - drift_rad * share))) * along_m[1]
    path -= share * (path[-1] - path[0])
    return {"x_m": path.real, "y_m": path.imag}


def _refuse_other_layout(runs: list[Recording]) -> None:
    layouts = [
        [run.manifest.get("track", {}).get(key) for key in ("segments", "centre_line_m", "open")]
        for run in runs
    ]
    if len(runs) == 2 and layouts[0] != layouts[1]:
        first, second = (scenario_of(run).circuit for run in runs)
        if (
            len(first.road) != len(second.road)
            or np.abs(beside(first.road) - beside(second.road)).max() > 1
        ):
            problem = f"was not driven on {first.spec.name}, as the first was"
            raise InputError(runs[1].folder, problem, "Compare laps of one track.")


def _differences(runs: list[Recording]) -> list[str]:
    if len(runs) < 2:
        return ["A log does not say what car, set-up or track it is of."]

    def walk(key: str, a: Any, b: Any) -> list[str]:
        if isinstance(a, dict) and isinstance(b, dict):
            return [
                text for name in a | b for text in walk(f"{key}.{name}", a.get(name), b.get(name))
            ]
        if a == b or key in idle:
            return []
        is_list = isinstance(a, tuple | dict) or isinstance(b, tuple | dict)
        return [f"{key} differs." if is_list else f"{key} is {a} in A, and {b} in B."]

    a, b = map(scenario_of, runs)
    idle = {f"car.{key}" for key in a.car.idle_keys if key in b.car.idle_keys}
    if a.car.name != b.car.name:
        cars = [f"The car is the {a.car.name} in A, and the {b.car.name} in B."]
    else:
        cars = walk(
            "car", *(one.car.model_dump(exclude={"sound"}, exclude_none=True) for one in (a, b))
        )
    return cars + walk(
        "track", *(one.circuit.spec.model_dump(exclude={"scenery", "credit"}) for one in (a, b))
    )


def _corners_of(circuit: Circuit) -> list[NumberedCorner]:
    at_m = circuit.road["distance_m"].tolist()
    return [
        NumberedCorner(n, "left" if c.left_rad > 0 else "right", at_m[c.apex], c.radius_m, 0.0)
        for n, c in enumerate(find_corners(circuit.road, 6, 0.3), 1)
    ]


def _traced(channels: dict[str, Floats], lap_s: float, along_m: Floats) -> dict[str, Floats]:
    """Returns each channel as the car first reached each distance, so a spin is a leap in time."""
    reached_m = np.maximum.accumulate(channels["distance_m"])
    firsts = np.flatnonzero(np.diff(reached_m, prepend=-1))
    traces = {}
    for name in channels.keys() & {*_TRACED, "speed_mps", "lap_time_s"}:
        known = firsts[np.isfinite(channels[name][firsts])]
        if name not in _TRACED or len(known) > _LEAST_KNOWN_SHARE * len(firsts):
            traces[name] = np.interp(along_m, reached_m[known], channels[name][known])
    traces["lap_time_s"][[0, -1]] = 0, lap_s
    return traces


def _trace_run(run: Recording, lap: Lap, along_m: Floats) -> TracedLap:
    rows = run.rows_of(lap)
    names = meanings(Row).keys() & {*_TRACED, "distance_m", "lap_time_s"}
    channels = {name: rows[name] for name in names}
    channels["speed_mps"] = np.hypot(rows["vx_mps"], rows["vy_mps"])
    heard = float(rows["audio_on"].mean())
    audio = "on" if heard > 0.999 else f"on for {heard:.0%}" if heard else "off"
    metadata = run.manifest
    driver = (
        "simulated"
        if metadata["autopilot"] or metadata.get("command") == "optimise"
        else "at the rig"
    )
    return TracedLap(
        run.folder.name,
        lap,
        metadata["car"]["name"],
        audio,
        driver,
        _traced(channels, lap.time_s, along_m),
    )


def _logged(
    log: Any, lap: LogLap, circuit: Circuit | None, length_m: float | None
) -> dict[str, Floats]:
    if circuit:
        return on_circuit(log, lap, circuit)
    if "speed_mps" not in log.channels:
        raise InputError(log.path, "has no speeds", "Map them with --channel.")
    channels = log.during(lap)
    driven_m = distance_driven_m(channels)
    if length_m and abs(driven_m[-1] / length_m - 1) > 0.05:
        problem = f"has a lap of {driven_m[-1]:,.0f} m, against {length_m:,.0f} m"
        raise InputError(log.path, problem, "Compare laps of one track.")
    return channels | {
        "distance_m": driven_m * (length_m or driven_m[-1]) / max(driven_m[-1], 1e-9)
    }


def _trace_log(log: Log, lap: LogLap, circuit: Circuit | None, along_m: Floats) -> TracedLap:
    traces = _traced(_logged(log, lap, circuit, along_m[-1]), lap.time_s, along_m)
    if "x_m" in traces and not traces.keys() & {"ay_mps2", "yaw_rate_radps"}:
        is_rough = log.dialect.is_map_matched
        path = OPEN.smooth(np.column_stack([traces["x_m"], traces["y_m"]]), 8 if is_rough else 3)
        traces["ay_mps2"] = traces["speed_mps"] ** 2 * OPEN.turns_rad(path) / along_m[1]
    shares = circuit.spec.sector_ends if circuit else (1 / 3, 2 / 3)
    first_s, second_s = np.interp(
        np.multiply(shares, along_m[-1]), along_m, traces["lap_time_s"]
    ).tolist()
    sectors_s = first_s, second_s - first_s, lap.time_s - second_s
    as_lap = Lap(
        log.laps.index(lap) + 1, lap.time_s, True, sectors_s, False, round(1000 * sum(lap))
    )
    return TracedLap(log.path.name, as_lap, "", "", "logged", traces)
