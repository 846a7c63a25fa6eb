import csv
import itertools
import json
import shutil
import signal
from pathlib import Path

import pytest

from rig.base.files import write_atomically
from rig.runs.recording import Recording
from rig.study import templates
from rig.study.analysis.dataset import from_studies
from rig.study.folder import Study
from rig.study.session.procedure import Procedure
from rig.study.session.requests import Ask, Rate
from tests.rig.simulation.driving import held
from tests.rig.study.sittings import DRY, StoppedError, edit, new_study, sit
from tests.support import KART_TRACK, SMALL_VIEW, write

# The shortest lap that the car can drive, since a study at the rig takes real time
ROUNDABOUT = (
    'name = "Roundabout"\nscenery.automatic = false\nsegments = [{ radius_m = 16, left_deg = 360 }]'
)
STICKY = "--set", "tyres.front.friction=4", "--set", "tyres.rear.friction=4"


@pytest.mark.slow
@pytest.mark.linux
def test_a_study_at_the_rig_is_killed_halfway_resumes_and_reports(rig, start, home):
    folder = new_study(rig, *STICKY, track=ROUNDABOUT, most_practice_blocks=0)
    command = "study", "run", folder, "--driver", "P1", "--autopilot", *SMALL_VIEW, "--json"
    first = start(*command)
    first.wait_for(lambda: list(folder.glob("drivers/P1/03-*/driver.arrows")))
    first.signal_all(signal.SIGKILL)
    first.finish(status=-signal.SIGKILL)
    assert rig("study", "status", folder, "--json").json["drivers"][0]["blocks_done"] == 2
    write(home / "settings.toml", "[driving]\nrain = 0.5\n[display]\nseat_up_cm = 5")
    assert start(*command, "--stereo").finish()["finished"]

    driver = Study(folder).find("P1")
    assert [(block.number, block.interrupted) for block in driver.blocks] == [
        (1, False),
        (2, False),
        (3, True),
        (3, False),
        (4, False),
    ]
    for block in (block for block in driver.blocks if not block.interrupted):
        run = Recording(folder / "drivers" / "P1" / block.run)
        heard = run.channel("audio_on")
        assert run.manifest["rain"] == 0
        assert (
            heard[100:].mean()
            == (block.condition == "on")
            == (driver.sequence[block.number - 1] == "A")
        )
        assert (block.exposure.level_db is not None) == (block.condition == "on")
    assert driver.blocks[0].setup["volume"] == 0.8
    assert len({block.setup["audio_queue_ms"] for block in driver.blocks if block.setup}) == 1
    rig("study", "run", folder, *DRY)
    result = rig("study", "report", folder, "--json").json
    assert (result["drivers"], result["simulated"]) == (2, True)
    assert "says nothing about people" in result["conclusion"]
    assert result["changes"] == [
        "P1: display changed, one screen to a stereo viewer.",
        "P1: eyes_apart_mm changed, none to 63.0.",
        "P1: seat_up_cm changed, 0.0 to 5.0.",
    ]
    assert ",\n" not in (folder / "report" / "codebook.csv").read_text("utf-8")


@pytest.mark.slow
def test_a_block_with_sound_is_not_run_without_it(rig, start):
    folder = new_study(rig, most_practice_blocks=0, off='["wind"]')
    deaf = start(
        "study", "run", folder, "--autopilot", *SMALL_VIEW, env={"ALSOFT_DRIVERS": "none-such"}
    )
    deaf.finish(status=1)
    assert "cannot be run" in deaf.err
    assert not list(folder.glob("drivers/*/*/run.json"))


@pytest.mark.slow
def test_places_are_balanced_freed_by_withdrawal_and_merged_across_rigs(rig):
    folder = new_study(rig)
    shutil.copytree(folder, "other")
    drivers = [rig("study", "run", where, *DRY).json for where in (folder, folder, folder, "other")]
    with (folder / "allocation.csv").open() as file:
        allocated = [row["sequence"] for row in csv.DictReader(file)]
    assert [driver["sequence"] for driver in drivers[:3]] == allocated[:3]
    assert all({*allocated[n : n + 2]} == {"ABBA", "BAAB"} for n in range(0, 40, 2))
    assert len(Study(folder).drivers()[0].practice) == 4  # level at once, which two rounds show

    merged = rig("study", "report", folder, "other", folder, "--json").json
    assert merged["drivers"] == 4
    again = rig("study", "report", folder / "report" / "laps.csv", "--json").json
    assert (again["effect_s"], again["simulated"]) == (pytest.approx(merged["effect_s"]), True)

    code = drivers[1]["driver"]
    rig("study", "withdraw", folder, code, status=2)
    notes = write(folder / "report" / "notes.txt", "The researcher's own")
    rig("study", "withdraw", folder, code, "--yes")
    assert list(notes.parent.iterdir()) == [notes]
    assert not any(
        code.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file()
    )
    assert rig("study", "run", folder, *DRY).json["place"] == 2
    flow = rig("study", "report", folder, "--json").json["flow"]
    assert (flow["enrolled"], flow["withdrew"], flow["analysed"]) == (4, 1, 3)
    write(
        "other/protocol.toml",
        Path("other/protocol.toml").read_text().replace("reset_s = 5.0", "reset_s = 1.0"),
    )
    assert "has changed" in rig("study", "run", "other", *DRY, status=2).err
    assert (
        "never a name"
        in rig("study", "run", folder, "--driver", "../Some Body", *DRY, status=2).err
    )


def begin(folder, code="P1"):
    study = Study(folder)
    return Procedure(study, study.enrol(code, simulated=False))


def kinds(report):
    return {warning["kind"] for warning in report["warnings"]}


def test_a_person_is_rated_and_has_faults_pauses_penalties_and_changes_noted(rig):
    folder = new_study(rig, most_practice_blocks=0)
    procedure = begin(folder)

    def notes(stint):
        is_early = procedure.progress.blocks_done < 2
        return held(
            40,
            audio_on=stint.condition == "on",
            audio_faults=lambda t: (t > 16) * is_early,
            resumed=lambda t: (t == 16) * (not is_early),
        )

    asked = sit(
        procedure,
        rate=lambda request: request.item.most,
        notes=notes,
        setup=lambda: {"volume": 0.5 + 0.1 * (procedure.progress.blocks_done > 1)},
    )
    titles = [request.title for request in asked]
    assert titles[:5] == ["Welcome", "Consent", "Consent", "Instructions", "Block 1 of 4"]
    assert titles[5:9] == ["Realism", "Workload", "Sickness", "Please rest"]
    assert titles[-1] == "About this study"
    assert "adds 2 s to your lap" in asked[3].text
    assert "P1" in asked[-1].text

    study, last = procedure.study, procedure.progress.blocks[-1]
    spoilt = last.laps[1].model_copy(update={"off_tracks": 2, "resets": 1})
    blocks = (
        *procedure.progress.blocks[:-1],
        last.model_copy(update={"laps": (last.laps[0], spoilt)}),
    )
    study.save(procedure.progress.model_copy(update={"blocks": blocks}))
    laps = from_studies([study]).laps
    assert {lap.condition: lap.left_out for lap in laps[1:4:2]} == {"on": "sound fault", "off": ""}
    assert (laps[-1].time_s, laps[-1].left_out) == (pytest.approx(last.laps[1].time_s + 9), "")
    assert last.ratings == {"realism": 7, "workload": 7, "sickness": 7}

    pilot = rig("study", "report", folder, "--json").json
    assert (pilot["effect_s"], pilot["contrasts"]) == (None, [])
    assert kinds(pilot) >= {"sickness", "pause", "changed-setup"}
    assert pilot["planning"]["lap_sd"] == pytest.approx(0)  # the autopilot did the driving
    assert "no SD to plan" in pilot["conclusion"]
    assert "Sickness (1 to 7),off,7.0," in (folder / "report" / "means.csv").read_text()


def test_a_stored_silent_lap_is_not_left_out_for_a_break_in_the_sound(rig, stored):
    path = stored / "studies" / "s" / "drivers" / "P1" / "driver.json"
    write(path, path.read_text().replace('"fault": ""', '"fault": "sound"'))
    laps = from_studies([Study("s")]).laps
    assert {lap.condition for lap in laps if lap.left_out == "sound fault"} == {"on"}


def test_an_effect_does_not_change_how_much_either_order_practises(rig):
    study = Study(new_study(rig, most_practice_blocks=10))
    template = rig("study", "run", study.folder, *DRY).json["driver"]
    driven = study.find(template)
    practised = set()
    for sequence, effect_s in itertools.product(("ABBA", "BAAB"), (-1, 0, 1)):
        blocks = []
        for number in range(10):
            progress = driven.model_copy(update={"sequence": sequence, "blocks": tuple(blocks)})
            if Procedure(study, progress)._has_practised():
                break
            is_on = sequence[number % 2] == "A"
            lap = (
                driven.blocks[0]
                .laps[1]
                .model_copy(update={"time_s": 60 + 8 / (number + 1) + effect_s * is_on})
            )
            blocks.append(driven.blocks[0].model_copy(update={"laps": (lap, lap)}))
        practised.add(len(blocks))
    assert practised == {8}


def test_the_stop_rule_ends_the_driving_and_a_refusal_leaves_only_a_count(rig):
    folder = new_study(rig, "--template", "cues", most_practice_blocks=0)
    sick = iter([0, 14])
    asked = sit(begin(folder), rate=lambda request: next(sick))
    assert [request.title for request in asked[-3:]] == [
        "Sickness",
        "Please rest",
        "About this study",
    ]
    assert sit(begin(folder)) == []

    sit(begin(folder, "P2"), choose=lambda ask: len(ask.options) - 1)
    assert not (folder / "drivers" / "P2").exists()
    report = rig("study", "report", folder, "--json").json
    assert [report["flow"][key] for key in ("enrolled", "declined", "stopped_by_rule")] == [2, 1, 1]
    assert kinds(report) >= {"sickness", "incomplete"}


def test_a_labs_own_instrument_is_asked_scored_by_subscale_and_locked(rig):
    folder = new_study(rig, most_practice_blocks=0, ratings="false", after_block='["feel"]')
    items = "".join(
        f'[[items]]\nname = "q{n}"\nprompt = "Question {n}"\nleast = 0\nmost = 3\n{more}\n'
        for n, more in enumerate(["", "reversed = true", 'labels = ["no", "mild", "some", "much"]'])
    )
    scores = '[scores.a]\nitems = ["q0", "q1"]\nmethod = "sum"\ntimes = 2.5\n'
    scores += '[scores.b]\nitems = ["q1", "q2"]'
    path = write(folder / "questionnaires" / "feel.toml", f'title = "Feel"\n{items}{scores}')
    answers = iter([3, 1, 0] * 4)

    def stop_once(request, stops=[1]):  # noqa: B006
        if request.item.name == "q1" and stops and stops.pop():
            raise StoppedError
        return next(answers)

    sit(begin(folder), rate=stop_once)
    resumed = sit(begin(folder), rate=stop_once)
    assert [type(request) for request in resumed[:4]] == [Ask, Rate, Rate, Ask]
    assert "late-answers" in kinds(rig("study", "report", folder, "--json").json)
    with (folder / "report" / "blocks.csv").open() as file:
        scored = [(row["feel.a"], row["feel.b"], row["feel.q1"]) for row in csv.DictReader(file)]
    assert scored == [("12.5", "1", "1")] * 4
    write(path, path.read_text().replace("Question 1", "Another question"))
    assert "has changed" in rig("study", "report", folder, status=2).err


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("protocol.toml", "seed = 1", "seed = 2"), ("consent.txt", "up to you", "required")],
)
def test_the_seed_and_the_texts_are_locked_too(rig, name, old, new):
    folder = new_study(rig, most_practice_blocks=0)
    rig("study", "run", folder, *DRY)
    write(folder / name, (folder / name).read_text().replace(old, new))
    assert "has changed" in rig("study", "run", folder, *DRY, status=2).err


def test_a_stored_study_keeps_its_hud_and_its_seed(rig, stored):
    study = Study("s")
    hud = study.protocol.hud_in("on")
    assert (hud.settings.map, hud.settings.radar, hud.settings.mirror, hud.racing_line) == (
        True,
        False,
        False,
        "off",
    )
    first = study.drivers()[0]
    other = next(
        n
        for n in range(99)
        if study.protocol.model_copy(update={"seed": n}).sequence(1) != first.sequence
    )
    edit(study.folder, seed=other)
    assert "seed: has changed" in rig("study", "run", "s", *DRY, status=2).err


@pytest.mark.slow
def test_two_sittings_cannot_share_a_driver_or_a_place(rig, start):
    folder = new_study(rig, most_practice_blocks=0)
    at_once = [start("study", "run", folder, "--driver", code, *DRY) for code in "AB"]
    assert {sitting.finish()["place"] for sitting in at_once} == {1, 2}
    study = Study(folder)
    study.enrol("C", simulated=True)
    assert "at a rig now" in rig("study", "run", folder, "--driver", "c", *DRY, status=2).err
    assert "at a rig now" in rig("study", "withdraw", folder, "C", "--yes", status=2).err
    study.leave()
    assert rig("study", "run", folder, "--driver", "c", *DRY).json["finished"]


def test_a_copied_folder_counts_once_and_does_not_outlive_a_withdrawal(rig):
    folder = new_study(rig, most_practice_blocks=0)
    for code in "ABC":
        rig("study", "run", folder, "--driver", code, *DRY)
    for copy in ("C copy", "Z"):
        shutil.copytree(folder / "drivers" / "C", folder / "drivers" / copy)
    renamed = folder / "drivers" / "Z" / "driver.json"
    write(renamed, json.dumps(json.loads(renamed.read_text()) | {"code": "Z"}))
    shutil.copytree(folder, "backup")
    assert len(rig("study", "status", folder, "--json").json["drivers"]) == 3
    rig("study", "withdraw", folder, "C", "--yes")
    assert sorted(path.name for path in (folder / "drivers").iterdir()) == ["A", "B"]
    merged = rig("study", "report", "backup", folder, "--json").json
    assert (merged["drivers"], kinds(merged)) == (2, {"withdrawn"})


def test_a_full_disk_does_not_block_the_retry(rig, monkeypatch):
    def fill_up(path, text):
        if path.name == "protocol.toml":
            raise templates.InputError(path, "cannot be written (No space left on device)", "")
        write_atomically(path, text)

    with monkeypatch.context() as patch:
        patch.setattr(templates, "write_atomically", fill_up)
        rig("study", "new", "./s", "--track", write("t.toml", KART_TRACK), status=2)
    assert not Path("s").exists()
    rig("study", "new", "./s", "--track", "t.toml")


def test_aids_a_place_and_an_edited_seed_reach_the_driver(rig):
    folder = new_study(rig, "--set", "aids.abs=true", most_practice_blocks=0, seed=2)
    driver = rig("study", "run", folder, "--place", 4, *DRY).json
    study = Study(folder)
    assert (driver["place"], study.car.aids.abs, study.car.aids.traction_control) == (
        4,
        True,
        False,
    )
    with (folder / "allocation.csv").open() as file:
        assert all(
            row["sequence"] == study.protocol.sequence(int(row["place"]))
            for row in csv.DictReader(file)
        )
    assert "is taken" in rig("study", "run", folder, "--place", 4, *DRY, status=2).err


def test_laps_that_faults_have_cost_are_told_of_after_the_sitting_and_by_the_report(rig):
    folder = new_study(rig, most_practice_blocks=0)
    sitting = "study", "run", folder, "--driver", "A", "--autopilot", "--headless"
    assert "fault" not in rig(*sitting).err
    path = folder / "drivers" / "A" / "driver.json"
    write(path, path.read_text().replace('"fault": ""', '"fault": "stall"'))
    assert "4 of their 4 laps, parts or trials had a fault (stall)" in rig(*sitting).err
    assert "All were left out: 4 (stall fault)" in rig("study", "report", folder, status=2).err
