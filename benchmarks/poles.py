"""Fits the `f2023` to pole laps on surveyed roads, and predicts each by a fit that left it out.

`./run python -m benchmarks.poles LAPS SURVEYS...` takes a folder of FastF1's laps, and folders of
TU Munich's centre lines with the same file names. It prints the figures of config/cars/f2023.toml
and the table of docs/logs.md, and exits with 1 if a target is missed.
"""

import sys
from pathlib import Path

from benchmarks.figures import Figure
from rig.bench.trial import KPH
from rig.fit.lap_speeds import LoggedRoads, fit_lap_speeds
from rig.fit.measured_laps import Road
from rig.logs.log import open_log
from rig.report import fit as pages
from rig.world.car import load_car
from track.circuit import build_circuit
from track.importing import Choices, import_track

# The shipped figures have seen every lap, so the fits begin from round guesses instead. The keys of
# one group keep their ratio. Seven laps hardly tell downforce from friction, or DRS from drag.
GUESSES = (
    {
        "tyres.front.friction": 1.6,
        "tyres.rear.friction": 1.65,
        "tyres.front.longitudinal_friction": 1.6,
        "tyres.rear.longitudinal_friction": 1.65,
    },
    {"aero.drag_coefficient": 1.0},
)


def surveyed_poles(laps: Path, surveys: list[Path]) -> LoggedRoads:
    """Returns each lap that has a survey, with that road under its heights and DRS zones."""
    found = []
    for lap in sorted(laps.glob("*.csv")):
        if survey := next((one / lap.name for one in surveys if (one / lap.name).exists()), None):
            circuit = build_circuit(
                import_track(survey, Choices(heights=lap, start_m=None)).spec, survey
            )
            found.append((open_log(lap), Road(circuit, kerbs=True)))
    return found


def main() -> None:
    laps, *surveys = map(Path, sys.argv[1:] or ["."])
    if len(poles := surveyed_poles(laps, surveys)) < 2:
        sys.exit(__doc__)
    car = load_car("f2023", {key: value for group in GUESSES for key, value in group.items()})
    fitted = fit_lap_speeds(car, [",".join(group) for group in GUESSES], poles, [])
    for headings, rows in (
        (pages.ESTIMATE_HEADINGS, pages.estimate_rows(fitted)),
        (pages.LAP_HEADINGS, pages.lap_rows(fitted.laps)),
    ):
        for row in ([name.lstrip(">") for name in headings], ["---"] * len(headings), *rows):
            print("|", " | ".join(row), "|")
        print()
    errors = fitted.held_out
    figures = (
        Figure("Lap time, on average", errors["lap_time_mean_percent"], "%", most=1.2),
        Figure("Lap time, at worst", errors["lap_time_worst_percent"], "%", most=4.5),
        Figure("Speed, RMS", errors["speed_mps"] / KPH, "km/h", most=13),
        Figure("Top speed, RMS", errors["top_speed_mps"] / KPH, "km/h", most=8),
        Figure("Values that no such car has", len(fitted.implausible), "", most=0),
    )
    print(*figures, *fitted.warnings, sep="\n")
    sys.exit(not all(figure.met for figure in figures))


if __name__ == "__main__":
    main()
