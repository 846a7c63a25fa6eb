"""The search and the safety cars, against trying every plan."""

import itertools

import numpy as np
import pytest

from rig.drivers.pit_plan import PlannedStint
from rig.strategy.race_model import RaceModel
from rig.strategy.safety_cars import spreads
from rig.strategy.search import best_plans, pit_windows

NAMES = "SOFT", "MEDIUM", "HARD"


def race(laps, pace_s, wear_s, pit_loss_s, needs_two=False):
    age = np.arange(laps) - np.arange(laps)[:, None]
    laps_s = np.array([pace + wear * age for pace, wear in zip(pace_s, wear_s)])
    return RaceModel(NAMES[: len(laps_s)], laps_s, 1.0, pit_loss_s - 1, {}, needs_two)


def every_plan(laps):
    for stops in range(laps):
        for cuts in itertools.combinations(range(1, laps), stops):
            for compounds in itertools.product(NAMES, repeat=stops + 1):
                yield tuple(map(PlannedStint, compounds, np.diff([0, *cuts, laps]).tolist()))


@pytest.mark.parametrize("seed", range(4))
def test_no_plan_beats_the_best(seed):
    draw, needs_two = np.random.default_rng(seed).uniform, bool(seed % 2)
    model = race(6, draw(60, 63, 3), draw(0, 6, 3), draw(2, 12), needs_two)
    allowed = [one for one in every_plan(6) if not needs_two or len({c for c, _ in one}) > 1]
    times_s = [model.laps_of(one).sum() for one in best_plans(model)]
    assert times_s[0] == pytest.approx(min(model.laps_of(one).sum() for one in allowed))
    assert times_s == sorted(times_s)


def test_linear_wear_gives_equal_stints_and_a_window_in_closed_form():
    model = race(60, [90], [0.1], 20)  # n stints lose 0.1 × 60² / 2n, and 20 s for each stop
    assert best_plans(model)[0] == (("SOFT", 20),) * 3
    assert pit_windows(model, (PlannedStint("SOFT", 30),) * 2) == [
        (27, 33)
    ]  # k laps off costs 0.1 k²


def test_a_safety_car_helps_only_a_plan_that_has_a_stop_to_make():
    model = race(40, [90], [0.0], 20)
    plans = [(PlannedStint("SOFT", 40),), (PlannedStint("SOFT", 30), PlannedStint("SOFT", 10))]
    none, one = spreads(model, plans, 1.0)
    assert (none.p10_s, none.p90_s, none.best_share) == pytest.approx((3600, 3600, 1))
    assert one.by_lap_s == pytest.approx([3610] * 30 + [3620] * 10)
    assert one.mean_s == pytest.approx(3620 - 0.75 * (0.65 * 10 + 0.35 * 7))
    assert spreads(model, plans, 0.0)[1].p10_s == pytest.approx(3620)
