"""Method and audit: enough for a validator to redo the work."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olsreport import __version__
from olsreport.analysis import checks, rows, verdicts
from olsreport.analysis.fragility import EVERY_ROW_UP_TO
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Heading, Paragraph, Section, Table
from olsreport.reporting.equations import equation
from olsreport.reporting.sections.together import coefficients

RULES = (
    "established",
    "fragile",
    "alone_only",
    "inseparable",
    "sign_reversal",
    "unusual_row",
    "influential_row",
    "checks",
    "warnings",
)


def method(context: Context) -> Section:
    return Section(context.words("method.title"), _Blocks(context))


@dataclass(frozen=True)
class _Blocks:
    """Made when the page gets to them, so that the charts are drawn while the cross-check is still running."""

    context: Context

    def __iter__(self) -> Iterator[Block]:
        for part in (_formulas, _page_one_model, _rules, _crosscheck, _audit):
            yield from part(self.context)


def _formulas(context: Context) -> Iterator[Block]:
    say, analysis = context.words, context.analysis
    yield Heading(say("method.formulas"))
    lines = [m for m in analysis.ranking if m.predictors[0].kind == "number" and m.complete]
    if lines:
        model, moments = lines[0], analysis.moments
        j = model.predictors[0].columns[0]
        products = moments.products(analysis.design.basis.intercept)
        means = moments.means + analysis.design.basis.origin
        sums = {"sxy": products[j, -1], "sxx": products[j, j], "x_mean": means[j], "y_mean": means[-1]}
        sums |= {"w": model.terms[-1].estimate, "b": model.terms[0].estimate}
        yield Paragraph(
            say("method.line", x=say.name(model.predictors[0].name), y=say.name(analysis.design.response.name))
        )
        yield Paragraph(
            say("method.line_formula", **{key: numbers.short(value, 7) for key, value in sums.items()}), "formula"
        )
    s = analysis.full.fit.solution
    squares = {"total": s.ss_total, "regression": s.ss_regression, "residual": s.ss_residual}
    yield Paragraph(say("method.several"))
    texts = {key: numbers.short(value, 7) for key, value in squares.items()}
    yield Paragraph(
        say("method.squares_formula", value=numbers.r_squared(analysis.full.fit.r_squared), **texts), "formula"
    )
    yield Paragraph(say("method.robust"))


def _page_one_model(context: Context) -> Iterator[Block]:
    say, analysis = context.words, context.analysis
    yield Heading(say("method.page_one"))
    if analysis.main is None:
        yield Paragraph(say("method.page_one_none"))
    elif analysis.main is analysis.full:
        yield Paragraph(say("method.page_one_full"))
    else:
        yield Paragraph(say("method.page_one_main", r_squared=numbers.r_squared(analysis.main.fit.r_squared)))
        yield from equation(context, analysis.main)
        yield coefficients(context, analysis.main, "")


def _rules(context: Context) -> Iterator[Block]:
    say = context.words
    thresholds = {
        "p": verdicts.VERDICT_P,
        "joint": verdicts.JOINT_P,
        "unusual": rows.UNUSUAL_P,
        "cook": rows.INFLUENTIAL_COOK,
        "check": checks.CHECK_P,
        "spread": checks.SPREAD_RATIO,
        "skew": checks.SKEW,
        "vif": checks.COLLINEAR_VIF,
    }
    values = {key: f"{value:g}" for key, value in thresholds.items()}
    values |= {
        "curve": numbers.percent(checks.CURVATURE_SHARE),
        "per_term": str(checks.ROWS_PER_TERM),
        "every": str(EVERY_ROW_UP_TO),
    }
    yield Heading(say("method.rules"))
    body = [(say(f"verdict.{rule}"), say(f"rules.{rule}", **values)) for rule in RULES]
    yield Table([say("table.finding"), say("table.rule")], body, text_columns=(0, 1), note=say("rules.note"))


def _crosscheck(context: Context) -> Iterator[Block]:
    say, check = context.words, context.analysis.crosscheck.get()
    yield Heading(say("crosscheck.title"))
    scope = say("crosscheck.sample" if check.sampled else "crosscheck.whole", count=check.rows)
    result = say(
        "crosscheck.result",
        count=check.compared,
        models=check.models,
        worst=numbers.scientific(check.max_difference, 2),
    )
    yield Paragraph(say.sentences(result, scope))
    examples = context.analysis.view.audience is None
    body = [
        (
            say(f"crosscheck.quantity.{c.quantity}"),
            f"{c.count:,}",
            *(
                (numbers.short(c.ours, 9), numbers.short(c.theirs, 9))
                if examples and not np.isnan(c.ours)
                else ("", "")
            ),
            numbers.scientific(c.difference, 1) if c.difference else "0",
            numbers.scientific(c.tolerance, 1),
        )
        for c in check.comparisons
    ]
    head = [
        say("table.quantity"),
        say("table.compared"),
        "olsreport",
        "statsmodels",
        say("table.relative"),
        say("table.tolerance"),
    ]
    keep = range(6) if examples else (0, 1, 4, 5)
    yield Table([head[at] for at in keep], [[row[at] for at in keep] for row in body], note=say("crosscheck.note"))


def audit_facts(context: Context) -> list[tuple[str, str]]:
    say, origin = context.words, context.analysis.view.table.origin
    details = {
        "encoding": origin.encoding,
        "delimiter": origin.delimiter
        and {"\t": say("audit.tab"), " ": say("audit.space")}.get(origin.delimiter, f'"{origin.delimiter}"'),
        "decimal": origin.decimal and f'"{origin.decimal}"',
        "sheet": origin.sheet,
        "header_line": origin.header_line,
        "transposed": origin.transposed,
        "skipped": ", ".join(map(str, origin.skipped_lines[:20])),
    }
    reading = [origin.format, *(say(f"audit.{key}", value=value) for key, value in details.items() if value)]
    statsmodels = context.analysis.crosscheck.get().statsmodels_version
    facts = {
        "file": origin.name,
        "sha256": origin.sha256,
        "reading": say("list.semicolon").join(reading),
        "versions": f"olsreport {__version__}, statsmodels {statsmodels}, NumPy {np.__version__}",
    }
    return [(say(f"audit.{key}"), value) for key, value in facts.items() if value]


def _audit(context: Context) -> Iterator[Block]:
    yield Heading(context.words("audit.title"))
    yield Table([], audit_facts(context), text_columns=(0, 1))
