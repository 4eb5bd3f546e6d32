"""Predictions for new rows, from the full model."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from olsreport.analysis.design import Design
from olsreport.errors import InputError
from olsreport.stats.extended import Array
from olsreport.stats.inference import Inference
from olsreport.tables import LINE


@dataclass(frozen=True)
class Predictions:
    """In the response's own units where a transform can be undone. NaN where a row lacks a cell."""

    cells: pl.DataFrame
    value: Array
    mean_low: Array
    mean_high: Array
    low: Array
    high: Array
    outside: dict[str, NDArray[np.bool_]]  # for each number, the rows beyond its observed range

    @property
    def extrapolated(self) -> NDArray[np.bool_]:
        return np.logical_or.reduce([np.zeros(len(self.cells), bool), *self.outside.values()])


def predict(
    cells: pl.DataFrame, design: Design, fit: Inference, ranges: dict[str, tuple[float, float]], confidence: float
) -> Predictions:
    _refuse_unseen_levels(cells, design)
    complete = cells.select(pl.all_horizontal(cells[name].is_not_null() for name in design.sources)).to_series()
    found = np.full((3, len(cells)), np.nan)
    with np.errstate(all="ignore"):
        pieces = design.pieces(cells.filter(complete))
        found[:, complete.to_numpy()] = np.hstack([fit.predict(design.matrix(piece), confidence) for piece in pieces])
    value, mean, single = np.where(np.isfinite(found), found, np.nan)
    restore = design.response.restore
    numbers = {name: cells[name].to_numpy() for name in design.sources if name in ranges}
    outside = {name: (x < ranges[name][0]) | (x > ranges[name][1]) for name, x in numbers.items()}
    mean_low, mean_high = restore(value - mean), restore(value + mean)
    return Predictions(
        cells, restore(value), mean_low, mean_high, restore(value - single), restore(value + single), outside
    )


def _refuse_unseen_levels(cells: pl.DataFrame, design: Design) -> None:
    for name, levels in design.levels.items():
        unseen = cells.filter(~cells[name].is_in(list(levels)))
        if len(unseen):
            known = ", ".join(map(repr, levels[:8])) + ", ..." * (len(levels) > 8)
            raise InputError(
                f"In the rows to predict, line {unseen[LINE][0]} has {unseen[name][0]!r} for {name!r}, "
                f"which the fitted rows never have. Use one of {known}, or remove the row."
            )
