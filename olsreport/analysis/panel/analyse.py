"""From the plain analysis of a panel, or of grouped rows, to one that counts entities."""

from dataclasses import replace

import numpy as np

from olsreport.analysis.design.predictors import Predictor, terms_of
from olsreport.analysis.model.expectations import Expectations
from olsreport.analysis.model.visible import with_top_rows
from olsreport.analysis.panel.between import Between, fit_between
from olsreport.analysis.panel.expectations import RowsInEntities
from olsreport.analysis.panel.layout import Layout, find_layout
from olsreport.analysis.panel.result import PanelAnalysis
from olsreport.analysis.panel.shared import fit_shared, shared_predictors
from olsreport.analysis.panel.verdicts import judge_panel
from olsreport.analysis.panel.within import Within, absorbed_moments, fit_within, response_varies, still_varying
from olsreport.analysis.passes.sampling import MAX_SAMPLE
from olsreport.analysis.result import Analysis
from olsreport.analysis.rules.assumptions import check_assumptions
from olsreport.analysis.rules.tail import above_a_gap, is_two_valued
from olsreport.analysis.rules.unusual import row_model, with_limits
from olsreport.conclusions.rows import Rows
from olsreport.conclusions.structure import Scope
from olsreport.stats.extended import Array
from olsreport.stats.fitting import DesignRows
from olsreport.stats.solver import Moments
from olsreport.tables import POSITION

ROWS_FOR_SWINGS = 4
USUAL_SWINGS = 1.5  # times those of the typical entity


@np.errstate(all="ignore")
def analyse_panel(plain: Analysis) -> PanelAnalysis:
    table, design = plain.visible.table, plain.design
    sample = DesignRows(plain.visible.matrix, plain.visible.rows.cells)
    layout = find_layout(table, design)
    moments = absorbed_moments(table, design, layout)
    within = fit_within(table, design, layout, moments, sample)
    in_common = shared_predictors(design, layout, within, sample)
    between = fit_between(design, layout, terms_of([p for p in design.predictors if p not in in_common]))
    shared = fit_shared(table, design, layout, within, in_common)

    moving = still_varying(moments, layout, terms_of(design.predictors))
    varying: dict[Scope, tuple[Predictor, ...]] = {
        "within": tuple(p for p in design.predictors if np.isin(p.terms, moving).any()),
        "between": tuple(between.forms),
        "time": tuple(in_common),
    }
    expectations = _row_expectations(plain, layout, moments, within)
    entities = _assess_entities(plain, between, _restlessness(layout, within))
    return PanelAnalysis(
        layout=layout,
        within=within,
        between=between,
        shared=shared,
        varying=varying,
        scopes=judge_panel(within, between, shared),
        expectations=expectations,
        rows=_assess_rows(plain, expectations, within),
        entities=entities and _thinned(entities),
        assumptions=check_assumptions(between.model, entities, between.rows.matrix)
        if between.model and entities
        else None,
    )


def _row_expectations(plain: Analysis, layout: Layout, moments: Moments, within: Within | None) -> RowsInEntities:
    design, confidence, floor = plain.design, plain.confidence, plain.expectations.floor
    if within:
        solution = within.model.solution
        squares, df = solution.ss_residual, solution.df_residual
        return RowsInEntities(design, layout, solution, within.entity_squares, squares, df, confidence, floor)
    squares = moments.products(design.basis.intercept)[-1, -1] if response_varies(moments, layout) else 0.0
    df = moments.n - design.basis.intercept
    return RowsInEntities(design, layout, None, None, float(squares), df, confidence, floor)


def _assess_rows(plain: Analysis, expectations: RowsInEntities, within: Within | None) -> Rows:
    kept = plain.visible.rows
    cells = with_top_rows(kept.cells, [within.top_rows]) if within and not plain.visible.whole else kept.cells
    sampled = cells[POSITION].is_in(kept.cells[POSITION].filter(kept.sampled).implode()).to_numpy()
    rows = expectations.assess(DesignRows(plain.design.matrix(cells), cells), sampled)
    apart = 0 if is_two_valued(rows.response) else above_a_gap(rows.surprise, plain.visible.n)
    stands_apart = np.isin(np.arange(len(rows)), np.argsort(-rows.surprise, kind="stable")[:apart])
    return replace(rows, unusual=rows.unusual & stands_apart)


def _restlessness(layout: Layout, within: Within | None) -> Array:
    """How many times more each entity's rows swing than is usual, and at least 1."""
    counts = layout.entity_rows
    if within is None or not (counts >= ROWS_FOR_SWINGS).any():
        return np.ones(len(counts))
    swings = np.where(counts >= ROWS_FOR_SWINGS, np.sqrt(within.entity_squares / (counts - 1)), np.nan)
    return np.nan_to_num(swings / (USUAL_SWINGS * np.nanmedian(swings)), nan=1, posinf=1).clip(1)


def _assess_entities(plain: Analysis, between: Between, restlessness: Array) -> Rows | None:
    model = between.model
    if model is None:
        return None
    expectations = Expectations(plain.design, row_model(model), None, plain.confidence, floor=plain.expectations.floor)
    every = np.ones(model.solution.n, bool)
    rows = DesignRows(between.rows.matrix, between.rows.cells)  # or `between` would hold their residuals for good
    entities = with_limits(expectations, model, rows, every).assess(rows, every)
    # Large entities vary more in every way, so one that swings widely may also lie further out.
    surprise = entities.surprise / restlessness
    return replace(entities, surprise=surprise, unusual=entities.unusual & (surprise > 1))


def _thinned(entities: Rows) -> Rows:
    """Evenly along their names, with those that stand out."""
    sampled = np.arange(len(entities)) % -(-len(entities) // MAX_SAMPLE) == 0
    return replace(entities, sampled=sampled).take(np.flatnonzero(sampled | entities.notable))
