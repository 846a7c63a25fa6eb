"""Twenty-car races on real circuits, which `RIG_CIRCUITS` must hold."""

import os
import statistics
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure
from tests.rig.drivers.racing import (
    GRAND_PRIX,
    looks,
    pass_a_parked_car,
    race,
    story,
    top_speed_mps,
)
from tests.rig.simulation.driving import scenario, to_the_end
from tests.support import CIRCUITS

SEEDS = range(5)
DIFFICULTIES = 75, 100, 88, 82, 94


def grands_prix():
    paths = [*sorted(CIRCUITS.glob("tum/*.csv")), CIRCUITS / "geojson" / "mc-1929.geojson"]
    return [scenario(path, mode="race", opponents=19, laps=3, autopilot=True) for path in paths]


def races():
    every = []
    for plan in grands_prix():
        raced = [race(replace(plan, seed=seed)) for seed in SEEDS]
        every += raced
        name = plan.circuit.spec.name
        impacts = statistics.mean(one.impacts for one in raced)
        yield Figure(f"{name}: impacts in a race, counted for each car", impacts, "", most=8)
        worst = 100 * max(one.median_loss for one in raced)
        yield Figure(f"{name}: the median rival's loss to its lap alone", worst, "%", most=2)
    needless = sum(one.needless_brakes for one in every)
    yield Figure("Moments of needless braking in clear air", needless, "", most=0)
    yield Figure("Most cars hit within 3 s", max(one.most_in_a_pile for one in every), "", most=4)
    yield Figure("Fewest finishers", min(one.finishers for one in every), "", least=20)


def parked():
    passes = [
        pass_a_parked_car(replace(plan, autopilot=False, seed=seed), 100 * number + seed)
        for number, plan in enumerate(grands_prix())
        for seed in range(10)
    ]
    hardest_mps, gone_by, _ = np.transpose(passes)
    yield Figure(
        f"The hardest hit on a parked car, in {len(passes)} places", max(hardest_mps), "m/s", most=4
    )
    yield Figure(
        "Places at which all were by within a minute", 100 * np.mean(gone_by == 19), "%", least=90
    )


def pace():
    plans = grands_prix()
    monza = next(plan for plan in plans if plan.circuit.spec.name == "Monza")
    places = [
        to_the_end(replace(monza, laps=10, seed=seed)).cars[0].standing.position for seed in SEEDS
    ]
    yield Figure("The quickest car's worst place, from last in ten laps", max(places), "", most=5)


def fights():
    """Ten laps with all of a Grand Prix's rules. Each seed has another difficulty."""
    for car in ("f2000", "f2023"):
        for path in sorted(CIRCUITS.glob("tum/*.csv")):
            yield from fights_at(path, car, SEEDS)


def fights_at(path, car, seeds):
    name, alone = f"{path.stem}, {car}", scenario(path, car, laps=2, autopilot=True)
    top_mps, stories, aims_s = top_speed_mps(alone.world()), [], []
    for seed in seeds:
        plan = replace(alone, **GRAND_PRIX, laps=10, seed=seed, difficulty=DIFFICULTIES[seed])
        stories.append(story(plan))
        aims_s.append(plan.field.good_lap_s * 100 / plan.difficulty)

    def worst(shares):
        return 100 * max((share - 1 for share in shares), key=abs)

    tops = worst(np.median(one.top_mps) / top_mps for one in stories)
    slowest = worst([min(one.top_mps.min() for one in stories) / top_mps])
    bests = worst(np.median(one.best_laps_s) / aim_s for one, aim_s in zip(stories, aims_s))
    laps = worst(np.median(one.laps_s) / aim_s for one, aim_s in zip(stories, aims_s))
    passes = statistics.mean(one.passes_a_lap for one in stories)
    yield Figure(f"{name}: median top speed over the autopilot's", tops, "%", -5, 5)
    yield Figure(f"{name}: the lowest top speed", slowest, "%", least=-5)
    yield Figure(f"{name}: median best lap over the difficulty's", bests, "%", -2, 2)
    yield Figure(f"{name}: median lap", laps, "%", -2, 2)
    yield Figure(f"{name}: passes between rivals in a lap", passes, "", least=1)
    yield Figure(f"{name}: most impacts in a race", max(s.impacts for s in stories), "", most=11)


def whole_race():
    """Twenty `f2023`s over the distance of a Grand Prix at Monza, with their stops."""
    path = CIRCUITS / "tum" / "Monza.csv"
    world = scenario(path, "f2023", **GRAND_PRIX, laps=53, difficulty=95, autopilot=True).world()
    minutes = looks(world, every_ticks=60_000)
    warm_s, began_s, warm_mb = next(minutes), time.process_time(), _resident_mb()
    most_mb = max(_resident_mb() for _ in minutes)
    raced_s, cpu_s = world.rules[0].tick / 1000 - warm_s, time.process_time() - began_s
    yield Figure("A Grand Prix of twenty cars, over real time", raced_s / cpu_s, "×", least=40)
    yield Figure("Its growth in memory after the first minute", most_mb - warm_mb, "MB", most=1)
    yield Figure("Its finishers", (world.cars["timing"]["finish_s"] > 0).sum(), "", least=20)
    yield Figure("Its impacts, counted for each car", world.cars["crash"]["impacts"].sum(), "")


def _resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


ALL = races, parked, pace, fights, whole_race
