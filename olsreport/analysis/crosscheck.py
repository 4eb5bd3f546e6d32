"""Compare our fits with those of statsmodels, figure by figure."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from olsreport.analysis.compared import Figure, our_figures, residual_stretch
from olsreport.analysis.design import Design
from olsreport.analysis.reference import Reference, Request, fit_references
from olsreport.analysis.regression import Regression
from olsreport.errors import CrossCheckError
from olsreport.stats.checks import CheckSums
from olsreport.stats.extended import Array, gram
from olsreport.stats.inference import Inference
from olsreport.stats.residuals import Residuals
from olsreport.stats.solver import Moments

BASE_TOLERANCE = 1e-9
ROUNDING = 100 * np.finfo(float).eps
ROWS_COMPARED = 1000


class Comparison(NamedTuple):
    quantity: str
    count: int  # type: ignore[assignment]  # the name in the JSON; it hides tuple.count
    ours: float  # these four describe the figure that came nearest to its tolerance
    theirs: float
    difference: float
    tolerance: float


@dataclass(frozen=True)
class CrossCheck:
    comparisons: tuple[Comparison, ...]
    models: int
    rows: int
    sampled: bool
    max_difference: float
    statsmodels_version: str

    @property
    def compared(self) -> int:
        return sum(comparison.count for comparison in self.comparisons)

    def without_values(self) -> "CrossCheck":
        """For an audience: the example figures may belong to any row."""
        return replace(self, comparisons=tuple(c._replace(ours=np.nan, theirs=np.nan) for c in self.comparisons))


def start_crosscheck(
    models: Sequence[Regression],
    design: Design,
    cells: pl.DataFrame,
    sums: CheckSums,
    new_rows: pl.DataFrame | None,
    confidence: float,
    executor: Executor | None,
) -> Callable[[], CrossCheck]:
    """Returns the function that finishes the check, or raises CrossCheckError. The first model is the full one.

    `cells` holds every row, or a sample and the rows that stand out, which both engines then fit.
    """
    raw, whole = design.encoder.encode(cells), len(cells) == models[0].fit.solution.n
    matrix = design.basis.apply(raw.copy())
    fits = [model.fit for model in models] if whole else _refit(models, matrix, design)
    new = raw[:, :0]
    if new_rows is not None:
        new = design.encoder.encode(new_rows.head(ROWS_COMPARED).drop_nulls(design.sources))
        new = new[:, np.isfinite(new).all(axis=0)]
    joint = [np.intersect1d(p.columns, fits[0].solution.columns) for p in models[0].predictors]
    rows = np.arange(0, raw.shape[1], -(-raw.shape[1] // ROWS_COMPARED))
    columns = [fit.solution.columns for fit in fits]
    request = Request(raw, design.basis.power, columns, [j for j in joint if len(j) > 1], rows, new, confidence)
    references = executor.submit(fit_references, request).result if executor else partial(fit_references, request)

    further = design.basis.apply(new.copy())
    ours = [list(our_figures(fit, matrix, further, request, first=not at)) for at, fit in enumerate(fits)]
    misfit = Figure("misfit", sums.misfit(models[0].fit.solution), 1.0, residual_stretch(models[0].fit))
    return lambda: _compare(ours, misfit, *references(), raw.shape[1], not whole)


def _refit(models: Sequence[Regression], matrix: Array, design: Design) -> list[Inference]:
    """Our core on the sample. A rare level may be absent from it, and its term is then left out of both fits."""
    moments = Moments(gram(matrix), design.basis)
    columns = models[0].fit.solution.columns
    independent = moments.independent(columns[columns > 0])
    slopes = [np.intersect1d(model.fit.solution.columns, independent) for model in models]
    solutions = [moments.solve(present) for present in slopes if len(present)]
    return [Inference(solution, Residuals.of(solution, matrix).sandwich()) for solution in solutions]


def _compare(
    ours: list[list[Figure]], misfit: Figure, version: str, references: list[Reference], rows: int, sampled: bool
) -> CrossCheck:
    found: dict[str, list[Array]] = {}
    for figures, reference in zip(ours, references, strict=True):
        for figure in figures:
            theirs = reference.figures.get(figure.quantity, np.array(np.nan))
            found.setdefault(figure.quantity, []).append(_differences(figure, theirs, reference.condition, rows))
    found["misfit"] = [_differences(misfit, np.zeros(1), references[0].condition, rows)]
    tables = {quantity: np.hstack(parts) for quantity, parts in found.items()}
    comparisons = tuple(
        Comparison(quantity, table.shape[1], *table[:, np.argmax(table[2] / table[3])].tolist())
        for quantity, table in tables.items()
        if table.size
    )
    for c in comparisons:
        if not c.difference <= c.tolerance:
            raise CrossCheckError(
                f"The cross-check disagrees on {c.quantity.replace('_', ' ')}: olsreport has {c.ours!r} and "
                f"statsmodels {c.theirs!r} (relative difference {c.difference:.1e}, tolerance {c.tolerance:.1e}). "
                "No report was made. Please report this, with the table if you can."
            )
    worst = max(table[2].max(initial=0.0) for table in tables.values())
    return CrossCheck(comparisons, len(ours), rows, sampled, float(worst), version)


def _differences(figure: Figure, theirs: Array, condition: float, rows: int) -> Array:
    """Ours, theirs, the relative difference and its tolerance. A NaN on one side is an infinite difference."""
    ours, theirs, floor, stretch = map(
        np.ravel, np.broadcast_arrays(figure.values, theirs, figure.floor, figure.stretch)
    )
    a, b = ours, theirs
    if figure.quantity.endswith("p_values"):  # on the log scale, so that tiny ones are compared too
        a, b = np.log(a.clip(1e-200)), np.log(b.clip(1e-200))
    with np.errstate(all="ignore"):
        difference = np.nan_to_num(abs(a - b) / np.maximum(np.maximum(abs(a), abs(b)), floor), nan=np.inf)
    tolerance = BASE_TOLERANCE + ROUNDING * np.sqrt(rows) * condition * stretch
    return np.array([ours, theirs, difference, tolerance])[:, ~np.isnan(tolerance)]
