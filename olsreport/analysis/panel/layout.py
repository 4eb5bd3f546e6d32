"""The entities and the periods of a table, and their levels. Rows may come in any order, and in any chunks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from olsreport.analysis.design.recipe import Design
from olsreport.analysis.design.usable_rows import usable_rows
from olsreport.analysis.panel.keys import Keys, find_keys
from olsreport.analysis.panel.sums import Sums
from olsreport.errors import InputError
from olsreport.stats.absorption import Levels, Placed, one_way_levels, two_way_levels
from olsreport.stats.extended import Array, Flags, Indices
from olsreport.stats.fitting import DesignRows
from olsreport.tables import ENTITY, PERIOD, WEIGHT, DataTable
from olsreport.tables.chunks.storage import narrowed

Result = TypeVar("Result")

MAX_TERMS, MAX_CELLS = 300, 50_000_000


@dataclass(frozen=True)
class Layout:
    """Of the entities and the periods that have a usable row."""

    keys: Keys
    levels: Levels
    entity_rows: Array
    period_rows: Array
    entity_weights: Array  # the sums of their rows' weights; without weights, the counts again
    period_weights: Array
    means: Array  # of each term, over all rows
    sizes: Array  # each term's root mean square
    weight: Array  # roughly how much of the variation within entities each one holds

    def absorbed(self, rows: DesignRows, intercept: bool) -> tuple[Array, Indices]:
        """The design less the levels, and each row's entity. With an intercept, the terms keep their overall means."""
        entities, periods = self.keys.places(rows.cells)
        levels = self.levels
        if intercept:
            levels = levels._replace(period=levels.period - self.means[:, None])
        matrix = levels.at(entities, periods)
        if WEIGHT in rows.cells:
            matrix *= rows.matrix[0]
        np.subtract(rows.matrix, matrix, out=matrix)
        matrix[0] = rows.matrix[0]
        return matrix, entities


def each_chunk(table: DataTable, design: Design, work: Callable[[DesignRows], Result]) -> Iterator[Result]:
    """One pass. Unlike `TableRows.total` it leaves the adding to the caller, who can do it in place."""
    for results in table.map(partial(_work_on, design, work)):
        yield from results


def without_labels(table: DataTable, design: Design) -> DataTable:
    """For a pass that keeps no row, and so need not load what names them."""
    weight = [design.weight, WEIGHT] if design.weight is not None else []
    return narrowed(table, [design.response.source, *design.sources, *weight, ENTITY, PERIOD])


def _work_on(design: Design, work: Callable[[DesignRows], Result], chunk: pl.DataFrame) -> list[Result]:
    return [work(rows) for rows in usable_rows(design, chunk) if len(rows.cells)]


def find_layout(table: DataTable, design: Design) -> Layout:
    keys, terms = find_keys(table), len(design.names)
    if terms - 2 > MAX_TERMS or terms * len(keys.entities) > MAX_CELLS:
        raise InputError(
            f"With an entity, a model may have {MAX_TERMS} terms, and {MAX_CELLS:,} terms times entities. This one has "
            f"{terms - 2:,} terms and {len(keys.entities):,} entities. Choose fewer predictors with -x."
        )
    by_entity, by_period = np.zeros((2 * terms + 1, len(keys.entities))), np.zeros((terms + 1, len(keys.periods)))
    placed = []
    for of_entities, of_periods, places in each_chunk(without_labels(table, design), design, partial(_sums, keys)):
        of_entities.add_to(by_entity)
        of_periods.add_to(by_period)
        if len(keys.periods) > 1:
            placed.append(places)

    has_entity, has_period = by_entity[0] > 0, by_period[0] > 0
    if not (has_entity.all() and has_period.all()):
        by_entity, by_period = by_entity.compress(has_entity, axis=1), by_period.compress(has_period, axis=1)
        _renumber(placed, has_entity, has_period)
    entity_rows, sums, squares = np.split(by_entity, [1, terms + 1])
    period_rows, by_period = np.split(by_period, [1])
    levels = one_way_levels(sums) if by_period.shape[1] == 1 else two_way_levels(sums, by_period, placed)
    n = sums[0].sum()
    return Layout(
        keys=Keys(keys.entities.filter(has_entity), keys.periods[has_period]),
        levels=levels,
        entity_rows=entity_rows[0].copy(),
        period_rows=period_rows[0],
        entity_weights=sums[0].copy(),
        period_weights=by_period[0],
        means=sums.sum(axis=1) / n,
        sizes=np.sqrt(squares.sum(axis=1) / n),
        weight=_shares_of_variation(sums, squares),
    )


@np.errstate(invalid="ignore")
def _shares_of_variation(sums: Array, squares: Array) -> Array:
    """Each entity's shares of the predictors' variation within entities, added up."""
    shares = np.zeros(sums.shape[1])
    for term in range(1, len(sums) - 1):
        within = (squares[term] - sums[term] ** 2 / sums[0]).clip(0)
        shares += np.nan_to_num(within / within.sum())
    return shares


def _sums(keys: Keys, rows: DesignRows) -> tuple[Sums, Sums, Placed]:
    """The count of rows and the weighted sums; by entity, also the weighted squares. And where each row stands."""
    entities, periods = keys.places(rows.cells)
    is_weighted, ones = WEIGHT in rows.cells, np.ones(len(entities))
    weighted = rows.matrix * rows.matrix[0] if is_weighted else rows.matrix
    small_periods = periods.astype(np.min_scalar_type(len(keys.periods)))
    placed = Placed(entities.astype(np.int32), small_periods, weighted[0].copy() if is_weighted else None)
    return Sums.by(entities, [ones, *weighted, *np.square(rows.matrix)]), Sums.by(periods, [ones, *weighted]), placed


def relative_weights(totals: Array, counts: Array) -> Array:
    """An entity or a period counts by the mean weight of its rows, so equal weights change nothing."""
    means = totals / counts
    return means / means.mean()


def _renumber(placed: list[Placed], has_entity: Flags, has_period: Flags) -> None:
    """Make the places those in the lists without the entities and periods that have no usable row."""
    entity_places, period_places = np.cumsum(has_entity) - 1, np.cumsum(has_period) - 1
    for entities, periods, _ in placed:
        entities[:], periods[:] = entity_places[entities], period_places[periods]
