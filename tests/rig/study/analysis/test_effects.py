"""The crossover model: against statsmodels and classical tests, and on simulated studies."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import ttost_ind

from rig.study.analysis.lap_table import from_table
from rig.study.analysis.results import Analysis
from rig.study.laps import StudyLap
from tests.rig.study.error_rates import KINDS, ROUGH, error_rates
from tests.rig.study.synthetic import crossover, table


def within_sampling_error(shares, expected):
    """Three standard errors. Each share is of one study, so they are independent."""
    shares = np.array(shares, float)[~np.isnan(shares)]
    return shares.mean() == pytest.approx(expected, abs=3 * shares.std() / len(shares) ** 0.5)


def ordered(*sequences):
    """Drivers who only learn."""
    return [
        StudyLap(f"P{n}", lap, 0, name, 90 + n + 8 * lap**-0.4 + 0.01 * np.sin(lap * n))
        for n, sequence in enumerate(sequences)
        for lap, name in enumerate(({"A": "on", "B": "off"}[letter] for letter in sequence), 1)
    ]


@pytest.mark.parametrize(("conditions", "kind"), [(2, 1), (2, 2), (3, 2)])
def test_false_positives_and_coverage_are_as_stated(conditions, kind):
    design = list(KINDS.values())[kind]
    false, covered = error_rates(np.random.default_rng(kind), 500, conditions, **design).T
    assert within_sampling_error(false, 0.05)
    assert within_sampling_error(covered, 0.95)


def test_few_drivers_give_no_more_false_positives():
    rates = error_rates(np.random.default_rng(4), 500, 2, **ROUGH, drivers=(4, 8))
    assert 0.02 < rates[:, 0].mean() < 0.07


def test_a_driver_who_alone_drove_the_other_order_brings_no_false_certainty():
    rng, design = np.random.default_rng(0), {"orders": lambda *_: ["AB"] * 11 + ["BA"]}
    assert within_sampling_error(error_rates(rng, 300, 2, **design)[:, 0], 0.05)


@pytest.mark.parametrize("conditions", [2, 3, 4])
def test_estimates_equal_statsmodels_and_so_add_up(rig, conditions):
    data = crossover(np.random.default_rng(1), np.arange(conditions) * 0.3, 20, **ROUGH)
    path = table(data.laps, column="condition")
    contrasts = rig("study", "report", path, "--json").json["contrasts"]
    theirs = ols("time_s ~ 0 + condition + driver + C(lap)", pd.read_csv(path)).fit().params
    assert len(contrasts) == conditions * (conditions - 1) // 2
    for one in contrasts:
        first, second = (theirs[f"condition[{one[side]}]"] for side in ("first", "second"))
        assert one["effect"] == pytest.approx(first - second)
    corrected = multipletests([one["p_uncorrected"] for one in contrasts], method="holm")[1]
    assert [one["p_value"] for one in contrasts] == pytest.approx(corrected)


@pytest.mark.parametrize(
    "orders", [["AB", "BA"] * 6, ["AB"] * 9 + ["BA"] * 4, ["ABBA"] * 5 + ["BAAB"] * 2]
)
def test_two_mirrored_orders_give_the_classical_two_sample_test(orders):
    data = crossover(np.random.default_rng(1), [-0.4, 0], orders=lambda *_: orders)
    laps = pd.DataFrame(data.laps)
    means = laps.groupby(["condition", "driver"]).time_s.mean()
    differences, began = means["on"] - means["off"], laps.groupby("driver").condition.first()
    halves = differences[began == "on"] / 2, -differences[began == "off"] / 2
    theirs, ours = stats.ttest_ind(*halves), Analysis(data, 0.8).primary.contrasts[0].effect
    assert (*ours.ci95, ours.p_value, ours.freedom) == pytest.approx(
        (*theirs.confidence_interval(), theirs.pvalue, theirs.df)
    )
    assert ours.p_equivalence == pytest.approx(ttost_ind(*halves, -0.8, 0.8)[0])
    within_orders = differences - differences.groupby(began).transform("mean")
    assert ours.size == pytest.approx(ours.estimate / within_orders.std(ddof=2))


def test_two_drivers_get_a_conservative_interval():
    data = crossover(np.random.default_rng(2), [-0.4, 0], 2)
    effect = Analysis(data).primary.contrasts[0].effect
    theirs = stats.ttest_1samp(list(effect.differences.values()), 0)
    assert effect.is_conservative
    assert effect.ci95 == pytest.approx(tuple(theirs.confidence_interval()))


@pytest.mark.parametrize(
    "sequences",
    [
        ["AAAABBBB"] * 9 + ["BBBBAAAA"] * 2,
        ["ABAB"] * 10 + ["BAAB"] * 10 + ["BABA"] * 2,
        ["AAABBBBBBAAA"] * 7 + ["ABBBBBBAAA"] * 3,
        ["AAAA", "AABB", "BBBB", "AABB"],
    ],
)
def test_uneven_orders_do_not_turn_practice_into_an_effect(sequences):
    effect = Analysis(from_table(table(ordered(*sequences)))).primary.contrasts[0].effect
    assert effect.estimate == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(
    ("sequences", "words"),
    [
        (["AAABBB"] * 5, "5 of 5 drivers began with sound on"),
        (["ABBA"] * 7 + ["ABB"] * 3, "do not separate sound from period"),
        (["AAAA", "BBBB"] * 3, "from skill"),
        (["AABBBBAA"], "only one driver"),
        (["AB" * 9], "same order"),
        (["AB" * 9 + "BA"], "9 of 10 pairs"),
    ],
)
def test_a_design_that_cannot_tell_sound_from_order_is_refused(rig, sequences, words):
    assert words in rig("study", "report", table(ordered(*sequences)), status=2).err


def test_only_the_contrasts_that_are_confounded_with_period_are_withheld(rig):
    laps = crossover(np.random.default_rng(3), [0, 0, 0], orders=lambda *_: ["ABC", "ACB"] * 4).laps
    report = rig("study", "report", table(laps, column="condition"), "--json").json
    assert [one["first"] + one["second"] for one in report["contrasts"]] == ["bc"]
    withheld = [one["text"] for one in report["warnings"] if one["kind"] == "not-estimated"]
    assert ["from period" in text for text in withheld] == [True, True]


def test_conditions_that_no_driver_shares_are_compared_through_a_third():
    orders = ["AC", "CA", "BC", "CB"] * 8
    data = crossover(np.random.default_rng(4), [1, 0, 5], orders=lambda *_: orders)
    assert Analysis(data).primary.contrasts[0].effect.estimate == pytest.approx(1, abs=0.5)


def test_drivers_whose_laps_are_all_alike_show_an_effect_of_exactly_nothing():
    laps = [lap._replace(time_s=27.7 + 0.1 / lap.lap) for lap in ordered(*["ABBA", "BAAB"] * 2)]
    (contrast,) = Analysis(from_table(table(laps))).headline
    assert contrast.effect.estimate == 0
