"""Whether a link survives the loss of any one row."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from olsreport.analysis.design.predictors import Predictor, tested_terms
from olsreport.analysis.model.level import with_intercept
from olsreport.analysis.model.regression import FittedModel
from olsreport.analysis.rules.evidence import Evidence
from olsreport.analysis.rules.thresholds import EVERY_ROW_UP_TO, HINGE_COST, INFLUENTIAL_COOK, JOINT_P, VERDICT_P
from olsreport.stats.deletion import Deletion, strengths_left
from olsreport.stats.distributions import f_quantile
from olsreport.stats.extended import Array, Indices
from olsreport.stats.fitting import DesignRows, Observations, refit
from olsreport.stats.inference import Inference
from olsreport.stats.residuals import Residuals
from olsreport.tables import POSITION

SUSPECTS = 10  # in a long table, the rows tried for each predictor
MARGIN = 1.3  # a row is a suspect if the rough statistic without it is within this factor of the threshold


def rows_it_hinges_on(
    predictors: Sequence[Predictor], model: FittedModel, observations: Observations, kept: DesignRows
) -> dict[Predictor, tuple[int, ...]]:
    """Those predictors whose test fails without some row, with the positions of such rows, the most damaging first.

    The row must also take a fair part of the slope with it. Any link near the threshold fails without some row.
    """
    fit = model.fit
    rows, positions = kept.residuals(fit.solution), kept.cells[POSITION].to_numpy()
    directions = {predictor: fit.subspace(tested_terms(predictor, model.predictors)) for predictor in predictors}
    suspects = {}
    for predictor, strength in zip(predictors, strengths_left(fit, list(directions.values()), rows), strict=True):
        found = _suspects(fit, directions[predictor], strength)
        lost = np.array([_deletion(fit, rows, row).share_lost(directions[predictor]) for row in found])
        suspects[predictor] = found[lost >= HINGE_COST]
    tried = sorted({row for found in suspects.values() for row in found})
    deletions = {int(positions[row]): _deletion(fit, rows, row) for row in tried}

    # Leaving out a row moves every other row's residual, so the errors take another pass.
    meats = dict.fromkeys(deletions, fit.covariance.matrix)
    if moving := {position: deletion for position, deletion in deletions.items() if not deletion.saturated}:
        meats |= zip(moving, observations.total(partial(_meats, fit, moving)), strict=True)

    hinges = {}
    for predictor in predictors:
        failing = [
            position
            for position in positions[suspects[predictor]].tolist()
            if deletions[position].test(directions[predictor], meats[position]).p >= VERDICT_P
        ]
        if failing:
            hinges[predictor] = tuple(failing)
    return hinges


def far_rows_behind(predictor: Predictor, evidence: Evidence, kept: DesignRows) -> tuple[int, ...]:
    """The positions of influential rows by whose grace alone a predictor passes the classical test."""
    fit, threshold = evidence.simple_fit(predictor), JOINT_P / len(evidence.model.predictors)
    if fit is None:
        return ()
    terms = np.intersect1d(predictor.terms, fit.solution.terms)
    if not len(terms) or not fit.test(terms).classical_p < threshold:
        return ()
    rows, directions = Residuals.of(fit.solution, kept.matrix), fit.subspace(terms)
    behind = []
    for row in _influential(rows):
        if _deletion(fit, rows, row).test(directions, fit.covariance.matrix).classical_p >= threshold:
            behind.append(kept.cells[POSITION][row])
    return tuple(behind)


def far_rows_hiding(predictor: Predictor, evidence: Evidence, kept: DesignRows) -> tuple[int, ...]:
    """The positions of influential rows without any one of which a predictor clearly passes alone."""
    fit, threshold = evidence.simple_fit(predictor), JOINT_P / len(evidence.model.predictors)
    if fit is None:
        return ()
    basis = with_intercept(evidence.model.moments).basis
    hiding = []
    for row in _influential(Residuals.of(fit.solution, kept.matrix)):
        # A refit, because the row may have turned the sign, which a Deletion counts as a failure.
        others = DesignRows(np.delete(kept.matrix, row, axis=1))
        for without in refit(others, basis, [fit.solution.terms]):
            terms = np.intersect1d(predictor.terms, without.solution.terms)
            if not len(terms):
                continue
            test = without.test(terms)
            if without.solution.exact or max(test.p, test.classical_p) < threshold:
                hiding.append(kept.cells[POSITION][row])
    return tuple(hiding)


def _influential(rows: Residuals) -> list[int]:
    return np.flatnonzero((rows.cook > INFLUENTIAL_COOK) | np.isnan(rows.freedom))[:SUSPECTS].tolist()


def _deletion(fit: Inference, rows: Residuals, row: int) -> Deletion:
    return Deletion(fit, rows.coordinates[:, row], float(rows.residual[row]))


def _suspects(fit: Inference, directions: Array, strength: Array) -> Indices:
    """Rows to try, the most damaging first."""
    if fit.solution.n <= EVERY_ROW_UP_TO:
        return np.argsort(strength, kind="stable")
    threshold = np.sqrt(f_quantile(VERDICT_P, directions.shape[1], fit.solution.df_residual))
    weak = np.flatnonzero(strength < MARGIN * threshold)
    return weak[np.argsort(strength[weak], kind="stable")][:SUSPECTS]


def _meats(fit: Inference, deletions: dict[int, Deletion], chunk: DesignRows) -> Array:
    rows, positions = Residuals.of(fit.solution, chunk.matrix), chunk.cells[POSITION].to_numpy()
    return np.array([deletion.meat(rows, positions == position) for position, deletion in deletions.items()])
