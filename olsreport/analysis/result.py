"""Everything that is known of a table, as numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from olsreport.analysis.checks import Checks
from olsreport.analysis.crosscheck import CrossCheck
from olsreport.analysis.design import Design, Predictor
from olsreport.analysis.pieces import usable_pieces
from olsreport.analysis.predictions import Predictions
from olsreport.analysis.ratios import Ratios
from olsreport.analysis.regression import Regression
from olsreport.analysis.rows import Judge, Rows
from olsreport.analysis.steps import Step
from olsreport.analysis.verdicts import JointTest, Verdict
from olsreport.parallel import Later
from olsreport.stats.extended import Array
from olsreport.stats.shapley import Shares
from olsreport.stats.solver import Moments
from olsreport.tables import ColumnLeftOut, RowLeftOut, Table


@dataclass(frozen=True)
class View:
    """The rows that a report may show: all of them, or one audience's."""

    table: Table
    n: int
    rows: Rows  # all n, or a sample and those that stand out
    sampled: np.ndarray  # which of `rows` belong to the sample
    left_out: tuple[RowLeftOut, ...]
    level_counts: dict[str, Counter[str]]  # of the levels that may be named
    ratios: Ratios | None
    audience: str | None = None

    @property
    def whole(self) -> bool:
        return bool(self.sampled.sum() == self.n)

    @property
    def left_out_count(self) -> int:
        return self.table.rows_read - self.n


@dataclass(frozen=True)
class Analysis:
    design: Design
    moments: Moments
    confidence: float
    full: Regression
    simple: tuple[Regression, ...]
    main: Regression | None  # of the established and inseparable predictors: what page 1 speaks of
    verdicts: tuple[Verdict, ...]
    inseparable: tuple[JointTest, ...]
    rest: JointTest  # of the predictors that pass no test
    shares: Shares
    checks: Checks
    steps: dict[str, Step]
    columns_left_out: tuple[ColumnLeftOut, ...]
    judge: Judge
    view: View
    predictions: Predictions | None
    crosscheck: Later[CrossCheck]

    @property
    def n(self) -> int:
        return self.moments.n

    @property
    def exact(self) -> bool:
        return self.full.fit.solution.exact

    @cached_property
    def correlation(self) -> Array:
        return self.moments.correlation()

    @cached_property
    def ranking(self) -> list[Regression]:
        """The simple regressions, the best first."""
        return sorted(self.simple, key=lambda model: -model.fit.r_squared)

    def alone(self, predictor: Predictor) -> Regression:
        return self.simple[self.design.predictors.index(predictor)]

    def verdict(self, predictor: Predictor) -> Verdict:
        return self.verdicts[self.design.predictors.index(predictor)]

    def share(self, predictor: Predictor) -> float:
        return float(self.shares.values[self.design.predictors.index(predictor)])

    def by_share(self, predictors: Iterable[Predictor]) -> list[Predictor]:
        """The most important first."""
        return sorted(predictors, key=lambda predictor: -self.share(predictor))

    def every_row(self) -> Iterator[Rows]:
        """All the rows of the view, piece by piece. A large table is read again."""
        if self.view.whole:
            yield self.view.rows
        else:
            for pieces in self.view.table.map(partial(_assess, self.judge)):
                yield from pieces


def _assess(judge: Judge, chunk: pl.DataFrame) -> list[Rows]:
    return [judge.assess(piece.cells, piece.matrix) for piece in usable_pieces(judge.design, chunk)]
