"""Shakers as a study's condition."""

import time

import pytest
import soundfile

from rig.runs.recording import Recording
from rig.study.folder import Study
from tests.rig.sound.test_shakers import STEREO, add_sink, listen, pactl
from tests.rig.study.sittings import new_study
from tests.rig.view.screen import VirtualScreen
from tests.support import pulse_server, wait_for, write

QUESTION = """[conditions]
still = { cues = [] }
full = { cues = [], shakers = 1, shaker_effects = ["Engine", "road"] }
half = { cues = [], shakers = 0.5, shaker_effects = ["engine", "road"] }
"""
OWN = '[audio.shakers]\non = true\ndevice = "Amplifier"\nlevels.engine = 0'


def test_a_block_has_just_the_shakers_of_its_condition(rig, home):
    write(home / "settings.toml", OWN)
    folder = new_study(rig, question=QUESTION, order='"williams"', rounds=1, most_practice_blocks=0)
    conditions = Study(folder).protocol.named_conditions
    assert conditions["half"].describe(False) == "silence; shakers at 50% (road, engine)"
    rig("study", "run", folder, "--driver", "A", "--autopilot", "--headless")
    sizes = {}
    for manifest in folder.glob("drivers/*/*/run.json"):
        rig("replay", manifest.parent, "--shaker-wav", "felt.wav", "--seconds", 1)
        condition = Recording(manifest.parent).manifest["study"]["condition"]
        sizes[condition] = soundfile.read("felt.wav")[0].std()
    assert sizes["still"] == 0
    assert sizes["half"] == pytest.approx(sizes["full"] / 2, rel=0.1)
    assert sizes["full"] > 0.01


@pytest.mark.slow
def test_a_block_waits_for_its_shakers(rig, start, display, home, tmp_path):
    question = QUESTION.replace("still = { cues = [] }", "")
    folder = new_study(rig, question=question, consent='""', before="[]")
    _, env = pulse_server(tmp_path, start)
    module, screen = add_sink(env, "Amplifier", STEREO), VirtualScreen(display)
    screen.do("mousemove", 900, 700)
    command = "study", "run", folder, "--driver", "P1"
    refused = start(*command, env=env | screen.env)
    refused.finish(status=2)
    assert "needs shakers, which are off" in refused.err

    write(home / "settings.toml", OWN)
    sitting = start(*command, env=env | screen.env)

    def ticks():
        return sum(len(Recording(run.parent)) for run in folder.glob("drivers/P1/*/driver.arrows"))

    def is_shaking():
        return listen(env, "Amplifier", STEREO, 0.2).std() > 0.001

    def go_on():
        """Answers a screen. The one that shakes the seat has 'I felt it' above its selection."""
        time.sleep(1)
        screen.keys("Up Return" if listen(env, "Amplifier", STEREO).std() > 0.1 else "Return")

    def go_on_until(condition):
        wait_for(lambda: condition() or go_on(), patience_s=240)

    go_on_until(ticks)
    sitting.wait_for(is_shaking)
    pactl(env, "unload-module", module)
    sitting.wait_to_say("No shakers")
    sitting.wait_for(lambda: ticks() == (time.sleep(1.5) or ticks()))
    paused = ticks()
    add_sink(env, "Amplifier", STEREO)
    sitting.wait_to_say("The shakers are back")
    go_on_until(lambda: ticks() > paused)
    sitting.finish(interrupt=True)
