"""What changed since the last period."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from olsreport.analysis.history import Changes, Shift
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
    moved = [say.name(name) for name in dict.fromkeys(shift.name for shift in found.terms if shift.real)]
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
    columns = [
        (say("table.term"), names),
        (say("table.model"), [_model(context, shift) for shift in shifts]),
        (found.since, values[::2]),
        (found.periods[-1][0], values[1::2]),
        (say("table.holm"), [numbers.p_value(shift.p) for shift in shifts]),
        (say("table.status"), [say("changes.real" if shift.real else "changes.noise") for shift in shifts]),
    ]
    return Table(
        [head for head, _ in columns],
        list(zip(*(cells for _, cells in columns), strict=True)),
        text_columns=(0, 1, 5),
        marked=[at for at, shift in enumerate(shifts) if shift.real],
    )


def _model(context: Context, shift: Shift) -> str:
    return context.words("changes.page_one_model" if shift.page_one else "changes.full_model")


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
    if found.terms:
        share = {term.name: analysis.share(p) for p in analysis.full.predictors for term in analysis.full.terms_of(p)}
        lead = max(found.terms, key=lambda shift: (shift.real, shift.page_one, share[shift.name]))
        estimates = found.trend(lead)[-MAX_PERIODS:]
        values, errors = np.array([(e.value, e.error or 0) if e else (np.nan, 0) for e in estimates]).T
        half = errors * [t_quantile(1 - analysis.confidence, snapshot.df) for snapshot in snapshots]
        draw = partial(draw_trend, periods, values, half, say.label(lead.name), say("changes.period"))
        key = "changes.page_one_figure" if lead.page_one else "changes.term_figure"
        figures.insert(0, Figure(draw, say(key, x=say.name(lead.name), level=context.level), height=140))
    yield Columns(figures[:1], figures[1:])
