"""Least squares from the Gram matrix of a design. Every model on the same rows comes from the same Moments."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from olsreport.stats.basis import Basis
from olsreport.stats.extended import BENIGN, Array, Extended, Indices, banded_product, eigenvalues_exceed

INPUT_ROUNDING = 2e-15  # of a number saved with 15 digits, as spreadsheets do
EXACT_SHARE = 1e-12  # of the total SS. Near-twins magnify rounding so much that it could excuse any residual
RIDGE = 1e-26  # just above the error of the Gram matrix, so that a singular one can still be factored


@dataclass(frozen=True)
class Solution:
    """One least-squares fit. With Z its terms' part of the design, `whitener.T @ Z` is orthonormal."""

    terms: Indices  # their places in the design
    intercept: bool
    n: int
    beta: Array  # coefficients of the working terms
    whitener: Array  # upper triangular
    projection: Array  # the response's coefficients on the orthonormal terms
    estimate: Array  # coefficients of the user's terms
    loadings: Array  # estimate = loadings @ projection, plus a constant
    response_origin: float
    ss_total: float
    ss_regression: float
    ss_residual: float  # exactly 0 when only rounding is left
    weighted: bool = False

    @property
    def exact(self) -> bool:
        return self.ss_residual == 0

    @property
    def df_model(self) -> int:
        return len(self.terms) - self.intercept

    @property
    def df_residual(self) -> int:
        return self.n - len(self.terms)

    @property
    def variance(self) -> float:
        return self.ss_residual / self.df_residual

    def roots(self, design: Array) -> Array | float:
        """The root of each observation's weight."""
        return design[0] if self.weighted else 1.0

    def ss_beyond(self, first: int) -> float:
        """The sum of squares that its first terms leave."""
        if first == self.intercept:
            return self.ss_total
        return self.ss_residual + float(np.sum(self.projection[first:] ** 2))

    def places(self, terms: Any) -> Indices:
        """Where some of the design's terms stand among this fit's."""
        return np.searchsorted(self.terms, terms)


@dataclass(frozen=True)
class Moments:
    """The sums of squares and products of a design's terms and its response."""

    gram: Extended
    basis: Basis
    n: int  # the observations. Where they are weighted or filtered, the constant's sum of squares is another number

    @cached_property
    def _scale(self) -> Array:
        """Powers of two that bring each term's length near 1."""
        return np.ldexp(1.0, -np.frexp(np.sqrt(np.diag(self.gram.high)))[1])

    @cached_property
    def _scaled(self) -> Extended:
        return self.gram.scaled(self._scale).scaled(self._scale[:, None])

    @cached_property
    def means(self) -> Array:
        """The mean of each working term."""
        return self.gram.high[0] / self.gram.high[0, 0]

    @cached_property
    def centred(self) -> Array:
        """Sums of squares and products of the working terms about their means."""
        means = Extended.of((self.means * self._scale / self._scale[0])[None])
        about_means = self._scaled - self._scaled[:, :1] @ means
        about_means -= means.T @ about_means[:1]  # takes out what rounding the means has left
        return about_means.high / self._scale / self._scale[:, None]

    def products(self, intercept: bool) -> Array:
        """Sums of squares and products: about the means with an intercept, and about zero without."""
        return self.centred if intercept else self.gram.high

    @cached_property
    def correlation(self) -> Array:
        """The correlations of the working terms; NaN for a constant one."""
        lengths = np.sqrt(np.where(np.diag(self.centred) > 0, np.diag(self.centred), np.nan))
        return (self.centred / lengths / lengths[:, None]).clip(-1, 1)

    def squares(self, mixture: Array) -> float:
        """The sum of squares of `mixture @ design`, however much cancels in it."""
        scaled = Extended.of((mixture / self._scale)[:, None])
        return float((scaled.T @ (self._scaled @ scaled)).high.item())

    def solve(self, slopes: Indices) -> Solution:
        """Regress the response on these independent terms, and on the constant if the basis has an intercept."""
        intercept = self.basis.intercept
        terms = self.with_constant(slopes)
        both = np.append(terms, -1)
        gram, scale = self._scaled[np.ix_(both, both)], self._scale[both]
        whitener = _whiten(gram[:-1, :-1])
        projection = whitener.T @ gram[:-1, -1:]

        # The mixture of terms and response that is the residual. The second round refines the first.
        padded = Extended(*(np.pad(part, ((0, 1), (0, 0))) for part in (whitener.high, whitener.low)))
        response = Extended.of(np.eye(len(both))[:, -1:])
        mixture = response - padded @ projection
        mixture -= padded @ (padded.T @ (gram @ mixture))

        deviation = Extended.of(response.high.copy())
        if intercept:
            deviation.high[0] = -gram.high[0, -1] / gram.high[0, 0]
        total, residual = deviation.T @ (gram @ deviation), mixture.T @ (gram @ mixture)
        if residual.high.item() <= min(self._rounding(both, mixture.high).item(), EXACT_SHARE * total.high.item()):
            residual = residual.scaled(0.0)

        expansion = self.basis.expansion[np.ix_(terms, both)].scaled(scale)
        loadings = whitener.high * scale[:-1, None]
        moved = np.count_nonzero(expansion.high, axis=1) > 1  # the user's other terms are working terms as they stand
        loadings[moved] = (expansion[moved] @ padded).high
        y_scale = scale[-1]
        return Solution(
            terms=terms,
            intercept=intercept,
            n=self.n,
            beta=-mixture.high[:-1, 0] * scale[:-1] / y_scale,
            whitener=whitener.high * scale[:-1, None],
            projection=projection.high[:, 0] / y_scale,
            estimate=0.0 - (expansion @ mixture).high[:, 0] / y_scale,
            loadings=loadings,
            response_origin=float(self.basis.origin[-1]),
            ss_total=float(total.high.item() / y_scale**2),
            ss_regression=float(max((total - residual).high.item(), 0.0) / y_scale**2),
            ss_residual=float(residual.high.item() / y_scale**2),
            weighted=self.basis.weighted,
        )

    def independent(self, slopes: Indices) -> Indices:
        """Those terms that are not, to within rounding, a combination of earlier ones.

        A term takes its higher powers with it: without the lower ones they would depend on the origin.
        """
        terms = self.with_constant(slopes[np.diag(self.gram.high)[slopes] > 0])
        # No mixture of length 1 has a smaller sum of squares than the least eigenvalue.
        most_rounding = self._rounding(terms, np.eye(len(terms))).sum()
        if eigenvalues_exceed(BENIGN + most_rounding, self._scaled.high[np.ix_(terms, terms)]):
            return terms[terms > 0]
        while len(terms):
            ridge = Extended.of(RIDGE * np.eye(len(terms)))
            whitener = _whiten(self._scaled[np.ix_(terms, terms)] + ridge).high
            mixture = whitener / np.diag(whitener)
            dependent = np.diag(whitener) ** -2 <= self._rounding(terms, mixture)
            if not dependent.any():
                break
            # Large mixtures after the first dependent term may only echo it, so those terms are tried again.
            dependent &= (abs(mixture).max(axis=0) < 1e3) | (np.cumsum(dependent) == 1)
            orphans = self.basis.higher_powers(terms, dependent) & ~dependent
            if orphans.any():  # later terms may depend on these alone, and are tried again too
                dependent[orphans.argmax() :] = False
            terms = terms[~(dependent | self.basis.higher_powers(terms, dependent))]
        return terms[terms > 0]

    def makeup(self, term: int, solution: Solution) -> Indices:
        """The solution's terms that a dependent term is made of, the constant aside."""
        terms = solution.terms
        projection = Extended.of(solution.whitener.T / self._scale[terms]) @ self._scaled[terms, term : term + 1]
        mixture = solution.whitener @ projection.high[:, 0] / self._scale[term]
        length = np.sqrt(np.diag(self.products(solution.intercept)).clip(0))
        if length[term] ** 2 * self._scale[term] ** 2 <= self._rounding(np.array([term]), np.ones((1, 1))).item():
            return terms[:0]
        return terms[(terms > 0) & (abs(mixture) * length[terms] > 1e-6 * length[term])]

    def with_constant(self, slopes: Indices) -> Indices:
        """All the terms of a model with these slopes."""
        return np.append(0, slopes) if self.basis.intercept else slopes

    def _rounding(self, terms: Indices, mixture: Array) -> Array:
        """The sum of squares that rounding alone can leave in each mixture of scaled terms."""
        offset = (
            np.where(self.basis.power == 1, abs(self.basis.origin), 0.0) * np.sqrt(self.gram.high[0, 0]) * self._scale
        )
        return 2 * RIDGE * (mixture**2).sum(axis=0) + (INPUT_ROUNDING * (1 + offset[terms]) @ abs(mixture)) ** 2


def _whiten(gram: Extended) -> Extended:
    """Upper-triangular W with WᵀGW = I. Each float64 Cholesky step takes 11 digits off the condition number."""
    identity = np.eye(len(gram.high))
    whitener, rest = identity, gram.high
    for _ in range(4):
        whitener = banded_product(whitener, _inverse_root(rest + 1e-11 * np.diag(np.diag(rest))))
        rough = Extended.of(whitener)
        rest = (rough.T @ (rough.T @ gram).T).high  # a triangle is cheaper on the left
        if abs(rest - identity).max() < 0.1:
            break
    return rough @ Extended.of(_inverse_root(rest))


def _inverse_root(matrix: Array) -> Array:
    return np.triu(np.linalg.inv(np.linalg.cholesky(matrix).T))
