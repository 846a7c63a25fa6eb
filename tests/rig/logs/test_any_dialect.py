"""A simulated session, written in random habits: the reader gives the truth or names its doubt."""

import numpy as np
import pytest

from rig.base.errors import InputError
from rig.logs.log import open_log
from rig.runs.recording import Recording
from tests.support import write

G = 9.80665
SPEEDS = {"m/s": 1, "km/h": 1 / 3.6, "mph": 0.44704, "knots": 0.514444}
ACCELERATIONS, RATES = {"m/s2": 1, "g": G}, {"rad/s": 1, "deg/s": np.pi / 180}
NOISE = {"speed_mps": 0.1, "ax_mps2": 0.4, "ay_mps2": 0.4, "yaw_rate_radps": 0.01}


def sensor(rng, truth, name, title, units):
    """Returns a column in any unit, labelled rightly, wrongly or not at all, and perhaps faulty."""
    unit, label = rng.choice([*units], 2)
    label = rng.choice([unit, unit, label, ""])
    values = truth + rng.normal(0, NOISE[name], len(truth))
    if name != "speed_mps":
        values *= rng.choice([-1, 1])
    match rng.integers(14):
        case 0:
            values *= rng.choice([0.25, 0.4, 2.7])
        case 1 if name != "speed_mps":
            values += rng.choice([-0.6, 0.6]) * truth.std()
        case 2:
            values = rng.normal(truth.mean(), truth.std(), len(truth))
        case 3 | 4 as kind:
            first = rng.integers(len(truth) // 2)
            values[first : first + len(truth) // 25] = np.nan if kind == 3 else 0
    return {f"{title} ({label})" if label else title: values / units[unit]}


def positions(rng, rows):
    place = (rows["x_m"] + 1j * rows["y_m"]) * np.exp(1j * rng.uniform(0, 7))
    place = place + rng.normal(0, 0.03, (len(place), 2)) @ [1, 1j]
    north, east = rng.choice([-1, 1], 2) * (45, 110)
    lat, lon = north + place.imag / 111_132, east + place.real / 78_847
    return [
        {"Latitude": lat, "Longitude": lon},
        {"Latitude": np.radians(lat), "Longitude": np.radians(lon)},
        {
            "Lat": abs(lat),
            "N/S": ["NS"[int(north < 0)]] * len(lat),
            "Lon": abs(lon),
            "E/W": ["EW"[int(east < 0)]] * len(lat),
        },
        {"X (ft)": place.real / 0.3048, "Y (ft)": place.imag / 0.3048},
        {"X (m)": place.real, "Y (m)": rows["height_m"], "Z (m)": place.imag},
        {},
    ][rng.integers(6)]


def clock(rng, time_s):
    moments = np.datetime64("2024-03-07T23:58:00") + (1000 * time_s).round().astype("m8[ms]")
    days, times = zip(*(text.split("T") for text in np.datetime_as_string(moments)))
    dates = [f"{day[8:]}/{day[5:7]}/{day[:4]}" for day in days]
    return [
        {"Time (s)": time_s + 900},
        {"Timestamp (ms)": 1000 * time_s + 1.7e12},
        {"Time": [f"{moment}Z" for moment in moments]},
        {"Time": times},
        {"Date": dates, "Time": times},
        {"Time": [f"{date} {time}" for date, time in zip(dates, times)]},
    ][rng.integers(6)]


def lap_marks(rng, rows):
    lap = rows["lap"].astype(float)
    flickering = lap.copy()
    flickering[np.flatnonzero(np.diff(lap))[:-1] + 2] -= 1
    return [
        {"Lap": lap},
        {"Lap": lap % 2},
        {"Lap": flickering},
        {"Lap": lap, "Last Lap Time (ms)": 1000 * rows["last_lap_s"]},
        {"Lap Time": rows["lap_time_s"]},
        {"Lap Distance (m)": rows["distance_m"]},
        {},
    ][rng.integers(7)]


@pytest.mark.slow
def test_any_log_gives_the_truth_or_names_its_doubt(rig):
    rig("lap", "--track", "highmoor", "--car", "hatch", "--laps", 3, "--out", "run")
    run = Recording("run")
    every_row, true_laps_s, kept, timed = run.rows(), [lap.time_s for lap in run.laps], 0, 0
    for seed in (seeds := range(60)):
        rng = np.random.default_rng(seed)
        every = rng.choice([100, 200])
        rows = every_row[::-1][::every][::-1]
        truths = {name: rows[name].astype(float) for name in [*NOISE][1:]}
        truths["speed_mps"] = np.hypot(rows["vx_mps"], rows["vy_mps"]).astype(float)
        along, across = rng.permutation(["Accel X", "Accel Y"]).tolist()
        placed, marked = positions(rng, rows), lap_marks(rng, rows)
        columns = clock(rng, rows["time_s"]) | placed | marked
        columns |= sensor(rng, truths["speed_mps"], "speed_mps", "Speed", SPEEDS)
        columns |= sensor(rng, truths["ax_mps2"], "ax_mps2", along, ACCELERATIONS)
        columns |= sensor(rng, truths["ay_mps2"], "ay_mps2", across, ACCELERATIONS)
        columns |= sensor(rng, truths["yaw_rate_radps"], "yaw_rate_radps", "Gyro Z", RATES)
        lines = (",".join(map(str, row)) for row in [columns, *zip(*columns.values())])
        try:
            log = open_log(write("log.csv", "\n".join(lines)))
        except InputError:
            continue
        said, case = " ".join(log.warnings), (seed, [*columns], log.assumed, log.warnings)
        assert log.duration_s == pytest.approx(np.ptp(rows["time_s"]), abs=0.002), case
        is_left_known = "which way is left" not in " ".join(log.assumed)
        for name, truth in truths.items():
            if name not in log.channels or log.verdicts[name].outcome == "doubtful":
                assert name in said or not placed, (name, *case)
                continue
            signs = (1,) if is_left_known or name in ("speed_mps", "ax_mps2") else (1, -1)
            miss = min(np.nanstd(log.measured()[name] * sign - truth) for sign in signs)
            bias = min(abs(np.nanmean(log.measured()[name] * sign - truth)) for sign in signs)
            assert np.hypot(miss, bias) < 2 * NOISE[name] + 0.1 * truth.std(), (name, *case)
            kept += 1
        laps_s = [lap.time_s for lap in log.laps]
        for lap_s in laps_s:  # a place of its own choosing makes laps that differ a little
            within_s = 0.25 if marked else 0.04 * lap_s
            assert np.abs(np.subtract(true_laps_s, lap_s)).min() < within_s, (laps_s, *case)
        assert len(laps_s) >= (3 if marked else 2 if placed else 0), (laps_s, *case)
        timed += len(laps_s)
    assert kept > 2 / 3 * len(NOISE) * len(seeds)  # doubting everything is no answer
    assert timed > 2 * len(seeds)
