"""Whether an established predictor survives the loss of any one row."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np
import polars as pl

from olsreport.analysis.design import Design
from olsreport.analysis.pieces import Piece, usable_pieces
from olsreport.analysis.verdicts import VERDICT_P, Verdict, tested_columns
from olsreport.stats.deletion import Deletion, strength_left
from olsreport.stats.distributions import f_quantile
from olsreport.stats.extended import Array, Indices
from olsreport.stats.inference import Inference
from olsreport.stats.residuals import Residuals
from olsreport.tables import POSITION, Table

EVERY_ROW_UP_TO = 200
SUSPECTS = 10  # in a longer table, the rows tried for each predictor
MARGIN = 1.3  # a row is a suspect if the rough statistic without it is within this factor of the threshold


def with_fragility(
    verdicts: Sequence[Verdict], fit: Inference, table: Table, design: Design, kept: Piece
) -> list[Verdict]:
    """`kept` holds the rows that may matter: all of them, or a sample and the most influential."""
    tests = {
        v.predictor: fit.subspace(tested_columns(v.predictor, design.predictors))
        for v in verdicts
        if v.code == "established"
    }
    rows = Residuals.of(fit.solution, kept.matrix)
    suspects = {predictor: _suspects(fit, directions, rows) for predictor, directions in tests.items()}
    positions = kept.cells[POSITION].to_numpy()
    deletions = {
        int(positions[i]): Deletion(fit, rows.coordinates[:, i], float(rows.residual[i]))
        for i in sorted({i for found in suspects.values() for i in found})
    }
    meats = dict.fromkeys(deletions, fit.sandwich.meat)
    if refits := {position: deletion for position, deletion in deletions.items() if not deletion.saturated}:
        meats |= zip(refits, reduce(add, table.map(partial(_meats, design, fit, refits))), strict=True)

    def judged(verdict: Verdict) -> Verdict:
        tried = positions[suspects.get(verdict.predictor, [])].tolist()
        hinges = tuple(at for at in tried if deletions[at].p_value(tests[verdict.predictor], meats[at]) >= VERDICT_P)
        return replace(verdict, code="fragile", hinges_on=hinges) if hinges else verdict

    return [judged(verdict) for verdict in verdicts]


def _suspects(fit: Inference, directions: Array, rows: Residuals) -> Indices:
    """Rows to try, the most damaging first."""
    strength = strength_left(fit, directions, rows)
    order = np.argsort(strength, kind="stable")
    if fit.solution.n <= EVERY_ROW_UP_TO:
        return order
    threshold = np.sqrt(f_quantile(VERDICT_P, directions.shape[1], fit.solution.df_residual))
    return order[strength[order] < MARGIN * threshold][:SUSPECTS]


def _meats(design: Design, fit: Inference, deletions: dict[int, Deletion], chunk: pl.DataFrame) -> Array:
    total = np.zeros((len(deletions), *fit.sandwich.meat.shape))
    for piece in usable_pieces(design, chunk):
        rows, positions = Residuals.of(fit.solution, piece.matrix), piece.cells[POSITION].to_numpy()
        for meat, (position, deletion) in zip(total, deletions.items(), strict=True):
            meat += deletion.meat(rows, positions == position)
    return total
