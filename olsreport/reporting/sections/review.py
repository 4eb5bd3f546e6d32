"""Rows to review: actual against expected."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from olsreport.analysis.rows import Rows, row_ids
from olsreport.analysis.scrutiny import LEADERS
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Figure, Heading, Paragraph, Section, Table
from olsreport.reporting.figures.comparisons import draw_ranges, height_for
from olsreport.reporting.words import LONGEST_ID, clip

FEWEST, MOST = 5, 15


def review(context: Context) -> Section | None:
    blocks = [*([] if context.analysis.exact else _rows(context)), *_ratios(context)]
    return Section(context.words("review.title"), blocks) if blocks else None


def _rows(context: Context) -> Iterator[Block]:
    say, every = context.words, context.rows
    order = every.standing_out(int(np.clip(every.notable.sum(), FEWEST, MOST)))
    rows, unusual = every.take(order), int(every.unusual.sum())
    # A large table keeps only so many of the rows that stand out.
    capped = unusual >= LEADERS and not context.analysis.view.whole
    yield Paragraph(
        say.sentences(
            say(
                "review.many" if capped else "review.some",
                count=say.count(unusual),
                noun=say.noun if unusual == 1 else say.nouns,
            )
            if unusual
            else say("review.none"),
            say("review.basis_main" if context.analysis.judge.main else "review.basis_full"),
            say("review.own_spread") if (context.analysis.judge.main or context.analysis.judge.full).spread else None,
            say("review.influential") if rows.influential.any() else None,
        )
    )
    yield _table(context, rows, int(every.notable.sum()))
    caption = say("review.figure", level=context.level)
    yield Figure(partial(draw_ranges, context, rows), caption, height=height_for(len(rows), 15))


def _table(context: Context, rows: Rows, notable: int) -> Table:
    say = context.words
    step = float(np.median(np.nan_to_num(rows.high - rows.low))) or 1.0

    def texts(values: np.ndarray) -> list[str]:
        return [numbers.rounded(value, step, 3) for value in values]

    ranges = [
        say("table.range", low=a, high=b) if a != numbers.ABSENT else a
        for a, b in zip(texts(rows.low), texts(rows.high), strict=True)
    ]
    status = [
        say("review.and").join(say(f"review.{key}") for key, flag in flags.items() if flag) or say("review.ordinary")
        for flags in (
            {"unusual": u, "weighty": i and not s, "alone": s}
            for u, i, s in zip(rows.unusual, rows.influential, rows.saturated, strict=True)
        )
    ]
    ids = [clip(row, LONGEST_ID) for row in rows.ids]
    cook = [numbers.fixed(value, 2) for value in rows.cook]
    body = zip(
        ids,
        texts(rows.actual),
        texts(rows.expected),
        ranges,
        texts(rows.actual - rows.expected),
        cook,
        status,
        strict=True,
    )
    keys = ("actual", "expected", "expected_range", "difference", "cook", "status")
    return Table(
        [say.noun.opening, *(say(f"table.{key}", level=context.level) for key in keys)],
        list(body),
        say("review.table", y=say.heading(context.response)),
        text_columns=(0, 6),
        marked=np.flatnonzero(rows.unusual).tolist(),
        note=say("review.cut", count=len(rows)) if notable > len(rows) else "",
    )


def _ratios(context: Context) -> Iterator[Block]:
    say, ratios = context.words, context.analysis.view.ratios
    if ratios and len(top := ratios.highest(FEWEST)):
        names = {"y": say.name(ratios.response), "per": say.name(ratios.per)}
        yield Heading(say("review.ratio_title", **names))
        columns = [numbers.as_typed(top[name]) for name in (ratios.response, ratios.per)]
        ids, values = [clip(row, LONGEST_ID) for row in row_ids(top)], [ratio_text(context, r) for r in ratios.of(top)]
        yield Table(
            [say.noun.opening, say.heading(ratios.response), say.heading(ratios.per), say("table.ratio")],
            list(zip(ids, *columns, values, strict=True)),
            say("review.ratio_table", overall=ratio_text(context, ratios.overall)),
            note=say("review.ratio_note", **names),
        )


def ratio_text(context: Context, ratio: float) -> str:
    """A percentage where the two columns share a unit."""
    ratios, say = context.analysis.view.ratios, context.words
    assert ratios
    if say.unit(ratios.response) == say.unit(ratios.per) and abs(ratios.overall) < (
        1.5 if say.unit(ratios.per) else 0.25
    ):
        return numbers.number(100 * ratio, 3) + "%"
    return numbers.number(ratio, 3)
