"""The validator's workbook. Numbers are numbers, and text is never a formula or a link."""

import math
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter

from olsreport.analysis.regression import Regression
from olsreport.errors import RenderError
from olsreport.outputs.files import creation_time
from olsreport.outputs.result import prediction_frame, predictor_records, row_frame
from olsreport.reporting.context import Context
from olsreport.reporting.document import FirstPage
from olsreport.reporting.left_out import accounting, column_reason, roles, row_reason
from olsreport.reporting.sections.method import audit_facts

MAX_ROWS = 1_048_575  # Excel's limit, less the heading

Sheet = Iterator[Sequence[Any]]  # the first row is the heading


def workbook_bytes(context: Context, first_page: FirstPage) -> bytes:
    sheets = {
        "summary": _summary(context, first_page),
        "terms": _terms(context),
        "predictors": _predictors(context),
        "anova": _anova(context),
        "rows": _rows(context),
        **({"predictions": _predictions(context)} if context.analysis.predictions else {}),
        "left_out": _left_out(context),
        "crosscheck": _crosscheck(context),
    }
    content = BytesIO()
    try:
        with TemporaryDirectory(prefix="olsreport-") as scratch:
            book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
            book.set_properties({"title": first_page.title[:255], "created": creation_time()})
            for name, rows in sheets.items():
                _write(book, context.words(f"workbook.{name}"), rows, context.look.accent, prose=name == "summary")
            book.close()
    except (OSError, xlsxwriter.exceptions.XlsxFileError) as error:
        raise RenderError(f"The workbook cannot be made: {error}") from error
    return content.getvalue()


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
        sheet.write_string(0, column, text, heading)
    number, string, boolean = sheet.write_number, sheet.write_string, sheet.write_boolean
    for line, row in zip(range(1, MAX_ROWS + 1), rows, strict=False):
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                # In this mode XlsxWriter takes text of this shape for its own rich-text markup.
                string(line, column, cell + " " * (cell.startswith("<r>") and cell.endswith("</r>")))
            elif isinstance(cell, bool):
                boolean(line, column, cell)
            elif cell is not None and math.isfinite(cell):
                number(line, column, cell)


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


def _rows(context: Context) -> Sheet:
    """A table too long for a sheet gives its sample and the rows that stand out."""
    say, analysis = context.words, context.analysis
    names = list(analysis.view.table.columns)
    figures = _head(context, "line actual expected low high fitted residual leverage studentised cook")
    yield say.noun.opening, *figures, say("verdict.unusual_row"), say("verdict.influential_row"), *names
    for rows in analysis.every_row() if analysis.view.n <= MAX_ROWS else [context.rows]:
        yield from map(tuple.__add__, row_frame(rows).iter_rows(), rows.cells[names].iter_rows())


def _predictions(context: Context) -> Sheet:
    say, found = context.words, context.analysis.predictions
    assert found
    names = list(context.analysis.design.sources)
    ranges = [
        f"{say(f'predictions.{kind}', level=context.level)}: {end}"
        for kind in ("mean", "single")
        for end in _head(context, "low high")
    ]
    yield say.noun.opening, say("table.line"), say("predictions.value"), *ranges, say("workbook.extrapolated"), *names
    yield from map(tuple.__add__, prediction_frame(found).iter_rows(), found.cells[names].iter_rows())


def _left_out(context: Context) -> Sheet:
    yield _head(context, "line columns reason")
    yield from ((None, column.name, column_reason(context, column)) for column in context.analysis.columns_left_out)
    yield from ((row.line, None, row_reason(context, row)) for row in context.analysis.view.left_out)


def _crosscheck(context: Context) -> Sheet:
    yield *_head(context, "quantity compared"), "olsreport", "statsmodels", *_head(context, "relative tolerance")
    for quantity, *figures in context.analysis.crosscheck.get().comparisons:
        yield context.words(f"crosscheck.quantity.{quantity}"), *figures
