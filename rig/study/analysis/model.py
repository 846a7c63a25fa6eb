"""The crossover model: a value is its driver's level, plus its period's, plus its condition's.

Errors come from how drivers disagree with each other, and never from how one driver's laps vary.
`docs/study.md` gives the formulas.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from rig.base.records import Floats
from rig.study.analysis.least_squares import NOTHING, Groups, Projection, orthonormal
from rig.study.laps import Observation

# The variance of drivers' responses over that of a lap, as assumed when correcting the error's
# bias. It hardly matters where orders are balanced, and was chosen by simulating others.
_RESPONSE_VARIANCE = 0.25
ROUNDING = 1e-9  # an estimate or an error below this is taken to be none


class EffectEstimate(NamedTuple):
    value: float
    error: float
    freedom: float
    is_conservative: bool  # the error includes the effect of period

    def interval(self, confidence: float) -> tuple[float, float]:
        margin = float(special.stdtrit(self.freedom, (1 + confidence) / 2)) * self.error
        return self.value - margin, self.value + margin

    def p_value(self) -> float:
        return 1.0 if abs(self.value) < ROUNDING else 2 * self._tail(-abs(self.value))

    def p_equivalence(self, bound: float) -> float:
        """Returns the larger p value of the two one-sided tests against ±`bound`."""
        return self._tail(abs(self.value) - bound)

    def _tail(self, distance: float) -> float:
        return float(special.stdtr(self.freedom, distance / max(self.error, ROUNDING)))


class FTest(NamedTuple):
    f: float
    df: tuple[float, float]
    p_value: float

    @classmethod
    def of(cls, explained: float, unexplained: float, df: tuple[float, float]) -> "FTest":
        f = explained / max(unexplained, ROUNDING**2) if explained > ROUNDING**2 else 0.0
        return cls(f, df, float(special.fdtrc(*df, f)))


class CrossoverModel:
    """One outcome's observations, with the terms that every fit of them shares."""

    def __init__(self, observations: Sequence[Observation]) -> None:
        self.drivers = Groups([one.driver for one in observations])
        values = np.array([one.value for one in observations])
        self.values = values - values.mean()
        self.with_periods = Projection(self.drivers, Groups([one.period for one in observations]))

    @functools.cached_property
    def without_periods(self) -> Projection:
        return Projection(self.drivers, Groups([0] * len(self.values)))


class _Spread(NamedTuple):
    covariance: Floats
    freedom: float
    is_conservative: bool


class Term:
    """Columns of a model whose effects are estimated, allowing for drivers and for `others`."""

    def __init__(
        self,
        model: CrossoverModel,
        columns: Floats,
        *others: Floats,
        allows_for_periods: bool = True,
    ) -> None:
        self._model, self._columns, self._every = model, columns, np.hstack([columns, *others])
        base = model.with_periods if allows_for_periods else model.without_periods
        unexplained = functools.reduce(Projection.including, others, base).residuals(columns)
        self._basis, self._combinations = orthonormal(unexplained)
        self.fit = model.with_periods.including(self._every)

    def is_estimable(self, weights: Floats) -> bool:
        return np.allclose(self._direction(weights) @ self._columns, weights, atol=NOTHING)

    def estimate(self, weights: Floats) -> EffectEstimate | None:
        """Returns a weighted sum of the columns' effects, or None if the data cannot give it."""
        direction = self._direction(weights)
        if not self.is_estimable(weights):
            return None
        length = float(np.linalg.norm(direction))
        if not (spread := self._spread(direction[:, None] / length)):
            return None
        value, error = direction @ self._model.values, length * math.sqrt(spread.covariance.item())
        value = value if abs(value) > ROUNDING else 0.0
        return EffectEstimate(float(value), error, spread.freedom, spread.is_conservative)

    def f_test(self) -> FTest | None:
        """Tests whether the columns' effects differ, with Huynh and Feldt's correction."""
        if not (self._basis.size and (spread := self._spread(self._basis))):
            return None
        covariance, freedom, _ = spread
        total, squares = float(np.trace(covariance)), float((covariance**2).sum())
        plain = total**2 / squares if total > ROUNDING**2 else 1.0  # Greenhouse and Geisser's
        corrected = ((freedom + 1) * plain - 2) / max(freedom - plain, NOTHING)
        tested = min(max(corrected, 1.0), float(len(covariance)))
        explained = float(((self._model.values @ self._basis) ** 2).sum())
        return FTest.of(explained, total, (tested, tested * freedom))

    def _direction(self, weights: Floats) -> Floats:
        """Returns each observation's weight in the least-squares estimate."""
        return self._basis @ (weights @ self._combinations)

    def _spread(self, directions: Floats) -> _Spread | None:
        # With only two drivers, the periods' terms take up all that they disagree about.
        return self._pooled(directions, self.fit) or self._pooled(
            directions, self._model.without_periods.including(self._every)
        )

    def _pooled(self, directions: Floats, fit: Projection) -> _Spread | None:
        """Returns the covariance of estimates along orthonormal directions.

        A driver's score is the part of the estimates that comes from their residuals. The scores
        are pooled, since a driver who alone drove some order has no residual, yet is no surer.
        """
        drivers = self._model.drivers
        noise = drivers.sums((directions**2).sum(axis=1))
        exposure = sum(
            (drivers.sums(self._columns * one[:, None]) ** 2).sum(axis=1) for one in directions.T
        )
        # Each is scaled to its noise, and counts by how far a response of theirs would show in it.
        scales = np.sqrt(exposure) / np.where(noise > NOTHING**2, noise, np.inf)
        scaled = directions * (scales / math.sqrt(scales**2 @ noise))[drivers.of_row, None]
        expected = np.zeros((len(drivers), len(drivers)))  # the scores' covariance, as assumed
        for one in scaled.T:
            of_noise, *of_responses = fit.products([one, *self._columns.T], one)
            expected += of_noise + _RESPONSE_VARIANCE * sum(x.T @ x for x in of_responses)
        if (total := float(np.trace(expected))) < NOTHING:
            return None
        scores = drivers.sums(scaled * fit.residuals(self._model.values)[:, None])
        unbiased = (noise.sum() + _RESPONSE_VARIANCE * np.sum(exposure)) / total
        freedom = total**2 / float((expected**2).sum())  # Satterthwaite's
        return _Spread(unbiased * scores.T @ scores, freedom, fit is not self.fit)


def indicators(labels: Sequence[str], levels: Sequence[str]) -> Floats:
    """Returns a column for each level, which is 1 in the rows that have it."""
    return np.array([[label == level for level in levels] for label in labels], float)
