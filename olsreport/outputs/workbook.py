"""The validator's workbook. Numbers are numbers, and text is never a formula or a link."""

import math
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from typing import Any

import polars as pl
import xlsxwriter

from olsreport.analysis.regression import Regression
from olsreport.outputs.files import creation_time
from olsreport.outputs.long_sheets import with_rows
from olsreport.outputs.result import prediction_frame, predictor_records, row_frame
from olsreport.reporting.context import Context
from olsreport.reporting.document import FirstPage
from olsreport.reporting.left_out import accounting, column_reason, roles, row_reason
from olsreport.reporting.sections.method import audit_facts

MAX_ROWS = 1_048_575  # Excel's limit, less the heading

Sheet = Iterator[Sequence[Any]]  # the first row is the heading


def workbook_bytes(context: Context, first_page: FirstPage) -> bytes:
    found = context.analysis.predictions
    sheets = {
        "summary": _summary(context, first_page),
        "terms": _terms(context),
        "predictors": _predictors(context),
        "anova": _anova(context),
        "rows": _rows_heading(context),
        **({"predictions": _predictions_heading(context)} if found else {}),
        "left_out": _left_out(context),
        "crosscheck": _crosscheck(context),
    }
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": first_page.title[:255], "created": creation_time()})
        for name, rows in sheets.items():
            _write(book, context.words(f"workbook.{name}"), rows, context.look.accent, prose=name == "summary")
    long = {"rows": _rows(context)}
    if found:
        inputs = found.cells[list(context.analysis.design.sources)]
        long["predictions"] = iter([_beside(prediction_frame(found), inputs).head(MAX_ROWS)])
    return with_rows(content.getvalue(), {list(sheets).index(name) + 1: frames for name, frames in long.items()})


def _write(book: Any, name: str, rows: Sheet, accent: str, prose: bool) -> None:
    sheet, head = book.add_worksheet(name), next(rows)
    if prose:
        sheet.set_column(0, 0, 22, book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "align": "left", "valign": "top"}))
    else:
        sheet.set_column(0, len(head) - 1, 16)
        sheet.set_column(0, 1, 28)
        sheet.freeze_panes(1, 1)
    heading = book.add_format(
        {"bold": True, "font_color": "white", "bg_color": accent, "text_wrap": True, "valign": "top"}
    )
    for column, text in enumerate(head):
        sheet.write_string(0, column, _plain(text), heading)
    for line, row in enumerate(rows, 1):
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                sheet.write_string(line, column, _plain(cell))
            elif cell is not None and math.isfinite(cell):
                sheet.write_number(line, column, cell)


def _plain(text: str) -> str:
    """XlsxWriter takes text of one shape for its own rich-text markup."""
    return text + " " * (text.startswith("<r>") and text.endswith("</r>"))


def _beside(figures: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """Columns are renamed, since a user's may share a name with ours."""
    return figures.hstack([column.alias(str(at)) for at, column in enumerate(cells)])


def _head(context: Context, keys: str) -> list[str]:
    return [context.words(f"table.{key}", level=context.level) for key in keys.split()]


def _models(context: Context) -> Iterable[tuple[str, Regression]]:
    say, analysis = context.words, context.analysis
    yield say("table.all_together"), analysis.full
    if analysis.main and analysis.main is not analysis.full:
        yield say("table.page_one_model"), analysis.main
    yield from ((model.predictors[0].name, model) for model in analysis.simple if model is not analysis.full)


def _summary(context: Context, page: FirstPage) -> Sheet:
    say, fit = context.words, context.analysis.full.fit
    yield say("summary"), page.title
    yield from (("", line) for line in (page.headline, *page.findings, page.change, page.comment, page.limits) if line)
    yield say("data.title"), say.sentences(roles(context), accounting(context))
    if max(context.analysis.view.n, len(found.cells) if (found := context.analysis.predictions) else 0) > MAX_ROWS:
        yield "", say("workbook.rows_cut", count=MAX_ROWS)
    figures = (fit.r_squared, fit.adj_r_squared, fit.loo_r_squared, fit.residual_sd)
    yield from zip(_head(context, "r_squared adjusted loo residual_sd"), figures, strict=True)
    yield from audit_facts(context)
    if context.look.footer:
        yield "", context.look.footer


def _terms(context: Context) -> Sheet:
    yield _head(context, "model term estimate error p hc3_error hc3_p vif hc3_low hc3_high")
    for name, model in _models(context):
        multiplier = model.fit.multiplier(context.analysis.confidence)
        for t in model.terms:
            yield name, *t[:7], t.estimate - multiplier * t.hc3_std_error, t.estimate + multiplier * t.hc3_std_error


def _predictors(context: Context) -> Sheet:
    yield _head(context, "predictor verdict df holm_alone holm_together r_squared_alone shapley unique vif baseline")
    keys = (
        "df",
        "holm_p_alone",
        "holm_p_together",
        "r_squared_alone",
        "shapley_r_squared",
        "unique_r_squared",
        "vif",
        "baseline",
    )
    for record in predictor_records(context):
        yield record["name"], context.words(f"verdict.{record['verdict']}"), *(record[key] for key in keys)


def _anova(context: Context) -> Sheet:
    regression, residual, total = _head(context, "regression residual total")
    yield _head(context, "model source ss df ms f p r_squared loo")
    for name, model in _models(context):
        fit, s = model.fit, model.fit.solution
        tests = (fit.f_statistic, fit.f_p_value, fit.r_squared, fit.loo_r_squared)
        yield name, regression, s.ss_regression, s.df_model, s.ss_regression / s.df_model, *tests
        yield name, residual, s.ss_residual, s.df_residual, s.variance
        yield name, total, s.ss_total, s.df_model + s.df_residual


def _rows_heading(context: Context) -> Sheet:
    say, analysis = context.words, context.analysis
    names = list(analysis.view.table.columns)
    figures = _head(context, "line actual expected low high fitted residual leverage studentised cook")
    yield say.noun.opening, *figures, say("verdict.unusual_row"), say("verdict.influential_row"), *names


def _rows(context: Context) -> Iterator[pl.DataFrame]:
    """A table too long for a sheet gives its sample and the rows that stand out."""
    view = context.analysis.view
    for rows in context.analysis.every_row() if view.n <= MAX_ROWS else [view.rows]:
        yield _beside(row_frame(rows), rows.cells[list(view.table.columns)])


def _predictions_heading(context: Context) -> Sheet:
    say = context.words
    names = list(context.analysis.design.sources)
    ranges = [
        f"{say(f'predictions.{kind}', level=context.level)}: {end}"
        for kind in ("mean", "single")
        for end in _head(context, "low high")
    ]
    yield say.noun.opening, say("table.line"), say("predictions.value"), *ranges, say("workbook.extrapolated"), *names


def _left_out(context: Context) -> Sheet:
    yield _head(context, "line columns reason")
    yield from ((None, column.name, column_reason(context, column)) for column in context.analysis.columns_left_out)
    yield from ((row.line, None, row_reason(context, row)) for row in context.analysis.view.left_out)


def _crosscheck(context: Context) -> Sheet:
    yield *_head(context, "quantity compared"), "olsreport", "statsmodels", *_head(context, "relative tolerance")
    for quantity, *figures in context.analysis.crosscheck.get().comparisons:
        yield context.words(f"crosscheck.quantity.{quantity}"), *figures
