"""The response per unit of a denominator, overall and at its highest."""

from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Self

import numpy as np
import polars as pl

from olsreport.analysis.design import Design
from olsreport.analysis.pieces import usable_pieces
from olsreport.analysis.scrutiny import Leaders
from olsreport.errors import InputError
from olsreport.stats.extended import Array
from olsreport.tables import Table


@dataclass(frozen=True)
class Ratios:
    """Over the rows in use whose denominator is above zero."""

    response: str
    per: str
    totals: Array  # of the response, the denominator and the rows
    leaders: Leaders

    @property
    def overall(self) -> float:
        return float(self.totals[0] / self.totals[1])

    @property
    def mean_denominator(self) -> float:
        return float(self.totals[1] / self.totals[2])

    def highest(self, count: int) -> pl.DataFrame:
        return self.leaders.cells[np.argsort(-self.leaders.scores[0], kind="stable")[:count]]

    def of(self, cells: pl.DataFrame) -> Array:
        per = cells[self.per].to_numpy()
        return cells[self.response].to_numpy() / np.where(per > 0, per, np.nan)

    def __add__(self, other: Self) -> "Ratios":
        return Ratios(self.response, self.per, self.totals + other.totals, self.leaders + other.leaders)


def sum_ratios(table: Table, design: Design, per: str) -> Ratios:
    return reduce(add, table.map(partial(_sum_chunk, design, per)))


def find_ratios(table: Table, design: Design) -> Ratios | None:
    if table.roles.per is None:
        return None
    ratios = sum_ratios(table, design, table.roles.per)
    if not ratios.totals[2]:
        raise InputError(
            f"No row has {ratios.per!r} above zero, so it cannot be the denominator. Choose another --per."
        )
    return ratios


def _sum_chunk(design: Design, per: str, chunk: pl.DataFrame) -> Ratios:
    cells = pl.concat([piece.cells for piece in usable_pieces(design, chunk)])
    cells = cells.filter(cells[per].is_finite() & (cells[per] > 0))
    above, below = cells[design.response.source].to_numpy(), cells[per].to_numpy()
    totals = np.array([above.sum(), below.sum(), len(cells)])
    return Ratios(design.response.source, per, totals, Leaders.among(cells, (above / below)[None]))
