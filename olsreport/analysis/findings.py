"""Findings as data. Prose, tables, charts, mail and JSON all draw on the same analysis through these rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from olsreport.analysis.checks import COLLINEAR_VIF, ROWS_PER_TERM
from olsreport.analysis.result import Analysis
from olsreport.analysis.rows import row_ids
from olsreport.analysis.scrutiny import LEADERS
from olsreport.analysis.verdicts import Verdict, tested_columns
from olsreport.tables import LINE, POSITION


@dataclass(frozen=True)
class Finding:
    code: str
    subject: str | None  # a predictor's name, a row's id, or None for the model as a whole
    numbers: dict[str, Any] = field(default_factory=dict)


def find(analysis: Analysis) -> list[Finding]:
    return [*_of_predictors(analysis), *_of_rows(analysis), *_of_model(analysis), *_of_ratios(analysis)]


def _of_predictors(analysis: Analysis) -> Iterator[Finding]:
    if analysis.exact:
        return
    for v in analysis.verdicts:
        numbers: dict[str, Any] = {"holm_p_together": v.holm_together, "holm_p_alone": v.holm_alone}
        if v.code == "fragile":
            numbers["rows"] = _visible_ids(v, analysis)
        yield Finding(v.code, v.predictor.name, numbers)
    for group in analysis.inseparable:
        names = [p.name for p in group.predictors]
        yield from (Finding("inseparable", name, {"group": names, "joint_p": group.p}) for name in names)
    for v in analysis.verdicts:
        if v.reversed_by:
            yield Finding("sign_reversal", v.predictor.name, {"because_of": v.reversed_by.name})


def _visible_ids(verdict: Verdict, analysis: Analysis) -> list[str]:
    rows = analysis.view.rows
    ids = dict(zip(rows.cells[POSITION], rows.ids, strict=True))
    return [ids[position] for position in verdict.hinges_on if position in ids]


def _of_rows(analysis: Analysis) -> Iterator[Finding]:
    rows = analysis.view.rows
    unusual = rows.to_review()
    for i, subject in enumerate(unusual.ids):
        numbers = {name: float(getattr(unusual, name)[i]) for name in ("actual", "expected", "low", "high")}
        yield Finding("unusual_row", subject, {"line": unusual.cells[LINE][i], **numbers})
    influential = rows.take(np.lexsort((rows.actual, -rows.cook)))  # rows of leverage 1 tie, whatever their order
    influential = influential.take(np.flatnonzero(influential.influential)[:LEADERS])
    for i, subject in enumerate(influential.ids):
        numbers = {"cook": float(influential.cook[i]), "leverage": float(influential.leverage[i])}
        yield Finding("influential_row", subject, {"line": influential.cells[LINE][i], **numbers})


def _of_model(analysis: Analysis) -> Iterator[Finding]:
    if analysis.exact:
        yield Finding("exact_fit", None)
    for check in analysis.checks.all:
        if check.failed:
            yield Finding(check.code, None, {"p": check.p, "size": check.size})
    predictors = analysis.design.predictors
    for v in analysis.verdicts:
        # The VIF of an interaction, or of its parts, only reflects where their zeros are.
        plain = v.predictor.kind != "interaction" and len(tested_columns(v.predictor, predictors)) == len(
            v.predictor.columns
        )
        if v.vif > COLLINEAR_VIF and plain:
            yield Finding("collinearity", v.predictor.name, {"vif": v.vif})
    rows_per_term = analysis.n / len(analysis.full.fit.solution.columns)
    if rows_per_term < ROWS_PER_TERM:
        yield Finding("small_sample", None, {"rows_per_term": rows_per_term})


def _of_ratios(analysis: Analysis) -> Iterator[Finding]:
    ratios = analysis.view.ratios
    if ratios and len(top := ratios.highest(1)):
        small = bool(top[ratios.per][0] < ratios.mean_denominator / 3)
        numbers = {"ratio": float(ratios.of(top)[0]), "overall": ratios.overall, "per": ratios.per, "small": small}
        yield Finding("highest_ratio", row_ids(top)[0], numbers)
