"""The one way from observations to fitted models, for arrays and tables alike.

1. `sum_moments` reads the observations once.
2. `independent_terms` refuses what cannot be fitted, and `Moments.solve` fits any model without reading them again.
3. `add_errors` reads them a second time, for the robust errors.

Reading is the cost, so each pass takes a function `also`, whose results it adds up on the way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import add
from typing import Any, Protocol, TypeVar

import numpy as np

from olsreport.errors import InputError
from olsreport.stats.basis import Basis
from olsreport.stats.covariance import hc3
from olsreport.stats.extended import Array, Indices, batches, gram_for_fitting
from olsreport.stats.inference import Inference
from olsreport.stats.limits import refuse_out_of_range, refuse_too_few_rows
from olsreport.stats.residuals import Residuals
from olsreport.stats.simple_fits import sandwiches
from olsreport.stats.solver import Moments, Solution

Total = TypeVar("Total")


@dataclass(frozen=True)
class DesignRows:
    """Some observations: their design matrix and, if they come from a table, their cells and the rows left out."""

    matrix: Array
    cells: Any = None
    left_out: tuple[Any, ...] = ()
    _residuals: list[Residuals] = field(default_factory=list, init=False, repr=False, compare=False)

    def residuals(self, solution: Solution) -> Residuals:
        """Several rules ask for the same ones, and a wide model's are dear, so they are kept. Do not change them."""
        for known in self._residuals:
            if known.solution is solution:
                return known
        self._residuals.append(Residuals.of(solution, self.matrix))
        return self._residuals[-1]

    def total(self, work: Callable[["DesignRows"], Total]) -> Total:
        """Rows in memory are Observations of one chunk."""
        return work(self)

    def take(self, which: slice | Indices) -> "DesignRows":
        return DesignRows(self.matrix[:, which], None if self.cells is None else self.cells[which])


class Observations(Protocol):
    """A design matrix that is read a chunk at a time, as often as needed."""

    def total(self, work: Callable[[DesignRows], Total]) -> Total:
        """The sum of `work` over the chunks."""


class Totals(tuple):
    """Several sums that are gathered in one pass."""

    def __add__(self, other: Any) -> "Totals":
        return Totals(map(add, self, other))


def _nothing(*_: Any) -> int:
    return 0


def sum_moments(
    observations: Observations, basis: Basis, also: Callable[[DesignRows], Any] = _nothing
) -> tuple[Moments, Any]:
    """The moments, and the sum of `also` over the chunks."""
    products, count, extra = observations.total(partial(_moment_sums, also))
    return Moments(products, basis, count), extra


def independent_terms(moments: Moments, candidates: Indices, names: Sequence[str], left_out: int = 0) -> Indices:
    """The candidates that do not repeat earlier ones. `left_out` counts unusable rows, for the refusal."""
    refuse_out_of_range(moments, names)
    refuse_too_few_rows(moments.n, len(candidates) + moments.basis.intercept, left_out)
    if not len(moments.independent(np.array([len(names) - 1]))):
        raise constant_response(names[-1])
    independent = moments.independent(candidates)
    if not len(independent):
        raise InputError("Each predictor is the same in every row in use, so there is nothing to fit. Choose others.")
    return independent


def constant_response(name: str) -> InputError:
    return InputError(f"The response {name!r} is the same in every row in use, so there is nothing to explain.")


def add_errors(
    observations: Observations,
    solutions: Sequence[Solution],
    of_batch: Callable[[Residuals], Any] = _nothing,
    also: Callable[[DesignRows, list[Any]], Any] = _nothing,
) -> tuple[list[Inference], Any]:
    """Each solution with its HC3 errors, and the sum of `also` over the chunks.

    `also` is given a chunk, and what `of_batch` made of the first solution's residuals in each batch of it.
    """
    extra, *sums = observations.total(partial(_error_sums, solutions, of_batch, also))
    fits = [Inference(s, hc3(s, sandwich)) for s, sandwich in zip(solutions, sums, strict=True)]
    return fits, extra


def refit(rows: Observations, basis: Basis, models: Sequence[Indices]) -> list[Inference]:
    """Some models on fewer rows, as far as they are `fittable` there."""
    moments, _ = sum_moments(rows, basis)
    return fit_each(rows, moments, fittable(moments, models))


def fittable(moments: Moments, models: Sequence[Indices]) -> list[Indices]:
    """The terms of each model that these rows can fit. The first model holds the terms of the others.

    A term that the rows cannot tell from the rest, such as a level that they lack, is left out. So is a model with
    no slope left, and every model if there are too few rows.
    """
    independent = moments.independent(models[0][models[0] > 0])
    if moments.n <= len(independent) + moments.basis.intercept:
        return []
    slopes = [np.intersect1d(terms, independent) for terms in models]
    return [moments.with_constant(terms) for terms in slopes if len(terms)]


def fit_each(rows: Observations, moments: Moments, models: Sequence[Indices]) -> list[Inference]:
    """Each model, given by its terms, with its errors."""
    solutions = [moments.solve(terms[terms > 0]) for terms in models]
    return add_errors(rows, solutions)[0] if solutions else []


def _moment_sums(also: Callable[[DesignRows], Any], rows: DesignRows) -> Totals:
    return Totals((gram_for_fitting(rows.matrix), rows.matrix.shape[1], also(rows)))


def _error_sums(
    solutions: Sequence[Solution],
    of_batch: Callable[[Residuals], Any],
    also: Callable[[DesignRows, list[Any]], Any],
    rows: DesignRows,
) -> Totals:
    sums, found = [], []
    for batch in batches(rows.matrix):  # small enough to stay in the cache while every model looks at it
        first = Residuals.of(solutions[0], batch)
        found.append(of_batch(first))
        sums.append(Totals((first.sandwich(), *sandwiches(solutions[1:], batch))))
    return Totals((also(rows, found), *reduce(add, sums)))
