"""The last guard: a row or a block that is unlike all the others in every column is never fitted in silence.

Size alone proves nothing, since one large branch is data. Each rule needs a second sign that the rows are no cases.
"""

import re
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import polars as pl

from olsreport.errors import InputError
from olsreport.tables import cells
from olsreport.tables.cleaning.second_table import second_table
from olsreport.tables.cleaning.sums import Floats, is_exact
from olsreport.tables.columns.number_style import NumberStyle
from olsreport.tables.columns.scan import Scan
from olsreport.tables.columns.spellings import looks_like_period
from olsreport.tables.header.row import is_year
from olsreport.tables.table import LINE

_FEWEST_ROWS, _MOST_ROWS = 8, 20_000
_NEAR_SUM = (0.99, 1.05)  # a published total also counts cases that are not shown
_FAR = 2  # times the largest of the other values
_YEARS_APART = 10
_FEWEST_TERMS = 3
_LABEL = "\x1flabel"


@np.errstate(all="ignore")
def check_strangers(scan: Scan, style: NumberStyle, real: Collection[str]) -> None:
    """Refuse the first such row or block, unless its label or its line is among those said to be `real`."""
    marks = {key: style.likely_mark(profile) for key, profile in scan.profiles.items() if profile.numeric}
    marks = {key: mark for key, mark in marks.items() if not scan.profiles[key].constant}
    if not marks or not _FEWEST_ROWS <= scan.rows <= _MOST_ROWS:
        return
    first = next(key for key in scan.keys.values() if not scan.profiles[key].nested)
    frame = pl.concat(scan.map(partial(_numbers, marks, first)))
    lines, labels = frame[LINE].to_numpy(), frame[_LABEL].to_list()
    values = frame.select(list(marks)).to_numpy()
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)

    def name(row: int) -> str:
        return labels[row] if labels[row] and first not in marks else str(lines[row])

    if scan.source.laid_out:
        for row, evidence in (*_years_among_months(labels), *_blocks_apart(values, lines)):
            if name(row) not in real:
                raise second_table(lines[row], evidence, name(row))
    for row, evidence in (*_rows_of_years(values), *_likely_sums(values, labels)):
        if name(row) not in real:
            place = f"Line {lines[row]}" if scan.source.laid_out else f"Row {lines[row]}"
            raise InputError(
                f"{place} is unlike all the others: {evidence}. Delete it, or label it Total if it is one. "
                f"If it is a case like the rest, pass --real {name(row)!r}."
            )


def _numbers(marks: dict[str, str], label: str, chunk: pl.LazyFrame) -> pl.DataFrame:
    frame = chunk.collect()
    numbers = [cells.as_numbers(frame[key], mark).alias(key) for key, mark in marks.items()]
    return pl.DataFrame([frame[LINE], cells.text_of(frame[label]).alias(_LABEL), *numbers])


def _years_among_months(labels: list[str | None]) -> Iterator[tuple[int, str]]:
    """The first row that is labelled with a year, where all the other labels are months or days."""
    years = [row for row, label in enumerate(labels) if label and is_year(label.removesuffix("年"))]
    if not years or 2 * len(years) > len(labels):
        return
    others = {label for label in labels if label} - {labels[row] for row in years}
    if others and all(map(_is_part_of_year, others)):
        yield years[0], f"{labels[years[0]]!r} is a year, among shorter periods such as {min(others)!r}"


def _is_part_of_year(label: str) -> bool:
    if label.isdecimal():
        return bool(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])(\d\d)?", label))
    return not re.fullmatch(r"\d+\.\d+", label) and looks_like_period(label)


def _blocks_apart(values: Floats, lines: np.ndarray) -> Iterator[tuple[int, str]]:
    """The last rows, if a blank line or a heading sets them off and no column's values come near those above."""
    if values.shape[1] < 2:
        return
    starts = np.flatnonzero(np.diff(lines) > 1) + 1
    starts = starts[(2 * starts >= len(lines)) & (starts < len(lines) - 1)]
    if not len(starts):
        return
    low, high = (extreme.accumulate(values)[starts - 1] for extreme in (np.fmin, np.fmax))
    low_below, high_below = (extreme.accumulate(values[::-1])[::-1][starts] for extreme in (np.fmin, np.fmax))
    is_far = (
        (low_below - high > high - low)
        | (low - high_below > high - low)
        | ((high_below > 0) & (_FAR**2 * high_below < low))
    )
    for start in starts[is_far.all(axis=1)][:1]:
        yield int(start), "it is set off from the rows above, and far from them in every column"


def _rows_of_years(values: Floats) -> Iterator[tuple[int, str]]:
    """Rows that hold nothing but years, in several columns that have nothing like a year on other rows."""
    is_year_cell = (values >= 1900) & (values < 2100)
    if not (is_year_cell | np.isnan(values)).all(axis=1).any():
        return
    is_year_cell &= values % 1 == 0
    spread = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    only_years = (is_year_cell | np.isnan(values)).all(axis=1) & (is_year_cell.sum(axis=1) > 1)
    only_years &= spread <= _YEARS_APART * values.shape[1]
    others = values[~only_years]
    if len(others) < _FEWEST_ROWS - 1 or 4 * only_years.sum() > len(values):
        return
    has_no_years = ~((others > 1700) & (others < 2300)).any(axis=0)
    for row in np.flatnonzero(only_years & ((is_year_cell & has_no_years).sum(axis=1) > 1)):
        yield int(row), "it holds only years, as a header does"


def _likely_sums(values: Floats, labels: list[str | None]) -> Iterator[tuple[int, str]]:
    """The row that is the largest in most columns, if it adds up other rows or is alone in having no label."""
    sizes = np.nan_to_num(values)
    row = int(np.bincount(sizes.argmax(axis=0)).argmax())
    own, others = sizes[row], np.delete(sizes, row, axis=0)
    needed = max(2, np.count_nonzero(own) / 2)
    is_largest = (own > others.max(axis=0)) & (np.count_nonzero(others, axis=0) >= _FEWEST_ROWS - 1)
    if is_largest.sum() < needed:
        return
    total = others.sum(axis=0)
    is_far = is_largest & (own > _FAR * others.max(axis=0))
    is_near_sum = (own >= _NEAR_SUM[0] * total) & (own <= _NEAR_SUM[1] * total)
    if is_far.sum() >= needed and is_near_sum[is_far].all():
        yield row, "it is about the sum of the other rows"
    if is_far.sum() >= needed and labels[row] is None and labels.count(None) == 1:
        yield row, "it has no label, and is far larger"
    for side, block in (("above", sizes[:row][::-1]), ("below", sizes[row + 1 :])):
        agrees = is_exact(own, block.cumsum(axis=0)[_FEWEST_TERMS - 1 :]) & is_largest & (own > 20)
        for extra in np.flatnonzero(agrees.sum(axis=1) >= needed)[:1]:
            yield row, f"it is the sum of the {extra + _FEWEST_TERMS} rows {side} it"
