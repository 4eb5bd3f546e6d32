"""The first pass: fold every usable row into the moments, and account for the others."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Self

import numpy as np
import polars as pl

from olsreport.analysis.design import ColumnEncoder, Design, Encoder, Levels
from olsreport.errors import InputError
from olsreport.spec import Model
from olsreport.stats.extended import Array, Extended, gram
from olsreport.tables import GROUP, LINE, POSITION, RowLeftOut, Table, natural_key

MAX_SAMPLE = 50_000
MAX_LISTED = 100_000  # rows left out beyond this many are counted, not listed


@dataclass(frozen=True)
class Census:
    gram: Extended
    sample: pl.DataFrame  # every usable row, or a seeded sample of them
    left_out: tuple[RowLeftOut, ...]
    level_counts: dict[str, Counter[str]]
    ranges: dict[str, tuple[float, float]]

    @property
    def n(self) -> int:
        return round(self.gram.high[0, 0])

    @property
    def whole(self) -> bool:
        return len(self.sample) == self.n

    def __add__(self, other: Self) -> "Census":
        ranges = {
            name: (min(a, other.ranges[name][0]), max(b, other.ranges[name][1])) for name, (a, b) in self.ranges.items()
        }
        return Census(
            self.gram + other.gram,
            self.sample.vstack(other.sample),
            self.left_out + other.left_out[: MAX_LISTED - len(self.left_out)],
            {name: counts + other.level_counts[name] for name, counts in self.level_counts.items()},
            ranges,
        )


@dataclass(frozen=True)
class Piece:
    """A slice of a chunk, cut down to its usable rows."""

    cells: pl.DataFrame
    matrix: Array
    left_out: tuple[RowLeftOut, ...]


def learn_and_count(table: Table, model: Model) -> tuple[Design, Census]:
    levels, rows = _survey(table, model)
    while True:
        _refuse_no_rows(len(rows), table)
        design = Design.learn(_encoder(table, model, levels, rows), levels, rows)
        census = take_census(table, design)
        _refuse_no_rows(census.n, table, census.left_out)
        seen = {name: _sorted(counts) for name, counts in census.level_counts.items()}
        if seen == levels:
            return design, census
        levels, rows = seen, census.sample  # a formula left out every row of some level


def take_census(table: Table, design: Design) -> Census:
    terms = len(design.names)
    wanted = min(MAX_SAMPLE, max(10 * terms, 2_500_000 // terms))  # a wide sample is slow to cross-check
    census = reduce(add, table.map(partial(_count, design, wanted / max(table.rows_read, 1))))
    if len(census.sample) < min(wanted / 2, census.n) or (census.n <= wanted and not census.whole):
        census = reduce(add, table.map(partial(_count, design, wanted / census.n)))
    return census


def usable_pieces(design: Design, chunk: pl.DataFrame, account: bool = False) -> Iterator[Piece]:
    """The rows that have every cell and give finite terms, with the reasons for the rest if asked."""
    sources = list(dict.fromkeys([design.response.source, *design.sources]))
    for cells in design.pieces(chunk):
        cells, absent = _complete(cells, sources, account)
        matrix = design.matrix(cells)
        if design.encoder.transforms:
            finite = np.isfinite(matrix)
            if not (usable := finite.all(axis=0)).all():
                subjects = [design.names[term] for term in finite[:, ~usable].argmin(axis=0)]
                absent += _listed(cells.filter(~usable), ["not_finite"] * len(subjects), subjects)
                cells, matrix = cells.filter(usable), matrix[:, usable]
        yield Piece(cells, matrix, absent)


def sampled(cells: pl.DataFrame, share: float) -> pl.DataFrame:
    """A sample that depends on each row's position alone, and so not on the chunks."""
    if share >= 1:
        return cells
    return cells[np.flatnonzero(scramble(cells[POSITION].to_numpy().astype(np.uint64)) < np.uint64(share * 2.0**64))]


def scramble(keys: np.ndarray) -> np.ndarray:
    """The SplitMix64 hash."""
    keys = keys * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def _count(design: Design, share: float, chunk: pl.DataFrame) -> Census:
    return reduce(add, (_count_piece(design, share, piece) for piece in usable_pieces(design, chunk, account=True)))


def _count_piece(design: Design, share: float, piece: Piece) -> Census:
    cells = piece.cells
    numbers = {name: cells[name].to_numpy() for name in {design.response.source, *design.sources} - {*design.levels}}
    return Census(
        gram(piece.matrix),
        sampled(cells, share),
        piece.left_out[:MAX_LISTED],
        {name: Counter(dict(cells[name].value_counts(name=LINE).iter_rows())) for name in design.levels},
        {name: (float(x.min(initial=np.inf)), float(x.max(initial=-np.inf))) for name, x in numbers.items()},
    )


def _complete(cells: pl.DataFrame, sources: list[str], account: bool) -> tuple[pl.DataFrame, tuple[RowLeftOut, ...]]:
    gaps = {name: gap for name in sources if (gap := _gaps(cells[name])) is not None}
    if not gaps:
        return cells, ()
    gapped = np.logical_or.reduce(list(gaps.values()))
    absent: tuple[RowLeftOut, ...] = ()
    if account:
        rows, names = cells.filter(gapped), list(gaps)
        first = np.array([gap[gapped] for gap in gaps.values()]).argmax(axis=0)
        infinite = np.array([_infinite(rows[name]) for name in names])[first, np.arange(len(rows))]
        absent = _listed(rows, ["not_finite" if flag else "missing" for flag in infinite], [names[at] for at in first])
    return cells.filter(~gapped), absent


def _gaps(column: pl.Series) -> np.ndarray | None:
    if column.dtype == pl.String:
        return column.is_null().to_numpy() if column.null_count() else None
    finite = np.isfinite(column.to_numpy())
    return None if finite.all() else ~finite


def _infinite(column: pl.Series) -> np.ndarray:
    return np.zeros(len(column), bool) if column.dtype == pl.String else np.isinf(column.to_numpy())


def _listed(rows: pl.DataFrame, reasons: list[str], subjects: list[str]) -> tuple[RowLeftOut, ...]:
    groups = rows[GROUP] if GROUP in rows else [None] * len(rows)
    return tuple(map(RowLeftOut, rows[LINE], reasons, subjects, groups))  # type: ignore[arg-type]


def _survey(table: Table, model: Model) -> tuple[Levels, pl.DataFrame]:
    """The levels of each category, and rows to learn the design from. Plain numbers need no pass for this."""
    sources = list(dict.fromkeys([table.roles.response, *table.roles.predictors]))
    categories = [name for name in table.roles.predictors if table.columns[name].categorical]
    if not categories and model.formula is None and model.degree == 1:
        rows = _complete(table.parts[0](), sources, False)[0] if table.parts else pl.DataFrame()
        if len(rows) or not table.parts:
            return {}, rows
    found = list(table.map(partial(_survey_chunk, sources, categories, MAX_SAMPLE / max(table.rows_read, 1))))
    levels = {name: _sorted({level for values, _ in found for level in values[name]}) for name in categories}
    return levels, pl.concat([rows for _, rows in found])


def _survey_chunk(
    sources: list[str], categories: list[str], share: float, chunk: pl.DataFrame
) -> tuple[dict[str, list[str]], pl.DataFrame]:
    rows = _complete(chunk, sources, False)[0]
    sample = sampled(rows, share)
    return {name: rows[name].unique().to_list() for name in categories}, sample if len(sample) else rows.head(1)


def _encoder(table: Table, model: Model, levels: Levels, rows: pl.DataFrame) -> Encoder:
    if model.formula is None:
        return ColumnEncoder(table, model, levels)
    from olsreport.analysis.formula import FormulaEncoder

    return FormulaEncoder(table, model, levels, rows)


def _sorted(levels: set[str] | Counter[str]) -> tuple[str, ...]:
    return tuple(sorted(levels, key=natural_key))


def _refuse_no_rows(count: int, table: Table, left_out: tuple[RowLeftOut, ...] = ()) -> None:
    if not count:
        cause = f"{left_out[0].subject!r} is not a finite number" if left_out else "some cell in use is missing"
        raise InputError(
            f"None of the {table.rows_read:,} rows can be used: in each, {cause}. "
            "Choose the predictors with -x, or leave a column out with --drop."
        )
