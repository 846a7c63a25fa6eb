"""`rig lap` and `rig simulate`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.base.errors import InputError, notice
from rig.cli import flags, loading
from rig.cli.flag_groups import ScenarioFlags
from rig.cli.links import ControllerFlags, controller_from
from rig.cli.printing import report_run
from rig.world.modes import MOST_WEAR

if TYPE_CHECKING:
    from rig.link.lock_step import AnyLoop
    from rig.link.spec import Controller
    from rig.runs.headless import Outcome


def lap(
    *,
    scenario: ScenarioFlags,
    out: flags.Out = None,
    resume: flags.Resume = None,
    controller: ControllerFlags,
    as_json: flags.Json = False,
) -> None:
    """Let the autopilot drive, headless and flat out: one lap, unless told otherwise."""
    from rig.runs.headless import run_laps
    from rig.runs.manifest import refuse_used_folder

    refuse_used_folder(out)
    external = controller_from(controller, scenario.seed)
    if resume is not None:
        loading.refuse_beside_resume(scenario, out=out, controller=external)
        report_run(as_json, _resume(resume).as_json())
        return
    laps = scenario.laps or (None if scenario.seconds else 1)
    controlled = bool(external and external.gives_commands)
    plan = loading.driven_scenario(scenario, laps, autopilot=True, controlled=controlled)
    _run(lambda loop: run_laps(plan, out, loop), external, as_json)


def _resume(name: str) -> Outcome:
    from rig.runs.headless import resume_laps
    from rig.runs.resuming import open_race, take_up

    if not (run := open_race(name)).manifest.get("autopilot"):
        raise InputError(run.folder, "is a race that you were driving", "Use `rig drive --resume`.")
    race = take_up(run)
    del run  # Windows will not cut a file that is mapped
    notice(f"Resuming on {race.place}.")
    return resume_laps(race)


def simulate(
    *,
    inputs: Annotated[
        Path, typer.Argument(help="A table of time_s, steer_rad, throttle and brake.")
    ],
    car: flags.Car = "f2000",
    assignments: flags.Set = None,
    speed_mps: Annotated[
        float, flags.number(-150, 150, "At the start; negative rolls backwards.")
    ] = 0,
    track: Annotated[
        str | None, flags.option("NAME|FILE", "Drive on this track, and not on endless asphalt.")
    ] = None,
    distance_m: Annotated[
        float | None, flags.number(-1e6, 1e6, "Start so far along the track, and not on its grid.")
    ] = None,
    wear: Annotated[float, flags.number(0, MOST_WEAR, "Scales the use of tyres and fuel.")] = 0.0,
    out: flags.Out = None,
    seed: flags.Seed = 0,
    controller: ControllerFlags,
    as_json: flags.Json = False,
) -> None:
    """Drive from a table of inputs. Each row is held until the next."""
    from rig.runs.headless import run_open_loop
    from rig.runs.manifest import refuse_used_folder
    from rig.simulation.filling import check_wear
    from rig.simulation.open_loop import Script
    from track.circuit import load_circuit

    if distance_m is not None and not track:
        raise InputError("--distance-m", "is a place on a track", "Add --track.")
    refuse_used_folder(out)
    external = controller_from(controller, seed)
    spec = loading.car_from(car, assignments)
    script = Script.read(inputs, spec)
    check_wear(wear, [spec])
    more = load_circuit(track) if track else None, distance_m, wear
    _run(lambda loop: run_open_loop(spec, script, speed_mps, out, loop, *more), external, as_json)


def _run(
    make: Callable[[AnyLoop | None], Outcome], external: Controller | None, as_json: bool
) -> None:
    from rig.link.lock_step import open_in_lock_step

    if not external:
        return report_run(as_json, make(None).as_json())
    with contextlib.closing(open_in_lock_step(external)) as loop:
        outcome = make(loop)
    return report_run(as_json, outcome.as_json() | {"controller": loop.summary()})
