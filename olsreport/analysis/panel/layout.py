"""The entities and the periods of a table, and their levels. Rows may come in any order, and in any chunks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import polars as pl

from olsreport.analysis.design.recipe import Design
from olsreport.analysis.design.usable_rows import usable_rows
from olsreport.analysis.panel.sums import Sums
from olsreport.errors import InputError
from olsreport.stats.absorption import Levels, Placed, one_way_levels, two_way_levels
from olsreport.stats.extended import Array, Flags, Indices
from olsreport.stats.fitting import DesignRows
from olsreport.tables import ENTITY, PERIOD, WEIGHT, DataTable
from olsreport.tables.chunks.storage import narrowed

Result = TypeVar("Result")

MAX_TERMS, MAX_CELLS = 300, 50_000_000
MERGED_KEYS = 1_000_000  # entities gathered from chunks before their repeats are merged


@dataclass(frozen=True)
class Keys:
    """The entities and the periods, each in order. Grouped rows count as one period."""

    entities: pl.Series
    periods: Indices

    def places(self, cells: pl.DataFrame) -> tuple[Indices, Indices]:
        """Each row's entity and period, as places in these lists."""
        entities = self._entity_places(cells[ENTITY].cast(self.entities.dtype))
        if PERIOD not in cells:
            return entities, np.zeros(len(cells), np.intp)
        return entities, np.searchsorted(self.periods, cells[PERIOD].to_numpy())

    def _entity_places(self, entities: pl.Series) -> Indices:
        """Texts are sought by their hashes, which is several times as fast."""
        if entities.dtype == pl.String:
            hashes, order = self._sorted_hashes
            places = order[hashes.search_sorted(entities.hash()).to_numpy().clip(max=len(order) - 1)]
            if self.entities.gather(places).equals(entities):  # two texts may share a hash
                return places
        return self.entities.search_sorted(entities).to_numpy().astype(np.intp)

    @cached_property
    def _sorted_hashes(self) -> tuple[pl.Series, Indices]:
        hashes = self.entities.hash()
        return hashes.sort(), hashes.arg_sort().to_numpy().astype(np.intp)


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
    for of_entities, of_periods, places in each_chunk(table, design, partial(_sums, keys)):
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


def find_keys(table: DataTable) -> Keys:
    found: list[pl.Series] = []
    periods = set[int]()
    for some_entities, some_periods in narrowed(table, [ENTITY, PERIOD]).map(_keys_in):
        found.append(some_entities)
        if sum(map(len, found[1:])) > max(MERGED_KEYS, len(found[0])):
            found = [pl.concat(found).unique()]
        periods.update(some_periods)
    return Keys(pl.concat(found).unique().sort().rechunk(), np.array(sorted(periods)))


def _keys_in(chunk: pl.DataFrame) -> tuple[pl.Series, list[int]]:
    return chunk[ENTITY].unique(), chunk[PERIOD].unique().to_list() if PERIOD in chunk else [0]


def _sums(keys: Keys, rows: DesignRows) -> tuple[Sums, Sums, Placed]:
    """The count of rows and the weighted sums; by entity, also the weighted squares. And where each row stands."""
    entities, periods = keys.places(rows.cells)
    terms, is_weighted = len(rows.matrix), WEIGHT in rows.cells
    values = np.empty((2 * terms + 1, len(entities)))
    values[0] = 1
    np.multiply(rows.matrix, rows.matrix[0], out=values[1 : terms + 1])
    np.square(rows.matrix, out=values[terms + 1 :])
    small_periods = periods.astype(np.min_scalar_type(len(keys.periods)))
    placed = Placed(entities.astype(np.int32), small_periods, values[1].copy() if is_weighted else None)
    return Sums.by(entities, values), Sums.by(periods, values[: terms + 1]), placed


def relative_weights(totals: Array, counts: Array) -> Array:
    """An entity or a period counts by the mean weight of its rows, so equal weights change nothing."""
    means = totals / counts
    return means / means.mean()


def _renumber(placed: list[Placed], has_entity: Flags, has_period: Flags) -> None:
    """Make the places those in the lists without the entities and periods that have no usable row."""
    entity_places, period_places = np.cumsum(has_entity) - 1, np.cumsum(has_period) - 1
    for entities, periods, _ in placed:
        entities[:], periods[:] = entity_places[entities], period_places[periods]
