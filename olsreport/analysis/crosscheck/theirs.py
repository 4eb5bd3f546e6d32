"""The independent fit, by statsmodels. It starts from the rows and shares no arithmetic with the core."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from olsreport.imports import quietly_import
from olsreport.stats.extended import Array, Indices

ILL_CONDITIONED = 100
TOO_ILL_FOR_CHOLESKY = 1e4


@dataclass(frozen=True)
class Request:
    raw: Array  # the design, with each power still holding its plain variable
    power: Indices
    models: list[Indices]
    joint: list[Indices]  # sets of terms to test in the first model
    rows: Indices  # the observations whose own figures are compared
    new: Array  # raw design of further rows to predict from the first model
    confidence: float
    weights: Array | None = None  # of the observations, and then of the further rows


@dataclass(frozen=True)
class Reference:
    figures: dict[str, Array]
    condition: float


def load_statsmodels() -> str:
    """Returns its version."""
    quietly_import("statsmodels.regression.linear_model")
    quietly_import("statsmodels.stats.outliers_influence")
    return quietly_import("statsmodels").__version__


def fit_references(request: Request) -> tuple[str, list[Reference]]:
    version = load_statsmodels()
    with np.errstate(all="ignore"):
        return version, [_fit(request, terms, first=not at) for at, terms in enumerate(request.models)]


def _fit(request: Request, terms: Indices, first: bool) -> Reference:
    linear = quietly_import("statsmodels.regression.linear_model")
    intercept, n = bool(terms[0] == 0), request.raw.shape[1]
    raw = np.hstack([request.raw[terms], request.new[terms]]) if first else request.raw[terms]
    design, to_users = _standardise(raw, request.power[terms], intercept, n)
    del raw  # a wide model's is large, and statsmodels is about to make five more of its size
    to_standard = np.eye(len(terms))
    weights = np.ones(len(design)) if request.weights is None else request.weights[: len(design)]
    triangle, condition = _triangle(design[:n] * np.sqrt(weights[:n, None]))
    if condition > ILL_CONDITIONED:
        # statsmodels forms the covariance matrix, which squares the condition number. Rotating the terms avoids that.
        to_standard = np.asarray(np.linalg.inv(triangle), float)
        design = design @ to_standard
    shift = request.raw[-1].mean() * intercept
    if request.weights is None:
        result = linear.OLS(request.raw[-1] - shift, design[:n], hasconst=intercept).fit()
        influence = result.get_influence()
    else:
        model = linear.WLS(request.raw[-1] - shift, design[:n], weights[:n], hasconst=intercept)
        result = model.fit()
        # WLS results have no measures of influence. They are those of its whitened rows.
        influence = linear.OLS(model.wendog, model.wexog, hasconst=False).fit().get_influence()

    # statsmodels tests R @ params = q, which gives the user's terms with the response's shift put back.
    offset = shift * (terms == 0)
    users_terms = (to_users @ to_standard, -offset)
    classical = result.t_test(users_terms)
    predicted = np.append(request.rows, np.arange(n, len(design)))
    band = result.get_prediction(design[predicted], weights=weights[predicted])
    alpha = 1 - request.confidence
    figures = {
        "coefficients": classical.effect + offset,
        "errors": classical.sd,
        "p_values": classical.pvalue,
        "coefficient_intervals": classical.conf_int(alpha).T + offset,
        "total": result.centered_tss if intercept else result.uncentered_tss,
        "explained": result.ess,
        "residual": result.ssr,
        "r_squared": [result.rsquared, result.rsquared_adj],
        "f": result.fvalue,
        "fitted": band.predicted_mean + shift,
        "bands": np.hstack([band.conf_int(alpha=alpha), band.conf_int(obs=True, alpha=alpha)]).T + shift,
        "leverage": influence.hat_matrix_diag[request.rows],
        "cook": influence.cooks_distance[0][request.rows],
        "misfit": 0.0,  # by the normal equations
        "loo_r_squared": 1 - influence.ess_press / (result.ess + result.ssr),
    }
    if influence.hat_matrix_diag.max() < 1 - 1e-10 and result.ssr > 0:
        robust = result.t_test(users_terms, cov_p=_hc3_covariance(result, influence))
        # A variance of 0 may round to below it, which has no root.
        figures |= {"hc3_errors": np.nan_to_num(robust.sd), "hc3_p_values": robust.pvalue}
    if first and request.joint and result.ssr > 0:
        figures["joint_p_values"] = [_joint_p(result, to_standard[np.isin(terms, tested)]) for tested in request.joint]
    return Reference({name: np.asarray(value, dtype=float) for name, value in figures.items()}, condition)


def _triangle(design: Array) -> tuple[Array, float]:
    """The R of a QR factorisation, and the condition number. Cholesky finds them sooner, unless that is very large."""
    products = design.T @ design
    least, greatest = np.linalg.eigvalsh(products)[[0, -1]]
    if least * TOO_ILL_FOR_CHOLESKY**2 > greatest:
        return np.asarray(np.linalg.cholesky(products).T, float), math.sqrt(greatest / least)
    triangle = np.asarray(np.linalg.qr(design, mode="r"))
    return triangle, float(np.linalg.cond(triangle))


def _hc3_covariance(result: Any, influence: Any) -> Array:
    """White's sandwich of the leave-one-out residuals. `cov_HC3` is the same, but takes 30 times as long when wide."""
    scores = result.model.wexog * influence.resid_press[:, None]
    sandwiches = quietly_import("statsmodels.stats.sandwich_covariance")
    return sandwiches.cov_white_simple((scores, result.normalized_cov_params), use_correction=False)


def _joint_p(result: Any, restriction: Array) -> float:
    return float(result.f_test(np.linalg.qr(restriction.T)[0].T).pvalue)


def _standardise(raw: Array, power: Indices, intercept: bool, n: int) -> tuple[Array, Array]:
    """Centred, scaled terms, and the matrix that turns their coefficients into those of the user's terms."""
    design, to_users = np.ones(raw.shape).T, np.eye(len(raw))  # each column lies together in memory
    for j in range(intercept, len(raw)):
        x, k = raw[j], int(power[j])
        centre = x[:n].mean()
        if intercept:
            design[:, j], terms = (x - centre) ** k, [0, *range(j - k + 1, j + 1)]
        else:
            design[:, j], terms = x * (x - centre) ** (k - 1), list(range(j - k + 1, j + 1))
        to_users[terms, j] = np.polynomial.polynomial.polypow([-centre, 1], len(terms) - 1)
        size = math.sqrt((design[:n, j] ** 2).mean())
        design[:, j] /= size
        to_users[:, j] /= size
    return design, to_users


def orthonormal(terms: Array) -> tuple[Array, Array, float]:
    """Observations by terms, rotated; the matrix that turns their coefficients back; and their condition number."""
    lengths = np.linalg.norm(terms, axis=0)
    rotated, triangle = np.linalg.qr(terms / lengths)
    return rotated, np.linalg.inv(triangle) / lengths[:, None], float(np.linalg.cond(triangle))


def tested_figures(result: Any, robust: Any, to_users: Array, scope: str) -> dict[str, Array]:
    """Of statsmodels' results with classical errors and, unless it is None, with robust ones."""
    classical = result.t_test(to_users)
    figures = {f"{scope}_coefficients": classical.effect, f"{scope}_errors": classical.sd}
    if robust is not None:
        figures[f"{scope}_robust_errors"] = np.nan_to_num(robust.t_test(to_users).sd)
    return figures
