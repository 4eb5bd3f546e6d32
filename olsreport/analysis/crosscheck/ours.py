"""Our side of the cross-check: the figures to compare, and how far rounding can move each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from olsreport.analysis.crosscheck.theirs import Request
from olsreport.stats.extended import Array
from olsreport.stats.inference import Inference
from olsreport.stats.residuals import Residuals


class Quantity(NamedTuple):
    """Some of our figures. Differences are relative to their values, or to `floor` where they are near zero."""

    name: str
    values: Array
    floor: Array | float
    stretch: Array | float = 1.0  # how much more than a coefficient it suffers from rounding


def residual_stretch(fit: Inference) -> float:
    """Residuals lose digits as the fit nears exactness."""
    s = fit.solution
    return float(np.sqrt(s.ss_total / s.ss_residual)) if s.ss_residual else 1.0


def our_quantities(fits: Sequence[Inference], observed: Array, new: Array, request: Request) -> list[list[Quantity]]:
    """The figures of each fit. Only the first predicts the new rows, and has joint tests."""
    return [list(_quantities(fit, observed, new, request, first=not at)) for at, fit in enumerate(fits)]


def _quantities(fit: Inference, observed: Array, new: Array, request: Request, first: bool) -> Iterator[Quantity]:
    s, rows = fit.solution, Residuals.of(fit.solution, observed)
    spread = np.sqrt(s.ss_total / s.n)
    reach = np.linalg.norm(s.loadings, axis=1) * spread
    value, mean, single = fit.predict(np.hstack([observed, new]) if first else observed, request.confidence)
    yield Quantity("coefficients", s.estimate, reach)
    yield Quantity("total", np.array(s.ss_total), 0.0)
    yield Quantity("explained", np.array(s.ss_regression), s.ss_total / s.n)
    yield Quantity("r_squared", np.array([fit.r_squared, fit.adj_r_squared]), 0.01)
    yield Quantity("fitted", value, spread)
    yield Quantity("leverage", rows.leverage, 1 / s.n)
    if s.exact:
        yield Quantity("residual", np.array(0.0), s.ss_total)
        return
    stretch = residual_stretch(fit)
    half = fit.multiplier(request.confidence) * fit.std_error
    yield Quantity("residual", np.array(s.ss_residual), 0.0, stretch)
    yield Quantity("errors", fit.std_error, 0.0, stretch)
    yield Quantity("p_values", fit.p_value, 1.0, stretch)
    yield Quantity("coefficient_intervals", np.array([s.estimate - half, s.estimate + half]), reach + half)
    yield Quantity("f", np.array(fit.f_statistic), 1.0, stretch)
    yield Quantity("bands", np.array([value - mean, value + mean, value - single, value + single]), spread + single)
    yield Quantity("cook", rows.cook, 1 / s.n, stretch / rows.freedom)
    if first and request.joint:
        yield Quantity(
            "joint_p_values", np.array([fit.test(terms).classical_p for terms in request.joint]), 1.0, stretch
        )
    if not fit.covariance.saturated:  # otherwise statsmodels divides 0 by 0
        stretch /= 1 - max(fit.covariance.top_leverage, 0.5)
        scale, withheld = fit.robust_scale(s.loadings), np.isnan(fit.robust_error)
        cancelling = stretch * (scale / fit.robust_error) ** 2
        # An error is withheld only if it is next to nothing, so statsmodels must find it so too.
        errors = np.nan_to_num(fit.robust_error)
        yield Quantity("hc3_errors", errors, scale * withheld, np.where(withheld, stretch * 1e8, cancelling))
        yield Quantity("hc3_p_values", fit.robust_p_value, 1.0, cancelling)
        yield Quantity("loo_r_squared", np.array(fit.loo_r_squared), 1.0, stretch)


def tested_quantities(fit: Inference, scope: str) -> Iterator[Quantity]:
    """Of a fit that allows for the rows' structure, on its working terms. The plain fit checks the way back."""
    s, stretch = fit.solution, residual_stretch(fit)
    sizes = np.linalg.norm(s.whitener, axis=1)
    yield Quantity(f"{scope}_coefficients", s.beta, sizes * np.sqrt(s.ss_total / s.n))
    if s.exact:
        return
    yield Quantity(f"{scope}_errors", sizes * fit.residual_sd, 0.0, stretch)
    if not fit.covariance.saturated:
        errors = np.sqrt(((s.whitener @ fit.covariance.matrix) * s.whitener).sum(axis=1).clip(0))
        if fit.covariance.unit == "row":  # a leverage near 1 magnifies rounding
            stretch *= 3 / (1 - fit.covariance.top_leverage)
        else:  # an entity's is not known, but the leave-one-out misses show how near it comes
            stretch *= 1e3 * max(fit.covariance.press / s.ss_residual, 1)
        yield Quantity(f"{scope}_robust_errors", errors, fit.robust_scale(s.whitener), stretch)
