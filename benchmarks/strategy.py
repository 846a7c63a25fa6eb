"""`rig strategy`: its speed, and how well it foresees driven plans and real races.

`./run python -m benchmarks.strategy TABLE...` takes FastF1's tables of laps, of a race or a season
each. It prints the table of docs/validation.md.
"""

import statistics
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.figures import Figure, timed
from rig.base.errors import InputError
from rig.strategy.from_timing import LEADERS, fit_race, model_from_timing, stints_driven
from rig.strategy.search import best_plans
from rig.strategy.timing import races_in, timing_of
from rig.strategy.wet_laps import wet_laps
from tests.rig.strategy.driven import driven_s, predicted_s, race
from tests.rig.strategy.made_up_race import race_rows, saved
from tests.support import Process

SEEN_SHARE = 0.65


class Foresight(NamedTuple):
    error_s: float  # the median, on the leaders' clean laps after those that were seen
    pit_loss_s: float
    stops: int  # of the best plan, from the whole table
    early_stops: int  # from the laps that were seen
    field_stops: int  # of most of the leaders


def foresight(table):
    """Fits a race's first laps, and predicts the rest of each leader's on that driver's plan."""
    whole = timing_of(table)
    laps, seen = whole.last_lap, int(SEEN_SHARE * whole.last_lap)
    rows = np.flatnonzero(table.numbers("lapnumber") <= seen)
    cells = {name: [column[row] for row in rows] for name, column in table.cells.items()}
    fit = fit_race(timing_of(replace(table, lines=[table.lines[r] for r in rows], cells=cells)))
    plans, errors_s = [stints_driven(whole, one) for one in whole.order[:LEADERS]], []
    for driver, stints in zip(whole.order, plans):
        model = model_from_timing(fit, laps, fit.timing.driver_number(whole.drivers[driver]))
        if all(stint.compound in model.compounds for stint in stints):
            is_later = whole.is_clean & (whole.driver == driver) & (whole.lap > seen)
            errors_s += [*(model.laps_of(stints)[whole.lap[is_later] - 1] - whole.lap_s[is_later])]
    model = model_from_timing(fit_race(whole), laps)
    return Foresight(
        float(np.median(np.abs(errors_s))) if errors_s else np.nan,
        model.pit_loss_s,
        len(best_plans(model)[0]) - 1,
        len(best_plans(model_from_timing(fit, laps))[0]) - 1,
        statistics.mode(len(stints) - 1 for stints in plans),
    )


def strategy():
    """Times the whole command, from the start of its process."""
    command = "strategy", "--car", "f2023", "--track", "highmoor"
    Process(*command, "--laps", 2).finish()  # which compiles
    for name, flags in (("the car", ()), ("real timing", ("--timing", saved(race_rows())))):
        wall_s = timed(lambda flags=flags: Process(*command, *flags).finish())
        yield Figure(f"A Grand Prix's strategy, from {name}", wall_s, "s", most=10)


def plans():
    """Sets plans' predicted times beside the same plans driven through the real tick."""
    for plan, flags in (
        ("MEDIUM:22,HARD:31", {"car": "f2023", "track": "highmoor"}),
        ("SOFT:25,MEDIUM:35", {"track": "kestrel"}),
        ("SOFT:4,HARD:8", {"car": "f2023", "track": "kestrel", "wear": 6, "mode": "practice"}),
        ("INTERMEDIATE:5,WET:5", {"track": "kestrel", "rain": 0.5, "wear": 5}),
        ("MEDIUM:6,MEDIUM:6", {"car": "saloon", "track": "paddock", "wear": 20}),
    ):
        scenario = race(plan, **flags)
        error = predicted_s(scenario).sum() / driven_s(scenario).sum() - 1
        yield Figure(f"{plan}, {scenario.car.name}", 100 * error, "%", least=-0.5, most=0.5)


ALL = strategy, plans


def main():
    for path in map(Path, sys.argv[1:] or sys.exit(__doc__)):
        found = []
        for name, table in races_in(path).items():
            try:
                if wet_laps(timing_of(table)).any():
                    print(f"| {name or path.stem} | wet |")
                    continue
                found.append(one := foresight(table))
            except InputError as error:
                print(f"| {name or path.stem} | {error.problem} |")
                continue
            figures = f"{one.error_s:.2f}", f"{one.pit_loss_s:.1f}", *map(str, one[2:])
            print("|", " | ".join((name or path.stem, *figures)), "|", flush=True)
        if len(found) > 1:
            errors_s, _, *stops, field = np.array(found).T
            right = " and ".join(str((own == field).sum()) for own in stops)
            print(
                f"{path.name}: {len(found)} dry races; median {np.nanmedian(errors_s):.2f} s; "
                f"{(errors_s < 0.5).sum()} within 0.5 s; the field's stops in {right}"
            )


if __name__ == "__main__":
    main()
