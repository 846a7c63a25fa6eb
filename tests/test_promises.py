"""What a release has offered or stored must work in every later one. Add to these; never remove."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import typer.main

import rig as api
from calibration.bases import KnownBases
from calibration.profile import Profile
from calibration.profile_store import load_profile
from rig.base.documents import read_document, read_json_document
from rig.base.upgrades import newest_format
from rig.bench.results import Limits
from rig.bench.scenario_file import ScenarioFile
from rig.cli import app
from rig.lab.jump_spec import JumpSpec
from rig.lab.ripcord import Record
from rig.link.variable_map import VariableMap
from rig.log_formats.channel_maps import ChannelMap
from rig.optimise.learnt import Learnt
from rig.runs.bests import BestLap, read_best
from rig.runs.recording import Recording
from rig.settings import Settings, load_settings
from rig.study.design.protocol import Protocol
from rig.study.design.questionnaires import Questionnaire
from rig.study.design.words import Words
from rig.study.progress import Departures, Progress
from rig.study.quick.sittings import Sitting
from rig.study.session.dose import Calibrations
from rig.world.car import CarSpec
from rig.world.set_ups import SetUp
from tests.support import ROOT, SAMPLES, contents
from track.spec import TrackSpec

RELEASES = [
    json.loads((SAMPLES / f"interface{suffix}.json").read_text()) for suffix in ("", "-2", "-3")
]
PROMISED = RELEASES[0]
JSON_KEYS = {
    command: {key for one in RELEASES for key in one["json"].get(command, ())}
    for release in RELEASES
    for command in release["json"]
}
NEED_MORE = {"calibrate", "track get"}  # a wheel or a server, so their own tests read their keys
DOCUMENTS = {
    BestLap: "*/bests/*.json",
    Calibrations: "*/sound-calibration.toml",
    CarSpec: "*/studies/*/car.toml",
    ChannelMap: "*/logs/*.channels.toml",
    Departures: "*/studies/*/withdrawn.json",
    JumpSpec: "*/skydive.toml",
    KnownBases: "*/bases.toml",
    Learnt: "*/learnt/*.json",
    Limits: "*/limits.toml",
    Profile: "*/profiles/*.toml",
    Progress: "*/studies/*/drivers/*/driver.json",
    Protocol: "*/studies/*/protocol.toml",
    Questionnaire: "*/studies/*/questionnaires/*.toml",
    Record: "*/bests/ripcord.toml",
    ScenarioFile: "*/controllers/scenario.toml",
    SetUp: "*/setups/*/*/*.toml",
    Settings: "*/settings.toml",
    Sitting: "*/quick-tests/*/*/*.json",
    TrackSpec: "*/studies/*/track.toml",
    VariableMap: "*/controllers/map.toml",
    Words: "*/studies/*/words.toml",
}


def commands(command=None, path=()):
    """Each command's flags."""
    command = command or typer.main.get_command(app)
    found = {
        " ".join(path): sorted(
            name for one in command.params for name in one.opts if name.startswith("--")
        )
    }
    for name, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, (*path, name))
    return found


def keys(value, prefix=""):
    """A list is told by its first item."""
    if isinstance(value, list):
        return keys(value[0], prefix) if value else []
    return (
        [
            key
            for name, item in value.items()
            for key in (prefix + name, *keys(item, f"{prefix}{name}."))
        ]
        if isinstance(value, dict)
        else []
    )


def test_commands_flags_and_python_names_are_kept():
    offered = commands()
    promised = {name: sorted(flags) for name, flags in PROMISED["flags"].items()}
    assert offered == promised, "keep the old commands and flags, and promise the new ones"
    reporting = {name for name, flags in offered.items() if "--json" in flags} - NEED_MORE
    assert not [n for n in reporting if not any(f"{c} ".startswith(f"{n} ") for c in JSON_KEYS)]
    assert set(PROMISED["python"]) == set(api.__all__)
    assert all(getattr(api, name) for name in api.__all__)


@pytest.mark.parametrize("command", JSON_KEYS)
def test_json_keys_are_kept(rig, start, stored, command):
    shutil.copytree(SAMPLES / "3" / "learnt", stored / "learnt")  # which `optimise` resumes from
    if "laps" in command.replace(".csv", "").split():
        rig("lap", "--track", "kart", "--laps", 2, "--out", "laps")
        rig("export", "laps", "laps.csv", "--rate-hz", 20)
    words = [*command.replace("EXAMPLES", str(ROOT / "examples")).split(), "--json"]
    printed = (
        start(*words).finish() if words[0] in ("drive", "devices", "doctor") else rig(*words).json
    )
    assert JSON_KEYS[command] <= set(keys(printed))


def test_channels_are_kept(rig):
    rig("lap", "--track", "oval", "--seconds", 0.01, "--out", "run")
    promised = {name for one in RELEASES for name in one["channels"]}
    assert set(api.read_run("run")) == promised, "keep the old channels, and promise the new ones"


@pytest.mark.parametrize("schema", DOCUMENTS, ids=lambda schema: schema.__name__)
def test_each_format_of_each_document_has_a_sample_that_opens(schema):
    formats = set()
    for path in SAMPLES.glob(DOCUMENTS[schema]):
        is_json = path.suffix == ".json"
        formats.add((json if is_json else tomllib).loads(path.read_text("utf-8"))["format"])
        (read_json_document if is_json else read_document)(path, schema)
    assert formats == set(range(1, newest_format(schema.UPGRADES) + 1))


SWEEP = "sweep step-steer --vary chassis.mass_kg=550:700:4 --vary chassis.cg_to_front_m=1.5:2:3"


@pytest.fixture
def outputs():
    """Folders that release 1 wrote with `--out`, less their pages' scripts and most traces."""
    return shutil.copytree(SAMPLES / "1" / "outputs", Path("outputs"))


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("sweep", SWEEP),
        ("bench", "bench step-steer top-speed"),
        ("projectile", "lab projectile --headless"),
        ("study", "study report s"),
    ],
)
def test_a_command_is_repeated_where_release_1_ran_it_and_loses_nothing(
    rig, stored, outputs, folder, command
):
    before = contents(outputs).values()
    page = rig(*command.split(), "--out", outputs / folder, "--json").json["report"]
    assert f"Apex Rig {api.__version__}" in Path(page).read_text("utf-8")
    assert set(before) <= set(contents(outputs).values())


def test_what_release_1_allowed_is_still_allowed(rig, outputs):
    flags = "--track", "oval", "--mode", "time-trial", "--opponents", 2, "--seconds", 0.1
    result = rig("lap", *flags, "--out", outputs / "bench", "--json")
    assert ("time trial" in result.err, len(result.json["results"])) == (True, 3)


def test_a_stored_run_opens_whole(rig, stored):
    channels = api.read_run("run")
    assert set(PROMISED["channels"]) <= set(channels)
    assert np.array_equal(channels["tick"], np.arange(120))
    rig("export", "run", "run.csv")
    assert set(PROMISED["channels"]) <= set(Path("run.csv").read_text().splitlines()[0].split(","))
    rig("replay", "run", "--wav", "run.wav")
    assert Path("run.wav").stat().st_size == 44 + 4 * 48 * 120


def test_a_stored_car_track_profile_best_settings_and_study_open_whole(rig, stored):
    assert api.load_car("mine")["chassis.mass_kg"] == 640
    assert api.load_track("kart").length_m == pytest.approx(225.66, abs=0.05)
    assert api.load_track("ring").length_m == pytest.approx(1884, abs=3)
    profile, settings = load_profile("g29").profile, load_settings()
    assert (profile.measured.brake.axis, profile.preferences.force.gain) == (3, 0.7)
    assert (settings.driving.track, settings.display.units, settings.audio.cues.wind.level) == (
        "kart",
        "mph",
        0.5,
    )
    assert read_best(next(stored.glob("bests/*.json"))).time_s > 5
    assert rig("study", "report", "s", "--json").json["drivers"] == 2
    assert rig("study", "run", "s", "--autopilot", "--headless", "--json").json["place"] == 3


@pytest.mark.parametrize(("samples", "study"), [("2", "s"), ("3", "s"), ("4", "whole")])
def test_what_later_releases_stored_opens_whole(rig, home, samples, study):
    shutil.copytree(SAMPLES / samples, home)
    result = rig("export", "race", "race.csv", "--json").json
    assert (result["rows"], result["damage"]) == (60, [])
    rig("replay", "race", "--wav", "race.wav")
    assert sorted(one.grid for one in Recording("race").final_standings()) == [1, 2]
    assert load_settings().display.units == "mph"
    assert rig("study", "report", study, "--json").json["drivers"] == 2
    assert rig("study", "run", study, "--autopilot", "--headless", "--json").json["place"] == 3
