"""The core alone: least squares on arrays, with no report and no cross-check."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from olsreport.api.arrays import Layout, Observations, columns_of, refuse_missing, refuse_unaligned
from olsreport.errors import InputError
from olsreport.imports import quietly_import
from olsreport.parallel import map_in_threads
from olsreport.spec import Spec
from olsreport.stats.basis import INTERCEPT, Basis
from olsreport.stats.extended import Array, Extended, gram
from olsreport.stats.inference import Inference, variance_inflation
from olsreport.stats.limits import refuse_out_of_range, refuse_too_few_rows, refuse_too_many_terms
from olsreport.stats.residuals import Residuals, Sandwich
from olsreport.stats.solver import Moments

if TYPE_CHECKING:
    import pandas as pd

BATCHES_A_TASK = 4


@dataclass(frozen=True, repr=False)
class Fit:
    """Made by `olsreport.fit`. Its figures have the names that they have in the result JSON."""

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
    _layout: Layout
    _degree: int

    @cached_property
    @np.errstate(all="ignore")
    def terms(self) -> "pd.DataFrame":
        """One row for each term. A term that repeats earlier ones stays visible, with NaN for its figures."""
        fit, solution = self._inference, self._inference.solution
        figures = {name: getattr(fit, name) for name in ("std_error", "p_value", "hc3_std_error", "hc3_p_value")}
        figures = {"estimate": solution.estimate, **figures, "vif": variance_inflation(self._moments, solution)}
        names = _term_names(self._layout.names, self._degree)
        first = int(not solution.intercept)
        frame = quietly_import("pandas").DataFrame(figures, solution.columns).reindex(range(first, len(names)))
        frame.insert(0, "name", names[first:])
        return frame.reset_index(drop=True)

    def predict(self, X: Any) -> Array:
        """The fitted value for each row of X. A frame's columns are matched by name."""
        return self._predict(X, 0.95)[0]

    def intervals(self, X: Any, confidence: float = 0.95) -> "pd.DataFrame":
        """Fitted values, with intervals for the mean (mean_low, mean_high) and for one new row (low, high)."""
        value, mean, single = self._predict(X, Spec.from_options(confidence=confidence).model.confidence)
        bounds = {"mean_low": value - mean, "mean_high": value + mean, "low": value - single, "high": value + single}
        return quietly_import("pandas").DataFrame({"value": value, **bounds})

    def __repr__(self) -> str:
        return f"<olsreport.Fit: n = {self.n:,}, R² = {self.r_squared:.4f}>"

    @np.errstate(all="ignore")
    def _predict(self, X: Any, confidence: float) -> Array:
        refuse_unaligned(X)
        columns = self._layout.select(X)
        rows = Observations(columns, np.zeros(len(columns[0])), self._degree)
        designs = (self._moments.basis.apply(rows.raw(start)) for start in rows.starts)
        return np.hstack([self._inference.predict(design, confidence) for design in designs])


@np.errstate(all="ignore")
def fit(X: Any, y: Any, *, intercept: bool = True, degree: int = 1) -> Fit:
    """Regress y on the columns of X, with classical and HC3 inference.

    X is an array, a list of rows, one vector, a dict of columns, or a pandas, Polars or Arrow table of numbers. It
    needs no column of ones; if it has one, that is the intercept. A missing or infinite value raises InputError;
    `olsreport.report` leaves such rows out instead.
    """
    model = Spec.from_options(intercept=intercept, degree=degree).model
    layout, columns = Layout.learn(X)
    intercept, degree = model.intercept or layout.ones is not None, model.degree
    _, (response, *more) = columns_of(y, "y")
    if more or len(response) != len(columns[0]):
        raise InputError(f"y must be one column with a value for each of the {len(columns[0]):,} rows of X.")
    refuse_unaligned(X, y)
    rows, terms = Observations(columns, response, degree), (*_term_names(layout.names, degree), "y")
    refuse_too_many_terms(len(terms) - 1)
    refuse_too_few_rows(len(response), len(terms) - 2 + intercept)

    power = np.array([1, *list(range(1, degree + 1)) * len(columns), 1])
    basis = Basis.choose(rows.raw(0, step=len(rows.starts)), power, intercept)
    tasks = [rows.starts[at : at + BATCHES_A_TASK] for at in range(0, len(rows.starts), BATCHES_A_TASK)]

    @np.errstate(all="ignore")  # each thread has its own, and a missing value is refused below
    def gram_of(task: range) -> Extended:
        return reduce(add, (gram(basis.apply(rows.raw(start))) for start in task))

    moments = Moments(reduce(add, map_in_threads(gram_of, tasks)), basis)
    if not np.isfinite(moments.gram.high).all():
        refuse_missing((*layout.names, "y"), [*columns, response])
    refuse_out_of_range(moments, terms)
    slopes = moments.independent(np.arange(1, len(terms) - 1))
    if not len(slopes) or not len(moments.independent(np.array([len(terms) - 1]))):
        raise InputError("y, or every column of X, is the same in every row, so there is nothing to fit.")
    solution = moments.solve(slopes)

    def sandwich_of(task: range) -> Sandwich:
        return reduce(add, (Residuals.of(solution, basis.apply(rows.raw(start))).sandwich() for start in task))

    found = Inference(solution, reduce(add, map_in_threads(sandwich_of, tasks)))
    statistics = (found.r_squared, found.adj_r_squared, found.loo_r_squared, found.residual_sd, found.f_statistic)
    squares = (solution.ss_total, solution.ss_regression, solution.ss_residual)
    return Fit(solution.n, *statistics, *squares, found, moments, layout, degree)


def _term_names(columns: Sequence[str], degree: int) -> list[str]:
    return [INTERCEPT, *(name + f"^{power}" * (power > 1) for name in columns for power in range(1, degree + 1))]
