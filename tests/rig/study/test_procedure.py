import csv
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

from rig.runs.recording import Recording
from rig.study.dataset import from_studies
from rig.study.folder import Study
from rig.study.measures import count_reversals, measure_laps
from rig.study.procedure import Ask, Procedure, next_request
from tests.rig.world.driving import held, record, scenario
from tests.support import KART_TRACK, SMALL_VIEW, write

# The shortest lap that the car can drive, since a study at the rig takes real time
ROUNDABOUT = (
    'name = "Roundabout"\nscenery.automatic = false\nsegments = [{ radius_m = 16, left_deg = 360 }]'
)
STICKY = "--set", "tyres.front.friction=4", "--set", "tyres.rear.friction=4"
DRY = "--autopilot", "--headless", "--json"


def new_study(rig, *flags, track=KART_TRACK, **edits):
    folder = Path(
        rig(
            "study",
            "new",
            "./s",
            *flags,
            "--track",
            write("t.toml", track),
            "--laps",
            1,
            "--seed",
            1,
            "--json",
        ).json["study"]
    )
    text = (folder / "protocol.toml").read_text()
    for key, value in edits.items():
        old = next(line for line in text.splitlines() if line.startswith(f"{key} ="))
        text = text.replace(old, f"{key} = {value}", 1)
    write(folder / "protocol.toml", text)
    return folder


@pytest.mark.linux
def test_a_study_at_the_rig_is_killed_halfway_resumes_and_reports(rig, start):
    folder = new_study(rig, *STICKY, track=ROUNDABOUT, most_practice_blocks=0)
    command = "study", "run", folder, "--driver", "P1", "--autopilot", *SMALL_VIEW, "--json"
    first = start(*command)
    first.wait_for(lambda: list(folder.glob("drivers/P1/03-*/driver.arrows")))
    first.signal_all(signal.SIGKILL)
    first.finish(status=-signal.SIGKILL)
    assert rig("study", "status", folder, "--json").json["drivers"][0]["blocks_done"] == 2
    assert start(*command).finish()["finished"]

    driver = Study(folder).find("P1")
    assert [(block.number, block.interrupted) for block in driver.blocks] == [
        (1, False),
        (2, False),
        (3, True),
        (3, False),
        (4, False),
    ]
    for block in (block for block in driver.blocks if not block.interrupted):
        heard = Recording(folder / "drivers" / "P1" / block.run).channel("audio_on")
        assert (
            heard[100:].mean()
            == (block.audio == "on")
            == (driver.sequence[block.number - 1] == "A")
        )
    assert driver.blocks[0].setup["volume"] == 0.8
    rig("study", "run", folder, *DRY)
    result = rig("study", "report", folder, "--json").json
    assert (result["drivers"], result["simulated"]) == (2, True)
    assert "says nothing about people" in result["conclusion"]


def test_a_block_with_sound_is_not_run_without_it(rig, start):
    folder = new_study(rig, most_practice_blocks=0, off='["wind"]')
    deaf = start(
        "study", "run", folder, "--autopilot", *SMALL_VIEW, env={"ALSOFT_DRIVERS": "none-such"}
    )
    deaf.finish(status=1)
    assert "cannot be run" in deaf.err
    assert not list(folder.glob("drivers/*/*/run.json"))


def test_places_are_balanced_freed_by_withdrawal_and_merged_across_rigs(rig):
    folder = new_study(rig)
    shutil.copytree(folder, "other")
    drivers = [rig("study", "run", where, *DRY).json for where in (folder, folder, folder, "other")]
    with (folder / "allocation.csv").open() as file:
        allocated = [row["sequence"] for row in csv.DictReader(file)]
    assert [driver["sequence"] for driver in drivers[:3]] == allocated[:3]
    assert all({*allocated[n : n + 2]} == {"ABBA", "BAAB"} for n in range(0, 40, 2))
    assert len(Study(folder).drivers()[0].practice) == 2  # its laps are level from the start

    merged = rig("study", "report", folder, "other", folder, "--json").json
    assert merged["drivers"] == 4
    again = rig("study", "report", folder / "report" / "laps.csv", "--json").json
    assert (again["effect_s"], again["simulated"]) == (pytest.approx(merged["effect_s"]), True)

    code = drivers[1]["driver"]
    rig("study", "withdraw", folder, code, status=2)
    rig("study", "withdraw", folder, code, "--yes")
    assert not any(
        code.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file()
    )
    assert rig("study", "run", folder, *DRY).json["place"] == 2
    write(
        "other/protocol.toml",
        Path("other/protocol.toml").read_text().replace("reset_s = 5.0", "reset_s = 1.0"),
    )
    assert "has changed" in rig("study", "run", "other", *DRY, status=2).err
    assert (
        "never a name"
        in rig("study", "run", folder, "--driver", "../Some Body", *DRY, status=2).err
    )


def test_a_person_is_checked_rated_and_has_faults_penalties_and_changes_noted(rig):
    study = Study(new_study(rig, most_practice_blocks=0))
    procedure = Procedure(study, study.enrol("P1", simulated=False))
    asked = []
    answer = None
    steps = procedure.steps()
    while request := next_request(steps, answer):
        if isinstance(request, Ask):
            asked.append(request.title)
            wrong = asked == ["Welcome", "Sound check"]
            answer = (
                ((request.plays_from == "right") != wrong)
                if len(request.options) == 3
                else len(request.options) - 1
            )
            continue
        number = procedure.progress.blocks_done + 1
        notes = held(
            40, audio_on=bool(request.cues), audio_faults=lambda t, n=number: (t > 16) * (n == 1)
        )
        answer = (
            record(scenario("t.toml", autopilot=True, laps=2), notes).folder,
            {"volume": 0.5 + 0.1 * (number > 2)},
        )
    assert asked[:7] == ["Welcome", *["Sound check"] * 4, "Loudness", "Block 1 of 4"]
    assert asked[7:11] == ["realism", "workload", "sickness", "Please rest"]

    last = procedure.progress.blocks[-1]
    spoilt = last.model_copy(
        update={
            "laps": (last.laps[0], last.laps[1].model_copy(update={"off_tracks": 2, "resets": 1}))
        }
    )
    study.save(
        procedure.progress.model_copy(update={"blocks": (*procedure.progress.blocks[:-1], spoilt)})
    )
    laps = from_studies([study]).laps
    assert [lap.left_out for lap in laps[:4]] == ["warm-up lap", "sound fault", "warm-up lap", ""]
    assert (laps[-1].time_s, laps[-1].left_out) == (pytest.approx(last.laps[1].time_s + 9), "")
    assert last.ratings == {"realism": 7, "workload": 7, "sickness": 7}


def test_laps_are_measured_for_slides_and_reversals():
    plan = scenario(
        write("k.toml", KART_TRACK),
        changes={"aids.traction_control": False},
        autopilot=True,
        laps=1,
    )
    (lap,) = measure_laps(record(plan, held(30)), needs_sound=True)
    assert (lap.off_tracks, lap.resets, lap.fault) == (0, 0, "sound")
    time_s = np.linspace(0, 5, 500)
    assert count_reversals(0.02 * np.sin(np.pi * time_s) + 0.001 * np.sin(90 * time_s)) == 5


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
