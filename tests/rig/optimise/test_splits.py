"""Giving up on a try from its split times."""

import numpy as np
import pytest

from rig.optimise.splits import Forecaster, Split

S_PER_MPS = -0.02  # what speed at the split is worth by the end


def taught(tries, scatter_s):
    """The best try passed its split after 1 s at 50 m/s, and ended after 3 s."""
    forecaster, rng = Forecaster(), np.random.default_rng(0)
    forecaster.learn([Split(1, 50, -1), Split(3, 60, -1)], 3, is_best=True)
    for more_mps in rng.normal(0, 2, tries - 1):
        end_s = 3.2 + S_PER_MPS * more_mps + rng.normal(0, scatter_s)
        forecaster.learn([Split(1.2, 50 + more_mps, -1), Split(end_s, 60, -1)], end_s, False)
    return forecaster


def test_no_try_is_given_up_before_enough_have_finished():
    assert taught(3, 0).hope([Split(9, 1, 0.5)])[0] == -np.inf


def test_a_try_that_is_behind_but_faster_is_expected_to_catch_up():
    assert taught(30, 0).hope([Split(1.1, 60, 0.2)]) == pytest.approx((2.9, 0.2))


def test_a_try_gets_more_benefit_of_the_doubt_where_forecasts_have_been_poor():
    late = [Split(1.05, 50, -1)]
    assert taught(30, 0.001).hope(late)[0] > 3 > taught(30, 0.1).hope(late)[0]
