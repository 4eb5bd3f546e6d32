"""The lists of a table's entities and periods, and each row's place in them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from olsreport.stats.extended import Indices
from olsreport.tables import ENTITY, PERIOD, DataTable
from olsreport.tables.chunks.storage import narrowed

MERGED_KEYS = 1_000_000  # entities gathered from chunks before their repeats are merged
CLOSE_TOGETHER = 4  # numbers in a range, for each one that is in use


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
        if self._period_index:
            return entities, self._period_index.places(cells[PERIOD])
        return entities, np.searchsorted(self.periods, cells[PERIOD].to_numpy())

    def _entity_places(self, entities: pl.Series) -> Indices:
        """Texts are sought by their hashes, which is several times as fast."""
        if self._entity_index:
            return self._entity_index.places(entities)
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

    @cached_property
    def _entity_index(self) -> "_Index | None":
        return _index_of(self.entities.to_numpy()) if self.entities.dtype in (pl.Int32, pl.Int64) else None

    @cached_property
    def _period_index(self) -> "_Index | None":
        return _index_of(self.periods)


class _Index(NamedTuple):
    """The place of every whole number from `first` on, which spares a search for each row."""

    first: int
    of_each: Indices

    def places(self, numbers: pl.Series) -> Indices:
        return self.of_each.take(np.subtract(numbers.to_numpy(), self.first, dtype=np.int64), mode="clip")


def _index_of(ordered: np.ndarray) -> _Index | None:
    """None if the numbers are far apart."""
    first, last = int(ordered[0]), int(ordered[-1])
    if last - first > CLOSE_TOGETHER * len(ordered):
        return None
    return _Index(first, np.searchsorted(ordered - ordered[0], np.arange(last - first + 2)))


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
