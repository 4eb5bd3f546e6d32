"""The rows of a chunk that a design can use, and the reasons for the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from olsreport.analysis.design import Design
from olsreport.stats.extended import Array
from olsreport.tables import GROUP, LINE, RowLeftOut


@dataclass(frozen=True)
class Piece:
    """A slice of a chunk, cut down to its usable rows."""

    cells: pl.DataFrame
    matrix: Array
    left_out: tuple[RowLeftOut, ...]


def usable_pieces(design: Design, chunk: pl.DataFrame, account: bool = False) -> Iterator[Piece]:
    """The rows that have every cell and give finite terms, with the reasons for the rest if asked."""
    sources = list(dict.fromkeys([design.response.source, *design.sources]))
    for cells in design.pieces(chunk):
        cells, absent = complete_rows(cells.rechunk(), sources, account)
        matrix = design.matrix(cells)
        if design.encoder.transforms:
            finite = np.isfinite(matrix)
            if not (usable := np.all(finite, axis=0)).all():
                subjects = [design.names[term] for term in finite[:, ~usable].argmin(axis=0)]
                absent += _listed(cells.filter(~usable), [True] * len(subjects), subjects)
                cells, matrix = cells.filter(usable), matrix[:, usable]
        yield Piece(cells, matrix, absent)


def complete_rows(
    cells: pl.DataFrame, sources: list[str], account: bool
) -> tuple[pl.DataFrame, tuple[RowLeftOut, ...]]:
    gaps = {name: gap for name in sources if (gap := _gaps(cells[name])) is not None}
    if not gaps:
        return cells, ()
    gapped = np.logical_or.reduce(list(gaps.values()))
    absent: tuple[RowLeftOut, ...] = ()
    if account:
        rows, names = cells.filter(gapped), list(gaps)
        first = np.array([gap[gapped] for gap in gaps.values()]).argmax(axis=0)
        infinite = np.array([_infinite(rows[name]) for name in names])[first, np.arange(len(rows))]
        absent = _listed(rows, infinite.tolist(), [names[at] for at in first])
    return cells.filter(~gapped), absent


def _gaps(column: pl.Series) -> np.ndarray | None:
    if column.dtype == pl.String:
        return column.is_null().to_numpy() if column.null_count() else None
    finite = np.isfinite(column.to_numpy())
    return None if finite.all() else ~finite


def _infinite(column: pl.Series) -> np.ndarray:
    return np.zeros(len(column), bool) if column.dtype == pl.String else np.isinf(column.to_numpy())


def _listed(rows: pl.DataFrame, infinite: list[bool], subjects: list[str]) -> tuple[RowLeftOut, ...]:
    groups = rows[GROUP] if GROUP in rows else [None] * len(rows)
    return tuple(
        RowLeftOut(line, "not_finite" if flag else "missing", subject, group)
        for line, flag, subject, group in zip(rows[LINE], infinite, subjects, groups, strict=True)
    )
