"""Reports from fitted statsmodels results. The model is fitted again, and must come out the same."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace

from olsreport.api.reports import Report
from olsreport.errors import InputError
from olsreport.imports import quietly_import
from olsreport.spec import Model, Spec

Builder = Callable[[Any, Spec], Report]


def reproduce(results: Any, spec: Spec, build: Builder) -> Report:
    _refuse_others(results)
    if replace(spec.model, confidence=Model().confidence, id=None, per=None) != Model():
        raise InputError(
            "Fitted results fix the model. Leave out response, predictors and the like, or pass the table."
        )
    if isinstance(getattr(results.model, "formula", None), str):
        # Its formula keeps categories and transforms whole. One that we cannot follow still has its design matrix.
        with suppress(InputError):
            return _verified(build(*_from_formula(results.model, spec)), results)
    return _verified(build(*_from_matrix(results.model, spec)), results)


def _refuse_others(results: Any) -> None:
    linear = quietly_import("statsmodels.regression.linear_model")
    model = getattr(results, "model", None)
    if model is None:
        raise InputError(f"This {type(results).__name__} is not a fitted result. Call its .fit() first.")
    if type(model) is not linear.OLS:
        raise InputError(
            f"olsreport reproduces ordinary least squares only, and this is a {type(model).__name__} model."
        )
    if not isinstance(getattr(results, "_results", results), linear.OLSResults):
        raise InputError("olsreport reproduces ordinary least squares only, and this is a regularised fit.")
    if results.cov_type not in ("nonrobust", "HC3"):
        raise InputError(f"olsreport gives classical and HC3 errors, and cannot reproduce {results.cov_type} errors.")
    if model.exog is None:
        raise InputError("These results no longer hold their data. Pass the table instead.")


def _from_formula(model: Any, spec: Spec) -> tuple[Any, Spec]:
    frame = model.data.frame
    if not hasattr(frame, "index"):
        raise InputError("The formula's data is not a frame.")
    formula = model.formula.replace("Q('", "(`").replace('Q("', "(`").replace("')", "`)").replace('")', "`)")
    return frame, replace(spec, model=replace(spec.model, formula=formula))


def _from_matrix(model: Any, spec: Spec) -> tuple[Any, Spec]:
    names, response = list(map(str, model.exog_names)), str(model.endog_names)
    frame = quietly_import("pandas").DataFrame(model.exog, model.data.row_labels, names)
    constant = [name for at, name in enumerate(names) if model.exog[0, at] and not np.ptp(model.exog[:, at])]
    if any(frame[name].iloc[0] != 1 for name in constant) or bool(constant) != bool(model.k_constant):
        raise InputError("olsreport cannot reproduce a model whose intercept is not a column of ones. Pass the table.")
    frame = frame.drop(columns=constant)
    predictors = tuple(frame.columns)
    frame.insert(0, response, model.endog, allow_duplicates=True)
    return frame, replace(
        spec, model=replace(spec.model, response=response, predictors=predictors, intercept=bool(constant))
    )


def _verified(report: Report, results: Any) -> Report:
    solution = report.analysis.full.fit.solution
    ours, theirs = np.sort(solution.estimate), np.sort(np.asarray(results.params))
    if solution.n != results.nobs or len(ours) != len(theirs):
        raise InputError("These results cannot be reproduced: their design matrix is singular. Pass the table instead.")
    if not np.allclose(
        ours,
        theirs,
        rtol=1e-6,
        atol=1e-6 * np.sqrt(solution.ss_total) * np.linalg.norm(solution.loadings, axis=1).min(),
    ):
        raise InputError(
            "These results cannot be reproduced: an accurate fit has other coefficients. Pass the table instead."
        )
    return report
