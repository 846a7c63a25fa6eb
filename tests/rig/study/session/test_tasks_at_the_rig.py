"""A take-over study in a real window, on the fake wheel."""

import time

import numpy as np
import pytest

from tests.calibration.confirming import plug_confirmed
from tests.calibration.fake_wheel import G29
from tests.calibration.simulated_driver import on_logitech
from tests.rig.study.session.photodiode import answer_flashes
from tests.rig.study.session.test_at_the_rig import FROM_THE_ROOT, PYTHON
from tests.rig.study.tasks import TWO, first_block, new_task, rows_of

TRIALS = f"""{TWO}[block]
speed = 50
warm_up = [{{ seconds = 1, control = "autopilot" }}]
[[trials]]
repeats = 5
steps = [
    {{ control = "autopilot", seconds = 1.5, jitter_s = 0.5 }},
    {{ control = "autopilot", until = "take-over", seconds = 5, text = "NOW", urgent = true }},
    {{ seconds = 0.5 }},
    {{ ask = {{ name = "urgency", prompt = "How urgent?", least = 3 }} }},
    {{ ask = {{ name = "trust", prompt = "How far do you trust it?", least = 2 }} }},
]"""


@pytest.mark.slow
@pytest.mark.linux
def test_a_take_over_is_timed_from_the_frame_to_the_pedal_and_its_questions_are_asked(
    rig, start, display, fake_input
):
    """A simulated driver watches the photodiode's patch on the screen, and then brakes."""
    folder = new_task(rig, "take-over", TRIALS, road_m=700, photodiode="true")
    brake = on_logitech(plug_confirmed(fake_input, G29)).brake
    brake.at(0)
    env = fake_input.environment() | FROM_THE_ROOT | {"DISPLAY": display}
    sitting = start("tests.rig.study.session.participant", folder, "--one-block", env=env, **PYTHON)
    sitting.wait_for(lambda: list(folder.glob("drivers/P1/01-*")))

    def let_go():
        time.sleep(0.3)
        brake.at(0)

    trials = answer_flashes(display, sitting, lambda: brake.at(0.3), 0.4, 0.137, let_go)

    block, run = first_block(folder)
    rig("replay", run.folder, "--verify")
    assert [(lap.outcomes["urgency"], lap.outcomes["trust"]) for lap in block.laps[1:]] == [
        (3, 2)
    ] * 5
    assert [lap.pauses for lap in block.laps] == [0] * 6
    rows, errors_s = run.rows(), []
    is_automated = (rows["autopilot"][1:] > 0) & (rows["autopilot"][:-1] > 0)
    assert not rows["force_nm"][1:][is_automated].any()
    hits = [row for row in rows_of(run.folder / "events.tsv", "\t") if row["outcome"] == "hit"]
    assert len(hits) >= 3
    for hit in hits:  # in the order of causes, which no load on the machine can upset
        tick, clock_s = int(hit["sample"]), rows["clock_s"]
        seen_s, reached_s, pressed_s = next(one for one in trials if one[0] > clock_s[tick])
        taken = tick + rows["autopilot"][tick:].argmin()
        assert rows["brake"][taken] > 0.05
        assert reached_s < clock_s[taken]
        assert clock_s[taken - 2] < pressed_s
        assert float(hit["frame_lag"]) > 0
        found_s = float(hit["response_time"])
        assert found_s == pytest.approx(clock_s[taken] - float(hit["clock_s"]), abs=2e-4)
        errors_s.append(found_s - (pressed_s - seen_s))
    print("Errors in ms:", np.round(1e3 * np.array(errors_s), 1))
