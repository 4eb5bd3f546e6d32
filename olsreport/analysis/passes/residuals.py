"""The second pass: the robust errors, the sums behind the checks, and the few rows that stand out."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from olsreport.analysis.passes.top_rows import TopRows
from olsreport.stats.checks import CheckSums
from olsreport.stats.extended import Array
from olsreport.stats.fitting import DesignRows, Observations, Totals, add_errors
from olsreport.stats.inference import Inference
from olsreport.stats.residuals import Residuals
from olsreport.stats.solver import Solution
from olsreport.stats.spread import Spread


class ResidualFacts(NamedTuple):
    """What the second pass learns of the first model's residuals."""

    sums: CheckSums
    top_rows: TopRows


def read_residuals(
    observations: Observations, solutions: Sequence[Solution], spread: Spread | None
) -> tuple[list[Inference], ResidualFacts]:
    """With a `spread`, rows that are far out for their own size stand out too."""
    fits, facts = add_errors(observations, solutions, partial(_of_batch, spread), _of_chunk)
    return fits, ResidualFacts(*facts)


def _of_batch(spread: Spread | None, residuals: Residuals) -> tuple[CheckSums, Array]:
    return CheckSums.of(residuals), _scores(residuals, spread)


def _of_chunk(rows: DesignRows, batches: list[tuple[CheckSums, Array]]) -> Totals:
    sums, scores = zip(*batches, strict=True)
    return Totals((reduce(add, sums), TopRows.among(rows.cells, np.hstack(scores))))


def _scores(rows: Residuals, spread: Spread | None) -> Array:
    """Scores in the order of the studentised residual, of Cook's distance, and of the first for the row's size."""
    if rows.solution.exact:
        return rows.leverage[None]
    surprise = rows.residual * rows.deleted
    scores = [surprise, rows.deleted**2 * rows.leverage]  # NaN, which is leverage 1, sorts highest
    if spread:
        scores.append(surprise / spread.at(rows.coordinates, rows.root) ** 2)
    return np.array(scores)
