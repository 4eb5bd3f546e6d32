"""Checks of the full model, each with its plot, its consequence and what to do."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from olsreport.analysis.checks import Check
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Columns, Figure, Heading, Paragraph, Section
from olsreport.reporting.figures.diagnostics import draw_influence, draw_quantiles, draw_residuals, draw_spread

HEIGHT = 132


def checks(context: Context) -> Section | None:
    say, found = context.words, context.analysis.checks
    if context.analysis.exact:
        return None
    blocks: list[Block] = []
    for check, draw in zip(found.all, (draw_residuals, draw_spread, draw_quantiles), strict=True):
        figure = Figure(partial(draw, context), say(f"checks.{check.code}.figure"), height=HEIGHT)
        blocks.append(Columns(list(_assumption(context, check)), [figure]))
    blocks.append(
        Columns(
            list(_influence(context)),
            [Figure(partial(draw_influence, context), say("checks.influence.figure"), height=HEIGHT)],
        )
    )
    blocks.append(Columns(list(_collinearity(context)), list(_size(context))))
    return Section(say("checks.title"), blocks)


def _outcome(context: Context, name: str, failed: bool, result: str) -> Iterator[Block]:
    say, state = context.words, "failed" if failed else "passed"
    yield Heading(say(f"checks.{name}.title_{state}"))
    yield Paragraph(say.sentences(result, say(f"checks.{name}.{state}")))


def _assumption(context: Context, check: Check) -> Iterator[Block]:
    say = context.words
    if math.isnan(check.p):
        yield Heading(say(f"checks.{check.code}.title"))
        yield Paragraph(say("checks.not_applicable"))
        return
    size = numbers.percent(check.size) if check.code == "curvature" else numbers.fixed(check.size, 1)
    p = numbers.p_relation(check.p)
    yield from _outcome(context, check.code, check.failed, say(f"checks.{check.code}.result", p=p, size=size))


def _influence(context: Context) -> Iterator[Block]:
    say = context.words
    rows = [finding.subject or "" for finding in context.found("influential_row")]
    result = say("checks.influence.none")
    if rows:
        kind = "alone" if context.rows.saturated.any() else "some"
        cook = numbers.number(float(np.nan_to_num(context.rows.cook).max()), 3)
        result = say(f"checks.influence.{kind}", which=say.rows(rows), cook=cook)
    return _outcome(context, "influence", bool(rows), result)


def _collinearity(context: Context) -> Iterator[Block]:
    say, found = context.words, context.found("collinearity")
    names = [say.name(finding.subject or "") for finding in found]
    result = say("checks.collinearity.some", x=say.listing(names)) if names else say("checks.collinearity.none")
    return _outcome(context, "collinearity", bool(found), result)


def _size(context: Context) -> Iterator[Block]:
    analysis = context.analysis
    result = context.words("checks.size.result", count=analysis.n, terms=len(analysis.full.fit.solution.columns))
    return _outcome(context, "size", bool(context.found("small_sample")), result)
