"""From a table to an Analysis, in a few passes over its chunks."""

from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import polars as pl

from olsreport.analysis.answers.ratio_table import ratio_as_response
from olsreport.analysis.answers.what_if import with_differences
from olsreport.analysis.crosscheck.compare import combined
from olsreport.analysis.crosscheck.panel import start_panel_checks
from olsreport.analysis.crosscheck.plain import PlainCheck, fits_every_row, rows_to_check
from olsreport.analysis.crosscheck.series import start_series_check
from olsreport.analysis.design.focus import with_focus
from olsreport.analysis.design.learn import learn_design
from olsreport.analysis.design.predictors import Predictor, terms_of
from olsreport.analysis.design.usable_rows import TableRows
from olsreport.analysis.design.weights import weighed_like, with_relative_weights
from olsreport.analysis.model.dependent_terms import without_dependent_terms
from olsreport.analysis.model.expectations import Expectations
from olsreport.analysis.model.importance import importance_in
from olsreport.analysis.model.misses import Misses
from olsreport.analysis.model.predictions import floor_of, predict
from olsreport.analysis.model.regression import FittedModel, fit_model
from olsreport.analysis.model.visible import Visible, kept_rows
from olsreport.analysis.panel.analyse import analyse_panel
from olsreport.analysis.passes.ratios import find_ratios
from olsreport.analysis.result import Analysis
from olsreport.analysis.rules.assumptions import check_assumptions
from olsreport.analysis.rules.evidence import weigh_evidence
from olsreport.analysis.rules.thresholds import VERDICT_P
from olsreport.analysis.rules.unusual import row_model, with_limits
from olsreport.analysis.rules.verdicts import Verdicts, first_impressions, reach_verdicts
from olsreport.analysis.series.analyse import analyse_series, without_row_verdicts
from olsreport.analysis.structure.arrange import arrange
from olsreport.conclusions.data import Shifted
from olsreport.errors import InputError
from olsreport.parallel import long_step
from olsreport.spec import Model
from olsreport.tables import DataTable


def analyse(
    table: DataTable, model: Model, new_rows: pl.DataFrame | None = None, executor: Executor | None = None
) -> Analysis:
    """Fit a table, reach the verdicts, and start the cross-check.

    Args:
        table: The rows, with their roles.
        model: The shape of the model.
        new_rows: Rows to predict.
        executor: Runs statsmodels meanwhile. Either way the cross-check ends, or raises, when its result is read.
    """
    found = replace(_analyse(table, model, new_rows, executor), worse=model.worse)
    if found.predictions:
        found = replace(found, predictions=with_differences(found.predictions, found))
    if table.roles.per is None or found.shifts or found.exact:
        return found
    try:
        of_ratio = replace(_analyse(*ratio_as_response(table, model), None, executor), worse=model.worse)
    except InputError:  # as when too few rows have a denominator. Page 1 then gives only the ratio's level
        return found
    return replace(found, of_ratio=of_ratio, crosscheck=combined([found.crosscheck, of_ratio.crosscheck]))


def _analyse(table: DataTable, model: Model, new_rows: pl.DataFrame | None, executor: Executor | None) -> Analysis:
    table, shifts = arrange(table, model)
    table = with_relative_weights(table, model, shifts)
    new_rows = weighed_like(table, new_rows)
    if not (table.is_series or table.roles.entity is not None):
        return _plain_analysis(table, shifts, model, new_rows, executor, independent=True)
    to_score = None if table.is_series else new_rows
    with long_step(table.rows_read):
        plain = _plain_analysis(table, shifts, model, to_score, executor, independent=False)
    if plain.exact and not (shifts and table.is_series):  # arithmetic holds however the rows depend on each other
        return _plain_analysis(table, shifts, model, new_rows, executor, independent=True)
    if table.is_series:
        plain = without_row_verdicts(plain)
        with long_step(table.rows_read):
            series = analyse_series(plain, new_rows)
        checks = combined([plain.crosscheck, start_series_check(series.fit, executor)])
        return replace(plain, series=series, crosscheck=checks)
    with long_step(table.rows_read):
        panel = analyse_panel(plain)
    return replace(plain, panel=panel, crosscheck=start_panel_checks(plain, panel, executor))


def _plain_analysis(
    table: DataTable,
    shifts: dict[str, Shifted],
    model: Model,
    new_rows: pl.DataFrame | None,
    executor: Executor | None,
    independent: bool,
) -> Analysis:
    """The fit that was asked for. Unless the rows are `independent` it has no say, and is spared some passes."""
    design, moments, facts = learn_design(table, model, shifts)
    design, dependent = without_dependent_terms(design, moments, facts, table.rows_read)
    design = with_focus(design, table, shifts, model.focus)
    observations, sample = TableRows(table, design), design.matrix(facts.sample)

    start_check = partial(PlainCheck, design, moments, new_rows, model.confidence, executor)

    with ExitStack() as beside_the_check:
        # statsmodels starts as soon as its rows are known, and works while we go on.
        check = None
        if fits_every_row(design, facts):
            check = beside_the_check.enter_context(start_check(facts.sample).under_way())
        full = fit_model(observations, moments, sample, design.predictors, with_alone=True)
        top_rows = full.residuals.top_rows
        if check is None:
            check = beside_the_check.enter_context(start_check(rows_to_check(design, facts, top_rows)).under_way())

        kept = kept_rows(design, facts, [top_rows], sample)
        evidence = weigh_evidence(full, observations)
        verdicts = reach_verdicts(evidence, observations, kept) if independent else first_impressions(evidence)

        chosen, smaller = _page_one_predictors(verdicts, full) if independent else [], None
        if 0 < len(chosen) < len(design.predictors):
            smaller = fit_model(observations, moments, sample, chosen, with_alone=False)
            if not facts.whole:
                kept = kept_rows(design, facts, [top_rows, smaller.residuals.top_rows])
        crosscheck = check.against(full, smaller)

        expectations = Expectations(design, row_model(full), row_model(smaller) if smaller else None, model.confidence)
        expectations = replace(expectations, floor=floor_of(design, facts.ranges))
        if independent:
            expectations = with_limits(expectations, full, kept, facts.in_sample(kept.cells))
        visible = Visible.of(table, facts, kept, expectations, find_ratios(table, design))
        importance, assumptions = importance_in(full), check_assumptions(full, visible.rows, kept.matrix)

    predictions = None
    if new_rows is not None:
        misses = Misses.of(full, sample, model.confidence)
        predictions = predict(new_rows, design, misses, facts.ranges, model.confidence)
    return Analysis(
        design=design,
        confidence=model.confidence,
        full=full,
        page_one=(smaller or full).together if chosen else None,
        verdicts=verdicts,
        importance=importance,
        assumptions=assumptions,
        expectations=expectations,
        visible=visible,
        columns_left_out=(*table.columns_left_out, *dependent),
        predictions=predictions,
        crosscheck=crosscheck,
        shifts=shifts,
    )


def _page_one_predictors(verdicts: Verdicts, full: FittedModel) -> list[Predictor]:
    """The established and inseparable predictors, with those that their interactions are made of."""
    firm = verdicts.having("established", "inseparable", "exact_fit")
    firm = [predictor for predictor in firm if predictor not in verdicts.negligible] or firm
    chosen = [predictor for predictor in verdicts.of if any(map(predictor.is_part_of, firm))]
    others = [predictor for predictor in verdicts.of if predictor not in chosen]
    if full.solution.intercept or not chosen or not others:
        return chosen
    # The others may stand in for the intercept. Without them, the slopes would have to make up the response's level.
    if full.fit.test(terms_of(others)).classical_p < VERDICT_P:
        return list(verdicts.of)
    return chosen
