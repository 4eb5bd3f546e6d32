"""All predictors together: inference, verdicts, and how the picture differs from each alone."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from olsreport.analysis.regression import Regression
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Figure, Heading, Paragraph, Section, Table
from olsreport.reporting.effects import reversal
from olsreport.reporting.equations import equation, shown_terms
from olsreport.reporting.figures.comparisons import draw_correlations, draw_slopes, height_for
from olsreport.reporting.sections.variance import named_models
from olsreport.reporting.words import LONGEST_ID, clip

MAX_TERMS, MAX_VERDICTS, MAX_SLOPES, MAX_CORRELATED = 40, 25, 12, 8


def together(context: Context) -> Section:
    say, analysis = context.words, context.analysis
    several = len(analysis.simple) > 1
    blocks: list[Block] = [Paragraph(say("together.intro" if several else "together.intro_single"))]
    blocks += [*equation(context, analysis.full), coefficients(context, analysis.full, say("together.coefficients"))]
    if not analysis.exact:
        blocks += _verdicts(context)
    if several:
        blocks += [*_against_alone(context), *_models(context)]
    return Section(say("together.title" if several else "together.title_single"), blocks)


def coefficients(context: Context, model: Regression, caption: str) -> Table:
    say, analysis = context.words, context.analysis
    clearest = sorted(
        shown_terms(context, model), key=lambda t: (t.column > 0, -np.nan_to_num(abs(t.estimate / t.hc3_std_error)))
    )
    terms = sorted(clearest[:MAX_TERMS], key=lambda term: term.column)
    columns = (
        [say.label(t.name) for t in terms],
        numbers.aligned(t.estimate for t in terms),
        numbers.aligned(t.std_error for t in terms),
        [numbers.p_value(t.p_value) for t in terms],
        numbers.aligned(t.hc3_std_error for t in terms),
        [numbers.p_value(t.hc3_p_value) for t in terms],
        [numbers.fixed(t.vif, 2) if t.vif < 1e4 else numbers.number(t.vif, 2) for t in terms],
    )
    baselines = [
        say("together.baseline", x=say.name(p.name), level=clip(level, LONGEST_ID))
        for p in model.predictors
        if (level := context.baseline(p))
    ]
    note = say.sentences(
        *baselines[:6],
        say("together.exact") if analysis.exact else None,
        say("together.saturated") if model.fit.sandwich.saturated and not analysis.exact else None,
        say("together.cut", shown=len(terms), count=len(model.terms)) if len(terms) < len(model.terms) else None,
        None if model.complete else say("together.withheld"),
    )
    head = [say(f"table.{key}") for key in ("term", "estimate", "error", "p", "hc3_error", "hc3_p", "vif")]
    return Table(head, list(zip(*columns, strict=True)), caption, note=note)


def _verdicts(context: Context) -> Iterator[Block]:
    say, analysis = context.words, context.analysis
    twins = {p for group in analysis.inseparable for p in group.predictors}
    shown = set(analysis.by_share(analysis.design.predictors)[:MAX_VERDICTS])
    verdicts = [v for v in analysis.verdicts if v.predictor in shown]
    rows = [
        (
            say.label(v.predictor.name),
            f"{v.together.df:,}",
            numbers.p_value(v.holm_alone),
            numbers.p_value(v.holm_together),
            say(f"verdict.{'inseparable' if v.predictor in twins else v.code}"),
        )
        for v in verdicts
    ]
    joint = [test for test in (*analysis.inseparable, analysis.rest) if len(test.predictors) > 1]
    fragile = [f for f in context.found("fragile") if f.numbers["rows"]][:5]
    note = say.sentences(
        say("together.verdict_note"),
        *(
            say("together.joint", x=say.listing([say.name(p.name) for p in t.predictors]), p=numbers.p_relation(t.p))
            for t in joint[:5]
        ),
        *(
            say(
                "together.hinges",
                x=say.name(f.subject or ""),
                which=say.rows(f.numbers["rows"], 6),
            )
            for f in fragile
        ),
        say.cut(len(rows), len(analysis.verdicts)),
    )
    head = [say(f"table.{key}") for key in ("predictor", "df", "holm_alone", "holm_together", "verdict")]
    marked = [at for at, v in enumerate(verdicts) if v.code == "established"]
    yield Table(head, rows, say("together.verdicts"), (0, 4), marked, note)


def _against_alone(context: Context) -> Iterator[Block]:
    say, analysis = context.words, context.analysis
    slopes = [
        p
        for p in analysis.by_share(analysis.design.predictors)
        if p.kind in ("number", "log") and analysis.full.terms_of(p)
    ]
    if len(slopes) < 2:
        return
    reversals = [reversal(context, v.predictor) for v in analysis.verdicts if v.reversed_by][:4]
    yield Heading(say("together.against_alone"))
    yield Paragraph(say.sentences(say("together.against_intro"), *reversals))
    if not analysis.exact:  # which has no intervals to draw
        shown = slopes[:MAX_SLOPES]
        caption = say("together.slopes", level=context.level)
        yield Figure(partial(draw_slopes, context, shown), caption, height=height_for(len(shown), 20))

    shown = slopes[:MAX_CORRELATED]
    columns = [-1, *(p.columns[0] for p in shown)]
    correlation = analysis.correlation[np.ix_(columns, columns)]
    names = [say.label(analysis.design.response.name), *(say.label(p.name) for p in shown)]
    a, b = divmod(int(np.argmax(abs(np.triu(correlation[1:, 1:], 1)) - np.tri(len(shown)))), len(shown))
    closest = {
        "a": say.name(shown[a].name),
        "b": say.name(shown[b].name),
        "r": numbers.fixed(correlation[a + 1, b + 1], 2),
    }
    yield Figure(
        partial(draw_correlations, names, correlation),
        say("together.correlations", **closest),
        height=16 * len(names) + 14,
    )


def _models(context: Context) -> Iterator[Block]:
    say, models = context.words, named_models(context)
    scores = np.nan_to_num([model.fit.loo_r_squared for _, model in models], nan=-np.inf)
    best = int(scores.argmax())
    verdict = say("together.best", model=models[best][0]) if scores[best] > 0 else say("together.none_predicts")
    yield Heading(say("together.models"))
    yield Paragraph(
        say.sentences(say("together.models_intro"), verdict if np.isfinite(scores).all() else say("together.no_loo"))
    )
    rows = [
        (
            name,
            *map(numbers.r_squared, (m.fit.r_squared, m.fit.adj_r_squared, m.fit.loo_r_squared)),
            numbers.number(m.fit.residual_sd),
        )
        for name, m in models
    ]
    head = [say(f"table.{key}") for key in ("model", "r_squared", "adjusted", "loo", "residual_sd")]
    yield Table(head, rows, marked=[best] if scores[best] > 0 else [])
