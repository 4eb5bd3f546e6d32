"""Sums for each entity or period, gathered a chunk at a time and added up in place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from olsreport.stats.extended import Array, Indices

WORTH_MERGING = 4  # rows for each key. With fewer, adding them up in the chunk would only do the work twice


class Sums(NamedTuple):
    """What one chunk adds to the totals of some keys. A key may occur more than once."""

    keys: Indices
    values: Sequence[Array] | Array  # values by keys

    @classmethod
    def by(cls, keys: Indices, values: Sequence[Array] | Array) -> "Sums":
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        if WORTH_MERGING * len(starts) <= len(keys):  # as when the table is sorted by them
            return cls(keys[starts], [np.add.reduceat(row, starts) for row in values])
        if WORTH_MERGING * keys.max() <= len(keys):
            return cls(np.arange(keys.max() + 1), np.array([np.bincount(keys, row) for row in values]))
        return cls(keys, values)

    def add_to(self, totals: Array) -> None:
        for total, values in zip(totals, self.values, strict=True):
            np.add.at(total, self.keys, values)


class Products(NamedTuple):
    """The terms' sums of products within each of some keys."""

    keys: Indices  # each once
    values: Array  # keys by terms by terms

    @classmethod
    def by(cls, keys: Indices, matrix: Array) -> "Products":
        observations = matrix.T[np.argsort(keys, kind="stable")]
        distinct, counts = np.unique(keys, return_counts=True)
        starts = np.cumsum(counts) - counts
        values = np.empty((len(distinct), len(matrix), len(matrix)))
        for count in np.unique(counts):  # keys with equally many rows are multiplied in one step
            alike = counts == count
            blocks = observations[starts[alike, None] + np.arange(count)]
            values[alike] = blocks.mT @ blocks
        return cls(distinct, values)

    def add_to(self, totals: Array) -> None:
        totals[self.keys] += self.values
