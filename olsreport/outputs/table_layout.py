"""Column widths that keep a table on the page. Fixed widths are also WeasyPrint's cheapest layout."""

import re
from typing import NamedTuple

from olsreport.reporting.document import Table
from olsreport.reporting.fonts import text_width

SIZE, SMALLEST = 8.2, 5.6  # points
PADDING = 1.2  # of the font size, for each cell
BOLD = 1.07
WRAPPED_TEXT = 8  # the narrowest that a column of long text may become, in font sizes


class Layout(NamedTuple):
    size: float
    widths: list[float]  # per cent
    least: float  # the width, in font sizes, below which a screen should scroll rather than squeeze


def lay_out(table: Table, width: float) -> Layout:
    """Numbers never wrap. Headings wrap first, then text, and only then does the type get smaller."""
    least, wanted = [], []
    for at in range(len(table.head or table.rows[0])):
        head = table.head[at] if table.head else ""
        cells = max((text_width(row[at], 1) for row in table.rows), default=0) * (BOLD if table.marked else 1)
        word = max(text_width(word, BOLD) for word in re.split(r"[\s（-]|(?<=[\u3400-\u9fff]{3})", head))
        line = max(text_width(line, BOLD) for line in head.split("\n"))
        heading = min(max(word, line / 7), WRAPPED_TEXT)
        least.append(PADDING + max(heading, min(cells, WRAPPED_TEXT) if at in table.text_columns else cells))
        wanted.append(max(least[-1], PADDING + cells, PADDING + min(line, 2 * WRAPPED_TEXT)))
    size = max(SMALLEST, min(SIZE, width / sum(least)))
    spare, lacking = max(width / size - sum(least), 0), [w - n for w, n in zip(wanted, least, strict=True)]
    # Columns that lack little are served first, so that one long text does not make all the others wrap.
    widths = list(least)
    for rank, at in enumerate(sorted(range(len(least)), key=lambda at: lacking[at])):
        extra = min(lacking[at], spare / (len(least) - rank))
        widths[at] += extra
        spare -= extra
    widths = [w + spare / len(widths) for w in widths]
    return Layout(round(size, 1), [round(100 * w / sum(widths), 2) for w in widths], round(sum(least), 1))
