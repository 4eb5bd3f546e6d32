"""The data table, and what was left out of it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Block, Heading, Paragraph, Section, Table
from olsreport.reporting.left_out import accounting, column_reason, roles, rows_by_reason
from olsreport.reporting.words import LONGEST_ID, LONGEST_NAME, clip

EVERY_ROW_UP_TO, ROWS_THAT_MATTER, MAX_COLUMNS, MAX_REASONS = 100, 25, 6, 20


def data(context: Context) -> Section:
    say = context.words
    intro = Paragraph(say.sentences(roles(context), accounting(context)))
    return Section(say("data.title"), [intro, _table(context), *_left_out(context)])


def cell_texts(column: pl.Series) -> list[str]:
    if column.dtype == pl.String:
        return [clip(cell or numbers.ABSENT, LONGEST_ID) for cell in column]
    return numbers.as_typed(column.to_numpy())


def _table(context: Context) -> Table:
    say, analysis, rows = context.words, context.analysis, context.rows
    if analysis.view.n > EVERY_ROW_UP_TO:
        rows = rows.take(np.sort(rows.standing_out(ROWS_THAT_MATTER)))
    ranked = analysis.by_share(analysis.design.predictors)
    sources = list(dict.fromkeys(source for p in ranked for source in p.sources))
    names = [analysis.design.response.source, *(s for s in analysis.design.sources if s in sources[:MAX_COLUMNS])]
    step = analysis.full.fit.residual_sd or float(np.sqrt(analysis.full.fit.solution.ss_total / analysis.n))
    fitted = [[numbers.rounded(value, step, 3) for value in values] for values in (rows.fitted, rows.residual)]
    columns = [[clip(row, LONGEST_ID) for row in rows.ids], *(cell_texts(rows.cells[name]) for name in names), *fitted]
    response = analysis.design.response
    return Table(
        [say.noun.opening, *map(say.column_head, names), say("table.fitted"), say("table.residual")],
        list(zip(*columns, strict=True)),
        text_columns=[0, *(at + 1 for at, name in enumerate(names) if name in analysis.design.levels)],
        marked=np.flatnonzero(rows.unusual).tolist(),
        note=say.sentences(
            say("data.fitted", y=say.name(response.name)),
            say("data.rows_cut", shown=len(rows), count=analysis.view.n) if len(rows) < analysis.view.n else None,
            say("data.columns_cut", shown=MAX_COLUMNS, count=len(sources)) if len(sources) > MAX_COLUMNS else None,
        ),
    )


def _left_out(context: Context) -> Iterator[Block]:
    say, columns = context.words, context.analysis.columns_left_out
    rows = rows_by_reason(context, 30)
    if rows or columns:
        yield Heading(say("data.left_out"))
    if rows:
        body = [(reason, f"{count:,}", lines) for reason, count, lines in rows[:MAX_REASONS]]
        note = say.cut(len(body), len(rows))
        yield Table([say("table.reason"), say("table.rows"), say("table.lines")], body, text_columns=(0, 2), note=note)
    if columns:
        names: dict[str, list[str]] = {}
        for column in columns:
            names.setdefault(column_reason(context, column), []).append(
                clip(column.name, LONGEST_NAME) or say("left_out.unnamed")
            )
        listed = [(say.listing(these, 25), reason) for reason, these in names.items()][:MAX_REASONS]
        yield Table([say("table.columns"), say("table.reason")], listed, text_columns=(0, 1))
