"""What a section is given. Built-in sections and plugins get the same."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from olsreport.analysis.design import Predictor
from olsreport.analysis.findings import Finding, find
from olsreport.analysis.history import Changes
from olsreport.analysis.regression import Term
from olsreport.analysis.result import Analysis
from olsreport.analysis.rows import Rows
from olsreport.reporting.catalogue import Phrase
from olsreport.reporting.words import Words
from olsreport.spec import Look


@dataclass(frozen=True)
class Context:
    """In an audience's report, everything about rows is about that audience's rows alone."""

    analysis: Analysis
    look: Look
    group: str | None = None  # with --by, the value that this report is for
    period: str | None = None
    changes: Changes | None = None

    @cached_property
    def words(self) -> Words:
        return Words(self.analysis, self.look)

    @property
    def language(self) -> str:
        return self.words.language

    @cached_property
    def findings(self) -> list[Finding]:
        return find(self.analysis)

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.analysis.full.terms

    @property
    def response(self) -> str:
        """The column of `data` that `actual` and `expected` are in the units of, or else the transformed response."""
        target = self.analysis.design.response
        return target.source if target.restorable else target.name

    @property
    def y(self) -> Phrase:
        return self.words.name(self.response)

    @property
    def level(self) -> str:
        return f"{100 * self.analysis.confidence:.10g}%"

    @property
    def data(self) -> pl.DataFrame:
        """The columns in use, for the same rows as `rows`."""
        return self.analysis.view.rows.cells[list(self.analysis.view.table.columns)]

    @property
    def rows(self) -> Rows:
        """Every row or, in a large table, a sample and those that stand out."""
        return self.analysis.view.rows

    @property
    def sample(self) -> Rows:
        """Every row or, in a large table, the random sample alone: the rows to take averages over."""
        return self.rows.take(np.flatnonzero(self.analysis.view.sampled))

    def baseline(self, predictor: Predictor) -> str | None:
        """The level that a category's coefficients are measured from, where it has one that may be named."""
        source = predictor.sources[0]
        if predictor.kind != "category" or len(predictor.columns) == len(self.analysis.design.levels[source]):
            return None
        level = self.analysis.design.levels[source][0]
        return level if level in self.analysis.view.level_counts[source] else None

    def found(self, code: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.code == code]
