"""The variance decomposition, as a table and as pictures."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from olsreport.analysis.regression import Regression
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Figure, Heading, Paragraph, Section, Table
from olsreport.reporting.figures.comparisons import draw_models, draw_shares, height_for
from olsreport.reporting.figures.fits import baseline, draw_split

MAX_MODELS, MAX_SHARES = 8, 12


def variance(context: Context) -> Section:
    say, analysis = context.words, context.analysis
    intro = say(
        "variance.intro", y=say.name(analysis.design.response.name), share=numbers.percent(analysis.full.fit.r_squared)
    )
    blocks: list[Block] = [Paragraph(intro), _anova(context), _split(context)]
    if len(analysis.simple) > 1:
        models = named_models(context)
        blocks.append(
            Figure(partial(draw_models, context, models), say("variance.models"), height=height_for(len(models), 15))
        )
        blocks += _shares(context)
    return Section(say("variance.title"), blocks)


def named_models(context: Context) -> list[tuple[str, Regression]]:
    """The full model, that of page 1 and the best simple ones."""
    say, analysis = context.words, context.analysis
    models = [(say("table.all_together"), analysis.full)]
    if analysis.main and 1 < len(analysis.main.predictors) < len(analysis.simple):
        models.append((say("table.page_one_model"), analysis.main))
    return models + [(say.label(model.predictors[0].name), model) for model in analysis.ranking[:MAX_MODELS]]


def _anova(context: Context) -> Table:
    say, fit = context.words, context.analysis.full.fit
    s = fit.solution
    squares = numbers.aligned([s.ss_regression, s.ss_residual, s.ss_total], 7)
    means = numbers.aligned([s.ss_regression / s.df_model, s.variance], 6)
    rows = [
        (
            say("table.regression"),
            squares[0],
            f"{s.df_model:,}",
            means[0],
            numbers.number(fit.f_statistic, 5),
            numbers.p_value(fit.f_p_value),
        ),
        (say("table.residual"), squares[1], f"{s.df_residual:,}", means[1], "", ""),
        (say("table.total"), squares[2], f"{s.df_model + s.df_residual:,}", "", "", ""),
    ]
    note = say(
        "variance.note",
        r_squared=numbers.r_squared(fit.r_squared),
        adjusted=numbers.r_squared(fit.adj_r_squared),
        sd=numbers.number(fit.residual_sd),
    )
    return Table(
        [say(f"table.{key}") for key in ("source", "ss", "df", "ms", "f", "p")], rows, say("variance.anova"), note=note
    )


def _split(context: Context) -> Figure:
    """The row whose two parts are both large and on the same side shows the idea best."""
    say, analysis, rows, base = context.words, context.analysis, context.rows, baseline(context)
    model = analysis.ranking[0]
    fitted = model.fit.predict(analysis.design.matrix(rows.cells), 0.5).value
    explained, left = fitted - base, rows.response - fitted
    row = int(np.argmax(abs(explained) if model.fit.solution.exact else explained * left))
    parts = np.array([explained[row] + left[row], explained[row], left[row]])
    below = parts[0] < 0
    total, by_fit, rest = (numbers.rounded(-part if below else part, abs(parts).max(), 3) for part in parts)
    which = say.row(rows.take(np.array([row])).ids[0])
    caption = say(
        "variance.split",
        which=which,
        x=say.name(model.predictors[0].name),
        total=total,
        side=say("variance.below" if below else "variance.above"),
        explained=by_fit,
        residual=rest,
    )
    return Figure(partial(draw_split, context, model, row), caption, height=185)


def _shares(context: Context) -> Iterator[Block]:
    say, analysis = context.words, context.analysis
    predictors = analysis.by_share(analysis.design.predictors)[:MAX_SHARES]
    sampled = say("variance.sampled", count=analysis.shares.orders) if analysis.shares.orders else None
    yield Heading(say("variance.shares_title"))
    yield Paragraph(say.sentences(say("variance.shares_intro"), sampled))
    rows = [
        (
            say.label(p.name),
            numbers.r_squared(analysis.alone(p).fit.r_squared),
            numbers.r_squared(analysis.share(p)),
            numbers.r_squared(analysis.verdict(p).unique_r_squared),
        )
        for p in predictors
    ]
    note = say.cut(len(rows), len(analysis.simple))
    yield Table([say(f"table.{key}") for key in ("predictor", "r_squared_alone", "shapley", "unique")], rows, note=note)
    caption = say("variance.shares", x=say.name(predictors[0].name))
    yield Figure(partial(draw_shares, context, predictors), caption, height=height_for(len(predictors), 19))
