"""Least squares from the Gram matrix of a design. Every model on the same rows comes from the same Moments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from olsreport.stats.basis import Basis
from olsreport.stats.extended import Array, Extended, Indices

INPUT_ROUNDING = 2e-15  # of a number saved with 15 digits, as spreadsheets do
EXACT_SHARE = 1e-12  # of the total SS. Near-twins magnify rounding so much that it could excuse any residual
RIDGE = 1e-26  # just above the error of the Gram matrix, so that a singular one can still be factored


@dataclass(frozen=True)
class Solution:
    """One least-squares fit. With Z the design's rows `columns`, the rows of `whitener.T @ Z` are orthonormal."""

    columns: Indices
    intercept: bool
    n: int
    beta: Array  # coefficients of the working rows
    whitener: Array  # upper triangular
    effects: Array  # the response in the orthonormal rows
    estimate: Array  # coefficients of the user's terms
    loadings: Array  # estimate = loadings @ effects, plus a constant
    response_origin: float
    ss_total: float
    ss_regression: float
    ss_residual: float  # exactly 0 when only rounding is left

    @property
    def exact(self) -> bool:
        return self.ss_residual == 0

    @property
    def df_model(self) -> int:
        return len(self.columns) - self.intercept

    @property
    def df_residual(self) -> int:
        return self.n - len(self.columns)

    @property
    def variance(self) -> float:
        return self.ss_residual / self.df_residual

    def places(self, columns: Indices) -> Indices:
        """Where some of the design's rows stand among this fit's terms."""
        return np.searchsorted(self.columns, columns)


@dataclass(frozen=True)
class Moments:
    gram: Extended
    basis: Basis

    @property
    def n(self) -> int:
        return round(self.gram.high[0, 0])

    @cached_property
    def _scale(self) -> Array:
        """Powers of two that bring each row's length near 1."""
        return np.ldexp(1.0, -np.frexp(np.sqrt(np.diag(self.gram.high)))[1])

    @cached_property
    def _scaled(self) -> Extended:
        return self.gram.scaled(self._scale).scaled(self._scale[:, None])

    @cached_property
    def means(self) -> Array:
        """Of the working rows."""
        return self.gram.high[0] / self.n

    @cached_property
    def centred(self) -> Array:
        """Sums of squares and products of the working rows about their means."""
        centring = np.eye(len(self.means))
        centring[0] -= self.means * self._scale / self._scale[0]
        shift = Extended.of(centring)
        return (shift.T @ self._scaled @ shift).high / self._scale / self._scale[:, None]

    def products(self, intercept: bool) -> Array:
        """Sums of squares and products: about the means with an intercept, and about zero without."""
        return self.centred if intercept else self.gram.high

    def correlation(self) -> Array:
        """Of the working rows; NaN for a constant one."""
        lengths = np.sqrt(np.where(np.diag(self.centred) > 0, np.diag(self.centred), np.nan))
        return (self.centred / lengths / lengths[:, None]).clip(-1, 1)

    def squares(self, weights: Array) -> float:
        """The sum of squares of `weights @ rows`, however much cancels in it."""
        scaled = Extended.of((weights / self._scale)[:, None])
        return float((scaled.T @ (self._scaled @ scaled)).high.item())

    def solve(self, slopes: Indices) -> Solution:
        """Regress the response on these independent rows, and on the constant if the basis has an intercept."""
        intercept = self.basis.intercept
        columns = self._with_constant(slopes)
        both = np.append(columns, -1)
        gram, scale = self._scaled[np.ix_(both, both)], self._scale[both]
        whitener = _whiten(gram[:-1, :-1])
        effects = whitener.T @ gram[:-1, -1:]

        # Weights w such that w @ rows is the residual. The second round refines the first.
        padded = Extended(*(np.pad(part, ((0, 1), (0, 0))) for part in (whitener.high, whitener.low)))
        response = Extended.of(np.eye(len(both))[:, -1:])
        weights = response - padded @ effects
        weights -= padded @ (padded.T @ (gram @ weights))

        deviation = Extended.of(response.high.copy())
        if intercept:
            deviation.high[0] = -gram.high[0, -1] / gram.high[0, 0]
        total, residual = deviation.T @ (gram @ deviation), weights.T @ (gram @ weights)
        if residual.high.item() <= min(self._rounding(both, weights.high).item(), EXACT_SHARE * total.high.item()):
            residual = residual.scaled(0.0)

        expansion = self.basis.expansion[np.ix_(columns, both)].scaled(scale)
        y_scale = scale[-1]
        return Solution(
            columns=columns,
            intercept=intercept,
            n=self.n,
            beta=-weights.high[:-1, 0] * scale[:-1] / y_scale,
            whitener=whitener.high * scale[:-1, None],
            effects=effects.high[:, 0] / y_scale,
            estimate=0.0 - (expansion @ weights).high[:, 0] / y_scale,
            loadings=(expansion @ padded).high,
            response_origin=float(self.basis.origin[-1]),
            ss_total=float(total.high.item() / y_scale**2),
            ss_regression=float(max((total - residual).high.item(), 0.0) / y_scale**2),
            ss_residual=float(residual.high.item() / y_scale**2),
        )

    def independent(self, slopes: Indices) -> Indices:
        """Those rows that are not, to within rounding, a combination of earlier ones.

        A row takes its higher powers with it: without the lower ones they would depend on the origin.
        """
        columns = self._with_constant(slopes[np.diag(self.gram.high)[slopes] > 0])
        while len(columns):
            ridge = Extended.of(RIDGE * np.eye(len(columns)))
            whitener = _whiten(self._scaled[np.ix_(columns, columns)] + ridge).high
            weights = whitener / np.diag(whitener)
            dependent = np.diag(whitener) ** -2 <= self._rounding(columns, weights)
            if not dependent.any():
                break
            # Large weights after the first dependent row may only echo it, so those rows get another hearing.
            dependent &= (abs(weights).max(axis=0) < 1e3) | (np.cumsum(dependent) == 1)
            orphans = self.basis.higher_powers(columns, dependent) & ~dependent
            if orphans.any():  # later rows may depend on these alone, and get another hearing too
                dependent[orphans.argmax() :] = False
            columns = columns[~(dependent | self.basis.higher_powers(columns, dependent))]
        return columns[columns > 0]

    def makeup(self, row: int, solution: Solution) -> Indices:
        """The solution's terms that a dependent row is made of, the constant aside."""
        columns = solution.columns
        projection = Extended.of(solution.whitener.T / self._scale[columns]) @ self._scaled[columns, row : row + 1]
        weights = solution.whitener @ projection.high[:, 0] / self._scale[row]
        length = np.sqrt(np.diag(self.products(solution.intercept)).clip(0))
        if length[row] ** 2 * self._scale[row] ** 2 <= self._rounding(np.array([row]), np.ones((1, 1))).item():
            return columns[:0]
        return columns[(columns > 0) & (abs(weights) * length[columns] > 1e-6 * length[row])]

    def _with_constant(self, slopes: Indices) -> Indices:
        return np.append(0, slopes) if self.basis.intercept else slopes

    def _rounding(self, columns: Indices, weights: Array) -> Array:
        """The sum of squares that rounding alone can leave in each weighted sum of scaled rows."""
        offset = np.where(self.basis.power == 1, abs(self.basis.origin), 0.0) * np.sqrt(self.n) * self._scale
        return 2 * RIDGE * (weights**2).sum(axis=0) + (INPUT_ROUNDING * (1 + offset[columns]) @ abs(weights)) ** 2


def _whiten(gram: Extended) -> Extended:
    """Upper-triangular W with WᵀGW = I. Each float64 Cholesky step takes 11 digits off the condition number."""
    identity = np.eye(len(gram.high))
    whitener, rest = identity, gram.high
    for _ in range(4):
        whitener = whitener @ _inverse_root(rest + 1e-11 * np.diag(np.diag(rest)))
        rough = Extended.of(whitener)
        rest = (rough.T @ (gram @ rough)).high
        if abs(rest - identity).max() < 0.1:
            break
    return rough @ Extended.of(_inverse_root(rest))


def _inverse_root(matrix: Array) -> Array:
    return np.triu(np.linalg.inv(np.linalg.cholesky(matrix).T))
