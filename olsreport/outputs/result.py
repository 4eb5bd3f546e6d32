"""The result JSON: every number that the report prints, at full precision. What is undefined is null."""

from io import BytesIO
from typing import Any

import msgspec
import numpy as np
import polars as pl

from olsreport import __version__
from olsreport.analysis.effects import effect_of
from olsreport.analysis.predictions import Predictions
from olsreport.analysis.regression import Regression
from olsreport.analysis.rows import Rows, id_column
from olsreport.reporting.context import Context
from olsreport.reporting.document import FirstPage
from olsreport.reporting.left_out import column_reason, row_reason
from olsreport.tables import LINE

FORMAT = 1
EVERY_ROW_UP_TO = 1000
TERM_FIELDS = ("name", "estimate", "std_error", "p_value", "hc3_std_error", "hc3_p_value", "vif")
ROW_FIELDS = ("actual", "expected", "low", "high", "fitted", "residual", "leverage", "studentised", "cook")
ROW_FLAGS = ("unusual", "influential")
PREDICTION_FIELDS = ("value", "mean_low", "mean_high", "low", "high", "extrapolated")


def json_bytes(context: Context, first_page: FirstPage) -> bytes:
    analysis, check = context.analysis, context.analysis.crosscheck.get()
    result = {
        "format": FORMAT,
        "version": __version__,
        "first_page": first_page,
        "group": context.group or analysis.view.audience,
        "period": context.period,
        "confidence": analysis.confidence,
        "data": _data(context),
        "model": _fit(context, analysis.full),
        "simple": [_fit(context, model) for model in analysis.simple],
        "page_one_model": analysis.main
        and _fit(context, analysis.main) | {"effects": _effects(context, analysis.main)},
        "predictors": predictor_records(context),
        "joint_tests": [
            {"predictors": [p.name for p in test.predictors], "p_value": test.p}
            for test in (*analysis.inseparable, analysis.rest)
            if test.predictors
        ],
        "correlations": _correlations(context),
        "checks": [{"code": c.code, "p_value": c.p, "size": c.size, "failed": c.failed} for c in analysis.checks.all],
        "findings": [{"code": f.code, "subject": f.subject, **f.numbers} for f in context.findings],
        "rows": _rows(context),
        "changes": _changes(context),
        "crosscheck": {
            "passed": True,  # a failed check raises instead
            "compared": check.compared,
            "max_relative_difference": check.max_difference,
            "rows": check.rows,
            "sampled": check.sampled,
            "statsmodels": check.statsmodels_version,
            "comparisons": [comparison._asdict() for comparison in check.comparisons],
        },
    }
    indented = msgspec.json.format(msgspec.json.encode(result, enc_hook=lambda value: value.tolist()), indent=1)
    # There may be millions of predictions, so they are written once, last and without indentation.
    content = BytesIO()
    content.write(indented.removesuffix(b"\n}") + b',\n "predictions": ')
    if analysis.predictions:
        for at, rows in enumerate(prediction_frame(analysis.predictions).iter_slices()):
            content.write((b"," if at else b"[") + rows.write_json()[1:-1].encode())
    content.write(b"]\n}\n" if analysis.predictions else b"null\n}\n")
    return content.getvalue()


def predictor_records(context: Context) -> list[dict[str, Any]]:
    analysis = context.analysis
    return [
        {
            "name": v.predictor.name,
            "kind": v.predictor.kind,
            "verdict": v.code,
            "df": v.together.df,
            "p_alone": v.alone.p,
            "p_together": v.together.p,
            "holm_p_alone": v.holm_alone,
            "holm_p_together": v.holm_together,
            "r_squared_alone": analysis.alone(v.predictor).fit.r_squared,
            "shapley_r_squared": analysis.share(v.predictor),
            "unique_r_squared": v.unique_r_squared,
            "vif": v.vif,
            "baseline": context.baseline(v.predictor),
        }
        for v in analysis.verdicts
    ]


def row_frame(rows: Rows) -> pl.DataFrame:
    figures = {name: getattr(rows, name) for name in (*ROW_FIELDS, *ROW_FLAGS)}
    return pl.DataFrame({"id": id_column(rows.cells), "line": rows.cells[LINE], **figures})


def prediction_frame(found: Predictions) -> pl.DataFrame:
    figures = {name: getattr(found, name) for name in PREDICTION_FIELDS}
    return pl.DataFrame({"id": id_column(found.cells), "line": found.cells[LINE], **figures})


def _data(context: Context) -> dict[str, Any]:
    view = context.analysis.view
    return {
        "rows_read": view.table.rows_read,
        "rows_used": view.n,
        "rows_left_out_count": view.left_out_count,
        "id": view.table.roles.id,
        "units": {name: context.words.unit(name) for name in view.table.columns},
        "rows_left_out": [
            {"line": row.line, "reason": row_reason(context, row), "code": row.reason} for row in view.left_out
        ],
        "columns_left_out": [
            {"name": column.name, "reason": column_reason(context, column), "code": column.reason}
            for column in context.analysis.columns_left_out
        ],
        "source": view.table.origin,
    }


def _fit(context: Context, model: Regression) -> dict[str, Any]:
    fit, s = model.fit, model.fit.solution
    statistics = ("r_squared", "adj_r_squared", "loo_r_squared", "residual_sd", "f_statistic", "f_p_value")
    return {
        "response": context.analysis.design.response.name,
        "predictors": [p.name for p in model.predictors],
        "centred": s.intercept,
        **{name: getattr(s, name) for name in ("n", "df_model", "df_residual")},
        **{name: getattr(fit, name) for name in statistics},
        **{name: getattr(s, name) for name in ("ss_total", "ss_regression", "ss_residual")},
        "terms": [dict(zip(TERM_FIELDS, term, strict=False)) for term in model.terms],
    }


def _effects(context: Context, model: Regression) -> dict[str, Any]:
    return {p.name: effect_of(p, model, context.analysis) for p in model.predictors[:25]}


def _correlations(context: Context) -> dict[str, Any]:
    analysis = context.analysis
    columns = [
        -1,
        *(t.column for p in analysis.full.predictors if p.kind in ("number", "log") for t in analysis.full.terms_of(p)),
    ]
    names = analysis.design.names
    means = (analysis.moments.means + analysis.design.basis.origin)[columns]
    return {
        "names": [names[at] for at in columns],
        "means": means,
        "sums_of_squares": np.diag(analysis.moments.centred)[columns],
        "matrix": analysis.correlation[np.ix_(columns, columns)],
    }


def _rows(context: Context) -> msgspec.Raw:
    rows = context.rows
    if len(rows) > EVERY_ROW_UP_TO:
        rows = rows.take(np.sort(rows.standing_out(max(100, min(int(rows.notable.sum()), EVERY_ROW_UP_TO)))))
    return msgspec.Raw(row_frame(rows).write_json().encode())


def _changes(context: Context) -> dict[str, Any] | None:
    if (found := context.changes) is None:
        return None
    return {
        "since": found.since,
        "changed": found.eventful,
        "shifts": [shift._asdict() | {"changed": shift.real} for shift in (*found.terms, found.r_squared)],
        "verdicts": found.verdicts,
        "entered_review": found.entered,
        "left_review": found.left,
    }
