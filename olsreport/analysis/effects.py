"""Each predictor's part in a model, as differences that can be told in the data's own units."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from olsreport.analysis.design import Predictor
from olsreport.analysis.regression import Regression
from olsreport.analysis.result import Analysis
from olsreport.analysis.verdicts import VERDICT_P
from olsreport.stats.distributions import f_tail
from olsreport.stats.extended import Array

RELATIVE_STEP = 0.1
COMPARABLE_LEVEL = 3  # rows that a level needs before it is called the highest or lowest


class Difference(NamedTuple):
    """With its HC3 range. For a logged response these are relative: 0.1 is 10% higher."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Slope:
    source: str
    step: float
    relative_step: bool
    switch: bool  # the column holds only 0 and 1
    change: Difference


@dataclass(frozen=True)
class Curve:
    source: str
    at: tuple[float, float, float]  # a low value, the turning point or else the middle, and a high value
    expected: tuple[float, float, float]
    turns: bool


@dataclass(frozen=True)
class Gap:
    """Between two levels of a category, or two combinations of the levels of several."""

    sources: tuple[str, ...]
    highest: tuple[str, ...]
    lowest: tuple[str, ...]
    change: Difference


@dataclass(frozen=True)
class Interplay:
    """One column's slope at two settings of another."""

    other: str
    settings: tuple[float | str, float | str]
    slopes: tuple[Slope, Slope]


Effect = Slope | Curve | Gap | Interplay


def points(analysis: Analysis, varied: Mapping[str, Sequence[Any] | Array]) -> Array:
    """The design at some values of a few columns, with the others at their median or commonest level."""
    cells, count = analysis.view.rows.cells, len(next(iter(varied.values())))
    columns = {}
    for name in analysis.design.sources:
        if name in varied:
            columns[name] = varied[name]
        elif name in analysis.design.levels:
            columns[name] = [min(cells[name].mode())] * count
        else:
            columns[name] = np.full(count, cells[name].median())
    return analysis.design.matrix(pl.DataFrame(columns))


def effect_of(predictor: Predictor, model: Regression, analysis: Analysis) -> Effect | None:
    """None where there is no plain way to tell it."""
    source = predictor.sources[0]
    if len(model.terms_of(predictor)) < len(predictor.columns) and predictor.kind != "category":
        return None
    if predictor.kind == "category":
        return _gap((source,), [(level,) for level in _comparable_levels(source, analysis)], model, analysis)
    if set(predictor.sources) <= set(analysis.design.levels):
        return _gap(predictor.sources, _comparable_combinations(predictor.sources, analysis), model, analysis)
    if predictor.kind == "curve":
        return _curve(source, model, analysis)
    if predictor.kind == "interaction":
        return _interplay(predictor, model, analysis)
    return _slope(source, model, analysis, {})


def through_origin(analysis: Analysis, model: Regression) -> bool:
    """Without an intercept, a category that has a term for every level takes its place."""
    design = analysis.design
    return not design.basis.intercept and not any(
        p.kind == "category" and len(p.columns) == len(design.levels[p.sources[0]]) for p in model.predictors
    )


def no_better_than_average(analysis: Analysis) -> bool:
    """Without an intercept, the tests only show that the response is not zero. Page 1 needs more to speak of a link."""
    if analysis.design.basis.intercept or analysis.exact or not analysis.main:
        return False
    solution = analysis.main.fit.solution
    gain, df = analysis.moments.centred[-1, -1] - solution.ss_residual, max(solution.df_model - 1, 1)
    return bool(gain <= 0 or f_tail(gain / df / solution.variance, df, solution.df_residual) >= VERDICT_P)


def _difference(model: Regression, analysis: Analysis, ends: Array) -> Difference:
    value, half = model.fit.contrast(ends[:, 1] - ends[:, 0], analysis.confidence)
    bounds, response = np.array([value, value - half, value + half]), analysis.design.response
    return Difference(*(bounds if response.log_base is None else response.restore(bounds) - 1).tolist())


def _slope(source: str, model: Regression, analysis: Analysis, held: dict[str, list[Any]]) -> Slope:
    values = analysis.view.rows.cells[source].to_numpy()
    relative = any(p.kind == "log" and p.sources == (source,) for p in model.predictors)
    size, switch = analysis.steps[source]
    start = 0.0 if switch else float(np.median(values))
    step = RELATIVE_STEP if relative else size
    ends = [start, start * (1 + step) if relative else start + step]
    return Slope(source, step, relative, switch, _difference(model, analysis, points(analysis, {source: ends} | held)))


def _span(source: str, analysis: Analysis) -> tuple[float, float]:
    """Most of a column's range, without its far tails."""
    values = analysis.view.rows.cells[source].to_numpy()
    low, high = np.quantile(values, (0.05, 0.95), method="nearest")
    return (float(low), float(high)) if low < high else (float(values.min()), float(values.max()))


def _curve(source: str, model: Regression, analysis: Analysis) -> Curve | None:
    grid = np.linspace(*_span(source, analysis), 101)
    expected = analysis.design.response.restore(model.fit.predict(points(analysis, {source: grid}), 0.5).value)
    if grid[0] == grid[-1] or not np.isfinite(expected).all():
        return None
    ends = expected[[0, -1]]
    overshoot = np.maximum(expected - ends.max(), ends.min() - expected)
    turns = bool(overshoot.max() > 0.1 * np.ptp(expected))
    chosen = [0, int(overshoot.argmax()) if turns else 50, 100]
    return Curve(source, tuple(grid[chosen].tolist()), tuple(expected[chosen].tolist()), turns)


def _comparable_levels(source: str, analysis: Analysis) -> list[str]:
    counts = analysis.view.level_counts[source]
    named = [level for level in analysis.design.levels[source] if level in counts]
    large = [level for level in named if counts[level] >= COMPARABLE_LEVEL]
    return large if len(large) > 1 else named


def _comparable_combinations(sources: tuple[str, ...], analysis: Analysis) -> list[tuple[str, ...]]:
    counts = Counter(analysis.view.rows.cells[list(sources)].iter_rows())
    return sorted(levels for levels, count in counts.items() if count >= COMPARABLE_LEVEL)


def _gap(sources: tuple[str, ...], levels: list[tuple[str, ...]], model: Regression, analysis: Analysis) -> Gap | None:
    if len(levels) < 2:
        return None
    design = points(analysis, dict(zip(sources, zip(*levels, strict=True), strict=True)))
    expected = model.fit.predict(design, 0.5).value
    low, high = int(expected.argmin()), int(expected.argmax())
    return Gap(sources, levels[high], levels[low], _difference(model, analysis, design[:, [low, high]]))


def _interplay(predictor: Predictor, model: Regression, analysis: Analysis) -> Interplay | None:
    categories = analysis.design.levels
    source, other, *more = sorted(predictor.sources, key=lambda name: name in categories)
    if more:
        return None
    settings: Sequence[Any] = (
        _comparable_levels(other, analysis)[:50] if other in categories else _span(other, analysis)
    )
    if len(set(settings)) < 2:
        return None
    slopes = {setting: _slope(source, model, analysis, {other: [setting] * 2}) for setting in settings}
    first, *_, last = (
        sorted(slopes, key=lambda setting: slopes[setting].change.value) if other in categories else slopes
    )
    return Interplay(other, (first, last), (slopes[first], slopes[last]))
