"""Predictions for new rows."""

import numpy as np

from olsreport.analysis.rows import row_ids
from olsreport.reporting import numbers
from olsreport.reporting.context import Context
from olsreport.reporting.document import Paragraph, Section, Table
from olsreport.reporting.sections.data import cell_texts
from olsreport.reporting.words import LONGEST_ID, clip

MAX_ROWS, MAX_COLUMNS = 60, 2


def predictions(context: Context) -> Section | None:
    say, found = context.words, context.analysis.predictions
    if found is None:
        return None
    cells, count = found.cells.head(MAX_ROWS), len(found.cells)
    step = float(np.median(np.nan_to_num((found.high - found.low)[:MAX_ROWS])))

    def text(values: np.ndarray, row: int) -> str:
        return numbers.rounded(values[row], step, 3) if step else numbers.short(values[row], 8)

    def figures(row: int) -> list[str]:
        if np.isnan(found.value[row]):
            return [*[numbers.ABSENT] * 3, say("predictions.incomplete")]
        beyond = [say.name(name) for name, outside in found.outside.items() if outside[row]]
        return [
            text(found.value, row),
            say("table.range", low=text(found.mean_low, row), high=text(found.mean_high, row)),
            say("table.range", low=text(found.low, row), high=text(found.high, row)),
            say("predictions.outside", x=say.listing(beyond, 2)) if beyond else "",
        ]

    sources = context.analysis.design.sources
    sources = sources if len(sources) <= MAX_COLUMNS else ()
    inputs = [[clip(row, LONGEST_ID) for row in row_ids(cells)], *(cell_texts(cells[name]) for name in sources)]
    head = [say.noun.opening, *map(say.column_head, sources)]
    head += [say(f"predictions.{key}", level=context.level) for key in ("value", "mean", "single", "remark")]
    outside = int(found.extrapolated.sum())
    intro = say.sentences(
        say("predictions.intro", count=count),
        say("predictions.some_outside", count=outside) if outside else None,
        say("predictions.median") if context.analysis.design.response.log_base else None,
    )
    table = Table(
        head,
        [[*given, *figures(row)] for row, given in enumerate(zip(*inputs, strict=True))],
        say("predictions.table", y=say.heading(context.response)),
        text_columns=(0, len(head) - 1),
        marked=np.flatnonzero(found.extrapolated[:MAX_ROWS]).tolist(),
        note=say.cut(len(cells), count),
    )
    return Section(say("predictions.title"), [Paragraph(intro), table])
