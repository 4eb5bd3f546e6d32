"""The typical miss by size band: whether the model is as good for small rows as for large ones."""

import numpy as np

from olsreport.sections import Chart, Context, Figure, Paragraph, Section, Table, numbers

FEWEST_IN_A_BAND = 3
WORDS = {
    "en": {
        "title": "Typical miss by size",
        "intro": "{rows} are put in three bands by expected value. "
        "In each band, half of them are within the typical miss of what the others suggest.",
        "bands": ["Small", "Medium", "Large"],
        "head": ["Band", "Count", "Expected from", "Expected to", "Typical miss"],
        "figure": "The typical miss runs from {least} to {most}.",
    },
    "zh": {
        "title": "不同规模的典型偏差",
        "intro": "按预期值将{rows}分为三档。每档中有一半的实际值与预期值之差不超过典型偏差。",
        "bands": ["小", "中", "大"],
        "head": ["档位", "数量", "预期值下限", "预期值上限", "典型偏差"],
        "figure": "典型偏差最小为 {least}，最大为 {most}。",
    },
}


def typical_miss(context: Context) -> Section | None:
    rows, words = context.sample, WORDS[context.language]
    # A row that the model fits by itself has no expected value.
    known = np.flatnonzero(np.isfinite(rows.expected))
    bands = np.array_split(known[np.argsort(rows.expected[known], kind="stable")], 3)
    if len(bands[-1]) < FEWEST_IN_A_BAND:
        return None

    misses = [float(np.median(abs(rows.actual - rows.expected)[band])) for band in bands]
    shown = numbers.aligned(misses, 3)
    cells = [
        [name, f"{len(band):,}", *(numbers.number(value, 3) for value in rows.expected[band[[0, -1]]]), miss]
        for name, band, miss in zip(words["bands"], bands, shown, strict=True)
    ]
    response = context.words.heading(context.response)

    def draw(chart: Chart) -> None:
        chart.rows(words["bands"], [0, *misses], response)
        chart.segments(0, range(3), misses, range(3), chart.accent, 12)

    caption = words["figure"].format(least=shown[np.argmin(misses)], most=shown[np.argmax(misses)])
    intro = words["intro"].format(rows=context.words.nouns.opening)
    return Section(
        words["title"], [Paragraph(intro), Table(words["head"], cells, response), Figure(draw, caption, height=100)]
    )
