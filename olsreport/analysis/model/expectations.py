"""What the other rows suggest for each row, and which rows are unusual or influential."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from olsreport.analysis.design.recipe import Design
from olsreport.analysis.rules.masking import Yardstick
from olsreport.analysis.rules.thresholds import INFLUENTIAL_COOK, UNUSUAL_P
from olsreport.conclusions.rows import Rows
from olsreport.stats.deletion import precise_deleted_sd
from olsreport.stats.distributions import t_quantile
from olsreport.stats.extended import Array, Flags
from olsreport.stats.fitting import DesignRows
from olsreport.stats.residuals import Residuals
from olsreport.stats.solver import Moments, Solution
from olsreport.stats.spread import Spread

ROWS_AT_ONCE = 100_000


class Expectation(NamedTuple):
    """For each row, on the scale of the model's response."""

    value: Array  # from the fit without that row
    margin: Array  # half its range
    surprise: Array  # above 1 is significant, if the errors are normal
    residuals: Residuals
    deleted_sd: Array  # the residual standard deviation without that row


@dataclass(frozen=True)
class RowModel:
    """A model that gives rows their expected values, with the spread at each size where that is unequal."""

    moments: Moments
    solution: Solution
    spread: Spread | None

    def expect(self, observations: DesignRows, confidence: float) -> Expectation:
        rows, matrix = observations.residuals(self.solution), observations.matrix
        deleted_sd = precise_deleted_sd(self.moments, rows, matrix)
        sd, df = deleted_sd, self.solution.df_residual - 1
        if self.spread:
            sd, df = self.spread.around_fit(rows), min(df, self.spread.curve.df)
        return Expectation(
            value=matrix[-1] / rows.root + self.solution.response_origin - rows.deleted / rows.root,
            margin=t_quantile(1 - confidence, df) * sd / np.sqrt(rows.freedom) / rows.root,
            surprise=np.nan_to_num(abs(rows.studentised(sd)) / t_quantile(UNUSUAL_P / self.solution.n, df)),
            residuals=rows,
            deleted_sd=deleted_sd,
        )


@dataclass(frozen=True)
class Tail:
    """Where the full model's ordinary residuals end. Real errors are seldom normal, so significance is not enough."""

    spread: Spread | None
    bar: float  # the score that an unusual row must pass, on either side
    centre: float = 0.0

    def scores(self, rows: Residuals) -> Array:
        spread = self.spread.around_fit(rows) if self.spread else np.sqrt(rows.solution.variance)
        return np.nan_to_num(rows.studentised(spread) - self.centre)


@dataclass(frozen=True)
class Expectations:
    """Holds rows against the full model and page 1's. It is small, so that it can travel to any chunk."""

    design: Design
    full: RowModel
    page_one: RowModel | None  # where that is not the full one
    confidence: float
    tail: Tail | None = None  # None where there are too few rows to show one
    yardstick: Yardstick | None = None  # where a group of rows lies far from all the others
    floor: float = -np.inf  # of the expected values and their ranges

    def assess(self, rows: DesignRows, sampled: Flags) -> Rows:
        """Many rows are taken a batch at a time, since the working takes three times the memory of the result."""
        if len(sampled) <= ROWS_AT_ONCE:
            return self._assess(rows, sampled)
        found: dict[str, np.ndarray] = {}
        for start in range(0, len(sampled), ROWS_AT_ONCE):
            batch = slice(start, start + ROWS_AT_ONCE)
            assessed = self._assess(rows.take(batch), sampled[batch])
            for name in (field.name for field in fields(Rows) if field.name != "cells"):
                values = getattr(assessed, name)
                if not start:
                    found[name] = np.empty(len(sampled), values.dtype)
                found[name][batch] = values
        return Rows(cells=rows.cells, **found)

    def _assess(self, rows: DesignRows, sampled: Flags) -> Rows:
        full = self.full.expect(rows, self.confidence)
        response = rows.matrix[-1] / full.residuals.root + self.full.solution.response_origin
        value, margin, surprise = full.value, full.margin, full.surprise
        unusual = surprise > 1
        if self.tail:
            unusual &= abs(self.tail.scores(full.residuals)) > self.tail.bar
        if self.page_one:
            own = self.page_one.expect(rows, self.confidence)
            # A row that only the full model finds unusual is shown against that model, or the reader would see nothing.
            only_full = unusual & ~(abs(response - own.value) > own.margin)
            value, margin = np.where(only_full, value, own.value), np.where(only_full, margin, own.margin)
            surprise = np.maximum(surprise, own.surprise)
            if not self.tail:  # among few rows, one far row can bend the idle predictors' slopes to suit itself
                unusual |= own.surprise > 1
        if self.yardstick:
            miss, error = self.yardstick.misses(rows.matrix)
            apart = abs(miss) / error / self.yardstick.limit
            # The group's other members pull a row's expected value towards it, so it is shown against the yardstick.
            hidden = (apart > 1) & ~unusual
            value = np.where(hidden, response - miss, value)
            margin = np.where(hidden, t_quantile(1 - self.confidence, self.yardstick.df) * error, margin)
            surprise, unusual = np.where(hidden, apart, surprise), unusual | hidden

        residuals, target, restore = full.residuals, self.design.response, self.design.restore
        saturated, cook = np.isnan(residuals.freedom), residuals.cook
        assessed = Rows(
            cells=rows.cells,
            sampled=sampled,
            response=response,
            fitted=response - residuals.residual / residuals.root,
            residual=residuals.residual / residuals.root,
            leverage=np.where(saturated, 1.0, residuals.leverage),
            studentised=residuals.studentised(full.deleted_sd),
            cook=cook,
            actual=rows.cells[target.source].to_numpy() if target.restorable else response,
            expected=restore(value),
            low=restore(value - margin),
            high=restore(value + margin),
            surprise=surprise,
            unusual=unusual,
            influential=(cook > INFLUENTIAL_COOK) | saturated,
            saturated=saturated,
        )
        return not_below(self.floor, assessed)


def not_below(floor: float, rows: Rows) -> Rows:
    """A straight line may fall below zero where the response cannot. A row at zero is then just as expected."""
    as_expected = (rows.expected < floor) & (rows.actual == floor)
    expected, low, high = np.maximum([rows.expected, rows.low, rows.high], floor)
    return replace(rows, expected=expected, low=low, high=high, unusual=rows.unusual & ~as_expected)
