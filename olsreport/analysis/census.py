"""The first pass: fold every usable row into the moments, and account for the others."""

from collections import Counter
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Self

import numpy as np
import polars as pl

from olsreport.analysis.design import Design
from olsreport.analysis.pieces import Piece, usable_pieces
from olsreport.stats.extended import Extended, gram
from olsreport.tables import LINE, POSITION, RowLeftOut, Table

MAX_SAMPLE = 50_000
MAX_LISTED = 100_000  # rows left out beyond this many are counted, not listed


@dataclass(frozen=True)
class Census:
    gram: Extended
    sample: pl.DataFrame  # every usable row, or a seeded sample of them
    left_out: tuple[RowLeftOut, ...]
    level_counts: dict[str, Counter[str]]
    ranges: dict[str, tuple[float, float]]

    @property
    def n(self) -> int:
        return round(self.gram.high[0, 0])

    @property
    def whole(self) -> bool:
        return len(self.sample) == self.n

    def __add__(self, other: Self) -> "Census":
        ranges = {
            name: (min(a, other.ranges[name][0]), max(b, other.ranges[name][1])) for name, (a, b) in self.ranges.items()
        }
        return Census(
            self.gram + other.gram,
            self.sample.vstack(other.sample),
            self.left_out + other.left_out[: MAX_LISTED - len(self.left_out)],
            {name: counts + other.level_counts[name] for name, counts in self.level_counts.items()},
            ranges,
        )


def take_census(table: Table, design: Design) -> Census:
    terms = len(design.names)
    wanted = min(MAX_SAMPLE, max(10 * terms, 2_500_000 // terms))  # a wide sample is slow to cross-check
    census = reduce(add, table.map(partial(_count, design, wanted / max(table.rows_read, 1))))
    if len(census.sample) < min(wanted / 2, census.n) or (census.n <= wanted and not census.whole):
        census = reduce(add, table.map(partial(_count, design, wanted / census.n)))
    return census


def sampled(cells: pl.DataFrame, share: float) -> pl.DataFrame:
    """A sample that depends on each row's position alone, and so not on the chunks."""
    if share >= 1:
        return cells
    return cells[np.flatnonzero(scramble(cells[POSITION].to_numpy().astype(np.uint64)) < np.uint64(share * 2.0**64))]


def scramble(keys: np.ndarray) -> np.ndarray:
    """The SplitMix64 hash."""
    keys = keys * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def _count(design: Design, share: float, chunk: pl.DataFrame) -> Census:
    return reduce(add, (_count_piece(design, share, piece) for piece in usable_pieces(design, chunk, account=True)))


def _count_piece(design: Design, share: float, piece: Piece) -> Census:
    cells = piece.cells
    numbers = {name: cells[name].to_numpy() for name in {design.response.source, *design.sources} - {*design.levels}}
    return Census(
        gram(piece.matrix),
        sampled(cells, share),
        piece.left_out[:MAX_LISTED],
        {name: Counter(dict(cells[name].value_counts(name=LINE).iter_rows())) for name in design.levels},
        {name: (float(x.min(initial=np.inf)), float(x.max(initial=-np.inf))) for name, x in numbers.items()},
    )
