import csv

import pytest

from rig.runs.recording import Recording
from rig.study.folder import Study
from rig.study.templates import TEMPLATES
from tests.rig.study.sittings import DRY, new_study
from tests.support import write

TWO = "[conditions]\non = ['engine']\noff = []\n"


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


OF_LAPS = {name for name, template in TEMPLATES.items() if not template.is_task}


@pytest.mark.parametrize("template", sorted(OF_LAPS - {"sound", "force"}))
def test_every_template_can_be_run_and_reported_with_a_whole_codebook(rig, template):
    folder = new_study(rig, "--template", template, most_practice_blocks=0)
    rig("study", "run", folder, *DRY)
    report = rig("study", "report", folder, "--json").json
    assert len(report["conditions"]) == TEMPLATES[template].conditions
    codebook = rows_of(folder / "report" / "codebook.csv")
    assert all(row["meaning"] for row in codebook)
    for path in (folder / "report").glob("*s.csv"):
        assert list(rows_of(path)[0]) == [r["column"] for r in codebook if r["table"] == path.name]
        assert str(folder.absolute()) not in path.read_text()


def test_crossed_factors_reach_the_car_and_give_main_effects_and_an_interaction(rig):
    question = """
[factors.mass]
light = {}
heavy = { set.chassis.mass_kg = 900 }
[factors.help]
none = { hud.map = false }
abs = { aids.abs = true, hud.racing_line = "whole" }
"""
    folder = new_study(rig, "--template", "force", question=question, most_practice_blocks=0)
    for _ in range(4):
        rig("study", "run", folder, *DRY)
    study = Study(folder)
    driver = study.drivers()[0]
    for block in driver.blocks:
        car = Recording(study.driver_folder(driver.code) / block.run).manifest["car"]
        assert (car["chassis"]["mass_kg"] == 900) == ("heavy" in block.condition)
        assert car["aids"]["abs"] == ("abs" in block.condition)
        hud = study.protocol.hud_in(block.condition)
        assert (hud.map, hud.racing_line == "whole", hud.grip) == (*[car["aids"]["abs"]] * 2, False)

    report = rig("study", "report", folder, "--json").json
    ln, la, hn, ha = (cell["mean"] for cell in report["conditions"].values())
    expected = (ln + la - hn - ha) / 2, (ln + hn - la - ha) / 2, (ln - hn) - (la - ha)
    assert [one["effect"] for one in report["factors"]] == pytest.approx(expected, abs=1e-6)
    assert (len(report["contrasts"]), report["factors"][0]["first"]) == (6, "mass light")
    assert expected[0] < -0.05
    again = rig("study", "report", folder / "report" / "laps.csv", "--json").json
    assert sorted(abs(one["effect"]) for one in again["contrasts"]) == pytest.approx(
        sorted(abs(one["effect"]) for one in report["contrasts"]), abs=1e-6
    )
    paragraph = (folder / "report" / "methods.txt").read_text("utf-8")
    for words in (study.fingerprint, "chassis.mass_kg = 900", "The planned size was", "Williams"):
        assert words in paragraph


@pytest.mark.parametrize(
    ("question", "edits", "words"),
    [
        ("[conditions]\na = []\nb = { cues = [], audio_delay_ms = 50 }", {}, "a is the same as b"),
        ("[conditions]\na = ['rivals']\nb = []", {}, "only in the rivals' sound"),
        ("[conditions]\na = []", {}, "two to eight"),
        ("[conditions]\n'a/b' = []\nb = ['wind']", {}, "is not a name"),
        (TWO + "c = ['wind']", {}, 'Use "williams"'),
        (TWO + "c = ['wind']", {"order": '"williams"', "most_practice_blocks": 4}, "multiple of 3"),
        (TWO + "c = { masking = 3 }", {}, "Did you mean 'masking_db'"),
        ("[conditions]\na = {}\nb.set.chassis.mas_kg = 5", {}, "condition b, set chassis.mas_kg"),
        (
            "[factors]\na = { x = [], y = ['wind'] }\nb = { x = [], y = {} }",
            {"order": '"williams"', "most_practice_blocks": 0},
            "factor a too",
        ),
        (TWO, {"contrasts": '[["on", "of"]]'}, "Did you mean 'off'"),
        (TWO, {"outcome": '"laptime"'}, "Did you mean 'lap_time'"),
        (TWO, {"outcome": '"braking_sd"'}, "two or more laps"),
        (TWO, {"after": '["tlz"]'}, "Did you mean 'tlx'"),
        (TWO, {"consent": '"none.txt"'}, "cannot be read"),
        (TWO + "[[events]]\nkind = 'grip-loss'", {}, "one of at_m, at_s and every_s"),
        (TWO + "[[events]]\nkind = 'grip-loss'\nat_m = [900]", {}, "beyond the lap's end"),
        (TWO + "[[events]]\nkind = 'rival-brakes'\nevery_s = 9", {}, "no rival"),
        (TWO + "[[events]]\nkind = 'detection'\nevery_s = 9", {}, "fixed by ISO 17488"),
    ],
)
def test_a_protocol_that_cannot_answer_is_refused_before_the_first_driver(
    rig, question, edits, words
):
    folder = new_study(rig, question=question, **edits)
    assert words in rig("study", "run", folder, *DRY, status=2).err
    assert not (folder / "drivers").exists()


def test_rivals_sound_without_rivals_is_refused_and_nothing_is_overwritten(rig):
    assert "silence with silence" in rig("study", "new", "--cue", "rivals", status=2).err
    own = write("mine/consent.txt", "Ours")
    assert "consent.txt" in rig("study", "new", "./mine", "--track", "oval").err
    assert own.with_name("consent.kept-1.txt").read_text() == "Ours"


def test_a_stop_rule_that_no_answer_could_reach_is_refused_before_the_first_driver(rig):
    folder = new_study(rig, "--template", "cues")
    path = folder / "questionnaires" / "sickness.toml"
    write(path, path.read_text().replace("most = 20", "most = 10"))
    refused = rig("study", "run", folder, *DRY, status=2).err
    assert "stop.stop_at: would never be reached, as rating ends at 10" in refused


def test_simulated_drivers_of_laps_differ_and_a_planted_effect_is_found(rig):
    planted = {"pace": 0.9, "slower_percent": "{ off = 5 }", "most_practice_blocks": 0}
    folder = new_study(rig, **planted)
    report = rig("study", "rehearse", folder, "--json").json
    low_s, high_s = report["contrasts"][0]["ci95"]
    assert low_s + 0.01 < high_s < 0
    assert "corners 5 % slower in off" in (folder / "rehearsal" / "methods.txt").read_text("utf-8")
    rig("study", "run", folder, *DRY)
    rig("replay", next(folder.glob("drivers/*/01-*")), "--verify")
