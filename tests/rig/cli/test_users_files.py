"""Nothing of the user's is lost, damage is named, and no path gives a traceback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rig.runs.recording import Recording
from rig.runs.writer import RunWriter
from tests.support import contents, inputs_file, write

SWEEP = "sweep", "aero", "--vary", "chassis.mass_kg=600:700:2"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (SWEEP, "table.csv"),
        (("bench", "aero"), "report.html"),
        (("lab", "projectile", "--headless"), "report.html"),
        (("lap", "--seconds", 1), "laps.json"),
    ],
)
def test_an_unrelated_file_of_the_same_name_is_never_replaced(rig, command, name):
    write(f"u/{name}", "mine")
    before = contents("u")
    assert name in rig(*command, "--out", "u", status=2).err
    assert contents("u") == before


def test_a_job_replaces_its_own_output_but_not_anothers_nor_an_edited_one(rig):
    rig(*SWEEP, "--out", "u")
    rig(*SWEEP, "--out", "u", "--workers", 1, "--car", "f2000", "--seed", 0, "--json")
    before = contents("u")
    assert "another job" in rig(*SWEEP, "--set", "chassis.width_m=1.7", "--out", "u", status=2).err
    assert "another job" in rig("bench", "aero", "--out", "u", status=2).err
    assert contents("u") == before
    write("u/table.csv", "with my notes")
    assert "has been changed" in rig(*SWEEP, "--out", "u", status=2).err


def test_a_named_page_replaces_only_a_comparison(rig, stored):
    rig("lap", "--track", "kart", "--laps", 2, "--out", "laps")
    write("mine.html", "<title>Two laps of mine</title>")
    for name, status in (("mine.html", 2), ("new.html", 0), ("new.html", 0)):
        rig("compare", "laps", "laps", "--out", name, status=status)
    assert Path("mine.html").stat().st_size < 100


@pytest.mark.linux
def test_a_full_disk_does_not_block_the_retry(rig):
    import resource

    words = "lap", "--seconds", 0.1, "--track", "oval"
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    rig(*words, "--out", "warm")
    resource.setrlimit(resource.RLIMIT_FSIZE, (2500, limits[1]))
    try:
        assert "cannot be written" in rig(*words, "--out", "u", status=2).err
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    rig(*words, "--out", "u")


def test_an_input_is_never_replaced(rig):
    table = inputs_file((0, 0, 1, 0), (1, 0, 0, 0), name="u/table.csv")
    before = contents("u")
    assert "is an input" in rig("sweep", table, *SWEEP[2:], "--out", "u", status=2).err
    rig("simulate", table, "--out", "run")
    rig("export", "run", "log.csv")
    assert "is an input" in rig("export", "log.csv", "./log.csv", status=2).err
    assert contents("u") == before


@pytest.mark.linux
def test_an_export_replaces_a_file_and_writes_through_a_link(rig):
    rig("lap", "--seconds", 0.1, "--out", "run")
    write("elsewhere/real.csv", "old").chmod(0o640)
    Path("link.csv").symlink_to("elsewhere/real.csv")
    rig("export", "run", "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("elsewhere/real.csv").read_text().startswith("time_s")
    assert Path("elsewhere/real.csv").stat().st_mode & 0o777 == 0o640


@pytest.mark.linux
@pytest.mark.parametrize("number", ["SIGTERM", "SIGKILL"])
def test_a_killed_export_leaves_no_hidden_draft_and_the_next_clears_up(rig, start, number):
    rig("lap", "--seconds", 100, "--out", "run")
    export = start("export", "run", "out/all.csv")
    export.wait_for(lambda: list(Path().glob("out/*")))
    export.signal_all(getattr(signal, number))
    export.popen.wait()
    assert [name[:15] for name in os.listdir("out")] == ["all.unfinished-"] * (number == "SIGKILL")  # noqa: PTH208
    rig("export", "run", "out/all.csv", "--rate-hz", 1)
    assert list(contents("out")) == [Path("out/all.csv")]


def test_pruning_spares_a_run_that_is_being_recorded(rig):
    old, live = (rig("lap", "--seconds", 0.1, "--json").json["run"] for _ in range(2))
    writer = RunWriter(Path(live))
    assert rig("runs", "--prune", 0, "--yes", "--json").json["pruned"] == [old]
    writer.close()
    assert rig("runs", "--prune", 0, "--yes", "--json").json["pruned"] == [live]


@pytest.mark.linux
def test_links_among_the_runs_are_listed_and_pruned_as_links(rig, home):
    rig("lap", "--seconds", 0.1, "--out", "kept")
    (home / "runs" / "broken").mkdir(parents=True)
    (home / "runs" / "broken" / "run.json").symlink_to("nowhere")
    (home / "runs" / "linked").symlink_to(Path("kept").absolute())
    (home / "runs" / "dangling").symlink_to("nowhere")
    assert "is not a run" in rig("export", "dangling", "x.csv", status=2).err
    rig("runs", "--prune", 0, "--yes")
    assert len(Recording("kept")) == 100
    assert not (home / "runs" / "linked").exists()


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(int(0.6 * path.stat().st_size))
        file.write(b"\x55" * 8)


def cut(path):
    os.truncate(path, int(0.6 * path.stat().st_size))


@pytest.mark.parametrize(
    ("name", "harm", "words"),
    [
        ("driver.arrows", cut, "driver.arrows is cut short|5.0 s of 12.0 s"),
        ("driver.arrows", overwrite, "has been overwritten|5.0 s of 12.0 s"),
        ("field.arrows", Path.unlink, "field.arrows is missing|rivals"),
        ("field.arrows", overwrite, "field.arrows has been overwritten"),
        ("checksums.txt", Path.unlink, "cannot be ruled out"),
    ],
)
def test_damage_is_named_and_what_is_whole_is_exported(rig, name, harm, words):
    rig("lap", "--track", "oval", "--seconds", 12, "--opponents", 1, "--out", "whole")
    assert rig("export", "whole", "a.csv", "--rate-hz", 1, "--json").json["damage"] == []
    harm(shutil.copytree("whole", Path("run")) / name)
    result = rig("export", "run", "b.csv", "--rate-hz", 1, "--json")
    assert all(word in result.err for word in words.split("|")), result.err
    assert result.json["damage"]
    assert Path("a.csv").read_text().splitlines()[:5] == Path("b.csv").read_text().splitlines()[:5]
    assert not rig("replay", "run", "--verify", "--json", status=1).json["verified"]


@pytest.mark.parametrize(
    ("harm", "words"),
    [(Path.unlink, "is missing"), (lambda path: path.write_text("notes"), "is cut short")],
)
def test_a_stream_that_cannot_be_read_is_named(rig, harm, words):
    rig("lap", "--seconds", 1, "--out", "run")
    harm(Path("run/driver.arrows"))
    assert f"driver.arrows: {words}" in rig("export", "run", "a.csv", status=2).err


def test_a_first_release_run_that_is_cut_is_named_too(rig, stored):
    cut(stored / "runs" / "rivals" / "field.arrows")
    assert "field.arrows" in rig("export", "rivals", "a.csv").err


def test_a_run_that_would_fill_the_disk_is_refused_first(rig, home, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**9)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "1.00 GB free" in rig("lap", "--laps", 100, status=2).err
    table = inputs_file((0, 0, 0.1, 0), (5000.5, 0, 0, 0))
    assert "1.00 GB free" in rig("simulate", table, status=2).err
    assert not home.exists()


def test_scenery_that_would_take_gigabytes_is_refused(rig):
    block = '{kind="skyscraper", at_m=0, left_m=900, size_m=[500, 500, 500]},'
    write(
        "t.toml",
        f'name="t"\nsegments=[{{radius_m=99, left_deg=360}}]\nscenery.objects=[{block * 999}]',
    )
    assert "scenery.objects" in rig("track", "info", "--track", "t.toml", status=2).err


LONG, NOT_UTF8 = "n" * 300, os.fsdecode(b"caf\xe9") if sys.platform == "linux" else "café"
ODD = [
    *(
        command.replace("PATH", path).split()
        for path in ("~nobody-here/x", LONG, NOT_UTF8)
        for command in (
            "lap --car PATH.toml",
            "lap --track PATH",
            "lap --seconds 0.1 --out PATH",
            "lap --setup PATH",
            "lap --set tyres.front.file=PATH.tir",
            "lap --seconds 0.1 --set name=PATH",
            "simulate PATH.csv",
            "export PATH a.csv",
            "export run PATH.parquet",
            "export run PATH.csv",
            "replay run --wav PATH.wav",
            "compare PATH run",
            "log info PATH.csv",
            "track import PATH.csv",
            "bench aero --out PATH",
            "study status PATH",
            "study report PATH.csv",
            "study new PATH --track oval",
            "profile export PATH PATH.toml",
        )
    ),
    *(
        ["lap", "--set", f"chassis.mass_kg={value}"]
        for value in ("9" * 400, "9" * 5000, "[" * 5000)
    ),
    ["track", "info", "."],
    ["replay", "run", "--screenshot", "a.png", "--size", "16384x16384"],
]


def test_odd_paths_and_values_end_in_a_result_or_in_one_line(rig, monkeypatch, capfd):
    from rig.cli import main

    rig("lap", "--track", "oval", "--seconds", 0.1, "--out", "run")
    faults = []
    for words in ODD:
        monkeypatch.setattr(sys, "argv", ["rig", *words, "--json"])
        try:
            main()
        except SystemExit as ending:
            out, err = capfd.readouterr()
            is_good = json.loads(out) if not ending.code else ending.code == 2 and err
        except Exception as error:
            is_good, err = False, repr(error)
        faults += [(" ".join(word[:30] for word in words), err[:200])] * (not is_good)
    assert faults == []
    assert len(Recording(NOT_UTF8)) == 100


@pytest.mark.linux
@pytest.mark.parametrize(("sent", "status"), [(">/dev/full", 1), (">&-", 0), ("| true", 0)])
def test_a_full_or_closed_output_gives_no_traceback(sent, status):
    for flags in ("", "--json"):
        command = f"{sys.executable} -m rig track list {flags} {sent}"
        ended = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert (ended.returncode, ended.stderr.count("\n")) == (status, status), ended.stderr
