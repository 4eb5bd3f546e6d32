"""The second pass: HC3 sums, the sums behind the checks, and the few rows that stand out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Self

import numpy as np
import polars as pl

from olsreport.analysis.design import Design
from olsreport.analysis.pieces import Piece, usable_pieces
from olsreport.stats.checks import CheckSums
from olsreport.stats.extended import Array, Indices, batches
from olsreport.stats.residuals import Residuals, Sandwich
from olsreport.stats.solver import Solution
from olsreport.stats.spread import Spread
from olsreport.tables import Table

LEADERS = 100  # rows kept for each way of standing out


@dataclass(frozen=True)
class Leaders:
    """The rows that score highest on any of several scores."""

    cells: pl.DataFrame
    scores: Array  # one row for each score

    @classmethod
    def among(cls, cells: pl.DataFrame, scores: Array) -> Self:
        if len(cells) <= LEADERS:
            return cls(cells, scores)
        # The leaders of every 16th row set a bar that spares the sorting of most others. NaN passes it.
        few = scores[:, :: max(1, min(16, len(cells) // LEADERS))]
        near = np.flatnonzero(~(scores < np.partition(few, -LEADERS, axis=1)[:, [-LEADERS]]).all(axis=0))
        best: Indices = near[np.unique(np.argpartition(scores[:, near], -LEADERS, axis=1)[:, -LEADERS:])]
        return cls(cells[best], scores[:, best])

    def __add__(self, other: Self) -> "Leaders":
        return Leaders.among(self.cells.vstack(other.cells), np.hstack([self.scores, other.scores]))


@dataclass(frozen=True)
class Scrutiny:
    sandwiches: tuple[Sandwich, ...]  # of the model, then of each of the others
    sums: CheckSums
    leaders: Leaders

    def __add__(self, other: Self) -> "Scrutiny":
        sandwiches = tuple(map(add, self.sandwiches, other.sandwiches))
        return Scrutiny(sandwiches, self.sums + other.sums, self.leaders + other.leaders)


def scrutinise(
    table: Table, design: Design, model: Solution, spread: Spread | None, others: Sequence[Solution] = ()
) -> Scrutiny:
    """Look at every row under one model, and get the HC3 sums of other models on the way."""
    return reduce(add, table.map(partial(_scrutinise_chunk, design, model, spread, others)))


def _scrutinise_chunk(
    design: Design, model: Solution, spread: Spread | None, others: Sequence[Solution], chunk: pl.DataFrame
) -> Scrutiny:
    return reduce(add, (_scrutinise_piece(model, spread, others, piece) for piece in usable_pieces(design, chunk)))


def _scrutinise_piece(model: Solution, spread: Spread | None, others: Sequence[Solution], piece: Piece) -> Scrutiny:
    sandwiches, sums, scores = [], [], []
    for batch in batches(piece.matrix):
        rows = Residuals.of(model, batch)
        sandwiches.append([rows.sandwich(), *(Residuals.of(other, batch).sandwich() for other in others)])
        sums.append(CheckSums.of(rows))
        scores.append(_scores(rows, spread))
    everyone = tuple(reduce(add, parts) for parts in zip(*sandwiches, strict=True))
    return Scrutiny(everyone, reduce(add, sums), Leaders.among(piece.cells, np.hstack(scores)))


def _scores(rows: Residuals, spread: Spread | None) -> Array:
    """In the order of the studentised residual, the same against the row's own spread, and Cook's distance."""
    if rows.solution.exact:
        return rows.leverage[None]
    surprise = rows.residual * rows.deleted
    scores = [surprise, rows.deleted**2 * rows.leverage]  # NaN, which is leverage 1, sorts highest
    if spread:
        scores.append(surprise / spread.at(rows.coordinates) ** 2)
    return np.array(scores)
