"""Settle, once for the whole table, how far out a row must be to be named."""

from dataclasses import replace

import numpy as np

from olsreport.analysis.model.expectations import Expectations, RowModel, Tail
from olsreport.analysis.model.regression import FittedModel
from olsreport.analysis.passes.top_rows import TOP_ROWS
from olsreport.analysis.rules.assumptions import is_skewed, unequal_spread
from olsreport.analysis.rules.masking import find_yardstick
from olsreport.analysis.rules.tail import LARGEST_GROUP, ROWS_FOR_A_TAIL, SPACINGS, above_a_gap, is_two_valued
from olsreport.analysis.rules.thresholds import SPREAD_RATIO
from olsreport.stats.extended import Array, Flags
from olsreport.stats.fitting import DesignRows

SKEWED_POWER = 0.85  # a skewed tail, as of money, is longer than an exponential one. This draws it in
ORDINARY_SHARE, ORDINARY_SKEW = 0.97, 0.4


def row_model(model: FittedModel) -> RowModel:
    return RowModel(model.moments, model.solution, unequal_spread(model))


def with_limits(expectations: Expectations, full: FittedModel, kept: DesignRows, sampled: Flags) -> Expectations:
    """`kept` holds every row, or the sample and those that stand out."""
    if full.solution.exact:
        return expectations
    matrix = kept.matrix
    if is_two_valued(matrix[-1] / full.solution.roots(matrix)):
        return replace(expectations, tail=Tail(None, np.inf))
    tail = _tail(full, kept, sampled) if full.solution.n >= ROWS_FOR_A_TAIL else None
    return replace(expectations, tail=tail, yardstick=find_yardstick(full, matrix[:, sampled]))


def _tail(model: FittedModel, kept: DesignRows, sampled: Flags) -> Tail:
    # A long tail blunts the test for unequal spread, so its size alone decides here.
    spread = model.spread if model.spread and model.spread.curve.ratio >= SPREAD_RATIO else None
    scores = Tail(spread, np.inf).scores(kept.residuals(model.solution))
    n, centre, power = model.solution.n, 0.0, 1.0
    if is_skewed(model) and abs(_skew_of_ordinary(scores[sampled])) > ORDINARY_SKEW:
        centre, power = float(np.median(scores[sampled])), SKEWED_POWER
        scores = _long_side(scores - centre, sampled)
    scores = abs(scores)
    if len(scores) == n:
        return Tail(spread, _bar(scores, n, power), centre)
    # Only the top of a large table's tail is known in full. A gap below a larger group shows in the sample.
    bar = _bar(np.sort(scores)[-TOP_ROWS:], n, power)
    in_sample = _bar(scores[sampled], int(sampled.sum()), power)
    if (scores > in_sample).sum() >= TOP_ROWS - SPACINGS:
        bar = min(bar, in_sample)
    return Tail(spread, bar, centre)


def _skew_of_ordinary(scores: Array) -> float:
    """Without the furthest rows, since one outlier is enough to fail the check of symmetry."""
    ordinary = scores[abs(scores) <= np.quantile(abs(scores), ORDINARY_SHARE)]
    return float(((ordinary - ordinary.mean()) ** 3).mean() / (ordinary.std() or np.inf) ** 3)


def _long_side(scores: Array, sampled: Flags) -> Array:
    """Zero for the short side's ordinary rows. Crowded as they are, they would make other spacings look wide."""
    side = np.sign(scores[sampled].mean())
    is_far = abs(scores) > np.quantile(abs(scores[sampled]), 1 - LARGEST_GROUP)
    return np.where((side * scores > 0) | is_far, scores, 0.0)


def _bar(scores: Array, n: int, power: float) -> float:
    """The middle of the lowest gap in the tail. Without a gap, no row can pass it."""
    count, top = above_a_gap(scores**power, n), np.sort(scores)[::-1]
    return float(top[count - 1 : count + 1].mean()) if count else np.inf
