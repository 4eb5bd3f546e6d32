"""What changed since the last period."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from olsreport.analysis.history import Changes, Estimate
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Columns, Figure, Paragraph, Section, Table
from olsreport.reporting.figures.comparisons import draw_trend
from olsreport.stats.distributions import t_quantile

MAX_TERMS, MAX_PERIODS = 20, 24


def change_line(context: Context) -> str | None:
    say, found = context.words, context.changes
    if found is None:
        return None
    if not found.same_model:
        return say("changes.other_model", since=found.since)
    moved = [say.name(shift.name) for shift in found.terms if shift.real]
    fit = {"before": numbers.percent(found.r_squared.before), "after": numbers.percent(found.r_squared.after)}
    news = [
        say("changes.moved", x=say.listing(moved, 3)) if moved else None,
        say("changes.fit", **fit) if found.r_squared.real else None,
        say("changes.entered", which=say.rows(found.entered, 3)) if found.entered else None,
        say("changes.left", which=say.rows(found.left, 3)) if found.left else None,
    ]
    if not found.eventful:
        return say("changes.nothing", since=found.since)
    return say("changes.line", since=found.since, news=say("list.semicolon").join(filter(None, news)))


def changes(context: Context) -> Section | None:
    say, found = context.words, context.changes
    if found is None:
        return None
    blocks: list[Block] = [
        Paragraph(say.sentences(change_line(context), say("changes.method") if found.same_model else None))
    ]
    if found.same_model:
        blocks += [_table(context, found), *_verdicts(context, found), *_trends(context, found)]
    return Section(say("changes.title"), blocks)


def _table(context: Context, found: Changes) -> Table:
    say = context.words
    clearest = sorted(found.terms, key=lambda shift: shift.p)[:MAX_TERMS]
    shifts = [*(shift for shift in found.terms if shift in clearest), found.r_squared]
    names = [*(say.label(shift.name) for shift in shifts[:-1]), say("table.r_squared")]
    values = numbers.aligned(value for shift in shifts for value in (shift.before, shift.after))
    readings = [say("changes.real" if shift.real else "changes.noise") for shift in shifts]
    return Table(
        [say("table.term"), found.since, found.periods[-1][0], say("table.holm"), say("table.status")],
        list(zip(names, values[::2], values[1::2], (numbers.p_value(s.p) for s in shifts), readings, strict=True)),
        text_columns=(0, 4),
        marked=[at for at, shift in enumerate(shifts) if shift.real],
    )


def _verdicts(context: Context, found: Changes) -> Iterator[Block]:
    say = context.words
    flips = [
        say("changes.verdict", x=say.name(name), before=say(f"verdict.{before}"), after=say(f"verdict.{after}"))
        for name, (before, after) in list(found.verdicts.items())[:6]
    ]
    if flips:
        yield Paragraph(say.sentences(*flips, say("changes.verdict_note")))


def _trends(context: Context, found: Changes) -> Iterator[Block]:
    say, analysis = context.words, context.analysis
    periods, snapshots = zip(*found.periods[-MAX_PERIODS:], strict=True)
    fit = np.array([snapshot.r_squared for snapshot in snapshots])
    draw = partial(draw_trend, periods, fit, 0 * fit, say("table.r_squared"), say("changes.period"))
    figures = [Figure(draw, say("changes.fit_figure"), height=140)]
    ranked = sorted(analysis.design.predictors, key=lambda p: -analysis.share(p))
    names = [s.name for s in found.terms if s.real] + [t.name for p in ranked for t in analysis.full.terms_of(p)]
    if names:
        estimates = [snapshot.terms.get(names[0], Estimate(np.nan, None)) for snapshot in snapshots]
        half = [
            (e.error or 0) * t_quantile(1 - analysis.confidence, s.df)
            for e, s in zip(estimates, snapshots, strict=True)
        ]
        values = np.array([estimate.value for estimate in estimates])
        draw = partial(draw_trend, periods, values, np.array(half), say.label(names[0]), say("changes.period"))
        figures.insert(
            0, Figure(draw, say("changes.term_figure", x=say.name(names[0]), level=context.level), height=140)
        )
    yield Columns(figures[:1], figures[1:])
