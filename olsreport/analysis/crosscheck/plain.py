"""The cross-check of the plain fits: the full model, each predictor alone, and page 1's smaller model."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl

from olsreport.analysis.crosscheck.compare import Answer, compare, start
from olsreport.analysis.crosscheck.ours import Quantity, our_quantities, residual_stretch
from olsreport.analysis.crosscheck.theirs import Request, fit_references
from olsreport.analysis.design.predictors import terms_of
from olsreport.analysis.design.recipe import Design
from olsreport.analysis.model.regression import FittedModel
from olsreport.analysis.model.visible import with_top_rows
from olsreport.analysis.passes.moments import RowFacts
from olsreport.analysis.passes.sampling import ROWS_A_TERM, sample_of, sample_size
from olsreport.analysis.passes.top_rows import TopRows
from olsreport.conclusions.checks import CrossCheck
from olsreport.conclusions.rows import roots_in, weights_in
from olsreport.parallel import Later, one_blas_thread
from olsreport.stats.extended import Array, Indices
from olsreport.stats.fitting import DesignRows, fit_each, fittable, sum_moments
from olsreport.stats.solver import Moments
from olsreport.tables import WEIGHT

MANY_TERMS = 100
CHECKED_ROWS = 10_000
ROWS_COMPARED = 1000  # whose own figures are compared, in each model
ROWS_IN_ALL_MODELS = 100_000


def fits_every_row(design: Design, facts: RowFacts) -> bool:
    return facts.whole and facts.n <= sample_size(len(design.names))


def rows_to_check(design: Design, facts: RowFacts, top_rows: TopRows) -> pl.DataFrame:
    """Of a large table: part of the sample, and the rows that stand out."""
    share = max(CHECKED_ROWS, ROWS_A_TERM * len(design.names)) / len(facts.sample)
    return with_top_rows(sample_of(facts.sample, share), [top_rows])


class PlainCheck:
    """statsmodels starts on the full and the simple models at once, since it need not wait for our fits."""

    def __init__(
        self,
        design: Design,
        moments: Moments,
        new_rows: pl.DataFrame | None,
        confidence: float,
        executor: Executor | None,
        cells: pl.DataFrame,
    ) -> None:
        """`cells` holds every row, or some, which both engines then fit."""
        self._design, self._cells, self._executor = design, cells, executor
        models = [moments.with_constant(terms_of(design.predictors))]
        if len(design.predictors) > 1:
            models += [moments.with_constant(predictor.terms) for predictor in design.predictors]
        self._sampled = len(cells) < moments.n
        if self._sampled:
            self._moments, _ = sum_moments(DesignRows(design.matrix(cells)), design.basis)
            models = fittable(self._moments, models)

        joint = [np.intersect1d(predictor.terms, models[0]) for predictor in design.predictors]
        new_raw, self._new_weights = _new_design(design, new_rows)
        compared = min(ROWS_COMPARED, ROWS_IN_ALL_MODELS // len(models))
        self._request = Request(
            raw=design.encoder.encode(cells),
            power=design.basis.power,
            models=models,
            joint=[terms for terms in joint if len(terms) > 1],
            rows=np.arange(0, len(cells), -(-len(cells) // compared)),
            new=new_raw,
            confidence=confidence,
            weights=np.append(cells[WEIGHT].to_numpy(), self._new_weights) if design.basis.weighted else None,
        )
        self._answers = [start(fit_references, self._request, executor)]

    @contextmanager
    def under_way(self) -> Iterator[Self]:
        """Around our work meanwhile. A wide model's check is long, and BLAS's threads crawl on a busy core."""
        is_long = self._executor is not None and len(self._design.names) > MANY_TERMS
        with one_blas_thread() if is_long else nullcontext():
            yield self

    def against(self, full: FittedModel, smaller: FittedModel | None) -> Later[CrossCheck]:
        """Hold our fits against theirs. Reading the result may raise."""
        request, basis = self._request, self._design.basis
        fits, models = [full.fit], list(request.models)
        if len(full.predictors) > 1:
            fits += [model.fit for model in full.alone.values()]
        if smaller and len(smaller.predictors) > 1:
            fits.append(smaller.fit)
            models += self._start_on(smaller.solution.terms)

        if self._sampled:
            fits = fit_each(DesignRows(self._design.matrix(self._cells)), self._moments, models)
        weights = weights_in(self._cells[request.rows])
        observed = basis.apply(request.raw.take(request.rows, axis=1), weights)
        ours = our_quantities(fits, observed, basis.apply(request.new.copy(), self._new_weights), request)
        # What the second pass found on all rows, where statsmodels has only a sample.
        ours[0].append(Quantity("misfit", full.residuals.sums.misfit(full.solution), 1.0, residual_stretch(full.fit)))
        answers, rows, sampled = self._answers, len(self._cells), self._sampled
        return Later(lambda: compare(ours, *_joined(answers), rows, sampled))

    def _start_on(self, terms: Indices) -> list[Indices]:
        """One more model, if these rows can fit it."""
        terms = np.intersect1d(terms, self._request.models[0])
        if not terms.any():
            return []
        request = _for_one_model(self._request, terms)
        self._answers.append(start(fit_references, request, self._executor))
        return [terms]


def _for_one_model(request: Request, terms: Indices) -> Request:
    """With the constant, these terms and the response alone, since a wide design takes long to send."""
    kept = np.append(np.union1d(0, terms), len(request.raw) - 1)
    model = np.searchsorted(kept, terms)
    no_new_rows = np.empty((len(kept), 0))
    return replace(request, raw=request.raw[kept], power=request.power[kept], models=[model], joint=[], new=no_new_rows)


def _joined(answers: Sequence[Callable[[], Answer]]) -> Answer:
    found = [answer() for answer in answers]
    return found[0][0], [reference for _, references in found for reference in references]


def _new_design(design: Design, new_rows: pl.DataFrame | None) -> tuple[Array, Array]:
    """The raw design of the first rows to predict that can be predicted, and their weights."""
    if new_rows is None:
        return np.empty((len(design.names), 0)), np.empty(0)
    cells = new_rows.head(ROWS_COMPARED).drop_nulls(design.sources)
    raw = design.encoder.encode(cells)
    usable = np.isfinite(raw).all(axis=0)
    return raw[:, usable], roots_in(cells)[usable] ** 2
