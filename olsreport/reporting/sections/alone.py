"""Each predictor alone: a ranking, then a simple regression for each."""

from collections.abc import Iterator
from functools import partial

from olsreport.analysis.regression import Regression
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Columns, Figure, Heading, Paragraph, Section, Table
from olsreport.reporting.equations import equation, shown_terms
from olsreport.reporting.figures.comparisons import height_for
from olsreport.reporting.figures.fits import density_note, draw_fit, fit_kind, shown_levels

MAX_RANKED, MAX_DRAWN, MAX_TERMS = 25, 8, 11


def alone(context: Context) -> Section:
    say, ranking = context.words, context.analysis.ranking
    blocks: list[Block] = []
    if len(ranking) > 1:
        best = {"x": say.name(ranking[0].predictors[0].name), "share": numbers.percent(ranking[0].fit.r_squared)}
        cut = say("alone.cut", shown=MAX_DRAWN, count=len(ranking)) if len(ranking) > MAX_DRAWN else None
        blocks += [
            Paragraph(say.sentences(say("alone.intro", y=context.y, **best), cut, density_note(context))),
            _ranking(context),
        ]
    for model in ranking[:MAX_DRAWN]:
        blocks += _simple(context, model)
    return Section(say("alone.title" if len(ranking) > 1 else "alone.title_single"), blocks)


def _ranking(context: Context) -> Table:
    say, analysis = context.words, context.analysis
    rows = [
        (
            say.label(model.predictors[0].name),
            numbers.r_squared(model.fit.r_squared),
            numbers.r_squared(model.fit.loo_r_squared),
            numbers.number(model.fit.f_statistic),
            numbers.p_value(analysis.verdict(model.predictors[0]).alone.p),
        )
        for model in analysis.ranking[:MAX_RANKED]
    ]
    head = [say(f"table.{key}") for key in ("predictor", "r_squared", "loo", "f", "hc3_p")]
    note = say.cut(len(rows), len(analysis.simple))
    return Table(head, rows, say("alone.ranking"), note=note)


def _simple(context: Context, model: Regression) -> Iterator[Block]:
    say, predictor, solution = context.words, model.predictors[0], model.fit.solution
    kind = fit_kind(context, model)
    names = {"y": say.name(context.analysis.design.response.name), "x": say.name(predictor.name)}
    point = say("alone.figure", share=numbers.percent(model.fit.r_squared), **names)
    height = max(160, height_for(len(shown_levels(context, predictor.sources[0])))) if kind == "levels" else 165
    alt = say.sentences(say(f"chart.{kind}", level=context.level, **names), point)
    squares = numbers.aligned([solution.ss_regression, solution.ss_residual, solution.ss_total], 5)
    split = Table(
        [say(f"table.{key}") for key in ("source", "regression", "residual", "total")], [[say("table.ss"), *squares]]
    )
    r_squared = say(
        "alone.r_squared", regression=squares[0], total=squares[2], value=numbers.r_squared(model.fit.r_squared)
    )
    yield Heading(say.label(predictor.name))
    yield Columns(
        [Figure(partial(draw_fit, context, model, False), point, alt, height)],
        [
            *equation(context, model),
            *_coefficients(context, model),
            split,
            Paragraph(r_squared),
        ],
    )


def _coefficients(context: Context, model: Regression) -> Iterator[Block]:
    say, predictor, terms = context.words, model.predictors[0], shown_terms(context, model)[:MAX_TERMS]
    prefix = say.label(predictor.name)
    plain = len(predictor.columns) == 1 and predictor.kind in ("number", "log")
    names = [
        say("table.slope")
        if plain and t.column
        else say.label(t.name).removeprefix(prefix * (predictor.kind == "category"))
        for t in terms
    ]
    estimates, errors = numbers.aligned(t.estimate for t in terms), numbers.aligned(t.std_error for t in terms)
    rows = zip(names, estimates, errors, (numbers.p_value(t.p_value) for t in terms), strict=True)
    count = len(model.fit.solution.columns)
    note = say.cut(len(terms), count)
    yield Table([say(f"table.{key}") for key in ("term", "estimate", "error", "p")], list(rows), note=note)
