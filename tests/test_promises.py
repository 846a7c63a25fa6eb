"""What a release has offered or stored must work in every later one. Add to these; never remove."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer.main

import rig as api
from calibration.library import load_profile
from rig.cli import app
from rig.runs.bests import read_best
from rig.runs.recording import Recording
from rig.settings import load_settings
from tests.support import ROOT, SAMPLES

PROMISED = json.loads((SAMPLES / "interface.json").read_text())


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
    assert all(set(flags) <= set(offered[name]) for name, flags in PROMISED["flags"].items())
    assert set(offered) == set(PROMISED["flags"]), "promise the new commands too"
    assert set(PROMISED["python"]) == set(api.__all__)
    assert all(getattr(api, name) for name in api.__all__)


@pytest.mark.parametrize("command", PROMISED["json"])
def test_json_keys_are_kept(rig, start, stored, command):
    words = [*command.replace("EXAMPLES", str(ROOT / "examples")).split(), "--json"]
    printed = (
        start(*words).finish() if words[0] in ("drive", "devices", "doctor") else rig(*words).json
    )
    assert set(PROMISED["json"][command]) <= set(keys(printed))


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


@pytest.mark.parametrize("release", ["2", "3"])
def test_what_later_releases_stored_opens_whole(rig, home, release):
    shutil.copytree(SAMPLES / release, home)
    result = rig("export", "race", "race.csv", "--json").json
    assert (result["rows"], result["damage"]) == (60, [])
    rig("replay", "race", "--wav", "race.wav")
    assert sorted(one.grid for one in Recording("race").final_standings()) == [1, 2]
    assert load_settings().display.units == "mph"
    assert rig("study", "report", "s", "--json").json["drivers"] == 2
    assert rig("study", "run", "s", "--autopilot", "--headless", "--json").json["place"] == 3
