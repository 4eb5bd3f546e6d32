"""What a report may show of a table: all of it, or one audience's part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from olsreport.analysis.design.predictors import Predictor
from olsreport.analysis.design.recipe import Design
from olsreport.analysis.model.expectations import Expectations
from olsreport.analysis.model.round_steps import RoundStep, round_steps
from olsreport.analysis.passes.moments import RowFacts
from olsreport.analysis.passes.ratios import RatioSums
from olsreport.analysis.passes.top_rows import TopRows
from olsreport.conclusions.rows import Rows
from olsreport.stats.extended import Array
from olsreport.stats.fitting import DesignRows
from olsreport.tables import POSITION, DataTable, RowLeftOut


@dataclass(frozen=True)
class Visible:
    table: DataTable
    n: int
    rows: Rows  # all n, or a sample and those that stand out
    matrix: np.ndarray  # their design
    left_out: tuple[RowLeftOut, ...]
    level_counts: dict[str, Counter[str]]  # of the levels that may be named
    ranges: dict[str, tuple[float, float]]
    steps: dict[str, RoundStep]
    ratios: RatioSums | None
    audience: str | None = None
    withheld_terms: frozenset[int] = frozenset()

    @classmethod
    def of(
        cls, table: DataTable, facts: RowFacts, kept: DesignRows, expectations: Expectations, ratios: RatioSums | None
    ) -> "Visible":
        sampled = facts.in_sample(kept.cells)
        return cls(
            table=table,
            n=facts.n,
            rows=expectations.assess(kept, sampled),
            matrix=kept.matrix,
            left_out=tuple(sorted((*table.rows_left_out, *facts.left_out), key=lambda row: row.line)),
            level_counts=facts.level_counts,
            ranges=facts.ranges,
            steps=round_steps(facts),
            ratios=ratios,
        )

    @property
    def whole(self) -> bool:
        """Whether `rows` holds them all."""
        return bool(self.rows.sampled.sum() == self.n)

    @cached_property
    def medians(self) -> dict[str, float]:
        """Of each column of numbers."""
        return self.rows.cells.select(pl.selectors.numeric().median()).row(0, named=True)

    def shows(self, predictor: Predictor) -> bool:
        return self.withheld_terms.isdisjoint(predictor.terms.tolist())

    def ids_at(self, positions: Sequence[int]) -> tuple[str, ...]:
        """Of those rows of the table that are visible."""
        if not positions:
            return ()
        rows = self.rows.take(np.flatnonzero(np.isin(self.rows.cells[POSITION].to_numpy(), positions)))
        ids = dict(zip(rows.cells[POSITION], rows.ids, strict=True))
        return tuple(ids[position] for position in positions if position in ids)


def with_top_rows(sample: pl.DataFrame, tops: Sequence[TopRows]) -> pl.DataFrame:
    """A sample and the rows that stand out, in the table's order."""
    return pl.concat([sample, *(top.cells for top in tops)]).unique(POSITION).sort(POSITION)


def kept_rows(design: Design, facts: RowFacts, tops: Sequence[TopRows], sample: Array | None = None) -> DesignRows:
    """The rows that stay in memory: all of them, or the sample and those that stand out. `sample` is its design."""
    if facts.whole and sample is not None:
        return DesignRows(sample, facts.sample.rechunk())
    cells = facts.sample if facts.whole else with_top_rows(facts.sample, tops)
    return DesignRows(design.matrix(cells), cells.rechunk())
