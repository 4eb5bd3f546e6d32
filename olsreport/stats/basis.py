"""Working terms that are kinder to float64 than the user's, and the way back to the user's coefficients.

A design matrix here has one row for each term and one column for each observation. Row 0 is the constant, whether or
not the model has an intercept, and the last row is the response. In a weighted design each observation is multiplied by
the root of its weight, so row 0 holds those roots. Weights average 1, so an unweighted point is one of average weight.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Self

import numpy as np
from numpy.typing import NDArray

from olsreport.stats.extended import Array, Extended, Indices

FAR = 100  # a column this many standard deviations from zero is moved there; the subtraction is then exact


def power_names(name: str, degree: int) -> list[str]:
    """What the terms of one variable are called: x, x^2 and so on."""
    return [name, *(f"{name}^{power}" for power in range(2, degree + 1))]


@dataclass(frozen=True)
class Basis:
    """Working term j is (x - origin)**power, or x * (x - origin)**(power - 1) without an intercept."""

    origin: Array
    power: Indices  # the powers of one variable are neighbours, ascending from 1
    intercept: bool
    weighted: bool = False

    @classmethod
    def choose(cls, raw: Array, power: Indices, intercept: bool, weighted: bool = False) -> Self:
        """Origins from some of the observations. The choice affects rounding only."""
        origin = np.zeros(len(raw))
        if raw.shape[1] > 1:
            with np.errstate(all="ignore"):
                mean, spread = raw.mean(axis=1), raw.std(axis=1)
                grid = np.ldexp(0.125, np.frexp(spread)[1])  # an origin of few bits keeps whole powers exact
                curved = (power > 1) | (np.roll(power, -1) > 1)
                far = intercept & (abs(mean) > FAR * spread)
                # A column that is constant in these observations may still vary a little in the others.
                centre = np.where(spread > 0, np.round(mean / grid) * grid, mean)
                origin[1:] = np.where(curved | far, centre, 0.0)[1:]
        return cls(origin, power, intercept, weighted)

    def apply(self, raw: Array, weights: Array | None = None) -> Array:
        """Turn raw terms, where each power still holds its plain variable, into working terms, in place."""
        with np.errstate(all="ignore"):
            for j in np.flatnonzero((self.origin != 0) | (self.power > 1)):
                if self.intercept and self.power[j] == 1:  # the usual case, which needs no copy
                    raw[j] -= self.origin[j]
                    continue
                centred = raw[j] - self.origin[j]
                raw[j] = centred ** self.power[j] if self.intercept else raw[j] * centred ** (self.power[j] - 1)
            if weights is not None:
                raw *= np.sqrt(weights)
        return raw

    def variable(self, terms: Indices) -> Indices:
        """The term that holds the first power of each of these."""
        return terms - self.power[terms] + 1

    def higher_powers(self, terms: Indices, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which of the terms are higher powers of a marked one."""
        variable = self.variable(terms)
        return ((variable[:, None] == variable[marked]) & (terms[:, None] > terms[marked])).any(axis=1)

    @cached_property
    def expansion(self) -> Extended:
        """Column j holds working term j as a sum of the user's terms."""
        result = Extended.of(np.eye(len(self.origin)))
        for j in np.flatnonzero(self.origin):
            power = int(self.power[j])
            users_terms = [0, *range(j - power + 1, j + 1)][0 if self.intercept else 1 :]
            degree = len(users_terms) - 1
            for k, term in enumerate(users_terms):
                exact = comb(degree, k) * Fraction(-self.origin[j]) ** (degree - k)
                result.high[term, j] = float(exact)
                result.low[term, j] = float(exact - Fraction(float(exact)))
        return result
