"""What is driven in one block of a study, and driving it with no rig."""

import dataclasses
from pathlib import Path

from rig.base.dotted import with_value
from rig.base.errors import RigError
from rig.bench.grip import grip_keys
from rig.bench.variants import variant
from rig.runs.headless import run_directed, run_laps
from rig.simulation.scenario import Scenario
from rig.study.design.events import FIRST_COUNTED_LAP
from rig.study.design.tasks import Simulated, with_speedometer
from rig.study.folder import Study
from rig.study.session.director import Director, EventPlan
from rig.study.session.simulated_driver import Traits, traits_of
from rig.study.session.task_runner import TaskPlan
from rig.world.car import CarSpec
from rig.world.channels import Row
from rig.world.state import Inputs
from vehicle.spec.powertrain import MOST_POWER_SCALE
from vehicle.spec.tyres import MOST_FRICTION
from vehicle.units import STEP_S

DRY_RUN = "lap"  # the command in the manifest of a block that was driven with no window
_PATIENCE = 10  # times as long as a block should take
_SURVEY_S, _LEAD_SHIFT_S = 90.0, 0.02
_RIVALS_GRIP, _RIVALS_POWER = 1.8, 2.0  # over the driver's, of a rival that takes orders


def plan_block(
    study: Study, condition: str, number: int, laps: int, seed: str, simulated: Traits | None
) -> tuple[Scenario, EventPlan]:
    """Returns a block's scenario and its events. `laps` counts the warm-up, and a task has none."""
    protocol, car, circuit = study.protocol, study.cars[condition], study.circuit
    scenario = Scenario(
        car,
        circuit,
        "practice",
        protocol.opponents,
        laps,
        seed=number,
        autopilot=bool(simulated),
        pace=simulated.pace_in_block(seed) if simulated else 1.0,
        rival_cars=(study.car,) if protocol.opponents and car is not study.car else (),
    )
    events = protocol.events_in(condition)
    if kinds := {one.kind for one in events.values() if one.kind.startswith("rival")}:
        others = (study.car,) * (protocol.opponents - 1)
        scenario = dataclasses.replace(
            scenario,
            rival_cars=(_outclassing(study.car), *others),
            grid=1 if "rival-alongside" in kinds else None,  # a follower waits for the driver
        )
    sounds = {one.name: count for count, one in enumerate(protocol.sounds, 1)}
    plan = EventPlan(events, seed, laps, circuit.length_m, bool(simulated), sounds)
    if not (block := protocol.task):
        return scenario, plan
    lead, steps = protocol.lead, protocol.steps_in(condition, number)
    steps = with_speedometer(steps) if block.practice_speedometer and not number else steps
    task = TaskPlan(block, steps, lead, car.chassis.steering_ratio, simulated)
    scenario = dataclasses.replace(
        scenario,
        laps=None if circuit.ends.is_loop else 1,
        distance_m=None if task.start_mps is None else 0.0,
        speed_mps=task.start_mps or 0.0,
    )
    if lead:  # whose shifts must not dent its profile
        seamless = with_value(study.car, "gearbox.shift_time_s", _LEAD_SHIFT_S)
        scenario = dataclasses.replace(scenario, lead_gap_m=lead.gap_m, rival_cars=(seamless,))
    return scenario, plan._replace(laps=FIRST_COUNTED_LAP, task=task)


def _outclassing(car: CarSpec) -> CarSpec:
    """Returns a car that can keep any place by a quick driver's. In the same car it could not."""
    across, along = grip_keys(car)
    more = {key: min(_RIVALS_GRIP * grip, MOST_FRICTION) for key, grip in (across | along).items()}
    more["engine.power_scale"] = min(_RIVALS_POWER * car.engine.power_scale, MOST_POWER_SCALE)
    return variant(car, {key: [value] for key, value in more.items()}, 0)


def drive_block(scenario: Scenario, plan: EventPlan, out: Path) -> Path:
    """Records a simulated driver's block as fast as the machine goes, and returns its folder."""
    if not (plan.events or plan.task):
        return run_laps(scenario, out).folder
    director = Director(plan)
    if plan.task:
        most_s = _PATIENCE * sum(one.expected_s for one in plan.task.steps)
    else:
        most_s = _PATIENCE * plan.laps * scenario.planned_s

    def direct(tick: int, row: Row, inputs: Inputs) -> int:
        if director.is_over:
            return 0
        if tick * STEP_S > most_s:
            raise RigError(f"The autopilot cannot finish a block; {out} shows how far it got.")
        inputs.response = False
        director.before_tick(tick, row, inputs)
        return director.quiet_ticks(tick)

    return run_directed(scenario, direct, out, DRY_RUN).folder


def survey_task(study: Study, condition: str, out: Path) -> Path:
    """Records the start of a task as a faultless driver does it, for its sound to be measured."""
    faultless = traits_of(Simulated(variation=0), condition, 0.0, "")
    scenario, plan = plan_block(study, condition, 1, 1, "", faultless)
    return drive_block(dataclasses.replace(scenario, seconds=_SURVEY_S), plan, out)
