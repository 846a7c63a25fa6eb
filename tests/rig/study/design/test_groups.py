"""Groups in a study that is run at the rig, from its allocation to its report."""

import json
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from rig.study.design.protocol import Protocol
from rig.study.folder import Study
from rig.study.session.procedure import Procedure
from tests.rig.study.sittings import DRY, StoppedError, new_study, sit
from tests.support import write

FACTORS = {"sound": {"on": {}, "off": []}, "force": {"weak": {"force": 0.5}, "full": {"force": 1}}}
HEAVY = "[factors.mass]\nlight = {}\nheavy = { set.chassis.mass_kg = 900 }\n"


def protocol(seed=1, factors=None, **design):
    plain = {"title": "", "seed": seed, "track": "", "car": "", "factors": factors or {}}
    return Protocol.model_validate(plain | {"design": design})


def test_orders_are_balanced_within_every_group_and_arm_and_arms_are_drawn_by_lot():
    design = {"factors": FACTORS, "groups": ["a", "b"], "between": "force"}
    one = protocol(**design)
    counts = Counter((one.allotment(n).name, one.sequence(n)) for n in range(1, 25))
    assert (len(counts), set(counts.values())) == (8, {3})
    for name, order in counts:
        assert {one.condition_of(letter).split("-")[-1] for letter in order} == {name[2:]}
    assert {protocol(seed, **design).allotment(1).arm for seed in range(9)} == {"weak", "full"}


@pytest.mark.parametrize(
    ("design", "words"),
    [
        ({"groups": ["a"]}, "different names"),
        ({"groups": ["a", "b c"]}, "not a name"),
        ({"between": "sound"}, "not a factor"),
        ({"groups": list("abcde"), "between": "conditions"}, "gives 10"),
    ],
)
def test_groups_that_cannot_be_compared_are_refused(design, words):
    with pytest.raises(ValueError, match=words):
        protocol(**design)


def test_drivers_are_enrolled_in_their_groups_and_reported_by_them(rig):
    folder = new_study(rig, "--group", "Novice", "--group", "expert", most_practice_blocks=0)
    assert "novice or expert" in rig("study", "run", folder, *DRY, status=2).err
    for code, group in zip("ABCD", ("expert", "novice", "Expert", "novice")):
        rig("study", "run", folder, "--driver", code, "--group", group, *DRY)
    wrong = rig("study", "run", folder, "--driver", "A", "--group", "novice", *DRY, status=2)
    assert "which is expert" in wrong.err
    report = rig("study", "report", folder, "--json").json
    assert [(x["first"], x["drivers"]) for x in report["groups"]] == [("novice", 4)]
    drivers = pd.read_csv(folder / "report" / "drivers.csv").groupby("group")
    assert drivers.driver.sum().to_dict() == {"expert": "AC", "novice": "BD"}
    assert drivers.order.nunique().tolist() == [2, 2]


def test_a_factor_between_drivers_is_found_and_its_table_gives_the_same(rig):
    question = f"{HEAVY}[factors.sound]\non = {{}}\noff = []"
    folder = new_study(rig, question=question, between='"mass"', most_practice_blocks=0)
    report = rig("study", "rehearse", folder, "--out", "out", "--json").json
    (found,) = report["groups"]
    assert (found["first"], found["second"], found["effect"] < -0.05) == ("light", "heavy", True)
    assert list(report["conditions"]) == ["on", "off"]
    assert "drawn by lot to one level of mass" in Path("out/methods.txt").read_text("utf-8")
    again = rig("study", "report", "out/laps.csv", "--json").json["groups"][0]
    assert again["effect"] == pytest.approx(-found["effect"])


def test_a_study_says_that_it_switches_off_the_aids_to_its_maker_and_its_driver(rig):
    assert "ABS off, traction control off" in rig("study", "new", "./t", "--track", "oval").out
    assert "ABS on" in rig("study", "new", "./u", "--track", "oval", "--alone").out

    def stop(ask):
        raise StoppedError

    study = Study(new_study(rig, "--set", "aids.abs=true"))
    (welcome,) = sit(Procedure(study, study.enrol("P1", simulated=False)), stop)
    assert ("no traction control" in welcome.text, "no ABS" in welcome.text) == (True, False)


def test_the_report_tells_the_apparatus_and_warns_of_false_alarms_and_versions(rig):
    folder = new_study(rig, "--set", "gearbox.paddles=true", most_practice_blocks=0, reset="true")
    for code, version, view_deg in (("A", "0.2.0", 40), ("B", "0.3.0", 55)):
        rig("study", "run", folder, "--driver", code, *DRY)
        driver = json.loads((path := folder / "drivers" / code / "driver.json").read_text())
        for block in driver["blocks"]:
            block["setup"] = {"controls": "G29", "headphones": True, "field_of_view_deg": view_deg}
            block["setup"] |= (
                {"telemetry": "outsim"} if block["number"] > 1 else {"telemetry": None}
            )
            outcome = "false alarm" if block["audio"] == "on" else "correct rejection"
            trial = {"event": "slide", "onset_s": 1, "distance_m": 1, "catch": True}
            block["laps"][1]["trials"] = [trial | {"outcome": outcome}]
        write(path, json.dumps(driver | {"versions": [version]}))
    found = rig("study", "report", folder, "--json").json
    warnings = {one["kind"]: one["text"] for one in found["warnings"]}
    assert "0.2.0 for A; 0.3.0 for B" in warnings["versions"]
    assert warnings["changed-setup"] == "B: telemetry changed, none to outsim."
    assert "4 of 4 in on" in warnings["false-alarms"]
    methods = (folder / "report" / "methods.txt").read_text("utf-8")
    for words in (
        *("spans 2 versions", "ABS off", "shifted by paddles", "it hid speed and gear"),
        *("G29 (2 drivers)", "mixed for headphones", "40 to 55°", "or a reset, and none as"),
        "was sent as outsim (2 drivers)",
    ):
        assert words in methods
