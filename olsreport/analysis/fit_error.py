"""How far R² moves by chance, on the scale of Fisher's z."""

import numpy as np
from numpy.typing import ArrayLike

from olsreport.analysis.result import Analysis
from olsreport.analysis.scrutiny import LEADERS
from olsreport.stats.extended import Array


def fisher_z(r_squared: ArrayLike) -> Array:
    return np.arctanh(np.sqrt(np.clip(r_squared, 0, 1 - 1e-12)))


def jackknife_error(analysis: Analysis) -> float:
    """Normal theory is far too sure of R² where a few large rows carry it, so each row is dropped in turn."""
    view, fit = analysis.view, analysis.full.fit
    rows, s = view.rows, fit.solution
    mean = analysis.moments.means[-1] + s.response_origin
    from_total = (rows.response - mean) ** 2 * s.n / (s.n - 1) if s.intercept else rows.response**2
    from_residual = rows.residual**2 / np.where(rows.saturated, np.inf, 1 - rows.leverage)
    total = np.maximum(s.ss_total - from_total, 1e-12 * s.ss_total)
    squares = (fisher_z(1 - (s.ss_residual - from_residual) / total) - fisher_z(fit.r_squared)) ** 2
    # In a long table a sampled row stands for many, and an extreme one for itself.
    weights = np.where(view.sampled, s.n / view.sampled.sum(), 1.0)
    weights[np.argsort(squares)[-LEADERS:]] = 1
    return float(np.sqrt(weights @ squares))
