"""What the other entities of the same period suggest for each, by least squares on some of the predictors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from olsreport.analysis.design.recipe import Design
from olsreport.analysis.design.usable_rows import usable_rows
from olsreport.analysis.monthly.figures import EXPECTED, by_period
from olsreport.stats.extended import Array, Indices, outer
from olsreport.tables import POSITION

SPARE_ENTITIES = 3  # beyond one for each term
HIGHEST_LEVERAGE = 0.99  # past it, the others say next to nothing about an entity
FLAT = 1e-10  # of a term's sum of squares: less than that is rounding, as of a rate that all entities share


@dataclass(frozen=True)
class Yardstick:
    design: Design
    terms: Indices
    floor: float  # zero, where the response is never negative

    def sums(self, cells: pl.DataFrame) -> dict[int, Array]:
        """For each period, the sums of products of a constant, the terms, the response and an unweighted 1."""
        found: dict[int, Array] = {}
        for period, matrix, _ in self._by_period(cells):
            counted = np.vstack([matrix, np.ones(matrix.shape[1])])
            found[period] = found.get(period, 0) + outer(counted)
        return found

    def expected(self, cells: pl.DataFrame, sums: dict[int, Array]) -> pl.Series:
        """For each of these rows, from the fit without it; null where that cannot be said."""
        positions, values = [np.empty(0, np.int64)], [np.empty(0)]
        for period, matrix, rows in self._by_period(cells) if self.design.response.restorable else ():
            response = self.design.encoder.encode(rows)[-1]
            positions.append(rows[POSITION].to_numpy())
            values.append(self.design.restore(response - _misses(matrix, sums[period])))
        known = pl.Series(np.maximum(np.concatenate(values), self.floor), nan_to_null=True)
        found = cells[POSITION].replace_strict(np.concatenate(positions), known, default=None, return_dtype=pl.Float64)
        return found.alias(EXPECTED)

    def _by_period(self, cells: pl.DataFrame) -> Iterator[tuple[int, Array, pl.DataFrame]]:
        for period, own in by_period(cells).items():
            for rows in usable_rows(self.design, own):
                if len(rows.cells):
                    yield period, rows.matrix[[0, *self.terms, -1]], rows.cells


def _misses(matrix: Array, sums: Array) -> Array:
    """Each row's residual from the fit of the others."""
    n, sums = sums[-1, -1], sums[:-1, :-1]
    weights, matrix = matrix[0] ** 2, matrix / matrix[0]
    total, means = sums[0, 0], sums[0, 1:] / sums[0, 0]
    centred = sums[1:, 1:] - total * np.outer(means, means)
    varying = np.flatnonzero(centred.diagonal()[:-1] > FLAT * sums.diagonal()[1:-1])
    if n < len(varying) + 1 + SPARE_ENTITIES:
        return np.full(matrix.shape[1], np.nan)
    scales = np.sqrt(centred.diagonal()[varying])
    inverse = np.linalg.pinv(centred[np.ix_(varying, varying)] / np.outer(scales, scales), FLAT, hermitian=True)
    x = (matrix[1:][varying] - means[varying, None]) / scales[:, None]
    residual = matrix[-1] - means[-1] - (inverse @ (centred[varying, -1] / scales)) @ x
    leverage = weights * (1 / total + (x * (inverse @ x)).sum(axis=0))
    return residual / np.where(leverage < HIGHEST_LEVERAGE, 1 - leverage, np.nan)
