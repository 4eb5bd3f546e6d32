"""Arithmetic on rows: whether one is the sum or the mean of others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_MOST_DECIMALS = 9
_LONGEST_BLOCK = 300  # rows under one unlabelled subtotal
_PRECISION_SAMPLE = 1000  # segments that show how many decimals a column has
_ROUNDING_SPREAD = 0.75  # of the last decimal place, for each square root of the values added
_MOST_ROUNDING = 0.01  # as a share of the total
_MEAN_TOLERANCE = 0.02
_MOST_MEAN_DECIMALS = 5
_FEWEST_UNITS = 10  # of the last decimal place; a smaller total agrees by chance too often
_MOST_CHANCE = 2e-4
_FEWEST_TERMS = 3  # in a sum that counts as evidence
_FEWEST_TERMS_ALONE = 5  # in a sum that is the only evidence
_FEWEST_ROWS_WITH_MEAN = 6
_FEWEST_ROWS_WITH_SUBTOTALS = 7


@dataclass(frozen=True)
class Segments:
    """A table's numbers, shortened: each row in question is a segment alone, and the rows between are summed."""

    lines: NDArray[np.int64]  # where each segment starts
    alone: Mask  # whether it is one row in question
    sums: Floats  # segments by columns
    counts: NDArray[np.floating]  # the cells that went into each sum; in half the space if each is 0 or 1

    @classmethod
    def of(cls, lines: NDArray[np.int64], values: Floats, alone: Mask) -> "Segments":
        starts = np.flatnonzero(alone | np.r_[True, alone[:-1]])
        present = np.isfinite(values)
        sums = values if present.all() else np.where(present, values, 0)
        if alone.all():
            return cls(lines, alone, sums, present.astype(np.float32))
        sums, counts = np.add.reduceat(sums, starts), np.add.reduceat(present, starts, dtype=float)
        return cls(lines[starts], alone[starts], sums, counts)

    @classmethod
    def joined(cls, chunks: list["Segments"]) -> "Segments":
        return cls(
            lines=np.concatenate([chunk.lines for chunk in chunks]),
            alone=np.concatenate([chunk.alone for chunk in chunks]),
            sums=np.concatenate([chunk.sums for chunk in chunks]),
            counts=np.concatenate([chunk.counts for chunk in chunks]),
        )

    @cached_property
    def precision(self) -> Floats:
        """The last decimal place that each column is written to."""
        values = self.sums[:_PRECISION_SAMPLE]
        precision = np.full(values.shape[1], 10.0**-_MOST_DECIMALS)
        for decimals in range(_MOST_DECIMALS, -1, -1):
            is_round = np.isclose(values, values.round(decimals), rtol=1e-12, atol=0).all(axis=0)
            precision[is_round] = 10.0**-decimals
        return precision

    def is_sum(self, values: Floats, sums: Floats, counts: Floats, slack: float = 0.0) -> Mask:
        """By column, whether a value is the sum. Published totals were often added before their terms were rounded."""
        sizes = np.abs(values)
        rounding = np.minimum(self.precision * np.sqrt(counts + 1) * _ROUNDING_SPREAD, _MOST_ROUNDING * sizes)
        tolerance = np.maximum(rounding, slack * sizes)
        return (np.abs(values - sums) <= tolerance) & (values != 0)

    def is_large(self, values: Floats) -> Mask:
        """By column, whether a value has enough digits that agreeing with a sum means something."""
        return values >= _FEWEST_UNITS * self.precision


def is_mean(values: Floats, sums: Floats, counts: Floats) -> Mask:
    """By column, whether a value is the mean, exactly or rounded to some decimal place."""
    means = sums / np.maximum(counts, 1)
    close = np.abs(values - means) <= _MEAN_TOLERANCE * np.abs(values)
    agrees = np.isclose(values, means, atol=0)
    for decimals in range(_MOST_MEAN_DECIMALS + 1):
        agrees |= np.isclose(values, means.round(decimals), rtol=1e-6, atol=0)
    return close & agrees & (values != 0) & (counts > 1)


def is_exact(values: Floats, sums: Floats) -> Mask:
    return np.isclose(values, sums, rtol=1e-9, atol=0) & (values != 0)


def count_rows(segments: Segments, data: Mask) -> Mask:
    """The rows, such as N, that stand beside a summary and hold the number of values in each of several columns."""
    beside = np.r_[False, ~data[:-1]] | np.r_[~data[1:], False]
    others = segments.counts[data].sum(axis=0) - 1
    is_count = ((segments.sums == others) | (segments.counts == 0)).all(axis=1)
    return data & beside & segments.alone & is_count & (segments.counts.sum(axis=1) > 1)


def unlabelled_total(segments: Segments, data: Mask, layers: int = 1) -> int | None:
    """The segment that is the sum of all the other `data`, beyond what chance would give.

    With subtotals among them, the others hold each amount once for each of their `layers`.
    """
    among = data[:, None]
    whole, whole_counts = segments.sums.sum(axis=0, where=among), segments.counts.sum(axis=0, where=among)
    # A column of a few small counts, such as a dummy with two ones, proves nothing.
    non_zero = segments.counts.sum(axis=0, where=among & (segments.sums != 0))

    # Only a row that holds a large part of a third of its columns is worth a closer look.
    least = np.abs(whole) / (layers + 1) / (1 + 2 * _MOST_ROUNDING)
    large = ((segments.sums >= least) | (segments.sums <= -least)).sum(axis=1)
    rows = np.flatnonzero(data & segments.alone & (3 * large >= segments.counts.sum(axis=1)))
    values, counts = segments.sums[rows], segments.counts[rows]
    others = (whole - values) / layers
    other_counts = (whole_counts - counts) / layers**2
    informative = (other_counts >= _FEWEST_TERMS) & segments.is_large(np.abs(values)) & (non_zero >= _FEWEST_TERMS)

    # Each of these counts a segment's columns.
    exact = (is_exact(values, others) & informative).sum(axis=1)
    close = (segments.is_sum(values, others, other_counts) & informative).sum(axis=1)
    filled = counts.sum(axis=1)
    several_agree = (close >= 3) | ((exact >= 1) & (close >= 2))
    all_are_exact = (exact == filled) & (other_counts.max(axis=1) >= _FEWEST_TERMS_ALONE)
    a_third_agree = (close > 0) & (3 * close >= filled)
    found = rows[(several_agree | all_are_exact) & a_third_agree]
    return int(found[0]) if len(found) else None


def layer_of_subtotals(segments: Segments, data: Mask) -> NDArray[np.intp]:
    """The first or last few rows of `data`, if they add up to half or a third of most columns, as regions do."""
    rows = np.flatnonzero(data)
    if not segments.alone.all() or len(rows) < _FEWEST_ROWS_WITH_SUBTOTALS:
        return rows[:0]
    whole, counts = segments.sums[rows].sum(axis=0), segments.counts[rows].sum(axis=0)
    columns_needed = max(min(2, len(whole)), len(whole) / 2)
    for parts in (2, 3):
        for order in (rows, rows[::-1]):
            # So few that they are plainly larger: in a balanced experiment, half the rows are half of each column.
            running = segments.sums[order[: min(int(len(rows) / (1.5 * parts)), _LONGEST_BLOCK)]].cumsum(axis=0)
            rest = (whole - running) / (parts - 1)
            agrees = segments.is_sum(running, rest, counts)
            # A running sum must pass half somewhere, and lands near it by chance if its steps are small.
            steps = np.abs(np.diff(running, axis=0, prepend=0))
            chances = np.where(agrees, np.minimum((2 * np.abs(running - rest) + segments.precision) / steps, 1), 1)
            is_layer = (agrees.sum(axis=1) >= columns_needed) & (chances.prod(axis=1) < _MOST_CHANCE)
            if len(found := np.flatnonzero(is_layer[1:])):
                return np.sort(order[: found[0] + 2])
    return rows[:0]


def closing_mean(segments: Segments, data: Mask) -> int | None:
    """The last segment of `data`, if it is the mean of the others in each of several columns."""
    rows = np.flatnonzero(data)
    if len(rows) < _FEWEST_ROWS_WITH_MEAN or not segments.alone[rows[-1]]:
        return None
    last, others = rows[-1], rows[:-1]
    agreeing = is_mean(segments.sums[last], segments.sums[others].sum(axis=0), segments.counts[others].sum(axis=0))
    return int(last) if agreeing.sum() >= max(2, segments.counts[last].sum()) else None


def unlabelled_subtotal(segments: Segments, data: Mask) -> int | None:
    """The first of several rows that each sum the block above, or each the block below, and cover the table."""
    rows = np.flatnonzero(data)
    if not segments.alone.all() or len(rows) < _FEWEST_ROWS_WITH_SUBTOTALS:
        return None
    for order in (rows, rows[::-1]):
        for start in (0, 1):  # a grand total may come first
            found = _subtotal_places(segments, order[start:])
            if len(found) > 1:
                return int(order[start:][found].min())
    return None


def _subtotal_places(segments: Segments, rows: NDArray[np.intp]) -> list[int]:
    """The places in `rows` of the subtotals, if the rows are all blocks that each end in one."""
    values = segments.sums[rows]
    columns_needed = max(2, values.shape[1] / 2)
    places, start = [], 0
    while start < len(values) - 1:
        block = values[start : start + _LONGEST_BLOCK]
        candidates = block[2:]  # a subtotal has at least two rows above it
        sums_above = block.cumsum(axis=0)[1:-1]
        agrees = is_exact(candidates, sums_above) & segments.is_large(np.abs(candidates))
        found = np.flatnonzero(agrees.sum(axis=1) >= columns_needed)
        if not len(found):
            return []
        places.append(start + 2 + int(found[0]))
        start = places[-1] + 1
    return places
