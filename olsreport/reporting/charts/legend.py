"""A legend above the plot, in as many columns as fit. matplotlib's own would be a fifth of all the charts' time."""

import re
from collections.abc import Sequence
from typing import Literal

from matplotlib.colors import to_hex, to_rgba

from olsreport.reporting.charts.drawing import DOT_LENGTH, Label, Shape
from olsreport.reporting.charts.style import DASHES, GREY, LINE_HEIGHT, TEXT, tint
from olsreport.reporting.clean_text import clean_text
from olsreport.reporting.fonts import shorten, text_width

Sample = Literal["point", "line", "dashes", "area"]
Entry = tuple[Sample, str, str]  # the sample, its colour and its text

SAMPLE_LENGTH, SAMPLE_GAP, COLUMN_GAP, ROW_GAP = 11.0, 4.0, 11.0, 3.5  # points
BASELINE, MIDDLE, MARGIN = 8.0, 5.4, 4.0  # points below a row's top: its text and its sample. And below the last row
WORDS = re.compile(r"[\u3400-\u9fff][，。、；：）]*|[^\s\u3400-\u9fff]+\s*|\s+")  # Chinese may break at any character


def legend_marks(entries: Sequence[Entry], width: float, top: float) -> tuple[list[Shape | Label], float]:
    """A legend that starts `top` points below the chart's top, and the height that it takes."""
    texts = [_wrapped(text, width - SAMPLE_LENGTH - SAMPLE_GAP) for _, _, text in entries]
    columns = len(entries)
    while columns > 1 and sum(_column_widths(texts, columns)) - COLUMN_GAP > width:
        columns -= 1
    widths = _column_widths(texts, columns)

    marks: list[Shape | Label] = []
    y = top
    for first in range(0, len(entries), columns):
        row, x = slice(first, first + columns), 0.0
        for (sample, colour, _), lines, column_width in zip(entries[row], texts[row], widths, strict=False):
            marks.append(_sample(sample, tint(to_hex(colour), to_rgba(colour)[3]), round(x, 2), round(y + MIDDLE, 2)))
            for number, line in enumerate(lines):
                place = round(x + SAMPLE_LENGTH + SAMPLE_GAP, 2), y + BASELINE + number * LINE_HEIGHT
                marks.append(Label(*place, line, TEXT, GREY, bold=False))
            x += column_width
        y += TEXT + ROW_GAP + (max(map(len, texts[row])) - 1) * LINE_HEIGHT
    return marks, y - top + MARGIN


def _sample(sample: Sample, colour: str, x: float, y: float) -> Shape:
    if sample == "point":
        middle = x + SAMPLE_LENGTH / 2
        return Shape([(middle, y, True), (middle + DOT_LENGTH, y, False)], colour, 4.5, round_ends=True)
    stroke = [(x, y, True), (x + SAMPLE_LENGTH, y, False)]
    if sample == "area":
        return Shape(stroke, colour, 7)
    return Shape(stroke, colour, 1.2, dashes=DASHES if sample == "dashes" else ())


def _column_widths(texts: Sequence[list[str]], columns: int) -> list[float]:
    """Each with the gap after it."""
    widths = []
    for column in range(columns):
        longest = max(text_width(line, TEXT) for lines in texts[column::columns] for line in lines)
        widths.append(SAMPLE_LENGTH + SAMPLE_GAP + longest + COLUMN_GAP)
    return widths


def _wrapped(text: str, width: float) -> list[str]:
    lines = [""]
    for word in WORDS.findall(" ".join(clean_text(text).split())):
        if lines[-1] and text_width(lines[-1] + word.rstrip(), TEXT) > width:
            lines.append("")
        lines[-1] += word
    return [shorten(line.rstrip(), TEXT, width) for line in lines]
