"""When an entity's predictor rises, does its response? The entities' and the periods' levels are absorbed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from olsreport.analysis.design.predictors import Predictor, keeping_terms, terms_of
from olsreport.analysis.design.recipe import Design
from olsreport.analysis.model.regression import FittedModel, Regression, fit_model
from olsreport.analysis.panel.layout import Layout, each_chunk, without_labels
from olsreport.analysis.panel.sums import Products, Sums
from olsreport.analysis.passes.top_rows import TopRows
from olsreport.stats.basis import Basis
from olsreport.stats.clusters import Clusters, products_in_each
from olsreport.stats.extended import Array, Extended, Indices, gram_for_fitting
from olsreport.stats.fitting import DesignRows
from olsreport.stats.solver import Moments, Solution
from olsreport.tables import DataTable

FEWEST_ENTITIES = 2  # that have several rows
MOST_HEAVY, HEAVY_CELLS = 2000, 20_000_000
LOST_IN_ABSORBING = 1e4  # times the rounding of the input


@dataclass(frozen=True)
class Within:
    model: FittedModel  # with clustered errors
    forms: dict[Predictor, Predictor]  # each plain predictor that varies within entities, with its terms that do
    clusters: Clusters  # of the predictors together
    entity_squares: Array  # each entity's sum of squared residuals
    top_rows: TopRows


class _EntitySums(NamedTuple):
    """What the pass over the residuals gathers."""

    scores: Array  # for each model in turn, each slope's term times the residual; by entities
    squares: Array  # of the first model's residuals
    heavy: Indices
    products: Array  # for each heavy entity, in the first model's orthonormal terms
    top_rows: TopRows


def absorbed_moments(table: DataTable, design: Design, layout: Layout) -> Moments:
    """Their count is less what the levels take, so that a solution has the right degrees of freedom."""
    intercept = design.basis.intercept
    grams = each_chunk(without_labels(table, design), design, partial(_absorbed_gram, layout, intercept))
    products = reduce(add, grams)
    return Moments(products, design.basis, int(layout.entity_rows.sum()) - layout.levels.df + intercept)


def _absorbed_gram(layout: Layout, intercept: bool, rows: DesignRows) -> Extended:
    return gram_for_fitting(layout.absorbed(rows, intercept)[0])


def still_varying(moments: Moments, layout: Layout, terms: Indices) -> Indices:
    """Those terms of which something is left, once levels are taken from them, beyond rounding and each other."""
    # An origin tells the solver how large the numbers were before they were subtracted.
    rounding = LOST_IN_ABSORBING * layout.sizes + abs(moments.basis.origin)
    rounding[0] = 0
    basis = Basis(rounding, np.ones(len(rounding), np.intp), moments.basis.intercept)
    kept = Moments(moments.gram, basis, moments.n).independent(terms)
    return terms[np.isin(terms, kept) & ~moments.basis.higher_powers(terms, ~np.isin(terms, kept))]


def fit_within(table: DataTable, design: Design, layout: Layout, moments: Moments, sample: DesignRows) -> Within | None:
    """None where no predictor or the response does not vary within entities, or the rows are too few to tell."""
    terms = still_varying(moments, layout, terms_of(design.predictors))
    count = int((layout.entity_rows > 1).sum())
    has_room = moments.n > len(terms) + design.basis.intercept and count >= FEWEST_ENTITIES
    if not (len(terms) and has_room and response_varies(moments, layout)):
        return None
    forms = keeping_terms(design.predictors, terms)
    # The solution is that of all the rows. Its errors, for independent rows and from a sample, are replaced below.
    rows = DesignRows(layout.absorbed(sample, design.basis.intercept)[0], sample.cells)
    model = fit_model(rows, moments, rows.matrix, list(forms.values()), with_alone=False)
    singles = model.predictors if len(model.predictors) > 1 else ()
    solutions = [model.solution, *(moments.solve(predictor.terms) for predictor in singles)]

    sums = _read_residuals(table, design, layout, solutions)
    of_models = _clusters(layout, solutions, sums, count)
    clusters = next(of_models)
    together = Regression(model.predictors, clusters.inference())
    alone = {p: Regression((p,), own.inference()) for p, own in zip(singles, of_models, strict=True)}
    model = replace(model, together=together, alone=alone or {model.predictors[0]: together})
    return Within(model, forms, clusters, sums.squares, sums.top_rows)


def response_varies(moments: Moments, layout: Layout) -> bool:
    return bool(len(still_varying(moments, layout, np.array([len(layout.means) - 1]))))


def _read_residuals(table: DataTable, design: Design, layout: Layout, solutions: Sequence[Solution]) -> _EntitySums:
    """The first solution holds the terms of the others."""
    terms = len(solutions[0].terms)
    heavy = np.sort(np.argsort(-layout.weight, kind="stable")[: min(MOST_HEAVY, HEAVY_CELLS // terms**2)])
    heavy_places = np.full(len(layout.weight), -1, np.int32)
    heavy_places[heavy] = np.arange(len(heavy))
    totals, products = np.zeros((_slope_count(solutions) + 1, len(layout.weight))), np.zeros((len(heavy), terms, terms))
    top_rows = None
    for scores, own_products, top in each_chunk(table, design, partial(_chunk_sums, layout, solutions, heavy_places)):
        scores.add_to(totals)
        own_products.add_to(products)
        top_rows = top_rows + top if top_rows else top
    assert top_rows
    return _EntitySums(totals[:-1], totals[-1].copy(), heavy, products, top_rows)


def _slope_count(solutions: Sequence[Solution]) -> int:
    return sum(len(solution.terms) - solution.intercept for solution in solutions)


def _chunk_sums(
    layout: Layout, solutions: Sequence[Solution], heavy_places: np.ndarray, rows: DesignRows
) -> tuple[Sums, Products, TopRows]:
    """An entity's residuals add up to zero, so the constant has no score, and the terms' means add to none."""
    matrix, entities = layout.absorbed(rows, intercept=False)
    scores = np.empty((_slope_count(solutions) + 1, len(entities)))
    start = 0
    for solution in solutions:
        slopes = slice(solution.intercept, None)
        terms = scores[start : start + len(solution.terms[slopes])]
        matrix.take(solution.terms[slopes], axis=0, out=terms, mode="clip")  # any other mode copies them twice
        residual = matrix[-1] - np.dot(solution.beta[slopes], terms)
        terms *= residual
        if not start:
            np.square(residual, out=scores[-1])
        start += len(terms)

    full, places = solutions[0], heavy_places[entities]
    of_heavy = matrix[:, places >= 0]
    if full.intercept:
        of_heavy[1:] += layout.means[1:, None] * of_heavy[0]
    products = Products.by(places[places >= 0], full.whitener.T @ of_heavy[full.terms])
    return Sums.by(entities, scores), products, TopRows.among(rows.cells, scores[-1:])


def _clusters(layout: Layout, solutions: Sequence[Solution], sums: _EntitySums, count: int) -> Iterator[Clusters]:
    """Of one solution after another, since each has numbers for every entity."""
    periods = len(layout.period_rows)
    echo = periods / layout.period_rows.sum() if periods > 1 else 0.0
    start = 0
    for solution, products in zip(solutions, products_in_each(solutions, sums.products), strict=True):
        of_slopes = solution.whitener[int(solution.intercept) :]
        scores = sums.scores[start : start + len(of_slopes)].T @ of_slopes
        yield Clusters(solution, scores, sums.heavy, products, count, echo)
        start += len(of_slopes)
