"""From a table to an Analysis, in a few passes over its chunks."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from olsreport.analysis.census import Census, sampled
from olsreport.analysis.checks import SPREAD_RATIO, Checks
from olsreport.analysis.crosscheck import start_crosscheck
from olsreport.analysis.design import Design, Predictor, columns_of
from olsreport.analysis.fitting import independent_design
from olsreport.analysis.fragility import with_fragility
from olsreport.analysis.learning import learn_and_count
from olsreport.analysis.pieces import Piece
from olsreport.analysis.predictions import predict
from olsreport.analysis.ratios import Ratios, find_ratios
from olsreport.analysis.regression import Regression
from olsreport.analysis.result import Analysis, View
from olsreport.analysis.rows import Judge, Yardstick
from olsreport.analysis.scrutiny import Scrutiny, scrutinise
from olsreport.analysis.steps import round_steps
from olsreport.analysis.verdicts import JointTest, Verdict, first_verdicts, joint_tests
from olsreport.parallel import Later
from olsreport.spec import Model
from olsreport.stats.extended import Array
from olsreport.stats.inference import Inference
from olsreport.stats.residuals import Residuals
from olsreport.stats.shapley import shapley_shares
from olsreport.stats.solver import Moments
from olsreport.stats.spread import Spread
from olsreport.tables import POSITION, Table

CHECKED_ROWS = 10_000


@dataclass(frozen=True)
class Examined:
    """A model after its pass over the rows."""

    model: Regression
    simple: list[Regression]
    checks: Checks
    yardstick: Yardstick
    scrutiny: Scrutiny


def analyse(
    table: Table, model: Model, new_rows: pl.DataFrame | None = None, executor: Executor | None = None
) -> Analysis:
    """The cross-check runs on `executor` if there is one. Either way it ends, or raises, when its result is read."""
    design, census = learn_and_count(table, model)
    moments = Moments(census.gram, design.basis)
    design, dependent = independent_design(design, moments, census, table)
    sample = design.matrix(census.sample)
    full = _examine(table, design, moments, sample, design.predictors, with_simple=True)

    kept = kept_rows(design, census, [full.scrutiny])
    verdicts = first_verdicts(full.model, full.simple, moments)
    verdicts = with_fragility(verdicts, full.model.fit, table, design, kept)
    inseparable, rest = joint_tests(verdicts, full.model, moments.correlation())

    chosen = _main_predictors(verdicts, inseparable)
    main = _examine(table, design, moments, sample, chosen) if 0 < len(chosen) < len(verdicts) else None
    scrutinies = [examined.scrutiny for examined in (full, main) if examined]
    if main:
        kept = kept_rows(design, census, scrutinies)
    judge = Judge(design, full.yardstick, main.yardstick if main else None, model.confidence)

    predictions = (
        None if new_rows is None else predict(new_rows, design, full.model.fit, census.ranges, model.confidence)
    )
    checked = [full.model, *(full.simple if len(verdicts) > 1 else ()), *([main.model] if main and chosen[1:] else ())]
    crosscheck = start_crosscheck(
        checked, design, _to_check(design, census, scrutinies), full.scrutiny.sums, new_rows, model.confidence, executor
    )
    return Analysis(
        design=design,
        moments=moments,
        confidence=model.confidence,
        full=full.model,
        simple=tuple(full.simple),
        main=(main or full).model if chosen else None,
        verdicts=tuple(verdicts),
        inseparable=tuple(inseparable),
        rest=rest,
        shares=shapley_shares(full.model.fit.solution, [p.columns for p in design.predictors]),
        checks=full.checks,
        steps=round_steps(census),
        columns_left_out=(*table.columns_left_out, *dependent),
        judge=judge,
        view=view_of(table, census, kept, judge, find_ratios(table, design)),
        predictions=predictions,
        crosscheck=Later(crosscheck),
    )


def kept_rows(design: Design, census: Census, scrutinies: Sequence[Scrutiny]) -> Piece:
    """The sample and the rows that stand out, in the table's order."""
    cells = census.sample
    if not census.whole:
        cells = pl.concat([cells, *(s.leaders.cells for s in scrutinies)]).unique(POSITION).sort(POSITION)
    return Piece(cells.rechunk(), design.matrix(cells), ())


def view_of(table: Table, census: Census, kept: Piece, judge: Judge, ratios: Ratios | None) -> View:
    return View(
        table=table,
        n=census.n,
        rows=judge.assess(kept.cells, kept.matrix),
        sampled=np.isin(kept.cells[POSITION].to_numpy(), census.sample[POSITION].to_numpy()),
        left_out=tuple(sorted((*table.rows_left_out, *census.left_out), key=lambda row: row.line)),
        level_counts=census.level_counts,
        ratios=ratios,
    )


def _to_check(design: Design, census: Census, scrutinies: Sequence[Scrutiny]) -> pl.DataFrame:
    """Every row or, of a large table, part of the sample and the rows that stand out. statsmodels goes row by row."""
    if census.whole:
        return census.sample
    fewer = sampled(census.sample, max(CHECKED_ROWS, 10 * len(design.names)) / census.n)
    return kept_rows(design, replace(census, sample=fewer), scrutinies).cells


def _examine(
    table: Table,
    design: Design,
    moments: Moments,
    sample: Array,
    predictors: Sequence[Predictor],
    with_simple: bool = False,
) -> Examined:
    solution = moments.solve(columns_of(predictors))
    singles = predictors if with_simple and len(predictors) > 1 else ()
    others = [moments.solve(p.columns) for p in singles]
    spread = None if solution.exact else Spread.estimate(Residuals.of(solution, sample))
    scrutiny = scrutinise(table, design, solution, spread if spread and spread.ratio >= SPREAD_RATIO else None, others)
    names = design.names
    model, *simple = (
        Regression.of(members, Inference(fitted, sandwich), moments, names)
        for members, fitted, sandwich in zip(
            [predictors, *([p] for p in singles)], [solution, *others], scrutiny.sandwiches, strict=True
        )
    )
    checks = Checks.of(solution, scrutiny.sums, spread)
    yardstick = Yardstick(moments, solution, spread if checks.unequal_variance.failed else None)
    return Examined(model, simple or [model], checks, yardstick, scrutiny)


def _main_predictors(verdicts: Sequence[Verdict], inseparable: Sequence[JointTest]) -> list[Predictor]:
    """The established and inseparable predictors, with those that their interactions are made of."""
    firm = [v.predictor for v in verdicts if v.code in ("established", "exact_fit")]
    firm += [predictor for group in inseparable for predictor in group.predictors]
    return [v.predictor for v in verdicts if any(set(v.predictor.sources) <= set(other.sources) for other in firm)]
