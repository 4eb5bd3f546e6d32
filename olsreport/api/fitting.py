"""The core alone: least squares on arrays, with no report and no cross-check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from olsreport.analysis.model.coefficients import coefficient_table
from olsreport.api.arrays import (
    ArrayRows,
    Arrays,
    ColumnPlaces,
    columns_of,
    refuse_missing,
    refuse_unaligned,
    weights_of,
)
from olsreport.conclusions.fits import INTERCEPT
from olsreport.errors import InputError
from olsreport.imports import quietly_import
from olsreport.spec import Model, Spec
from olsreport.stats.basis import Basis, power_names
from olsreport.stats.extended import Array
from olsreport.stats.fitting import add_errors, independent_terms, sum_moments
from olsreport.stats.inference import Inference
from olsreport.stats.limits import average_weight, refuse_too_few_rows, refuse_too_many_terms
from olsreport.stats.solver import Moments

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Fit:
    """A least-squares fit, made by `olsreport.fit`. Its figures have the names that they have in the result JSON."""

    n: int
    r_squared: float
    adj_r_squared: float
    loo_r_squared: float
    residual_sd: float
    f_statistic: float
    ss_total: float
    ss_regression: float
    ss_residual: float
    _inference: Inference
    _moments: Moments
    _places: ColumnPlaces
    _degree: int
    mean_weight: float | None = None  # sums of squares and `residual_sd` are on the scale of a row of this weight

    @cached_property
    @np.errstate(all="ignore")
    def terms(self) -> "pd.DataFrame":
        """One row for each term. A term that repeats earlier ones stays visible, with NaN for its figures.

        Example:
            >>> fit.terms[["name", "estimate", "hc3_std_error"]]
        """
        fit, names = self._inference, _term_names(self._places.names, self._degree)
        table = coefficient_table(fit, self._moments, names, Model().confidence)
        found = {term.place: term.published(fit.covariance.name) for term in table}
        places = range(0 if fit.solution.intercept else 1, len(names))
        records = [found.get(place, {"name": names[place]}) for place in places]
        return quietly_import("pandas").DataFrame(records, columns=list(found[table[0].place]))

    def predict(self, X: Any) -> Array:
        """The fitted value for each row of X.

        Args:
            X: New rows, in any form that `fit` takes. A frame's columns are matched by name.

        Example:
            >>> fit.predict([[5.0], [6.0]])
        """
        return self._predict(X, Model().confidence)[0]

    def intervals(self, X: Any, confidence: float = 0.95, weights: Any = None) -> "pd.DataFrame":
        """Fitted values, with intervals for the mean (mean_low, mean_high) and for one new row (low, high).

        Args:
            X: New rows, as for `predict`.
            confidence: Of the intervals, from 0.5 to below 1.
            weights: Of the new rows, on the scale of a weighted fit's own. By default each has the mean weight.

        Example:
            >>> fit.intervals([[5.0]], confidence=0.9)[["low", "high"]]
        """
        value, mean, single = self._predict(X, Spec.from_options(confidence=confidence).model.confidence, weights)
        bounds = {"mean_low": value - mean, "mean_high": value + mean, "low": value - single, "high": value + single}
        return quietly_import("pandas").DataFrame({"value": value, **bounds})

    def __repr__(self) -> str:
        return f"<olsreport.Fit: n = {self.n:,}, R² = {self.r_squared:.4f}>"

    @np.errstate(all="ignore")
    def _predict(self, X: Any, confidence: float, weights: Any = None) -> Array:
        refuse_unaligned(X, weights)
        columns = self._places.select(X)
        rows = ArrayRows(Arrays(columns, np.zeros(len(columns[0])), self._degree), self._moments.basis)
        if weights is not None:
            if self.mean_weight is None:
                raise InputError("This fit has no weights, so new rows cannot have any. Pass weights to fit too.")
            weights = weights_of(weights, len(columns[0]))
            if not weights.all():
                raise InputError(f"weights has 0 at position {weights.argmin()}. A new row needs a weight above zero.")
            rows = replace(rows, weights=weights, mean_weight=self.mean_weight)
        return np.hstack([self._inference.predict(rows.design(start), confidence) for start in rows.arrays.starts])


@np.errstate(all="ignore")
def fit(X: Any, y: Any, *, intercept: bool = True, degree: int = 1, weights: Any = None) -> Fit:
    """Regress y on the columns of X, with classical and HC3 inference.

    Args:
        X: An array, a list of rows, one vector, a dict of columns, or a pandas, Polars or Arrow table of numbers. It
            needs no column of ones; if it has one, that is the intercept.
        y: One value for each row of X.
        intercept: False fits through the origin.
        degree: The highest power of each column, up to 10.
        weights: For rows that are averages, how many each is an average over. Only their proportions matter. A row of
            weight 0 is left out.

    Raises:
        InputError: A value is missing or infinite (`olsreport.report` leaves such rows out), or nothing can be fitted.

    Example:
        >>> fit = olsreport.fit([1, 2, 3, 4], [2.1, 3.9, 6.2, 7.8])
        >>> fit.terms, fit.r_squared
    """
    model = Spec.from_options(intercept=intercept, degree=degree).model
    places, columns = ColumnPlaces.learn(X)
    intercept = model.intercept or places.ones is not None
    _, (response, *more) = columns_of(y, "y")
    if more or len(response) != len(columns[0]):
        raise InputError(f"y must be one column with a value for each of the {len(columns[0]):,} rows of X.")
    refuse_unaligned(X, y, weights)
    names = _term_names(places.names, model.degree)
    refuse_too_many_terms(len(names))
    count, mean_weight = len(response), None
    if weights is not None:
        weights = weights_of(weights, len(response))
        count = int(np.count_nonzero(weights))
        mean_weight = average_weight(float(weights.sum(dtype=float)), count)
    refuse_too_few_rows(count, len(names) - 1 + intercept, len(response) - count)

    arrays = Arrays(columns, response, model.degree)
    power = np.array([1, *list(range(1, model.degree + 1)) * len(columns), 1])
    sample = arrays.raw(0, step=len(arrays.starts))
    basis = Basis.choose(sample, power, intercept, weighted=weights is not None)
    rows = ArrayRows(arrays, basis, weights, mean_weight or 1.0)
    moments = replace(sum_moments(rows, basis)[0], n=count)
    if not np.isfinite(moments.gram.high).all():
        refuse_missing((*places.names, "y"), [*columns, response])
    solution = moments.solve(independent_terms(moments, np.arange(1, len(names)), [*names, "y"]))
    (found,), _ = add_errors(rows, [solution])

    statistics = (found.r_squared, found.adj_r_squared, found.loo_r_squared, found.residual_sd, found.f_statistic)
    squares = (solution.ss_total, solution.ss_regression, solution.ss_residual)
    return Fit(solution.n, *statistics, *squares, found, moments, places, model.degree, mean_weight)


def _term_names(columns: Sequence[str], degree: int) -> list[str]:
    return [INTERCEPT, *(term for column in columns for term in power_names(column, degree))]
