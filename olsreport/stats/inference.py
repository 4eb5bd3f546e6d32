"""Errors, tests and intervals, classical and HC3. What cannot be known, as in an exact fit, is NaN."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from olsreport.stats.distributions import f_tail, t_quantile, t_tails
from olsreport.stats.extended import Array, Indices
from olsreport.stats.residuals import Sandwich
from olsreport.stats.solver import Moments, Solution

NEGLIGIBLE = 1e-14  # a variance this small beside the others is lost in their rounding


class Test(NamedTuple):
    """A test that some coefficients are all zero."""

    df: int
    ss: float  # what the residual sum of squares would gain without them
    classical_p: float
    hc3_p: float

    @property
    def p(self) -> float:
        """The p-value that verdicts use. Alone, a joint HC3 test finds too much in small groups."""
        return self.hc3_p if self.df == 1 else max(self.hc3_p, self.classical_p)


class Prediction(NamedTuple):
    """Fitted values with the half-widths of their intervals."""

    value: Array
    confidence: Array
    prediction: Array


@dataclass(frozen=True)
class Inference:
    solution: Solution
    sandwich: Sandwich

    @property
    def r_squared(self) -> float:
        """Uncentred when there is no intercept."""
        return self.solution.ss_regression / self.solution.ss_total

    @property
    def adj_r_squared(self) -> float:
        s = self.solution
        return 1 - s.variance * (s.n - s.intercept) / s.ss_total

    @property
    def loo_r_squared(self) -> float:
        return 1 - self.sandwich.press / self.solution.ss_total

    @property
    def residual_sd(self) -> float:
        return float(np.sqrt(self.solution.variance))

    @property
    def f_statistic(self) -> float:
        return self.solution.ss_regression / self.solution.df_model / (self.solution.variance or np.nan)

    @property
    def f_p_value(self) -> float:
        return float(f_tail(self.f_statistic, self.solution.df_model, self.solution.df_residual))

    @cached_property
    def std_error(self) -> Array:
        return np.linalg.norm(self.solution.loadings, axis=1) * (self.residual_sd or np.nan)

    @cached_property
    def hc3_std_error(self) -> Array:
        return self._hc3_error(self.solution.loadings)

    @property
    def p_value(self) -> Array:
        return t_tails(self.solution.estimate / self.std_error, self.solution.df_residual)

    @property
    def hc3_p_value(self) -> Array:
        return t_tails(self.solution.estimate / self.hc3_std_error, self.solution.df_residual)

    def multiplier(self, confidence: float) -> float:
        """Standard errors in half an interval."""
        return t_quantile(1 - confidence, self.solution.df_residual)

    def subspace(self, columns: Indices) -> Array:
        """Orthonormal directions, among the effects, that only these terms can explain."""
        return np.linalg.qr(self.solution.whitener[self.solution.places(columns)].T)[0]

    def test(self, columns: Indices) -> Test:
        s, directions = self.solution, self.subspace(columns)
        return wald(directions.T @ s.effects, directions.T @ self.sandwich.meat @ directions, s.variance, s.df_residual)

    def predict(self, design: Array, confidence: float) -> Prediction:
        s = self.solution
        terms = design[s.columns]
        leverage = ((s.whitener.T @ terms) ** 2).sum(axis=0)
        half = self.multiplier(confidence) * self.residual_sd
        return Prediction(s.beta @ terms + s.response_origin, half * np.sqrt(leverage), half * np.sqrt(1 + leverage))

    def contrast(self, difference: Array, confidence: float) -> tuple[float, float]:
        """The change in the fit between two design points, and half its HC3 interval."""
        terms = difference[self.solution.columns]
        error = self._hc3_error(terms[None] @ self.solution.whitener)[0]
        return float(self.solution.beta @ terms), float(self.multiplier(confidence) * error)

    def hc3_scale(self, loadings: Array) -> Array:
        """The size of what is summed to give an HC3 error, and so of what rounding acts on."""
        summed = abs(loadings) @ np.sqrt(np.diag(self.sandwich.meat))
        return np.maximum(summed, np.linalg.norm(loadings, axis=1) * self.residual_sd)

    def _hc3_error(self, loadings: Array) -> Array:
        """NaN where only rounding is left, as for the mean of a level whose rows all agree."""
        variance = ((loadings @ self.sandwich.meat) * loadings).sum(axis=1)
        return np.sqrt(np.where(variance > NEGLIGIBLE * self.hc3_scale(loadings) ** 2, variance, np.nan))


def wald(effects: Array, covariance: Array, variance: float, df_residual: int) -> Test:
    """Test orthonormal effects against zero."""
    df, ss = len(effects), float(effects @ effects)
    if not (df and variance > 0 and df_residual > 0):
        return Test(df, ss, np.nan, np.nan)
    robust = effects @ np.linalg.solve(invertible(covariance, variance), effects)
    return Test(df, ss, float(f_tail(ss / df / variance, df, df_residual)), float(f_tail(robust / df, df, df_residual)))


def invertible(covariance: Array, variance: float) -> Array:
    """Lifted above its rounding errors: a level whose rows all agree has no HC3 variance."""
    return covariance + NEGLIGIBLE * max(variance, np.trace(covariance)) * np.eye(len(covariance))


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def variance_inflation(moments: Moments, solution: Solution) -> Array:
    """The VIF of each of the user's terms; NaN for the intercept. Uncentred when there is no intercept."""
    among = np.ix_(solution.columns, solution.columns)
    users_terms = np.linalg.inv(moments.basis.expansion.high[among])
    products = moments.products(solution.intercept)[among]
    squares = ((products @ users_terms) * users_terms).sum(axis=0)
    return np.where(solution.columns > 0, (solution.loadings**2).sum(axis=1) * squares, np.nan)


def joint_inflation(alone: Solution, together: Solution) -> float:
    """Fox and Monette's generalised VIF of one predictor's terms, per degree of freedom."""
    first = int(alone.intercept)
    rows = together.whitener[together.places(alone.columns[first:])]
    stretch = np.linalg.svd(np.linalg.solve(alone.whitener[first:, first:], rows), compute_uv=False)
    return float(np.exp(2 * np.log(stretch).mean()))
