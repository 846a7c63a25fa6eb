"""One manoeuvre for many variants of a car, in batches that are the same wherever they run."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rig.base.errors import InputError, RigError, needs_extra
from rig.base.files import atomic_path
from rig.base.records import Floats
from rig.base.version import VERSION
from rig.bench.catalogue import Manoeuvre
from rig.bench.controlled import PREFIX, ControllerBench
from rig.bench.fleet import Fleet
from rig.bench.trial import Trial, TrialConditions
from rig.bench.variants import build_variants, variant
from rig.link.summary import AIDS
from rig.world.car import CarSpec

Columns = dict[str, Any]
COUNTED = ("clipped", *(f"{aid}_s" for aid in AIDS))  # the columns of a controller's summary


class Sweep(NamedTuple):
    manoeuvre: Manoeuvre
    car: CarSpec
    values: dict[str, Floats]
    conditions: TrialConditions
    bench: ControllerBench | None = None  # whose parameters may be among the keys

    @property
    def cars(self) -> int:
        return len(next(iter(self.values.values())))

    @property
    def batch_size(self) -> int:
        return 1 if self.bench else self.manoeuvre.batch

    @property
    def car_values(self) -> dict[str, Floats]:
        return {key: one for key, one in self.values.items() if not key.startswith(PREFIX)}

    def batch(self, start: int) -> "Sweep":
        stop = start + self.batch_size
        return self._replace(values={key: one[start:stop] for key, one in self.values.items()})

    def typical_car(self, table: Columns) -> CarSpec:
        """Returns the middle one of the valid variants, or the base car if none is valid."""
        valid = valid_rows(table)
        return (
            variant(self.car, self.car_values, valid[len(valid) // 2]) if len(valid) else self.car
        )

    def fingerprint(self) -> str:
        track = self.conditions.circuit and self.conditions.circuit.spec.model_dump_json()
        metadata = (
            VERSION,
            self.manoeuvre.name,
            self.manoeuvre.contents,
            self.car.model_dump_json(),
            self.conditions.speed_mps,
            self.conditions.radius_m,
            track,
            self.conditions.wear,
            self.bench and (self.bench.spec.metadata(), self.bench.replaced_aids(self.manoeuvre)),
        )
        digest = hashlib.sha256(json.dumps([*metadata, *self.values]).encode())
        for column in self.values.values():
            digest.update(column.tobytes())
        return digest.hexdigest()[:12]


class Swept(NamedTuple):
    table: Columns  # the varied keys, `status`, and the figures
    car_steps: int  # of this call, like `wall_s`
    wall_s: float
    resumed_cars: int


def valid_rows(table: Columns) -> Any:
    return np.flatnonzero(~np.char.startswith(table["status"].astype(str), "invalid"))


def run_batch(sweep: Sweep) -> tuple[Columns, int]:
    """Returns the figures, with a `status` of ok, spun, failed or invalid, and the steps made."""
    if sweep.cars > 1 and sweep.batch_size == 1:
        parts, steps = zip(*(run_batch(sweep.batch(row)) for row in range(sweep.cars)))
        return _joined(parts), sum(steps)
    if sweep.bench:
        return _run_with_controller(sweep, sweep.bench)
    models, problems = build_variants(sweep.car, sweep.values)
    status = np.array([f"invalid: {problem}" if problem else "ok" for problem in problems], object)
    valid = np.flatnonzero(status == "ok")
    if not len(valid):
        return {"status": status.astype(str)}, 0
    trial = Trial(
        models[valid],
        lambda: (variant(sweep.car, sweep.values, n) for n in valid.tolist()),
        sweep.conditions,
        base=sweep.car,
    )
    return _columns(sweep.manoeuvre.run(trial), status, valid), trial.car_steps


def _run_with_controller(sweep: Sweep, bench: ControllerBench) -> tuple[Columns, int]:
    try:
        car = variant(sweep.car, sweep.car_values, 0)
    except InputError as error:
        return {"status": np.array([f"invalid: {error}"])}, 0
    parameters = {
        key.removeprefix(PREFIX): float(column[0])
        for key, column in sweep.values.items()
        if key.startswith(PREFIX)
    }
    trial = bench.run(sweep.manoeuvre, car, sweep.conditions, parameters)
    columns = _columns(trial, np.array(["ok"], object), np.array([0]))
    if trial.error:
        columns["status"] = np.array([f"failed: {trial.error}"])
    counts = {name: np.array([n], float) for name, n in trial.counts.items() if name in COUNTED}
    return columns | counts, trial.car_steps


def _columns(trial: Trial, status: Any, valid: Any) -> Columns:
    """Returns a batch's columns, given the trial of its valid cars."""
    status[valid[np.broadcast_to(trial.failed, len(valid))]] = "failed"
    status[valid[np.broadcast_to(trial.spun, len(valid))]] = "spun"
    columns = {name: np.full(len(status), np.nan) for name in trial.figures}
    for name, values in trial.figures.items():
        columns[name][valid] = np.where(trial.spun, 0 if name == "passes" else np.nan, values)
    return {"status": status.astype(str), **columns}


def run_sweep(
    sweep: Sweep,
    workers: int | None = None,
    cluster: str | None = None,
    parts: Path | None = None,
    progress: Callable[[int], object] = lambda _: None,
) -> Swept:
    """Runs every batch that is not in `parts` already, and keeps each there as it ends."""
    starts = range(0, sweep.cars, sweep.batch_size)
    done = dict[int, Columns]()
    if parts and parts.is_dir():
        for start in starts:  # a part may be absent, or cut short
            with contextlib.suppress(Exception), np.load(parts / f"{start}.npz") as part:
                done[start] = dict(part)
    resumed = sum(len(part["status"]) for part in done.values())
    progress(resumed)
    batches = {start: sweep.batch(start) for start in starts if start not in done}
    if sweep.manoeuvre.uses_fleet and not (cluster or sweep.bench):  # compiles, off the clock
        first = {key: column[:1] for key, column in sweep.values.items()}
        Fleet(build_variants(sweep.car, first)[0], 0).advance(0)
    car_steps, began_s = 0, time.perf_counter()
    if sweep.bench and not sweep.bench.spec.file:
        workers = 1  # there is one controller at the other end
    results = (
        _on_cluster(batches, cluster) if cluster else _on_threads(batches, workers, sweep.bench)
    )
    with contextlib.closing(results):
        for start, (columns, steps) in results:
            done[start], car_steps = columns, car_steps + steps
            if parts:
                with atomic_path(parts / f"{start}.npz") as draft:
                    np.savez(draft, **columns)
            progress(len(columns["status"]))
    wall_s = time.perf_counter() - began_s
    table = sweep.values | _joined([done[start] for start in starts])
    return Swept(table, car_steps, wall_s, resumed)


def _joined(parts: Iterable[Columns]) -> Columns:
    """Joins the batches' columns, leaving out a figure that no car gave."""
    table = {"status": np.concatenate([part["status"].astype(object) for part in parts])}
    for name in dict.fromkeys(name for part in parts for name in part if name != "status"):
        column = np.concatenate(
            [part.get(name, np.full(len(part["status"]), np.nan)) for part in parts]
        )
        if np.isfinite(column).any() or "failed" in table["status"]:
            table[name] = column
    return table


_Results = Generator[tuple[int, tuple[Columns, int]], None, None]


def _on_threads(
    batches: dict[int, Sweep], workers: int | None, bench: ControllerBench | None
) -> _Results:
    """Runs the batches on threads, which is quicker since the step releases Python's lock."""
    pool = ThreadPoolExecutor(workers or os.cpu_count())
    try:
        yield from zip(batches, pool.map(run_batch, batches.values()))
    except BaseException:
        if bench:
            bench.stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _on_cluster(batches: dict[int, Sweep], address: str) -> _Results:
    with needs_extra("cluster", "--cluster"):
        import distributed
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        hint = "Give a Dask scheduler's address."
        raise InputError(f"--cluster {address}", f"cannot be reached ({error})", hint) from None
    with client:
        starts = {
            client.submit(run_batch, batch, pure=False): start for start, batch in batches.items()
        }
        for future in distributed.as_completed(starts):
            try:
                result = future.result()
            except Exception as error:
                hint = (
                    "Each worker needs this version of Apex Rig. Run the sweep again to resume it."
                )
                raise RigError(f"The cluster failed on a batch ({error!r:.200}). {hint}") from None
            yield starts[future], result
