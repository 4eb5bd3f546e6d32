"""Rows judged against the models: what was expected of each, and which are unusual or influential."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from olsreport.analysis.design import Design
from olsreport.analysis.scrutiny import LEADERS
from olsreport.stats.deletion import precise_deleted_sd
from olsreport.stats.distributions import t_quantile
from olsreport.stats.extended import Array, Indices
from olsreport.stats.residuals import Residuals
from olsreport.stats.solver import Moments, Solution
from olsreport.stats.spread import Spread
from olsreport.tables import ID, POSITION

UNUSUAL_P = 0.05  # after Bonferroni's correction for the number of rows
INFLUENTIAL_COOK = 1.0


@dataclass(frozen=True)
class Rows:
    cells: pl.DataFrame
    # Under the full model, on its scale.
    response: Array
    fitted: Array
    residual: Array
    leverage: Array
    studentised: Array
    cook: Array
    # What the other rows suggest, in the response's own units where a transform can be undone.
    actual: Array
    expected: Array
    low: Array
    high: Array
    surprise: Array  # above 1 is unusual

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def unusual(self) -> NDArray[np.bool_]:
        return self.surprise > 1

    @property
    def saturated(self) -> NDArray[np.bool_]:
        return self.leverage == 1

    @property
    def influential(self) -> NDArray[np.bool_]:
        return (self.cook > INFLUENTIAL_COOK) | self.saturated

    @property
    def notable(self) -> NDArray[np.bool_]:
        return self.unusual | self.influential

    @cached_property
    def ids(self) -> list[str]:
        return row_ids(self.cells)

    def take(self, which: Indices) -> "Rows":
        return Rows(*(getattr(self, field.name)[which] for field in fields(self)))

    def standing_out(self, count: int) -> Indices:
        """Unusual rows first, then influential ones, then the rest; each by how far it is from what was expected."""
        return np.lexsort((-self.surprise, ~self.notable, ~self.unusual))[:count]

    def to_review(self) -> "Rows":
        return self.take(self.standing_out(min(LEADERS, int(self.unusual.sum()))))


def row_ids(cells: pl.DataFrame) -> list[str]:
    return id_column(cells).to_list()


def id_column(cells: pl.DataFrame) -> pl.Series:
    """Each row's identifier, or its position where it has none."""
    positions = cells[POSITION].cast(pl.String)
    return cells[ID].cast(pl.String).fill_null(positions) if ID in cells else positions


class Expectation(NamedTuple):
    value: Array
    margin: Array
    surprise: Array


@dataclass(frozen=True)
class Yardstick:
    """A model to hold rows against, with the spread at each size where that is unequal."""

    moments: Moments
    solution: Solution
    spread: Spread | None

    def expect(self, rows: Residuals, matrix: Array, confidence: float) -> Expectation:
        sd = self.spread.around_fit(rows) if self.spread else precise_deleted_sd(self.moments, rows, matrix)
        df = min(self.solution.df_residual - 1, self.spread.df if self.spread else np.inf)
        return Expectation(
            matrix[-1] + self.solution.response_origin - rows.deleted,
            t_quantile(1 - confidence, df) * sd / np.sqrt(rows.freedom),
            np.nan_to_num(abs(rows.studentised(sd)) / t_quantile(UNUSUAL_P / self.solution.n, df)),
        )


@dataclass(frozen=True)
class Judge:
    design: Design
    full: Yardstick
    main: Yardstick | None  # page 1's model, where it is not the full one
    confidence: float

    def assess(self, cells: pl.DataFrame, matrix: Array) -> Rows:
        full = Residuals.of(self.full.solution, matrix)
        response = matrix[-1] + self.full.solution.response_origin
        value, margin, surprise = self.full.expect(full, matrix, self.confidence)
        if self.main:
            main = self.main.expect(Residuals.of(self.main.solution, matrix), matrix, self.confidence)
            # A row that only the full model finds unusual is shown against that model, or the reader would see nothing.
            only_full = (surprise > 1) & ~(abs(response - main.value) > main.margin)
            value, margin = np.where(only_full, value, main.value), np.where(only_full, margin, main.margin)
            surprise = np.maximum(surprise, main.surprise)
        target = self.design.response
        return Rows(
            cells=cells,
            response=response,
            fitted=response - full.residual,
            residual=full.residual,
            leverage=np.where(np.isnan(full.freedom), 1.0, full.leverage),
            studentised=full.studentised(precise_deleted_sd(self.full.moments, full, matrix)),
            cook=full.cook,
            actual=cells[target.source].to_numpy() if target.restorable else response,
            expected=target.restore(value),
            low=target.restore(value - margin),
            high=target.restore(value + margin),
            surprise=surprise,
        )
