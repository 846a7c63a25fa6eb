"""Logs as loggers write them, from a run whose truth is known; and real ones."""

import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import rig as api
from rig.logs import export
from rig.logs.log import open_log
from rig.runs.checksums import CHECKSUMS
from rig.runs.manifest import DRIVER
from rig.runs.recording import Recording
from rig.runs.streams import StreamWriter
from rig.view.lap_board import ghost_from
from rig.world.channels import Row
from tests.rig.simulation.driving import circuit
from tests.support import write


@pytest.fixture
def run(rig):
    rig("lap", "--track", "highmoor", "--laps", 2, "--out", "run")
    return Recording("run")


def as_logger(run, header, units="", name="log.csv"):
    """At 20 Hz, turned and moved on the globe, in miles an hour, with right turns positive."""
    rows = run.rows()[::50]
    place = (rows["x_m"] + 1j * rows["y_m"]) * np.exp(0.7j)
    columns = (
        rows["time_s"] + 500,
        45 + place.imag / 111_132,
        9 + place.real / 78_847,
        rows["vx_mps"] / 0.44704,
        -rows["ay_mps2"] / 9.80665,
    )
    body = "\n".join(",".join(f"{value:.8f}" for value in row) for row in zip(*columns))
    return write(name, f"# A logger\nDriver,Someone\n\n{header}\n{units}\n{body}\n")


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".ld"])
def test_an_export_reads_back_with_its_laps_and_compares_equal(rig, run, suffix):
    rig("export", "run", f"out{suffix}", "--rate-hz", 20)
    laps = rig("log", "info", f"out{suffix}", "--json").json["laps"]
    assert [lap["time_s"] for lap in laps] == pytest.approx(
        [lap.time_s for lap in run.laps], abs=0.002
    )
    assert api.read_log(f"out{suffix}")["vx_mps"][1000] == pytest.approx(
        run.channel("vx_mps")[50_000], rel=1e-3
    )
    result = rig("compare", "run", f"out{suffix}", "--json").json
    assert max(abs(corner["lost_s"]) for corner in result["corners"]) < 0.06


def test_a_loggers_units_signs_and_laps_are_found_and_its_lap_is_aligned(rig, run):
    path = as_logger(run, "Time,GPS Latitude,GPS Longitude,GPS Speed,GPS LatAcc", "s,deg,deg,mph,g")
    log = open_log(path)
    assert log.channels["ay_mps2"] == pytest.approx(run.channel("ay_mps2")[::50], abs=1e-3)
    assert "turned round" in log.assumed[0]
    assert log.laps[-1].time_s == pytest.approx(run.laps[1].time_s, abs=0.05)
    result = rig("compare", "run", path, "--json").json
    assert max(abs(corner["lost_s"]) for corner in result["corners"][1:-1]) < 0.1
    ghost, rows = ghost_from(str(path), circuit("highmoor")), run.rows_of(run.laps[1])
    at = np.searchsorted(ghost[1], 3000)
    assert ghost[2:4, at] == pytest.approx(
        [rows[np.searchsorted(rows["distance_m"], ghost[1, at])][n] for n in ("x_m", "y_m")], abs=4
    )


def test_a_standing_start_is_named_and_is_no_fault_of_the_drivers(rig, run):
    said = rig("compare", "run", "run").out
    assert ("standing start" in said, "corner 1." in said) == (True, False)


def test_a_long_run_is_read_as_a_log_at_a_lower_rate(rig, run, monkeypatch):
    monkeypatch.setattr("rig.logs.log.MOST_SAMPLES", len(run) * run.table.num_columns / 9.5)
    log = open_log(run.folder)
    assert (len(log.channels["time_s"]) // 100, len(log.laps)) == (len(run) // 1000, len(run.laps))
    assert "read at 100 Hz" in log.warnings[0]


def test_a_unit_is_asked_for_and_a_flag_or_a_file_gives_it(rig, run):
    path = as_logger(run, "Time,Lat,Lon,Speed,Sideways")
    assert "speed_mps is in mph" in rig("log", "info", path).out
    alone = as_logger(run, "Time,A,B,Speed,Gear", name="alone.csv")
    assert "--channel speed_mps=Speed:UNIT" in rig("log", "info", alone).err
    told = api.read_log(path, {"speed_mps": "Speed:mph", "ay_mps2": "-Sideways:g"})
    assert told["speed_mps"] == pytest.approx(run.channel("vx_mps")[::50], abs=1e-3)
    write("log.channels.toml", '[channels]\nay_mps2 = "-Sideways:g"')
    assert api.read_log(path)["ay_mps2"] == pytest.approx(told["ay_mps2"])
    assert "names no column" in rig("log", "info", path, "--channel", "gear=G", status=2).err


def test_compare_names_a_change_of_set_up_and_a_filter_stops_aliasing(rig, run):
    rig("lap", "--laps", 1, "--set", "chassis.mass_kg=650", "--out", "heavy")
    assert rig("compare", "run", "heavy", "--json").json["differences"] == [
        "car.chassis.mass_kg is 600.0 in A, and 650.0 in B."
    ]
    time_s = np.arange(5000) / 1000
    write(
        "hum.csv",
        "time_s,vx_mps,ay_mps2\n"
        + "\n".join(f"{t},9,{np.cos(2 * np.pi * 51 * t)}" for t in time_s),
    )
    for flags, size in (((), 0.707), (["--filter"], 0)):
        rig("export", "hum.csv", "slow.csv", "--rate-hz", 50, *flags)
        assert api.read_log("slow.csv")["ay_mps2"][25:-25].std() == pytest.approx(size, abs=0.01)


@pytest.mark.slow
def test_compare_finds_where_the_throttle_was_lifted_and_draws_no_lesson_from_sound(rig, run):
    result, rows = rig("compare", "run", "run", "--json").json, run.rows_of(run.laps[1])
    braked = [corner["a"] for corner in result["corners"] if corner["a"]["braking_m"]]
    assert len(braked) > 3
    for taken in braked:
        before, after = np.interp(
            np.add(taken["lift_m"], (-2.1, 0)), rows["distance_m"], rows["throttle"]
        )
        assert before > after
        assert taken["braking_m"] - 80 < taken["lift_m"] <= taken["braking_m"] + 2
    assert result["differences"] == []

    shutil.copytree("run", "heard", ignore=shutil.ignore_patterns(CHECKSUMS))
    heard = run.rows()
    heard["audio_on"] = 1 - heard["audio_on"]
    stream = StreamWriter(Path("heard") / DRIVER, Row)
    stream.write(heard)
    stream.close()
    assert "prove nothing" in rig("compare", "run", "heard").out


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".ld", ".mf4"])
def test_an_export_is_the_same_however_it_is_cut_into_pieces(rig, suffix):
    time_s, rng = np.arange(9001) / 1000, np.random.default_rng(2)
    columns = {"vx_mps": rng.normal(30, 1, 9001), "laps_done": np.arange(9001) // 9000}
    table = pa.table({"time_s": time_s, **columns})
    cuts = [0, *np.sort(rng.choice(np.arange(1, 9001), 12, replace=False)).tolist(), 9001]
    found = []
    for name, pieces in (("whole", [table]), ("cut", [table[a:b] for a, b in pairwise(cuts)])):
        path = Path(name + suffix)
        rows = export.export(export.Source(table.schema, pieces, 1000, 9.0, []), path, 37.5, True)
        if suffix == ".mf4":
            with pytest.importorskip("asammdf").MDF(path) as file:
                found.append(file.get("vx_mps").samples)
        else:
            found.append(api.read_log(path)["vx_mps"])
        assert len(found[-1]) == rows == (343 if suffix == ".ld" else 339)
    assert found[1] == pytest.approx(found[0], abs=1e-5)
    assert found[0][9:-9].std() < 0.25


def test_a_cut_or_damaged_motec_log_gives_what_is_whole_or_one_message(rig):
    write(
        "a.csv", "time_s,vx_mps,gear,ay_mps2\n" + "\n".join(f"{n / 10},{n},2,1" for n in range(200))
    )
    rig("export", "a.csv", "a.ld")
    whole, rng = Path("a.ld").read_bytes(), np.random.default_rng(0)
    Path("b.ld").write_bytes(whole[:-900])
    assert "cut short" in rig("log", "info", "b.ld").err
    read = 0
    for _ in range(300):
        data = np.frombuffer(whole, np.uint8).copy()
        data[rng.choice(np.r_[:16, 2900:3600], 3)] = rng.integers(256, size=3)
        Path("b.ld").write_bytes(data[: rng.choice([len(data), rng.integers(len(data))])].tobytes())
        try:
            assert all(np.isfinite(values).all() for values in open_log("b.ld").channels.values())
            read += 1
        except api.InputError:
            continue
    assert 100 < read < 300


@pytest.mark.parametrize(
    ("name", "top_kph", "best_s"),
    [
        ("loggers/motec.ld", (180, 270), 63.68),
        ("loggers/racebox.vbo", (75, 130), 65.73),
        ("loggers/racechrono.csv", (120, 190), 76.33),
        ("f1-2023/Monza.csv", (340, 355), 80.294),
    ],
)
def test_real_logs_have_believable_units_and_laps(circuits, name, top_kph, best_s):
    log = open_log(circuits.parent / "measured" / name)
    assert top_kph[0] < 3.6 * log.channels["speed_mps"].max() < top_kph[1]
    assert min(lap.time_s for lap in log.laps) == pytest.approx(best_s, abs=0.02)
