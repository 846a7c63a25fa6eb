"""A simulated race whose truth is known, written as FastF1 writes its table of laps."""

import csv
from pathlib import Path

import numpy as np

LAPS, PIT_LOSS_S = 50, 21.0
PACE_S = {"SOFT": -0.5, "MEDIUM": 0.0, "HARD": 0.5, "INTERMEDIATE": 0.0}
WEAR_S = {"SOFT": 0.11, "MEDIUM": 0.07, "HARD": 0.04, "INTERMEDIATE": 0.03}
COLUMNS = (
    "Time", "Driver", "DriverNumber", "LapTime", "LapNumber", "Stint", "PitOutTime", "PitInTime",
    "Sector1Time", "IsPersonalBest", "Compound", "TyreLife", "FreshTyre", "Team", "LapStartTime",
    "TrackStatus", "Position", "Deleted", "IsAccurate", "EventName",
)  # fmt: skip


def one_stop(driver):
    first = 19 + driver % 5
    stints = [("MEDIUM", first), ("HARD", LAPS - first)]
    return stints if driver % 4 else stints[::-1]


def true_lap_s(driver, lap, compound, age):
    return 90 + 0.15 * driver - 0.06 * lap + PACE_S[compound] + WEAR_S[compound] * age


def timedelta(seconds):
    hours, minutes = divmod(int(seconds // 60), 60)
    return f"0 days {hours:02}:{minutes:02}:{seconds % 60:06.3f}000"


def race_rows(plan=one_stop, until=LAPS, status=None, wet_from=LAPS + 1, name="Made-up Grand Prix"):
    """`status` gives the codes of the laps that are not clear, and those are slow."""
    noise, rows, status = np.random.default_rng(1), [], status or {}
    for driver in range(12):
        clock_s, lap = 3600.0 + driver, 0
        for stint, (compound, laps) in enumerate(plan(driver), 1):
            for age in range(1, laps + 1):
                lap += 1
                is_in, is_out = age == laps and lap < LAPS, age == 1 and lap > 1
                lap_s = true_lap_s(driver, lap, compound, age) + noise.normal(0, 0.15)
                lap_s += 5 * (lap == 1) + 30 * (lap in status)
                lap_s += (4 * is_in + (PIT_LOSS_S - 4) * is_out) / (1 + (lap in status))
                if lap >= wet_from:
                    lap_s += 10 if compound == "INTERMEDIATE" else 18
                lap_s = round(lap_s, 3)
                row = {
                    "Time": timedelta(clock_s + lap_s),
                    "Driver": f"D{driver:02}",
                    "LapTime": timedelta(lap_s),
                    "LapNumber": float(lap),
                    "Stint": float(stint),
                    "PitOutTime": timedelta(clock_s + 19) if is_out else "",
                    "PitInTime": timedelta(clock_s + lap_s - 3) if is_in else "",
                    "Compound": compound,
                    "TyreLife": float(age),
                    "FreshTyre": True,
                    "TrackStatus": status.get(lap, "1"),
                    "EventName": name,
                }
                clock_s += lap_s
                if lap <= until:
                    rows.append(row)
    return rows


def saved(rows, name="laps.csv", columns=COLUMNS, delimiter=","):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return Path(name)
