"""Our side of the cross-check: the figures to compare, and how far rounding can move each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from olsreport.analysis.reference import Request
from olsreport.stats.extended import Array
from olsreport.stats.inference import Inference
from olsreport.stats.residuals import Residuals


class Figure(NamedTuple):
    """One of our quantities. Differences are relative to its value, or to `floor` where it is near zero."""

    quantity: str
    values: Array
    floor: Array | float
    stretch: Array | float = 1.0  # how much more than a coefficient it suffers from rounding


def residual_stretch(fit: Inference) -> float:
    """Residuals lose digits as the fit nears exactness."""
    s = fit.solution
    return float(np.sqrt(s.ss_total / s.ss_residual)) if s.ss_residual else 1.0


def our_figures(fit: Inference, matrix: Array, new: Array, request: Request, first: bool) -> Iterator[Figure]:
    """Only the first model predicts the new rows, and has joint tests."""
    observed = matrix[:, request.rows]
    s, rows = fit.solution, Residuals.of(fit.solution, observed)
    spread = np.sqrt(s.ss_total / s.n)
    reach = np.linalg.norm(s.loadings, axis=1) * spread
    value, mean, single = fit.predict(np.hstack([observed, new]) if first else observed, request.confidence)
    yield Figure("coefficients", s.estimate, reach)
    yield Figure("total", np.array(s.ss_total), 0.0)
    yield Figure("explained", np.array(s.ss_regression), s.ss_total / s.n)
    yield Figure("r_squared", np.array([fit.r_squared, fit.adj_r_squared]), 0.01)
    yield Figure("fitted", value, spread)
    yield Figure("leverage", rows.leverage, 1 / s.n)
    if s.exact:
        yield Figure("residual", np.array(0.0), s.ss_total)
        return
    stretch = residual_stretch(fit)
    half = fit.multiplier(request.confidence) * fit.std_error
    yield Figure("residual", np.array(s.ss_residual), 0.0, stretch)
    yield Figure("errors", fit.std_error, 0.0, stretch)
    yield Figure("p_values", fit.p_value, 1.0, stretch)
    yield Figure("coefficient_intervals", np.array([s.estimate - half, s.estimate + half]), reach + half)
    yield Figure("f", np.array(fit.f_statistic), 1.0, stretch)
    yield Figure("bands", np.array([value - mean, value + mean, value - single, value + single]), spread + single)
    yield Figure("cook", rows.cook, 1 / s.n, stretch / rows.freedom)
    if first and request.joint:
        yield Figure("joint_p_values", np.array([fit.test(terms).classical_p for terms in request.joint]), 1.0, stretch)
    if not fit.sandwich.saturated:  # otherwise statsmodels divides 0 by 0
        stretch /= 1 - max(Residuals.of(s, matrix).leverage.max(), 0.5)
        scale, withheld = fit.hc3_scale(s.loadings), np.isnan(fit.hc3_std_error)
        cancelling = stretch * (scale / fit.hc3_std_error) ** 2
        # An error is withheld only if it is next to nothing, so statsmodels must find it so too.
        errors = np.nan_to_num(fit.hc3_std_error)
        yield Figure("hc3_errors", errors, scale * withheld, np.where(withheld, stretch * 1e8, cancelling))
        yield Figure("hc3_p_values", fit.hc3_p_value, 1.0, cancelling)
        yield Figure("loo_r_squared", np.array(fit.loo_r_squared), 1.0, stretch)
